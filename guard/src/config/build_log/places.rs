//! Resolves the paths in a log. A log seldom says where the build ran, and it may come from another checkout.

use std::collections::{BTreeMap, BTreeSet};

use walkdir::WalkDir;

use crate::paths::{Root, is_within, split};

/// Whether a path is absolute on any system.
fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// A path as a command in `folder` sees it, with forward slashes.
pub(super) fn join(folder: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    if folder.is_empty() || is_absolute(&path) { path } else { format!("{folder}/{path}") }
}

/// An absolute path without `.` and `..`. Only its text is used, since its folders need not exist here.
fn collapse(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            ".." if parts.len() > 1 => _ = parts.pop(),
            "." | "" if !parts.is_empty() => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

pub(super) struct Places<'a> {
    root: &'a Root,
    /// The folder that the build started in.
    start: String,
    /// Where the project was when the log was written, if that was elsewhere.
    former_root: Option<String>,
}

impl<'a> Places<'a> {
    /// Chooses the folders under which most of a log's files exist.
    pub fn new(root: &'a Root, log: &str, files: &BTreeSet<String>) -> Self {
        let (absolute, relative): (Vec<&str>, Vec<&str>) =
            files.iter().map(String::as_str).partition(|file| is_absolute(file));
        let found = |start: &String| relative.iter().filter(|file| root.path(start).join(file).is_file()).count();
        let mut starts = vec![split(log).0.to_owned(), ".".to_owned()];
        if starts.iter().all(|start| found(start) < relative.len()) {
            starts.extend(build_folders(root));
        }
        let start = starts.into_iter().rev().max_by_key(found).unwrap_or_default();
        Self { root, start, former_root: former_root(root, &absolute) }
    }

    /// The name of a path that [`join`] gave.
    pub fn name(&self, path: &str) -> String {
        let collapsed = collapse(path);
        let moved = self.former_root.as_ref().and_then(|former| collapsed.strip_prefix(former));
        match moved.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => self.root.name(rest.trim_start_matches('/')),
            None if is_absolute(path) => self.root.name(path),
            None => self.root.name(format!("{}/{path}", self.start)),
        }
    }
}

/// The folders near the top of the project in which ninja or make can run.
fn build_folders(root: &Root) -> Vec<String> {
    let files = WalkDir::new(root.folder()).max_depth(4).sort_by_file_name().into_iter().flatten();
    let scripts = files.filter(|file| ["build.ninja", "Makefile"].iter().any(|name| file.file_name() == *name));
    scripts.filter_map(|script| Some(root.name_from_cwd(script.path().parent()?))).collect()
}

/// The prefix whose removal lets the most files be found in the project. There is none if some file is found as it is.
fn former_root(root: &Root, files: &[&str]) -> Option<String> {
    let is_here = |file: &&str| {
        let name = root.name(file);
        is_within(&name, ".") && root.path(&name).is_file()
    };
    if files.iter().any(is_here) {
        return None;
    }
    let mut votes: BTreeMap<String, usize> = BTreeMap::new();
    for file in files.iter().map(|file| collapse(file)) {
        for (at, _) in file.match_indices('/').filter(|&(at, _)| root.path(&file[at + 1..]).is_file()) {
            *votes.entry(file[..at].to_owned()).or_default() += 1;
        }
    }
    votes.into_iter().rev().max_by_key(|&(_, votes)| votes).map(|(folder, _)| folder)
}
