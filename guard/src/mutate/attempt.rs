//! Checks the tree with a batch of changes made, and tells which change each finding is due to.
//!
//! The check is the whole one, so every rule takes part. A finding is due to the one change whose reach holds one of its
//! places. If there is no such change, or more than one, the batch is halved until that is beyond doubt.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Break;
use super::batch::Change;
use crate::project::{Cache, Depth, Project, judge, survey};
use crate::{Finding, Report, Rule};

/// The tokens are checked first, which is quick, and the modules only if those show nothing.
pub(super) const DEPTHS: [Depth; 2] = [Depth::Sources, Depth::Modules];

/// What became of a break.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Caught(Rule),
    LetThrough,
    /// The compiler itself refuses it.
    Refused,
}

pub(super) struct Attempts<'a> {
    project: &'a Project,
    /// The results of the unbroken tree, at each of the `DEPTHS`.
    caches: &'a [Cache; 2],
    /// By the index of the break.
    verdicts: Vec<OnceLock<Verdict>>,
    decided: AtomicUsize,
}

impl<'a> Attempts<'a> {
    pub fn new(project: &'a Project, caches: &'a [Cache; 2], breaks: usize) -> Self {
        Self { project, caches, verdicts: vec![OnceLock::new(); breaks], decided: AtomicUsize::new(0) }
    }

    /// The verdict of each break whose batch has been run.
    pub fn verdicts(self) -> Vec<Option<Verdict>> {
        self.verdicts.into_iter().map(OnceLock::into_inner).collect()
    }

    pub fn run(&self, batch: &[Change]) {
        self.settle(&Vec::from_iter(batch), 0);
    }

    /// Decides every break of the batch, starting at the depth of this index.
    fn settle(&self, batch: &[&Change], level: usize) {
        if batch.is_empty() {
            return;
        }
        let report = self.check(batch, level);
        let causes = Causes::new(batch);
        let mut findings: HashMap<Option<usize>, Vec<&Finding>> = HashMap::new();
        for finding in &report.findings {
            let places = finding.related.iter().map(|(place, _)| place).chain([&finding.location]);
            findings.entry(causes.of(places.map(|place| &*place.file))).or_default().push(finding);
        }
        let catch = |cause: Option<usize>, broken: &Break| {
            findings.get(&cause)?.iter().find(|finding| broken.is_caught_by(finding)).map(|finding| finding.rule)
        };
        let refused: BTreeSet<_> =
            report.errors.iter().filter_map(|error| causes.of([&*error.location.file])).collect();

        let mut open = Vec::new();
        // An error keeps some rules from running, for the other changes too.
        let mut is_in_doubt = !report.errors.is_empty();
        for (cause, &change) in batch.iter().enumerate() {
            for &(index, broken) in self.undecided(change) {
                match catch(Some(cause), broken) {
                    Some(rule) => self.decide(index, Verdict::Caught(rule)),
                    None if catch(None, broken).is_some() => is_in_doubt = true,
                    None if refused.contains(&cause) => self.decide(index, Verdict::Refused),
                    None => {}
                }
            }
            open.extend(self.undecided(change).next().map(|_| change));
        }

        if is_in_doubt {
            let (first, second) = open.split_at(open.len() / 2);
            rayon::join(|| self.settle(first, level), || self.settle(second, level));
        } else if level + 1 < DEPTHS.len() {
            self.settle(&open, level + 1);
        } else {
            let survivors = open.iter().flat_map(|change| self.undecided(change));
            survivors.for_each(|&(index, _)| self.decide(index, Verdict::LetThrough));
        }
    }

    fn check(&self, batch: &[&Change], level: usize) -> Report {
        let breaks = batch.iter().map(|change| change.breaks[0].1);
        let config = breaks.clone().find_map(|broken| broken.config.as_ref()).unwrap_or(&self.project.config);
        let changed = Project { config: config.clone(), progress: None, ..self.project.clone() };
        let edits = breaks.flat_map(|broken| broken.edits.clone()).collect();
        judge(&changed, &survey(&changed, edits, DEPTHS[level], &self.caches[level]))
    }

    fn undecided<'c>(&self, change: &'c Change) -> impl Iterator<Item = &'c (usize, &'c Break)> {
        change.breaks.iter().filter(|(index, _)| self.verdicts[*index].get().is_none())
    }

    fn decide(&self, index: usize, verdict: Verdict) {
        self.verdicts[index].get_or_init(|| verdict);
        let decided = self.decided.fetch_add(1, Ordering::Relaxed) + 1;
        self.project.progress.iter().for_each(|report| report(decided, self.verdicts.len()));
    }
}

/// Which change of a batch reaches each file.
struct Causes<'a> {
    by_file: HashMap<&'a str, usize>,
    is_alone: bool,
}

impl<'a> Causes<'a> {
    fn new(batch: &[&Change<'a>]) -> Self {
        let reaches = batch.iter().map(|change| change.reach.iter().flatten()).enumerate();
        let by_file = reaches.flat_map(|(index, files)| files.map(move |&file| (file, index))).collect();
        Self { by_file, is_alone: batch.len() == 1 }
    }

    /// The index of the change that something in these files is due to, if that is beyond doubt.
    fn of<'f>(&self, files: impl IntoIterator<Item = &'f str>) -> Option<usize> {
        if self.is_alone {
            return Some(0);
        }
        let mut reaching = files.into_iter().filter_map(|file| self.by_file.get(file).copied());
        reaching.next().filter(|&first| reaching.all(|other| other == first))
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
