//! `cargo sandbox`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use sandbox::supervisor::{self, Supervisor, show};
use sandbox::{HADOOPS, Processes, Sandbox, Topology, bench, cache, demo, progress, record};
use yarn_operator::hadoop::quoting::shell_word;

/// The tests in this module need the Kerberized cluster, and all others the plain one.
const SECURE: &str = "secure::";

const MAIN_TESTS: [&str; 10] = [
    "forgotten::",
    "jobs::a_jar_runs",
    "jobs::a_python_file",
    "jobs::the_am_label",
    "failures::a_jar_that_throws",
    "failover::a_failover_during_submission",
    "failover::a_failover_during_two",
    "deletion::deleting_a_running",
    "deletion::a_post_that_arrives",
    "placement::what_the_cluster",
];

/// Real Hadoop and Kubernetes on loopback. What it installs goes in $SANDBOX_CACHE, by default
/// ~/.cache/yarn-operator-sandbox.
#[derive(Parser)]
#[command(name = "cargo sandbox", bin_name = "cargo sandbox")]
enum Command {
    /// Run a labelled Spark job through a ResourceManager failover, and show the result.
    Demo(Topology),
    /// Run every test. With a flag, run only the end-to-end tests for that cluster.
    Test {
        #[command(flatten)]
        topology: Topology,
        /// Run only the end-to-end tests with one of these in their name.
        names: Vec<String>,
    },
    /// Run the main end-to-end tests on every Hadoop release.
    Compat,
    /// Start a cluster to play with, and print the lines that put a shell on it.
    Up(Topology),
    /// Stop the cluster that `up` started.
    Down,
    /// Time submissions beside spark-submit and a warm JVM.
    Bench(bench::Options),
    /// Save real replies as the fixtures of the hermetic tests.
    Record(Topology),
    #[command(hide = true)]
    Watchdog { root: PathBuf },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Demo(topology) => Supervisor::run(|processes| demo::run(&Sandbox::up(processes, &topology)?)),
        Command::Test { topology, names } if topology == Topology::default() && names.is_empty() => test_everything(),
        Command::Test { topology, names } => test(&topology, &names),
        Command::Compat => compat(),
        Command::Up(topology) => up(&topology),
        Command::Down => down(),
        Command::Bench(options) => Supervisor::run(|processes| bench::run(processes, &options)),
        Command::Record(topology) => Supervisor::run(|processes| record::run(&Sandbox::up(processes, &topology)?)),
        Command::Watchdog { root } => supervisor::watchdog(&root),
    }
}

fn test_everything() -> Result<()> {
    Supervisor::run(|processes| show(Sandbox::cargo(processes).args(["test", "--workspace", "--test", "hermetic"])))?;
    test(&Topology::default(), &[])?;
    test(&Topology { kerberos: true, ..Topology::default() }, &[])
}

fn test(topology: &Topology, names: &[String]) -> Result<()> {
    Supervisor::run(|processes| {
        let arguments = ["test", "--workspace", "--test", "e2e"];
        show(Sandbox::cargo(processes).args(arguments).arg("--no-run"))?;
        Sandbox::up(processes, topology)?;
        let selection = match (topology.kerberos, names) {
            (true, []) => &[SECURE][..],
            (true, _) => &[],
            (false, _) => &["--skip", SECURE],
        };
        // Each Spark job is two busy JVMs, so more at once would only make each one slower.
        show(Sandbox::cargo(processes).args(arguments).args(["--", "--test-threads=3"]).args(selection).args(names))
    })
}

fn compat() -> Result<()> {
    let results = HADOOPS.map(|hadoop| {
        test(&Topology { hadoop: hadoop.to_owned(), ..Topology::default() }, &MAIN_TESTS.map(str::to_owned))
    });
    for (hadoop, result) in HADOOPS.iter().zip(&results) {
        println!(
            "Hadoop {hadoop}: {}",
            result.as_ref().map_or_else(|error| format!("{error:#}"), |()| "passed".to_owned())
        );
    }
    results.into_iter().collect()
}

/// A link to the folder of the sandbox that `up` started.
fn link() -> Result<PathBuf> {
    Ok(cache()?.join("running"))
}

fn up(topology: &Topology) -> Result<()> {
    let running = fs::read_link(link()?).ok().map(|root| Processes { root });
    let sandbox = match running.filter(|processes| processes.pid(Sandbox::REPLICA).is_some()) {
        Some(processes) => Sandbox::open(processes)?,
        None => {
            down()?;
            Supervisor::launch(|processes| {
                let sandbox = Sandbox::up(processes, topology)?;
                std::os::unix::fs::symlink(&processes.root, link()?)?;
                Ok(sandbox)
            })?
        }
    };
    ensure!(sandbox.hadoop.topology == *topology, "another sandbox is up: run `cargo sandbox down` first");
    let word = |path: PathBuf| shell_word(&path.to_string_lossy());
    progress(format!(
        "The sandbox is up. YARN is at {}, and the logs are in {}",
        sandbox.hadoop.web_address(sandbox.hadoop.active()?)?,
        word(sandbox.processes.root.join("logs"))
    ));
    progress("Run these lines to put your shell on it, and `cargo sandbox down` to stop it");
    println!("export KUBECONFIG={}", word(sandbox.kubernetes.kubeconfig()));
    println!("export HADOOP_CONF_DIR={}", word(sandbox.hadoop.conf()));
    if topology.kerberos {
        println!("export KRB5_CONFIG={}", word(sandbox.hadoop.kerberos.file("krb5.conf")));
        println!("export KRB5CCNAME={}", word(sandbox.hadoop.kerberos.log_in("etl", "etl")?));
    }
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
