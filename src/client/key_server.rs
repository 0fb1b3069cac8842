//! Hadoop's KMS, which a job needs for files in an encryption zone.

use reqwest::Method;

use super::Http;
use crate::hadoop::addresses::Address;
use crate::hadoop::reply::Fault;
use crate::hadoop::token::{Token, TokenReply};

pub struct KeyServer {
    pub http: Http,
    /// As the site files have it, which is what a client looks for a token by.
    pub uri: String,
    pub addresses: Vec<Address>,
}

impl KeyServer {
    pub async fn token(&self, user: &str, renewer: &str) -> Result<Token, Fault> {
        let mut result = Err(Fault::Unavailable(format!("{} names no host", self.uri)));
        for address in &self.addresses {
            let call = self.http.call(Method::GET, address.url(["v1", ""]), Some(user));
            result = call
                .query("op", "GETDELEGATIONTOKEN")
                .query("renewer", renewer)
                .read()
                .await
                .and_then(TokenReply::into_token);
            if !matches!(result, Err(Fault::Unavailable(_))) {
                break;
            }
        }
        result
    }
}
