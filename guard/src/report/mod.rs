//! The result of a check, and the formats that it is printed in.

use serde::{Deserialize, Serialize};

use crate::{Error, Finding};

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
    /// What was left open, and why.
    pub message: String,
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
    /// SPIR-V modules, compiled or prebuilt.
    pub modules: usize,
    /// Blocks of modules compared with the contract's.
    pub blocks: usize,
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

    pub(crate) fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub(crate) fn add_unverified(&mut self, file: impl Into<String>, message: impl Into<String>) {
        self.unverified.push(Unverified { file: file.into(), message: message.into() });
    }
}
