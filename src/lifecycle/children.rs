//! The applications that a script started. A run is not over, and no other starts, while one is live.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::SignedDuration;

use super::Effect;
use super::turn::{Step, Turn};
use crate::api::Reason;

/// A worker learns of its application's end at its node's next heartbeat, and may submit until then.
const STRAGGLERS: SignedDuration = SignedDuration::from_secs(5);
const POLL: SignedDuration = SignedDuration::from_millis(500);

impl Turn<'_> {
    /// For an application that has ended. Returns once none of its children is left, or can still come.
    pub(super) fn kill_children(&mut self, may_have_workers: bool) -> Step {
        let Some(submission) = self.run.submission.as_mut().filter(|submission| submission.spawns) else {
            return Ok(());
        };
        let since = submission.ended_since.get_or_insert(MicroTime(self.now)).0;
        let id = submission.application_id.clone();
        // Judged when the list is asked for: by its answer, the time may have passed with a child unlisted.
        let is_final = !may_have_workers || self.is_due(since, STRAGGLERS);
        if *self.need(&self.seen.answers.childless, Effect::KillChildren { is_final })? {
            return Ok(());
        }
        self.wake_in(POLL);
        self.wait(Reason::Stopping.because(format!("{id} has ended. Killing any application that its script started.")))
    }
}
