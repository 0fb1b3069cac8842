//! `cargo sandbox`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use sandbox::supervisor::{self, Supervisor, show};
use sandbox::{Processes, Sandbox, Topology, bench, cache, demo, progress, record};
use yarn_operator::hadoop::quoting::shell_word;

/// Real Hadoop and Kubernetes on loopback. What it installs goes in $SANDBOX_CACHE, by default
/// ~/.cache/yarn-operator-sandbox.
#[derive(Parser)]
#[command(name = "cargo sandbox", bin_name = "cargo sandbox")]
enum Command {
    /// Run a labelled Spark job through a ResourceManager failover, and show the result.
    Demo,
    /// Run every test.
    Test {
        /// Run only the end-to-end tests with one of these in their name.
        names: Vec<String>,
    },
    /// Start a cluster to play with, and print the lines that put a shell on it.
    Up,
    /// Stop the cluster that `up` started.
    Down,
    /// Time submissions beside spark-submit and a warm JVM.
    Bench(bench::Options),
    /// Save real replies as the fixtures of the hermetic tests.
    Record,
    #[command(hide = true)]
    Watchdog { root: PathBuf },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Demo => Supervisor::run(|processes| demo::run(&Sandbox::up(processes, Topology::default())?)),
        Command::Test { names } => Supervisor::run(|processes| test(processes, &names)),
        Command::Up => up(),
        Command::Down => down(),
        Command::Bench(options) => Supervisor::run(|processes| bench::run(processes, &options)),
        Command::Record => {
            Supervisor::run(|processes| record::run(&Sandbox::up(processes, Topology { timeline: true })?))
        }
        Command::Watchdog { root } => supervisor::watchdog(&root),
    }
}

fn test(processes: &Processes, names: &[String]) -> Result<()> {
    let cargo_test = || {
        let mut command = Sandbox::cargo(processes);
        command.args(["test", "--workspace"]);
        command
    };
    if names.is_empty() {
        show(cargo_test().args(["--lib", "--test", "hermetic"]))?;
    }
    show(cargo_test().args(["--test", "e2e", "--no-run"]))?;
    Sandbox::up(processes, Topology { timeline: true })?;
    // Each Spark job is two busy JVMs, so more at once would only make each one slower.
    show(cargo_test().args(["--test", "e2e", "--", "--test-threads=3"]).args(names))
}

/// A link to the folder of the sandbox that `up` started.
fn link() -> Result<PathBuf> {
    Ok(cache()?.join("running"))
}

fn up() -> Result<()> {
    let running = fs::read_link(link()?).ok().map(|root| Processes { root });
    let sandbox = match running.filter(|processes| processes.pid(Sandbox::REPLICA).is_some()) {
        Some(processes) => Sandbox::new(&processes, sandbox::Tools::installed()?)?,
        None => {
            down()?;
            Supervisor::launch(|processes| {
                let sandbox = Sandbox::up(processes, Topology { timeline: true })?;
                std::os::unix::fs::symlink(&processes.root, link()?)?;
                Ok(sandbox)
            })?
        }
    };
    let word = |path: PathBuf| shell_word(&path.to_string_lossy());
    progress(format!(
        "The sandbox is up. YARN is at {}, and the logs are in {}",
        sandbox.hadoop.web_address(sandbox.hadoop.active()?)?,
        word(sandbox.processes.root.join("logs"))
    ));
    progress("Run these lines to put your shell on it, and `cargo sandbox down` to stop it");
    println!("export KUBECONFIG={}", word(sandbox.kubernetes.kubeconfig()));
    println!("export HADOOP_CONF_DIR={}", word(sandbox.hadoop.conf()));
    println!("export PATH={}:\"$PATH\"", word(sandbox.operator().bin()));
    Ok(())
}

fn down() -> Result<()> {
    if let Ok(root) = fs::read_link(link()?) {
        ensure!(
            root.file_name().is_some_and(|name| name.to_string_lossy().starts_with("yarn-sandbox-")),
            "{} is not a sandbox",
            root.display()
        );
        supervisor::tear_down(&root)?;
        fs::remove_file(link()?)?;
        progress("The sandbox is down");
    }
    Ok(())
}
