//! Paths relative to the project's folder, which is itself the empty path.

use std::path::{Component, Path, PathBuf};
use std::{io, iter};

use shaderpact_contract::{Diagnostic, DiagnosticKind, Files};

/// How far above the project's folder a `Cargo.toml` is looked for.
const MAX_ASCENT: usize = 6;

/// Joins `path` to `folder` and normalises it, so that one file always has one name.
pub(super) fn join(files: &dyn Files, folder: &Path, path: &str) -> PathBuf {
    let mut joined = folder.join(path);
    if joined.is_absolute() || joined.components().any(|part| part == Component::ParentDir) {
        joined = files.identity(&joined);
    }
    let parts: PathBuf = joined.components().filter(|part| *part != Component::CurDir).collect();
    parts.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A folder and those above it, nearest first.
pub(super) fn upwards(folder: &Path) -> impl Iterator<Item = PathBuf> {
    iter::successors(Some(folder.to_owned()), |folder| match folder.file_name() {
        Some(_) => folder.parent().map(Path::to_owned),
        None => (folder.is_relative() && folder.components().count() < MAX_ASCENT).then(|| folder.join("..")),
    })
}

pub(super) fn unreadable(file: &Path, error: &io::Error) -> Diagnostic {
    let message = format!("cannot read `{}`: {error}", file.display());
    Diagnostic { kind: DiagnosticKind::Io, message, file: file.to_owned(), location: None }
}
