//! One decision in the making.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;

use super::observation::Answer;
use super::outcome::Ending;
use super::{ClusterView, Effect, Facts, Observation, backoff, job_hash};
use crate::api::{DeletionPolicy, FINALIZER, Note, Reason, Run, YarnApplication, YarnApplicationStatus};
use crate::hadoop::tags;

/// A failover is not worth two writes to every live resource. After a crash it takes ZooKeeper's
/// timeout, 10 s by default, and then the recovery of every application.
const OUTAGE_GRACE: SignedDuration = SignedDuration::from_secs(30);

/// Why a decision goes no further.
pub enum Halt {
    Do(Effect),
    Wait,
    /// Too little is known to say anything.
    Abstain,
}

pub type Step<T = ()> = Result<T, Halt>;

pub struct Turn<'a> {
    pub app: &'a YarnApplication,
    pub seen: &'a Observation,
    pub now: Timestamp,
    pub job_hash: String,
    /// The next status, without its run.
    pub status: YarnApplicationStatus,
    pub run: Run,
    /// What to tell the user. `None` keeps what the status says, if the phase stays.
    pub note: Option<Note>,
    pub cleanup_trouble: Option<Note>,
    pub wake_at: Option<Timestamp>,
}

impl<'a> Turn<'a> {
    pub fn begin(app: &'a YarnApplication, seen: &'a Observation, now: Timestamp) -> Option<Self> {
        let mut status = app.status.clone().unwrap_or_default();
        let run = match status.run.take() {
            Some(run) => *run,
            None if app.metadata.deletion_timestamp.is_some() => Run::default(),
            // Only part of a status was restored. The job has run, and nothing says that it should again.
            None if status.phase.is_final() => return None,
            None => Run { number: 1, ..Run::default() },
        };
        let job_hash = job_hash(&app.spec);
        Some(Self { app, seen, now, job_hash, status, run, note: None, cleanup_trouble: None, wake_at: None })
    }

    pub fn advance(&mut self) -> Step {
        let is_adopted = self.run.live().is_some_and(|live| live.adopted);
        let orphans = self.app.spec.deletion_policy.map_or(is_adopted, |policy| policy == DeletionPolicy::Orphan);
        if self.is_deleted() && orphans {
            return Err(if self.has_finalizer() { Halt::Do(Effect::RemoveFinalizer) } else { Halt::Abstain });
        }
        self.disown_if_copied();
        self.note_changes();
        if let Some(submission) = self.run.live().cloned() {
            self.live(&submission)?;
        }
        if self.run.end.is_some() {
            self.ended()?;
        }
        if self.run.submission.is_none() && self.run.end.is_none() {
            self.waiting()?;
        }
        Ok(())
    }

    /// A status that was copied from another resource gives no right to that one's application or files.
    fn disown_if_copied(&mut self) {
        let (namespace, name) = (self.app.namespace().unwrap_or_default(), self.app.name_any());
        let Some(live) =
            self.run.live().filter(|live| live.tag != tags::resource(&live.installation, &namespace, &name))
        else {
            return;
        };
        let ending = Ending::disowned(&live.application_id);
        (self.run.staging, self.run.litter) = (None, Vec::new());
        self.end(ending);
    }

    /// Deletes what was staged, and then lets go of a resource that needs nothing more.
    pub fn tidy_up(&mut self) -> Option<Effect> {
        let cleaned = &self.seen.answers.cleaned;
        self.run.litter.retain(|folder| !cleaned.iter().any(|(done, result)| done == folder && result.is_ok()));
        if let Some(folder) = self.run.litter.iter().find(|folder| cleaned.iter().all(|(tried, _)| tried != *folder)) {
            return Some(Effect::Clean(folder.clone()));
        }
        self.cleanup_trouble = cleaned.iter().find_map(|(_, result)| result.clone().err());
        if self.cleanup_trouble.is_some() {
            self.wake_in(SignedDuration::from_secs(10));
        }
        if self.run.live().is_some() || self.run.folders().next().is_some() {
            return None;
        }
        if self.has_finalizer() && (self.is_deleted() || self.phase().is_final()) {
            return Some(Effect::RemoveFinalizer);
        }
        self.expire()
    }

    pub fn is_deleted(&self) -> bool {
        self.app.metadata.deletion_timestamp.is_some()
    }

    pub fn has_finalizer(&self) -> bool {
        self.app.finalizers().iter().any(|finalizer| finalizer == FINALIZER)
    }

    pub fn hold_finalizer(&self) -> Step {
        if self.has_finalizer() || self.is_deleted() { Ok(()) } else { Err(Halt::Do(Effect::AddFinalizer)) }
    }

    /// Whether the annotation names this run's application.
    pub fn is_named_by(&self, annotation: &str) -> bool {
        let named = self.app.annotations().get(annotation).map(|id| id.trim());
        self.run.submission.as_ref().is_some_and(|submission| named == Some(&submission.application_id))
    }

    pub fn connected(&mut self) -> Step<&'a Facts> {
        match &self.seen.cluster {
            ClusterView::Up(facts) => Ok(facts),
            ClusterView::Connecting => Err(Halt::Abstain),
            ClusterView::Unusable(note) => self.wait(note.clone()),
            ClusterView::Down { since, message } => {
                let is_routine = self.run.live().is_some_and(|live| live.stop.is_none());
                if is_routine && !self.is_due(*since, OUTAGE_GRACE) {
                    return Err(Halt::Wait);
                }
                let name = self.app.current_cluster();
                self.wait(Reason::ClusterUnreachable.because(format!("YarnCluster {name} is unreachable: {message}")))
            }
        }
    }

    /// The answer to an effect, which is asked for if this pass has not performed it yet.
    pub fn need<T>(&mut self, answer: &'a Answer<T>, effect: Effect) -> Step<&'a T> {
        match answer {
            None => Err(Halt::Do(effect)),
            Some(Ok(value)) => Ok(value),
            Some(Err(note)) => self.poll(note.clone()),
        }
    }

    /// Waits for something whose end wakes the resource.
    pub fn wait<T>(&mut self, note: Note) -> Step<T> {
        self.note = Some(note);
        Err(Halt::Wait)
    }

    /// Waits for something that has to be asked about again.
    pub fn poll<T>(&mut self, note: Note) -> Step<T> {
        let since = self.run.due_time.as_ref().filter(|_| self.run.submission.is_none());
        self.wake_in(backoff::poll(since.map_or(SignedDuration::ZERO, |since| self.now.duration_since(since.0))));
        self.wait(note)
    }

    pub fn wake_in(&mut self, delay: SignedDuration) {
        let at = later(self.now, delay);
        self.wake_at = Some(self.wake_at.map_or(at, |earlier| earlier.min(at)));
    }

    /// Whether `delay` has passed since `start`. If not, the resource is woken when it has.
    pub fn is_due(&mut self, start: Timestamp, delay: SignedDuration) -> bool {
        let left = later(start, delay).duration_since(self.now);
        if left.is_positive() {
            self.wake_in(left);
        }
        !left.is_positive()
    }
}

pub fn later(time: Timestamp, delay: SignedDuration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}
