//! Fixtures and builders that the tests share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use yarn_operator::api::{Note, ValueSource, YarnApplication, YarnClusterSpec};
use yarn_operator::hadoop::path::FileStatus;
use yarn_operator::hadoop::reply::Reply;
use yarn_operator::hadoop::report::Report;
use yarn_operator::hadoop::scheduler::{LabelsPage, NodesPage, SchedulerPage};
use yarn_operator::hadoop::settings::{ConfPage, Settings};
use yarn_operator::hadoop::site::Files;
use yarn_operator::hadoop::survey::Survey;
use yarn_operator::launch::{self, ClusterFiles, Identity, Listings, Plan, Profile, Request, Supplied, Tenancy};
use yarn_operator::lifecycle::Facts;

pub const HADOOP: &str = "3.4.2";
pub const TAG: &str = "yarn-operator:default:analytics/nightly";

/// What is in HDFS, for patterns.
const FOLDERS: [(&str, &str); 4] = [
    ("/lib", "a.jar b.jar notes.txt v1 v2"),
    ("/lib/v1", "a.jar old.jar"),
    ("/lib/v2", "new.jar x$y.txt"),
    ("/spark/jars", "core.jar sql.jar"),
];

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// A reply that `cargo sandbox record` saved from a real cluster.
pub fn recorded(name: &str) -> Reply {
    static REPLIES: LazyLock<Value> = LazyLock::new(|| recording(HADOOP));
    reply_in(&REPLIES, name)
}

pub fn recording(release: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(&format!("hadoop-{release}/replies.json"))).unwrap()).unwrap()
}

pub fn reply_in(recording: &Value, name: &str) -> Reply {
    let reply = &recording[name];
    Reply {
        status: reply["status"].as_u64().expect(name) as u16,
        location: None,
        cookie: None,
        body: reply["body"].as_str().unwrap().into(),
    }
}

pub fn read<T: DeserializeOwned>(name: &str) -> T {
    recorded(name).json().unwrap()
}

/// The recorded cluster: queues default, etl, ml (default label gpu, priority 5), plain (no
/// labels), narrow, locked and stopped; labels gpu, with one node, and nowhere.
pub fn survey() -> Survey {
    static SURVEY: LazyLock<Survey> = LazyLock::new(|| survey_in(&recording(HADOOP)));
    SURVEY.clone()
}

pub fn survey_in(recording: &Value) -> Survey {
    let reply = |name| reply_in(recording, name);
    let labels = reply("labels").json::<LabelsPage>().unwrap().node_label_info.into_iter().map(|label| label.name);
    let root = reply("scheduler").json::<SchedulerPage>().unwrap().scheduler.scheduler_info;
    let nodes = reply("nodes").json::<NodesPage>().unwrap().nodes.node;
    let settings = Settings::read(&reply("conf").json::<ConfPage>().unwrap().into(), true);
    Survey::new(settings, Some(&root), Some(labels.collect()), Some(&nodes))
}

/// `base` with `fields` merged into it; a null removes a field.
pub fn with(mut base: Value, fields: Value) -> Value {
    json_patch::merge(&mut base, &fields);
    base
}

pub fn manifest(fields: Value) -> Value {
    let spec = with(json!({"spark": {"mainApplicationFile": "hdfs:///apps/etl.jar", "mainClass": "Etl"}}), fields);
    let metadata =
        json!({"name": "nightly", "namespace": "analytics", "uid": "1", "generation": 1, "resourceVersion": "1"});
    json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "YarnApplication", "metadata": metadata, "spec": spec})
}

pub fn app(fields: Value) -> YarnApplication {
    serde_json::from_value(manifest(fields)).unwrap()
}

pub fn cluster_spec(fields: Value) -> Value {
    let runtime = |version: &str| json!({"version": version, "archive": format!("hdfs:///spark/{version}.zip"), "pythonLibs": ["hdfs:///spark/pyspark.zip"]});
    with(
        json!({"sparkRuntimes": [runtime("4.1.2"), runtime("3.5.5")], "tenants": [{"namespaces": ["analytics"], "user": "etl"}]}),
        fields,
    )
}

