//! `redeclared`, for the copies of a constant that are allowed: they must all have one value.

use shaderpact_contract::Value;

use super::vacuous;
use crate::config::{ConstantCopies, DeclarationRef};
use crate::read::values::{ConstantValue, same_value};
use crate::{Finding, Report, Rule};

/// What a check found for a copy that a `[[constant]]` lists.
pub(crate) enum Lookup {
    /// Each declaration of it. The branches of an `#if` may have several.
    Declared(Vec<ConstantValue>),
    /// Its file now uses the shared constant instead, or was not read in this check.
    Skipped,
}

/// Compares each copy of a `[[constant]]` with the first.
pub(crate) fn check_listed(listed: &ConstantCopies, find: &dyn Fn(&DeclarationRef) -> Lookup, report: &mut Report) {
    let mut declared = Vec::new();
    for named in &listed.copies {
        match find(named) {
            Lookup::Declared(found) if found.is_empty() => vacuous::no_such_declaration(named, "constant", report),
            Lookup::Declared(found) => declared.extend(found),
            Lookup::Skipped => {}
        }
    }
    let Some(first) = declared.iter().position(|copy| copy.value.is_some()) else {
        return declared.iter().for_each(|copy| unevaluated(copy, report));
    };
    let original = declared.remove(first);
    declared.iter().for_each(|copy| compare(copy, &original, report));
}

/// Compares one copy with a declaration whose value is known.
pub(crate) fn compare(copy: &ConstantValue, original: &ConstantValue, report: &mut Report) {
    let Some((here, there)): Option<(Value, Value)> = copy.value.zip(original.value) else {
        return unevaluated(copy, report);
    };
    report.checked.copied_constants += 1;
    if !same_value(here, there) {
        let other = if copy.name == original.name { String::new() } else { format!("`{}` is ", original.name) };
        let message = format!("`{}` is {here} here, and {other}{there} in {}", copy.name, original.location);
        let finding = Finding::new(Rule::Redeclared, copy.location.clone(), message)
            .related(original.location.clone(), "the other declaration")
            .help("give both one value; if they are different things, add `rejected = true` to their `[[constant]]`");
        report.add(Finding { waivable: false, ..finding });
    }
}

fn unevaluated(copy: &ConstantValue, report: &mut Report) {
    let message = format!("the value of `{}` could not be worked out, so it was not compared", copy.name);
    report.add_unverified(&copy.location.file, message);
}
