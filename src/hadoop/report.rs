//! What the ResourceManager says of itself and of applications. The timeline server reports the
//! same facts under other keys.

use serde::Deserialize;

use super::lenient::{flag, float, integer, list, or_default};
use super::tags::RunTag;

pub const LIVE_STATES: &str = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING";
pub const ENDED_STATES: &str = "FINISHED,FAILED,KILLED";

/// The type of the empty application that occupies an id so that a late post is ignored.
pub const CLAIM_TYPE: &str = "yarn-operator-claim";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(alias = "appId")]
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub user: String,
    #[serde(default, deserialize_with = "or_default")]
    pub queue: String,
    /// Kept as text: a release may add a value.
    #[serde(alias = "appState")]
    pub state: String,
    #[serde(default, alias = "finalAppStatus", deserialize_with = "or_default")]
    pub final_status: String,
    #[serde(default, deserialize_with = "float")]
    pub progress: f64,
    #[serde(default, alias = "diagnosticsInfo", deserialize_with = "or_default")]
    pub diagnostics: String,
    pub tracking_url: Option<String>,
    #[serde(default, alias = "type", deserialize_with = "or_default")]
    pub application_type: String,
    #[serde(default, deserialize_with = "or_default")]
    pub application_tags: String,
    #[serde(default, deserialize_with = "flag")]
    pub unmanaged_application: bool,
    #[serde(default, deserialize_with = "integer")]
    pub started_time: i64,
    #[serde(default, deserialize_with = "integer")]
    pub finished_time: i64,
    pub am_host_http_address: Option<String>,
    pub am_container_logs: Option<String>,
    pub am_node_label_expression: Option<String>,
    #[serde(default, deserialize_with = "integer")]
    pub running_containers: i64,
    #[serde(default, deserialize_with = "integer")]
    pub memory_seconds: i64,
    #[serde(default, deserialize_with = "integer")]
    pub vcore_seconds: i64,
}

impl Report {
    pub fn has_ended(&self) -> bool {
        matches!(self.state.as_str(), "FINISHED" | "FAILED" | "KILLED")
    }

    pub fn is_running(&self) -> bool {
        self.state == "RUNNING"
    }

    /// Whether it runs with no container but its master's.
    pub fn is_alone(&self) -> bool {
        self.is_running() && self.running_containers == 1
    }

    /// Whether YARN has stored the application, so that a failover with recovery keeps it.
    pub fn is_accepted(&self) -> bool {
        self.state == "ACCEPTED" || self.is_running() || self.has_ended()
    }

    pub fn is_claim(&self) -> bool {
        self.unmanaged_application || self.application_type == CLAIM_TYPE
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.application_tags.split(',').any(|own| own == tag)
    }

    pub fn run_tag(&self) -> Option<RunTag> {
        self.application_tags.split(',').find_map(RunTag::parse)
    }

    /// Whether the operator started it with a private folder, and so perhaps with secrets.
    pub fn had_private_files(&self) -> bool {
        self.run_tag().is_some_and(|tag| tag.folder.is_some())
    }

    pub fn percent(&self) -> i32 {
        self.progress.clamp(0.0, 100.0) as i32
    }

    pub fn am_host(&self) -> Option<&str> {
        Some(self.am_host_http_address.as_deref()?.rsplit_once(':')?.0)
    }

    /// YARN has words in angle brackets for "none".
    pub fn am_label(&self) -> Option<&str> {
        self.am_node_label_expression.as_deref().filter(|label| !label.is_empty() && !label.starts_with('<'))
    }

    /// A report has no attempt number, but a container id ends `_<attempt>_<container>`.
    pub fn attempt(&self) -> Option<i32> {
        let container = self.am_container_logs.as_deref()?.split('/').find(|part| part.starts_with("container_"))?;
        container.rsplit('_').nth(1)?.parse().ok()
    }

