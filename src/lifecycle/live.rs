//! A run with an id: mirror it, and stop it when something asks for that.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;

use super::outcome::Ending;
use super::turn::{Halt, Step, Turn};
use super::{Effect, Facts, Posted, Sighting};
use crate::api::{KILL_ANNOTATION, Reason, Stop, Submission, UpdatePolicy, YarnApplication, whole_seconds};
use crate::hadoop::report::Report;
use crate::hadoop::survey::Scheduler;
use crate::hadoop::text::head;

const DIAGNOSTICS_LIMIT: usize = 4096;

const RECONNECTION: SignedDuration = SignedDuration::from_secs(60);

/// A kill is only a queued event, which a failover can lose.
const KILL_AGAIN: SignedDuration = SignedDuration::from_secs(2);

/// Any sooner, a look would seldom find a new application stored and explained.
const FIRST_LOOK: SignedDuration = SignedDuration::from_millis(50);

/// YARN usually accepts within milliseconds, and the states before that are not worth a write.
const QUIET_START: SignedDuration = SignedDuration::from_secs(3);

/// The Capacity Scheduler always says why an application waits, soon after accepting it. Others may not.
const DIAGNOSTICS_LAG: SignedDuration = SignedDuration::from_millis(200);

/// Quicker than a decision, and errs towards yes.
pub fn may_have_to_stop(app: &YarnApplication, now: Timestamp) -> bool {
    let Some((status, run)) = app.status.as_ref().zip(app.run()) else { return false };
    let Some(live) = run.live() else { return false };
    let is_past = |since: &Option<MicroTime>, seconds: Option<i64>| {
        since.as_ref().zip(seconds).is_some_and(|(since, seconds)| now.duration_since(since.0).as_secs() >= seconds)
    };
    Some(status.observed_generation) != app.metadata.generation
        || app.annotations().contains_key(KILL_ANNOTATION)
        || is_past(&run.active_since, app.spec.active_deadline_seconds)
        || (live.running_since.is_none() && is_past(&run.due_time, app.spec.pending_deadline_seconds))
}

impl<'a> Turn<'a> {
    /// `saved` is the submission as the stored status has it.
    pub(super) fn live(&mut self, saved: &Submission) -> Step {
        self.hold_finalizer()?;
        if let Some(stop) = self.stop_asked_for() {
            self.stop(stop);
        }
        // The job may have started unseen, so this deadline needs YARN's word first.
        let overdue = !saved.adopted && saved.running_since.is_none() && self.pending_deadline_passed().is_some();
        let facts = self.connected()?;
        let answers = &self.seen.answers;
        let is_settled = saved.is_monitored() && saved.is_on(facts) && self.stopping().is_none() && !overdue;
        if is_settled && !answers.doubt && answers.sighting.is_none() {
            self.explain(facts);
            return Ok(());
        }
        if answers.post == Some(Posted::Taken) && answers.sighting.is_none() && self.stopping().is_none() {
            self.wake_in(FIRST_LOOK);
            return Ok(());
        }
        let sighting = self.need(&answers.sighting, Effect::Look)?;
        let may_be_running = |report: &Report| {
            // After a failover, one that runs is ACCEPTED until its driver has reconnected.
            report.is_running() || (facts.epoch > saved.epoch && !self.is_due(facts.since, RECONNECTION))
        };
        if overdue && !sighting.report().is_some_and(may_be_running) {
            self.stop(Stop::PendingDeadline);
        }
        match sighting {
            Sighting::Absent { epoch } => self.absent(saved, *epoch, facts),
            Sighting::Present(report) if !saved.adopted && (report.is_claim() || !report.has_tag(&saved.tag)) => {
                self.occupied(saved, report)
            }
            Sighting::Present(report) => self.present(saved, report, facts),
        }
    }

    fn stop_asked_for(&mut self) -> Option<Stop> {
        let replaces = [&self.run.edit, &self.run.rerun]
            .into_iter()
            .flatten()
            .any(|change| change.policy == UpdatePolicy::Replace);
        (self.is_deleted().then_some(Stop::Deleted))
            .or(self.is_named_by(KILL_ANNOTATION).then_some(Stop::KillRequested))
            .or(self.active_deadline_passed())
            .or(self.app.spec.suspend.then_some(Stop::Suspended))
            .or(replaces.then_some(Stop::Replaced))
    }

    pub(super) fn active_deadline_passed(&mut self) -> Option<Stop> {
        let (since, seconds) = (self.run.active_since.as_ref()?.0, self.app.spec.active_deadline_seconds?);
        self.is_due(since, SignedDuration::from_secs(seconds)).then_some(Stop::ActiveDeadline)
    }

    pub(super) fn pending_deadline_passed(&mut self) -> Option<Stop> {
        let (since, seconds) = (self.run.due_time.as_ref()?.0, self.app.spec.pending_deadline_seconds?);
        self.is_due(since, SignedDuration::from_secs(seconds)).then_some(Stop::PendingDeadline)
    }

