//! An HTTP proxy on loopback that loses and holds submissions, which a real daemon will not do on cue.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use tokio::runtime::Runtime;
use tokio::sync::Notify;

#[derive(Clone)]
pub enum Fate {
    Deliver,
    /// The server gets the request, and the client gets a broken connection.
    LoseReply,
    LoseRequest,
    /// The client gets a broken connection, and the server gets the request when this is notified.
    DeliverLate(Arc<Notify>),
}

/// Decides the fate of a request from its method, its path and its body. It may block.
pub type Rule = dyn Fn(&Method, &str, &[u8]) -> Fate + Send + Sync;

/// Serves on a free loopback port until it is dropped.
pub struct Server {
    pub url: String,
    _runtime: Runtime,
}

impl Server {
    pub fn start(routes: Router) -> Result<Self> {
        let runtime = Runtime::new()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        runtime.spawn(axum::serve(listener, routes).into_future());
        Ok(Self { url, _runtime: runtime })
    }
}

pub(crate) fn forwarder() -> Result<reqwest::Client> {
    yarn_operator::client::install_tls_provider();
    Ok(reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none()).build()?)
}

pub struct Proxy {
    pub server: Server,
    shared: Arc<Shared>,
}

struct Shared {
    target: String,
    client: reqwest::Client,
    rule: Arc<Rule>,
    /// The status that the server gave each late request.
    late: Mutex<Vec<u16>>,
}

impl Proxy {
    pub fn start(target: &str, rule: Arc<Rule>) -> Result<Self> {
        let shared = Arc::new(Shared { target: target.to_owned(), client: forwarder()?, rule, late: Mutex::default() });
        Ok(Self { server: Server::start(Router::new().fallback(handle).with_state(shared.clone()))?, shared })
    }

    pub fn late_answers(&self) -> Vec<u16> {
        self.shared.late.lock().map(|late| late.clone()).unwrap_or_default()
    }
}

async fn handle(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let fate = tokio::task::block_in_place(|| (shared.rule)(&method, uri.path(), &body));
    let request = shared.client.request(method, format!("{}{uri}", shared.target)).headers(headers).body(body);
    match fate {
        Fate::Deliver => match request.send().await {
            Ok(reply) => axum::http::Response::from(reply).map(Body::new),
            Err(error) => (StatusCode::BAD_GATEWAY, error.without_url().to_string()).into_response(),
        },
        Fate::LoseReply => {
            let _ = request.send().await;
            broken()
        }
        Fate::LoseRequest => broken(),
        Fate::DeliverLate(release) => {
            tokio::spawn(async move {
                release.notified().await;
                let status = request.send().await.map_or(0, |reply| reply.status().as_u16());
                shared.late.lock().map(|mut late| late.push(status)).ok();
            });
            broken()
        }
    }
}

/// A body that fails makes the server drop the connection.
fn broken() -> Response {
    Body::from_stream(futures::stream::iter([Err::<Bytes, _>(std::io::Error::other("lost"))])).into_response()
}
