//! Launches other than a plain Spark jar: patterns, URLs, Spark 2, shell workers and custom masters.

use std::fs;
use std::process::{Command, Output};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::launch::{Built, build, build_on, build_with, conf};
use crate::quoting::{awkward_text, seeded};
use crate::support::{assert_note, assert_says, profile};

fn other_kind(fields: Value) -> Built {
    let fields = crate::support::with(json!({"spark": null}), fields);
    build_with(&profile(json!({"sparkRuntimes": null}), ""), fields, &[("password", b"canary")]).unwrap()
}

/// The program that a shell job's master hands to each worker.
fn worker_program(built: &Built) -> Vec<u8> {
    let command = fs::read(built.start().folder.path().join("shellCommands")).unwrap();
    assert_eq!(usize::from(u16::from_be_bytes([command[0], command[1]])), command.len() - 2);
    BASE64_STANDARD.decode(command[2..].split(|byte| *byte == b' ').nth(2).unwrap()).unwrap()
}

fn run_worker(built: &Built, number: u32) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("worker"), worker_program(built)).unwrap();
    Command::new("bash")
        .args(["worker", ".", "1"])
        .env("YARN_SHELL_ID", number.to_string())
        .current_dir(&folder)
        .output()
        .unwrap()
}

#[test]
fn a_pattern_gives_each_match_in_any_part_of_a_path() {
    let cases = [
        ("*.jar", "a.jar,b.jar"),
        ("{b,c}.jar", "b.jar"),
        ("v?/*.jar", "a.jar,old.jar,new.jar"),
        ("*", "a.jar,b.jar,notes.txt"),
        ("v[12]/new.jar", "new.jar"),
        ("a.*#c.jar", "c.jar"),
    ];
    for (pattern, expected) in cases {
        let started = build(json!({"deps": {"jars": [format!("hdfs:///lib/{pattern}")]}})).unwrap().start();
        assert_eq!(conf(&started)["spark.yarn.secondary.jars"], expected);
    }
    assert_note(
        &build(json!({"deps": {"files": ["hdfs:///lib/*/*.csv"]}})).err().unwrap(),
        "FileNotFound",
        "Nothing matches hdfs://prod/lib/*/*.csv",
    );
    let twice = build(json!({"deps": {"jars": ["hdfs:///lib/*.jar", "hdfs:///lib/v1/*.jar"]}})).unwrap();
    assert_eq!(conf(&twice.start())["spark.yarn.secondary.jars"], "a.jar,b.jar,old.jar");
    let of_spark = build(json!({"sparkConf": {"spark.yarn.jars": "hdfs:///spark/jars/*"}})).unwrap();
    assert_eq!(of_spark.links()[2..], ["__spark_libs__/core.jar", "__spark_libs__/sql.jar"]);
}

#[test]
fn credentials_in_urls_and_variables_are_staged_and_hidden_whatever_the_kind() {
    let url = "https://me:canary@example.com/a.jar?signature=canary";
    let from_secret = json!([{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}]);
    let spark = |spark| build(spark).unwrap();
    let cases = [
        spark(json!({"mainApplicationFile": url})),
        spark(json!({"sparkConf": {"spark.jars.packages": "a:b:1", "spark.jars.repositories": url}})),
        spark(
            json!({"mainApplicationFile": null, "mainClass": null, "sql": {"script": "SELECT 1", "variables": {"password": "canary"}}}),
        ),
        other_kind(json!({"shell": {"script": "true", "files": [url]}})),
        other_kind(json!({"shell": {"script": "true", "env": from_secret}})),
        other_kind(json!({"shell": {"script": "sqoop \"$@\"", "arguments": ["--password", "canary"]}})),
        other_kind(json!({"custom": {"command": "master -Dpassword=$A --token={{A}}", "env": from_secret}})),
    ];
    for (index, built) in cases.iter().enumerate() {
        let worker = if built.context.application_type == "SHELL" { worker_program(built) } else { Vec::new() };
        let visible = serde_json::to_string(&built.context).unwrap() + &String::from_utf8(worker).unwrap();
        assert!(!visible.contains("canary"), "{index}: {visible}");
        assert!(built.listed_secrets().lines().any(|line| line == "canary"), "{index}");
    }
}

