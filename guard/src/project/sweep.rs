//! Finds the files under the configured folders.

use std::collections::BTreeMap;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::tree::Tree;
use crate::paths::{is_within, split};
use crate::read::Kind;
use crate::{Config, Error, Report};

/// Files by name.
pub(crate) type Listing = BTreeMap<String, Kind>;

/// The files at or under `start` that `classify` knows, without excluded and hidden ones and build folders.
pub(crate) fn sweep(
    config: &Config,
    tree: &Tree,
    start: &str,
    classify: fn(&str) -> Option<Kind>,
    report: &mut Report,
) -> Listing {
    let top = tree.root.path(start);
    let name_of = |path: &Path| tree.root.name(Path::new(start).join(path.strip_prefix(&top).unwrap_or(path)));
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_build_folder = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        let is_excluded = || config.exclude.iter().any(|pattern| pattern.matches_with(&name_of(entry.path()), options));
        entry.depth() == 0 || !(is_hidden || is_build_folder() || is_excluded())
    };
    let mut names: Vec<String> = tree.edits.keys().filter(|name| is_within(name, start)).cloned().collect();
    for entry in WalkDir::new(&top).follow_links(true).into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => names.push(name_of(entry.path())),
            // A link back to a folder above hides nothing, and neither does a broken link that is no shader.
            Err(error) => match (error.io_error(), name_of(error.path().unwrap_or(&top))) {
                (Some(cause), name) if cause.kind() != std::io::ErrorKind::NotFound => {
                    report.errors.push(Error::unreadable(name, cause));
                }
                (Some(_), name) if error.depth() > 0 && !split(&name).1.starts_with('.') => names.push(name),
                _ => {}
            },
        }
    }
    names.into_iter().filter_map(|name| classify(&name).map(|kind| (name, kind))).collect()
}
