//! An error that keeps the guard from checking a file.

use serde::{Deserialize, Serialize};
use shaderpact_contract::Diagnostic;

use crate::Location;

/// A file that could not be read, parsed or compiled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
#[error("{location}: {message}")]
#[non_exhaustive]
pub struct Error {
    /// The file, and the place in it if that is known.
    pub location: Location,
    /// The cause.
    pub message: String,
}

impl Error {
    pub(crate) fn new(location: Location, message: impl ToString) -> Self {
        Self { location, message: message.to_string() }
    }

    pub(crate) fn in_file(file: impl Into<String>, message: impl ToString) -> Self {
        Self::new(Location::file(file), message)
    }

    pub(crate) fn unreadable(file: impl Into<String>, cause: &std::io::Error) -> Self {
        Self::in_file(file, format!("cannot read it: {cause}"))
    }

    pub(crate) fn unwritable(file: impl Into<String>, cause: &std::io::Error) -> Self {
        Self::in_file(file, format!("cannot write it: {cause}"))
    }
}

impl From<&Diagnostic> for Error {
    fn from(diagnostic: &Diagnostic) -> Self {
        let file = || Location::file(diagnostic.file.to_string_lossy());
        Self::new(diagnostic.location.as_ref().map_or_else(file, Location::from), &diagnostic.message)
    }
}
