//! `guard bless`: writes the next `guard.lock`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::contexts::{self, Comparison};
use super::freshness::{Freshness, Records};
use super::lock::{Lock, ModuleRecord};
use super::reporting::merge_reports;
use super::{Analysis, Depth, Project, accepted};
use crate::read::uses::Counts;
use crate::rules::{lost_use, stale};
use crate::{Error, Finding, Report, Rule, Unverified};

/// Writes `guard.lock`, and reports what it would not approve and what it newly accepts as unverified.
pub(crate) fn bless(project: &Project, approved: &[&Path], lower: bool) -> Report {
    let approved: BTreeSet<String> = project.config.arguments(approved).into_iter().map(|listed| listed.path).collect();
    project
        .analyze_uncached(Depth::Modules)
        .and_then(|analysis| write_lock(project, &analysis, &approved, lower))
        .unwrap_or_else(Report::from)
}

fn write_lock(
    project: &Project,
    analysis: &Analysis,
    approved: &BTreeSet<String>,
    lower: bool,
) -> Result<Report, Error> {
    let name = project.config.lock_name().filter(|_| project.only.is_none() && project.replaced_host.is_none());
    let name =
        name.ok_or_else(|| Error::in_file(&project.config.name, "only the whole of a `guard.toml` can be blessed"))?;
    let present: HashMap<&str, ModuleRecord> = analysis.prebuilt().map(|module| (module.file, module.now)).collect();
    // In a merge conflict, a record of today's module beats one of another, and one that makes it stale beats both.
    let strictness = |file: &str, record: &ModuleRecord| match present.get(file) {
        Some(now) if now.digest == record.digest => 1 + u8::from(now != record),
        _ => 0,
    };
    let old = Lock::read_merged(&analysis.tree, &name, strictness)?;
    let uses = analysis.uses();
    let counts = analysis.counts(&project.config, &uses);
    let mut module_report = Report::default();
    let mut modules = next_modules(project, analysis, &old, approved, &mut module_report);
    let unproved_modules = std::mem::take(&mut module_report.unverified);
    let mut report = merge_reports(project, analysis, &uses, module_report);
    let stale: Vec<_> = report.findings.extract_if(.., |finding| finding.rule == Rule::Stale).collect();
    let mut unverified = std::mem::take(&mut report.unverified);
    unverified.retain(|entry| !entry.is_notice);

    // Most findings do not keep the lock from being written. A path that matches nothing or a broken contract does,
    // since it would silently drop counts.
    report.findings.retain(|finding| !analysis.has_whole_contract || analysis.plan_findings.contains(finding));
    let unknown = approved.iter().filter(|file| !counts.contains_key(*file));
    report.errors.extend(unknown.map(|file| Error::in_file(file, "it is not one of the files that are checked")));
    if !report.passed() {
        return Ok(report);
    }

    keep_old_records(&stale, &old, &present, &mut modules);
    report.findings = stale;
    let may_fall = |file: &str| lower || approved.contains(file);
    let comparison =
        Comparison { analysis, uses: &uses, counts: &counts, locked_counts: &old.uses, locked_contexts: &old.contexts };
    let mut contexts = contexts::record(analysis, &uses);
    contexts::merge(&mut contexts, comparison.check(&|file| !may_fall(file), &mut report));
    let counts = next_counts(analysis, &old.uses, &counts, &may_fall, &mut report);
    report.checked.locked_uses = counts.values().flat_map(BTreeMap::values).sum();
    report.checked.modules = modules.len();
    Lock::new(counts, contexts, modules, accepted::record(&unverified)).write(&analysis.tree, &name)?;

    accepted::mark(analysis, &old.unverified, &mut unverified);
    let newly_accepted = unverified.into_iter().filter(|entry| !entry.accepted).chain(unproved_modules);
    report.unverified = newly_accepted.map(|entry| Unverified { accepted: true, ..entry }).collect();
    report.tidy();
    Ok(report)
}

/// A module that differs from its source must not be recorded as built from it.
fn keep_old_records(
    stale: &[Finding],
    old: &Lock,
    present: &HashMap<&str, ModuleRecord>,
    next: &mut BTreeMap<String, ModuleRecord>,
) {
    for file in stale.iter().map(|finding| &finding.location.file) {
        if next.get(file) == present.get(&**file) {
            next.remove(file);
            next.extend(old.modules.get(file).map(|record| (file.clone(), record.clone())));
        }
    }
}

/// The next record of each module. Reports the modules that are stale, and those that cannot be proved fresh.
fn next_modules(
    project: &Project,
    analysis: &Analysis,
    old: &Lock,
    approved: &BTreeSet<String>,
    report: &mut Report,
) -> BTreeMap<String, ModuleRecord> {
    let records = Records::new(old, analysis);
    let mut modules = BTreeMap::new();
    for module in analysis.prebuilt() {
        let record = records.of(&module);
        let is_approved = approved.contains(module.file);
        let mut next = module.now.clone();
        match module.freshness(record.filter(|_| !is_approved), project, analysis) {
            Freshness::NotRebuilt(record, findings) => {
                report.findings.extend(findings);
                next = record.clone();
            }
            Freshness::Differs(finding) if !is_approved => report.add(finding.clone()),
            Freshness::Unproved if !is_approved => stale::order_unknown(module.file, report),
            _ => next.approved = module.differs(),
        }
        // A module whose source is gone is still compared with the values that it was built with.
        if let Some(record) = record.filter(|record| module.source.is_none() && record.digest == next.digest) {
            next = record.clone();
            if is_approved {
                next.constants = ModuleRecord::values(record.constants.keys(), &analysis.contract);
            }
        }
        if next.source.is_some() || !next.constants.is_empty() {
            modules.insert(module.file.to_owned(), next);
        }
    }
    modules
}

/// The next counts. Where a count has fallen and may not, the old one is kept and the loss is reported.
fn next_counts(
    analysis: &Analysis,
    old: &Counts,
    now: &Counts,
    may_fall: &dyn Fn(&str) -> bool,
    report: &mut Report,
) -> Counts {
    let mut next = now.clone();
    for (file, locked) in lost_use::follow_moves(old, now).into_iter().filter(|(file, _)| !may_fall(file)) {
        let losses = now.get(file).map(|now| lost_use::losses(locked, now)).unwrap_or_default();
        analysis.report_losses(file, &losses, report);
        for loss in losses {
            next.entry(file.to_owned()).or_default().insert(loss.constant.to_owned(), loss.locked);
        }
    }
    next.retain(|_, counts| !counts.is_empty());
    next
}
