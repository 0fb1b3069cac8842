//! `kubectl yarn doctor`.

use std::fmt::Display;
use std::io::{Write, stdout};

use anyhow::ensure;
use clap::{Args, ValueEnum};
use futures::future::join_all;
use serde::Serialize;

use super::access::Access;
use crate::client::{ResourceManager, WebHdfs, info};
use crate::connect::Connection;
use crate::hadoop::addresses::{self, Address};
use crate::hadoop::reply::Fault;

/// Show what a Hadoop client folder resolves to, and check each endpoint, the identity, and write access.
#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    access: Access,
    /// Make no connection.
    #[arg(long)]
    offline: bool,
    /// Print for a program.
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Yaml,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Findings {
    resource_managers: Vec<String>,
    webhdfs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    ok: bool,
    detail: String,
}

impl Doctor {
    pub async fn run(self) -> anyhow::Result<()> {
        let profile = self.access.profile()?;
        let (managers, name_nodes) =
            (addresses::resource_managers(&profile.site)?, addresses::name_nodes(&profile.site)?);
        let texts = |addresses: &[Address]| addresses.iter().map(Address::to_string).collect();
        let mut findings =
            Findings { resource_managers: texts(&managers), webhdfs: texts(&name_nodes), checks: Vec::new() };
        if !self.offline {
            findings.examine(&self.access.connect().await?, &name_nodes, self.access.user()).await;
        }
        let text = match self.output {
            Some(Format::Json) => serde_json::to_string_pretty(&findings)? + "\n",
            Some(Format::Yaml) => serde_saphyr::to_string(&findings)?,
            None => findings.text(),
        };
        stdout().write_all(text.as_bytes())?;
        let failed = findings.checks.iter().filter(|check| !check.ok).count();
        ensure!(failed == 0, "{failed} of {} checks failed", findings.checks.len());
        Ok(())
    }
}

impl Findings {
    fn record(&mut self, name: impl Display, result: Result<impl Display, impl Display>) {
        let (ok, detail) = (result.is_ok(), result.map_or_else(|error| error.to_string(), |detail| detail.to_string()));
        self.checks.push(Check { name: name.to_string(), ok, detail });
    }

    async fn examine(&mut self, connection: &Connection, name_nodes: &[Address], user: Option<&str>) {
        let (http, managers, mut active) = (&connection.http, &connection.resource_managers, None);
        for (address, answer) in managers.iter().zip(join_all(managers.iter().map(|address| info(http, address))).await)
        {
            self.record(format!("ResourceManager {address}"), answer.as_ref().map(|info| &info.ha_state));
            active = active.or(answer
                .ok()
                .filter(|info| info.is_active())
                .map(|info| ResourceManager::new(http.clone(), address.clone(), info)));
        }
        let own_user = &connection.profile.operator_user;
        let states = name_nodes.iter().map(async |address| {
            match WebHdfs::new(http.clone(), vec![address.clone()]).probe(own_user).await {
                Err(Fault::Standby(_)) => Ok("STANDBY"),
                answer => answer.map(|()| "ACTIVE"),
            }
        });
        for (address, state) in name_nodes.iter().zip(join_all(states).await) {
            self.record(format!("NameNode {address}"), state);
        }
        match active {
            Some(active) => self.examine_as_user(connection, &active, user).await,
            None => self.record("failover", Err::<&str, _>("no ResourceManager is active")),
        }
    }

    async fn examine_as_user(&mut self, connection: &Connection, active: &ResourceManager, user: Option<&str>) {
        let user = user.unwrap_or(&connection.profile.operator_user);
        self.record(
            "identity",
            connection.check_identity(active, user).await.map(|()| format!("YARN and HDFS both see {user}")),
        );

        let submits = async {
            let block = connection.settings(active).await.map_err(|fault| fault.to_string())?.write_block;
            block.map_or(Ok(()), Err)?;
            active
                .new_application(user)
                .await
                .map(|_| "YARN gives application ids over REST")
                .map_err(|fault| fault.to_string())
        };
        self.record("submission", submits.await);

        let path = format!("{}/doctor-{}", connection.profile.archives_folder(user), std::process::id());
        let writes = async {
            connection.hdfs.ensure(user, &path, b"doctor").await.and(connection.hdfs.delete(user, &path).await)
        };
        self.record("write access", writes.await.map(|()| format!("wrote and deleted {path}")));

        if connection.profile.is_secure() {
            let tokens = connection.tokens(active, user, &connection.profile.hdfs.iter().cloned().collect()).await;
            self.record(
                "tokens",
                tokens.map(|tokens| format!("for {}", Vec::from_iter(tokens.into_keys()).join(", "))),
            );
        }
        if let Some(timeline) = &connection.timeline {
            self.record(
                format!("timeline server {}", timeline.address),
                timeline.application(user, "application_1_0001").await.map(|_| "answers"),
            );
        }
    }

    fn text(&self) -> String {
        let list = |addresses: &[String]| if addresses.is_empty() { "none".to_owned() } else { addresses.join(" ") };
        let checks = self
            .checks
            .iter()
            .map(|check| format!("{:<6} {}: {}\n", if check.ok { "ok" } else { "FAILED" }, check.name, check.detail));
        format!(
            "ResourceManagers: {}\nWebHDFS: {}\n{}",
            list(&self.resource_managers),
            list(&self.webhdfs),
            checks.collect::<String>()
        )
    }
}
