//! Writes a contract as host code. The text is formatted, holds no paths, and is the same on every machine.

/// Appends formatted text and a line end to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($format)*);
    }};
}

mod cpp;
#[doc(hidden)]
pub mod names;
mod plan;
mod rust;

pub use cpp::{CppOptions, cpp};
pub use rust::{RustOptions, rust, rust_for_macro};

use crate::Contract;

/// The comment that opens a generated file: where it is from, what was checked, and what was left out.
fn preface(contract: &Contract) -> String {
    let mut out =
        "// Generated from GLSL by shaderpact. Do not edit: change the GLSL and run `guard emit` again.\n".to_owned();
    for assertion in contract.assertions.iter().filter(|assertion| assertion.holds) {
        put!(out, "// Checked: `{}`.", names::one_line(assertion.location.text()));
    }
    for skipped in &contract.skipped {
        put!(out, "// Left out: `{}` ({}).", skipped.name, names::one_line(&skipped.reason));
    }
    out
}

/// Indents every line that is not empty.
fn indented(text: &str) -> String {
    let mut out = String::with_capacity(text.len() * 9 / 8);
    for line in text.split_inclusive('\n') {
        out.push_str(if line == "\n" { "" } else { "    " });
        out.push_str(line);
    }
    out
}
