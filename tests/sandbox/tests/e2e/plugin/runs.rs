//! The commands that show or steer a resource.

use sandbox::API;
use serde_json::{Value, json};

use super::Shell;
use crate::world::{World, assert_says, eventually, text};

#[test]
fn a_waiting_job_is_explained_held_killed_and_run_again() {
    let world = World::shared("plugin-steer");
    let (shell, app) = (Shell::new(&world), world.create("parked", world.parked(json!({"queue": "etl"}))));
    let id = app.accepted(1);
    app.reason("NoLiveNodes");
    let status = shell.ok("kubectl yarn status parked");
    for fact in [&id, "NoLiveNodes: ", "Add a node with the label", "nodes labelled nowhere", "Accepted"] {
        assert_says(&status, fact);
    }
    let on_terminal = shell.on_terminal("kubectl yarn status parked");
    assert_eq!([&status, &on_terminal].map(|text| text.contains("\x1b[33mAccepted")), [false, true]);
    let rows = shell.json("kubectl yarn queues --yarn-cluster plugin-steer -o json");
    let row = rows.as_array().unwrap().iter().find(|row| row["queue"] == "root.etl" && row["label"] == "gpu").unwrap();
    assert_eq!(row["maximumMiB"], 8192);
    assert_says(&shell.ok("kubectl yarn queues --yarn-cluster plugin-steer"), "GUARANTEED");

    shell.ok("kubectl yarn completion kubectl > kubectl_complete-yarn; chmod +x kubectl_complete-yarn");
    assert_eq!(shell.ok("kubectl __complete yarn status pa"), "parked\n:4\n");

    assert_eq!(shell.ok("kubectl yarn suspend parked"), "yarnapplication.yarnoperator.dev/parked suspended\n");
    app.until("run 2 held", |status| status["phase"] == "Suspended" && status["run"]["number"] == 2);
    shell.fails("kubectl yarn kill parked", "has nothing on YARN yet");
    shell.fails("kubectl yarn rerun parked", "has not started yet");
    assert_eq!(shell.json("kubectl yarn resume parked -o json")["spec"]["suspend"], Value::Null);
    let id = app.accepted(2);
    assert_eq!(shell.json("kubectl yarn kill yapp/parked -o json")["status"]["phase"], "Killed");
    assert_eq!(world.hadoop.application(&id).unwrap()["state"], "KILLED");
    assert_says(&shell.ok("kubectl yarn kill parked"), "had already ended as Killed");
    assert_says(&shell.ok("kubectl yarn rerun parked"), "is on run 3");
    let report = shell.json("kubectl yarn status parked -o json");
    assert_eq!((&report["run"], &report["earlierRuns"][1]["applicationId"]), (&json!(3), &json!(id)));
    shell.fails("kubectl yarn suspend nonesuch", "there is no YarnApplication or ScheduledYarnApplication nonesuch");
}

#[test]
fn doctor_says_what_an_installed_cluster_lacks() {
    let world = World::shared("plugin-doctor");
    let shell = Shell::new(&world);
    assert_says(&shell.ok("kubectl yarn doctor plugin-doctor"), "ok     Ready: Connected");
    world.edit_cluster(json!({"sparkRuntimes": [{"version": "3.5.0", "archive": "hdfs:///gone.zip"}]}));
    shell.fails("kubectl yarn doctor plugin-doctor", "FAILED Spark 3.5.0: hdfs:///gone.zip is missing");
    shell.fails("kubectl yarn doctor plugin-doctor --offline -n default", "FAILED tenant: namespace default is not in");
}

#[test]
fn a_backfill_runs_each_tick_once_and_no_more_at_a_time_than_it_may() {
    let world = World::shared("plugin-trigger");
    let shell = Shell::new(&world);
    let spec = json!({
        "schedule": "0 6 * * *", "timeZone": "Asia/Tokyo", "failedJobsHistoryLimit": 0, "parameters": [{"name": "day", "format": "%d"}],
        "template": {"spec": world.manifest("", world.parked(json!({"spark": {"arguments": ["$(day)"]}})))["spec"]},
    });
    let schedule = json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "ScheduledYarnApplication", "metadata": {"name": "daily"}, "spec": spec});
    world.kubernetes.create(&format!("{API}/namespaces/plugin-trigger/scheduledyarnapplications"), &schedule).unwrap();
    assert_eq!(shell.json("kubectl yarn suspend daily -o json")["spec"]["suspend"], true);

    let backfill = "kubectl yarn trigger daily --from 2024-03-01 --to 2024-03-03 --parallel 2";
    let ticks = shell.json(&format!("{backfill} --dry-run -o json"));
    assert_eq!((ticks.as_array().unwrap().len(), &ticks[0]["tick"]), (3, &json!("2024-02-29T21:00:00Z")));
    let runs = [0, 1, 2].map(|index| world.app(text(&ticks[index]["name"])));
    let count = || world.kubernetes.get(&world.collection()).map(|list| list["items"].as_array().unwrap().len().into());
    let running = shell.start("backfill", backfill);
    eventually("two runs", count, |count| count == 2);
    let page = || {
        world.kubernetes.kubectl(&["get", "--raw", "/metrics"]).map(|page| {
            let watches = page.lines().filter(|line| line.starts_with("apiserver_longrunning_requests"));
            let mut of_one = watches.filter(|line| line.contains(r#"resource="yarnapplications",scope="resource""#));
            json!(of_one.next().and_then(|line| line.rsplit(' ').next()?.parse::<u32>().ok()))
        })
    };
    eventually("watches that stay open", page, |open| open.as_u64() >= Some(2));
    for (run, (day, made)) in runs.iter().zip([("01", 2), ("02", 3), ("03", 3)]) {
        eventually("the next run", count, |count| count == made);
        run.accepted(1);
        assert_eq!((&run.get()["spec"]["spark"]["arguments"], count().unwrap()), (&json!([day]), json!(made)));
        shell.ok(&format!("kubectl yarn kill {}", run.name));
    }
    assert_says(&running.exits_with(1), "3 of 3 ticks did not succeed");
    assert_eq!(shell.fails(backfill, "3 of 3").matches("  Killed\n").count(), 3);
    assert_eq!(world.on_yarn(&[]).len(), 3);

    shell.fails("kubectl yarn trigger daily --from 01/03/2024", "is not a time such as");
    shell.fails("kubectl yarn trigger daily --from 2024-03-01T07:00 --to 2024-03-01", "has no tick");
    let manual = shell.json("kubectl yarn trigger syapp/daily -o json");
    world.app(text(&manual["metadata"]["name"])).accepted(1);
    assert_says(
        &shell.ok("kubectl yarn resume syapp/daily"),
        "scheduledyarnapplication.yarnoperator.dev/daily resumed",
    );
    shell.ok("kubectl delete syapp daily");
}
