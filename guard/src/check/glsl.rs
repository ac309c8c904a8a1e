//! The job of one build of a GLSL source, or of a header that no shader includes.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::{ConstantKind, Contract, DiagnosticKind, Files, Options, Preprocessed, Source, preprocess};

use super::job::{Depth, Job, Outcome, Role, Setting};
use super::options;
use crate::compile::{self, Compilation, Stage};
use crate::config::Target;
use crate::rules::{Recompile, Subject, assertion, redeclared, undefined};
use crate::scan::shader::ShaderScan;
use crate::scan::words::{self, Word};
use crate::sweep::Kind;
use crate::tree::{Reader, name_of};
use crate::{Config, Error, Report, waiver};

/// One way to build a source: its stage and its macros.
pub(crate) struct GlslBuild {
    file: String,
    stage: Option<Stage>,
    target: Target,
    /// Without the stage's macro, which glslang defines itself.
    pub options: Options,
    pub preprocessed: Preprocessed,
}

impl GlslBuild {
    /// Preprocesses a job's file. Without a stage it is a header.
    pub fn new(config: &Config, job: &Job, reader: &Arc<Reader>, stage: Option<Stage>) -> Self {
        let options = options(config, reader, config.defines_of(&job.file, job.variant.as_deref()));
        Self::with_options(job.file.clone(), stage, config.target, options)
    }

    /// Preprocesses a shader as its stage: the one that its name gives, or else the first under which it compiles.
    pub fn of_shader(config: &Config, job: &Job, reader: &Arc<Reader>) -> Self {
        let stages = match job.kind {
            Kind::Stage(stage) => vec![stage],
            _ => reader.source(&job.file).map_or(vec![Stage::Fragment], |source| Stage::candidates(&source)),
        };
        let build = |stage: &Stage| Self::new(config, job, reader, Some(*stage));
        let compiling = stages.iter().filter(|_| stages.len() > 1).map(build).find(|build| build.compile().is_ok());
        compiling.unwrap_or_else(|| build(&stages[0]))
    }

    fn with_options(file: String, stage: Option<Stage>, target: Target, options: Options) -> Self {
        let mut seen = options.clone();
        seen.defines.extend(stage.map(|stage| (stage.macro_name().to_owned(), "1".to_owned())));
        Self { preprocessed: preprocess(&file, &seen), file, stage, target, options }
    }

    /// What kept the preprocessor from reading all of the text.
    fn errors(&self) -> Vec<Error> {
        self.preprocessed.diagnostics.iter().filter(|d| d.kind != DiagnosticKind::Undefined).map(Error::from).collect()
    }

    pub fn compile(&self) -> Compilation {
        match (self.errors(), self.stage) {
            (errors, Some(stage)) if errors.is_empty() => {
                compile::glsl(&self.preprocessed, stage, &self.options.defines, self.target)
            }
            (errors, _) => Err(errors),
        }
    }
}

/// Whether a file compiles on its own: it starts with `#version` and, unless its name gives a stage, has a `main`.
pub(crate) fn is_shader(kind: Kind, source: &Source) -> bool {
    let code = || words::glsl_with_comments(source).filter(Word::is_code).map(|word| word.text);
    let has_version = code().take(2).eq(["#", "version"]);
    has_version
        && (matches!(kind, Kind::Stage(_))
            || kind == Kind::Glsl && code().any(|text| matches!(text, "main" | "shader_stage")))
}

pub(super) fn examine(
    setting: &Setting,
    job: &Job,
    reader: &Arc<Reader>,
    source: &Source,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    if job.role == Role::Whole && !is_shader(job.kind, source) {
        outcome.is_header = true;
        return Ok(());
    }
    let build = match job.role {
        Role::Whole => GlslBuild::of_shader(setting.config, job, reader),
        _ => GlslBuild::new(setting.config, job, reader, None),
    };
    let scan = ShaderScan::new(&build.preprocessed);
    check_tokens(setting, job, &build, &scan, &mut outcome.report);
    let uses = scan.uses(&setting.shared);
    (outcome.uses, outcome.constants) = (uses.places, uses.names);
    for source in reader.sources() {
        outcome.waivers.extend(waiver::collect(
            &source,
            || words::glsl_with_comments(&source).collect(),
            &mut outcome.report,
        ));
    }
    if job.role == Role::Header {
        let message =
            "it does not start with `#version`, and no shader includes it; if it is not GLSL, list it under `exclude`";
        return if let Kind::Stage(_) = job.kind { Err(vec![Error::in_file(&job.file, message)]) } else { Ok(()) };
    }

    let errors = build.errors();
    outcome.is_incomplete = !errors.is_empty();
    if setting.depth == Depth::Sources {
        return if errors.is_empty() { Ok(()) } else { Err(errors) };
    }
    let words =
        build.compile().map_err(|errors| errors.into_iter().map(|error| blame(job, error)).collect::<Vec<_>>())?;
    let subject = Subject {
        file: &job.file,
        words: &words,
        source: Some(&Rebuild { build: &build, contract: setting.contract }),
        declarations: &|name| scan.declaration(name),
        constants: &own_constants(setting.contract, outcome),
    };
    setting.check_module(&subject, outcome)?;
    outcome.words = (setting.depth == Depth::KeepModules).then_some(words);
    Ok(())
}

