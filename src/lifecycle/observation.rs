//! What a decision is given, and what it can ask for.

use std::sync::Arc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::Evidence;
use crate::api::{Note, Staging};
use crate::hadoop::report::{DriverLog, Report};
use crate::hadoop::survey::Survey;
use crate::launch::{Identity, Intent};

#[derive(Clone, Debug)]
pub struct Observation {
    /// The cluster that `YarnApplication::current_cluster` names.
    pub cluster: ClusterView,
    pub answers: Answers,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a pass has one, and it is nearly always the large one")]
pub enum ClusterView {
    /// Nothing is known yet.
    Connecting,
    /// There is no such cluster, or its settings give no address.
    Unusable(Note),
    Down {
        since: Timestamp,
        message: String,
    },
    Up(Facts),
}

#[derive(Clone, Debug)]
pub struct Facts {
    pub epoch: i64,
    /// Since when the operator has been talking to this epoch.
    pub since: Timestamp,
    /// Hashes of the addresses of the cluster's ResourceManagers.
    pub servers: Arc<[String]>,
    pub poll_interval: SignedDuration,
    pub survey: Arc<Survey>,
    /// Whether the survey is still that of the ResourceManager before this one.
    pub is_survey_inherited: bool,
    /// What waits in vain, if the scheduler has stalled.
    pub stall: Option<String>,
    /// Why no run may start.
    pub closed: Option<Note>,
    /// Who this resource is on the cluster.
    pub identity: Result<Identity, Note>,
}

/// Effects that name no application are about the one in the saved status, and made as its user.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    AddFinalizer,
    RemoveFinalizer,
    /// Delete the resource, unless it has changed.
    Delete,
    /// List the live applications with this tag.
    Search {
        tag: String,
    },
    /// List what may fit `spec.adopt`, of these users: what is live, and what has ended since this time.
    Find {
        users: Vec<String>,
        ended_since: Timestamp,
    },
    /// Check the job against the cluster. If it needs a private folder, it is to be this one.
    Plan {
        folder: String,
    },
    /// Check the identity, look up the job's files, upload what it needs, and get its tokens.
    Prepare {
        stages: bool,
    },
    /// Note a witness, and only then take an id.
    TakeId,
    Post,
    /// Ask for the application by id.
    Look,
    /// Gather the evidence on whether YARN can have forgotten the id.
    Prove,
    AskHistory,
    Claim,
    Kill,
    /// Kill the live applications that it started.
    KillChildren {
        /// Whether it can start no more.
        is_final: bool,
    },

    ReadLogs,
    Clean(Staging),
}

impl Effect {
    pub(super) fn needs_saved_status(&self) -> bool {
        matches!(
            self,
            Self::Prepare { stages: true }
                | Self::Post
                | Self::Claim
                | Self::Kill
                | Self::Clean(_)
                | Self::RemoveFinalizer
                | Self::Delete
        )
    }
}

/// `None` until the effect has been performed in this pass.
pub type Answer<T> = Option<Result<T, Note>>;

/// What one pass has learnt so far. A pass deals with one application id at most.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// The monitor no longer finds the application where it was.
    pub doubt: bool,
    /// From `Look`, or from the monitor.
    pub sighting: Answer<Sighting>,
    pub search: Answer<Vec<Report>>,
    pub candidates: Answer<Vec<Report>>,
    pub plan: Answer<Intent>,
    pub prepare: Answer<()>,
    pub ticket: Answer<Ticket>,
    pub evidence: Answer<Evidence>,
    /// `None` within if there is no history server, or it does not know the id.
    pub history: Answer<Option<Report>>,
    pub kill: Answer<()>,
    /// Whether a final list had none.
    pub childless: Answer<bool>,
    pub logs: Answer<Vec<DriverLog>>,
    pub cleaned: Vec<(Staging, Result<(), Note>)>,
    pub(super) post: Option<Posted>,
    pub(super) claim: Option<Posted>,
}

impl Answers {
    pub fn posted(&mut self, result: Posted) {
        self.post = Some(result);
        (self.sighting, self.evidence) = (None, None);
    }

    pub fn claimed(&mut self, result: Posted) {
        self.claim = Some(result);
        (self.sighting, self.evidence) = (None, None);
    }

    /// Whether some answer is about an id, and so must not be applied to the next one.
    pub(super) fn concern_an_id(&self) -> bool {
        self.doubt || self.sighting.is_some() || self.post.is_some() || self.logs.is_some()
    }
}

#[derive(Clone, Debug)]
pub enum Sighting {
    Present(Box<Report>),
    /// A 404, between two `ACTIVE` answers of this epoch.
    Absent {
        epoch: i64,
    },
}

impl Sighting {
    pub(super) fn report(&self) -> Option<&Report> {
        match self {
            Self::Present(report) => Some(report),
            Self::Absent { .. } => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Ticket {
    pub id: String,
    pub epoch: i64,
    pub witness: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Posted {
    /// In the ResourceManager's memory, which is not yet stored.
    Taken,
    /// This post did nothing, and will do nothing.
    Refused(String),
    /// It may have arrived, or may still.
    Unknown(String),
}
