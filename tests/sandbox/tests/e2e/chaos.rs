//! Every fault at once.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::Method;
use sandbox::Signal;
use sandbox::proxy::Fate;
use serde_json::{Value, json};

use crate::world::{LIVE, REPLICAS, World, eventually, is_submission, text};

const BATCHES: usize = 20;
const BATCH: usize = 10;

#[test]
fn crashes_two_replicas_lost_replies_and_failovers_give_one_application_for_each_resource() {
    let world = World::exclusive("chaos");
    let posts = Arc::new(AtomicUsize::new(0));
    let counted = posts.clone();
    let _proxies = world.use_proxies(Arc::new(move |method, path, _| {
        counted.fetch_add(is_submission(method, path).into(), Ordering::SeqCst);
        match fastrand::u8(..10) {
            0 | 1 if method != Method::GET => Fate::LoseReply,
            2 if method != Method::GET => Fate::LoseRequest,
            0 if path.contains("/apps/application_") => Fate::LoseReply,
            _ => Fate::Deliver,
        }
    }));
    world.stop_operator();
    let restart = |name| {
        world.processes.end(name, Signal::KILL).unwrap();
        world.operator().spawn(name, &["--leader-elect=false"]).unwrap();
    };
    REPLICAS.into_iter().for_each(restart);

    for batch in 0..BATCHES {
        let before = posts.load(Ordering::SeqCst) as u64;
        for index in batch * BATCH..(batch + 1) * BATCH {
            let key = if index % 4 == 0 { "spark.db.password" } else { "spark.db.name" };
            world.create(&format!("job-{index}"), world.parked(json!({"spark": {"sparkConf": {key: index}}})));
        }
        eventually(
            "posts to be under way",
            || Ok(posts.load(Ordering::SeqCst).into()),
            |count| count.as_u64() > Some(before + 1),
        );
        if batch == 5 || batch == 12 {
            world.hadoop.kill_active().unwrap();
        }
        restart(REPLICAS[batch % 2]);
        if batch == 9 {
            world.hadoop.restore().unwrap();
        }
    }

    let statuses: Vec<_> =
        (0..BATCHES * BATCH).map(|index| world.app(&format!("job-{index}")).phase("Accepted")).collect();
    let applications = world.on_yarn(&[]);
    let ids = |all: &[Value], key| all.iter().map(|one| text(&one[key]).to_owned()).collect::<BTreeSet<_>>();
    assert_eq!((applications.len(), ids(&applications, "name").len()), (200, 200));
    assert_eq!(ids(&applications, "id"), ids(&statuses, "applicationId"));
    assert!(
        statuses.iter().any(|status| status["run"]["submission"]["posts"].as_i64() > Some(1)),
        "no fault reached a post"
    );
    assert!(world.staged().len() >= 100);

    world.kubernetes.delete(&world.collection()).unwrap();
    REPLICAS.into_iter().for_each(restart);
    world.delete_all().unwrap();
    assert_eq!((world.on_yarn(&[LIVE]), world.staged()), (Vec::new(), Vec::new()));
}
