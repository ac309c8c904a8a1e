//! The rules, one to a file. Each takes what the readers gave, and adds findings to a report.
//!
//! No rule opens a file or asks for a file's language.

pub(crate) mod assertion;
mod binding;
pub(crate) mod context;
pub(crate) mod copies;
pub(crate) mod device_limit;
pub(crate) mod host;
mod interface;
pub(crate) mod layout;
pub(crate) mod limits_call;
mod literal;
pub(crate) mod lost_use;
mod matching;
pub(crate) mod modules;
mod payload;
pub(crate) mod redeclared;
#[cfg(all(test, feature = "glsl"))]
mod sandbox;
pub(crate) mod stale;
pub(crate) mod subset;
pub(crate) mod undefined;
pub(crate) mod ungated;
pub(crate) mod unverified;
pub(crate) mod vacuous;
