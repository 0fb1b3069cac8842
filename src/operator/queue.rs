//! Which resource is looked at next. One resource has one pass at a time.
//!
//! Each cluster has a lane for each kind of [`Task`], with its own limit, and within a lane the
//! namespaces take turns. So a slow cluster holds up no other, a backlog of submissions or of reviews
//! delays no status or kill, and one namespace's burst delays no other's job.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;
use tokio::time::Instant;

use super::lock;
use super::store::Key;
use crate::api::YarnApplication;

const FOLLOWED_AT_ONCE: usize = 32;
/// After a long outage each review is a write.
const REVIEWS_AT_ONCE: usize = 4;
const TIDIED_AT_ONCE: usize = 8;
/// Beyond a lane's limit, for namespaces that have no pass in it. Another's passes may all be slow.
const SPARE_PLACES: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Task {
    #[default]
    Start,
    Follow,
    /// For a live run that has no news of its own. A restart or a failover calls for one of every resource.
    Review,
    /// The same for a run that has ended, which may wait long for HDFS or a log.
    Tidy,
}

/// Schedules need no cluster, and share the default one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaneId {
    cluster: Arc<str>,
    task: Task,
}

impl LaneId {
    /// `has_news` is whether the resource or its application has changed, rather than the time or the cluster.
    pub fn of(app: &YarnApplication, has_news: bool) -> Self {
        let task = match app.run().map(|run| (&run.submission, &run.end)) {
            _ if app.metadata.deletion_timestamp.is_some() => Task::Follow,
            None | Some((None, None)) => Task::Start,
            Some((Some(live), None)) if !live.is_monitored() || live.stop.is_some() => Task::Follow,
            Some(_) if has_news => Task::Follow,
            Some((_, None)) => Task::Review,
            Some((_, Some(_))) => Task::Tidy,
        };
        Self { cluster: app.current_cluster().into(), task }
    }

    pub fn is_for_reviews(&self) -> bool {
        self.task == Task::Review
    }
}

#[derive(Default)]
struct Lane {
    /// How many passes each namespace has.
    busy: HashMap<Arc<str>, usize>,
    /// A list for each namespace that has something waiting. A key that has moved to another lane is left behind.
    turns: VecDeque<VecDeque<Key>>,
}

impl Lane {
    fn next(&mut self, limit: usize) -> Option<Key> {
        let has_room = self.busy.values().sum::<usize>() < limit;
        let may_go = |key: &Key| has_room || !self.busy.contains_key(&key.namespace);
        let mut turns = self.turns.iter().take_while(|_| self.busy.len() < limit + SPARE_PLACES);
        let mut keys = self.turns.remove(turns.position(|keys| keys.front().is_some_and(may_go))?)?;
        let key = keys.pop_front();
        self.turns.extend((!keys.is_empty()).then_some(keys));
        key
    }
}

#[derive(PartialEq)]
enum Slot {
    Waiting(Task),
    /// The pass must be repeated unless it ends up having seen this resourceVersion.
    Busy {
        news: u64,
    },
}

#[derive(Default)]
struct State {
    /// Nothing empties a standby's queue, so it takes nothing in.
    is_open: bool,
    lanes: HashMap<LaneId, Lane>,
    slots: HashMap<Key, Slot>,
    /// The latest wake of each resource that waits to start, or is starting.
    woken_at: HashMap<Key, Instant>,
    timers: BTreeSet<(Instant, Key)>,
    timer_of: HashMap<Key, Instant>,
}

impl State {
    fn set_timer(&mut self, key: &Key, at: Option<Instant>) {
        if let Some(old) = self.timer_of.remove(key) {
            self.timers.remove(&(old, key.clone()));
        }
        self.timers.extend(at.map(|at| (at, key.clone())));
        self.timer_of.extend(at.map(|at| (key.clone(), at)));
    }
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    pub changed: Notify,
}

impl Queue {
    pub fn open(&self) {
        lock(&self.state).is_open = true;
    }

    pub fn is_open(&self) -> bool {
        lock(&self.state).is_open
    }

