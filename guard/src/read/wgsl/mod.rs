//! Reads WGSL, which naga compiles.

#[cfg(feature = "wgsl")]
mod naga;

use std::collections::HashMap;
use std::sync::Arc;

use shaderpact_contract::{Location, Source};

#[cfg(feature = "wgsl")]
pub(crate) use self::naga::compile;
use super::Kind;
use super::token::{self, Language, Token};
use super::token_scan::TokenScan;
use super::values::{self, ConstantValue};

#[cfg(not(feature = "wgsl"))]
pub(crate) fn compile(source: &Source, _: crate::config::Target) -> super::Compilation {
    super::missing_feature(source, "wgsl")
}

/// Where each struct and variable is first declared.
pub(crate) fn declarations(source: &Arc<Source>) -> HashMap<&str, Location> {
    let code: Vec<Token> = token::lex(source.text(), Language::Wgsl).into_iter().filter(Token::is_code).collect();
    let declares = |pair: &&[Token]| pair[1].is_name() && matches!(pair[0].text, "struct" | "var" | ">" | ")");
    let place = |name: Token| Location { source: Arc::clone(source), span: name.bytes() };
    code.windows(2).rev().filter(declares).map(|pair| (pair[1].text, place(pair[1]))).collect()
}

/// The constants and the overrides of a file.
pub(crate) fn constants(source: &Source) -> Vec<ConstantValue> {
    values::constants(
        source,
        &TokenScan::new(&token::lex(source.text(), Language::Wgsl), Kind::Wgsl, &|_| true).declared,
    )
}
