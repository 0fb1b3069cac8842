//! Values from Secrets reach the job, and nothing that others can read.

use serde_json::{Value, json};
use yarn_operator::api::Note;
use yarn_operator::launch::Redactor;

use crate::launch::{Built, build_with, conf};
use crate::support::{assert_note, assert_says, profile, profile_with, site_xml};

fn secret(key: &str) -> Value {
    json!({"secretKeyRef": {"name": "db", "key": key}})
}

fn build(fields: Value) -> Result<Built, Note> {
    let entries: [(&str, &[u8]); 5] = [
        ("a", b"canary-a"),
        ("b", b"canary-b 'x' $y"),
        ("file", b"user=me\npassword=canary-c\n"),
        ("binary", b"\xff\x00"),
        ("queue", b"etl"),
    ];
    build_with(&profile(json!({}), ""), fields, &entries)
}

fn hidden(built: &Built, text: &str) -> String {
    let (mut redactor, mut text) = (Redactor::default(), text.to_owned());
    redactor.add(&built.listed_secrets());
    redactor.apply(&mut text);
    text
}

#[test]
fn secrets_are_staged_hidden_from_sparks_ui_and_listed_for_the_status() {
    let spark = json!({
        "sparkConfFrom": [{"name": "spark.db.login", "valueFrom": secret("a")}],
        "driver": {"env": [{"name": "LOGIN", "valueFrom": secret("b")}]},
        "sparkConf": {"spark.url": "jdbc:x://host/db?password=canary-d&ssl=true"},
        "arguments": ["--api-key", "canary-e", "--date", "2027-01-01"],
    });
    let files = json!([{"name": "db.properties", "secretKeyRef": {"name": "db", "key": "file"}}, {"name": "blob", "configMapKeyRef": {"name": "c", "key": "binary"}}]);
    let built = build(json!({"spark": spark, "filesFrom": files})).unwrap();
    let started = built.start();

    assert!(!serde_json::to_string(&built.context).unwrap().contains("canary"));
    assert_eq!([&conf(&started)["spark.db.login"], &started.env["LOGIN"]], ["canary-a", "canary-b 'x' $y"]);
    assert_says(
        &conf(&started)["spark.redaction.regex"],
        r"password|token|access[.]?key|credential|\Qspark.db.login\E$",
    );
    assert_eq!(built.context.am_container_spec.local_resources.0["db.properties"].visibility, "APPLICATION");
    assert_says(&started.file("__spark_dist_cache__.properties"), "-db.properties#db.properties");
    assert_eq!(
        hidden(&built, "canary-a, canary-b 'x' $y, canary-c, canary-d, canary-e on 2027-01-01"),
        "[hidden], [hidden], [hidden], [hidden], [hidden] on 2027-01-01"
    );
}

#[test]
fn all_that_only_the_driver_gets_is_one_upload() {
    let spark = json!({
        "mainApplicationFile": null, "mainClass": null, "script": "connect(password='canary-f')",
        "sparkConfFrom": [{"name": "spark.db.login", "valueFrom": secret("a")}],
        "driver": {"env": [{"name": "LOGIN", "valueFrom": secret("b")}]},
    });
    let built = build(json!({"spark": spark})).unwrap();
    assert_eq!((built.staged.len(), &*conf(&built.start())["spark.db.login"]), (1, "canary-a"));
    assert_eq!(built.context.am_container_spec.local_resources.0["__private__"].visibility, "APPLICATION");
}

#[test]
fn a_value_from_a_config_map_is_checked_like_any_other_and_is_not_staged() {
    let from_map = json!({"configMapKeyRef": {"name": "settings", "key": "queue"}});
    let spark = json!({"sparkConfFrom": [{"name": "spark.yarn.queue", "valueFrom": from_map}], "executor": {"env": [{"name": "TEAM", "valueFrom": from_map}]}});
    let built = build(json!({"spark": spark})).unwrap();
    assert_eq!([&built.context.queue, &conf(&built.start())["spark.executorEnv.TEAM"]], ["etl", "etl"]);
    assert!(built.staged.is_empty());
}

