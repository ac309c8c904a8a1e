//! Whether debug information still describes its sources.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::time::SystemTime;

use md5::{Digest as _, Md5};

use super::files::Outlines;
use crate::paths::{split, stamp};
use crate::project::tree::Tree;
use crate::read::cpp;
use crate::read::debug::{SourceFile, Unit};

pub(super) struct Freshness<'a> {
    tree: &'a Tree,
    outlines: &'a Outlines,
    /// The project's files by the last part of their names.
    by_last_part: HashMap<&'a str, Vec<&'a str>>,
    times: HashMap<&'a str, SystemTime>,
    newest: Option<SystemTime>,
    checksums: RefCell<HashMap<String, Option<[u8; 16]>>>,
}

impl<'a> Freshness<'a> {
    pub fn new(tree: &'a Tree, outlines: &'a Outlines, files: &BTreeSet<&'a str>) -> Self {
        let mut by_last_part: HashMap<&str, Vec<&str>> = HashMap::new();
        files.iter().for_each(|&file| by_last_part.entry(split(file).1).or_default().push(file));
        let times: HashMap<_, _> =
            files.iter().filter_map(|&file| Some((file, stamp(&tree.root.path(file))?.1))).collect();
        Self {
            tree,
            outlines,
            by_last_part,
            newest: times.values().max().copied(),
            times,
            checksums: RefCell::default(),
        }
    }

    /// A file that has changed since a unit was compiled, at the time `built`, and that may bear on its structs.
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

    /// That of the file on the disk, which is what a compiler reads.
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
            for candidates in names.filter_map(|name| self.by_last_part.get(&**name)) {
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
        source.text().split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| macros.contains(word))
    }
}
