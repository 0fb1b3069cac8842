//! Lets passes share a request. In a burst, most ask much the same of Hadoop.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use super::lock;

/// More would make too long a URL.
pub const LARGEST: usize = 32;

/// Each group has one request out at a time. Those who ask meanwhile share the next, so an answer is
/// never older than its question, and a server that slows down gets fewer requests.
pub struct Batches<G, Q, A>(Mutex<HashMap<G, Arc<Group<Q, A>>>>);

struct Group<Q, A> {
    turn: tokio::sync::Mutex<()>,
    open: Mutex<Option<Arc<Batch<Q, A>>>>,
}

struct Batch<Q, A> {
    questions: Mutex<Vec<Q>>,
    answer: OnceCell<A>,
}

impl<G, Q, A> Default for Batches<G, Q, A> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<G: Clone + Eq + Hash, Q: Clone, A: Clone> Batches<G, Q, A> {
    /// `request` is that of whichever member gets to send it, so it must be alike throughout a group.
    pub async fn ask<F: Future<Output = A>>(&self, key: G, question: Q, request: impl FnOnce(Vec<Q>) -> F) -> A {
        let new_group = || Arc::new(Group { turn: tokio::sync::Mutex::default(), open: Mutex::default() });
        let group = lock(&self.0).entry(key.clone()).or_insert_with(new_group).clone();
        let batch = {
            let mut open = lock(&group.open);
            open.take_if(|batch| lock(&batch.questions).len() >= LARGEST);
            let batch =
                open.get_or_insert_with(|| Arc::new(Batch { questions: Mutex::default(), answer: OnceCell::new() }));
            lock(&batch.questions).push(question);
            batch.clone()
        };
        let send = async || {
            let _turn = group.turn.lock().await;
            lock(&group.open).take_if(|open| Arc::ptr_eq(open, &batch));
            let questions = lock(&batch.questions).clone();
            request(questions).await
        };
        let answer = batch.answer.get_or_init(send).await.clone();
        let mut groups = lock(&self.0);
        if Arc::strong_count(&group) == 2 {
            groups.remove(&key);
        }
        answer
    }
}
