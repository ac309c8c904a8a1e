//! Mutations that only SPIR-V shows: modules built from another contract, blocks that outgrow the device, and stages
//! that no longer match.

use std::ops::Range;

use rayon::prelude::*;
use shaderpact_contract::{Block, BlockKind, Location as Place, Member, Stage};

use super::names::{other_values, with_value};
use super::{Family, Mutation};
use crate::paths::{is_within, name_of};
use crate::project::tree::{Edits, Reader};
use crate::project::{Analysis, Job, Project, external_build, glsl_build};
use crate::read::Kind;
use crate::read::declarators::Level;
use crate::read::glsl::scan::ShaderScan;
use crate::read::spirv::{Module, title};
use crate::read::token::{self, Token, find_end, text_at};
use crate::{Location, Rule};

const WAIVER: &str = "remove the waiver that covers it";

const MOVED: Family = Family { name: "a module with a member moved", rule: Some(Rule::Layout), advice: WAIVER };
const REBOUND: Family = Family { name: "a module with a block rebound", rule: Some(Rule::Binding), advice: WAIVER };
pub(super) const GROWN: Family =
    Family { name: "a block too large for the device", rule: Some(Rule::DeviceLimit), advice: WAIVER };
const STALE: Family =
    Family { name: "a module that is not rebuilt", rule: Some(Rule::Stale), advice: "run `guard bless`" };
pub(super) const UNFED: Family = Family {
    name: "an input that nothing feeds",
    rule: Some(Rule::Interface),
    advice: "list the shader in a `[[pipeline]]`",
};

/// A location that every device has for fragment inputs, and that few shaders use.
pub(super) const FAR_LOCATION: &str = "30";

pub(super) fn mutations(project: &Project, analysis: &Analysis) -> Vec<Mutation> {
    let mut mutations: Vec<Mutation> =
        analysis.contract.blocks.par_iter().flat_map(|block| of_block(project, analysis, block)).collect();
    for (module, source) in analysis.prebuilt().filter_map(|module| Some((module.file, module.source?))) {
        for constant in source.constants.iter().filter_map(|name| analysis.contract.constant(name)) {
            let changed =
                other_values(constant.value).first().map(|value| with_value(&STALE, constant, &value.to_glsl()));
            mutations.extend(changed.map(|mutation| Mutation { location: Location::file(module), ..mutation }));
        }
    }
    let fragments = analysis.outcomes.iter().filter(|(job, outcome)| {
        job.kind.stage() == Some(Stage::Fragment) && job.variant.is_none() && outcome.shader.is_some()
    });
    mutations.extend(fragments.flat_map(|(job, _)| unfed_inputs(project, analysis, job)));
    mutations
}

fn of_block(project: &Project, analysis: &Analysis, block: &Block) -> Vec<Mutation> {
    let Place { source, span } = &block.location;
    let tokens = token::glsl(source);
    let index = |start: usize| tokens.partition_point(|word| word.start < start);
    // The index of the first token of the statement that holds a token.
    let statement =
        |at: usize| tokens[..at].iter().rposition(|word| matches!(word.text, ";" | "{" | "}")).map_or(0, |end| end + 1);
    let name = index(span.start);
    let vector = if Kind::of_contract(name_of(source)).language().is_some() { "float4" } else { "vec4" };
    let mut mutations = Vec::new();

    let max_size = match block.kind {
        BlockKind::Push => Some(project.config.device.max_push_constants_size),
        BlockKind::Uniform => Some(project.config.device.max_uniform_buffer_range),
        _ => None,
    };
    if let (Some(max_size), Some(close)) = (max_size, tokens.get(find_end(&tokens, name + 2, &[]))) {
        let member = format!("{vector} guardMutant[{}];", max_size / 16 + 1);
        let description = format!("`{}` gains `{member}`", block.name);
        mutations.push(Mutation::replace(&GROWN, source, close.start..close.start, &member, description));
    }

    // These edits of the contract are compiled to a module, which is then checked against the unchanged contract.
    let mut in_old_module = Vec::new();
    let in_body = |member: &&Member| member.location.file() == source.path() && member.location.span.start > span.end;
    for member in block.members.iter().filter(in_body) {
        let start = tokens[statement(index(member.location.span.start))].start;
        let description = format!("a module has one more member before `{}.{}`", block.name, member.name);
        in_old_module.push(Mutation::replace(
            &MOVED,
            source,
            start..start,
            &format!("{vector} guardMutant; "),
            description,
        ));
    }
    if let Some((binding, bytes)) = block.binding.zip(qualifier(&tokens, statement(name)..name, "binding")) {
        let moved = (binding + 100).to_string();
        let bytes = tokens[bytes.start].start..tokens[bytes.end - 1].bytes().end;
        let description = format!("a module has `{}` at binding {moved}", block.name);
        in_old_module.push(Mutation::replace(&REBOUND, source, bytes, &moved, description));
    }
    if let Some(job) = user_of(project, analysis, block) {
        let prebuilt = |mutation: Mutation| {
            let bytes: Vec<u8> =
                compile(project, job, mutation.edits.clone())?.iter().flat_map(|word| word.to_le_bytes()).collect();
            Some(Mutation { edits: Edits::from([(mutant_module_name(job), bytes.into())]), ..mutation })
        };
        mutations.par_extend(in_old_module.into_par_iter().filter_map(prebuilt));
    }
    mutations
}

