//! A scheduler can stop allocating while the ResourceManager looks healthy (YARN-8193). A stall is
//! demand that certainly fits, with no allocation anywhere. In doubt, the cluster is just full.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::waits::partition_name;
use crate::hadoop::scheduler::{NodeInfo, QueueInfo, Usage};

#[derive(Clone, Debug, Default)]
pub struct StallWatch {
    last_allocation: Option<String>,
    used_memory: i64,
    /// Since when there has been demand that fits, and no allocation.
    since: Option<Timestamp>,
    verdict: Option<String>,
}

impl StallWatch {
    /// What waits in vain, once that has lasted `patience`. The text stays the same for one stall.
    pub fn observe(
        &mut self,
        root: &QueueInfo,
        nodes: &[NodeInfo],
        now: Timestamp,
        patience: SignedDuration,
    ) -> Option<String> {
        let (last_allocation, used_memory) =
            (root.health.last_allocation(), nodes.iter().map(|node| node.used_memory).sum());
        let has_allocated = last_allocation != self.last_allocation || used_memory > self.used_memory;
        let demand = demand_that_fits(&mut vec![root], nodes);
        if has_allocated || demand.is_none() {
            (self.since, self.verdict) = (None, None);
        }
        (self.last_allocation, self.used_memory) = (last_allocation, used_memory);
        let demand = demand?;
        let since = *self.since.get_or_insert(now);
        if now.duration_since(since) >= patience && self.verdict.is_none() {
            self.verdict = Some(format!(
                "Nothing has been allocated since {}, though {demand} has demand that fits its free room. Check that \
                 NodeManagers send heartbeats, look for errors in the ResourceManager's log, or fail it over.",
                crate::api::whole_seconds(since).0
            ));
        }
        self.verdict.clone()
    }
}

/// `path` holds the queues from the root down to the one to search.
fn demand_that_fits(path: &mut Vec<&QueueInfo>, nodes: &[NodeInfo]) -> Option<String> {
    let queue = *path.last()?;
    if queue.queues.queue.is_empty() {
        let usage = queue.resources.resource_usages_by_partition.iter().find(|usage| fits(path, usage, nodes))?;
        return Some(format!("queue {} in {}", queue.queue_name, partition_name(&usage.partition_name)));
    }
    queue.queues.queue.iter().find_map(|child| {
        path.push(child);
        let found = demand_that_fits(path, nodes);
        path.pop();
        found
    })
}

fn fits(path: &[&QueueInfo], usage: &Usage, nodes: &[NodeInfo]) -> bool {
    let Some(leaf) = path.last() else { return false };
    let partition = usage.partition_name.as_str();
    // Each application that the AM limit holds back asks for one container, and cannot have it.
    let requests = leaf.pending_containers - leaf.num_pending_applications;
    if usage.pending.memory <= 0 || requests <= 0 || usage.pending.has_devices() {
        return false;
    }
    // YARN gives only totals. The smallest request is no larger than their mean, or than the whole.
    let is_only_demand =
        leaf.resources.resource_usages_by_partition.iter().filter(|other| other.pending.memory > 0).count() == 1;
    let share = if is_only_demand { requests } else { 1 };
    let largest = leaf.maximum_allocation.as_ref().filter(|limit| limit.memory > 0);
    let memory = (usage.pending.memory / share).min(largest.map_or(i64::MAX, |limit| limit.memory));
    let cores = (usage.pending.cores / share).min(largest.map_or(i64::MAX, |limit| limit.cores));
    let may_be_held_back =
        leaf.num_pending_applications > 0 && !is_only_demand && usage.am_used.memory + memory > usage.am_limit.memory;

    let nodes: Vec<_> = nodes.iter().filter(|node| node.partition() == partition).collect();
    let total: i64 = nodes.iter().map(|node| node.free_memory + node.used_memory).sum();
    let is_within = |used: i64, percent: f64| (used + memory) as f64 <= total as f64 * percent / 100.0;
    let has_room_in = |queue: &&QueueInfo| {
        let (used, reserved) =
            queue.usage(partition).map_or((0, 0), |usage| (usage.used.memory, usage.reserved.memory));
        // A reservation holds a node's free room for a larger request.
        reserved == 0
            && queue.capacity(partition).is_some_and(|capacity| is_within(used, capacity.absolute_max_capacity))
    };
    // One user may take the queue's capacity times this factor; a negative one means no limit.
    let user_has_room = leaf.user_limit_factor <= 0.0
        || leaf
            .capacity(partition)
            .is_some_and(|capacity| is_within(usage.used.memory, capacity.absolute_capacity * leaf.user_limit_factor));

    !may_be_held_back
        && user_has_room
        && path.iter().all(has_room_in)
        && nodes.iter().any(|node| node.free_memory >= memory && node.free_cores >= cores)
}
