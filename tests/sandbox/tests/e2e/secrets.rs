//! Canaries: each reaches the job by another way, and none may be found anywhere else.

use std::fs;

use sandbox::{NAMESPACE, Sandbox};
use serde_json::{Value, json};

use crate::world::{World, assert_says, condition, eventually, text};

/// Reports what it got and its own UI's pages, holds, and at last puts a secret in its exception.
const SCRIPT: &str = r#"
import json, os, sys, time, urllib.request
from pyspark import SparkContext

context = SparkContext()
conf, hadoop = context.getConf(), context._jsc.hadoopConfiguration()
got = [conf.get("spark.db.login"), conf.get("spark.db.password"), conf.get("spark.cluster.login"), os.environ["LOGIN"],
       hadoop.get("cluster.login"), context.parallelize([1], 1).map(lambda _: open("login.txt").read()).first()]
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
paths = ["/environment/", f"/api/v1/applications/{context.applicationId}/1/environment", "/executors/", "/jobs/"]
pages = [opener.open(context.uiWebUrl + path).read().decode() for path in paths]
with open(sys.argv[1] + ".partial", "w") as out:
    json.dump({"got": got, "pages": pages, "folder": os.getcwd()}, out)
os.rename(sys.argv[1] + ".partial", sys.argv[1] + ".1")
while not os.path.exists(sys.argv[1] + ".go"):
    time.sleep(0.1)
if "--leak" in sys.argv:
    raise ValueError(f"cannot log in with {got}")
"#;

const CANARIES: [&str; 6] =
    ["canary-setting", "canary-literal", "canary-defaults", "canary-variable", "canary-site", "canary-file"];

fn set_up(name: &'static str, arguments: &[&str]) -> (World, Value) {
    let world = World::shared(name);
    let site = fs::read_to_string(world.hadoop.conf().join("hdfs-site.xml")).unwrap();
    let site = site.replace(
        "</configuration>",
        "<property><name>cluster.login</name><value>canary-site</value></property></configuration>",
    );
    world.put_texts(
        "Secret",
        NAMESPACE,
        name,
        json!({"hdfs-site.xml": site, "spark-defaults.conf": "spark.cluster.login canary-defaults"}),
    );
    world.edit_cluster(json!({"secretName": name}));
    let from = |key| json!({"secretKeyRef": {"name": "db", "key": key}});
    let spark = json!({
        "script": SCRIPT, "mainApplicationFile": null, "mainClass": null,
        "sparkConf": {"spark.db.password": "canary-literal", "spark.ui.enabled": true},
        "sparkConfFrom": [{"name": "spark.db.login", "valueFrom": from("setting")}],
        "driver": {"env": [{"name": "LOGIN", "valueFrom": from("variable")}]},
    });
    let spec = world.probe(
        "job",
        arguments,
        json!({"spark": spark, "filesFrom": [{"name": "login.txt", "secretKeyRef": {"name": "db", "key": "file"}}]}),
    );
    (world, spec)
}

fn create_secret(world: &World) {
    world.put_texts(
        "Secret",
        world.name,
        "db",
        json!({"setting": "canary-setting", "variable": "canary-variable", "file": "canary-file"}),
    );
}

#[track_caller]
fn assert_clean(place: &str, text: &str, must_have: &str) {
    assert!(text.contains(must_have), "{place} was not really searched: {text}");
    assert!(!text.contains("canary-"), "{place} has: {}", text.lines().find(|line| line.contains("canary-")).unwrap());
}

fn assert_kubernetes_is_clean(world: &World, status: &Value) {
    assert_clean("the status", &status.to_string(), "application_");
    assert_clean("the Events", &world.kubernetes.kubectl(&["events", "--namespace", world.name]).unwrap(), "Accepted");
    assert_clean("the operator's log", &fs::read_to_string(world.processes.log(Sandbox::REPLICA)).unwrap(), world.name);
}

#[test]
fn secrets_reach_the_job_and_no_status_event_log_script_or_page() {
    let (world, spec) = set_up("canary", &[]);
    let app = world.create("job", spec);
    assert_says(&app.reason("ReferenceNotFound"), "in Secret db");
    create_secret(&world);

    let report = app.report(1);
    assert_eq!(report["got"], json!(CANARIES));
    assert_clean("Spark's UI", &report["pages"].to_string(), "cluster.login");
    assert_clean(
        "the launch script",
        &fs::read_to_string(format!("{}/launch_container.sh", text(&report["folder"]))).unwrap(),
        "ApplicationMaster",
    );
    app.let_go();
    let status = app.phase("Succeeded");
    let id = text(&status["applicationId"]);

    let on_yarn = eventually(
        "log aggregation",
        || world.hadoop.application(id),
        |app| app["logAggregationStatus"] == "SUCCEEDED",
    );
    assert_clean("YARN's report", &on_yarn.to_string(), id);
    let files = world
        .hadoop
        .walk("/tmp/logs")
        .unwrap()
        .into_iter()
        .filter(|entry| entry["type"] == "FILE" && text(&entry["path"]).contains(id));
    let logs: Vec<u8> = files.flat_map(|entry| world.hadoop.read(text(&entry["path"])).unwrap()).collect();
    assert_clean(
        "the containers' logs and scripts",
        &String::from_utf8_lossy(&logs),
        "YarnCoarseGrainedExecutorBackend",
    );
    app.event("Succeeded");
    assert_kubernetes_is_clean(&world, &status);
}

#[test]
fn secrets_that_a_job_prints_are_hidden_in_its_status_even_after_they_were_rotated() {
    let (world, spec) = set_up("printed", &["--leak"]);
    create_secret(&world);
    let app = world.create("job", spec);
    app.report(1);
    world.kubernetes.kubectl(&["delete", "secret", "db", "--namespace", "printed"]).unwrap();
    app.let_go();

    let status = app.phase("Failed");
    assert_eq!(
        condition(&status, "Ready")["message"],
        format!("ValueError: cannot log in with [{}]", ["'[hidden]'"; 6].join(", "))
    );
    app.event("Failed");
    assert_kubernetes_is_clean(&world, &status);
}
