//! A script's run lasts until the applications that it started are gone.

use k8s_openapi::jiff::SignedDuration;
use serde_json::json;
use yarn_operator::api::Phase;
use yarn_operator::lifecycle::Effect;

use crate::lifecycle::Bench;
use crate::support::report;

fn script() -> Bench {
    let mut bench =
        Bench::running(json!({"spark": null, "shell": {"script": "hadoop jar x"}, "updatePolicy": "Replace"}));
    bench.others = vec![report("child", "RUNNING", "UNDEFINED")];
    bench
}

#[test]
fn a_result_shows_only_once_no_child_is_live() {
    let mut bench = script();
    bench.yarn_says("FINISHED", "SUCCEEDED");
    assert!(
        bench.status().phase == Phase::Running && bench.others.is_empty() && bench.app.metadata.finalizers.is_some()
    );
    bench.wait(1);
    assert_eq!(bench.status().phase, Phase::Succeeded);
}

#[test]
fn the_next_run_waits_for_a_child_that_a_dying_worker_starts() {
    let mut bench = script();
    assert_eq!(bench.edit(json!({"shell": {"script": "hadoop jar y"}})), [Effect::Kill]);
    assert_eq!(bench.wait(4), []);
    bench.others = vec![report("late", "ACCEPTED", "UNDEFINED")];
    assert_eq!((bench.wait(2), bench.others.len(), bench.status().phase), (vec![], 0, Phase::Stopping));
    assert_eq!(bench.wait(1), [Effect::Post]);
}

#[test]
fn the_children_of_a_run_that_yarn_forgot_are_killed_too() {
    let mut bench = script();
    bench.on_yarn = None;
    bench.settle();
    bench.wait(1);
    assert_eq!((bench.others.len(), bench.status().phase), (0, Phase::Lost));
}

#[test]
fn a_list_that_was_asked_for_before_the_workers_were_gone_is_not_the_last() {
    let mut bench = script();
    bench.others.clear();
    bench.yarn_says("KILLED", "KILLED");
    bench.slow_list = Some((SignedDuration::from_secs(2), report("late", "ACCEPTED", "UNDEFINED")));
    bench.wait(4);
    assert_eq!((bench.others.len(), bench.status().phase), (1, Phase::Running));
    bench.wait(1);
    bench.wait(1);
    assert_eq!((bench.others.len(), bench.status().phase), (0, Phase::Killed));
}
