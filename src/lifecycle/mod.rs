//! Every decision about a resource, as a pure function.
//!
//! A pass over a resource calls [`decide`], saves the status that it returns, performs the effect,
//! records the answer, and calls again, until there is no effect. Each save checks the
//! resourceVersion and a failed save ends the pass. So a post, a kill or a deletion of files only
//! ever follows a stored status that allows it, however many replicas run and wherever one crashes.
//!
//! A run is `waiting` until it has an id, then `live` or `missing`, and at last `ended`.

mod adoption;
mod backoff;
pub mod cause;
mod changes;
mod children;
pub mod cluster;
mod ended;
mod live;
mod missing;
mod observation;
mod outcome;
mod proof;
mod rediscovery;
pub mod schedule;
pub mod stall;
mod summary;
pub mod sweep;
mod ttl;
mod turn;
mod waiting;
mod waits;

pub use changes::job_hash;
pub use live::may_have_to_stop;
pub use observation::{Answers, ClusterView, Effect, Facts, Observation, Posted, Sighting, Ticket};
pub use proof::Evidence;

use k8s_openapi::jiff::Timestamp;

use crate::api::{YarnApplication, YarnApplicationStatus};
use turn::{Halt, Turn};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// To be saved before the effect. `None` if there is nothing to save.
    pub status: Option<YarnApplicationStatus>,
    pub effect: Option<Effect>,
    /// When to decide again if nothing else happens.
    pub wake_at: Option<Timestamp>,
}

/// `now` must be in whole microseconds, as a status stores it.
pub fn decide(app: &YarnApplication, seen: &Observation, now: Timestamp) -> Decision {
    let Some(mut turn) = Turn::begin(app, seen, now) else { return Decision::default() };
    let effect = match turn.advance() {
        Err(Halt::Do(effect)) => Some(effect),
        Ok(()) | Err(Halt::Wait) => turn.tidy_up(),
        Err(Halt::Abstain) => return Decision::default(),
    };
    let wake_at = turn.wake_at;
    // An effect that only reads is followed by another decision, so a save now would be wasted.
    // So would one to a resource that is about to vanish.
    let vanishes = effect == Some(Effect::RemoveFinalizer) && turn.is_deleted();
    let status = (!vanishes && effect.as_ref().is_none_or(Effect::needs_saved_status)).then(|| turn.summarize());
    Decision { status: status.filter(|status| Some(status) != app.status.as_ref()), effect, wake_at }
}
