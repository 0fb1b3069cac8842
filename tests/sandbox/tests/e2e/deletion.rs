//! Nothing outlives its resource, unless the user asked for that.

use std::sync::Arc;

use reqwest::Method;
use sandbox::proxy::Fate;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::world::{LIVE, World, assert_says, condition, eventually, is_submission, text, with};

fn with_a_password() -> Value {
    json!({"spark": {"sparkConf": {"spark.db.password": "x"}}})
}

#[test]
fn deleting_a_running_job_kills_it_before_the_resource_goes() {
    let world = World::shared("delete");
    let app = world.create("probe", world.probe("probe", &["--hold"], with_a_password()));
    let container = format!("CONTAINER_ID={}", text(&app.report(1)["driver"]["env"]["CONTAINER_ID"]));
    let id = app.accepted(1);
    assert!(!world.staged().is_empty() && !world.processes.with_variable(&container).is_empty());

    world.kubernetes.kubectl(&["delete", "yapp", "probe", "--namespace", "delete", "--timeout=2m"]).unwrap();

    let on_yarn = world.hadoop.application(&id).unwrap();
    assert_eq!(on_yarn["state"], "KILLED");
    assert_says(text(&on_yarn["diagnostics"]), "because the resource was deleted");
    assert_eq!(world.staged(), Vec::<Value>::new());
    eventually(
        "the driver to exit",
        || Ok(json!(world.processes.with_variable(&container))),
        |pids| *pids == json!([]),
    );
}

#[test]
fn a_post_that_arrives_after_the_deletion_starts_nothing() {
    let world = World::shared("late-post");
    let release = Arc::new(Notify::new());
    let held = release.clone();
    let proxies = world.use_proxies(Arc::new(move |method, path, body| {
        let is_job = is_submission(method, path) && String::from_utf8_lossy(body).contains("ApplicationMaster");
        if is_job { Fate::DeliverLate(held.clone()) } else { Fate::Deliver }
    }));
    let app = world.create("probe", world.probe("probe", &[], json!({})));
    app.until("a lost post", |status| condition(status, "Ready")["message"].to_string().contains("has not confirmed"));
    app.delete();
    app.gone();

    release.notify_one();
    eventually(
        "the late post",
        || Ok(proxies.iter().flat_map(|proxy| proxy.late_answers()).collect()),
        |answers| *answers == json!([202]),
    );
    let [claim] = &world.on_yarn(&[])[..] else { panic!("not exactly one application") };
    assert_eq!([&claim["state"], &claim["unmanagedApplication"]], [&json!("KILLED"), &json!(true)]);
}

#[test]
fn a_whole_namespace_can_go_at_once_and_its_cluster_outlasts_its_runs() {
    let world = World::shared("namespace");
    let live: Vec<_> =
        (0..5).map(|index| world.create(&format!("live-{index}"), world.parked(with_a_password()))).collect();
    let never = world.create("never", world.parked(json!({"spark": {"deps": {"files": ["hdfs:///missing"]}}})));
    never.reason("FileNotFound");
    live.iter().for_each(|app| drop(app.accepted(1)));

    world.kubernetes.delete(&world.cluster_path()).unwrap();
    never.reason("ClusterDeleting");
    world.cluster_condition("Ready", "False");
    world.kubernetes.kubectl(&["delete", "namespace", "namespace", "--timeout=3m"]).unwrap();

    assert_eq!(world.on_yarn(&[]).iter().map(|app| &app["state"]).collect::<Vec<_>>(), ["KILLED"; 5]);
    assert_eq!(world.staged(), Vec::<Value>::new());
    eventually(
        "the cluster to go",
        || Ok(world.kubernetes.exists(&world.cluster_path())?.into()),
        |exists| *exists == false,
    );
}

#[test]
fn orphan_is_the_way_out_when_the_cluster_is_gone_for_good() {
    let world = World::shared("gone");
    let app = world.create("parked", world.parked(json!({})));
    let id = app.accepted(1);
    let unused = format!("http://127.0.0.1:{}", world.hadoop.port("nothing").unwrap());
    world.edit_cluster(json!({"resourceManagers": [unused]}));

    app.delete();
    app.phase("Stopping");
    assert_says(&app.reason("ClusterUnreachable"), "set spec.deletionPolicy to Orphan");
    app.edit(json!({"deletionPolicy": "Orphan"}));
    app.gone();

    assert_eq!(world.on_yarn(&[LIVE]).len(), 1);
    world.hadoop.kill_application(&id).unwrap();
}

#[test]
fn old_archives_and_folders_are_swept_once_no_live_application_needs_them() {
    let world = World::shared("sweep");
    let orphan = world.create("orphan", world.parked(with(with_a_password(), json!({"deletionPolicy": "Orphan"}))));
    let id = orphan.accepted(1);
    orphan.delete();
    orphan.gone();
    let folder = world.own_folder();
    world.hadoop.put(&format!("{folder}/conf/0.zip"), "outdated").unwrap();
    world.hadoop.put(&format!("{folder}/runs/0/left"), "by a crash").unwrap();
    let paths = || Ok(world.hadoop.walk(&folder)?.iter().map(|entry| entry["path"].clone()).collect::<Value>());
    for path in paths().unwrap().as_array().unwrap() {
        world.hadoop.dfs(Method::PUT, text(path), "SETOWNER", &[("owner", "etl")]).unwrap().error_for_status().unwrap();
        world
            .hadoop
            .dfs(Method::PUT, text(path), "SETTIMES", &[("modificationtime", "1000")])
            .unwrap()
            .error_for_status()
            .unwrap();
    }

    // New settings start a new monitor, and with it a sweep.
    world.use_own_files(|name, text| if name.ends_with(".xml") { format!("{text}<!-- edited -->") } else { text });
    let left = eventually("the sweep", paths, |paths| {
        !paths.to_string().contains("/0.zip") && !paths.to_string().contains("/runs/0\"")
    });
    assert_eq!(left.as_array().unwrap().len(), 5, "the orphan's archive, folder and file, in two folders: {left}");

    world.hadoop.kill_application(&id).unwrap();
    eventually("the kill", || world.hadoop.application(&id), |app| app["state"] == "KILLED");
    world.edit_cluster(json!({"stallAfterSeconds": 100}));
    eventually("the second sweep", paths, |paths| {
        *paths == json!([format!("{folder}/conf"), format!("{folder}/runs")])
    });
}
