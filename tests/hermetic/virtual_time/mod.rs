//! The whole operator on a paused clock, between an API server and a Hadoop that are in memory.
//! This is for what real ones cannot give in a test: long outages, hangs, and exact counts.

mod hadoop;
mod kubernetes;
mod load;
mod metrics;
mod schedules;

use std::sync::Arc;
use std::time::Duration;

use hadoop::{Hadoop, Role};
use k8s_openapi::jiff::SignedDuration;
use kubernetes::{Kubernetes, Link};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use yarn_operator::operator::{Operator, Options, Surroundings};

use crate::support::{assert_says, cluster_spec, manifest, start_of_time, with};

const TICK: Duration = Duration::from_millis(500);

struct Rig {
    kubernetes: Kubernetes,
    hadoop: Arc<Hadoop>,
    began: Instant,
    replicas: Vec<Replica>,
}

struct Replica {
    operator: Arc<Operator>,
    shutdown: CancellationToken,
    task: JoinHandle<anyhow::Result<()>>,
}

impl Rig {
    async fn start() -> Self {
        let mut rig = Self::without_operator();
        rig.start_operator().await;
        rig
    }

    fn without_operator() -> Self {
        let began = Instant::now();
        let rig = Self {
            kubernetes: Kubernetes::new(began),
            hadoop: Arc::new(Hadoop::new(began)),
            began,
            replicas: Vec::new(),
        };
        let spec = cluster_spec(
            json!({"resourceManagers": ["http://rm0:8088", "http://rm1:8088"], "webhdfs": ["http://nn:9870"]}),
        );
        rig.kubernetes.put("yarnclusters", json!({"apiVersion": "yarnoperator.dev/v1alpha1", "kind": "YarnCluster", "metadata": {"name": "default", "generation": 1}, "spec": spec}));
        rig
    }

    async fn start_operator(&mut self) {
        self.start_replica(Link::default(), SignedDuration::ZERO).await;
    }

    async fn start_replica(&mut self, link: Link, clock_skew: SignedDuration) {
        let options = Options {
            namespace: Some("operator".into()),
            admin_address: String::new(),
            leader_elect: false,
            watch_namespaces: Vec::new(),
        };
        let (began, hadoop) = (self.began, self.hadoop.clone());
        let outside = Surroundings {
            kubernetes: self.kubernetes.client(link),
            hadoop: Arc::new(move |_| Ok(hadoop.clone())),
            clock: Box::new(move || start_of_time() + began.elapsed() + clock_skew),
        };
        let (operator, shutdown) = (Operator::new(options, outside), CancellationToken::new());
        self.replicas.push(Replica { task: tokio::spawn(operator.clone().run(shutdown.clone())), operator, shutdown });
        sleep(TICK).await;
    }

    async fn stop_operator(&mut self) {
        let replica = self.replicas.pop().unwrap();
        replica.shutdown.cancel();
        replica.task.await.unwrap().unwrap();
    }

    fn apply(&self, name: &str, fields: Value) {
        self.kubernetes
            .put("yarnapplications", with(manifest(fields), json!({"metadata": {"name": name, "uid": name}})));
    }

    /// Applies a job, and has YARN start it.
    async fn run(&self, name: &str, fields: Value) {
        self.apply(name, fields);
        sleep(TICK).await;
        self.hadoop.set_state(name, "RUNNING", "UNDEFINED");
        sleep(TICK * 2).await;
        assert_eq!(self.summary(name), ["Running", "Running"]);
    }

    /// The phase, and the reason of the Ready condition.
    fn summary(&self, name: &str) -> [Value; 2] {
        let status = &self.kubernetes.get("yarnapplications", name)["status"];
        [status["phase"].clone(), status["conditions"][0]["reason"].clone()]
    }

    fn cluster(&self) -> Value {
        self.kubernetes.get("yarnclusters", "default")["status"].clone()
    }
}

