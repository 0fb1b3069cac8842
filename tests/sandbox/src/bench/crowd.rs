//! The real API server, and a stand-in for Hadoop.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use super::client::{Client, in_parallel, parked};
use super::meter::{names, percentile};
use super::report::Report;
use super::report::Target::AtMost;
use super::scale;
use super::stand_in::StandIn;
use crate::{Sandbox, progress, until};

const OURS: usize = 5000;
const THEIRS: usize = 50_000;

const SOAK_STEADY: usize = 1000;
const SOAK_BATCH: usize = 10;

/// About as much as a job in production has.
fn running(name: &str) -> Value {
    let mut spark = parked(name)["spark"].take();
    spark["arguments"] = json!(["--input", format!("hdfs:///data/{name}"), "--day", "2027-01-01"]);
    spark["driver"] = json!({"memory": "1g", "env": [{"name": "STAGE", "value": "production"}]});
    spark["executor"] = json!({"instances": 8, "memory": "2g", "cores": 2});
    spark["sparkConf"] = json!({
        "spark.sql.shuffle.partitions": 400, "spark.sql.adaptive.enabled": true, "spark.speculation": true,
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer", "spark.sql.session.timeZone": "UTC",
    });
    json!({"queue": "etl", "spark": spark, "ttlSecondsAfterFinished": 30})
}

fn with_stand_in(
    sandbox: &Sandbox,
    others: usize,
    measure: impl FnOnce(&Client, &StandIn) -> Result<()>,
) -> Result<()> {
    let yarn = StandIn::start(others)?;
    let mut cluster = sandbox.cluster("default");
    cluster["spec"]["configMapName"] = Value::Null;
    for field in ["resourceManagers", "webhdfs"] {
        cluster["spec"][field] = json!([yarn.server.url]);
    }
    sandbox.start_api_server()?;
    sandbox.start_operator_on(&cluster)?;
    measure(&Client(sandbox), &yarn)?;
    sandbox.stop()
}

fn start(client: &Client, jobs: &[String]) -> Result<()> {
    let before = client.count("Running")?;
    in_parallel(jobs, |name| client.apply(name, running(name)))?;
    client.await_count("Running", before + jobs.len())
}

pub fn among_others(sandbox: &Sandbox, report: &mut Report) -> Result<()> {
    with_stand_in(sandbox, THEIRS, |client, yarn| {
        let (ending, with) = (names("ending", 100), format!("{OURS} running among {THEIRS}"));
        progress(format!("Starting {OURS} jobs"));
        start(client, &[names("ours", OURS - ending.len()), ending.clone()].concat())?;
        scale::at_rest(client, &with, report)?;
        let ids = ending.iter().map(|name| client.id_of(name)).collect::<Result<Vec<_>>>()?;
        let shown = client.watch_ends("ending", "Succeeded", ids.len(), || {
            for id in &ids {
                yarn.finish(id);
                thread::sleep(Duration::from_millis(25));
            }
            Ok(())
        })?;
        let lags = shown.iter().map(|(id, shown)| shown.at - yarn.finished_time(id)).collect();
        report.add(
            format!("From an end to its status, {with}, 99th percentile ms"),
            percentile(lags, 99),
            AtMost(750.0),
        );
        Ok(())
    })
}

/// Beside some that stay, a batch of jobs starts each second, succeeds, and is deleted by its TTL.
pub fn soak(sandbox: &Sandbox, minutes: usize, report: &mut Report) -> Result<()> {
    with_stand_in(sandbox, 0, |client, yarn| {
        start(client, &names("steady", SOAK_STEADY))?;
        let (started, mut samples) = (Instant::now(), Vec::new());
        for second in 0..minutes as u64 * 60 {
            let jobs = names(&format!("passing{second}"), SOAK_BATCH);
            jobs.iter().try_for_each(|name| client.apply(name, running(name)))?;
            thread::sleep((started + Duration::from_secs(second + 1)).saturating_duration_since(Instant::now()));
            for name in &jobs {
                yarn.finish(&until("its application", || client.id_of(name).and_then(|id| yarn.has(id)))?);
            }
            samples.push(client.resident_mib()?);
        }
        // The first sixth is for the caches and the allocator to settle.
        let sixths: Vec<_> = samples.chunks(minutes * 10).map(|sixth| percentile(sixth.to_vec(), 50)).collect();
        let soak = format!("Soak of {minutes} minutes and {} jobs", samples.len() * SOAK_BATCH);
        report.add(format!("{soak}: median resident MiB in its second sixth"), sixths[1], None);
        report.add("The same in its last sixth", sixths[5], AtMost(sixths[1] * 1.05));
        Ok(())
    })
}
