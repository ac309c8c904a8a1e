//! Stubs that replace the WGSL linker in a guard that was built without the feature `wgsl`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::{Contract, Diagnostic, Options};

use super::tree::{Digest, Reader, Tree};
use super::{Job, TrialBuild};
use crate::interface::Wgsl;
use crate::read::{Compilation, missing_feature};
use crate::{Config, Error};

pub(super) fn fingerprint(_: &Config, _: &Tree, _: &[Job]) -> Option<Digest> {
    None
}

/// The contract crate names the missing feature.
pub(super) fn contract(_: &Config, _: &Tree, paths: &[&Path], options: &Options) -> (Contract, Vec<Diagnostic>) {
    Contract::load(paths, options)
}

pub(super) fn compile(_: &Config, job: &Job, reader: &Arc<Reader>) -> Compilation {
    missing_feature(&*reader.source(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?, "wgsl")
}

pub(super) fn program(config: &Config, job: &Job, reader: &Arc<Reader>) -> Result<Wgsl, Vec<Error>> {
    compile(config, job, reader).map(|_| Wgsl::default())
}

pub(crate) fn trial_build(_: &Config, _: &Job, _: &Arc<Tree>, _: &BTreeSet<String>) -> TrialBuild {
    TrialBuild { suspects: Some(Vec::new()), ..TrialBuild::default() }
}

pub(super) fn linked_text(_: &Config, _: &Job, _: &Arc<Reader>) -> Option<String> {
    None
}
