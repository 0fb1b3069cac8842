//! How soon a status is fresh after a failover, and how much of that time is the ResourceManager's own.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::client::{Client, parked};
use super::meter::{names, now_millis, percentile};
use super::report::Report;
use super::report::Target::AtMost;
use crate::{PATIENCE, Sandbox, Signal};

const FAILOVERS: usize = 5;
const FIRST_MOMENTS: Duration = Duration::from_secs(2);
const PROBE_INTERVAL: Duration = Duration::from_millis(20);

pub fn measure(client: &Client, with: &str, report: &mut Report) -> Result<()> {
    let (mut statuses, mut kills) = (Vec::new(), Vec::new());
    for set in (0..FAILOVERS).map(|round| format!("failover{round}")) {
        let (id, mut times) = (park_one(client, &set)?, [0.0; 2]);
        let shown = client.watch_ends(&set, "Killed", 1, || {
            times = fail_over_and_end(client, &id)?;
            Ok(())
        })?;
        let [active_at, ended_at] = times;
        statuses.push(shown[&id].at - active_at);
        kills.push(ended_at - active_at);
        client.hadoop.restore()?;
    }
    let measure = format!("From a new active ResourceManager to fresh status{with}, median ms");
    report.add(measure, percentile(statuses.clone(), 50), AtMost(1000.0));
    report.add(format!("The slowest of those {FAILOVERS}"), percentile(statuses, 100), AtMost(1000.0));
    report.add("Until that ResourceManager has carried out the timed kill, median ms", percentile(kills, 50), None);
    Ok(())
}

/// The floor. It leaves the operator stopped.
pub fn measure_without_operator(client: &Client, report: &mut Report) -> Result<()> {
    let id = park_one(client, "unwatched")?;
    client.processes.end(Sandbox::REPLICA, Signal::TERM)?;
    let [active_at, ended_at] = fail_over_and_end(client, &id)?;
    report.add("The same once, with the operator stopped", ended_at - active_at, None);
    let (started, mut answers) = (Instant::now(), Vec::new());
    while started.elapsed() < FIRST_MOMENTS {
        let asked_at = now_millis();
        client.hadoop.application(&id)?;
        answers.push(now_millis() - asked_at);
        thread::sleep(PROBE_INTERVAL);
    }
    report.add("Its slowest answer in the next 2 s, ms", percentile(answers, 100), None);
    Ok(())
}

fn park_one(client: &Client, set: &str) -> Result<String> {
    let jobs = names(set, 1);
    client.submit(&jobs, parked)?;
    client.id_of(&jobs[0])
}

/// Ends the application as soon as the other ResourceManager is active. Returns the times of both.
fn fail_over_and_end(client: &Client, id: &str) -> Result<[f64; 2]> {
    let hadoop = &client.hadoop;
    let other = if hadoop.kill_active()? == "rm1" { "rm2" } else { "rm1" };
    let active_at = time_when("the other to be active", || Ok(hadoop.role(other).is_ok_and(|role| role == "ACTIVE")))?;
    hadoop.kill_application(id)?;
    Ok([active_at, time_when("the kill", || Ok(hadoop.application(id)?["state"] == "KILLED"))?])
}

/// Asks more often than `until` does, since the moment is what is measured.
fn time_when(what: &str, holds: impl Fn() -> Result<bool>) -> Result<f64> {
    let started = Instant::now();
    while !holds()? {
        anyhow::ensure!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(PROBE_INTERVAL);
    }
    Ok(now_millis())
}
