//! A run with no id: find out whether it may start, and start it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::SignedDuration;
use kube::ResourceExt;

use super::outcome::Ending;
use super::turn::{Halt, Step, Turn};
use super::{ClusterView, Effect, Facts};
use crate::api::{Note, Reason, Staging, Submission};
use crate::hadoop::text::digest;
use crate::launch::{Identity, Intent};

impl Turn<'_> {
    pub(super) fn waiting(&mut self) -> Step {
        self.absorb_changes();
        if self.is_deleted() {
            self.discard_staging();
            // Restored with its finalizer but not its status, it may have a live application to kill.
            let may_own_one = self.has_finalizer()
                && self.app.spec.adopt.is_none()
                && !matches!(self.seen.cluster, ClusterView::Unusable(_));
            return if may_own_one { self.search_once().map(drop) } else { Ok(()) };
        }
        let spec = &self.app.spec;
        if spec.suspend {
            (self.run.due_time, self.run.active_since) = (None, None);
        } else {
            self.run.due_time.get_or_insert(MicroTime(self.now));
        }
        if let Some(deadline) = self.active_deadline_passed().or(self.pending_deadline_passed()) {
            // What is to be adopted may have appeared while no one was looking.
            self.run.searched &= spec.adopt.is_none();
            if matches!(self.seen.cluster, ClusterView::Up(_) | ClusterView::Connecting) && self.search_once()? {
                return Ok(());
            }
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
        if let Some(adoption) = &spec.adopt {
            self.may_start(facts)?;
            return self.adopt(adoption, facts, identity)?.or_else(|obstacle| self.poll(obstacle));
        }
        if self.search_once()? {
            return Ok(());
        }
        self.may_start(facts)?;
        let intent = match &self.seen.answers.plan {
            // Nothing wakes a resource when a Secret or a file appears or is mended.
            Some(Err(note)) if !self.may_pass(note) => return self.wait(note.clone()),
            plan => self.need(plan, Effect::Plan { folder: self.folder_for(identity) })?,
        };
        self.show_placement(intent);
        if self.follows_own(facts, identity)? {
            return Ok(());
        }
        self.wait_for_others()?;
        self.hold_finalizer()?;
        self.prepare(intent, identity)?;
        let ticket = self.need(&self.seen.answers.ticket, Effect::TakeId)?;
        self.begin_submission(Submission {
            application_id: ticket.id.clone(),
            epoch: ticket.epoch,
            witness: ticket.witness.clone(),
            archive: intent.archive.clone(),
            posts: 1,
            post_time: Some(MicroTime(self.now)),
            ..self.submission_as(identity, facts)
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
        // A ResourceManager is often restarted in order to change its queues.
        if facts.is_survey_inherited {
            return Err(Halt::Abstain);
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

    fn may_pass(&self, obstacle: &Note) -> bool {
        self.app.spec.value_sources().next().is_some()
            || matches!(
                obstacle.reason,
                Reason::FileNotFound
                    | Reason::FileForbidden
                    | Reason::ReferenceUnavailable
                    | Reason::StorageUnavailable
                    | Reason::ReferenceNotFound
                    | Reason::AuthenticationFailed
                    | Reason::UserRefused
            )
    }

    /// The folder that the run has, or a name for a new one. A name is never used twice, so a
    /// replica that is behind can only delete what is litter.
    pub(super) fn folder_for(&self, identity: &Identity) -> String {
        let fits = |folder: &&Staging| {
            let parent = folder.path.rsplit_once('/').map(|(parent, _)| parent);
            folder.cluster == self.app.spec.cluster_name() && parent == Some(&identity.runs_folder)
        };
        let [uid, version] = [self.app.uid(), self.app.resource_version()].map(Option::unwrap_or_default);
        let new = || format!("{}/{}", identity.runs_folder, digest(format!("{uid}/{version}")));
        self.run.staging.as_ref().filter(fits).map_or_else(new, |folder| folder.path.clone())
    }

    fn prepare(&mut self, intent: &Intent, identity: &Identity) -> Step {
        self.use_folder(intent.folder.clone(), identity);
        self.need(&self.seen.answers.prepare, Effect::Prepare { stages: intent.folder.is_some() }).copied()
    }

    pub(super) fn use_folder(&mut self, path: Option<String>, identity: &Identity) {
        let folder = path.map(|path| Staging {
            cluster: self.app.spec.cluster_name().to_owned(),
            user: identity.user.clone(),
            path,
        });
        if self.run.staging != folder {
            self.discard_staging();
            self.run.staging = folder;
        }
    }

    pub(super) fn discard_staging(&mut self) {
        self.run.litter.extend(self.run.staging.take());
    }

    pub(super) fn submission_as(&self, identity: &Identity, facts: &Facts) -> Submission {
        Submission {
            cluster: self.app.spec.cluster_name().to_owned(),
            user: identity.user.clone(),
            installation: identity.installation.clone(),
            tag: identity.tag.clone(),
            servers: facts.servers.to_vec(),
            spawns: self.app.spec.shell.is_some(),
            ..Submission::default()
        }
    }

    pub(super) fn begin_submission(&mut self, submission: Submission) {
        self.status.application_id = Some(submission.application_id.clone());
        self.run.submission = Some(submission);
        self.run.active_since.get_or_insert(MicroTime(self.now));
    }
}
