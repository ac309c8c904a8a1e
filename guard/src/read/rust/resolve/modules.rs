//! The tree of crates and modules. A module is opened only when a path leads into it.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::Location;

use super::{Resolved, Resolver, as_clause};
use crate::read::rust::cargo::{Package, PackageId};
use crate::read::rust::cfg::{self, Cfg, Truth};
use crate::read::rust::paths;
use crate::read::rust::syntax::{Attribute, Attributes, Item, ItemKind, Scope, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ModuleId(usize);

/// An item in one module. If a file is included twice, each of its items has two ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ItemId {
    pub module: ModuleId,
    pub index: usize,
}

pub(super) struct Crate {
    /// It is `None` for source that belongs to no package.
    pub id: Option<PackageId>,
    pub package: Option<Arc<Package>>,
    pub root: ModuleId,
}

impl Crate {
    /// Whether it is read from a built-in description, and not from its source.
    pub fn is_known(&self) -> bool {
        matches!(self.id, Some(PackageId::Remote(_)))
    }
}

/// A scope of a file, in its place in a crate.
#[derive(Clone)]
pub(super) struct Module {
    pub krate: usize,
    pub parent: Option<ModuleId>,
    pub role: Role,
    pub summary: Arc<Summary>,
    pub scope: usize,
    pub file: PathBuf,
    /// Where the files of `mod name;` are.
    children_folder: PathBuf,
    /// Where a `#[path]` starts from.
    path_folder: PathBuf,
    /// The place to report for everything in it, if its text is generated and not a file of the project.
    origin: Option<Location>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Role {
    /// A module. A crate's root has the empty name.
    Named(String),
    /// A block, in which the names of the enclosing scope are visible.
    Block,
    /// The items that a macro call adds to its parent.
    Expansion,
}

/// A file that may hold a module, and the folder that its own modules would be in.
pub(super) struct Candidate {
    pub file: PathBuf,
    pub children_folder: PathBuf,
}

impl Candidate {
    fn beside_its_children(file: PathBuf) -> Self {
        Self { children_folder: paths::folder_of(&file).to_owned(), file }
    }
}

impl Resolver<'_> {
    pub(super) fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }

    pub(super) fn scope(&self, id: ModuleId) -> &Scope {
        &self.module(id).summary.scopes[self.module(id).scope]
    }

    pub(super) fn crate_of(&self, id: ModuleId) -> &Crate {
        &self.crates[self.module(id).krate]
    }

    pub(super) fn item(&self, id: ItemId) -> Arc<Item> {
        Arc::clone(&self.scope(id.module).items[id.index])
    }

    /// All the items of a scope that `cfg` does not rule out.
    pub(super) fn items(&self, module: ModuleId) -> Vec<ItemId> {
        let all = (0..self.scope(module).items.len()).map(|index| ItemId { module, index });
        all.filter(|&id| self.is_item_enabled(id) != Ok(false)).collect()
    }

    /// The module or block that a scope's items belong to.
    pub(super) fn owner(&self, id: ModuleId) -> ModuleId {
        self.ancestors(id).find(|&id| self.module(id).role != Role::Expansion).unwrap_or(id)
    }

    /// What `self::` means in a scope.
    pub(super) fn enclosing_module(&self, id: ModuleId) -> ModuleId {
        self.ancestors(id).find(|&id| matches!(self.module(id).role, Role::Named(_))).unwrap_or(id)
    }

    /// A scope and those around it.
    pub(super) fn ancestors(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(id), |&id| self.module(id).parent)
    }

    pub(super) fn location(&self, module: ModuleId, span: &Range<usize>) -> Location {
        let module = self.module(module);
        module.origin.clone().unwrap_or_else(|| module.summary.location(span))
    }

    pub(super) fn holds(&self, module: ModuleId, condition: &Cfg) -> Truth {
        let cargo = &self.reader.cargo;
        condition.holds(&cargo.target, &|feature| {
            let id = self.crate_of(module).id.as_ref()?;
            Some(self.package.as_ref().is_some_and(|package| cargo.features(package).has(id, feature)))
        })
    }

    /// Whether `cfg` enables the item or field that has these attributes.
    pub(super) fn is_enabled(&self, module: ModuleId, attributes: &Attributes) -> Truth {
        cfg::all(attributes.0.iter().map(|(condition, attribute)| {
            let Attribute::Cfg(cfg) = attribute else { return Ok(true) };
            let is_dropped = [self.holds(module, condition), self.holds(module, cfg).map(|holds| !holds)];
            cfg::all(is_dropped.into_iter()).map(|is_dropped| !is_dropped)
        }))
    }

    pub(super) fn is_item_enabled(&self, id: ItemId) -> Truth {
        self.is_enabled(id.module, &self.scope(id.module).items[id.index].attributes)
    }

    /// Starts a crate from its root file.
    pub(super) fn add_crate(
        &mut self,
        id: Option<PackageId>,
        package: Option<Arc<Package>>,
        file: &Path,
        summary: Arc<Summary>,
    ) -> ModuleId {
        let root = ModuleId(self.modules.len());
        let folder = paths::folder_of(file);
        self.modules.push(Module {
            krate: self.crates.len(),
            parent: None,
            role: Role::Named(String::new()),
            summary,
            scope: 0,
            file: file.to_owned(),
            children_folder: folder.to_owned(),
            path_folder: folder.to_owned(),
            origin: matches!(id, Some(PackageId::Remote(_))).then(Location::default),
        });
        self.crates.push(Crate { id, package, root });
        root
    }

    /// Makes a file that no `mod` declares a part of the crate of `root`, so that `crate::` resolves in it.
    pub(super) fn adopt(&mut self, orphan: ModuleId, root: ModuleId) {
        self.modules[orphan.0].krate = self.module(root).krate;
    }

    /// The root of a package's library.
    pub(super) fn library(&mut self, id: &PackageId) -> Resolved<ModuleId> {
        if !self.libraries.contains_key(id) {
            let root = self.open_library(id);
            self.libraries.insert(id.clone(), root);
        }
        self.libraries[id].clone()
    }

    fn open_library(&mut self, id: &PackageId) -> Resolved<ModuleId> {
        let (package, file, summary) = match id {
            PackageId::Remote(name) => {
                let summary = self.reader.known_crate(name);
                let unknown =
                    || format!("the crate `{name}` is neither a path dependency nor one whose types are known");
                (None, PathBuf::from(name), summary.ok_or_else(unknown)?)
            }
            PackageId::Local(folder) => {
                let package = self.reader.cargo.package(folder).map_err(as_clause)?;
                let package = package.ok_or_else(|| format!("there is no package in `{}`", folder.display()))?;
                (Some(Arc::clone(&package)), package.library.clone(), self.reader.summary(&package.library))
            }
        };
        Ok(self.add_crate(Some(id.clone()), package, &file, summary.map_err(as_clause)?))
    }

    /// The scope that a `mod`, a block, an `include!` or a `limits!` opens.
    pub(super) fn child(&mut self, id: ItemId) -> Resolved<ModuleId> {
        if !self.children.contains_key(&id) {
            let child = self.open_child(id).map(|module| {
                self.modules.push(module);
                ModuleId(self.modules.len() - 1)
            });
            self.children.insert(id, child);
        }
        self.children[&id].clone()
    }

    fn open_child(&self, id: ItemId) -> Resolved<Module> {
        let item = self.item(id);
        let outer = self.module(id.module);
        let role = match item.kind {
            ItemKind::Module(_) => Role::Named(item.name.clone()),
            ItemKind::Block(_) => Role::Block,
            _ => Role::Expansion,
        };
        let inner = Module { parent: Some(id.module), role, scope: 0, ..outer.clone() };
        match &item.kind {
            &ItemKind::Block(scope) => Ok(Module { scope, ..inner }),
            &ItemKind::Module(Some(scope)) => {
                let folder = self.given_path(id)?.unwrap_or_else(|| outer.children_folder.join(&item.name));
                Ok(Module { scope, children_folder: folder.clone(), path_folder: folder, ..inner })
            }
            ItemKind::Limits(arguments) => {
                let summary = self.reader.expansion(self.package_folder(id.module), arguments).map_err(as_clause)?;
                Ok(Module { summary, origin: Some(self.location(id.module, &item.span)), ..inner })
            }
            _ => {
                let mut candidates = self.candidates(id)?;
                let is_absent = |file| self.reader.files.read(file).is_err_and(|e| e.kind() == io::ErrorKind::NotFound);
                let present = candidates.iter().position(|candidate| !is_absent(&candidate.file));
                let Candidate { file, children_folder } = candidates.swap_remove(present.unwrap_or(0));
                if self.ancestors(id.module).any(|outer| self.module(outer).file == file) {
                    return Err(format!("`{}` includes itself", file.display()));
                }
                let summary = self.reader.summary(&file).map_err(as_clause)?;
                Ok(Module { summary, children_folder, path_folder: paths::folder_of(&file).to_owned(), file, ..inner })
            }
        }
    }

    /// The files that a `mod name;` or an `include!` may mean.
    pub(super) fn candidates(&self, id: ItemId) -> Resolved<Vec<Candidate>> {
        let item = self.item(id);
        let outer = self.module(id.module);
        let join = |folder, path: &str| paths::join(self.reader.files, folder, path);
        if let ItemKind::Include(include) = &item.kind {
            let folder =
                if include.from_package { self.package_folder(id.module) } else { paths::folder_of(&outer.file) };
            return Ok(vec![Candidate::beside_its_children(join(folder, &include.path))]);
        }
        if let Some(file) = self.given_path(id)? {
            return Ok(vec![Candidate::beside_its_children(file)]);
        }
        let candidate = |ending: &str| Candidate {
            file: join(&outer.children_folder, &format!("{}{ending}", item.name)),
            children_folder: outer.children_folder.join(&item.name),
        };
        Ok(vec![candidate(".rs"), candidate("/mod.rs")])
    }

    fn given_path(&self, id: ItemId) -> Resolved<Option<PathBuf>> {
        let item = self.item(id);
        for (condition, attribute) in &item.attributes.0 {
            let Attribute::Path(path) = attribute else { continue };
            let applies = self.holds(id.module, condition);
            if applies.map_err(|option| depends_on_cfg(&format!("the file of `{}`", item.name), &option))? {
                return Ok(Some(paths::join(self.reader.files, &self.module(id.module).path_folder, path)));
            }
        }
        Ok(None)
    }

    pub(super) fn package_folder(&self, module: ModuleId) -> &Path {
        self.crate_of(module).package.as_ref().map_or(Path::new(""), |package| &package.folder)
    }
}

/// The message for something that depends on a `cfg` option whose value is unknown.
pub(super) fn depends_on_cfg(what: &str, option: &str) -> String {
    format!("{what} depends on `cfg({option})`, which is not known")
}
