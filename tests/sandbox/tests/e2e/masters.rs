//! The `shell` and `custom` workloads.

use std::fs;

use sandbox::NODES;
use serde_json::{Value, json};

use crate::artifacts::{Web, runnable, zip_of};
use crate::jobs::{AWKWARD, assert_awkward_env, awkward_env};
use crate::world::{App, LIVE, World, assert_says, condition, eventually, text};

/// A `PATH` that has curl and kinit, as a node's would.
fn path(world: &World) -> Value {
    let tools = world.tools.kerberos_programs(&world.processes).unwrap();
    json!({"name": "PATH", "value": format!("{}:/usr/bin:/bin", tools.display())})
}

fn message(status: &Value) -> &str {
    text(&condition(status, "Ready")["message"])
}

#[test]
fn three_workers_run_on_the_label_with_their_files_and_their_text_byte_for_byte() {
    let (world, web) = (World::shared("shell"), Web::start());
    for (path, content) in
        [("a/data, raw.csv", "1"), ("b/data, raw.csv", "2"), ("parts/x.txt", "3"), ("parts/y.txt", "4")]
    {
        world.hadoop.put(&format!("/apps/shell/{path}"), content).unwrap();
    }
    web.put("remote", "5");
    world.put_texts("Secret", world.name, "db", json!({"file": "6", "password": "canary-2"}));
    let from_secret = json!({"name": "DB", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}});
    let env = [awkward_env().as_array().unwrap().clone(), vec![path(&world), from_secret]].concat();
    let script = r#"
        out=$1.$YARN_SHELL_ID; shift
        printf '%s\0' "$@" > "$out.arguments"; env -0 > "$out.env"
        cat 'data, raw.csv' second x.txt y.txt remote supplied > "$out.files""#;
    let files = [
        "hdfs:///apps/shell/a/data, raw.csv",
        "hdfs:///apps/shell/b/data, raw.csv#second",
        "hdfs:///apps/shell/parts/*.txt",
        &format!("{}/remote", web.private_url()),
    ];
    let out = world.report_path("workers");
    let shell = json!({"script": script, "arguments": ([&[out.as_str()], &AWKWARD[..]].concat()), "files": files, "instances": 3, "memory": "256Mi", "env": env});
    let supplied = json!([{"name": "supplied", "secretKeyRef": {"name": "db", "key": "file"}}]);
    // No Spark is needed.
    world.edit_cluster(json!({"sparkRuntimes": null}));
    let app =
        world.create("workers", json!({"executorNodeLabelExpression": "gpu", "filesFrom": supplied, "shell": shell}));

    let status = app.phase("Succeeded");
    for worker in 1..=3 {
        let read = |name: &str| fs::read_to_string(format!("{out}.{worker}.{name}")).unwrap();
        assert_eq!(read("arguments").split_terminator('\0').collect::<Vec<_>>(), AWKWARD);
        let env: Value = read("env").split_terminator('\0').filter_map(|entry| entry.split_once('=')).collect();
        assert_awkward_env(&env);
        assert_eq!(
            [&env["NM_PORT"], &env["DB"], &env["HADOOP_USER_NAME"]],
            [&world.port_of(NODES[1]), "canary-2", "etl"]
        );
        assert_eq!(read("files"), "123456");
    }
    // From Hadoop 3.4 on, YARN moves this kind's master too, and the status says so.
    let master = &world.hadoop.get(&format!("apps/{}/appattempts", text(&status["applicationId"])), &[]).unwrap()["appAttempts"]
        ["appAttempt"][0];
    assert_eq!(
        status["amNodeLabel"] == "gpu",
        master["nodeId"] == world.hadoop.node_id(NODES[1]).unwrap(),
        "{status:#}"
    );
    app.released();
    assert_eq!(world.staged(), Vec::<Value>::new());
}

