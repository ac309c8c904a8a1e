//! Reads C and C++ sources as tokens. The layouts of their structs come from debug information.

mod outline;
pub(crate) mod scan;

use shaderpact_contract::Source;

pub(crate) use self::outline::outline;
use self::scan::LiveCode;
use super::token::{self, Language};
use super::values::{self, ConstantValue};

/// The constants, enumerators and macros of a file.
pub(crate) fn constants(source: &Source) -> Vec<ConstantValue> {
    values::constants(source, &LiveCode::new(&token::lex(source.text(), Language::Cpp)).declared(&|_| true))
}

/// Those of the [`constants`] that only C++ sees, under a test of `__cplusplus`.
pub(crate) fn own_constants(source: &Source) -> Vec<ConstantValue> {
    let live = LiveCode::new(&token::lex(source.text(), Language::Cpp));
    let mut declared = live.declared(&|_| true);
    let is_in = |lines: &[std::ops::Range<usize>], at: usize| lines.iter().any(|line| line.contains(&at));
    declared.retain(|(name, ..)| !is_in(&live.without_cpp, name.start));
    let own: Vec<_> = declared.iter().map(|(name, ..)| name).filter(|name| is_in(&live.only_cpp, name.start)).collect();
    let places: Vec<_> = own.into_iter().map(|name| crate::Location::within(source, name.bytes())).collect();
    values::constants(source, &declared).into_iter().filter(|constant| places.contains(&constant.location)).collect()
}

/// The names of the macros that a file defines.
pub(crate) fn macros(source: &Source) -> Vec<&str> {
    LiveCode::new(&token::lex(source.text(), Language::Cpp)).defines.iter().map(|line| line[0].text).collect()
}

/// Whether a shader's header may have parts for C++ alone.
pub(crate) fn tests_for_cpp(source: &Source) -> bool {
    source.text().contains("__cplusplus")
}
