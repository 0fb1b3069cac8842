//! Ways to a cluster other than straight to its daemons.

use axum::Router;
use axum::body::{Body, Bytes};
use futures::StreamExt;
use sandbox::proxy::Server;
use sandbox::{NAMESPACE, Sandbox, Signal, gateway, output, until};
use serde_json::{Value, json};

use crate::world::{World, assert_says, condition, text};

fn use_gateway(world: &World, honours_do_as: bool, password: &str) -> Server {
    let server = gateway::start(&world.hadoop, honours_do_as).unwrap();
    world.put_texts("Secret", NAMESPACE, world.name, json!({"username": gateway::USER, "password": password}));
    let [managers, webhdfs] =
        ["resourcemanager", "webhdfs"].map(|service| json!([format!("{}/gateway/default/{service}", server.url)]));
    world.edit_cluster(json!({"resourceManagers": managers, "webhdfs": webhdfs, "auth": {"basic": {"secretRef": {"name": world.name}}}}));
    server
}

#[test]
fn a_job_runs_through_a_gateway_with_knoxs_paths_once_its_password_is_right() {
    let world = World::shared("knox");
    let _gateway = use_gateway(&world, true, "wrong");
    let app = world
        .create("probe", world.probe("probe", &[], json!({"spark": {"sparkConf": {"spark.db.password": "staged"}}})));
    assert_says(&app.reason("ClusterUnreachable"), "check the YarnCluster's spec.auth");

    world.put_texts("Secret", NAMESPACE, "knox", json!({"username": gateway::USER, "password": gateway::PASSWORD}));
    app.phase("Succeeded");
    app.released();
    assert_eq!([&app.report(1)["user"], &world.on_yarn(&[])[0]["user"]], ["etl"; 2]);
    assert_eq!(world.staged(), Vec::<Value>::new());
}

#[test]
fn a_gateway_that_ignores_the_user_gets_no_job() {
    let world = World::shared("ignored");
    let _gateway = use_gateway(&world, false, gateway::PASSWORD);
    let app = world.create("parked", world.parked(json!({})));

    assert_says(&app.reason("AuthenticationFailed"), "takes a request made as etl for one from operator");
    assert_eq!(world.on_yarn(&[]), Vec::<Value>::new());
}

#[test]
fn httpfs_serves_in_place_of_webhdfs() {
    let world = World::shared("httpfs");
    world.hadoop.start("httpfs").unwrap();
    world.edit_cluster(json!({"webhdfs": [format!("http://localhost:{}", world.hadoop.port("httpfs").unwrap())]}));
    let missing = world.create("missing", world.parked(json!({"spark": {"deps": {"files": ["hdfs:///missing"]}}})));
    let app = world
        .create("probe", world.probe("probe", &[], json!({"spark": {"sparkConf": {"spark.db.password": "staged"}}})));

    missing.reason("FileNotFound");
    app.phase("Succeeded");
    app.released();
    assert_eq!((&app.report(1)["properties"]["spark.db.password"], world.staged()), (&json!("staged"), Vec::new()));
    world.processes.end("httpfs", Signal::KILL).unwrap();
}

#[test]
fn an_endless_reply_is_cut_off() {
    let world = World::shared("endless");
    let chunk = Bytes::from(vec![b' '; 1 << 20]);
    let endless = move || async move { Body::from_stream(futures::stream::repeat(chunk).map(Ok::<_, std::io::Error>)) };
    let server = Server::start(Router::new().fallback(endless)).unwrap();
    world.edit_cluster(json!({"resourceManagers": [server.url]}));

    assert_says(
        text(&condition(&world.cluster_condition("Ready", "False"), "Ready")["message"]),
        "the answer is over 1 MiB",
    );
    until("/healthz", || world.operator().admin(Sandbox::REPLICA, "/healthz")).unwrap();
}

#[test]
fn doctor_checks_each_endpoint_the_identity_and_write_access() {
    let world = World::shared("doctor");
    let doctor = |user: &str| {
        let mut command = world.processes.command(world.operator().bin().join("kubectl-yarn"));
        output(
            command
                .env("NO_PROXY", "localhost")
                .args(["doctor", "--hadoop-user", user, "--conf"])
                .arg(world.hadoop.conf()),
        )
    };
    let report = doctor("etl").unwrap();
    for line in [
        ": ACTIVE",
        ": STANDBY",
        "ok     identity: YARN and HDFS both see etl",
        "ok     write access",
        "ok     timeline server",
    ] {
        assert_says(&report, line);
    }
    assert_says(&doctor("homeless").unwrap_err().to_string(), "FAILED write access: Permission denied");
}