    pub(super) fn stopping(&self) -> Option<Stop> {
        self.run.submission.as_ref()?.stop
    }

    /// A stop is never undone or relabelled, because a kill may be on its way. A withdrawal kills
    /// nothing but a claim, so it gives way.
    pub(super) fn stop(&mut self, stop: Stop) {
        self.update(|submission| {
            submission.stop = submission.stop.filter(|old| *old != Stop::Withdrawn).or(Some(stop))
        });
    }

    pub(super) fn update(&mut self, change: impl FnOnce(&mut Submission)) {
        self.run.submission.as_mut().map(change);
    }

    fn present(&mut self, saved: &Submission, report: &Report, facts: &'a Facts) -> Step {
        let age = saved.post_time.as_ref().map_or(SignedDuration::MAX, |time| self.now.duration_since(time.0));
        let awaits_words =
            age < DIAGNOSTICS_LAG || (matches!(facts.survey.scheduler, Scheduler::Capacity(_)) && age < QUIET_START);
        let is_unexplained = report.state == "ACCEPTED" && report.diagnostics.is_empty() && awaits_words;
        if !saved.accepted && (is_unexplained || !report.is_accepted()) {
            self.wake_in((age / 2).clamp(SignedDuration::from_millis(20), SignedDuration::from_secs(2)));
            if age < QUIET_START && self.stopping().is_none() {
                return Ok(());
            }
        }
        self.mirror(report, facts.epoch);
        if !saved.is_on(facts) {
            self.update(|submission| submission.servers = facts.servers.to_vec());
        }
        if report.user != saved.user {
            self.stop(Stop::WrongUser);
        }
        if report.has_ended() {
            return self.conclude(report);
        }
        if saved.adopted {
            self.wake_in(facts.poll_interval);
        }
        match self.stopping() {
            // Killed before it is stored, an application is forgotten at a failover, and another post could win.
            Some(stop) if stop != Stop::Withdrawn && (report.is_accepted() || saved.posts == 1) => self.kill(),
            Some(_) => Ok(()),
            None => {
                self.explain(facts);
                Ok(())
            }
        }
    }

    pub(super) fn kill(&mut self) -> Step {
        self.need(&self.seen.answers.kill, Effect::Kill)?;
        self.note = Some(Reason::Stopping.because("Waiting for YARN to confirm the kill."));
        self.wake_in(KILL_AGAIN);
        Ok(())
    }

    /// Ends the run with YARN's result, which beats any stop.
    pub(super) fn conclude(&mut self, report: &Report) -> Step {
        // A master that finished has seen all its workers end.
        self.kill_children(report.state != "FINISHED")?;
        let mut ending = Ending::of(report, self.stopping(), &self.app.spec);
        // What to hide in the log of another resource's run is not known here.
        let is_withheld = self.run.live().is_some_and(|live| live.adopted) && report.had_private_files();
        if ending.note.reason == Reason::ApplicationFailed && !is_withheld {
            // Read before the result is shown: a NodeManager keeps the log only for a moment.
            self.seen.answers.logs.as_ref().ok_or(Halt::Do(Effect::ReadLogs))?;
            ending.awaits_logs = true;
        }
        self.end(ending);
        Ok(())
    }

    pub(super) fn mirror(&mut self, report: &Report, epoch: i64) {
        let status = &mut self.status;
        let text = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let time = |millis: i64| Timestamp::from_millisecond(millis).ok().filter(|_| millis > 0).map(whole_seconds);
        status.state = text(&report.state);
        status.final_status = text(&report.final_status);
        status.progress = Some(report.percent());
        status.diagnostics = text(&head(report.steady_diagnostics(), DIAGNOSTICS_LIMIT));
        // YARN leaves these out between attempts, and for a moment after a failover.
        status.attempt = report.attempt().or(status.attempt);
        status.am_host = report.am_host().map(str::to_owned).or(status.am_host.take());
        status.am_node_label = report.am_label().map(str::to_owned).or(status.am_node_label.take());
        status.tracking_url = report.tracking_url.clone().or(status.tracking_url.take());
        status.start_time = status.start_time.take().or(time(report.started_time));
        if report.has_ended() {
            status.completion_time = time(report.finished_time);
            status.memory_seconds = Some(report.memory_seconds);
            status.vcore_seconds = Some(report.vcore_seconds);
        }

        let now = whole_seconds(self.now);
        self.update(|submission| {
            submission.missing_since = None;
            if report.is_accepted() && !submission.accepted {
                submission.accepted = true;
                submission.epoch = submission.epoch.max(epoch);
                submission.witness = None;
                submission.stop.take_if(|stop| *stop == Stop::Withdrawn);
            }
            if report.is_running() {
                submission.running_since.get_or_insert(now.clone());
            }
            submission.alone_since = submission.alone_since.take().or(Some(now)).filter(|_| report.is_alone());
        });
        if report.is_accepted() {
            self.run.refusal = None;
        }
    }
}
