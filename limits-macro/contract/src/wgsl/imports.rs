//! The lists of paths that WESL's `import` and naga_oil's `#import` share.

use super::MAX_DEPTH;
use super::token::{Token, text_at};
use crate::{Diagnostic, TokenKind};

/// One name that an import brings into a file.
pub(super) struct Import {
    /// The name in the importing file.
    pub name: String,
    /// A module or an item. The first segment may be the name of a file, with its quotes.
    pub path: Vec<String>,
    /// The token of the last segment.
    pub token: Token,
}

/// Reads what follows the keyword `start`, such as `a::{b, c as d}`.
pub(super) fn parse(start: &Token, tokens: &[Token]) -> Result<Vec<Import>, Diagnostic> {
    let tokens = if tokens.last().is_some_and(|last| last.is(";")) { &tokens[..tokens.len() - 1] } else { tokens };
    let mut parser = Parser { start, tokens, at: 0, imports: Vec::new() };
    parser.list(&[], 0)?;
    if parser.at < tokens.len() || tokens.is_empty() { Err(parser.expected()) } else { Ok(parser.imports) }
}

struct Parser<'a> {
    start: &'a Token,
    tokens: &'a [Token],
    at: usize,
    imports: Vec<Import>,
}

impl<'a> Parser<'a> {
    fn expected(&self) -> Diagnostic {
        self.tokens.get(self.at).unwrap_or(self.start).fault("expected an import, such as `a::b` or `a::{b, c as d}`")
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = text_at(self.tokens, self.at) == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn segment(&mut self) -> Result<&'a Token, Diagnostic> {
        let token = self.tokens.get(self.at).filter(|token| token.is_name() || token.kind == TokenKind::String);
        let token = token.ok_or_else(|| self.expected())?;
        self.at += 1;
        Ok(token)
    }

    fn list(&mut self, prefix: &[String], depth: usize) -> Result<(), Diagnostic> {
        if depth > MAX_DEPTH {
            return Err(self.start.fault(format!("this import is nested more than {MAX_DEPTH} deep")));
        }
        while !matches!(text_at(self.tokens, self.at), "" | "}") {
            self.tree(prefix.to_vec(), depth)?;
            // naga_oil does not insist on the comma between two lines of a list.
            self.eat(",");
        }
        Ok(())
    }

    fn tree(&mut self, mut path: Vec<String>, depth: usize) -> Result<(), Diagnostic> {
        while !self.eat("{") {
            let token = self.segment()?;
            path.push(token.text().to_owned());
            if self.eat("::") {
                continue;
            }
            let name = if self.eat("as") {
                self.segment()?.text()
            } else if depth == 0 && self.tokens.get(self.at).is_some_and(Token::is_name) {
                // The older form of naga_oil: `#import a::b c, d`.
                return self.list(&path, depth + 1);
            } else {
                token.text()
            };
            self.imports.push(Import { name: name.to_owned(), path, token: token.clone() });
            return Ok(());
        }
        self.list(&path, depth + 1)?;
        if self.eat("}") { Ok(()) } else { Err(self.expected()) }
    }
}
