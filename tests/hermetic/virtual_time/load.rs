//! What goes first when there is more to do than the servers take at once.

use std::time::Duration;

use k8s_openapi::jiff::SignedDuration;
use serde_json::json;
use tokio::time::sleep;

use super::hadoop::Role;
use super::kubernetes::Link;
use super::{Rig, TICK};
use crate::support::{manifest, with};

const WRITE: Duration = Duration::from_millis(100);
const POSTS: &str = "POST /ws/v1/cluster/apps";

async fn with_slow_writes(lag: Duration) -> Rig {
    let mut rig = Rig::without_operator();
    let tenants = json!({"spec": {"tenants": [{"namespaces": ["analytics", "other"], "user": "etl"}]}});
    rig.kubernetes.put("yarnclusters", with(rig.kubernetes.get("yarnclusters", "default"), tenants));
    let link = Link {
        write_delay: Some(("yarnapplications", WRITE)),
        lag: Some(("yarnapplications", lag)),
        ..Link::default()
    };
    rig.start_replica(link, SignedDuration::ZERO).await;
    rig
}

fn apply_elsewhere(rig: &Rig) {
    let metadata = json!({"metadata": {"name": "elsewhere", "namespace": "other"}});
    rig.kubernetes.put("yarnapplications", with(manifest(json!({})), metadata));
}

fn apply_many(rig: &Rig, count: usize) {
    (0..count).for_each(|index| rig.apply(&format!("job-{index}"), json!({})));
}

#[tokio::test(start_paused = true)]
async fn a_backlog_delays_no_end_no_kill_and_no_other_namespace() {
    let rig = with_slow_writes(Duration::ZERO).await;
    rig.run("ending", json!({})).await;
    rig.run("deleted", json!({})).await;
    apply_many(&rig, 400);
    sleep(TICK).await;

    rig.hadoop.set_state("ending", "FINISHED", "SUCCEEDED");
    rig.kubernetes.delete("yarnapplications", "deleted");
    apply_elsewhere(&rig);
    sleep(TICK + WRITE * 2).await;

    assert_eq!(["ending", "elsewhere"].map(|name| rig.summary(name)[0].clone()), ["Succeeded", "Accepted"]);
    assert_eq!(rig.hadoop.names("KILLED"), ["deleted"]);
    assert!(rig.hadoop.count(POSTS) < 200, "there was no backlog");
}

#[tokio::test(start_paused = true)]
async fn starts_that_hang_hold_up_no_other_namespace() {
    let rig = with_slow_writes(WRITE).await;
    let hanging = json!({"spark": {"mainApplicationFile": "hdfs:///hanging/etl.jar"}});
    (0..40).for_each(|index| rig.apply(&format!("job-{index}"), hanging.clone()));
    sleep(TICK).await;
    apply_elsewhere(&rig);
    sleep(TICK * 2).await;
    assert_eq!(rig.hadoop.names(""), ["elsewhere"]);
}

#[tokio::test(start_paused = true)]
async fn starts_slow_down_while_the_watch_lags_and_all_are_still_made() {
    let mut posts = Vec::new();
    for lag in [Duration::ZERO, TICK] {
        let rig = with_slow_writes(lag).await;
        apply_many(&rig, 200);
        sleep(lag + Duration::from_secs(2)).await;
        posts.push(rig.hadoop.count(POSTS));
        sleep(Duration::from_secs(30)).await;
        assert_eq!(rig.hadoop.count(POSTS), 200);
    }
    assert!((128..=160).contains(&posts[0]) && posts[1] < 64, "{posts:?}");
}

#[tokio::test(start_paused = true)]
async fn after_an_outage_an_end_shows_before_the_review_of_every_run() {
    let rig = with_slow_writes(Duration::ZERO).await;
    apply_many(&rig, 400);
    sleep(Duration::from_secs(10)).await;
    rig.run("ending", json!({})).await;
    rig.run("starting", json!({})).await;
    rig.run("overdue", json!({"activeDeadlineSeconds": 30})).await;
    rig.hadoop.set_roles([Role::Refusing, Role::Standby]);
    sleep(Duration::from_secs(60)).await;

    rig.hadoop.set_state("ending", "FINISHED", "SUCCEEDED");
    rig.hadoop.edit("starting", |app| app["progress"] = 50.into());
    rig.hadoop.set_roles([Role::Refusing, Role::Active]);
    sleep(Duration::from_secs(1)).await;
    let unreachable =
        || (0..400).filter(|index| rig.summary(&format!("job-{index}"))[1] == "ClusterUnreachable").count();
    assert_eq!(rig.summary("ending")[0], "Succeeded");
    assert_eq!(rig.kubernetes.get("yarnapplications", "starting")["status"]["progress"], 50);
    assert_eq!(rig.hadoop.names("KILLED"), ["overdue"]);
    assert!(unreachable() > 300);
    sleep(Duration::from_secs(15)).await;
    assert_eq!(unreachable(), 0);
}

