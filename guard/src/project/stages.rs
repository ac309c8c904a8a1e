//! Files that hold several stages: their further jobs, their pipelines, and any `main` that no job compiles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use shaderpact_contract::{Shader, Stage};

use super::job::Outcome;
use super::{Job, Role};
use crate::Report;
use crate::read::Kind;

type Done = [(Job, Arc<Outcome>)];

/// A job for each stage that the first build of a file has left out.
pub(super) fn further_jobs(done: &Done) -> Vec<Job> {
    let further = |job: &Job, stage| Job { kind: Kind::Stage(stage), is_further_stage: true, ..job.clone() };
    done.iter().flat_map(|(job, outcome)| outcome.further_stages.iter().map(|&stage| further(job, stage))).collect()
}

/// The shaders of the further stages, by the file and variant that they belong to.
pub(super) struct FurtherStages<'a>(BTreeMap<(&'a str, Option<&'a str>), Vec<&'a Shader>>);

impl<'a> FurtherStages<'a> {
    pub fn new(done: &'a Done) -> Self {
        let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (job, outcome) in done.iter().filter(|(job, _)| job.is_further_stage) {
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
pub(super) fn list_unbuilt(done: &Done, report: &mut Report) {
    let mut unbuilt: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (job, outcome) in done.iter().filter(|(job, _)| job.role == Role::Whole) {
        let dead = &outcome.dead_mains;
        unbuilt.entry(&job.file).or_insert_with(|| dead.clone()).retain(|main| dead.contains(main));
    }
    for (file, _) in unbuilt.iter().filter(|(_, mains)| !mains.is_empty()) {
        report.add_unverified(*file, "it has a `main` that no build compiles; add a `[[variant]]` with its macros");
    }
}
