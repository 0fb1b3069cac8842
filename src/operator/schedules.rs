//! Every ScheduledYarnApplication, with an index of its children, and what wakes either.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use super::queue::{LaneId, Queue};
use super::store::{Key, Origin, Store, version};
use super::{Operator, lock};
use crate::api::{ScheduledYarnApplication, YarnApplication};
use crate::lifecycle::schedule::owner;

#[derive(Default)]
pub struct Schedules {
    pub store: Store<ScheduledYarnApplication>,
    pub queue: Queue,
    /// By the schedule that they name as their owner, which may not exist.
    children: Mutex<HashMap<Key, BTreeSet<Key>>>,
}

impl Schedules {
    pub fn open(&self) {
        self.queue.open();
        self.store.all().iter().for_each(|schedule| self.wake(Key::of(&**schedule)));
    }

    pub fn wake(&self, key: Key) {
        if self.store.get(&key).is_some() {
            self.queue.wake(key, LaneId::default(), None);
        }
    }

    pub fn owner_of(&self, app: &YarnApplication) -> Option<Arc<ScheduledYarnApplication>> {
        self.store.get(&owner_key(app)?)
    }

    pub fn child_changed(&self, key: &Key, old: Option<&YarnApplication>, new: Option<&YarnApplication>) {
        let (was, is) = (old.and_then(owner_key), new.and_then(owner_key));
        if was != is {
            let mut children = lock(&self.children);
            if let Some(was) = &was
                && let Some(siblings) = children.get_mut(was)
                && siblings.remove(key)
                && siblings.is_empty()
            {
                children.remove(was);
            }
            if let Some(is) = &is {
                children.entry(is.clone()).or_default().insert(key.clone());
            }
        }
        was.into_iter().chain(is).for_each(|schedule| self.wake(schedule));
    }
}

fn owner_key(app: &YarnApplication) -> Option<Key> {
    owner(app).map(|owner| Key::of(app).sibling(&owner.name))
}

impl Operator {
    pub(super) fn children_of(&self, schedule: &Key) -> Vec<Arc<YarnApplication>> {
        let keys = lock(&self.schedules.children).get(schedule).cloned().unwrap_or_default();
        keys.iter().filter_map(|key| self.store.get(key)).collect()
    }

    /// Returns the copy as it is kept.
    pub(super) fn put_schedule(
        &self,
        schedule: ScheduledYarnApplication,
        origin: Origin,
    ) -> Arc<ScheduledYarnApplication> {
        let (key, put) = (Key::of(&schedule), self.schedules.store.put(schedule, origin));
        if put.is_news {
            self.wake_relisted(&key, put.old.as_deref(), Some(&put.new));
            self.schedules.queue.wake(
                key,
                LaneId::default(),
                matches!(origin, Origin::Watch | Origin::Reply).then(|| version(&*put.new)),
            );
        }
        put.new
    }

    pub(super) fn remove_schedule(&self, key: &Key) {
        self.wake_relisted(key, self.schedules.store.remove(key).as_deref(), None);
        self.schedules.queue.cancel_timer(key);
    }

    /// A child waits to enter `status.active` before it starts, and to leave it before it expires.
    fn wake_relisted(&self, key: &Key, old: Option<&ScheduledYarnApplication>, new: Option<&ScheduledYarnApplication>) {
        let [old, new]: [BTreeSet<_>; 2] = [old, new]
            .map(|schedule| schedule.iter().flat_map(|own| &own.status).flat_map(|own| &own.active).collect());
        self.wake_each(old.symmetric_difference(&new).map(|run| key.sibling(&run.name)));
    }
}
