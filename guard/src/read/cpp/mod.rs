//! Reads C and C++ sources as tokens. The layouts of their structs come from debug information.

mod outline;
pub(crate) mod scan;

use std::collections::BTreeSet;
use std::ops::Range;

use shaderpact_contract::Source;

pub(crate) use self::outline::outline;
use self::scan::LiveCode;
use super::token::{self, Language};
use super::token_scan::Declared;
use super::values::{self, ConstantValue};
use crate::Location;

/// The constants, enumerators and macros of a file.
pub(crate) fn constants(source: &Source) -> Vec<ConstantValue> {
    values::constants(source, &LiveCode::new(&token::lex(source.text(), Language::Cpp)).declared(&|_| true))
}

/// Those of the [`constants`] that only C++ sees, under a test of `__cplusplus`.
pub(crate) fn cpp_only_constants(source: &Source) -> Vec<ConstantValue> {
    let live = LiveCode::new(&token::lex(source.text(), Language::Cpp));
    let lies_in = |branches: &[Range<usize>], declared: &Declared| {
        branches.iter().any(|branch| branch.contains(&declared.name.start))
    };
    let mut seen_by_cpp = live.declared(&|_| true);
    seen_by_cpp.retain(|declared| !lies_in(&live.without_cpp, declared));
    let only_cpp = seen_by_cpp.iter().filter(|declared| lies_in(&live.only_cpp, declared));
    let places: BTreeSet<Location> = only_cpp.map(|declared| Location::within(source, declared.name.bytes())).collect();
    values::constants(source, &seen_by_cpp).into_iter().filter(|constant| places.contains(&constant.location)).collect()
}

/// The names of the macros that a file defines.
pub(crate) fn macros(source: &Source) -> Vec<&str> {
    LiveCode::new(&token::lex(source.text(), Language::Cpp)).defines.iter().map(|line| line[0].text).collect()
}

/// Whether a shader's header may have parts for C++ alone.
pub(crate) fn tests_for_cpp(source: &Source) -> bool {
    source.text().contains("__cplusplus")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_cpp_branch_of_a_header_for_three_languages_is_read_as_cpp() {
        let names = |text: &str| {
            let constants = cpp_only_constants(&Source::new("a.h", text));
            constants.into_iter().map(|constant| constant.name).collect::<Vec<_>>()
        };
        let branches = "\n#define A 1\n#elif defined(SLANG)\n#define B 2\n#else\n#define C 3\n#endif\n";
        assert_eq!(names(&format!("#ifdef __cplusplus{branches}")), ["A"]);
        assert_eq!(names(&format!("#ifndef __cplusplus{branches}")), ["B", "C"]);
    }
}
