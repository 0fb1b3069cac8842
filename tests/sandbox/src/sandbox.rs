//! All the parts together.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::processes::MARK;
use crate::{
    API, Build, Hadoop, Kubernetes, NAMESPACE, Operator, Processes, SPARKS, TENANT, Tools, Topology, progress,
    repository,
};

pub struct Sandbox {
    pub processes: Processes,
    pub tools: Tools,
    pub hadoop: Hadoop,
    pub kubernetes: Kubernetes,
}

impl Sandbox {
    /// The replica that `up` starts.
    pub const REPLICA: &str = "operator";

    /// The ConfigMap with the cluster's client files.
    pub const CONFIG_MAP: &str = "hadoop-conf";

    pub fn new(processes: &Processes, tools: Tools) -> Result<Self> {
        let (hadoop, kubernetes) = (Hadoop::attach(processes, &tools)?, Kubernetes::attach(processes, &tools));
        Ok(Self { processes: processes.clone(), tools, hadoop, kubernetes })
    }

    /// The sandbox that this process was started in.
    pub fn attach() -> Result<Self> {
        let root = env::var_os(MARK).context("these tests need real clusters: run them with `cargo sandbox test`")?;
        Self::new(&Processes { root: root.into() }, Tools::installed()?)
    }

    /// Starts everything, with a YarnCluster named `default` for the namespace `default`.
    pub fn up(processes: &Processes, topology: Topology) -> Result<Self> {
        let sandbox = Self::new(processes, Tools::install(processes)?)?;
        sandbox.operator().build(Build::Debug)?;
        sandbox.start_hadoop(topology)?;
        sandbox.start_kubernetes()?;
        Ok(sandbox)
    }

    pub fn start_hadoop(&self, topology: Topology) -> Result<()> {
        progress("Starting ZooKeeper, HDFS, two ResourceManagers and two NodeManagers");
        self.hadoop.up(topology)?;
        progress(format!("Putting Spark {} in HDFS", SPARKS.join(" and ")));
        SPARKS.into_iter().try_for_each(|version| self.hadoop.stage_spark(version))?;
        self.hadoop.stage_probe()
    }

    pub fn start_kubernetes(&self) -> Result<()> {
        progress("Starting etcd, kube-apiserver and kube-controller-manager");
        self.kubernetes.up()?;
        progress("Installing the Helm chart and starting the operator");
        self.operator().install(&[])?;
        let files = format!("--from-file={}", self.hadoop.conf().display());
        self.kubernetes.kubectl(&["create", "configmap", Self::CONFIG_MAP, "--namespace", NAMESPACE, &files])?;
        self.kubernetes.create(&format!("{API}/yarnclusters"), &Self::cluster("default"))?;
        self.operator().start(Self::REPLICA, &[])?;
        self.kubernetes.kubectl(&["wait", "yarncluster/default", "--for=condition=Ready", "--timeout=2m"]).map(drop)
    }

    pub fn operator(&self) -> Operator<'_> {
        Operator { processes: &self.processes, kubernetes: &self.kubernetes }
    }

    /// A YarnCluster for the namespace of the same name.
    pub fn cluster(name: &str) -> Value {
        let runtimes = SPARKS.map(|version| {
            let [jars, pyspark, py4j] =
                ["jars", "pyspark", "py4j"].map(|file| format!("hdfs:///apps/spark/{version}/{file}.zip"));
            json!({"version": version, "archive": jars, "pythonLibs": [pyspark, py4j]})
        });
        json!({
            "apiVersion": "yarnoperator.dev/v1alpha1", "kind": "YarnCluster", "metadata": {"name": name},
            "spec": {"configMapName": Self::CONFIG_MAP, "installationId": name, "sparkRuntimes": runtimes, "tenants": [{"namespaces": [name], "user": TENANT}]},
        })
    }

    pub fn cargo(processes: &Processes) -> Command {
        let mut command = processes.command(env::var_os("CARGO").unwrap_or("cargo".into()));
        // `cargo run` sets these, and build scripts that see them change would all run again.
        let is_about_this_package = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_about_this_package)) {
            command.env_remove(name);
        }
        command.current_dir(repository());
        command
    }
}