fn is_shared(contract: &Contract, file: &Path) -> bool {
    contract.files.iter().any(|shared| shared == file)
}

fn check_tokens(setting: &Setting, job: &Job, build: &GlslBuild, scan: &ShaderScan, report: &mut Report) {
    let (mut declared, diagnostics) = Contract::parse(&build.preprocessed, &build.options);
    // The contract's own are judged once, with the contract.
    declared.assertions.retain(|assertion| !is_shared(setting.contract, assertion.location.file()));
    assertion::check(&declared, report);
    if job.role == Role::Whole {
        let own: Vec<_> =
            diagnostics.iter().filter(|diagnostic| !is_shared(setting.contract, &diagnostic.file)).cloned().collect();
        assertion::check_diagnostics(&own, report);
    }
    undefined::check_diagnostics(&diagnostics, report);
    undefined::check_shader(scan, &declared, &setting.shared, report);
    let before = report.findings.len();
    redeclared::check(&scan.namesakes(&setting.shared), job.kind, setting.contract, &setting.shared, report);
    if job.role == Role::Whole && report.findings.len() == before {
        redeclared::check_values(&declared, job, setting.contract, &setting.shared, report);
    }
}

/// Names the variant in an error that the plain build may not have.
fn blame(job: &Job, error: Error) -> Error {
    let suffix = job.variant.as_ref().map(|_| format!(" (in {})", job.name())).unwrap_or_default();
    Error { message: error.message + &suffix, ..error }
}

/// The shared constants that a shader uses outside the files of the contract.
fn own_constants(contract: &Contract, outcome: &Outcome) -> BTreeSet<String> {
    let own = outcome.uses.0.iter().filter(|(file, _)| !is_shared(contract, Path::new(file)));
    own.flat_map(|(_, constants)| constants.keys().cloned()).collect()
}

struct Rebuild<'a> {
    build: &'a GlslBuild,
    contract: &'a Contract,
}

impl Recompile for Rebuild<'_> {
    fn with_constants(&self, overrides: &[(&str, String)]) -> Result<Vec<u32>, Error> {
        let mut edits: Vec<_> =
            overrides.iter().filter_map(|(name, value)| Some((self.contract.constant(name)?, value))).collect();
        edits.sort_by_key(|(constant, _)| std::cmp::Reverse(constant.initializer.span.start));
        let mut texts: HashMap<&str, String> = HashMap::new();
        for (constant, value) in edits {
            let old = &constant.initializer;
            // The lines keep their numbers, by which the two modules are compared.
            let line_end = if constant.kind == ConstantKind::Define { "\\\n" } else { "\n" };
            let new = line_end.repeat(old.text().matches('\n').count()) + " " + value;
            texts
                .entry(name_of(&old.source))
                .or_insert_with(|| old.source.text().to_owned())
                .replace_range(old.span.clone(), &new);
        }
        let edited =
            texts.into_iter().map(|(name, text)| (PathBuf::from(name), Arc::new(Source::new(name, text)))).collect();
        let GlslBuild { file, stage, target, options, .. } = self.build;
        let mut options =
            Options { files: Arc::new(Edited { files: Arc::clone(&options.files), edited }), ..options.clone() };
        // A macro of the configuration would keep the header's default from taking effect.
        options.defines.retain(|(name, _)| overrides.iter().all(|(changed, _)| changed != name));
        let compiled = GlslBuild::with_options(file.clone(), *stage, *target, options).compile();
        compiled
            .map_err(|errors| errors.into_iter().next().unwrap_or_else(|| Error::in_file(file, "it does not compile")))
    }
}

struct Edited {
    files: Arc<dyn Files>,
    edited: HashMap<PathBuf, Arc<Source>>,
}

impl Files for Edited {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.edited.get(&self.identity(path)).map_or_else(|| self.files.read(path), |source| Ok(Arc::clone(source)))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }
}
