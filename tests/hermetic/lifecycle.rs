//! The rules of `decide`, one situation at a time. The simulator covers their interleavings.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use yarn_operator::api::{ConditionType, FINALIZER, Phase, Reason, YarnApplication, YarnApplicationStatus};
use yarn_operator::hadoop::report::Report;
use yarn_operator::hadoop::settings::Retention;
use yarn_operator::launch::Intent;
use yarn_operator::lifecycle::{
    Answers, ClusterView, Effect, Evidence, Observation, Posted, Sighting, Ticket, decide, job_hash,
};

use crate::support::{TAG, app, assert_says, facts, report, start_of_time, survey, with};

const EPOCH: i64 = 1000;

/// One resource, and a YARN that answers as the test says.
pub struct Bench {
    pub app: YarnApplication,
    pub now: Timestamp,
    /// What YARN has under the resource's latest id.
    pub on_yarn: Option<Report>,
    history: Result<Option<Report>, &'static str>,
    post: Posted,
    evidence: Evidence,
    epoch: i64,
    ids: usize,
    /// The cluster, if it is not simply up.
    pub view: Option<ClusterView>,
    /// What a search by the resource's tag finds.
    tagged: Vec<Report>,
    /// Applications that something else submitted.
    pub others: Vec<Report>,
    /// How long the next list of children takes, and one that starts meanwhile.
    pub slow_list: Option<(SignedDuration, Report)>,
    wake_at: Option<Timestamp>,
}

impl Bench {
    pub fn of(app: YarnApplication) -> Self {
        let evidence = Evidence { epoch: EPOCH, witness_remains: true, ..Evidence::default() };
        Self {
            app,
            now: start_of_time(),
            on_yarn: None,
            history: Ok(None),
            post: Posted::Taken,
            evidence,
            epoch: EPOCH,
            ids: 0,
            view: None,
            tagged: Vec::new(),
            others: Vec::new(),
            slow_list: None,
            wake_at: None,
        }
    }

    pub fn running(fields: Value) -> Self {
        let mut bench = Self::of(app(fields));
        bench.settle();
        bench.yarn_says("RUNNING", "UNDEFINED");
        bench
    }

    /// Makes passes until none is due, and returns the effects that changed something.
    pub fn settle(&mut self) -> Vec<Effect> {
        let mut effects = self.pass();
        while self.wake_at == Some(self.now) || matches!(effects.last(), Some(Effect::Kill | Effect::Post)) {
            let more = self.pass();
            effects.extend(if more.is_empty() { vec![Effect::Look] } else { more });
        }
        effects.retain(|effect| matches!(effect, Effect::Post | Effect::Claim | Effect::Kill | Effect::Delete));
        effects
    }

    fn pass(&mut self) -> Vec<Effect> {
        let mut seen = Observation {
            cluster: self.view.clone().unwrap_or_else(|| ClusterView::Up(facts(self.epoch, Arc::new(survey())))),
            answers: Answers::default(),
        };
        seen.answers.doubt = self.app.run().is_some_and(|run| run.live().is_some());
        let mut effects = Vec::new();
        loop {
            let decision = decide(&self.app, &seen, self.now);
            // Through JSON, as the API server stores it.
            self.app.status =
                decision.status.map(|status| serde_json::from_value(json!(status)).unwrap()).or(self.app.status.take());
            self.wake_at = decision.wake_at;
            let Some(effect) = decision.effect else { return effects };
            effects.push(effect.clone());
            if effect == Effect::Delete {
                return effects;
            }
            self.perform(effect, &mut seen.answers);
        }
    }

