//! Which user a job runs as, and which keys and tokens it gets.

use serde_json::{Value, json};
use yarn_operator::api::{Note, Staging};
use yarn_operator::hadoop::keytab;
use yarn_operator::hadoop::token::Token;
use yarn_operator::launch::Profile;
use yarn_operator::lifecycle::sweep::is_a_runs_folder;

use crate::launch::{Built, build_with, conf};
use crate::support::{assert_note, profile, profile_with, site_xml, with};

/// A keytab with a deleted entry, and then one for each principal.
fn keytab_of(principals: &[&str]) -> Vec<u8> {
    let counted = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let entry = |principal: &&str| {
        let (name, realm) = principal.split_once('@').unwrap();
        let parts: Vec<_> = name.split('/').map(counted).collect();
        let body = [(parts.len() as u16).to_be_bytes().to_vec(), counted(realm), parts.concat(), vec![0; 30]].concat();
        [(body.len() as i32).to_be_bytes().to_vec(), body].concat()
    };
    [vec![5, 2], (-3i32).to_be_bytes().to_vec(), vec![0; 3], principals.iter().flat_map(entry).collect()].concat()
}

fn login(principal: &str, key: &str) -> Value {
    json!({"principal": principal, "keytabSecretRef": {"name": "keys", "key": key}})
}

fn secure(tenant: Value) -> Profile {
    let tenant = with(json!({"namespaces": ["analytics"], "user": "etl", "proxyUsers": ["reports"]}), tenant);
    let hdfs = site_xml(&[
        ("dfs.nameservices", "prod,archive"),
        ("dfs.ha.namenodes.prod", "a"),
        ("dfs.ha.namenodes.archive", "a"),
    ]);
    let hive = site_xml(&[("hive.metastore.uris", "thrift://hive:9083"), ("hive.metastore.sasl.enabled", "true")]);
    profile_with(
        json!({"auth": {"kerberos": login("operator@R", "own")}, "tenants": [tenant]}),
        &[("hdfs-site.xml", &hdfs), ("hive-site.xml", &hive)],
        &[],
    )
}

fn build(profile: &Profile, fields: Value) -> Result<Built, Note> {
    let [etl, reports, mixed] = [&["etl/job@R"][..], &["reports@R"], &["etl@R", "operator@R"]].map(keytab_of);
    build_with(profile, fields, &[("etl", &etl), ("reports", &reports), ("mixed", &mixed), ("text", b"BQIAAAA=")])
}

fn user(profile: &Profile, fields: Value) -> Result<String, Note> {
    Ok(build(profile, fields)?.context.am_container_spec.environment.0["SPARK_USER"].clone())
}

#[test]
fn the_first_tenant_that_lists_or_selects_the_namespace_wins() {
    let selecting = |selector: Value| {
        let tenants = json!([{"namespaceSelector": selector, "user": "selected"}, {"namespaces": ["analytics"], "user": "listed"}]);
        user(&profile(json!({"tenants": tenants}), ""), json!({})).unwrap()
    };
    let expression =
        |operator| json!({"matchExpressions": [{"key": "team", "operator": operator, "values": ["data"]}]});
    let selectors = [
        json!({"matchLabels": {"team": "data"}}),
        json!({}),
        expression("In"),
        json!({"matchLabels": {"team": "web"}}),
        expression("NotIn"),
        expression("Typo"),
    ];
    assert_eq!(selectors.map(selecting), ["selected", "selected", "selected", "listed", "listed", "listed"]);
    assert_note(
        &user(&profile(json!({"tenants": []}), ""), json!({})).unwrap_err(),
        "NotATenant",
        "Namespace analytics",
    );
}

