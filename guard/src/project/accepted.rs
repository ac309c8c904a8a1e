//! Compares what is unverified with what `guard.lock` has accepted.

use std::collections::{BTreeSet, HashMap};

use super::lock::{Accepted, Lock};
use super::{Analysis, Project, skipped};
use crate::paths::{is_within, split};
use crate::rules::unverified;
use crate::{Report, Unverified};

/// Marks what the lock has accepted, and makes findings of the rest.
pub(super) fn check(project: &Project, analysis: &Analysis, lock: &Lock, report: &mut Report) {
    mark(analysis, &project.relocate(lock.unverified.clone()), &mut report.unverified);
    // A file that cannot be read leaves others unverified too, such as the headers that it includes.
    let is_complete = analysis.has_whole_contract && report.errors.is_empty();
    if !lock.records_unverified() || !is_complete || project.config.is_amended || !project.has_configured_host() {
        return;
    }
    // In a check of part of the tree, only the shaders have the same unverified items as in a check of all of it.
    let shaders = analysis.outcomes.iter().filter(|(_, outcome)| outcome.shader.is_some()).map(|(job, _)| &*job.file);
    let is_excluded = |file: &str| lock.unverified.get(file).is_some_and(|known| known.contains(skipped::EXCLUDED));
    let is_listed =
        |file: &&str| project.config.shaders.iter().any(|folder| is_within(file, &folder.path)) && !is_excluded(file);
    let part: Option<BTreeSet<&str>> = project.only.as_ref().map(|_| shaders.filter(is_listed).collect());
    unverified::check(|entry| part.as_ref().is_none_or(|part| part.contains(&*entry.file)), report);
}

/// Sets `accepted` on each entry. A file that moves to another folder keeps what was accepted for it.
pub(super) fn mark(analysis: &Analysis, accepted: &Accepted, entries: &mut [Unverified]) {
    let mut gone: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (file, identities) in accepted.iter().filter(|(file, _)| !analysis.tree.exists(file)) {
        gone.entry(split(file).1).or_default().extend(identities.iter().map(String::as_str));
    }
    for entry in entries {
        entry.accepted = match accepted.get(&entry.file) {
            Some(identities) => identities.contains(entry.identity()),
            None => gone.get(split(&entry.file).1).is_some_and(|identities| identities.contains(entry.identity())),
        };
    }
}

/// What a lock records of these entries.
pub(super) fn record(entries: &[Unverified]) -> Accepted {
    let mut accepted = Accepted::new();
    for entry in entries {
        accepted.entry(entry.file.clone()).or_default().insert(entry.identity().to_owned());
    }
    accepted
}
