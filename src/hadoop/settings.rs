//! The ResourceManager's own settings. Its `/conf` page has the truth; where that is closed, the
//! client's site files and then Hadoop's defaults stand in.

use serde::Deserialize;

use super::lenient::or_default;
use super::site::Site;

#[derive(Deserialize)]
pub struct ConfPage {
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    key: String,
    #[serde(default, deserialize_with = "or_default")]
    value: String,
}

impl From<ConfPage> for Site {
    fn from(page: ConfPage) -> Self {
        page.properties.into_iter().map(|property| (property.key, property.value)).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub labels_enabled: Option<bool>,
    /// Where ApplicationMasters go that name no label, whatever their queue's default.
    pub am_label: Option<String>,
    pub max_attempts: Option<i64>,
    pub max_memory: Option<i64>,
    pub max_cores: Option<i64>,
    pub retention: Retention,
    /// The setting that keeps REST from submitting or killing, with its value.
    pub write_block: Option<String>,
}

/// How many ended applications the ResourceManager keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Retention {
    pub in_memory: i64,
    /// What a failover keeps; `None` without recovery.
    pub in_store: Option<i64>,
    /// Whether a list shows only the caller's applications, so that counting it proves nothing.
    pub lists_filtered: bool,
}

impl Settings {
    pub fn read(site: &Site, recovers: bool) -> Self {
        let in_memory = site.number("yarn.resourcemanager.max-completed-applications").unwrap_or(1000);
        let in_store = site.number("yarn.resourcemanager.state-store.max-completed-applications").unwrap_or(in_memory);
        Self {
            write_block: write_block(site),
            labels_enabled: site.flag("yarn.node-labels.enabled"),
            // The second key is Amazon EMR's.
            am_label: site
                .get("yarn.resourcemanager.node-labels.am.default-node-label-expression")
                .or_else(|| site.get("yarn.node-labels.am.default-node-label-expression")),
            max_attempts: site
                .number("yarn.resourcemanager.am.global.max-attempts")
                .or_else(|| site.number("yarn.resourcemanager.am.max-attempts")),
            max_memory: site.number("yarn.scheduler.maximum-allocation-mb"),
            max_cores: site.number("yarn.scheduler.maximum-allocation-vcores"),
            retention: Retention {
                in_memory,
                in_store: recovers.then_some(in_store.min(in_memory)),
                lists_filtered: site.flag("yarn.webapp.filter-entity-list-by-user") == Some(true),
            },
        }
    }
}

fn write_block(site: &Site) -> Option<String> {
    let (switch, methods) = ("yarn.webapp.enable-rest-app-submissions", "yarn.resourcemanager.webapp.methods-allowed");
    if site.flag(switch) == Some(false) {
        return Some(format!("{switch} is false. Set it to true"));
    }
    let allowed = site.get(methods)?.to_ascii_uppercase();
    let allows_writes = allowed.contains("ALL") || (allowed.contains("POST") && allowed.contains("PUT"));
    (!allows_writes).then(|| format!("{methods} is {allowed}. Add POST and PUT"))
}
