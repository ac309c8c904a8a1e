//! Makes one report of a survey: merges the jobs' findings, applies waivers, and asks whether anything was checked.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::locked::compare_with_lock;
use super::{Depth, Project, Role, Survey, accepted, skipped, stages, variants};
use crate::read::uses::Uses;
use crate::rules::vacuous;
use crate::{Report, Rule, waiver};

pub(crate) fn judge(project: &Project, survey: &Survey) -> Report {
    let uses = survey.uses();
    let mut report = Report::default();
    let lock = compare_with_lock(project, survey, &uses, &mut report);
    report = conclude(project, survey, &uses, report);
    if let Some(lock) = lock {
        accepted::check(project, survey, &lock, &mut report);
        report.tidy();
    }
    report
}

/// The report of a survey, given what its comparison with the lock has found.
pub(super) fn conclude(project: &Project, survey: &Survey, uses: &Uses, locked: Report) -> Report {
    let mut report = survey.report.clone();
    report.merge(&variants::merged(&survey.done));
    let others = survey.done.iter().filter(|(job, _)| !job.kind.is_shader_source());
    report.checked.sources = survey.files().len().saturating_sub(others.count());
    report.merge(&locked);
    report.checked.locked_uses = locked.checked.locked_uses;
    check_module_sources(project, survey, &mut report);
    excuse_links(survey, &mut report);
    super::hints::add_spellings(&project.config, &mut report);
    report.tidy();

    let written: BTreeSet<_> = survey.done.iter().flat_map(|(_, outcome)| &outcome.waivers).collect();
    let unused = waiver::apply(written.into_iter().chain(&project.config.waivers), &mut report);
    // Only a check of everything shows that something matches nothing.
    if project.only.is_none() && survey.depth != Depth::Sources && report.errors.is_empty() && survey.is_whole {
        let uncompiled = survey.done.iter().filter(|(_, outcome)| outcome.uncompiled.is_some());
        let unread: BTreeSet<&str> =
            uncompiled.flat_map(|(_, outcome)| outcome.inputs.keys()).map(|file| &**file).collect();
        let is_checked =
            |file: &str| (project.replaced_host.is_none() || survey.tree.exists(file)) && !unread.contains(file);
        unused
            .into_iter()
            .filter(|waiver| is_checked(&waiver.file))
            .for_each(|waiver| vacuous::unused_waiver(waiver, &mut report));
        check_something_was_checked(project, survey, uses, &mut report);
    }
    list_unchecked(project, survey, &mut report);
    if project.only.is_none() && survey.depth != Depth::Sources {
        skipped::list(&project.config, survey, &mut report);
    }
    report.tidy();
    report
}

fn check_module_sources(project: &Project, survey: &Survey, report: &mut Report) {
    if project.only.is_some() || !report.errors.is_empty() {
        return;
    }
    let has_source: HashMap<&str, bool> =
        survey.prebuilt().map(|module| (module.file, module.source.is_some())).collect();
    for listed in &project.config.modules {
        match has_source.get(&*listed.file.path) {
            None => vacuous::no_such_shader(&listed.file, report),
            Some(false) => vacuous::no_such_shader(&listed.source, report),
            Some(true) => {}
        }
    }
}

fn check_something_was_checked(project: &Project, survey: &Survey, uses: &Uses, report: &mut Report) {
    let config = &project.config;
    let contract = &survey.contract;
    let checked = report.checked;
    let is_used = uses.0.keys().any(|file| !survey.contract_inputs.contains_key(file));
    let why = if checked.modules == 0 && (checked.host_files == 0 || !config.shaders.is_empty()) {
        "there is no shader and no module"
    } else if config.shaders.is_empty() && checked.modules > 0 {
        "`shaders` is empty, so no folder is swept"
    } else if config.contract.is_empty() {
        // Each block that nothing was compared with is unverified already.
        return;
    } else if contract.is_empty() {
        "the contract declares no constant, struct, block or descriptor"
    } else if checked.blocks + checked.structs + checked.descriptors + checked.copied_constants == 0
        && !is_used
        && config.lock_name().is_some()
    {
        "no file uses anything that the contract declares"
    } else {
        return;
    };
    if report.findings.iter().all(|finding| finding.rule == Rule::DeviceLimit) && checked.waived == 0 {
        vacuous::nothing_checked(config, why, report);
    }
}

fn list_unchecked(project: &Project, survey: &Survey, report: &mut Report) {
    let sources: HashMap<&str, &str> =
        survey.prebuilt().filter_map(|module| Some((module.file, &*module.source?.file))).collect();
    let built: BTreeSet<&str> = sources.values().copied().collect();
    stages::list_unfed(&project.config, &survey.done, |module| sources.get(module).copied(), report);
    if project.config.lock_name().is_some() && report.errors.is_empty() {
        for module in survey.prebuilt().filter(|module| module.source.is_none()) {
            report.add_unverified(
                module.file,
                "its source is unknown, so `stale` cannot fail; name it in a `[[module]]`",
            );
        }
    }
    for (job, outcome) in survey.done.iter().filter(|(job, _)| !built.contains(&*job.file)) {
        outcome.uncompiled.iter().for_each(|why| report.add_unverified(&job.file, why));
    }
    let headers = survey.done.iter().filter(|(job, _)| job.role == Role::Header);
    for (job, _) in headers.filter(|(job, _)| !survey.contract_inputs.contains_key(&job.file)) {
        let why = match job.kind {
            kind if kind.needs_other_compiler() && !built.contains(&*job.file) => {
                "no shader includes it, and it has no entry point whose stage is plain; mark one with `[shader(\"…\")]`"
            }
            kind if kind.may_be_header() => {
                "no shader that was checked includes it, so it was read for shared names only"
            }
            _ => continue,
        };
        report.add_unverified(&job.file, why);
    }
}

/// A link to a file of the contract is that file, not a copy of it.
fn excuse_links(survey: &Survey, report: &mut Report) {
    let real = |name: &str| survey.tree.root.path(name).canonicalize().ok();
    let shared: BTreeSet<PathBuf> = survey.contract_inputs.keys().filter_map(|file| real(file)).collect();
    let is_link = |file: &str| {
        !survey.contract_inputs.contains_key(file) && real(file).is_some_and(|path| shared.contains(&path))
    };
    report.findings.retain(|finding| finding.rule != Rule::Redeclared || !is_link(&finding.location.file));
}
