//! Which files a job's containers get, under which names, and how Spark learns of them.

use std::collections::BTreeMap;

use super::conf::{ARCHIVE, JARS};
use super::{CACHE_FILE, Job, PRIVATE_FILE, PROPERTIES_FILE, SCRIPT_FILE};
use crate::api::{FileUri, Note, Reason};
use crate::hadoop::path::encode;
use crate::hadoop::properties::Properties;
use crate::launch::files::{Found, Kind, Shipped, Source};
use crate::launch::invalid;

const LIBS: &str = "__spark_libs__";
const APP_JAR: &str = "__app__.jar";
const PY_FILES: &str = "__pyfiles__";
const RESERVED: [&str; 8] = [
    "__spark_conf__",
    PROPERTIES_FILE,
    CACHE_FILE,
    SCRIPT_FILE,
    PRIVATE_FILE,
    "tmp",
    "launch_container.sh",
    "container_tokens",
];

/// Paths here may hold `{{PWD}}`, the container's folder.
#[derive(Debug, Default)]
pub struct Distribution {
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
        distribution.add_spark(job)?;
        distribution.add_main(job)?;
        distribution.add_jars(job)?;
        distribution.add_python(job)?;
        let deps = &job.spec.deps;
        for source in sources(job, &deps.files, ["spark.files", "spark.yarn.dist.files"])? {
            distribution.ship(source, Kind::File, str::to_owned)?;
        }
        for source in sources(job, &deps.archives, ["spark.archives", "spark.yarn.dist.archives"])? {
            distribution.ship(source, Kind::Archive, str::to_owned)?;
        }
        match &distribution.main_script {
            Some(main) if distribution.shared.get(&main.link).is_some_and(|other| other != main) => {
                Err(name_taken(main))
            }
            _ => Ok(distribution),
        }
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
        for source in sources(job, &[], [JARS])? {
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
            Source::Hdfs { path, uri, name } if job.is_python() => {
                self.python_main = Some(name.clone());
                self.main_script = Some(Shipped { path, uri, link: name, kind: Kind::File });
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
        for source in sources(job, &job.spec.deps.jars, ["spark.jars", "spark.yarn.dist.jars"])? {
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
        let mut files = sources(job, &job.spec.deps.py_files, ["spark.submit.pyFiles", "spark.yarn.dist.pyFiles"])?;
        if job.is_python() {
            if job.runtime.python_libs.is_empty() {
                return Err(Reason::RuntimeNotFound.because(format!(
                    "Spark {} on YarnCluster {} has no pythonLibs, which PySpark needs.",
                    job.runtime.version, job.profile.name
                )));
            }
            files.splice(..0, sources(job, &job.runtime.python_libs, [])?);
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
            Source::Hdfs { path, uri, name } => Shipped { path, uri, link: link(&name), kind },
        };
        let unpacks =
            [".zip", ".jar", ".tar", ".tar.gz", ".tgz"].iter().any(|end| file.path.to_ascii_lowercase().ends_with(end));
        if kind == Kind::Archive && !unpacks {
            return Err(invalid(format!(
                "YARN cannot unpack {}: it must end in .zip, .jar, .tar, .tar.gz or .tgz.",
                file.path
            )));
        }
        if RESERVED.contains(&file.link.as_str()) || self.shared.get(&file.link).is_some_and(|other| *other != file) {
            return Err(name_taken(&file));
        }
        let location = format!("{{{{PWD}}}}/{}", file.link);
        self.shared.insert(file.link.clone(), file);
        Ok(location)
    }

    pub fn files(&self) -> impl Iterator<Item = &Shipped> {
        self.shared.values().chain(&self.main_script)
    }

    /// The lists from which the ApplicationMaster gives the executors their files.
    pub fn cache(&self, found: &Found, conf_archive: Option<&Shipped>) -> Properties {
        let rows: Vec<_> = (self.shared.values())
            .map(|file| {
                let resource = file.resource(found, Shipped::VISIBILITY);
                let name = format!("{}#{}", file.uri, encode(&file.link));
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
        let conf_archive = conf_archive.map(|archive| ("confArchive", archive.uri.clone()));
        columns.chain(conf_archive).map(|(name, value)| (format!("spark.yarn.cache.{name}"), value)).collect()
    }

    /// Known before the lookups, so that a folder can be set aside first.
    pub fn cache_size_bound(&self) -> usize {
        self.shared.values().map(|file| file.uri.len() + encode(&file.link).len() + 60).sum()
    }
}

/// Takes the settings out of the conf: if they stayed, the driver would fetch the files again.
fn sources<const N: usize>(job: &mut Job, field: &[FileUri], keys: [&str; N]) -> Result<Vec<Source>, Note> {
    let named = field.iter().map(|file| file.0.as_str()).chain(keys.iter().flat_map(|key| job.conf.list(key)));
    let sources = named.map(|text| Source::parse(text, job.profile)).collect();
    for key in keys {
        job.conf.take(key);
    }
    sources
}

fn name_taken(file: &Shipped) -> Note {
    invalid(format!(
        "The name {} is taken in the job's folder. Give {} another by adding #name to it.",
        file.link, file.path
    ))
}
