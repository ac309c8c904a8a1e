//! Reads C and C++ sources as tokens. The layouts of their structs come from debug information.

pub(crate) mod scan;
