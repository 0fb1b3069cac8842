//! A model of the ResourceManager and the timeline server.

use std::collections::{BTreeMap, VecDeque};

use yarn_operator::hadoop::report::Report;
use yarn_operator::hadoop::settings::Retention;
use yarn_operator::lifecycle::Evidence;

use crate::support::{TAG, report};

/// An id's number. Ids are given in order, across epochs.
pub type Id = u32;

/// The incarnation of the resource, and the number of the run.
pub type RunId = (u32, i32);

#[derive(Clone, Debug, PartialEq)]
pub enum Payload {
    Job {
        run: RunId,
        run_tag: String,
        folder: Option<String>,
    },
    Claim,
    /// Someone else's.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    New,
    Accepted,
    Running,
    Succeeded,
    Failed,
    Killed,
}

#[derive(Clone, Debug)]
pub struct Application {
    pub payload: Payload,
    pub state: State,
    pub is_doomed: bool,
    pub has_started: bool,
}

impl Application {
    pub fn is_live(&self) -> bool {
        matches!(self.state, State::New | State::Accepted | State::Running)
    }

    pub fn is_live_job(&self) -> bool {
        self.is_live() && matches!(self.payload, Payload::Job { .. })
    }

    pub fn report(&self, id: Id) -> Report {
        let (state, verdict) = match self.state {
            State::New => ("NEW_SAVING", "UNDEFINED"),
            State::Accepted => ("ACCEPTED", "UNDEFINED"),
            State::Running => ("RUNNING", "UNDEFINED"),
            State::Succeeded => ("FINISHED", "SUCCEEDED"),
            State::Failed => ("FINISHED", "FAILED"),
            State::Killed => ("KILLED", "KILLED"),
        };
        let report = report(&id.to_string(), state, verdict);
        match &self.payload {
            Payload::Job { run_tag, .. } => Report { application_tags: format!("{TAG},{run_tag}"), ..report },
            Payload::Claim => Report { unmanaged_application: true, ..report },
            Payload::Other => Report { application_tags: String::new(), ..report },
        }
    }
}

pub struct Yarn {
    pub epoch: i64,
    pub is_up: bool,
    pub recovers: bool,
    pub limit: usize,
    pub applications: BTreeMap<Id, Application>,
    /// In the order in which they will be forgotten.
    pub ended: VecDeque<Id>,
    pub timeline: Option<BTreeMap<Id, Report>>,
    /// Posts on their way.
    pub in_flight: Vec<(Id, Payload)>,
    /// How each job really ended, whatever YARN remembers.
    pub results: BTreeMap<Id, State>,
    pub last_id: Id,
}

impl Yarn {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// A known id is ignored.
    pub fn receive(&mut self, id: Id, payload: Payload) {
        self.applications.entry(id).or_insert(Application {
            payload,
            state: State::New,
            is_doomed: false,
            has_started: false,
        });
    }

    pub fn report(&self, id: Id) -> Option<Report> {
        self.applications.get(&id).map(|application| application.report(id))
    }

    pub fn end(&mut self, id: Id, state: State) {
        let application = self.applications.get_mut(&id).unwrap();
        application.state = state;
        if matches!(application.payload, Payload::Job { .. }) {
            self.results.insert(id, state);
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.insert(id, application.report(id));
        }
        self.ended.push_back(id);
    }

    pub fn forget_oldest(&mut self, is_awaited: impl Fn(Id) -> bool) {
        while self.ended.len() > self.limit && !is_awaited(self.ended[0]) {
            self.applications.remove(&self.ended.pop_front().unwrap());
        }
    }

    pub fn fail_over(&mut self) {
        self.epoch += 1;
        if !self.recovers {
            (self.applications, self.ended, self.in_flight) = Default::default();
        }
        self.applications.retain(|_, application| application.state != State::New);
        for application in self.applications.values_mut().filter(|application| application.is_live()) {
            (application.state, application.is_doomed) = (State::Accepted, false);
        }
        self.ended.make_contiguous().sort();
    }

    pub fn evidence(&self, witness: Option<Id>) -> Evidence {
        let limit = self.limit as i64;
        Evidence {
            epoch: self.epoch,
            witness_remains: witness.is_some_and(|witness| self.ended.contains(&witness)),
            ended: Some(self.ended.len() as i64),
            retention: Retention { in_memory: limit, in_store: self.recovers.then_some(limit), lists_filtered: false },
        }
    }
}
