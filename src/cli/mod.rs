//! `kubectl yarn`: one file for each subcommand.

mod access;
mod doctor;

use clap::{Parser, Subcommand};

/// Work with yarn-operator from the command line.
#[derive(Parser)]
#[command(name = "kubectl-yarn", bin_name = "kubectl yarn", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Doctor(doctor::Doctor),
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Doctor(doctor) => doctor.run().await,
        }
    }
}
