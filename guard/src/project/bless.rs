//! `guard bless`: writes the next `guard.lock`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::judge::conclude;
use super::lock::{Built, Lock};
use super::{Depth, Project, Survey, accepted};
use crate::read::uses::Counts;
use crate::rules::{lost_use, stale};
use crate::{Error, Report, Unverified};

/// Writes `guard.lock`, and reports what it would not approve and what it newly accepts as unverified.
pub(crate) fn bless(project: &Project, approved: &[&Path], lower: bool) -> Report {
    let approved: BTreeSet<String> = project.config.arguments(approved).into_iter().map(|listed| listed.path).collect();
    project
        .fresh_survey(Depth::Modules)
        .and_then(|survey| write_lock(project, &survey, &approved, lower))
        .unwrap_or_else(Report::from)
}

fn write_lock(project: &Project, survey: &Survey, approved: &BTreeSet<String>, lower: bool) -> Result<Report, Error> {
    let name = project.config.lock_name().filter(|_| project.only.is_none() && project.replaced_host.is_none());
    let name =
        name.ok_or_else(|| Error::in_file(&project.config.name, "only the whole of a `guard.toml` can be blessed"))?;
    let present = survey.prebuilt(&project.config);
    let strictness = |file: &str, built: &Built| match present.get(file) {
        Some((now, _)) if now.digest == built.digest => 1 + u8::from(now != built),
        _ => 0,
    };
    let old = Lock::read_merged(&survey.tree, &name, strictness)?;
    let uses = survey.uses();
    let counts = survey.counts(&project.config, &uses);
    let mut report = conclude(project, survey, &uses, Report::default());
    let mut open = std::mem::take(&mut report.unverified);
    // A path that matches nothing, or a broken contract, would drop counts without a word.
    report.findings.retain(|finding| !survey.is_whole || survey.plan_findings.contains(finding));
    let unknown = approved.iter().filter(|file| !counts.contains_key(*file));
    report.errors.extend(unknown.map(|file| Error::in_file(file, "it is not one of the files that are checked")));
    if !report.passed() {
        return Ok(report);
    }
    let uses = next_counts(survey, &old.uses, &counts, &|file| lower || approved.contains(file), &mut report);
    let modules = next_modules(project, survey, &old.modules, approved, &mut report);
    report.checked.locked_uses = uses.values().flat_map(BTreeMap::values).sum();
    report.checked.modules = modules.len();
    open.retain(|entry| !entry.is_notice);
    Lock::new(uses, modules, accepted::record(&open)).write(&survey.tree, &name)?;
    accepted::mark(survey, &old.unverified, &mut open);
    let new = open.into_iter().filter(|entry| !entry.accepted);
    report.unverified = new.map(|entry| Unverified { accepted: true, ..entry }).collect();
    report.tidy();
    Ok(report)
}

fn next_modules(
    project: &Project,
    survey: &Survey,
    old: &BTreeMap<String, Built>,
    approved: &BTreeSet<String>,
    report: &mut Report,
) -> BTreeMap<String, Built> {
    let mut modules = BTreeMap::new();
    for (file, (mut built, has_source)) in survey.prebuilt(&project.config) {
        match old.get(file).filter(|old| old.digest == built.digest) {
            Some(old) if !approved.contains(file) => {
                stale::check(file, &old.constants, &survey.contract, report);
                built.constants.extend(old.constants.clone());
            }
            Some(old) if !has_source => built = Built::new(built.digest, old.constants.keys(), &survey.contract),
            _ => {}
        }
        modules.extend((!built.constants.is_empty()).then(|| (file.to_owned(), built)));
    }
    modules
}

fn next_counts(
    survey: &Survey,
    old: &Counts,
    now: &Counts,
    may_fall: &dyn Fn(&str) -> bool,
    report: &mut Report,
) -> Counts {
    let mut next = now.clone();
    for (file, locked) in lost_use::follow_moves(old, now).into_iter().filter(|(file, _)| !may_fall(file)) {
        let losses = now.get(file).map(|now| lost_use::losses(locked, now)).unwrap_or_default();
        survey.report_losses(file, &losses, report);
        for loss in losses {
            next.entry(file.to_owned()).or_default().insert(loss.constant.to_owned(), loss.locked);
        }
    }
    next.retain(|_, counts| !counts.is_empty());
    next
}
