//! Follows one cluster with a fixed number of requests, however many applications it has: each
//! tick asks whether the ResourceManager is still active, what runs, and what has ended.

use std::convert::Infallible;
use std::mem::replace;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tracing::info;

use super::cluster::Cluster;
use super::surveyor::Surveyor;
use super::tracker::Coverage;
use super::{Operator, sweeper};
use crate::client::{Query, ResourceManager, find_active};
use crate::connect::Connection;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{ENDED_STATES, LIVE_STATES};
use crate::hadoop::survey::Survey;
use crate::hadoop::tags;
use crate::lifecycle::cluster::{Active, Health};

/// A finish time is stamped seconds before a list shows it.
const FINISH_MARGIN_MILLIS: i64 = 10_000;

/// The ACCEPTED backlog can be long, so the whole list is asked for only this often: the slower, the less.
const RESYNC_INTERVALS: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];

/// Ends that were held up by a failover all fall in its first ticks: masters sign off, and kills are carried out.
const CATCH_UP_TICKS: u32 = 4;
/// How often each of those ticks asks what has ended.
const CATCH_UP_LISTS: u32 = 4;

/// Between sessions that fail at once.
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

pub async fn run(operator: &Operator, cluster: &Cluster, connection: &Arc<Connection>) {
    let mut last_up: Option<Arc<Active>> = None;
    loop {
        let (started, known_epoch) = (Instant::now(), last_up.as_ref().map_or(0, |last| last.info.epoch));
        let message = match find_active(&connection.http, &connection.resource_managers, known_epoch).await {
            Ok(active) => {
                info!(cluster = cluster.name, epoch = active.info.epoch, "{} is active", active.address);
                let earlier =
                    last_up.as_ref().filter(|last| known_epoch != active.info.epoch && last.survey_trouble.is_none());
                let earlier = earlier.map(|last| last.survey.clone());
                let Err(fault) = Session { operator, cluster, connection, active: &active }.run(earlier).await;
                fault.at(&active.address)
            }
            Err(message) => message,
        };
        let since = match cluster.snapshot().state.health {
            Health::Down { since, .. } => since,
            Health::Connecting => operator.now(),
            Health::Up(active) => {
                last_up = Some(active);
                operator.now()
            }
        };
        cluster.report(connection, Health::Down { since, message });
        sleep_until(started + RECONNECT_PAUSE).await;
    }
}

/// The time with one ResourceManager in one epoch.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub operator: &'a Operator,
    pub cluster: &'a Cluster,
    pub connection: &'a Arc<Connection>,
    pub active: &'a ResourceManager,
}

/// A lower bound on the ResourceManager's clock. Only the rate of our own clock is trusted.
struct RemoteClock {
    millis: i64,
    at: Instant,
}

impl RemoteClock {
    fn reads_at_least(&self, at: Instant) -> i64 {
        self.millis.saturating_add(at.saturating_duration_since(self.at).as_millis() as i64)
    }
}

impl Session<'_> {
    pub fn tick(&self) -> Duration {
        self.connection.profile.spec.poll_interval().unsigned_abs()
    }

    /// The parts run side by side, so a slow list delays neither the others nor a failover.
    async fn run(self, before_failover: Option<Arc<Survey>>) -> Result<Infallible, Fault> {
        let caught_up_at = Instant::now() + self.tick() * before_failover.as_ref().map_or(0, |_| CATCH_UP_TICKS);
        let work = async {
            let mut surveyor = Surveyor::new(self, before_failover);
            // Nothing waits for the list of the backlog, which a new ResourceManager can take seconds over.
            let (health, running) = tokio::join!(surveyor.first_view(), self.list_live(Coverage::Running));
            running?;
            self.cluster.report(self.connection, health);
            // News that came while the cluster was out of view must not wait for the review of every resource.
            self.operator.wake_each(self.cluster.tracker.with_news());
            tokio::select! {
                result = self.follow_live() => result,
                never = surveyor.run() => match never {},
                never = sweeper::run(self) => match never {},
            }
        };
        tokio::select! {
            result = self.heartbeat() => result,
            result = self.follow_ended(caught_up_at) => result,
            result = work => result,
        }
    }

    async fn heartbeat(&self) -> Result<Infallible, Fault> {
        loop {
            sleep(self.tick()).await;
            self.active.confirm().await?;
        }
    }

    async fn follow_live(&self) -> Result<Infallible, Fault> {
        // The first list of the backlog lets the first ends go ahead of it.
        let (mut resync_at, mut pause) = (Instant::now() + self.tick() * CATCH_UP_TICKS, self.tick());
        loop {
            sleep(pause).await;
            let took = if self.cluster.tracker.take_unseen() || Instant::now() >= resync_at {
                let took = self.list_live(Coverage::AllLive).await?;
                resync_at = Instant::now() + (took * 50).clamp(RESYNC_INTERVALS[0], RESYNC_INTERVALS[1]).max(took * 5);
                took
            } else {
                self.list_live(Coverage::Running).await?
            };
            pause = pause_after(self.tick(), took, took);
        }
    }

    async fn list_live(&self, coverage: Coverage) -> Result<Duration, Fault> {
        let (asked_at, tags) = (Instant::now(), self.tags());
        let states = if coverage == Coverage::AllLive { LIVE_STATES } else { "RUNNING" };
        let is_news = |report: &_| self.cluster.tracker.sift(report, asked_at);
        let reports =
            self.active.applications_where(Query { states, tags: Some(&tags), ..Query::default() }, &is_news).await?;
        self.operator.wake_each(self.cluster.tracker.deliver(reports, coverage, asked_at));
        Ok(asked_at.elapsed())
    }

    /// What this misses drops out of the live lists, and is then asked for by id.
    async fn follow_ended(&self, caught_up_at: Instant) -> Result<Infallible, Fault> {
        let mut clock = RemoteClock { millis: self.active.info.epoch, at: Instant::now() };
        let (mut since, mut took_before) = (clock.millis, Duration::ZERO);
        loop {
            let (asked_at, tags) = (Instant::now(), self.tags());
            let finished_since = Some(since.saturating_sub(FINISH_MARGIN_MILLIS).max(1));
            let reports = self
                .active
                .applications(Query { states: ENDED_STATES, tags: Some(&tags), finished_since, ..Query::default() })
                .await?;
            let latest = reports.iter().map(|report| report.finished_time).max();
            if let Some(millis) = latest.filter(|latest| *latest > clock.reads_at_least(Instant::now())) {
                clock = RemoteClock { millis, at: Instant::now() };
            }
            since = clock.reads_at_least(asked_at);
            self.operator.wake_each(self.cluster.tracker.deliver(reports, Coverage::SomeEnded, asked_at));
            let interval = if asked_at < caught_up_at { self.tick() / CATCH_UP_LISTS } else { self.tick() };
            // One slow answer, as a new ResourceManager's first is, is no reason to learn of ends later.
            let took = asked_at.elapsed();
            sleep(pause_after(interval, took, replace(&mut took_before, took).min(took))).await;
        }
    }

    pub fn tags(&self) -> String {
        let mut installations = self.cluster.tracker.installations();
        installations.insert(self.connection.profile.spec.installation().to_owned());
        installations.iter().map(|id| tags::installation(id)).collect::<Vec<_>>().join(",")
    }
}

/// Keeps to the interval, but never has lists that take the `usual` time fill more than a third of it.
fn pause_after(interval: Duration, took: Duration, usual: Duration) -> Duration {
    interval.saturating_sub(took).max(usual * 2)
}
