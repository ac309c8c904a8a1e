//! Expands each `[[pipeline]]` into lists of builds, and compares the stages of each list.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::{Shader, Stage};

use super::job::{Outcome, Outcomes};
use super::stages::FurtherStages;
use super::{Job, Project, Role};
use crate::config::{Listed, Pipeline};
use crate::rules::modules::ModuleRules;
use crate::rules::vacuous;
use crate::{Config, Report};

/// One build of a stage.
struct Build {
    name: String,
    defines: BTreeMap<String, String>,
}

pub(super) fn check(project: &Project, rules: &ModuleRules, outcomes: &Outcomes, report: &mut Report) {
    let further = FurtherStages::new(outcomes);
    check_listed(project, rules, outcomes, &further, report);

    // The stages of one file run together unless a pipeline lists the file.
    let stages = project.config.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
    let listed: BTreeSet<&str> = stages.map(|stage| &*stage.path).collect();
    for (job, outcome) in outcomes.iter().filter(|(job, _)| !listed.contains(&*job.name())) {
        let Some(shader) = &outcome.shader else { continue };
        let stages = further.complete(&[(job, shader)]);
        if stages.len() > 1 {
            rules.check_pipeline(&stages, &[], report);
            report.checked.pipelines += 1;
        }
        if is_whole_pipeline(job, shader) && !listed.contains(&*job.file) {
            rules.check_stages(&job.file, shader, report);
            report.checked.pipelines += 1;
        }
    }
}

fn check_listed<'a>(
    project: &Project,
    rules: &ModuleRules,
    outcomes: &'a Outcomes,
    further: &FurtherStages<'a>,
    report: &mut Report,
) {
    let modules = outcomes.iter().filter(|(_, outcome)| outcome.shader.is_some() || outcome.lacks_module());
    let by_name: HashMap<String, (&Job, &Outcome)> =
        modules.map(|(job, outcome)| (job.name(), (job, &**outcome))).collect();
    let by_file = jobs_by_file(outcomes);
    for pipeline in &project.config.pipelines {
        if pipeline.stages.is_empty() {
            vacuous::empty_pipeline(&pipeline.location, report);
            continue;
        }
        for builds in expand(&project.config, pipeline, &by_file) {
            let mut stages = Vec::new();
            for build in &builds {
                match by_name.get(&build.path) {
                    Some((job, outcome)) => stages.extend(outcome.shader.as_ref().map(|shader| (*job, shader))),
                    None if project.only.is_none() => vacuous::no_such_shader(build, report),
                    None => {}
                }
            }
            if stages.len() == builds.len() {
                rules.check_pipeline(&further.complete(&stages), &pipeline.entry_points, report);
                report.checked.pipelines += 1;
            }
        }
    }
}

/// Whether a job's file is WGSL with both a vertex and a fragment entry point, which then run together.
pub(super) fn is_whole_pipeline(job: &Job, shader: &Shader) -> bool {
    let has = |stage| shader.stages.iter().any(|entry| entry.stage == Some(stage));
    job.kind.has_imports() && has(Stage::Vertex) && has(Stage::Fragment)
}

pub(super) fn jobs_by_file(outcomes: &Outcomes) -> HashMap<&str, Vec<&Job>> {
    let mut by_file: HashMap<&str, Vec<&Job>> = HashMap::new();
    for (job, _) in outcomes.iter().filter(|(job, _)| job.role == Role::Full) {
        by_file.entry(&job.file).or_default().push(job);
    }
    by_file
}

/// The lists of builds that a pipeline stands for. `jobs` has the jobs of each file.
///
/// Each build of each stage runs with one build of every other stage: the first that agrees with it on the macros
/// which both stages vary.
pub(super) fn expand(config: &Config, pipeline: &Pipeline, jobs: &HashMap<&str, Vec<&Job>>) -> Vec<Vec<Listed>> {
    let stages: Vec<Vec<Build>> = pipeline.stages.iter().map(|stage| builds(config, &stage.path, jobs)).collect();
    let varied: Vec<BTreeSet<&String>> = stages.iter().map(|builds| varied_macros(builds)).collect();
    let mut all: BTreeSet<Vec<&str>> = BTreeSet::new();
    for (own_stage, builds) in stages.iter().enumerate() {
        // One list for each build of this stage. It stays short if another stage has no partner for the build.
        let mut lists: Vec<Vec<&str>> = vec![Vec::new(); builds.len()];
        for (stage, partners) in stages.iter().enumerate() {
            let common = &varied[own_stage] & &varied[stage];
            let values = |build: &Build| Vec::from_iter(common.iter().map(|&name| build.defines.get(name).cloned()));
            let by_values: HashMap<_, _> = partners.iter().rev().map(|partner| (values(partner), partner)).collect();
            for (build, list) in builds.iter().zip(&mut lists) {
                let partner = if stage == own_stage { Some(build) } else { by_values.get(&values(build)).copied() };
                list.extend(partner.map(|partner| &*partner.name));
            }
        }
        all.extend(lists.into_iter().filter(|list| list.len() == stages.len()));
    }
    if all.is_empty() {
        return vec![pipeline.stages.clone()];
    }
    let listed = |(name, stage): (&str, &Listed)| Listed { path: name.to_owned(), location: stage.location.clone() };
    all.into_iter().map(|names| names.into_iter().zip(&pipeline.stages).map(listed).collect()).collect()
}

/// The builds that a stage's name means. A file's name means all its builds if they come from a matrix or if none is
/// plain. Otherwise it means the plain build.
fn builds(config: &Config, stage: &str, jobs: &HashMap<&str, Vec<&Job>>) -> Vec<Build> {
    let own = jobs.get(stage).map_or(&[][..], Vec::as_slice);
    let has_matrix = config.variants.of(stage).any(|variant| !variant.keeps_plain && !variant.is_logged);
    if own.is_empty() || !has_matrix && own.iter().any(|job| job.variant.is_none()) {
        return vec![Build { name: stage.to_owned(), defines: BTreeMap::new() }];
    }
    let defines = |job: &Job| config.defines_of(stage, job.variant.as_deref()).into_iter().collect();
    let first_stages = own.iter().filter(|job| !job.is_further_stage);
    first_stages.map(|job| Build { name: job.name(), defines: defines(job) }).collect()
}

/// The macros that are not the same in all builds.
fn varied_macros(builds: &[Build]) -> BTreeSet<&String> {
    let names: BTreeSet<&String> = builds.iter().flat_map(|build| build.defines.keys()).collect();
    let differs = |name: &&String| builds.iter().any(|build| build.defines.get(*name) != builds[0].defines.get(*name));
    names.into_iter().filter(differs).collect()
}
