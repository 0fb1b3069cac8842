//! As much of an API server as the operator uses: lists, watches, and writes that check the version.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

#[derive(Default)]
struct Stored {
    /// By plural and name.
    objects: BTreeMap<(String, String), Value>,
    /// Each change, as its plural and its line in a watch. The index plus one is its version.
    log: Vec<(String, String)>,
    watchers: Vec<(String, UnboundedSender<String>)>,
    writes: usize,
}

impl Stored {
    fn put(&mut self, plural: &str, mut object: Value) -> Value {
        object["metadata"]["resourceVersion"] = (self.log.len() + 1).to_string().into();
        let line = format!("{}\n", json!({"type": "MODIFIED", "object": object}));
        self.watchers.retain(|(watched, sender)| watched != plural || sender.send(line.clone()).is_ok());
        self.log.push((plural.to_owned(), line));
        self.objects
            .insert((plural.to_owned(), object["metadata"]["name"].as_str().unwrap().to_owned()), object.clone());
        object
    }
}

#[derive(Clone, Default)]
pub struct Kubernetes(Arc<Mutex<Stored>>);

impl Kubernetes {
    pub fn client(&self) -> kube::Client {
        kube::Client::new(Router::new().fallback(handle).with_state::<()>(self.clone()), "operator")
    }

    pub fn put(&self, plural: &str, object: Value) {
        self.0.lock().unwrap().put(plural, object);
    }

    pub fn get(&self, plural: &str, name: &str) -> Value {
        self.0.lock().unwrap().objects[&(plural.to_owned(), name.to_owned())].clone()
    }

    /// Events aside.
    pub fn writes(&self) -> usize {
        self.0.lock().unwrap().writes
    }
}

async fn handle(State(server): State<Kubernetes>, method: Method, uri: Uri, body: Bytes) -> Response {
    let mut stored = server.0.lock().unwrap();
    let is_plural =
        |segment: &&str| ["yarnapplications", "yarnclusters", "configmaps", "secrets", "events"].contains(segment);
    let mut path: Vec<_> = uri.path().split('/').skip_while(|segment| !is_plural(segment)).collect();
    path.extend(path.is_empty().then_some("namespaces"));
    let parameter = |name: &str| uri.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let answer = match (method, &path[..]) {
        (Method::POST, ["events"]) => return body.into_response(),
        (Method::GET, [plural]) if parameter("watch").is_some() => {
            let (sender, mut receiver) = unbounded_channel();
            let missed = stored
                .log
                .iter()
                .skip(parameter("resourceVersion").unwrap().parse().unwrap())
                .filter(|(own, _)| own == plural);
            missed.for_each(|(_, line)| sender.send(line.clone()).unwrap());
            stored.watchers.push((plural.to_string(), sender));
            let lines = futures::stream::poll_fn(move |context| {
                receiver.poll_recv(context).map(|line| line.map(Ok::<_, Infallible>))
            });
            return Body::from_stream(lines).into_response();
        }
        (Method::GET, [plural]) => {
            let items: Vec<_> =
                stored.objects.iter().filter(|((own, _), _)| own == plural).map(|(_, object)| object).collect();
            json!({"metadata": {"resourceVersion": stored.log.len().to_string()}, "items": items})
        }
        (Method::GET, [plural, name]) => stored.objects[&(plural.to_string(), name.to_string())].clone(),
        (method, [plural, name, ..]) => {
            stored.writes += 1;
            let (sent, mut object): (Value, _) = (
                serde_json::from_slice(&body).unwrap(),
                stored.objects[&(plural.to_string(), name.to_string())].clone(),
            );
            if sent["metadata"]["resourceVersion"] != object["metadata"]["resourceVersion"] {
                return (
                    StatusCode::CONFLICT,
                    json!({"status": "Failure", "code": 409, "reason": "Conflict"}).to_string(),
                )
                    .into_response();
            }
            match method {
                Method::PUT => object["status"] = sent["status"].clone(),
                _ => json_patch::merge(&mut object, &sent),
            }
            stored.put(plural, object)
        }
        other => panic!("unexpected request: {other:?}"),
    };
    answer.to_string().into_response()
}
