//! Links WGSL and WESL files as the configuration says.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::wgsl::{Catalog, Fault, Keep, Linked, Linker};
use shaderpact_contract::{Contract, Diagnostic, Options, Source};

use super::tree::{Digest, Reader, Tree};
use super::walk::find_files;
use super::{Job, TrialBuild, build_options};
use crate::config::Target;
use crate::interface::{Override, Wgsl};
use crate::paths::split;
use crate::read::{Compilation, Kind, wgsl};
use crate::{Config, Error, Report};

/// The files that imports may lead to: the WGSL and WESL files of the contract, and those under `shaders` and
/// `include`. If `shaders` names a single file, its whole folder counts.
fn catalog<'a>(config: &Config, tree: &'a Tree) -> &'a Arc<Catalog> {
    tree.wgsl_catalog.get_or_init(|| {
        let mut catalog = Catalog::default();
        let folders = config.shaders.iter().map(|listed| match Kind::of_contract(&listed.path).has_imports() {
            true => split(&listed.path).0,
            false => &listed.path,
        });
        let others = config.contract.iter().chain(&config.include).map(|listed| &*listed.path);
        for path in BTreeSet::from_iter(folders.chain(others)) {
            // Whatever cannot be read is reported by its own job, or by the import that needs it.
            let found = find_files(config, tree, path, Kind::of_shader, &mut Report::default());
            let files = found.iter().filter(|(_, kind)| kind.has_imports());
            files.filter_map(|(file, _)| tree.source(file).ok()).for_each(|source| catalog.add(&source));
        }
        Arc::new(catalog)
    })
}

/// A digest of the catalog, which decides where the imports of the jobs lead.
pub(super) fn fingerprint(config: &Config, tree: &Tree, jobs: &[Job]) -> Option<Digest> {
    let has_imports = jobs.iter().any(|job| job.kind.has_imports() || job.kind.is_prebuilt());
    has_imports.then(|| Digest::of(format!("{:?}", catalog(config, tree)).as_bytes()))
}

pub(super) fn contract(
    config: &Config,
    tree: &Tree,
    paths: &[&Path],
    options: &Options,
) -> (Contract, Vec<Diagnostic>) {
    catalog(config, tree).contract(paths, options)
}

/// One build of a file.
pub(super) struct Build {
    pub source: Arc<Source>,
    options: Options,
    prelude: Vec<Arc<Source>>,
    catalog: Arc<Catalog>,
    target: Target,
}

impl Build {
    pub fn new(config: &Config, job: &Job, reader: &Arc<Reader>) -> Result<Self, Vec<Error>> {
        let shared = config.contract.iter().filter(|file| Kind::of_contract(&file.path).has_imports());
        Ok(Self {
            source: reader.source(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?,
            options: build_options(config, job, reader),
            prelude: shared.filter_map(|file| reader.source(&file.path).ok()).collect(),
            catalog: Arc::clone(catalog(config, reader.tree())),
            target: config.target_of(&job.file, job.variant.as_deref()),
        })
    }

    /// Links the file with its imports. `values` overrides the initialisers of some constants.
    pub fn link(&self, keep: Keep, values: &[(&str, String)]) -> Result<Linked, Fault> {
        let linker = Linker { options: &self.options, catalog: &self.catalog, prelude: &self.prelude };
        linker.link(&[Arc::clone(&self.source)], keep, values)
    }

    /// What goes into its module. For a file without entry points, that is only the resources.
    pub fn keep(&self) -> Keep {
        if wgsl::has_entry_point(&self.source) { Keep::Shader } else { Keep::Resources }
    }

    pub fn compile(&self, linked: &Linked, with_lines: bool) -> Result<Vec<u32>, Fault> {
        wgsl::compile(linked, self.target, with_lines)
    }
}

pub(super) fn errors(fault: Fault) -> Vec<Error> {
    vec![Error::from(&fault.diagnostic)]
}

/// The module of a job's file.
pub(super) fn compile(config: &Config, job: &Job, reader: &Arc<Reader>) -> Compilation {
    let build = Build::new(config, job, reader)?;
    build.link(build.keep(), &[]).and_then(|linked| build.compile(&linked, false)).map_err(errors)
}

/// A job's file as a WebGPU host compiles it.
pub(super) fn program(config: &Config, job: &Job, reader: &Arc<Reader>) -> Result<Wgsl, Vec<Error>> {
    let build = Build::new(config, job, reader)?;
    let overrides = build.link(Keep::Shader, &[]).map_err(errors)?.overrides.into_iter().map(|own| Override {
        name: own.location.text().to_owned(),
        key: own.key,
        id: own.id,
        has_default: own.has_default,
    });
    Ok(Wgsl { text: build.link(Keep::Program, &[]).map_err(errors)?.text, overrides: overrides.collect() })
}

/// Compiles a job's file with some more flags set.
pub(crate) fn trial_build(config: &Config, job: &Job, tree: &Arc<Tree>, flags: &BTreeSet<String>) -> TrialBuild {
    let failure = |suspects| TrialBuild { suspects: Some(suspects), ..TrialBuild::default() };
    let Ok(mut build) = Build::new(config, job, &Reader::new(tree)) else { return failure(Vec::new()) };
    build.options.defines.extend(flags.iter().map(|flag| (flag.clone(), "1".to_owned())));
    match build.link(build.keep(), &[]).and_then(|linked| build.compile(&linked, false).map(|_| linked)) {
        Ok(linked) => {
            let dead = linked.left_out_interface().map(|(offset, flags)| (offset, flags.to_vec()));
            TrialBuild { suspects: None, dead: dead.collect() }
        }
        Err(fault) => failure(Vec::from_iter(fault.flags)),
    }
}

/// The text that goes into a job's module, if some of it comes from other files.
pub(super) fn linked_text(config: &Config, job: &Job, reader: &Arc<Reader>) -> Option<String> {
    let linked = Build::new(config, job, reader).ok()?.link(Keep::Shader, &[]).ok()?;
    (linked.sources.len() > 1).then_some(linked.text)
}
