//! Performs what the lifecycle asks of Hadoop, and records the answers. It decides nothing.

mod others;
mod output;
mod shared;
mod starting;

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::time::Instant;

pub use shared::SharedRequests;

use super::Operator;
use super::cluster::{Cluster, Snapshot};
use super::namespaces::Labels;
use crate::api::{Note, Reason, Staging, Submission, YarnApplication};
use crate::client::{Query, ResourceManager};
use crate::connect::Connection;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{ENDED_STATES, Report};
use crate::hadoop::submission::SubmissionContext;
use crate::hadoop::tags;
use crate::launch::{Found, Plan};
use crate::lifecycle::{Answers, Effect, Evidence, Posted, Sighting, sweep};

/// All calls of one pass go to one ResourceManager, in one epoch.
pub struct Effects<'a> {
    operator: &'a Operator,
    cluster: Option<(&'a Cluster, &'a Snapshot)>,
    plan: Option<Plan>,
    found: Found,
    tokens: BTreeMap<String, String>,
    namespace_labels: Arc<Labels>,
    woken_at: Instant,
}

struct Reach<'a> {
    cluster: &'a Cluster,
    connection: &'a Connection,
    active: ResourceManager,
    woken_at: Instant,
}

impl<'a> Effects<'a> {
    pub fn new(
        operator: &'a Operator,
        cluster: Option<(&'a Cluster, &'a Snapshot)>,
        namespace_labels: Arc<Labels>,
        woken_at: Instant,
    ) -> Self {
        Self { operator, cluster, plan: None, found: Found::new(), tokens: BTreeMap::new(), namespace_labels, woken_at }
    }

    pub async fn perform(&mut self, app: &YarnApplication, effect: Effect, answers: &mut Answers) {
        match effect {
            Effect::Search { tag } => answers.search = Some(self.search(&tag).await),
            Effect::Find { users, ended_since } => answers.candidates = Some(self.find(app, &users, ended_since).await),
            Effect::KillChildren { is_final } => {
                answers.childless = Some(self.kill_children(app).await.map(|killed| is_final && killed == 0))
            }
            Effect::Plan { folder } => answers.plan = Some(self.plan(app, &folder).await),
            Effect::Prepare { .. } => answers.prepare = Some(self.prepare().await),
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
            let (connection, active) = (snapshot.connection.as_deref()?, snapshot.resource_manager()?);
            Some(Reach { cluster, connection, active, woken_at: self.woken_at })
        });
        reach.ok_or_else(|| Reason::ClusterUnreachable.because("No ResourceManager is in view."))
    }

    async fn claim(&self, app: &YarnApplication) -> Result<Posted, Note> {
        let (Reach { connection, active, .. }, saved) = (self.reach()?, submission(app)?);
        let queue = app.status.as_ref().and_then(|status| status.queue.as_deref()).unwrap_or("default");
        let tags = vec![tags::installation(&saved.installation), saved.tag.clone()];
        let claim = SubmissionContext::claim(&saved.application_id, queue, tags, &connection.profile.operator_user);
        Ok(posted(active.submit(&saved.user, &claim).await))
    }

    async fn look(&self, app: &YarnApplication) -> Result<Sighting, Note> {
        let (Reach { cluster, active, .. }, saved, asked_at) = (self.reach()?, submission(app)?, Instant::now());
        let Some(mut report) =
            active.application(Some(&saved.user), &saved.application_id).await.map_err(unreachable)?
        else {
            return Ok(Sighting::Absent { epoch: active.info.epoch });
        };
        // Another resource may be following the same application, and needs its own news.
        if !saved.adopted {
            cluster.tracker.looked_at(&report, asked_at);
        }
        self.hide_secrets(app, &mut report).await;
        Ok(Sighting::Present(Box::new(report)))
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
        let mut report = report.map_err(|fault| Reason::AwaitingHistory.because(fault.at(&timeline.address)))?;
        if let Some(report) = &mut report {
            self.hide_secrets(app, report).await;
        }
        Ok(report)
    }

    async fn kill(&self, app: &YarnApplication) -> Result<(), Note> {
        let saved = submission(app)?;
        let why = format!(
            "yarn-operator stopped it because {}.",
            saved.stop.map(|stop| stop.why(&app.spec)).unwrap_or_default()
        );
        self.reach()?.kill(&saved.user, &saved.application_id, &why).await
    }

    async fn clean(&self, folder: &Staging) -> Result<(), Note> {
        let failed = |why: String| {
            Reason::CleanupPending.because(format!("The staged files in {} are not deleted yet: {why}.", folder.path))
        };
        if !sweep::is_a_runs_folder(folder) {
            return Err(failed("that is not a folder that the operator makes".to_owned()));
        }
        let connection = self.operator.clusters.get(&folder.cluster).and_then(|cluster| cluster.snapshot().connection);
        let connection =
            connection.ok_or_else(|| failed(format!("YarnCluster {} is missing or cannot be used", folder.cluster)))?;
        connection.hdfs.delete(&folder.user, &folder.path).await.map_err(|fault| failed(fault.to_string()))
    }
}

impl Reach<'_> {
    async fn kill(&self, user: &str, id: &str, why: &str) -> Result<(), Note> {
        self.active.kill(user, id, why).await.map_err(|fault| match fault {
            Fault::Refused { message, .. } => {
                Reason::KillRefused.because(format!("YARN refuses it to user {user}: {message}"))
            }
            fault => unreachable(fault),
        })
    }

    /// A ResourceManager that is starting or stepping down gives a partial list.
    async fn whole_list(&self, query: Query<'_>) -> Result<Vec<Report>, Note> {
        let found = self.active.applications(query).await;
        self.active.confirm().await.and(found).map_err(unreachable)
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
    fault.note(Reason::ClusterUnreachable, "The ResourceManager is unreachable")
}
