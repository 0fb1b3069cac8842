//! `cargo sandbox bench`. `docs/performance.md` has the method.

mod baselines;
mod chart;
mod client;
mod crowd;
mod failover;
mod kinds;
mod meter;
mod plugin;
mod report;
mod scale;
mod stand_in;
mod submission;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::json;

use crate::{Build, Processes, Sandbox, Topology};
use client::Client;
use report::Report;

const CLUSTER_WARM_UP: usize = 200;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// One job and a burst, beside spark-submit and a warm JVM; status lag, kills and failover.
    Submission,
    /// Many live resources: memory, requests, writes and a restart.
    Scale,
    /// Each kind of job, and many schedules at once.
    Kinds,
    /// Jobs on a Kerberized cluster.
    Kerberos,
    /// Each command of `kubectl yarn`, with a Spark home and a log of 1 GB.
    Plugin,
    /// Many running applications among other people's, on a stand-in ResourceManager.
    Crowd,
    /// Memory under jobs that come and go, on a stand-in ResourceManager.
    Soak,
}

#[derive(Args)]
pub struct Options {
    /// What to measure.
    #[arg(value_enum, default_values = ["submission", "scale"])]
    parts: Vec<Part>,
    /// How many jobs to submit at once.
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u16).range(1..))]
    burst: u16,
    /// How many resources are live in the part `scale`.
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u16).range(10..))]
    live: u16,
    /// How long the part `soak` lasts.
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(6..))]
    minutes: u16,
    /// Print JSON in place of the table.
    #[arg(long)]
    json: bool,
    /// Also draw the submitters of the part `submission` in this file.
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
}

pub fn run(processes: &Processes, options: &Options) -> Result<()> {
    anyhow::ensure!(
        options.chart.is_none() || options.parts.contains(&Part::Submission),
        "--chart needs the part submission"
    );
    let open = |kerberos| Sandbox::new(processes, &Topology { kerberos, ..Topology::default() });
    open(false)?.operator().build(Build::Release)?;
    let mut report = Report::default();
    for part in &options.parts {
        let sandbox = open(*part == Part::Kerberos)?;
        let burst = options.burst.into();
        match part {
            Part::Submission => {
                let cold = on_new_cluster(&sandbox, || baselines::spark_submit(&sandbox))?;
                let warm = on_new_cluster(&sandbox, || baselines::warm_jvm(&sandbox, burst))?;
                let own =
                    with_operator(&sandbox, |client| submission::measure(client, burst, [&cold, &warm], &mut report))?;
                if let Some(path) = &options.chart {
                    std::fs::write(path, chart::draw(&[cold, warm, own]))?;
                }
            }
            Part::Scale => with_operator(&sandbox, |client| scale::measure(client, options.live.into(), &mut report))?,
            Part::Kinds => with_operator(&sandbox, |client| kinds::measure(client, &mut report))?,
            Part::Kerberos => with_operator(&sandbox, |client| kinds::measure_kerberos(client, &mut report))?,
            Part::Plugin => with_operator(&sandbox, |client| plugin::measure(client, &mut report))?,
            Part::Crowd => crowd::among_others(&sandbox, &mut report)?,
            Part::Soak => crowd::soak(&sandbox, options.minutes.into(), &mut report)?,
        }
    }
    println!("{}", if options.json { format!("{:#}", json!(report.rows)) } else { report.table() });
    Ok(())
}

/// A ResourceManager slows as its backlog grows, so nothing is timed on one that has been used.
fn on_new_cluster<T>(sandbox: &Sandbox, measure: impl FnOnce() -> Result<T>) -> Result<T> {
    let hadoop = &sandbox.hadoop;
    sandbox.start_hadoop(false)?;
    for _ in 0..CLUSTER_WARM_UP {
        hadoop.kill_application(&hadoop.submit_bare(json!({"am-container-node-label-expression": "nowhere"}))?)?;
    }
    let result = measure()?;
    sandbox.stop().map(|()| result)
}

fn with_operator<T>(sandbox: &Sandbox, measure: impl FnOnce(&Client) -> Result<T>) -> Result<T> {
    on_new_cluster(sandbox, || {
        sandbox.start_kubernetes()?;
        measure(&Client(sandbox))
    })
}
