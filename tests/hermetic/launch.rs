//! From a spec to what Spark's ApplicationMaster is started with.

use proptest::prelude::*;
use serde_json::{Value, json};
use yarn_operator::api::Note;
use yarn_operator::hadoop::path::FileStatus;
use yarn_operator::hadoop::properties::{self, Properties};
use yarn_operator::hadoop::submission::SubmissionContext;
use yarn_operator::launch::{Found, Profile, Upload, listed_secrets, may_list_secrets};

use crate::container::{Started, start};
use crate::quoting::{awkward_text, seeded};
use crate::support::{assert_note, assert_says, plan, profile, profile_with, survey};

const ID: &str = "application_1_0001";

pub struct Built {
    pub context: SubmissionContext,
    pub staged: Vec<Upload>,
    pub token_sources: Vec<String>,
}

pub fn build_with(profile: &Profile, fields: Value, entries: &[(&str, &[u8])]) -> Result<Built, Note> {
    let plan = plan(fields, profile, &survey(), entries)?;
    let status = FileStatus { length: 7, modification_time: 9, ..FileStatus::default() };
    let found: Found = plan.lookups().map(|file| (file.uri.clone(), status.clone())).collect();
    let staged: Vec<_> = plan.staged().iter().cloned().chain(plan.staged_last(&found)).collect();
    assert_eq!(plan.intent.folder.is_none(), staged.is_empty() && plan.empty_folder().is_none());
    Ok(Built {
        context: plan.build(ID, "hash", &found, [].into()),
        staged,
        token_sources: plan.token_sources.into_iter().collect(),
    })
}

pub fn build_on(profile: &Profile, fields: Value) -> Result<Built, Note> {
    build_with(profile, fields, &[])
}

pub fn build(spark: Value) -> Result<Built, Note> {
    build_on(&profile(json!({}), ""), json!({"spark": spark}))
}

impl Built {
    pub fn start(&self) -> Started {
        let spec = &self.context.am_container_spec;
        let resource =
            |upload: &Upload| spec.local_resources.0.iter().find(|(_, file)| file.resource == upload.location.uri);
        let files: Vec<_> = self.staged.iter().filter_map(|upload| Some((resource(upload)?, &*upload.bytes))).collect();
        start(&spec.commands.as_ref().unwrap().command, &spec.environment.0, &files)
    }

    /// The run's list of what to hide, as the operator reads it back.
    pub fn listed_secrets(&self) -> String {
        let lists = self.staged.iter().filter(|file| may_list_secrets(&file.location.path));
        lists.map(|file| listed_secrets(&file.location.path, &file.bytes).unwrap()).collect()
    }

    pub fn links(&self) -> Vec<&str> {
        self.context.am_container_spec.local_resources.0.keys().map(String::as_str).collect()
    }
}

pub fn conf(started: &Started) -> Properties {
    properties::parse(&started.file("__spark_conf__.properties")).unwrap()
}

pub fn job_arguments(started: &Started) -> Vec<String> {
    let first = started.arguments.iter().position(|word| word == "--class").unwrap() + 2;
    started.arguments[first..started.arguments.len() - 4].chunks(2).map(|pair| pair[1].clone()).collect()
}

#[test]
fn an_ordinary_job_has_one_attempt_stages_nothing_and_lets_the_operator_see_it() {
    let built = build(json!({})).unwrap();
    let mut body = serde_json::to_value(&built.context).unwrap();
    let container = body.as_object_mut().unwrap().remove("am-container-spec").unwrap();
    let archive = format!("{}.zip", profile(json!({}), "").archive_hashes().next().unwrap());

    assert!(built.staged.is_empty());
    let tags = [
        "yarn-operator:default",
        "yarn-operator:default:analytics/nightly",
        &format!("yarn-operator-run:hash:{archive}:"),
    ];
    let expected = json!({
        "application-id": ID, "application-name": "nightly", "application-type": "SPARK", "queue": "default", "priority": 0,
        "max-app-attempts": 1, "unmanaged-AM": false, "resource": {"memory": 1408, "vCores": 1}, "application-tags": {"tag": tags},
    });
    assert_eq!(body, expected);
    assert_eq!(
        container["application-acls"],
        json!({"entry": [{"key": "MODIFY_APP", "value": "etl "}, {"key": "VIEW_APP", "value": "etl,yarn-operator "}]})
    );
    let jar = json!({"resource": "hdfs://prod/apps/etl.jar", "type": "FILE", "visibility": "PRIVATE", "size": 7, "timestamp": 9});
    assert_eq!(container["local-resources"]["entry"][0], json!({"key": "__app__.jar", "value": jar}));

    let started = built.start();
    assert_eq!(
        started.relative(&started.env["CLASSPATH"]),
        ".:./__spark_conf__:./__spark_libs__/*:./__spark_conf__/__hadoop_conf__"
    );
    assert_eq!(
        [
            &started.env["SPARK_USER"],
            &conf(&started)["spark.yarn.maxAppAttempts"],
            &conf(&started)["spark.yarn.preserve.staging.files"]
        ],
        ["etl", "1", "true"]
    );
    let cache = properties::parse(&started.file("__spark_dist_cache__.properties")).unwrap();
    assert_eq!(
        cache["spark.yarn.cache.filenames"],
        "hdfs://prod/apps/etl.jar#__app__.jar,hdfs://prod/spark/4.1.2.zip#__spark_libs__"
    );
    assert_eq!(
        cache["spark.yarn.cache.confArchive"],
        format!("hdfs://prod/user/etl/.yarn-operator/default/conf/{archive}")
    );
}

