//! Answers one query about one file: resolves paths, evaluates constants and lays out types.

mod arithmetic;
mod declarations;
mod evaluate;
mod layout;
mod locate;
mod macros;
mod modules;
mod names;
mod records;
mod types;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::Diagnostic;

use self::arithmetic::Constant;
use self::layout::{Layout, LayoutRules};
use self::modules::{Crate, ItemId, Module, ModuleId};
use self::names::{Namespace, Target};
use self::types::{Ty, TypeId};
use super::RustReader;
use super::cargo::{Package, PackageId};
use super::syntax::Summary;

/// The longest chain of definitions that is followed, in steps.
const MAX_DEPTH: usize = 2048;
/// The most steps that one struct or constant may take.
const MAX_STEPS: usize = 1 << 20;

/// The error is a clause for a message, which names what could not be resolved and says why.
type Resolved<T> = Result<T, String>;

/// Identifies a value that has been computed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ValueKey {
    /// An associated constant has a value for each type that `Self` stands for.
    Constant {
        id: ItemId,
        self_type: Option<TypeId>,
    },
    Variant {
        id: ItemId,
        position: usize,
    },
}

pub(super) struct Resolver<'a> {
    reader: &'a RustReader<'a>,
    /// The package whose features and dependencies count.
    package: Option<Arc<Package>>,
    /// The module of the queried file, unless `cfg` disables it.
    queried_module: Option<ModuleId>,
    crates: Vec<Crate>,
    modules: Vec<Module>,
    libraries: HashMap<PackageId, Resolved<ModuleId>>,
    children: HashMap<ItemId, Resolved<ModuleId>>,
    imports: HashMap<(ItemId, Namespace), Vec<Target>>,
    globs: HashMap<ItemId, Resolved<Vec<Target>>>,
    types: Vec<Ty>,
    type_ids: HashMap<Ty, TypeId>,
    layouts: HashMap<(TypeId, LayoutRules), Layout>,
    values: HashMap<ValueKey, Constant>,
    /// The imports, aliases and constants that are being resolved.
    in_progress: HashSet<ItemId>,
    /// The structs that are being laid out, outermost first.
    structs_in_progress: Vec<TypeId>,
    /// What was assumed of a type whose size or alignment the present struct or constant depends on.
    size_assumption: Option<String>,
    depth: usize,
    steps: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(reader: &'a RustReader<'a>, package: Option<Arc<Package>>, file: &Path, summary: &Arc<Summary>) -> Self {
        let mut this = Self {
            reader,
            package,
            queried_module: None,
            crates: Vec::new(),
            modules: Vec::new(),
            libraries: HashMap::new(),
            children: HashMap::new(),
            imports: HashMap::new(),
            globs: HashMap::new(),
            types: Vec::new(),
            type_ids: HashMap::new(),
            layouts: HashMap::new(),
            values: HashMap::new(),
            in_progress: HashSet::new(),
            structs_in_progress: Vec::new(),
            size_assumption: None,
            depth: 0,
            steps: 0,
        };
        this.queried_module = this.locate(file, summary);
        this
    }

    /// Takes one step of a recursion. Every recursion passes through here, so none overflows the stack or hangs.
    fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        self.steps += 1;
        if self.depth == MAX_DEPTH {
            // Give up altogether, since any other attempt would recurse as deep again.
            self.steps = MAX_STEPS;
        }
        if !self.has_steps_left() {
            return Err(format!("its definitions pass the limit of {MAX_DEPTH} steps in depth or {MAX_STEPS} in all"));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn has_steps_left(&self) -> bool {
        self.steps < MAX_STEPS
    }

    /// Runs `work` for an item, and fails if that leads back to the same item.
    fn without_cycle<T>(&mut self, id: ItemId, work: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        if !self.in_progress.insert(id) {
            return Err(format!("`{}` is defined in terms of itself", self.item(id).name));
        }
        let result = self.step(work);
        self.in_progress.remove(&id);
        result
    }
}

/// An error in another file, as a clause for a message.
fn as_clause(diagnostic: Diagnostic) -> String {
    match diagnostic.location {
        Some(location) => format!("{location}: {}", diagnostic.message),
        None => diagnostic.message,
    }
}
