//! Compares the contexts in which each file uses shared names with those that `guard.lock` records.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::Analysis;
use crate::Report;
use crate::read::uses::{Counts, Uses};
use crate::rules::lost_use::contexts::{ContextScan, Contexts};
use crate::rules::lost_use::{follow_moves, losses};

/// The contexts of each file.
pub(super) type AllContexts = BTreeMap<String, Contexts>;

/// What the lock says of the uses in a tree, beside what they are now.
pub(super) struct Comparison<'a> {
    pub analysis: &'a Analysis,
    pub uses: &'a Uses,
    pub counts: &'a Counts,
    pub locked_counts: &'a Counts,
    pub locked_contexts: &'a AllContexts,
}

impl Comparison<'_> {
    /// Reports each number that has replaced a name, in the files that `is_checked` accepts. Returns the contexts of
    /// those.
    pub fn check(&self, is_checked: &dyn Fn(&str) -> bool, report: &mut Report) -> AllContexts {
        let inherited = self.contexts_of_removed_files();
        let fallen = self.fallen();
        let mut lost = AllContexts::new();
        for (file, counts) in self.counts.iter().filter(|(file, _)| is_checked(file)) {
            // A file that has uses and that the lock does not know may have been renamed, or split from another.
            let is_new = !counts.is_empty() && !self.locked_counts.contains_key(file);
            let locked = self.locked_contexts.get(file).or_else(|| inherited.get(extension(file)).filter(|_| is_new));
            let Some(locked) = locked else { continue };
            let Ok(source) = self.analysis.tree.source(file) else { continue };
            for found in ContextScan::new(&source, self.uses.0.get(file)).replacements(locked, &self.analysis.contract)
            {
                if !fallen.contains(&(file, found.constant)) {
                    report.add(found.finding());
                }
                let contexts = lost.entry(file.clone()).or_default().entry(found.constant.to_owned()).or_default();
                contexts.insert(found.context.to_owned(), found.locked);
            }
        }
        lost
    }

    /// Each file and constant whose count has fallen. Those are reported as a fallen count instead.
    fn fallen(&self) -> BTreeSet<(&str, &str)> {
        let files = follow_moves(self.locked_counts, self.counts).into_iter();
        let files = files.filter_map(|(file, locked)| Some((file, losses(locked, self.counts.get(file)?))));
        files.flat_map(|(file, losses)| losses.into_iter().map(move |loss| (file, loss.constant))).collect()
    }

    /// The contexts of the files that are gone, by extension. Each counts once, since their code may have been split.
    fn contexts_of_removed_files(&self) -> HashMap<&str, Contexts> {
        let mut gone: HashMap<&str, Contexts> = HashMap::new();
        for (file, constants) in self.locked_contexts.iter().filter(|(file, _)| !self.analysis.tree.exists(file)) {
            for (constant, contexts) in constants {
                let merged = gone.entry(extension(file)).or_default().entry(constant.clone()).or_default();
                merged.extend(contexts.keys().map(|context| (context.clone(), 1)));
            }
        }
        gone
    }
}

fn extension(file: &str) -> &str {
    Path::new(file).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// The contexts of every use, for the next lock.
pub(super) fn record(analysis: &Analysis, uses: &Uses) -> AllContexts {
    let recorded = uses.0.iter().filter_map(|(file, uses)| {
        let contexts = ContextScan::new(&*analysis.tree.source(file).ok()?, Some(uses)).record(&analysis.contract);
        (!contexts.is_empty()).then(|| (file.clone(), contexts))
    });
    recorded.collect()
}

/// Merges `more` into `all`, keeping the higher of two counts for one context.
pub(super) fn merge(all: &mut AllContexts, more: AllContexts) {
    for (file, constants) in more {
        super::lock::raise(all.entry(file).or_default(), constants);
    }
}
