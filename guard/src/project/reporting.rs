//! Makes one report of an analysis: merges the jobs' findings, applies waivers, and asks whether anything was checked.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::locked::compare_with_lock;
use super::{Analysis, Depth, Project, Role, accepted, skipped, unlisted_stages, variants};
use crate::read::uses::Uses;
use crate::rules::vacuous;
use crate::{Report, Rule, waiver};

pub(crate) fn make_report(project: &Project, analysis: &Analysis) -> Report {
    let uses = analysis.uses();
    let mut report = Report::default();
    let lock = compare_with_lock(project, analysis, &uses, &mut report);
    report = merge_reports(project, analysis, &uses, report);
    if let Some(lock) = lock {
        accepted::check(project, analysis, &lock, &mut report);
        report.tidy();
    }
    report
}

/// Merges the findings of the jobs with `locked`, which is what the comparison with the lock has found.
pub(super) fn merge_reports(project: &Project, analysis: &Analysis, uses: &Uses, locked: Report) -> Report {
    let mut report = analysis.report.clone();
    report.merge(&variants::merged(&analysis.outcomes));
    let others = analysis.outcomes.iter().filter(|(job, _)| !job.kind.is_shader_source());
    report.checked.sources = analysis.files().len().saturating_sub(others.count());
    report.merge(&locked);
    report.checked.locked_uses = locked.checked.locked_uses;
    check_module_sources(project, analysis, &mut report);
    drop_findings_in_links(analysis, &mut report);
    super::hints::add_spellings(&project.config, &mut report);
    report.tidy();

    let in_sources: BTreeSet<_> = analysis.outcomes.iter().flat_map(|(_, outcome)| &outcome.waivers).collect();
    let unused = waiver::apply(in_sources.into_iter().chain(&project.config.waivers), &mut report);
    // Only a complete check can show that a waiver or the contract matches nothing.
    if project.only.is_none()
        && analysis.depth != Depth::Sources
        && report.errors.is_empty()
        && analysis.has_whole_contract
    {
        let uncompiled = analysis.outcomes.iter().filter(|(_, outcome)| outcome.uncompiled.is_some());
        let unread: BTreeSet<&str> =
            uncompiled.flat_map(|(_, outcome)| outcome.inputs.keys()).map(|file| &**file).collect();
        let is_checked =
            |file: &str| (project.replaced_host.is_none() || analysis.tree.exists(file)) && !unread.contains(file);
        for waiver in unused.into_iter().filter(|waiver| is_checked(&waiver.file)) {
            vacuous::unused_waiver(waiver, &mut report);
        }
        check_something_was_checked(project, analysis, uses, &mut report);
    }
    list_unchecked(project, analysis, &mut report);
    if project.only.is_none() && analysis.depth != Depth::Sources {
        skipped::list(&project.config, analysis, &mut report);
    }
    report.tidy();
    report
}

/// Reports each `[[module]]` whose file or source is not among those that were checked.
fn check_module_sources(project: &Project, analysis: &Analysis, report: &mut Report) {
    if project.only.is_some() || !report.errors.is_empty() {
        return;
    }
    let has_source: HashMap<&str, bool> =
        analysis.prebuilt().map(|module| (module.file, module.source.is_some())).collect();
    for listed in &project.config.modules {
        match has_source.get(&*listed.file.path) {
            None => vacuous::no_such_shader(&listed.file, report),
            Some(false) => vacuous::no_such_shader(&listed.source, report),
            Some(true) => {}
        }
    }
}

fn check_something_was_checked(project: &Project, analysis: &Analysis, uses: &Uses, report: &mut Report) {
    let config = &project.config;
    let contract = &analysis.contract;
    let checked = report.checked;
    let is_used = uses.0.keys().any(|file| !analysis.contract_inputs.contains_key(file));
    let comparisons = checked.blocks + checked.structs + checked.descriptors + checked.copied_constants;
    let why = if checked.modules == 0 && (checked.host_files == 0 || !config.shaders.is_empty()) {
        "there is no shader and no module"
    } else if config.shaders.is_empty() && checked.modules > 0 {
        "`shaders` is empty, so no folder is swept"
    } else if config.contract.is_empty() {
        // Each block that nothing was compared with is unverified already.
        return;
    } else if contract.is_empty() {
        "the contract declares no constant, struct, block or descriptor"
    } else if comparisons == 0 && !is_used && config.lock_name().is_some() {
        "no file uses anything that the contract declares"
    } else {
        return;
    };
    // Any other finding shows that something was checked. The device limits apply to the contract alone, too.
    if report.findings.iter().all(|finding| finding.rule == Rule::DeviceLimit) && checked.waived == 0 {
        vacuous::nothing_checked(config, why, report);
    }
}

/// Lists as unverified the files and stages that some rule could not be applied to.
fn list_unchecked(project: &Project, analysis: &Analysis, report: &mut Report) {
    let sources: HashMap<&str, &str> =
        analysis.prebuilt().filter_map(|module| Some((module.file, &*module.source?.file))).collect();
    let built: BTreeSet<&str> = sources.values().copied().collect();
    unlisted_stages::list(&project.config, &analysis.outcomes, |module| sources.get(module).copied(), report);
    if project.config.lock_name().is_some() && report.errors.is_empty() {
        for module in analysis.prebuilt().filter(|module| module.source.is_none()) {
            let message = "its source is unknown, so `stale` cannot fail; name it in a `[[module]]`";
            report.add_unverified(module.file, message);
        }
    }
    for (job, outcome) in analysis.outcomes.iter().filter(|(job, _)| !built.contains(&*job.file)) {
        outcome.uncompiled.iter().for_each(|why| report.add_unverified(&job.file, why));
    }
    let headers = analysis.outcomes.iter().filter(|(job, _)| job.role == Role::Header);
    for (job, _) in headers.filter(|(job, _)| !analysis.contract_inputs.contains_key(&job.file)) {
        let why = match job.kind {
            kind if kind.needs_other_compiler() && !built.contains(&*job.file) => {
                "no shader includes it, and it has no entry point whose stage is plain; mark one with `[shader(\"…\")]`"
            }
            kind if kind.may_be_header() && analysis.has_main(&job.file) => {
                "it has a `main` but does not start with `#version`, so it was not compiled; if your build prepares it, \
                 give it a `[[command]]`"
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
fn drop_findings_in_links(analysis: &Analysis, report: &mut Report) {
    let real = |name: &str| analysis.tree.root.path(name).canonicalize().ok();
    let shared: BTreeSet<PathBuf> = analysis.contract_inputs.keys().filter_map(|file| real(file)).collect();
    let is_link = |file: &str| {
        !analysis.contract_inputs.contains_key(file) && real(file).is_some_and(|path| shared.contains(&path))
    };
    report.findings.retain(|finding| finding.rule != Rule::Redeclared || !is_link(&finding.location.file));
}
