//! Real Spark jobs that succeed.

use sandbox::NODES;
use serde_json::{Value, json};

use crate::artifacts::zip_of;
use crate::world::{World, assert_says, condition, text};

/// Each breaks Spark's own quoting, YARN's replacements, a shell, or a JVM with no locale.
pub const AWKWARD: [&str; 14] = [
    r#"{"a":{"b":1}}"#,
    "`id` $(id) ${HOME} $HOME",
    "{{ ds }} {{PWD}} }}{{",
    "<LOG_DIR> <CPS> <ADD_OPENS>",
    r#"a\\b a\$HOME a\"b \"#,
    "it's \"quoted\"",
    "two\nlines\r\nand\ta tab\n",
    "",
    "  padded  ",
    "* ? [a] ~ # ; & | > !",
    "--class",
    "007",
    "données 日本語 🦀",
    "bell\u{7} escape\u{1b}",
];

pub fn awkward_env() -> Value {
    AWKWARD
        .iter()
        .enumerate()
        .map(|(index, value)| json!({"name": format!("AWKWARD_{index}"), "value": value}))
        .collect()
}

#[track_caller]
pub fn assert_awkward_env(env: &Value) {
    assert_eq!(
        (0..AWKWARD.len()).map(|index| env[format!("AWKWARD_{index}")].clone()).collect::<Value>(),
        json!(AWKWARD)
    );
}

/// What the Probe jar does, in Python.
pub const PYTHON_PROBE: &str = r#"
import json, os, sys
from pyspark import SparkContext

def surroundings(_):
    modules = [__import__(name).VALUE for name in os.environ.get("MODULES", "").split()]
    return {"env": dict(os.environ), "modules": modules}

context = SparkContext()
executor = context.parallelize([1], 1).map(surroundings).first()
report = {"arguments": sys.argv[2:], "driver": surroundings(0), "executor": executor, "version": context.version}
with open(sys.argv[1] + ".1", "w") as out:
    json.dump(dict(report, text="}} {{PWD}} <LOG_DIR> `é`"), out)
"#;

#[test]
fn a_jar_runs_with_its_executor_on_the_label_and_gets_its_text_byte_for_byte() {
    let world = World::shared("jar");
    world.hadoop.put("/apps/jar/my lib.jar", zip_of(&[("library-marker", b"")])).unwrap();
    world.hadoop.put("/apps/jar/data, raw.csv", "a,b").unwrap();
    world.hadoop.put("/apps/jar/model.zip", zip_of(&[("weights", b"1")])).unwrap();
    let mut runtimes = world.cluster("jar")["spec"]["sparkRuntimes"].take();
    runtimes[0]["sparkConf"] = json!({"spark.sql.shuffle.partitions": 3, "spark.test.layer": "runtime"});
    world.edit_cluster(json!({"sparkRuntimes": runtimes}));
    let spark = json!({
        "driver": {"memory": "600Mi", "env": awkward_env()},
        "executor": {"env": awkward_env()},
        "deps": {"jars": ["hdfs:///apps/jar/my lib.jar"], "files": ["hdfs:///apps/jar/data, raw.csv"], "archives": ["hdfs:///apps/jar/model.zip#model"]},
        "sparkConf": {"spark.test.layer": "job", "spark.test.text": "a=b\\c\n{{d}} é", "spark.driver.extraJavaOptions": "-Dtest.option=\"a b\" -Dtest.logs=<LOG_DIR>/x"},
    });
    let fields = json!({"queue": "etl", "executorNodeLabelExpression": "gpu", "tags": ["Nightly"], "spark": spark});
    let app = world.create("probe", world.probe("probe", &AWKWARD, fields));

    let status = app.phase("Succeeded");
    let report = app.report(1);
    assert_eq!(report["arguments"], json!(AWKWARD));
    assert_eq!(report["user"], "etl");
    for (role, node) in [("driver", NODES[0]), ("executor", NODES[1])] {
        assert_eq!(report[role]["env"]["NM_PORT"], world.port_of(node), "{role}");
        assert_awkward_env(&report[role]["env"]);
        assert_eq!(report[role]["seesLibrary"], true, "{role}");
        let files = report[role]["files"].as_array().unwrap();
        assert!(files.contains(&json!("data, raw.csv")) && files.contains(&json!("model")), "{role} has {files:?}");
    }
    let property = |name: &str| text(&report["properties"][name]);
    assert_eq!(
        ["spark.ui.enabled", "spark.sql.shuffle.partitions", "spark.test.layer"].map(property),
        ["false", "3", "job"]
    );
    assert_eq!(["spark.test.text", "test.option"].map(property), ["a=b\\c\n{{d}} é", "a b"]);
    assert_eq!(property("test.logs"), format!("{}/x", text(&report["driver"]["env"]["LOG_DIRS"])));

    let [on_yarn] = &world.on_yarn(&[])[..] else { panic!("not exactly one application") };
    assert_eq!(
        [&on_yarn["id"], &on_yarn["user"], &on_yarn["name"]],
        [&status["applicationId"], &json!("etl"), &json!("probe")]
    );
    assert_says(text(&on_yarn["applicationTags"]), "nightly");
    let mirrored = json!([
        status["state"],
        status["finalStatus"],
        status["progress"],
        status["attempt"],
        status["amHost"],
        status["trackingUrl"]
    ]);
    assert_eq!(mirrored, json!(["FINISHED", "SUCCEEDED", 100, 1, "localhost", on_yarn["trackingUrl"]]));
    assert!(status["memorySeconds"].as_i64() > Some(0) && text(&status["startTime"]) < text(&status["completionTime"]));
    assert_eq!(
        ["Ready", "Finished", "Stalled", "Reconciling"].map(|kind| condition(&status, kind)["status"].as_str()),
        [Some("True"), Some("True"), None, None]
    );
    assert_eq!(["Accepted", "Running", "Succeeded"].map(|reason| app.event(reason)["type"].take()), ["Normal"; 3]);
    app.released();
    let written: Vec<_> =
        world.hadoop.walk(&world.own_folder()).unwrap().into_iter().filter(|entry| entry["type"] == "FILE").collect();
    assert!(matches!(&written[..], [archive] if text(&archive["path"]).contains("/conf/")), "{written:?}");
}

