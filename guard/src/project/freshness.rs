//! Decides whether each prebuilt module is stale, from its source and from its record in `guard.lock`.

use std::collections::{BTreeMap, HashMap};

use super::job::Provenance;
use super::lock::{Lock, ModuleRecord};
use super::tree::Digest;
use super::{Analysis, Project};
use crate::rules::stale;
use crate::{Finding, Report};

/// A prebuilt module as it is now.
pub(crate) struct Prebuilt<'a> {
    pub file: &'a str,
    pub source: Option<&'a Provenance>,
    /// What the lock would say if the module were fresh.
    pub(super) now: ModuleRecord,
}

/// What the lock and the source show of a module.
pub(super) enum Freshness<'a> {
    Fresh,
    /// The module is unchanged since this record was written, and its source or the contract has changed.
    NotRebuilt(&'a ModuleRecord, Vec<Finding>),
    /// It differs from what its source gives.
    Differs(&'a Finding),
    /// Both the module and its source are newer than the lock, so it is unknown which came first.
    Unproved,
}

impl Analysis {
    pub(crate) fn prebuilt(&self) -> impl Iterator<Item = Prebuilt<'_>> {
        self.outcomes.iter().filter(|(job, _)| job.kind.is_prebuilt()).filter_map(|(job, outcome)| {
            let source = outcome.provenance.as_ref();
            let now = ModuleRecord {
                digest: outcome.inputs.get(&job.file)?.clone()?,
                source: source.map(|source| source.digest.clone()),
                reproduced: source.is_some_and(|source| source.is_reproduced),
                approved: false,
                constants: ModuleRecord::values(
                    source.into_iter().flat_map(|source| &source.constants),
                    &self.contract,
                ),
            };
            Some(Prebuilt { file: &job.file, source, now })
        })
    }
}

/// The lock's records of modules. A module that has moved is recognised by its content.
pub(super) struct Records<'a> {
    by_file: &'a BTreeMap<String, ModuleRecord>,
    gone: HashMap<&'a Digest, &'a ModuleRecord>,
}

impl<'a> Records<'a> {
    pub fn new(lock: &'a Lock, analysis: &Analysis) -> Self {
        let gone = lock.modules.iter().filter(|(file, _)| !analysis.tree.exists(file));
        Self { by_file: &lock.modules, gone: gone.map(|(_, record)| (&record.digest, record)).collect() }
    }

    pub fn of(&self, module: &Prebuilt) -> Option<&'a ModuleRecord> {
        self.by_file.get(module.file).or_else(|| self.gone.get(&module.now.digest).copied())
    }
}

impl<'a> Prebuilt<'a> {
    pub(super) fn freshness(
        &self,
        record: Option<&'a ModuleRecord>,
        project: &Project,
        analysis: &Analysis,
    ) -> Freshness<'a> {
        if self.now.reproduced {
            return Freshness::Fresh;
        }
        let same_module = record.filter(|record| record.digest == self.now.digest);
        let changes = same_module.map(|record| (record, self.changes(record, project, analysis)));
        if let Some((record, findings)) = changes.filter(|(_, findings)| !findings.is_empty()) {
            return Freshness::NotRebuilt(record, findings);
        }
        let Some(source) = self.source else { return Freshness::Fresh };
        // A rebuild of the same source is fresh, unless the guard could reproduce the old module and not the new one.
        let is_rebuild =
            |record: &ModuleRecord| record.source == self.now.source && (!record.reproduced || source.is_stripped);
        match &source.difference {
            Some(_) if same_module.is_some_and(|record| record.approved) => Freshness::Fresh,
            Some(difference) => Freshness::Differs(difference),
            None if same_module.is_some() || record.is_some_and(is_rebuild) => Freshness::Fresh,
            None => Freshness::Unproved,
        }
    }

    pub(super) fn differs(&self) -> bool {
        self.source.is_some_and(|source| source.difference.is_some())
    }

    /// The findings for what has changed since the lock recorded this same module.
    fn changes(&self, record: &ModuleRecord, project: &Project, analysis: &Analysis) -> Vec<Finding> {
        let constants = stale::constants_changed(self.file, &record.constants, &analysis.contract);
        let Some(source) = self.source.filter(|_| analysis.has_whole_contract && !project.config.is_amended) else {
            return constants;
        };
        let has_changed = match &record.source {
            Some(digest) if *digest == source.digest => return Vec::new(),
            Some(_) => true,
            None => record.constants.keys().any(|name| analysis.contract.constant(name).is_none()),
        };
        if has_changed && constants.is_empty() {
            vec![stale::source_changed(self.file, &source.file)]
        } else {
            constants
        }
    }
}

/// Reports the modules that are stale, and those that cannot be proved fresh.
pub(super) fn check(project: &Project, analysis: &Analysis, lock: Option<&Lock>, report: &mut Report) {
    let records = lock.map(|lock| Records::new(lock, analysis));
    for module in analysis.prebuilt() {
        match module.freshness(records.as_ref().and_then(|records| records.of(&module)), project, analysis) {
            Freshness::NotRebuilt(_, findings) => report.findings.extend(findings),
            Freshness::Differs(finding) => report.add(finding.clone()),
            Freshness::Unproved if lock.is_some() => stale::order_unknown(module.file, report),
            Freshness::Unproved | Freshness::Fresh => {}
        }
    }
}