    /// Whether the diagnostics can quote the job's output. The scheduler's own words cannot.
    pub fn may_quote_job(&self) -> bool {
        let text = self.steady_diagnostics();
        let is_yarns = ["Application is ", "AM container is launched", "Scheduler has assigned"]
            .iter()
            .any(|start| text.starts_with(start))
            || (self.state == "KILLED" && text.contains(" was killed by user "));
        !text.is_empty() && (text.contains('\n') || !is_yarns)
    }

    /// While an application waits, the scheduler writes a time and its current figures here.
    pub fn steady_diagnostics(&self) -> &str {
        let text = self.diagnostics.trim();
        if self.has_ended() {
            return text;
        }
        let text = text.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(text, |(_, rest)| rest);
        let figures = ["Details :", "Last Node which was processed"].iter().filter_map(|start| text.find(start)).min();
        text[..figures.unwrap_or(text.len())].trim()
    }
}

#[derive(Deserialize)]
pub struct OneApp {
    pub app: Report,
}

/// A timeline server's report, which Hadoop 3.5 wraps and earlier releases do not.
#[derive(Deserialize)]
#[serde(untagged, expecting = "an application's report")]
pub enum PastApp {
    Wrapped { app: Report },
    Bare(Report),
}

impl From<PastApp> for Report {
    fn from((PastApp::Wrapped { app } | PastApp::Bare(app)): PastApp) -> Self {
        app
    }
}

/// The ResourceManager's internal state, which has more values than a report's.
#[derive(Deserialize)]
pub struct InternalState {
    pub state: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UserInfo {
    pub requested_user: String,
}

#[derive(Deserialize)]
pub struct NewToken {
    pub token: String,
}

#[derive(Deserialize)]
pub struct NewApplication {
    #[serde(rename = "application-id")]
    pub id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Attempt {
    #[serde(deserialize_with = "integer")]
    pub id: i64,
    #[serde(deserialize_with = "or_default")]
    pub container_id: String,
    #[serde(deserialize_with = "or_default")]
    pub node_id: String,
    #[serde(deserialize_with = "or_default")]
    pub node_http_address: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttemptList {
    #[serde(deserialize_with = "or_default")]
    pub app_attempts: Attempts,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempts {
    #[serde(default, deserialize_with = "list")]
    pub app_attempt: Vec<Attempt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InfoEnvelope {
    pub cluster_info: Info,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Info {
    /// When this ResourceManager last became active, by its own clock.
    #[serde(rename = "id", deserialize_with = "integer")]
    pub epoch: i64,
    pub ha_state: String,
    #[serde(default, deserialize_with = "or_default")]
    pub rm_state_store_name: String,
    pub hadoop_version: Option<String>,
}

impl Info {
    pub fn is_active(&self) -> bool {
        self.ha_state == "ACTIVE"
    }

    pub fn recovers(&self) -> bool {
        let forgetful = ["NullRMStateStore", "MemoryRMStateStore"];
        !self.rm_state_store_name.is_empty() && !forgetful.iter().any(|store| self.rm_state_store_name.ends_with(store))
    }
}

/// The epoch and the sequence number in `application_<epoch>_<sequence>`.
pub fn id_parts(id: &str) -> Option<(i64, u32)> {
    let (epoch, sequence) = id.strip_prefix("application_")?.split_once('_')?;
    Some((epoch.parse().ok()?, sequence.parse().ok()?))
}

/// The end of one attempt's output. Spark sends Python's traceback to `stdout`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DriverLog {
    pub attempt: i64,
    pub stdout: String,
    pub stderr: String,
}

/// A log without the header and trailer that a NodeManager or a log server puts around it.
pub fn unframe(text: &str) -> Option<&str> {
    // Hadoop 2 leaves out the header of an empty file.
    if text.trim_start().starts_with("End of LogType:") {
        return Some("");
    }
    let (_, contents) = text.split_once("LogContents:\n")?;
    Some(contents.split_once("End of LogType:").map_or(contents, |(log, _)| log))
}
