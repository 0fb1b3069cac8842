//! What a workload kind builds: one ApplicationMaster's launch. Everything after that is shared.

use std::collections::{BTreeMap, BTreeSet};

use super::bundle::{BUNDLE, BUNDLE_FOLDER, SECRETS_LIST, pack};
use super::files::{INLINE_LIMIT, Kind, Location, Shipped, Upload};
use super::pattern::Expander;
use super::placement::Placement;
use super::source::Source;
use super::spark::ExecutorFiles;
use super::{Profile, Redactor, Request, invalid};
use crate::api::{FileUri, Note};
use crate::hadoop::quoting::word;
use crate::hadoop::submission::SubmissionContext;
use crate::hadoop::text::digest;

/// Stands for the application's id in a command or a variable. No quoted text can contain it.
pub(super) const APP_ID: &str = "<APP_ID>";
/// Starts a line of a container's output that says why the run failed.
pub const VERDICT: &str = "yarn-operator: ";
pub(super) const KEYTAB_FILE: &str = "__keytab__";
/// Has `export` lines and the like that must stay out of the launch script.
pub(super) const PRIVATE_FILE: &str = "__private__.sh";
/// What a NodeManager puts in every container's folder, and the operator in many.
pub(super) const TAKEN_NAMES: [&str; 6] =
    ["tmp", "launch_container.sh", "container_tokens", KEYTAB_FILE, PRIVATE_FILE, BUNDLE_FOLDER];

/// Users and groups, beside the run's own user.
#[derive(Default)]
pub(super) struct Access {
    pub users: BTreeSet<String>,
    pub groups: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Launch {
    /// The fields of the submission that the kind decides.
    pub context: SubmissionContext,
    pub placement: Placement,
    pub tags: Vec<String>,
    pub viewers: Access,
    pub modifiers: Access,
    /// Quoted for the launch script, which anyone who may read the logs can see.
    pub environment: BTreeMap<String, String>,
    /// Commands, each of which must succeed. They follow those that write `inline`.
    pub steps: Vec<String>,
    /// Files that the launch command writes, by name.
    pub inline: Vec<(&'static str, String)>,
    /// What a NodeManager links into the ApplicationMaster's folder.
    pub files: Vec<Shipped>,
    /// Files that containers read for themselves.
    pub read_later: Vec<Location>,
    /// The cluster's files, of which one upload serves all of a user's jobs.
    pub shared: Vec<Upload>,
    /// The name of the shared archive of site files.
    pub archive: Option<String>,
    /// What goes into the run's private folder.
    pub staged: Vec<Upload>,
    /// Whether a container adds to that folder, which must then exist even if it is empty.
    pub writes_to_folder: bool,
    pub executor_files: Option<ExecutorFiles>,
    /// File systems that the job says it uses.
    pub named_file_systems: Vec<String>,
}

/// A launch in the making.
pub(super) struct Draft<'a> {
    pub request: &'a Request<'a>,
    pub profile: &'a Profile,
    pub folder: Folder,
    pub expander: Expander<'a>,
    /// The job's own secret values.
    pub secrets: Redactor,
    /// What goes into the bundle, by name.
    pub private: Vec<(&'static str, Vec<u8>)>,
    /// What the files in `launch.inline` add to the command.
    pub inline_size: usize,
    pub launch: Launch,
}

/// The run's private folder.
pub(super) struct Folder {
    pub location: Location,
    pub salt: String,
}

impl Folder {
    pub fn upload(&self, name: &str, bytes: &[u8]) -> Upload {
        let hash = digest([self.salt.as_bytes(), bytes].concat());
        Upload { location: self.location.child(&format!("{hash}-{name}")), bytes: bytes.into() }
    }
}

impl<'a> Draft<'a> {
    pub fn user(&self) -> &'a str {
        &self.request.tenancy.identity.user
    }

    pub fn stage(&mut self, name: &str, bytes: &[u8]) -> Shipped {
        let upload = self.folder.upload(name, bytes);
        self.launch.staged.push(upload.clone());
        Shipped::private(upload.location, name)
    }

    /// Gives the ApplicationMaster a file. The command is copied into the logs, and has a size limit.
    pub fn write(&mut self, name: &'static str, text: String, is_secret: bool) {
        let size = word(&text).len();
        if is_secret || size > INLINE_LIMIT || self.inline_size + size > 2 * INLINE_LIMIT {
            self.private.push((name, text.into_bytes()));
        } else {
            self.inline_size += size;
            self.launch.inline.push((name, text));
        }
    }

    pub fn give_keytab(&mut self, keytab: &[u8]) {
        self.private.push((KEYTAB_FILE, keytab.to_vec()));
    }

    /// Comes last, when every secret is known.
    pub fn stage_private_files(&mut self) -> Result<(), Note> {
        let list = (!self.secrets.is_empty()).then(|| self.secrets.list());
        if self.private.is_empty() {
            list.map(|list| self.stage(SECRETS_LIST, list.as_bytes()));
            return Ok(());
        }
        let files = self.private.iter().map(|(name, bytes)| (*name, bytes.as_slice()));
        let bundle = pack(files.chain(list.as_ref().map(|list| (SECRETS_LIST, list.as_bytes()))))
            .map_err(|error| invalid(format!("The job's private files cannot be packed: {error}")))?;
        let Shipped { location, .. } = self.stage(BUNDLE, &bundle);
        self.launch.files.push(Shipped { kind: Kind::Archive, ..Shipped::private(location, BUNDLE_FOLDER) });
        let paths: String = self.private.iter().map(|(name, _)| format!("{BUNDLE_FOLDER}/{name} ")).collect();
        self.launch.steps.insert(0, format!("ln -s {paths}."));
        Ok(())
    }

    pub fn stage_files_from(&mut self) -> Result<Vec<Shipped>, Note> {
        let request = self.request;
        let mut files = Vec::new();
        for file in &request.app.spec.files_from {
            let bytes = request.supplied.bytes(&file.source)?;
            str::from_utf8(bytes).ok().filter(|_| file.source.is_secret()).inspect(|text| self.secrets.add_file(text));
            files.push(self.stage(&file.name, bytes));
        }
        Ok(files)
    }

    /// The files that a text names, with a pattern in HDFS expanded.
    pub fn sources(&mut self, text: &str) -> Result<Vec<Source>, Note> {
        self.expander.expand(Source::parse(text, self.profile)?)
    }

    pub fn all_sources(&mut self, files: &[FileUri]) -> Result<Vec<Source>, Note> {
        Ok(files.iter().map(|file| self.sources(&file.0)).collect::<Result<Vec<_>, _>>()?.concat())
    }
}
