//! Finds the shaders whose inputs were not compared with an earlier stage, because no pipeline lists them.

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::{PayloadKind, Shader, Stage, StageInterface, Varying};

use super::job::Outcomes;
use super::{Job, pipelines};
use crate::layout::normalized_name;
use crate::{Config, Report};

/// A module, and whether its stages were compared with others.
struct Module<'a> {
    job: &'a Job,
    shader: &'a Shader,
    /// The file of the job or, for a prebuilt module, its source if that is known.
    source: &'a str,
    is_in_pipeline: bool,
}

/// Lists those shaders as unverified. `source_of` gives the source of a prebuilt module.
pub(super) fn list<'a>(
    config: &Config,
    outcomes: &'a Outcomes,
    source_of: impl Fn(&str) -> Option<&'a str>,
    report: &mut Report,
) {
    let by_file = pipelines::jobs_by_file(outcomes);
    let expanded = config.pipelines.iter().flat_map(|pipeline| pipelines::expand(config, pipeline, &by_file));
    let listed: BTreeSet<String> = expanded.flatten().map(|build| build.path).collect();
    let mut modules = Vec::new();
    for (job, outcome) in outcomes {
        let Some(shader) = &outcome.shader else { continue };
        let has_several_stages = job.is_further_stage || !outcome.further_stages.is_empty();
        let is_in_pipeline = has_several_stages || listed.contains(&job.name());
        modules.push(Module { job, shader, source: source_of(&job.file).unwrap_or(&job.file), is_in_pipeline });
    }
    let mut in_pipelines: BTreeMap<&str, Vec<&Shader>> = BTreeMap::new();
    for module in modules.iter().filter(|module| module.is_in_pipeline) {
        in_pipelines.entry(module.source).or_default().push(module.shader);
    }
    list_sources(&modules, |source| in_pipelines.contains_key(source), report);
    list_variants(&modules, &in_pipelines, report);
}

/// Lists each source that reads from an earlier stage and has no build in a pipeline, if some shader may feed it. That
/// is any shader which is in no pipeline either, or one with an output that is named like one of the source's inputs.
fn list_sources(modules: &[Module], is_in_pipeline: impl Fn(&str) -> bool, report: &mut Report) {
    let unlisted = || modules.iter().filter(|module| !is_in_pipeline(module.source));
    let has_unlisted_writer = unlisted().flat_map(|module| &module.shader.stages).any(writes_to_later_stage);
    let writers = modules.iter().flat_map(|module| &module.shader.stages).filter(|entry| writes_to_later_stage(entry));
    let written: BTreeSet<String> = writers.flat_map(|entry| &entry.outputs).map(varying_key).collect();
    let may_be_fed = |entry: &StageInterface| {
        has_unlisted_writer || entry.inputs.iter().any(|input| written.contains(&varying_key(input)))
    };
    let whole = modules.iter().filter(|module| pipelines::is_whole_pipeline(module.job, module.shader));
    let whole: BTreeSet<&str> = whole.map(|module| module.source).collect();
    for module in unlisted().filter(|module| !whole.contains(module.source)) {
        if module.shader.stages.iter().any(|entry| reads_from_earlier_stage(entry) && may_be_fed(entry)) {
            report.add_unverified(module.source, "it reads from an earlier stage, and no `[[pipeline]]` says which");
        }
    }
}

/// Lists each variant that is in no pipeline, and reads an input that its source's builds in pipelines do not read.
fn list_variants(modules: &[Module], in_pipelines: &BTreeMap<&str, Vec<&Shader>>, report: &mut Report) {
    for Module { job, shader, source, .. } in modules.iter().filter(|module| !module.is_in_pipeline) {
        let Some((variant, compared)) = job.variant.as_ref().zip(in_pipelines.get(source)) else { continue };
        let is_compared = |input: &Varying| {
            compared.iter().flat_map(|other| inputs_read(other)).any(|other| other.components == input.components)
        };
        if !inputs_read(shader).all(is_compared) {
            let message = format!("its variant `{variant}` reads other inputs than its builds in a `[[pipeline]]`");
            report.add_unverified(*source, format!("{message}; list `{}` in one too", job.name()));
        }
    }
}

/// The inputs that a module reads from an earlier stage.
fn inputs_read(shader: &Shader) -> impl Iterator<Item = &Varying> {
    let readers = shader.stages.iter().filter(|entry| reads_from_earlier_stage(entry));
    readers.flat_map(|entry| &entry.inputs).filter(|input| input.accessed.contains(&true))
}

/// A name in the form that `outUV`, `in_uv` and `input.uv` share.
fn varying_key(varying: &Varying) -> String {
    let name = normalized_name(varying.name.rsplit('.').next().unwrap_or_default());
    ["in", "out"].iter().find_map(|direction| name.strip_prefix(direction)).unwrap_or(&name).to_owned()
}

fn writes_to_later_stage(entry: &StageInterface) -> bool {
    match entry.stage {
        Some(Stage::Task | Stage::RayGeneration) => !entry.payloads.is_empty(),
        stage => stage != Some(Stage::Fragment) && !entry.outputs.is_empty(),
    }
}

fn reads_from_earlier_stage(entry: &StageInterface) -> bool {
    use PayloadKind::{IncomingCallable, IncomingRay, Task};
    let mut used_payloads = entry.payloads.iter().filter(|payload| payload.used);
    let has_payload = used_payloads.any(|payload| matches!(payload.kind, Task | IncomingRay | IncomingCallable));
    let has_input = entry.inputs.iter().any(|input| input.accessed.contains(&true));
    (has_payload || has_input) && !matches!(entry.stage, Some(Stage::Vertex | Stage::Task))
}
