//! Places in files.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::Source;

/// A line, counted from 1, and the first and last columns on it. Line 0 means the whole file.
pub(crate) type Position = (u32, Option<(u32, u32)>);

/// A range of a source file. It displays as `file:line:column`.
///
/// If a compiler reported the location, its source has no text. The default is an unknown location.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int TAPS = 2 + 2;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let place = &contract.constants[0].initializer;
/// assert_eq!((place.text(), place.to_string().as_str()), ("2 + 2", "a.glsl:1:18"));
/// ```
#[derive(Clone)]
pub struct Location {
    /// The file.
    pub source: Arc<Source>,
    /// The bytes of [`Source::text`].
    pub span: Range<usize>,
}

impl Location {
    /// A line of a file that is not read. Line 0 means the whole file.
    pub fn at_line(file: impl Into<PathBuf>, line: u32) -> Self {
        Self::at(file.into(), (line, None))
    }

    fn at(file: PathBuf, position: Position) -> Self {
        let mut source = Source::new(file, "");
        source.reported_position = Some(position);
        Self { source: Arc::new(source), span: 0..0 }
    }

    /// Whether it names a file.
    pub fn is_known(&self) -> bool {
        !self.file().as_os_str().is_empty()
    }

    /// The line, or 0 for a whole file, and the columns as [`Source::line_columns`] gives them if they are known.
    pub fn position(&self) -> (u32, Option<(u32, u32)>) {
        self.source.reported_position.unwrap_or_else(|| {
            let (line, columns) = self.source.line_columns(self.span.clone());
            (line, Some(columns))
        })
    }

    /// The file's path.
    pub fn file(&self) -> &Path {
        self.source.path()
    }

    /// The line on which the range starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source
            .reported_position
            .map_or_else(|| self.source.line_and_start(self.span.start).0, |(line, _)| line as usize)
    }

    /// The column at which the range starts, counted in characters from 1.
    pub fn column(&self) -> usize {
        self.position().1.map_or(1, |(first, _)| first as usize)
    }

    /// The text in the range.
    pub fn text(&self) -> &str {
        &self.source.text()[self.span.clone()]
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span
            && self.file() == other.file()
            && self.source.reported_position == other.source.reported_position
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file().display(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Default for Location {
    fn default() -> Self {
        static NOWHERE: LazyLock<Location> = LazyLock::new(|| Location::at_line("", 0));
        NOWHERE.clone()
    }
}

/// Only the file's name and the position are stored, and not the text.
#[cfg(feature = "serde")]
impl serde::Serialize for Location {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.is_known().then(|| (self.file(), self.position())).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Location {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or_else(Self::default, |(file, position)| Self::at(file, position)))
    }
}
