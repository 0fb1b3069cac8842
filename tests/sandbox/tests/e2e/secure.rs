//! On the Kerberized cluster: a real KDC, HTTPS, NameNode HA, a second nameservice, a key server and Hive.

use std::fs;

use reqwest::Method;
use sandbox::{API, NAMESPACE, REALM, output};
use serde_json::{Value, json};

use crate::world::{World, assert_says, condition, eventually, text, with};

fn login(user: &str, secret: &str) -> Value {
    json!({"principal": format!("{user}@{REALM}"), "keytabSecretRef": {"name": secret, "key": "keytab"}})
}

/// Has the cluster log in as `principal`, from the keytab of that name.
fn log_in_as(world: &World, principal: &str, keytab: &str) {
    world.put_secret(NAMESPACE, world.name, &[("keytab", world.hadoop.kerberos.keytab(keytab))]).unwrap();
    world.edit_cluster(json!({"auth": {"kerberos": login(principal, world.name)}}));
}

fn script(code: &str) -> Value {
    json!({"spark": {"script": format!("from pyspark.sql import SparkSession\n{code}")}})
}

fn cluster_trouble(world: &World, expected: &str) {
    world.cluster_until(expected, |status| {
        condition(status, "Ready")["status"] == "False"
            && text(&condition(status, "Ready")["message"]).contains(expected)
    });
}

#[test]
fn two_tenants_each_run_as_their_own_user_on_two_clusters_with_two_principals() {
    let world = World::shared("first");
    world.put_secret(NAMESPACE, "deputy", &[("keytab", world.hadoop.kerberos.keytab("deputy"))]).unwrap();
    let second = json!({"metadata": {"name": "second"}, "spec": {"auth": {"kerberos": login("deputy/example", "deputy")}, "tenants": [{"namespaces": ["first"], "user": "reports"}]}});
    world.kubernetes.create(&format!("{API}/yarnclusters"), &with(world.cluster("first"), second)).unwrap();

    let code = "spark = SparkSession.builder.getOrCreate()\nspark.range(3).write.csv('first-output')";
    let apps = [("etl", "first"), ("reports", "second")]
        .map(|(user, cluster)| world.create(user, with(script(code), json!({"clusterName": cluster}))));
    for app in &apps {
        let status = app.phase("Succeeded");
        assert_eq!(
            [&world.hadoop.application(text(&status["applicationId"])).unwrap()["user"], &status["amHost"]],
            [&app.name, "localhost"]
        );
        let written = world.hadoop.walk(&format!("/user/{}/first-output", app.name)).unwrap();
        assert!(written.len() >= 2 && written.iter().all(|file| file["owner"] == app.name), "{written:?}");
    }
}

#[test]
fn submitting_following_logs_and_killing_outlast_a_ticket_and_a_rotated_keytab() {
    let world = World::shared("rotation");
    let kerberos = &world.hadoop.kerberos;
    kerberos.admin("addprinc -randkey -maxlife 10seconds deputy/short").unwrap();
    kerberos.export("short", "deputy/short").unwrap();
    log_in_as(&world, "deputy/short", "short");
    let logins = || {
        Ok(fs::read_to_string(world.processes.log("kdc"))?
            .lines()
            .filter(|line| line.contains("AS_REQ") && line.contains("ISSUE") && line.contains("deputy/short"))
            .count()
            .into())
    };
    let works = |round: &str| {
        let parked = world.create(&format!("parked-{round}"), world.parked(json!({})));
        let failing = world.create(&format!("failing-{round}"), script("raise ValueError('as planned')"));
        let id = parked.accepted(1);
        assert_says(text(&failing.phase("Failed")["logTail"]), "ValueError: as planned");
        parked.delete();
        parked.gone();
        assert_eq!(world.hadoop.application(&id).unwrap()["state"], "KILLED");
    };

    eventually("a second login, after the first ticket expired", logins, |count| count.as_u64() >= Some(2));
    works("renewed");

    fs::remove_file(kerberos.keytab("short")).unwrap();
    kerberos.export("short", "deputy/short").unwrap();
    cluster_trouble(&world, "keytab");
    world.put_secret(NAMESPACE, "rotation", &[("keytab", kerberos.keytab("short"))]).unwrap();
    works("rotated");
}

