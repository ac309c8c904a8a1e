//! The errors that reading a contract reports.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::Location;

const MAX_DIAGNOSTICS: usize = 200;

/// What sort of fault a [`Diagnostic`] reports.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int N = 1 << 32;";
/// # let (_, diagnostics) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert_eq!(diagnostics[0].kind, DiagnosticKind::Undefined);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DiagnosticKind {
    /// An `@assert` is false.
    Assertion,
    /// GLSL leaves a value undefined, compilers disagree on it, or `#if` tests a `const`, which it reads as 0.
    Undefined,
    /// The text is not valid GLSL.
    Syntax,
    /// The text may be valid GLSL, but gives no fixed value or layout.
    Unsupported,
    /// An include cycle, a runaway macro, or input past a limit of size or nesting.
    Limit,
    /// A file could not be found or read.
    Io,
}

/// One fault. [`Display`](fmt::Display) shows it with its line of source.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int N = MISSING;";
/// let (_, diagnostics) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert!(diagnostics[0].to_string().contains("--> a.glsl:1:15"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// What sort of fault it is.
    pub kind: DiagnosticKind,
    /// What is wrong, without the place.
    pub message: String,
    /// The file at fault.
    pub file: PathBuf,
    /// The place in that file, unless the file itself could not be read.
    pub location: Option<Location>,
}

impl Diagnostic {
    /// A fault at a place in a file.
    pub fn new(kind: DiagnosticKind, message: impl Into<String>, location: Location) -> Self {
        Self { kind, message: message.into(), file: location.file().to_owned(), location: Some(location) }
    }

    /// A file that cannot be read or used at all.
    pub(crate) fn of_file(kind: DiagnosticKind, message: String, file: &Path) -> Self {
        Self { kind, message, file: file.to_owned(), location: None }
    }

    pub(crate) fn unreadable(file: &Path, cause: impl fmt::Display) -> Self {
        Self::of_file(DiagnosticKind::Io, format!("cannot read {}: {cause}", file.display()), file)
    }

    /// Adds it to a list, unless the list holds it already or is full.
    pub(crate) fn add_to(self, list: &mut Vec<Self>) {
        if list.len() < MAX_DIAGNOSTICS && !list.contains(&self) {
            list.push(self);
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Characters shown on either side of the fault, since a generated line can be megabytes long.
        const CONTEXT: usize = 120;

        write!(f, "{}", self.message)?;
        let Some(location) = &self.location else { return Ok(()) };
        let text = location.source.text();
        let in_line = |c: &char| !matches!(c, '\n' | '\r');
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let (before, after) = text.split_at(location.span.start);
        let before: Vec<char> = before.chars().rev().take_while(in_line).take(CONTEXT).map(visible).collect();
        let after: Vec<char> = after.chars().take_while(in_line).take(CONTEXT).map(visible).collect();
        let marks = "^".repeat(location.text().chars().take(after.len()).count().max(1));
        let excerpt: String = before.iter().rev().chain(&after).collect();
        let line = location.line().to_string();
        let gutter = " ".repeat(line.len());
        let indent = " ".repeat(before.len());
        write!(f, "\n{gutter}--> {location}\n{gutter} |\n{line} | {}\n{gutter} | {indent}{marks}", excerpt.trim_end())
    }
}

impl std::error::Error for Diagnostic {}
