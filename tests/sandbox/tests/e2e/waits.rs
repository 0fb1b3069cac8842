//! Live runs that make no progress say why.

use sandbox::{NODES, Signal};
use serde_json::json;

use crate::world::{World, assert_says, condition, text};

#[test]
fn a_label_with_no_nodes_is_submitted_and_the_wait_is_explained() {
    let world = World::shared("no-nodes");
    let master = world.create("master", world.parked(json!({})));
    let executors =
        world.create("executors", world.probe("executors", &[], json!({"executorNodeLabelExpression": "nowhere"})));

    master.phase("Accepted");
    assert_says(&master.reason("NoLiveNodes"), "partition \"nowhere\" has no live nodes");
    executors.until("a driver with no executors", |status| {
        status["phase"] == "Running"
            && text(&condition(status, "Ready")["message"]).contains("its executors wait: partition \"nowhere\"")
    });
    let labels = world.cluster_condition("Ready", "True")["nodeLabels"].take();
    assert_eq!(
        labels.as_array().unwrap()[..2],
        [json!({"name": "gpu", "liveNodes": 1}), json!({"name": "nowhere", "liveNodes": 0})]
    );
}

#[test]
fn a_full_partition_and_a_used_up_am_limit_are_named_and_are_not_a_stall() {
    let world = World::exclusive("full");
    world.edit_cluster(json!({"stallAfterSeconds": 2}));
    // Beside its own driver, the executor does not fit the node.
    let greedy = world.create(
        "greedy",
        world.probe("greedy", &[], json!({"queue": "narrow", "spark": {"executor": {"memory": "7g"}}})),
    );
    greedy.phase("Running");
    let second = world.create("second", world.probe("second", &[], json!({"queue": "narrow"})));

    assert_says(&second.reason("AmLimitReached"), "the queue's AM resource limit in queue narrow");
    assert_says(&greedy.reason("WaitingForExecutors"), "no room for one in the default partition of queue narrow");
    let events = world.kubernetes.kubectl(&["events", "--for", "yarncluster/full"]).unwrap();
    assert!(events.contains("Connected") && !events.contains("SchedulerStalled"), "{events}");
}

#[test]
fn frozen_node_managers_are_a_stall_until_they_thaw() {
    let world = World::exclusive("stall");
    world.edit_cluster(json!({"stallAfterSeconds": 3}));
    world.cluster_condition("Scheduling", "True");
    NODES.iter().for_each(|node| world.processes.signal(node, Signal::STOP).unwrap());
    let app = world.create("probe", world.probe("probe", &[], json!({"queue": "etl"})));

    let cluster = world.cluster_condition("Scheduling", "False");
    assert_says(text(&condition(&cluster, "Scheduling")["message"]), "queue etl in the default partition");
    app.reason("SchedulerStalled");

    NODES.iter().for_each(|node| world.processes.signal(node, Signal::CONT).unwrap());
    world.cluster_condition("Scheduling", "True");
    app.phase("Succeeded");
}
