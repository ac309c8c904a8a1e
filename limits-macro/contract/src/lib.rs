//! The one model of a GLSL contract.

mod diagnostic;
mod lexer;
mod model;
mod options;
mod source;
mod types;
mod value;

pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use lexer::TokenKind;
pub use model::{Assertion, Block, BlockKind, Constant, ConstantKind, Contract, Skipped};
pub use options::{Disk, Files, Options};
pub use source::{Location, Source};
pub use types::{Array, Matrix, MatrixOrder, Member, Packing, Scalar, Struct, Type};
pub use value::Value;
