//! The processes of one sandbox. Each has a mark in its environment and passes it on, so that even
//! a YARN container, which starts a session of its own, is found and ended.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

use crate::{Hopeless, until};

/// Its value is the sandbox's folder.
pub const MARK: &str = "YARN_SANDBOX";

#[derive(Clone, Debug)]
pub struct Processes {
    pub root: PathBuf,
}

impl Processes {
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env(MARK, &self.root).stdin(Stdio::null());
        command
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.root.join(format!("logs/{name}.log"))
    }

    /// Starts a daemon, out of reach of the terminal's Ctrl-C.
    pub fn spawn(&self, name: &str, command: &mut Command) -> Result<()> {
        fs::create_dir_all(self.root.join("logs"))?;
        let log = File::options().create(true).append(true).open(self.log(name))?;
        command.current_dir(&self.root).stdout(log.try_clone()?).stderr(log).process_group(0);
        let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
        fs::write(self.root.join(format!("{name}.pid")), child.id().to_string())?;
        std::thread::spawn(move || child.wait());
        // For a moment after the fork, the new process does not show its environment.
        until(name, || {
            let exists = self.recorded_pid(name).is_some_and(|pid| fs::exists(format!("/proc/{pid}")).unwrap_or(false));
            ensure!(self.pid(name).is_some() || !exists, "it is starting");
            Ok(())
        })
    }

    fn recorded_pid(&self, name: &str) -> Option<i32> {
        fs::read_to_string(self.root.join(format!("{name}.pid"))).ok()?.parse().ok()
    }

    /// `None` if it is not running. An id that has passed to another process lacks the mark.
    pub fn pid(&self, name: &str) -> Option<i32> {
        self.recorded_pid(name).filter(|pid| self.is_ours(*pid))
    }

    pub fn signal(&self, name: &str, signal: Signal) -> Result<()> {
        self.signal_pid(self.pid(name).with_context(|| format!("{name} is not running"))?, signal)
    }

    pub fn signal_pid(&self, pid: i32, signal: Signal) -> Result<()> {
        ensure!(self.is_ours(pid), "process {pid} is not the sandbox's");
        Ok(kill_process(Pid::from_raw(pid).context("not a process id")?, signal)?)
    }

    /// Signals it, if it is running, and waits until it is gone and its ports are free.
    pub fn end(&self, name: &str, signal: Signal) -> Result<()> {
        let Some(pid) = self.pid(name) else { return Ok(()) };
        self.signal_pid(pid, signal)?;
        until(&format!("{name} to exit"), || {
            ensure!(!has_live_threads(pid), "it is still running");
            Ok(())
        })
    }

    /// Fails at once, with the end of its log, if one of these daemons has exited.
    pub fn expect_running(&self, names: &[&str]) -> Result<()> {
        let Some(name) = names.iter().find(|name| self.pid(name).is_none()) else { return Ok(()) };
        let log = fs::read_to_string(self.log(name)).unwrap_or_default();
        Err(Hopeless(format!("{name} has exited. Its log ends:\n{}", yarn_operator::hadoop::text::tail(&log, 3000)))
            .into())
    }

    /// Those of the sandbox's processes that have this `NAME=value` in their environment.
    pub fn with_variable(&self, entry: &str) -> Vec<i32> {
        let pids = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(|pid| *pid != std::process::id().cast_signed() && has_variable(*pid, entry) && self.is_ours(*pid))
            .collect()
    }

    pub fn end_all(&self) -> Result<()> {
        let mut ended = Vec::new();
        until("the sandbox's processes to exit", || {
            for pid in self.with_variable(&self.mark()) {
                // It may have exited since it was listed.
                let _ = self.signal_pid(pid, Signal::KILL);
                ended.push(pid);
            }
            ended.retain(|pid| has_live_threads(*pid));
            ensure!(ended.is_empty() && self.with_variable(&self.mark()).is_empty(), "{ended:?} are left");
            Ok(())
        })
    }

    fn mark(&self) -> String {
        format!("{MARK}={}", self.root.display())
    }

    fn is_ours(&self, pid: i32) -> bool {
        has_variable(pid, &self.mark())
    }
}

fn has_variable(pid: i32, entry: &str) -> bool {
    fs::read(format!("/proc/{pid}/environ"))
        .is_ok_and(|all| all.split(|byte| *byte == 0).any(|own| own == entry.as_bytes()))
}

/// A zombie that no parent collects holds nothing.
fn has_live_threads(pid: i32) -> bool {
    let mut threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    threads.any(|thread| fs::read_to_string(thread.path().join("stat")).is_ok_and(|stat| !stat.contains(") Z ")))
}

/// Runs a command to its end, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(output.status.success(), "{program} failed ({}):\n{stdout}{stderr}", output.status);
    Ok(stdout)
}

/// Runs a command to its end, with its output on show.
pub fn show(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
