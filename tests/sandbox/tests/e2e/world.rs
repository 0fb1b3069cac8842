//! One test's namespace and YarnCluster in the shared sandbox.

use std::any::Any;
use std::fs;
use std::ops::Deref;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use anyhow::{Result, ensure};
use reqwest::Method;
use sandbox::proxy::{Proxy, Rule};
use sandbox::{API, Hadoop, Hopeless, NAMESPACE, NODES, Sandbox, Signal, until};
use serde_json::{Value, json};

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::attach().unwrap());
static TURN: RwLock<()> = RwLock::new(());

/// Further replicas of the operator that a test may start.
pub const REPLICAS: [&str; 2] = ["replica-a", "replica-b"];

pub const LIVE: (&str, &str) = ("states", "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING");

pub struct World {
    pub name: &'static str,
    is_exclusive: bool,
    _turn: Box<dyn Any>,
}

impl Deref for World {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &SANDBOX
    }
}

impl World {
    pub fn shared(name: &'static str) -> Self {
        Self { name, is_exclusive: false, _turn: Box::new(TURN.read().unwrap_or_else(PoisonError::into_inner)) }
            .set_up()
    }

    /// For a test that disturbs the daemons or the operator. They are restored after it.
    pub fn exclusive(name: &'static str) -> Self {
        Self { name, is_exclusive: true, _turn: Box::new(TURN.write().unwrap_or_else(PoisonError::into_inner)) }
            .set_up()
    }

    fn set_up(self) -> Self {
        self.kubernetes.create("/api/v1/namespaces", &json!({"metadata": {"name": self.name}})).unwrap();
        let mut cluster = self.cluster(self.name);
        cluster["spec"]["pollIntervalMillis"] = 200.into();
        self.kubernetes.create(&format!("{API}/yarnclusters"), &cluster).unwrap();
        self.cluster_condition("Ready", "True");
        self
    }

    pub fn cluster_path(&self) -> String {
        format!("{API}/yarnclusters/{}", self.name)
    }

    /// Returns once the operator has seen the edit.
    pub fn edit_cluster(&self, spec: Value) {
        let generation =
            self.kubernetes.patch(&self.cluster_path(), &json!({"spec": spec})).unwrap()["metadata"]["generation"]
                .take();
        self.cluster_until("the edit", |status| status["observedGeneration"] == generation);
    }

