//! Guesses which stages run together.

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::Stage;

use super::inventory::{Inventory, listed};
use crate::config::Pipeline;
use crate::paths::split;
use crate::project::Project;
use crate::read::Kind;
use crate::{Config, Location, Rule};

fn stage_of(file: &str) -> Option<Stage> {
    Kind::of_shader(file)?.stage()
}

/// The stages that share a folder and a name, where those make a whole pipeline.
pub(super) fn find(inventory: &Inventory) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<(&str, &str), BTreeMap<Stage, Vec<&str>>> = BTreeMap::new();
    for shader in inventory.shaders.iter().filter(|shader| !shader.is_variant) {
        if let (Some(stage), (folder, file)) = (stage_of(&shader.file), split(&shader.file)) {
            let stem = file.trim_end_matches(".glsl").rsplit_once('.').map_or(file, |(stem, _)| stem);
            groups.entry((folder, stem)).or_default().entry(stage).or_default().push(&shader.file);
        }
    }
    let pipeline = |mut stages: BTreeMap<Stage, Vec<&str>>| {
        stages.retain(|&stage, _| stage <= Stage::Fragment);
        let has = |stage| stages.contains_key(&stage);
        let is_whole = has(Stage::Fragment)
            && has(Stage::Vertex) != has(Stage::Mesh)
            && has(Stage::TessellationControl) == has(Stage::TessellationEvaluation);
        (is_whole && stages.values().all(|files| files.len() == 1))
            .then(|| stages.values().map(|files| files[0].to_owned()).collect())
    };
    let mut pipelines = groups.into_values().filter_map(pipeline).collect();
    drop_doubtful(inventory, &mut pipelines);
    pipelines
}

/// Drops a pipeline whose stages do not meet, if its folder has an unclaimed stage that may go between.
fn drop_doubtful(inventory: &Inventory, pipelines: &mut Vec<Vec<String>>) {
    let claimed: BTreeSet<&String> = pipelines.iter().flatten().collect();
    let goes_between =
        |file: &&String| stage_of(file).is_some_and(|stage| Stage::Vertex < stage && stage < Stage::Fragment);
    let strays =
        inventory.shaders.iter().map(|shader| &shader.file).filter(goes_between).filter(|file| !claimed.contains(file));
    let folders: BTreeSet<&str> = strays.map(|file| split(file).0).collect();
    let stages_meet = |stages: &[String]| {
        let stages: Vec<_> = stages.iter().map(|path| listed(path)).collect();
        let pipelines = vec![Pipeline { stages: stages.clone(), location: Location::default() }];
        let config = Config { pipelines, shaders: Vec::new(), host: Vec::new(), ..inventory.config().clone() };
        let report = Project { only: Some(stages), ..Project::new(config) }.check();
        report.findings.iter().all(|finding| finding.rule != Rule::Interface)
    };
    pipelines.retain(|stages| !folders.contains(split(&stages[0]).0) || stages_meet(stages));
}
