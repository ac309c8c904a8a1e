//! Files that hold several stages: their further jobs, their pipelines, and any `main` that no job compiles.
//! Also the stages that no pipeline takes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use shaderpact_contract::{PayloadKind, Shader, Stage, StageInterface, Varying};

use super::job::Outcome;
use super::{Job, Role};
use crate::layout::plain_name;
use crate::read::Kind;
use crate::{Config, Report};

type Done = [(Job, Arc<Outcome>)];

impl Job {
    /// The job of another stage of the same file and variant.
    pub(super) fn further_stage(&self, stage: Stage) -> Self {
        Self { kind: Kind::Stage(stage), is_further_stage: true, ..self.clone() }
    }
}

/// A job for each stage that the first build of a file has left out.
pub(super) fn further_jobs(done: &Done) -> Vec<Job> {
    done.iter()
        .flat_map(|(job, outcome)| outcome.further_stages.iter().map(|&stage| job.further_stage(stage)))
        .collect()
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

/// Whether it is a source with both a vertex and a fragment stage, which then run together.
pub(super) fn feeds_itself(job: &Job, shader: &Shader) -> bool {
    let has = |stage| shader.stages.iter().any(|entry| entry.stage == Some(stage));
    job.kind.has_imports() && has(Stage::Vertex) && has(Stage::Fragment)
}

/// Lists the files with a `main` that lies in a dead branch in every build.
pub(super) fn list_unbuilt(done: &Done, report: &mut Report) {
    let mut unbuilt: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (job, outcome) in done.iter().filter(|(job, _)| job.role == Role::Whole) {
        let dead = &outcome.dead_mains;
        unbuilt.entry(&job.file).or_insert_with(|| dead.clone()).retain(|main| dead.contains(main));
    }
    for (file, _) in unbuilt.iter().filter(|(_, mains)| !mains.is_empty()) {
        let what = if Kind::of_contract(file).has_imports() { "an entry point or a binding" } else { "a `main`" };
        report.add_unverified(
            *file,
            format!("it has {what} that no build compiles; add a `[[variant]]` with its macros"),
        );
    }
}

/// Lists the shaders that read from an earlier stage and are in no pipeline, if some shader may feed them: one that is in
/// no pipeline either, or one with an output that is named like an input of theirs.
/// `source_of` gives the source of a prebuilt module, which stands for it.
pub(super) fn list_unfed<'a>(
    config: &Config,
    done: &'a Done,
    source_of: impl Fn(&str) -> Option<&'a str>,
    report: &mut Report,
) {
    let listed: BTreeSet<&str> = config.pipelines.iter().flat_map(|p| &p.stages).map(|stage| &*stage.path).collect();
    let origin = |job: &'a Job| job.kind.is_prebuilt().then(|| source_of(&job.file)).flatten().unwrap_or(&job.file);
    let is_fed = |job: &&Job| job.is_further_stage || listed.contains(&*job.name());
    let fed: BTreeSet<&str> = done.iter().map(|(job, _)| job).filter(is_fed).map(origin).collect();
    let unlisted = done.iter().filter(|(job, _)| !fed.contains(origin(job)));
    let entries = unlisted.flat_map(|(job, outcome)| {
        outcome.shader.iter().flat_map(|shader| &shader.stages).map(move |entry| (job, entry))
    });
    let whole = done.iter().filter(|(job, outcome)| outcome.shader.iter().any(|shader| feeds_itself(job, shader)));
    let whole: BTreeSet<&str> = whole.map(|(job, _)| &*job.file).collect();
    let has_free_feeder = entries.clone().any(|(_, entry)| feeds(entry));
    let all = done.iter().flat_map(|(_, outcome)| &outcome.shader).flat_map(|shader| &shader.stages);
    let written: BTreeSet<String> =
        all.filter(|entry| feeds(entry)).flat_map(|entry| &entry.outputs).map(key).collect();
    let may_be_fed =
        |entry: &StageInterface| has_free_feeder || entry.inputs.iter().any(|input| written.contains(&key(input)));
    for (job, _) in entries.filter(|&(job, entry)| reads(entry) && may_be_fed(entry) && !whole.contains(origin(job))) {
        report.add_unverified(origin(job), "it reads from an earlier stage, and no `[[pipeline]]` says which");
    }
}

/// A name in the form that `outUV`, `in_uv` and `input.uv` share.
fn key(varying: &Varying) -> String {
    let name = plain_name(varying.name.rsplit('.').next().unwrap_or_default());
    ["in", "out"].iter().find_map(|direction| name.strip_prefix(direction)).unwrap_or(&name).to_owned()
}

fn feeds(entry: &StageInterface) -> bool {
    match entry.stage {
        Some(Stage::Task | Stage::RayGeneration) => !entry.payloads.is_empty(),
        stage => stage != Some(Stage::Fragment) && !entry.outputs.is_empty(),
    }
}

fn reads(entry: &StageInterface) -> bool {
    use PayloadKind::{IncomingCallable, IncomingRay, Task};
    let has_payload = entry.payloads.iter().any(|p| p.used && matches!(p.kind, Task | IncomingRay | IncomingCallable));
    let has_input = entry.inputs.iter().any(|input| input.accessed.contains(&true));
    (has_payload || has_input) && !matches!(entry.stage, Some(Stage::Vertex | Stage::Task))
}