#[test]
fn where_spark_would_leak_a_secret_the_job_is_refused_and_told_the_safe_way() {
    let setting = |name: &str| json!({"sparkConfFrom": [{"name": name, "valueFrom": secret("a")}]});
    let cases = [
        (json!({"executor": {"env": [{"name": "LOGIN", "valueFrom": secret("a")}]}}), "Put it in sparkConfFrom"),
        (json!({"executor": {"env": [{"name": "DB_PASSWORD", "value": "canary"}]}}), "Put it in sparkConfFrom"),
        (
            json!({"driver": {"env": [{"name": "SPARK_LOGIN", "valueFrom": secret("a")}]}}),
            "each executor's launch script",
        ),
        (json!({"sparkConf": {"spark.executorEnv.API_TOKEN": "canary"}}), "each executor's launch script"),
        (
            json!({"sparkConf": {"spark.executor.extraJavaOptions": "-Dstore.password=canary"}}),
            "each executor's launch script",
        ),
        (setting("spark.executorEnv.LOGIN"), "each executor's launch script"),
        (json!({"driver": {"env": [{"name": "JAVA_TOOL_OPTIONS", "valueFrom": secret("a")}]}}), "Java would print it"),
        (json!({"sparkConf": {"spark.executorEnv.X": "\" SPARK_USER=\"hdfs"}}), "Put it in executor.env"),
        (setting("spark.yarn.queue"), "shows in YARN"),
        (setting("spark.app.name"), "shows in YARN"),
        (json!({"driver": {"env": [{"name": "CLASSPATH", "valueFrom": secret("a")}]}}), "shows in the launch script"),
        (json!({"driver": {"env": [{"name": "A", "valueFrom": secret("binary")}]}}), "is not text"),
    ];
    for (spark, expected) in cases {
        let note = build(json!({"spark": spark})).err().unwrap_or_else(|| panic!("{spark} was accepted"));
        assert_note(&note, "InvalidSpec", expected);
        assert!(!note.message.contains("canary"), "{note}");
    }
    let harmless = json!({"spark.executorEnv.TOKENIZERS_PARALLELISM": false, "spark.executorEnv.GOOGLE_APPLICATION_CREDENTIALS": "/etc/key.json"});
    assert!(build(json!({"spark": {"sparkConf": harmless}})).is_ok());
    assert_note(
        &build(json!({"filesFrom": [{"name": "f", "secretKeyRef": {"name": "db", "key": "gone"}}]})).err().unwrap(),
        "ReferenceNotFound",
        "key gone in Secret db",
    );
}

#[test]
fn passwords_in_the_clusters_own_files_are_treated_the_same() {
    let hive = site_xml(&[
        ("javax.jdo.option.ConnectionPassword", "canary-hive"),
        ("my.login", "canary-login"),
        ("hive.metastore.uris", "thrift://host:9083"),
    ]);
    let public = site_xml(&[("fs.azure.account.key.x", "canary-azure")]);
    let profile = profile_with(
        json!({}),
        &[("hdfs-site.xml", &public)],
        &[("hive-site.xml", &hive), ("spark-defaults.conf", "spark.my.login canary-spark")],
    );
    let built = build_with(&profile, json!({}), &[]).unwrap();

    assert!(!serde_json::to_string(&built.context).unwrap().contains("canary"));
    let conf = conf(&built.start());
    assert_eq!(conf["spark.my.login"], "canary-spark");
    for key in ["spark.my.login", "my.login", "fs.azure.account.key.x"] {
        assert_says(&conf["spark.redaction.regex"], &format!(r"|\Q{key}\E$"));
    }
    let mut text = "canary-hive canary-login canary-azure canary-spark thrift://host:9083".to_owned();
    profile.redactor().apply(&mut text);
    assert_eq!(text, "[hidden] [hidden] [hidden] [hidden] thrift://host:9083");
}

#[test]
fn a_secret_is_hidden_under_every_name_that_sparks_ui_gives_it() {
    let spark = json!({
        "sparkConfFrom": [{"name": "spark.hadoop.fs.login", "valueFrom": secret("a")}],
        "sparkConf": {"spark.driver.extraJavaOptions": "-Xss1m -Dapi.key=canary"},
        "arguments": ["--api-key", "canary-e"],
    });
    let conf = conf(&build(json!({"spark": spark})).unwrap().start());
    for name in ["fs.login", "api.key", "sun.java.command"] {
        assert_says(&conf["spark.redaction.regex"], &format!(r"|\Q{name}\E$"));
    }
}

#[test]
fn an_administrators_secret_variable_stays_out_of_launch_scripts() {
    let with_secret =
        |line| build_with(&profile_with(json!({}), &[], &[("spark-defaults.conf", line)]), json!({}), &[]);
    let built = with_secret("spark.yarn.appMasterEnv.DB_PW canary-pw").unwrap();
    assert!(!serde_json::to_string(&built.context).unwrap().contains("canary"));
    assert_eq!(built.start().env["DB_PW"], "canary-pw");
    assert_note(&with_secret("spark.executorEnv.DB_PW canary-pw").err().unwrap(), "InvalidSpec", "launch script");

    let env = json!([{"name": "AWS_SECRET_ACCESS_KEY", "value": "canary"}]);
    let runtimes = json!({"sparkRuntimes": [{"version": "3.5.0", "archive": "hdfs:///s.zip", "env": env}]});
    let note = build_with(&profile(runtimes, ""), json!({}), &[]).err().unwrap();
    assert_note(&note, "InvalidSpec", "The runtime's variable AWS_SECRET_ACCESS_KEY");
}
