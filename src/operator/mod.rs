//! The daemon.
//!
//! Watches fill the `store` and the `clusters`, and each cluster's `monitor` fills its `tracker`.
//! Either wakes a resource in the `queue`. A `pass` then asks the lifecycle what to do, saves
//! through the `writer`, and performs the `effects`. The `schedules` have a store, a queue and a
//! pass of their own, and a `worker` serves each queue.

mod admin;
mod batch;
mod cluster;
mod clusters;
mod effects;
mod events;
mod leader;
mod lean;
mod metrics;
mod monitor;
mod namespaces;
mod pace;
mod pass;
mod queue;
mod recent;
mod schedule_pass;
mod schedules;
mod store;
mod surveyor;
mod sweeper;
mod tracker;
mod watched;
mod watches;
mod worker;
mod writer;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context as _;
use clap::{ArgAction, Args};
use k8s_openapi::jiff::Timestamp;
use tokio::net::{TcpListener, lookup_host};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing::info;

use crate::api::{ScheduledYarnApplication, YarnApplication};
use crate::client::{Network, install_tls_provider};
use crate::connect::Dial;

/// How long a status that another replica wrote is left standing.
const DISAGREEMENT: std::time::Duration = std::time::Duration::from_secs(10);

#[derive(Args, Clone, Debug)]
pub struct Options {
    /// The namespace that holds the Lease and the clusters' ConfigMaps. By default, the current one.
    #[arg(long, value_name = "NS")]
    pub namespace: Option<String>,
    /// Where to serve /healthz, /readyz and /metrics.
    #[arg(long, value_name = "HOST:PORT", default_value = "0.0.0.0:8080")]
    pub admin_address: String,
    /// Work only while holding the Lease. Several replicas are safe without it, but wasteful.
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true")]
    pub leader_elect: bool,
    /// Handle YarnApplications and schedules only in these namespaces. By default, in all.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub watch_namespaces: Vec<String>,
}

/// All that the operator touches outside itself.
pub struct Surroundings {
    pub kubernetes: kube::Client,
    pub hadoop: Arc<Dial>,
    pub clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
}

pub struct Operator {
    options: Options,
    outside: Surroundings,
    /// This process's name in the Lease and in Events.
    identity: String,
    store: store::Store<YarnApplication>,
    schedules: schedules::Schedules,
    clusters: clusters::Clusters,
    namespaces: namespaces::Namespaces,
    queue: queue::Queue,
    pace: pace::Pace,
    events: events::Events,
    metrics: metrics::Metrics,
    /// How many watches have yet to finish their first list.
    unsynced: watch::Sender<usize>,
}

/// Runs until SIGTERM or SIGINT, or until the Lease is lost.
pub async fn run(options: Options) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    install_tls_provider();
    let hadoop: Arc<Dial> = Arc::new(|tls| Ok(Arc::new(Network::new(tls)?)));
    let mut config = kube::Config::infer().await.context("cannot find a Kubernetes cluster")?;
    // A retry can hold a call for minutes, and turns our own write into a conflict.
    config.default_retry = false;
    let addresses: Vec<SocketAddr> =
        lookup_host(&options.admin_address).await.context("--admin-address must be HOST:PORT")?.collect();
    let listener =
        TcpListener::bind(&*addresses).await.with_context(|| format!("cannot listen on {}", options.admin_address))?;

    let operator = Operator::new(
        options,
        Surroundings { kubernetes: config.try_into()?, hadoop, clock: Box::new(Timestamp::now) },
    );
    let shutdown = CancellationToken::new();
    tokio::spawn({
        let shutdown = shutdown.clone();
        async move {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            info!("shutting down");
            shutdown.cancel();
        }
    });
    tokio::select! {
        result = tokio::spawn(operator.clone().run(shutdown)) => result?,
        result = admin::serve(listener, operator) => result.context("the admin server stopped"),
    }
}

impl Operator {
    pub fn new(mut options: Options, outside: Surroundings) -> Arc<Self> {
        options.watch_namespaces.retain(|namespace| !namespace.is_empty());
        options.watch_namespaces.sort();
        options.watch_namespaces.dedup();
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "yarn-operator".to_owned());
        Arc::new(Self {
            identity: format!("{host}_{:x}-{:x}", std::process::id(), (outside.clock)().subsec_nanosecond()),
            unsynced: watch::Sender::new(watches::count(&options)),
            options,
            outside,
            store: store::Store::default(),
            schedules: schedules::Schedules::default(),
            clusters: clusters::Clusters::default(),
            namespaces: namespaces::Namespaces::default(),
            queue: queue::Queue::default(),
            pace: pace::Pace::default(),
            events: events::Events::default(),
            metrics: metrics::Metrics::default(),
        })
    }

    /// A standby keeps its caches warm, so that it can take over at once.
    pub async fn run(self: Arc<Self>, shutdown: CancellationToken) -> anyhow::Result<()> {
        let _watches = watches::start(&self);
        let mut unsynced = self.unsynced.subscribe();
        if shutdown.run_until_cancelled(unsynced.wait_for(|left| *left == 0)).await.is_none() {
            return Ok(());
        }
        if self.options.leader_elect {
            leader::while_leading(&self, &shutdown, self.lead(&shutdown)).await
        } else {
            self.lead(&shutdown).await;
            Ok(())
        }
    }

    async fn lead(self: &Arc<Self>, shutdown: &CancellationToken) {
        info!(identity = self.identity, "leading");
        self.metrics.leader.set(1);
        self.queue.open();
        self.wake_where(|_| true);
        self.schedules.open();
        let passes = futures::future::join(
            worker::work::<YarnApplication>(self, shutdown),
            worker::work::<ScheduledYarnApplication>(self, shutdown),
        );
        tokio::select! {
            _ = passes => {}
            () = clusters::supervise(self) => {}
            () = events::publish(self) => {}
        }
    }

    fn namespace(&self) -> &str {
        self.options.namespace.as_deref().unwrap_or(self.outside.kubernetes.default_namespace())
    }

    /// In whole microseconds, as a status stores it.
    fn now(&self) -> Timestamp {
        let now = (self.outside.clock)();
        Timestamp::from_microsecond(now.as_microsecond()).unwrap_or(now)
    }
}

/// No lock here guards an invariant that a panic could leave half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
