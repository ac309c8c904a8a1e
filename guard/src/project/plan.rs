//! Decides which jobs a check has, and reports the paths of the configuration that give none.

use shaderpact_contract::Contract;

use super::walk::{Listing, find_files};
use super::{Job, Project, Role, external, variants};
use crate::config::Listed;
use crate::paths::is_within;
use crate::project::tree::Tree;
use crate::read::Kind;
use crate::rules::vacuous;
use crate::{Error, Report};

pub(super) fn plan(project: &Project, tree: &Tree, contract: &Contract, report: &mut Report) -> Vec<Job> {
    let config = &project.config;
    let mut listing = list(project, tree, report);
    // A contract header in a host folder is still the contract, and not a host file that copies it.
    let shared = contract.files.iter().map(|file| file.to_string_lossy());
    listing.extend(shared.map(|file| (file.to_string(), Kind::of_contract(&file))));
    if let Some(only) = &project.only {
        listing = narrow(project, listing, only, tree, report);
    }
    external::correct_kinds(config, tree, &mut listing);
    if project.only.is_none() {
        variants::check_sources(config, &listing, report);
    }
    let mut jobs: Vec<Job> =
        listing.iter().flat_map(|(file, &kind)| variants::jobs(config, file, kind, report)).collect();
    for file in config.portable.iter().filter(|file| project.only.is_none() || listing.contains_key(&file.path)) {
        if tree.exists(&file.path) {
            jobs.push(Job { role: Role::Portable, ..Job::whole(&file.path, Kind::Glsl) });
        } else {
            vacuous::unmatched(file, "header", false, report);
        }
    }
    jobs
}

/// Every file that the configuration covers.
fn list(project: &Project, tree: &Tree, report: &mut Report) -> Listing {
    let config = &project.config;
    let mut listing = Listing::new();
    external::list_commands(config, tree, &mut listing, report);
    for folder in &config.shaders {
        let found = find_files(config, tree, &folder.path, Kind::of_shader, report);
        if found.is_empty() && !listing.keys().any(|file| is_within(file, &folder.path)) {
            unmatched(folder, tree, report);
        }
        listing.extend(found);
    }
    for folder in &config.host {
        let found = find_files(config, tree, &folder.path, Kind::of_host, report);
        if found.is_empty() {
            vacuous::unmatched(folder, "Rust or C++ file", tree.exists(&folder.path), report);
        }
        listing.extend(found);
    }
    for folder in config.include.iter().filter(|folder| !tree.root.path(&folder.path).is_dir()) {
        vacuous::unmatched(folder, "header", tree.exists(&folder.path), report);
    }
    // A file that is named on its own is checked wherever it lies.
    let stages = config.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
    let modules = config.modules.iter().flat_map(|module| [&module.file, &module.source]);
    for named in stages.chain(modules) {
        if let Some(kind) = Kind::of_shader(&named.path).filter(|_| tree.exists(&named.path)) {
            listing.insert(named.path.clone(), kind);
        }
    }
    listing.extend(variants::sources(config, tree));
    listing
}

/// The files under the `only` paths, and the other stages of each pipeline that has a stage there.
fn narrow(project: &Project, all: Listing, only: &[Listed], tree: &Tree, report: &mut Report) -> Listing {
    let mut chosen = Listing::new();
    for path in only {
        let mut found = find_files(&project.config, tree, &path.path, Kind::of_shader, report);
        found.extend(
            all.iter().filter(|(file, _)| is_within(file, &path.path)).map(|(file, &kind)| (file.clone(), kind)),
        );
        if found.is_empty() {
            unmatched(path, tree, report);
        }
        chosen.extend(found);
    }
    let mut partners = Listing::new();
    for pipeline in &project.config.pipelines {
        let file_of = |stage: &Listed| {
            all.get_key_value(&stage.path).or_else(|| all.get_key_value(stage.path.rsplit_once('#')?.0))
        };
        let stages: Listing =
            pipeline.stages.iter().filter_map(file_of).map(|(file, &kind)| (file.clone(), kind)).collect();
        if stages.keys().any(|file| chosen.contains_key(file)) {
            partners.extend(stages);
        }
    }
    chosen.into_iter().chain(partners).collect()
}

/// A path of the configuration that matches nothing is a finding; an argument that cannot be read is an error.
fn unmatched(listed: &Listed, tree: &Tree, report: &mut Report) {
    let is_argument = listed.location.line.is_none();
    match tree.root.path(&listed.path).metadata() {
        Err(error) if is_argument => report.errors.push(Error::unreadable(&listed.path, &error)),
        Ok(found) if is_argument && !found.is_dir() => {
            report.errors.push(Error::in_file(&listed.path, "its extension is not that of a shader or a module"));
        }
        _ => vacuous::unmatched(listed, "shader, header or module", tree.exists(&listed.path), report),
    }
}
