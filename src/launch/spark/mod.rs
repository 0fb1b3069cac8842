//! The `spark` workload: what Spark's own client does in cluster mode, less the upload.

mod command;
mod conf;
mod distribution;
mod environment;
mod executor_files;
mod fetch;
mod privacy;
mod program;
mod runtime;
mod sizes;

use command::Command;
use conf::Conf;
use distribution::Distribution;
use environment::{Environment, POPULATE};
pub use executor_files::{CACHE_FILE, ExecutorFiles};
pub use privacy::check_secret_setting;
use program::{Program, Target};
use runtime::Version;

use super::conf_folder::ConfFolder;
use super::draft::{Access, Draft, KEYTAB_FILE, PRIVATE_FILE};
use super::placement::{Placement, Wanted, attempts, place};
use super::supplied::Variable;
use super::variables::refuse_nul;
use super::{Request, invalid, tokens};
use crate::api::{Note, SparkJob, SparkRuntime};
use crate::hadoop::properties;
use crate::hadoop::submission::{LogAggregation, SubmissionContext};

const PROPERTIES_FILE: &str = "__spark_conf__.properties";

const QUEUE: &str = "spark.yarn.queue";
const AM_LABEL: &str = "spark.yarn.am.nodeLabelExpression";
const EXECUTOR_LABEL: &str = "spark.yarn.executor.nodeLabelExpression";
const PRIORITY: &str = "spark.yarn.priority";
const ATTEMPTS: &str = "spark.yarn.maxAppAttempts";
const TAGS: &str = "spark.yarn.tags";
const CATALOG: &str = "spark.sql.catalogImplementation";
const HIVE_SITE: &str = "hive-site.xml";
const FILE_SYSTEMS: &str = "spark.kerberos.access.hadoopFileSystems";

/// A job with its settings merged.
struct Job<'a> {
    spec: &'a SparkJob,
    program: Program<'a>,
    runtime: &'a SparkRuntime,
    folder: &'a ConfFolder,
    version: Version,
    conf: Conf,
    driver_env: Vec<Variable<'a>>,
    executor_env: Vec<Variable<'a>>,
}

pub fn launch<'a>(spec: &'a SparkJob, draft: &mut Draft<'a>) -> Result<(), Note> {
    let (request, mut job) = (draft.request, Job::read(spec, draft)?);
    let placement = place(&job.wanted()?, request.tenancy.tenant, request.survey)?;
    draft.launch.context = job.context(request, &placement)?;
    draft.launch.placement = placement;

    let mut distribution = Distribution::default();
    let target = Target::plan(&mut job, &mut distribution, draft)?;
    privacy::protect(&mut job, &[&target.arguments[..], &spec.arguments].concat(), &mut draft.secrets)?;
    distribution.add_dependencies(&mut job, draft)?;
    if spec.sql.is_some() {
        job.choose_catalog(distribution.has(HIVE_SITE), draft);
    }
    job.log_in(draft)?;
    let fetches = distribution.fetch.plan(&job, draft);
    let environment = Environment::plan(&mut job, &distribution, draft)?;
    let command = Command::plan(&job, target, draft.user())?;

    let private = environment.private_lines() + &command.private_lines();
    draft.launch.steps = command.steps(!private.is_empty(), fetches);
    draft.launch.environment = environment.public;
    if !private.is_empty() {
        draft.write(PRIVATE_FILE, private, true);
    }
    draft.write(PROPERTIES_FILE, properties::write(job.conf.all()), privacy::must_be_staged(&job.conf));
    distribution.finish(&job, draft);

    let launch = &mut draft.launch;
    launch.tags = job.conf.list(TAGS).map(str::to_owned).collect();
    launch.named_file_systems = job.conf.list(FILE_SYSTEMS).map(str::to_owned).collect();
    (launch.viewers, launch.modifiers) = (job.access("spark.ui.view.acls"), job.access("spark.modify.acls"));
    Ok(())
}

impl<'a> Job<'a> {
    fn read(spec: &'a SparkJob, draft: &Draft<'a>) -> Result<Self, Note> {
        let (request, profile) = (draft.request, draft.profile);
        let driver_env = request.supplied.variables(&spec.driver.env)?;
        let executor_env = request.supplied.variables(&spec.executor.container.env)?;
        let sql = spec.sql.iter().flat_map(|sql| sql.variables.iter().flat_map(<[_; 2]>::from).chain(&sql.script));
        let texts = spec.arguments.iter().chain(&spec.script).chain(sql).map(String::as_str);
        refuse_nul(texts.chain(driver_env.iter().chain(&executor_env).map(|variable| variable.value)))?;

        let runtime = runtime::pick(spec.spark_version.as_deref(), profile)?;
        let (folder, version) = (profile.conf_folder(runtime), Version::of(runtime));
        let mut conf = Conf::merge(request, spec, runtime, folder)?;
        sizes::normalize(&mut conf)?;
        if version.is_spark_2() {
            conf.set_default(POPULATE, "true");
            if let Some(file_systems) = conf.get(FILE_SYSTEMS).map(str::to_owned) {
                conf.set("spark.yarn.access.hadoopFileSystems", file_systems);
            }
        }
        Ok(Self {
            spec,
            program: Program::of(spec, profile)?,
            runtime,
            folder,
            version,
            conf,
            driver_env,
            executor_env,
        })
    }

