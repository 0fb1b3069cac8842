//! Every write to a resource. Each checks the resourceVersion, and that, not the Lease, is what
//! keeps two replicas from both acting.

use std::fmt::Debug;
use std::time::Duration;

use kube::api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions, PropagationPolicy};
use kube::{Api, Resource, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Operator;
use crate::api::FINALIZER;

const DEADLINE: Duration = Duration::from_secs(15);
const FIELD_MANAGER: &str = "yarn-operator";

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the resource has changed")]
    Conflict,
    #[error("the resource is gone")]
    Gone,
    /// By RBAC, an admission policy or the schema, so trying again at once is useless.
    #[error("{0}")]
    Refused(String),
    /// The write may or may not have happened.
    #[error("{0}")]
    Failed(String),
}

pub async fn with_deadline<T>(call: impl Future<Output = kube::Result<T>>) -> Result<T, WriteError> {
    match tokio::time::timeout(DEADLINE, call).await {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(kube::Error::Api(status))) if status.code == 409 => Err(WriteError::Conflict),
        Ok(Err(kube::Error::Api(status))) if status.code == 404 => Err(WriteError::Gone),
        Ok(Err(kube::Error::Api(status))) if matches!(status.code, 400 | 403 | 422) => {
            Err(WriteError::Refused(status.message))
        }
        Ok(Err(kube::Error::Api(status))) => Err(WriteError::Failed(status.message)),
        Ok(Err(error)) => Err(WriteError::Failed(error.to_string())),
        Err(_) => Err(WriteError::Failed(format!("the API server did not answer within {DEADLINE:?}"))),
    }
}

pub struct Writer<'a, K> {
    pub operator: &'a Operator,
    pub api: Api<K>,
}

impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned> Writer<'_, K> {
    /// A PUT, which the API server takes twice as fast as a patch. It ignores all but the status.
    pub async fn status(&self, resource: &K, status: &impl Serialize) -> Result<K, WriteError> {
        self.operator.metrics.writes.inc();
        let body = json!({"apiVersion": K::api_version(&()), "kind": K::kind(&()), "metadata": resource.meta(), "status": status});
        let params = PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
        with_deadline(self.api.replace_subresource("status", &resource.name_any(), &params, &body)).await
    }

    pub async fn finalizer(&self, resource: &K, is_held: bool) -> Result<K, WriteError> {
        self.operator.metrics.writes.inc();
        let others = resource.finalizers().iter().map(String::as_str).filter(|finalizer| *finalizer != FINALIZER);
        let finalizers: Vec<_> = others.chain(is_held.then_some(FINALIZER)).collect();
        let patch = json!({"metadata": {"resourceVersion": resource.resource_version(), "finalizers": finalizers}});
        let params = PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
        with_deadline(self.api.patch(&resource.name_any(), &params, &Patch::Merge(patch))).await
    }

    pub async fn delete(&self, resource: &K) -> Result<(), WriteError> {
        let params = DeleteParams {
            preconditions: Some(Preconditions { resource_version: resource.resource_version(), uid: resource.uid() }),
            propagation_policy: Some(PropagationPolicy::Background),
            ..DeleteParams::default()
        };
        with_deadline(self.api.delete(&resource.name_any(), &params)).await.map(drop)
    }
}