#[test]
fn the_am_label_moves_only_the_driver_and_passwords_stay_out_of_the_launch_script() {
    let world = World::shared("am-label");
    let spark = json!({
        "sparkVersion": "3.5",
        "driver": {"env": [{"name": "DB_PASSWORD", "value": "canary-1 '$x'"}]},
        "sparkConf": {"spark.db.password": "canary-2", "spark.driver.extraJavaOptions": "-Dstore.password=canary-3"},
    });
    let arguments = [&["--hold", "--password", "canary-4"], &AWKWARD[..]].concat();
    let app = world
        .create("probe", world.probe("probe", &arguments, json!({"amNodeLabelExpression": "gpu", "spark": spark})));

    let report = app.report(1);
    assert_eq!(
        ["driver", "executor"].map(|role| text(&report[role]["env"]["NM_PORT"])),
        [world.port_of(NODES[1]), world.port_of(NODES[0])]
    );
    assert_eq!(report["arguments"], json!(arguments));
    assert_eq!(report["driver"]["env"]["DB_PASSWORD"], "canary-1 '$x'");
    assert_eq!(
        [&report["properties"]["spark.db.password"], &report["properties"]["store.password"]],
        ["canary-2", "canary-3"]
    );
    let script =
        std::fs::read_to_string(format!("{}/launch_container.sh", text(&report["driver"]["env"]["PWD"]))).unwrap();
    assert!(script.contains("ApplicationMaster") && !script.contains("canary"), "{script}");
    let mut permissions: Vec<_> = world.staged().iter().map(|entry| text(&entry["permission"]).to_owned()).collect();
    permissions.sort();
    assert_eq!(permissions, ["600", "700"]);

    app.let_go();
    app.phase("Succeeded");
    app.released();
    assert_eq!(world.staged(), Vec::<Value>::new());
}

#[test]
fn a_python_file_runs_on_spark_3_with_its_modules_and_a_label_from_spark_conf() {
    let world = World::shared("python");
    world.hadoop.put("/apps/python/main.py", PYTHON_PROBE).unwrap();
    world.hadoop.put("/apps/python/single.py", "VALUE = 1").unwrap();
    world.hadoop.put("/apps/python/lib.zip", zip_of(&[("zipped.py", b"VALUE = 2")])).unwrap();
    let modules = json!({"env": [{"name": "MODULES", "value": "single zipped"}]});
    let spark = json!({
        "mainApplicationFile": "hdfs:///apps/python/main.py", "mainClass": null, "sparkVersion": "3.5", "driver": modules, "executor": modules,
        "deps": {"pyFiles": ["hdfs:///apps/python/single.py", "hdfs:///apps/python/lib.zip"]},
        "sparkConf": {"spark.yarn.executor.nodeLabelExpression": "gpu"},
    });
    let app = world.create("probe", world.probe("probe", &AWKWARD, json!({"spark": spark})));

    assert_eq!(app.phase("Succeeded")["executorNodeLabel"], "gpu");
    let report = app.report(1);
    assert_eq!([&report["version"], &report["arguments"]], [&json!("3.5.5"), &json!(AWKWARD)]);
    for (role, node) in [("driver", NODES[0]), ("executor", NODES[1])] {
        assert_eq!(
            [&report[role]["env"]["NM_PORT"], &report[role]["modules"]],
            [&json!(world.port_of(node)), &json!([1, 2])]
        );
    }
}

