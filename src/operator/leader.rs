//! Leader election on a Lease. It only saves work: safety rests on the checks in `writer`.
//! Expiry is measured on this process's own clock, from the last change that it saw.

use std::time::Duration;

use anyhow::bail;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::PostParams;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::Operator;

const NAME: &str = "yarn-operator";
const DURATION_SECONDS: i32 = 15;
const RENEW_INTERVAL: Duration = Duration::from_secs(2);
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const CALL_DEADLINE: Duration = Duration::from_secs(3);

/// The Lease as this process should write it, or `None` while another's claim holds.
fn claim(current: LeaseSpec, me: &str, unchanged_for: Duration, now: Timestamp) -> Option<LeaseSpec> {
    let holder = current.holder_identity.as_deref().unwrap_or_default();
    let lasts = Duration::from_secs(current.lease_duration_seconds.unwrap_or(DURATION_SECONDS).unsigned_abs().into());
    let renewed = LeaseSpec {
        renew_time: Some(MicroTime(now)),
        lease_duration_seconds: Some(DURATION_SECONDS),
        ..current.clone()
    };
    if holder == me {
        return Some(renewed);
    }
    (holder.is_empty() || unchanged_for >= lasts).then(|| LeaseSpec {
        holder_identity: Some(me.to_owned()),
        acquire_time: Some(MicroTime(now)),
        lease_transitions: Some(current.lease_transitions.map_or(0, |count| count.saturating_add(1))),
        ..renewed
    })
}

struct Candidate<'a> {
    operator: &'a Operator,
    api: Api<Lease>,
    /// The last resourceVersion seen, and when it was first seen.
    seen: (Option<String>, Instant),
}

/// Does `work`, which must end at `shutdown`, while holding the Lease, and then releases it.
pub async fn while_leading(
    operator: &Operator,
    shutdown: &CancellationToken,
    work: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let api = Api::namespaced(operator.outside.kubernetes.clone(), operator.namespace());
    let mut candidate = Candidate { operator, api, seen: (None, Instant::now()) };
    info!("waiting for Lease {}/{NAME}", operator.namespace());
    if shutdown.run_until_cancelled(candidate.acquire()).await.is_some() {
        tokio::select! {
            () = work => {}
            () = candidate.keep() => bail!("lost Lease {}/{NAME}", operator.namespace()),
        }
    }
    if !matches!(timeout(CALL_DEADLINE, candidate.release()).await, Ok(Ok(()))) {
        warn!("cannot release the Lease; it expires within {DURATION_SECONDS} s");
    }
    Ok(())
}

impl Candidate<'_> {
    async fn acquire(&mut self) {
        while self.attempt().await != Some(true) {
            sleep(POLL_INTERVAL).await;
        }
    }

    /// Returns once the Lease is another's, or has not been renewed in time.
    async fn keep(&mut self) {
        let mut renewed = Instant::now();
        loop {
            sleep(RENEW_INTERVAL).await;
            let started = Instant::now();
            match timeout_at(renewed + RENEW_DEADLINE, self.attempt()).await {
                Ok(Some(true)) => renewed = started,
                Ok(None) if started < renewed + RENEW_DEADLINE => {}
                _ => return,
            }
        }
    }

    /// Whether this process holds the Lease; `None` if that is not known.
    async fn attempt(&mut self) -> Option<bool> {
        match timeout(CALL_DEADLINE, self.write()).await.ok()? {
            Ok(is_held) => Some(is_held),
            Err(kube::Error::Api(status)) if status.code == 409 => None,
            Err(error) => {
                warn!("cannot use the Lease: {error}");
                None
            }
        }
    }

    async fn write(&mut self) -> kube::Result<bool> {
        let blank =
            || Lease { metadata: ObjectMeta { name: Some(NAME.to_owned()), ..ObjectMeta::default() }, spec: None };
        let mut lease = self.api.get_opt(NAME).await?.unwrap_or_else(blank);
        if lease.metadata.resource_version != self.seen.0 {
            self.seen = (lease.metadata.resource_version.clone(), Instant::now());
        }
        lease.spec =
            claim(lease.spec.unwrap_or_default(), &self.operator.identity, self.seen.1.elapsed(), self.operator.now());
        match (&lease.spec, &lease.metadata.resource_version) {
            (None, _) => Ok(false),
            (_, None) => self.api.create(&PostParams::default(), &lease).await.map(|_| true),
            (_, Some(_)) => self.api.replace(NAME, &PostParams::default(), &lease).await.map(|_| true),
        }
    }

    async fn release(&self) -> kube::Result<()> {
        // A renewal that was cut short may still land between the read and the write.
        loop {
            let Some(mut lease) = self.api.get_opt(NAME).await? else { return Ok(()) };
            let holder = lease.spec.as_mut().and_then(|spec| spec.holder_identity.take());
            if holder.as_ref() != Some(&self.operator.identity) {
                return Ok(());
            }
            match self.api.replace(NAME, &PostParams::default(), &lease).await {
                Err(kube::Error::Api(status)) if status.code == 409 => {}
                result => return result.map(drop),
            }
        }
    }
}
