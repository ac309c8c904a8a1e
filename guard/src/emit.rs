//! `guard emit`: the contract as host code, and whether a committed copy is current.

use std::path::Path;
use std::{fs, io};

use shaderpact_contract::emit::{self, CppOptions, Language, RustOptions, Style};
use shaderpact_contract::{Contract, Source};

use crate::interface::Interface;
use crate::project::tree::{Edits, Reader};
use crate::project::{Depth, Project, check_contract, hints, interface, load_contract, make_report};
use crate::read::generated;
use crate::rules::{redeclared, vacuous};
use crate::{Error, Generator, Location, OutputFile, Report};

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
    /// The contract in any language, C among them, with every option that a [`Style`] has.
    Styled(Language, Style),
    /// The pipelines and their modules for one API, in place of the contract. Every rule must pass first.
    Pipelines(Generator),
}

/// The host code, or the report of what is wrong.
pub(crate) fn emit(project: &Project, language: &HostLanguage) -> Result<String, Box<Report>> {
    Ok(match language {
        &HostLanguage::Rust { plain_arrays } => emit::rust(&checked_contract(project)?, &RustOptions { plain_arrays }),
        HostLanguage::Cpp { namespace } => {
            emit::cpp(&checked_contract(project)?, &CppOptions { namespace: namespace.clone() })
        }
        HostLanguage::Styled(language, style) => {
            let contract = checked_contract(project)?;
            let refusal = |message| Report::from(Error::in_file(&project.config.name, message));
            style.check(&contract, *language).map_err(refusal)?;
            match language {
                Language::Rust => style.rust(&contract),
                Language::Cpp => style.cpp(&contract),
                Language::C => style.c(&contract),
            }
        }
        HostLanguage::Pipelines(generator) => generator.code(&checked_interface(project)?)?,
    })
}

fn checked_contract(project: &Project) -> Result<Contract, Box<Report>> {
    let tree = project.tree(Edits::new());
    let mut report = Report::default();
    let (contract, diagnostics) = load_contract(&project.config, &Reader::new(&tree));
    check_contract(project, &contract, &diagnostics, &tree, &mut report);
    if project.config.contract.is_empty() {
        vacuous::nothing_checked(&project.config, "there is no contract", &mut report);
    }
    hints::add_spellings(&project.config, &mut report);
    if report.passed() { Ok(contract) } else { Err(report.into()) }
}

/// The pipelines of a project that passes every rule, or the report of its faults.
pub(crate) fn checked_interface(project: &Project) -> Result<Interface, Box<Report>> {
    let project = &project.with_generated_structs();
    let analysis = project.analyze_uncached(Depth::KeepModules).map_err(Report::from)?;
    let report = make_report(project, &analysis);
    if report.passed() { interface(project, &analysis) } else { Err(report.into()) }
}

/// Writes the host code to `file`. A file that already holds it is not touched, so that nothing is rebuilt.
pub(crate) fn emit_to(project: &Project, language: &HostLanguage, file: &Path) -> Report {
    match emit(project, language).map(|code| write(file, &code)) {
        Ok(Ok(())) => Report::default(),
        Ok(Err(error)) => Error::unwritable(project.config.root.name_from_cwd(file), &error).into(),
        Err(report) => *report,
    }
}

fn write(file: &Path, code: &str) -> io::Result<()> {
    // An empty file may be replaced, since `mktemp` and build systems create the output first.
    if file.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
        match Source::read(file) {
            Ok(old) if old.text() == code => return Ok(()),
            Ok(old) if generated::is_generated(&old) => {}
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
            _ => {
                return Err(io::Error::other(
                    "`guard emit` did not generate it; name another file, or delete this one",
                ));
            }
        }
    }
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    OutputFile::replace(file)?.write(code.as_bytes())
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
