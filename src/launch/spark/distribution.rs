//! Which files a job's containers get, under which names, and how Spark learns of them.

use std::collections::BTreeMap;

use super::conf::{ARCHIVE, JARS};
use super::{CACHE_FILE, Job, KEYTAB_FILE, PRIVATE_FILE, PROPERTIES_FILE, SCRIPT_FILE};
use crate::api::{FileUri, Note, Reason};
use crate::hadoop::path::{base_name, encode};
use crate::hadoop::properties::Properties;
use crate::launch::files::{Found, Kind, Shipped, Source, Upload};
use crate::launch::invalid;

const LIBS: &str = "__spark_libs__";
const APP_JAR: &str = "__app__.jar";
const PY_FILES: &str = "__pyfiles__";
const CONF: &str = "__spark_conf__";
const RESERVED: [&str; 9] = [
    CONF,
    KEYTAB_FILE,
    PROPERTIES_FILE,
    CACHE_FILE,
    SCRIPT_FILE,
    PRIVATE_FILE,
    "tmp",
    "launch_container.sh",
    "container_tokens",
];

/// Paths here may hold `{{PWD}}`, the container's folder.
#[derive(Default)]
pub struct Distribution {
    pub conf_archive: Option<Shipped>,
    /// The cluster's own files among them.
    pub uploads: Vec<Upload>,
    /// For the driver and the executors, by link name.
    shared: BTreeMap<String, Shipped>,
    main_script: Option<Shipped>,
    /// What `--primary-py-file` names.
    pub python_main: Option<String>,
    pub python_path: Vec<String>,
    /// Spark's jars that are already on the nodes.
    pub spark_class_path: Vec<String>,
    pub user_class_path: Vec<String>,
}

impl Distribution {
    pub fn plan(job: &mut Job) -> Result<Self, Note> {
        let mut distribution = Self::default();
        if let Some((hash, bytes)) = &job.folder.archive {
            let upload = Upload::new(
                job.profile,
                format!("{}/{hash}.zip", job.profile.archives_folder(job.user())),
                bytes.clone(),
            );
            distribution.conf_archive = Some(Shipped {
                location: upload.location.clone(),
                link: CONF.to_owned(),
                kind: Kind::Archive,
                is_private: false,
            });
            distribution.uploads.push(upload);
        }
        distribution.add_spark(job)?;
        distribution.add_main(job)?;
        distribution.add_jars(job)?;
        distribution.add_python(job)?;
        let deps = &job.spec.deps;
        for source in distribution.sources(job, &deps.files, ["spark.files", "spark.yarn.dist.files"])? {
            distribution.ship(source, Kind::File, str::to_owned)?;
        }
        for source in distribution.sources(job, &deps.archives, ["spark.archives", "spark.yarn.dist.archives"])? {
            distribution.ship(source, Kind::Archive, str::to_owned)?;
        }
        Ok(distribution)
    }

    fn add_spark(&mut self, job: &mut Job) -> Result<(), Note> {
        if let Some(archive) = job.conf.get(ARCHIVE) {
            let source = Source::parse(archive, job.profile)?;
            if matches!(source, Source::OnNodes { .. }) {
                return Err(invalid(format!(
                    "Spark's archive {archive} must be in HDFS. For jars on the nodes, use jars."
                )));
            }
            job.conf.take(JARS);
            return self.ship(source, Kind::Archive, |_| LIBS.to_owned()).map(drop);
        }
        if job.conf.get(JARS).is_none() {
            return Err(Reason::RuntimeNotFound.because(format!(
                "Nothing says where the jars of Spark {} are. Set archive or jars for it on YarnCluster {}.",
                job.runtime.version, job.profile.name
            )));
        }
        for source in self.sources(job, &[], [JARS])? {
            if let Source::OnNodes { path } = &source {
                self.spark_class_path.push(path.clone());
            }
            self.ship(source, Kind::File, |name| format!("{LIBS}/{name}"))?;
        }
        job.conf
            .set(JARS, self.spark_class_path.iter().map(|path| format!("local:{path}")).collect::<Vec<_>>().join(","));
        Ok(())
    }

