//! A user's crate, built by a real Cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub const BYTEMUCK: &str = "bytemuck = '1'\n";
pub const GLAM: &str = "glam = { version = '0.34', features = ['bytemuck'] }\n";

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn shaderpact_macro() -> String {
    format!("shaderpact-macro.path = {:?}\n", workspace().join("limits-macro"))
}

/// Runs a program that must succeed, and gives what it printed on both streams.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).concat();
    assert!(output.status.success(), "{command:?} failed:\n{printed:.6000}");
    printed
}

/// A temporary crate, in a folder with a space and an accent in its name.
pub struct Crate(pub TempDir);

impl Crate {
    pub fn new(name: &str, dependencies: &str) -> Self {
        let this = Self(TempDir::with_prefix("my café ").unwrap());
        let package = format!("[package]\nname = '{name}'\nedition = '2021'");
        this.write("Cargo.toml", &format!("{package}\n[workspace]\n[dependencies]\n{dependencies}"));
        this.write("Cargo.lock", &fs::read_to_string(workspace().join("Cargo.lock")).unwrap());
        this
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// All such crates share a target folder, so that their dependencies are built once.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.args([subcommand, "--offline"]).current_dir(&self.0).env("CARGO_INCREMENTAL", "0");
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("contract"));
        command
    }
}
