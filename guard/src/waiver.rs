//! Waivers: `// @allow RULE, "reason"` in a source, or `[[waiver]]` in `guard.toml`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Location, Report, Rule};

/// Leave for one rule to fail in one place.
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
        // A use that is gone has no line of its own.
        rule == self.rule && self.line.zip(line.filter(|_| rule != Rule::LostUse)).is_none_or(|(a, b)| a == b)
    }
}

/// Sets aside the findings that waivers cover, and gives back the waivers that covered none.
pub(crate) fn apply<'a>(waivers: impl IntoIterator<Item = &'a Waiver>, report: &mut Report) -> Vec<&'a Waiver> {
    let mut by_file: HashMap<&str, Vec<(&Waiver, bool)>> = HashMap::new();
    for waiver in waivers {
        by_file.entry(&waiver.file).or_default().push((waiver, false));
    }
    let before = report.findings.len();
    report.findings.retain(|finding| {
        let in_file = by_file.get_mut(&*finding.location.file).into_iter().flatten();
        in_file
            .filter(|(waiver, _)| waiver.covers(finding.rule, finding.location.line))
            .map(|(_, used)| *used = true)
            .count()
            == 0
            || !finding.waivable
    });
    report.checked.waived += before - report.findings.len();
    by_file.into_values().flatten().filter(|(_, used)| !used).map(|(waiver, _)| waiver).collect()
}
