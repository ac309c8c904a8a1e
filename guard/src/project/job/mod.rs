//! The part of a check that concerns one file. Its outcome depends only on the configuration, the contract and the
//! files that it reads, which is what lets it run in parallel and be cached.

mod external;
mod glsl;
mod prebuilt;
#[cfg(feature = "wgsl")]
mod wgsl;

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Location, Shader, Source, Stage};

pub(crate) use self::prebuilt::Provenance;
use super::options;
use super::origins::Origins;
use super::tree::{Digest, Inputs, Reader, Resolutions, Tree};
use crate::paths::name_of;
use crate::read::glsl::stage;
use crate::read::names::SharedNames;
use crate::read::outline::Outline;
use crate::read::rust::RustReader;
use crate::read::spirv::Module;
use crate::read::token_scan::TokenScan;
use crate::read::uses::Uses;
use crate::read::values::ConstantValue;
use crate::read::{Kind, generated, waivers};
use crate::rules::context::ModuleContext;
use crate::rules::modules::{Coverage, ModuleRules};
use crate::rules::{limits_call, redeclared, subset};
use crate::waiver::Waiver;
use crate::{Config, Error, Report};

/// The jobs of a check that have run, each with its outcome.
pub(crate) type Outcomes = [(Job, Arc<Outcome>)];

/// How far a check goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Only the rules on tokens run, and no shader is compiled.
    Sources,
    /// Every rule runs.
    Modules,
    /// Every rule runs, and the compiled words are kept.
    KeepModules,
}

/// What is asked of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It gets every check that its kind allows.
    Full,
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
    /// Whether it builds a stage of the file other than the first, which is then the stage of `kind`.
    pub is_further_stage: bool,
}

impl Job {
    pub fn whole(file: &str, kind: Kind) -> Self {
        Self { file: file.to_owned(), variant: None, kind, role: Role::Full, is_further_stage: false }
    }

    /// The name by which a pipeline lists it.
    pub fn name(&self) -> String {
        self.suffix().map_or_else(|| self.file.clone(), |suffix| format!("{}#{suffix}", self.file))
    }

    /// What distinguishes it from the plain build of its file: `night`, `vert` or `night.vert`.
    pub fn suffix(&self) -> Option<String> {
        let stage = self.kind.stage().filter(|_| self.is_further_stage).map(stage::extension);
        let parts: Vec<&str> = self.variant.as_deref().into_iter().chain(stage).collect();
        (!parts.is_empty()).then(|| parts.join("."))
    }

    pub(super) fn key(&self) -> String {
        format!("{:?} {:?} {:?} {}", self.role, self.kind, self.variant, self.file)
    }
}

/// What a job found, and what that depends on.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub inputs: Inputs,
    pub resolutions: Resolutions,
    /// A digest of the variant settings that it ran with.
    pub variant: Option<Digest>,
    pub report: Report,
    /// Whether the file is no shader on its own, so that nothing was done.
    pub is_header: bool,
    /// Whether some text could not be read, so that `uses` may be incomplete.
    pub is_incomplete: bool,
    pub uses: Uses,
    /// For a prebuilt module, the key of the source that it was paired with. The outcome depends on that.
    pub origin: Option<String>,
    /// What is known of that source, if it could have produced the module.
    pub provenance: Option<Provenance>,
    /// The file's copies of shared constants.
    pub copies: Vec<ConstantValue>,
    /// The constants of a GLSL shader that a `[[constant]]` lists, or that C++ may see with another value.
    pub values: Vec<ConstantValue>,
    pub outline: Outline,
    pub waivers: Vec<Waiver>,
    /// The module, if there is one.
    pub shader: Option<Shader>,
    pub coverage: Coverage,
    /// The other stages that the file holds.
    pub further_stages: Vec<Stage>,
    /// The offset of each `main` that this build leaves out.
    pub dead_mains: BTreeSet<usize>,
    /// Why a shader was not compiled, if there is no compiler for it.
    pub uncompiled: Option<String>,
    /// Whether a command may have read more than `inputs`, so that the outcome must not be cached.
    pub has_unknown_inputs: bool,
    #[serde(skip)]
    pub words: Option<Vec<u32>>,
}

impl Outcome {
    /// Whether an error or a missing compiler may have kept it from producing a module.
    pub fn lacks_module(&self) -> bool {
        !self.report.errors.is_empty() || self.uncompiled.is_some()
    }
}

/// What all the jobs of a check share.
pub(super) struct JobContext<'a> {
    pub config: &'a Config,
    pub contract: &'a Contract,
    pub shared: SharedNames<'a>,
    pub rules: &'a ModuleRules<'a>,
    pub origins: &'a Origins,
    pub tree: &'a Arc<Tree>,
    pub depth: Depth,
}

