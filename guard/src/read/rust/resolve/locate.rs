//! Finds the module that a file is in its crate. That decides what `super::` means and whether the file is a test.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Resolver;
use super::modules::{ItemId, ModuleId};
use crate::read::rust::cargo::PackageId;
use crate::read::rust::paths;
use crate::read::rust::syntax::{ItemKind, Summary};
use crate::read::token::is_in_word;

struct Search<'p> {
    file: &'p Path,
    /// Whether to search even the modules whose folders do not contain the file, which a `#[path]` or an `include!` may
    /// still reach.
    is_exhaustive: bool,
    /// The files that were entered, each with whether `cfg` enabled the modules that led there.
    visited: HashSet<(PathBuf, bool)>,
    /// Whether the file was found in a module that `cfg` disables.
    is_disabled: bool,
}

impl Resolver<'_> {
    /// The module that a file is, unless `cfg` disables it.
    pub(super) fn locate(&mut self, file: &Path, summary: &Arc<Summary>) -> Option<ModuleId> {
        let id = self.package.as_ref().map(|package| PackageId::Local(package.folder.clone()));
        let mut files = self.root_files(file);
        if files.iter().any(|root| root == file) {
            files = vec![file.to_owned()];
        }
        let mut roots = vec![None; files.len()];
        for is_exhaustive in [false, true] {
            let mut search = Search { file, is_exhaustive, visited: HashSet::new(), is_disabled: false };
            for (root_file, root) in files.iter().zip(&mut roots) {
                *root = root.or_else(|| self.open_root(id.as_ref(), root_file));
                if let Some(found) = root.and_then(|root| self.search(root, true, &mut search)) {
                    return Some(found);
                }
            }
            if search.is_disabled {
                return None;
            }
        }
        let orphan = self.add_crate(id, self.package.clone(), file, Arc::clone(summary));
        if let Some(root) = roots.into_iter().flatten().next() {
            self.adopt(orphan, root);
        }
        (self.is_enabled(orphan, &self.scope(orphan).attributes) != Ok(false)).then_some(orphan)
    }

    fn open_root(&mut self, id: Option<&PackageId>, file: &Path) -> Option<ModuleId> {
        if self.package.as_ref().is_some_and(|package| package.library == file) {
            return self.library(id?).ok();
        }
        let summary = self.reader.summary(file).ok()?;
        Some(self.add_crate(id.cloned(), self.package.clone(), file, summary))
    }

    /// The root files of the crates that a file may be part of, the likeliest first.
    fn root_files(&self, file: &Path) -> Vec<PathBuf> {
        let join = |folder: &Path, path: &str| paths::join(self.reader.files, folder, path);
        let Some(package) = &self.package else {
            let folders = paths::upwards(paths::folder_of(file)).take_while(|folder| !folder.ends_with(".."));
            return folders.flat_map(|folder| [join(&folder, "lib.rs"), join(&folder, "main.rs")]).collect();
        };
        let mut roots = Vec::new();
        for targets in ["src/bin", "examples", "tests", "benches"].map(|folder| join(&package.folder, folder)) {
            let mut parts = file.strip_prefix(&targets).into_iter().flatten();
            match (parts.next(), parts.next()) {
                (Some(_), None) => roots.push(file.to_owned()),
                (Some(folder), Some(_)) => roots.push(join(&targets.join(folder), "main.rs")),
                (None, _) => {}
            }
        }
        roots.extend([package.library.clone(), join(&package.folder, "src/main.rs")]);
        roots.extend(package.other_roots.iter().filter(|root| file.starts_with(paths::folder_of(root))).cloned());
        roots.push(join(&package.folder, "build.rs"));
        roots
    }

    fn search(&mut self, module: ModuleId, is_enabled: bool, search: &mut Search) -> Option<ModuleId> {
        let is_enabled = is_enabled && self.is_enabled(module, &self.scope(module).attributes) != Ok(false);
        if self.module(module).file == search.file {
            search.is_disabled |= !is_enabled;
            return is_enabled.then_some(module);
        }
        (0..self.scope(module).items.len()).find_map(|index| {
            let id = ItemId { module, index };
            let is_enabled = |this: &Self| is_enabled && this.is_item_enabled(id) != Ok(false);
            let is_worth_entering = match self.item(id).kind {
                ItemKind::Module(Some(_)) | ItemKind::Block(_) => true,
                ItemKind::Module(None) | ItemKind::Include(_) => self.may_lead_to(id, is_enabled(self), search),
                _ => false,
            };
            let child = is_worth_entering.then(|| self.child(id).ok())??;
            self.step(|this| Ok(this.search(child, is_enabled(this), search))).ok()?
        })
    }

    /// Whether a `mod name;` or an `include!` may lead to the file. It uses only paths and text, so that no unrelated
    /// file is parsed.
    fn may_lead_to(&self, id: ItemId, is_enabled: bool, search: &mut Search) -> bool {
        self.candidates(id).unwrap_or_default().into_iter().any(|candidate| {
            let name = search.file.file_name().unwrap_or_default().to_string_lossy();
            let may_lead = if search.is_exhaustive {
                let source = self.reader.files.read(&candidate.file);
                source.is_ok_and(|source| source.text().contains(&*name) || declares_module_file(source.text()))
            } else {
                search.file.starts_with(&candidate.children_folder)
            };
            (candidate.file == search.file || may_lead) && search.visited.insert((candidate.file, is_enabled))
        })
    }
}

/// Whether the text holds a `mod name;`.
fn declares_module_file(text: &str) -> bool {
    let ends_after_name = |rest: &str| rest.trim_start_matches(|c| is_in_word(c) || c == '#').starts_with(';');
    text.split("mod ").skip(1).any(ends_after_name)
}
