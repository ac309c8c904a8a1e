//! Splits text into preprocessing tokens.

use std::borrow::Cow;
use std::ops::Range;

/// The class of a token.
///
/// ```
/// # use shaderpact_contract::*;
/// let kinds: Vec<_> = Source::new("a.glsl", "-x").tokens().map(|(kind, _)| kind).collect();
/// assert_eq!(kinds[..2], [TokenKind::Punctuation, TokenKind::Identifier]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// A name or a keyword.
    Identifier,
    /// Anything that starts like a number, with its suffix.
    Number,
    /// An operator or a bracket.
    Punctuation,
    /// Text in double quotes.
    String,
    /// A character that GLSL has no use for, or a comment that is never closed.
    Other,
    /// A comment with its delimiters. The preprocessor drops these.
    Comment,
    /// The end of a line. The preprocessor drops these.
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Lexeme {
    #[cfg(feature = "wgsl")]
    pub fn new(kind: TokenKind, bytes: Range<usize>) -> Self {
        Self { kind, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.kind, TokenKind::Comment | TokenKind::Newline)
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The length of the line end at `at`, or 0.
pub(crate) fn line_end(bytes: &[u8], at: usize) -> usize {
    match &bytes[at..] {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Removes each backslash that continues a line, with that line's end.
pub(crate) fn splice_lines(text: &str) -> Cow<'_, str> {
    if text.as_bytes().contains(&b'\\') {
        text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", "").into()
    } else {
        text.into()
    }
}

/// Reads bytes as if each line that ends in a backslash were joined to the next.
#[derive(Clone, Copy)]
struct Reader<'a> {
    bytes: &'a [u8],
    /// The offset of the next byte, which never starts a line continuation.
    at: usize,
    /// The offset just past the last byte taken.
    end: usize,
    /// The byte at `at`, or 0 at the end of the text.
    next: u8,
}

impl Reader<'_> {
    fn seek(&mut self, mut at: usize) {
        while at < self.bytes.len() && self.bytes[at] == b'\\' && line_end(self.bytes, at + 1) > 0 {
            at += 1 + line_end(self.bytes, at + 1);
        }
        self.at = at;
        self.next = if at < self.bytes.len() { self.bytes[at] } else { 0 };
    }

    fn has_more(&self) -> bool {
        self.at < self.bytes.len()
    }

    fn in_line(&self) -> bool {
        self.has_more() && !matches!(self.next, b'\n' | b'\r')
    }

    fn take(&mut self) -> u8 {
        let byte = self.next;
        self.end = self.at + 1;
        self.seek(self.end);
        byte
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.next == byte && self.take() == byte
    }

    fn in_word(&self) -> bool {
        matches!(self.next, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
    }

    fn number(&mut self, first: u8) -> TokenKind {
        let hex = first == b'0' && matches!(self.next, b'x' | b'X');
        while self.in_word() || self.next == b'.' {
            // Unlike C, GLSL reads `0xE+1` as a sum.
            if matches!(self.take(), b'e' | b'E') && !hex && matches!(self.next, b'+' | b'-') {
                self.take();
            }
        }
        TokenKind::Number
    }

    fn block_comment(&mut self) -> TokenKind {
        while self.has_more() {
            if self.take() == b'*' && self.eat(b'/') {
                return TokenKind::Comment;
            }
        }
        TokenKind::Other
    }

    fn string(&mut self) -> TokenKind {
        while self.in_line() {
            match self.take() {
                b'"' => return TokenKind::String,
                b'\\' if self.in_line() => _ = self.take(),
                _ => {}
            }
        }
        TokenKind::Other
    }

    fn token(&mut self) -> Option<TokenKind> {
        let first = self.take();
        Some(match first {
            b' ' | b'\t' | 0x0b | 0x0c => return None,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                while self.in_word() {
                    self.take();
                }
                TokenKind::Identifier
            }
            b'\n' => TokenKind::Newline,
            b'\r' => {
                self.eat(b'\n');
                TokenKind::Newline
            }
            b'0'..=b'9' => self.number(first),
            b'.' if self.next.is_ascii_digit() => self.number(first),
            b'/' if self.eat(b'*') => self.block_comment(),
            b'/' if self.eat(b'/') => {
                while self.in_line() {
                    self.take();
                }
                TokenKind::Comment
            }
            b'"' => self.string(),
            b'<' | b'>' => {
                self.eat(first);
                self.eat(b'=');
                TokenKind::Punctuation
            }
            b'+' | b'-' | b'&' | b'|' | b'^' => {
                _ = self.eat(first) || self.eat(b'=');
                TokenKind::Punctuation
            }
            b'*' | b'/' | b'%' | b'!' | b'=' | b'#' => {
                self.eat(if first == b'#' { b'#' } else { b'=' });
                TokenKind::Punctuation
            }
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'.' | b',' | b';' | b':' | b'?' | b'~' => TokenKind::Punctuation,
            _ => {
                while first >= 0x80 && self.next >= 0x80 {
                    self.take();
                }
                TokenKind::Other
            }
        })
    }
}

pub(crate) fn lex(text: &str) -> Vec<Lexeme> {
    let mut reader = Reader { bytes: text.as_bytes(), at: 0, end: 0, next: 0 };
    reader.seek(0);
    let mut lexemes = Vec::with_capacity(text.len() / 4);
    while reader.has_more() {
        let start = reader.at as u32;
        if let Some(kind) = reader.token() {
            lexemes.push(Lexeme { kind, start, end: reader.end as u32 });
        }
    }
    lexemes
}