impl JobContext<'_> {
    pub fn run(&self, job: &Job) -> Outcome {
        let reader = Reader::new(self.tree);
        let mut outcome = Outcome::default();
        // A panic in one job must not lose the findings of the others.
        let result = catch_unwind(AssertUnwindSafe(|| self.check_file(job, &reader, &mut outcome)));
        let panicked = |_| Err(vec![Error::in_file(&job.file, "a fault in the guard stopped its check")]);
        if let Err(errors) = result.unwrap_or_else(panicked) {
            outcome.report.errors.extend(errors);
            outcome.is_incomplete |= outcome.uses.0.is_empty();
        }
        Outcome { inputs: reader.inputs(), resolutions: reader.resolutions(), ..outcome }
    }

    fn check_file(&self, job: &Job, reader: &Arc<Reader>, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
        if job.kind == Kind::Spirv {
            return prebuilt::check_file(self, job, reader, outcome);
        }
        let source = reader.source(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?;
        match job.kind {
            _ if job.role == Role::Portable => {
                let options = options(self.config, reader, self.config.defines.clone());
                subset::check(&job.file, &options, self.config.target, &mut outcome.report);
                Ok(())
            }
            Kind::Rust | Kind::Cpp if generated::holds_pipelines(&source) => Ok(()),
            Kind::Rust | Kind::Cpp => {
                if !generated::is_generated(&source) {
                    outcome.outline = job.kind.outline(&source);
                }
                self.scan(job.kind, &source, outcome)?;
                outcome.report.checked.host_files += 1;
                self.check_limits_calls(job, reader, outcome)
            }
            #[cfg(feature = "wgsl")]
            Kind::Wgsl => wgsl::check_file(self, job, reader, outcome),
            #[cfg(not(feature = "wgsl"))]
            Kind::Wgsl => super::wgsl::compile(self.config, job, reader).map(drop),
            Kind::Command => external::check_command(self, job, reader, &source, outcome),
            kind => match kind.language() {
                Some(language) => external::check_file(self, job, language, reader, outcome),
                None => glsl::check_file(self, job, reader, &source, outcome),
            },
        }
    }

    /// Runs the rules on a module. `declarations` has the location of each global name of its source.
    fn check_module(
        &self,
        origin: &ModuleContext,
        words: Vec<u32>,
        declarations: &HashMap<&str, Location>,
        outcome: &mut Outcome,
    ) -> Result<(), Vec<Error>> {
        if self.depth == Depth::Sources {
            return Ok(());
        }
        let unreadable = |error| vec![Error::in_file(origin.file, error)];
        let module = Module::from_words(words).map_err(unreadable)?;
        let shader = module.located_shader(&|name| declarations.get(name).cloned()).map_err(unreadable)?;
        outcome.coverage = self.rules.check_module(origin, &module, &shader, &mut outcome.report);
        outcome.report.checked.modules += 1;
        outcome.shader = Some(shader);
        outcome.words = (self.depth == Depth::KeepModules && !origin.is_prebuilt).then(|| module.words().to_vec());
        Ok(())
    }

    /// Runs the rules on tokens over a file that is not GLSL.
    fn scan(&self, kind: Kind, source: &Arc<Source>, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
        let is_generated = generated::is_generated(source);
        if !is_generated && !waivers::may_be_in(source) && !self.shared.are_mentioned_in(source.text()) {
            return Ok(());
        }
        let words = kind.tokens(source).map_err(|fault| vec![Error::from(&fault)])?;
        if is_generated {
            let is_current = generated::is_current(source, &words, kind, self.contract);
            redeclared::check_generated(source, is_current, &mut outcome.report);
            return Ok(());
        }
        let scan = TokenScan::new(&words, kind, &|name| self.shared.find(name).is_some());
        let namesakes =
            if self.is_shared(source) { Vec::new() } else { scan.shared_name_declarations(source, &self.shared) };
        outcome.copies =
            redeclared::check(&namesakes, kind, self.config, self.contract, &self.shared, &mut outcome.report);
        if kind.counts_uses(name_of(source)) {
            outcome.uses = scan.uses(source, &self.shared);
        }
        outcome.waivers = waivers::collect(source, || words, &mut outcome.report);
        Ok(())
    }

    fn check_limits_calls(&self, job: &Job, reader: &Arc<Reader>, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
        if job.kind != Kind::Rust {
            return Ok(());
        }
        for call in RustReader::new(&**reader).limits_calls(&job.file).map_err(|fault| vec![Error::from(&fault)])? {
            let variants = self.config.variants.all().map(|variant| self.config.defines_with(&variant.settings));
            let all_defines = [self.config.defines.clone()].into_iter().chain(variants);
            let builds =
                all_defines.map(|defines| Contract::load(&call.headers, &options(self.config, reader, defines)).0);
            limits_call::check(&call, self.contract, builds, &self.config.defines, &mut outcome.report);
        }
        Ok(())
    }

    /// Whether it is a file of the contract.
    fn is_shared(&self, source: &Source) -> bool {
        self.contract.files.iter().any(|shared| shared == source.path())
    }
}
