//! The macro as a user meets it.

#![forbid(unsafe_code)]
#![deny(warnings)]

mod errors;
mod generated;
mod interface;
mod styles;
#[cfg(feature = "wgsl")]
mod wgsl;