#[test]
fn fields_beat_spark_conf_which_beats_the_runtime_which_beats_the_defaults() {
    let runtime = json!({"version": "4.1.2", "jars": ["local:/opt/spark/jars/*"], "sparkConf": {"spark.b": "runtime", "spark.c": "runtime"}});
    let defaults = "spark.a defaults\nspark.b defaults\nspark.c defaults\nspark.submit.deployMode client\nspark.yarn.archive hdfs:///old.zip\nother x";
    let spark = json!({"executor": {"cores": 3}, "sparkConf": {"spark.c": 200, "spark.executor.cores": 2, "spark.yarn.maxAppAttempts": 2}});
    let built = build_on(&profile(json!({"sparkRuntimes": [runtime]}), defaults), json!({"spark": spark})).unwrap();

    let (started, keys) = (
        built.start(),
        ["spark.a", "spark.b", "spark.c", "spark.executor.cores", "spark.submit.deployMode", "spark.yarn.jars"],
    );
    assert_eq!(
        keys.map(|key| conf(&started)[key].clone()),
        ["defaults", "runtime", "200", "3", "cluster", "local:/opt/spark/jars/*"]
    );
    assert!(!conf(&started).contains_key("other"));
    assert_eq!((built.links(), built.context.max_app_attempts), (vec!["__app__.jar", "__spark_conf__"], 2));
    assert_says(&started.env["CLASSPATH"], ":/opt/spark/jars/*:");
}

#[test]
fn the_drivers_container_is_its_heap_and_sparks_overhead() {
    let cases = [
        (json!({"driver": {"memory": "4g"}}), 4096, 4505),
        (json!({"driver": {"memory": "2Gi"}}), 2048, 2432),
        (json!({"driver": {"memory": "1.5G"}}), 1536, 1920),
        (json!({"driver": {"memory": 512}}), 512, 896),
        (json!({"driver": {"memory": "512m", "memoryOverhead": "1g"}}), 512, 1536),
        (
            json!({"sparkConf": {"spark.driver.memory": "4096mb", "spark.driver.memoryOverheadFactor": "0.25"}}),
            4096,
            5120,
        ),
        (json!({"sparkConf": {"spark.yarn.driver.memoryOverhead": 100}}), 1024, 1124),
        (json!({"sparkConf": {"spark.driver.minMemoryOverhead": "600m"}}), 1024, 1624),
        (json!({"sparkConf": {"spark.driver.minMemoryOverhead": "600m"}, "sparkVersion": "3"}), 1024, 1408),
    ];
    for (spark, heap, container) in cases {
        let built = build(spark.clone()).unwrap();
        assert_eq!(built.context.resource.memory, container, "{spark}");
        assert!(built.start().arguments.contains(&format!("-Xmx{heap}m")), "{spark}");
    }
}

#[test]
fn only_spark_4_gets_the_module_that_older_jvms_lack() {
    let has_module = |version| {
        build(json!({"sparkVersion": version}))
            .unwrap()
            .start()
            .arguments
            .iter()
            .any(|option| option.contains("incubator"))
    };
    assert_eq!(["4", "4.1", "3.5.5"].map(has_module), [true, true, false]);
    assert_note(&build(json!({"sparkVersion": "3.5.50"})).err().unwrap(), "RuntimeNotFound", "It has: 4.1.2, 3.5.5");
}

