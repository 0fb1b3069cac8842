//! What every workload's submission has in common.

use kube::ResourceExt;

use super::files::{Found, Kind, Shipped, Upload};
use super::placement::{Placement, place};
use super::spark::SparkLaunch;
use super::{Identity, Profile, invalid};
use crate::api::{Note, YarnApplication};
use crate::hadoop::path::base_name;
use crate::hadoop::quoting::word;
use crate::hadoop::submission::{Commands, ContainerSpec, Entries, SubmissionContext, Tags};
use crate::hadoop::survey::Survey;
use crate::hadoop::tags::{self, RunTag};

/// YARN's default limit is ten, and the operator needs three.
const MAX_USER_TAGS: usize = 7;

/// What the lifecycle needs to know of a plan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intent {
    pub placement: Placement,
    /// The name of the shared archive of site files.
    pub archive: Option<String>,
    /// Where to make the run's private folder, if it needs one.
    pub staging_parent: Option<String>,
}

pub struct Plan<'a> {
    pub intent: Intent,
    profile: &'a Profile,
    identity: Identity,
    user_tags: Vec<String>,
    spark: SparkLaunch,
}

pub fn plan<'a>(app: &YarnApplication, profile: &'a Profile, survey: &Survey) -> Result<Plan<'a>, Note> {
    let (namespace, name) = (app.namespace().unwrap_or_default(), app.name_any());
    let identity = profile.identity(&namespace, &name)?;
    let job = super::spark::Job::read(&app.spec, &name, profile)?;
    let user_tags = check_tags(job.tags())?;
    let placement = place(&job.wanted()?, profile.tenant(&namespace)?, survey)?;
    let spark = job.launch(&identity.user, &placement, survey)?;
    let intent = Intent {
        placement,
        archive: profile.archive_name().map(str::to_owned),
        staging_parent: spark.stages().then(|| identity.runs_folder.clone()),
    };
    Ok(Plan { intent, profile, identity, user_tags, spark })
}

fn check_tags(user_tags: Vec<String>) -> Result<Vec<String>, Note> {
    for tag in &user_tags {
        if tag.to_ascii_lowercase().starts_with(tags::PREFIX) {
            return Err(invalid(format!(
                "Tag {tag} starts with {}, which is kept for the operator's own tags.",
                tags::PREFIX
            )));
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

    /// The files whose size and time the submission must quote.
    pub fn lookups(&self) -> impl Iterator<Item = &str> {
        self.spark.files().map(|file| file.path.as_str())
    }

    pub fn archive(&self) -> Option<Upload> {
        self.profile.archive(self.user())
    }

    /// What goes into the run's private folder, once the lookups are done.
    pub fn staged(&self, found: &Found, folder: &str) -> Vec<Upload> {
        let staged = self.spark.written(found).into_iter().filter(|file| file.staged);
        staged.map(|file| Upload { path: file.path(folder), bytes: file.text.into_bytes().into() }).collect()
    }

    pub fn build(&self, id: &str, job_hash: &str, found: &Found, folder: Option<&str>) -> SubmissionContext {
        let mut resources = Entries::default();
        for file in self.spark.files().chain(self.spark.conf_archive()) {
            resources.0.insert(file.link.clone(), file.resource(found, Shipped::VISIBILITY));
        }
        let mut steps = Vec::new();
        for file in self.spark.written(found) {
            match folder.filter(|_| file.staged) {
                Some(folder) => {
                    let path = file.path(folder);
                    let staged =
                        Shipped { uri: self.profile.uri(&path), path, link: file.name.into(), kind: Kind::File };
                    resources.0.insert(staged.link.clone(), staged.resource(found, "APPLICATION"));
                }
                None => steps.push(format!("printf %s {} > {}", word(&file.text), file.name)),
            }
        }
        steps.extend(self.spark.command(id));

        // Spark insists on a folder of its own. It is told not to delete it, and it never makes it.
        let unused_folder = format!("{}/{id}", self.identity.runs_folder);
        let run_tag = RunTag {
            job_hash: job_hash.to_owned(),
            archive: self.intent.archive.clone(),
            folder: folder.map(|folder| base_name(folder).to_owned()),
        };
        let own_tags = [tags::installation(&self.identity.installation), self.identity.tag.clone(), run_tag.text()];
        let placement = &self.intent.placement;
        SubmissionContext {
            application_id: id.to_owned(),
            queue: placement.queue.clone(),
            priority: placement.priority,
            am_container_node_label_expression: placement.am_label.clone(),
            application_tags: Tags { tag: own_tags.into_iter().chain(self.user_tags.iter().cloned()).collect() },
            am_container_spec: ContainerSpec {
                commands: Some(Commands { command: steps.join(" && ") }),
                environment: Entries(self.spark.environment(&self.profile.uri(&unused_folder))),
                local_resources: resources,
                application_acls: Entries(self.spark.acls(self.user(), self.profile.spec.operator_user())),
            },
            ..self.spark.context.clone()
        }
    }
}
