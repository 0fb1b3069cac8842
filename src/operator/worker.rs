//! Runs a pass for each resource that a queue hands out.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use tracing::error;

use super::Operator;
use super::pace::MOST_STARTS;
use super::queue::{LaneId, Queue};
use super::store::Key;

/// After a call that failed.
pub const RETRY: Duration = Duration::from_secs(1);

/// After a write that was refused, which takes a person to mend.
pub const RETRY_REFUSED: Duration = Duration::from_secs(60);

/// After a conflict, once the resource has been read again.
pub const RETRY_CONFLICT: Duration = Duration::from_millis(10);

/// Lets a post follow its save, which spares the next leader a proof.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(700);

/// Nothing announces that the pace allows more starts again.
const PACE_RECHECK: Duration = Duration::from_millis(100);

/// Most reviews wait for nothing, so thousands in a row would fill the one thread just when news is due.
const BEFORE_REVIEW: Duration = Duration::from_millis(1);

/// Stands in for a timer that is further off than a clock can say.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

/// How a pass ended.
#[derive(Default)]
pub struct Passed {
    pub version_seen: u64,
    /// When to look again.
    pub delay: Option<Duration>,
}

/// A kind of resource that has passes.
pub trait Work: 'static {
    fn queue(operator: &Operator) -> &Queue;
    fn wake(operator: &Operator, key: Key);
    /// For a timer.
    fn review(operator: &Operator, key: Key) {
        Self::wake(operator, key);
    }
    fn pass(operator: &Operator, key: &Key) -> impl Future<Output = Passed> + Send;
}

pub async fn work<W: Work>(operator: &Arc<Operator>, shutdown: &CancellationToken) {
    let (queue, mut passes) = (W::queue(operator), JoinSet::new());
    while !shutdown.is_cancelled() {
        let (due, next_timer) = queue.due(Instant::now());
        due.into_iter().for_each(|key| W::review(operator, key));
        let starts_at_once = operator.pace.starts_at_once();
        while let Some((key, lane)) = queue.take(starts_at_once) {
            passes.spawn(run::<W>(operator.clone(), key, lane));
        }
        tokio::select! {
            () = queue.changed.notified() => {}
            () = sleep_until(next_timer.unwrap_or(Instant::now() + LONGEST_SLEEP)) => {}
            () = sleep(PACE_RECHECK), if starts_at_once < MOST_STARTS => {}
            Some(_) = passes.join_next() => {}
            () = shutdown.cancelled() => {}
        }
    }
    let _ = timeout(SHUTDOWN_GRACE, passes.join_all()).await;
}

async fn run<W: Work>(operator: Arc<Operator>, key: Key, lane: LaneId) {
    if lane.is_for_reviews() {
        sleep(BEFORE_REVIEW).await;
    }
    let passed = AssertUnwindSafe(W::pass(&operator, &key)).catch_unwind().await.unwrap_or_else(|_| {
        error!(resource = %key, "a pass panicked");
        Passed { version_seen: u64::MAX, delay: Some(RETRY * 30) }
    });
    let wake_at = passed.delay.map(|delay| Instant::now() + delay.min(LONGEST_SLEEP));
    if W::queue(&operator).finish(&key, &lane, passed.version_seen, wake_at) {
        W::wake(&operator, key);
    }
}

impl Operator {
    pub(super) fn time_until(&self, time: Timestamp) -> Duration {
        time.duration_since(self.now()).try_into().unwrap_or_default()
    }
}
