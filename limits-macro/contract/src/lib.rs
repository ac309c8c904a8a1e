//! The one model of a GLSL contract: the constants, structs and blocks that a host and its shaders must agree on.
//!
//! [`Contract::load`] preprocesses headers, evaluates their constants and lays out their blocks, all as glslang does.
//! [`emit`] writes the result as Rust or C++. The `limits!` macro and the `guard` command are shells around the two.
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

mod cursor;
mod diagnostic;
pub mod emit;
mod eval;
mod fault;
mod layout;
mod lexer;
mod model;
mod options;
mod parse;
mod preprocess;
mod shape;
mod source;
mod types;
mod value;

pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use lexer::TokenKind;
pub use model::{Assertion, Block, BlockKind, Constant, ConstantKind, Contract, Skipped};
pub use options::{Disk, Files, Options};
pub use preprocess::{Include, Macro, MacroUse, Preprocessed, Span, Tested, Token, preprocess};
pub use source::{Location, Source};
pub use types::{Array, Matrix, MatrixOrder, Member, Packing, Scalar, Struct, Type};
pub use value::Value;
