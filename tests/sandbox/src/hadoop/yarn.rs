//! The sandbox's own access to YARN, as its administrator. It shares no code with the operator's,
//! so that it can judge it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use super::{ADMIN, Hadoop, NODES, RESOURCE_MANAGERS, TENANT};
use crate::{Signal, until};

impl Hadoop {
    pub fn resource_managers(&self) -> Result<Vec<String>> {
        RESOURCE_MANAGERS.iter().map(|name| self.web_address(name)).collect()
    }

    pub fn web_address(&self, daemon: &str) -> Result<String> {
        self.web(&format!("{daemon}.webapp{}.address", if self.topology.kerberos { ".https" } else { "" }))
    }

    /// YARN's id for one of the [`NODES`].
    pub fn node_id(&self, node: &str) -> Result<String> {
        self.address(&format!("{node}.address"))
    }

    pub(crate) fn role(&self, name: &str) -> Result<Value> {
        let request = self
            .call(Method::GET, &format!("{}/ws/v1/cluster/info", self.web_address(name)?), ADMIN)?
            .header("Accept", "application/json")
            .timeout(Duration::from_secs(2));
        Ok(request.send()?.json::<Value>()?["clusterInfo"]["haState"].take())
    }

    /// The name of the active ResourceManager, once there is one.
    pub fn active(&self) -> Result<&'static str> {
        until("an active ResourceManager", || {
            RESOURCE_MANAGERS
                .into_iter()
                .find(|name| self.role(name).is_ok_and(|role| role == "ACTIVE"))
                .context("none is")
        })
    }

    /// Kills the active ResourceManager, and returns its name.
    pub fn kill_active(&self) -> Result<&'static str> {
        let name = self.active()?;
        self.processes.end(name, Signal::KILL).map(|()| name)
    }

    /// Starts any ResourceManager that is down, and waits until the cluster is whole.
    pub fn restore(&self) -> Result<()> {
        self.active()?;
        for name in RESOURCE_MANAGERS {
            if self.processes.pid(name).is_none() {
                self.start(name)?;
            }
            until(name, || {
                self.processes.expect_running(&[name])?;
                let role = self.role(name)?;
                ensure!(role == "ACTIVE" || role == "STANDBY", "it is {role}");
                Ok(())
            })?;
        }
        self.wait_for_nodes()
    }

    pub fn request(&self, method: Method, path: &str, user: &str) -> Result<RequestBuilder> {
        let url = format!("{}/ws/v1/cluster/{path}", self.web_address(self.active()?)?);
        Ok(self.call(method, &url, user)?.header("Accept", "application/json"))
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        Ok(self.request(Method::GET, path, ADMIN)?.query(query).send()?.error_for_status()?.json()?)
    }

    pub fn application(&self, id: &str) -> Result<Value> {
        Ok(self.get(&format!("apps/{id}"), &[])?["app"].take())
    }

    pub fn applications(&self, query: &[(&str, &str)]) -> Result<Vec<Value>> {
        let mut list = self.get("apps", &[query, &[("deSelects", "resourceRequests")]].concat())?;
        Ok(list["apps"]["app"].as_array_mut().map(std::mem::take).unwrap_or_default())
    }

    pub fn kill_application(&self, id: &str) -> Result<()> {
        let request = self.request(Method::PUT, &format!("apps/{id}/state"), ADMIN)?;
        Ok(request.json(&json!({"state": "KILLED"})).send()?.error_for_status().map(drop)?)
    }

    /// Submits an application that runs nothing, with these fields over a minimal body.
    pub fn submit_bare(&self, fields: Value) -> Result<String> {
        let new: Value =
            self.request(Method::POST, "apps/new-application", TENANT)?.send()?.error_for_status()?.json()?;
        let id = new["application-id"].as_str().context("no id")?;
        let mut body = json!({
            "application-id": id, "application-name": "bare", "priority": 0, "max-app-attempts": 1,
            "resource": {"memory": 128, "vCores": 1}, "am-container-spec": {"commands": {"command": "true"}},
        });
        for (key, value) in fields.as_object().into_iter().flatten() {
            body[key] = value.clone();
        }
        self.request(Method::POST, "apps", TENANT)?.json(&body).send()?.error_for_status()?;
        Ok(id.to_owned())
    }

    pub(super) fn label_nodes(&self) -> Result<()> {
        let labels = ["gpu", "nowhere"]
            .map(|name| format!("<nodeLabelInfo><name>{name}</name><exclusivity>true</exclusivity></nodeLabelInfo>"));
        let request = self.request(Method::POST, "add-node-labels", ADMIN)?.header("Content-Type", "application/xml");
        request.body(format!("<nodeLabelsInfo>{}</nodeLabelsInfo>", labels.concat())).send()?.error_for_status()?;
        let request =
            self.request(Method::POST, &format!("nodes/{}/replace-labels", self.node_id(NODES[1])?), ADMIN)?;
        Ok(request.query(&[("labels", "gpu")]).send()?.error_for_status().map(drop)?)
    }
}
