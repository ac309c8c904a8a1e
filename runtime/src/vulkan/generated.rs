//! The host's side of every pipeline, which the build script generated from the modules that the guard passed.

include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));
