//! Recognises the host files that `guard emit` wrote.

use std::sync::Arc;

use shaderpact_contract::emit::{self, RustOptions, Style};
use shaderpact_contract::{Contract, Source};

use super::Kind;
use super::token::Token;

/// The first line of every file of generated pipelines.
pub(crate) const PIPELINES_BANNER: &str =
    "// Generated from shaders and guard.toml by shaderpact. Do not edit: change those and generate it again.";

/// Whether a host file says that `guard emit` wrote it.
pub(crate) fn is_generated(source: &Source) -> bool {
    let empty = emit::rust(&Contract::default(), &RustOptions::default());
    empty.lines().next().is_some_and(|banner| has_banner(source, banner)) || holds_pipelines(source)
}

/// Whether it is generated code for pipelines, which only `guard emit --check` can judge.
pub(crate) fn holds_pipelines(source: &Source) -> bool {
    has_banner(source, PIPELINES_BANNER)
}

fn has_banner(source: &Source, banner: &str) -> bool {
    source.text().lines().take(40).any(|line| line == banner)
}

/// Whether a generated file is what `guard emit` would write now with the options that it records, apart from
/// formatting.
pub(crate) fn is_current(source: &Source, tokens: &[Token], kind: Kind, contract: &Contract) -> bool {
    fn code<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
        tokens.iter().filter(|token| token.is_code() && !token.is(",")).map(|token| token.text).collect()
    }

    let style = Style::of_generated(source.text());
    let candidates = match kind {
        Kind::Rust => vec![style.rust(contract)],
        _ => vec![style.cpp(contract), style.c(contract)],
    };
    let mut candidates = candidates.into_iter().map(|text| Arc::new(Source::new("", text)));
    candidates.any(|candidate| kind.tokens(&candidate).is_ok_and(|expected| code(&expected) == code(tokens)))
}
