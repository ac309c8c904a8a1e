//! Reads Rust sources.

pub(crate) mod scan;
