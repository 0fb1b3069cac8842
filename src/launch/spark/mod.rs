//! The `spark` workload: what Spark's own client does in cluster mode, less the upload.

mod command;
mod conf;
mod distribution;
mod environment;
mod runtime;
mod sizes;

use std::collections::{BTreeMap, BTreeSet};

use command::Command;
use conf::Conf;
use distribution::Distribution;
use environment::Environment;
use runtime::Version;

use super::files::{Found, INLINE_LIMIT, Kind, Shipped, Written, looks_secret};
use super::placement::{Placement, Wanted};
use super::{Profile, invalid};
use crate::api::{Note, SparkJob, SparkRuntime, YarnApplicationSpec};
use crate::hadoop::properties;
use crate::hadoop::quoting::word;
use crate::hadoop::submission::SubmissionContext;
use crate::hadoop::survey::Survey;

const PROPERTIES_FILE: &str = "__spark_conf__.properties";
const CACHE_FILE: &str = "__spark_dist_cache__.properties";
const SCRIPT_FILE: &str = "__script__.py";
const PRIVATE_FILE: &str = "__private__.sh";

const QUEUE: &str = "spark.yarn.queue";
const AM_LABEL: &str = "spark.yarn.am.nodeLabelExpression";
const EXECUTOR_LABEL: &str = "spark.yarn.executor.nodeLabelExpression";
const PRIORITY: &str = "spark.yarn.priority";
const ATTEMPTS: &str = "spark.yarn.maxAppAttempts";
const TAGS: &str = "spark.yarn.tags";

/// A job with its settings merged.
pub(super) struct Job<'a> {
    spec: &'a SparkJob,
    profile: &'a Profile,
    runtime: &'a SparkRuntime,
    version: Version,
    conf: Conf,
}

impl<'a> Job<'a> {
    pub fn read(spec: &'a YarnApplicationSpec, name: &str, profile: &'a Profile) -> Result<Self, Note> {
        let spark = &*spec.spark;
        let envs = spark.driver.env.iter().chain(&spark.executor.container.env).map(|variable| &variable.value);
        if spark.arguments.iter().chain(envs).chain(&spark.script).any(|text| text.contains('\0')) {
            return Err(invalid(
                "An argument, an env value or the script has a NUL character, which no process can be given.",
            ));
        }
        let runtime = runtime::pick(spark.spark_version.as_deref(), profile)?;
        let mut conf = Conf::merge(spec, name, runtime, profile)?;
        sizes::normalize(&mut conf)?;
        Ok(Self { spec: spark, profile, runtime, version: Version::of(runtime), conf })
    }

    fn is_python(&self) -> bool {
        self.spec.main_class.is_none()
    }

    pub fn tags(&self) -> Vec<String> {
        self.conf.list(TAGS).map(str::to_owned).collect()
    }

    pub fn wanted(&self) -> Result<Wanted, Note> {
        Ok(Wanted {
            queue: self.conf.choice(QUEUE),
            am_label: self.conf.choice(AM_LABEL),
            executor_label: self.conf.choice(EXECUTOR_LABEL),
            priority: self.conf.number(PRIORITY)?,
            am_size: sizes::driver(&self.conf, self.version)?,
            executor_size: sizes::executor(&self.conf, self.version, self.is_python())?,
        })
    }

    pub fn launch(mut self, user: &str, placement: &Placement, survey: &Survey) -> Result<SparkLaunch, Note> {
        let context = self.context(placement, survey)?;
        let distribution = Distribution::plan(&mut self)?;
        let environment = Environment::plan(&mut self, &distribution, user)?;
        let command = Command::plan(&self, &distribution)?;
        let conf_archive = self.profile.archive(user).map(|archive| Shipped {
            uri: self.profile.uri(&archive.path),
            path: archive.path,
            link: "__spark_conf__".to_owned(),
            kind: Kind::Archive,
        });

        let file = |name, text: String, is_secret: bool| Written {
            name,
            staged: is_secret || word(&text).len() > INLINE_LIMIT,
            text,
        };
        let mut written = vec![file(PROPERTIES_FILE, properties::write(self.conf.all()), self.conf.has_secrets())];
        written.extend(self.spec.script.clone().map(|script| file(SCRIPT_FILE, script.clone(), looks_secret(&script))));
        let private = environment.private_lines() + &command.private_lines();
        written.extend((!private.is_empty()).then(|| file(PRIVATE_FILE, private, true)));
        let stages_cache = distribution.cache_size_bound() > INLINE_LIMIT;
        Ok(SparkLaunch {
            context,
            conf: self.conf,
            distribution,
            environment,
            command,
            conf_archive,
            written,
            stages_cache,
        })
    }

