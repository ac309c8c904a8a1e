//! Users' shaders through the compiler, without a device.

mod dependence;
mod files;
mod random;
mod refusals;
mod validity;

use std::fs;
use std::path::Path;

use shaderpact_build::{Compiler, Error, Program};

const HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shaders/include");
const SURFACE: &str = "#include <shaderpact/surface.glsl>\n";

/// A folder of shaders, given by name and text.
fn folder(files: &[(&str, &str)]) -> (tempfile::TempDir, Compiler) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let compiler = Compiler::new(folder.path(), Path::new(HEADERS).canonicalize().unwrap());
    (folder, compiler)
}

fn compile(text: &str) -> Result<Program, Error> {
    folder(&[("a.glsl", text)]).1.compile("a.glsl")
}

#[track_caller]
fn compiled(text: &str) -> Program {
    compile(text).unwrap_or_else(|error| panic!("{text}\n{error}"))
}
