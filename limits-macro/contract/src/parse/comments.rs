//! Finds the comments that describe a declaration, and the annotations in them.

use std::ops::Range;

use crate::lexer::Lexeme;
use crate::{Preprocessed, Span, TokenKind};

impl Preprocessed {
    /// The prose of the comments above the declaration from `first` to `last`, and of the one after it.
    pub fn doc(&self, first: Span, last: Span) -> String {
        doc(self, above(self, first).into_iter().chain(after(self, last)))
    }

    /// What follows `tag`, such as `@layout`, on each line of the comments above the declaration at `first`.
    pub fn annotations(&self, first: Span, tag: &str) -> Vec<&str> {
        let lines = above(self, first).into_iter().flat_map(|comment| annotations(self, comment, tag));
        lines.map(|line| self.spelling(line)).collect()
    }
}

/// The comments that start their lines directly above `first`, or stand before it on its line.
pub(super) fn above(text: &Preprocessed, first: Span) -> Vec<Span> {
    let lexemes = text.sources[first.file as usize].lexemes();
    lexemes_above(lexemes, first.start).into_iter().map(|lexeme| span_of(first.file, lexeme)).collect()
}

pub(crate) fn lexemes_above(lexemes: &[Lexeme], start: u32) -> Vec<&Lexeme> {
    let before = &lexemes[..lexemes.partition_point(|lexeme| lexeme.start < start)];
    let mut found = Vec::new();
    let mut on_later_lines = 0;
    let mut line_is_blank = false;
    for lexeme in before.iter().rev() {
        match lexeme.kind {
            TokenKind::Comment => {
                found.push(lexeme);
                line_is_blank = false;
            }
            TokenKind::Newline if line_is_blank => break,
            TokenKind::Newline => {
                on_later_lines = found.len();
                line_is_blank = true;
            }
            _ => {
                // A comment that follows code on its line belongs to that code.
                found.truncate(on_later_lines);
                break;
            }
        }
    }
    found.reverse();
    found
}

/// The comment that ends the line of `last`, if no code comes between.
pub(super) fn after(text: &Preprocessed, last: Span) -> Option<Span> {
    lexeme_after(text.sources[last.file as usize].lexemes(), last.end).map(|comment| span_of(last.file, comment))
}

pub(crate) fn lexeme_after(lexemes: &[Lexeme], end: u32) -> Option<&Lexeme> {
    match &lexemes[lexemes.partition_point(|lexeme| lexeme.start < end)..] {
        [comment, rest @ ..] if comment.kind == TokenKind::Comment && !rest.first().is_some_and(Lexeme::is_code) => {
            Some(comment)
        }
        _ => None,
    }
}

fn span_of(file: u32, lexeme: &Lexeme) -> Span {
    Span { file, start: lexeme.start, end: lexeme.end }
}

/// The lines of a comment, without delimiters and margins.
pub(crate) fn lines(comment: &str) -> impl Iterator<Item = &str> {
    let is_block = comment.starts_with("/*");
    let inside = if is_block {
        comment[2..].trim_end_matches('/').trim_end_matches('*')
    } else {
        comment.trim_start_matches('/')
    };
    let inside = inside.strip_prefix('!').unwrap_or(inside);
    let inside = inside.strip_prefix("< ").or(inside.strip_prefix("*< ")).unwrap_or(inside);
    let each = inside.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    each.map(move |line| if is_block { line.trim().trim_start_matches('*').trim() } else { line.trim() })
}

pub(crate) fn after_tag<'a>(line: &'a str, tag: &str) -> Option<&'a str> {
    line.strip_prefix(tag).filter(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

/// For each line of a comment that starts with `tag`, the place of the rest of the line.
pub(super) fn annotations(text: &Preprocessed, comment: Span, tag: &str) -> Vec<Span> {
    let spelling = text.spelling(comment);
    let within = |part: &str| -> Range<u32> {
        let start = comment.start + (part.as_ptr().addr() - spelling.as_ptr().addr()) as u32;
        start..start + part.len() as u32
    };
    let tagged = lines(spelling).filter_map(|line| after_tag(line, tag)).map(within);
    tagged.map(|Range { start, end }| Span { start, end, ..comment }).collect()
}

/// The text of some comments, without annotations and without separator lines such as `-----`.
pub(super) fn doc(text: &Preprocessed, comments: impl IntoIterator<Item = Span>) -> String {
    prose(comments.into_iter().map(|comment| text.spelling(comment)))
}

pub(crate) fn prose<'a>(comments: impl Iterator<Item = &'a str>) -> String {
    let is_separator = |line: &str| line.len() > 3 && line.bytes().all(|byte| b"-=*/#_~ ".contains(&byte));
    let is_prose =
        |line: &&str| !is_separator(line) && ["@assert", "@layout"].iter().all(|tag| after_tag(line, tag).is_none());
    let prose: Vec<&str> = comments.flat_map(lines).filter(is_prose).collect();
    prose.join("\n").trim().to_owned()
}

/// One of the names in a declaration such as `int a, b;`.
pub(super) struct Declarator {
    pub name: Span,
    /// The `,` or `;` after it.
    pub end: Span,
}

/// The doc of each name in the declaration that starts at `first`.
pub(super) fn of_declarators(text: &Preprocessed, first: Span, declarators: &[Declarator]) -> Vec<String> {
    let above_all = above(text, first);
    let after_all = declarators.last().and_then(|last| after(text, last.end));
    let docs = declarators.iter().map(|&Declarator { name, end }| {
        let above_name = if name == first { Vec::new() } else { above(text, name) };
        doc(text, above_all.iter().copied().chain(above_name).chain(after(text, end).or(after_all)))
    });
    docs.collect()
}