#[tokio::test(start_paused = true)]
async fn ends_are_asked_for_more_often_just_after_a_failover_and_only_then() {
    let rig = Rig::start().await;
    let names = ["first", "second", "third", "fourth"];
    for name in names {
        rig.run(name, json!({})).await;
    }
    rig.hadoop.set_roles([Role::Refusing, Role::Standby]);
    sleep(Duration::from_secs(15)).await;
    rig.hadoop.set_roles([Role::Refusing, Role::Active]);
    sleep(TICK).await;
    for name in names {
        rig.hadoop.set_state(name, "FINISHED", "SUCCEEDED");
        sleep(TICK / 3).await;
        assert_eq!(rig.summary(name)[0], "Succeeded", "{name}");
    }

    sleep(TICK * 4).await;
    let before = rig.hadoop.count("");
    sleep(TICK * 10).await;
    assert!(rig.hadoop.count("") - before <= 40, "{before}, then {}", rig.hadoop.count(""));
}

#[tokio::test(start_paused = true)]
async fn what_changed_while_the_operator_was_down_is_still_news() {
    let mut rig = Rig::start().await;
    let names = ["same", "further", "alone", "back", "ended"];
    for name in names {
        rig.run(name, json!({})).await;
    }
    rig.stop_operator().await;
    let version = rig.kubernetes.get("yarnapplications", "same")["metadata"].take();
    rig.hadoop.edit("further", |app| app["progress"] = 50.into());
    rig.hadoop.edit("alone", |app| app["runningContainers"] = 1.into());
    rig.hadoop.edit("back", |app| app["state"] = "ACCEPTED".into());
    rig.hadoop.set_state("ended", "FINISHED", "SUCCEEDED");
    sleep(Duration::from_secs(3600)).await;
    rig.start_operator().await;
    sleep(TICK * 2).await;

    let [same, further, alone, back, ended] = names.map(|name| rig.kubernetes.get("yarnapplications", name));
    assert_eq!((&same["metadata"], &further["status"]["progress"]), (&version, &json!(50)));
    assert!(alone["status"]["run"]["submission"]["aloneSince"].is_string());
    assert_eq!([&back["status"]["state"], &ended["status"]["phase"]], ["ACCEPTED", "Succeeded"]);
}

#[tokio::test(start_paused = true)]
async fn in_a_backlog_one_request_serves_many_and_a_live_application_is_still_found() {
    let rig = with_slow_writes(Duration::ZERO).await;
    rig.run("restored", json!({})).await;
    let requests = || ["GET /ws/v1/cluster/apps", "GET /webhdfs"].map(|request| rig.hadoop.count(request));
    let before = requests();
    apply_many(&rig, 20);
    rig.apply("restored", json!({}));
    sleep(Duration::from_secs(1)).await;

    assert_eq!((rig.hadoop.count(POSTS), rig.summary("restored")[0].as_str()), (21, Some("Running")));
    // The monitor has made four of the lists, and the restored resource one.
    assert!(requests()[0] - before[0] <= 9 && requests()[1] - before[1] <= 6, "{before:?}, then {:?}", requests());
}

#[tokio::test(start_paused = true)]
async fn a_job_never_takes_a_lookup_that_was_made_before_it_was_applied() {
    let rig = Rig::start().await;
    for count in 1..=3 {
        rig.apply(&format!("job-{count}"), json!({}));
        sleep(Duration::from_millis(20)).await;
        assert_eq!((rig.hadoop.count(POSTS), rig.hadoop.count("GET /webhdfs/v1/apps/etl.jar")), (count, count));
    }
}
