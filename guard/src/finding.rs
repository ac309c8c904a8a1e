//! What a rule reports: a finding, with its rule and its location.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shaderpact_contract::Source;

/// One of the properties that the guard proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// An `@assert` is false.
    Assertion,
    /// A portable file is not valid as both GLSL and C++.
    Subset,
    /// A constant's value is undefined in GLSL, or `#if` tests a `const`.
    Undefined,
    /// A shader, a header or a host file declares a shared constant itself.
    Redeclared,
    /// A file uses a shared name fewer times than `guard.lock` says.
    LostUse,
    /// A number stands in for a limit.
    Literal,
    /// A module's block differs from the contract's.
    Layout,
    /// A struct of the host does not have the bytes that a shader reads.
    Host,
    /// A block is at another set or binding, or the stages of a pipeline disagree about one.
    Binding,
    /// A stage reads what the stage before it does not write.
    Interface,
    /// Some path reads a gated image without having found its validity bit set.
    Ungated,
    /// A prebuilt module is not what its source gives now.
    Stale,
    /// A block exceeds the device profile.
    DeviceLimit,
    /// A path, gate, pipeline or waiver matches nothing, or nothing was checked.
    Vacuous,
    /// Something could not be proved, and `guard.lock` has not accepted it.
    Unverified,
}

impl Rule {
    /// Every rule, in the order of the manual.
    pub const ALL: [Rule; 15] = [
        Rule::Assertion,
        Rule::Subset,
        Rule::Undefined,
        Rule::Redeclared,
        Rule::LostUse,
        Rule::Literal,
        Rule::Layout,
        Rule::Host,
        Rule::Binding,
        Rule::Interface,
        Rule::Ungated,
        Rule::Stale,
        Rule::DeviceLimit,
        Rule::Vacuous,
        Rule::Unverified,
    ];

    /// The name that reports and waivers use.
    ///
    /// ```
    /// assert_eq!(shaderpact_guard::Rule::LostUse.name(), "lost-use");
    /// ```
    pub fn name(self) -> &'static str {
        self.name_and_summary().0
    }

    /// One sentence that says when the rule fails.
    pub fn summary(self) -> &'static str {
        self.name_and_summary().1
    }

    fn name_and_summary(self) -> (&'static str, &'static str) {
        match self {
            Rule::Assertion => ("assertion", "An @assert of the contract is false."),
            Rule::Subset => ("subset", "A portable file is not valid as both GLSL and C++."),
            Rule::Undefined => ("undefined", "A constant's value is undefined in GLSL, or #if tests a const."),
            Rule::Redeclared => ("redeclared", "A shader, a header or a host file declares a shared constant itself."),
            Rule::LostUse => ("lost-use", "A file uses a shared name fewer times than guard.lock says."),
            Rule::Literal => ("literal", "A number stands in for a limit."),
            Rule::Layout => ("layout", "A module's block differs from the contract's."),
            Rule::Host => ("host", "A struct of the host does not have the bytes that a shader reads."),
            Rule::Binding => ("binding", "A block is at another set or binding, or two stages disagree about one."),
            Rule::Interface => ("interface", "A stage reads what the stage before it does not write."),
            Rule::Ungated => ("ungated", "Some path reads a gated image without having found its validity bit set."),
            Rule::Stale => ("stale", "A prebuilt module is not what its source gives now."),
            Rule::DeviceLimit => ("device-limit", "A block exceeds the device profile."),
            Rule::Vacuous => ("vacuous", "A path, gate, pipeline or waiver matches nothing, or nothing was checked."),
            Rule::Unverified => ("unverified", "Something could not be proved, and guard.lock has not accepted it."),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A place in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The file, relative to `guard.toml`, with forward slashes.
    pub file: String,
    /// The line, counted from 1. A module without line information has none.
    pub line: Option<u32>,
    /// The first character and the one past the last, counted from 1. Without them the whole line is meant.
    pub columns: Option<(u32, u32)>,
}

impl Location {
    pub(crate) fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), line: None, columns: None }
    }

    pub(crate) fn line(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line: Some(line), columns: None }
    }

    /// The location of some bytes of a source, cut off at the end of their first line.
    pub(crate) fn within(source: &Source, bytes: Range<usize>) -> Self {
        let (line, columns) = source.line_columns(bytes);
        Self { file: source.path().to_string_lossy().into_owned(), line: Some(line), columns: Some(columns) }
    }

    /// Converts a location of the model. If that is unknown, the result is the whole of `file`.
    pub(crate) fn or_file(location: &shaderpact_contract::Location, file: &str) -> Self {
        if location.is_known() { location.into() } else { Self::file(file) }
    }
}

impl From<&shaderpact_contract::Location> for Location {
    fn from(location: &shaderpact_contract::Location) -> Self {
        let (line, columns) = location.position();
        Self { file: location.file().to_string_lossy().into_owned(), line: (line > 0).then_some(line), columns }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// A violation of one of the rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Where to fix it.
    pub location: Location,
    /// The rule that failed.
    pub rule: Rule,
    /// One line that names the member or constant and both values.
    pub message: String,
    /// Other locations that bear on it, each with a label.
    pub related: Vec<(Location, String)>,
    /// Details, such as two layouts side by side. A note may have several lines.
    pub notes: Vec<String>,
    /// The fix.
    pub help: Option<String>,
    /// Whether a waiver may set it aside.
    pub(crate) waivable: bool,
}

impl Finding {
    pub(crate) fn new(rule: Rule, location: Location, message: impl Into<String>) -> Self {
        Self {
            location,
            rule,
            message: message.into(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            waivable: true,
        }
    }

    pub(crate) fn related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.related.push((location, label.into()));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
