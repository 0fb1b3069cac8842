//! The timeline server, which remembers applications that the ResourceManager has forgotten.

use reqwest::Method;

use super::Http;
use super::http::if_found;
use crate::hadoop::addresses::Address;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{PastApp, Report};

pub struct TimelineServer {
    pub http: Http,
    pub address: Address,
}

impl TimelineServer {
    pub async fn application(&self, user: &str, id: &str) -> Result<Option<Report>, Fault> {
        let url = self.address.api(&["ws", "v1", "applicationhistory"]).url(["apps", id]);
        if_found(self.http.call(Method::GET, url, Some(user)).read::<PastApp>().await.map(Report::from))
    }
}