#[test]
fn dependencies_reach_the_class_path_the_python_path_and_the_executors() {
    let deps = json!({"jars": ["hdfs:///a b.jar", "local:/opt/c.jar"], "files": ["hdfs://prod:8020/x,y.txt#z"], "pyFiles": ["hdfs:///m.py", "hdfs:///n.zip"]});
    let settings =
        json!({"spark.archives": "hdfs:///env.tar.gz#env", "spark.yarn.appMasterEnv.PYTHONPATH": "$PWD/mine"});
    let built = build(
        json!({"mainApplicationFile": "hdfs:///main.py", "mainClass": null, "deps": deps, "sparkConf": settings}),
    )
    .unwrap();
    let started = built.start();

    assert_eq!(
        built.links(),
        [
            "__pyfiles__/m.py",
            "__spark_conf__",
            "__spark_libs__",
            "a_b.jar",
            "env",
            "main.py",
            "n.zip",
            "pyspark.zip",
            "z"
        ]
    );
    assert_eq!(started.relative(&started.env["PYTHONPATH"]), "./mine:./__pyfiles__:./pyspark.zip:./n.zip");
    let conf = conf(&started);
    assert_eq!(conf["spark.executorEnv.PYTHONPATH"], "{{PWD}}/__pyfiles__<CPS>{{PWD}}/pyspark.zip<CPS>{{PWD}}/n.zip");
    assert_eq!(
        (conf["spark.yarn.secondary.jars"].as_str(), conf.get("spark.archives")),
        ("a_b.jar,local:/opt/c.jar", None)
    );
    let shared = started.file("__spark_dist_cache__.properties");
    assert!(shared.contains("hdfs://prod/x%2Cy.txt#z") && !shared.contains("main.py"), "{shared}");
}

#[test]
fn java_options_are_split_by_sparks_rule_and_keep_yarns_variables() {
    let options = r#"-Da="b \"c\"" '-Dd=$e' -Df=g\ -Did={{APP_ID}} -Dlog=<LOG_DIR>/gc -Dnode={{ON_NODE}}"#;
    let started = build(json!({"sparkConf": {"spark.driver.extraJavaOptions": options, "spark.driver.extraLibraryPath": "/it's:$PWD/lib"}})).unwrap().start();

    let first = started.arguments.iter().position(|word| word.starts_with("-Da=")).unwrap();
    let words: Vec<_> = started.arguments[first..first + 6].iter().map(|word| started.relative(word)).collect();
    assert_eq!(
        words,
        ["-Da=b \"c\"", "-Dd=$e", "-Df=g\\", &format!("-Did={ID}"), "-Dlog=./gc", "-Dnode=from the node"]
    );
    assert_eq!(started.relative(&started.env["LD_LIBRARY_PATH"]), "/it's:./lib");
}

#[test]
fn what_looks_secret_is_staged_and_is_nowhere_in_the_submission() {
    let cases = [
        json!({"sparkConf": {"spark.hadoop.fs.s3a.access.key": "canary"}}),
        json!({"sparkConf": {"spark.jdbc.url": "jdbc:x?Password=canary"}}),
        json!({"sparkConf": {"spark.yarn.appMasterEnv.API_TOKEN": "canary"}}),
        json!({"sparkConf": {"spark.driver.extraJavaOptions": "-Djavax.net.ssl.keyStorePassword=canary"}}),
        json!({"driver": {"env": [{"name": "AWS_SECRET", "value": "canary"}]}}),
        json!({"arguments": ["--password", "canary"]}),
        json!({"script": "connect(password='canary')", "mainApplicationFile": null, "mainClass": null}),
    ];
    for spark in cases {
        let built = build(spark.clone()).unwrap();
        assert!(!serde_json::to_string(&built.context).unwrap().contains("canary"), "{spark}");
        assert!(built.staged.iter().any(|file| String::from_utf8_lossy(&file.bytes).contains("canary")), "{spark}");
        built.start();
    }
    assert!(build(json!({"sparkConf": {"spark.security.credentials.hive.enabled": false}})).unwrap().staged.is_empty());
}