#[test]
fn a_job_with_its_own_keytab_reads_a_hive_table_and_one_without_is_told_first() {
    let world = World::shared("hive");
    world.put_texts("Secret", NAMESPACE, "hive", json!({"hive-site.xml": world.hadoop.start_metastore().unwrap()}));
    world.edit_cluster(json!({"secretName": "hive"}));
    let code = "spark = SparkSession.builder.enableHiveSupport().getOrCreate()
spark.sql(\"create table answers (n int) using hive location 'hdfs:///user/etl/answers'\")
spark.sql('insert into answers values (42)')
assert spark.sql('select n from answers').first().n == 42
assert spark.conf.get('spark.sql.catalogImplementation') == 'hive'";
    let app = world.create("reader", with(script(code), json!({"spark": {"sparkVersion": "3.5"}})));
    assert_says(&app.reason("TokenUnavailable"), "Give the job a keytab in spec.kerberos");

    world.put_secret("hive", "own", &[("keytab", world.hadoop.kerberos.keytab("operator"))]).unwrap();
    app.edit(json!({"kerberos": login("etl", "own")}));
    assert_says(&app.reason("UserRefused"), "the operator's own keys");
    world.put_secret("hive", "own", &[("keytab", world.hadoop.kerberos.keytab("etl"))]).unwrap();

    app.phase("Succeeded");
    app.released();
    assert_says(&fs::read_to_string(world.processes.log("metastore")).unwrap(), &format!("ugi=etl@{REALM}"));
    assert_eq!(world.staged(), Vec::<Value>::new());
    world.processes.end("metastore", sandbox::Signal::KILL).unwrap();
}

#[test]
fn a_job_gets_tokens_for_another_nameservice_and_for_an_encryption_zone() {
    let world = World::shared("tokens");
    let (hadoop, other) = (&world.hadoop, world.hadoop.other_file_system().unwrap());
    hadoop.put(&format!("{other}/shared/greeting.txt"), "hello").unwrap();
    hadoop.admin_tool("org.apache.hadoop.crypto.key.KeyShell", &["create", "zone"]).unwrap();
    hadoop.dfs(Method::PUT, "/user/etl/zone", "MKDIRS", &[("permission", "777")]).unwrap().error_for_status().unwrap();
    hadoop
        .admin_tool(
            "org.apache.hadoop.hdfs.tools.CryptoAdmin",
            &["-createZone", "-keyName", "zone", "-path", "/user/etl/zone"],
        )
        .unwrap();

    let code = format!(
        "spark = SparkSession.builder.getOrCreate()
spark.read.text('{other}/shared/greeting.txt').write.text('zone/copy')
assert spark.read.text('zone/copy').first().value == open('greeting.txt').read() == 'hello'"
    );
    world
        .create(
            "reader",
            with(script(&code), json!({"spark": {"deps": {"files": [format!("{other}/shared/greeting.txt")]}}})),
        )
        .phase("Succeeded");
    assert!(hadoop.walk("/user/etl/zone/copy").unwrap().iter().all(|file| file["encBit"] == true));
}

#[test]
fn a_run_and_a_submission_outlast_a_name_node_failover_and_safe_mode() {
    let world = World::exclusive("name-node");
    let staged = json!({"spark": {"sparkConf": {"spark.db.password": "staged"}}});
    let before = world.create("before", world.probe("before", &["--hold"], staged.clone()));
    before.report(1);

    world.hadoop.fail_over_name_node().unwrap();
    let safe_mode = |action| {
        world
            .hadoop
            .admin_tool(
                "org.apache.hadoop.hdfs.tools.DFSAdmin",
                &["-fs", &world.hadoop.active_name_node_rpc().unwrap(), "-safemode", action],
            )
            .unwrap()
    };
    safe_mode("enter");
    let after = world.create("after", world.probe("after", &[], staged));
    assert_says(&after.reason("StorageUnavailable"), "safe mode");
    safe_mode("leave");

    before.let_go();
    for app in [before, after] {
        app.phase("Succeeded");
        app.released();
    }
    assert_eq!((world.on_yarn(&[]).len(), world.staged()), (2, Vec::new()));
}

#[test]
fn each_mistake_in_the_setup_gets_a_message_that_names_its_fix() {
    let world = World::shared("mistakes");
    log_in_as(&world, "stranger", "stranger");
    let app = world.create("parked", world.parked(json!({})));
    assert_says(&app.reason("AuthenticationFailed"), "hadoop.proxyuser.<operator>.hosts");
    app.delete();
    app.gone();

    log_in_as(&world, "oprator", "operator");
    cluster_trouble(&world, &format!("no key for the principal oprator@{REALM}. It has: operator@{REALM}"));
    log_in_as(&world, "operator", "operator");
    world.edit_cluster(json!({"tls": {"caSecretRef": null}}));
    cluster_trouble(&world, "tls.caSecretRef");

    let by_address: Vec<_> =
        world.hadoop.resource_managers().unwrap().iter().map(|url| url.replace("localhost", "127.0.0.1")).collect();
    world.edit_cluster(json!({"tls": world.cluster("mistakes")["spec"]["tls"], "resourceManagers": by_address}));
    cluster_trouble(&world, "address the server by the host name in its principal");

    world.edit_cluster(json!({"resourceManagers": null, "tls": {"clientCertSecretRef": null}}));
    assert_says(
        &world.create("parked", world.parked(json!({}))).reason("StorageUnavailable"),
        "tls.clientCertSecretRef",
    );
}

#[test]
fn doctor_uses_the_tickets_from_kinit() {
    let world = World::shared("doctor");
    let kerberos = &world.hadoop.kerberos;
    let mut doctor = world.processes.command(world.operator().bin().join("kubectl-yarn"));
    doctor
        .envs(kerberos.env())
        .env("NO_PROXY", "localhost")
        .env_remove("HADOOP_USER_NAME")
        .args(["doctor", "--conf"])
        .arg(world.hadoop.conf());
    doctor.arg("--hadoop-ca").arg(kerberos.file("ca.crt")).arg("--hadoop-client-cert").arg(kerberos.file("client.pem"));

    assert_says(&output(doctor.env("KRB5CCNAME", kerberos.file("none"))).unwrap_err().to_string(), "run kinit");
    let report = output(doctor.env("KRB5CCNAME", kerberos.log_in("etl", "etl").unwrap())).unwrap();
    assert_says(&report, "YARN and HDFS both see etl");
    assert_says(&report, "ok     tokens: for ha-hdfs:main, kms://");
}
