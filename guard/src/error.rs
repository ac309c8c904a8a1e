//! What keeps the guard from judging a file.

use serde::{Deserialize, Serialize};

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
}