    fn perform(&mut self, effect: Effect, answers: &mut Answers) {
        match effect {
            Effect::AddFinalizer => self.app.metadata.finalizers = Some(vec![FINALIZER.to_owned()]),
            Effect::RemoveFinalizer => self.app.metadata.finalizers = None,
            Effect::Search { .. } => answers.search = Some(Ok(self.tagged.clone())),
            Effect::Find { .. } => answers.candidates = Some(Ok(self.others.clone())),
            Effect::KillChildren { is_final } => {
                answers.childless = Some(Ok(self.others.drain(..).count() == 0 && is_final));
                if let Some((delay, child)) = self.slow_list.take() {
                    self.now += delay;
                    self.others.push(child);
                }
            }
            Effect::Plan { .. } => answers.plan = Some(Ok(Intent::default())),
            Effect::Prepare { .. } => answers.prepare = Some(Ok(())),
            Effect::TakeId => {
                self.ids += 1;
                answers.ticket = Some(Ok(Ticket { id: format!("id-{}", self.ids), epoch: self.epoch, witness: None }));
            }
            Effect::Post => {
                self.on_yarn = (self.post == Posted::Taken).then(|| report(&self.id(), "ACCEPTED", "UNDEFINED"));
                answers.posted(self.post.clone());
            }
            Effect::Claim => {
                self.on_yarn =
                    Some(Report { unmanaged_application: true, ..report(&self.id(), "ACCEPTED", "UNDEFINED") });
                answers.claimed(Posted::Taken);
            }
            Effect::Kill => {
                self.on_yarn = self.on_yarn.take().map(|live| Report {
                    state: "KILLED".into(),
                    final_status: "KILLED".into(),
                    ..live
                });
                answers.kill = Some(Ok(()));
            }
            Effect::Look => {
                answers.sighting = Some(Ok(self
                    .on_yarn
                    .clone()
                    .map_or(Sighting::Absent { epoch: self.epoch }, |report| Sighting::Present(report.into()))))
            }
            Effect::Prove => answers.evidence = Some(Ok(self.evidence.clone())),
            Effect::AskHistory => {
                answers.history = Some(self.history.clone().map_err(|why| Reason::AwaitingHistory.because(why)))
            }
            Effect::ReadLogs => answers.logs = Some(Ok(Vec::new())),
            Effect::Clean(folder) => answers.cleaned.push((folder, Ok(()))),
            Effect::Delete => unreachable!(),
        }
    }

    pub fn status(&self) -> &YarnApplicationStatus {
        self.app.status.as_ref().unwrap()
    }

    pub fn id(&self) -> String {
        self.status().application_id.clone().unwrap()
    }

    pub fn condition(&self, kind: ConditionType) -> Option<(bool, &str)> {
        kind.find(&self.status().conditions).map(|condition| (condition.status == "True", condition.message.as_str()))
    }

    pub fn yarn_says(&mut self, state: &str, final_status: &str) -> Vec<Effect> {
        self.on_yarn = Some(report(&self.id(), state, final_status));
        self.settle()
    }

    pub fn edit(&mut self, fields: Value) -> Vec<Effect> {
        self.app.spec = serde_json::from_value(with(json!(self.app.spec), fields)).unwrap();
        self.app.metadata.generation = self.app.metadata.generation.map(|generation| generation + 1);
        self.settle()
    }

    pub fn annotate(&mut self, key: &str, value: &str) -> Vec<Effect> {
        self.app.metadata.annotations.get_or_insert_default().insert(key.to_owned(), value.to_owned());
        self.settle()
    }

    pub fn wait(&mut self, seconds: i64) -> Vec<Effect> {
        self.now += SignedDuration::from_secs(seconds);
        self.settle()
    }

    /// Sleeps until the resource asked to be woken, and returns how long that was.
    fn wait_for_timer(&mut self) -> (f64, Vec<Effect>) {
        let slept = self.wake_at.unwrap().duration_since(self.now);
        self.now += slept;
        (slept.as_secs_f64(), self.settle())
    }
}

