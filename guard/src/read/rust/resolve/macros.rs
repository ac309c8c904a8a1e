//! Tells a derive's helper attribute from an attribute macro, which may rewrite the struct.
//!
//! The two are written alike. A macro must be in scope, so in a crate that compiles, a name that is not is a helper.

use std::collections::HashSet;

use super::modules::{ItemId, ModuleId, Role};
use super::names::{Namespace, Target};
use super::{Resolved, Resolver};
use crate::read::rust::cargo::PackageId;
use crate::read::rust::syntax::{Attribute, ItemKind, Path};

/// The known crates that export no attribute macro but the language's own.
const WITHOUT_MACROS: [&str; 7] = ["std", "ash", "cgmath", "glam", "half", "mint", "ultraviolet"];

/// Whether an attribute macro of some name is in scope. The stronger answer sorts last.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum InScope {
    No,
    /// This import may bring it, from a crate whose source is not read.
    Maybe(String),
    Yes,
}

/// The names that have been looked for, each with its module and the module whose glob led there.
type Visited = HashSet<(String, ModuleId, Option<ModuleId>)>;

pub(super) fn may_be_rewritten(name: &str, call: &str) -> String {
    format!("`{name}` passes through `{call}`, which may change it")
}

impl Resolver<'_> {
    /// Fails if an attribute of a type is a macro. If one may be, returns a clause that says so.
    pub(super) fn check_helpers(&mut self, id: ItemId) -> Resolved<Option<String>> {
        let item = self.item(id);
        let mut assumption = None;
        for (condition, attribute) in &item.attributes.0 {
            let Attribute::HelperOrMacro(name) = attribute else { continue };
            if self.holds(id.module, condition) == Ok(false) {
                continue;
            }
            match self.macro_in_scope(id.module, name, &mut Visited::new())? {
                InScope::No => {}
                InScope::Maybe(import) => {
                    assumption = Some(format!(
                        "`#[{name}]` on `{}` is taken for a derive's helper, but `{import}` may bring a macro of that name; \
                     import what you use by name",
                        item.name
                    ))
                }
                InScope::Yes => return Err(may_be_rewritten(&item.name, &format!("#[{name}]"))),
            }
        }
        Ok(assumption)
    }

    /// Searches a scope, the blocks around it, and the crates under `#[macro_use]`.
    fn macro_in_scope(&mut self, from: ModuleId, name: &str, visited: &mut Visited) -> Resolved<InScope> {
        let mut scope = self.owner(from);
        let mut found = self.macro_in_module(scope, name, None, visited)?;
        while self.module(scope).role == Role::Block
            && let Some(parent) = self.module(scope).parent
        {
            scope = self.owner(parent);
            found = found.max(self.macro_in_module(scope, name, None, visited)?);
        }
        let root = self.crate_of(from).root;
        for id in self.items(root) {
            let item = self.item(id);
            if let ItemKind::ExternCrate(real) = &item.kind
                && item.attributes.0.iter().any(|(_, attribute)| matches!(attribute, Attribute::MacroUse))
            {
                let library = self.follow(root, &Path::of(&item.name), Namespace::Types, true);
                let if_unread = InScope::Maybe(format!("#[macro_use] extern crate {real}"));
                found = found.max(self.macro_in_any(library, name, None, if_unread, visited)?);
            }
        }
        Ok(found)
    }

    /// Searches what a module declares and imports. `importer` is the module whose glob led here.
    fn macro_in_module(
        &mut self,
        module: ModuleId,
        name: &str,
        importer: Option<ModuleId>,
        visited: &mut Visited,
    ) -> Resolved<InScope> {
        let mut found = InScope::No;
        if !visited.insert((name.to_owned(), module, importer)) {
            return Ok(found);
        }
        for id in [self.named(module, name), self.named(module, "")].concat() {
            if !self.is_visible(id, importer) {
                continue;
            }
            found = found.max(match &self.item(id).kind {
                ItemKind::AttributeMacro => InScope::Yes,
                ItemKind::Import(path) => self.step(|this| this.imported_macro(id.module, path, visited))?,
                ItemKind::Glob(path) => {
                    let containers = self.glob(id);
                    let if_unread = InScope::Maybe(format!("use {path}::*"));
                    self.macro_in_any(containers, name, Some(module), if_unread, visited)?
                }
                _ => InScope::No,
            });
        }
        Ok(found)
    }

    fn imported_macro(&mut self, from: ModuleId, path: &Path, visited: &mut Visited) -> Resolved<InScope> {
        let name = &path.last().name;
        let mut prefix = path.clone();
        prefix.segments.pop();
        if prefix.segments.is_empty() {
            return self.macro_in_scope(from, name, visited);
        }
        let containers = self.follow(from, &prefix, Namespace::Types, true);
        self.macro_in_any(containers, name, None, InScope::Yes, visited)
    }

    /// Searches the targets of a path. `if_unread` is the answer for one whose source is not in the project.
    fn macro_in_any(
        &mut self,
        containers: Resolved<Vec<Target>>,
        name: &str,
        importer: Option<ModuleId>,
        if_unread: InScope,
        visited: &mut Visited,
    ) -> Resolved<InScope> {
        let Some(containers) = containers.ok().filter(|found| !found.is_empty()) else { return Ok(if_unread) };
        let mut found = InScope::No;
        for container in containers {
            let Target::Module(module) = container else { continue };
            found = found.max(match &self.crate_of(module).id {
                Some(PackageId::Remote(library)) if WITHOUT_MACROS.contains(&&**library) => InScope::No,
                Some(PackageId::Remote(_)) => if_unread.clone(),
                _ => self.step(|this| this.macro_in_module(module, name, importer, visited))?,
            });
        }
        Ok(found)
    }
}
