//! The host's side of every pipeline, which the build script generated from the modules that the guard passed.
//!
//! The modules here have no words: those are in [`linked`](super::linked). So pipelines are created only by
//! [`Pipelines`](super::pipelines::Pipelines).

include!(concat!(env!("OUT_DIR"), "/pipelines_without_words.rs"));
