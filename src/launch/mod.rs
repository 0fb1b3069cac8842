//! From a spec to a submission, with no I/O. [`plan`] checks the job and says what must be looked
//! up or uploaded; [`Plan::build`] turns what was found into the body of the post.

mod bundle;
mod conf_folder;
mod custom;
mod draft;
mod files;
mod memory;
mod pattern;
mod placement;
mod plain;
mod plan;
mod profile;
mod secrets;
mod shell;
mod source;
mod spark;
mod supplied;
mod tenancy;
mod tokens;
mod variables;

pub use bundle::{listed_secrets, may_list_secrets};
pub use draft::VERDICT;
pub use files::{Found, Location, Upload, crowded_folders};
pub use pattern::Listings;
pub use placement::Placement;
pub use plan::{Intent, Plan, Request, plan};
pub use profile::{ClusterFiles, Profile};
pub use secrets::{Redactor, looks_secret, secrets_in};
pub use spark::check_secret_setting;
pub use supplied::{Supplied, references};
pub use tenancy::{Identity, Tenancy};
pub use variables::secrets_by_argument;

use crate::api::{Note, Reason};

/// An obstacle that only an edit can remove.
fn invalid(message: impl Into<String>) -> Note {
    Reason::InvalidSpec.because(message)
}
