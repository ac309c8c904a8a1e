//! Reads one shader or module as the configuration says, outside a check.

use std::collections::BTreeMap;
use std::sync::Arc;

use shaderpact_contract::Options;

use super::sweep::sweep;
use super::tree::{Reader, Tree};
use super::{Job, options, wgsl};
use crate::read::Kind;
use crate::read::glsl::GlslBuild;
use crate::read::spirv::Module;
use crate::{Config, Error, Report};

/// What came of compiling a WGSL or WESL file under some flags.
#[derive(Default)]
pub(crate) struct Attempt {
    /// If it does not compile, the flags that may help.
    pub suspects: Option<Vec<String>>,
    /// The offset of each entry point and binding that is left out, with the flags that decide it.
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

/// The files that `shaders` names, and the modules and whole shaders in the folders that it names, in that order.
pub(crate) fn shader_files(config: &Config, tree: &Tree, report: &mut Report) -> Vec<(String, Kind)> {
    let mut files = Vec::new();
    for path in config.shaders.iter().map(|listed| &listed.path) {
        if tree.root.path(path).is_dir() {
            let is_header = |file: &str, kind: Kind| tree.source(file).is_ok_and(|text| !kind.compiles_alone(&text));
            let found = sweep(config, tree, path, Kind::of_shader, report).into_iter();
            files.extend(found.filter(|(file, kind)| kind.is_prebuilt() || !is_header(file, *kind)));
        } else {
            // The reader knows a module by its first word.
            files.push((path.clone(), Kind::of_shader(path).unwrap_or(Kind::Spirv)));
        }
    }
    files
}

/// The module that a file holds or compiles to.
pub(crate) fn module(config: &Config, tree: &Arc<Tree>, file: &str, kind: Kind) -> Result<Module, Vec<Error>> {
    let unreadable = |error| vec![Error::unreadable(file, &error)];
    let module = match kind {
        Kind::Spirv => Module::parse(&tree.bytes(file).map_err(unreadable)?),
        Kind::Wgsl => Module::from_words(wgsl::compile(config, &Job::whole(file, kind), &Reader::new(tree))?),
        _ if !kind.compiles_alone(&*tree.source(file).map_err(unreadable)?) => {
            let message = "it is not a whole GLSL shader; name one that includes it, or its module";
            return Err(vec![Error::in_file(file, message)]);
        }
        _ => Module::from_words(glsl_build(config, &Job::whole(file, kind), &Reader::new(tree)).compile()?),
    };
    module.map_err(|error| vec![Error::in_file(file, error)])
}
