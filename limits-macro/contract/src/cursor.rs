//! A position in a slice of tokens, with the steps that the parsers share.

use crate::fault::Fault;
use crate::{Preprocessed, Span, Token, TokenKind};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub text: &'a Preprocessed,
    pub tokens: &'a [Token],
    pub at: usize,
    /// The place that errors point at if there are no tokens at all.
    context: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a Preprocessed, tokens: &'a [Token], context: Span) -> Self {
        Self { text, tokens, at: 0, context }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.at..]
    }

    /// The text of the token that is `ahead` after the next one. It is empty past the end.
    pub fn look(&self, ahead: usize) -> &'a str {
        if self.at + ahead < self.tokens.len() { self.text.text(&self.tokens[self.at + ahead]) } else { "" }
    }

    pub fn peek(&self) -> &'a str {
        self.look(0)
    }

    pub fn is(&self, kind: TokenKind) -> bool {
        !self.is_done() && self.tokens[self.at].kind == kind
    }

    /// The place of the next token, or of the last if there is no next.
    pub fn span(&self) -> Span {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(self.context, Token::place)
    }

    /// The place of the tokens from `start` up to here.
    pub fn since(&self, start: usize) -> Span {
        match &self.tokens[start..self.at] {
            [] => self.span(),
            [only] => only.place(),
            [first, .., last] => first.site.to(last.site),
        }
    }

    pub fn take(&mut self) -> &'a str {
        let text = self.peek();
        self.at = self.tokens.len().min(self.at + 1);
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    /// The fault for finding the next token in place of `what`.
    pub fn expected(&self, what: &str) -> Fault {
        match self.peek() {
            "" => Fault::syntax(format!("expected {what} after this"), self.span()),
            found if found.is_ascii() => Fault::syntax(format!("expected {what}, found `{found:.40}`"), self.span()),
            found => Fault::syntax(
                format!("expected {what}, found `{:.40}`, which is not ASCII", found.escape_default().to_string()),
                self.span(),
            ),
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Fault> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<(&'a str, Span), Fault> {
        let span = self.span();
        if self.is(TokenKind::Identifier) { Ok((self.take(), span)) } else { Err(self.expected(what)) }
    }

    /// Skips one token. If that opens a bracket, skips everything up to and including the closing one.
    pub fn skip(&mut self) -> Result<(), Fault> {
        let first = self.peek();
        let span = self.span();
        let mut depth = 0;
        loop {
            match self.take() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "" if depth > 0 => return Err(Fault::syntax(format!("this `{first}` is never closed"), span)),
                _ => {}
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    /// Skips an expression, and gives a cursor over just its tokens.
    pub fn expression(&mut self) -> Result<Self, Fault> {
        let start = self.at;
        while !matches!(self.peek(), "" | "," | ";" | ")" | "]" | "}") {
            self.skip()?;
        }
        if self.at == start {
            return Err(self.expected("an expression"));
        }
        Ok(Self::new(self.text, &self.tokens[start..self.at], self.context))
    }

    /// The place of all its tokens.
    pub fn whole(&self) -> Span {
        Self { at: self.tokens.len(), ..*self }.since(0)
    }
}
