//! The tokens of WGSL. Each keeps its place in the user's file through every later step.

use std::ops::Range;
use std::sync::Arc;

use crate::{Diagnostic, DiagnosticKind, Location, Source, TokenKind};

#[derive(Clone)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub place: Location,
    /// Its text in the linked output, if that differs from the file's.
    replacement: Option<Arc<str>>,
}

impl Token {
    pub fn text(&self) -> &str {
        self.replacement.as_deref().unwrap_or_else(|| self.place.text())
    }

    pub fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Identifier
    }

    /// A token with other text, which replaces the tokens from this one to `last`.
    pub fn replaced(&self, last: &Self, text: &str) -> Self {
        Self { kind: TokenKind::Number, place: self.through(last), replacement: Some(text.into()) }
    }

    /// The place from this token to `last`, if that is in the same file.
    pub fn through(&self, last: &Self) -> Location {
        let is_later = self.is_in_file_of(last) && last.place.span.end > self.place.span.end;
        let end = if is_later { last.place.span.end } else { self.place.span.end };
        Location { source: Arc::clone(&self.place.source), span: self.place.span.start..end }
    }

    pub fn is_in_file_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.place.source, &other.place.source)
    }

    /// Whether `next` follows with no space between.
    pub fn touches(&self, next: &Self) -> bool {
        self.is_in_file_of(next) && self.place.span.end == next.place.span.start
    }

    pub fn fault(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Syntax, message, self.place.clone())
    }
}

/// The text of `tokens[at]`, or nothing outside the slice.
pub(super) fn text_at(tokens: &[Token], at: usize) -> &str {
    tokens.get(at).map_or("", Token::text)
}

/// The index just past the token at `at` or, if that opens a bracket, just past the one that closes it.
pub(super) fn skip_group(tokens: &[Token], at: usize) -> usize {
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate().skip(at) {
        match token.text() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// The attributes that start at `at`, each from its `@`.
pub(super) fn attributes(tokens: &[Token], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = at;
        if text_at(tokens, at) != "@" || at + 1 == tokens.len() {
            return None;
        }
        at = if text_at(tokens, at + 2) == "(" { skip_group(tokens, at + 2) } else { at + 2 };
        Some(start..at)
    })
}

/// The index just past the attributes that start at `at`.
pub(super) fn skip_attributes(tokens: &[Token], at: usize) -> usize {
    attributes(tokens, at).last().map_or(at, |last| last.end)
}

/// The tokens of a file, with line ends and without comments.
pub(super) fn tokens(source: &Arc<Source>) -> Vec<Token> {
    let code = lex(source.text()).filter(|(kind, _)| *kind != TokenKind::Comment);
    let token = |(kind, span)| Token { kind, place: Location { source: Arc::clone(source), span }, replacement: None };
    code.map(token).collect()
}

/// Splits any text, even that of a file in mid-edit. An operator of several characters is several tokens, except `::`.
pub(super) fn lex(text: &str) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start_matches(|c: char| c.is_whitespace() && !matches!(c, '\n' | '\r'));
        let start = text.len() - rest.len();
        let (kind, length) = first_token(rest)?;
        at = start + length;
        Some((kind, start..at))
    })
}

fn first_token(rest: &str) -> Option<(TokenKind, usize)> {
    let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    Some(match rest.as_bytes() {
        [] => return None,
        [b'\r', b'\n', ..] => (TokenKind::Newline, 2),
        [b'\n' | b'\r', ..] => (TokenKind::Newline, 1),
        [b'/', b'/', ..] => (TokenKind::Comment, until(|c| matches!(c, '\n' | '\r'))),
        [b'/', b'*', ..] => (TokenKind::Comment, block_comment(rest.as_bytes())),
        [b':', b':', ..] => (TokenKind::Punctuation, 2),
        [b'"', ..] => match rest[1..].find(['"', '\n', '\r']).filter(|&end| rest[1 + end..].starts_with('"')) {
            Some(end) => (TokenKind::String, end + 2),
            None => (TokenKind::Punctuation, 1),
        },
        [b'0'..=b'9', ..] => (TokenKind::Number, until(|c| !is_in_word(c) && c != '.')),
        _ => match until(|c| !is_in_word(c)) {
            0 => (TokenKind::Punctuation, 1),
            length => (TokenKind::Identifier, length),
        },
    })
}

/// Any character outside ASCII counts as part of a word. naga checks whether a name may hold it.
fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii() && !character.is_whitespace()
}

/// The length of a block comment. These nest in WGSL.
fn block_comment(bytes: &[u8]) -> usize {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < bytes.len() {
        let change = match bytes[at..] {
            [b'*', b'/', ..] => -1,
            [b'/', b'*', ..] => 1,
            _ => 0,
        };
        depth += change;
        at += if change == 0 { 1 } else { 2 };
    }
    at
}
