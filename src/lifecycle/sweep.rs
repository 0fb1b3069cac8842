//! Files that no run needs: archives of outdated site files, and the folders of orphaned runs.

use std::collections::HashSet;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::api::{Run, Staging};
use crate::hadoop::path::{FileStatus, base_name};
use crate::hadoop::report::Report;

/// Far longer than from an upload to its post, and than clocks differ.
const MIN_AGE: SignedDuration = SignedDuration::from_hours(1);

/// The hashes that something still refers to. YARN's tags cover runs that have no resource here.
pub fn needed<'a>(
    current_archives: impl Iterator<Item = &'a str>,
    runs: impl Iterator<Item = &'a Run>,
    live: &[Report],
) -> HashSet<String> {
    let of_runs = runs.flat_map(|run| {
        let folders = run.folders().map(|folder| base_name(&folder.path).to_owned());
        folders.chain(run.live().and_then(|live| live.archive.clone()))
    });
    let of_tags = live.iter().filter_map(Report::run_tag).flat_map(|tag| [tag.archive, tag.folder]).flatten();
    of_runs.chain(of_tags).chain(current_archives.map(str::to_owned)).map(|name| hash_in(&name).to_owned()).collect()
}

/// Files that go with an archive have its hash before their first dot too.
fn hash_in(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

pub fn is_litter(entry: &FileStatus, needed: &HashSet<String>, now: Timestamp) -> bool {
    let age = SignedDuration::from_millis(now.as_millisecond().saturating_sub(entry.modification_time));
    age >= MIN_AGE
        && !entry.path_suffix.is_empty()
        && (entry.path_suffix.ends_with(".partial") || !needed.contains(hash_in(&entry.path_suffix)))
}

/// A status is only as trustworthy as whoever restored it, and this deletion is recursive.
pub fn is_a_runs_folder(folder: &Staging) -> bool {
    let segments: Vec<_> = folder.path.rsplit('/').collect();
    let is_hash = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    !segments.contains(&"..")
        && matches!(segments[..], [name, "runs", _, ".yarn-operator", user, ..] if is_hash(name) && user == folder.user)
}
