//! Performs what the lifecycle asks of Hadoop, and records the answers. It decides nothing.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, timeout};

use super::cluster::{Cluster, Snapshot};
use super::{Operator, lock};
use crate::api::{Note, Reason, Staging, Submission, YarnApplication};
use crate::client::{LogSources, Query, ResourceManager};
use crate::connect::Connection;
use crate::hadoop::path::FileStatus;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{DriverLog, ENDED_STATES, LIVE_STATES, Report, id_parts};
use crate::hadoop::submission::SubmissionContext;
use crate::hadoop::tags;
use crate::launch::{self, Found, Intent, Plan, Upload};
use crate::lifecycle::cluster::Health;
use crate::lifecycle::{Answers, Effect, Evidence, Posted, Sighting, Ticket};

const LOOKUPS_AT_ONCE: usize = 8;

/// A result is held back this long for its log, and after that the log is tried for longer.
const LOG_DEADLINES: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(20)];

/// All calls of one pass go to one ResourceManager, in one epoch.
pub struct Effects<'a> {
    operator: &'a Operator,
    cluster: Option<(&'a Cluster, &'a Snapshot)>,
    plan: Option<Plan<'a>>,
    found: Found,
}

struct Reach<'a> {
    cluster: &'a Cluster,
    connection: &'a Connection,
    active: ResourceManager,
}

impl<'a> Effects<'a> {
    pub fn new(operator: &'a Operator, cluster: Option<(&'a Cluster, &'a Snapshot)>) -> Self {
        Self { operator, cluster, plan: None, found: Found::new() }
    }

    pub async fn perform(&mut self, app: &YarnApplication, effect: Effect, answers: &mut Answers) {
        match effect {
            Effect::Search { tag } => answers.search = Some(self.search(&tag).await),
            Effect::Plan => answers.plan = Some(self.plan(app)),
            Effect::Prepare { folder } => answers.prepare = Some(self.prepare(folder.as_deref()).await),
            Effect::TakeId => answers.ticket = Some(self.take_id().await),
            Effect::Post => answers.posted(self.post(app).await.unwrap_or_else(|note| Posted::Unknown(note.message))),
            Effect::Claim => {
                answers.claimed(self.claim(app).await.unwrap_or_else(|note| Posted::Unknown(note.message)))
            }
            Effect::Look => answers.sighting = Some(self.look(app).await),
            Effect::Prove => answers.evidence = Some(self.prove(app).await),
            Effect::AskHistory => answers.history = Some(self.ask_history(app).await),
            Effect::Kill => answers.kill = Some(self.kill(app).await),
            Effect::ReadLogs => answers.logs = Some(self.read_logs(app).await),
            Effect::Clean(folder) => answers.cleaned.push((folder.clone(), self.clean(&folder).await)),
            Effect::AddFinalizer | Effect::RemoveFinalizer | Effect::Delete => {
                unreachable!("a pass writes to Kubernetes itself")
            }
        }
    }

