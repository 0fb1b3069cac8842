//! Namespaces and the users that they run as.

use sandbox::NAMESPACE;
use serde_json::json;

use crate::world::{World, assert_says};

#[test]
fn a_label_on_the_namespace_admits_it_and_a_job_may_name_only_its_tenants_users() {
    let world = World::shared("selected");
    world.edit_cluster(json!({"tenants": [{"namespaceSelector": {"matchLabels": {"team": "selected"}}, "user": "etl", "proxyUsers": ["reports"]}]}));
    let apps = ["reports", "hadoop"].map(|user| world.create(user, world.parked(json!({"proxyUser": user}))));
    apps[0].reason("NotATenant");

    world.kubernetes.kubectl(&["label", "namespace", "selected", "team=selected"]).unwrap();
    assert_eq!(world.hadoop.application(&apps[0].accepted(1)).unwrap()["user"], "reports");
    assert_says(&apps[1].reason("UserRefused"), "Its users are: etl, reports");
}

#[test]
fn a_job_in_the_operators_namespace_is_not_given_a_clusters_secret() {
    let world = World::shared("neighbour");
    world.put_texts("Secret", NAMESPACE, "neighbour", json!({"hive-site.xml": "<configuration/>"}));
    world.edit_cluster(json!({"secretName": "neighbour", "tenants": [{"namespaces": [NAMESPACE], "user": "etl"}]}));
    let mut manifest = world.manifest(
        "neighbour",
        world.parked(
            json!({"filesFrom": [{"name": "f", "secretKeyRef": {"name": "neighbour", "key": "hive-site.xml"}}]}),
        ),
    );
    manifest["metadata"]["namespace"] = NAMESPACE.into();
    world.kubernetes.kubectl_with(&["create"], &manifest.to_string()).unwrap();

    let reason = "--for=jsonpath={.status.conditions[0].reason}=UserRefused";
    world.kubernetes.kubectl(&["wait", "yapp/neighbour", "--namespace", NAMESPACE, reason, "--timeout=2m"]).unwrap();
    world.kubernetes.kubectl(&["delete", "yapp/neighbour", "--namespace", NAMESPACE]).unwrap();
}
