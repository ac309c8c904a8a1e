//! Compiles and guards a crate's own materials and passes for `shaderpact-runtime`.
//!
//! ```no_run
//! // In build.rs:
//! shaderpact_build::shaders("shaders");
//! ```
//!
//! The crate then says `shaderpact_runtime::include_shaders!(mod shaders);`. The manual's page `docs/user-shaders.md`
//! describes the rest. The other items of this crate are for the renderer's own use.
//!
//! A user's function is compiled separately, checked against what the renderer can supply, hardened against undefined
//! behaviour, and analysed. The renderer [links](link) it into its own shaders when it builds a pipeline.

#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "compile")]
mod generate;
mod link;
mod program;
#[cfg(feature = "compile")]
mod script;

#[cfg(feature = "compile")]
pub use compile::{Compiler, Error};
pub use link::{LinkError, link};
pub use program::{BlockLayout, Dependence, Hook, Inputs, Interface, MaterialInput, Program, VERSION};
#[cfg(feature = "compile")]
pub use script::shaders;
