//! The effects that lead up to a post.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{Api, ResourceExt};

use super::shared::refused;
use super::{Effects, Reach, posted, submission, unreachable};
use crate::api::{Note, Reason, ValueSource, YarnApplication};
use crate::client::Readers;
use crate::hadoop::path::FileStatus;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{Report, id_parts};
use crate::launch::{self, Found, Intent, Listings, Location, Plan, Request, Supplied, Tenancy};
use crate::lifecycle::cluster::Health;
use crate::lifecycle::{Posted, Ticket};
use crate::operator::clusters::{config_map_files, secret_files};
use crate::operator::lock;
use crate::operator::writer::{WriteError, with_deadline};

const LOOKUPS_AT_ONCE: usize = 8;

impl Effects<'_> {
    fn planned(&self) -> Result<&Plan, Note> {
        self.plan.as_ref().ok_or_else(|| Reason::Starting.because("The job has not been checked yet."))
    }

    pub(super) async fn search(&self, tag: &str) -> Result<Vec<Report>, Note> {
        let mut found = self.reach()?.search(tag, &self.operator.queue).await?;
        // What to hide in them is not known until one is followed.
        found.iter_mut().filter(|report| report.may_quote_job()).for_each(|report| report.diagnostics.clear());
        Ok(found)
    }

    pub(super) async fn plan(&mut self, app: &YarnApplication, folder: &str) -> Result<Intent, Note> {
        let (reach, namespace) = (self.reach()?, app.namespace().unwrap_or_default());
        let profile = &reach.connection.profile;
        let survey = match self.cluster.map(|(_, snapshot)| &snapshot.state.health) {
            Some(Health::Up(active)) => active.survey.clone(),
            _ => Arc::default(),
        };
        let tenancy = Tenancy::of(app, &self.namespace_labels, profile)?;
        let supplied = self.read_references(&namespace, launch::references(&app.spec, &tenancy)).await?;
        let mut listings = Listings::new();
        loop {
            let request =
                Request { app, tenancy: &tenancy, supplied: &supplied, survey: &survey, listings: &listings, folder };
            let plan = launch::plan(&request, profile)?;
            if plan.unlisted.is_empty() {
                return Ok(self.plan.insert(plan).intent.clone());
            }
            let lists: Vec<_> = plan.unlisted.iter().map(|folder| reach.list(plan.user(), folder)).collect();
            for (folder, entries) in stream::iter(lists).buffered(LOOKUPS_AT_ONCE).try_collect::<Vec<_>>().await? {
                // A listing has the sizes and times, which spares a lookup of each match.
                self.found.extend(found_in(folder, &entries));
                listings.insert(folder.uri.clone(), entries);
            }
        }
    }

    /// By name, when a run starts: no namespace's Secrets are listed or kept.
    async fn read_references(&self, namespace: &str, references: Vec<ValueSource>) -> Result<Supplied, Note> {
        let (client, mut supplied, mut read) = (&self.operator.outside.kubernetes, Supplied::default(), HashMap::new());
        for source in &references {
            let Some(entry) = source.entry() else { continue };
            let (name, is_secret) = (entry.name.as_str(), source.is_secret());
            if is_secret && namespace == self.operator.namespace() && self.operator.clusters.name_secret(name) {
                return Err(Reason::UserRefused
                    .because(format!("Secret {name} belongs to a YarnCluster, and no job is given it.")));
            }
            if let Entry::Vacant(unread) = read.entry((name, is_secret)) {
                let object = if is_secret {
                    with_deadline(Api::<Secret>::namespaced(client.clone(), namespace).get_opt(name))
                        .await
                        .map(|found| found.map(|secret| (secret.uid(), secret_files(secret))))
                } else {
                    with_deadline(Api::<ConfigMap>::namespaced(client.clone(), namespace).get_opt(name))
                        .await
                        .map(|found| found.map(|map| (map.uid(), config_map_files(map))))
                };
                let (uid, files) = object
                    .map_err(|error| {
                        let is_refused = matches!(error, WriteError::Refused(_));
                        let reason = if is_refused { Reason::ReferenceNotFound } else { Reason::ReferenceUnavailable };
                        reason.because(format!("The operator cannot read {name}: {error}"))
                    })?
                    .unwrap_or_default();
                supplied.salt += &uid.unwrap_or_default();
                unread.insert(files);
            }
            supplied.values.extend(
                read.get(&(name, is_secret))
                    .and_then(|files| files.get(&entry.key))
                    .map(|value| (source.clone(), value.clone())),
            );
        }
        Ok(supplied)
    }

    /// Everything is looked up afresh, because users overwrite a jar and then apply.
    pub(super) async fn prepare(&mut self) -> Result<(), Note> {
        let (reach, plan) = (self.reach()?, self.planned()?);
        let user = plan.user();
        reach.connection.check_identity(&reach.active, user).await?;
        let mut listed = self.found.clone();
        for folder in launch::crowded_folders(plan.lookups().filter(|file| !listed.contains_key(&file.uri))) {
            listed.extend(found_in(&folder, &reach.first_page(user, &folder).await));
        }
        // In order, so that the same file is named each time if several are missing.
        let lookups: Vec<_> = plan
            .lookups()
            .filter(|file| !listed.contains_key(&file.uri))
            .map(|file| reach.look_up(user, file))
            .collect();
        let shared = futures::future::try_join_all(plan.shared().iter().map(|file| reach.share(user, file)));
        let (found, shared) =
            tokio::join!(stream::iter(lookups).buffered(LOOKUPS_AT_ONCE).try_collect::<Found>(), shared);
        let mut found = found?;
        found.extend(listed);
        found.extend(shared?);
        found.extend(futures::future::try_join_all(plan.staged().iter().map(|file| reach.upload(user, file))).await?);
        if let Some(folder) = plan.empty_folder() {
            let made = reach.connection.hdfs.make_folder(user, &folder.path, Readers::Owner).await;
            made.map_err(|fault| refused(&fault, "write", folder, user))?;
        }
        if let Some(file) = plan.staged_last(&found) {
            found.extend([reach.upload(user, &file).await?]);
        }
        let mut tokens = reach.connection.tokens(&reach.active, user, &plan.token_sources).await?;
        if plan.submits {
            tokens.extend([reach.connection.submitters_token(&reach.active, user).await?]);
        }
        (self.found, self.tokens) = (found, tokens);
        Ok(())
    }

    pub(super) async fn take_id(&self) -> Result<Ticket, Note> {
        let Reach { cluster, active, .. } = self.reach()?;
        let witness = lock(&cluster.witness).clone();
        let id = active.new_application(self.planned()?.user()).await.map_err(|fault| match fault {
            Fault::Refused { .. } => fault.note(Reason::SubmissionRefused, "YARN gives no application id"),
            fault => unreachable(fault),
        })?;
        let epoch = id_parts(&id).map_or(0, |(epoch, _)| epoch).max(active.info.epoch);
        Ok(Ticket { id, epoch, witness })
    }

    pub(super) async fn post(&mut self, app: &YarnApplication) -> Result<Posted, Note> {
        let (saved, tokens): (_, BTreeMap<_, _>) = (submission(app)?, std::mem::take(&mut self.tokens));
        let context = self.planned()?.build(
            &saved.application_id,
            app.run().map_or("", |run| &run.job_hash),
            &self.found,
            tokens,
        );
        self.operator.metrics.posts.inc();
        Ok(posted(self.reach()?.active.submit(&saved.user, &context).await))
    }
}

fn found_in(folder: &Location, entries: &[FileStatus]) -> impl Iterator<Item = (String, FileStatus)> {
    entries.iter().map(|entry| (folder.child(&entry.path_suffix).uri, entry.clone()))
}
