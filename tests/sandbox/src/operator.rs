//! The operator, installed from its chart. No pod can run here, so the binary runs with the
//! Deployment's arguments and its ServiceAccount's token, and has exactly the chart's permissions.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::processes::output;
use crate::{Kerberos, Kubernetes, Processes, ports, progress, repository, until};

pub const NAMESPACE: &str = "yarn-operator";
const RELEASE: &str = "yarn-operator";

#[derive(Clone, Copy, Debug)]
pub enum Build {
    Debug,
    Release,
}

pub struct Operator<'a> {
    pub(crate) processes: &'a Processes,
    pub(crate) kubernetes: &'a Kubernetes,
    pub(crate) kerberos: Option<&'a Kerberos>,
}

impl Operator<'_> {
    /// Holds both binaries, kubectl and helm.
    pub fn bin(&self) -> PathBuf {
        self.processes.root.join("bin")
    }

    pub fn build(&self, build: Build) -> Result<()> {
        progress("Building the operator");
        let mut cargo = crate::Sandbox::cargo(self.processes);
        cargo.args(["build", "--bins", "--message-format=json-render-diagnostics"]).stderr(Stdio::inherit());
        // The whole workspace has the features of the sandbox's own build, so little is built again.
        let messages = output(cargo.arg(if matches!(build, Build::Release) { "--release" } else { "--workspace" }))?;
        fs::create_dir_all(self.bin())?;
        for name in ["kubectl", "helm"] {
            std::os::unix::fs::symlink(self.kubernetes.tool(name).get_program(), self.bin().join(name))?;
        }
        for message in messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            if let (Some(path), Some(name)) = (message["executable"].as_str(), message["target"]["name"].as_str()) {
                fs::copy(path, self.bin().join(name))?;
            }
        }
        Ok(())
    }

    /// Installs or upgrades the chart, with these `--set` values.
    pub fn install(&self, values: &[&str]) -> Result<()> {
        let mut helm = self.kubernetes.tool("helm");
        helm.args(["upgrade", "--install", RELEASE]).arg(repository().join("deploy/helm/yarn-operator"));
        output(
            helm.args(["--namespace", NAMESPACE, "--create-namespace"])
                .args(values.iter().flat_map(|value| ["--set", value])),
        )?;

        let deployment = self.kubernetes.get(&format!("/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{RELEASE}"))?;
        let pod = &deployment["spec"]["template"]["spec"];
        fs::write(self.processes.root.join("pod.json"), pod.to_string())?;
        let account = pod["serviceAccountName"].as_str().context("the Deployment has no ServiceAccount")?;
        let token =
            self.kubernetes.kubectl(&["create", "token", account, "--namespace", NAMESPACE, "--duration=720h"])?;
        self.kubernetes.write_kubeconfig(&self.kubeconfig(), token.trim())?;
        until("the CRDs", || self.kubernetes.kubectl(&["get", "yarnclusters,yarnapplications"]).map(drop))
    }

    /// Starts a replica, with more flags after the Deployment's, and waits until it is ready.
    pub fn start(&self, name: &str, flags: &[&str]) -> Result<()> {
        self.spawn(name, flags)?;
        until(name, || self.processes.expect_running(&[name]).and_then(|()| self.admin(name, "/readyz").map(drop)))
    }

    pub fn spawn(&self, name: &str, flags: &[&str]) -> Result<()> {
        let pod: Value = serde_json::from_slice(&fs::read(self.processes.root.join("pod.json"))?)?;
        let items = |key: &str| pod["containers"][0][key].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        // A pod has a network of its own. Here the replicas share one.
        let address = self.address(name)?;
        let mut command = self.processes.command(self.bin().join("yarn-operator"));
        command.args(items("args").map(|argument| text(argument).replace("0.0.0.0:8080", &address))).args(flags);
        command.envs(items("env").map(|variable| (text(&variable["name"]), text(&variable["value"]))));
        command.env("TMPDIR", &self.processes.root).envs(self.kerberos.iter().flat_map(|kerberos| kerberos.env()));
        self.processes.spawn(name, command.env("KUBECONFIG", self.kubeconfig()).env("NO_PROXY", "localhost,127.0.0.1"))
    }

    fn kubeconfig(&self) -> PathBuf {
        self.processes.root.join("operator.kubeconfig")
    }

    fn address(&self, name: &str) -> Result<String> {
        Ok(format!("127.0.0.1:{}", ports::port(&self.processes.root, name)?))
    }

    pub fn admin(&self, name: &str, path: &str) -> Result<String> {
        Ok(crate::http()
            .build()?
            .get(format!("http://{}{path}", self.address(name)?))
            .send()?
            .error_for_status()?
            .text()?)
    }

    pub fn metric(&self, name: &str, series: &str) -> Result<f64> {
        let text = self.admin(name, "/metrics")?;
        let value =
            text.lines().find_map(|line| line.strip_prefix("yarn_operator_")?.strip_prefix(series)?.strip_prefix(' '));
        Ok(value.with_context(|| format!("no {series} in:\n{text}"))?.parse()?)
    }
}
