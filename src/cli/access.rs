//! How a person reaches a Hadoop cluster from a client folder, with their own credentials.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use clap::Args;

use crate::api::YarnClusterSpec;
use crate::client::{Credentials, Kerberos, Network, Tls, find_active};
use crate::connect::{Connection, read_folder};
use crate::launch::{ClusterFiles, Profile};

#[derive(Args)]
pub struct Access {
    /// The folder with core-site.xml, hdfs-site.xml and yarn-site.xml.
    #[arg(long, value_name = "DIR", env = "HADOOP_CONF_DIR")]
    conf: PathBuf,
    /// The Hadoop user to act as. By default, your own. Under Kerberos, another user is impersonated.
    #[arg(long, value_name = "USER", env = "HADOOP_USER_NAME")]
    hadoop_user: Option<String>,
    /// Log in to Kerberos as this principal, in place of using the tickets from kinit.
    #[arg(long, requires = "keytab")]
    principal: Option<String>,
    /// The principal's keytab.
    #[arg(long, value_name = "FILE", requires = "principal")]
    keytab: Option<PathBuf>,
    /// The certificate authorities to trust in place of the system's, as PEM.
    #[arg(long, value_name = "FILE")]
    hadoop_ca: Option<PathBuf>,
    /// A client certificate and its key, as PEM in one file.
    #[arg(long, value_name = "FILE")]
    hadoop_client_cert: Option<PathBuf>,
}

impl Access {
    /// The user that a login makes the caller; empty if only the cluster knows.
    fn own_user(&self) -> &str {
        self.principal.as_deref().and_then(|principal| principal.split(['/', '@']).next()).unwrap_or_default()
    }

    pub fn user(&self) -> Option<&str> {
        self.hadoop_user.as_deref()
    }

    pub fn profile(&self) -> anyhow::Result<Profile> {
        let files = ClusterFiles { private: read_folder(&self.conf)?, ..ClusterFiles::default() };
        let mut profile = Profile::new("default", YarnClusterSpec::default(), &files, self.own_user())?;
        if !profile.is_secure() {
            profile.operator_user = self
                .hadoop_user
                .clone()
                .or_else(|| std::env::var("USER").ok())
                .unwrap_or_else(|| "yarn-operator".to_owned());
        }
        Ok(profile)
    }

    pub async fn connect(&self) -> anyhow::Result<Connection> {
        let (first, mut profile) = (self.dial(self.profile()?)?, self.profile()?);
        // Only the cluster can say whose the tickets from kinit are, and no one may impersonate themselves.
        if profile.operator_user.is_empty()
            && let Ok(active) = find_active(&first.http, &first.resource_managers, 0).await
        {
            profile.operator_user = active.who_is(None).await?.unwrap_or_default();
        }
        self.dial(profile)
    }

    fn dial(&self, profile: Profile) -> anyhow::Result<Connection> {
        let read = |path: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| fs::read(path).with_context(|| format!("cannot read {}", path.display())))
                .transpose()
        };
        let credentials = match self.principal.as_ref().zip(read(&self.keytab)?) {
            Some((principal, keys)) => {
                Credentials::Kerberos(Kerberos::from_keytab(principal, &keys).map_err(|why| anyhow!("--keytab {why}"))?)
            }
            None if profile.is_secure() => Credentials::Kerberos(Kerberos::from_ticket_cache()),
            None => Credentials::Simple,
        };
        let network =
            Network::new(&Tls { authorities: read(&self.hadoop_ca)?, identity: read(&self.hadoop_client_cert)? });
        Ok(Connection::with(profile, credentials, Arc::new(network.map_err(|why| anyhow!(why))?))?)
    }
}
