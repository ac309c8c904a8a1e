//! Links WGSL and WESL files as the configuration says.

use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::wgsl::{Catalog, Keep, Linked, Linker};
use shaderpact_contract::{Contract, Diagnostic, Options};

use super::sweep::sweep;
use super::tree::{Digest, Reader, Tree};
use super::{Job, options};
use crate::read::{Compilation, Kind, wgsl};
use crate::{Config, Error, Report};

/// The WGSL and WESL files of the contract, and those under `shaders` and `include`.
fn catalog<'a>(config: &Config, tree: &'a Tree) -> &'a Catalog {
    tree.wgsl_catalog.get_or_init(|| {
        let mut catalog = Catalog::default();
        for listed in config.contract.iter().chain(&config.shaders).chain(&config.include) {
            // Whatever cannot be read is reported by its own job, or by the import that needs it.
            let found = sweep(config, tree, &listed.path, Kind::of_shader, &mut Report::default());
            let files = found.iter().filter(|(_, kind)| kind.has_imports());
            files.filter_map(|(file, _)| tree.source(file).ok()).for_each(|source| catalog.add(&source));
        }
        catalog
    })
}

/// Stands for what decides where the imports of some jobs lead, beside the files that each reads.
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

/// Links a job's file with the defines of its variant. `values` gives other initialisers for some constants.
pub(super) fn link(
    config: &Config,
    job: &Job,
    reader: &Arc<Reader>,
    keep: Keep,
    values: &[(&str, String)],
) -> Result<Linked, Vec<Error>> {
    let source = reader.source(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?;
    let shared = config.contract.iter().filter(|file| Kind::of_shader(&file.path).is_some_and(Kind::has_imports));
    let linker = Linker {
        options: &options(config, reader, config.defines_of(&job.file, job.variant.as_deref())),
        catalog: catalog(config, reader.tree()),
        prelude: &shared.filter_map(|file| reader.source(&file.path).ok()).collect::<Vec<_>>(),
    };
    linker.link(&[source], keep, values).map_err(|fault| vec![Error::from(&fault)])
}

/// The module of a job's file. That of a file without entry points has only its resources.
pub(super) fn compile(config: &Config, job: &Job, reader: &Arc<Reader>) -> Compilation {
    let is_shader = reader.source(&job.file).is_ok_and(|source| job.kind.compiles_alone(&source));
    let linked = link(config, job, reader, if is_shader { Keep::Shader } else { Keep::Resources }, &[])?;
    wgsl::compile(&linked, config.target, false)
}

/// The text that goes into a job's module, if some of it comes from other files.
pub(super) fn linked_text(config: &Config, job: &Job, reader: &Arc<Reader>) -> Option<String> {
    let linked = link(config, job, reader, Keep::Shader, &[]).ok()?;
    (linked.sources.len() > 1).then_some(linked.text)
}
