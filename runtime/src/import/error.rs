//! Why a file is refused, and where in it.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Why a glTF file or a panorama was refused.
///
/// ```
/// use shaderpact_runtime::{LoadErrorKind, Model};
///
/// let error = Model::from_bytes(br#"{"asset": {"version": "1.0"}}"#, None).unwrap_err();
/// assert_eq!((error.kind, error.file), (LoadErrorKind::Unsupported, None));
/// assert!(error.cause.contains("only glTF 2.0"));
/// ```
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}: {cause}", file.as_deref().unwrap_or(Path::new("glTF data")).display())]
#[non_exhaustive]
pub struct LoadError {
    /// The file, unless the model came from memory.
    pub file: Option<PathBuf>,
    /// What kind of fault it is.
    pub kind: LoadErrorKind,
    /// The place in the file, and what is wrong there.
    pub cause: String,
}

/// The category of a [`LoadError`], for a program to match on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The file, or one that it names, cannot be read.
    Io(io::ErrorKind),
    /// It names a network address, or a file outside the folders that it may read.
    Forbidden,
    /// It needs another version of glTF, or an extension that is not read.
    Unsupported,
    /// It is past a limit of size or count.
    TooLarge,
    /// It is damaged, or holds a value that makes no sense.
    Invalid,
}

impl LoadErrorKind {
    pub(crate) fn because(self, cause: impl Display) -> Error {
        LoadError { file: None, kind: self, cause: cause.to_string() }.into()
    }
}

impl LoadError {
    pub(crate) fn new(file: Option<&Path>, error: Error) -> Self {
        let file = file.map(Path::to_owned);
        match error {
            Error::Load(error) => Self { file, ..error },
            Error::Limit { .. } => Self { file, kind: LoadErrorKind::TooLarge, cause: error.to_string() },
            _ => Self { file, kind: LoadErrorKind::Invalid, cause: error.to_string() },
        }
    }
}

/// Fails with this kind of [`LoadError`] unless the condition holds.
macro_rules! refuse_unless {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::LoadErrorKind::$kind.because(format_args!($($message)+)));
        }
    };
}

pub(crate) use refuse_unless;

pub(super) fn invalid(cause: impl Display) -> Error {
    Error::Invalid(cause.to_string())
}

pub(super) fn unreadable(cause: io::Error) -> Error {
    LoadErrorKind::Io(cause.kind()).because(cause)
}

pub(super) trait Context<T> {
    /// Prefixes an error's message with a place in the file.
    fn within<P: Display>(self, place: impl FnOnce() -> P) -> Result<T>;
}

impl<T> Context<T> for Result<T> {
    fn within<P: Display>(self, place: impl FnOnce() -> P) -> Result<T> {
        self.map_err(|error| {
            let LoadError { kind, cause, .. } = LoadError::new(None, error);
            kind.because(format_args!("{}: {cause}", place()))
        })
    }
}
