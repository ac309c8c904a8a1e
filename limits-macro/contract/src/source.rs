//! Source files.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::lexer::{self, Lexeme, TokenKind};
use crate::location::Position;

/// The largest file that is read.
const MAX_BYTES: u64 = 64 << 20;

/// The text of one file. It is split into tokens once, however many shaders include it.
///
/// ```
/// # use shaderpact_contract::*;
/// let source = Source::new("a.glsl", "int a;\r\nint b;");
/// assert_eq!(source.line_column(12), (2, 5));
/// ```
pub struct Source {
    path: PathBuf,
    text: String,
    lexemes: OnceLock<Vec<Lexeme>>,
    line_starts: OnceLock<Vec<usize>>,
    /// Set if the source has no text, and only carries a position that a compiler reported.
    pub(crate) reported_position: Option<Position>,
}

impl Source {
    /// Reads a file of at most 64 MiB.
    pub fn read(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let mut bytes = Vec::new();
        File::open(&path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 64 MiB"));
        }
        let source = Self::new(path, &bytes);
        let invalid = |message: &str| Err(io::Error::new(io::ErrorKind::InvalidData, message));
        // A string literal may hold a NUL anywhere, so only the start is searched. Binary files and UTF-16 have one there.
        if source.text.bytes().take(256).any(|byte| byte == 0) {
            return invalid("it holds NUL bytes, so it is binary, UTF-16 or UTF-32; save it as UTF-8");
        }
        let is_not_utf8 = source.text.contains(char::REPLACEMENT_CHARACTER);
        match is_not_utf8.then(|| source.ambiguous_continuation()).flatten() {
            Some(line) => invalid(&format!(
                "line {line} ends in a byte that is half a character in Shift-JIS, GBK or Big5, and otherwise a \
                 backslash that joins the next line to it; save the file as UTF-8"
            )),
            None => Ok(source),
        }
    }

    /// Takes a file's bytes. A byte-order mark is dropped, and bytes that are not UTF-8, which GLSL allows in
    /// comments, become U+FFFD. With the feature `utf-16`, the mark may also be one of that encoding.
    pub fn new(path: impl Into<PathBuf>, bytes: impl AsRef<[u8]>) -> Self {
        #[cfg(feature = "utf-16")]
        let (text, ..) = encoding_rs::UTF_8.decode(bytes.as_ref());
        #[cfg(not(feature = "utf-16"))]
        let text = String::from_utf8_lossy(bytes.as_ref());
        let text = text.trim_start_matches('\u{feff}').to_owned();
        Self {
            path: path.into(),
            text,
            lexemes: OnceLock::new(),
            line_starts: OnceLock::new(),
            reported_position: None,
        }
    }

    /// Finds the first line that is followed by code and ends in a backslash which may be half of a character.
    ///
    /// This arises only in a file that is not UTF-8. Compilers disagree on whether that code is part of the line.
    fn ambiguous_continuation(&self) -> Option<usize> {
        let is_ambiguous = |&at: &usize| {
            let line_end = lexer::line_end(self.text.as_bytes(), at + 1);
            if line_end == 0 || !self.text[..at].ends_with(|before: char| !before.is_ascii()) {
                return false;
            }
            let next_line = self.text[at + 1 + line_end..].split(['\n', '\r']).next().unwrap_or_default().trim();
            let around = self.lexemes().get(self.lexemes().partition_point(|lexeme| lexeme.end as usize <= at));
            let is_in_block_comment = around
                .is_some_and(|lexeme| lexeme.range().contains(&at) && self.text[lexeme.range()].starts_with("/*"));
            !(next_line.is_empty() || next_line.starts_with("//") || is_in_block_comment)
        };
        self.text.match_indices('\\').map(|(at, _)| at).find(is_ambiguous).map(|at| self.line_column(at).0)
    }

    /// The path that the file was read by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text, with its line ends as they were saved. Every span is a range of bytes in it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Every token before preprocessing, with comments and line ends.
    pub fn tokens(&self) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
        self.lexemes().iter().map(|lexeme| (lexeme.kind, lexeme.range()))
    }

    /// The line and the column in characters, both from 1, of a byte offset.
    pub fn line_column(&self, offset: usize) -> (usize, usize) {
        let (line, start) = self.line_and_start(offset);
        (line, self.text[start..offset].chars().count() + 1)
    }

    /// The line of some bytes, and the columns of their first character and of the one past their last. Bytes on later
    /// lines do not count.
    pub fn line_columns(&self, bytes: Range<usize>) -> (u32, (u32, u32)) {
        let start = self.text.floor_char_boundary(bytes.start);
        let rest = &self.text[start..];
        let marked = rest[..rest.floor_char_boundary(bytes.len())].split(['\n', '\r']).next().unwrap_or_default();
        let (line, column) = self.line_column(start);
        (line as u32, (column as u32, (column + marked.chars().count()) as u32))
    }

    pub(crate) fn line_and_start(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| lexer::line_end(bytes, at) == 1;
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }

    pub(crate) fn lexemes(&self) -> &[Lexeme] {
        self.lexemes.get_or_init(|| lexer::lex(&self.text))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
