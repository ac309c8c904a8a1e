//! No layer of the architecture depends on a higher one.

use std::collections::HashMap;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// The modules of the crate, lowest first. Each may import those of its own row and of the rows before it.
const LAYERS: [&[&str]; 6] = [
    &["config", "deep_stack", "error", "finding", "isolation", "output", "paths", "report", "waiver"],
    &["layout", "read"],
    &["interface", "rules"],
    &["project"],
    &["emit", "init", "module", "mutate", "reflect"],
    &["build", "guard"],
];

/// Modules that only tests compile. They may use any layer.
const TEST_MODULES: [&str; 2] = ["tests", "sandbox"];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

/// The segments of every path that a file imports or names, outside its inline tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn of(file: &Path) -> Vec<Vec<String>> {
        let mut paths = Self::default();
        paths.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
        paths.0
    }

    fn add_imports(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_imports(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.add_imports(prefix, item)),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(prefix.to_vec()),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_imports(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        if !TEST_MODULES.iter().any(|test| module.ident == test) {
            visit::visit_item_mod(self, module);
        }
    }
}

/// The module of each name that the crate's root exports again, such as `guard` for `Guard`.
fn modules_by_export(sources: &Path) -> HashMap<String, String> {
    let export = |path: Vec<String>| {
        let module = path.iter().find(|segment| layer(segment).is_some())?;
        Some((path.last()?.clone(), module.clone()))
    };
    Paths::of(&sources.join("lib.rs")).into_iter().filter_map(export).collect()
}

#[test]
fn no_module_imports_one_of_a_higher_layer() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let exports = modules_by_export(&sources);
    assert_eq!(exports["Guard"], "guard");

    let files = walkdir::WalkDir::new(&sources).into_iter().map(|entry| entry.unwrap().into_path());
    let mut upward = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let module_path = file.strip_prefix(&sources).unwrap().with_extension("");
        let top = module_path.iter().next().unwrap().to_str().unwrap();
        if matches!(top, "lib" | "bin") || module_path.iter().any(|name| TEST_MODULES.iter().any(|test| name == *test))
        {
            continue;
        }
        let own = layer(top).unwrap_or_else(|| panic!("`{top}` needs a layer"));
        for path in Paths::of(&file).iter().filter(|path| path.len() > 1 && path[0] == "crate") {
            let module = exports.get(&path[1]).unwrap_or(&path[1]);
            if layer(module).is_some_and(|imported| imported > own) {
                upward.push(format!("{} uses {}", file.display(), path.join("::")));
            }
        }
    }
    assert!(upward.is_empty(), "{}", upward.join("\n"));
}
