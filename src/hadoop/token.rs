//! Delegation tokens. A client picks one by its kind and its service, which are not signed.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Deserialize;

use super::cursor::Cursor;
use super::reply::Fault;

pub const HDFS_KIND: &str = "HDFS_DELEGATION_TOKEN";

#[derive(Deserialize)]
pub struct TokenReply {
    /// Null on a cluster without security.
    #[serde(rename = "Token")]
    token: Option<Encoded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Encoded {
    url_string: String,
}

impl TokenReply {
    pub fn into_token(self) -> Result<Token, Fault> {
        let token = self.token.and_then(|token| Token::decode(&token.url_string));
        token.ok_or_else(|| Fault::Unavailable("the answer has no token, as on a server without Kerberos".to_owned()))
    }
}

/// Has no `Debug`, so that it cannot be logged.
#[derive(Clone)]
pub struct Token {
    /// The identifier, the password and the kind, as they were encoded.
    head: Vec<u8>,
    pub kind: String,
}

impl Token {
    pub fn decode(url_string: &str) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(url_string.trim_end_matches('=')).ok()?;
        let mut fields = Cursor(&bytes);
        let mut field = || {
            // Hadoop's variable-length integer: a small one is itself, and otherwise the first byte counts the others.
            let first = fields.signed_byte()?;
            let length = if first >= -112 { first } else { fields.extend(0, (-112 - first).min(4))? };
            fields.take(length)
        };
        let kind = String::from_utf8([field()?, field()?, field()?][2].to_vec()).ok()?;
        Some(Self { head: bytes[..bytes.len() - fields.0.len()].to_vec(), kind })
    }

    pub fn encode(&self, service: &str) -> String {
        let length = match u16::try_from(service.len()).unwrap_or(u16::MAX).to_be_bytes() {
            [0, low @ ..=127] => vec![low],
            [0, low] => vec![0x8f, low],
            [high, low] => vec![0x8e, high, low],
        };
        BASE64_URL_SAFE_NO_PAD.encode([&self.head, &length, service.as_bytes()].concat())
    }
}
