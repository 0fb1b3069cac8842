//! The operator, installed from its chart. No pod can run here, so the binary runs with the
//! Deployment's arguments, variables and files, and with its ServiceAccount's token, so that it has
//! exactly the chart's permissions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use reqwest::blocking::Client;
use serde_json::Value;

use crate::processes::output;
use crate::{Kerberos, Kubernetes, Processes, ports, progress, repository, until};

pub const NAMESPACE: &str = "yarn-operator";
const RELEASE: &str = "yarn-operator";

/// Where a pod would have its ServiceAccount's token.
const KUBECONFIG: &str = "var/run/kubeconfig";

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

    pub fn chart() -> PathBuf {
        repository().join("deploy/helm/yarn-operator")
    }

    /// Runs a Helm command on the operator's release.
    pub fn helm(&self, command: &[&str]) -> Command {
        let mut helm = self.kubernetes.tool("helm");
        helm.args(command).args([RELEASE, "--namespace", NAMESPACE]);
        helm
    }

    /// Installs or upgrades the chart, with these flags of Helm's and no earlier values.
    pub fn install(&self, flags: &[&str]) -> Result<()> {
        let mut helm = self.helm(&["upgrade", "--install", "--reset-values", "--create-namespace"]);
        if let Some(kerberos) = self.kerberos {
            helm.arg(format!("--set-file=krb5Conf={}", kerberos.file("krb5.conf").display()));
        }
        output(helm.arg(Self::chart()).args(flags))?;

        let deployment = self.kubernetes.get(&format!("/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{RELEASE}"))?;
        let pod = &deployment["spec"]["template"]["spec"];
        fs::write(self.processes.root.join("pod.json"), pod.to_string())?;
        self.mount_volumes(pod)?;
        self.mount_token(pod["serviceAccountName"].as_str().context("the Deployment has no ServiceAccount")?)?;
        until("the CRDs", || self.kubernetes.kubectl(&["get", "yarnclusters,yarnapplications"]).map(drop))
    }

    /// Holds what Kubernetes would mount in the pod.
    pub fn pod_root(&self) -> PathBuf {
        self.processes.root.join("pod")
    }

    fn mount_volumes(&self, pod: &Value) -> Result<()> {
        for mount in items(&pod["containers"][0]["volumeMounts"]) {
            let folder = self.pod_root().join(text(&mount["mountPath"]).trim_start_matches('/'));
            fs::create_dir_all(&folder)?;
            let volume = items(&pod["volumes"]).find(|volume| volume["name"] == mount["name"]).context("no volume")?;
            if let Some(name) = volume["configMap"]["name"].as_str() {
                let config_map = self.kubernetes.get(&format!("/api/v1/namespaces/{NAMESPACE}/configmaps/{name}"))?;
                for (name, content) in config_map["data"].as_object().into_iter().flatten() {
                    fs::write(folder.join(name), text(content))?;
                }
            }
        }
        Ok(())
    }

    fn mount_token(&self, account: &str) -> Result<()> {
        let token =
            self.kubernetes.kubectl(&["create", "token", account, "--namespace", NAMESPACE, "--duration=720h"])?;
        let path = self.pod_root().join(KUBECONFIG);
        fs::create_dir_all(path.with_file_name(""))?;
        self.kubernetes.write_kubeconfig(&path, token.trim())?;
        // With the server's certificate inside it, for a replica that sees only the pod's files.
        let whole =
            output(self.kubernetes.tool("kubectl").env("KUBECONFIG", &path).args(["config", "view", "--flatten"]))?;
        Ok(fs::write(path, whole)?)
    }

    /// Starts a replica, with more flags after the Deployment's, and waits until it is ready.
    pub fn start(&self, name: &str, flags: &[&str]) -> Result<()> {
        self.spawn(name, flags).and_then(|()| self.wait_until_ready(name))
    }

    pub fn spawn(&self, name: &str, flags: &[&str]) -> Result<()> {
        let mut command = self.processes.command(self.bin().join("yarn-operator"));
        command.envs(self.kerberos.iter().flat_map(|kerberos| kerberos.env())).env_remove("KRB5_CONFIG");
        self.spawn_container(name, &mut command, &self.pod_root(), flags)
    }

    /// Starts a replica that has `pod_root` as its root, and is this user there.
    pub fn start_confined(&self, name: &str, user: &str, program: &str) -> Result<()> {
        let mut command = self.processes.command("unshare");
        command.args(["--map-user", user, "--root"]).arg(self.pod_root()).arg(program);
        self.spawn_container(name, &mut command, Path::new("/"), &[]).and_then(|()| self.wait_until_ready(name))
    }

    /// `root` is where the command finds the pod's files.
    fn spawn_container(&self, name: &str, command: &mut Command, root: &Path, flags: &[&str]) -> Result<()> {
        let pod: Value = serde_json::from_slice(&fs::read(self.processes.root.join("pod.json"))?)?;
        let container = &pod["containers"][0];
        // A pod has a network of its own. Here the replicas share one.
        let address = self.address(name)?;
        command.args(items(&container["args"]).map(|argument| text(argument).replace("0.0.0.0:8080", &address)));
        for variable in items(&container["env"]) {
            let value = text(&variable["value"]);
            command.env(text(&variable["name"]), value.strip_prefix('/').map_or(value.into(), |path| root.join(path)));
        }
        command.env("TMPDIR", root.join("tmp")).env("KUBECONFIG", root.join(KUBECONFIG));
        self.processes.spawn(name, command.args(flags).env("NO_PROXY", "localhost,127.0.0.1"))
    }

    fn wait_until_ready(&self, name: &str) -> Result<()> {
        until(name, || self.processes.expect_running(&[name]).and_then(|()| self.admin(name, "/readyz").map(drop)))
    }

    fn address(&self, name: &str) -> Result<String> {
        Ok(format!("127.0.0.1:{}", ports::port(&self.processes.root, name)?))
    }

    pub fn admin(&self, name: &str, path: &str) -> Result<String> {
        // Making a client takes more CPU than a job does, and the benchmark asks often.
        static CLIENT: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| crate::http().build());
        Ok(CLIENT.as_ref()?.get(format!("http://{}{path}", self.address(name)?)).send()?.error_for_status()?.text()?)
    }

    pub fn metric(&self, name: &str, series: &str) -> Result<f64> {
        let text = self.admin(name, "/metrics")?;
        let value =
            text.lines().find_map(|line| line.strip_prefix("yarn_operator_")?.strip_prefix(series)?.strip_prefix(' '));
        Ok(value.with_context(|| format!("no {series} in:\n{text}"))?.parse()?)
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
