//! The active ResourceManager dies or hangs, and each run is still one application with its true result.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sandbox::proxy::Fate;
use sandbox::{Sandbox, Signal};
use serde_json::json;

use crate::world::{World, assert_says, condition, eventually, is_submission, text};

#[test]
fn a_failover_during_submission_leaves_one_application() {
    let world = World::exclusive("submitting");
    let posts = Arc::new(AtomicUsize::new(0));
    let counted = posts.clone();
    // The first post finds its ResourceManager dead. The second arrives, and its reply is lost.
    let _proxies = world.use_proxies(Arc::new(move |method, path, _| {
        match is_submission(method, path).then(|| counted.fetch_add(1, Ordering::SeqCst)) {
            Some(0) => Sandbox::attach().unwrap().hadoop.kill_active().map(|_| Fate::Deliver).unwrap(),
            Some(_) => Fate::LoseReply,
            None => Fate::Deliver,
        }
    }));
    let app = world.create("probe", world.probe("probe", &[], json!({})));
    let first_id = app.until("an id", |status| status["applicationId"].is_string())["applicationId"].take();

    let status = app.phase("Succeeded");
    assert_eq!([&status["applicationId"], &status["run"]["submission"]["posts"]], [&first_id, &json!(2)]);
    assert_eq!((world.on_yarn(&[]).len(), posts.load(Ordering::SeqCst)), (1, 2));
}

#[test]
fn a_failover_during_two_runs_leaves_each_with_its_own_result() {
    let world = World::exclusive("running");
    let good = world.create("good", world.probe("good", &["--hold"], json!({})));
    let bad = world.create("bad", world.probe("bad", &["--hold", "--fail"], json!({})));
    let ids = [&good, &bad].map(|app| (app.report(1), app.accepted(1)).1);

    let killed = world.hadoop.kill_active().unwrap();
    // Both end while no ResourceManager is active.
    good.let_go();
    bad.let_go();

    let statuses = [good.phase("Succeeded"), bad.phase("Failed")];
    assert_eq!(
        statuses.each_ref().map(|status| (text(&status["applicationId"]), status["attempt"].as_i64())),
        ids.each_ref().map(|id| (id.as_str(), Some(1)))
    );
    assert_eq!(world.on_yarn(&[]).len(), 2);
    let (active, cluster) = (world.hadoop.active().unwrap(), world.cluster_condition("Ready", "True"));
    assert_ne!(active, killed);
    assert_eq!(cluster["activeResourceManager"], world.hadoop.web_address(active).unwrap());
    assert_eq!(
        [&cluster["hadoopVersion"], &condition(&cluster, "Recoverable")["status"]],
        [&world.hadoop.topology.hadoop, "True"]
    );
}

#[test]
fn one_that_hangs_is_left_and_with_none_active_a_run_waits_and_says_so() {
    let world = World::exclusive("outage");
    let app = world.create("parked", world.parked(json!({})));
    let id = app.accepted(1);

    let frozen = world.hadoop.active().unwrap();
    world.processes.signal(frozen, Signal::STOP).unwrap();
    let other = world.hadoop.web_address(if frozen == "rm1" { "rm2" } else { "rm1" }).unwrap();
    world.cluster_until("the other to be active", |status| status["activeResourceManager"] == other);
    let killed = world.hadoop.kill_active().unwrap();

    let message = app.reason("ClusterUnreachable");
    assert_says(&message, "YarnCluster outage is unreachable");
    assert_eq!(app.phase("Accepted")["applicationId"], id);
    app.delete();
    assert_says(text(&condition(&app.phase("Stopping"), "Ready")["message"]), "The kill is not confirmed");
    assert!(world.cluster_condition("Ready", "False")["activeResourceManager"].is_null());

    world.processes.end(frozen, Signal::KILL).unwrap();
    world.hadoop.start(killed).unwrap();
    app.gone();
    assert_eq!(world.on_yarn(&[]).iter().map(|app| &app["state"]).collect::<Vec<_>>(), ["KILLED"]);
}

#[test]
fn a_driver_killed_after_a_failover_gets_its_second_attempt() {
    let world = World::exclusive("attempts");
    let app = world.create("probe", world.probe("probe", &["--hold"], json!({"maxAppAttempts": 2})));
    let container = format!("CONTAINER_ID={}", text(&app.report(1)["driver"]["env"]["CONTAINER_ID"]));
    world.hadoop.kill_active().unwrap();
    let id = app.accepted(1);
    eventually("the driver to reconnect", || world.hadoop.application(&id), |app| app["state"] == "RUNNING");

    for pid in world.processes.with_variable(&container) {
        // The shell around the driver goes by itself once the driver has.
        let _ = world.processes.signal_pid(pid, Signal::KILL);
    }
    app.report(2);
    assert_eq!(app.until("attempt 2", |status| status["attempt"] == 2)["phase"], "Running");
    app.let_go();

    let status = app.phase("Succeeded");
    assert_eq!([&status["applicationId"], &status["history"][0]["phase"]], [&id, "Succeeded"]);
    assert_eq!(world.on_yarn(&[]).len(), 1);
}
