//! The tasks for `java/Fetch.java`, which runs in the driver's container before the driver.

use super::Job;
use crate::hadoop::properties::{self, Properties};
use crate::launch::draft::Draft;
use crate::launch::secrets::{looks_secret, secrets_in};
use crate::launch::source::Remote;

pub const PROGRAM_FILE: &str = "__fetch__.java";
pub const TASKS_FILE: &str = "__fetch__.properties";
/// What the program leaves for the launch command to read.
pub const RESULT_FILE: &str = "__fetched__.sh";
pub const IVY_SETTINGS: &str = "spark.jars.ivySettings";
pub const PACKAGES: &str = "spark.jars.packages";

/// What a file is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Jar,
    Python,
    File,
    Archive,
    /// The executors do not get it.
    Driver,
}

#[derive(Default)]
pub struct Fetch {
    /// Each with its name in the folder, unless it is a pattern.
    pub files: Vec<(Remote, Role, Option<String>)>,
    /// The jar whose manifest names the main class.
    pub manifest: Option<String>,
}

impl Fetch {
    /// Gives the container the program and its tasks. Returns whether there are any.
    pub fn plan(&self, job: &Job, draft: &mut Draft) -> bool {
        let mut tasks = Properties::new();
        let mut secrets: Vec<_> =
            self.files.iter().flat_map(|(remote, ..)| remote.secrets()).map(str::to_owned).collect();
        // A file with a name of its own comes before a pattern that may match it too.
        let (named, patterns): (Vec<_>, Vec<_>) = self.files.iter().partition(|(.., link)| link.is_some());
        for (index, (remote, role, link)) in named.into_iter().chain(patterns).enumerate() {
            let role = match role {
                Role::Jar => "jar",
                Role::Python => "python",
                Role::File => "file",
                Role::Archive => "archive",
                Role::Driver => "driver",
            };
            let fields = [
                ("url", Some(remote.url.clone())),
                ("shown", Some(remote.shown())),
                ("role", Some(role.to_owned())),
                ("link", link.clone()),
            ];
            tasks.extend(fields.into_iter().filter_map(|(name, value)| Some((format!("{index}.{name}"), value?))));
        }
        if job.conf.get(PACKAGES).is_some() {
            // A default for Ivy's folder is a client's, which a node may not have, or would share among users.
            let own_cache = job.conf.is_jobs("spark.jars.ivy").then_some("ivy");
            for name in ["packages", "excludes", "repositories", "ivySettings"].into_iter().chain(own_cache) {
                tasks.extend(
                    job.conf.get(&format!("spark.jars.{name}")).map(|value| (name.to_owned(), value.to_owned())),
                );
            }
            tasks.insert("packages.role".to_owned(), if job.is_python() { "jar python" } else { "jar" }.to_owned());
            secrets
                .extend(tasks.get("repositories").into_iter().flat_map(|urls| secrets_in("", urls)).map(str::to_owned));
        }
        let uploads = !tasks.is_empty();
        if uploads {
            draft.launch.writes_to_folder = true;
            tasks.insert("folder".to_owned(), draft.folder.location.uri.clone());
            tasks.extend(draft.request.tenancy.login.map(|login| ("principal".to_owned(), login.principal.clone())));
        }
        tasks.extend(self.manifest.clone().map(|jar| ("manifest".to_owned(), jar)));
        if tasks.is_empty() {
            return false;
        }
        // Any part of a web address may be what lets others fetch the file. An object store asks for keys.
        let is_private = !secrets.is_empty()
            || job.conf.get(PACKAGES).is_some()
            || self.files.iter().any(|(remote, ..)| remote.is_web || looks_secret(&remote.url));
        for (index, secret) in secrets.into_iter().filter(|secret| !secret.is_empty()).enumerate() {
            draft.secrets.add(&secret);
            tasks.insert(format!("hide.{index}"), secret);
        }
        draft.write(PROGRAM_FILE, include_str!("java/Fetch.java").to_owned(), false);
        draft.write(TASKS_FILE, properties::write(&tasks), is_private);
        true
    }
}
