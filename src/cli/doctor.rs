//! `kubectl yarn doctor`.

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;
use clap::{Args, ValueEnum};
use serde_json::json;

use crate::api::YarnClusterSpec;
use crate::client::{Http, Network, find_active};
use crate::connect::read_folder;
use crate::hadoop::addresses::{self, Address};
use crate::hadoop::site::Site;

/// Show the addresses that the operator finds in a Hadoop client folder, and which ResourceManager is active.
#[derive(Args)]
pub struct Doctor {
    /// The folder with core-site.xml, hdfs-site.xml and yarn-site.xml.
    #[arg(long, value_name = "DIR", env = "HADOOP_CONF_DIR")]
    conf: PathBuf,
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
}

impl Doctor {
    pub async fn run(self) -> anyhow::Result<()> {
        let site = Site::read(&read_folder(&self.conf)?)?;
        let (managers, name_nodes) = (addresses::resource_managers(&site)?, addresses::name_nodes(&site)?);
        let texts = |addresses: &[Address]| addresses.iter().map(Address::to_string).collect::<Vec<_>>();
        let mut found = json!({"resourceManagers": texts(&managers), "webhdfs": texts(&name_nodes)});
        if !self.offline {
            let http = Http::new(Arc::new(Network::new()?), YarnClusterSpec::default().operator_user());
            let active = find_active(&http, &managers, 0).await.map_err(|why| anyhow!(why))?;
            found["activeResourceManager"] = active.address.to_string().into();
        }
        let text = match self.output {
            Some(Format::Json) => format!("{found:#}\n"),
            None => serde_saphyr::to_string(&found)?,
        };
        Ok(stdout().write_all(text.as_bytes())?)
    }
}
