//! Each Hadoop release's recorded replies mean the same to the operator.

use serde_json::Value;
use yarn_operator::hadoop::aggregated::{container_logs, locations};
use yarn_operator::hadoop::path::OneStatus;
use yarn_operator::hadoop::report::{AttemptList, InfoEnvelope, OneApp, PastApp, Report, unframe};
use yarn_operator::hadoop::site::Site;

use crate::support::{assert_says, fixture, recording, reply_in, survey_in};

fn each_release(check: impl Fn(&str, &Value)) {
    for release in ["2.10.2", "3.3.6", "3.4.2", "3.5.0"] {
        println!("Hadoop {release}");
        check(release, &recording(release));
    }
}

#[test]
fn every_release_tells_a_standby_an_absence_and_a_refusal_apart() {
    each_release(|_, replies| {
        let is_active = |name| reply_in(replies, name).json::<InfoEnvelope>().unwrap().cluster_info.is_active();
        assert_eq!(["info", "standby-info"].map(is_active), [true, false]);
        for (name, expected) in [
            ("unknown-app", "NotFound"),
            ("missing-file", "NotFound"),
            ("standby-apps", "Standby"),
            ("forbidden-queue", "Refused"),
            ("forbidden-kill", "Refused { status: 403"),
            ("forbidden-file", "Refused { status: 403"),
        ] {
            assert_says(&format!("{:?}", reply_in(replies, name).applications(&|_| true).err().unwrap()), expected);
        }
        assert_eq!(reply_in(replies, "no-apps").applications(&|_| true).unwrap(), []);
        assert_eq!(reply_in(replies, "file").json::<OneStatus>().unwrap().status.length, 3);
    });
}

#[test]
fn every_release_gives_its_queues_labels_and_limits() {
    each_release(|_, replies| {
        let survey = survey_in(replies);
        let ml = survey.queues_named("ml").next().unwrap();
        assert_eq!((ml.path.as_str(), ml.default_label.as_deref(), ml.default_priority), ("root.ml", Some("gpu"), 5));
        assert_eq!(["", "gpu", "nowhere"].map(|label| survey.nodes_in(label).unwrap()), [1, 1, 0]);
        assert_eq!((survey.settings.retention.in_store, survey.settings.max_memory), (Some(300), Some(8192)));
    });
}

#[test]
fn every_release_gives_a_runs_progress_result_and_log() {
    each_release(|release, replies| {
        let reply = |name| reply_in(replies, name);
        let running = &reply("running-apps").applications(&|_| true).unwrap()[0];
        assert_eq!((running.attempt(), running.am_host(), running.percent()), (Some(1), Some("localhost"), 10));
        let (failed, remembered) = (
            reply("failed-app").json::<OneApp>().unwrap().app,
            Report::from(reply("history-app").json::<PastApp>().unwrap()),
        );
        assert_eq!((&failed.state, &failed.final_status), (&remembered.state, &remembered.final_status));
        assert_eq!(unframe(str::from_utf8(&reply("node-log").body).unwrap()).unwrap().len(), 600);

        let attempt = &reply("attempts").json::<AttemptList>().unwrap().app_attempts.app_attempt[0];
        let path = String::from_utf8(reply("aggregated-path").body).unwrap();
        assert!(locations(&Site::default(), "etl", &failed.id, &attempt.node_id).contains(&path), "{path}");
        let file = std::fs::read(fixture(&format!("hadoop-{release}/aggregated.tfile"))).unwrap();
        let logs = container_logs(&file, &attempt.container_id).unwrap();
        let (_, stdout) = logs.iter().find(|(name, _)| name == "stdout").unwrap();
        assert_says(&String::from_utf8_lossy(stdout), "ValueError: no rows");
    });
}
