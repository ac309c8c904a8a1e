//! Guesses which stages run together.

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::Stage;

use super::inventory::{Inventory, listed};
use crate::config::Pipeline;
use crate::paths::split;
use crate::project::Project;
use crate::read::outside::{Language, split_stage};
use crate::{Config, Rule};

/// One stage of a source that compiles.
struct Staged<'a> {
    file: &'a str,
    /// The name of the file, without what tells its stage and its language.
    stem: String,
    /// Nothing for GLSL.
    language: Option<Language>,
    stage: Stage,
}

fn staged(inventory: &Inventory) -> Vec<Staged<'_>> {
    let mut all = Vec::new();
    for (job, outcome) in inventory.survey.done.iter().filter(|(job, _)| job.suffix().is_none()) {
        let Some(shader) = &outcome.shader else { continue };
        let file = &*job.file;
        let language = job.kind.language();
        if language.is_some() {
            let stages = shader.stages.iter().filter_map(|entry| entry.stage);
            all.extend(stages.map(|stage| Staged { file, stem: split_stage(file).0, language, stage }));
        } else if let Some(stage) = job.kind.stage() {
            let name = split(file).1;
            let stem = name.trim_end_matches(".glsl").rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
            all.push(Staged { file, stem, language, stage });
        }
    }
    all
}

/// The stages that share a folder and a name, where those make a whole pipeline.
pub(super) fn find(inventory: &Inventory) -> Vec<Vec<String>> {
    let all = staged(inventory);
    let mut groups: BTreeMap<_, BTreeMap<Stage, Vec<&str>>> = BTreeMap::new();
    for Staged { file, stem, language, stage } in &all {
        groups.entry((split(file).0, stem, language)).or_default().entry(*stage).or_default().push(file);
    }
    let pipeline = |mut stages: BTreeMap<Stage, Vec<&str>>| {
        stages.retain(|&stage, _| stage <= Stage::Fragment);
        let has = |stage| stages.contains_key(&stage);
        let is_whole = has(Stage::Fragment)
            && has(Stage::Vertex) != has(Stage::Mesh)
            && has(Stage::TessellationControl) == has(Stage::TessellationEvaluation);
        let mut files: Vec<String> = stages.values().map(|files| files[0].to_owned()).collect();
        files.dedup();
        (is_whole && stages.values().all(|files| files.len() == 1)).then_some(files)
    };
    let mut pipelines = groups.into_values().filter_map(pipeline).collect();
    drop_doubtful(inventory, &all, &mut pipelines);
    pipelines.extend(ray_tracing(&all));
    pipelines
}

/// The ray tracing stages of each folder that has one file with a ray generation shader.
fn ray_tracing(all: &[Staged]) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<_, Vec<&Staged>> = BTreeMap::new();
    for staged in all.iter().filter(|staged| staged.stage >= Stage::RayGeneration) {
        groups.entry((split(staged.file).0, staged.language)).or_default().push(staged);
    }
    let pipeline = |mut stages: Vec<&Staged>| {
        stages.sort_by_key(|staged| (staged.stage, staged.file));
        let generators = stages.iter().filter(|staged| staged.stage == Stage::RayGeneration);
        let is_one = generators.map(|staged| staged.file).collect::<BTreeSet<_>>().len() == 1;
        let mut seen = BTreeSet::new();
        let files = stages.iter().map(|staged| staged.file).filter(|file| seen.insert(*file)).map(str::to_owned);
        (is_one && stages.len() > 1).then(|| files.collect())
    };
    groups.into_values().filter_map(pipeline).collect()
}

/// Drops a pipeline whose stages do not meet, if its folder has an unclaimed stage that may go between.
fn drop_doubtful(inventory: &Inventory, all: &[Staged], pipelines: &mut Vec<Vec<String>>) {
    let claimed: BTreeSet<&str> = pipelines.iter().flatten().map(String::as_str).collect();
    let between = all.iter().filter(|staged| Stage::Vertex < staged.stage && staged.stage < Stage::Fragment);
    let strays = between.map(|staged| staged.file).filter(|file| !claimed.contains(file));
    let folders: BTreeSet<&str> = strays.map(|file| split(file).0).collect();
    let stages_meet = |stages: &[String]| {
        let stages: Vec<_> = stages.iter().map(|path| listed(path)).collect();
        let pipelines = vec![Pipeline { stages: stages.clone(), ..Pipeline::default() }];
        let config = Config { pipelines, shaders: Vec::new(), host: Vec::new(), ..inventory.config().clone() };
        let report = Project { config, only: Some(stages), ..inventory.project.clone() }.check();
        report.findings.iter().all(|finding| finding.rule != Rule::Interface)
    };
    pipelines.retain(|stages| !folders.contains(split(&stages[0]).0) || stages_meet(stages));
}
