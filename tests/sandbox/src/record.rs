//! `cargo sandbox record`: saves real replies as the fixtures of the hermetic tests.

use std::fs;

use anyhow::{Result, ensure};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Map, Value, json};

use crate::{API, NODES, Sandbox, Signal, TENANT, progress, repository, until};

const SCRIPT: &str = "import os, sys, time
from pyspark import SparkContext
context = SparkContext()
while not os.path.exists(sys.argv[1]):
    time.sleep(0.1)
raise ValueError('no rows')
";

/// The rest of the ResourceManager's configuration is large, and is not read.
const SETTINGS: [&str; 5] =
    ["max-completed", "max-attempts", "maximum-allocation", "node-labels.enabled", "filter-entity"];

struct Recorder<'a> {
    sandbox: &'a Sandbox,
    replies: Map<String, Value>,
}

pub fn run(sandbox: &Sandbox) -> Result<()> {
    let version = sandbox.hadoop.get("info", &[])?["clusterInfo"]["hadoopVersion"].take();
    let folder = repository().join(format!("tests/fixtures/hadoop-{}", version.as_str().unwrap_or_default()));
    fs::create_dir_all(&folder)?;
    let mut recorder = Recorder { sandbox, replies: Map::new() };
    recorder.idle_cluster()?;
    recorder.refusals()?;
    fs::write(folder.join("aggregated.tfile"), masked(sandbox, recorder.failing_job()?)?)?;
    recorder.stall()?;
    fs::write(
        folder.join("replies.json"),
        masked(sandbox, format!("{:#}\n", Value::Object(recorder.replies)).into())?,
    )?;
    progress(format!("Recorded {}", folder.display()));
    Ok(())
}

/// Overwrites the recording machine's paths with `x`, keeping every length in a binary file right.
fn masked(sandbox: &Sandbox, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    for path in [std::env::var_os("PATH").unwrap_or_default().into(), crate::cache()?, sandbox.processes.root.clone()] {
        let path = path.as_os_str().as_encoded_bytes();
        while let Some(start) = bytes.windows(path.len().max(1)).position(|window| window == path) {
            bytes[start..start + path.len()].fill(b'x');
        }
    }
    Ok(bytes)
}

