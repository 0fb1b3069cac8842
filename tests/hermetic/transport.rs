//! Where credentials go, and what a cluster's refusals are taken to mean.

use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use serde_json::json;
use yarn_operator::api::YarnClusterSpec;
use yarn_operator::client::{Request, ResourceManager, Transport, find_active};
use yarn_operator::connect::{Connection, Materials};
use yarn_operator::hadoop::reply::Reply;
use yarn_operator::hadoop::report::Info;
use yarn_operator::hadoop::settings::Settings;
use yarn_operator::hadoop::site::Site;

use crate::support::{assert_note, assert_says, files, fixture, recorded, site_xml};

struct Scripted {
    answer: Box<dyn Fn(&str) -> Reply + Send + Sync>,
    /// Each URL, and whether it had credentials.
    seen: Mutex<Vec<(String, bool)>>,
}

impl Transport for Scripted {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Reply, String>> {
        self.seen.lock().unwrap().push((request.url.to_string(), request.credentials.is_some()));
        Box::pin(std::future::ready(Ok((self.answer)(request.url.as_str()))))
    }
}

fn reply(status: u16, body: &str) -> Reply {
    Reply { status, body: body.into(), ..Reply::default() }
}

/// A cluster behind a gateway that wants a password.
fn connect(answer: impl Fn(&str) -> Reply + Send + Sync + 'static) -> (Connection, Arc<Scripted>) {
    let spec = json!({"resourceManagers": ["https://knox/g/resourcemanager"], "webhdfs": ["https://knox/g/webhdfs"], "auth": {"basic": {"secretRef": {"name": "login"}}}});
    let materials = Materials {
        secrets: [("login".to_owned(), files(&[("username", "operator\n"), ("password", "pw")]))].into(),
        ..Materials::default()
    };
    let transport = Arc::new(Scripted { answer: Box::new(answer), seen: Mutex::default() });
    let dialled = transport.clone();
    (
        Connection::new("default", &serde_json::from_value(spec).unwrap(), &materials, &move |_| Ok(dialled.clone()))
            .unwrap(),
        transport,
    )
}

fn active(connection: &Connection) -> ResourceManager {
    ResourceManager::new(connection.http.clone(), connection.resource_managers[0].clone(), Info::default())
}

#[tokio::test]
async fn a_password_follows_a_redirect_only_to_the_gateway_and_nothing_follows_one_to_http() {
    for (target, expected) in [
        ("https://knox/g/webhdfs/data", Some(true)),
        ("https://knox:9865/data", Some(false)),
        ("https://datanode/data", Some(false)),
        ("http://knox/data", None),
    ] {
        let (connection, transport) = connect(move |url| {
            if url.contains("op=OPEN") {
                Reply { location: Some(target.into()), ..reply(307, "") }
            } else {
                reply(200, "bytes")
            }
        });
        assert_eq!(connection.hdfs.read("etl", "/a b?").await.is_ok(), expected.is_some());
        let seen = transport.seen.lock().unwrap();
        assert_eq!(seen[0], ("https://knox/g/webhdfs/v1/a%20b%3F?doAs=etl&op=OPEN".to_owned(), true));
        assert_eq!(seen.get(1).map(|(_, has_credentials)| *has_credentials), expected, "{target}");
    }
}

