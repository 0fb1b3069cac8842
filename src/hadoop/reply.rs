//! What a reply means. The status code alone misleads: a standby can answer 200, a refusal by an
//! ACL is 400, any `IOException` in the ResourceManager is 404, and a standby NameNode says 403.

use std::marker::PhantomData;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed};

use super::advice;
use super::text::{one_line, pattern};

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub status: u16,
    pub location: Option<String>,
    /// Hadoop's `hadoop.auth=…` cookie, if it set one.
    pub cookie: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// No verdict. If the request was a write, it may or may not have taken effect.
    #[error("{0}")]
    Unavailable(String),
    /// The server is not the active one, or is not ready yet.
    #[error("{0}")]
    Standby(String),
    /// The operator could not get a ticket, so nothing was sent.
    #[error("{0}")]
    Login(String),
    /// Hadoop itself says that there is no such thing.
    #[error("{0}")]
    NotFound(String),
    /// The request was understood and turned down.
    #[error("{message}")]
    Refused { status: u16, exception: String, message: String },
}

impl Fault {
    /// The text, saying which server it is about.
    pub fn at(&self, server: &impl std::fmt::Display) -> String {
        let text = self.to_string();
        if text.starts_with("http") { text } else { format!("{server}: {text}") }
    }

    /// Whether the caller's identity, or its right to act as another, is what failed.
    pub fn is_about_identity(&self) -> bool {
        matches!(self, Self::Login(_))
            || matches!(self, Self::Refused { status, message, .. } if *status == 401 || advice::is_about_identity(message))
    }

    /// Whether the server has no such endpoint, as an older release or a gateway may not.
    pub fn is_unserved(&self) -> bool {
        matches!(self, Self::NotFound(_) | Self::Refused { status: 404, .. })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exception {
    exception: String,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "RemoteException")]
    remote: Exception,
}

impl Reply {
    pub fn expect(self, statuses: &[u16]) -> Result<Self, Fault> {
        if statuses.contains(&self.status) { Ok(self) } else { Err(self.fault()) }
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T, Fault> {
        self.json_with(PhantomData)
    }

    pub(super) fn json_with<T>(self, seed: impl Copy + for<'de> DeserializeSeed<'de, Value = T>) -> Result<T, Fault> {
        // The ResourceManager writes a ratio of zero to zero as a bare word, which is not JSON.
        static NOT_A_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([^\\]":)(NaN|-?INF|-?Infinity)\b"#));
        let body = self.expect(&[200, 202])?.body;
        let read = |bytes: &[u8]| {
            let mut json = serde_json::Deserializer::from_slice(bytes);
            seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value))
        };
        read(&body).or_else(|_| {
            let text = String::from_utf8_lossy(&body);
            if !text.trim_start().starts_with('{') {
                return Err(Fault::Standby(format!("the answer is not JSON: {}", prose(&text))));
            }
            read(NOT_A_NUMBER.replace_all(&text, "${1}null").as_bytes())
                .map_err(|error| Fault::Unavailable(format!("the answer cannot be read: {error}")))
        })
    }

    fn fault(&self) -> Fault {
        let status = self.status;
        let Exception { exception, message } = serde_json::from_slice(&self.body)
            .map(|envelope: Envelope| envelope.remote)
            .or_else(|_| serde_json::from_slice(&self.body))
            .unwrap_or_default();
        let message = match message {
            Some(message) => one_line(message.split("\n\tat ").next().unwrap_or_default()),
            None => format!("HTTP {status} {}", prose(&String::from_utf8_lossy(&self.body))).trim_end().to_owned(),
        };
        let message = advice::add(status, message);
        match (status, exception.as_str()) {
            (200..=399, _) | (_, "StandbyException" | "ObserverRetryOnActiveException") => Fault::Standby(message),
            (_, "RetriableException" | "SafeModeException") | (408 | 429, _) => Fault::Unavailable(message),
            (404, "NotFoundException" | "FileNotFoundException") => Fault::NotFound(message),
            (400..=499, _) => Fault::Refused { status, exception, message },
            _ => Fault::Unavailable(message),
        }
    }
}

/// Servlet filters and proxies answer in HTML.
fn prose(text: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern("<[^<>]*>"));
    one_line(&TAG.replace_all(&text[..text.floor_char_boundary(4096)], " "))
}
