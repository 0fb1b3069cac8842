//! From a spec to a submission, with no I/O. [`plan`] checks the job and says what must be looked
//! up or uploaded; [`Plan::build`] turns what was found into the body of the post.

mod files;
mod placement;
mod plan;
mod profile;
mod spark;

pub use files::{Found, Upload};
pub use placement::Placement;
pub use plan::{Intent, Plan, plan};
pub use profile::{Identity, Profile};

use crate::api::{Note, Reason};

/// An obstacle that only an edit can remove.
fn invalid(message: impl Into<String>) -> Note {
    Reason::InvalidSpec.because(message)
}