#[test]
fn of_every_pair_of_state_and_final_status_only_finished_with_succeeded_is_success() {
    let states = [
        "NEW",
        "NEW_SAVING",
        "SUBMITTED",
        "ACCEPTED",
        "RUNNING",
        "FINISHED",
        "FAILED",
        "KILLED",
        "FINISHING",
        "finished",
        "",
    ];
    for (state, verdict) in states.iter().flat_map(|state| {
        ["UNDEFINED", "SUCCEEDED", "FAILED", "KILLED", "ENDED", "succeeded", "NEW_VALUE", ""]
            .map(|verdict| (*state, verdict))
    }) {
        let mut bench = Bench::of(app(json!({})));
        bench.settle();
        assert_eq!(bench.yarn_says(state, verdict), []);

        let expected = match (state, verdict) {
            ("FINISHED", "SUCCEEDED") => Phase::Succeeded,
            ("KILLED", _) | ("FINISHED", "KILLED") => Phase::Killed,
            ("FINISHED" | "FAILED", _) => Phase::Failed,
            ("RUNNING", _) => Phase::Running,
            _ => Phase::Accepted,
        };
        let status = bench.status();
        assert_eq!(
            (
                status.phase,
                status.state.as_deref().unwrap_or_default(),
                status.final_status.as_deref().unwrap_or_default()
            ),
            (expected, state, verdict)
        );
        let holds = |kind| bench.condition(kind).is_some_and(|(holds, _)| holds);
        let (is_final, is_success) = (expected.is_final(), expected == Phase::Succeeded);
        assert_eq!(
            [ConditionType::Ready, ConditionType::Finished, ConditionType::Stalled, ConditionType::Reconciling]
                .map(holds),
            [is_success, is_final, is_final && !is_success, !is_final],
            "{state} {verdict}"
        );
        assert_eq!(bench.app.metadata.finalizers.is_none(), is_final);
    }
}

#[test]
fn the_phase_stays_running_through_a_failover_and_the_first_result_is_frozen() {
    let mut bench = Bench::running(json!({}));
    bench.yarn_says("ACCEPTED", "UNDEFINED");
    assert_eq!((bench.status().phase, bench.status().state.as_deref()), (Phase::Running, Some("ACCEPTED")));
    bench.yarn_says("FINISHED", "SUCCEEDED");
    let result = bench.status().clone();
    bench.yarn_says("FINISHED", "FAILED");
    assert_eq!(*bench.status(), result);
}

#[test]
fn a_jobs_own_result_beats_a_stop() {
    for fields in [json!({"suspend": true}), json!({"activeDeadlineSeconds": 1})] {
        let mut bench = Bench::running(json!({}));
        bench.now += SignedDuration::from_secs(5);
        bench.on_yarn = Some(report("id-1", "FINISHED", "SUCCEEDED"));
        assert_eq!((bench.edit(fields), bench.status().phase), (vec![], Phase::Succeeded));
    }
}

#[test]
fn an_application_that_runs_as_another_user_is_killed_and_one_that_took_the_id_is_left_alone() {
    let mut bench = Bench::running(json!({"restartPolicy": "Always"}));
    bench.on_yarn.as_mut().unwrap().user = "dr.who".into();
    assert_eq!((bench.settle(), bench.status().phase), (vec![Effect::Kill], Phase::Failed));

    let mut bench = Bench { post: Posted::Unknown("lost".into()), ..Bench::of(app(json!({}))) };
    bench.settle();
    bench.on_yarn = Some(Report { application_tags: String::new(), ..report("id-1", "FINISHED", "SUCCEEDED") });
    bench.post = Posted::Taken;
    assert_eq!(
        (bench.settle(), bench.id(), bench.status().phase),
        (vec![Effect::Post], "id-2".into(), Phase::Accepted)
    );
}

