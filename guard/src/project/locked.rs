//! Compares the uses and the modules of an analysis with `guard.lock`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::contexts::Comparison;
use super::lock::Lock;
use super::{Analysis, Depth, Project, freshness};
use crate::config::Listed;
use crate::paths::is_within;
use crate::read::Kind;
use crate::read::uses::{Counts, Uses};
use crate::rules::lost_use;
use crate::{Config, Report};

impl Analysis {
    /// The counts of every file that was read. A gate is a use of its bit, so that removing one is noticed too.
    pub(super) fn counts(&self, config: &Config, uses: &Uses) -> Counts {
        let mut counts: Counts = self.files().into_iter().map(|file| (file.to_owned(), BTreeMap::new())).collect();
        for (file, constants) in &uses.0 {
            counts.insert(file.clone(), constants.iter().map(|(name, uses)| (name.clone(), uses.len())).collect());
        }
        let own = counts.entry(config.name.clone()).or_default();
        config.gates.iter().for_each(|gate| *own.entry(gate.bit.clone()).or_default() += 1);
        counts
    }

    pub(super) fn report_losses(&self, file: &str, losses: &[lost_use::Loss], report: &mut Report) {
        if !losses.is_empty() {
            lost_use::report(file, losses, &self.contract, self.tree.source(file).ok().as_deref(), report);
        }
    }
}

/// Runs the rules that need the lock's counts and modules, and gives back the lock.
pub(super) fn compare_with_lock(
    project: &Project,
    analysis: &Analysis,
    uses: &Uses,
    report: &mut Report,
) -> Option<Lock> {
    let lock = project.config.lock_name().and_then(|name| read_lock(analysis, name, report));
    if let Some(lock) = &lock {
        compare_uses(project, analysis, uses, lock, report);
    }
    freshness::check(project, analysis, lock.as_ref(), report);
    lock
}

fn read_lock(analysis: &Analysis, name: String, report: &mut Report) -> Option<Lock> {
    match Lock::read(&analysis.tree, &name) {
        Ok(None) if !analysis.contract.constants.is_empty() || analysis.prebuilt().next().is_some() => {
            let message = "there is no lock, so a lost use or an edited source cannot fail; run `guard bless`";
            report.add_notice(name, message);
        }
        Ok(lock) => return lock,
        Err(error) => report.errors.push(error),
    }
    None
}

impl Project {
    /// The host folder that replaces a configured one. See [`Guard::host`](crate::Guard::host).
    fn successor(&self, old: &Listed) -> Option<&Listed> {
        self.config.host.iter().find(|new| Path::new(&old.path).ends_with(&new.path))
    }

    /// Whether the host folders are the configured ones, wherever they now lie.
    pub(super) fn has_configured_host(&self) -> bool {
        self.replaced_host.as_ref().is_none_or(|replaced| {
            replaced.len() == self.config.host.len() && replaced.iter().all(|old| self.successor(old).is_some())
        })
    }

    /// Renames the files of a table of the lock, from the configured host folders to those that replace them.
    pub(super) fn relocate<T>(&self, locked: BTreeMap<String, T>) -> BTreeMap<String, T> {
        let Some(replaced) = &self.replaced_host else { return locked };
        let relocated = |file: String| match replaced.iter().find(|old| is_within(&file, &old.path)) {
            Some(old) if Kind::of_host(&file).is_some() => {
                Some(format!("{}{}", self.successor(old)?.path, file.strip_prefix(&old.path)?))
            }
            _ => Some(file),
        };
        locked.into_iter().filter_map(|(file, entry)| Some((relocated(file)?, entry))).collect()
    }
}

/// The files whose counts may be too low. A header's count is complete only if every shader that includes it was read.
fn partly_read<'a>(project: &Project, analysis: &'a Analysis) -> BTreeSet<&'a str> {
    let mut files = BTreeSet::new();
    let sources = analysis.outcomes.iter().filter(|(job, _)| !job.kind.is_prebuilt());
    for (job, outcome) in sources.filter(|(_, outcome)| outcome.is_incomplete || project.only.is_some()) {
        let is_complete = |file: &str| file == job.file && !outcome.is_incomplete && !outcome.is_header;
        files.extend(outcome.inputs.keys().map(String::as_str).filter(|file| !is_complete(file)));
    }
    files.extend(analysis.contract_inputs.keys().map(String::as_str).filter(|_| project.only.is_some()));
    files
}

fn compare_uses(project: &Project, analysis: &Analysis, uses: &Uses, lock: &Lock, report: &mut Report) {
    let locked = &project.relocate(lock.uses.clone());
    let counts = analysis.counts(&project.config, uses);
    let partial = partly_read(project, analysis);
    let mut unlocked: BTreeSet<&str> =
        counts.iter().filter(|(_, counts)| !counts.is_empty()).map(|(file, _)| &**file).collect();
    let followed = lost_use::follow_moves(locked, &counts);
    for (file, locked) in followed.into_iter().filter(|(file, _)| !partial.contains(file)) {
        let Some(now) = counts.get(file) else {
            if project.only.is_none() {
                report.add_notice(file, "it is in the lock but is no longer read; run `guard bless`");
            }
            continue;
        };
        report.checked.locked_uses += locked.values().sum::<usize>();
        if now.iter().all(|(constant, count)| locked.get(constant).is_some_and(|locked| locked >= count)) {
            unlocked.remove(file);
        }
        let mut losses = lost_use::losses(locked, now);
        losses.retain(|loss| analysis.has_whole_contract || analysis.contract.constant(loss.constant).is_some());
        analysis.report_losses(file, &losses, report);
    }
    // A check of the tokens alone is followed by a full check if it finds nothing, so this can wait for that.
    if analysis.depth != Depth::Sources {
        let locked_contexts = &project.relocate(lock.contexts.clone());
        let comparison = Comparison { analysis, uses, counts: &counts, locked_counts: locked, locked_contexts };
        comparison.check(&|file| !partial.contains(file), report);
    }
    for file in unlocked.difference(&partial) {
        report.add_notice(*file, "it has uses that the lock does not hold yet; run `guard bless`");
    }
}
