//! The environment of the driver and of the executors.

use std::collections::BTreeMap;

use super::Job;
use super::distribution::Distribution;
use crate::api::{EnvVar, Note};
use crate::hadoop::quoting::{literal, shell_word, value_template};
use crate::launch::files::{INLINE_LIMIT, looks_secret};
use crate::launch::invalid;

const DRIVER_PREFIX: &str = "spark.yarn.appMasterEnv.";
const EXECUTOR_PREFIX: &str = "spark.executorEnv.";

/// The first three decide whose files a job may touch. The NodeManager or bash sets the others.
const RESERVED: [&str; 19] = [
    "SPARK_USER",
    "HADOOP_USER_NAME",
    "HADOOP_PROXY_USER",
    "SPARK_YARN_STAGING_DIR",
    "CONTAINER_ID",
    "NM_HOST",
    "NM_PORT",
    "NM_HTTP_PORT",
    "LOCAL_DIRS",
    "LOG_DIRS",
    "USER",
    "LOGNAME",
    "HOME",
    "PWD",
    "UID",
    "EUID",
    "PPID",
    "SHELLOPTS",
    "BASHOPTS",
];

/// Added to, where any other variable is replaced.
const PATHS: [&str; 2] = ["CLASSPATH", "PYTHONPATH"];

const HADOOP_CLASS_PATH: [&str; 7] = [
    "$HADOOP_CONF_DIR",
    "$HADOOP_COMMON_HOME/share/hadoop/common/*",
    "$HADOOP_COMMON_HOME/share/hadoop/common/lib/*",
    "$HADOOP_HDFS_HOME/share/hadoop/hdfs/*",
    "$HADOOP_HDFS_HOME/share/hadoop/hdfs/lib/*",
    "$HADOOP_YARN_HOME/share/hadoop/yarn/*",
    "$HADOOP_YARN_HOME/share/hadoop/yarn/lib/*",
];

#[derive(Debug, Default)]
pub struct Environment {
    /// Quoted for the launch script, which anyone who may read the logs can see.
    public: BTreeMap<String, String>,
    /// As the driver must get them, from a staged file.
    private: BTreeMap<String, String>,
}

impl Environment {
    pub fn plan(job: &mut Job, distribution: &Distribution, user: &str) -> Result<Self, Note> {
        let fields =
            job.spec.driver.env.iter().chain(&job.spec.executor.container.env).map(|variable| variable.name.as_str());
        let settings = job.conf.under(DRIVER_PREFIX).chain(job.conf.under(EXECUTOR_PREFIX)).map(|(name, _)| name);
        fields.chain(settings).try_for_each(check_name)?;

        let mut environment = Self::default();
        environment.public.insert("PYTHONHASHSEED".into(), "0".into());
        environment.public.insert("SPARK_USER".into(), literal(user));
        environment.add_users_own(job);
        environment.add_paths(job, distribution)?;
        set_executor_variables(job, distribution);
        Ok(environment)
    }

    fn add_users_own(&mut self, job: &Job) {
        let from_conf = job.conf.under(DRIVER_PREFIX).map(|(name, value)| (name, value, value_template(value)));
        let from_fields =
            job.spec.driver.env.iter().map(|EnvVar { name, value }| (name.as_str(), value.as_str(), literal(value)));
        let mut size = 0;
        for (name, value, quoted) in from_conf.chain(from_fields) {
            size += quoted.len();
            let must_expand = PATHS.contains(&name) || quoted != literal(value);
            self.public.remove(name);
            self.private.remove(name);
            if !must_expand && (looks_secret(name) || looks_secret(value) || size > INLINE_LIMIT) {
                self.private.insert(name.to_owned(), value.to_owned());
            } else {
                self.public.insert(name.to_owned(), quoted);
            }
        }
    }