#[test]
fn a_file_in_an_object_store_needs_no_upload_and_a_web_address_stays_out_of_the_command() {
    let staged = |url: &str| {
        let built = build(json!({"mainApplicationFile": url})).unwrap();
        (built.staged.len(), serde_json::to_string(&built.context).unwrap().contains("canary"))
    };
    assert_eq!(staged("s3a://bucket/canary/job.jar"), (0, true));
    assert_eq!(staged("s3a://id:canary@bucket/job.jar"), (1, false));
    assert_eq!(staged("https://host/canary/job.jar"), (1, false));
}

#[test]
fn spark_2_gets_one_file_of_settings_and_no_option_that_java_8_lacks() {
    let runtimes = json!({"sparkRuntimes": [{"version": "2.4.8", "archive": "hdfs:///spark.zip"}]});
    let started =
        build_on(&profile(runtimes, "spark.driver.defaultJavaOptions --add-modules=x"), json!({})).unwrap().start();

    assert!(
        !started.arguments.iter().any(|word| word.starts_with("--add") || word == "--dist-cache-conf"),
        "{:?}",
        started.arguments
    );
    let settings = fs::read_to_string(started.arguments.last().unwrap()).unwrap();
    assert!(settings.contains("spark.master=yarn") && settings.contains("#__app__.jar"), "{settings}");
    assert_says(&started.env["CLASSPATH"], "/share/hadoop/mapreduce/*");
}

#[test]
fn sql_keeps_its_tables_in_a_metastore_that_the_job_names_and_otherwise_in_hdfs() {
    let settings = |files| {
        let spark = json!({"mainApplicationFile": null, "mainClass": null, "sql": {"script": "SELECT 1"}, "deps": {"files": files}});
        let mut all = conf(&build(spark).unwrap().start());
        ["spark.sql.catalogImplementation", "spark.sql.warehouse.dir"].map(|key| all.remove(key))
    };
    assert_eq!(settings(json!(["hdfs:///conf/hive-site.xml"])), [Some("hive".into()), None]);
    assert_eq!(settings(json!([])), [None, Some("hdfs://prod/user/etl/spark-warehouse".into())]);
}

#[test]
fn a_worker_that_would_replace_a_lost_one_does_not_run_the_script() {
    let built = other_kind(json!({"shell": {"script": "echo ran"}}));
    let [first, replacement] = [1, 2].map(|number| run_worker(&built, number));
    assert_eq!((first.status.code(), &first.stdout[..]), (Some(0), &b"ran\n"[..]));
    assert_eq!((replacement.status.code(), &replacement.stdout[..]), (Some(1), &b""[..]));
}

#[test]
fn what_cannot_work_in_a_shell_or_custom_job_is_refused_by_name() {
    let shell = |fields| json!({"spark": null, "shell": crate::support::with(json!({"script": "true"}), fields)});
    let custom = |fields| json!({"spark": null, "custom": crate::support::with(json!({"command": "master"}), fields)});
    let cases = [
        (shell(json!({"memory": "900g"})), "ContainerTooLarge", "Each worker needs 921600 MiB"),
        (shell(json!({"memory": 0})), "InvalidSpec", "memory is \"0\""),
        (shell(json!({"files": ["hdfs:///a/x", "s3a://b/x"]})), "InvalidSpec", "The name x is taken"),
        (shell(json!({"env": [{"name": "HADOOP_USER_NAME", "value": "hdfs"}]})), "InvalidSpec", "HADOOP_USER_NAME"),
        (custom(json!({"applicationType": "yarn-service"})), "InvalidSpec", "is reserved"),
        (custom(json!({"applicationType": "yarn-operator-claim"})), "InvalidSpec", "is reserved"),
        (custom(json!({"command": "master -Dpassword=hunter2"})), "InvalidSpec", "holds a secret"),
        (custom(json!({"localResources": [{"uri": "s3a://b/x.jar"}]})), "InvalidSpec", "must be in HDFS"),
        (
            custom(json!({"localResources": [{"uri": "hdfs:///x.7z", "type": "Archive"}]})),
            "InvalidSpec",
            "cannot unpack",
        ),
    ];
    for (fields, reason, expected) in cases {
        assert_note(&build_on(&profile(json!({}), ""), fields).err().expect(expected), reason, expected);
    }
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn a_workers_arguments_and_env_arrive_as_written(texts in prop::collection::vec(awkward_text(), 1..6)) {
        let env = json!([{"name": "FIRST", "value": texts[0]}]);
        let built = other_kind(json!({"shell": {"script": r#"printf '%s\0' "$FIRST" "$@""#, "arguments": texts, "env": env}}));
        let printed = String::from_utf8(run_worker(&built, 1).stdout).unwrap();
        prop_assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), [&texts[..1], &texts].concat());
    }
}
