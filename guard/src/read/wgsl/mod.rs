//! Reads WGSL and WESL, which the contract crate links and naga compiles.

#[cfg(feature = "wgsl")]
mod lines;
#[cfg(feature = "wgsl")]
mod naga;
#[cfg(feature = "wgsl")]
mod overrides;
#[cfg(feature = "wgsl")]
mod words;

use shaderpact_contract::Source;
#[cfg(feature = "wgsl")]
pub(crate) use shaderpact_contract::wgsl::has_entry_point;

#[cfg(feature = "wgsl")]
pub(crate) use self::naga::{compile, declarations};
use super::Kind;
use super::token::{self, Language};
use super::token_scan::TokenScan;
use super::values::{self, ConstantValue};

/// Without naga any file may be a shader, and the attempt to compile it names the missing feature.
#[cfg(not(feature = "wgsl"))]
pub(crate) fn has_entry_point(_: &Source) -> bool {
    true
}

/// The constants and the overrides of a file.
pub(crate) fn constants(source: &Source) -> Vec<ConstantValue> {
    values::constants(
        source,
        &TokenScan::new(&token::lex(source.text(), Language::Wgsl), Kind::Wgsl, &|_| true).declared,
    )
}
