//! Resolves paths through modules, imports, globs and other crates.

use std::collections::HashSet;

use super::modules::{ItemId, ModuleId, Role};
use super::types::{Builtin, is_primitive};
use super::{Resolved, Resolver};
use crate::read::rust::cargo::PackageId;
use crate::read::rust::known;
use crate::read::rust::syntax::{ItemKind, Path, Visibility};

/// What a name refers to. A name has several targets if an unknown `cfg` may choose any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Module(ModuleId),
    Item(ItemId),
    /// An enum, and a position among its variants.
    Variant(ItemId, usize),
    /// The module `builtin`, which only the descriptions of known crates see.
    Builtins,
    Builtin(Builtin),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Types,
    Values,
}

/// One search for a name in a module, and in all that its globs lead to.
struct Lookup<'n> {
    name: &'n str,
    namespace: Namespace,
    found: Vec<Target>,
    visited: HashSet<(ModuleId, Option<ModuleId>)>,
}

impl Lookup<'_> {
    fn add(&mut self, target: Target) {
        if !self.found.contains(&target) {
            self.found.push(target);
        }
    }
}

impl Resolver<'_> {
    /// The targets of a path in a type or an expression. The list is never empty.
    pub(super) fn resolve(&mut self, from: ModuleId, path: &Path, namespace: Namespace) -> Resolved<Vec<Target>> {
        let targets = self.follow(from, path, namespace, false).map_err(|why| format!("`{path}` is unknown: {why}"))?;
        if targets.is_empty() { Err(self.not_found(from, path)) } else { Ok(targets) }
    }

    /// The message for a path that is not found, with any error that may have hidden its target.
    fn not_found(&mut self, from: ModuleId, path: &Path) -> String {
        let mut prefix = path.clone();
        prefix.segments.pop();
        let container = (!prefix.segments.is_empty()).then(|| self.follow(from, &prefix, Namespace::Types, false));
        let module = match container.and_then(Result::ok).as_deref() {
            Some(&[Target::Module(module)]) => module,
            _ => self.enclosing_module(from),
        };
        if let Some(PackageId::Remote(name)) = &self.crate_of(module).id {
            return format!("`{path}` is not among the types and constants of `{name}` that are known");
        }
        let cause = self.named(module, "").into_iter().find_map(|id| match self.item(id).kind {
            ItemKind::Glob(_) => self.glob(id).err(),
            ItemKind::Include(_) | ItemKind::Limits(_) => self.child(id).err(),
            _ => None,
        });
        match cause {
            Some(cause) => format!("`{path}` is not found ({cause})"),
            None => format!("`{path}` is not found in the source, so a macro or a build script may declare it"),
        }
    }

    /// The targets of a path. The list is empty if its last name is not found in that namespace.
    pub(super) fn follow(
        &mut self,
        from: ModuleId,
        path: &Path,
        namespace: Namespace,
        is_import: bool,
    ) -> Resolved<Vec<Target>> {
        let mut targets = Vec::new();
        for (position, segment) in path.segments.iter().enumerate() {
            let is_last = position + 1 == path.segments.len();
            let namespace = if is_last { namespace } else { Namespace::Types };
            let name = &*segment.name;
            let found = match position {
                0 if path.is_global && namespace == Namespace::Values => Ok(Vec::new()),
                0 if path.is_global => self.external_crate(from, name).map(Vec::from_iter),
                0 => self.first_name(from, name, namespace, is_import),
                _ => self.members(&targets, name, namespace),
            };
            targets = found?;
            if targets.is_empty() && !is_last {
                let prefix = Path { is_global: path.is_global, segments: path.segments[..=position].to_vec() };
                return Err(format!("`{prefix}` is not found"));
            }
        }
        Ok(targets)
    }

    fn first_name(
        &mut self,
        from: ModuleId,
        name: &str,
        namespace: Namespace,
        is_import: bool,
    ) -> Resolved<Vec<Target>> {
        let module = self.enclosing_module(from);
        match name {
            "crate" => return Ok(vec![Target::Module(self.crate_of(from).root)]),
            "self" => return Ok(vec![Target::Module(module)]),
            "super" => return self.members(&[Target::Module(module)], name, namespace),
            "builtin" if self.crate_of(from).is_known() => return Ok(vec![Target::Builtins]),
            _ => {}
        }
        let is_type = namespace == Namespace::Types;
        // In an import, a glob may not shadow a crate, so globs need not be followed for a crate's name.
        let skips_globs = is_import && is_type && self.declared_crate(from, name).is_some();
        let mut scope = self.owner(from);
        loop {
            let found = self.lookup(scope, name, namespace, !skips_globs)?;
            if !found.is_empty() {
                return Ok(found);
            }
            match self.module(scope) {
                block if block.role == Role::Block => scope = self.owner(block.parent.unwrap_or(module)),
                _ => break,
            }
        }
        if is_type && let Some(root) = self.external_crate(from, name)? {
            return Ok(vec![root]);
        }
        // Before the 2018 edition, an import started from the root of the crate.
        let root = self.crate_of(from).root;
        if is_import && root != module && self.crate_of(from).package.as_ref().is_some_and(|package| package.is_2015) {
            return self.lookup(root, name, namespace, true);
        }
        if is_primitive(name) {
            return Ok(Vec::new());
        }
        let core = Target::Module(self.library(&PackageId::Remote("std".to_owned()))?);
        let prelude = self.members(&[core], "prelude", Namespace::Types)?;
        self.members(&prelude, name, namespace)
    }

    /// The package of a crate that the manifest, or the language, puts in scope.
    fn declared_crate(&self, from: ModuleId, name: &str) -> Option<PackageId> {
        if matches!(name, "std" | "core" | "alloc") {
            return Some(PackageId::Remote("std".to_owned()));
        }
        let package = self.crate_of(from).package.as_ref()?;
        let is_own_library =
            name == package.library_name && self.module(self.crate_of(from).root).file != package.library;
        self.reader
            .cargo
            .dependency(package, name)
            .or_else(|| is_own_library.then(|| PackageId::Local(package.folder.clone())))
    }

    fn external_crate(&mut self, from: ModuleId, name: &str) -> Resolved<Option<Target>> {
        let root = self.crate_of(from).root;
        let renamed = self.named(root, name).into_iter().find_map(|id| match &self.item(id).kind {
            ItemKind::ExternCrate(real) => Some(real.clone()),
            _ => None,
        });
        self.crate_root(from, renamed.as_deref().unwrap_or(name))
    }

    fn crate_root(&mut self, from: ModuleId, name: &str) -> Resolved<Option<Target>> {
        if name == "self" {
            return Ok(Some(Target::Module(self.crate_of(from).root)));
        }
        let by_name = || known::find(name).map(|_| PackageId::Remote(name.to_owned()));
        self.declared_crate(from, name).or_else(by_name).map(|id| self.library(&id).map(Target::Module)).transpose()
    }

    /// What `container::name` is, for each container.
    pub(super) fn members(&mut self, containers: &[Target], name: &str, namespace: Namespace) -> Resolved<Vec<Target>> {
        let mut lookup = Lookup { name, namespace, found: Vec::new(), visited: HashSet::new() };
        for &container in containers {
            match container {
                Target::Module(module) if name == "super" => {
                    let no_parent =
                        || format!("no `mod` that leads to `{}` is found", self.module(module).file.display());
                    let parent = self.module(module).parent.ok_or_else(no_parent)?;
                    lookup.add(Target::Module(self.enclosing_module(parent)));
                }
                _ => self.search_container(container, None, &mut lookup)?,
            }
        }
        Ok(lookup.found)
    }

    fn lookup(
        &mut self,
        module: ModuleId,
        name: &str,
        namespace: Namespace,
        follows_globs: bool,
    ) -> Resolved<Vec<Target>> {
        let mut lookup = Lookup { name, namespace, found: Vec::new(), visited: HashSet::new() };
        if follows_globs {
            self.search_container(Target::Module(module), None, &mut lookup)?;
        } else {
            self.search_named_items(module, None, &mut lookup)?;
        }
        Ok(lookup.found)
    }

    /// Searches a container and its globs. `importer` is the module whose glob led here, and only the names that are
    /// visible to it are found.
    fn search_container(&mut self, container: Target, importer: Option<ModuleId>, lookup: &mut Lookup) -> Resolved<()> {
        let module = match container {
            Target::Module(module) => module,
            Target::Builtins => {
                lookup.found.extend(Builtin::named(lookup.name).map(Target::Builtin));
                return Ok(());
            }
            Target::Item(id) if lookup.namespace == Namespace::Values => {
                self.variants_named(id, lookup.name).into_iter().for_each(|variant| lookup.add(variant));
                return Ok(());
            }
            _ => return Ok(()),
        };
        if !lookup.visited.insert((module, importer)) || self.search_named_items(module, importer, lookup)? {
            return Ok(());
        }
        for id in self.named(module, "") {
            if matches!(self.item(id).kind, ItemKind::Glob(_)) && self.is_visible(id, importer) {
                // Through a chain of globs, a name must be visible to the importer that is farthest outside.
                let is_inside = |importer: &ModuleId| self.ancestors(*importer).any(|outer| outer == module);
                let importer = importer.filter(|importer| !is_inside(importer)).unwrap_or(module);
                // A glob that cannot be resolved is skipped. rustc refuses a name that two globs give, so a name that
                // is found elsewhere cannot come from it.
                for target in self.glob(id).unwrap_or_default() {
                    self.step(|this| this.search_container(target, Some(importer), lookup))?;
                }
            }
        }
        Ok(())
    }

    /// Adds what a module declares or imports by name. Returns whether that certainly shadows its globs.
    fn search_named_items(
        &mut self,
        module: ModuleId,
        importer: Option<ModuleId>,
        lookup: &mut Lookup,
    ) -> Resolved<bool> {
        let mut ids = self.named(module, lookup.name);
        ids.sort_by_key(|&id| matches!(self.item(id).kind, ItemKind::Import(_)));
        let mut is_declared = false;
        for id in ids {
            // An import that the importer cannot see is not followed, since it often leads back to the importer.
            if matches!(self.item(id).kind, ItemKind::Import(_)) && !self.is_visible(id, importer) {
                is_declared |= self.is_item_enabled(id) == Ok(true);
                continue;
            }
            let targets = self.targets_of(id, lookup.namespace)?;
            if self.is_visible(id, importer) {
                targets.iter().for_each(|&target| lookup.add(target));
            }
            is_declared |= !targets.is_empty() && self.is_item_enabled(id) == Ok(true);
            // Another macro call, under another `cfg`, may declare the name too.
            if is_declared && id.module == module {
                break;
            }
        }
        Ok(is_declared)
    }

    fn targets_of(&mut self, id: ItemId, namespace: Namespace) -> Resolved<Vec<Target>> {
        let item = self.item(id);
        Ok(match (&item.kind, namespace) {
            (ItemKind::Import(path), _) => self.import(id, path, namespace)?,
            (ItemKind::Module(_), Namespace::Types) => {
                let child = self.child(id)?;
                let is_enabled = self.is_enabled(child, &self.scope(child).attributes) != Ok(false);
                Vec::from_iter(is_enabled.then_some(Target::Module(child)))
            }
            (ItemKind::ExternCrate(name), Namespace::Types) => Vec::from_iter(self.crate_root(id.module, name)?),
            (
                ItemKind::Struct(..) | ItemKind::Union(..) | ItemKind::Enum(..) | ItemKind::Alias(..),
                Namespace::Types,
            )
            | (ItemKind::Value(_), Namespace::Values) => vec![Target::Item(id)],
            _ => Vec::new(),
        })
    }

    fn import(&mut self, id: ItemId, path: &Path, namespace: Namespace) -> Resolved<Vec<Target>> {
        if let Some(targets) = self.imports.get(&(id, namespace)) {
            return Ok(targets.clone());
        }
        // `use name::name;` must not find itself as its own first name.
        if self.in_progress.contains(&id) {
            return Ok(Vec::new());
        }
        let targets = self.without_cycle(id, |this| this.follow(id.module, path, namespace, true))?;
        // An empty result is not cached, since it may be due to another import that is in progress.
        if !targets.is_empty() {
            self.imports.insert((id, namespace), targets.clone());
        }
        Ok(targets)
    }

    pub(super) fn variants_named(&self, id: ItemId, name: &str) -> Vec<Target> {
        let ItemKind::Enum(_, variants) = &self.scope(id.module).items[id.index].kind else { return Vec::new() };
        let named = variants.iter().enumerate().filter(|(_, variant)| variant.name == name);
        let kept = named.filter(|(_, variant)| self.is_enabled(id.module, &variant.attributes) != Ok(false));
        kept.map(|(position, _)| Target::Variant(id, position)).collect()
    }

    /// The modules and enums that a glob opens.
    pub(super) fn glob(&mut self, id: ItemId) -> Resolved<Vec<Target>> {
        if let Some(targets) = self.globs.get(&id) {
            return targets.clone();
        }
        let item = self.item(id);
        let ItemKind::Glob(path) = &item.kind else { return Ok(Vec::new()) };
        if self.in_progress.contains(&id) {
            return Ok(Vec::new());
        }
        let targets = self.without_cycle(id, |this| this.follow(id.module, path, Namespace::Types, true));
        let is_found = targets.as_ref().is_ok_and(|targets| !targets.is_empty());
        if self.has_steps_left() {
            self.globs.insert(id, targets.clone());
        }
        // A glob that failed may depend on this one, so the module's failures are dropped from the cache.
        if is_found {
            self.globs
                .retain(|glob, targets| glob.module != id.module || targets.as_ref().is_ok_and(|it| !it.is_empty()));
        }
        targets
    }

    /// The items of a name in a module, with those that its macro calls add, unless `cfg` rules them out.
    pub(super) fn named(&mut self, module: ModuleId, name: &str) -> Vec<ItemId> {
        let kept = |this: &Self, name: &str| -> Vec<ItemId> {
            let ids = this.scope(module).named(name).iter().map(|&index| ItemId { module, index });
            ids.filter(|&id| this.is_item_enabled(id) != Ok(false)).collect()
        };
        let mut found = kept(self, name);
        if name.is_empty() || !found.iter().any(|&id| self.is_item_enabled(id) == Ok(true) && self.declares(id)) {
            for id in kept(self, "") {
                if matches!(self.item(id).kind, ItemKind::Include(_) | ItemKind::Limits(_)) {
                    let expanded = self.step(|this| this.child(id).map(|child| this.named(child, name)));
                    found.extend(expanded.unwrap_or_default());
                }
            }
        }
        found
    }

    /// Whether an item excludes any other of its name, so that no macro call need be expanded to look for one.
    fn declares(&self, id: ItemId) -> bool {
        !matches!(self.item(id).kind, ItemKind::Import(_) | ItemKind::Associated(..))
    }

    pub(super) fn is_visible(&self, id: ItemId, importer: Option<ModuleId>) -> bool {
        importer.is_none_or(|importer| match self.item(id).visibility {
            Visibility::Public => true,
            Visibility::Crate => self.module(importer).krate == self.module(id.module).krate,
            Visibility::Private => self.ancestors(importer).any(|outer| outer == self.owner(id.module)),
        })
    }
}
