//! Now and then, deletes the operator's files that no run needs any more.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

use tracing::{info, warn};

use super::monitor::Session;
use crate::client::Query;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{LIVE_STATES, Report};
use crate::lifecycle::sweep::{is_litter, needed};

const INTERVAL: Duration = Duration::from_secs(600);

pub async fn run(session: Session<'_>) -> Infallible {
    loop {
        let profile = &session.connection.profile;
        for user in profile.spec.tenants.iter().flat_map(|tenant| tenant.users()).collect::<BTreeSet<_>>() {
            for folder in [profile.archives_folder(user), profile.runs_folder(user)] {
                if let Err(fault) = sweep(session, user, &folder).await {
                    warn!(cluster = session.cluster.name, "cannot sweep {folder}: {fault}");
                }
            }
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn sweep(session: Session<'_>, user: &str, folder: &str) -> Result<(), Fault> {
    let Session { operator, connection, active, .. } = session;
    let mut entries = connection.hdfs.list(user, folder).await?;
    let mut keep_litter = |live: &[Report]| {
        let apps = operator.store.all();
        let installation = connection.profile.spec.installation();
        let runs = apps
            .iter()
            .filter_map(|app| app.run())
            .filter(|run| run.live().is_none_or(|live| live.installation == installation));
        let needed = needed(connection.profile.archive_hashes(), runs, live);
        entries.retain(|entry| is_litter(entry, &needed, operator.now()));
        !entries.is_empty()
    };
    if !keep_litter(&[]) {
        return Ok(());
    }
    let live =
        active.applications(Query { states: LIVE_STATES, tags: Some(&session.tags()), ..Query::default() }).await?;
    // A ResourceManager that is starting or stepping down gives a partial list.
    active.confirm().await?;
    keep_litter(&live);
    for entry in entries {
        let path = format!("{folder}/{}", entry.path_suffix);
        connection.hdfs.delete(user, &path).await?;
        info!(cluster = session.cluster.name, "deleted {path}, which nothing needs");
    }
    Ok(())
}
