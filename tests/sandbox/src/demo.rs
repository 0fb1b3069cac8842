//! `cargo sandbox demo`: a labelled Spark job through a ResourceManager failover.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{API, Hopeless, Sandbox, progress, repository, until};

const MANIFEST: &str = "deploy/examples/pyspark-on-gpu-nodes.yaml";

pub fn run(sandbox: &Sandbox) -> Result<()> {
    let Sandbox { hadoop, kubernetes, .. } = sandbox;
    let kubectl = |arguments: &[&str]| {
        println!("\n$ kubectl {}", arguments.join(" "));
        crate::output(kubernetes.tool("kubectl").current_dir(repository()).args(arguments)).map(|text| print!("{text}"))
    };
    let status = || {
        Ok::<_, anyhow::Error>(
            kubernetes.get(&format!("{API}/namespaces/default/yarnapplications/squares"))?["status"].take(),
        )
    };

    kubectl(&["get", "yarnclusters"])?;
    kubectl(&["apply", "-f", MANIFEST])?;
    let containers = until("the job's executor", || {
        let status = status()?;
        ensure!(status["completionTime"].is_null(), Hopeless(format!("the job ended early: {status:#}")));
        ensure!(status["phase"] == "Running", "the job is {}", status["phase"]);
        containers(sandbox, status["applicationId"].as_str().unwrap_or_default())
    })?;
    kubectl(&["get", "yapp"])?;

    println!();
    let killed = hadoop.kill_active()?;
    progress(format!("Killed the active ResourceManager, {}, with SIGKILL", hadoop.web_address(killed)?));
    kubectl(&["wait", "yapp/squares", "--for=condition=Finished", "--timeout=5m"])?;
    kubectl(&["get", "yapp"])?;
    kubectl(&["get", "yarnclusters"])?;
    kubectl(&["events", "--for", "yapp/squares"])?;

    println!();
    for (role, container) in ["The ApplicationMaster", "The executor"].iter().zip(&containers) {
        let node = container["assignedNodeId"].as_str().context("a container has no node")?;
        let label = hadoop.get(&format!("nodes/{node}"), &[])?["node"]["nodeLabels"][0].clone();
        println!(
            "{role} ran on {node}, which has {}.",
            label.as_str().map_or("no label".to_owned(), |label| format!("the label {label}"))
        );
    }
    let (status, count) = (status()?, hadoop.applications(&[])?.len());
    println!("Applications on YARN: {count}. Attempts: {}.", status["attempt"]);
    ensure!(status["phase"] == "Succeeded" && count == 1, "the demo failed: {status:#}");
    Ok(())
}

/// The ApplicationMaster's container and the executor's, as YARN lists them.
fn containers(sandbox: &Sandbox, id: &str) -> Result<Vec<Value>> {
    let attempt = format!("{}_000001", id.replace("application", "appattempt"));
    let list = sandbox.hadoop.get(&format!("apps/{id}/appattempts/{attempt}/containers"), &[])?;
    let mut containers = list["container"].as_array().cloned().unwrap_or_default();
    ensure!(containers.len() == 2, "YARN lists {list}");
    containers.sort_by_key(|container| container["containerId"].to_string());
    Ok(containers)
}
