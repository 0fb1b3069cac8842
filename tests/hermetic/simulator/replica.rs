//! A model of the operator's shell, in steps small enough to crash between.

use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;
use yarn_operator::api::{FINALIZER, Note, Reason, Submission, YarnApplication, YarnApplicationStatus};
use yarn_operator::hadoop::path::base_name;
use yarn_operator::hadoop::report::Report;
use yarn_operator::hadoop::tags::RunTag;
use yarn_operator::launch::Intent;
use yarn_operator::lifecycle::{ClusterView, Effect, Observation, Posted, Sighting, Ticket, decide};

use super::history::{History, Sabotage};
use super::yarn::{Id, Payload};
use crate::support::{facts, report};

#[derive(Default)]
pub struct Replica {
    pub pass: Option<Pass>,
    /// What the last pass began with, or wrote. A change to any of them wakes the resource.
    version: Option<usize>,
    view: Option<(i64, bool)>,
    sighting: Option<Option<Report>>,
    pub wake_at: Option<Timestamp>,
    doubts: bool,
}

pub struct Pass {
    app: Rc<YarnApplication>,
    seen: Observation,
    epoch: i64,
    next: Option<Effect>,
    /// Only under sabotage: a status that is saved after its effect.
    unsaved: Option<YarnApplicationStatus>,
}

impl Pass {
    fn submission(&self) -> Option<&Submission> {
        self.unsaved.as_ref().or(self.app.status.as_ref())?.run.as_ref()?.submission.as_ref()
    }

    fn id(&self) -> Option<Id> {
        self.submission()?.application_id.parse().ok()
    }

    /// From the proof on, a repost counts as on its way.
    pub fn is_about_to_post(&self, id: Id) -> bool {
        self.id() == Some(id) && (self.next == Some(Effect::Post) || self.seen.answers.evidence.is_some())
    }
}

fn version(app: &YarnApplication) -> usize {
    app.metadata.resource_version.as_ref().unwrap().parse().unwrap()
}

impl History {
    /// Returns whether the replica had anything to do.
    pub fn step_replica(&mut self, index: usize) -> bool {
        let mut replica = std::mem::take(&mut self.replicas[index]);
        let was_busy = match replica.pass.take() {
            None => self.begin_pass(&mut replica),
            Some(mut pass) => {
                let goes_on = match pass.next.take() {
                    Some(effect) => self.perform(&mut pass, effect),
                    None => self.decide_and_save(&mut pass, &mut replica),
                };
                replica.version = replica.version.max(Some(version(&pass.app)));
                match goes_on {
                    Some(true) => replica.pass = Some(pass),
                    Some(false) => {
                        let is_mirrored = matches!(
                            (&pass.seen.cluster, &pass.seen.answers.sighting),
                            (ClusterView::Up(_), Some(Ok(Sighting::Present(_))))
                        );
                        replica.doubts =
                            !is_mirrored && (pass.seen.answers.doubt || pass.seen.answers.sighting.is_some());
                    }
                    None => (replica.doubts, replica.wake_at) = (true, Some(self.now)),
                }
                true
            }
        };
        self.replicas[index] = replica;
        was_busy
    }

    fn begin_pass(&mut self, replica: &mut Replica) -> bool {
        let latest = self.api.versions.len() - 1;
        let lag = if self.is_faulty(4) { self.random.usize(1..5) } else { 0 };
        let app = self.api.versions[latest.saturating_sub(lag).max(replica.version.unwrap_or(0))].clone();
        let live = app.run().and_then(|run| run.live()).filter(|_| self.yarn.is_up);
        let sighting = live.map(|live| self.yarn.report(live.application_id.parse().unwrap()));
        let view = Some((self.yarn.epoch, self.yarn.is_up));
        let has_news = sighting.is_some() && sighting != replica.sighting;
        let is_woken = has_news
            || replica.view != view
            || replica.version != Some(version(&app))
            || replica.wake_at.is_some_and(|at| at <= self.now);
        if !is_woken || (self.api.is_gone && lag == 0) {
            return false;
        }

        let cluster = match self.yarn.is_up {
            true => ClusterView::Up(facts(self.yarn.epoch, self.survey.clone())),
            false => ClusterView::Down { since: self.down_since, message: "down".into() },
        };
        let mut seen = Observation { cluster, answers: Default::default() };
        match sighting.clone().filter(|_| has_news) {
            Some(Some(report)) => seen.answers.sighting = Some(Ok(Sighting::Present(report.into()))),
            Some(None) => seen.answers.doubt = true,
            None => seen.answers.doubt = replica.doubts && live.is_some(),
        }
        (replica.view, replica.sighting, replica.wake_at) = (view, sighting.or(replica.sighting.take()), None);
        replica.pass = Some(Pass { app, seen, epoch: self.yarn.epoch, next: None, unsaved: None });
        true
    }

    /// Whether the pass goes on; `None` if a write failed.
    fn decide_and_save(&mut self, pass: &mut Pass, replica: &mut Replica) -> Option<bool> {
        if let Some(status) = pass.unsaved.take() {
            self.write(pass, |app| app.status = Some(status))?;
        }
        let decision = decide(&pass.app, &pass.seen, self.now);
        self.note(|| {
            format!(
                "v{} decides {:?}, {:?}",
                version(&pass.app),
                decision.status.as_ref().map(|status| (status.phase, &status.application_id)),
                decision.effect
            )
        });
        if self.sabotage == Some(Sabotage::PostBeforeSave) && decision.effect == Some(Effect::Post) {
            pass.unsaved = decision.status;
        } else if let Some(status) = decision.status {
            self.write(pass, |app| app.status = Some(status))?;
        }
        (replica.wake_at, pass.next) = (decision.wake_at, decision.effect);
        Some(pass.next.is_some())
    }

