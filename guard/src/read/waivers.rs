//! Reads `// @allow RULE, "reason"` from comments.

use shaderpact_contract::{Source, TokenKind};

use super::token::Token;
use crate::waiver::Waiver;
use crate::{Finding, Location, Report, Rule};

const MARK: &str = "@allow";

/// Whether a file may hold a waiver. This is much cheaper than lexing it.
pub(crate) fn may_be_in(source: &Source) -> bool {
    source.text().contains(MARK)
}

/// Reads the waivers in a file's comments. One covers its own line or, if it stands alone, the next line of code.
pub(crate) fn collect<'a>(
    source: &'a Source,
    lex: impl FnOnce() -> Vec<Token<'a>>,
    report: &mut Report,
) -> Vec<Waiver> {
    if !may_be_in(source) {
        return Vec::new();
    }
    let tokens = lex();
    let mut waivers = Vec::new();
    for (at, comment) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Comment) {
        let body = comment.text.trim_start_matches(['/', '*', ' ', '\t']);
        let Some(rest) = body.strip_prefix(MARK).filter(|rest| !rest.starts_with(char::is_alphanumeric)) else {
            continue;
        };
        let location = Location::within(source, comment.bytes());
        let code_before = tokens[..at]
            .iter()
            .rev()
            .take_while(|token| token.kind != TokenKind::Newline)
            .find(|token| token.is_code());
        let code = code_before.or_else(|| tokens[at..].iter().find(|token| token.is_code())).unwrap_or(comment);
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
