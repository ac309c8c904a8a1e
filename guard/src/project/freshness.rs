//! Judges each prebuilt module by its source and by what `guard.lock` says that it was built from.

use std::collections::{BTreeMap, HashMap};

use super::job::Provenance;
use super::lock::{Built, Lock};
use super::tree::Digest;
use super::{Project, Survey};
use crate::rules::stale;
use crate::{Finding, Report};

/// A prebuilt module as it is now.
pub(crate) struct Prebuilt<'a> {
    pub file: &'a str,
    pub source: Option<&'a Provenance>,
    /// What the lock would say if the module were fresh.
    pub(super) now: Built,
}

/// What the lock and the source show of a module.
pub(super) enum Freshness<'a> {
    Fresh,
    /// It is the module of this record, and its source or the contract has changed.
    LeftBehind(&'a Built, Vec<Finding>),
    /// It differs from what its source gives.
    Differs(&'a Finding),
    /// It is newer than the lock, and so is its source.
    Unproved,
}

impl Survey {
    pub(crate) fn prebuilt(&self) -> impl Iterator<Item = Prebuilt<'_>> {
        self.done.iter().filter(|(job, _)| job.kind.is_prebuilt()).filter_map(|(job, outcome)| {
            let source = outcome.provenance.as_ref();
            let now = Built {
                digest: outcome.inputs.get(&job.file)?.clone()?,
                source: source.map(|source| source.digest.clone()),
                reproduced: source.is_some_and(|source| source.is_reproduced),
                approved: false,
                constants: Built::values(source.into_iter().flat_map(|source| &source.constants), &self.contract),
            };
            Some(Prebuilt { file: &job.file, source, now })
        })
    }
}

/// The lock's records of modules. A module that has moved is known by its content.
pub(super) struct Records<'a> {
    by_file: &'a BTreeMap<String, Built>,
    gone: HashMap<&'a Digest, &'a Built>,
}

impl<'a> Records<'a> {
    pub fn new(lock: &'a Lock, survey: &Survey) -> Self {
        let gone = lock.modules.iter().filter(|(file, _)| !survey.tree.exists(file));
        Self { by_file: &lock.modules, gone: gone.map(|(_, built)| (&built.digest, built)).collect() }
    }

    pub fn of(&self, module: &Prebuilt) -> Option<&'a Built> {
        self.by_file.get(module.file).or_else(|| self.gone.get(&module.now.digest).copied())
    }
}

impl<'a> Prebuilt<'a> {
    pub(super) fn freshness(&self, record: Option<&'a Built>, project: &Project, survey: &Survey) -> Freshness<'a> {
        if self.now.reproduced {
            return Freshness::Fresh;
        }
        let same_module = record.filter(|record| record.digest == self.now.digest);
        let changes = same_module.map(|record| (record, self.changes(record, project, survey)));
        if let Some((record, findings)) = changes.filter(|(_, findings)| !findings.is_empty()) {
            return Freshness::LeftBehind(record, findings);
        }
        let Some(source) = self.source else { return Freshness::Fresh };
        // Another build of the same source is fresh, unless it has ceased to be the code that the guard compiles.
        let is_rebuild =
            |record: &Built| record.source == self.now.source && (!record.reproduced || source.is_stripped);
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

    /// What has changed since the lock recorded this very module.
    fn changes(&self, record: &Built, project: &Project, survey: &Survey) -> Vec<Finding> {
        let constants = stale::constants_changed(self.file, &record.constants, &survey.contract);
        let Some(source) = self.source.filter(|_| survey.is_whole && !project.config.is_amended) else {
            return constants;
        };
        let has_changed = match &record.source {
            Some(digest) if *digest == source.digest => return Vec::new(),
            Some(_) => true,
            None => record.constants.keys().any(|name| survey.contract.constant(name).is_none()),
        };
        if has_changed && constants.is_empty() {
            vec![stale::source_changed(self.file, &source.file)]
        } else {
            constants
        }
    }
}

/// Reports the modules that are stale, and those of which that cannot be told.
pub(super) fn check(project: &Project, survey: &Survey, lock: Option<&Lock>, report: &mut Report) {
    let records = lock.map(|lock| Records::new(lock, survey));
    for module in survey.prebuilt() {
        match module.freshness(records.as_ref().and_then(|records| records.of(&module)), project, survey) {
            Freshness::LeftBehind(_, findings) => report.findings.extend(findings),
            Freshness::Differs(finding) => report.add(finding.clone()),
            Freshness::Unproved if lock.is_some() => stale::order_unknown(module.file, report),
            Freshness::Unproved | Freshness::Fresh => {}
        }
    }
}
