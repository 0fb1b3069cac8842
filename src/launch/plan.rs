//! What every workload's submission has in common.

use std::collections::{BTreeMap, BTreeSet};

use kube::ResourceExt;

use super::draft::{APP_ID, Access, Draft, Folder, Launch};
use super::files::{Found, Location, Shipped, Upload};
use super::pattern::{Expander, Listings};
use super::placement::Placement;
use super::{Identity, Profile, Redactor, Supplied, Tenancy, custom, invalid, shell, spark, tokens};
use crate::api::{Note, Workload, YarnApplication};
use crate::hadoop::path::base_name;
use crate::hadoop::quoting::word;
use crate::hadoop::report::CLAIM_TYPE;
use crate::hadoop::submission::{Commands, ContainerSpec, Credentials, Entries, SubmissionContext, Tags};
use crate::hadoop::survey::Survey;
use crate::hadoop::tags::{self, RunTag};

/// YARN's default limit is ten, and the operator needs three.
const MAX_USER_TAGS: usize = 7;

pub struct Request<'a> {
    pub app: &'a YarnApplication,
    pub tenancy: &'a Tenancy<'a>,
    pub supplied: &'a Supplied,
    pub survey: &'a Survey,
    /// The folders that an earlier plan named as [`Plan::unlisted`].
    pub listings: &'a Listings,
    /// The run's private folder, should it need one.
    pub folder: &'a str,
}

/// What the lifecycle needs to know of a plan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intent {
    pub placement: Placement,
    /// The name of the shared archive of site files.
    pub archive: Option<String>,
    /// The run's private folder, if it needs one.
    pub folder: Option<String>,
}

pub struct Plan {
    pub intent: Intent,
    /// Folders that patterns reach into. Unless there are none, list them and plan again.
    pub unlisted: Vec<Location>,
    /// The file systems to get a delegation token for.
    pub token_sources: BTreeSet<String>,
    /// Whether it needs a token for the ResourceManager too, to start applications of its own.
    pub submits: bool,
    identity: Identity,
    folder: Folder,
    launch: Launch,
}

pub fn plan(request: &Request, profile: &Profile) -> Result<Plan, Note> {
    let Request { app, tenancy, supplied, survey, listings, folder: path } = *request;
    tokens::refuse_operators_keytab(supplied, profile)?;
    let salt = format!("{}{}", app.uid().unwrap_or_default(), supplied.salt);
    let mut draft = Draft {
        request,
        profile,
        folder: Folder { location: profile.location(path.to_owned()), salt },
        expander: Expander { listings, unlisted: Vec::new() },
        secrets: Redactor::default(),
        private: Vec::new(),
        inline_size: 0,
        launch: Launch::default(),
    };
    match app.spec.workload() {
        Some(Workload::Spark(job)) => spark::launch(job, &mut draft)?,
        Some(Workload::Shell(job)) => shell::launch(job, &mut draft)?,
        Some(Workload::Custom(job)) => custom::launch(job, &mut draft)?,
        Some(Workload::Adopt(_)) | None => return Err(invalid("Set one of spark, shell and custom.")),
    }
    draft.stage_private_files()?;
    let Draft { folder, expander, mut launch, .. } = draft;
    check_tags(&launch.tags)?;
    // The operator would take the one for a claim, and for the other YARN deletes a service's files by name.
    let kind = &launch.context.application_type;
    if [CLAIM_TYPE, "yarn-service"].iter().any(|reserved| kind.eq_ignore_ascii_case(reserved)) {
        return Err(invalid(format!("The application type {kind} is reserved.")));
    }
    // Without view access for the operator, YARN blanks the times and hosts in its lists.
    launch.viewers.users.extend(survey.own_user.iter().chain([&profile.operator_user]).cloned());

    let used = launch.locations().map(|file| file.authority.as_str());
    let token_sources = tokens::file_systems(used, &launch.named_file_systems, tenancy.login.is_some(), profile)?;
    let stages = launch.writes_to_folder
        || !launch.staged.is_empty()
        || launch.executor_files.as_ref().is_some_and(|files| files.is_long());
    Ok(Plan {
        intent: Intent {
            placement: launch.placement.clone(),
            archive: launch.archive.clone(),
            folder: stages.then(|| path.to_owned()),
        },
        unlisted: expander.unlisted,
        token_sources,
        submits: app.spec.shell.is_some() && profile.is_secure(),
        identity: tenancy.identity.clone(),
        folder,
        launch,
    })
}