#[test]
fn a_job_can_choose_only_among_its_tenants_users() {
    let (plain, with_default) = (secure(json!({})), secure(json!({"kerberos": login("etl/job@R", "etl")})));
    assert_eq!(
        [json!({}), json!({"proxyUser": "reports"}), json!({"kerberos": login("reports@R", "reports")})]
            .map(|fields| user(&plain, fields).unwrap()),
        ["etl", "reports", "reports"]
    );
    let has_keytab = |fields| build(&with_default, fields).unwrap().start().folder.path().join("__keytab__").exists();
    assert_eq!([json!({}), json!({"proxyUser": "reports"})].map(has_keytab), [true, false]);

    let cases = [
        (json!({"proxyUser": "hdfs"}), "UserRefused", "Its users are: etl, reports"),
        (json!({"kerberos": login("operator@R", "mixed")}), "UserRefused", "may not run jobs as operator"),
        (json!({"kerberos": login("etl@R", "mixed")}), "UserRefused", "the operator's own keys"),
        (
            json!({"filesFrom": [{"name": "k", "secretKeyRef": {"name": "keys", "key": "mixed"}}]}),
            "UserRefused",
            "the operator's own keys",
        ),
        (json!({"kerberos": login("etl/job@R", "etl"), "proxyUser": "reports"}), "UserRefused", "two users"),
        (
            json!({"kerberos": login("etl@R", "etl")}),
            "AuthenticationFailed",
            "no key for the principal etl@R. It has: etl/job@R",
        ),
        (json!({"kerberos": login("etl@R", "text")}), "AuthenticationFailed", "is not a keytab"),
    ];
    for (fields, reason, expected) in cases {
        assert_note(&user(&plain, fields).unwrap_err(), reason, expected);
    }
    assert_note(
        &user(&profile(json!({}), ""), json!({"kerberos": login("etl/job@R", "etl")})).unwrap_err(),
        "InvalidSpec",
        "does not use Kerberos",
    );
}

#[test]
fn a_job_gets_a_token_for_each_file_system_that_it_names_or_is_told_that_it_needs_a_keytab() {
    let profile = secure(json!({}));
    let settings = |key: &str, value: &str| json!({"spark": {"sparkConf": {key: value}}});
    let sources = |fields| build(&profile, fields).unwrap().token_sources;
    assert_eq!(sources(json!({})), ["prod"]);
    assert_eq!(sources(json!({"spark": {"deps": {"files": ["hdfs://archive/a"]}}})), ["archive", "prod"]);
    assert_eq!(
        sources(settings("spark.yarn.access.hadoopFileSystems", "hdfs://archive/,s3a://bucket")),
        ["archive", "prod"]
    );

    let cases = [
        (settings("spark.kerberos.access.hadoopFileSystems", "hdfs://elsewhere:8020"), "hdfs://elsewhere:8020"),
        (settings("spark.sql.catalogImplementation", "hive"), "spark.security.credentials.hive.enabled"),
        (settings("spark.security.credentials.hbase.enabled", "true"), "hbase"),
    ];
    for (fields, expected) in cases {
        assert_note(&build(&profile, fields.clone()).err().unwrap(), "TokenUnavailable", expected);
        let conf =
            conf(&build(&profile, with(fields, json!({"kerberos": login("etl/job@R", "etl")}))).unwrap().start());
        assert_eq!([&conf["spark.kerberos.principal"], &conf["spark.kerberos.keytab"]], ["etl/job@R", "__keytab__"]);
    }
}

#[test]
fn a_token_keeps_its_secret_part_under_a_new_service() {
    use base64::Engine;
    use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
    let token = |service: &[u8]| BASE64.encode([&[0x8f, 200], &[7; 200][..], b"\x02pw\x06kms-dt", service].concat());
    let decoded = Token::decode(&token(b"\x00")).unwrap();
    assert_eq!([decoded.kind.clone(), decoded.encode("a:1")], ["kms-dt".to_owned(), token(b"\x03a:1")]);
    assert_eq!(decoded.encode(&"s".repeat(300)), token(&[&[0x8e, 1, 44], &[b's'; 300][..]].concat()));
    assert!(Token::decode(&token(b"")[..100]).is_none() && keytab::principals(&keytab_of(&["a@R"])[..20]).is_none());
}

#[test]
fn only_a_folder_that_the_operator_could_have_made_is_deleted() {
    let is_own =
        |path: &str| is_a_runs_folder(&Staging { cluster: "default".into(), user: "etl".into(), path: path.into() });
    assert!(is_own("/user/etl/.yarn-operator/default/runs/0a1b"));
    for path in [
        "/",
        "/user/etl",
        "/user/etl/.yarn-operator/default/runs/",
        "/user/hdfs/.yarn-operator/default/runs/0a",
        "/x/../etl/.yarn-operator/default/runs/0a",
    ] {
        assert!(!is_own(path), "{path}");
    }
}