#[test]
fn an_unconfirmed_id_is_posted_again_only_with_proof() {
    let retention = Retention { in_memory: 1000, in_store: Some(100), lists_filtered: false };
    let counted = |epoch, ended, retention| Evidence { epoch, witness_remains: false, ended: Some(ended), retention };
    let cases = [
        (Evidence { witness_remains: true, ..counted(EPOCH, 1000, retention) }, true),
        (counted(EPOCH, 500, retention), true),
        (counted(EPOCH, 999, retention), false),
        (counted(EPOCH, 0, Retention { lists_filtered: true, ..retention }), false),
        (counted(EPOCH + 1, 50, retention), true),
        (counted(EPOCH + 1, 500, retention), false),
        (counted(EPOCH + 1, 0, Retention { in_store: None, ..retention }), false),
    ];
    for (evidence, is_proof) in cases {
        let mut bench =
            Bench { post: Posted::Unknown("lost".into()), ..Bench::of(app(json!({"restartPolicy": "OnFailure"}))) };
        assert_eq!(bench.settle(), [Effect::Post]);
        (bench.epoch, bench.evidence, bench.post) = (evidence.epoch, evidence.clone(), Posted::Taken);
        let expected = if is_proof {
            (vec![Effect::Post], Phase::Accepted)
        } else {
            (vec![Effect::Claim, Effect::Kill], Phase::Lost)
        };
        assert_eq!((bench.wait_for_timer().1, bench.status().phase), expected, "{evidence:?}");
        assert_eq!(bench.id(), "id-1");
    }
}

#[test]
fn a_404_from_an_older_epoch_is_not_believed() {
    let mut bench = Bench::running(json!({}));
    (bench.on_yarn, bench.epoch) = (None, EPOCH - 1);
    assert_eq!((bench.wait(3600), bench.status().phase), (vec![], Phase::Running));
}

#[test]
fn a_forgotten_application_takes_its_result_from_history_or_is_lost() {
    let forget = |policy: &str, history| {
        let mut bench = Bench { history, ..Bench::running(json!({"restartPolicy": policy})) };
        bench.on_yarn = None;
        bench.settle();
        bench
    };
    assert_eq!(forget("Never", Ok(Some(report("id-1", "FINISHED", "SUCCEEDED")))).status().phase, Phase::Succeeded);
    assert_eq!(forget("Always", Ok(None)).status().phase, Phase::Retrying);
    let others = Report { user: "other".into(), ..report("id-1", "FINISHED", "SUCCEEDED") };
    for history in [Ok(None), Ok(Some(others))] {
        let status = forget("OnFailure", history).status().clone();
        assert_eq!(
            (status.phase, status.state.unwrap(), status.final_status.unwrap()),
            (Phase::Lost, "KILLED".into(), "KILLED".into())
        );
    }
    for (history, patience) in [(Err("it is down"), 300), (Ok(Some(report("id-1", "RUNNING", "UNDEFINED"))), 10)] {
        let mut bench = forget("Never", history);
        assert_eq!((bench.wait(patience - 1), bench.status().phase), (vec![], Phase::Running));
        assert_eq!((bench.wait(1), bench.status().phase), (vec![], Phase::Lost));
    }
}

#[test]
fn retries_back_off_to_a_cap_with_jitter_and_history_keeps_ten() {
    let mut bench = Bench::running(json!({"restartPolicy": "OnFailure", "backoffLimit": 11}));
    for full in [5.0, 10.0, 20.0, 40.0, 80.0, 160.0, 300.0, 300.0, 300.0, 300.0, 300.0] {
        assert_eq!((bench.yarn_says("FAILED", "FAILED"), bench.status().phase), (vec![], Phase::Retrying));
        let (slept, effects) = bench.wait_for_timer();
        assert!(effects == [Effect::Post] && slept > 0.75 * full && slept < full, "{slept} of {full}");
    }
    bench.yarn_says("FAILED", "FAILED");
    assert_eq!((bench.status().phase, bench.wake_at), (Phase::Failed, None));
    assert_eq!(bench.status().history.iter().map(|run| run.number).collect::<Vec<_>>(), Vec::from_iter(3..=12));
}

