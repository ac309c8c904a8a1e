//! Guesses which stages run together.

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::Stage;

use super::inventory::{Inventory, listed};
use crate::config::Pipeline;
use crate::paths::split;
use crate::project::Project;
use crate::read::external::{Language, split_stage};
use crate::{Config, Rule};

/// One stage of a source that compiles.
struct SourceStage<'a> {
    file: &'a str,
    /// The name of the file, without the parts that give its stage and its language.
    stem: String,
    /// It is `None` for GLSL.
    language: Option<Language>,
    stage: Stage,
}

fn source_stages(inventory: &Inventory) -> Vec<SourceStage<'_>> {
    let mut all = Vec::new();
    for (job, outcome) in inventory.analysis.outcomes.iter().filter(|(job, _)| job.suffix().is_none()) {
        let Some(shader) = &outcome.shader else { continue };
        let file = &*job.file;
        let language = job.kind.language();
        if language.is_some() {
            let stages = shader.stages.iter().filter_map(|entry| entry.stage);
            all.extend(stages.map(|stage| SourceStage { file, stem: split_stage(file).0, language, stage }));
        } else if let Some(stage) = job.kind.stage() {
            let name = split(file).1;
            let stem = name.trim_end_matches(".glsl").rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
            all.push(SourceStage { file, stem, language, stage });
        }
    }
    all
}

/// The stages that share a folder and a name, where those make a whole pipeline.
pub(super) fn find(inventory: &Inventory) -> Vec<Vec<String>> {
    let all = source_stages(inventory);
    let mut groups: BTreeMap<_, BTreeMap<Stage, Vec<&str>>> = BTreeMap::new();
    for SourceStage { file, stem, language, stage } in &all {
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
fn ray_tracing(all: &[SourceStage]) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<_, Vec<&SourceStage>> = BTreeMap::new();
    for own in all.iter().filter(|own| own.stage >= Stage::RayGeneration) {
        groups.entry((split(own.file).0, own.language)).or_default().push(own);
    }
    let pipeline = |mut stages: Vec<&SourceStage>| {
        stages.sort_by_key(|own| (own.stage, own.file));
        let generators = stages.iter().filter(|own| own.stage == Stage::RayGeneration);
        let is_one = generators.map(|own| own.file).collect::<BTreeSet<_>>().len() == 1;
        let mut seen = BTreeSet::new();
        let files = stages.iter().map(|own| own.file).filter(|file| seen.insert(*file)).map(str::to_owned);
        (is_one && stages.len() > 1).then(|| files.collect())
    };
    groups.into_values().filter_map(pipeline).collect()
}

/// Drops each pipeline whose stages do not match, if its folder has a stage in no pipeline that may belong between
/// them.
fn drop_doubtful(inventory: &Inventory, all: &[SourceStage], pipelines: &mut Vec<Vec<String>>) {
    let in_pipelines: BTreeSet<&str> = pipelines.iter().flatten().map(String::as_str).collect();
    let between = all.iter().filter(|own| Stage::Vertex < own.stage && own.stage < Stage::Fragment);
    let unclaimed = between.map(|own| own.file).filter(|file| !in_pipelines.contains(file));
    let folders: BTreeSet<&str> = unclaimed.map(|file| split(file).0).collect();
    let stages_match = |stages: &[String]| {
        let stages: Vec<_> = stages.iter().map(|path| listed(path)).collect();
        let pipelines = vec![Pipeline { stages: stages.clone(), ..Pipeline::default() }];
        let config = Config { pipelines, shaders: Vec::new(), host: Vec::new(), ..inventory.config().clone() };
        let report = Project { config, only: Some(stages), ..inventory.project.clone() }.check();
        report.findings.iter().all(|finding| finding.rule != Rule::Interface)
    };
    pipelines.retain(|stages| !folders.contains(split(&stages[0]).0) || stages_match(stages));
}
