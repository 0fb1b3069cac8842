//! Paths in HDFS, and what WebHDFS says of them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::lenient::integer;

/// Commas too are encoded, because Spark keeps lists of URIs with commas between them.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

pub fn encode(path: &str) -> String {
    utf8_percent_encode(path, ENCODED).to_string()
}

/// The path in a URI, or the text itself if it is only a path.
pub fn without_authority(uri: &str) -> &str {
    uri.split_once("://").map_or(uri, |(_, rest)| rest.find('/').map_or("/", |start| &rest[start..]))
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileStatus {
    /// The name within its folder; set only in a listing.
    #[serde(default)]
    pub path_suffix: String,
    #[serde(default, rename = "type")]
    pub kind: String,
    #[serde(deserialize_with = "integer")]
    pub length: i64,
    /// A NodeManager refuses a file whose time differs from the one in the submission.
    #[serde(deserialize_with = "integer")]
    pub modification_time: i64,
}

#[derive(Deserialize)]
pub struct OneStatus {
    #[serde(rename = "FileStatus")]
    pub status: FileStatus,
}

#[derive(Deserialize)]
pub struct Listing {
    #[serde(rename = "FileStatuses")]
    pub statuses: Statuses,
}

#[derive(Deserialize)]
pub struct Statuses {
    #[serde(rename = "FileStatus", default)]
    pub entries: Vec<FileStatus>,
}

#[derive(Deserialize)]
pub struct Done {
    pub boolean: bool,
}

#[derive(Deserialize)]
pub struct Home {
    #[serde(rename = "Path")]
    pub path: String,
}

#[derive(Deserialize)]
pub struct Page {
    #[serde(rename = "DirectoryListing")]
    pub page: PartialListing,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartialListing {
    pub partial_listing: Listing,
}
