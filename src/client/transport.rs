//! One request and its reply. Tests on virtual time put a transport with no sockets here.

use std::error::Error;

use futures::future::BoxFuture;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Method, redirect};
use url::Url;

use crate::hadoop::reply::Reply;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub accept: &'static str,
    /// The content type and the bytes.
    pub body: Option<(&'static str, Vec<u8>)>,
    /// A longer reply is an error, so that none can exhaust memory.
    pub reply_limit: usize,
}

pub trait Transport: Send + Sync {
    /// The error is the cause alone, without the URL, which may hold a token.
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Reply, String>>;
}

/// kube and reqwest would each pick their own provider, and rustls refuses to choose between two.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with no extra tools")]
pub fn install_tls_provider() {
    // An error only means that it is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub struct Network(Client);

impl Network {
    pub fn new() -> Result<Self, reqwest::Error> {
        install_tls_provider();
        // A standby redirects to a name that may not resolve here, and a write must never be resent unseen.
        let builder = Client::builder().redirect(redirect::Policy::none()).retry(reqwest::retry::never());
        // Shorter than the idle time of Hadoop's servers, so that a post never meets a closing connection.
        let builder = builder.pool_idle_timeout(std::time::Duration::from_secs(8));
        builder.user_agent(concat!("yarn-operator/", env!("CARGO_PKG_VERSION"))).build().map(Self)
    }

    async fn exchange(&self, request: Request) -> Result<Reply, String> {
        let mut builder =
            self.0.request(request.method, request.url).header(ACCEPT, request.accept).header("X-XSRF-HEADER", "1");
        if let Some((content_type, bytes)) = request.body {
            builder = builder.header(CONTENT_TYPE, content_type).body(bytes);
        }
        let mut response = builder.send().await.map_err(root_cause)?;
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok()).map(str::to_owned);
        let mut reply = Reply { status: response.status().as_u16(), location, body: Vec::new() };
        while let Some(chunk) = response.chunk().await.map_err(root_cause)? {
            if reply.body.len() + chunk.len() > request.reply_limit {
                return Err(format!("the answer is over {} MiB", request.reply_limit >> 20));
            }
            reply.body.extend_from_slice(&chunk);
        }
        Ok(reply)
    }
}

impl Transport for Network {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Reply, String>> {
        Box::pin(self.exchange(request))
    }
}

fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}
