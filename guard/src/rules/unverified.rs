//! `unverified`: something could not be proved, and `guard.lock` has not accepted it.

use crate::{Finding, Location, Report, Rule, Unverified};

/// Turns each entry that is not accepted into a finding, if `is_checked` says that `guard bless` would have listed it
/// too.
pub(crate) fn check(is_checked: impl Fn(&Unverified) -> bool, report: &mut Report) {
    let new = report.unverified.extract_if(.., |entry| !entry.accepted && !entry.is_notice && is_checked(entry));
    report.findings.extend(new.map(|entry| finding(&entry.file, entry.message)));
}

/// Only the lock can accept an unverified item, so the finding cannot be waived.
fn finding(file: &str, message: String) -> Finding {
    let finding = Finding::new(Rule::Unverified, Location::file(file), message)
        .note("this is newer than the lock")
        .help("make it checkable or, if it may stay unproved, accept it with `guard bless`");
    Finding { waivable: false, ..finding }
}
