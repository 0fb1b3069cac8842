//! The promises, judged from what really happened on YARN.

use std::collections::BTreeSet;

use yarn_operator::api::{Outcome, PastRun, Phase, RestartPolicy};
use yarn_operator::hadoop::path::base_name;
use yarn_operator::lifecycle::sweep;

use super::history::History;
use super::yarn::{Id, RunId, State, Yarn};

/// A failure starts with the promise that is broken.
pub type Verdict = Result<(), String>;

#[derive(Default)]
pub struct Ledger {
    /// Each time user code started: for which run, under which id, and whether its files were there.
    pub starts: Vec<(RunId, Id, bool)>,
    pub requests_to_run: usize,
    pub restores: usize,
    /// Applications from before a restore. One that is not yet followed cannot be cleaned up after.
    inherited: BTreeSet<Id>,
    /// Folders that no status names: made by a replica that was behind, or before a restore.
    pub left_to_the_sweep: BTreeSet<String>,
    lost_runs: BTreeSet<(usize, i32)>,
    checked_versions: usize,
}

impl Ledger {
    pub fn restore(&mut self, folders: &BTreeSet<String>, yarn: &Yarn) {
        self.restores += 1;
        self.left_to_the_sweep.extend(folders.iter().cloned());
        self.inherited.extend(yarn.applications.keys());
    }
}

fn require(holds: bool, failure: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(failure()) }
}

impl History {
    pub fn check_safety(&mut self) -> Verdict {
        let live: Vec<_> = self
            .yarn
            .applications
            .iter()
            .filter(|(_, application)| application.is_live_job())
            .map(|(id, _)| *id)
            .collect();
        if let Some(((run, id, had_files), earlier)) = self.ledger.starts.split_last() {
            require(earlier.iter().all(|(other, ..)| other != run), || {
                format!("twice: run {run:?} started again, as {id}")
            })?;
            require(*had_files, || format!("lost files: {id} started without its folder"))?;
        }
        require(live.len() <= 1, || format!("twice: {live:?} are live at once"))?;
        require(!self.api.is_gone || live.iter().all(|id| self.ledger.inherited.contains(id)), || {
            format!("orphan: {live:?} outlives its resource")
        })?;

        if std::mem::replace(&mut self.ledger.checked_versions, self.api.versions.len()) == self.api.versions.len() {
            return Ok(());
        }
        let app = self.api.current().clone();
        let history = app.status.as_ref().map_or(&[][..], |status| &status.history);
        self.ledger.lost_runs.extend(
            history.iter().filter(|run| run.phase == Outcome::Lost).map(|run| (self.ledger.restores, run.number)),
        );
        let is_deleted = app.metadata.deletion_timestamp.is_some();
        history.last().filter(|_| !is_deleted).map_or(Ok(()), |run| self.check_result(run))?;

        let policy = app.spec.restart_policy.unwrap_or_default();
        let series = 1 + self.ledger.requests_to_run + self.ledger.restores;
        let allowed = match policy {
            RestartPolicy::Never => series,
            RestartPolicy::OnFailure => series * 2,
            RestartPolicy::Always => series * 2 + self.ledger.lost_runs.len(),
        };
        require(self.ledger.starts.len() <= allowed, || {
            format!("twice: {} runs under {policy:?}, for {series} requests", self.ledger.starts.len())
        })
    }

    fn check_result(&self, run: &PastRun) -> Verdict {
        let id: Option<Id> = run.application_id.as_ref().map(|id| id.parse().unwrap());
        let has_started = self.ledger.starts.iter().any(|(_, started, _)| Some(*started) == id);
        let truth = id.and_then(|id| self.yarn.results.get(&id));
        let was_stopped = run.message.starts_with("Stopped because");
        let is_true = match (run.phase, truth) {
            (Outcome::Lost, _) => true,
            (Outcome::Succeeded, truth) => truth == Some(&State::Succeeded),
            (Outcome::Failed, Some(State::Failed)) | (Outcome::Killed, Some(State::Killed)) => true,
            (Outcome::Failed, Some(State::Killed)) => was_stopped,
            (_, None) => was_stopped && !has_started,
            _ => false,
        };
        require(is_true, || format!("wrong result: {run:?} was really {truth:?}"))
    }

    pub fn check_settled(&self) -> Verdict {
        let app = self.api.current();
        let left: Vec<_> = self.folders.difference(&self.ledger.left_to_the_sweep).collect();
        if self.api.is_gone {
            return require(left.is_empty(), || format!("orphan: {left:?} outlives its resource"));
        }
        let status = app.status.as_ref().ok_or("silent: it has no status")?;
        require(app.metadata.deletion_timestamp.is_none(), || "stuck: its deletion never finishes".into())?;
        require(Some(status.observed_generation) == app.metadata.generation, || {
            "silent: the last edit was not seen".into()
        })?;
        if status.phase == Phase::Suspended && app.spec.suspend {
            return Ok(());
        }
        require(status.phase.is_final() && app.metadata.finalizers.is_none(), || {
            format!("stuck: it rests in {:?}", status.phase)
        })?;
        let needed = sweep::needed([].into_iter(), app.run().into_iter(), &[]);
        require(left.is_empty() && self.folders.iter().all(|path| !needed.contains(base_name(path))), || {
            format!("orphan: {:?} is left", self.folders)
        })
    }
}
