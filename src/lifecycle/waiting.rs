//! A run with no id: find out whether it may start, and start it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::SignedDuration;
use kube::ResourceExt;

use super::outcome::Ending;
use super::turn::{Halt, Step, Turn};
use super::{Effect, Facts};
use crate::api::{Reason, Staging, Submission};
use crate::hadoop::report::Report;
use crate::hadoop::text::digest;
use crate::launch::{Identity, Intent};

impl<'a> Turn<'a> {
    pub(super) fn waiting(&mut self) -> Step {
        self.absorb_changes();
        if self.is_deleted() {
            self.discard_staging();
            return Ok(());
        }
        let spec = &self.app.spec;
        if spec.suspend {
            (self.run.due_time, self.run.active_since) = (None, None);
        } else {
            self.run.due_time.get_or_insert(MicroTime(self.now));
        }
        if let Some(deadline) = self.active_deadline_passed().or(self.pending_deadline_passed()) {
            let obstacle = self.previous_note().map(|note| format!(" {note}")).unwrap_or_default();
            let mut ending = Ending::stopped(deadline, spec);
            ending.note.message += &obstacle;
            self.end(ending);
            return Ok(());
        }
        // The answers and the view of the cluster were gathered for the run that has just closed.
        if self.seen.answers.concern_an_id() || self.app.run().is_some_and(|run| run.submission.is_some()) {
            self.wake_in(SignedDuration::ZERO);
            return Ok(());
        }
        self.status.queue = self.status.queue.take().filter(|_| !self.is_edited()).or_else(|| spec.queue.clone());
        self.status.executor_node_label = (self.status.executor_node_label.take().filter(|_| !self.is_edited()))
            .or_else(|| spec.executor_node_label_expression.clone());

        let facts = self.connected()?;
        let identity = facts.identity.as_ref().or_else(|note| self.wait(note.clone()))?;
        // Even a run that cannot start must find its own live application, or deleting it would orphan that.
        if !self.run.searched && self.follows_own(facts, identity)? {
            return Ok(());
        }
        self.may_start(facts)?;
        let intent = match &self.seen.answers.plan {
            Some(Err(note)) => return self.wait(note.clone()),
            plan => self.need(plan, Effect::Plan)?,
        };
        self.show_placement(intent);
        self.hold_finalizer()?;
        self.prepare(intent, &identity.user)?;
        if self.follows_own(facts, identity)? {
            return Ok(());
        }
        let ticket = self.need(&self.seen.answers.ticket, Effect::TakeId)?;
        self.begin_submission(Submission {
            application_id: ticket.id.clone(),
            epoch: ticket.epoch,
            witness: ticket.witness.clone(),
            archive: intent.archive.clone(),
            posts: 1,
            post_time: Some(MicroTime(self.now)),
            ..self.submission_as(identity)
        });
        Err(Halt::Do(Effect::Post))
    }

    fn is_edited(&self) -> bool {
        self.app.run().is_some_and(|run| run.job_hash != self.job_hash)
    }

    fn may_start(&mut self, facts: &Facts) -> Step {
        if self.app.spec.suspend {
            return Err(Halt::Wait);
        }
        if let Some(note) = &facts.closed {
            return self.wait(note.clone());
        }
        match self.run.refusal.clone() {
            Some(refusal) if !self.is_due(refusal.retry_time.0, SignedDuration::ZERO) => self.wait(refusal.note()),
            _ => Ok(()),
        }
    }

    pub(super) fn show_placement(&mut self, intent: &Intent) {
        let label = |label: &String| Some(label.clone()).filter(|label| !label.is_empty());
        self.status.queue = Some(intent.placement.queue.clone());
        self.status.executor_node_label = label(&intent.placement.executor_label);
        self.status.am_node_label = label(&intent.placement.am_label);
    }

    fn prepare(&mut self, intent: &Intent, user: &str) -> Step {
        let cluster = self.app.spec.cluster_name();
        let fits = |folder: &Staging| {
            let parent = folder.path.rsplit_once('/').map(|(parent, _)| parent);
            folder.cluster == cluster && folder.user == user && parent == intent.staging_parent.as_deref()
        };
        if !self.run.staging.as_ref().is_some_and(fits) {
            self.discard_staging();
            // A name is never used twice, so a replica that is behind can only delete what is litter.
            let name = digest(format!(
                "{}/{}",
                self.app.uid().unwrap_or_default(),
                self.app.resource_version().unwrap_or_default()
            ));
            self.run.staging = intent.staging_parent.as_ref().map(|parent| Staging {
                cluster: cluster.to_owned(),
                user: user.to_owned(),
                path: format!("{parent}/{name}"),
            });
        }
        let folder = self.run.staging.as_ref().map(|folder| folder.path.clone());
        self.need(&self.seen.answers.prepare, Effect::Prepare { folder }).copied()
    }

    pub(super) fn discard_staging(&mut self) {
        self.run.litter.extend(self.run.staging.take());
    }

    /// A resource that was recreated without its status must not start a second writer.
    fn follows_own(&mut self, facts: &'a Facts, identity: &Identity) -> Step<bool> {
        let found = self.need(&self.seen.answers.search, Effect::Search { tag: identity.tag.clone() })?;
        let is_this_job = |report: &Report| {
            report.user == identity.user
                && !report.is_claim()
                && report.run_tag().is_some_and(|tag| tag.job_hash == self.job_hash)
        };
        match found.as_slice() {
            [] => {
                self.run.searched = true;
                Ok(false)
            }
            // One that is not stored yet could vanish, and this resource has no right to post it again.
            [own] if is_this_job(own) && own.is_accepted() => self.follow(own, facts, identity).map(|()| true),
            [other, ..] => self.poll(Reason::AnotherApplicationLive.because(format!(
                "{} of user {} is live under this resource's namespace and name, and is not this job. \
                 This run starts when it has ended. To end it: yarn application -kill {0}",
                other.id, other.user
            ))),
        }
    }

    fn follow(&mut self, own: &Report, facts: &'a Facts, identity: &Identity) -> Step {
        self.hold_finalizer()?;
        let tag = own.run_tag();
        let path = tag.as_ref().and_then(|tag| Some(format!("{}/{}", identity.runs_folder, tag.folder.as_ref()?)));
        if path.as_ref() != self.run.staging.as_ref().map(|folder| &folder.path) {
            self.discard_staging();
        }
        let submission = Submission {
            application_id: own.id.clone(),
            epoch: facts.epoch,
            archive: tag.and_then(|tag| tag.archive),
            ..self.submission_as(identity)
        };
        self.run.staging =
            path.map(|path| Staging { cluster: submission.cluster.clone(), user: identity.user.clone(), path });
        self.status.queue = Some(own.queue.clone());
        self.status.am_node_label = self.app.spec.am_node_label_expression.clone();
        self.begin_submission(submission);
        self.mirror(own, facts.epoch);
        self.explain(facts);
        // Whatever else the spec asks for, such as a suspension, is for a pass that starts from here.
        self.wake_in(SignedDuration::ZERO);
        Ok(())
    }

    fn submission_as(&self, identity: &Identity) -> Submission {
        Submission {
            cluster: self.app.spec.cluster_name().to_owned(),
            user: identity.user.clone(),
            installation: identity.installation.clone(),
            tag: identity.tag.clone(),
            ..Submission::default()
        }
    }

    fn begin_submission(&mut self, submission: Submission) {
        self.status.application_id = Some(submission.application_id.clone());
        self.run.submission = Some(submission);
        self.run.active_since.get_or_insert(MicroTime(self.now));
    }
}
