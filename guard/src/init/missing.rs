//! Finds the macros that a shader which does not compile expects from its build.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use shaderpact_contract::{Preprocessed, Span, TokenKind};

use crate::project::tree::Reader;
use crate::project::{Analysis, glsl_build, merge_errors};
use crate::{Config, Error, Location};

/// The keywords that may come before a name without being its type.
const NON_TYPE_KEYWORDS: [&str; 16] = [
    "return",
    "else",
    "case",
    "do",
    "const",
    "in",
    "out",
    "inout",
    "shared",
    "flat",
    "precise",
    "highp",
    "mediump",
    "lowp",
    "readonly",
    "writeonly",
];

/// The first error of each build that does not compile.
pub(super) fn first_errors(config: &Config, analysis: &Analysis) -> Vec<Error> {
    let first = analysis.outcomes.par_iter().filter(|(job, _)| !job.kind.is_host()).filter_map(|(job, outcome)| {
        let mut error = outcome.report.errors.first()?.clone();
        if job.kind.is_preprocessed() {
            error.message.extend(hint(&glsl_build(config, job, &Reader::new(&analysis.tree)).preprocessed, &error));
        }
        Some((job, error))
    });
    merge_errors(&analysis.outcomes, first.collect::<Vec<_>>())
}

fn hint(text: &Preprocessed, error: &Error) -> Option<String> {
    let list = |names: &[&str]| Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ");
    let claim = if error.message.starts_with("#error") {
        match &tested_before(text, &error.location)[..] {
            [] => return None,
            [one] => format!("the macro `{one}` is not defined"),
            many => format!("none of the macros {} is defined", list(many)),
        }
    } else {
        match &undeclared(text, &error.location)[..] {
            [] => return None,
            [one] => format!("the macro `{one}` is not defined"),
            many => format!("the macros {} are not defined", list(many)),
        }
    };
    Some(format!("; {claim}: pass `-D`, or the build's command lines with `--build-log`"))
}

fn place(text: &Preprocessed, span: Span) -> Location {
    Location::from(&text.location(span))
}

/// The undefined names that the conditional around an `#error` tests.
fn tested_before<'a>(text: &'a Preprocessed, error: &Location) -> Vec<&'a str> {
    let mut names = BTreeSet::new();
    for tested in text.tested.iter().rev() {
        let Location { file, line, .. } = place(text, tested.span);
        let Some(line) = line.filter(|_| file == error.file && line < error.line) else { continue };
        names.extend((!tested.defined).then_some(&*tested.name));
        let directive = text.sources[tested.span.file as usize].text().lines().nth(line as usize - 1);
        let is_first_of_line = text.tested.iter().all(|other| {
            other.span.file != tested.span.file
                || other.span.start >= tested.span.start
                || place(text, other.span).line != Some(line)
        });
        if is_first_of_line && directive.is_some_and(|directive| !directive.contains("elif")) {
            break;
        }
    }
    names.into_iter().collect()
}

/// The names in capitals that nothing declares, provided that one of them is on the line of the error.
fn undeclared<'a>(text: &'a Preprocessed, error: &Location) -> Vec<&'a str> {
    let is_capitals = |name: &str| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    let mut declared = HashSet::new();
    let mut used = Vec::new();
    for [before, token, after] in text.tokens.windows(3).map(|three| [&three[0], &three[1], &three[2]]) {
        let name = text.text(token);
        if token.kind != TokenKind::Identifier || !is_capitals(name) {
            continue;
        }
        let follows_type = before.kind == TokenKind::Identifier && !NON_TYPE_KEYWORDS.contains(&text.text(before));
        let is_further_name = matches!(text.text(before), "," | "}" | "]") && matches!(text.text(after), "=" | ";");
        if follows_type && after.kind != TokenKind::Identifier || is_further_name {
            declared.insert(name);
        } else if text.text(before) != "." {
            used.push((name, token.site));
        }
    }
    used.retain(|(name, _)| !declared.contains(name));
    let is_at_error = |&(_, site): &(&str, Span)| {
        let place = place(text, site);
        place.file == error.file && place.line == error.line
    };
    let names: BTreeSet<&str> = used.iter().map(|&(name, _)| name).collect();
    if used.iter().any(is_at_error) { names.into_iter().collect() } else { Vec::new() }
}
