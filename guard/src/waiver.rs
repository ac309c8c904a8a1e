//! Waivers: `// @allow RULE, "reason"` in a source, or `[[waiver]]` in `guard.toml`.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::{Location, Report, Rule};

/// Permission for one rule to fail in one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Waiver {
    /// Where it is written.
    pub location: Location,
    pub rule: Rule,
    pub file: String,
    /// The line that it covers; without one, the whole file.
    pub line: Option<u32>,
}

impl Waiver {
    /// Whether it covers a finding of its file.
    pub fn covers(&self, rule: Rule, line: Option<u32>) -> bool {
        // A lost use has no line of its own.
        rule == self.rule && self.line.zip(line.filter(|_| rule != Rule::LostUse)).is_none_or(|(a, b)| a == b)
    }
}

/// Removes the findings that waivers cover, and returns the waivers that covered none.
pub(crate) fn apply<'a>(waivers: impl IntoIterator<Item = &'a Waiver>, report: &mut Report) -> Vec<&'a Waiver> {
    let mut unused: BTreeSet<&Waiver> = waivers.into_iter().collect();
    let mut by_file: HashMap<&str, Vec<&Waiver>> = HashMap::new();
    for waiver in &unused {
        by_file.entry(&waiver.file).or_default().push(waiver);
    }
    let before = report.findings.len();
    report.findings.retain(|finding| {
        let in_file = by_file.get(&*finding.location.file).into_iter().flatten();
        let mut is_covered = false;
        for waiver in in_file.filter(|waiver| waiver.covers(finding.rule, finding.location.line)) {
            unused.remove(waiver);
            is_covered = true;
        }
        !(is_covered && finding.waivable)
    });
    report.checked.waived += before - report.findings.len();
    unused.into_iter().collect()
}
