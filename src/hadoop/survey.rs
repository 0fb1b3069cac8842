//! The slow-changing facts about a cluster that decisions rest on. It holds no figure that ticks,
//! so a change to it is worth a fresh look at every resource.

use std::collections::{BTreeMap, BTreeSet};

use super::scheduler::{NodeInfo, QueueInfo};
use super::settings::Settings;
use super::submission::Size;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survey {
    pub settings: Settings,
    pub scheduler: Scheduler,
    /// The user that YARN takes the operator for.
    pub own_user: Option<String>,
    /// `None` where the ResourceManager does not serve the page.
    pub labels: Option<BTreeSet<String>>,
    /// Running nodes by partition; "" is the default one.
    pub live_nodes: Option<BTreeMap<String, i32>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scheduler {
    Capacity(Vec<Queue>),
    /// One that ignores labels, such as `fairScheduler`.
    Other(String),
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Queue {
    /// Such as `root.teams.etl`.
    pub path: String,
    pub is_leaf: bool,
    pub creates_children: bool,
    pub is_stopped: bool,
    /// The labels that it may use; `*` is all.
    pub labels: Vec<String>,
    pub default_label: Option<String>,
    pub default_priority: i64,
    pub largest_container: Option<Size>,
    /// The partitions in which it has no unmet demand.
    pub satisfied_in: BTreeSet<String>,
}

impl Queue {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn may_use(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own == "*" || own == label)
    }
}

impl Survey {
    pub fn new(
        settings: Settings,
        root: Option<&QueueInfo>,
        labels: Option<BTreeSet<String>>,
        nodes: Option<&[NodeInfo]>,
    ) -> Self {
        let scheduler = match root {
            Some(root) if root.is_capacity_scheduler() => {
                let mut queues = Vec::new();
                flatten(root, "root".to_owned(), &mut queues);
                queues.sort_by(|a, b| a.path.cmp(&b.path));
                Scheduler::Capacity(queues)
            }
            Some(root) if !root.kind.is_empty() => Scheduler::Other(root.kind.clone()),
            _ => Scheduler::Unknown,
        };
        let live_nodes = nodes.map(|nodes| {
            let mut counts = BTreeMap::new();
            for node in nodes {
                *counts.entry(node.partition().to_owned()).or_default() += 1;
            }
            counts
        });
        Self { settings, scheduler, own_user: None, labels, live_nodes }
    }

    pub fn queues(&self) -> &[Queue] {
        match &self.scheduler {
            Scheduler::Capacity(queues) => queues,
            _ => &[],
        }
    }

    /// The queues that a full path or a short name can mean.
    pub fn queues_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Queue> {
        self.queues().iter().filter(move |queue| queue.path == name || queue.name() == name)
    }

    pub fn nodes_in(&self, partition: &str) -> Option<i32> {
        Some(self.live_nodes.as_ref()?.get(partition).copied().unwrap_or(0))
    }
}

fn flatten(info: &QueueInfo, path: String, queues: &mut Vec<Queue>) {
    for child in &info.queues.queue {
        flatten(child, format!("{path}.{}", child.queue_name), queues);
    }
    let usages = &info.resources.resource_usages_by_partition;
    queues.push(Queue {
        path,
        is_leaf: info.queues.queue.is_empty() && !info.creates_children(),
        creates_children: info.creates_children(),
        is_stopped: info.state.as_deref().is_some_and(|state| state != "RUNNING"),
        labels: info.node_labels.iter().map(|label| label.trim().to_owned()).collect(),
        default_label: (info.default_node_label_expression.as_deref().map(str::trim))
            .filter(|label| !matches!(*label, "" | "<DEFAULT_PARTITION>"))
            .map(str::to_owned),
        default_priority: info.default_priority,
        largest_container: (info.maximum_allocation.as_ref())
            .filter(|limit| limit.memory > 0)
            .map(|limit| Size { memory: limit.memory, cores: limit.cores }),
        satisfied_in: usages
            .iter()
            .filter(|usage| usage.pending.memory == 0)
            .map(|usage| usage.partition_name.clone())
            .collect(),
    });
}