#[tokio::test]
async fn an_identity_that_is_ignored_or_refused_is_found_out_with_its_fix() {
    let remote = |message: &str| {
        reply(403, &json!({"RemoteException": {"exception": "AuthorizationException", "message": message}}).to_string())
    };
    let cases = [
        (reply(200, r#"{"requestedUser": "dr.who"}"#), "takes a request made as etl for one from dr.who"),
        (remote("User: operator is not allowed to impersonate etl"), "hadoop.proxyuser.<operator>.hosts"),
        (
            reply(
                403,
                "<html><h2>GSSException: Failure unspecified at GSS-API level (Mechanism level: Clock skew too great (37))</h2></html>",
            ),
            "synchronise them with NTP",
        ),
        (reply(401, "<html>Authentication required</html>"), "spec.auth"),
        (reply(404, "<html>Not Found</html>"), "does not say"),
    ];
    for (answer, expected) in cases {
        let (connection, _) =
            connect(
                move |url| {
                    if url.contains("userinfo") { answer.clone() } else { reply(200, r#"{"Path": "/user/etl"}"#) }
                },
            );
        assert_note(
            &connection.check_identity(&active(&connection), "etl").await.unwrap_err(),
            "AuthenticationFailed",
            expected,
        );
    }
    let (connection, _) = connect(|url| {
        if url.contains("userinfo") { recorded("userinfo") } else { reply(200, r#"{"Path": "/user/operator"}"#) }
    });
    assert_note(
        &connection.check_identity(&active(&connection), "etl").await.unwrap_err(),
        "AuthenticationFailed",
        "WebHDFS takes",
    );
}

#[tokio::test(start_paused = true)]
async fn a_federation_router_is_refused() {
    let answers = [
        reply(
            200,
            r#"{"clusterInfo": {"id": 1, "haState": "ACTIVE", "subCluster": [{"id": 1, "haState": "ACTIVE"}]}}"#,
        ),
        reply(
            500,
            r#"{"RemoteException": {"exception": "NotImplementedException", "message": "Code is not implemented"}}"#,
        ),
    ];
    for answer in answers {
        let (connection, _) = connect(move |_| answer.clone());
        assert_says(
            &find_active(&connection.http, &connection.resource_managers, 0).await.err().unwrap(),
            "federation Router",
        );
    }
}

#[tokio::test]
async fn a_cluster_that_refuses_rest_writes_has_the_setting_named() {
    let block = |text: &str| Settings::read(&Site::read(&files(&[("yarn-site.xml", text)])).unwrap(), true).write_block;
    let dataproc = std::fs::read_to_string(fixture("site-files/dataproc-three/yarn-site.xml")).unwrap();
    assert_says(&block(&dataproc).unwrap(), "yarn.resourcemanager.webapp.methods-allowed is GET,HEAD");
    assert_says(
        &block(&site_xml(&[("yarn.webapp.enable-rest-app-submissions", "false")])).unwrap(),
        "enable-rest-app-submissions is false",
    );
    assert_eq!(["ALL", "get,head,post,put"].map(|methods| block(&dataproc.replace("GET,HEAD", methods))), [None, None]);

    for (answer, expected) in [
        (reply(405, ""), "methods-allowed"),
        (reply(403, "App submission via REST is disabled."), "enable-rest-app-submissions"),
    ] {
        let (connection, _) = connect(move |_| answer.clone());
        assert_says(&active(&connection).new_application("etl").await.unwrap_err().to_string(), expected);
    }
}

#[test]
fn settings_that_cannot_work_are_named() {
    let kerberized = site_xml(&[("hadoop.security.authentication", "kerberos")]);
    let materials = Materials {
        config_maps: [("conf".to_owned(), files(&[("core-site.xml", &kerberized)]))].into(),
        secrets: [("keys".to_owned(), files(&[("keytab", "text")]))].into(),
    };
    let kerberos =
        |name, key| json!({"kerberos": {"principal": "operator@R", "keytabSecretRef": {"name": name, "key": key}}});
    let cases = [
        (json!({"configMapName": "conf"}), "set spec.auth.kerberos"),
        (json!({"auth": kerberos("gone", "keytab")}), "no Secret gone"),
        (json!({"auth": kerberos("keys", "gone")}), "Secret keys has no key gone"),
        (json!({"auth": kerberos("keys", "keytab")}), "is not a keytab"),
        (json!({"secretName": "keys", "tls": {"clientCertSecretRef": {"name": "keys"}}}), "given to every job"),
        (json!({"tls": {"caSecretRef": {"name": "keys", "key": "keytab"}}}), "not PEM"),
    ];
    for (spec, expected) in cases {
        let spec: YarnClusterSpec = serde_json::from_value(spec).unwrap();
        let result = Connection::new("default", &spec, &materials, &|tls| {
            Ok(Arc::new(yarn_operator::client::Network::new(tls)?))
        });
        assert_says(&result.err().unwrap().0, expected);
    }
}