    /// `version` is the resourceVersion that prompts this, if that is all that has changed.
    pub fn wake(&self, key: Key, lane: LaneId, version: Option<u64>) {
        let mut state = lock(&self.state);
        if !state.is_open {
            return;
        }
        if lane.task == Task::Start {
            state.woken_at.insert(key.clone(), Instant::now());
        } else {
            state.woken_at.remove(&key);
        }
        match state.slots.get_mut(&key) {
            Some(Slot::Busy { news }) => *news = version.unwrap_or(u64::MAX).max(*news),
            Some(Slot::Waiting(task)) if *task == Task::Follow || lane.task != Task::Follow => {}
            _ => {
                state.slots.insert(key.clone(), Slot::Waiting(lane.task));
                let turns = &mut state.lanes.entry(lane).or_default().turns;
                match turns.iter_mut().find(|keys| keys.front().is_some_and(|first| first.namespace == key.namespace)) {
                    Some(keys) => keys.push_back(key),
                    None => turns.push_back([key].into()),
                }
                self.changed.notify_one();
            }
        }
    }

    /// Brings the resource's timer forward.
    pub fn wake_by(&self, key: Key, at: Instant) {
        let mut state = lock(&self.state);
        if state.is_open && !state.slots.contains_key(&key) && state.timer_of.get(&key).is_none_or(|set| *set > at) {
            state.set_timer(&key, Some(at));
            self.changed.notify_one();
        }
    }

    /// The next resource whose lane has room. The caller must `finish` it.
    pub fn take(&self, starts_at_once: usize) -> Option<(Key, LaneId)> {
        let State { lanes, slots, .. } = &mut *lock(&self.state);
        let limit = |task| match task {
            Task::Start => starts_at_once,
            Task::Follow => FOLLOWED_AT_ONCE,
            Task::Review => REVIEWS_AT_ONCE,
            Task::Tidy => TIDIED_AT_ONCE,
        };
        lanes.retain(|_, lane| !lane.busy.is_empty() || !lane.turns.is_empty());
        for (id, lane) in lanes {
            while let Some(key) = lane.next(limit(id.task)) {
                if let Some(slot) = slots.get_mut(&key).filter(|slot| **slot == Slot::Waiting(id.task)) {
                    *slot = Slot::Busy { news: 0 };
                    *lane.busy.entry(key.namespace.clone()).or_default() += 1;
                    return Some((key, id.clone()));
                }
            }
        }
        None
    }

    /// Returns whether something happened that the pass has not seen.
    pub fn finish(&self, key: &Key, lane: &LaneId, version_seen: u64, wake_at: Option<Instant>) -> bool {
        let mut state = lock(&self.state);
        state.set_timer(key, wake_at);
        if let Some(Lane { busy, .. }) = state.lanes.get_mut(lane) {
            busy.entry(key.namespace.clone()).and_modify(|passes| *passes -= 1);
            busy.retain(|_, passes| *passes > 0);
        }
        state.woken_at.remove(key);
        matches!(state.slots.remove(key), Some(Slot::Busy { news }) if news > version_seen)
    }

    /// Whatever a pass over this resource is to act on had happened by then.
    pub fn woken_at(&self, key: &Key) -> Instant {
        lock(&self.state).woken_at.get(key).copied().unwrap_or_else(Instant::now)
    }

    /// About the next resources to start on this cluster.
    pub fn upcoming(&self, cluster: &str, count: usize) -> Vec<Key> {
        let state = lock(&self.state);
        let Some(Lane { turns, .. }) = state.lanes.get(&LaneId { cluster: cluster.into(), task: Task::Start }) else {
            return Vec::new();
        };
        turns.iter().flat_map(|keys| keys.iter().take(count.div_ceil(turns.len()))).take(count).cloned().collect()
    }

    /// Whether several resources have a pass, or wait for one.
    pub fn is_busy(&self) -> bool {
        lock(&self.state).slots.len() > 1
    }

    pub fn cancel_timer(&self, key: &Key) {
        lock(&self.state).set_timer(key, None);
    }

    /// The resources whose time has come, and when the next one's does.
    pub fn due(&self, now: Instant) -> (Vec<Key>, Option<Instant>) {
        let (mut state, mut due) = (lock(&self.state), Vec::new());
        while state.timers.first().is_some_and(|(at, _)| *at <= now)
            && let Some((_, key)) = state.timers.pop_first()
        {
            state.timer_of.remove(&key);
            due.push(key);
        }
        (due, state.timers.first().map(|(at, _)| *at))
    }
}
