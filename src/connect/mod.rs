//! From a YarnCluster, or a folder of site files, to clients.

mod folder;

use std::sync::Arc;

pub use folder::read_folder;

use crate::api::YarnClusterSpec;
use crate::client::{Http, ResourceManager, TimelineServer, Transport, WebHdfs};
use crate::hadoop::addresses::{self, Address};
use crate::hadoop::reply::Fault;
use crate::hadoop::settings::Settings;
use crate::hadoop::site::{Files, Site, SiteError};
use crate::launch::Profile;

pub struct Connection {
    pub profile: Profile,
    pub http: Http,
    pub resource_managers: Vec<Address>,
    pub hdfs: WebHdfs,
    pub timeline: Option<TimelineServer>,
}

impl Connection {
    /// Makes no request.
    pub fn new(
        name: &str,
        spec: &YarnClusterSpec,
        files: &Files,
        transport: Arc<dyn Transport>,
    ) -> Result<Self, SiteError> {
        let profile = Profile::new(name, spec.clone(), files)?;
        let http = Http::new(transport, spec.operator_user());
        let resolve = |explicit: &[String], from_site: fn(&Site) -> Result<Vec<Address>, SiteError>| match explicit {
            [] => from_site(&profile.site),
            urls => urls.iter().map(|url| Address::parse(url)).collect(),
        };
        let resource_managers = resolve(&spec.resource_managers, addresses::resource_managers)?;
        let name_nodes = resolve(&spec.webhdfs, addresses::name_nodes)?;
        if name_nodes.is_empty() {
            return Err(SiteError(
                "no NameNode is known: set fs.defaultFS to an hdfs:// URI in core-site.xml, or set spec.webhdfs".into(),
            ));
        }
        Ok(Self {
            timeline: addresses::timeline_server(&profile.site)
                .map(|address| TimelineServer { http: http.clone(), address }),
            hdfs: WebHdfs::new(http.clone(), name_nodes),
            resource_managers,
            profile,
            http,
        })
    }

    pub async fn settings(&self, active: &ResourceManager) -> Result<Settings, Fault> {
        Ok(self.settings_from(active.configuration().await?.as_ref(), active))
    }

    pub fn settings_from(&self, own: Option<&Site>, active: &ResourceManager) -> Settings {
        Settings::read(own.unwrap_or(&self.profile.site), active.info.recovers())
    }
}
