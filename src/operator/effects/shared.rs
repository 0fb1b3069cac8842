//! The requests that come before a post. In a burst, each serves many passes.

use std::sync::Arc;

use tokio::time::Instant;

use super::Reach;
use crate::api::{Note, Reason};
use crate::client::Query;
use crate::hadoop::path::FileStatus;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{LIVE_STATES, Report};
use crate::hadoop::tags;
use crate::launch::{Location, Upload};
use crate::operator::batch::{Batches, LARGEST};
use crate::operator::queue::Queue;
use crate::operator::recent::Recent;

/// A user and a URI.
type FileAs = (String, String);

#[derive(Default)]
pub struct SharedRequests {
    /// By the ResourceManager's epoch.
    searches: Batches<i64, String, Result<Vec<Report>, Note>>,
    /// The tags that no live application had, each with the epoch.
    unused_tags: Recent<(i64, String), ()>,
    lookups: Batches<FileAs, (), Result<Option<FileStatus>, Fault>>,
    files: Recent<FileAs, FileStatus>,
    pages: Batches<FileAs, (), Arc<Vec<FileStatus>>>,
}

pub(super) fn refused(fault: &Fault, action: &str, file: &Location, user: &str) -> Note {
    fault.note(Reason::StorageUnavailable, &format!("HDFS does not let the operator {action} {} as {user}", file.path))
}

impl Reach<'_> {
    /// YARN reads through all its applications for a search, so each also asks about those that start next.
    pub(super) async fn search(&self, tag: &str, queue: &Queue) -> Result<Vec<Report>, Note> {
        let (shared, epoch) = (&self.cluster.shared, self.active.info.epoch);
        if shared.unused_tags.get(&(epoch, tag.to_owned()), self.woken_at).is_some() {
            return Ok(Vec::new());
        }
        let list = async |mut asked: Vec<String>| {
            let (installation, asked_at) = (self.connection.profile.spec.installation(), Instant::now());
            let upcoming = queue.upcoming(&self.cluster.name, LARGEST.saturating_sub(asked.len()));
            let mut ahead: Vec<_> =
                upcoming.iter().map(|key| tags::resource(installation, &key.namespace, &key.name)).collect();
            asked.extend(ahead.iter().cloned());
            let found = self
                .whole_list(Query { states: LIVE_STATES, tags: Some(&asked.join(",")), ..Query::default() })
                .await?;
            ahead.retain(|tag| !found.iter().any(|report| report.has_tag(tag)));
            shared.unused_tags.keep(asked_at, ahead.into_iter().map(|tag| ((epoch, tag), ())));
            Ok(found)
        };
        let mut found = shared.searches.ask(epoch, tag.to_owned(), list).await?;
        found.retain(|report| report.has_tag(tag));
        Ok(found)
    }

    /// Empty if it cannot be had. Each file is then looked up, which needs fewer rights and names any trouble.
    pub(super) async fn first_page(&self, user: &str, folder: &Location) -> Arc<Vec<FileStatus>> {
        let hdfs = self.connection.file_system(&folder.authority);
        let page = async |_| Arc::new(hdfs.first_page(user, &folder.path).await.unwrap_or_default());
        self.cluster.shared.pages.ask((user.to_owned(), folder.uri.clone()), (), page).await
    }

    pub(super) async fn look_up(&self, user: &str, file: &Location) -> Result<(String, FileStatus), Note> {
        let (shared, question) = (&self.cluster.shared, (user.to_owned(), file.uri.clone()));
        if let Some(status) = shared.files.get(&question, self.woken_at) {
            return Ok((file.uri.clone(), status));
        }
        let status = async |_| {
            let asked_at = Instant::now();
            let found = self.connection.file_system(&file.authority).status(user, &file.path).await?;
            shared.files.keep(asked_at, found.clone().map(|status| (question.clone(), status)));
            Ok(found)
        };
        match shared.lookups.ask(question.clone(), (), status).await {
            Ok(Some(status)) => Ok((file.uri.clone(), status)),
            Ok(None) => Err(Reason::FileNotFound.because(format!(
                "hdfs://{}{} does not exist. The job starts once it does.",
                file.authority, file.path
            ))),
            Err(fault) => Err(refused(&fault, "look up", file, user)),
        }
    }

    pub(super) async fn list<'a>(
        &self,
        user: &str,
        folder: &'a Location,
    ) -> Result<(&'a Location, Vec<FileStatus>), Note> {
        let failed = |fault| refused(&fault, "list", folder, user);
        Ok((folder, self.connection.file_system(&folder.authority).list(user, &folder.path).await.map_err(failed)?))
    }

    pub(super) async fn share(&self, user: &str, file: &Upload) -> Result<(String, FileStatus), Note> {
        match self.look_up(user, &file.location).await {
            Err(note) if note.reason == Reason::FileNotFound => {
                let _turn = self.cluster.archive_upload.acquire().await;
                self.upload(user, file).await
            }
            found => found,
        }
    }

    pub(super) async fn upload(
        &self,
        user: &str,
        Upload { location, bytes }: &Upload,
    ) -> Result<(String, FileStatus), Note> {
        let failed = |fault| refused(&fault, "write", location, user);
        Ok((location.uri.clone(), self.connection.hdfs.ensure(user, &location.path, bytes).await.map_err(failed)?))
    }
}
