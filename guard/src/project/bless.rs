//! `guard bless`: writes the next `guard.lock`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::freshness::{Freshness, Records};
use super::judge::conclude;
use super::lock::{Built, Lock};
use super::replaced::{self, Comparison};
use super::{Depth, Project, Survey, accepted};
use crate::read::uses::Counts;
use crate::rules::{lost_use, stale};
use crate::{Error, Finding, Report, Rule, Unverified};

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
    let present: HashMap<&str, Built> = survey.prebuilt().map(|module| (module.file, module.now)).collect();
    let strictness = |file: &str, built: &Built| match present.get(file) {
        Some(now) if now.digest == built.digest => 1 + u8::from(now != built),
        _ => 0,
    };
    let old = Lock::read_merged(&survey.tree, &name, strictness)?;
    let uses = survey.uses();
    let counts = survey.counts(&project.config, &uses);
    let mut of_modules = Report::default();
    let mut modules = next_modules(project, survey, &old, approved, &mut of_modules);
    let unproved = std::mem::take(&mut of_modules.unverified);
    let mut report = conclude(project, survey, &uses, of_modules);
    let stale: Vec<_> = report.findings.extract_if(.., |finding| finding.rule == Rule::Stale).collect();
    let mut open = std::mem::take(&mut report.unverified);
    // A path that matches nothing, or a broken contract, would drop counts without a word.
    report.findings.retain(|finding| !survey.is_whole || survey.plan_findings.contains(finding));
    let unknown = approved.iter().filter(|file| !counts.contains_key(*file));
    report.errors.extend(unknown.map(|file| Error::in_file(file, "it is not one of the files that are checked")));
    if !report.passed() {
        return Ok(report);
    }
    keep_old_records(&stale, &old, &present, &mut modules);
    report.findings = stale;
    let may_fall = |file: &str| lower || approved.contains(file);
    let comparison =
        Comparison { survey, uses: &uses, counts: &counts, locked_counts: &old.uses, locked_contexts: &old.contexts };
    let mut contexts = replaced::record(survey, &uses);
    replaced::merge(&mut contexts, comparison.check(&|file| !may_fall(file), &mut report));
    let uses = next_counts(survey, &old.uses, &counts, &may_fall, &mut report);
    report.checked.locked_uses = uses.values().flat_map(BTreeMap::values).sum();
    report.checked.modules = modules.len();
    open.retain(|entry| !entry.is_notice);
    Lock::new(uses, contexts, modules, accepted::record(&open)).write(&survey.tree, &name)?;
    accepted::mark(survey, &old.unverified, &mut open);
    let new = open.into_iter().filter(|entry| !entry.accepted).chain(unproved);
    report.unverified = new.map(|entry| Unverified { accepted: true, ..entry }).collect();
    report.tidy();
    Ok(report)
}

/// A module that differs from its source must not be recorded as built from it.
fn keep_old_records(stale: &[Finding], old: &Lock, present: &HashMap<&str, Built>, next: &mut BTreeMap<String, Built>) {
    for file in stale.iter().map(|finding| &finding.location.file) {
        if next.get(file) == present.get(&**file) {
            next.remove(file);
            next.extend(old.modules.get(file).map(|record| (file.clone(), record.clone())));
        }
    }
}

/// The next record of each module. It reports the stale ones, and those that are taken on trust.
fn next_modules(
    project: &Project,
    survey: &Survey,
    old: &Lock,
    approved: &BTreeSet<String>,
    report: &mut Report,
) -> BTreeMap<String, Built> {
    let records = Records::new(old, survey);
    let mut modules = BTreeMap::new();
    for module in survey.prebuilt() {
        let record = records.of(&module);
        let is_approved = approved.contains(module.file);
        let mut next = module.now.clone();
        match module.freshness(record.filter(|_| !is_approved), project, survey) {
            Freshness::LeftBehind(record, findings) => {
                report.findings.extend(findings);
                next = record.clone();
            }
            Freshness::Differs(finding) if !is_approved => report.add(finding.clone()),
            Freshness::Unproved if !is_approved => stale::order_unknown(module.file, report),
            _ => next.approved = module.differs(),
        }
        // A module whose source is gone is still held to the values that it was built with.
        if let Some(record) = record.filter(|record| module.source.is_none() && record.digest == next.digest) {
            next = record.clone();
            if is_approved {
                next.constants = Built::values(record.constants.keys(), &survey.contract);
            }
        }
        if next.source.is_some() || !next.constants.is_empty() {
            modules.insert(module.file.to_owned(), next);
        }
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
