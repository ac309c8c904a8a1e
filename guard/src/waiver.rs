//! Waivers: `// @allow RULE, "reason"` in a source, or `[[waiver]]` in `guard.toml`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Source, TokenKind};

use crate::scan::words::Word;
use crate::{Finding, Location, Report, Rule};

const MARK: &str = "@allow";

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
    fn covers(&self, finding: &Finding) -> bool {
        // A use that is gone has no line of its own.
        let line = finding.location.line.filter(|_| finding.rule != Rule::LostUse);
        finding.rule == self.rule && self.line.zip(line).is_none_or(|(a, b)| a == b)
    }
}

/// Reads the waivers in a file's comments. One covers its own line or, if it stands alone, the next line of code.
pub(crate) fn collect<'a>(source: &'a Source, lex: impl FnOnce() -> Vec<Word<'a>>, report: &mut Report) -> Vec<Waiver> {
    if !source.text().contains(MARK) {
        return Vec::new();
    }
    let words = lex();
    let mut waivers = Vec::new();
    for (at, comment) in words.iter().enumerate().filter(|(_, word)| word.kind == TokenKind::Comment) {
        let body = comment.text.trim_start_matches(['/', '*', ' ', '\t']);
        let Some(rest) = body.strip_prefix(MARK).filter(|rest| !rest.starts_with(char::is_alphanumeric)) else {
            continue;
        };
        let location = Location::within(source, comment.bytes());
        let code_before =
            words[..at].iter().rev().take_while(|word| word.kind != TokenKind::Newline).find(|word| word.is_code());
        let code = code_before.or_else(|| words[at..].iter().find(|word| word.is_code())).unwrap_or(comment);
        let line = Some(source.line_column(code.start).0 as u32);
        match parse(rest.trim_end_matches("*/")) {
            Ok(rule) => waivers.push(Waiver { file: location.file.clone(), location, rule, line }),
            Err(message) => {
                let finding = Finding::new(Rule::Vacuous, location, message);
                report.add(finding.help("write `// @allow RULE, \"why the rule does not apply here\"`"));
            }
        }
    }
    waivers
}

fn parse(text: &str) -> Result<Rule, String> {
    let (name, reason) = text.trim().split_once([',', ' ']).unwrap_or((text.trim(), ""));
    let rule = Rule::ALL.into_iter().find(|rule| rule.name() == name);
    let rule = rule.ok_or_else(|| format!("this waiver names `{name}`, which is no rule"))?;
    if reason.contains(char::is_alphanumeric) { Ok(rule) } else { Err("this waiver gives no reason".to_owned()) }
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
        in_file.filter(|(waiver, _)| waiver.covers(finding)).map(|(_, used)| *used = true).count() == 0
            || !finding.waivable
    });
    report.checked.waived += before - report.findings.len();
    by_file.into_values().flatten().filter(|(_, used)| !used).map(|(waiver, _)| waiver).collect()
}
