//! Whether an unknown id was never received, or may have run and been forgotten.

use crate::hadoop::settings::Retention;

/// Read from one epoch of one ResourceManager, after it was seen not to have the job.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub epoch: i64,
    /// Whether an application that had ended before the id was taken is still there.
    pub witness_remains: bool,
    /// How many ended applications it holds, if they were counted.
    pub ended: Option<i64>,
    pub retention: Retention,
}

impl Evidence {
    /// YARN forgets in order of completion, or after a recovery in order of id, so the witness
    /// goes first either way. And it forgets nothing until it is full.
    pub fn shows_nothing_forgotten_since(&self, epoch: i64) -> bool {
        let Retention { in_memory, in_store, lists_filtered } = self.retention;
        let limit = if self.epoch == epoch { Some(in_memory) } else { in_store };
        // A list is not a snapshot: under churn it can come out a little short.
        let has_room = self.ended.zip(limit).is_some_and(|(ended, limit)| ended < limit - limit / 10);
        self.epoch >= epoch && (self.witness_remains || (has_room && !lists_filtered))
    }
}
