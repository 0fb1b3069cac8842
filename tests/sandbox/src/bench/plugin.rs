//! Each command of `kubectl yarn`, run by the real kubectl.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::client::{Client, parked};
use super::meter::{memory_mib, names, now_millis};
use super::report::Report;
use crate::{Hadoop, SPARKS, TENANT, until};

const LOCAL_JARS: usize = 200;
const LOG_SIZES: [(&str, u64); 2] = [("1 MB", 1_000_000), ("1 GB", 1_000_000_000)];

struct Timer<'a> {
    client: &'a Client<'a>,
    report: &'a mut Report,
    peak_mib: f64,
}

impl Timer<'_> {
    /// Returns how many bytes it printed.
    fn time(&mut self, what: &str, line: &str) -> Result<u64> {
        let Client(sandbox) = self.client;
        let errors = sandbox.processes.log("kubectl-yarn");
        let mut command = sandbox.kubernetes.tool("kubectl");
        command.arg("yarn").args(line.split(' ')).current_dir(&sandbox.processes.root);
        command.env("PATH", sandbox.operator().bin()).env("NO_PROXY", "localhost,127.0.0.1");
        command.env("HADOOP_USER_NAME", TENANT).env_remove("HADOOP_CONF_DIR");
        let started = now_millis();
        let mut child = command.stdout(Stdio::piped()).stderr(File::create(&errors)?).spawn()?;
        let mut output = child.stdout.take().context("no output")?;
        let reader = thread::spawn(move || io::copy(&mut output, &mut io::sink()).map(|bytes| (bytes, now_millis())));
        // kubectl becomes the plugin, and the peak starts anew.
        let pid = child.id().cast_signed();
        while !reader.is_finished() {
            if fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|program| program.ends_with("kubectl-yarn")) {
                self.peak_mib = self.peak_mib.max(memory_mib(pid, "VmHWM:").unwrap_or_default());
            }
            thread::sleep(Duration::from_millis(5));
        }
        let (bytes, ended) = reader.join().expect("the reader does not panic")?;
        ensure!(child.wait()?.success(), "kubectl yarn {line}: {}", fs::read_to_string(errors)?);
        self.report.add(format!("{what}, ms"), ended - started, None);
        Ok(bytes)
    }

    fn time_logs(&mut self, size: &str, bytes: u64) -> Result<()> {
        let (client, name) = (self.client, format!("log-{bytes}"));
        let written = client.processes.root.join(&name);
        let command = format!("yes 'A line of the log' | head -c {bytes}; touch '{}'; sleep 600", written.display());
        client.create("default", &name, json!({"custom": {"command": command}}))?;
        until("the log", || Ok(fs::metadata(&written)?))?;
        let (id, line) = (client.id_of(&name)?, format!("logs {name} --file stdout"));
        ensure!(self.time(&format!("logs, {size}, live"), &line)? == bytes, "the live log is not whole");
        client.hadoop.kill_application(&id)?;
        until("its aggregation", || {
            let report = client.hadoop.application(&id)?;
            ensure!(report["logAggregationStatus"] == "SUCCEEDED", "it is {}", report["logAggregationStatus"]);
            Ok(())
        })?;
        ensure!(self.time(&format!("logs, {size}, aggregated"), &line)? == bytes, "the aggregated log is not whole");
        Ok(())
    }
}

pub fn measure(client: &Client, report: &mut Report) -> Result<()> {
    let mut timer = Timer { client, report, peak_mib: 0.0 };
    let (conf, home) = (client.hadoop.conf(), client.tools.spark_home(SPARKS[0]));
    client.submit(&names("warm", 100), parked)?;
    timer.time("init", &format!("init --conf {} --tenant default={TENANT}", conf.display()))?;
    timer.time("doctor", "doctor default")?;
    timer.time("queues", "queues")?;
    let stage = format!("stage-spark {} --to spark", home.display());
    timer.time(&format!("stage-spark, Spark {}", SPARKS[0]), &stage)?;
    timer.time("stage-spark, when it is there already", &stage)?;

    let submit = "submit --master yarn --deploy-mode cluster --class Probe --conf spark.yarn.submit.waitAppCompletion=false \
                  --conf spark.yarn.am.nodeLabelExpression=nowhere";
    timer.time("submit, a jar in HDFS", &format!("{submit} hdfs://{}", Hadoop::PROBE_JAR))?;
    let jars: Vec<_> = names("library", LOCAL_JARS).iter().map(|name| format!("{name}.jar")).collect();
    jars.iter().try_for_each(|jar| fs::write(client.processes.root.join(jar), jar))?;
    timer.time("submit, a local jar", &format!("{submit} {}", jars[0]))?;
    let with_all = format!("{submit} --jars {} {}", jars[1..].join(","), jars[0]);
    timer.time(&format!("submit, {LOCAL_JARS} local jars"), &with_all)?;

    for (command, job) in [("status", 0), ("kill", 0), ("rerun", 0), ("suspend", 1), ("resume", 1)] {
        timer.time(command, &format!("{command} warm-{job}"))?;
    }
    client.schedule("yearly", "0 0 1 1 *")?;
    timer.time("trigger", "trigger yearly")?;
    LOG_SIZES.into_iter().try_for_each(|(size, bytes)| timer.time_logs(size, bytes))?;
    timer.report.add("Peak MiB of any of these", timer.peak_mib, None);
    Ok(())
}
