//! The benchmark as a user of the operator: through the API server.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use yarn_operator::api::End;

use super::meter::{cpu_millis, memory_mib, now_millis};
use crate::{API, Hadoop, PATIENCE, Sandbox};

const API_CLIENTS: usize = 8;
/// The default.
pub const TICK: Duration = Duration::from_millis(500);

/// When the operator learnt that a run had ended, and when a watch showed that.
pub struct Shown {
    pub learnt: f64,
    pub at: f64,
}

pub struct Client<'a>(pub &'a Sandbox);

impl Deref for Client<'_> {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        self.0
    }
}

/// A Spark job that differs by its name, and waits on a label with no nodes.
pub fn parked(name: &str) -> Value {
    let spark = json!({"mainApplicationFile": format!("hdfs://{}", Hadoop::PROBE_JAR), "mainClass": "Probe", "arguments": [name]});
    json!({"amNodeLabelExpression": "nowhere", "spark": spark})
}

pub fn in_parallel<T: Sync>(items: &[T], each: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(API_CLIENTS).max(1));
        let clients: Vec<_> = shares.map(|share| scope.spawn(|| share.iter().try_for_each(&each))).collect();
        clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))
    })
}

pub fn collection(namespace: &str) -> String {
    format!("{API}/namespaces/{namespace}/yarnapplications")
}

/// It is labelled with its name's first word, for [`Client::watch_ends`].
fn manifest(name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "labels": {"set": name.split('-').next()}});
    json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "YarnApplication", "metadata": metadata, "spec": spec})
}