#[test]
fn a_healthy_spell_resets_a_streaming_jobs_backoff() {
    let mut bench = Bench::running(json!({"restartPolicy": "Always"}));
    let mut fail_after = |seconds| {
        bench.yarn_says("RUNNING", "UNDEFINED");
        bench.wait(seconds);
        bench.yarn_says("FINISHED", "FAILED");
        bench.wait_for_timer().0
    };
    let delays = [1, 1, 1, 600].map(&mut fail_after);
    assert!(delays[2] > 15.0 && delays[3] <= 5.0, "{delays:?}");
}

#[test]
fn an_edit_acts_once_as_its_policy_says() {
    use Effect::{Kill, Post};
    // The policy; how the run ends; the effects of an edit while it is live, at its end, and after it.
    let cases = [
        (json!({}), "SUCCEEDED", [vec![], vec![], vec![]]),
        (json!({}), "FAILED", [vec![], vec![Post], vec![Post]]),
        (json!({}), "KILLED", [vec![], vec![], vec![]]),
        (json!({"updatePolicy": "Rerun"}), "SUCCEEDED", [vec![], vec![Post], vec![Post]]),
        (json!({"updatePolicy": "Replace"}), "SUCCEEDED", [vec![Kill, Post], vec![], vec![Post]]),
        (json!({"restartPolicy": "Always"}), "FAILED", [vec![Kill, Post], vec![], vec![Post]]),
    ];
    for (policy, verdict, [while_live, at_end, afterwards]) in cases {
        let mut bench = Bench::running(policy.clone());
        assert_eq!(
            [bench.edit(json!({"queue": "etl"})), bench.yarn_says("FINISHED", verdict)],
            [while_live, at_end],
            "{policy} {verdict}"
        );

        let mut bench = Bench::running(policy.clone());
        bench.yarn_says("FINISHED", verdict);
        assert_eq!(bench.edit(json!({"queue": "etl"})), afterwards, "{policy} {verdict}");
        assert_eq!(
            (bench.wait(3600), bench.condition(ConditionType::UpToDate).unwrap().0),
            (vec![], !afterwards.is_empty())
        );
    }
}

#[test]
fn edits_to_anything_but_the_job_never_run_it() {
    let edits = [
        json!({"restartPolicy": "Always", "backoffLimit": 9, "maxAppAttempts": 2}),
        json!({"updatePolicy": "Replace", "deletionPolicy": "Orphan", "ttlSecondsAfterFinished": 99_999}),
        json!({"activeDeadlineSeconds": 99_999, "pendingDeadlineSeconds": 99_999}),
        json!({"clusterName": "default", "spark": {"sparkConf": {"spark.a": "200"}, "arguments": [], "driver": {}}}),
    ];
    for verdict in ["UNDEFINED", "SUCCEEDED", "FAILED"] {
        let mut bench = Bench::running(json!({"spark": {"sparkConf": {"spark.a": 200}}}));
        if verdict != "UNDEFINED" {
            bench.yarn_says("FINISHED", verdict);
        }
        if verdict != "FAILED" {
            // An edit that its policy did not run must not be run by a later policy.
            bench.edit(json!({"priority": 1}));
        }
        for edit in &edits {
            assert_eq!([bench.edit(edit.clone()), bench.wait(3600)], [[], []], "{verdict} {edit}");
        }
    }
}

#[test]
fn only_a_token_not_seen_before_runs_the_job_again() {
    let mut bench = Bench::running(json!({"rerunToken": "a"}));
    bench.yarn_says("FINISHED", "SUCCEEDED");
    assert_eq!(bench.edit(json!({"rerunToken": "b"})), [Effect::Post]);
    assert!(!bench.condition(ConditionType::Finished).unwrap().0);
    assert_eq!([bench.edit(json!({"rerunToken": "c"})), bench.edit(json!({"rerunToken": "b"}))], [[], []]);
    assert_eq!(bench.yarn_says("FINISHED", "SUCCEEDED"), []);
    for token in [json!("a"), json!(null), json!("c")] {
        assert_eq!(bench.edit(json!({"rerunToken": token})), []);
    }
}

