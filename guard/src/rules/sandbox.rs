//! A scratch project for the tests of the rules on SPIR-V.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Config, Guard, Report, Unverified};

/// A folder with `contract.glsl`, a `guard.toml` that lists it, and whatever a test adds.
pub(super) struct Project {
    folder: TempDir,
}

impl Project {
    pub fn new(contract: &str) -> Self {
        // A project that uses nothing of its contract is vacuous.
        let project = Self { folder: TempDir::new().unwrap() }.file("anchor.glsl", "const int ANCHOR = 0;\n");
        let project =
            project.glsl("anchor.vert", "#include \"anchor.glsl\"\nvoid main() { gl_Position = vec4(ANCHOR); }");
        project.file("contract.glsl", &format!("{contract}\n")).config("")
    }

    /// Sets what follows the paths in `guard.toml`.
    pub fn config(self, tables: &str) -> Self {
        self.file("guard.toml", &format!("contract = ['anchor.glsl', 'contract.glsl']\nshaders = ['.']\n{tables}"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(self, name: &str, text: &str) -> Self {
        std::fs::write(self.folder.path().join(name), text).unwrap();
        self
    }

    /// Adds a shader, of which `text` starts on line 2.
    pub fn glsl(self, name: &str, text: &str) -> Self {
        self.file(name, &format!("#version 450\n{text}\n"))
    }

    /// Compiles one of the files to a module.
    pub fn glslc(&self, source: &str, flags: &[&str], module: &str) -> &Self {
        let mut command = Command::new("glslc");
        let output = command.current_dir(&self.folder).args(flags).args([source, "-o", module]).output();
        let output = output.expect("glslc is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self
    }

    /// Adds the module of a fragment shader, without its source.
    pub fn prebuilt(self, module: &str, flags: &[&str], text: &str) -> Self {
        self.glsl("source.txt", text).without_source(module, flags)
    }

    /// Adds the module of a fragment shader in HLSL.
    pub fn hlsl(self, module: &str, text: &str) -> Self {
        self.file("source.txt", text).without_source(module, &["-xhlsl"])
    }

    fn without_source(self, module: &str, flags: &[&str]) -> Self {
        self.glslc("source.txt", &[&["-fshader-stage=frag"], flags].concat(), module);
        std::fs::remove_file(self.folder.path().join("source.txt")).unwrap();
        self
    }

    pub fn guard(&self) -> Guard {
        Guard::new(Config::load(self.folder.path().join("guard.toml")).unwrap())
    }

    /// Checks the project, all of which must compile.
    pub fn check(&self) -> Report {
        let mut report = self.guard().check();
        assert_eq!(report.errors, []);
        // These tests use modules without a source on purpose.
        let is_expected = |open: &Unverified| open.file == "guard.lock" || open.message.contains("source is unknown");
        report.unverified.retain(|open| !is_expected(open));
        report
    }

    /// The rule and place of each finding.
    pub fn faults(&self) -> Vec<String> {
        self.check().findings.iter().map(|finding| format!("{} {}", finding.rule, finding.location)).collect()
    }
}
