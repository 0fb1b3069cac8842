//! Queues, labels and priorities, against the recorded cluster.

use serde_json::{Value, json};
use yarn_operator::api::Note;
use yarn_operator::hadoop::survey::{Scheduler, Survey};
use yarn_operator::launch::Found;

use crate::support::{assert_note, plan, profile, survey, with};

/// The queue, the ApplicationMaster's label, the executors' label and the priority.
fn place_with(tenant: Value, defaults: &str, survey: &Survey, fields: Value) -> Result<Value, Note> {
    let profile =
        profile(json!({"tenants": [with(json!({"namespaces": ["analytics"], "user": "etl"}), tenant)]}), defaults);
    let plan = plan(fields, &profile, survey, &[])?;
    let (placement, context) = (&plan.intent.placement, plan.build("id", "", &Found::new(), [].into()));
    let command = &context.am_container_spec.commands.as_ref().unwrap().command;
    let tells_spark =
        command.contains(&format!("spark.yarn.executor.nodeLabelExpression={}\n", placement.executor_label));
    assert!(tells_spark || placement.executor_label.is_empty());
    Ok(json!([context.queue, context.am_container_node_label_expression, placement.executor_label, context.priority]))
}

fn place(fields: Value) -> Result<Value, Note> {
    place_with(json!({}), "", &survey(), fields)
}

#[test]
fn each_label_moves_only_its_own_containers_and_the_queue_supplies_the_rest() {
    let settings = json!({"spark.yarn.queue": "etl", "spark.yarn.am.nodeLabelExpression": "nowhere", "spark.yarn.executor.nodeLabelExpression": "gpu", "spark.yarn.priority": 2});
    let cases = [
        (json!({}), json!(["default", "", "", 0])),
        (json!({"executorNodeLabelExpression": "gpu"}), json!(["default", "", "gpu", 0])),
        (json!({"amNodeLabelExpression": "gpu"}), json!(["default", "gpu", "", 0])),
        (json!({"spark": {"sparkConf": settings}}), json!(["etl", "nowhere", "gpu", 2])),
        (json!({"queue": "ml"}), json!(["ml", "gpu", "gpu", 5])),
        (
            json!({"queue": "root.ml", "executorNodeLabelExpression": "nowhere", "priority": 0}),
            json!(["root.ml", "gpu", "nowhere", 0]),
        ),
        (json!({"queue": "ml", "amNodeLabelExpression": ""}), json!(["ml", "", "gpu", 5])),
    ];
    for (fields, expected) in cases {
        assert_eq!(place(fields.clone()).unwrap(), expected, "{fields}");
    }
}

#[test]
fn the_clusters_default_am_label_beats_the_queues() {
    let mut survey = survey();
    survey.settings.am_label = Some("nowhere".into());
    assert_eq!(place_with(json!({}), "", &survey, json!({"queue": "ml"})).unwrap(), json!(["ml", "nowhere", "gpu", 5]));
}

#[test]
fn a_label_is_refused_where_labels_are_off_or_the_scheduler_ignores_them() {
    let (mut off, fair) = (survey(), Survey { scheduler: Scheduler::Other("fairScheduler".into()), ..survey() });
    off.settings.labels_enabled = Some(false);
    for (survey, expected) in [(off, "yarn.node-labels.enabled"), (fair, "fairScheduler ignores node labels")] {
        assert_note(
            &place_with(json!({}), "", &survey, json!({"executorNodeLabelExpression": "gpu"})).unwrap_err(),
            "NodeLabelRefused",
            expected,
        );
        place_with(json!({}), "", &survey, json!({})).unwrap();
    }
}

#[test]
fn a_tenants_allow_lists_hold_for_fields_and_settings_alike() {
    let tenant = json!({"queues": ["root.etl", "ml"], "nodeLabels": ["gpu"]});
    let place = |fields| place_with(tenant.clone(), "spark.yarn.queue default", &survey(), fields);
    let setting = |key: &str, value| json!({"spark": {"sparkConf": {key: value}}});

    assert_eq!([&place(json!({})).unwrap()[0], &place(json!({"queue": "etl"})).unwrap()[0]], ["root.etl", "etl"]);
    for fields in [json!({"queue": "default"}), setting("spark.yarn.queue", " default ")] {
        assert_note(&place(fields).unwrap_err(), "QueueRefused", "It may use: root.etl, ml");
    }
    for fields in
        [json!({"amNodeLabelExpression": "nowhere"}), setting("spark.yarn.executor.nodeLabelExpression", "nowhere")]
    {
        assert_note(&place(fields).unwrap_err(), "NodeLabelRefused", "may not use it. Valid labels: gpu.");
    }
}

#[test]
fn a_free_choice_of_queue_is_no_way_to_a_forbidden_label() {
    let place = |tenant| place_with(tenant, "", &survey(), json!({"queue": "ml"}));
    assert_note(&place(json!({"nodeLabels": []})).unwrap_err(), "NodeLabelRefused", "may not use it");
    assert_eq!(place(json!({"nodeLabels": [], "queues": ["ml"]})).unwrap()[2], "gpu");
}

#[test]
fn an_unknown_queue_is_left_to_yarn_only_where_yarn_may_create_it() {
    assert_note(&place(json!({"queue": "alice"})).unwrap_err(), "QueueRefused", "does not exist");
    assert_note(&place(json!({"queue": "root"})).unwrap_err(), "QueueRefused", "has queues under it");
    let mut survey = survey();
    let Scheduler::Capacity(queues) = &mut survey.scheduler else { panic!() };
    queues[0].creates_children = true;
    assert_eq!(place_with(json!({}), "", &survey, json!({"queue": "alice"})).unwrap()[0], "alice");
}

#[test]
fn an_executors_size_counts_off_heap_and_python_memory() {
    let settings = json!({"spark.memory.offHeap.enabled": true, "spark.memory.offHeap.size": 4u64 << 30, "spark.executor.pyspark.memory": "3g"});
    place(json!({"spark": {"sparkConf": settings}})).unwrap();
    let python =
        json!({"spark": {"sparkConf": settings, "script": "pass", "mainClass": null, "mainApplicationFile": null}});
    assert_note(&place(python).unwrap_err(), "ContainerTooLarge", "needs 8576 MiB");
    assert_note(&place(json!({"spark": {"driver": {"cores": 5}}})).unwrap_err(), "ContainerTooLarge", "needs 5 cores");
}
