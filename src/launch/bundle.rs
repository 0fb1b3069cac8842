//! Several files as one upload. The smallest upload costs more than all the rest of a submission.

use std::io::{Cursor, Read, Write};

use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

/// The folder into which a NodeManager unpacks the files that only the ApplicationMaster gets.
pub(super) const BUNDLE_FOLDER: &str = "__private__";
pub(super) const BUNDLE: &str = "__private__.zip";
/// A run's secret values, which are hidden from its status even after a Secret has been changed. The
/// list is in the bundle, or beside the other staged files if there is none.
pub(super) const SECRETS_LIST: &str = "__secrets__";

/// Times are fixed, so equal files in equal order give equal bytes.
pub(super) fn pack<'a>(files: impl IntoIterator<Item = (impl ToString, &'a [u8])>) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name.to_string(), options)?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Whether a file in a run's folder has to be given to [`listed_secrets`].
pub fn may_list_secrets(name: &str) -> bool {
    name.ends_with(SECRETS_LIST) || name.ends_with(BUNDLE)
}

/// One value on each line.
pub fn listed_secrets(name: &str, content: &[u8]) -> ZipResult<String> {
    if name.ends_with(SECRETS_LIST) {
        return Ok(String::from_utf8_lossy(content).into_owned());
    }
    let mut list = String::new();
    match ZipArchive::new(Cursor::new(content))?.by_name(SECRETS_LIST) {
        Err(ZipError::FileNotFound) => 0,
        found => found?.read_to_string(&mut list)?,
    };
    Ok(list)
}
