//! The guard as its users meet it: a tree of files in, a report out.

mod drift;
#[path = "../support/mod.rs"]
mod support;