    pub fn cluster_until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || Ok(self.kubernetes.get(&self.cluster_path())?["status"].take()), holds)
    }

    pub fn cluster_condition(&self, kind: &str, value: &str) -> Value {
        self.cluster_until(&format!("{kind}={value}"), |status| condition(status, kind)["status"] == value)
    }

    /// Gives the cluster a ConfigMap of its own: the sandbox's files, each passed through `edit`.
    pub fn use_own_files(&self, edit: impl Fn(&str, String) -> String) {
        let mut files = self.kubernetes.get(&config_map(Sandbox::CONFIG_MAP)).unwrap()["data"].take();
        for (name, text) in files.as_object_mut().unwrap() {
            *text = edit(name, self::text(text).to_owned()).into();
        }
        self.put_texts("ConfigMap", NAMESPACE, self.name, files);
        self.edit_cluster(json!({"configMapName": self.name}));
    }

    pub fn put_texts(&self, kind: &str, namespace: &str, name: &str, texts: Value) {
        let field = if kind == "Secret" { "stringData" } else { "data" };
        let object =
            json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, field: texts});
        self.kubernetes.kubectl_with(&["apply"], &object.to_string()).unwrap();
    }

    pub fn use_no_timeline_server(&self) {
        self.use_own_files(|_, text| {
            text.split_inclusive('\n').filter(|line| !line.contains("timeline-service")).collect()
        });
    }

    /// Puts a proxy with this rule in front of each ResourceManager.
    pub fn use_proxies(&self, rule: Arc<Rule>) -> Vec<Proxy> {
        let proxies: Vec<_> = self
            .hadoop
            .resource_managers()
            .unwrap()
            .iter()
            .map(|url| Proxy::start(url, rule.clone()).unwrap())
            .collect();
        self.edit_cluster(
            json!({"resourceManagers": proxies.iter().map(|proxy| &proxy.server.url).collect::<Vec<_>>()}),
        );
        self.cluster_condition("Ready", "True");
        proxies
    }

    pub fn collection(&self) -> String {
        format!("{API}/namespaces/{}/yarnapplications", self.name)
    }

    pub fn manifest(&self, name: &str, spec: Value) -> Value {
        let spec = with(json!({"clusterName": self.name}), spec);
        json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "YarnApplication", "metadata": {"name": name, "namespace": self.name}, "spec": spec})
    }

    pub fn create(&self, name: &str, spec: Value) -> App<'_> {
        self.kubernetes.create(&self.collection(), &self.manifest(name, spec)).unwrap();
        self.app(name)
    }

    pub fn app(&self, name: &str) -> App<'_> {
        App { world: self, name: name.to_owned() }
    }

    /// The Probe jar, reporting under `name`, with these fields over it.
    pub fn probe(&self, name: &str, arguments: &[&str], fields: Value) -> Value {
        let arguments: Vec<_> =
            [self.report_path(name).as_str()].iter().chain(arguments).map(|text| json!(text)).collect();
        with(
            json!({"spark": {"mainApplicationFile": format!("hdfs://{}", Hadoop::PROBE_JAR), "mainClass": "Probe", "arguments": arguments}}),
            fields,
        )
    }

    /// A job that YARN accepts and never starts.
    pub fn parked(&self, fields: Value) -> Value {
        with(self.probe("parked", &[], json!({"amNodeLabelExpression": "nowhere"})), fields)
    }

    /// A job whose JVM refuses to start, which is the quickest real failure.
    pub fn doomed(&self, fields: Value) -> Value {
        with(
            self.probe("doomed", &[], json!({"spark": {"sparkConf": {"spark.driver.extraJavaOptions": "-Xms9g"}}})),
            fields,
        )
    }

    pub fn report_path(&self, name: &str) -> String {
        format!("{}/{}.{name}", self.processes.root.display(), self.name)
    }

    /// This test's applications on YARN, claims included.
    pub fn on_yarn(&self, query: &[(&str, &str)]) -> Vec<Value> {
        let tag = format!("yarn-operator:{}", self.name);
        until("YARN's list", || self.hadoop.applications(&[query, &[("applicationTags", &tag)]].concat())).unwrap()
    }

    pub fn own_folder(&self) -> String {
        format!("/user/etl/.yarn-operator/{}", self.name)
    }

    pub fn staged(&self) -> Vec<Value> {
        self.hadoop.walk(&format!("{}/runs", self.own_folder())).unwrap()
    }

    pub fn stop_operator(&self) {
        assert!(self.is_exclusive);
        self.processes.end(Sandbox::REPLICA, Signal::TERM).unwrap();
    }

    pub fn start_operator(&self) {
        self.operator().start(Sandbox::REPLICA, &[]).unwrap();
    }

    pub fn port_of(&self, node: &str) -> String {
        self.hadoop.port(&format!("{node}.address")).unwrap().to_string()
    }

    pub fn delete_all(&self) -> Result<()> {
        self.kubernetes.delete(&self.collection())?;
        until("the resources to go", || {
            let left = self.kubernetes.get(&self.collection())?["items"].take();
            ensure!(left == json!([]), "one is {:#}", left[0]);
            Ok(())
        })
    }

    fn tear_down(&self) -> Result<()> {
        if self.is_exclusive {
            for name in
                NODES.into_iter().chain(["rm1", "rm2", "namenode"]).filter(|name| self.processes.pid(name).is_some())
            {
                self.processes.signal(name, Signal::CONT)?;
            }
            self.hadoop.restore()?;
            REPLICAS.iter().try_for_each(|name| self.processes.end(name, Signal::TERM))?;
            if self.processes.pid(Sandbox::REPLICA).is_none() {
                self.operator().start(Sandbox::REPLICA, &[])?;
            }
        }
        if self.kubernetes.exists(&self.cluster_path())? {
            // Its proxies are gone by now, and its settings may be broken.
            let mut spec = with(json!({"auth": {}}), self.cluster(self.name)["spec"].take());
            for key in ["resourceManagers", "webhdfs", "secretName"] {
                spec[key] = Value::Null;
            }
            spec["auth"]["basic"] = Value::Null;
            self.kubernetes.patch(&self.cluster_path(), &json!({"spec": spec}))?;
            self.delete_all()?;
            self.kubernetes.request(Method::DELETE, &self.cluster_path())?.send()?;
        }
        Ok(())
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let result = self.tear_down();
        if !std::thread::panicking() {
            result.unwrap();
        }
    }
}

pub struct App<'a> {
    world: &'a World,
    pub name: String,
}

