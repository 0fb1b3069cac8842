//! The ResourceManager keeps only so many ended applications.

use reqwest::Method;
use sandbox::{API, Hadoop, Sandbox};
use serde_json::json;

use crate::world::{World, condition, eventually};

#[test]
fn an_evicted_application_gets_its_result_from_the_timeline_server_or_is_lost_and_never_reruns() {
    let world = World::exclusive("evicted");
    world.use_no_timeline_server();
    let mut with_timeline = world.cluster("evicted");
    with_timeline["metadata"]["name"] = "evicted-timeline".into();
    world.kubernetes.create(&format!("{API}/yarnclusters"), &with_timeline).unwrap();
    let apps = [("remembered", "evicted-timeline"), ("lost", "evicted")].map(|(name, cluster)| {
        world
            .create(name, world.probe(name, &["--hold"], json!({"clusterName": cluster, "restartPolicy": "OnFailure"})))
    });
    let ids = apps.each_ref().map(|app| app.accepted(1));

    world.stop_operator();
    for (app, id) in apps.iter().zip(&ids) {
        app.let_go();
        eventually(
            "the job's end",
            || world.hadoop.get(&format!("apps/{id}/state"), &[]),
            |state| state["state"] == "FINISHED",
        );
    }
    for _ in 0..=Hadoop::KEPT_APPLICATIONS {
        world.hadoop.submit_bare(json!({"queue": "stopped"})).unwrap();
    }
    for id in &ids {
        let status =
            || Ok(world.hadoop.request(Method::GET, &format!("apps/{id}"), "etl")?.send()?.status().as_u16().into());
        eventually("the eviction", status, |status| *status == 404);
    }
    world.start_operator();

    let [remembered, lost] = [apps[0].phase("Succeeded"), apps[1].phase("Lost")];
    assert_eq!(
        [&remembered["applicationId"], &remembered["state"], &remembered["finalStatus"]],
        [&ids[0], "FINISHED", "SUCCEEDED"]
    );
    assert_eq!([&lost["applicationId"], &lost["state"], &lost["finalStatus"]], [&ids[1], "KILLED", "KILLED"]);
    assert_eq!(condition(&lost, "Stalled")["reason"], "Lost");
    apps.iter().for_each(|app| app.released());
    assert_eq!((world.on_yarn(&[]).len(), world.operator().metric(Sandbox::REPLICA, "posts_total").unwrap()), (0, 0.0));
    world.kubernetes.delete(&format!("{API}/yarnclusters/evicted-timeline")).unwrap();
}
