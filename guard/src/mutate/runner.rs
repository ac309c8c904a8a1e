//! Checks the tree with a batch of changes made, and finds which change caused each finding.
//!
//! It is a full check, so every rule takes part. A finding is caused by the one change that affects one of its
//! locations. If there is no such change, or more than one, the batch is halved until the cause is certain.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Mutation;
use super::batch::Change;
use crate::project::{Cache, Depth, Project, analyze, make_report};
use crate::{Finding, Report, Rule};

/// The tokens are checked first, which is quick, and the modules only if those show nothing.
pub(super) const DEPTHS: [Depth; 2] = [Depth::Sources, Depth::Modules];

/// What became of a mutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Caught(Rule),
    Survived,
    /// The compiler itself rejects it.
    DoesNotCompile,
}

pub(super) struct Runner<'a> {
    project: &'a Project,
    /// The results for the unchanged tree, at each of the `DEPTHS`.
    caches: &'a [Cache; 2],
    /// The verdict of each mutation, by index.
    verdicts: Vec<OnceLock<Verdict>>,
    decided: AtomicUsize,
}

impl<'a> Runner<'a> {
    pub fn new(project: &'a Project, caches: &'a [Cache; 2], mutations: usize) -> Self {
        Self { project, caches, verdicts: vec![OnceLock::new(); mutations], decided: AtomicUsize::new(0) }
    }

    /// The verdict of each mutation whose batch has been run.
    pub fn verdicts(self) -> Vec<Option<Verdict>> {
        self.verdicts.into_iter().map(OnceLock::into_inner).collect()
    }

    pub fn run(&self, batch: &[Change]) {
        self.resolve(&Vec::from_iter(batch), 0);
    }

    /// Decides every mutation of the batch, starting at the depth `DEPTHS[level]`.
    fn resolve(&self, batch: &[&Change], level: usize) {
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
        let catch = |cause: Option<usize>, mutation: &Mutation| {
            findings.get(&cause)?.iter().find(|finding| mutation.is_caught_by(finding)).map(|finding| finding.rule)
        };
        let failing: BTreeSet<_> =
            report.errors.iter().filter_map(|error| causes.of([&*error.location.file])).collect();

        let mut pending = Vec::new();
        // An error keeps some rules from running, for the other changes too.
        let mut is_in_doubt = !report.errors.is_empty();
        for (cause, &change) in batch.iter().enumerate() {
            for &(index, mutation) in self.undecided(change) {
                match catch(Some(cause), mutation) {
                    Some(rule) => self.decide(index, Verdict::Caught(rule)),
                    None if catch(None, mutation).is_some() => is_in_doubt = true,
                    None if failing.contains(&cause) => self.decide(index, Verdict::DoesNotCompile),
                    None => {}
                }
            }
            pending.extend(self.undecided(change).next().map(|_| change));
        }

        if is_in_doubt {
            let (first, second) = pending.split_at(pending.len() / 2);
            rayon::join(|| self.resolve(first, level), || self.resolve(second, level));
        } else if level + 1 < DEPTHS.len() {
            self.resolve(&pending, level + 1);
        } else {
            let survivors = pending.iter().flat_map(|change| self.undecided(change));
            survivors.for_each(|&(index, _)| self.decide(index, Verdict::Survived));
        }
    }

    fn check(&self, batch: &[&Change], level: usize) -> Report {
        let mutations = batch.iter().map(|change| change.mutations[0].1);
        let config = mutations.clone().find_map(|mutation| mutation.config.as_ref()).unwrap_or(&self.project.config);
        let changed = Project { config: config.clone(), progress: None, ..self.project.clone() };
        let edits = mutations.flat_map(|mutation| mutation.edits.clone()).collect();
        make_report(&changed, &analyze(&changed, edits, DEPTHS[level], &self.caches[level]))
    }

    fn undecided<'c>(&self, change: &'c Change) -> impl Iterator<Item = &'c (usize, &'c Mutation)> {
        change.mutations.iter().filter(|(index, _)| self.verdicts[*index].get().is_none())
    }

    fn decide(&self, index: usize, verdict: Verdict) {
        self.verdicts[index].get_or_init(|| verdict);
        let decided = self.decided.fetch_add(1, Ordering::Relaxed) + 1;
        self.project.progress.iter().for_each(|report| report(decided, self.verdicts.len()));
    }
}

/// Which change of a batch affects each file.
struct Causes<'a> {
    by_file: HashMap<&'a str, usize>,
    is_alone: bool,
}

impl<'a> Causes<'a> {
    fn new(batch: &[&Change<'a>]) -> Self {
        let affected = batch.iter().map(|change| change.affected_files.iter().flatten()).enumerate();
        let by_file = affected.flat_map(|(index, files)| files.map(move |&file| (file, index))).collect();
        Self { by_file, is_alone: batch.len() == 1 }
    }

    /// The index of the change that caused something in these files, if that is certain.
    fn of<'f>(&self, files: impl IntoIterator<Item = &'f str>) -> Option<usize> {
        if self.is_alone {
            return Some(0);
        }
        let mut affecting = files.into_iter().filter_map(|file| self.by_file.get(file).copied());
        affecting.next().filter(|&first| affecting.all(|other| other == first))
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
