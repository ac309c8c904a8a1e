//! The result of a check, and the formats that it is printed in.

mod human;
mod machine;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Finding};

/// A way to print a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// Like a compiler's errors, with excerpts
    #[default]
    Human,
    /// One object with `findings`, `errors`, `unverified` and `checked`
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// Everything that one check found, could not read, and could not verify.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The disagreements, by file and line.
    pub findings: Vec<Finding>,
    /// The files that could not be read or compiled.
    pub errors: Vec<Error>,
    /// What was read but could not be proved either way.
    pub unverified: Vec<Unverified>,
    /// How much was checked.
    pub checked: Checked,
}

/// Something that the guard could neither prove nor refute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unverified {
    /// The file, relative to `guard.toml`.
    pub file: String,
    /// What could not be proved, and why.
    pub message: String,
    /// Whether `guard.lock` has accepted it.
    pub accepted: bool,
    /// Whether it is only a notice, which neither fails a check nor goes into the lock.
    pub(crate) is_notice: bool,
}

impl Unverified {
    /// What identifies it in the lock: the message without its advice, and without a final hint in parentheses.
    pub(crate) fn identity(&self) -> &str {
        let claim = self.message.split_once("; ").map_or(&*self.message, |(claim, _)| claim);
        claim.strip_suffix(')').and_then(|open| open.rsplit_once(" (")).map_or(claim, |(claim, _)| claim)
    }
}

/// Counts of what a check looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checked {
    /// Constants of the contract.
    pub constants: usize,
    /// `@assert`s evaluated.
    pub assertions: usize,
    /// Shader sources and headers read.
    pub sources: usize,
    /// Shader sources that were not read, since they are excluded or have an unknown extension.
    pub skipped_sources: usize,
    /// SPIR-V modules, compiled or prebuilt.
    pub modules: usize,
    /// Blocks of modules compared with the contract or with the host.
    pub blocks: usize,
    /// Structs in the modules' own blocks compared with the contract's.
    pub structs: usize,
    /// Samplers and images of modules compared with the contract's.
    pub descriptors: usize,
    /// Blocks of modules, compared or not.
    pub all_blocks: usize,
    /// Comparisons of a shader's block or struct with a struct of the host.
    pub host_structs: usize,
    /// Copies of constants compared by value.
    pub copied_constants: usize,
    /// Index bounds compared with the limits.
    pub bounds: usize,
    /// Reads of gated images.
    pub gated_reads: usize,
    /// Pipelines whose stages were compared.
    pub pipelines: usize,
    /// Rust and C++ files read.
    pub host_files: usize,
    /// Use counts compared with `guard.lock`.
    pub locked_uses: usize,
    /// Findings that a waiver set aside.
    pub waived: usize,
}

impl Report {
    /// Whether there is no finding and no error.
    pub fn passed(&self) -> bool {
        self.exit_status() == 0
    }

    /// 1 if there are findings, else 2 if something could not be read or compiled, else 0.
    pub fn exit_status(&self) -> u8 {
        match (self.findings.is_empty(), self.errors.is_empty()) {
            (false, _) => 1,
            (true, false) => 2,
            (true, true) => 0,
        }
    }

    /// The report as text. `folder` is that of `guard.toml`, and `color` allows terminal colours in the human format.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Format, Guard};
    ///
    /// let guard = Guard::new(Config::from_paths(&[""; 0], &["missing.frag"]));
    /// let text = guard.check().render(Format::Github, guard.config().folder(), false);
    /// assert!(text.starts_with("::error file=") && text.contains("missing.frag"));
    /// ```
    pub fn render(&self, format: Format, folder: &Path, color: bool) -> String {
        match format {
            Format::Human => self.entries(folder, color) + &human::summary(self),
            Format::Json => machine::json(self),
            Format::Sarif => machine::sarif(self, folder),
            Format::Github => machine::github(self, folder),
        }
    }

    /// The human format without the summary at its end.
    pub fn entries(&self, folder: &Path, color: bool) -> String {
        human::entries(self, folder, color)
    }

    /// Adds another report's entries, and those of its counts that jobs produce.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.findings.extend_from_slice(&other.findings);
        self.errors.extend_from_slice(&other.errors);
        self.unverified.extend_from_slice(&other.unverified);
        let sum = &mut self.checked;
        let more = other.checked;
        sum.modules += more.modules;
        sum.blocks += more.blocks;
        sum.structs += more.structs;
        sum.descriptors += more.descriptors;
        sum.bounds += more.bounds;
        sum.gated_reads += more.gated_reads;
        sum.host_files += more.host_files;
    }

    /// Sorts the entries and removes duplicates, such as a finding in a header that several shaders include.
    pub(crate) fn tidy(&mut self) {
        self.findings.sort();
        self.findings.dedup_by(|a, b| (&a.location, a.rule, &a.message) == (&b.location, b.rule, &b.message));
        self.errors.sort();
        self.errors.dedup();
        self.unverified.sort();
        self.unverified.dedup();
    }

    pub(crate) fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Adds something that the user must accept with `guard bless`.
    ///
    /// The lock records the message, so it must hold nothing that an ordinary edit changes, such as a line or a count.
    /// Such details may follow in final parentheses or after a semicolon.
    pub(crate) fn add_unverified(&mut self, file: impl Into<String>, message: impl Into<String>) {
        let entry = Unverified { file: file.into(), message: message.into(), accepted: false, is_notice: false };
        self.unverified.push(entry);
    }

    /// Adds something that is unverified only in this run, or only until the next `guard bless`. It never fails a
    /// check.
    pub(crate) fn add_notice(&mut self, file: impl Into<String>, message: impl Into<String>) {
        let entry = Unverified { file: file.into(), message: message.into(), accepted: false, is_notice: true };
        self.unverified.push(entry);
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

/// A count with its noun, such as `1 block` or `2 blocks`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
