//! Calls with an identity, a deadline and a limit on the reply.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{Request, Transport};
use crate::hadoop::reply::{Fault, Reply};

const MIB: usize = 1 << 20;

#[derive(Clone)]
pub struct Http {
    transport: Arc<dyn Transport>,
    /// Who the operator is when a call is not about one user's run.
    own_user: Arc<str>,
}

impl Http {
    pub fn new(transport: Arc<dyn Transport>, own_user: &str) -> Self {
        Self { transport, own_user: own_user.into() }
    }

    /// A call made as `user`, or as the operator.
    pub(super) fn call(&self, method: Method, url: Url, user: Option<&str>) -> Call<'_> {
        self.follow(method, url).query("user.name", user.unwrap_or(&self.own_user))
    }

    /// A call to a URL that a NameNode made, which says who the caller is.
    pub(super) fn follow(&self, method: Method, url: Url) -> Call<'_> {
        let request = Request { method, url, accept: "application/json", body: None, reply_limit: 16 * MIB };
        Call { http: self, request, deadline: Duration::from_secs(15) }
    }
}

pub(super) struct Call<'a> {
    http: &'a Http,
    request: Request,
    deadline: Duration,
}

impl Call<'_> {
    pub fn query(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.request.url.query_pairs_mut().append_pair(name, value.as_ref());
        self
    }

    pub fn within(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    /// For pages that grow with the cluster.
    pub fn large(mut self) -> Self {
        self.request.reply_limit = 256 * MIB;
        self.within(Duration::from_secs(120))
    }

    pub fn any_type(mut self) -> Self {
        self.request.accept = "*/*";
        self
    }

    pub fn bytes(mut self, bytes: Vec<u8>) -> Self {
        self.request.body = Some(("application/octet-stream", bytes));
        self
    }

    pub fn json(mut self, body: &impl Serialize) -> Self {
        self.request.body = serde_json::to_vec(body).ok().map(|bytes| ("application/json", bytes));
        self
    }

    pub async fn send(self) -> Result<Reply, Fault> {
        let server = self.request.url.origin().ascii_serialization();
        let outcome = tokio::time::timeout(self.deadline, self.http.transport.send(self.request)).await;
        outcome
            .unwrap_or_else(|_| Err(format!("no answer within {} s", self.deadline.as_secs())))
            .map_err(|why| Fault::Unavailable(format!("{server}: {why}")))
    }

    pub async fn read<T: DeserializeOwned>(self) -> Result<T, Fault> {
        self.send().await?.json()
    }
}

/// `None` where the server has no such page.
pub(super) fn if_served<T>(result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match result {
        Err(fault) if fault.is_unserved() => Ok(None),
        result => result.map(Some),
    }
}

/// `None` only on Hadoop's own word that the thing does not exist.
pub(super) fn if_found<T>(result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match result {
        Err(Fault::NotFound(_)) => Ok(None),
        result => result.map(Some),
    }
}