#[test]
fn a_failing_worker_fails_the_run_with_its_output_and_a_plain_script_uploads_nothing() {
    let world = World::shared("shell-fails");
    let script = "#!/bin/sh\r\necho \"said by $YARN_SHELL_ID\"\r\n[ $YARN_SHELL_ID != 2 ] || { echo 'no such table: é' >&2; exit 3; }\r\n";
    let failing = world.create("failing", json!({"shell": {"script": script, "instances": 3, "memory": 128}}));
    let status = failing.phase("Failed");
    assert_eq!(message(&status), "Worker 2 exited with code 3. no such table: é");
    assert!(
        text(&status["logTail"]).contains("said by 2") && !text(&status["logTail"]).contains("said by 1"),
        "{status:#}"
    );
    assert_eq!(world.hadoop.walk(&world.own_folder()).unwrap(), Vec::<Value>::new());

    let unfetched = world.create("unfetched", json!({"shell": {"script": "true", "files": ["gs://bucket/x"]}}));
    assert_eq!(message(&unfetched.phase("Failed")), "Worker 1 cannot fetch gs://bucket/x.");
    let missing =
        world.create("missing", json!({"shell": {"script": "./late.sh", "files": ["hdfs:///apps/shell-fails/*.sh"]}}));
    assert_says(&missing.reason("FileNotFound"), "Nothing matches");
    world.hadoop.put("/apps/shell-fails/late.sh", "true").unwrap();
    missing.phase("Succeeded");
}

/// A script that starts one application with the run's tag and one without, and then does `rest`.
fn parent<'a>(world: &'a World, name: &str, rest: &str) -> App<'a> {
    let start = format!(
        r#""$JAVA_HOME/bin/java" -cp "{}:$YARN_OPERATOR_CLASSPATH" Child"#,
        world.hadoop.compile("Child").unwrap().display()
    );
    let (own, other) = (format!("{}-{name}-own", world.name), format!("{}-{name}-other", world.name));
    world.create(name, json!({"shell": {"script": format!("set -e\n{start} {other} untagged\n{start} {own} $YARN_OPERATOR_TAG\n{rest}")}}))
}

/// The states of what [`parent`] started, once it has started both.
fn children(world: &World, app: &App) -> [Value; 2] {
    let find = |suffix: &str| {
        let name = format!("{}-{}-{suffix}", world.name, app.name);
        let all = || {
            assert_ne!(app.get()["status"]["phase"], "Failed", "{:#}", app.get()["status"]);
            Ok(world
                .hadoop
                .applications(&[])?
                .into_iter()
                .find(|child| child["name"] == name && child["state"] != "NEW_SAVING")
                .into())
        };
        eventually(&name, all, Value::is_object)
    };
    ["own", "other"].map(find)
}

fn children_end_with_their_parent(world: &World) {
    let (finishing, deleted) = (parent(world, "finishing", ""), parent(world, "deleted", "sleep 600"));
    finishing.phase("Succeeded");
    let mut all = Vec::from(children(world, &finishing));
    let live = children(world, &deleted);
    deleted.delete();
    deleted.gone();
    all.extend(live.map(|child| world.hadoop.application(text(&child["id"])).unwrap()));

    assert_eq!(
        all.iter().map(|child| [&child["user"], &child["state"]]).collect::<Vec<_>>(),
        [["etl", "KILLED"], ["etl", "ACCEPTED"]].repeat(2)
    );
    assert_eq!(world.on_yarn(&[LIVE]), Vec::<Value>::new());
    all.iter().for_each(|child| world.hadoop.kill_application(text(&child["id"])).unwrap());
}

#[test]
fn the_applications_that_a_script_tagged_end_with_it() {
    children_end_with_their_parent(&World::shared("children"));
}

