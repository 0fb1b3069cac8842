//! SPNEGO tokens from the system's GSSAPI library, which logs in and renews tickets by itself.

use std::io::Write;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hadoop_native::HadoopError;
use hadoop_native::security::gssapi::SpnegoSession;
use hadoop_native::security::{ClientAuth, KerberosCredentials};
use tempfile::NamedTempFile;
use tokio::sync::Mutex;

use crate::hadoop::keytab;

/// What the library says, and what that means.
const MEANINGS: [(&[&str], &str); 6] = [
    (&["Failed to load libgssapi"], "MIT Kerberos is not installed: add libgssapi-krb5-2 or krb5-libs"),
    (&["Clock skew"], "this machine's clock and the KDC's differ by minutes: synchronise them with NTP"),
    (
        &["Server ", "Server not found"],
        "the KDC has no principal HTTP/<host>: address the server by the host name in its principal",
    ),
    (&["Cannot contact any KDC", "Cannot find KDC"], "check the realm's KDC in krb5.conf, and the network"),
    (
        &["Ticket expired", "Decrypt integrity", "Preauthentication failed"],
        "the keytab is out of date: export it again",
    ),
    (&[""], "check that the KDC has this principal, that the keytab is current, and that krb5.conf leads to the KDC"),
];

pub struct Kerberos {
    /// `None` is the user's own ticket cache.
    login: Option<Login>,
    /// A KDC that hangs blocks a thread for most of a minute, so only one ever waits for it.
    turn: Arc<Mutex<()>>,
}

struct Login {
    principal: String,
    auth: Arc<ClientAuth>,
    /// The library reads keys only from a file. This one is private, and goes with the login.
    _keytab: NamedTempFile,
}

impl Kerberos {
    pub fn from_ticket_cache() -> Self {
        Self { login: None, turn: Arc::default() }
    }

    /// The error completes a sentence that starts with the keytab's name.
    pub fn from_keytab(principal: &str, keys: &[u8]) -> Result<Self, String> {
        keytab::check(keys, principal)?;
        let file = NamedTempFile::new().and_then(|mut file| file.write_all(keys).map(|()| file));
        let file = file.map_err(|error| format!("cannot be put in the folder for temporary files: {error}"))?;
        // Each set of credentials gets a ticket cache of its own, in memory.
        let credentials =
            KerberosCredentials::new(Some(principal.to_owned()), Some(format!("FILE:{}", file.path().display())), None);
        let auth = ClientAuth::new(credentials.ok().flatten().ok_or("has no principal")?);
        Ok(Self { login: Some(Login { principal: principal.to_owned(), auth, _keytab: file }), turn: Arc::default() })
    }

    /// The `Authorization` header for one request to `host`.
    pub(super) async fn negotiate(&self, host: &str) -> Result<String, String> {
        let (auth, server, turn) = (
            self.login.as_ref().map(|login| login.auth.clone()),
            host.to_owned(),
            self.turn.clone().lock_owned().await,
        );
        let token = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            SpnegoSession::with_auth("HTTP", &server, auth).and_then(|mut session| session.step(None)).map_err(
                |error| match error {
                    HadoopError::GSSAPIError(_, _, words) => words,
                    other => other.to_string(),
                },
            )
        });
        match token.await.unwrap_or_else(|error| Err(error.to_string())) {
            Ok(token) => Ok(format!("Negotiate {}", BASE64_STANDARD.encode(token))),
            Err(error) => Err(self.explain(host, &error)),
        }
    }

    fn explain(&self, host: &str, error: &str) -> String {
        let said = error.rsplit("more information: ").next().unwrap_or(error).trim_end_matches('\0');
        let said = said
            .trim_start_matches("No credentials were supplied, or the credentials were unavailable or inaccessible: ");
        // It names the ticket cache, which is new with each login and would make a status change.
        let said = said.split(" (default cache").next().unwrap_or(said);
        let meaning = MEANINGS
            .iter()
            .find(|(signs, _)| signs.iter().any(|sign| said.contains(sign)))
            .map_or("", |(_, meaning)| meaning);
        match &self.login {
            Some(login) => format!("Kerberos gives {} no ticket for HTTP/{host} ({said}): {meaning}", login.principal),
            None => format!("Kerberos gives no ticket for HTTP/{host} ({said}): run kinit, or {meaning}"),
        }
    }
}
