//! `lost-use`: a file uses a shared name fewer times than `guard.lock` says.

use std::collections::BTreeMap;

use shaderpact_contract::{Contract, TokenKind, Value};

use super::redeclared::{own_value, same_number};
use crate::lock::Counts;
use crate::root::split;
use crate::scan::words;
use crate::tree::Tree;
use crate::{Finding, Location, Report, Rule};

/// How many numbers a finding points at.
const MAX_SUSPECTS: usize = 3;

/// A count that has fallen.
pub(crate) struct Loss<'a> {
    pub file: &'a str,
    pub constant: &'a str,
    pub locked: usize,
    pub now: usize,
}

/// The locked counts under the names that their files have now. `present` has every file that was read.
///
/// A file that is gone takes its uses along, unless one new file has its name: that one was moved.
pub(crate) fn follow_moves<'a>(locked: &'a Counts, present: &'a Counts) -> Vec<(&'a str, &'a BTreeMap<String, usize>)> {
    let mut new: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in present.keys().filter(|file| !locked.contains_key(*file)) {
        new.entry(split(file).1).or_default().push(file);
    }
    let name_now = |file: &'a String| match new.get(split(file).1).map(Vec::as_slice) {
        _ if present.contains_key(file) => file.as_str(),
        Some([moved]) => moved,
        _ => file,
    };
    locked.iter().map(|(file, counts)| (name_now(file), counts)).collect()
}

/// Compares the locked counts of one file with those that it has now.
pub(crate) fn losses<'a>(
    file: &'a str,
    locked: &'a BTreeMap<String, usize>,
    now: &BTreeMap<String, usize>,
) -> Vec<Loss<'a>> {
    let counts = locked.iter().map(|(constant, &locked)| Loss {
        file,
        constant,
        locked,
        now: now.get(constant).copied().unwrap_or(0),
    });
    counts.filter(|loss| loss.now < loss.locked).collect()
}

pub(crate) fn report(loss: &Loss, contract: &Contract, tree: &Tree, report: &mut Report) {
    let Loss { file, constant, locked, now } = *loss;
    let times = if now == 1 { "once".to_owned() } else { format!("{now} times") };
    let message = format!("`{constant}` is used {times} in this file, and the lock says {locked}");
    let value = contract.constant(constant).map(|constant| constant.value);
    let suspects = value.map(|value| numbers_equal_to(value, file, contract, tree)).unwrap_or_default();
    let mut finding = match &suspects[..] {
        [only] => Finding::new(Rule::LostUse, only.clone(), message).note("the marked number has the constant's value"),
        _ => Finding::new(Rule::LostUse, Location::file(file), message),
    };
    if (2..=MAX_SUSPECTS).contains(&suspects.len()) {
        finding.related =
            suspects.into_iter().map(|place| (place, "this has the constant's value".to_owned())).collect();
    }
    if value.is_none() {
        finding = finding.note("the contract no longer declares it");
    }
    report.add(finding.help(format!(
        "if a number took its place, put the name back; if the use is meant to go, run `guard bless {file}`"
    )));
}

fn numbers_equal_to(value: Value, file: &str, contract: &Contract, tree: &Tree) -> Vec<Location> {
    let Ok(source) = tree.source(file) else { return Vec::new() };
    let numbers = words::glsl_with_comments(&source).filter(|word| word.kind == TokenKind::Number);
    let equal = numbers.filter(|word| own_value(&[*word], contract).is_some_and(|own| same_number(own, value)));
    equal.take(MAX_SUSPECTS + 1).map(|word| Location::within(&source, word.bytes())).collect()
}