    fn is_python(&self) -> bool {
        self.program.is_python()
    }

    fn wanted(&self) -> Result<Wanted, Note> {
        Ok(Wanted {
            queue: self.conf.choice(QUEUE),
            am_label: self.conf.choice(AM_LABEL),
            executor_label: self.conf.choice(EXECUTOR_LABEL),
            priority: self.conf.number(PRIORITY)?,
            sizes: [
                ("The driver", sizes::driver(&self.conf, self.version)?),
                ("Each executor", sizes::executor(&self.conf, self.version, self.is_python())?),
            ],
        })
    }

    fn access(&self, key: &str) -> Access {
        let names = |suffix: &str| {
            let keys = [format!("spark.admin.acls{suffix}"), format!("{key}{suffix}")];
            keys.iter().flat_map(|key| self.conf.list(key)).map(str::to_owned).collect()
        };
        Access { users: names(""), groups: names(".groups") }
    }

    /// spark-sql would keep its metastore and its tables in its folder, which here goes with the container.
    fn choose_catalog(&mut self, ships_hive_site: bool, draft: &Draft) {
        if ships_hive_site || self.folder.files.contains_key(HIVE_SITE) || self.conf.mentions("hive.metastore.uris") {
            self.conf.set_default(CATALOG, "hive");
        } else if !self.conf.mentions("hive.metastore.warehouse.dir") {
            let warehouse = draft.profile.location(format!("{}/spark-warehouse", draft.profile.home(draft.user())));
            self.conf.set_default("spark.sql.warehouse.dir", &warehouse.uri);
        }
    }

    /// With a keytab, Spark gets and renews every token itself. Without one, it has only the
    /// operator's, which are for HDFS and its key server.
    fn log_in(&mut self, draft: &mut Draft) -> Result<(), Note> {
        if let Some((principal, keytab)) = tokens::own_login(draft)? {
            let prefix = if self.version.is_spark_2() { "spark.yarn" } else { "spark.kerberos" };
            self.conf.set(&format!("{prefix}.principal"), principal);
            self.conf.set(&format!("{prefix}.keytab"), KEYTAB_FILE);
            draft.give_keytab(keytab);
            return Ok(());
        }
        let asks_for_hive = self.conf.get(CATALOG) == Some("hive")
            || self.spec.script.as_ref().is_some_and(|script| script.contains("enableHiveSupport"));
        for (service, is_implied) in
            [("hive", asks_for_hive && self.folder.has_secure_metastore), ("hbase", false), ("kafka", false)]
        {
            let key = format!("spark.security.credentials.{service}.enabled");
            let is_wanted = if self.conf.get(&key).is_some() {
                self.conf.flag(&key)? && (is_implied || self.conf.is_jobs(&key))
            } else {
                is_implied
            };
            if is_wanted && draft.profile.is_secure() {
                return Err(tokens::needs_keytab(
                    service,
                    &format!(", or set {key} to false if it does not use {service}"),
                ));
            }
        }
        Ok(())
    }

    /// Also tells the ApplicationMaster what YARN is told, because it never asks.
    fn context(&mut self, request: &Request, placement: &Placement) -> Result<SubmissionContext, Note> {
        let asked = self.conf.number(ATTEMPTS)?.unwrap_or(1);
        if asked < 1 {
            return Err(invalid(format!("{ATTEMPTS} must be at least 1.")));
        }
        let attempts = attempts(asked, request.survey);
        self.conf.set(ATTEMPTS, attempts);
        if attempts > 1 {
            self.conf.set("spark.hadoop.yarn.resourcemanager.am.max-attempts", attempts);
        }
        self.conf.set(QUEUE, &placement.queue);
        for (key, label) in [(AM_LABEL, &placement.am_label), (EXECUTOR_LABEL, &placement.executor_label)] {
            // Where labels are restricted, even the empty one is written, so that no Java option can supply another.
            if !label.is_empty() || request.tenancy.tenant.node_labels.is_some() {
                self.conf.set(key, label);
            }
        }
        Ok(SubmissionContext {
            application_name: self.conf.get("spark.app.name").unwrap_or_default().to_owned(),
            application_type: self.conf.get("spark.yarn.applicationType").unwrap_or("SPARK").to_owned(),
            max_app_attempts: attempts,
            attempt_failures_validity_interval: self.conf.millis("spark.yarn.am.attemptFailuresValidityInterval")?,
            log_aggregation_context: self.conf.get("spark.yarn.rolledLog.includePattern").map(|pattern| {
                LogAggregation {
                    rolled_log_include_pattern: pattern.to_owned(),
                    rolled_log_exclude_pattern: self.conf.get("spark.yarn.rolledLog.excludePattern").map(str::to_owned),
                }
            }),
            resource: sizes::driver(&self.conf, self.version)?,
            ..SubmissionContext::default()
        })
    }
}
