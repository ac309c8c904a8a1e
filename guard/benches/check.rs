//! `guard check` beside a loop of `glslc`, each on all cores, and the guard's memory on ten times the sources.
//!
//! The tree is 300 copies of the shaders in `tests/cases/trees/drift`. To measure on another, set `SHADERPACT_TREE` to a
//! folder with a `guard.toml` that checks the folder `shaders`; it is copied first.

#[path = "../tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use support::Sandbox;
use walkdir::WalkDir;

const SOURCES: usize = 300;
const STAGES: [&str; 14] = [
    "vert", "frag", "comp", "geom", "tesc", "tese", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
];

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.expect("the tree is readable"));
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}

fn sources(tree: &Sandbox) -> Vec<PathBuf> {
    files(&tree.path("shaders"))
        .filter(|path| STAGES.iter().any(|stage| path.extension().is_some_and(|own| own == *stage)))
        .collect()
}

fn tree() -> Sandbox {
    let Some(folder) = std::env::var_os("SHADERPACT_TREE").map(PathBuf::from) else {
        let tree = Sandbox::drift();
        multiply(&tree, SOURCES / sources(&tree).len());
        tree.bless();
        return tree;
    };
    let tree = Sandbox::empty();
    for path in files(&folder) {
        tree.write(&path.strip_prefix(&folder).unwrap().to_string_lossy(), std::fs::read(&path).unwrap());
    }
    tree
}

/// Copies each source beside itself until there are `times` as many.
fn multiply(tree: &Sandbox, times: usize) {
    for (path, copy) in sources(tree).iter().flat_map(|path| (1..times).map(move |copy| (path, copy))) {
        std::fs::copy(path, path.with_file_name(format!("{times}-{copy}-{}", path.file_name().unwrap().display())))
            .unwrap();
    }
}

/// The shortest of a few runs, each after `prepare`.
fn best(runs: usize, mut prepare: impl FnMut(usize), mut work: impl FnMut()) -> Duration {
    let time = |run| {
        prepare(run);
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..runs).map(time).min().unwrap_or_default()
}

fn main() {
    let tree = tree();
    let paths = sources(&tree);
    let glslc = |path: &PathBuf| {
        let status = Command::new("glslc")
            .args(["--target-env=vulkan1.3", "-o", "-"])
            .arg(path)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        status.expect("glslc is installed").success()
    };
    let mut compiled = 0;
    let peer = best(1, |_| {}, || compiled = paths.par_iter().filter(|path| glslc(path)).count());
    println!(
        "{} sources, of which glslc compiles {compiled}, on {} threads",
        paths.len(),
        rayon::current_num_threads()
    );

    let check = || assert!(tree.run(&["check", "--format", "json"]).1.contains("\"errors\": []"));
    let cold = best(5, |_| _ = std::fs::remove_dir_all(tree.path(".guard-cache")), check);
    let changed = paths[0].strip_prefix(tree.path("")).unwrap().to_string_lossy();
    let edited =
        best(5, |run| _ = tree.append(&changed, &format!("\nfloat edit{run}() {{ return {run}.0; }}\n")), check);
    let unchanged = best(5, |_| {}, check);
    for (name, time) in [
        ("glslc loop", peer),
        ("guard, cold", cold),
        ("guard, one source edited", edited),
        ("guard, nothing changed", unchanged),
    ] {
        let of_peer = peer.div_duration_f64(time);
        let of_cold = cold.div_duration_f64(time);
        println!("{name:<26}{:>9.1} ms {of_peer:>7.1}x glslc {of_cold:>6.1}x cold", time.as_secs_f64() * 1e3);
    }

    multiply(&tree, 10);
    let start = Instant::now();
    let modules = tree.guard().cache(tree.path("large-cache")).check().checked.modules;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("not known on this system", str::trim);
    println!("{modules} modules, cold: {:.1?}, peak memory {peak}", start.elapsed());
}
