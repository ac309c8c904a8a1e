//! A project's pipelines, described without regard to the host's language or its graphics API.
//!
//! [`Guard::interface`](crate::Guard::interface) builds an [`Interface`] from the modules that passed the checks
//! and from `guard.toml`. The generators of host code read nothing else.

/// Appends formatted text and a line end to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($format)*);
    }};
}

mod ash;
pub(crate) mod describe;
pub(crate) mod generate;
mod model;
pub(crate) mod names;
mod replacement;
mod rust;
mod text;
mod vulkan;
mod vulkan_h;
mod wgpu;

pub use generate::{Api, Generator};
pub use model::*;
pub use shaderpact_contract::{Block, DescriptorKind, Scalar, Slot, Specialized, Stage, Value};