#[test]
fn a_custom_master_gets_its_files_and_its_containers_on_the_label() {
    let world = World::shared("custom");
    world.hadoop.put("/apps/custom/master.jar", runnable(&world, "Master")).unwrap();
    world.hadoop.put("/apps/custom/conf.zip", zip_of(&[("inner", b"unpacked")])).unwrap();
    let command = format!(
        r#"{{{{JAVA_HOME}}}}/bin/java -Xmx200m Master {}.1 "$(cat settings/inner)" {{{{APP_ID}}}} '{{"a":{{"b":1}}}}' # a comment"#,
        world.report_path("master")
    );
    let resources = json!([{"uri": "hdfs:///apps/custom/master.jar"}, {"uri": "hdfs:///apps/custom/conf.zip", "name": "settings", "type": "Archive"}]);
    let custom = json!({"command": command, "localResources": resources, "memory": "400m", "applicationType": "DEMO", "env": awkward_env()});
    let app = world.create("master", json!({"executorNodeLabelExpression": "gpu", "custom": custom}));
    let plain = world.create("plain", json!({"custom": {"command": "echo done", "memory": 128}}));
    let broken =
        world.create("broken", json!({"custom": {"command": "echo 'no licence' >&2; exit 13", "memory": 128}}));

    let (status, report) = (app.phase("Succeeded"), app.report(1));
    assert_eq!(
        report["arguments"].as_array().unwrap()[1..],
        [json!("unpacked"), status["applicationId"].clone(), json!(r#"{"a":{"b":1}}"#)]
    );
    assert_awkward_env(&report["env"]);
    assert_eq!(report["workerPort"], world.port_of(NODES[1]));
    assert_eq!(world.hadoop.application(text(&status["applicationId"])).unwrap()["applicationType"], "DEMO");
    assert_says(message(&plain.phase("Failed")), "A plain command belongs in spec.shell");
    assert_eq!(message(&broken.phase("Failed")), "The ApplicationMaster exited with code 13. no licence");
}

mod secure {
    use super::*;

    #[test]
    fn a_script_starts_applications_with_its_token_alone_and_they_end_with_it() {
        children_end_with_their_parent(&World::shared("children"));
    }

    #[test]
    fn a_script_with_a_keytab_has_a_ticket_and_a_spark_job_fetches_with_its_token() {
        let (world, web) = (World::shared("shell-keytab"), Web::start());
        world.put_secret(world.name, "etl", &[("keytab", world.hadoop.kerberos.keytab("etl"))]).unwrap();
        let login = json!({"principal": format!("etl@{}", sandbox::REALM), "keytabSecretRef": {"name": "etl", "key": "keytab"}});
        let env = json!([path(&world), {"name": "KRB5_CONFIG", "value": world.hadoop.kerberos.file("krb5.conf")}]);
        let out = world.report_path("tickets");
        let shell = world.create(
            "tickets",
            json!({"kerberos": login, "shell": {"script": "klist > \"$1\"", "arguments": [out], "env": env}}),
        );
        web.put("probe.jar", runnable(&world, "Probe"));
        let spark = json!({"spark": {"mainApplicationFile": format!("{}/probe.jar", web.url())}});
        let fetching = world.create("probe", world.probe("probe", &[], spark));

        shell.phase("Succeeded");
        assert_says(&fs::read_to_string(out).unwrap(), &format!("Default principal: etl@{}", sandbox::REALM));
        fetching.phase("Succeeded");
    }
}

#[test]
fn many_files_in_one_folder_cost_a_listing_and_a_missing_one_is_named() {
    let world = World::shared("many-files");
    let paths: Vec<_> = (0..24).map(|index| format!("/apps/many/{index}.txt")).collect();
    paths[1..].iter().for_each(|path| world.hadoop.put(path, "x").unwrap());
    let files: Vec<_> = paths.iter().map(|path| json!({"uri": format!("hdfs://{path}")})).collect();
    let joined = world.processes.root.join("many-files.txt");
    let job = json!({"custom": {"command": format!("cat *.txt > '{}'", joined.display()), "localResources": files}});
    let app = world.create("incomplete", job.clone());
    assert_says(&app.reason("FileNotFound"), &paths[0]);
    app.delete();
    app.gone();

    world.hadoop.put(&paths[0], "x").unwrap();
    let series = r#"hadoop_requests_total{yarn_cluster="many-files",endpoint="webhdfs",result="ok"}"#;
    let requests = || world.operator().metric(sandbox::Sandbox::REPLICA, series).unwrap();
    let before = requests();
    world.create("complete", job).phase("Failed");
    assert_eq!(fs::read_to_string(joined).unwrap(), "x".repeat(24));
    assert!(requests() - before < 20.0, "{before}, then {}", requests());
}
