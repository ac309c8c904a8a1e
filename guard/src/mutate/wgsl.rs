//! Breaks of WGSL and WESL files: own copies of constants, structs that drift or grow, and inputs that nothing feeds.

use std::collections::BTreeSet;

use shaderpact_contract::{Block, BlockKind, Location as Place, Stage, StageInterface, Varying};

use super::modules::{FAR_LOCATION, GROWN, UNFED};
use super::names::COPY;
use super::{Break, Family};
use crate::paths::name_of;
use crate::project::Survey;
use crate::read::Kind;
use crate::read::token::{self, Language, find_end};
use crate::{Config, Rule};

const DRIFTED: Family = Family {
    name: "a WGSL copy with a member moved",
    rule: Some(Rule::Layout),
    advice: "remove the waiver that covers it",
};

pub(super) fn breaks(config: &Config, survey: &Survey) -> Vec<Break> {
    let built = || survey.done.iter().filter(|(job, _)| job.kind.has_imports());
    let shaders = || built().filter_map(|(_, outcome)| outcome.shader.as_ref());
    let contract = &survey.contract;
    let is_shared = |place: &Place| contract.files.iter().any(|file| file == place.file());

    let mut breaks = Vec::new();
    let roots = built().filter(|(_, outcome)| !outcome.is_header).map(|(job, _)| &job.file);
    let roots: Vec<_> =
        BTreeSet::from_iter(roots).into_iter().filter_map(|file| survey.tree.source(file).ok()).collect();
    for (constant, source) in contract.constants.iter().zip(roots.iter().cycle()) {
        let line = format!("fn guard_mutant() {{ const {} = {}; }}", constant.name, constant.value);
        breaks.push(Break::append(&COPY, source, &line, format!("`{line}` is added")));
    }
    for block in &contract.blocks {
        let room = match block.kind {
            BlockKind::Push => config.device.max_push_constants_size,
            BlockKind::Uniform => config.device.max_uniform_buffer_range,
            _ => continue,
        };
        breaks.extend(with_member(&GROWN, block, &format!("array<vec4f, {}>", room / 16 + 1)));
    }
    let blocks = shaders().flat_map(|shader| &shader.blocks).map(|variable| &variable.block);
    let copies = blocks.filter(|own| !is_shared(&own.location) && contract.block(&own.name).is_some());
    breaks.extend(copies.filter_map(|copy| with_member(&DRIFTED, copy, "vec4f")));

    let stages = || shaders().flat_map(|shader| &shader.stages);
    // A struct that a vertex stage returns would move on both sides.
    let written: BTreeSet<String> =
        stages().flat_map(|entry| &entry.outputs).map(|own| own.location.to_string()).collect();
    let is_fragment = |entry: &&StageInterface| entry.stage == Some(Stage::Fragment);
    let read = stages().filter(is_fragment).flat_map(|entry| &entry.inputs).filter(|own| own.accessed.contains(&true));
    breaks.extend(read.filter(|input| !written.contains(&input.location.to_string())).filter_map(unfed));

    let mut seen = BTreeSet::new();
    breaks.retain(|broken| seen.insert((broken.location.clone(), broken.description.clone())));
    breaks
}

/// The struct of a block, with one more member before all others.
fn with_member(family: &'static Family, block: &Block, ty: &str) -> Option<Break> {
    let Place { source, span } = &block.location;
    let rest = source.text()[span.end..].trim_start().strip_prefix('{')?;
    let at = source.text().len() - rest.len();
    let description = format!("`{}` gains a first member of `{ty}`", block.name);
    let is_wgsl = Kind::of_contract(name_of(source)).has_imports();
    is_wgsl.then(|| Break::replace(family, source, at..at, &format!("guard_mutant: {ty},"), description))
}

fn unfed(input: &Varying) -> Option<Break> {
    let Place { source, span } = &input.location;
    let before = token::lex(&source.text()[..span.start], Language::Wgsl);
    let value = before.windows(2).rposition(|pair| pair[0].is("location") && pair[1].is("("))? + 2;
    let bytes = before.get(value)?.start..before.get(find_end(&before, value, &[]))?.start;
    let description = format!("`{}` moves to location {FAR_LOCATION}", input.name);
    Some(Break::replace(&UNFED, source, bytes, FAR_LOCATION, description))
}
