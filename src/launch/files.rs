//! The files that a container gets: those already in HDFS, and those that the operator writes.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use percent_encoding::percent_decode_str;
use regex_lite::Regex;

use super::{Profile, invalid};
use crate::api::Note;
use crate::hadoop::path::{FileStatus, base_name, encode};
use crate::hadoop::submission::LocalResource;
use crate::hadoop::text::{digest, pattern};

/// The most that one file or list may add to the launch command, which bash caps at 128 KiB.
pub(super) const INLINE_LIMIT: usize = 16 * 1024;

/// What WebHDFS said of each path.
pub type Found = HashMap<String, FileStatus>;

/// A file named by its content. If the path exists, it is used as it is, and never overwritten.
#[derive(Clone, Debug, PartialEq)]
pub struct Upload {
    pub path: String,
    pub bytes: Arc<[u8]>,
}

/// A file as a job names it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Hdfs { path: String, uri: String, name: String },
    OnNodes { path: String },
}

impl Source {
    pub fn parse(text: &str, profile: &Profile) -> Result<Self, Note> {
        let refuse = |why: &str| invalid(format!("{text} {why}"));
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
                let authority = hdfs_authority(authority, profile).map_err(|why| refuse(&why))?;
                if path.contains(['*', '?', '{', '[']) {
                    return Err(refuse("looks like a pattern. Name each file."));
                }
                let name = alias.unwrap_or(base_name(&path)).to_owned();
                // A NodeManager writes both names into a shell script, with no escaping.
                let is_unsafe = |c: char| c.is_control() || "$`\"\\/".contains(c);
                if matches!(name.as_str(), "" | "." | "..")
                    || [&name, base_name(&path)].iter().any(|n| n.contains(is_unsafe))
                {
                    return Err(refuse("has a name that YARN cannot link. Leave out $ ` \" \\ and /."));
                }
                Ok(Self::Hdfs { uri: format!("hdfs://{authority}{}", encode(&path)), path, name })
            }
            _ => Err(refuse("is not in HDFS or on the nodes. Only hdfs: and local: files are supported.")),
        }
    }
}

fn hdfs_authority<'a>(given: &'a str, profile: &'a Profile) -> Result<&'a str, String> {
    let plain = |authority: &'a str| authority.strip_suffix(":8020").unwrap_or(authority);
    match profile.hdfs.as_deref() {
        Some(own) if given.is_empty() || plain(given).eq_ignore_ascii_case(plain(own)) => Ok(own),
        Some(own) => Err(format!("is not on the cluster's file system, hdfs://{own}.")),
        None if given.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte)) => Ok(given),
        None => Err("has no valid host.".to_owned()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    File,
    Archive,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "FILE",
            Self::Archive => "ARCHIVE",
        }
    }
}

/// A file in HDFS that a NodeManager links into the container's folder.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shipped {
    pub path: String,
    pub uri: String,
    pub link: String,
    pub kind: Kind,
}

impl Shipped {
    /// Cached by user. `PUBLIC` would share one copy among users, but fails on a closed folder.
    pub const VISIBILITY: &str = "PRIVATE";

    pub fn resource(&self, found: &Found, visibility: &'static str) -> LocalResource {
        let status = found.get(&self.path).cloned().unwrap_or_default();
        LocalResource {
            resource: self.uri.clone(),
            kind: self.kind.name(),
            visibility,
            size: status.length,
            timestamp: status.modification_time,
        }
    }
}

/// A file for the ApplicationMaster alone. The launch command writes it, unless it is `staged`:
/// the command is copied into the container's logs, and has a size limit.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Written {
    pub name: &'static str,
    pub text: String,
    pub staged: bool,
}

impl Written {
    pub fn path(&self, folder: &str) -> String {
        format!("{folder}/{}-{}", digest(&self.text), self.name)
    }
}

/// Whether Spark would hide this text in its logs and its UI.
pub(super) fn looks_secret(text: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| pattern("secret|password|token|access[._-]?key|credential"));
    SECRET.is_match(&text.to_ascii_lowercase())
}
