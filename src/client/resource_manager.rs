//! One ResourceManager, in one epoch. After a failover its calls fail, and a new one is found.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::Http;
use super::http::{Call, if_found, if_served};
use crate::hadoop::addresses::Address;
use crate::hadoop::app_list::Keep;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{
    Attempt, AttemptList, Info, InfoEnvelope, InternalState, NewApplication, NewToken, OneApp, Report, UserInfo,
};
use crate::hadoop::scheduler::{LabelsPage, NodeInfo, NodesPage, QueueInfo, SchedulerPage};
use crate::hadoop::settings::ConfPage;
use crate::hadoop::site::Site;
use crate::hadoop::submission::SubmissionContext;
use crate::hadoop::token::Token;

pub(super) const INFO_DEADLINE: Duration = Duration::from_secs(4);

/// These make up four fifths of a report.
const UNNEEDED_FIELDS: &str = "resourceRequests,timeouts,resourceInfo";

#[derive(Clone)]
pub struct ResourceManager {
    pub(super) http: Http,
    pub address: Address,
    /// Its answer when it was found to be active.
    pub info: Info,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    pub states: &'a str,
    /// Any of these, with commas between them.
    pub tags: Option<&'a str>,
    pub finished_since: Option<i64>,
    pub limit: Option<i64>,
    /// Only this user's, asked for as that user.
    pub user: Option<&'a str>,
}

const API: [&str; 3] = ["ws", "v1", "cluster"];

/// What a federation Router answers, from Hadoop 3.4 on and before.
const ROUTER_SIGNS: [&str; 3] = ["\"subCluster\"", "\"federationClusterInfo\"", "Code is not implemented"];

pub async fn info(http: &Http, address: &Address) -> Result<Info, Fault> {
    let reply =
        http.call(Method::GET, address.api(&API).url(["info"]), None).small().within(INFO_DEADLINE).send().await?;
    if ROUTER_SIGNS.iter().any(|sign| String::from_utf8_lossy(&reply.body).contains(sign)) {
        return Err(Fault::Unavailable(format!(
            "{address} is a federation Router, which can run a job twice. Name one sub-cluster's own ResourceManagers"
        )));
    }
    Ok(reply.json::<InfoEnvelope>()?.cluster_info)
}

impl ResourceManager {
    pub fn new(http: Http, address: Address, info: Info) -> Self {
        Self { http, address, info }
    }

