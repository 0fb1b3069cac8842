//! What every workload's submission has in common.

use std::collections::{BTreeMap, BTreeSet};

use kube::ResourceExt;

use super::files::{Found, Location, Shipped, Stage, Upload};
use super::placement::{Placement, place};
use super::spark::{Job, SparkLaunch};
use super::{Identity, Profile, Supplied, Tenancy, invalid, tokens};
use crate::api::{Note, YarnApplication};
use crate::hadoop::path::base_name;
use crate::hadoop::quoting::word;
use crate::hadoop::submission::{Commands, ContainerSpec, Credentials, Entries, SubmissionContext, Tags};
use crate::hadoop::survey::Survey;
use crate::hadoop::tags::{self, RunTag};

/// YARN's default limit is ten, and the operator needs three.
const MAX_USER_TAGS: usize = 7;

/// The staged list of a run's secret values has this after its hash. It is what is hidden from the
/// status, even after a Secret has been changed.
pub const SECRETS_LIST: &str = "__secrets__";

pub struct Request<'a> {
    pub app: &'a YarnApplication,
    pub tenancy: &'a Tenancy<'a>,
    pub supplied: &'a Supplied,
    pub survey: &'a Survey,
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

pub struct Plan<'a> {
    pub intent: Intent,
    /// The file systems to get a delegation token for.
    pub token_sources: BTreeSet<String>,
    identity: Identity,
    viewers: Vec<String>,
    user_tags: Vec<String>,
    stage: Stage<'a>,
    spark: SparkLaunch,
}

pub fn plan<'a>(request: &Request, profile: &'a Profile) -> Result<Plan<'a>, Note> {
    let Request { app, tenancy, supplied, survey, folder } = *request;
    tokens::refuse_operators_keytab(supplied, profile)?;
    let job = Job::read(request, profile)?;
    let user_tags = check_tags(job.tags())?;
    let placement = place(&job.wanted()?, tenancy.tenant, survey)?;
    let salt = format!("{}{}", app.uid().unwrap_or_default(), supplied.salt);
    let mut stage = Stage { profile, folder: folder.to_owned(), salt, uploads: Vec::new() };
    let spark = job.launch(&placement, &mut stage)?;

    let used = spark.files().map(|file| file.location.authority.as_str());
    let token_sources = tokens::file_systems(used, &spark.named_file_systems(), tenancy.login.is_some(), profile)?;
    let intent = Intent {
        placement,
        archive: spark.conf_archive().map(|archive| base_name(&archive.location.path).to_owned()),
        folder: (spark.stages_cache || !stage.uploads.is_empty()).then(|| folder.to_owned()),
    };
    let viewers = survey.own_user.iter().chain([&profile.operator_user]).cloned().collect();
    Ok(Plan { intent, token_sources, identity: tenancy.identity.clone(), viewers, user_tags, stage, spark })
}

fn check_tags(user_tags: Vec<String>) -> Result<Vec<String>, Note> {
    for tag in &user_tags {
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
    Ok(user_tags)
}

impl Plan<'_> {
    pub fn user(&self) -> &str {
        &self.identity.user
    }

    /// The user's own files, whose size and time the submission must quote.
    pub fn lookups(&self) -> impl Iterator<Item = &Location> {
        let is_uploaded =
            |location: &Location| self.shared().iter().chain(self.staged()).any(|upload| upload.location == *location);
        self.spark.files().map(|file| &file.location).filter(move |location| !is_uploaded(location))
    }

    /// The cluster's files, of which one upload serves all of a user's jobs.
    pub fn shared(&self) -> &[Upload] {
        self.spark.shared()
    }

    /// What goes into the run's private folder.
    pub fn staged(&self) -> &[Upload] {
        &self.stage.uploads
    }

    /// What follows it there, once all else is found: a list of the files that is too long for the command.
    pub fn staged_last(&self, found: &Found) -> Option<Upload> {
        self.spark
            .stages_cache
            .then(|| self.spark.cache(found))
            .map(|(name, text)| self.stage.upload(name, text.as_bytes()))
    }

    pub fn build(
        &self,
        id: &str,
        job_hash: &str,
        found: &Found,
        tokens: BTreeMap<String, String>,
    ) -> SubmissionContext {
        let (cache_name, cache) = self.spark.cache(found);
        let staged_cache = self.staged_last(found).map(|upload| Shipped::private(upload.location, cache_name));
        let resources =
            self.spark.files().chain(&staged_cache).map(|file| (file.link.clone(), file.resource(found))).collect();
        let inline = self
            .spark
            .inline
            .iter()
            .map(|(name, text)| (*name, text))
            .chain(staged_cache.is_none().then_some((cache_name, &cache)));
        let steps: Vec<_> = inline
            .map(|(name, text)| format!("printf %s {} > {name}", word(text)))
            .chain(self.spark.command(id))
            .collect();

        // Spark insists on a folder of its own. It is told not to delete it, and it never makes it.
        let unused_folder = format!("{}/{id}", self.identity.runs_folder);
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
            application_tags: Tags { tag: own_tags.into_iter().chain(self.user_tags.iter().cloned()).collect() },
            am_container_spec: ContainerSpec {
                commands: Some(Commands { command: steps.join(" && ") }),
                environment: Entries(self.spark.environment(&self.stage.profile.uri(&unused_folder))),
                local_resources: Entries(resources),
                application_acls: Entries(self.spark.acls(self.user(), &self.viewers)),
                credentials: (!tokens.is_empty()).then_some(Credentials { tokens: Entries(tokens) }),
            },
            ..self.spark.context.clone()
        }
    }
}
