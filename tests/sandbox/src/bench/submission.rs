//! The operator beside the other submitters, and how soon it shows an end or makes one.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use super::client::{Client, TICK, collection, in_parallel, parked};
use super::failover;
use super::meter::{self, Submitter, names, now_millis, percentile};
use super::report::Report;
use super::report::Target::{AtLeast, AtMost};
use crate::{API, Sandbox, TENANT};

const ENDS: usize = 100;
const KILLS: usize = 1000;

pub fn measure(client: &Client, burst: usize, [cold, warm]: [&Submitter; 2], report: &mut Report) -> Result<Submitter> {
    report.add("Resident MiB, idle", client.resident_mib()?, AtMost(20.0));
    admit_another_namespace(client)?;
    let files = || Ok::<_, anyhow::Error>(client.hadoop.walk("/user")?.len() as f64);
    let (mut daemons, mut writes, mut new_files) = ([0.0; 3], 0.0, 0.0);
    let mut files_before = 0.0;
    let own = meter::resident("yarn-operator", client.pid(Sandbox::REPLICA)?, &client.hadoop, burst, &mut |jobs| {
        if jobs[0] != "burst-0" {
            client.submit(jobs, parked)?;
            files_before = files()?;
            return Ok(());
        }
        let (cpu_before, writes_before) = (client.cpu_millis()?, client.metric("kubernetes_writes_total", "")?);
        client.submit(jobs, parked)?;
        daemons = client.cpu_millis_per_job(cpu_before, burst)?;
        (writes, new_files) = (client.metric("kubernetes_writes_total", "")? - writes_before, files()? - files_before);
        Ok(())
    })?;

    let [own_rate, warm_rate] = [&own, warm].map(|one| one.per_second.unwrap_or_default());
    for one in [cold, warm] {
        report.add(format!("One job, median ms: {}", one.name), one.median_millis, None);
    }
    report.add(
        "One job, median ms",
        own.median_millis,
        AtMost((cold.median_millis / 100.0).min(warm.median_millis / 2.0)),
    );
    report.add(format!("Burst of {burst}, per second: {}", warm.name), warm_rate, None);
    report.add(format!("Burst of {burst}, per second"), own_rate, AtLeast(warm_rate * 2.0));
    report.add(format!("CPU ms per job: {}", warm.name), warm.cpu_millis_per_job, None);
    report.add("CPU ms per job", own.cpu_millis_per_job, AtMost(warm.cpu_millis_per_job / 20.0));
    report.add("CPU ms per job, meanwhile in Kubernetes", daemons[1], None);
    report.add("CPU ms per job, meanwhile in Hadoop", daemons[2], None);
    report.add("Kubernetes writes per job", writes / burst as f64, AtMost(3.0));
    report.add("Files written to HDFS by the burst", new_files, AtMost(0.0));

    status_lag(client, "calm", "From an end to its status, 99th percentile ms", report, || Ok(()))?;
    let mut others_job = 0.0;
    status_lag(client, "busy", "The same during a burst", report, || {
        thread::scope(|scope| {
            let burst = scope
                .spawn(|| in_parallel(&names("beside", burst), |name| client.create("default", name, parked(name))));
            others_job = from_another_namespace(client)?;
            burst.join().expect("the burst does not panic")
        })
    })?;

    report.add("Another namespace's job during that burst, median ms", others_job, None);
    kills(client, report)?;
    failover::measure(client, "", report)?;
    Ok(own)
}

/// Ends jobs on YARN, spread over several ticks, while `meanwhile` runs.
fn status_lag(
    client: &Client,
    set: &str,
    measure: &str,
    report: &mut Report,
    meanwhile: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    let jobs = names(set, ENDS);
    client.submit(&jobs, parked)?;
    let ids = jobs.iter().map(|name| client.id_of(name)).collect::<Result<Vec<_>>>()?;
    let end = |id: &String| client.hadoop.kill_application(id).map(|()| thread::sleep(Duration::from_millis(25)));
    let shown = client.watch_ends(set, "Killed", ENDS, || {
        thread::scope(|scope| {
            let other = scope.spawn(meanwhile);
            ids.iter().try_for_each(end).and(other.join().expect("it does not panic"))
        })
    })?;
    let (mut whole, mut in_kubernetes) = (Vec::new(), Vec::new());
    for (id, shown) in &shown {
        whole.push(shown.at - client.hadoop.application(id)?["finishedTime"].as_f64().context("no time")?);
        in_kubernetes.push(shown.at - shown.learnt);
    }
    report.add(measure, percentile(whole, 99), AtMost((TICK + Duration::from_millis(250)).as_secs_f64() * 1000.0));
    report.add(
        "Its part from the operator's decision until a watch shows it, 99th percentile ms",
        percentile(in_kubernetes, 99),
        None,
    );
    Ok(())
}

fn from_another_namespace(client: &Client) -> Result<f64> {
    let mut times = Vec::new();
    for name in names("other", 9) {
        thread::sleep(Duration::from_millis(300));
        times.push((now_millis(), client.create("other", &name, parked(&name)).map(|()| name)?));
    }
    let wait = |(created, name): &(f64, String)| {
        let tag = format!("yarn-operator:default:other/{name}");
        crate::until(name, || {
            let found = client.hadoop.applications(&[("applicationTags", &tag)])?;
            Ok(found.first().and_then(|one| one["startedTime"].as_f64()).context("YARN does not have it")? - created)
        })
    };
    Ok(percentile(times.iter().map(wait).collect::<Result<_>>()?, 50))
}

fn admit_another_namespace(client: &Client) -> Result<()> {
    client.kubernetes.create("/api/v1/namespaces", &json!({"metadata": {"name": "other"}}))?;
    let tenants = json!({"spec": {"tenants": [{"namespaces": ["default", "other"], "user": TENANT}]}});
    client.kubernetes.patch(&format!("{API}/yarnclusters/default"), &tenants).map(drop)
}

fn kills(client: &Client, report: &mut Report) -> Result<()> {
    crate::until("the burst", || {
        anyhow::ensure!(client.count("Accepted")? + client.count("Killed")? == client.count("")?);
        Ok(())
    })?;
    let (jobs, before) = (names("doomed", KILLS), client.count("")?);
    let submitted = meter::rate_of(&jobs, &client.hadoop, &mut |jobs| client.submit(jobs, parked))?;
    let started = now_millis();
    in_parallel(&jobs, |name| client.kubernetes.delete(&format!("{}/{name}", collection("default"))))?;
    client.await_count("", before)?;
    let gone = now_millis();
    let ended = client.hadoop.applications(&[("states", "KILLED")])?;
    let last = ended.iter().filter_map(|application| application["finishedTime"].as_f64()).fold(0.0, f64::max);
    report.add(format!("Submitting {KILLS}, per second"), submitted, None);
    report.add(
        "Killing them by deleting them, per second",
        KILLS as f64 * 1000.0 / (last - started),
        AtLeast(submitted),
    );
    report.add("The same, until the resources are gone", KILLS as f64 * 1000.0 / (gone - started), None);
    Ok(())
}
