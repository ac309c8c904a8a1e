//! Decides whether debug information still describes its sources.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::time::SystemTime;

use md5::{Digest as _, Md5};

use super::files::Outlines;
use crate::paths::{split, stamp};
use crate::project::tree::Tree;
use crate::read::cpp;
use crate::read::debug::{SourceFile, Unit};
use crate::read::token;

pub(super) struct Freshness<'a> {
    tree: &'a Tree,
    outlines: &'a Outlines,
    /// The project's files, by their names without their folders.
    by_file_name: HashMap<&'a str, Vec<&'a str>>,
    times: HashMap<&'a str, SystemTime>,
    newest: Option<SystemTime>,
    checksums: RefCell<HashMap<String, Option<[u8; 16]>>>,
}

impl<'a> Freshness<'a> {
    pub fn new(tree: &'a Tree, outlines: &'a Outlines, files: &BTreeSet<&'a str>) -> Self {
        let mut by_file_name: HashMap<&str, Vec<&str>> = HashMap::new();
        files.iter().for_each(|&file| by_file_name.entry(split(file).1).or_default().push(file));
        let times: HashMap<_, _> =
            files.iter().filter_map(|&file| Some((file, stamp(&tree.root.path(file))?.1))).collect();
        Self {
            tree,
            outlines,
            by_file_name,
            newest: times.values().max().copied(),
            times,
            checksums: RefCell::default(),
        }
    }

    /// A file that may bear on a unit's structs, and that has changed since the unit was compiled at the time `built`.
    pub fn changed_source(&self, unit: &Unit, built: SystemTime) -> Option<String> {
        let is_newer = |file: &str| self.times.get(file).is_some_and(|&time| time > built);
        // A checksum, where there is one, is not misled by a checkout or a copy.
        let has_changed = |source: &&SourceFile| match source.md5 {
            Some(recorded) => self.checksum(&source.name) != Some(recorded),
            None => is_newer(&source.name),
        };
        if let Some(source) = unit.sources.iter().find(has_changed) {
            return Some(source.name.clone());
        }
        self.newest.filter(|&newest| newest > built)?;
        // A header of macros alone leaves no trace in debug information.
        let recorded: BTreeSet<&str> = unit.sources.iter().map(|source| &*source.name).collect();
        let declaring: BTreeSet<_> =
            unit.structs.iter().filter_map(|found| found.body.location.file().to_str()).collect();
        let unrecorded = self.included(&recorded).into_iter().filter(|file| !recorded.contains(file) && is_newer(file));
        let mut relevant = unrecorded.filter(|header| declaring.iter().any(|file| self.uses_macro_of(file, header)));
        relevant.next().map(str::to_owned)
    }

    /// The MD5 of the file on the disk, which is what a compiler reads. Unsaved edits do not count.
    fn checksum(&self, file: &str) -> Option<[u8; 16]> {
        let read = || std::fs::read(self.tree.root.path(file)).ok().map(|bytes| Md5::digest(bytes).into());
        *self.checksums.borrow_mut().entry(file.to_owned()).or_insert_with(read)
    }

    /// The files that some files include, at any depth and under any condition.
    fn included(&self, files: &BTreeSet<&str>) -> BTreeSet<&'a str> {
        let mut pending: Vec<&str> = files.iter().copied().collect();
        let mut found = BTreeSet::new();
        while let Some(file) = pending.pop() {
            let names = self.outlines.get(file).into_iter().flat_map(|(_, outcome)| &outcome.outline.includes);
            for candidates in names.filter_map(|name| self.by_file_name.get(&**name)) {
                let beside = candidates.iter().find(|candidate| split(candidate).0 == split(file).0);
                let meant = beside.or(candidates.first().filter(|_| candidates.len() == 1));
                pending.extend(meant.filter(|&&header| found.insert(header)));
            }
        }
        found
    }

    fn uses_macro_of(&self, file: &str, header: &str) -> bool {
        let (Ok(source), Ok(header)) = (self.tree.source(file), self.tree.source(header)) else { return false };
        let macros: BTreeSet<&str> = cpp::macros(&header).into_iter().collect();
        token::words(source.text()).any(|word| macros.contains(word))
    }
}

/// A Rust file, and those among `candidates` that declare a type or a constant that it names, directly or not.
pub(super) fn rust_dependencies<'a>(tree: &Tree, file: &'a str, candidates: &'a [String]) -> Vec<&'a str> {
    let text = |file: &str| tree.source(file).map(|source| source.text().to_owned()).unwrap_or_default();
    let declared_names = |file: &str| -> Vec<String> {
        let text = text(file);
        let pairs = token::words(&text).zip(token::words(&text).skip(1));
        let is_declaration = |&(keyword, name): &(&str, &str)| {
            matches!(keyword, "struct" | "enum" | "union" | "type" | "const") && name != "fn"
        };
        pairs.filter(is_declaration).map(|(_, name)| name.to_owned()).collect()
    };
    let others = candidates.iter().map(String::as_str).filter(|&other| other != file);
    let mut remaining: Vec<_> = others.map(|other| (other, declared_names(other))).collect();
    let mut found = vec![file];
    let mut visited = 0;
    while let Some(&next) = found.get(visited) {
        let text = text(next);
        let named: BTreeSet<&str> = token::words(&text).collect();
        let needed = remaining.extract_if(.., |(_, names)| names.iter().any(|name| named.contains(&**name)));
        found.extend(needed.map(|(other, _)| other));
        visited += 1;
    }
    found
}
