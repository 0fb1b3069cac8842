//! What a job has printed. Nothing of it reaches a decision before its secrets are hidden.

use std::time::Duration;

use futures::future::OptionFuture;
use tokio::time::timeout;

use super::{Effects, Reach, submission};
use crate::api::{Note, Reason, YarnApplication};
use crate::client::LogSources;
use crate::connect::Connection;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{DriverLog, Report};
use crate::launch::{Redactor, listed_secrets, may_list_secrets};

/// A result is held back this long for its log, and after that the log is tried for longer.
const LOG_DEADLINES: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(20)];

const WITHHELD: &str =
    "YARN's diagnostics are withheld, because the list of what to hide in them could not be read from HDFS.";

impl Effects<'_> {
    pub async fn hide_secrets(&self, app: &YarnApplication, report: &mut Report) {
        let (true, Ok(Reach { connection, .. })) = (report.may_quote_job(), self.reach()) else { return };
        // The list of what to hide is then another resource's, and may be gone.
        let is_anothers = submission(app).is_ok_and(|saved| saved.adopted) && report.had_private_files();
        match timeout(LOG_DEADLINES[0], redactor(connection, app)).await {
            Ok(Ok(redactor)) if !is_anothers => redactor.apply(&mut report.diagnostics),
            _ => WITHHELD.clone_into(&mut report.diagnostics),
        }
    }

    /// The logs of the first attempt and of the last.
    pub(super) async fn read_logs(&self, app: &YarnApplication) -> Result<Vec<DriverLog>, Note> {
        let (Reach { cluster, connection, active, .. }, saved) = (self.reach()?, submission(app)?);
        let is_retry = app.run().is_some_and(|run| run.end.is_some());
        let read = async {
            let mut attempts = active.attempts(&saved.user, &saved.application_id).await?;
            attempts.retain(|attempt| !attempt.container_id.is_empty());
            attempts.sort_by_key(|attempt| attempt.id);
            let (Some(last), first) = (attempts.pop(), attempts.first()) else { return Ok(Vec::new()) };
            let _turn = cluster.log_reads.acquire().await;
            let (http, hdfs, site) = (&connection.http, &connection.hdfs, &connection.profile.site);
            let sources = LogSources {
                http,
                hdfs,
                site,
                scheme: active.address.scheme(),
                user: &saved.user,
                application: &saved.application_id,
            };
            let last = sources.driver_log(&last).await?;
            let first = OptionFuture::from(first.map(|first| sources.driver_log(first))).await.transpose();
            // The first attempt's node may be gone for good.
            let mut logs: Vec<_> =
                if is_retry { first.unwrap_or(None) } else { first? }.into_iter().chain([last]).collect();
            let redactor = redactor(connection, app).await?;
            logs.iter_mut().flat_map(|log| [&mut log.stdout, &mut log.stderr]).for_each(|text| redactor.apply(text));
            Ok::<_, Fault>(logs)
        };
        let result = timeout(LOG_DEADLINES[usize::from(is_retry)], read)
            .await
            .unwrap_or(Err(Fault::Unavailable("no answer in time".into())));
        result.map_err(|fault| Reason::ApplicationFailed.because(format!("The driver's log cannot be read: {fault}")))
    }
}

/// Knows the cluster's passwords, and the secret values that the run was started with.
async fn redactor(connection: &Connection, app: &YarnApplication) -> Result<Redactor, Fault> {
    let mut redactor = connection.profile.redactor();
    let Some(folder) = app.run().and_then(|run| run.staging.as_ref()) else { return Ok(redactor) };
    let files = connection.hdfs.list(&folder.user, &folder.path).await?;
    for name in files.iter().map(|file| &file.path_suffix).filter(|name| may_list_secrets(name)) {
        let content = connection.hdfs.read(&folder.user, &format!("{}/{name}", folder.path)).await?;
        let list = listed_secrets(name, &content);
        redactor.add(&list.map_err(|error| Fault::Unavailable(format!("{name} cannot be read: {error}")))?);
    }
    Ok(redactor)
}
