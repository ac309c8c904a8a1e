//! A pipeline of sources that have many builds stands for many pipelines.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::job::Outcome;
use super::{Job, Role};
use crate::Config;
use crate::config::{Listed, Pipeline};

/// One build of a stage.
struct Build {
    name: String,
    defines: BTreeMap<String, String>,
}

pub(super) fn jobs_by_file(done: &[(Job, Arc<Outcome>)]) -> HashMap<&str, Vec<&Job>> {
    let mut by_file: HashMap<&str, Vec<&Job>> = HashMap::new();
    for (job, _) in done.iter().filter(|(job, _)| job.role == Role::Whole) {
        by_file.entry(&job.file).or_default().push(job);
    }
    by_file
}

/// The lists of builds that a pipeline means. Each build of each stage runs with a build of every other stage that
/// agrees with it on the macros which both vary. `jobs` has the jobs of each file.
pub(super) fn expand(config: &Config, pipeline: &Pipeline, jobs: &HashMap<&str, Vec<&Job>>) -> Vec<Vec<Listed>> {
    let stages: Vec<Vec<Build>> = pipeline.stages.iter().map(|stage| builds(config, &stage.path, jobs)).collect();
    let varied: Vec<BTreeSet<&String>> = stages.iter().map(|builds| varied(builds)).collect();
    let mut all: BTreeSet<Vec<&str>> = BTreeSet::new();
    for (leader, builds) in stages.iter().enumerate() {
        let mut lists: Vec<Option<Vec<&str>>> = vec![Some(Vec::new()); builds.len()];
        for (index, partners) in stages.iter().enumerate() {
            let common = &varied[leader] & &varied[index];
            let key = |build: &Build| Vec::from_iter(common.iter().map(|&name| build.defines.get(name).cloned()));
            let by_key: HashMap<_, _> = partners.iter().rev().map(|partner| (key(partner), partner)).collect();
            for (build, list) in builds.iter().zip(&mut lists) {
                match (if index == leader { Some(&build) } else { by_key.get(&key(build)) }, list.as_mut()) {
                    (Some(partner), Some(list)) => list.push(&partner.name),
                    _ => *list = None,
                }
            }
        }
        all.extend(lists.into_iter().flatten());
    }
    if all.is_empty() {
        return vec![pipeline.stages.clone()];
    }
    let listed = |(name, stage): (&str, &Listed)| Listed { path: name.to_owned(), location: stage.location.clone() };
    all.into_iter().map(|names| names.into_iter().zip(&pipeline.stages).map(listed).collect()).collect()
}

/// A file's name means all its builds if they come from a matrix or if none is plain, and else the plain one.
fn builds(config: &Config, stage: &str, jobs: &HashMap<&str, Vec<&Job>>) -> Vec<Build> {
    let own = jobs.get(stage).map_or(&[][..], Vec::as_slice);
    let has_matrix = config.variants.of(stage).any(|variant| !variant.keeps_plain && !variant.is_logged);
    if own.is_empty() || !has_matrix && own.iter().any(|job| job.variant.is_none()) {
        return vec![Build { name: stage.to_owned(), defines: BTreeMap::new() }];
    }
    let defines = |job: &Job| config.defines_of(stage, job.variant.as_deref()).into_iter().collect();
    own.iter()
        .filter(|job| !job.is_further_stage)
        .map(|job| Build { name: job.name(), defines: defines(job) })
        .collect()
}

/// The macros that are not the same in all builds.
fn varied(builds: &[Build]) -> BTreeSet<&String> {
    let names: BTreeSet<&String> = builds.iter().flat_map(|build| build.defines.keys()).collect();
    let differs = |name: &&String| builds.iter().any(|build| build.defines.get(*name) != builds[0].defines.get(*name));
    names.into_iter().filter(differs).collect()
}