    /// Also tells the ApplicationMaster what YARN is told, because it never asks.
    fn context(&mut self, placement: &Placement, survey: &Survey) -> Result<SubmissionContext, Note> {
        let asked = self.conf.number(ATTEMPTS)?.unwrap_or(1);
        if asked < 1 {
            return Err(invalid(format!("{ATTEMPTS} must be at least 1.")));
        }
        let attempts = asked.min(survey.settings.max_attempts.unwrap_or(asked)).max(1);
        self.conf.set(ATTEMPTS, attempts);
        if attempts > 1 {
            self.conf.set("spark.hadoop.yarn.resourcemanager.am.max-attempts", attempts);
        }
        self.conf.set(QUEUE, &placement.queue);
        for (key, label) in [(AM_LABEL, &placement.am_label), (EXECUTOR_LABEL, &placement.executor_label)] {
            if !label.is_empty() {
                self.conf.set(key, label);
            }
        }
        Ok(SubmissionContext {
            application_name: self.conf.get("spark.app.name").unwrap_or_default().to_owned(),
            application_type: self.conf.get("spark.yarn.applicationType").unwrap_or("SPARK").to_owned(),
            max_app_attempts: attempts,
            attempt_failures_validity_interval: self.conf.millis("spark.yarn.am.attemptFailuresValidityInterval")?,
            resource: sizes::driver(&self.conf, self.version)?,
            ..SubmissionContext::default()
        })
    }
}

pub(super) struct SparkLaunch {
    /// The fields of the submission that Spark's settings decide.
    pub context: SubmissionContext,
    conf: Conf,
    distribution: Distribution,
    environment: Environment,
    command: Command,
    conf_archive: Option<Shipped>,
    written: Vec<Written>,
    stages_cache: bool,
}

impl SparkLaunch {
    pub fn files(&self) -> impl Iterator<Item = &Shipped> {
        self.distribution.files()
    }

    pub fn conf_archive(&self) -> Option<&Shipped> {
        self.conf_archive.as_ref()
    }

    pub fn stages(&self) -> bool {
        self.stages_cache || self.written.iter().any(|file| file.staged)
    }

    pub fn written(&self, found: &Found) -> Vec<Written> {
        let text = properties::write(&self.distribution.cache(found, self.conf_archive()));
        self.written.iter().cloned().chain([Written { name: CACHE_FILE, text, staged: self.stages_cache }]).collect()
    }

    pub fn command(&self, id: &str) -> Vec<String> {
        self.command.steps(id, self.written.iter().any(|file| file.name == PRIVATE_FILE))
    }

    pub fn environment(&self, staging_uri: &str) -> BTreeMap<String, String> {
        self.environment.public(staging_uri)
    }

    /// Without view access for the operator, YARN blanks the times and hosts in its lists.
    pub fn acls(&self, user: &str, operator: &str) -> BTreeMap<String, String> {
        let acl = |key: &str, own: &[&str]| {
            let names = |suffix: &str| {
                let keys = [format!("spark.admin.acls{suffix}"), format!("{key}{suffix}")];
                keys.iter().flat_map(|key| self.conf.list(key).collect::<Vec<_>>()).collect::<BTreeSet<_>>()
            };
            let (mut users, groups) = (names(""), names(".groups"));
            users.extend(own);
            if users.contains("*") || groups.contains("*") {
                return "*".to_owned();
            }
            [users, groups].map(|names| Vec::from_iter(names).join(",")).join(" ")
        };
        [("VIEW_APP", acl("spark.ui.view.acls", &[user, operator])), ("MODIFY_APP", acl("spark.modify.acls", &[user]))]
            .map(|(access, acl)| (access.to_owned(), acl))
            .into()
    }
}
