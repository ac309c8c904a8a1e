//! The tokens of a Rust file in one flat list, for the rules that count and compare names.

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::{TokenStream, TokenTree};
use shaderpact_contract::{Diagnostic, Source, TokenKind};

use super::parse;
use crate::read::token::{self, Language, Token};

/// Every token of a file that parses, with comments and line ends.
pub(crate) fn tokens(source: &Arc<Source>) -> Result<Vec<Token<'_>>, Diagnostic> {
    parse::with_tokens(source, |stream| {
        parse::file(stream.clone())?;
        let mut list = List { text: source.text(), tokens: Vec::new(), end: 0 };
        list.add_stream(stream);
        list.add_gap(source.text().len());
        Ok(list.tokens)
    })
}

struct List<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// Just past the last token of code.
    end: usize,
}

impl List<'_> {
    fn add_stream(&mut self, stream: TokenStream) {
        for tree in stream {
            let Range { start, end } = tree.span().byte_range();
            let text = &self.text[start..end];
            match tree {
                // A doc comment comes as an attribute whose tokens all have the comment's span.
                _ if text.starts_with("//") || text.starts_with("/*") => {}
                TokenTree::Group(group) => {
                    self.add(TokenKind::Punctuation, start..start + 1);
                    self.add_stream(group.stream());
                    self.add(TokenKind::Punctuation, end - 1..end);
                }
                TokenTree::Punct(_) => self.add_punctuation(start),
                // The name in `r#name` stands alone, so that it is found and counted like any other.
                TokenTree::Ident(_) if text.starts_with("r#") => {
                    self.add(TokenKind::Identifier, start..start + 1);
                    self.add(TokenKind::Punctuation, start + 1..start + 2);
                    self.add(TokenKind::Identifier, start + 2..end);
                }
                TokenTree::Ident(_) => self.add(TokenKind::Identifier, start..end),
                TokenTree::Literal(_) => match text.as_bytes() {
                    [b'0'..=b'9', ..] => self.add(TokenKind::Number, start..end),
                    // The prefix of `b"…"` and `c"…"` is a name of its own, because existing lock files counted it so.
                    [b'b' | b'c', b'"' | b'\'', ..] => {
                        self.add(TokenKind::Identifier, start..start + 1);
                        self.add(TokenKind::String, start + 1..end);
                    }
                    _ => self.add(TokenKind::String, start..end),
                },
            }
        }
    }

    /// Joins the pairs that could be taken for an assignment, a field access or a closing `>`.
    fn add_punctuation(&mut self, at: usize) {
        if let Some(last) = self.tokens.last_mut().filter(|last| last.start + 1 == at && self.end == at)
            && let pair @ ("::" | ".." | "=>" | "->" | "==" | "!=") = &self.text[last.start..=at]
        {
            last.text = pair;
            self.end += 1;
        } else {
            self.add(TokenKind::Punctuation, at..at + 1);
        }
    }

    fn add(&mut self, kind: TokenKind, bytes: Range<usize>) {
        self.add_gap(bytes.start);
        self.end = bytes.end;
        self.tokens.push(Token { kind, start: bytes.start, text: &self.text[bytes] });
    }

    /// Adds the comments and line ends before `next`, which `proc_macro2` drops. The lexer for WGSL reads them, since
    /// its comments are the same as Rust's.
    fn add_gap(&mut self, next: usize) {
        let gap = token::lex(&self.text[self.end..next], Language::Wgsl).into_iter().filter(|token| !token.is_code());
        self.tokens.extend(gap.map(|token| Token { start: self.end + token.start, ..token }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, is_kept: fn(&Token) -> bool) -> Vec<String> {
        let source = Arc::new(Source::new("a.rs", text));
        tokens(&source).unwrap().into_iter().filter(is_kept).map(|token| token.text.to_owned()).collect()
    }

    #[test]
    fn comments_and_literals_hide_their_names() {
        let text = "a!(/* /* x */ x */ b '\"' c r#\"x \" x\"# &'d e 0..f \"x\nx\" '\\'' 1.g() 'é' /** x */ h);";
        assert_eq!(texts(text, |token| token.is_name()), ["a", "b", "c", "d", "e", "f", "g", "h"]);
    }

    #[test]
    fn comments_of_every_kind_are_kept_whole() {
        let text = "//! é\r\n/// b\r\nfn f(/* c /* d */ */) {} // e \\\nfn g() {}";
        let comments = texts(text, |token| token.kind == TokenKind::Comment);
        assert_eq!(comments, ["//! é", "/// b", "/* c /* d */ */", "// e \\"]);
    }

    #[test]
    fn only_adjacent_punctuation_is_joined() {
        let punctuation = texts("m!(a::b ..= c . . d <= e == f)", |token| token.kind == TokenKind::Punctuation);
        assert_eq!(punctuation, ["!", "(", "::", "..", "=", ".", ".", "<", "=", "==", ")"]);
    }
}