#[tokio::test(start_paused = true)]
async fn through_ten_minutes_with_no_active_resource_manager_nothing_ends_or_is_submitted_again() {
    for roles in [
        [Role::Refusing, Role::Standby],
        [Role::Hanging, Role::Standby],
        [Role::Standby, Role::Standby],
        [Role::Starting, Role::Hanging],
    ] {
        let rig = Rig::start().await;
        rig.run("live", json!({"restartPolicy": "Always"})).await;
        rig.run("ending", json!({})).await;

        rig.hadoop.set_roles(roles);
        rig.hadoop.set_state("ending", "FINISHED", "SUCCEEDED");
        sleep(Duration::from_secs(40)).await;
        rig.apply("new", json!({}));
        sleep(TICK).await;
        let writes = rig.kubernetes.writes();
        sleep(Duration::from_secs(600)).await;

        let unreachable = |phase| [phase, "ClusterUnreachable"];
        assert_eq!(
            ["live", "ending", "new"].map(|name| rig.summary(name)),
            ["Running", "Running", "Pending"].map(unreachable),
            "{roles:?}"
        );
        assert_eq!((rig.kubernetes.writes(), rig.hadoop.count("POST /ws/v1/cluster/apps")), (writes, 2), "{roles:?}");
        assert_eq!(
            [&rig.cluster()["conditions"][0]["status"], &rig.cluster()["activeResourceManager"]],
            [&json!("False"), &Value::Null]
        );
        assert_says(rig.cluster()["conditions"][0]["message"].as_str().unwrap(), "http://rm1:8088");

        rig.hadoop.set_roles(if roles[1] == Role::Hanging {
            [Role::Active, Role::Hanging]
        } else {
            [roles[0], Role::Active]
        });
        sleep(Duration::from_secs(1)).await;
        assert_eq!(
            ["live", "ending", "new"].map(|name| rig.summary(name)[0].clone()),
            ["Running", "Succeeded", "Accepted"],
            "{roles:?}"
        );
        assert_eq!(
            (rig.summary("live")[1].as_str(), rig.hadoop.count("POST /ws/v1/cluster/apps")),
            (Some("Running"), 3)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_failover_writes_nothing_to_a_live_resource() {
    let rig = Rig::start().await;
    rig.run("live", json!({})).await;
    let before = rig.kubernetes.get("yarnapplications", "live");

    rig.hadoop.set_roles([Role::Refusing, Role::Standby]);
    // ZooKeeper's default timeout, and as long again for a large recovery.
    sleep(Duration::from_secs(20)).await;
    rig.hadoop.set_roles([Role::Refusing, Role::Active]);
    sleep(Duration::from_secs(60)).await;

    assert_eq!(rig.kubernetes.get("yarnapplications", "live"), before);
    assert_eq!(rig.cluster()["activeResourceManager"], "http://rm1:8088");
}

#[tokio::test(start_paused = true)]
async fn a_submission_is_three_writes_and_the_monitors_cost_does_not_grow() {
    let mut requests_per_minute = Vec::new();
    for count in [10, 300] {
        let mut rig = Rig::start().await;
        let before = rig.kubernetes.writes();
        (0..count).for_each(|index| rig.apply(&format!("job-{index}"), json!({})));
        sleep(Duration::from_secs(10)).await;
        assert_eq!((rig.kubernetes.writes() - before, rig.hadoop.count("PUT /webhdfs")), (3 * count, 0));

        let (writes, requests) = (rig.kubernetes.writes(), rig.hadoop.count(""));
        sleep(Duration::from_secs(60)).await;
        requests_per_minute.push(rig.hadoop.count("") - requests);

        rig.stop_operator().await;
        let requests = rig.hadoop.count("");
        rig.start_operator().await;
        sleep(Duration::from_secs(5)).await;
        assert_eq!(rig.kubernetes.writes(), writes, "it wrote while nothing changed, or on a restart");
        assert!(rig.hadoop.count("") - requests < 60, "a restart asked for applications one by one");
    }
    assert!(
        requests_per_minute[0] == requests_per_minute[1] && requests_per_minute[0] <= 4 * 120,
        "{requests_per_minute:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_burst_shares_its_searches_and_lookups() {
    let rig = Rig::start().await;
    (0..320).for_each(|index| rig.apply(&format!("job-{index}"), json!({})));
    sleep(Duration::from_secs(2)).await;
    let [posts, lists, lookups] = ["POST /ws/v1/cluster/apps", "GET /ws/v1/cluster/apps", "GET /webhdfs"]
        .map(|request| rig.hadoop.count(request));
    assert!(posts == 320 && lists < 100 && lookups < 200, "{posts} posts, {lists} lists, {lookups} lookups");
}

#[tokio::test(start_paused = true)]
async fn an_end_shows_within_a_tick_even_when_it_was_stamped_long_before() {
    let rig = Rig::start().await;
    for (name, stamped_earlier) in [("prompt", 0), ("late", 3_000), ("ancient", 3_600_000)] {
        rig.run(name, json!({})).await;
        rig.hadoop.set_state(name, "FINISHED", "SUCCEEDED");
        rig.hadoop
            .edit(name, |app| app["finishedTime"] = (app["finishedTime"].as_i64().unwrap() - stamped_earlier).into());
        sleep(TICK + Duration::from_millis(50)).await;
        assert_eq!(rig.summary(name)[0], "Succeeded", "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_restart_without_recovery_loses_the_run_and_the_cluster_had_said_so() {
    let mut rig = Rig::start().await;
    rig.stop_operator().await;
    rig.hadoop.turn_off_recovery();
    rig.start_operator().await;
    assert_eq!(
        [&rig.cluster()["conditions"][1]["type"], &rig.cluster()["conditions"][1]["status"]],
        ["Recoverable", "False"]
    );
    rig.run("live", json!({"restartPolicy": "OnFailure"})).await;

    rig.hadoop.set_roles([Role::Refusing, Role::Active]);
    sleep(Duration::from_secs(600)).await;
    assert_eq!(
        (rig.summary("live"), rig.hadoop.count("POST /ws/v1/cluster/apps")),
        ([json!("Lost"), json!("Lost")], 1)
    );
}

#[tokio::test(start_paused = true)]
async fn shutdown_is_prompt_while_every_call_hangs() {
    let mut rig = Rig::start().await;
    rig.hadoop.set_roles([Role::Hanging, Role::Hanging]);
    rig.apply("stuck", json!({}));
    sleep(TICK).await;

    let asked = Instant::now();
    rig.stop_operator().await;
    let requests = rig.hadoop.count("");
    assert!(asked.elapsed() < Duration::from_secs(1));
    sleep(Duration::from_secs(60)).await;
    assert_eq!(rig.hadoop.count(""), requests);
}
