//! Finds the Cargo package of each file. A workspace may hold many programs, each with its own `Camera`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::paths::split;
use crate::project::tree::Tree;

const MANIFEST: &str = "Cargo.toml";

/// The text of each manifest, by its folder.
pub(super) struct Packages(HashMap<String, String>);

fn folders(file: &str) -> impl Iterator<Item = &str> {
    Path::new(file).ancestors().skip(1).filter_map(Path::to_str)
}

impl Packages {
    pub fn new<'a>(tree: &Tree, files: impl Iterator<Item = &'a str>) -> Self {
        let all: BTreeSet<&str> = files.flat_map(folders).filter(|folder| !folder.is_empty()).collect();
        let manifest =
            |folder: &str| tree.source(&format!("{folder}/{MANIFEST}")).ok().map(|text| text.text().to_owned());
        Self(all.into_iter().filter_map(|folder| Some((folder.to_owned(), manifest(folder)?))).collect())
    }

    /// The folder of a file's package, which is empty if it is in none below the project's own folder.
    pub fn of<'a>(&self, file: &'a str) -> &'a str {
        folders(file).find(|folder| self.0.contains_key(*folder)).unwrap_or_default()
    }

    /// Whether code in one file could use what the other declares.
    pub fn are_linked(&self, a: &str, b: &str) -> bool {
        let a = self.of(a);
        let b = self.of(b);
        let depends_on = |user: &str, used: &str| self.0[user].contains(split(used).1);
        a == b || a.is_empty() || b.is_empty() || depends_on(a, b) || depends_on(b, a)
    }
}
