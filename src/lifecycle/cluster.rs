//! What a `YarnCluster` reports, and whether runs may start on it.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;

use super::{ClusterView, Facts};
use crate::api::{ConditionType, Conditions, NodeLabel, Note, Reason, YarnCluster, YarnClusterStatus};
use crate::hadoop::addresses::Address;
use crate::hadoop::report::Info;
use crate::hadoop::survey::{Scheduler, Survey};
use crate::launch::Identity;

/// What the monitor knows of the ResourceManagers.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Health {
    #[default]
    Connecting,
    Down {
        since: Timestamp,
        message: String,
    },
    Up(Arc<Active>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Active {
    pub address: Address,
    pub info: Info,
    pub since: Timestamp,
    pub servers: Arc<[String]>,
    pub survey: Arc<Survey>,
    pub is_survey_inherited: bool,
    /// Why the survey is empty, if the queues have never been read.
    pub survey_trouble: Option<String>,
    pub stall: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ClusterState {
    pub resource: Arc<YarnCluster>,
    /// What is wrong with its settings. The last good ones, if any, still serve the live runs.
    pub problem: Option<String>,
    pub health: Health,
}

impl ClusterState {
    /// `identity` is `None` if the cluster has never had usable settings.
    pub fn view(&self, identity: Option<Result<Identity, Note>>) -> ClusterView {
        match (identity, &self.health) {
            (None, _) => self.misconfigured().map_or(ClusterView::Connecting, ClusterView::Unusable),
            (_, Health::Connecting) => ClusterView::Connecting,
            (_, Health::Down { since, message }) => ClusterView::Down { since: *since, message: message.clone() },
            (Some(identity), Health::Up(active)) => ClusterView::Up(Facts {
                epoch: active.info.epoch,
                since: active.since,
                servers: active.servers.clone(),
                poll_interval: self.resource.spec.poll_interval(),
                survey: active.survey.clone(),
                is_survey_inherited: active.is_survey_inherited,
                stall: active.stall.clone(),
                closed: self.closed(active),
                identity,
            }),
        }
    }

    fn misconfigured(&self) -> Option<Note> {
        let name = self.resource.name_any();
        self.problem.as_ref().map(|problem| {
            Reason::ClusterMisconfigured.because(format!("YarnCluster {name} cannot be used: {problem}"))
        })
    }

    fn closed(&self, active: &Active) -> Option<Note> {
        let name = self.resource.name_any();
        if self.resource.metadata.deletion_timestamp.is_some() {
            Some(
                Reason::ClusterDeleting
                    .because(format!("YarnCluster {name} is being deleted. It stays until its live runs have ended.")),
            )
        } else if self.resource.spec.suspend {
            Some(Reason::ClusterSuspended.because(format!("YarnCluster {name} is suspended, so no run starts.")))
        } else if let Some(block) = &active.survey.settings.write_block {
            Some(
                Reason::SubmissionsDisabled.because(format!(
                    "YarnCluster {name} refuses submissions over REST: {block} on the ResourceManagers."
                )),
            )
        } else {
            let unread = |why| {
                Reason::ClusterUnreachable.because(format!("The queues of YarnCluster {name} cannot be read: {why}"))
            };
            self.misconfigured().or(active.survey_trouble.as_ref().map(unread))
        }
    }

    /// `None` while too little is known to say anything.
    pub fn status(&self, now: Timestamp) -> Option<YarnClusterStatus> {
        let previous = self.resource.status.clone().unwrap_or_default();
        let generation = self.resource.metadata.generation;
        let mut conditions = Conditions::after(&previous.conditions, generation, now);
        let mut status = YarnClusterStatus {
            observed_generation: generation.unwrap_or_default(),
            active_resource_manager: None,
            ..previous.clone()
        };
        let obstacle = match &self.health {
            Health::Connecting => Some(self.misconfigured()?),
            Health::Down { message, .. } => self
                .misconfigured()
                .or(Some(Reason::ClusterUnreachable.because(format!("The cluster is unreachable: {message}")))),
            Health::Up(active) => self.closed(active),
        };
        let Note { reason, message } =
            obstacle.clone().unwrap_or(Reason::Connected.because("A ResourceManager is active."));
        // A suspension is meant, so tools that wait for readiness should not hang on it.
        conditions.set(
            ConditionType::Ready,
            obstacle.is_none() || reason == Reason::ClusterSuspended,
            reason,
            &message,
        );
        if let Health::Up(active) = &self.health {
            active.describe(&mut status, &mut conditions);
        } else {
            for kind in [ConditionType::Recoverable, ConditionType::Scheduling] {
                conditions.set(kind, None, Reason::NotObservable, "No ResourceManager is in view.");
            }
        }
        Some(YarnClusterStatus { conditions: conditions.list, ..status })
    }
}

impl Active {
    fn describe(&self, status: &mut YarnClusterStatus, conditions: &mut Conditions) {
        status.active_resource_manager = Some(self.address.to_string());
        status.hadoop_version.clone_from(&self.info.hadoop_version);
        let labels = self.survey.labels.iter().flatten();
        status.node_labels =
            labels.map(|name| NodeLabel { name: name.clone(), live_nodes: self.survey.nodes_in(name) }).collect();

        if self.info.recovers() {
            conditions.set(
                ConditionType::Recoverable,
                true,
                Reason::RecoveryEnabled,
                "Applications outlast a failover.",
            );
        } else {
            let message = "A failover or a restart would forget every application, and their resources would be Lost. Set \
                           yarn.resourcemanager.recovery.enabled and yarn.resourcemanager.store.class on the ResourceManagers.";
            conditions.set(ConditionType::Recoverable, false, Reason::RecoveryDisabled, message);
        }
        match (&self.stall, &self.survey.scheduler) {
            (Some(stall), _) => conditions.set(ConditionType::Scheduling, false, Reason::SchedulerStalled, stall),
            (None, Scheduler::Capacity(_)) if self.survey.live_nodes.is_some() => {
                conditions.set(
                    ConditionType::Scheduling,
                    true,
                    Reason::Allocating,
                    "No demand that fits has been left waiting.",
                );
            }
            _ => conditions.set(
                ConditionType::Scheduling,
                None,
                Reason::NotObservable,
                "Only the Capacity Scheduler reports enough to tell.",
            ),
        }
    }
}