    fn add_main(&mut self, job: &mut Job) -> Result<(), Note> {
        let Some(FileUri(main)) = &job.spec.main_application_file else {
            self.python_main = Some(SCRIPT_FILE.to_owned());
            return Ok(());
        };
        match Source::parse(main, job.profile)? {
            Source::OnNodes { path } if job.is_python() => self.python_main = Some(path),
            Source::Hdfs { location, name } if job.is_python() => {
                self.python_main = Some(name.clone());
                self.main_script = Some(Shipped { location, link: name, kind: Kind::File, is_private: false });
            }
            source => {
                if let Source::OnNodes { path } = &source {
                    job.conf.set("spark.yarn.user.jar", format!("local:{}", encode(path)));
                }
                let path = self.ship(source, Kind::File, |_| APP_JAR.to_owned())?;
                self.user_class_path.push(path);
            }
        }
        Ok(())
    }

    fn add_jars(&mut self, job: &mut Job) -> Result<(), Note> {
        let mut secondary = Vec::new();
        for source in self.sources(job, &job.spec.deps.jars, ["spark.jars", "spark.yarn.dist.jars"])? {
            // The ApplicationMaster reads each of these as a URI, in a list with commas.
            let link = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
            secondary.push(match &source {
                Source::OnNodes { path } => format!("local:{}", encode(path)),
                Source::Hdfs { name, .. } => link(name),
            });
            let path = self.ship(source, Kind::File, link)?;
            self.user_class_path.push(path);
        }
        if !secondary.is_empty() {
            job.conf.set("spark.yarn.secondary.jars", secondary.join(","));
        }
        Ok(())
    }

    fn add_python(&mut self, job: &mut Job) -> Result<(), Note> {
        let mut files =
            self.sources(job, &job.spec.deps.py_files, ["spark.submit.pyFiles", "spark.yarn.dist.pyFiles"])?;
        if job.is_python() {
            if job.runtime.python_libs.is_empty() {
                return Err(Reason::RuntimeNotFound.because(format!(
                    "Spark {} on YarnCluster {} has no pythonLibs, which PySpark needs.",
                    job.runtime.version, job.profile.name
                )));
            }
            files.splice(..0, self.sources(job, &job.runtime.python_libs, [])?);
            job.conf.set("spark.yarn.isPython", true);
        }
        for source in files {
            let link = |name: &str| if name.ends_with(".py") { format!("{PY_FILES}/{name}") } else { name.to_owned() };
            let path = self.ship(source, Kind::File, link)?;
            // Python takes an archive on its path, but only the folder of a single module.
            match path.rsplit_once('/').filter(|_| path.ends_with(".py")) {
                Some((folder, _)) if self.python_path.iter().any(|entry| entry == folder) => {}
                Some((folder, _)) => self.python_path.insert(0, folder.to_owned()),
                None => self.python_path.push(path),
            }
        }
        Ok(())
    }

    /// Returns where the container will find the file.
    fn ship(&mut self, source: Source, kind: Kind, link: impl Fn(&str) -> String) -> Result<String, Note> {
        let file = match source {
            Source::OnNodes { path } => return Ok(path),
            Source::Hdfs { location, name } => Shipped { location, link: link(&name), kind, is_private: false },
        };
        let unpacks = [".zip", ".jar", ".tar", ".tar.gz", ".tgz"]
            .iter()
            .any(|end| file.location.path.to_ascii_lowercase().ends_with(end));
        if kind == Kind::Archive && !unpacks {
            return Err(invalid(format!(
                "YARN cannot unpack {}: it must end in .zip, .jar, .tar, .tar.gz or .tgz.",
                file.location.path
            )));
        }
        let location = format!("{{{{PWD}}}}/{}", file.link);
        self.share(file).map(|()| location)
    }

