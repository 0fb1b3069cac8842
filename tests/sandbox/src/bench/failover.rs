//! How soon a status is fresh after a failover, and how much of that time is the ResourceManager's own.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use reqwest::Method;

use super::client::Client;
use super::meter::{cpu_millis, now_millis};
use super::report::Report;
use super::report::Target::AtMost;
use crate::{PATIENCE, Sandbox, Signal, TENANT};

pub fn measure(client: &Client, job: &str, with: &str, report: &mut Report) -> Result<()> {
    let (id, pid, mut times) = (client.id_of(job)?, client.pid(Sandbox::REPLICA)?, [0.0; 2]);
    let cpu_before = cpu_millis(pid)?;
    let shown = client.watch_ends(job.split('-').next().unwrap_or(job), "Killed", 1, || {
        times = fail_over_and_end(client, &id)?;
        Ok(())
    })?;
    let [active_at, ended_at] = times;
    report.add(
        format!("From a new active ResourceManager to fresh status{with}, ms"),
        shown[&id].at - active_at,
        AtMost(1000.0),
    );
    report.add("The operator's CPU ms from the crash until then", cpu_millis(pid)? - cpu_before, None);
    report.add("Until that ResourceManager has carried out the kill that is timed, ms", ended_at - active_at, None);
    Ok(())
}

/// The floor. It leaves the operator stopped.
pub fn measure_without_operator(client: &Client, job: &str, report: &mut Report) -> Result<()> {
    client.processes.end(Sandbox::REPLICA, Signal::TERM)?;
    client.hadoop.restore()?;
    let [active_at, ended_at] = fail_over_and_end(client, &client.id_of(job)?)?;
    report.add("The same in a second failover, with the operator stopped", ended_at - active_at, None);
    Ok(())
}

/// Ends the application as soon as the other ResourceManager is active. Returns the times of both.
fn fail_over_and_end(client: &Client, id: &str) -> Result<[f64; 2]> {
    let hadoop = &client.hadoop;
    let other = if hadoop.kill_active()? == "rm1" { "rm2" } else { "rm1" };
    let url = format!("{}/ws/v1/cluster/info", hadoop.web_address(other)?);
    let is_active = || anyhow::Ok(hadoop.call(Method::GET, &url, TENANT)?.send()?.text()?.contains("ACTIVE"));
    let active_at = time_when("the other to be active", || Ok(is_active().unwrap_or(false)))?;
    hadoop.kill_application(id)?;
    Ok([active_at, time_when("the kill", || Ok(hadoop.application(id)?["state"] == "KILLED"))?])
}

/// Asks more often than `until` does, since the moment is what is measured.
fn time_when(what: &str, holds: impl Fn() -> Result<bool>) -> Result<f64> {
    let started = Instant::now();
    while !holds()? {
        anyhow::ensure!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
    Ok(now_millis())
}
