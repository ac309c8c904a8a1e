//! `lost-use`: a file uses a shared name fewer times than `guard.lock` says.

pub(crate) mod contexts;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use shaderpact_contract::{Contract, Source, TokenKind};

use super::redeclared::plain_number;
use crate::paths::split;
use crate::read::uses::Counts;
use crate::read::{token, values};
use crate::{Finding, Location, Report, Rule};

/// How many numbers a finding points at.
const MAX_SUSPECTS: usize = 3;

/// A count that has fallen.
pub(crate) struct Loss<'a> {
    pub constant: &'a str,
    pub locked: usize,
    pub now: usize,
}

/// The locked counts under the names that their files have now. `present` has every file that was read.
///
/// The counts of a file that is gone are dropped, unless exactly one new file has its name. That file has moved.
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
pub(crate) fn losses<'a>(locked: &'a BTreeMap<String, usize>, now: &BTreeMap<String, usize>) -> Vec<Loss<'a>> {
    let counts = locked.iter().map(|(constant, &locked)| Loss {
        constant,
        locked,
        now: now.get(constant).copied().unwrap_or(0),
    });
    counts.filter(|loss| loss.now < loss.locked).collect()
}

/// Reports the losses of one file, each with the numbers there that may have taken the name's place.
pub(crate) fn report(file: &str, losses: &[Loss], contract: &Contract, source: Option<&Source>, report: &mut Report) {
    let numbers = LazyCell::new(|| source.map(numbers).unwrap_or_default());
    for &Loss { constant, locked, now } in losses {
        let times = if now == 1 { "once".to_owned() } else { format!("{now} times") };
        let message = format!("`{constant}` is used {times} in this file, and the lock says {locked}");
        let value = contract.constant(constant).map(|constant| constant.value);
        let suspects = value.and_then(|value| numbers.get(&plain_number(value))).map_or(&[][..], Vec::as_slice);
        let mut finding = match suspects {
            [only] => {
                Finding::new(Rule::LostUse, only.clone(), message).note("the marked number has the constant's value")
            }
            _ => Finding::new(Rule::LostUse, Location::file(file), message),
        };
        if (2..=MAX_SUSPECTS).contains(&suspects.len()) {
            finding.related =
                suspects.iter().map(|place| (place.clone(), "this has the constant's value".to_owned())).collect();
        }
        if value.is_none() {
            finding = finding.note("the contract no longer declares it");
        }
        report.add(finding.help(help(file)));
    }
}

fn help(file: &str) -> String {
    format!("if a number took its place, put the name back; if the use is meant to go, run `guard bless {file}`")
}

/// The first few places at which each number occurs in a file.
fn numbers(source: &Source) -> HashMap<String, Vec<Location>> {
    let mut places: HashMap<String, Vec<Location>> = HashMap::new();
    for word in token::glsl_with_comments(source).filter(|word| word.kind == TokenKind::Number) {
        let equal = values::evaluate(&[word], &|_| None).map(|value| places.entry(plain_number(value)).or_default());
        if let Some(equal) = equal.filter(|equal| equal.len() <= MAX_SUSPECTS) {
            equal.push(Location::within(source, word.bytes()));
        }
    }
    places
}
