//! Hadoop's replies: those recorded from a real cluster, and the other forms that releases give.

use k8s_openapi::jiff::SignedDuration;
use proptest::prelude::*;
use serde_json::Value;
use yarn_operator::hadoop::aggregated::{container_logs, locations};
use yarn_operator::hadoop::path::OneStatus;
use yarn_operator::hadoop::reply::{Fault, Reply};
use yarn_operator::hadoop::report::{AttemptList, InfoEnvelope, NewApplication, OneApp, Report, id_parts, unframe};
use yarn_operator::hadoop::scheduler::{LabelsPage, NodesPage, QueueInfo, SchedulerPage};
use yarn_operator::hadoop::site::Site;
use yarn_operator::hadoop::tags::{self, RunTag};
use yarn_operator::lifecycle::stall::StallWatch;

use crate::quoting::seeded;
use crate::support::{HADOOP, assert_says, fixture, read, recorded, start_of_time};

fn reply(status: u16, body: &str) -> Reply {
    Reply { status, body: body.into(), ..Reply::default() }
}

#[test]
fn a_standby_answers_200_and_is_not_active() {
    let [active, standby] = ["info", "standby-info"].map(|name| read::<InfoEnvelope>(name).cluster_info);
    assert_eq!((active.is_active(), active.recovers(), standby.is_active()), (true, true, false));
    assert_eq!(id_parts(&read::<NewApplication>("new-application").id), Some((active.epoch, 1)));
}

