//! Prometheus metrics. No label holds the name of a resource.

use std::collections::HashMap;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::store::Store;

#[derive(Default)]
pub struct Metrics {
    pub leader: Gauge,
    pub posts: Counter,
    pub writes: Counter,
    pub dropped_events: Counter,
}

impl Metrics {
    pub fn render(&self, store: &Store) -> String {
        let mut counts = HashMap::new();
        for app in store.all() {
            *counts.entry(app.status.as_ref().map(|status| status.phase).unwrap_or_default()).or_insert(0) += 1;
        }
        let applications = Family::<[(&str, String); 1], Gauge>::default();
        for (phase, count) in counts {
            applications.get_or_create(&[("phase", format!("{phase:?}"))]).set(count);
        }
        let mut registry = Registry::with_prefix("yarn_operator");
        registry.register("applications", "YarnApplications by phase", applications);
        registry.register("leader", "1 while this replica does the work", self.leader.clone());
        registry.register("posts", "Submissions posted to a ResourceManager", self.posts.clone());
        registry.register("kubernetes_writes", "Writes of a status or a finalizer", self.writes.clone());
        registry.register("dropped_events", "Events that could not be published", self.dropped_events.clone());
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}
