//! What a `YarnApplication` reports.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Outcome, Run};

/// The current or latest run, as YARN reports it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct YarnApplicationStatus {
    /// Pending, Submitting, Accepted, Running, Retrying, Suspended or Stopping; or, finally,
    /// Succeeded, Failed, Killed or Lost.
    #[serde(default)]
    pub phase: Phase,
    /// YARN's id for this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub application_id: Option<String>,
    /// YARN's state. FINISHED alone does not mean success.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// YARN's final status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_status: Option<String>,
    /// YARN's progress, in whole percent. Spark reports 10 until it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<i32>,
    /// The number of YARN's latest attempt that got a container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<i32>,
    /// YARN's diagnostics, shortened, and without times and changing figures while the run is live.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<String>,
    /// The job's own web page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracking_url: Option<String>,
    /// The host of the ApplicationMaster, and so of the driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub am_host: Option<String>,
    /// The queue, after defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    /// The executors' node label, after defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executor_node_label: Option<String>,
    /// The ApplicationMaster's node label, after defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub am_node_label: Option<String>,
    /// When YARN received this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Time>,
    /// When this run ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_time: Option<Time>,
    /// Memory used, in MiB-seconds. Written once, at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_seconds: Option<i64>,
    /// Virtual cores used, in core-seconds. Written once, at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vcore_seconds: Option<i64>,
    /// The end of a failed run's driver log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_tail: Option<String>,
    /// The last ten runs that ended, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<PastRun>,
    /// What the operator must remember about the run. Keep it in backups, and never edit it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Box<Run>>,
    /// The generation of the spec that this status describes; -1 until the operator has seen it.
    #[serde(default = "unobserved")]
    pub observed_generation: i64,
    /// Ready always says what is happening and why. Reconciling and Stalled are there when true.
    /// Finished is true in any final phase. UpToDate is false while an edit has not been run.
    /// Retained is there when ttlSecondsAfterFinished is not applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
}

pub(super) fn unobserved() -> i64 {
    -1
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Phase {
    #[default]
    Pending,
    Submitting,
    Accepted,
    Running,
    Retrying,
    Suspended,
    Stopping,
    Succeeded,
    Failed,
    Killed,
    Lost,
}

impl Phase {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Killed | Self::Lost)
    }
}

/// A run that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PastRun {
    /// Runs count from 1.
    pub number: i32,
    /// YARN's id, if the run got that far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub application_id: Option<String>,
    /// How it ended.
    pub phase: Outcome,
    /// Why, in one line.
    pub message: String,
    /// When YARN received it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Time>,
    /// When it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_time: Option<Time>,
}
