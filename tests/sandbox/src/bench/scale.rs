//! What many live resources cost.

use std::thread;

use anyhow::Result;

use super::client::{Client, TICK, parked};
use super::failover;
use super::meter::{cpu_millis, memory_mib, names, now_millis};
use super::report::Report;
use super::report::Target::AtMost;
use crate::{Sandbox, Signal, progress};

pub fn measure(client: &Client, live: usize, report: &mut Report) -> Result<()> {
    client.submit(&names("few", 10), parked)?;
    report.add("ResourceManager requests per tick, 10 live", client.at_rest()?.0, AtMost(4.0));
    progress(format!("Submitting {live} jobs"));
    let (started, cpu_before) = (now_millis(), client.cpu_millis()?);
    client.submit(&names("many", live - 10), parked)?;
    report.add(format!("Submitting {live}, per second"), live as f64 * 1000.0 / (now_millis() - started), None);
    for (whose, millis) in
        ["the operator", "Kubernetes", "Hadoop"].iter().zip(client.cpu_millis_per_job(cpu_before, live)?)
    {
        report.add(format!("CPU ms for each of them, in {whose}"), millis, None);
    }
    at_rest(client, &format!("{live} live"), report)?;
    restart(client, &format!("{live} live"), report)?;
    failover::measure(client, &format!(", {live} live"), report)?;
    failover::measure_without_operator(client, report)
}

pub fn at_rest(client: &Client, with: &str, report: &mut Report) -> Result<()> {
    let pid = client.pid(Sandbox::REPLICA)?;
    // Under load YARN explains a wait late, and the operator learns of that at its next list of the backlog.
    crate::until("two quiet spells in a row", || {
        anyhow::ensure!(client.at_rest()?.1 == 0.0 && client.at_rest()?.1 == 0.0, "it is still writing");
        Ok(())
    })?;
    let (cpu_before, started) = (cpu_millis(pid)?, now_millis());
    let (requests, writes) = client.at_rest()?;
    report.add(format!("ResourceManager requests per tick, {with}"), requests, AtMost(4.0));
    report.add(format!("Kubernetes writes in 40 ticks, {with}"), writes, AtMost(0.0));
    report.add(
        format!("Percent of a core, {with}"),
        (cpu_millis(pid)? - cpu_before) * 100.0 / (now_millis() - started),
        None,
    );
    report.add(format!("Resident MiB, {with}"), client.resident_mib()?, AtMost(100.0));
    report.add(format!("Peak MiB, {with}"), memory_mib(pid, "VmHWM:")?, None);
    Ok(())
}

fn restart(client: &Client, with: &str, report: &mut Report) -> Result<()> {
    client.processes.end(Sandbox::REPLICA, Signal::TERM)?;
    let started = now_millis();
    client.operator().start(Sandbox::REPLICA, &[])?;
    report.add(format!("Restart with {with}, seconds until ready"), (now_millis() - started) / 1000.0, AtMost(10.0));
    thread::sleep(TICK * 40);
    let acts = client.metric("kubernetes_writes_total", "")? + client.metric("posts_total", "")?;
    report.add("Writes and submissions in the 40 ticks after it", acts, AtMost(0.0));
    report.add("Resident MiB after it", client.resident_mib()?, AtMost(100.0));
    Ok(())
}