fn check_tags(user_tags: &[String]) -> Result<(), Note> {
    for tag in user_tags {
        let lower = tag.to_ascii_lowercase();
        if lower.starts_with(tags::PREFIX) {
            return Err(invalid(format!(
                "Tag {tag} starts with {}, which is kept for the operator's own tags.",
                tags::PREFIX
            )));
        }
        if lower.starts_with("userid=") {
            return Err(invalid(format!("Tag {tag} could have YARN place the job as another user.")));
        }
        if tag.len() > 100 || !tag.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Err(invalid(format!("Tag {tag} must be at most 100 printable ASCII characters.")));
        }
    }
    if user_tags.len() > MAX_USER_TAGS {
        return Err(invalid(format!("There are {} tags, and at most {MAX_USER_TAGS} fit.", user_tags.len())));
    }
    Ok(())
}

impl Launch {
    fn locations(&self) -> impl Iterator<Item = &Location> {
        self.files.iter().map(|file| &file.location).chain(&self.read_later)
    }
}

impl Access {
    fn acl(&self, owner: &str) -> String {
        if self.users.contains("*") || self.groups.contains("*") {
            return "*".to_owned();
        }
        let users: BTreeSet<_> = self.users.iter().map(String::as_str).chain([owner]).collect();
        [users, self.groups.iter().map(String::as_str).collect()].map(|names| Vec::from_iter(names).join(",")).join(" ")
    }
}

impl Plan {
    pub fn user(&self) -> &str {
        &self.identity.user
    }

    /// The user's own files, which must exist, and whose size and time the submission may quote.
    pub fn lookups(&self) -> impl Iterator<Item = &Location> {
        let is_uploaded =
            |location: &Location| self.shared().iter().chain(self.staged()).any(|upload| upload.location == *location);
        self.launch.locations().filter(move |location| !is_uploaded(location))
    }

    /// The cluster's files, of which one upload serves all of a user's jobs.
    pub fn shared(&self) -> &[Upload] {
        &self.launch.shared
    }

    /// What goes into the run's private folder.
    pub fn staged(&self) -> &[Upload] {
        &self.launch.staged
    }

    /// The run's private folder, if it has to be made and no upload makes it.
    pub fn empty_folder(&self) -> Option<&Location> {
        (self.launch.writes_to_folder && self.launch.staged.is_empty()).then_some(&self.folder.location)
    }

    /// What follows the staged files, once all else is found: a list of the files that is too long for the command.
    pub fn staged_last(&self, found: &Found) -> Option<Upload> {
        let files = self.launch.executor_files.as_ref().filter(|files| files.is_long())?;
        Some(self.folder.upload(spark::CACHE_FILE, files.text(found).as_bytes()))
    }

    pub fn build(
        &self,
        id: &str,
        job_hash: &str,
        found: &Found,
        tokens: BTreeMap<String, String>,
    ) -> SubmissionContext {
        let launch = &self.launch;
        let staged_list = self.staged_last(found).map(|upload| Shipped::private(upload.location, spark::CACHE_FILE));
        let short_list = launch.executor_files.as_ref().filter(|files| !files.is_long());
        let short_list = short_list.map(|files| (spark::CACHE_FILE, files.text(found)));
        let writes =
            launch.inline.iter().chain(&short_list).map(|(name, text)| format!("printf %s {} > {name}", word(text)));
        let steps: Vec<_> = writes.chain(launch.steps.iter().map(|step| step.replace(APP_ID, id))).collect();
        let resources = launch.files.iter().chain(&staged_list).map(|file| (file.link.clone(), file.resource(found)));
        let environment = launch.environment.iter().map(|(name, value)| (name.clone(), value.replace(APP_ID, id)));
        let acls = [("VIEW_APP", &launch.viewers), ("MODIFY_APP", &launch.modifiers)];

        let Intent { placement, archive, folder } = &self.intent;
        let run_tag = RunTag {
            job_hash: job_hash.to_owned(),
            archive: archive.clone(),
            folder: folder.as_deref().map(|path| base_name(path).to_owned()),
        };
        let own_tags = [tags::installation(&self.identity.installation), self.identity.tag.clone(), run_tag.text()];
        SubmissionContext {
            application_id: id.to_owned(),
            queue: placement.queue.clone(),
            priority: placement.priority,
            am_container_node_label_expression: placement.am_label.clone(),
            application_tags: Tags { tag: own_tags.into_iter().chain(launch.tags.iter().cloned()).collect() },
            am_container_spec: ContainerSpec {
                commands: Some(Commands { command: steps.join(" && ") }),
                environment: Entries(environment.collect()),
                local_resources: Entries(resources.collect()),
                application_acls: Entries(
                    acls.map(|(right, access)| (right.to_owned(), access.acl(self.user()))).into(),
                ),
                credentials: (!tokens.is_empty()).then_some(Credentials { tokens: Entries(tokens) }),
            },
            ..launch.context.clone()
        }
    }
}
