//! The files that a container gets: those already in HDFS, and those that the operator writes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::hadoop::path::{FileStatus, encode};
use crate::hadoop::submission::LocalResource;

/// The most that one file or list may add to the launch command, which bash caps at 128 KiB.
pub(super) const INLINE_LIMIT: usize = 16 * 1024;

/// What WebHDFS said of each file, by its URI.
pub type Found = HashMap<String, FileStatus>;

/// A file in HDFS.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub authority: String,
    pub path: String,
    pub uri: String,
}

impl Location {
    pub fn new(authority: &str, path: String) -> Self {
        Self { authority: authority.to_owned(), uri: format!("hdfs://{authority}{}", encode(&path)), path }
    }

    pub fn child(&self, name: &str) -> Self {
        Self::new(&self.authority, format!("{}/{name}", self.path.trim_end_matches('/')))
    }
}

/// The folders that hold so many of these files that a listing costs less than a lookup of each.
pub fn crowded_folders<'a>(files: impl Iterator<Item = &'a Location>) -> Vec<Location> {
    const CROWD: usize = 16;
    let mut counts = BTreeMap::<_, usize>::new();
    for file in files {
        *counts.entry((&file.authority, &file.path[..file.path.rfind('/').unwrap_or(0)])).or_default() += 1;
    }
    counts.retain(|_, count| *count >= CROWD);
    counts.into_keys().map(|(authority, path)| Location::new(authority, format!("{path}/"))).collect()
}

/// A file named by its content. If it exists, it is used as it is, and never overwritten.
#[derive(Clone, PartialEq)]
pub struct Upload {
    pub location: Location,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    File,
    Archive,
}

/// A file in HDFS that a NodeManager links into the container's folder.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shipped {
    pub location: Location,
    pub link: String,
    pub kind: Kind,
    /// Whether nodes must drop their copy when the application ends.
    pub is_private: bool,
}

impl Shipped {
    pub fn private(location: Location, link: &str) -> Self {
        Self { location, link: link.to_owned(), kind: Kind::File, is_private: true }
    }

    pub fn resource(&self, found: &Found) -> LocalResource {
        let status = found.get(&self.location.uri).cloned().unwrap_or_default();
        LocalResource {
            resource: self.location.uri.clone(),
            kind: if self.kind == Kind::File { "FILE" } else { "ARCHIVE" },
            // PRIVATE is cached by user. PUBLIC would share one copy among users, but fails on a closed folder.
            visibility: if self.is_private { "APPLICATION" } else { "PRIVATE" },
            size: status.length,
            timestamp: status.modification_time,
        }
    }
}