#[test]
fn annotations_act_only_on_the_run_that_they_name() {
    let mut bench = Bench::running(json!({"restartPolicy": "OnFailure"}));
    assert_eq!(
        [bench.annotate("yarnoperator.dev/kill", "id-9"), bench.annotate("yarnoperator.dev/rerun", "id-1")],
        [[], []]
    );
    assert_eq!(bench.annotate("yarnoperator.dev/kill", "id-1"), [Effect::Kill, Effect::Post]);
    bench.yarn_says("FAILED", "FAILED");
    assert_eq!((bench.annotate("yarnoperator.dev/kill", "id-2"), bench.status().phase), (vec![], Phase::Killed));
    bench.app.metadata.annotations = None;
    assert_eq!((bench.wait(3600), bench.status().phase), (vec![], Phase::Killed));
}

#[test]
fn retries_share_the_active_deadline_and_the_pending_one_spares_a_job_that_started_unseen() {
    let mut bench = Bench::running(json!({"restartPolicy": "OnFailure", "activeDeadlineSeconds": 60}));
    bench.wait(50);
    bench.yarn_says("FAILED", "FAILED");
    assert_eq!([bench.wait_for_timer().1, bench.wait_for_timer().1], [[Effect::Post], [Effect::Kill]]);
    assert_eq!((bench.now, bench.status().phase), (start_of_time() + SignedDuration::from_secs(60), Phase::Failed));

    let mut bench = Bench::of(app(json!({"pendingDeadlineSeconds": 60})));
    bench.settle();
    bench.now += SignedDuration::from_secs(61);
    assert_eq!((bench.yarn_says("RUNNING", "UNDEFINED"), bench.status().phase), (vec![], Phase::Running));
}

#[test]
fn the_largest_deadlines_are_only_far_away() {
    let mut bench = Bench::running(
        json!({"activeDeadlineSeconds": i64::MAX, "pendingDeadlineSeconds": i64::MAX, "ttlSecondsAfterFinished": i32::MAX}),
    );
    assert_eq!((bench.yarn_says("FINISHED", "SUCCEEDED"), bench.status().phase), (vec![], Phase::Succeeded));
}

#[test]
fn a_ttl_spares_what_a_gitops_tool_tracks_unless_it_is_a_hook() {
    let argo = ("argocd.argoproj.io/tracking-id", "jobs:yarnoperator.dev/YarnApplication:analytics/nightly");
    let cases = [
        (vec![], true),
        (vec![argo], false),
        (vec![argo, ("argocd.argoproj.io/hook", "PostSync")], true),
        (vec![("meta.helm.sh/release-name", "jobs")], false),
    ];
    for (annotations, is_deleted) in cases {
        let mut bench = Bench::running(json!({"ttlSecondsAfterFinished": 60}));
        annotations.iter().for_each(|(key, value)| drop(bench.annotate(key, value)));
        assert_eq!([bench.wait(3600), bench.yarn_says("FINISHED", "SUCCEEDED"), bench.wait(59)], [[], [], []]);
        assert_eq!(
            (bench.wait(1) == [Effect::Delete], bench.condition(ConditionType::Retained).is_none()),
            (is_deleted, is_deleted)
        );
    }
}

#[test]
fn a_refused_post_needs_no_claim_and_a_lost_one_does() {
    for (post, expected) in [
        (Posted::Refused("no access".into()), vec![]),
        (Posted::Unknown("lost".into()), vec![Effect::Claim, Effect::Kill]),
    ] {
        let mut bench = Bench { post, ..Bench::of(app(json!({}))) };
        bench.settle();
        assert_says(
            bench.condition(ConditionType::Ready).unwrap().1,
            if expected.is_empty() { "no access" } else { "lost" },
        );
        bench.app.metadata.deletion_timestamp = Some(Time(bench.now));
        assert_eq!((bench.settle(), &bench.status().state, &bench.app.metadata.finalizers), (expected, &None, &None));
    }
}

