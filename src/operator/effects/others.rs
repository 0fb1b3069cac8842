//! Applications that the operator did not submit: those to adopt, and those that a script started.

use k8s_openapi::jiff::Timestamp;

use super::{Effects, submission, unreachable};
use crate::api::{Note, YarnApplication};
use crate::client::Query;
use crate::hadoop::report::{ENDED_STATES, LIVE_STATES, Report};
use crate::hadoop::tags;

impl Effects<'_> {
    pub(super) async fn find(
        &self,
        app: &YarnApplication,
        users: &[String],
        ended_since: Timestamp,
    ) -> Result<Vec<Report>, Note> {
        let reach = self.reach()?;
        let mut found = Vec::new();
        for user in users.iter().map(|user| Some(user.as_str())) {
            if let Some(id) = app.spec.adopt.as_ref().and_then(|adoption| adoption.application_id.as_ref()) {
                return Ok(Vec::from_iter(reach.active.application(user, id).await.map_err(unreachable)?));
            }
            // In this order, one that ends meanwhile is in both lists, not in neither.
            found.extend(reach.whole_list(Query { states: LIVE_STATES, user, ..Query::default() }).await?);
            let finished_since = Some(ended_since.as_millisecond().max(1));
            found.extend(
                reach.whole_list(Query { states: ENDED_STATES, user, finished_since, ..Query::default() }).await?,
            );
        }
        found.sort_by(|a, b| a.id.cmp(&b.id));
        found.dedup_by(|a, b| a.id == b.id);
        Ok(found)
    }

    /// Returns how many were live. Anyone can forge a tag, so only the run's own user's applications count.
    pub(super) async fn kill_children(&self, app: &YarnApplication) -> Result<usize, Note> {
        let (reach, saved) = (self.reach()?, submission(app)?);
        let (tag, user) = (tags::children_of(&saved.application_id), saved.user.as_str());
        let live = reach
            .whole_list(Query { states: LIVE_STATES, tags: Some(&tag), user: Some(user), ..Query::default() })
            .await?;
        let ids: Vec<_> =
            live.into_iter().filter(|child| child.user == user && child.has_tag(&tag)).map(|child| child.id).collect();
        let why = format!("yarn-operator stopped it because {}, which started it, has ended.", saved.application_id);
        for id in &ids {
            reach.kill(user, id, &why).await?;
        }
        Ok(ids.len())
    }
}
