//! The part of a check that concerns one file. Its outcome depends only on the configuration, the contract and the
//! files that it reads, which is what lets it run in parallel and be cached.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Source};

use super::{glsl, options};
use crate::rules::modules::{Expectations, Summary};
use crate::rules::{Subject, redeclared, subset};
use crate::scan::Uses;
use crate::scan::host::HostScan;
use crate::scan::names::SharedNames;
use crate::scan::words::{self, Language, Word};
use crate::sweep::Kind;
use crate::tree::{Inputs, Reader, Tree};
use crate::waiver::{self, Waiver};
use crate::{Config, Error, Location, Report, compile, emit, module};

/// How far a check goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Only the rules on tokens; no shader is compiled.
    Sources,
    Modules,
    /// The compiled words are wanted too.
    KeepModules,
}

/// What is asked of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// All that its kind allows.
    Whole,
    /// It is a header that no shader includes.
    Header,
    /// It must be both GLSL and C++.
    Portable,
}

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub file: String,
    pub variant: Option<String>,
    pub kind: Kind,
    pub role: Role,
}

impl Job {
    pub fn whole(file: &str, kind: Kind) -> Self {
        Self { file: file.to_owned(), variant: None, kind, role: Role::Whole }
    }

    /// The name by which a pipeline lists it.
    pub fn name(&self) -> String {
        self.variant.as_ref().map_or_else(|| self.file.clone(), |variant| format!("{}#{variant}", self.file))
    }

    pub(super) fn key(&self) -> String {
        format!("{:?} {:?} {:?} {}", self.role, self.kind, self.variant, self.file)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub inputs: Inputs,
    pub report: Report,
    /// The file is no shader on its own, and nothing was done.
    pub is_header: bool,
    /// Some text could not be read, so `uses` may lack some.
    pub is_incomplete: bool,
    pub uses: Uses,
    /// The shared constants that go into the module.
    pub constants: BTreeSet<String>,
    pub waivers: Vec<Waiver>,
    pub summary: Option<Summary>,
    #[serde(skip)]
    pub words: Option<Vec<u32>>,
}

/// What all the jobs of a check share.
pub(super) struct Setting<'a> {
    pub config: &'a Config,
    pub contract: &'a Contract,
    pub shared: SharedNames<'a>,
    pub expectations: &'a Expectations<'a>,
    pub tree: &'a Arc<Tree>,
    pub depth: Depth,
}

impl Setting<'_> {
    pub fn run(&self, job: &Job) -> Outcome {
        let (reader, mut outcome) = (Reader::new(self.tree), Outcome::default());
        // One file must not take the findings of the others with it.
        let result = catch_unwind(AssertUnwindSafe(|| self.examine(job, &reader, &mut outcome)));
        if let Err(errors) =
            result.unwrap_or_else(|_| Err(vec![Error::in_file(&job.file, "a fault in the guard stopped its check")]))
        {
            outcome.report.errors.extend(errors);
            outcome.is_incomplete |= outcome.uses.0.is_empty();
        }
        Outcome { inputs: reader.inputs(), ..outcome }
    }

    fn examine(&self, job: &Job, reader: &Arc<Reader>, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
        if job.kind == Kind::Spirv {
            return self.check_module(&Subject::prebuilt(&job.file, &read_module(&job.file, reader)?), outcome);
        }
        let source = reader.source(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?;
        match job.kind {
            _ if job.role == Role::Portable => {
                let options = options(self.config, reader, self.config.defines.clone());
                subset::check(&job.file, &options, self.config.target, &mut outcome.report);
                Ok(())
            }
            Kind::Rust | Kind::Cpp => {
                self.scan(job.kind, &source, outcome);
                outcome.report.checked.host_files += 1;
                Ok(())
            }
            Kind::Wgsl => self.wgsl(job, &source, outcome),
            _ => glsl::examine(self, job, reader, &source, outcome),
        }
    }

    pub fn check_module(&self, subject: &Subject, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
        if self.depth != Depth::Sources {
            outcome.summary =
                Some(self.expectations.check_module(subject, &mut outcome.report).map_err(|error| vec![error])?);
            outcome.report.checked.modules += 1;
        }
        Ok(())
    }

    /// Runs the rules on tokens over a file that is not GLSL.
    fn scan(&self, kind: Kind, source: &Source, outcome: &mut Outcome) {
        let language = if kind == Kind::Cpp { Language::Cpp } else { Language::Rust };
        let words = words::lex(source.text(), language);
        if emit::is_generated(source) {
            let is_current = emit::is_current(&words, language, self.contract);
            return redeclared::check_generated(source, is_current, &mut outcome.report);
        }
        let scan = HostScan::new(&words, language, &|name| self.shared.find(name).is_some());
        redeclared::check(
            &scan.namesakes(source, &self.shared),
            kind,
            self.contract,
            &self.shared,
            &mut outcome.report,
        );
        // Tests come and go, and in Rust these are the files of `#[cfg(test)] mod tests;`.
        if !(kind == Kind::Rust && source.path().iter().any(|part| part == "tests" || part == "tests.rs")) {
            outcome.uses = scan.uses(source, &self.shared);
        }
        outcome.constants = outcome.uses.iter().map(|(_, constant, _)| constant.to_owned()).collect();
        outcome.waivers = waiver::collect(source, || words, &mut outcome.report);
    }

    fn wgsl(&self, job: &Job, source: &Source, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
        self.scan(Kind::Wgsl, source, outcome);
        if self.depth == Depth::Sources {
            return Ok(());
        }
        let words = compile::wgsl(source, self.config.target)?;
        let code: Vec<Word> = words::lex(source.text(), Language::Rust).into_iter().filter(Word::is_code).collect();
        let declarations = |name: &str| {
            let declares = |pair: &&[Word]| pair[1].is(name) && matches!(pair[0].text, "struct" | "var" | ">" | ")");
            code.windows(2).find(declares).map(|pair| Location::within(source, pair[1].bytes()))
        };
        self.check_module(&Subject { declarations: &declarations, ..Subject::prebuilt(&job.file, &words) }, outcome)?;
        outcome.words = (self.depth == Depth::KeepModules).then_some(words);
        Ok(())
    }
}

fn read_module(file: &str, reader: &Reader) -> compile::Compilation {
    let bytes = reader.bytes(file).map_err(|error| vec![Error::unreadable(file, &error)])?;
    module::words(&bytes).map_err(|error| vec![Error::in_file(file, error)])
}
