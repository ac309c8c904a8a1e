//! The macro as a user meets it.

#![forbid(unsafe_code)]
#![deny(warnings)]

mod errors;
mod generated;
#[cfg(feature = "wgsl")]
mod wgsl;
