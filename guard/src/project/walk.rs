//! Finds the files under the configured folders.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::io::ErrorKind;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::tree::Tree;
use crate::paths::is_within;
use crate::read::Kind;
use crate::{Config, Error, Report};

/// The kind of each file, by name.
pub(crate) type Listing = BTreeMap<String, Kind>;

/// The files at or under `start` that `classify` knows. Excluded files, hidden files and build folders are skipped.
///
/// A folder is visited once, however many links lead to it, under the name that has the fewest links in it.
pub(crate) fn find_files(
    config: &Config,
    tree: &Tree,
    start: &str,
    classify: fn(&str) -> Option<Kind>,
    report: &mut Report,
) -> Listing {
    let top = tree.root.path(start);
    let name_of = |path: &Path| tree.root.name(Path::new(start).join(path.strip_prefix(&top).unwrap_or(path)));
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_build_folder = || !entry.file_type().is_file() && entry.path().join("CACHEDIR.TAG").exists();
        let is_excluded = || !config.exclude.is_empty() && config.exclude.matches(&name_of(entry.path()));
        entry.depth() == 0 || !(is_hidden || is_build_folder() || is_excluded())
    };
    let mut names: Vec<String> = tree.edits.keys().filter(|name| is_within(name, start)).cloned().collect();
    let mut visited = HashSet::new();
    let mut links = VecDeque::from([top.clone()]);
    while let Some(link) = links.pop_front() {
        let mut entries = WalkDir::new(&link).sort_by_file_name().into_iter().filter_entry(is_wanted);
        while let Some(entry) = entries.next() {
            match entry {
                // A link whose target cannot be accessed may hide a folder. Following it reports the error.
                Ok(entry) if entry.depth() > 0 && is_inaccessible_link(&entry) => links.push_back(entry.into_path()),
                Ok(entry) if entry.file_type().is_file() || !entry.path().is_dir() => names.push(name_of(entry.path())),
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => links.push_back(entry.into_path()),
                Ok(entry) if entry.path().canonicalize().is_ok_and(|real| !visited.insert(real)) => {
                    entries.skip_current_dir();
                }
                Ok(_) => {}
                Err(error) => {
                    let cause = error.io_error().filter(|cause| cause.kind() != ErrorKind::NotFound);
                    let name = name_of(error.path().unwrap_or(&link));
                    report.errors.extend(cause.map(|cause| Error::unreadable(name, cause)));
                }
            }
        }
    }
    names.into_iter().filter_map(|name| classify(&name).map(|kind| (name, kind))).collect()
}

fn is_inaccessible_link(entry: &DirEntry) -> bool {
    entry.path_is_symlink() && entry.path().metadata().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}
