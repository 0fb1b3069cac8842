//! Two ResourceManagers and a NameNode, answering with recorded replies.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::time::Instant;
use yarn_operator::client::{Request, Transport};
use yarn_operator::hadoop::reply::Reply;

use crate::support::{read, recorded, start_of_time, with};

/// So that nothing can lean on the two clocks agreeing.
const CLOCK_SKEW_MILLIS: i64 = -7_200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Active,
    Standby,
    /// Serves an empty table while it recovers, as one without HA does.
    Starting,
    Refusing,
    Hanging,
}

struct State {
    roles: [Role; 2],
    epoch: i64,
    recovers: bool,
    ignores_kills: bool,
    is_stalled: bool,
    ids: usize,
    applications: Vec<Value>,
    requests: Vec<String>,
}

pub struct Hadoop {
    began: Instant,
    state: Mutex<State>,
}

fn ok(body: Value) -> Reply {
    Reply { status: 200, body: body.to_string().into(), ..Reply::default() }
}

impl Hadoop {
    pub fn new(began: Instant) -> Self {
        let epoch = start_of_time().as_millisecond() + CLOCK_SKEW_MILLIS;
        let state = State {
            roles: [Role::Active, Role::Standby],
            epoch,
            recovers: true,
            ignores_kills: false,
            is_stalled: false,
            ids: 0,
            applications: Vec::new(),
            requests: Vec::new(),
        };
        Self { began, state: Mutex::new(state) }
    }

    fn now(&self) -> i64 {
        (start_of_time() + self.began.elapsed()).as_millisecond() + CLOCK_SKEW_MILLIS
    }

    pub fn set_roles(&self, roles: [Role; 2]) {
        let mut state = self.state.lock().unwrap();
        (state.roles, state.epoch) = (roles, self.now());
        if !state.recovers {
            state.applications.clear();
        }
    }

    pub fn turn_off_recovery(&self) {
        self.state.lock().unwrap().recovers = false;
    }

    pub fn stall(&self, is_stalled: bool) {
        self.state.lock().unwrap().is_stalled = is_stalled;
    }

    pub fn ignore_kills(&self, ignores: bool) {
        self.state.lock().unwrap().ignores_kills = ignores;
    }

