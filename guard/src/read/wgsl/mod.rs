//! Reads WGSL and WESL, which the contract crate links and naga compiles.

#[cfg(feature = "wgsl")]
mod lines;
#[cfg(feature = "wgsl")]
mod naga;
#[cfg(feature = "wgsl")]
mod overrides;
#[cfg(feature = "wgsl")]
mod words;

use std::collections::HashMap;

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

/// The constants and the overrides of a file. A constant has no value if conditional branches give it different ones.
pub(crate) fn constants(source: &Source) -> Vec<ConstantValue> {
    let tokens = token::lex(source.text(), Language::Wgsl);
    let mut constants = values::constants(source, &TokenScan::new(&tokens, Kind::Wgsl, &|_| true).declared);
    let mut agreed = HashMap::new();
    for ConstantValue { name, value, .. } in &constants {
        let known = agreed.entry(name.clone()).or_insert(*value);
        *known = known.filter(|_| known == value);
    }
    let is_condition = |pair: &[token::Token]| matches!(pair[0].text, "#" | "@") && pair[1].text.starts_with("if");
    if tokens.windows(2).any(is_condition) {
        constants.iter_mut().for_each(|constant| constant.value = agreed[&constant.name]);
    }
    constants
}
