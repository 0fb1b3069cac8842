//! Makes sure that a sandbox ends with the command that started it, however that ends.

use std::io::{Read, Write, stdin};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};

use crate::processes::MARK;
pub use crate::processes::show;
use crate::{Processes, progress};

/// The latest sandbox of this process, which a signal ends.
static CURRENT: Mutex<Option<PathBuf>> = Mutex::new(None);

pub struct Supervisor {
    pub processes: Processes,
    /// Ends the sandbox when its input closes, which happens even if this process gets SIGKILL.
    watchdog: Child,
}

impl Supervisor {
    /// Makes a sandbox's folder and does `work` in it. A failure keeps the logs.
    pub fn run<T>(work: impl FnOnce(&Processes) -> Result<T>) -> Result<T> {
        let supervisor = Self::start()?;
        let result = work(&supervisor.processes);
        supervisor.finish(result.is_ok())?;
        result
    }

    /// The same, but the sandbox goes on running if `work` succeeds.
    pub fn launch<T>(work: impl FnOnce(&Processes) -> Result<T>) -> Result<T> {
        let supervisor = Self::start()?;
        let result = work(&supervisor.processes);
        if result.is_ok() { supervisor.dismiss_watchdog() } else { supervisor.finish(false) }?;
        result
    }

    fn start() -> Result<Self> {
        anyhow::ensure!(cfg!(target_os = "linux"), "the sandbox needs Linux");
        let root = tempfile::Builder::new().prefix("yarn-sandbox-").tempdir()?.keep();
        let mut command = Command::new(env::current_exe()?);
        let watchdog = command
            .arg("watchdog")
            .arg(&root)
            .env_remove(MARK)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()?;
        if CURRENT.lock().unwrap_or_else(PoisonError::into_inner).replace(root.clone()).is_none() {
            end_on_signal()?;
        }
        Ok(Self { processes: Processes { root }, watchdog })
    }

    fn finish(self, has_succeeded: bool) -> Result<()> {
        let root = &self.processes.root;
        self.processes.end_all()?;
        if !has_succeeded && root.join("logs").exists() {
            let kept = root.with_extension("logs");
            fs::rename(root.join("logs"), &kept)?;
            progress(format!("The daemons' logs are in {}", kept.display()));
        }
        tear_down(root)?;
        self.dismiss_watchdog()
    }

    fn dismiss_watchdog(mut self) -> Result<()> {
        self.watchdog.stdin.take().context("the watchdog has no input")?.write_all(b"done")?;
        Ok(self.watchdog.wait().map(drop)?)
    }
}

pub fn watchdog(root: &Path) -> Result<()> {
    if stdin().read_to_end(&mut Vec::new())? == 0 { tear_down(root) } else { Ok(()) }
}

pub fn tear_down(root: &Path) -> Result<()> {
    Processes { root: root.to_owned() }.end_all()?;
    if root.exists() {
        // YARN makes its caches read-only, which stops anyone but root from deleting them.
        Command::new("chmod").args(["-R", "u+rwX"]).arg(root).stderr(Stdio::null()).status()?;
        fs::remove_dir_all(root)?;
    }
    Ok(())
}

fn end_on_signal() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listen = |kind| runtime.block_on(async { signal(kind) });
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    std::thread::spawn(move || {
        runtime.block_on(async {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        });
        // The watchdog deletes the folder, and ends whatever is started in the meantime.
        let _ = CURRENT.lock().unwrap_or_else(PoisonError::into_inner).clone().map(|root| Processes { root }.end_all());
        std::process::exit(130);
    });
    Ok(())
}
