//! A project's pipelines, described without regard to the host's language or its graphics API.
//!
//! [`Guard::interface`](crate::Guard::interface) builds an [`Interface`] from the modules that passed and from
//! `guard.toml`. The generators of host code read nothing else.

pub(crate) mod describe;
mod model;
pub(crate) mod names;

pub use model::*;
pub use shaderpact_contract::{Block, DescriptorKind, Scalar, Specialized, Stage, Value};