pub fn site_xml(properties: &[(&str, &str)]) -> String {
    let rows: String = properties
        .iter()
        .map(|(name, value)| format!("<property><name>{name}</name><value>{value}</value></property>"))
        .collect();
    format!("<configuration>{rows}</configuration>")
}

pub fn files(texts: &[(&str, &str)]) -> Files {
    texts.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec())).collect()
}

pub fn profile(fields: Value, spark_defaults: &str) -> Profile {
    profile_with(fields, &[("spark-defaults.conf", spark_defaults)], &[])
}

/// `public` is in the ConfigMap, over a minimal set of site files, and `private` in the Secret.
pub fn profile_with(fields: Value, public: &[(&str, &str)], private: &[(&str, &str)]) -> Profile {
    let spec: YarnClusterSpec =
        serde_json::from_value(with(cluster_spec(fields), json!({"configMapName": "conf"}))).unwrap();
    let (core, yarn) = (site_xml(&[("fs.defaultFS", "hdfs://prod")]), site_xml(&[]));
    let shared = files(&[&[("core-site.xml", &*core), ("yarn-site.xml", &yarn)], public].concat());
    let of_runtime = files(&[("spark-defaults.conf", "spark.from runtime"), ("log4j2.properties", "")]);
    let config_maps = [("conf".to_owned(), shared), ("runtime".to_owned(), of_runtime)].into();
    Profile::new("default", spec, &ClusterFiles { config_maps, private: files(private) }, "yarn-operator").unwrap()
}

/// Plans a job whose namespace has the label `team=data`, and whose Secrets and ConfigMaps have these keys.
pub fn plan(fields: Value, profile: &Profile, survey: &Survey, entries: &[(&str, &[u8])]) -> Result<Plan, Note> {
    let app = app(fields);
    let tenancy = Tenancy::of(&app, &[("team".to_owned(), "data".to_owned())].into(), profile)?;
    let value = |source: ValueSource| {
        Some((entries.iter().find(|(key, _)| *key == source.entry().unwrap().key)?.1.to_vec(), source))
    };
    let values = launch::references(&app.spec, &tenancy)
        .into_iter()
        .filter_map(value)
        .map(|(bytes, source)| (source, bytes))
        .collect();
    let supplied = Supplied { values, salt: String::new() };
    let mut listings = Listings::new();
    loop {
        let request = Request {
            app: &app,
            tenancy: &tenancy,
            supplied: &supplied,
            survey,
            listings: &listings,
            folder: "/runs/f",
        };
        let plan = launch::plan(&request, profile)?;
        if plan.unlisted.is_empty() {
            return Ok(plan);
        }
        for folder in plan.unlisted {
            let names = FOLDERS.iter().filter(|(path, _)| *path == folder.path).flat_map(|(_, names)| names.split(' '));
            let entries = names.map(|name| FileStatus {
                path_suffix: name.to_owned(),
                kind: if name.contains('.') { "FILE" } else { "DIRECTORY" }.into(),
                ..FileStatus::default()
            });
            listings.insert(folder.uri, entries.collect());
        }
    }
}

pub fn facts(epoch: i64, survey: Arc<Survey>) -> Facts {
    let identity = Identity {
        user: "etl".into(),
        tenants_users: vec!["etl".into(), "reports".into()],
        installation: "default".into(),
        tag: TAG.into(),
        runs_folder: "/runs".into(),
    };
    Facts {
        epoch,
        since: start_of_time(),
        servers: ["rm".to_owned()].into(),
        poll_interval: SignedDuration::from_millis(500),
        survey,
        is_survey_inherited: false,
        stall: None,
        closed: None,
        identity: Ok(identity),
    }
}

pub fn report(id: &str, state: &str, final_status: &str) -> Report {
    let [id, state, final_status] = [id, state, final_status].map(str::to_owned);
    Report {
        id,
        state,
        final_status,
        user: "etl".into(),
        application_tags: TAG.into(),
        diagnostics: "Said by YARN.".into(),
        ..Report::default()
    }
}

pub fn start_of_time() -> Timestamp {
    "2027-01-01T00:00:00Z".parse().unwrap()
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in: {text}");
}

#[track_caller]
pub fn assert_note(note: &Note, reason: &str, expected: &str) {
    assert_eq!(format!("{:?}", note.reason), reason, "{note}");
    assert_says(&note.message, expected);
}