    fn reach(&self) -> Result<Reach<'a>, Note> {
        let reach = self.cluster.and_then(|(cluster, snapshot)| {
            Some(Reach { cluster, connection: snapshot.connection.as_deref()?, active: snapshot.resource_manager()? })
        });
        reach.ok_or_else(|| Reason::ClusterUnreachable.because("No ResourceManager is in view."))
    }

    fn planned(&self) -> Result<&Plan<'a>, Note> {
        self.plan.as_ref().ok_or_else(|| Reason::Starting.because("The job has not been checked yet."))
    }

    async fn search(&self, tag: &str) -> Result<Vec<Report>, Note> {
        let active = self.reach()?.active;
        let found = active.applications(Query { states: LIVE_STATES, tags: Some(tag), ..Query::default() }).await;
        // One that is starting or stepping down gives a partial list.
        active.confirm().await.and(found).map_err(unreachable)
    }

    fn plan(&mut self, app: &YarnApplication) -> Result<Intent, Note> {
        let connection = self.reach()?.connection;
        let survey = match self.cluster.map(|(_, snapshot)| &snapshot.state.health) {
            Some(Health::Up(active)) => active.survey.clone(),
            _ => Default::default(),
        };
        Ok(self.plan.insert(launch::plan(app, &connection.profile, &survey)?).intent.clone())
    }

    /// Everything is looked up afresh, because users overwrite a jar and then apply.
    async fn prepare(&mut self, folder: Option<&str>) -> Result<(), Note> {
        let (Reach { cluster, connection, .. }, plan) = (self.reach()?, self.planned()?);
        let (hdfs, user) = (&connection.hdfs, plan.user());
        let look_up =
            |path: String| async move {
                match hdfs.status(user, &path).await {
                    Ok(Some(status)) => Ok((path, status)),
                    Ok(None) => Err(Reason::FileNotFound
                        .because(format!("hdfs://{path} does not exist. The job starts once it does."))),
                    Err(fault) => Err(storage(&format!("look up {path} as {user}"), &fault)),
                }
            };
        let upload = async |Upload { path, bytes }: Upload| -> Result<(String, FileStatus), Note> {
            let status = hdfs
                .ensure(user, &path, &bytes)
                .await
                .map_err(|fault| storage(&format!("write {path} as {user}"), &fault))?;
            Ok((path, status))
        };
        let archive = async {
            let Some(archive) = plan.archive() else { return Ok(None) };
            match look_up(archive.path.clone()).await {
                Err(note) if note.reason == Reason::FileNotFound => {
                    let _turn = cluster.archive_upload.acquire().await;
                    upload(archive).await.map(Some)
                }
                found => found.map(Some),
            }
        };
        // In order, so that the same file is named each time if several are missing.
        let paths: Vec<_> = plan.lookups().map(str::to_owned).collect();
        let lookups = stream::iter(paths).map(look_up).buffered(LOOKUPS_AT_ONCE).try_collect::<Found>();
        let (found, archive) = tokio::join!(lookups, archive);
        let mut found = found?;
        found.extend(archive?);
        for file in folder.map(|folder| plan.staged(&found, folder)).unwrap_or_default() {
            found.extend([upload(file).await?]);
        }
        self.found = found;
        Ok(())
    }

    async fn take_id(&self) -> Result<Ticket, Note> {
        let Reach { cluster, active, .. } = self.reach()?;
        let witness = lock(&cluster.witness).clone();
        let id = active.new_application(self.planned()?.user()).await.map_err(|fault| match fault {
            Fault::Refused { message, .. } => {
                Reason::SubmissionRefused.because(format!("YARN gives no application id: {message}"))
            }
            fault => unreachable(fault),
        })?;
        let epoch = id_parts(&id).map_or(0, |(epoch, _)| epoch).max(active.info.epoch);
        Ok(Ticket { id, epoch, witness })
    }

    async fn post(&self, app: &YarnApplication) -> Result<Posted, Note> {
        let (saved, run) = (submission(app)?, app.run());
        let folder = run.and_then(|run| run.staging.as_ref()).map(|folder| folder.path.as_str());
        let context =
            self.planned()?.build(&saved.application_id, run.map_or("", |run| &run.job_hash), &self.found, folder);
        self.operator.metrics.posts.inc();
        Ok(posted(self.reach()?.active.submit(&saved.user, &context).await))
    }

    async fn claim(&self, app: &YarnApplication) -> Result<Posted, Note> {
        let (Reach { connection, active, .. }, saved) = (self.reach()?, submission(app)?);
        let queue = app.status.as_ref().and_then(|status| status.queue.as_deref()).unwrap_or("default");
        let tags = vec![tags::installation(&saved.installation), saved.tag.clone()];
        let claim =
            SubmissionContext::claim(&saved.application_id, queue, tags, connection.profile.spec.operator_user());
        Ok(posted(active.submit(&saved.user, &claim).await))
    }

    async fn look(&self, app: &YarnApplication) -> Result<Sighting, Note> {
        let (Reach { cluster, active, .. }, saved, asked_at) = (self.reach()?, submission(app)?, Instant::now());
        let report = active.application(Some(&saved.user), &saved.application_id).await.map_err(unreachable)?;
        report.as_ref().inspect(|report| cluster.tracker.looked_at(report, asked_at));
        Ok(report.map_or(Sighting::Absent { epoch: active.info.epoch }, |report| Sighting::Present(Box::new(report))))
    }

    async fn prove(&self, app: &YarnApplication) -> Result<Evidence, Note> {
        let (Reach { connection, active, .. }, saved) = (self.reach()?, submission(app)?);
        let gather = async {
            let mut evidence = Evidence { epoch: active.info.epoch, ..Evidence::default() };
            if let Some(witness) = &saved.witness {
                evidence.witness_remains =
                    active.application(None, witness).await?.is_some_and(|report| report.has_ended());
            }
            if !evidence.witness_remains {
                evidence.retention = connection.settings(&active).await?.retention;
                let limit = Some(evidence.retention.in_memory.max(1));
                evidence.ended =
                    Some(active.applications(Query { states: ENDED_STATES, limit, ..Query::default() }).await?.len()
                        as i64);
            }
            active.confirm().await.map(|()| evidence)
        };
        gather.await.map_err(unreachable)
    }

    async fn ask_history(&self, app: &YarnApplication) -> Result<Option<Report>, Note> {
        let (Some(timeline), saved) = (&self.reach()?.connection.timeline, submission(app)?) else { return Ok(None) };
        let report = timeline.application(&saved.user, &saved.application_id).await;
        report.map_err(|fault| Reason::AwaitingHistory.because(fault.at(&timeline.address)))
    }

    async fn kill(&self, app: &YarnApplication) -> Result<(), Note> {
        let saved = submission(app)?;
        let why = format!(
            "yarn-operator stopped it because {}.",
            saved.stop.map(|stop| stop.why(&app.spec)).unwrap_or_default()
        );
        self.reach()?.active.kill(&saved.user, &saved.application_id, &why).await.map_err(|fault| match fault {
            Fault::Refused { message, .. } => {
                Reason::KillRefused.because(format!("YARN refuses it to user {}: {message}", saved.user))
            }
            fault => unreachable(fault),
        })
    }

    /// The logs of the first attempt and of the last.
    async fn read_logs(&self, app: &YarnApplication) -> Result<Vec<DriverLog>, Note> {
        let (Reach { cluster, connection, active }, saved) = (self.reach()?, submission(app)?);
        let is_retry = app.run().is_some_and(|run| run.end.is_some());
        let read = async {
            let mut attempts = active.attempts(&saved.user, &saved.application_id).await?;
            attempts.retain(|attempt| !attempt.container_id.is_empty());
            attempts.sort_by_key(|attempt| attempt.id);
            let (Some(last), first) = (attempts.pop(), attempts.first()) else { return Ok(Vec::new()) };
            let _turn = cluster.log_reads.acquire().await;
            let (http, hdfs, site) = (&connection.http, &connection.hdfs, &connection.profile.site);
            let sources = LogSources {
                http,
                hdfs,
                site,
                scheme: active.address.scheme(),
                user: &saved.user,
                application: &saved.application_id,
            };
            let last = sources.driver_log(&last).await?;
            let first =
                futures::future::OptionFuture::from(first.map(|first| sources.driver_log(first))).await.transpose();
            // The first attempt's node may be gone for good.
            Ok::<_, Fault>(if is_retry { first.unwrap_or(None) } else { first? }.into_iter().chain([last]).collect())
        };
        let result = timeout(LOG_DEADLINES[usize::from(is_retry)], read)
            .await
            .unwrap_or(Err(Fault::Unavailable("no answer in time".into())));
        result.map_err(|fault| Reason::ApplicationFailed.because(format!("The driver's log cannot be read: {fault}")))
    }

    async fn clean(&self, folder: &Staging) -> Result<(), Note> {
        let failed = |why: String| {
            Reason::CleanupPending.because(format!("The staged files in {} are not deleted yet: {why}.", folder.path))
        };
        let connection = self.operator.clusters.get(&folder.cluster).and_then(|cluster| cluster.snapshot().connection);
        let connection =
            connection.ok_or_else(|| failed(format!("YarnCluster {} is missing or cannot be used", folder.cluster)))?;
        connection.hdfs.delete(&folder.user, &folder.path).await.map_err(|fault| failed(fault.to_string()))
    }
}

fn submission(app: &YarnApplication) -> Result<&Submission, Note> {
    app.run()
        .and_then(|run| run.submission.as_ref())
        .ok_or_else(|| Reason::Starting.because("No application id is saved."))
}

/// A 404 here is any `IOException`, which may have come after the application was recorded.
fn posted(result: Result<(), Fault>) -> Posted {
    match result {
        Ok(()) => Posted::Taken,
        Err(Fault::Refused { status, message, .. }) if status != 404 => Posted::Refused(message),
        Err(fault) => Posted::Unknown(fault.to_string()),
    }
}

fn unreachable(fault: Fault) -> Note {
    Reason::ClusterUnreachable.because(format!("The ResourceManager is unreachable: {fault}"))
}

fn storage(action: &str, fault: &Fault) -> Note {
    Reason::StorageUnavailable.because(format!("HDFS does not let the operator {action}: {fault}"))
}