/// The tokens of the value in `key = value`, among some tokens of a `layout`.
fn qualifier(tokens: &[Token], among: Range<usize>, key: &str) -> Option<Range<usize>> {
    let value = among.into_iter().find(|&at| tokens[at].is(key) && text_at(tokens, at + 1) == "=")? + 2;
    Some(value..find_end(tokens, value, &[","])).filter(|value| !value.is_empty())
}

fn mutant_module_name(job: &Job) -> String {
    format!("{}.mutant.spv", job.file)
}

fn compile(project: &Project, job: &Job, edits: Edits) -> Option<Vec<u32>> {
    let reader = Reader::new(&project.tree(edits));
    let Some(language) = job.kind.language() else { return glsl_build(&project.config, job, &reader).compile().ok() };
    let (build, compiler) = external_build(&project.config, job, language, &reader);
    build.compile(&compiler.ok()?, None).ok()
}

/// The simplest shader whose module has the block, and next to which a prebuilt module would be found.
fn user_of<'a>(project: &Project, analysis: &'a Analysis, block: &Block) -> Option<&'a Job> {
    let includers = analysis.outcomes.iter().filter(|(job, outcome)| {
        let is_listed = project.config.shaders.iter().any(|folder| is_within(&mutant_module_name(job), &folder.path));
        is_listed && outcome.shader.is_some() && outcome.inputs.contains_key(name_of(&block.location.source))
    });
    let mut includers: Vec<_> = includers.collect();
    includers.sort_by_key(|(_, outcome)| outcome.inputs.len());
    let has_block = |tokens| {
        Module::from_words(tokens).is_ok_and(|module| module.blocks().iter().any(|own| title(own) == block.name))
    };
    includers.into_iter().map(|(job, _)| job).find(|job| compile(project, job, Edits::new()).is_some_and(has_block))
}

/// Moves each input that a fragment shader reads to a location that the stage before does not write.
fn unfed_inputs(project: &Project, analysis: &Analysis, job: &Job) -> Vec<Mutation> {
    let build = glsl_build(&project.config, job, &Reader::new(&analysis.tree));
    let scan = ShaderScan::new(&build.preprocessed);
    let tokens = &build.preprocessed.tokens;
    let globals = scan.declarators.iter().filter(|declarator| declarator.level == Level::Global);
    let unfed = globals.filter_map(|declarator| {
        let name = scan.name(declarator);
        let head = declarator.statement..declarator.name;
        // An `in` that comes from a macro may be the other stage's `out`, which would move with it.
        head.clone().find(|&at| scan.tokens[at].is("in") && tokens[at].span == tokens[at].site)?;
        scan.tokens[declarator.name + 1..].iter().find(|word| word.is(name))?;
        let value = qualifier(&scan.tokens, head, "location")?;
        let Place { source, span } =
            build.preprocessed.location(tokens[value.start].site.to(tokens[value.end - 1].site));
        let description = format!("`{name}` of {} moves to location {FAR_LOCATION}", job.file);
        Some(Mutation::replace(&UNFED, &source, span, FAR_LOCATION, description))
    });
    unfed.collect()
}
