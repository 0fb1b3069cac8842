use std::io::{IsTerminal, Write, stderr, stdout};

use clap::Parser;
use tracing_subscriber::EnvFilter;
use yarn_operator::{api, operator};

/// Runs Spark jobs on Hadoop YARN from Kubernetes resources.
#[derive(Parser)]
#[command(name = "yarn-operator", version)]
enum Command {
    /// Run the operator, with KUBECONFIG or the pod's service account. RUST_LOG sets the log level.
    Run(operator::Options),
    /// Print the CustomResourceDefinitions.
    Crds,
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Crds => Ok(stdout().write_all(api::definitions_yaml()?.as_bytes())?),
        Command::Run(options) => {
            let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "info".into());
            tracing_subscriber::fmt()
                .with_env_filter(filter)
                .with_writer(stderr)
                .with_ansi(stderr().is_terminal())
                .with_target(false)
                .init();
            let runtime = tokio::runtime::Runtime::new()?;
            let result = runtime.block_on(operator::run(options));
            // A name lookup that hangs must not hold up the exit.
            runtime.shutdown_background();
            result
        }
    }
}
