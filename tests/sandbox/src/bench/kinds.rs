//! Jobs other than the plainest.

use anyhow::Result;
use serde_json::{Value, json};

use super::client::{Client, in_parallel, parked};
use super::meter::{self, SINGLES, names, now_millis};
use super::report::Report;

const BURST: usize = 100;
const DEPENDENCIES: usize = 200;
const SCHEDULES: usize = 1000;

fn time(client: &Client, what: &str, spec: impl Fn(&str) -> Value + Sync, report: &mut Report) -> Result<()> {
    let prefix = format!("kind{}", report.rows.len());
    let submit = &mut |jobs: &[String]| client.submit(jobs, &spec);
    let median = meter::median_of(&names(&prefix, SINGLES), &client.hadoop, submit)?;
    report.add(format!("{what}: one, median ms"), median, None);
    let rate = meter::rate_of(&names(&format!("{prefix}b"), BURST), &client.hadoop, submit)?;
    report.add(format!("{what}: burst of {BURST}, per second"), rate, None);
    Ok(())
}

fn spark_with(field: &'static str, value: Value) -> impl Fn(&str) -> Value + Sync {
    move |name| {
        let mut spec = parked(name);
        spec["spark"][field] = value.clone();
        spec
    }
}

pub fn measure(client: &Client, report: &mut Report) -> Result<()> {
    let only = |kind: &'static str, job: fn(&str) -> Value| move |name: &str| json!({"amNodeLabelExpression": "nowhere", kind: job(name)});
    client.submit(&names("warm", BURST), parked)?;
    time(client, "A jar", parked, report)?;
    time(client, "Inline PySpark", only("spark", |name| json!({"script": format!("print('{name}')")})), report)?;
    time(client, "SQL", only("spark", |name| json!({"sql": {"script": format!("SELECT '{name}'")}})), report)?;
    time(client, "A shell script", only("shell", |name| json!({"script": format!("echo {name}")})), report)?;
    time(client, "A custom master", only("custom", |name| json!({"command": format!("master {name}")})), report)?;
    time(client, "A jar in S3", spark_with("mainApplicationFile", json!("s3a://bucket/job.jar")), report)?;

    client.kubernetes.create(
        "/api/v1/namespaces/default/secrets",
        &json!({"metadata": {"name": "db"}, "stringData": {"key": "value"}}),
    )?;
    let from_secret = json!([{"name": "spark.db.key", "valueFrom": {"secretKeyRef": {"name": "db", "key": "key"}}}]);
    time(client, "With a Secret", spark_with("sparkConfFrom", from_secret), report)?;
    let paths: Vec<_> = names("/apps/lib/library", DEPENDENCIES).iter().map(|name| format!("{name}.jar")).collect();
    in_parallel(&paths, |path| client.hadoop.put(path, "jar"))?;
    let jars: Vec<_> = paths.iter().map(|path| format!("hdfs://{path}")).collect();
    time(client, &format!("With {DEPENDENCIES} jars"), spark_with("deps", json!({"jars": jars})), report)?;
    schedules(client, report)
}

pub fn measure_kerberos(client: &Client, report: &mut Report) -> Result<()> {
    client.submit(&names("warm", BURST), parked)?;
    time(client, "A jar under Kerberos", parked, report)
}

fn schedules(client: &Client, report: &mut Report) -> Result<()> {
    const MINUTE: f64 = 60_000.0;
    // Far enough ahead to create them all first.
    let (due, before) = (((now_millis() + 30_000.0) / MINUTE).ceil() * MINUTE, client.count("Accepted")?);
    in_parallel(&names("timed", SCHEDULES), |name| client.schedule(name, &format!("{} * * * *", due / MINUTE % 60.0)))?;
    client.await_count("Accepted", before + SCHEDULES)?;
    report.add(
        format!("{SCHEDULES} schedules due at once, seconds until all are accepted"),
        (now_millis() - due) / 1000.0,
        None,
    );
    Ok(())
}
