//! What each watched kind does to the caches.

use std::fmt::Debug;

use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::clusters::{config_map_files, secret_files};
use super::queue::LaneId;
use super::store::{Key, Origin, Put, version};
use super::{DISAGREEMENT, Operator};
use crate::api::{ScheduledYarnApplication, YarnApplication, YarnCluster};

pub trait Watched: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + 'static {
    /// Whether the operator works without its CustomResourceDefinition.
    const IS_OPTIONAL: bool = false;

    /// Told of each version that arrives. Returns whether it is known already, and need not be decoded.
    fn hear(_: &Operator, _: &Key, _version: u64) -> bool {
        false
    }

    /// `None` is a deletion.
    fn apply(operator: &Operator, key: Key, object: Option<Self>, origin: Origin);
}

impl Watched for YarnApplication {
    /// Most events only echo the operator's own writes.
    fn hear(operator: &Operator, key: &Key, heard: u64) -> bool {
        operator.pace.heard(heard);
        operator.store.get(key).is_some_and(|known| version(&*known) >= heard)
    }

    fn apply(operator: &Operator, key: Key, app: Option<Self>, origin: Origin) {
        let Some(app) = app else { return operator.forget(&key) };
        match operator.remember(app, origin) {
            Put { is_news: false, .. } => {}
            // Two replicas that see a cluster differently would otherwise correct each other without pause.
            Put { old: Some(old), new, .. } if is_only_reworded(&old, &new) => {
                operator.queue.wake_by(key, Instant::now() + DISAGREEMENT)
            }
            Put { new, .. } if origin == Origin::Watch => {
                operator.queue.wake(key, LaneId::of(&new, true), Some(version(&*new)))
            }
            Put { new, .. } => operator.review(key, &new),
        }
    }
}

fn is_only_reworded(old: &YarnApplication, new: &YarnApplication) -> bool {
    let metadata = ObjectMeta { resource_version: old.resource_version(), ..new.metadata.clone() };
    old.run().is_some() && old.run() == new.run() && old.metadata == metadata
}

impl Watched for ScheduledYarnApplication {
    /// Jobs need no schedule, so an upgrade that left this one out must not stop them.
    const IS_OPTIONAL: bool = true;

    fn apply(operator: &Operator, key: Key, schedule: Option<Self>, origin: Origin) {
        match schedule {
            Some(schedule) => drop(operator.put_schedule(schedule, origin)),
            None => operator.remove_schedule(&key),
        }
    }
}

impl Watched for YarnCluster {
    fn apply(operator: &Operator, key: Key, cluster: Option<Self>, _: Origin) {
        match cluster {
            Some(cluster) => operator.put_cluster(cluster),
            None => operator.remove_cluster(&key.name),
        }
    }
}

impl Watched for Namespace {
    fn apply(operator: &Operator, key: Key, namespace: Option<Self>, _: Origin) {
        operator.put_namespace(&key.name, namespace.map(|namespace| namespace.metadata.labels.unwrap_or_default()));
    }
}

impl Watched for ConfigMap {
    fn apply(operator: &Operator, key: Key, map: Option<Self>, _: Origin) {
        operator.put_material(&key.name, map.map(config_map_files), |materials| &mut materials.config_maps);
    }
}

impl Watched for Secret {
    fn apply(operator: &Operator, key: Key, secret: Option<Self>, _: Origin) {
        operator.put_material(&key.name, secret.map(secret_files), |materials| &mut materials.secrets);
    }
}