impl App<'_> {
    pub fn path(&self) -> String {
        format!("{}/{}", self.world.collection(), self.name)
    }

    pub fn get(&self) -> Value {
        self.world.kubernetes.get(&self.path()).unwrap()
    }

    /// The first status that is about the latest spec and satisfies `holds`.
    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let is_current = |app: &Value| app["status"]["observedGeneration"] == app["metadata"]["generation"];
        eventually(
            &format!("{} to show {what}", self.name),
            || {
                Ok(with(
                    self.world.kubernetes.get(&self.path())?,
                    json!({"spec": null, "metadata": {"managedFields": null}}),
                ))
            },
            |app| is_current(app) && holds(&app["status"]),
        )["status"]
            .take()
    }

    /// Gives up at once if the resource finishes in another phase.
    pub fn phase(&self, phase: &str) -> Value {
        let status =
            self.until(phase, |status| status["phase"] == phase || condition(status, "Finished")["status"] == "True");
        assert_eq!(status["phase"], phase, "{status:#}");
        status
    }

    /// The message of the Ready condition, once it has this reason.
    pub fn reason(&self, reason: &str) -> String {
        text(&condition(&self.until(reason, |status| condition(status, "Ready")["reason"] == reason), "Ready")["message"]).to_owned()
    }

    /// The id of the run with this number, once YARN has accepted it.
    pub fn accepted(&self, run: u32) -> String {
        let status = self.until(&format!("run {run} accepted"), |status| {
            status["run"]["number"] == run && status["state"].is_string()
        });
        text(&status["applicationId"]).to_owned()
    }

    pub fn edit(&self, spec: Value) {
        self.world.kubernetes.patch(&self.path(), &json!({"spec": spec})).unwrap();
    }

    pub fn annotate(&self, key: &str, value: &str) {
        self.world.kubernetes.patch(&self.path(), &json!({"metadata": {"annotations": {key: value}}})).unwrap();
    }

    pub fn delete(&self) {
        self.world.kubernetes.delete(&self.path()).unwrap();
    }

    pub fn gone(&self) {
        until(&format!("{} to go", self.name), || {
            ensure!(
                !self.world.kubernetes.exists(&self.path())?,
                "it is {:#}",
                self.world.kubernetes.get(&self.path())?["status"]
            );
            Ok(())
        })
        .unwrap();
    }

    pub fn released(&self) {
        eventually("the finalizer to go", || Ok(self.get()), |app| app["metadata"]["finalizers"].is_null());
    }

    /// What the Probe saw in this attempt.
    pub fn report(&self, attempt: u32) -> Value {
        until(&format!("the report of {}", self.name), || {
            let status = self.get()["status"].take();
            let report = fs::read(format!("{}.{attempt}", self.world.report_path(&self.name)));
            ensure!(
                report.is_ok() || condition(&status, "Finished")["status"] != "True",
                Hopeless(format!("it ended without one: {status:#}"))
            );
            Ok(serde_json::from_slice(&report?)?)
        })
        .unwrap()
    }

    pub fn let_go(&self) {
        fs::write(format!("{}.go", self.world.report_path(&self.name)), "").unwrap();
    }

    /// The Event with this reason, once there is one.
    pub fn event(&self, reason: &str) -> Value {
        let path = format!(
            "/api/v1/namespaces/{}/events?fieldSelector=involvedObject.name={},reason={reason}",
            self.world.name, self.name
        );
        eventually(reason, || Ok(self.world.kubernetes.get(&path)?["items"][0].clone()), Value::is_object)
    }
}

pub fn eventually(what: &str, read: impl Fn() -> Result<Value>, holds: impl Fn(&Value) -> bool) -> Value {
    let probe = || {
        let value = read()?;
        ensure!(holds(&value), "it is {value:#}");
        Ok(value)
    };
    until(what, probe).unwrap()
}

pub fn config_map(name: &str) -> String {
    format!("/api/v1/namespaces/{NAMESPACE}/configmaps/{name}")
}

pub fn condition<'a>(status: &'a Value, kind: &str) -> &'a Value {
    status["conditions"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|condition| condition["type"] == kind)
        .unwrap_or(&Value::Null)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// `base` with `fields` merged into it; a null removes a field.
pub fn with(mut base: Value, fields: Value) -> Value {
    for (key, value) in fields.as_object().unwrap() {
        match (base.as_object_mut().unwrap().remove(key), value) {
            (_, Value::Null) => {}
            (Some(old @ Value::Object(_)), Value::Object(_)) => base[key] = with(old, value.clone()),
            _ => base[key] = value.clone(),
        }
    }
    base
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in: {text}");
}

pub fn is_submission(method: &Method, path: &str) -> bool {
    method == Method::POST && path.ends_with("/cluster/apps")
}
