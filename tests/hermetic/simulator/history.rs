//! One history: a stretch of faults and user actions, then calm.

use std::collections::BTreeSet;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::json;
use yarn_operator::api::{KILL_ANNOTATION, RERUN_ANNOTATION, YarnApplication};
use yarn_operator::hadoop::survey::Survey;

use super::api::Api;
use super::checks::{Ledger, Verdict};
use super::replica::Replica;
use super::yarn::{Id, Payload, State, Yarn};
use crate::support::{app, start_of_time};

const CALM_STEPS: usize = 2000;

/// A safeguard to take out of the shell, to show that the checks would notice.
#[derive(Clone, Copy, PartialEq)]
pub enum Sabotage {
    PostBeforeSave,
    NoProof,
    NoClaim,
}

pub struct History {
    pub random: fastrand::Rng,
    pub sabotage: Option<Sabotage>,
    pub now: Timestamp,
    pub api: Api,
    pub yarn: Yarn,
    pub replicas: [Replica; 2],
    pub folders: BTreeSet<String>,
    pub ledger: Ledger,
    pub stages: bool,
    pub survey: Arc<Survey>,
    pub down_since: Timestamp,
    has_faults: bool,
    seed: u64,
    trace: Option<Vec<String>>,
}

impl History {
    pub fn new(seed: u64, sabotage: Option<Sabotage>) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut api = Api::default();
        api.store(app(json!({
            "restartPolicy": random.choice(["Never", "Never", "OnFailure", "Always"]),
            "backoffLimit": 1,
            "updatePolicy": random.choice([None, None, Some("Rerun"), Some("Replace")]),
            "pendingDeadlineSeconds": (random.u8(..8) == 0).then(|| random.u8(1..20)),
            "activeDeadlineSeconds": (random.u8(..8) == 0).then(|| random.u8(1..40)),
        })));
        let yarn = Yarn {
            epoch: 1,
            is_up: true,
            recovers: random.u8(..5) > 0,
            limit: random.choice([1, 2, 3, 50]).unwrap(),
            timeline: random.bool().then(Default::default),
            applications: Default::default(),
            ended: Default::default(),
            in_flight: Vec::new(),
            results: Default::default(),
            last_id: 0,
        };
        let (now, stages, replicas, folders, ledger, survey) = (
            start_of_time(),
            random.bool(),
            Default::default(),
            Default::default(),
            Default::default(),
            Default::default(),
        );
        Self {
            random,
            sabotage,
            now,
            api,
            yarn,
            replicas,
            folders,
            ledger,
            stages,
            survey,
            down_since: now,
            has_faults: true,
            seed,
            trace: None,
        }
    }

    /// A failure is played again, to tell its story.
    pub fn play(mut self) -> Verdict {
        let Err(failure) = self.run() else { return Ok(()) };
        let mut again = Self { trace: Some(Vec::new()), ..Self::new(self.seed, self.sabotage) };
        again.run().unwrap_err();
        let trace = again.trace.unwrap_or_default();
        Err(format!(
            "{failure}\n{}\n{:#}",
            trace[trace.len().saturating_sub(120)..].join("\n"),
            json!(again.api.current().status)
        ))
    }

    fn run(&mut self) -> Verdict {
        for _ in 0..self.random.usize(20..250) {
            self.stormy_step();
            self.check_safety()?;
        }
        (self.has_faults, self.yarn.is_up) = (false, true);
        self.note(|| "the faults stop".into());
        for _ in 0..CALM_STEPS {
            let was_busy = [self.step_replica(0), self.step_replica(1), self.deliver_late_post(), self.step_yarn()]
                .contains(&true);
            self.check_safety()?;
            match self.replicas.iter().filter_map(|replica| replica.wake_at).min().filter(|_| !self.api.is_gone) {
                _ if was_busy => self.now += SignedDuration::from_millis(50),
                Some(timer) => self.now = self.now.max(timer),
                None => return self.check_settled(),
            }
        }
        Err("it never settles".into())
    }

    pub fn is_faulty(&mut self, one_in: u8) -> bool {
        self.has_faults && self.random.u8(..one_in) == 0
    }

    pub fn note(&mut self, line: impl FnOnce() -> String) {
        if let Some(trace) = &mut self.trace {
            trace.push(format!("{} {}", self.now.strftime("%M:%S%.3f"), line()));
        }
    }

    fn stormy_step(&mut self) {
        self.now += SignedDuration::from_millis(self.random.i64(..600).max(0));
        let replica = self.random.usize(..2);
        match self.random.u8(..100) {
            0..62 => drop(self.step_replica(replica)),
            62..66 => {
                self.note(|| "a replica crashes".into());
                self.replicas[replica] = Replica::default();
            }
            66..84 => drop(self.step_yarn()),
            84..87 => drop(self.deliver_late_post()),
            87..94 if self.yarn.is_up => {
                let id = self.yarn.new_id();
                self.yarn.receive(id, Payload::Other);
                self.end(id, State::Succeeded);
            }
            94..96 if self.yarn.is_up => {
                self.note(|| "YARN fails over".into());
                self.yarn.fail_over();
                (self.yarn.is_up, self.down_since) = (false, self.now);
            }
            87..96 => self.yarn.is_up = true,
            _ if self.api.is_gone => {}
            _ => self.user_acts(),
        }
    }

    fn deliver_late_post(&mut self) -> bool {
        let Some(index) = self.random.choice(0..self.yarn.in_flight.len()).filter(|_| self.yarn.is_up) else {
            return false;
        };
        let (id, payload) = self.yarn.in_flight.swap_remove(index);
        self.note(|| format!("a late post of {id} arrives: {payload:?}"));
        self.yarn.receive(id, payload);
        true
    }

    /// Moves one live application on.
    fn step_yarn(&mut self) -> bool {
        let live: Vec<_> =
            self.yarn.applications.iter().filter(|(_, application)| application.is_live()).map(|(id, _)| *id).collect();
        let Some(id) = self.random.choice(live).filter(|_| self.yarn.is_up) else { return false };
        let (may_end, result) = (
            self.random.u8(..4) == 0,
            self.random.choice([State::Succeeded, State::Succeeded, State::Failed, State::Killed]).unwrap(),
        );
        let application = self.yarn.applications.get_mut(&id).unwrap();
        match (application.state, &application.payload) {
            (State::New, _) => application.state = State::Accepted,
            _ if application.is_doomed && !may_end => self.end(id, State::Killed),
            // A claim that no one kills expires, after a long while.
            (_, Payload::Claim) if self.random.u8(..50) == 0 => self.end(id, State::Failed),
            (State::Accepted, Payload::Job { run, folder, .. }) => {
                if !std::mem::replace(&mut application.has_started, true) {
                    self.ledger.starts.push((
                        *run,
                        id,
                        folder.as_ref().is_none_or(|folder| self.folders.contains(folder)),
                    ));
                }
                application.state = State::Running;
            }
            (State::Running, _) if may_end => self.end(id, result),
            _ => {}
        }
        let state = self.yarn.applications.get(&id).map(|application| application.state);
        self.note(|| format!("YARN has {id} as {state:?}"));
        true
    }

    fn end(&mut self, id: Id, state: State) {
        self.yarn.end(id, state);
        let (in_flight, replicas) = (self.yarn.in_flight.clone(), &self.replicas);
        self.yarn.forget_oldest(|id| {
            in_flight.iter().any(|(own, _)| *own == id)
                || replicas.iter().any(|replica| replica.pass.as_ref().is_some_and(|pass| pass.is_about_to_post(id)))
        });
    }

    pub fn stage(&mut self, folder: String) {
        let is_named = !self.api.is_gone
            && self.api.current().run().and_then(|run| run.staging.as_ref()).is_some_and(|own| own.path == folder);
        if !is_named {
            self.ledger.left_to_the_sweep.insert(folder.clone());
        }
        self.folders.insert(folder);
    }

    fn user_acts(&mut self) {
        let (action, now, value) = (self.random.u8(..9), self.now, self.api.versions.len());
        self.note(|| format!("the user takes action {action}"));
        let id =
            self.api.current().status.as_ref().and_then(|status| status.application_id.clone()).unwrap_or_default();
        let annotate = |app: &mut YarnApplication, key: &str| {
            drop(app.metadata.annotations.get_or_insert_default().insert(key.to_owned(), id))
        };
        if action == 8 {
            return self.restore_without_status();
        }
        self.ledger.requests_to_run += usize::from(action <= 3);
        self.api.change(|app| {
            match action {
                0 => app.spec.priority = Some(value as i32),
                1 => app.spec.rerun_token = Some(value.to_string()),
                2 => app.spec.suspend = !app.spec.suspend,
                3 => annotate(app, RERUN_ANNOTATION),
                4 => annotate(app, KILL_ANNOTATION),
                5 => app.spec.max_app_attempts = Some(value as i32),
                _ => app.metadata.deletion_timestamp = Some(Time(now)),
            }
            app.metadata.generation = app.metadata.generation.map(|generation| generation + 1);
        });
    }

    fn restore_without_status(&mut self) {
        let is_quiet = self.yarn.in_flight.is_empty()
            && self
                .yarn
                .applications
                .values()
                .any(|application| application.is_live_job() && application.state != State::New);
        if is_quiet && self.api.current().metadata.deletion_timestamp.is_none() {
            self.ledger.restore(&self.folders, &self.yarn);
            let mut restored = app(json!(self.api.current().spec));
            restored.metadata.uid = Some((self.ledger.restores + 1).to_string());
            self.api.store(restored);
            // The operator there is a new one, which has never seen the old resource.
            let first = self.api.current().clone();
            self.api.versions.fill(first);
            self.replicas = Default::default();
        }
    }
}
