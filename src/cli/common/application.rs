//! Reading and following one YarnApplication.

use std::future::ready;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::Args;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::api::{Patch, PatchParams, PostParams};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, ResourceExt};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::kubectl::{Kubernetes, duration, refusal};
use super::output::{explain, warn};
use super::target::{Kind, Target};
use crate::api::{ConditionType, End, RERUN_ANNOTATION, YarnApplication};

/// How long an API server that is away is waited for.
const PATIENCE: Duration = Duration::from_mins(10);
const BRIEF_PATIENCE: Duration = Duration::from_secs(30);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// A connection can die with no sign of it.
const WATCH_SILENCE: Duration = Duration::from_secs(25);

pub fn run_number(app: &YarnApplication) -> i32 {
    app.run().map_or(0, |run| run.number)
}

pub fn application_id(app: &YarnApplication) -> Option<&str> {
    Some(&app.run()?.submission.as_ref()?.application_id)
}

/// What is happening and why, once the operator has seen the latest spec.
pub fn headline(app: &YarnApplication) -> Option<&Condition> {
    let status = app.status.as_ref().filter(|status| Some(status.observed_generation) == app.metadata.generation)?;
    ConditionType::Ready.find(&status.conditions)
}

/// How the job ended, unless another run has been asked for. The annotation that asks for one does
/// not change the generation, so the status looks current until the operator acts on it.
pub fn result(app: &YarnApplication) -> Option<&End> {
    headline(app)?;
    let is_rerun = app.annotations().get(RERUN_ANNOTATION).is_some_and(|id| application_id(app) == Some(id.trim()));
    let is_final = app.status.as_ref()?.phase.is_final();
    app.run()?.end.as_ref().filter(|end| is_final && !end.interrupted && !is_rerun)
}

/// Returns the resource that has the name afterwards, whoever made it. The name is not left to the server, so
/// a request whose reply is lost can be sent again. Only after a `kube::Error` is it sure that none was made.
pub async fn create_or_get(apps: &Api<YarnApplication>, app: &YarnApplication) -> anyhow::Result<YarnApplication> {
    let (name, since) = (app.name_any(), Instant::now());
    let mut is_in_doubt = false;
    loop {
        let answer = match apps.create(&PostParams::default(), app).await {
            Err(error) if refusal(&error) == Some(409) => {
                is_in_doubt = true;
                apps.get(&name).await
            }
            created => created,
        };
        match answer {
            Ok(stored) => return Ok(stored),
            Err(error) if !is_in_doubt && refusal(&error).is_some() => return Err(error.into()),
            Err(error) if since.elapsed() > BRIEF_PATIENCE => {
                bail!("{name} may or may not have been created: {}", explain(&error.into()))
            }
            Err(_) => is_in_doubt = true,
        }
        sleep(RETRY_INTERVAL).await;
    }
}

/// A resource, as it was when last read. Another of the same name is never taken for it.
pub struct Followed {
    pub app: YarnApplication,
    pub api: Api<YarnApplication>,
    /// Only says when to read again, so a watch that breaks, lags or is forbidden costs only time.
    changes: Option<BoxStream<'static, bool>>,
}

impl Followed {
    pub fn new(api: Api<YarnApplication>, app: YarnApplication) -> Self {
        Self { app, api, changes: None }
    }

    pub async fn find(kubernetes: &Kubernetes, target: &Target) -> anyhow::Result<Self> {
        let (api, name) = (kubernetes.api(), target.name_of(Kind::YarnApplication)?);
        let app = api.get_opt(name).await.with_context(|| format!("cannot read {name}"))?;
        let app = app.with_context(|| format!("namespace {} has no YarnApplication {name}", kubernetes.namespace))?;
        Ok(Self::new(api, app))
    }

    pub fn name(&self) -> String {
        self.app.name_any()
    }

    /// False if it is gone.
    pub async fn refresh(&mut self) -> anyhow::Result<bool> {
        let (name, since) = (self.name(), Instant::now());
        let mut has_warned = false;
        loop {
            match self.api.get_opt(&name).await {
                Ok(Some(app)) if app.uid() == self.app.uid() => {
                    self.app = app;
                    return Ok(true);
                }
                Ok(_) => return Ok(false),
                // An API server that is starting refuses everyone for a moment.
                Err(error) if since.elapsed() > if refusal(&error).is_some() { BRIEF_PATIENCE } else { PATIENCE } => {
                    return Err(error).with_context(|| format!("lost sight of {name}"));
                }
                Err(_) if has_warned => {}
                Err(error) => {
                    warn(format_args!("cannot read {name}, and will keep trying: {}", explain(&error.into())))
                }
            }
            has_warned = true;
            sleep(RETRY_INTERVAL).await;
        }
    }

    /// Reads it again once it may have changed. False if it is gone.
    pub async fn wait(&mut self) -> anyhow::Result<bool> {
        let this_one = watcher::Config::default().fields(&format!("metadata.name={}", self.name()));
        // It lists first. A watch from version 0 would spare that, but some API servers on an older etcd refuse one.
        let changes = self.changes.get_or_insert_with(|| {
            let events = watcher(self.api.clone(), this_one);
            let news = events.try_filter(|event| ready(!matches!(event, Event::Init | Event::InitApply(_))));
            news.map(|event| event.is_ok()).boxed()
        });
        if timeout(WATCH_SILENCE, changes.next()).await != Ok(Some(true)) {
            self.changes = None;
            sleep(RETRY_INTERVAL).await;
        }
        self.refresh().await
    }

    pub async fn advance(&mut self) -> anyhow::Result<()> {
        ensure!(self.wait().await?, "{} was deleted", self.name());
        Ok(())
    }

    /// Fails with 409 if the resource was deleted and made again.
    pub async fn patch(&mut self, mut patch: Value) -> kube::Result<()> {
        patch["metadata"]["uid"] = self.app.uid().into();
        self.app = self.api.patch(&self.name(), &PatchParams::default(), &Patch::Merge(patch)).await?;
        Ok(())
    }

    /// Asks for one run after the current one. Asking twice about the same run is asking once.
    pub async fn ask_rerun(&mut self) -> anyhow::Result<()> {
        let patch = match (application_id(&self.app), self.app.run()) {
            (Some(id), _) => json!({"metadata": {"annotations": {RERUN_ANNOTATION: id}}}),
            // It ended before it had an id for the annotation to name.
            (None, Some(run)) if run.end.is_some() => {
                json!({"spec": {"rerunToken": format!("after-run-{}", run.number)}})
            }
            _ => bail!("run {} of {} has not started yet", run_number(&self.app).max(1), self.name()),
        };
        Ok(self.patch(patch).await?)
    }
}

#[derive(Args)]
pub struct Patience {
    /// How long to wait for the operator to act; 0 is not at all.
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = duration)]
    timeout: Duration,
}

impl Patience {
    /// False if it was not to wait, and `holds` does not yet.
    pub async fn until(&self, job: &mut Followed, holds: impl Fn(&YarnApplication) -> bool) -> anyhow::Result<bool> {
        let waiting = async {
            while !holds(&job.app) && !self.timeout.is_zero() {
                job.advance().await?;
            }
            Ok(holds(&job.app))
        };
        timeout(self.timeout, waiting).await.unwrap_or_else(|_| {
            let standing = headline(&job.app).map_or("Is the operator running?", |ready| &ready.message);
            bail!("the request stands, but is not carried out after {} s. {standing}", self.timeout.as_secs())
        })
    }
}