    pub fn share(&mut self, file: Shipped) -> Result<(), Note> {
        let mut namesakes = self
            .shared
            .get(&file.link)
            .into_iter()
            .chain(self.main_script.iter().filter(|main| main.link == file.link));
        if RESERVED.contains(&file.link.as_str()) || namesakes.any(|other| *other != file) {
            return Err(invalid(format!(
                "The name {} is taken in the job's folder. Give {} another by adding #name to it.",
                file.link, file.location.path
            )));
        }
        self.shared.insert(file.link.clone(), file);
        Ok(())
    }

    /// Takes the settings out of the conf: if they stayed, the driver would fetch the files again.
    fn sources<const N: usize>(
        &mut self,
        job: &mut Job,
        field: &[FileUri],
        keys: [&str; N],
    ) -> Result<Vec<Source>, Note> {
        let mut sources =
            field.iter().map(|file| Source::parse(&file.0, job.profile)).collect::<Result<Vec<_>, _>>()?;
        let given = field.iter().map(|file| name_in(&file.0));
        let own: Vec<_> = given.chain(job.request.app.spec.files_from.iter().map(|file| file.name.as_str())).collect();
        for key in keys {
            // A job's file replaces a default one of the same name, such as hive-site.xml.
            for text in job.conf.list(key).filter(|text| job.conf.is_jobs(key) || !own.contains(&name_in(text))) {
                let on_client = text
                    .strip_prefix("file:")
                    .or(text.starts_with('/').then_some(text))
                    .filter(|_| !job.conf.is_jobs(key));
                sources.push(
                    on_client
                        .map_or_else(|| Source::parse(text, job.profile), |path| Ok(self.clients_file(job, path)))?,
                );
            }
            job.conf.take(key);
        }
        Ok(sources)
    }

    /// Vendors' defaults name files on the client's disk. One that is in the conf folder is shipped
    /// from there, and any other is taken to be on the nodes too.
    fn clients_file(&mut self, job: &Job, uri: &str) -> Source {
        let (path, alias) = uri.split_once('#').unwrap_or((uri, base_name(uri)));
        let Some(((name, content), (hash, _))) =
            job.folder.files.get_key_value(base_name(path)).zip(job.folder.archive.as_ref())
        else {
            return Source::OnNodes { path: format!("/{}", path.trim_start_matches('/')) };
        };
        let upload = Upload::new(
            job.profile,
            format!("{}/{hash}.{name}", job.profile.archives_folder(job.user())),
            content.as_slice(),
        );
        self.uploads.push(upload.clone());
        Source::Hdfs { location: upload.location, name: alias.to_owned() }
    }

    pub fn files(&self) -> impl Iterator<Item = &Shipped> {
        self.shared.values().chain(&self.main_script).chain(&self.conf_archive)
    }

    /// The lists from which the ApplicationMaster gives the executors their files.
    pub fn cache(&self, found: &Found) -> Properties {
        let rows: Vec<_> = (self.shared.values())
            .map(|file| {
                let resource = file.resource(found);
                let name = format!("{}#{}", file.location.uri, encode(&file.link));
                [
                    name,
                    resource.size.to_string(),
                    resource.timestamp.to_string(),
                    resource.visibility.into(),
                    resource.kind.into(),
                ]
            })
            .collect();
        let column = |index: usize| rows.iter().map(|row| row[index].as_str()).collect::<Vec<_>>().join(",");
        let columns = ["filenames", "sizes", "timestamps", "visibilities", "types"].into_iter().zip((0..).map(column));
        let conf_archive = self.conf_archive.as_ref().map(|archive| ("confArchive", archive.location.uri.clone()));
        columns.chain(conf_archive).map(|(name, value)| (format!("spark.yarn.cache.{name}"), value)).collect()
    }

    /// Known before the lookups, so that a folder can be set aside first.
    pub fn cache_size_bound(&self) -> usize {
        self.shared.values().map(|file| file.location.uri.len() + encode(&file.link).len() + 60).sum()
    }
}

fn name_in(uri: &str) -> &str {
    uri.split_once('#').map_or(base_name(uri), |(_, alias)| alias)
}