#[test]
fn a_job_of_any_size_has_a_command_that_bash_can_run() {
    let long = "{\"é\"}".repeat(10_000);
    let jars: Vec<_> =
        (0..1000).map(|index| format!("hdfs:///some/long/path/to/libraries/library-{index}.jar")).collect();
    let env: Vec<_> = (0..5).map(|index| json!({"name": format!("V{index}"), "value": long})).collect();
    let started = build(json!({"arguments": [long, long, long], "deps": {"jars": jars}, "driver": {"env": env}, "sparkConf": {"spark.a": long}})).unwrap().start();

    assert!(job_arguments(&started) == [&*long; 3] && started.env["V4"] == long && conf(&started)["spark.a"] == long);
    assert_says(&started.file("__spark_dist_cache__.properties"), "library-999.jar");
}

#[test]
fn what_cannot_work_is_refused_by_name() {
    let setting = |key: &str, value: Value| json!({"sparkConf": {key: value}});
    let file = |uri: &str| json!({"deps": {"files": [uri]}});
    let cases = [
        (setting("fs.s3a.endpoint", json!("x")), "spark.hadoop.<name>"),
        (setting("spark.hadoop.fs.permissions.umask-mode", json!(18)), "must be quoted"),
        (setting("spark.a", json!([1])), "spark.a must be"),
        (setting("spark.master", json!("local[*]")), "spark.master is always yarn"),
        (setting("spark.submit.deployMode", json!("client")), "is always cluster"),
        (setting("spark.remote", json!("sc://host")), "spark.remote is not supported"),
        (
            setting("spark.yarn.executor.resource.yarn.io/gpu.amount", json!(1)),
            "set spark.executor.resource.gpu.amount",
        ),
        (setting("spark.kerberos.renewal.credentials", json!("ccache")), "no ticket cache"),
        (setting("spark.yarn.archive", json!("s3://bucket/spark.zip")), "s3://bucket/spark.zip is neither"),
        (json!({"mainApplicationFile": "hdfs:///lib/*.jar"}), "one file is needed"),
        (setting("spark.driver.resource.gpu.amount", json!(1)), "only memory and cores"),
        (setting("spark.driver.memory", json!("lots")), "spark.driver.memory is \"lots\""),
        (setting("spark.driver.memory", json!("99999999999999999999p")), "spark.driver.memory is"),
        (setting("spark.driver.extraJavaOptions", json!("-Xmx9g")), "may not set -Xmx"),
        (setting("spark.yarn.maxAppAttempts", json!(0)), "at least 1"),
        (setting("spark.yarn.tags", json!("Yarn-Operator:default:other/job")), "operator's own tags"),
        (setting("spark.yarn.appMasterEnv.SPARK_USER", json!("hdfs")), "SPARK_USER"),
        (setting("spark.executorEnv.A;rm", json!("x")), "not a valid name"),
        (setting("spark.files", json!("/etc/passwd")), "Write hdfs:///etc/passwd"),
        (setting("spark.jars", json!("file:///etc/passwd")), "is on a client's disk"),
        (json!({"driver": {"env": [{"name": "HADOOP_USER_NAME", "value": "hdfs"}]}}), "HADOOP_USER_NAME"),
        (json!({"arguments": ["a\0b"]}), "NUL"),
        (setting("spark.driver.extraJavaOptions", json!("-DHADOOP_USER_NAME=hdfs")), "set spec.proxyUser"),
        (setting("spark.yarn.tags", json!("userid=hdfs")), "as another user"),
        (setting("spark.kerberos.keytab", json!("/etc/operator.keytab")), "spec.kerberos"),
        (
            setting("spark.jars", json!("https://me:pw@example.com/a$b.jar?key=1")),
            "https://example.com/a$b.jar has a name",
        ),
        (file("hdfs://elsewhere/x"), "hdfs://prod"),
        (file("hdfs:///a/%2e%2e/b"), "not a full path"),
        (file("hdfs:///lib/*.jar#one.jar"), "matches 2 files"),
        (file("hdfs:///lib/[a.jar"), "is not valid"),
        (file("hdfs:///lib/v2/*.txt"), "cannot link"),
        (file("https://example.com/a\"b/c"), "not a valid URL"),
        (file("hdfs:///$(reboot)#fine"), "cannot link"),
        (file("hdfs:///a#../b"), "cannot link"),
        (file("hdfs:///a#__app__.jar"), "is taken"),
        (json!({"deps": {"files": ["hdfs:///a/x", "hdfs:///b/x"]}}), "The name x is taken"),
        (json!({"deps": {"archives": ["hdfs:///a.7z"]}}), "cannot unpack"),
    ];
    for (spark, expected) in cases {
        assert_note(
            &build(spark.clone()).err().unwrap_or_else(|| panic!("{spark} was accepted")),
            "InvalidSpec",
            expected,
        );
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn arguments_env_and_settings_arrive_as_written(texts in prop::collection::vec(awkward_text(), 1..8), is_private: bool) {
        let texts = [&texts[..], &[if is_private { "secret" } else { "plain" }.to_owned()]].concat();
        let name = |index| format!("{}_{index}", texts[texts.len() - 1]);
        let env: Vec<_> = texts.iter().enumerate().map(|(index, text)| json!({"name": name(index), "value": text})).collect();
        let settings: serde_json::Map<_, _> = texts.iter().map(|text| (format!("spark.{text}"), json!(format!("<{text}>")))).collect();
        let started = build(json!({"arguments": texts, "driver": {"env": env}, "sparkConf": settings})).unwrap().start();

        prop_assert_eq!(&job_arguments(&started), &texts);
        for (index, text) in texts.iter().enumerate() {
            prop_assert_eq!(&started.env[&name(index)], text);
            prop_assert_eq!(&conf(&started)[&format!("spark.{text}")], &format!("<{text}>"));
        }
    }
}

#[test]
fn a_vendors_defaults_and_a_runtimes_own_folder_and_variables_work() {
    let defaults = "spark.master yarn\nspark.from cluster\nspark.yarn.jars /usr/lib/spark/jars/*\n\
                    spark.yarn.dist.files /etc/spark/conf/hive-site.xml,file:/etc/hudi/conf/hudi-defaults.conf\n\
                    spark.driver.extraClassPath /opt/parcels/x.jar\nspark.yarn.config.gatewayPath /opt/parcels\n\
                    spark.yarn.config.replacementPath {{ON_NODE}}/..\nspark.yarn.rolledLog.includePattern std*";
    let env = json!([{"name": "SPARK_DIST_CLASSPATH", "value": "/hadoop/*"}, {"name": "PYSPARK_PYTHON", "value": "$PWD/python"}]);
    let runtimes = json!({"sparkRuntimes": [{"version": "3.5.1-amzn-0", "configMapName": "runtime", "env": env}]});
    let profile =
        profile_with(runtimes, &[("spark-defaults.conf", defaults), ("hive-site.xml", "<configuration/>")], &[]);
    let built = build_on(&profile, json!({})).unwrap();
    let started = built.start();

    assert_eq!(built.links(), ["__app__.jar", "__spark_conf__", "hive-site.xml"]);
    assert!(built.staged.is_empty() && built.context.log_aggregation_context.is_some());
    assert_eq!(
        started.relative(&started.env["CLASSPATH"]),
        "from the node/../x.jar:.:./__spark_conf__:./__spark_libs__/*:/usr/lib/spark/jars/*:/hadoop/*:./__spark_conf__/__hadoop_conf__"
    );
    assert_eq!(
        [&started.env["SPARK_DIST_CLASSPATH"], &started.relative(&started.env["PYSPARK_PYTHON"])],
        ["/hadoop/*", "./python"]
    );
    assert_eq!(
        ["spark.from", "spark.executorEnv.PYSPARK_PYTHON"].map(|key| conf(&started)[key].clone()),
        ["runtime", "{{PWD}}/python"]
    );
    assert_eq!(profile.archive_hashes().count(), 2);
}

#[test]
fn a_command_in_a_variable_runs_only_if_it_is_the_administrators() {
    let profile = profile(json!({}), "spark.yarn.appMasterEnv.THEIRS $(echo ran)");
    let fields = json!({"spark": {"sparkConf": {"spark.yarn.appMasterEnv.MINE": "$(echo ran)"}}});
    let started = build_with(&profile, fields, &[]).unwrap().start();
    assert_eq!([&started.env["THEIRS"], &started.env["MINE"]], ["ran", "$(echo ran)"]);
}

#[test]
fn a_jobs_file_replaces_a_default_one_of_the_same_name() {
    let profile = profile(json!({}), "spark.yarn.dist.files hdfs:///theirs/hive-site.xml");
    let fields = json!({"spark": {"deps": {"files": ["hdfs:///mine/hive-site.xml"]}}});
    let context = serde_json::to_string(&build_with(&profile, fields, &[]).unwrap().context).unwrap();
    assert!(context.contains("/mine/hive-site.xml") && !context.contains("/theirs/"), "{context}");
}