impl Recorder<'_> {
    fn save(&mut self, name: &str, request: RequestBuilder) -> Result<()> {
        let reply = request.send()?;
        let (status, body) = (reply.status().as_u16(), reply.text()?);
        self.replies.insert(name.to_owned(), json!({"status": status, "body": body}));
        Ok(())
    }

    fn get(&mut self, name: &str, path: &str) -> Result<()> {
        let request = self.sandbox.hadoop.request(Method::GET, path, TENANT)?;
        self.save(name, request.query(&[("deSelects", "resourceRequests")]))
    }

    fn get_url(&mut self, name: &str, url: &str, accept: &str) -> Result<()> {
        self.save(name, self.sandbox.hadoop.call(Method::GET, url, TENANT)?.header("Accept", accept))
    }

    fn idle_cluster(&mut self) -> Result<()> {
        let hadoop = &self.sandbox.hadoop;
        for (name, path) in [
            ("info", "info"),
            ("no-apps", "apps"),
            ("unknown-app", "apps/application_1_0001"),
            ("scheduler", "scheduler"),
            ("nodes", "nodes"),
            ("labels", "get-node-labels"),
            ("userinfo", "userinfo"),
        ] {
            self.get(name, path)?;
        }
        let active = hadoop.web_address(hadoop.active()?)?;
        for standby in hadoop.resource_managers()?.iter().filter(|url| **url != active) {
            self.get_url("standby-info", &format!("{standby}/ws/v1/cluster/info"), "application/json")?;
            self.get_url("standby-apps", &format!("{standby}/ws/v1/cluster/apps"), "application/json")?;
        }
        self.get_url("conf", &format!("{active}/conf?format=json"), "application/json")?;
        let mut conf: Value = serde_json::from_str(self.replies["conf"]["body"].as_str().unwrap_or_default())?;
        if let Some(properties) = conf["properties"].as_array_mut() {
            properties.retain(|property| SETTINGS.iter().any(|part| property["key"].to_string().contains(part)));
        }
        self.replies["conf"]["body"] = conf.to_string().into();
        self.save("new-application", hadoop.request(Method::POST, "apps/new-application", TENANT)?)
    }

    fn refusals(&mut self) -> Result<()> {
        let hadoop = &self.sandbox.hadoop;
        for (name, path) in [("file", "/ready"), ("missing-file", "/missing"), ("forbidden-file", "/user/reports/x")] {
            self.get_url(
                name,
                &format!("{}/webhdfs/v1{path}?op=GETFILESTATUS", hadoop.webhdfs()?),
                "application/json",
            )?;
        }
        let body = json!({"application-id": "application_1_0002", "queue": "locked", "unmanaged-AM": true, "am-container-spec": {}});
        self.save("forbidden-queue", hadoop.request(Method::POST, "apps", TENANT)?.json(&body))?;

        let waiting = hadoop.submit_bare(json!({"am-container-node-label-expression": "nowhere"}))?;
        self.wait(&waiting, |app| app["diagnostics"].to_string().contains("Details"))?;
        self.get("waiting-app", &format!("apps/{waiting}"))?;
        let kill = |user| {
            anyhow::Ok(
                hadoop.request(Method::PUT, &format!("apps/{waiting}/state"), user)?.json(&json!({"state": "KILLED"})),
            )
        };
        self.save("forbidden-kill", kill("reports")?)?;
        self.save("kill", kill(TENANT)?)
    }

    /// Returns the aggregated logs of its ApplicationMaster's node.
    fn failing_job(&mut self) -> Result<Vec<u8>> {
        let Sandbox { hadoop, kubernetes, processes, .. } = self.sandbox;
        let (signal, collection) =
            (processes.root.join("fail-now"), format!("{API}/namespaces/default/yarnapplications"));
        let spec = json!({"executorNodeLabelExpression": "gpu", "spark": {"script": SCRIPT, "arguments": [signal]}});
        kubernetes.create(&collection, &json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "YarnApplication", "metadata": {"name": "recorded"}, "spec": spec}))?;
        kubernetes.kubectl(&["wait", "yapp/recorded", "--for=jsonpath={.status.progress}=10", "--timeout=3m"])?;
        let id = kubernetes.get(&format!("{collection}/recorded"))?["status"]["applicationId"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        self.get("running-apps", "apps?states=RUNNING")?;
        self.get("attempts", &format!("apps/{id}/appattempts"))?;
        let container =
            hadoop.get(&format!("apps/{id}/appattempts"), &[])?["appAttempts"]["appAttempt"][0]["containerId"].clone();
        let log = format!(
            "{}/ws/v1/node/containers/{}/logs/stderr?size=-600",
            hadoop.web_address(NODES[0])?,
            container.as_str().unwrap_or_default()
        );
        self.get_url("node-log", &log, "*/*")?;

        fs::write(signal, "")?;
        self.wait(&id, |app| app["logAggregationStatus"] == "SUCCEEDED")?;
        self.get("failed-app", &format!("apps/{id}"))?;
        self.get_url(
            "history-app",
            &format!("{}/ws/v1/applicationhistory/apps/{id}", hadoop.web_address("timeline")?),
            "application/json",
        )?;
        let node = hadoop.node_id(NODES[0])?.replace(':', "_");
        let file = hadoop.walk("/tmp/logs")?.into_iter().find(|entry| entry["pathSuffix"] == node).unwrap_or_default();
        self.replies.insert("aggregated-path".to_owned(), json!({"status": 200, "body": file["path"]}));
        hadoop.read(file["path"].as_str().unwrap_or_default())
    }

    fn stall(&mut self) -> Result<()> {
        NODES.iter().try_for_each(|node| self.sandbox.processes.signal(node, Signal::STOP))?;
        let hadoop = &self.sandbox.hadoop;
        // Hadoop 3.5 schedules between heartbeats, and uses a node until that has missed some.
        until("an application that gets no container", || {
            let id = hadoop.submit_bare(json!({"queue": "etl"}))?;
            self.wait(&id, |app| {
                app["diagnostics"].to_string().contains("Application is Activated") || app["runningContainers"] == 1
            })?;
            let is_waiting = hadoop.application(&id)?["runningContainers"] != 1;
            if !is_waiting {
                hadoop.kill_application(&id)?;
            }
            ensure!(is_waiting, "{id} got one");
            Ok(())
        })?;
        self.get("stalled-scheduler", "scheduler")
    }

    fn wait(&self, id: &str, holds: impl Fn(&Value) -> bool) -> Result<()> {
        until(id, || {
            let app = self.sandbox.hadoop.application(id)?;
            ensure!(holds(&app), "it is {app}");
            Ok(())
        })
    }
}
