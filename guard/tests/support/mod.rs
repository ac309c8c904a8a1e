//! A folder of files for one test, and the guard run on it.
#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use shaderpact_guard::{Config, Format, Guard, Report};
use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of the tree `drift`, which passes.
    pub fn drift() -> Self {
        Self::copy_of("drift")
    }

    /// A copy of one of `tests/cases/trees`.
    pub fn copy_of(tree: &str) -> Self {
        let sandbox = Self::empty();
        shaderpact_cases::copy_tree(tree, sandbox.0.path());
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn append(&self, name: &str, text: &str) -> &Self {
        self.write(name, self.read(name) + text)
    }

    pub fn prepend(&self, name: &str, text: &str) -> &Self {
        self.write(name, text.to_owned() + &self.read(name))
    }

    /// Replaces `old`, which must occur exactly once.
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {name}");
        self.write(name, text.replace(old, new))
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    /// Compiles a source with `glslc`, to a module beside it.
    pub fn glslc(&self, source: &str, flags: &[&str]) -> &Self {
        let mut command = Command::new("glslc");
        command.args(["--target-env=vulkan1.2", "-o", &format!("{source}.spv")]).args(flags).arg(source);
        assert!(command.current_dir(self.path("")).status().expect("glslc is installed").success());
        self
    }

    /// Asserts that a C++ file compiles, without linking it.
    #[track_caller]
    pub fn assert_compiles(&self, source: &str) {
        let mut command = Command::new("g++");
        command.args(["-std=c++17", "-fsyntax-only", source]).current_dir(self.path(""));
        let (status, text) = status_and_text(&mut command);
        assert_eq!(status, 0, "{text}");
    }

    /// Every path in the folder, with its content if it is a file.
    pub fn contents(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let entries = walkdir::WalkDir::new(self.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
        entries.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect()
    }

    pub fn guard(&self) -> Guard {
        Guard::new(Config::load(self.path("guard.toml")).unwrap())
    }

    pub fn bless(&self) -> &Self {
        let report = self.guard().bless(&[], false);
        assert!(report.passed(), "{}", self.render(&report));
        self
    }

    pub fn render(&self, report: &Report) -> String {
        report.render(Format::Human, &self.path(""), false)
    }

    /// Asserts that there is no error, and that the findings are these, each as `rule file:line`.
    #[track_caller]
    pub fn expect(&self, findings: &[&str]) -> Report {
        let report = self.guard().check();
        let found: Vec<String> =
            report.findings.iter().map(|finding| format!("{} {}", finding.rule, finding.location)).collect();
        assert!(
            found == findings && report.errors.is_empty(),
            "wanted {findings:?}, got {found:?}\n{}",
            self.render(&report)
        );
        report
    }

    /// The `guard` command, to be run in this folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_guard"));
        command.args(arguments).current_dir(self.path("")).env_remove("GITHUB_WORKSPACE");
        command
    }

    /// Runs the `guard` command, and gives its exit status with all that it printed.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        status_and_text(&mut self.command(arguments))
    }

    /// Like [`Self::run`], with a `PATH` on which there is no compiler.
    pub fn run_without_compilers(&self, arguments: &[&str]) -> (i32, String) {
        status_and_text(self.command(arguments).env("PATH", self.path("")))
    }
}

fn status_and_text(command: &mut Command) -> (i32, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    (status.code().expect("the program does not crash"), String::from_utf8([stdout, stderr].concat()).unwrap())
}