#[test]
fn an_inline_script_gets_its_queues_default_label_and_priority_with_no_upload() {
    let world = World::shared("script");
    let spark = json!({"script": PYTHON_PROBE, "sparkVersion": "4.1", "mainApplicationFile": null, "mainClass": null, "executor": {"env": awkward_env()}});
    let app = world.create("probe", world.probe("probe", &[], json!({"queue": "ml", "spark": spark})));

    assert!(app.phase("Running")["run"]["staging"].is_null());
    app.phase("Succeeded");
    let report = app.report(1);
    assert_eq!([&report["version"], &report["text"]], ["4.1.2", "}} {{PWD}} <LOG_DIR> `é`"]);
    assert_eq!(["driver", "executor"].map(|role| text(&report[role]["env"]["NM_PORT"])), [&world.port_of(NODES[1]); 2]);
    assert_awkward_env(&report["executor"]["env"]);
    assert_eq!(world.on_yarn(&[])[0]["priority"], 5);
}

#[test]
fn explicit_urls_need_no_config_map_and_oversized_settings_are_staged() {
    let world = World::shared("urls");
    world.edit_cluster(json!({"configMapName": null, "resourceManagers": world.hadoop.resource_managers().unwrap(), "webhdfs": [world.hadoop.webhdfs().unwrap()]}));
    let long = "{x}".repeat(30_000);
    let small = json!({"memory": "512m"});
    let spark = json!({"driver": small, "executor": small, "sparkConf": {"spark.test.long": long, "spark.executor.instances": 1, "spark.ui.enabled": false}});
    let app = world.create("probe", world.probe("probe", &[&long, &long], json!({"spark": spark})));

    app.phase("Succeeded");
    let report = app.report(1);
    assert!(report["arguments"] == json!([long, long]) && report["properties"]["spark.test.long"] == long);
}

#[test]
fn successive_applications_on_a_labelled_partition_all_finish() {
    let world = World::shared("successive");
    let fields = json!({"amNodeLabelExpression": "gpu", "executorNodeLabelExpression": "gpu", "rerunToken": "1"});
    let app = world.create("probe", world.probe("probe", &[], fields));
    for run in 1..=3 {
        app.edit(json!({"rerunToken": run.to_string()}));
        assert_eq!(app.phase("Succeeded")["run"]["number"], run);
    }

    app.edit(json!({"rerunToken": "1", "spark": {"driver": {"cores": 2}}}));
    let status = app.phase("Succeeded");
    assert_eq!([&status["run"]["number"], &condition(&status, "UpToDate")["status"]], [&json!(3), &json!("False")]);
    assert_says(
        text(&condition(&status, "UpToDate")["message"]),
        &format!("yarnoperator.dev/rerun={}", text(&status["applicationId"])),
    );
    assert_eq!(world.on_yarn(&[]).iter().map(|app| &app["finalStatus"]).collect::<Vec<_>>(), ["SUCCEEDED"; 3]);
}

#[test]
fn a_vendors_layout_runs_with_spark_on_the_nodes_and_files_from_its_conf_folder() {
    let world = World::shared("vendor");
    let defaults = format!(
        "spark.yarn.jars {}/jars/*\nspark.yarn.dist.files /etc/spark/conf/hive-site.xml\n",
        world.tools.spark_home("3.5.5").display()
    );
    world.put_texts(
        "ConfigMap",
        sandbox::NAMESPACE,
        "vendor-spark",
        json!({"spark-defaults.conf": defaults, "hive-site.xml": "<configuration/>"}),
    );
    let env = json!([{"name": "VENDOR_HOME", "value": "$PWD/vendor"}]);
    world.edit_cluster(
        json!({"sparkRuntimes": [{"version": "3.5.5-vendor-1", "configMapName": "vendor-spark", "env": env}]}),
    );
    let app = world.create("probe", world.probe("probe", &[], json!({})));

    app.phase("Succeeded");
    let report = app.report(1);
    for role in ["driver", "executor"] {
        assert_eq!(text(&report[role]["env"]["VENDOR_HOME"]), format!("{}/vendor", text(&report[role]["env"]["PWD"])));
        let files = report[role]["files"].as_array().unwrap();
        assert!(
            files.contains(&json!("hive-site.xml")) && !files.contains(&json!("__spark_libs__")),
            "{role} has {files:?}"
        );
    }
}
