//! Backups and Git drop the status, or restore it under a new UID.

use reqwest::Method;
use serde_json::{Value, json};

use crate::world::{App, LIVE, World, assert_says};

/// As the loss of a Kubernetes cluster would: the application is left running.
fn lose(app: &App) {
    app.edit(json!({"deletionPolicy": "Orphan"}));
    app.delete();
    app.gone();
}

#[test]
fn a_resource_recreated_without_status_follows_its_live_application() {
    let world = World::shared("recreated");
    let spec = world.probe("probe", &["--hold"], json!({"spark": {"sparkConf": {"spark.db.password": "x"}}}));
    let app = world.create("probe", spec.clone());
    let id = app.accepted(1);
    lose(&app);

    let app = world.create("probe", spec);
    assert_eq!(app.phase("Running")["applicationId"], id);
    app.let_go();
    app.phase("Succeeded");
    app.released();
    assert_eq!((world.on_yarn(&[]).len(), world.staged()), (1, Vec::new()));
}

#[test]
fn another_job_under_the_same_name_waits_for_the_live_one() {
    let world = World::shared("other-job");
    let app = world.create("parked", world.parked(json!({})));
    let old = app.accepted(1);
    lose(&app);

    let app = world.create("parked", world.parked(json!({"queue": "etl"})));
    assert_says(&app.reason("AnotherApplicationLive"), &old);
    assert_eq!(world.on_yarn(&[]).len(), 1);
    world.hadoop.kill_application(&old).unwrap();
    assert_ne!(app.accepted(1), old);
}

#[test]
fn resources_restored_with_their_status_into_a_suspended_cluster_carry_on() {
    let world = World::shared("restored");
    let apps = ["live", "ended"].map(|name| world.create(name, world.parked(json!({}))));
    let ids = apps.each_ref().map(|app| app.accepted(1));
    apps[1].annotate("yarnoperator.dev/kill", &ids[1]);
    let backup = [apps[0].phase("Accepted"), apps[1].phase("Killed")];
    apps.iter().for_each(lose);

    world.edit_cluster(json!({"suspend": true}));
    for (app, status) in apps.iter().zip(&backup) {
        world.create(&app.name, world.parked(json!({}))).until("a first status", Value::is_object);
        let request = world.kubernetes.request(Method::PATCH, &format!("{}/status", app.path())).unwrap();
        let patch = json!([{"op": "replace", "path": "/status", "value": status}]);
        request
            .header("Content-Type", "application/json-patch+json")
            .body(patch.to_string())
            .send()
            .unwrap()
            .error_for_status()
            .unwrap();
    }
    world.edit_cluster(json!({"suspend": false}));

    world.hadoop.kill_application(&ids[0]).unwrap();
    assert_eq!(apps.each_ref().map(|app| app.phase("Killed")["applicationId"].take()), ids);
    assert_eq!((world.on_yarn(&[]).len(), world.on_yarn(&[LIVE]).len()), (2, 0));
}
