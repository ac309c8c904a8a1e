//! Writes a contract as host code. The text is formatted, holds no paths, and is the same on every machine.

/// Appends formatted text and a line end to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($format)*);
    }};
}

#[cfg(feature = "cpp")]
mod c_family;
mod metadata;
pub mod names;
mod plan;
mod rust;
mod style;
mod tables;

#[cfg(feature = "cpp")]
pub use c_family::{COptions, CppOptions, c, cpp, cpp_literal, hide_macros};
pub use rust::{RustOptions, rust, rust_for_macro};
pub use style::{Language, Math, Style};

use crate::{Contract, Scalar};

/// The type in which a constant is exported. No host has a literal of half precision.
fn exported_scalar(scalar: Scalar) -> Scalar {
    if scalar == Scalar::F16 { Scalar::F32 } else { scalar }
}

/// The first name that the contract declares. Two contracts in one scope cannot share it, so it names their helpers.
fn first_name(contract: &Contract) -> Option<&str> {
    let descriptors = contract.descriptors.iter().map(|descriptor| &*descriptor.name);
    let pipeline_constants = contract.pipeline_constants.iter().map(|constant| &*constant.name);
    contract.names().map(|(name, _)| name).chain(descriptors).chain(pipeline_constants).next()
}

/// The comment that opens a generated file: where it is from, its options, what was checked, and what was left out.
fn preface(contract: &Contract, style: &Style) -> String {
    let mut out =
        "// Generated from GLSL by shaderpact. Do not edit: change the GLSL and run `guard emit` again.\n".to_owned();
    out += &style.recorded();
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
