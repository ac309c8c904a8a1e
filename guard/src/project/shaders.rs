//! Reads one shader or module as the configuration says, outside a check.

use std::collections::BTreeMap;
use std::sync::Arc;

use shaderpact_contract::Options;

use super::tree::{Reader, Tree};
use super::walk::find_files;
use super::{Job, external, options, wgsl};
use crate::read::external::command::{self, CommandOutput};
use crate::read::external::{Compiler, ExternalBuild, Language, Unavailable};
use crate::read::glsl::GlslBuild;
use crate::read::spirv::Module;
use crate::read::{Compilation, Kind};
use crate::{Config, Error, Report};

/// The result of compiling a WGSL or WESL file with some flags set.
#[derive(Default)]
pub(crate) struct TrialBuild {
    /// If it does not compile, the flags that may help.
    pub suspects: Option<Vec<String>>,
    /// The offset of each entry point and binding that the build leaves out, with the flags that decide that.
    pub dead: BTreeMap<usize, Vec<String>>,
}

/// Preprocesses a job's GLSL shader with the macros of its variant.
pub(crate) fn glsl_build(config: &Config, job: &Job, reader: &Arc<Reader>) -> GlslBuild {
    let target = config.target_of(&job.file, job.variant.as_deref());
    GlslBuild::of_shader(&job.file, job.kind.stage(), target, &build_options(config, job, reader))
}

/// What the preprocessor needs for one build of a source.
pub(crate) fn build_options(config: &Config, job: &Job, reader: &Arc<Reader>) -> Options {
    let variant = job.variant.as_deref();
    let include_dirs = config.include_of(&job.file, variant).into_iter().map(Into::into).collect();
    Options { include_dirs, ..options(config, reader, config.defines_of(&job.file, variant)) }
}

/// Preprocesses a job's Slang or HLSL with the macros of its variant, and finds its compiler.
pub(crate) fn external_build(
    config: &Config,
    job: &Job,
    language: Language,
    reader: &Arc<Reader>,
) -> (ExternalBuild, Result<Compiler, Unavailable>) {
    let variant = config.variants.get(&job.file, job.variant.as_deref());
    let logged = variant.map(|variant| &variant.settings.layout_flags[..]).unwrap_or_default();
    let compiler = Compiler::find(config, language).map(|compiler| compiler.with_logged_flags(logged));
    let options = build_options(config, job, reader);
    (ExternalBuild::new(&job.file, compiler.as_ref().ok(), options), compiler)
}

/// Runs the `[[command]]` that takes a job's file.
pub(super) fn run_command(config: &Config, job: &Job, reader: &Arc<Reader>) -> Result<CommandOutput, Vec<Error>> {
    let command = config.compilers.command_for(&job.file);
    let command = command.ok_or_else(|| vec![Error::in_file(&job.file, "no `[[command]]` takes it")])?;
    let options = build_options(config, job, reader);
    command::run(command, &config.root, &job.file, &options)
}

/// Whether a file gives a module on its own.
pub(crate) fn gives_module(config: &Config, tree: &Arc<Tree>, file: &str, kind: Kind) -> bool {
    match kind.language() {
        Some(language) => external_build(config, &Job::whole(file, kind), language, &Reader::new(tree)).0.is_shader(),
        None if kind.is_prebuilt() || kind.needs_other_compiler() => true,
        // A file that cannot be read counts as a shader, so that its error is reported.
        None => tree.source(file).map_or(true, |text| kind.compiles_alone(&text)),
    }
}

/// The files that `shaders` names, and the modules and whole shaders in the folders that it names, in that order.
pub(crate) fn shader_files(config: &Config, tree: &Arc<Tree>, report: &mut Report) -> Vec<(String, Kind)> {
    let mut files = Vec::new();
    for path in config.shaders.iter().map(|listed| &listed.path) {
        if tree.root.path(path).is_dir() {
            let mut found = find_files(config, tree, path, Kind::of_shader, report);
            external::correct_kinds(config, tree, &mut found);
            files.extend(found.into_iter().filter(|(file, kind)| gives_module(config, tree, file, *kind)));
        } else {
            // A file of an unknown extension may be a module, which the reader recognises by its magic number.
            let kind = Kind::of_shader(path).unwrap_or(Kind::Spirv);
            files.push((path.clone(), external::corrected_kind(config, tree, path, kind)));
        }
    }
    files
}

/// The module that a file holds or compiles to.
pub(crate) fn module(config: &Config, tree: &Arc<Tree>, file: &str, kind: Kind) -> Result<Module, Vec<Error>> {
    let unreadable = |error| vec![Error::unreadable(file, &error)];
    let job = Job::whole(file, kind);
    let module = match kind {
        Kind::Spirv => Module::parse(&tree.bytes(file).map_err(unreadable)?),
        Kind::Wgsl => Module::from_words(wgsl::compile(config, &job, &Reader::new(tree))?),
        Kind::Command => Module::from_words(run_command(config, &job, &Reader::new(tree))?.words),
        Kind::Slang => Module::from_words(compile_external(config, tree, &job, Language::Slang)?),
        Kind::Hlsl(_) => Module::from_words(compile_external(config, tree, &job, Language::Hlsl)?),
        _ if !kind.compiles_alone(&*tree.source(file).map_err(unreadable)?) => {
            let message = "it is not a whole GLSL shader; name one that includes it, or its module";
            return Err(vec![Error::in_file(file, message)]);
        }
        _ => Module::from_words(glsl_build(config, &job, &Reader::new(tree)).compile()?),
    };
    module.map_err(|error| vec![Error::in_file(file, error)])
}

/// The modules of the further stages of a GLSL file that holds several, each with the name of its build.
pub(crate) fn further_modules(
    config: &Config,
    tree: &Arc<Tree>,
    file: &str,
    kind: Kind,
) -> Result<Vec<(String, Module)>, Vec<Error>> {
    if !kind.is_preprocessed() || kind.stage().is_some() {
        return Ok(Vec::new());
    }
    let first = Job::whole(file, kind);
    let stages = glsl_build(config, &first, &Reader::new(tree)).further_stages();
    let further = |stage| Ok((first.further_stage(stage).name(), module(config, tree, file, Kind::Stage(stage))?));
    stages.into_iter().map(further).collect()
}

fn compile_external(config: &Config, tree: &Arc<Tree>, job: &Job, language: Language) -> Compilation {
    tree.source(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?;
    let fault = |message: &str| vec![Error::in_file(&job.file, message)];
    let (build, compiler) = external_build(config, job, language, &Reader::new(tree));
    if !build.is_shader() {
        return Err(fault("it has no entry point; name a shader that includes it, or its module"));
    }
    build.compile(&compiler.map_err(|why| fault(why.message()))?, None)
}
