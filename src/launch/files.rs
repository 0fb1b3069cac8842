//! The files that a container gets: those already in HDFS, and those that the operator writes.

use std::collections::HashMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::{Profile, invalid};
use crate::api::Note;
use crate::hadoop::path::{FileStatus, base_name, encode};
use crate::hadoop::submission::LocalResource;
use crate::hadoop::text::{choices, digest};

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

/// A file named by its content. If it exists, it is used as it is, and never overwritten.
#[derive(Clone, PartialEq)]
pub struct Upload {
    pub location: Location,
    pub bytes: Arc<[u8]>,
}

impl Upload {
    pub(super) fn new(profile: &Profile, path: String, bytes: impl Into<Arc<[u8]>>) -> Self {
        let location = Location { authority: profile.hdfs.clone().unwrap_or_default(), uri: profile.uri(&path), path };
        Self { location, bytes: bytes.into() }
    }
}

/// The run's private folder, and what is to go in it.
pub(super) struct Stage<'a> {
    pub profile: &'a Profile,
    pub folder: String,
    pub salt: String,
    pub uploads: Vec<Upload>,
}

impl Stage<'_> {
    pub fn upload(&self, name: &str, bytes: &[u8]) -> Upload {
        Upload::new(
            self.profile,
            format!("{}/{}-{name}", self.folder, digest([self.salt.as_bytes(), bytes].concat())),
            bytes,
        )
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Shipped {
        let upload = self.upload(name, bytes);
        self.uploads.push(upload.clone());
        Shipped::private(upload.location, name)
    }
}

/// A file as a job names it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Hdfs { location: Location, name: String },
    OnNodes { path: String },
}

impl Source {
    pub fn parse(text: &str, profile: &Profile) -> Result<Self, Note> {
        let refuse = |why: &str| invalid(format!("{} {why}", without_credentials(text)));
        let (location, alias) = text.split_once('#').map_or((text, None), |(location, alias)| (location, Some(alias)));
        let Some((scheme, rest)) = location.split_once(":/") else {
            let path = location.trim_start_matches('/');
            return Err(refuse(&format!(
                "has no scheme. Write hdfs:///{path}, or local:/{path} if it is on every node."
            )));
        };
        let (authority, path) =
            rest.strip_prefix('/').map_or(("", rest), |rest| rest.split_once('/').unwrap_or((rest, "")));
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        let segments: Vec<_> = decoded.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
        if segments.is_empty() || segments.contains(&"..") || decoded.contains(char::is_control) {
            return Err(refuse("is not a full path to a file."));
        }
        let path = format!("/{}", segments.join("/"));
        match scheme.to_ascii_lowercase().as_str() {
            "local" if alias.is_some() => Err(refuse("is not copied, so it cannot be given another name.")),
            "local" => Ok(Self::OnNodes { path }),
            "hdfs" => {
                let known =
                    || choices(profile.hdfs.iter().chain(&profile.other_hdfs).map(|name| format!("hdfs://{name}")));
                let authority = profile
                    .file_system(authority)
                    .ok_or_else(|| refuse(&format!("is not on one of the cluster's file systems: {}.", known())))?;
                if path.contains(['*', '?', '{', '[']) {
                    return Err(refuse(
                        "looks like a pattern. Name each file, or for spark.yarn.jars set sparkRuntimes[].archive.",
                    ));
                }
                let name = alias.unwrap_or(base_name(&path)).to_owned();
                // A NodeManager writes both names into a shell script, with no escaping.
                let is_unsafe = |c: char| c.is_control() || "$`\"\\/".contains(c);
                if matches!(name.as_str(), "" | "." | "..")
                    || [&name, base_name(&path)].iter().any(|n| n.contains(is_unsafe))
                {
                    return Err(refuse("has a name that YARN cannot link. Leave out $ ` \" \\ and /."));
                }
                let uri = format!("hdfs://{authority}{}", encode(&path));
                Ok(Self::Hdfs { location: Location { authority: authority.to_owned(), path, uri }, name })
            }
            _ => Err(refuse("is not in HDFS or on the nodes. Only hdfs: and local: files are supported.")),
        }
    }
}

/// A URI without its user, password and query, for a message.
fn without_credentials(uri: &str) -> String {
    let Some((scheme, rest)) = uri.split_once("://") else { return uri.to_owned() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!(
        "{scheme}://{}{}",
        authority.rsplit('@').next().unwrap_or_default(),
        path.split('?').next().unwrap_or_default()
    )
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
