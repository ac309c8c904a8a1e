//! `guard emit`: the contract as host code, and whether a committed copy is current.

use std::path::Path;

use shaderpact_contract::emit::{self, CppOptions, RustOptions};
use shaderpact_contract::{Contract, Source};

use crate::check::load_contract;
use crate::rules::{redeclared, vacuous};
use crate::scan::words::{self, Language, Word, text_at};
use crate::tree::{Edits, Reader, write_atomically};
use crate::{Error, Guard, Location, Report};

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

impl Guard {
    /// The contract as host code, or the report of its faults.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard, HostLanguage};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let header = folder.path().join("limits.glsl");
    /// std::fs::write(&header, "const int MAX_LIGHTS = 2 * 4;")?;
    /// let guard = Guard::new(Config::from_paths(&[header], &[""; 0]));
    /// let code = guard.emit(&HostLanguage::Cpp { namespace: "gpu".into() }).unwrap();
    /// assert!(code.contains("MAX_LIGHTS = 8;"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn emit(&self, language: &HostLanguage) -> Result<String, Box<Report>> {
        let (tree, mut report) = (self.tree(Edits::new()), Report::default());
        let (contract, diagnostics) = load_contract(&self.config, &Reader::new(&tree));
        self.check_contract(&contract, &diagnostics, &tree, &mut report);
        if self.config.contract.is_empty() {
            vacuous::nothing_checked(&self.config, "there is no contract", &mut report);
        }
        if report.passed() { Ok(language.emit(&contract)) } else { Err(report.into()) }
    }

    /// Writes the host code to `file`. A file that already holds it is not touched, so that nothing is rebuilt.
    pub fn emit_to(&self, language: &HostLanguage, file: &Path) -> Report {
        match self.emit(language) {
            Ok(code) if std::fs::read(file).is_ok_and(|old| old == code.as_bytes()) => Report::default(),
            Ok(code) => match std::fs::create_dir_all(file.parent().unwrap_or(file))
                .and_then(|()| write_atomically(file, code.as_bytes()))
            {
                Ok(()) => Report::default(),
                Err(error) => Error::unwritable(self.config.root.name_from_cwd(file), &error).into(),
            },
            Err(report) => *report,
        }
    }

    /// Checks that `file` holds the host code, whatever its line ends.
    pub fn check_emitted(&self, language: &HostLanguage, file: &Path) -> Report {
        let name = self.config.root.name_from_cwd(file);
        let (code, copy) = match (self.emit(language), self.tree(Edits::new()).source(&name)) {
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
}

/// Whether a host file says that `guard emit` wrote it.
pub(crate) fn is_generated(source: &Source) -> bool {
    let empty = emit::rust(&Contract::default(), &RustOptions::default());
    empty.lines().next().is_some_and(|banner| source.text().lines().take(40).any(|line| line == banner))
}

/// Whether a generated file is what `guard emit` would write now, under any options and however it was formatted.
pub(crate) fn is_current(words: &[Word], language: Language, contract: &Contract) -> bool {
    fn code<'a>(words: &[Word<'a>]) -> Vec<&'a str> {
        words.iter().filter(|word| word.is_code() && !word.is(",")).map(|word| word.text).collect()
    }

    let candidates = match language {
        Language::Rust => [false, true].map(|plain_arrays| HostLanguage::Rust { plain_arrays }).to_vec(),
        Language::Cpp => {
            let name =
                (0..words.len()).skip_while(|&at| !words[at].is("namespace")).skip(1).map(|at| text_at(words, at));
            vec![HostLanguage::Cpp { namespace: name.take_while(|text| !matches!(*text, "{" | "\n")).collect() }]
        }
    };
    candidates.iter().any(|candidate| code(&words::lex(&candidate.emit(contract), language)) == code(words))
}
