//! Retries, edits, deadlines, suspension and TTL.

use serde_json::{Value, json};

use crate::world::{LIVE, World, assert_says, condition, text};

fn outcomes(status: &Value) -> Vec<&str> {
    status["history"].as_array().unwrap().iter().map(|run| text(&run["phase"])).collect()
}

#[test]
fn a_failed_job_is_retried_up_to_its_limit_and_then_only_an_edit_to_the_job_runs_it() {
    let world = World::shared("retries");
    let app = world.create("doomed", world.doomed(json!({"restartPolicy": "OnFailure", "backoffLimit": 1})));

    assert_says(text(&app.event("Retrying")["message"]), "Run 2 starts at");
    assert_eq!(outcomes(&app.phase("Failed")), ["Failed", "Failed"]);
    app.edit(json!({"backoffLimit": 5, "restartPolicy": "Always", "activeDeadlineSeconds": 1, "ttlSecondsAfterFinished": 9999}));
    assert_eq!(app.phase("Failed")["run"]["number"], 2);

    app.edit(json!({"amNodeLabelExpression": "nowhere", "restartPolicy": "OnFailure", "activeDeadlineSeconds": null}));
    app.accepted(3);
    assert_eq!(world.on_yarn(&[]).len(), 3);
}

#[test]
fn a_streaming_job_is_ready_while_it_runs_and_comes_back_after_a_kill_from_outside() {
    let world = World::shared("streaming");
    let app = world.create("probe", world.probe("probe", &["--hold"], json!({"restartPolicy": "Always"})));
    assert_eq!(condition(&app.phase("Running"), "Ready")["status"], "True");

    app.edit(json!({"amNodeLabelExpression": "nowhere"}));
    world.hadoop.kill_application(&app.accepted(2)).unwrap();
    let third = app.accepted(3);
    assert_eq!(world.on_yarn(&[LIVE]).len(), 1);

    app.annotate("yarnoperator.dev/kill", &third);
    assert_eq!(outcomes(&app.phase("Killed")), ["Killed"; 3]);
    app.annotate("yarnoperator.dev/rerun", &third);
    app.accepted(4);
    assert_eq!((world.on_yarn(&[]).len(), world.on_yarn(&[LIVE]).len()), (4, 1));
}

#[test]
fn suspending_kills_the_run_and_resuming_spends_no_retry() {
    let world = World::shared("suspend");
    let app = world.create("parked", world.parked(json!({"suspend": true})));
    app.phase("Suspended");
    app.edit(json!({"suspend": false}));
    app.accepted(1);

    app.edit(json!({"suspend": true}));
    app.phase("Suspended");
    assert_eq!(world.on_yarn(&[]).iter().map(|app| &app["state"]).collect::<Vec<_>>(), ["KILLED"]);
    app.edit(json!({"suspend": false}));
    app.accepted(2);
    assert!(app.phase("Accepted")["run"]["retries"].is_null());
}

#[test]
fn deadlines_fail_a_run_for_good_and_leave_nothing_alive() {
    let world = World::shared("deadlines");
    let cases = [
        ("pending", json!({"pendingDeadlineSeconds": 2, "restartPolicy": "OnFailure"}), "pendingDeadlineSeconds (2)"),
        ("active", json!({"activeDeadlineSeconds": 2, "restartPolicy": "Always"}), "activeDeadlineSeconds (2)"),
        ("unsubmitted", json!({"pendingDeadlineSeconds": 3, "queue": "nope"}), "Queue nope does not exist"),
    ];
    for (app, message) in cases.map(|(name, fields, message)| (world.create(name, world.parked(fields)), message)) {
        app.phase("Failed");
        assert_says(&app.reason("DeadlineExceeded"), message);
    }
    assert_eq!(world.on_yarn(&[LIVE]), Vec::<Value>::new());
}

#[test]
fn a_ttl_deletes_a_finished_resource_unless_gitops_would_bring_it_back() {
    let world = World::shared("ttl");
    let spec = world.parked(json!({"queue": "nope", "pendingDeadlineSeconds": 1, "ttlSecondsAfterFinished": 1}));
    let mut tracked = world.manifest("tracked", spec.clone());
    tracked["metadata"]["labels"] = json!({"kustomize.toolkit.fluxcd.io/name": "jobs"});
    world.kubernetes.create(&world.collection(), &tracked).unwrap();
    world.app("tracked").phase("Failed");

    world.create("plain", spec).gone();
    assert_says(
        text(&condition(&world.app("tracked").phase("Failed"), "Retained")["message"]),
        "Flux tracks this resource",
    );
}

#[test]
fn a_live_run_keeps_its_user_and_is_followed_through_a_broken_edit_of_its_cluster() {
    let world = World::shared("tied");
    let app = world.create("parked", world.parked(json!({})));
    let id = app.accepted(1);
    world.edit_cluster(json!({"installationId": "renamed", "tenants": [{"namespaces": ["tied"], "user": "reports"}]}));
    world.use_own_files(|_, text| text.replace("</configuration>", ""));
    assert_says(
        text(&condition(&world.cluster_condition("Ready", "False"), "Ready")["message"]),
        "core-site.xml is not well-formed",
    );
    app.edit(json!({"clusterName": "elsewhere"}));

    app.annotate("yarnoperator.dev/kill", &id);
    assert_eq!(app.phase("Killed")["run"]["number"], 1);
    assert_says(text(&world.hadoop.application(&id).unwrap()["diagnostics"]), "killed by user etl");
}