    fn write(&mut self, pass: &mut Pass, change: impl FnOnce(&mut YarnApplication)) -> Option<()> {
        if self.is_faulty(30) {
            return None;
        }
        let saved = self.api.change_if_current(&pass.app, change)?;
        // The write happened, and its answer was lost.
        (!self.is_faulty(30)).then(|| pass.app = saved)
    }

    fn perform(&mut self, pass: &mut Pass, effect: Effect) -> Option<bool> {
        let reached: Result<(), Note> = match self.yarn.is_up && self.yarn.epoch == pass.epoch && !self.is_faulty(15) {
            true => Ok(()),
            false => Err(Reason::ClusterUnreachable.because("down")),
        };
        let (id, witness) =
            (pass.id().unwrap_or_default(), pass.submission().and_then(|saved| saved.witness.as_ref()?.parse().ok()));
        let (yarn, answers) = (&mut self.yarn, &mut pass.seen.answers);
        match effect {
            Effect::AddFinalizer => {
                self.write(pass, |app| app.metadata.finalizers = Some(vec![FINALIZER.to_owned()]))?
            }
            Effect::RemoveFinalizer => self.write(pass, |app| app.metadata.finalizers = None)?,
            Effect::Delete | Effect::Find { .. } | Effect::KillChildren { .. } => {
                unreachable!("each history has a Spark job with no TTL")
            }
            Effect::Search { tag } => {
                let live = yarn
                    .applications
                    .iter()
                    .filter(|(_, application)| application.is_live())
                    .map(|(id, application)| application.report(*id));
                answers.search = Some(reached.map(|()| live.filter(|report| report.has_tag(&tag)).collect()));
            }
            Effect::Plan { folder } => {
                answers.plan = Some(Ok(Intent { folder: self.stages.then_some(folder), ..Intent::default() }))
            }
            Effect::Prepare { .. } => {
                answers.prepare = Some(reached);
                answers
                    .plan
                    .iter()
                    .flatten()
                    .filter_map(|intent| intent.folder.clone())
                    .for_each(|folder| self.stage(folder));
            }
            Effect::TakeId => {
                let witness = yarn.ended.back().filter(|_| self.random.bool()).map(Id::to_string);
                answers.ticket =
                    Some(reached.map(|()| Ticket { id: yarn.new_id().to_string(), epoch: yarn.epoch, witness }));
            }
            Effect::Post => {
                let run =
                    pass.unsaved.as_ref().or(pass.app.status.as_ref()).and_then(|status| status.run.as_ref()).unwrap();
                let folder = run.staging.as_ref().map(|folder| folder.path.clone());
                let tag = RunTag {
                    job_hash: run.job_hash.clone(),
                    archive: None,
                    folder: folder.as_deref().map(|path| base_name(path).to_owned()),
                };
                let incarnation = pass.app.metadata.uid.as_ref().unwrap().parse().unwrap();
                answers.posted(self.post(
                    id,
                    Payload::Job { run: (incarnation, run.number), run_tag: tag.text(), folder },
                    pass.epoch,
                ));
            }
            Effect::Claim if self.sabotage == Some(Sabotage::NoClaim) => {
                answers.claimed(Posted::Taken);
                answers.sighting = Some(Ok(Sighting::Present(
                    Report { unmanaged_application: true, ..report(&id.to_string(), "KILLED", "KILLED") }.into(),
                )));
            }
            Effect::Claim => answers.claimed(self.post(id, Payload::Claim, pass.epoch)),
            Effect::Look => {
                let sighting = yarn
                    .report(id)
                    .map_or(Sighting::Absent { epoch: yarn.epoch }, |report| Sighting::Present(report.into()));
                answers.sighting = Some(reached.map(|()| sighting));
            }
            Effect::Prove => {
                let mut evidence = yarn.evidence(witness);
                evidence.witness_remains |= self.sabotage == Some(Sabotage::NoProof);
                answers.evidence = Some(reached.map(|()| evidence));
            }
            Effect::AskHistory => {
                answers.history = Some(reached.map(|()| yarn.timeline.as_ref().and_then(|all| all.get(&id).cloned())))
            }
            Effect::Kill => {
                yarn.applications
                    .get_mut(&id)
                    .filter(|_| reached.is_ok())
                    .into_iter()
                    .for_each(|application| application.is_doomed = true);
                answers.kill = Some(reached);
            }
            Effect::ReadLogs => answers.logs = Some(reached.map(|()| Vec::new())),
            Effect::Clean(folder) => {
                self.folders.retain(|path| reached.is_err() || *path != folder.path);
                answers.cleaned.push((folder, reached));
            }
        }
        Some(!self.api.is_gone || !Rc::ptr_eq(&pass.app, self.api.current()))
    }

    fn post(&mut self, id: Id, payload: Payload, epoch: i64) -> Posted {
        let lost = Posted::Unknown("no answer".into());
        // Without recovery, a post that outlasts a failover has outlasted YARN's memory of its id.
        if !self.yarn.is_up || (epoch != self.yarn.epoch && !self.yarn.recovers) {
            return lost;
        }
        match if self.is_faulty(2) { self.random.u8(..4) } else { u8::MAX } {
            0 => {}
            1 => self.yarn.in_flight.push((id, payload)),
            2 => self.yarn.receive(id, payload),
            3 if payload != Payload::Claim => return Posted::Refused("not now".into()),
            _ => {
                self.yarn.receive(id, payload);
                return Posted::Taken;
            }
        }
        lost
    }
}
