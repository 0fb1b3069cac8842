//! How many runs may be starting at once. Nothing loads the API server as a backlog of them does, and
//! its watches are the first to fall behind, which delays every status and every new job.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::lock;

pub const MOST_STARTS: usize = 16;
const FEWEST_STARTS: usize = 2;
/// Beyond this lag, the number falls in proportion.
const HARMLESS_LAG: Duration = Duration::from_millis(25);
/// A lag counts for a while after it is gone, or the next rush of starts would bring it back.
const HALF_LIFE: Duration = Duration::from_millis(500);
/// Bounds the memory while a watch is broken.
const MOST_AWAITED: usize = 1024;

/// A write's reply and its watch event travel the same way, so the time between them is not the network's.
#[derive(Default)]
pub struct Pace(Mutex<Echoes>);

#[derive(Default)]
struct Echoes {
    /// The latest resourceVersion that a watch has delivered.
    heard: u64,
    /// Our later writes, with the times of their replies.
    awaited: VecDeque<(u64, Instant)>,
    /// The worst recent lag, and when it was seen.
    worst: Option<(Duration, Instant)>,
}

impl Echoes {
    fn lag(&self) -> Duration {
        let fading =
            |(lag, seen): (Duration, Instant)| lag.mul_f64(0.5_f64.powf(seen.elapsed().div_duration_f64(HALF_LIFE)));
        let current = self.awaited.front().map(|(_, replied)| replied.elapsed());
        current.max(self.worst.map(fading)).unwrap_or_default()
    }
}

impl Pace {
    pub fn written(&self, version: u64) {
        let mut echoes = lock(&self.0);
        if version > echoes.heard && echoes.awaited.len() < MOST_AWAITED {
            echoes.awaited.push_back((version, Instant::now()));
        }
    }

    pub fn heard(&self, version: u64) {
        let mut echoes = lock(&self.0);
        (echoes.heard, echoes.worst) = (echoes.heard.max(version), Some((echoes.lag(), Instant::now())));
        echoes.awaited.retain(|(awaited, _)| *awaited > version);
    }

    pub fn starts_at_once(&self) -> usize {
        let share = HARMLESS_LAG.div_duration_f64(lock(&self.0).lag().max(HARMLESS_LAG));
        ((MOST_STARTS as f64 * share) as usize).max(FEWEST_STARTS)
    }
}
