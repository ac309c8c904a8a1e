//! `guard emit`: the contract as host code, and whether a committed copy is current.

use std::path::Path;

use shaderpact_contract::Contract;
use shaderpact_contract::emit::{self, CppOptions, RustOptions};

use crate::project::tree::{Edits, Reader, write_atomically};
use crate::project::{Project, check_contract, load_contract};
use crate::rules::{redeclared, vacuous};
use crate::{Error, Location, Report};

/// A language for the host's side of the contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostLanguage {
    /// What `limits!` expands to.
    Rust {
        /// Use arrays for vectors and matrices, in place of `glam`'s types.
        plain_arrays: bool,
    },
    /// A C++17 header.
    Cpp {
        /// The namespace; the global one if empty.
        namespace: String,
    },
}

impl HostLanguage {
    fn emit(&self, contract: &Contract) -> String {
        match self {
            &Self::Rust { plain_arrays } => emit::rust(contract, &RustOptions { plain_arrays }),
            Self::Cpp { namespace } => emit::cpp(contract, &CppOptions { namespace: namespace.clone() }),
        }
    }
}

/// The contract as host code, or the report of its faults.
pub(crate) fn emit(project: &Project, language: &HostLanguage) -> Result<String, Box<Report>> {
    let (tree, mut report) = (project.tree(Edits::new()), Report::default());
    let (contract, diagnostics) = load_contract(&project.config, &Reader::new(&tree));
    check_contract(project, &contract, &diagnostics, &tree, &mut report);
    if project.config.contract.is_empty() {
        vacuous::nothing_checked(&project.config, "there is no contract", &mut report);
    }
    if report.passed() { Ok(language.emit(&contract)) } else { Err(report.into()) }
}

/// Writes the host code to `file`. A file that already holds it is not touched, so that nothing is rebuilt.
pub(crate) fn emit_to(project: &Project, language: &HostLanguage, file: &Path) -> Report {
    match emit(project, language) {
        Ok(code) if std::fs::read(file).is_ok_and(|old| old == code.as_bytes()) => Report::default(),
        Ok(code) => match std::fs::create_dir_all(file.parent().unwrap_or(file))
            .and_then(|()| write_atomically(file, code.as_bytes()))
        {
            Ok(()) => Report::default(),
            Err(error) => Error::unwritable(project.config.root.name_from_cwd(file), &error).into(),
        },
        Err(report) => *report,
    }
}

/// Checks that `file` holds the host code, whatever its line ends.
pub(crate) fn check_emitted(project: &Project, language: &HostLanguage, file: &Path) -> Report {
    let name = project.config.root.name_from_cwd(file);
    let (code, copy) = match (emit(project, language), project.tree(Edits::new()).source(&name)) {
        (Ok(code), Ok(copy)) => (code, copy),
        (Err(report), _) => return *report,
        (_, Err(error)) => return Error::unreadable(name, &error).into(),
    };
    let mut report = Report::default();
    report.checked.host_files = 1;
    if !code.lines().eq(copy.text().lines()) {
        let same = code.lines().zip(copy.text().lines()).take_while(|(new, old)| new == old).count();
        let expected = code
            .lines()
            .nth(same)
            .map_or("the file should end here".to_owned(), |line| format!("expected: {}", line.trim()));
        report.add(redeclared::outdated_copy(Location::line(name, same as u32 + 1)).note(expected));
    }
    report
}
