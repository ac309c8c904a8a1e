//! The comments of WGSL files: those that describe a declaration, and `// @assert`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Linked;
use super::token::{self, Token};
use crate::lexer::Lexeme;
use crate::parse::comments::{self, after_tag, lines};
use crate::{Assertion, Contract, Diagnostic, DiagnosticKind, Location, Source, TokenKind, Value};

pub(super) struct Comments<'a> {
    sources: &'a [Arc<Source>],
    lexemes: HashMap<&'a Path, Vec<Lexeme>>,
}

impl<'a> Comments<'a> {
    pub fn new(sources: &'a [Arc<Source>]) -> Self {
        let lexemes = |source: &'a Arc<Source>| {
            let all = token::lex(source.text()).map(|(kind, bytes)| Lexeme::new(kind, bytes));
            (source.path(), all.collect())
        };
        Self { sources, lexemes: sources.iter().map(lexemes).collect() }
    }

    /// The text of the comments above some tokens, and of the one at the end of their last line.
    pub fn doc(&self, tokens: &[Token]) -> String {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return String::new() };
        let Location { source, span } = first.through(last);
        let lexemes = &self.lexemes[source.path()];
        let found = comments::lexemes_above(lexemes, span.start as u32).into_iter();
        let found = found.chain(comments::lexeme_after(lexemes, span.end as u32));
        comments::prose(found.map(|comment| &source.text()[comment.range()]))
    }

    /// Evaluates each `@assert` that no condition has left out.
    pub fn assertions(&self, contract: &mut Contract, linked: &Linked, diagnostics: &mut Vec<Diagnostic>) {
        for source in self.sources {
            let is_live = |comment: &&Lexeme| {
                comment.kind == TokenKind::Comment && linked.left_out_by(source, comment.range().start).is_none()
            };
            let all = self.lexemes[source.path()].iter().filter(is_live);
            let tagged = all.flat_map(|comment| lines(&source.text()[comment.range()]));
            for line in tagged.filter_map(|line| after_tag(line, "@assert")) {
                match assertion(contract, source, line) {
                    Ok(found) => {
                        diagnostics.extend((!found.holds).then(|| failure(&found)));
                        contract.assertions.push(found);
                    }
                    Err(fault) => diagnostics.push(fault),
                }
            }
        }
    }
}

/// `line` is the part of `source` that follows the tag.
fn assertion(contract: &Contract, source: &Arc<Source>, line: &str) -> Result<Assertion, Diagnostic> {
    let (condition, reason) = line.split_once('"').unwrap_or((line, ""));
    let condition = condition.trim().trim_end_matches([',', ';']);
    let start = condition.as_ptr().addr() - source.text().as_ptr().addr();
    let location = Location { source: Arc::clone(source), span: start..start + condition.len() };
    let fault = |message: &str| Diagnostic::new(DiagnosticKind::Syntax, message, location.clone());
    let Value::Bool(holds) = contract.evaluate(condition).map_err(|error| fault(&error.message))? else {
        return Err(fault("the condition of an `@assert` must be a `bool`"));
    };
    let words = token::lex(condition).map(|(_, bytes)| &condition[bytes]);
    let mut depends_on: Vec<String> = words.filter(|word| contract.constant(word).is_some()).map(Into::into).collect();
    depends_on.sort();
    depends_on.dedup();
    let reason = reason.rsplit_once('"').map_or(reason, |(quoted, _)| quoted).to_owned();
    Ok(Assertion { location, reason, holds, depends_on })
}

fn failure(Assertion { location, reason, .. }: &Assertion) -> Diagnostic {
    let colon = if reason.is_empty() { "" } else { ": " };
    let message = format!("assertion `{}` is false{colon}{reason}", location.text());
    Diagnostic::new(DiagnosticKind::Assertion, message, location.clone())
}
