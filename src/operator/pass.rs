//! One look at one resource: decide, save, act, and again until there is nothing to do.

use std::sync::Arc;
use std::time::Duration;

use kube::Resource;
use tracing::{debug, warn};

use super::Operator;
use super::cluster::{Cluster, Snapshot};
use super::effects::Effects;
use super::namespaces::Labels;
use super::queue::{LaneId, Queue};
use super::store::{Key, Origin, version};
use super::tracker::News;
use super::worker::{Passed, RETRY, RETRY_CONFLICT, RETRY_REFUSED, Work};
use super::writer::{WriteError, Writer, with_deadline};
use crate::api::{Reason, YarnApplication};
use crate::connect::Connection;
use crate::launch::Tenancy;
use crate::lifecycle::schedule::{awaits_admission, is_listed};
use crate::lifecycle::{Answers, ClusterView, Effect, Observation, Sighting, decide, may_have_to_stop};

/// From a run's last status until its finalizer goes.
const RELEASE_DELAY: Duration = Duration::from_millis(200);

impl Work for YarnApplication {
    fn queue(operator: &Operator) -> &Queue {
        &operator.queue
    }

    fn wake(operator: &Operator, key: Key) {
        operator.wake_each([key]);
    }

    fn review(operator: &Operator, key: Key) {
        operator.store.get(&key).inspect(|app| operator.review(key, app));
    }

    async fn pass(operator: &Operator, key: &Key) -> Passed {
        let Some(app) = operator.store.get(key) else { return Passed::default() };
        let is_held = awaits_admission(&app, operator.schedules.owner_of(&app).as_deref());
        let mut pass = Pass { operator, key, writer: operator.writer_in(&key.namespace), app };
        let delay = if is_held { None } else { pass.run().await };
        Passed { version_seen: version(&*pass.app), delay }
    }
}

impl Operator {
    /// For resources that have news.
    pub(super) fn wake_each(&self, keys: impl IntoIterator<Item = Key>) {
        for key in keys {
            if let Some(app) = self.store.get(&key) {
                self.queue.wake(key, LaneId::of(&app, true), None);
            }
        }
    }

    /// For a resource that may have none. It is tracked at once, so that news need not wait for its turn.
    pub(super) fn review(&self, key: Key, app: &YarnApplication) {
        // A standby does not poll, so what it took for known would grow stale.
        if !self.queue.is_open() {
            return;
        }
        let cluster = self.clusters.get(app.current_cluster());
        let has_news = cluster.is_some_and(|cluster| cluster.tracker.track(&key, app));
        self.queue.wake(key, LaneId::of(app, has_news || may_have_to_stop(app, self.now())), None);
    }

    pub(super) fn wake_all_on(&self, cluster: &str) {
        self.wake_where(|app| app.current_cluster() == cluster);
    }

    pub(super) fn wake_where(&self, is_affected: impl Fn(&YarnApplication) -> bool) {
        let mut apps = self.store.all();
        apps.retain(|app| is_affected(app));
        // So that a backlog starts in the order in which it was applied.
        apps.sort_by_key(|app| app.metadata.creation_timestamp.as_ref().map(|time| time.0));
        for app in apps {
            self.review(Key::of(&*app), &app);
        }
    }
}

struct Pass<'a> {
    operator: &'a Operator,
    key: &'a Key,
    writer: Writer<'a, YarnApplication>,
    app: Arc<YarnApplication>,
}

