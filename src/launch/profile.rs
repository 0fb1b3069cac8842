//! A YarnCluster together with its configuration files.

use std::io::{Cursor, Write};
use std::sync::Arc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::Upload;
use crate::api::{Note, Reason, Tenant, YarnClusterSpec};
use crate::hadoop::properties::{self, Properties};
use crate::hadoop::site::{Files, Site, SiteError};
use crate::hadoop::text::digest;
use crate::hadoop::{addresses, tags};

/// Only a submitter reads these.
const CLIENT_ONLY: [&str; 2] = ["spark-defaults.conf", "spark-env.sh"];

pub struct Profile {
    pub name: String,
    pub spec: YarnClusterSpec,
    pub site: Site,
    /// The authority of the file system that WebHDFS serves, if the site files name it.
    pub(super) hdfs: Option<String>,
    pub(super) spark_defaults: Properties,
    /// Whether jobs must read the site files on their nodes, for want of ours.
    pub(super) uses_node_conf: bool,
    archive: Option<(String, Arc<[u8]>)>,
}

/// Who a resource is on a cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub user: String,
    pub installation: String,
    pub tag: String,
    pub runs_folder: String,
}

impl Profile {
    pub fn new(name: &str, spec: YarnClusterSpec, files: &Files) -> Result<Self, SiteError> {
        let site = Site::read(files)?;
        let defaults = String::from_utf8_lossy(files.get("spark-defaults.conf").map_or(&[], Vec::as_slice));
        let mut spark_defaults =
            properties::parse(&defaults).map_err(|error| SiteError(format!("spark-defaults.conf: {error}")))?;
        spark_defaults.retain(|key, _| key.starts_with("spark."));
        let archive = archive(files).map_err(|error| SiteError(format!("cannot pack the site files: {error}")))?;
        Ok(Self {
            name: name.to_owned(),
            spec,
            hdfs: addresses::default_hdfs(&site),
            site,
            spark_defaults,
            uses_node_conf: !files.contains_key("yarn-site.xml"),
            archive: archive.map(|bytes| (format!("{}.zip", digest(&bytes)), bytes.into())),
        })
    }

    pub(super) fn tenant(&self, namespace: &str) -> Result<&Tenant, Note> {
        self.spec.tenant(namespace).ok_or_else(|| {
            Reason::NotATenant.because(format!(
                "Namespace {namespace} may not use YarnCluster {}. An administrator must add it to spec.tenants.",
                self.name
            ))
        })
    }

    pub fn identity(&self, namespace: &str, name: &str) -> Result<Identity, Note> {
        let installation = self.spec.installation();
        let user = &self.tenant(namespace)?.user;
        Ok(Identity {
            user: user.clone(),
            runs_folder: self.runs_folder(user),
            installation: installation.to_owned(),
            tag: tags::resource(installation, namespace, name),
        })
    }

    /// Where a user's shared archives of site files are.
    pub fn archives_folder(&self, user: &str) -> String {
        format!("{}/conf", self.own_folder(user))
    }

    /// Where a user's runs have their private folders.
    pub fn runs_folder(&self, user: &str) -> String {
        format!("{}/runs", self.own_folder(user))
    }

    fn own_folder(&self, user: &str) -> String {
        let homes = (self.spark_defaults.get("spark.yarn.stagingDir").cloned())
            .or_else(|| self.site.get("dfs.user.home.dir.prefix"))
            .unwrap_or_else(|| "/user".to_owned());
        let homes = crate::hadoop::path::without_authority(&homes).trim_end_matches('/');
        format!("{homes}/{user}/.yarn-operator/{}", self.spec.installation())
    }

    pub fn archive_name(&self) -> Option<&str> {
        self.archive.as_ref().map(|(name, _)| name.as_str())
    }

    /// The site files, named by their content, so that one upload serves all of a user's jobs.
    pub(super) fn archive(&self, user: &str) -> Option<Upload> {
        let (name, bytes) = self.archive.as_ref()?;
        Some(Upload { path: format!("{}/{name}", self.archives_folder(user)), bytes: bytes.clone() })
    }

    pub(super) fn uri(&self, path: &str) -> String {
        format!("hdfs://{}{}", self.hdfs.as_deref().unwrap_or_default(), crate::hadoop::path::encode(path))
    }
}

/// Laid out as Spark's `__spark_conf__`. Order and times are fixed, so equal files give equal bytes.
fn archive(files: &Files) -> zip::result::ZipResult<Option<Vec<u8>>> {
    let shipped: Vec<_> = files.iter().filter(|(name, _)| !CLIENT_ONLY.contains(&name.as_str())).collect();
    if shipped.is_empty() {
        return Ok(None);
    }
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in shipped {
        let is_sparks = name.starts_with("log4j2.") || name == "metrics.properties";
        zip.start_file(if is_sparks { name.clone() } else { format!("__hadoop_conf__/{name}") }, options)?;
        zip.write_all(content)?;
    }
    Ok(Some(zip.finish()?.into_inner()))
}
