//! The one model of what a host and its shaders must agree on, and the reader of GLSL contracts.
//!
//! [`Contract::load`] preprocesses headers, evaluates their constants and lays out their blocks, all as glslang does.
//! [`emit`] writes the result as Rust, C++ or C. The `limits!` macro and the `guard` command are built on these two.
//! The guard reads compiled shaders into a [`Shader`] and the host into [`HostStruct`]s, from the same [`Type`]s.
//! The feature `serde` lets it store them, and `utf-16` lets [`Source`] read that encoding. With `wgsl`, a contract may be
//! WGSL or WESL.
//!
//! ```
//! use shaderpact_contract::{Contract, Options, emit};
//!
//! let text = "const int TAPS = 4; layout(binding = 2) uniform Blur { float weights[TAPS]; vec2 step; };";
//! let options = Options::in_memory(&[("blur.glsl", text)]);
//! let (contract, diagnostics) = Contract::load(&["blur.glsl"], &options);
//! assert!(diagnostics.is_empty());
//! assert_eq!(contract.block("Blur").unwrap().members[1].offset, 64);
//! assert!(emit::cpp(&contract, &Default::default()).contains("static_assert(offsetof(Blur, step) == 64);"));
//! ```

#![forbid(unsafe_code)]

mod call;
mod cursor;
mod diagnostic;
pub mod emit;
mod enums;
mod eval;
mod expression;
mod fault;
mod layout;
mod lexer;
mod load;
mod location;
mod model;
mod options;
mod parse;
mod preprocess;
mod project_file;
mod shape;
mod source;
#[cfg(feature = "wgsl")]
pub mod wgsl;

pub use call::{Call, CallInputs, CallToken};
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use expression::find_too_long_expression;
pub use lexer::TokenKind;
pub use location::Location;
pub use model::*;
pub use options::{Disk, Files, Options};
pub use preprocess::{Include, Macro, MacroUse, Preprocessed, Span, Tested, Token, preprocess};
pub use project_file::{ContractSettings, DefineValue};
pub use source::Source;