impl Client<'_> {
    /// So far: the operator's, that of Kubernetes' servers, and that of Hadoop's.
    pub fn cpu_millis(&self) -> Result<[f64; 3]> {
        let of = |daemons: &[&str]| daemons.iter().map(|name| cpu_millis(self.pid(name)?)).sum::<Result<f64>>();
        let kubernetes = ["kube-apiserver", "etcd", "kube-controller-manager"];
        Ok([of(&[Sandbox::REPLICA])?, of(&kubernetes)?, of(&["rm1", "rm2", "zookeeper", "namenode"])?])
    }

    /// The same since `before`, for each job. The Events come last, and are part of the cost.
    pub fn cpu_millis_per_job(&self, before: [f64; 3], jobs: usize) -> Result<[f64; 3]> {
        crate::until("the last Event", || {
            thread::sleep(TICK);
            let before = cpu_millis(self.pid("etcd")?)?;
            thread::sleep(TICK);
            ensure!(cpu_millis(self.pid("etcd")?)? - before <= 10.0, "etcd is still writing");
            Ok(())
        })?;
        let now = self.cpu_millis()?;
        Ok(std::array::from_fn(|index| (now[index] - before[index]) / jobs as f64))
    }

    pub fn pid(&self, daemon: &str) -> Result<i32> {
        self.processes.pid(daemon).with_context(|| format!("{daemon} has exited"))
    }

    pub fn resident_mib(&self) -> Result<f64> {
        memory_mib(self.pid(Sandbox::REPLICA)?, "VmRSS:")
    }

    /// The sum of the series that start so and have this in their labels.
    pub fn metric(&self, start: &str, has: &str) -> Result<f64> {
        let page = self.operator().admin(Sandbox::REPLICA, "/metrics")?;
        let series = page.lines().filter_map(|line| line.strip_prefix("yarn_operator_")?.strip_prefix(start));
        let values: Vec<_> = series
            .filter(|rest| rest.contains(has))
            .filter_map(|rest| rest.rsplit(' ').next()?.parse::<f64>().ok())
            .collect();
        ensure!(!values.is_empty(), "there is no {start} with {has}");
        Ok(values.iter().sum())
    }

    /// How many resources are in this phase; with "", in any.
    pub fn count(&self, phase: &str) -> Result<usize> {
        Ok(self.metric("applications{", phase)? as usize)
    }

    /// Asks seldom, so as to take little CPU from what is timed, and for as long as the count moves.
    pub fn await_count(&self, phase: &str, wanted: usize) -> Result<()> {
        let (mut last, mut moved, mut pause) = (None, Instant::now(), Duration::from_millis(60));
        while last != Some(wanted) {
            thread::sleep(pause);
            let count = self.count(phase).ok();
            if count != last {
                (last, moved) = (count, Instant::now());
            }
            ensure!(moved.elapsed() < PATIENCE, "{last:?} of {wanted} are {phase}");
            pause = Duration::from_millis(60 + count.unwrap_or(0).abs_diff(wanted).min(100) as u64 * 4);
        }
        Ok(())
    }

    pub fn create(&self, namespace: &str, name: &str, spec: Value) -> Result<()> {
        self.kubernetes.create(&collection(namespace), &manifest(name, spec)).map(drop)
    }

    /// With a copy of the manifest in an annotation, as `kubectl apply` leaves one.
    pub fn apply(&self, name: &str, spec: Value) -> Result<()> {
        let mut resource = manifest(name, spec);
        resource["metadata"]["annotations"] =
            json!({"kubectl.kubernetes.io/last-applied-configuration": resource.to_string()});
        self.kubernetes.create(&collection("default"), &resource).map(drop)
    }

    pub fn schedule(&self, name: &str, times: &str) -> Result<()> {
        let spec = json!({"schedule": times, "timeZone": "UTC", "template": {"spec": parked(name)}});
        let schedule = json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "ScheduledYarnApplication", "metadata": {"name": name}, "spec": spec});
        self.kubernetes.create(&format!("{API}/namespaces/default/scheduledyarnapplications"), &schedule).map(drop)
    }

    /// Returns when all are accepted.
    pub fn submit(&self, jobs: &[String], spec: impl Fn(&str) -> Value + Sync) -> Result<()> {
        let before = self.count("Accepted")?;
        in_parallel(jobs, |name| self.create("default", name, spec(name)))?;
        self.await_count("Accepted", before + jobs.len())
    }

    pub fn id_of(&self, name: &str) -> Result<String> {
        let resource = self.kubernetes.get(&format!("{}/{name}", collection("default")))?;
        Ok(resource["status"]["applicationId"].as_str().context("it has no id")?.to_owned())
    }

    /// When each of `count` resources of a set showed the final `phase` while `act` ran, by its application's id.
    pub fn watch_ends(
        &self,
        set: &str,
        phase: &str,
        count: usize,
        act: impl FnOnce() -> Result<()>,
    ) -> Result<HashMap<String, Shown>> {
        let query = [("watch", "true"), ("resourceVersion", "0"), ("labelSelector", &format!("set={set}"))];
        let events =
            self.kubernetes.request(Method::GET, &collection("default"))?.query(&query).timeout(PATIENCE).send()?;
        thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let (mut seen, mut lines) = (HashMap::new(), BufReader::new(events).lines());
                while seen.len() < count {
                    let (line, at) = (lines.next().context("the watch ended")??, now_millis());
                    let status = &serde_json::from_str::<Value>(&line)?["object"]["status"];
                    if let Some(id) = status["applicationId"].as_str().filter(|_| status["phase"] == phase) {
                        let learnt = End::deserialize(&status["run"]["end"])?.time.0.as_millisecond() as f64;
                        seen.entry(id.to_owned()).or_insert(Shown { learnt, at });
                    }
                }
                Ok(seen)
            });
            act().and(watcher.join().expect("the watcher does not panic"))
        })
    }

    /// Over 40 ticks: requests to the ResourceManager per tick, and writes to Kubernetes.
    pub fn at_rest(&self) -> Result<(f64, f64)> {
        let read = || -> Result<_> {
            let requests =
                self.metric("hadoop_requests_total", "")? - self.metric("hadoop_requests_total", "webhdfs")?;
            Ok((requests, self.metric("kubernetes_writes_total", "")?))
        };
        let before = read()?;
        thread::sleep(TICK * 40);
        let after = read()?;
        Ok(((after.0 - before.0) / 40.0, after.1 - before.1))
    }
}