#[test]
fn only_hadoops_own_word_means_not_found_and_only_a_4xx_means_refused() {
    let remote = |name: &str| format!(r#"{{"RemoteException":{{"exception":"{name}","message":"why"}}}}"#);
    let cases = [
        (recorded("unknown-app"), "NotFound"),
        (recorded("missing-file"), "NotFound"),
        (recorded("standby-apps"), "Standby"),
        (recorded("forbidden-queue"), "Refused { status: 400"),
        (recorded("forbidden-kill"), "Refused { status: 403"),
        (recorded("forbidden-file"), "Refused { status: 403"),
        (reply(200, "This is standby RM. Redirecting to the current active RM"), "Standby"),
        (reply(403, &remote("StandbyException")), "Standby"),
        (reply(403, &remote("SafeModeException")), "Unavailable"),
        (reply(404, &remote("IOException")), "Refused { status: 404"),
        (reply(404, "<html><h1>Not Found</h1></html>"), "message: \"HTTP 404 Not Found\""),
        (reply(503, &remote("NullPointerException")), "Unavailable"),
        (reply(200, r#"{"message": "a proxy's own JSON"}"#), "Unavailable"),
    ];
    for (reply, expected) in cases {
        let fault: Fault = reply.applications(&|_| true).err().unwrap();
        assert_says(&format!("{fault:?}"), expected);
    }
    assert_eq!(read::<OneStatus>("file").status.length, 3);
}

#[test]
fn lists_and_numbers_are_read_in_every_form() {
    let one = r#"{"id":"a","state":"RUNNING","progress":"12.5","finishedTime":"7","clusterUsagePercentage":NaN}"#;
    let cases = [
        ("null", 0),
        ("{}", 0),
        (r#"{"app":[]}"#, 0),
        (&format!(r#"{{"app":{one}}}"#), 1),
        (&format!(r#"{{"app":[{one},{one}]}}"#), 2),
    ];
    for (apps, count) in cases {
        let reports = reply(200, &format!(r#"{{"apps":{apps}}}"#)).applications(&|_| true).unwrap();
        assert_eq!(
            reports.iter().map(|report| (report.percent(), report.finished_time)).collect::<Vec<_>>(),
            vec![(12, 7); count]
        );
    }
    assert_eq!(recorded("no-apps").applications(&|_| true).unwrap(), []);
    assert_eq!(
        reply(200, r#"{"nodeLabelInfo":{"name":"gpu"}}"#).json::<LabelsPage>().unwrap().node_label_info[0].name,
        "gpu"
    );
}

#[test]
fn reports_give_the_attempt_the_host_and_diagnostics_that_do_not_tick() {
    let running = &recorded("running-apps").applications(&|_| true).unwrap()[0];
    assert_eq!((running.attempt(), running.am_host(), running.percent()), (Some(1), Some("localhost"), 10));
    assert!(running.has_tag("yarn-operator:default") && running.run_tag().unwrap().archive.is_some());
    assert_eq!(
        read::<OneApp>("waiting-app").app.steady_diagnostics(),
        "Application is Activated, waiting for resources to be assigned for AM."
    );
    let result = |report: Report| {
        (report.id, report.user, report.state, report.final_status, report.diagnostics, report.application_type)
    };
    assert_eq!(result(read::<Report>("history-app")), result(read::<OneApp>("failed-app").app));
}

#[test]
fn a_stall_is_demand_that_fits_and_a_full_cluster_is_none() {
    let verdict = |edit_queue: &dyn Fn(&mut QueueInfo), free_memory: i64, used_later: i64| {
        let mut root = read::<SchedulerPage>("stalled-scheduler").scheduler.scheduler_info;
        edit_queue(root.queues.queue.iter_mut().find(|queue| queue.queue_name == "etl").unwrap());
        let mut nodes = read::<NodesPage>("nodes").nodes.node;
        nodes
            .iter_mut()
            .filter(|node| node.partition().is_empty())
            .for_each(|node| (node.free_memory, node.used_memory) = (free_memory, 8192 - free_memory));
        let (mut watch, patience) = (StallWatch::default(), SignedDuration::from_secs(120));
        assert_eq!(watch.observe(&root, &nodes, start_of_time(), patience), None);
        nodes[0].used_memory += used_later;
        watch.observe(&root, &nodes, start_of_time() + patience, patience)
    };
    assert_says(&verdict(&|_| {}, 8192, 0).unwrap(), "queue etl in the default partition");
    assert_eq!(verdict(&|_| {}, 64, 0), None, "no node has room");
    assert_eq!(verdict(&|_| {}, 8192, 128), None, "something was allocated");
    assert_eq!(verdict(&|queue| queue.num_pending_applications = 1, 8192, 0), None, "the AM limit holds it back");
    assert_eq!(verdict(&|queue| queue.user_limit_factor = 0.01, 8192, 0), None, "the user's limit holds it back");
    let cap = |queue: &mut QueueInfo| {
        queue
            .capacities
            .queue_capacities_by_partition
            .iter_mut()
            .for_each(|capacity| capacity.absolute_max_capacity = 1.0)
    };
    assert_eq!(verdict(&cap, 8192, 0), None, "the queue is at its maximum");
}

#[test]
fn a_drivers_log_is_read_from_its_node_and_from_the_aggregated_file() {
    let text = String::from_utf8(recorded("node-log").body).unwrap();
    assert_eq!(unframe(&text).unwrap().len(), 600);
    assert_eq!(["End of LogType:stdout.\n", "<html>Sign in</html>"].map(unframe), [Some(""), None]);

    let (attempt, id) =
        (&read::<AttemptList>("attempts").app_attempts.app_attempt[0], read::<OneApp>("failed-app").app.id);
    assert!(
        locations(&Site::default(), "etl", &id, &attempt.node_id)
            .contains(&String::from_utf8(recorded("aggregated-path").body).unwrap())
    );
    let file = std::fs::read(fixture(&format!("hadoop-{HADOOP}/aggregated.tfile"))).unwrap();
    let logs = container_logs(&file, &attempt.container_id).unwrap();
    assert_says(
        &String::from_utf8_lossy(&logs.iter().find(|(name, _)| name == "stdout").unwrap().1),
        "ValueError: no rows",
    );
    assert_eq!(container_logs(&file, "container_1_0001_01_000009"), None);
    assert!(
        (0..file.len() / 2).step_by(97).all(|length| container_logs(&file[..length], &attempt.container_id).is_none())
    );
}

#[test]
fn tags_fit_yarn_and_cannot_name_a_folder_outside_the_operators_own() {
    let [a, b] = ["a", "b"].map(|end| tags::resource("default", "analytics", &format!("{}{end}", "n".repeat(200))));
    assert!(a != b && a.len() == 100);
    for folder in ["..", "a/../..", ""] {
        assert_eq!(RunTag::parse(&format!("yarn-operator-run:hash::{folder}")).unwrap().folder, None);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_reply_is_an_error_and_never_a_panic(name in "running-apps|failed-app|forbidden-queue", at: prop::sample::Index, bytes: Vec<u8>) {
        let mut damaged = recorded(&name);
        let at = at.index(damaged.body.len());
        damaged.body.splice(at..at, bytes);
        let is_json = serde_json::from_str::<Value>(&String::from_utf8_lossy(&damaged.body)).is_ok();
        prop_assert!(damaged.json::<OneApp>().is_err() || is_json);
    }
}
