//! One request and its reply. Tests on virtual time put a transport with no sockets here.

use std::error::Error;

use futures::future::BoxFuture;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION, SET_COOKIE};
use reqwest::{Certificate, Client, Identity, Method, redirect};
use url::Url;

use crate::hadoop::reply::Reply;

/// Has no `Debug`, so that it cannot be logged.
#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub accept: &'static str,
    /// A header's name and value.
    pub credentials: Option<(&'static str, String)>,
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

/// Both are PEM.
#[derive(Default)]
pub struct Tls {
    pub authorities: Option<Vec<u8>>,
    /// A client certificate and its key.
    pub identity: Option<Vec<u8>>,
}

pub struct Network(Client);

impl Network {
    pub fn new(tls: &Tls) -> Result<Self, String> {
        install_tls_provider();
        // A standby redirects to a name that may not resolve here, and a write must never be resent unseen.
        let mut builder = Client::builder().redirect(redirect::Policy::none()).retry(reqwest::retry::never());
        // Shorter than the idle time of Hadoop's servers, so that a post never meets a closing connection.
        builder = builder.pool_idle_timeout(std::time::Duration::from_secs(8));
        if let Some(pem) = &tls.authorities {
            let authorities = Certificate::from_pem_bundle(pem).ok().filter(|all| !all.is_empty());
            builder = builder.tls_certs_only(authorities.ok_or("the certificate authority is not PEM")?);
        }
        if let Some(pem) = &tls.identity {
            builder = builder
                .identity(Identity::from_pem(pem).map_err(|_| "the client certificate and its key are not PEM")?);
        }
        let client = builder.user_agent(concat!("yarn-operator/", env!("CARGO_PKG_VERSION"))).build();
        client.map(Self).map_err(|error| format!("cannot set up TLS: {}", root_cause(error)))
    }

    async fn exchange(&self, request: Request) -> Result<Reply, String> {
        let mut builder =
            self.0.request(request.method, request.url).header(ACCEPT, request.accept).header("X-XSRF-HEADER", "1");
        if let Some((name, value)) = request.credentials {
            builder = builder.header(name, value);
        }
        if let Some((content_type, bytes)) = request.body {
            builder = builder.header(CONTENT_TYPE, content_type).body(bytes);
        }
        let mut response = builder.send().await.map_err(root_cause)?;
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok()).map(str::to_owned);
        let mut cookies = response
            .headers()
            .get_all(SET_COOKIE)
            .into_iter()
            .filter_map(|value| value.to_str().ok()?.split(';').next());
        let cookie =
            cookies.rfind(|cookie| cookie.starts_with("hadoop.auth=") && cookie.contains("&s=")).map(str::to_owned);
        let mut reply = Reply { status: response.status().as_u16(), cookie, location, body: Vec::new() };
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
    match cause.to_string() {
        text if text.contains("UnknownIssuer") => {
            format!("{text}; name the cluster's certificate authority in tls.caSecretRef")
        }
        text if text.contains("BadCertificate") || text.contains("CertificateRequired") => {
            format!("{text}; the server wants a client certificate, in tls.clientCertSecretRef")
        }
        text => text,
    }
}