    pub(super) fn call(&self, method: Method, path: &[&str], user: Option<&str>) -> Call<'_> {
        self.http.call(method, self.address.api(&API).url(path.iter().copied()), user)
    }

    /// Succeeds if it has been active, without a break, since it was found.
    pub async fn confirm(&self) -> Result<(), Fault> {
        match info(&self.http, &self.address).await? {
            now if !now.is_active() => Err(Fault::Standby(format!("{} is {}", self.address, now.ha_state))),
            now if now.epoch != self.info.epoch => Err(Fault::Standby(format!("{} has restarted", self.address))),
            _ => Ok(()),
        }
    }

    /// Who it takes a request made as `user` to be from; `None` if it does not say.
    pub async fn who_is(&self, user: Option<&str>) -> Result<Option<String>, Fault> {
        if let Some(info) = if_served(self.call(Method::GET, &["userinfo"], user).read::<UserInfo>().await)? {
            return Ok(Some(info.requested_user));
        }
        // Hadoop 2 says it only at the top of its web pages.
        let page =
            self.http.call(Method::GET, self.address.url(["cluster", "cluster"]), user).any_type().send().await?;
        let text = String::from_utf8_lossy(&page.body);
        Ok(text
            .split_once("Logged in as: ")
            .and_then(|(_, rest)| rest.split(['<', '\n', '/', '@']).next())
            .map(|name| name.trim().to_owned()))
    }

    pub async fn new_application(&self, user: &str) -> Result<String, Fault> {
        let call = self.call(Method::POST, &["apps", "new-application"], Some(user));
        Ok(call.read::<NewApplication>().await?.id)
    }

    /// Lets a job start applications of its own.
    pub async fn token(&self, user: &str, renewer: &str) -> Result<Token, Fault> {
        let call = self.call(Method::POST, &["delegation-token"], Some(user)).json(&json!({"renewer": renewer}));
        Token::decode(&call.read::<NewToken>().await?.token)
            .ok_or_else(|| Fault::Unavailable("the answer has no token".to_owned()))
    }

    pub async fn submit(&self, user: &str, context: &SubmissionContext) -> Result<(), Fault> {
        self.call(Method::POST, &["apps"], Some(user)).json(context).send().await?.expect(&[202]).map(drop)
    }

    /// `None` only if it was active on both sides of its 404: while it starts or steps down, a
    /// ResourceManager answers from an empty table.
    pub async fn application(&self, user: Option<&str>, id: &str) -> Result<Option<Report>, Fault> {
        let call = self.call(Method::GET, &["apps", id], user).query("deSelects", UNNEEDED_FIELDS);
        match if_found(call.read::<OneApp>().await)? {
            Some(found) => Ok(Some(found.app)),
            None => self.confirm().await.map(|()| None),
        }
    }

    pub async fn applications(&self, query: Query<'_>) -> Result<Vec<Report>, Fault> {
        self.applications_where(query, &|_| true).await
    }

    pub async fn applications_where(&self, query: Query<'_>, keep: Keep<'_>) -> Result<Vec<Report>, Fault> {
        // The optional list cache is keyed by the query. Every application began after 1970.
        static VARIATION: AtomicU64 = AtomicU64::new(1);
        let variation =
            VARIATION.fetch_add(1, Ordering::Relaxed) % 1_000_000 * 1000 + u64::from(std::process::id() % 1000);
        let mut call = self.call(Method::GET, &["apps"], query.user).large().query("states", query.states);
        let number = |number: Option<i64>| number.map(|number| number.to_string());
        let optional = [
            ("applicationTags", query.tags.map(str::to_owned)),
            ("finishedTimeBegin", number(query.finished_since)),
            ("limit", number(query.limit)),
            ("user", query.user.map(str::to_owned)),
        ];
        for (name, value) in optional.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            call = call.query(name, value);
        }
        let call = call.query("deSelects", UNNEEDED_FIELDS).query("startedTimeBegin", variation.to_string());
        call.send().await?.applications(keep)
    }

    /// A report says FINISHED while the ApplicationMaster is still shutting down.
    pub async fn is_winding_down(&self, id: &str) -> Result<bool, Fault> {
        let state = if_served(self.call(Method::GET, &["apps", id, "state"], None).read::<InternalState>().await)?;
        Ok(state.is_some_and(|internal| !matches!(internal.state.as_str(), "FINISHED" | "FAILED" | "KILLED")))
    }

    /// Only asks: success does not mean that the application has ended, or how.
    pub async fn kill(&self, user: &str, id: &str, why: &str) -> Result<(), Fault> {
        let call = self
            .call(Method::PUT, &["apps", id, "state"], Some(user))
            .json(&json!({"state": "KILLED", "diagnostics": why}));
        if_found(call.read::<InternalState>().await).map(drop)
    }

    pub async fn attempts(&self, user: &str, id: &str) -> Result<Vec<Attempt>, Fault> {
        let list =
            if_served(self.call(Method::GET, &["apps", id, "appattempts"], Some(user)).read::<AttemptList>().await)?;
        Ok(list.map(|list| list.app_attempts.app_attempt).unwrap_or_default())
    }

    pub async fn scheduler(&self) -> Result<Option<QueueInfo>, Fault> {
        let page = if_served(self.call(Method::GET, &["scheduler"], None).large().read::<SchedulerPage>().await)?;
        Ok(page.map(|page| page.scheduler.scheduler_info))
    }

    pub async fn running_nodes(&self) -> Result<Option<Vec<NodeInfo>>, Fault> {
        let call = self.call(Method::GET, &["nodes"], None).large().query("states", "RUNNING");
        Ok(if_served(call.read::<NodesPage>().await)?.map(|page| page.nodes.node))
    }

    pub async fn labels(&self) -> Result<Option<BTreeSet<String>>, Fault> {
        let page = if_served(self.call(Method::GET, &["get-node-labels"], None).read::<Option<LabelsPage>>().await)?;
        Ok(page.map(|page| page.unwrap_or_default().node_label_info.into_iter().map(|label| label.name).collect()))
    }

    /// Its effective configuration; `None` if it does not show that to the operator. The page is
    /// read whole because, asked for one unknown key, Hadoop drops the connection.
    pub async fn configuration(&self) -> Result<Option<Site>, Fault> {
        match self
            .http
            .call(Method::GET, self.address.url(["conf"]), None)
            .query("format", "json")
            .read::<ConfPage>()
            .await
        {
            Ok(page) => Ok(Some(page.into())),
            Err(fault @ (Fault::Unavailable(_) | Fault::Login(_))) => Err(fault),
            Err(_) => Ok(None),
        }
    }
}
