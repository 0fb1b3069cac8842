//! `status.run`: all that the lifecycle remembers. Every later release must be able to read it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reason, UpdatePolicy, is_default};

/// A run waits until it has a submission, and is then live until it has an end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// Runs count from 1.
    pub number: i32,
    /// A hash of the fields that define the job, as this run has them.
    pub job_hash: String,
    /// When this run began to wait. Unset while it is suspended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_time: Option<MicroTime>,
    /// The first submission that activeDeadlineSeconds counts from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active_since: Option<MicroTime>,
    /// How many retries in a row led to this run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retries: i32,
    /// Hashes of the latest values of rerunToken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen_tokens: Vec<String>,
    /// A rerunToken that came after this run was submitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Change>,
    /// An edit that came after this run was submitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Change>,
    /// Whether YARN has been searched for a live application of this resource.
    #[serde(default, skip_serializing_if = "is_default")]
    pub searched: bool,
    /// YARN's latest refusal to take this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<Refusal>,
    /// This run's private folder. It is named here before anything is put in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub staging: Option<Staging>,
    /// Folders that no run will use again, and that are still to be deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub litter: Vec<Staging>,
    /// The application id, and all that is known of its posts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submission: Option<Submission>,
    /// The first final result. Nothing that YARN says later changes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
}

impl Run {
    pub fn live(&self) -> Option<&Submission> {
        self.submission.as_ref().filter(|_| self.end.is_none())
    }

    pub fn folders(&self) -> impl Iterator<Item = &Staging> {
        self.staging.iter().chain(&self.litter)
    }

    /// Whether something on this cluster would be left behind if the cluster were forgotten.
    pub fn needs(&self, cluster: &str) -> bool {
        self.live().is_some_and(|live| live.cluster == cluster)
            || self.folders().any(|folder| folder.cluster == cluster)
    }
}

/// A change to the spec, with the policy that was in force when it was first seen, so that a later
/// change of policy never starts a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// A hash of the new value.
    pub hash: String,
    /// What it does.
    pub policy: UpdatePolicy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    /// YARN's words.
    pub message: String,
    /// How many refusals in a row.
    pub count: i32,
    /// When to try again.
    pub retry_time: MicroTime,
}

/// A folder in HDFS.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Staging {
    /// The YarnCluster that has it.
    pub cluster: String,
    /// Its owner.
    pub user: String,
    /// Its absolute path.
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Submission {
    /// Saved before it is posted.
    pub application_id: String,
    /// The YarnCluster that the run stays on, whatever the spec says later.
    pub cluster: String,
    /// The Hadoop user that it runs as.
    pub user: String,
    /// The installationId in its tags.
    pub installation: String,
    /// The tag that ties it to this namespace and name.
    pub tag: String,
    /// Hashes of the ResourceManagers' addresses. A 404 from other ones is not about this run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub servers: Vec<String>,
    /// The name of the shared archive of site files that it uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
    /// The ResourceManager's epoch at the latest post. No older one is believed.
    pub epoch: i64,
    /// How many posts may have been sent. Each is counted before it is sent.
    pub posts: i32,
    /// When the latest post was counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post_time: Option<MicroTime>,
    /// An application that had ended before this id was taken. YARN forgets it first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
    /// Whether YARN was seen to have stored it. After that it is never posted again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accepted: bool,
    /// When it was first seen running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_since: Option<Time>,
    /// Since when the driver has been its only container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone_since: Option<Time>,
    /// Since when the ResourceManager has not known it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_since: Option<Time>,
    /// Whether something else submitted it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adopted: bool,

    /// Whether it is a script, which may start applications of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spawns: bool,

    /// Since when it has ended, while applications that it started may be live.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_since: Option<MicroTime>,

    /// Why it is being stopped. Saved before the first kill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<Stop>,
}

impl Submission {
    /// Whether the monitor's lists tell all. They have no news of an adopted one, and no more of one that has ended.
    pub fn is_monitored(&self) -> bool {
        self.accepted && !self.adopted && self.missing_since.is_none() && self.ended_since.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Stop {
    Deleted,
    KillRequested,
    Suspended,
    Replaced,
    PendingDeadline,
    ActiveDeadline,
    WrongUser,
    // The id is given up, not the job: if a late post wins the id, that application is followed.
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct End {
    /// How the run ended.
    pub outcome: Outcome,
    /// Why, in a word.
    #[schemars(with = "String")]
    pub reason: Reason,
    /// Why, in one line.
    pub message: String,
    /// When the operator saw it.
    pub time: MicroTime,
    /// When the next run starts, if restartPolicy called for one at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_time: Option<MicroTime>,
    /// Whether the operator stopped the run only in order to start it over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub interrupted: bool,
    /// Whether the driver's log is still to be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub awaits_logs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Outcome {
    Succeeded,
    Failed,
    Killed,
    Lost,
}
