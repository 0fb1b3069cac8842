//! Seeded histories of the real `decide` against a model of YARN and of the API server.
//!
//! Two replicas take small steps in any order, from stale copies, and crash between any two.
//! Requests are lost, answered late or not at all. YARN fails over, with or without recovery, and
//! forgets. A user edits, suspends, reruns, kills, deletes, and restores without the status.
//! Safety is checked at every step; then the faults stop, and the resource must settle, woken only
//! as the real operator would wake it.
//!
//! The model keeps to the documented limits: YARN does not forget an id while a post of it is on
//! its way, and the status is lost only while the application is live.

mod api;
mod checks;
mod history;
mod replica;
mod yarn;

use history::{History, Sabotage};

const HISTORIES: u64 = 10_000;

/// The first seed that breaks a promise, and how.
fn first_failure(sabotage: Option<Sabotage>, seeds: impl Iterator<Item = u64>) -> Option<String> {
    seeds.into_iter().find_map(|seed| Some(format!("seed {seed}: {}", History::new(seed, sabotage).play().err()?)))
}

#[test]
fn every_history_is_safe_and_settles() {
    let count = std::env::var("HISTORIES").map_or(HISTORIES, |count| count.parse().unwrap());
    let threads = std::thread::available_parallelism().unwrap().get();
    let failure = std::thread::scope(|scope| {
        let halves: Vec<_> = (0..threads)
            .map(|first| scope.spawn(move || first_failure(None, (first as u64..count).step_by(threads))))
            .collect();
        halves.into_iter().find_map(|half| half.join().unwrap())
    });
    assert!(failure.is_none(), "{}", failure.unwrap());
}

#[test]
fn without_the_save_before_the_post_a_job_runs_twice() {
    assert_breaks(Sabotage::PostBeforeSave, "twice");
}

#[test]
fn without_the_proof_before_a_repost_a_job_runs_twice() {
    assert_breaks(Sabotage::NoProof, "twice");
}

#[test]
fn without_the_claim_a_late_post_leaves_an_orphan() {
    assert_breaks(Sabotage::NoClaim, "orphan");
}

fn assert_breaks(sabotage: Sabotage, promise: &str) {
    let breaks = |seed| History::new(seed, Some(sabotage)).play().is_err_and(|failure| failure.starts_with(promise));
    assert!((0..HISTORIES).any(breaks), "no history shows \"{promise}\"");
}
