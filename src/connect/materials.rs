//! The ConfigMaps and Secrets that a YarnCluster names.

use std::collections::HashMap;

use crate::api::{self, Auth, KeyRef, YarnClusterSpec};
use crate::client::{Credentials, Kerberos, Tls};
use crate::hadoop::site::{Files, SiteError};
use crate::launch::ClusterFiles;

/// The content of those in the operator's namespace, by name.
#[derive(Default)]
pub struct Materials {
    pub config_maps: HashMap<String, Files>,
    pub secrets: HashMap<String, Files>,
}

fn find<'a>(all: &'a HashMap<String, Files>, kind: &str, name: &str) -> Result<&'a Files, SiteError> {
    all.get(name).ok_or_else(|| SiteError(format!("there is no {kind} {name} in the operator's namespace")))
}

impl Materials {
    fn secret(&self, name: &str, key: &str) -> Result<&[u8], SiteError> {
        let value = find(&self.secrets, "Secret", name)?.get(key);
        value.map(Vec::as_slice).ok_or_else(|| SiteError(format!("Secret {name} has no key {key}")))
    }

    pub(super) fn files(&self, spec: &YarnClusterSpec) -> Result<ClusterFiles, SiteError> {
        let config_maps =
            spec.config_maps().map(|name| Ok((name.clone(), find(&self.config_maps, "ConfigMap", name)?.clone())));
        let private = spec.secret_name.as_ref().map(|name| find(&self.secrets, "Secret", name)).transpose()?;
        // Every tenant's jobs get these files.
        if let Some(own) = spec.secrets().skip(1).find(|name| spec.secret_name.as_ref() == Some(*name)) {
            return Err(SiteError(format!(
                "Secret {own} is given to every job, so it cannot also hold the operator's own credentials"
            )));
        }
        Ok(ClusterFiles {
            config_maps: config_maps.collect::<Result<_, _>>()?,
            private: private.cloned().unwrap_or_default(),
        })
    }

    /// The operator's own user, and how it proves that.
    pub(super) fn credentials(&self, auth: &Auth) -> Result<(String, Credentials), SiteError> {
        if let Some(login) = &auth.kerberos {
            let KeyRef { name, key } = &login.keytab_secret_ref;
            let kerberos = Kerberos::from_keytab(&login.principal, self.secret(name, key)?);
            let kerberos = kerberos.map_err(|why| SiteError(format!("key {key} in Secret {name} {why}")))?;
            return Ok((login.user().to_owned(), Credentials::Kerberos(kerberos)));
        }
        let Some(basic) = &auth.basic else {
            return Ok((auth.simple.user.as_deref().unwrap_or("yarn-operator").to_owned(), Credentials::Simple));
        };
        // A file made with `echo` ends in a line break that no one means.
        let text = |key| {
            Ok(String::from_utf8_lossy(self.secret(&basic.secret_ref.name, key)?)
                .trim_end_matches(['\r', '\n'])
                .to_owned())
        };
        Ok((text("username")?, Credentials::Password(text("password")?)))
    }

    pub(super) fn tls(&self, tls: &api::Tls) -> Result<Tls, SiteError> {
        let identity = |name: &str| Ok([self.secret(name, "tls.crt")?, b"\n", self.secret(name, "tls.key")?].concat());
        Ok(Tls {
            authorities: tls
                .ca_secret_ref
                .as_ref()
                .map(|ca| self.secret(&ca.name, &ca.key).map(<[u8]>::to_vec))
                .transpose()?,
            identity: tls.client_cert_secret_ref.as_ref().map(|secret| identity(&secret.name)).transpose()?,
        })
    }
}