    /// The names of the applications in this state, or with "" of all, in the order of their posts.
    pub fn names(&self, state: &str) -> Vec<String> {
        let all = &self.state.lock().unwrap().applications;
        let mut ids = HashSet::new();
        // YARN ignores a second post of an id.
        let found = all.iter().filter(|app| ids.insert(&app["id"]) && (state.is_empty() || app["state"] == state));
        found.map(|app| app["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn edit(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        edit(self.state.lock().unwrap().applications.iter_mut().rfind(|app| app["name"] == name).unwrap());
    }

    pub fn set_state(&self, name: &str, state: &str, final_status: &str) {
        let finished = if state == "RUNNING" { 0 } else { self.now() };
        let fields = json!({"state": state, "finalStatus": final_status, "finishedTime": finished, "diagnostics": "", "runningContainers": 2});
        self.edit(name, |app| *app = with(app.take(), fields));
    }

    /// How many requests there were for this method and path, or under it if that is WebHDFS. "" is all.
    pub fn count(&self, request: &str) -> usize {
        let matches = |made: &&String| {
            request.is_empty() || *made == request || (request.contains("webhdfs") && made.starts_with(request))
        };
        self.state.lock().unwrap().requests.iter().filter(matches).count()
    }

    /// `None` never comes.
    fn answer(&self, request: &Request) -> Option<Result<Reply, String>> {
        let mut state = self.state.lock().unwrap();
        let path = request.url.path();
        state.requests.push(format!("{} {path}", request.method));
        let Some(index) = request.url.host_str()?.strip_prefix("rm") else {
            return Some(Ok(match request.url.query()? {
                _ if path.contains("/hanging/") => return None,
                query if query.contains("GETHOMEDIRECTORY") => ok(json!({"Path": "/user/etl"})),
                query if query.contains("GETFILESTATUS") => recorded("file"),
                _ => recorded("missing-file"),
            }));
        };
        let role = state.roles[index.parse::<usize>().unwrap()];
        let page = path.trim_start_matches("/ws/v1/cluster/");
        Some(Ok(match (role, page) {
            (Role::Hanging, _) => return None,
            (Role::Refusing, _) => return Some(Err("Connection refused".into())),
            (Role::Standby, "info") => recorded("standby-info"),
            (Role::Standby, _) => recorded("standby-apps"),
            (Role::Starting, "info") => ok(with(read("info"), json!({"clusterInfo": {"haState": "INITIALIZING"}}))),
            (Role::Starting, "apps") => recorded("no-apps"),
            (Role::Starting, _) => recorded("unknown-app"),
            (Role::Active, _) => self.serve(&mut state, request, page),
        }))
    }

    fn serve(&self, state: &mut State, request: &Request, page: &str) -> Reply {
        let query: HashMap<_, _> = request.url.query_pairs().collect();
        match (request.method.as_str(), &page.split('/').collect::<Vec<_>>()[..]) {
            (_, ["info"]) if state.recovers => ok(with(read("info"), json!({"clusterInfo": {"id": state.epoch}}))),
            (_, ["info"]) => ok(with(
                read("info"),
                json!({"clusterInfo": {"id": state.epoch, "rmStateStoreName": "org.apache.hadoop.NullRMStateStore"}}),
            )),
            (_, ["", "conf"]) => recorded("conf"),
            (_, ["userinfo"]) => ok(with(read("userinfo"), json!({"requestedUser": query["user.name"]}))),
            (_, ["get-node-labels"]) => recorded("labels"),
            (_, ["scheduler"]) if state.is_stalled => recorded("stalled-scheduler"),
            (_, ["scheduler" | "nodes"]) => recorded(page),
            (_, ["apps", "new-application"]) => {
                state.ids += 1;
                ok(with(
                    read("new-application"),
                    json!({"application-id": format!("application_{}_{:04}", state.epoch, state.ids)}),
                ))
            }
            ("POST", ["apps"]) => {
                let sent: Value = serde_json::from_slice(&request.body.as_ref().unwrap().1).unwrap();
                let tags: Vec<_> =
                    sent["application-tags"]["tag"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
                let fields = json!({"id": sent["application-id"], "name": sent["application-name"], "user": query["user.name"], "applicationTags": tags.join(","), "startedTime": self.now()});
                state.applications.push(with(read::<Value>("waiting-app")["app"].take(), fields));
                Reply { status: 202, ..Reply::default() }
            }
            (_, ["apps"]) => {
                let any_of = |name: &str, own: &Value| {
                    query.get(name).is_none_or(|wanted| {
                        wanted.split(',').any(|one| own.as_str().unwrap().split(',').any(|own| own == one))
                    })
                };
                let since = query.get("finishedTimeBegin").map_or(0, |since| since.parse().unwrap());
                let matches = |app: &&Value| {
                    any_of("states", &app["state"])
                        && any_of("applicationTags", &app["applicationTags"])
                        && app["finishedTime"].as_i64() >= Some(since)
                };
                ok(json!({"apps": {"app": state.applications.iter().filter(matches).collect::<Vec<_>>()}}))
            }
            ("PUT", ["apps", id, "state"]) => {
                let app = state.applications.iter_mut().find(|app| app["id"] == *id).unwrap();
                if !state.ignores_kills {
                    *app = with(
                        app.take(),
                        json!({"state": "KILLED", "finalStatus": "KILLED", "finishedTime": self.now()}),
                    );
                }
                ok(json!({"state": app["state"]}))
            }
            ("GET", ["apps", id, rest @ ..]) => match state.applications.iter().find(|app| app["id"] == *id) {
                Some(app) if rest == ["state"] => ok(json!({"state": app["state"]})),
                Some(app) => ok(json!({"app": app})),
                None => recorded("unknown-app"),
            },
            other => panic!("unexpected request: {other:?}"),
        }
    }
}

impl Transport for Hadoop {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Reply, String>> {
        Box::pin(async move {
            tokio::time::sleep(Duration::from_millis(1)).await;
            match self.answer(&request) {
                Some(answer) => answer,
                None => std::future::pending().await,
            }
        })
    }
}
