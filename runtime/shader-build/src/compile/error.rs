//! Why a shader was refused.

use std::path::{Path, PathBuf};

use shaderpact_contract::Location;

/// Why a shader was refused. It displays as a compiler's error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It does not compile, or breaks a rule of the guard. This is the guard's report.
    #[error("{0}")]
    Guard(String),
    /// It cannot be read, or needs what the renderer does not supply.
    #[error("error: {message}\n --> {}{}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Refused {
        /// The file at fault.
        file: PathBuf,
        /// The line, counted from 1, if the fault is on one.
        line: Option<u32>,
        /// The cause, and what to do.
        message: String,
    },
}

impl Error {
    pub(crate) fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Self::Refused { file: file.to_owned(), line: None, message: message.into() }
    }

    pub(crate) fn at(location: &Location, message: impl Into<String>) -> Self {
        Self::Refused { file: location.file().to_owned(), line: Some(location.position().0), message: message.into() }
    }

    pub(crate) fn io(file: &Path, cause: &std::io::Error) -> Self {
        Self::in_file(file, cause.to_string())
    }
}
