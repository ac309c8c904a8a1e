//! The arrows of the architecture point one way.

use std::path::Path;

/// The modules of the crate, lowest first. Each may import those of its own row and of the rows before it.
const LAYERS: [&[&str]; 6] = [
    &["config", "deep_stack", "error", "finding", "isolation", "output", "paths", "report", "waiver"],
    &["layout", "read"],
    &["interface", "rules"],
    &["project"],
    &["emit", "init", "module", "mutate", "reflect"],
    &["build", "guard"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

#[test]
fn no_module_imports_one_of_a_higher_layer() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&sources).into_iter().map(|entry| entry.unwrap().into_path());
    let mut upward = Vec::new();
    for file in files.filter(|file| file.is_file()) {
        let top = file.strip_prefix(&sources).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if matches!(top, "lib" | "bin") {
            continue;
        }
        let own = layer(top).unwrap_or_else(|| panic!("`{top}` needs a layer"));
        for path in std::fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
            let module = path.split(|c: char| !c.is_ascii_lowercase() && c != '_').next().unwrap();
            if layer(module).is_some_and(|imported| imported > own) {
                upward.push(format!("{} imports {module}", file.display()));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
