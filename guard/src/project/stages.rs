//! Files that hold several stages: the jobs of their further stages, and any `main` that no job compiles.

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::{Shader, Stage};

use super::job::Outcomes;
use super::{Job, Role};
use crate::Report;
use crate::read::Kind;

impl Job {
    /// The job of another stage of the same file and variant.
    pub(super) fn further_stage(&self, stage: Stage) -> Self {
        Self { kind: Kind::Stage(stage), is_further_stage: true, ..self.clone() }
    }
}

/// A job for each stage that the first build of a file has left out.
pub(super) fn further_jobs(outcomes: &Outcomes) -> Vec<Job> {
    outcomes
        .iter()
        .flat_map(|(job, outcome)| outcome.further_stages.iter().map(|&stage| job.further_stage(stage)))
        .collect()
}

/// The shaders of the further stages, by the file and variant that they belong to.
pub(super) struct FurtherStages<'a>(BTreeMap<(&'a str, Option<&'a str>), Vec<&'a Shader>>);

impl<'a> FurtherStages<'a> {
    pub fn new(outcomes: &'a Outcomes) -> Self {
        let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (job, outcome) in outcomes.iter().filter(|(job, _)| job.is_further_stage) {
            all.entry((&*job.file, job.variant.as_deref())).or_default().extend(&outcome.shader);
        }
        Self(all)
    }

    /// The shaders of a pipeline: those listed, and the further stages of their files for which none is listed.
    pub fn complete(&self, listed: &[(&'a Job, &'a Shader)]) -> Vec<(&'a str, &'a Shader)> {
        let stage = |shader: &Shader| shader.stages.first().and_then(|entry| entry.stage);
        let mut all: Vec<_> = listed.iter().map(|&(job, shader)| (&*job.file, shader)).collect();
        for &(job, first) in listed.iter().filter(|(job, _)| !job.is_further_stage) {
            for &further in self.0.get(&(&*job.file, job.variant.as_deref())).into_iter().flatten() {
                let runs_alone = [first, further].map(stage).contains(&Some(Stage::Compute));
                if !runs_alone && all.iter().all(|&(_, other)| stage(other) != stage(further)) {
                    all.push((&job.file, further));
                }
            }
        }
        all
    }
}

/// Lists the files with a `main` that lies in a dead branch in every build.
pub(super) fn list_unbuilt(outcomes: &Outcomes, report: &mut Report) {
    let mut unbuilt: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (job, outcome) in outcomes.iter().filter(|(job, _)| job.role == Role::Full) {
        let dead = &outcome.dead_mains;
        unbuilt.entry(&job.file).or_insert_with(|| dead.clone()).retain(|main| dead.contains(main));
    }
    for (file, _) in unbuilt.iter().filter(|(_, mains)| !mains.is_empty()) {
        let what = if Kind::of_contract(file).has_imports() { "an entry point or a binding" } else { "a `main`" };
        let message = format!("it has {what} that no build compiles; add a `[[variant]]` with its macros");
        report.add_unverified(*file, message);
    }
}
