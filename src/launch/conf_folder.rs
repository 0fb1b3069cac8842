//! The configuration files that the jobs on one runtime get.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Redactor;
use super::bundle::pack;
use super::secrets::{is_switch, secrets_in};
use crate::hadoop::properties::{self, Properties};
use crate::hadoop::site::{Files, Site, SiteError};
use crate::hadoop::text::digest;

const SPARK_DEFAULTS: &str = "spark-defaults.conf";

/// Only a submitter reads these.
const CLIENT_ONLY: [&str; 2] = [SPARK_DEFAULTS, "spark-env.sh"];

pub(super) struct ConfFolder {
    pub files: Files,
    pub spark_defaults: Properties,
    /// All the files in one zip, and the hash that names it.
    pub archive: Option<(String, Arc<[u8]>)>,
    /// Settings whose values Spark's UI must hide.
    pub secret_keys: BTreeSet<String>,
    /// Those of them that are in `spark_defaults` because the cluster's Secret has them.
    pub private_defaults: BTreeSet<String>,
    pub redactor: Redactor,
    pub has_secure_metastore: bool,
}

impl ConfFolder {
    /// A later layer's files replace an earlier one's, except that Spark's defaults add up.
    pub fn new(public: &[&Files], private: &Files) -> Result<Self, SiteError> {
        let layers = || public.iter().copied().chain([private]);
        let mut files: Files = layers().flatten().map(|(name, content)| (name.clone(), content.clone())).collect();
        files.retain(|name, _| !CLIENT_ONLY.contains(&name.as_str()));
        let archive = archive(&files).map_err(|error| SiteError(format!("cannot pack the site files: {error}")))?;
        let hive = Site::read_some(&files, &["hive-site.xml"])?;
        let mut folder = Self {
            spark_defaults: layers()
                .map(spark_defaults)
                .collect::<Result<Vec<_>, _>>()?
                .into_iter()
                .flatten()
                .collect(),
            private_defaults: spark_defaults(private)?.into_keys().collect(),
            archive: archive.map(|bytes| (digest(&bytes), bytes.into())),
            has_secure_metastore: hive.get("hive.metastore.uris").is_some()
                && hive.flag("hive.metastore.sasl.enabled") == Some(true),
            secret_keys: BTreeSet::new(),
            redactor: Redactor::default(),
            files,
        };
        folder.find_secrets(private);
        Ok(folder)
    }

    fn find_secrets(&mut self, private: &Files) {
        let mut note = |key: &str, value: &str, is_private: bool| {
            let mut secrets = secrets_in(key, value);
            // In the Secret, anything that is not a path, an address or a class may be a password.
            secrets.extend((is_private && value.len() >= 8 && !value.contains(['/', ':', '.', ','])).then_some(value));
            secrets.iter().for_each(|secret| self.redactor.add(secret));
            if !secrets.is_empty() || (is_private && !is_switch(value)) {
                self.secret_keys.insert(key.to_owned());
            }
        };
        for (name, content) in &self.files {
            // A file that Hadoop's own parser would refuse is still shipped: some other program may want it.
            let site = name
                .ends_with(".xml")
                .then(|| Site::read_some(&self.files, &[name]).ok())
                .flatten()
                .unwrap_or_default();
            let plain = name
                .ends_with(".properties")
                .then(|| properties::parse(&String::from_utf8_lossy(content)).ok())
                .flatten()
                .unwrap_or_default();
            for (key, value) in site.entries().chain(plain.iter().map(|(key, value)| (key.as_str(), value.as_str()))) {
                note(key, value, private.contains_key(name));
            }
        }
        for (key, value) in &self.spark_defaults {
            note(key, value, self.private_defaults.contains(key));
        }
    }
}

fn spark_defaults(files: &Files) -> Result<Properties, SiteError> {
    let text = String::from_utf8_lossy(files.get(SPARK_DEFAULTS).map_or(&[], Vec::as_slice));
    let mut defaults = properties::parse(&text).map_err(|error| SiteError(format!("{SPARK_DEFAULTS}: {error}")))?;
    defaults.retain(|key, _| key.starts_with("spark."));
    Ok(defaults)
}

/// Laid out as Spark's `__spark_conf__`.
fn archive(files: &Files) -> zip::result::ZipResult<Option<Vec<u8>>> {
    if files.is_empty() {
        return Ok(None);
    }
    let placed = files.iter().map(|(name, content)| {
        let is_sparks =
            name.starts_with("log4j2.") || ["log4j.properties", "metrics.properties"].contains(&name.as_str());
        (if is_sparks { name.clone() } else { format!("__hadoop_conf__/{name}") }, content.as_slice())
    });
    pack(placed).map(Some)
}
