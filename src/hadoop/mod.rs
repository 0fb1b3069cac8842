//! Hadoop's formats and conventions, with no I/O.

pub mod addresses;
mod advice;
pub mod aggregated;
pub mod app_list;
pub mod containers;
mod cursor;
pub mod frame;
pub mod keytab;
mod lenient;
pub mod path;
pub mod properties;
pub mod queues;
pub mod quoting;
pub mod reply;
pub mod report;
pub mod scheduler;
pub mod settings;
pub mod site;
pub mod submission;
pub mod survey;
pub mod tags;
pub mod text;
pub mod token;
