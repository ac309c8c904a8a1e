//! Holds each file to the contexts in which `guard.lock` has its uses of shared names.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::Survey;
use crate::Report;
use crate::read::uses::{Counts, Uses};
use crate::rules::lost_use::contexts::{Contexts, Scan};
use crate::rules::lost_use::{follow_moves, losses};

/// By file.
pub(super) type AllContexts = BTreeMap<String, Contexts>;

/// What the lock says of the uses in a tree, beside what they are now.
pub(super) struct Comparison<'a> {
    pub survey: &'a Survey,
    pub uses: &'a Uses,
    pub counts: &'a Counts,
    pub locked_counts: &'a Counts,
    pub locked_contexts: &'a AllContexts,
}

impl Comparison<'_> {
    /// Reports the numbers that have replaced a name in the files that are `judged`, and gives back their contexts.
    pub fn check(&self, judged: &dyn Fn(&str) -> bool, report: &mut Report) -> AllContexts {
        let inherited = self.of_files_gone();
        let fallen = self.fallen();
        let mut lost = AllContexts::new();
        for (file, counts) in self.counts.iter().filter(|(file, _)| judged(file)) {
            // A file that has uses and that the lock does not know may be one of the others, renamed or split off.
            let is_new = !counts.is_empty() && !self.locked_counts.contains_key(file);
            let locked = self.locked_contexts.get(file).or_else(|| inherited.get(extension(file)).filter(|_| is_new));
            let Some((locked, source)) = locked.and_then(|locked| Some((locked, self.survey.tree.source(file).ok()?)))
            else {
                continue;
            };
            for found in Scan::new(&source, self.uses.0.get(file)).replacements(locked, &self.survey.contract) {
                if !fallen.contains(&(file, found.constant)) {
                    report.add(found.finding());
                }
                let contexts = lost.entry(file.clone()).or_default().entry(found.constant.to_owned()).or_default();
                contexts.insert(found.context.to_owned(), found.locked);
            }
        }
        lost
    }

    /// The files and constants whose counts have fallen, which are reported as that.
    fn fallen(&self) -> BTreeSet<(&str, &str)> {
        let files = follow_moves(self.locked_counts, self.counts).into_iter();
        let files = files.filter_map(|(file, locked)| Some((file, losses(locked, self.counts.get(file)?))));
        files.flat_map(|(file, losses)| losses.into_iter().map(move |loss| (file, loss.constant))).collect()
    }

    /// The contexts of the files that are gone, by extension. Each counts once, since their code may have been split.
    fn of_files_gone(&self) -> HashMap<&str, Contexts> {
        let mut gone: HashMap<&str, Contexts> = HashMap::new();
        for (file, constants) in self.locked_contexts.iter().filter(|(file, _)| !self.survey.tree.exists(file)) {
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
pub(super) fn record(survey: &Survey, uses: &Uses) -> AllContexts {
    let recorded = uses.0.iter().filter_map(|(file, uses)| {
        let contexts = Scan::new(&*survey.tree.source(file).ok()?, Some(uses)).record(&survey.contract);
        (!contexts.is_empty()).then(|| (file.clone(), contexts))
    });
    recorded.collect()
}

/// Adds `more` to `all`, with the higher of each two counts.
pub(super) fn merge(all: &mut AllContexts, more: AllContexts) {
    for (file, constants) in more {
        super::lock::raise(all.entry(file).or_default(), constants);
    }
}
