//! The monitor's slow round: queues, labels, nodes, a stall, and a fresh witness.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, sleep};
use tracing::warn;

use super::lock;
use super::monitor::Session;
use crate::client::Query;
use crate::hadoop::reply::Fault;
use crate::hadoop::report::{ENDED_STATES, id_parts};
use crate::hadoop::settings::Settings;
use crate::hadoop::survey::Survey;
use crate::hadoop::text::digest;
use crate::lifecycle::cluster::{Active, Health};
use crate::lifecycle::stall::StallWatch;

const TICKS_PER_ROUND: u32 = 10;
const DEFAULT_STALL_SECONDS: i32 = 120;

/// How far back to look for a witness, in seconds, before taking any.
const WITNESS_AGES: [i64; 2] = [30, 1800];

/// After a failover, NodeManagers take a moment to register with the new ResourceManager.
const NODES_RETURN: Duration = Duration::from_secs(15);

pub struct Surveyor<'a> {
    session: Session<'a>,
    since: Timestamp,
    settings: Option<Settings>,
    own_user: Option<String>,
    stall_watch: StallWatch,
    latest: Option<(Arc<Survey>, Option<String>)>,
    has_sought_witness: bool,
    /// The survey from before a failover, and until when its count of nodes stands.
    earlier: Option<(Arc<Survey>, Instant)>,
}

impl<'a> Surveyor<'a> {
    pub fn new(session: Session<'a>, before_failover: Option<Arc<Survey>>) -> Self {
        let earlier = before_failover.map(|survey| (survey, Instant::now() + NODES_RETURN));
        Self {
            session,
            since: session.operator.now(),
            settings: None,
            own_user: None,
            stall_watch: StallWatch::default(),
            latest: None,
            has_sought_witness: false,
            earlier,
        }
    }

    /// A new ResourceManager is slow over its first pages, so live runs are followed with the old one's.
    pub async fn first_view(&mut self) -> Health {
        match &self.earlier {
            Some((survey, _)) => {
                Health::Up(Arc::new(Active { survey: survey.clone(), is_survey_inherited: true, ..self.view(None) }))
            }
            None => self.survey().await,
        }
    }

    pub async fn run(mut self) -> Infallible {
        let round = self.session.tick() * TICKS_PER_ROUND;
        let mut pause = if self.earlier.is_some() { Duration::ZERO } else { round };
        loop {
            sleep(pause).await;
            let started = Instant::now();
            let health = self.survey().await;
            self.session.cluster.report(self.session.connection, health);
            pause = round.max(started.elapsed() * 10);
        }
    }

    /// A page that cannot be read does not stop the monitoring: the last survey stands.
    async fn survey(&mut self) -> Health {
        let session @ Session { cluster, .. } = self.session;
        let looks_far_back = !self.has_sought_witness;
        let (result, witness) = tokio::join!(self.read_pages(), find_witness(session, looks_far_back));
        self.has_sought_witness |= witness.is_ok();
        if let Ok(Some(witness)) = witness {
            *lock(&cluster.witness) = Some(witness);
        }
        if let Err(fault) = &result {
            warn!(cluster = cluster.name, "cannot survey the cluster: {fault}");
        }
        let trouble = result.err().filter(|_| self.latest.is_none()).map(|fault| fault.to_string());
        Health::Up(Arc::new(self.view(trouble)))
    }

    fn view(&self, survey_trouble: Option<String>) -> Active {
        let Session { connection, active, .. } = self.session;
        let (survey, stall) = self.latest.clone().unwrap_or_default();
        Active {
            address: active.address.clone(),
            info: active.info.clone(),
            since: self.since,
            servers: connection.resource_managers.iter().map(|address| digest(address.to_string())).collect(),
            survey,
            is_survey_inherited: false,
            survey_trouble,
            stall,
        }
    }

    async fn read_pages(&mut self) -> Result<(), Fault> {
        let Session { operator, connection, active, .. } = self.session;
        if self.settings.is_none() {
            let (settings, own_user) = tokio::join!(connection.settings(active), active.who_is(None));
            (self.settings, self.own_user) = (settings.ok(), own_user.ok().flatten());
        }
        let settings = self.settings.clone().unwrap_or_else(|| connection.settings_from(None, active));
        let (root, labels, nodes) = tokio::try_join!(active.scheduler(), active.labels(), active.running_nodes())?;
        let patience = SignedDuration::from_secs(
            connection.profile.spec.stall_after_seconds.unwrap_or(DEFAULT_STALL_SECONDS).into(),
        );
        let stall = root
            .as_ref()
            .zip(nodes.as_ref())
            .and_then(|(root, nodes)| self.stall_watch.observe(root, nodes, operator.now(), patience));
        let mut survey = Survey::new(settings, root.as_ref(), labels, nodes.as_deref());
        // Only where a principal may map to another name. Otherwise it could be an anonymous user.
        survey.own_user = self.own_user.clone().filter(|_| connection.profile.spec.auth.kerberos.is_some());
        if let Some((earlier, _)) = self.earlier.as_ref().filter(|(_, until)| Instant::now() < *until) {
            survey.live_nodes.clone_from(&earlier.live_nodes);
        }
        self.latest = Some((Arc::new(survey), stall));
        Ok(())
    }
}

/// Any ended application is a sound witness, whoever's it is; a recent one just lasts longer. So
/// here, and only here, our own clock may stand in for the ResourceManager's.
async fn find_witness(session: Session<'_>, looks_far_back: bool) -> Result<Option<String>, Fault> {
    let (active, now) = (session.active, session.operator.now().as_millisecond());
    let windows = WITNESS_AGES.map(|seconds| Some(now - seconds * 1000)).into_iter().chain([None]);
    for finished_since in windows.take(if looks_far_back { usize::MAX } else { 1 }) {
        let ended = active
            .applications(Query { states: ENDED_STATES, finished_since, limit: Some(20), ..Query::default() })
            .await?;
        if let Some(report) = ended.into_iter().max_by_key(|report| id_parts(&report.id)) {
            // It joins the order in which YARN forgets only once its ApplicationMaster has gone.
            return Ok((!active.is_winding_down(&report.id).await?).then_some(report.id));
        }
    }
    Ok(None)
}