    fn add_paths(&mut self, job: &Job, distribution: &Distribution) -> Result<(), Note> {
        let mut class_path: Vec<_> =
            job.conf.get("spark.driver.extraClassPath").map(str::to_owned).into_iter().collect();
        class_path.extend(["{{PWD}}", "{{PWD}}/__spark_conf__"].map(str::to_owned));
        if job.conf.flag("spark.yarn.user.classpath.first")? {
            class_path.extend_from_slice(&distribution.user_class_path);
        }
        class_path.push("{{PWD}}/__spark_libs__/*".to_owned());
        class_path.extend_from_slice(&distribution.spark_class_path);
        if job.conf.flag("spark.yarn.populateHadoopClasspath")? {
            let configured = job.profile.site.list("yarn.application.classpath");
            class_path.extend(if configured.is_empty() {
                HADOOP_CLASS_PATH.map(str::to_owned).into()
            } else {
                configured
            });
        }
        class_path.push("{{PWD}}/__spark_conf__/__hadoop_conf__".to_owned());
        class_path.extend(job.profile.uses_node_conf.then(|| "{{HADOOP_CONF_DIR}}".to_owned()));

        let quoted = |paths: &[String]| (!paths.is_empty()).then(|| value_template(&paths.join("<CPS>")));
        let [own_class_path, own_python_path] = PATHS.map(|name| self.public.remove(name));
        let parts = [[quoted(&class_path), own_class_path], [own_python_path, quoted(&distribution.python_path)]];
        for (name, parts) in PATHS.into_iter().zip(parts) {
            self.public.extend(join(parts).map(|path| (name.to_owned(), path)));
        }
        Ok(())
    }

    pub fn public(&self, staging_uri: &str) -> BTreeMap<String, String> {
        let mut all = self.public.clone();
        all.insert("SPARK_YARN_STAGING_DIR".into(), literal(staging_uri));
        all
    }

    pub fn private_lines(&self) -> String {
        self.private.iter().map(|(name, value)| format!("export {name}={}\n", shell_word(value))).collect()
    }
}

/// Spark hands each `spark.executorEnv` value to the NodeManager unescaped, and PySpark hands the
/// same text to its workers as it is, so no one spelling suits both. Values that need escaping ride
/// behind an empty variable, as `export CARRIER="" NAME="value"`, and the workers inherit them.
fn set_executor_variables(job: &mut Job, distribution: &Distribution) {
    let is_plain = |value: &str| literal(value) == value && value.trim() == value;
    // Spark also copies the driver's SPARK* variables to the executors, just as unescaped.
    for EnvVar { name, value } in &job.spec.driver.env {
        let key = format!("{EXECUTOR_PREFIX}{name}");
        if name.starts_with("SPARK") && literal(value) != *value && job.conf.get(&key).is_none() {
            job.conf.set(&key, literal(value));
        }
    }
    let mut carried = String::new();
    for EnvVar { name, value } in &job.spec.executor.container.env {
        let key = format!("{EXECUTOR_PREFIX}{name}");
        if is_plain(value) || PATHS.contains(&name.as_str()) {
            job.conf.set(&key, literal(value));
        } else {
            job.conf.take(&key);
            carried += &format!("\" {name}=\"{}\"\"", literal(value));
        }
    }
    if !carried.is_empty() {
        job.conf.set(&format!("{EXECUTOR_PREFIX}YARN_OPERATOR_ENV"), carried);
    }

    let python_path = Some(value_template(&distribution.python_path.join("<CPS>"))).filter(|path| !path.is_empty());
    let node_conf = job.profile.uses_node_conf.then(|| "{{HADOOP_CONF_DIR}}".to_owned());
    for (key, addition) in [("spark.executorEnv.PYTHONPATH", python_path), ("spark.executor.extraClassPath", node_conf)]
    {
        if let Some(path) = join([job.conf.take(key), addition]) {
            job.conf.set(key, path);
        }
    }
}

fn join(parts: [Option<String>; 2]) -> Option<String> {
    parts.into_iter().flatten().reduce(|first, second| format!("{first}<CPS>{second}"))
}

/// A NodeManager writes names into its script with no quoting at all.
fn check_name(name: &str) -> Result<(), Note> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_word || name.bytes().next().is_none_or(|first| first.is_ascii_digit()) {
        return Err(invalid(format!("{name:?} is not a valid name for an environment variable.")));
    }
    if RESERVED.contains(&name) {
        return Err(invalid(format!(
            "The environment variable {name} is set by YARN or the operator, and a job cannot change it."
        )));
    }
    Ok(())
}
