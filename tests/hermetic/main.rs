//! Tests that need no download and no server. One binary, because linking is slow.

mod causes;
mod container;
mod crds;
mod doctor;
mod launch;
mod lifecycle;
mod placement;
mod quoting;
mod releases;
mod replies;
mod secrets;
mod simulator;
mod site_files;
mod stored;
mod support;
mod tenants;
mod transport;
mod virtual_time;