impl Pass<'_> {
    /// Returns when to look again.
    async fn run(&mut self) -> Option<Duration> {
        let cluster = self.operator.clusters.get(self.app.current_cluster());
        let _in_use = futures::future::OptionFuture::from(cluster.as_ref().map(|cluster| cluster.in_use.read())).await;
        let snapshot = cluster.as_ref().map(|cluster| cluster.snapshot());
        let labels = self.operator.namespaces.labels(&self.key.namespace);
        let mut seen =
            Observation { cluster: self.view(snapshot.as_ref(), labels.as_deref()), answers: Answers::default() };
        let reach = cluster.as_deref().zip(snapshot.as_ref());
        let effects =
            Effects::new(self.operator, reach, labels.unwrap_or_default(), self.operator.queue.woken_at(self.key));
        match self.collect(cluster.as_deref(), &seen.cluster) {
            Some(News::Report(mut report)) => {
                effects.hide_secrets(&self.app, &mut report).await;
                seen.answers.sighting = Some(Ok(Sighting::Present(report)));
            }
            Some(News::Missing) => seen.answers.doubt = true,
            None => {}
        }

        let result = self.steps(cluster.as_deref(), effects, &mut seen).await;
        let had_news = seen.answers.doubt || seen.answers.sighting.is_some();
        let is_mirrored = result.is_ok() && matches!(seen.answers.sighting, Some(Ok(Sighting::Present(_))));
        if let (true, false, Some(cluster), Some(live)) =
            (had_news, is_mirrored, &cluster, self.app.run().and_then(|run| run.live()))
        {
            cluster.tracker.doubt(live);
        }
        match result {
            Ok(delay) => delay,
            Err(WriteError::Gone) => None,
            Err(WriteError::Conflict) => self.reread().await,
            Err(WriteError::Refused(why)) => {
                self.operator.announce_refused_write(self.app.object_ref(&()), &why);
                Some(RETRY_REFUSED)
            }
            Err(WriteError::Failed(why)) => {
                warn!(resource = %self.key, application_id = self.application_id(), "cannot write: {why}");
                Some(RETRY)
            }
        }
    }

    fn view(&self, snapshot: Option<&Snapshot>, labels: Option<&Labels>) -> ClusterView {
        let Some(snapshot) = snapshot else {
            return ClusterView::Unusable(
                Reason::ClusterNotFound
                    .because(format!("There is no YarnCluster named {}.", self.app.current_cluster())),
            );
        };
        let selects = snapshot.state.resource.spec.tenants.iter().any(|tenant| tenant.namespace_selector.is_some());
        let none = Labels::new();
        // The first tenant that matches wins, so none can be chosen before the namespace's labels are known.
        let Some(labels) = labels.or((!selects).then_some(&none)) else { return ClusterView::Connecting };
        let identity = |connection: &Arc<Connection>| {
            Tenancy::of(&self.app, labels, &connection.profile).map(|tenancy| tenancy.identity)
        };
        snapshot.state.view(snapshot.connection.as_ref().map(identity))
    }

    /// News is left for later while the cluster is out of view, because no decision would use it.
    fn collect(&self, cluster: Option<&Cluster>, view: &ClusterView) -> Option<News> {
        let (tracker, live) = (&cluster?.tracker, self.app.run()?.live()?);
        tracker.track(self.key, &self.app);
        matches!(view, ClusterView::Up(_)).then(|| tracker.collect(live))?
    }

    async fn steps(
        &mut self,
        cluster: Option<&Cluster>,
        mut effects: Effects<'_>,
        seen: &mut Observation,
    ) -> Result<Option<Duration>, WriteError> {
        let first_cluster = self.app.current_cluster().to_owned();
        loop {
            let now = self.operator.now();
            let decision = decide(&self.app, seen, now);
            if let Some(status) = &decision.status {
                let (old, saved) = (self.app.clone(), self.writer.status(&self.app, status).await?);
                self.keep(saved);
                self.operator.announce(&old, &self.app);
                if let Some(cluster) = cluster {
                    let report = match &seen.answers.sighting {
                        Some(Ok(Sighting::Present(report))) => Some(&**report),
                        _ => None,
                    };
                    cluster.metrics.status_saved(&old, &self.app, report, self.operator.now());
                }
                // What this pass knows is about one cluster.
                if self.app.current_cluster() != first_cluster {
                    return Ok(Some(Duration::ZERO));
                }
                if let Some(cluster) = cluster {
                    cluster.tracker.track(self.key, &self.app);
                }
            }
            debug!(resource = %self.key, application_id = self.application_id(), effect = ?decision.effect, saved = decision.status.is_some());
            match decision.effect {
                None => return Ok(decision.wake_at.map(|at| self.operator.time_until(at))),
                // Its schedule has yet to record how it ended, and wakes it when it has.
                Some(Effect::Delete) if self.is_listed_as_active() => return Ok(None),
                Some(Effect::Delete) => return self.writer.delete(&self.app).await.map(|()| None),
                // Ends come a list at a time, and this write would hold up the others' results.
                Some(Effect::RemoveFinalizer) if decision.status.is_some() => return Ok(Some(RELEASE_DELAY)),
                Some(effect @ (Effect::AddFinalizer | Effect::RemoveFinalizer)) => {
                    let saved = self.writer.finalizer(&self.app, effect == Effect::AddFinalizer).await?;
                    self.keep(saved);
                    if self.app.metadata.deletion_timestamp.is_some() {
                        return Ok(None);
                    }
                }
                Some(effect) => effects.perform(&self.app, effect, &mut seen.answers).await,
            }
        }
    }

    fn application_id(&self) -> Option<&str> {
        self.app.status.as_ref()?.application_id.as_deref()
    }

    fn is_listed_as_active(&self) -> bool {
        self.operator.schedules.owner_of(&self.app).is_some_and(|schedule| is_listed(&self.app, &schedule))
    }

    fn keep(&mut self, saved: YarnApplication) {
        self.operator.pace.written(version(&saved));
        self.app = self.operator.remember(saved, Origin::Reply).new;
    }

    /// Does not wait for the watch, which may be lagging.
    async fn reread(&mut self) -> Option<Duration> {
        let Ok(fresh) = with_deadline(self.writer.api.get(&self.key.name)).await else { return Some(RETRY) };
        self.operator.remember(fresh, Origin::Read(version(&*self.app)));
        Some(RETRY_CONFLICT)
    }
}
