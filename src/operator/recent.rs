//! Answers that also serve the next passes of a backlog.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::lock;

/// Far less than passes between a post and a NodeManager's use of what it says.
const FRESH: Duration = Duration::from_millis(250);

pub struct Recent<Q, A>(Mutex<HashMap<Q, (Instant, A)>>);

impl<Q, A> Default for Recent<Q, A> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Q: Eq + Hash, A: Clone> Recent<Q, A> {
    /// Only an answer that was asked for after the resource was woken has seen all that its author had done.
    pub fn get(&self, question: &Q, woken_at: Instant) -> Option<A> {
        let answers = lock(&self.0);
        let (asked_at, answer) = answers.get(question)?;
        (*asked_at > woken_at && asked_at.elapsed() < FRESH).then(|| answer.clone())
    }

    pub fn keep(&self, asked_at: Instant, new: impl IntoIterator<Item = (Q, A)>) {
        let mut answers = lock(&self.0);
        answers.retain(|_, (asked_at, _)| asked_at.elapsed() < FRESH);
        answers.extend(new.into_iter().map(|(question, answer)| (question, (asked_at, answer))));
    }
}
