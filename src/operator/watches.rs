//! Keeps the caches in step with the API server.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Resource};
use tokio::task::JoinSet;
use tracing::warn;

use super::lean::Lean;
use super::store::{Key, Origin, version};
use super::watched::Watched;
use super::{Operator, Options};
use crate::api::{ScheduledYarnApplication, YarnApplication, YarnCluster};

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LAST_RETRY: Duration = Duration::from_secs(5);

pub fn count(options: &Options) -> usize {
    options.watch_namespaces.len().max(1) * 2 + 4
}

/// The watches end when the set is dropped.
pub fn start(operator: &Arc<Operator>) -> JoinSet<()> {
    let client = || operator.outside.kubernetes.clone();
    let mut tasks = JoinSet::new();
    let all = watcher::Config::default;
    for api in in_watched_namespaces(operator) {
        tasks.spawn(follow::<YarnApplication>(operator.clone(), api, all()));
    }
    for api in in_watched_namespaces(operator) {
        tasks.spawn(follow::<ScheduledYarnApplication>(operator.clone(), api, all()));
    }
    tasks.spawn(follow::<YarnCluster>(operator.clone(), Api::all(client()), all()));
    tasks.spawn(follow::<Namespace>(operator.clone(), Api::all(client()), all()));
    tasks.spawn(follow::<ConfigMap>(operator.clone(), Api::namespaced(client(), operator.namespace()), all()));
    // Helm keeps each release there, and those are large.
    let not_helms = all().fields("type!=helm.sh/release.v1");
    tasks.spawn(follow::<Secret>(operator.clone(), Api::namespaced(client(), operator.namespace()), not_helms));
    tasks
}

fn in_watched_namespaces<K>(operator: &Operator) -> impl Iterator<Item = Api<K>>
where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
{
    let (namespaces, client) = (&operator.options.watch_namespaces, &operator.outside.kubernetes);
    let scoped = namespaces.iter().map(|namespace| Api::namespaced(client.clone(), namespace));
    scoped.chain(namespaces.is_empty().then(|| Api::all(client.clone())))
}

/// Each listed object is applied as it arrives, so a relist needs no second copy of the cache.
async fn follow<K: Watched>(operator: Arc<Operator>, api: Api<Lean<K>>, config: watcher::Config) {
    let mut events = pin!(watcher(api, config));
    let (mut known, mut unlisted) = (HashSet::new(), HashSet::new());
    let (mut delay, mut has_synced) = (FIRST_RETRY, false);
    let mut mark_synced = || {
        operator.unsynced.send_modify(|left| *left -= usize::from(!has_synced));
        has_synced = true;
    };
    while let Some(event) = events.next().await {
        let (object, origin) = match event {
            Ok(Event::InitApply(object)) => (object, Origin::List),
            Ok(Event::Apply(object)) => (object, Origin::Watch),
            Ok(Event::Init) => {
                unlisted.extend(known.drain());
                continue;
            }
            Ok(Event::InitDone) => {
                std::mem::take(&mut unlisted).into_iter().for_each(|key| K::apply(&operator, key, None, Origin::List));
                mark_synced();
                delay = FIRST_RETRY;
                continue;
            }
            Ok(Event::Delete(object)) => {
                let key = Key::of(&object);
                K::hear(&operator, &key, version(&object));
                known.remove(&key);
                K::apply(&operator, key, None, Origin::Watch);
                continue;
            }
            Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if status.code == 404 => {
                warn!(
                    "the CustomResourceDefinition {}.{} is missing; install it with: yarn-operator crds | kubectl apply -f -",
                    K::plural(&()),
                    K::group(&())
                );
                if K::IS_OPTIONAL {
                    mark_synced();
                }
                tokio::time::sleep(LAST_RETRY).await;
                continue;
            }
            Err(error) => {
                warn!("cannot watch {}: {error}", K::plural(&()));
                tokio::time::sleep(delay).await;
                delay = (delay * 2).min(LAST_RETRY);
                continue;
            }
        };
        let key = Key::of(&object);
        unlisted.remove(&key);
        known.insert(key.clone());
        delay = FIRST_RETRY;
        if K::hear(&operator, &key, version(&object)) && origin == Origin::Watch {
            continue;
        }
        match object.decode() {
            Ok(object) => K::apply(&operator, key, Some(object), origin),
            Err((metadata, error)) => {
                warn!(resource = %key, "cannot read this {}: {error}", K::kind(&()));
                operator.announce_unreadable::<K>(&metadata, &error);
                K::apply(&operator, key, None, origin);
            }
        }
    }
}
