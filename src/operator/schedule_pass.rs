//! One look at one schedule: decide, save, act, and again until there is nothing to do.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use kube::{Resource, ResourceExt};
use tracing::{info, warn};

use super::Operator;
use super::queue::Queue;
use super::store::{Key, Origin, version};
use super::worker::{Passed, RETRY, RETRY_CONFLICT, RETRY_REFUSED, Work};
use super::writer::{WriteError, Writer, with_deadline};
use crate::api::{ScheduledYarnApplication, YarnApplication};
use crate::lifecycle::schedule::{Effect, Observation, Verdict, decide};

impl Work for ScheduledYarnApplication {
    fn queue(operator: &Operator) -> &Queue {
        &operator.schedules.queue
    }

    fn wake(operator: &Operator, key: Key) {
        operator.schedules.wake(key);
    }

    async fn pass(operator: &Operator, key: &Key) -> Passed {
        let Some(schedule) = operator.schedules.store.get(key) else { return Passed::default() };
        let seen = Observation { applications: operator.children_of(key), ..Observation::default() };
        let (writer, children) = (operator.writer_in(&key.namespace), operator.writer_in(&key.namespace));
        let mut pass = Pass { operator, key, writer, children, schedule, seen, wake_at: None };
        let delay = pass.run().await;
        Passed { version_seen: version(&*pass.schedule), delay }
    }
}

struct Pass<'a> {
    operator: &'a Operator,
    key: &'a Key,
    writer: Writer<'a, ScheduledYarnApplication>,
    children: Writer<'a, YarnApplication>,
    schedule: Arc<ScheduledYarnApplication>,
    seen: Observation,
    wake_at: Option<Timestamp>,
}

impl Pass<'_> {
    /// Returns when to look again.
    async fn run(&mut self) -> Option<Duration> {
        let retry = match self.steps().await {
            Ok(()) => None,
            Err(WriteError::Conflict) => Some(self.reread().await),
            Err(WriteError::Refused(why)) => {
                self.operator.announce_refused_write(self.schedule.object_ref(&()), &why);
                Some(RETRY_REFUSED)
            }
            Err(WriteError::Gone) => Some(RETRY),
            Err(WriteError::Failed(why)) => {
                warn!(resource = %self.key, "cannot keep the schedule: {why}");
                Some(RETRY)
            }
        };
        retry.into_iter().chain(self.wake_at.map(|at| self.operator.time_until(at))).min()
    }

    async fn steps(&mut self) -> Result<(), WriteError> {
        loop {
            let decision = decide(&self.schedule, &self.seen, self.operator.now());
            self.wake_at = decision.wake_at;
            if let Some(status) = &decision.status {
                let saved = self.writer.status(&self.schedule, status).await?;
                self.operator.announce_schedule(&self.schedule, &saved);
                self.schedule = self.operator.put_schedule(saved, Origin::Reply);
            }
            let Some(effect) = decision.effect else { return Ok(()) };
            self.perform(effect).await?;
        }
    }

    async fn perform(&mut self, effect: Effect) -> Result<(), WriteError> {
        match effect {
            Effect::Read(name) => self.read(name).await?,
            Effect::Check(app) => self.seen.verdict = Some(verdict(self.children.create(&app, true).await.err())),
            Effect::Create(app) => match self.children.create(&app, false).await {
                Ok(created) => self.seen.applications.push(Arc::new(created)),
                // Once only: a name that stays in use and cannot be read must not hold the pass.
                Err(WriteError::Conflict) if !self.seen.read.contains(&app.name_any()) => {
                    self.read(app.name_any()).await?
                }
                Err(WriteError::Conflict) => return Err(WriteError::Conflict),
                Err(error) => self.seen.verdict = Some(verdict(Some(error))),
            },
            Effect::Delete(app) => {
                match self.children.delete(&app).await {
                    Ok(()) => info!(resource = %self.key, "deleted YarnApplication {}", app.name_any()),
                    // The watch brings what has become of it, and with that another pass.
                    Err(WriteError::Conflict | WriteError::Gone) => {}
                    Err(error) => return Err(error),
                }
                self.seen.deleted.push(app.name_any());
            }
        }
        Ok(())
    }

    async fn read(&mut self, name: String) -> Result<(), WriteError> {
        let found = match with_deadline(self.children.api.get(&name)).await {
            Err(WriteError::Gone) => None,
            answer => Some(Arc::new(answer?)),
        };
        self.seen.applications.retain(|app| app.metadata.name.as_ref() != Some(&name));
        self.seen.applications.extend(found);
        self.seen.read.push(name);
        Ok(())
    }

    /// Does not wait for the watch, which may be lagging.
    async fn reread(&mut self) -> Duration {
        let Ok(fresh) = with_deadline(self.writer.api.get(&self.key.name)).await else { return RETRY };
        self.operator.put_schedule(fresh, Origin::Read(version(&*self.schedule)));
        RETRY_CONFLICT
    }
}

fn verdict(error: Option<WriteError>) -> Verdict {
    match error {
        // The name is looked at last, so all else has passed.
        None | Some(WriteError::Conflict) => Verdict::Accepted,
        Some(WriteError::Refused(why)) => Verdict::Refused(why),
        Some(error) => Verdict::Failed(error.to_string()),
    }
}
