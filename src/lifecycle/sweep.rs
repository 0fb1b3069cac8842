//! Files that no run needs: archives of outdated site files, and the folders of orphaned runs.

use std::collections::HashSet;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::api::Run;
use crate::hadoop::path::{FileStatus, base_name};
use crate::hadoop::report::Report;

/// Far longer than from an upload to its post, and than clocks differ.
const MIN_AGE: SignedDuration = SignedDuration::from_hours(1);

/// The names that something still refers to. YARN's tags cover runs that have no resource here.
pub fn needed<'a>(
    current_archive: Option<&str>,
    runs: impl Iterator<Item = &'a Run>,
    live: &[Report],
) -> HashSet<String> {
    let of_runs = runs.flat_map(|run| {
        let folders = run.folders().map(|folder| base_name(&folder.path).to_owned());
        folders.chain(run.live().and_then(|live| live.archive.clone()))
    });
    let of_tags = live.iter().filter_map(Report::run_tag).flat_map(|tag| [tag.archive, tag.folder]).flatten();
    of_runs.chain(of_tags).chain(current_archive.map(str::to_owned)).collect()
}

pub fn is_litter(entry: &FileStatus, needed: &HashSet<String>, now: Timestamp) -> bool {
    let age = SignedDuration::from_millis(now.as_millisecond().saturating_sub(entry.modification_time));
    age >= MIN_AGE && !entry.path_suffix.is_empty() && !needed.contains(&entry.path_suffix)
}