/// A resource that has lost its status, while its application and a stranger with its tag are live.
fn recreated(fields: Value) -> Bench {
    let mut bench = Bench::of(app(fields));
    let tags = format!("{TAG},yarn-operator-run:{}::", job_hash(&bench.app.spec));
    let own = Report { application_tags: tags, ..report("own", "RUNNING", "UNDEFINED") };
    bench.tagged = vec![Report { id: "forged".into(), user: "other".into(), ..own.clone() }, own.clone()];
    Bench { on_yarn: Some(own), ..bench }
}

#[test]
fn a_recreated_resource_finds_its_application_whatever_happens_first() {
    let mut bench = recreated(json!({}));
    assert_eq!((bench.settle(), bench.id(), bench.status().phase), (vec![], "own".into(), Phase::Running));

    let mut bench = recreated(json!({}));
    bench.app.metadata.finalizers = Some(vec![FINALIZER.to_owned()]);
    bench.app.metadata.deletion_timestamp = Some(Time(bench.now));
    assert_eq!((bench.settle(), &bench.app.metadata.finalizers), (vec![Effect::Kill], &None));

    let mut bench = recreated(json!({"pendingDeadlineSeconds": 5}));
    bench.view = Some(ClusterView::Unusable(Reason::ClusterNotFound.because("not restored yet")));
    assert_eq!((bench.settle(), bench.wait(5), bench.status().phase), (vec![], vec![], Phase::Failed));
    bench.view = None;
    assert_eq!((bench.settle(), bench.id(), bench.status().phase), (vec![], "own".into(), Phase::Running));
}

#[test]
fn a_cluster_that_is_pointed_elsewhere_does_not_lose_its_runs() {
    let mut bench = Bench::running(json!({"restartPolicy": "Always"}));
    let mut elsewhere = facts(EPOCH + 1, Arc::new(survey()));
    elsewhere.servers = ["another".to_owned()].into();
    (bench.view, bench.on_yarn) = (Some(ClusterView::Up(elsewhere)), None);
    assert_eq!((bench.wait(3600), bench.status().phase), (vec![], Phase::Running));
    assert_says(bench.condition(ConditionType::Ready).unwrap().1, "names other ResourceManagers");
}

#[test]
fn the_pending_deadline_gives_a_driver_time_to_reconnect_after_a_failover() {
    let mut bench = Bench::of(app(json!({"pendingDeadlineSeconds": 5})));
    bench.settle();
    bench.epoch += 1;
    assert_eq!([bench.wait(59), bench.wait_for_timer().1], [vec![], vec![Effect::Kill]]);
}

#[test]
fn a_status_copied_from_another_namespace_neither_reads_nor_kills_that_run() {
    let mut bench = Bench::running(json!({"restartPolicy": "Always"}));
    bench.app.metadata.namespace = Some("elsewhere".into());
    bench.app.metadata.deletion_timestamp = Some(Time(bench.now));
    assert_eq!((bench.settle(), bench.status().phase, &bench.app.metadata.finalizers), (vec![], Phase::Lost, &None));
}

#[test]
fn no_run_starts_on_what_an_earlier_resource_manager_said_of_its_queues() {
    let mut bench = Bench::of(app(json!({})));
    let mut inherited = facts(EPOCH, Arc::new(survey()));
    inherited.is_survey_inherited = true;
    bench.view = Some(ClusterView::Up(inherited));
    assert_eq!(bench.settle(), []);
    bench.view = None;
    assert_eq!(bench.settle(), [Effect::Post]);
}
