//! Breaks that only SPIR-V shows: modules built from another contract, blocks that outgrow the device, and stages that
//! no longer meet.

use std::ops::Range;

use rayon::prelude::*;
use shaderpact_contract::{Block, BlockKind, Location as Place, Stage};

use super::names::{other_values, with_value};
use super::{Break, Family};
use crate::paths::{is_within, name_of};
use crate::project::tree::{Edits, Reader};
use crate::project::{Job, Project, Survey, glsl_build, outside_build};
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

pub(super) fn breaks(project: &Project, survey: &Survey) -> Vec<Break> {
    let mut breaks: Vec<Break> =
        survey.contract.blocks.par_iter().flat_map(|block| of_block(project, survey, block)).collect();
    for (module, source) in survey.prebuilt().filter_map(|module| Some((module.file, module.source?))) {
        for constant in source.constants.iter().filter_map(|name| survey.contract.constant(name)) {
            let changed =
                other_values(constant.value).first().map(|value| with_value(&STALE, constant, &value.to_glsl()));
            breaks.extend(changed.map(|broken| Break { location: Location::file(module), ..broken }));
        }
    }
    let fragments = survey.done.iter().filter(|(job, outcome)| {
        job.kind.stage() == Some(Stage::Fragment) && job.variant.is_none() && outcome.shader.is_some()
    });
    breaks.extend(fragments.flat_map(|(job, _)| unfed_inputs(project, survey, job)));
    breaks
}

fn of_block(project: &Project, survey: &Survey, block: &Block) -> Vec<Break> {
    let Place { source, span } = &block.location;
    let words = token::glsl(source);
    let index = |start: usize| words.partition_point(|word| word.start < start);
    // Where the statement that holds a word starts.
    let statement =
        |at: usize| words[..at].iter().rposition(|word| matches!(word.text, ";" | "{" | "}")).map_or(0, |end| end + 1);
    let name = index(span.start);
    let vector = if Kind::of_contract(name_of(source)).language().is_some() { "float4" } else { "vec4" };
    let mut breaks = Vec::new();

    let room = match block.kind {
        BlockKind::Push => Some(project.config.device.max_push_constants_size),
        BlockKind::Uniform => Some(project.config.device.max_uniform_buffer_range),
        _ => None,
    };
    if let (Some(room), Some(close)) = (room, words.get(find_end(&words, name + 2, &[]))) {
        let member = format!("{vector} guardMutant[{}];", room / 16 + 1);
        breaks.push(Break::replace(
            &GROWN,
            source,
            close.start..close.start,
            &member,
            format!("`{}` gains `{member}`", block.name),
        ));
    }

    let mut older = Vec::new();
    for member in block
        .members
        .iter()
        .filter(|member| member.location.file() == source.path() && member.location.span.start > span.end)
    {
        let start = words[statement(index(member.location.span.start))].start;
        let description = format!("a module has one more member before `{}.{}`", block.name, member.name);
        older.push(Break::replace(&MOVED, source, start..start, &format!("{vector} guardMutant; "), description));
    }
    if let Some((binding, bytes)) = block.binding.zip(qualifier(&words, statement(name)..name, "binding")) {
        let moved = (binding + 100).to_string();
        let bytes = words[bytes.start].start..words[bytes.end - 1].bytes().end;
        older.push(Break::replace(
            &REBOUND,
            source,
            bytes,
            &moved,
            format!("a module has `{}` at binding {moved}", block.name),
        ));
    }
    if let Some(job) = user_of(project, survey, block) {
        let prebuilt = |broken: Break| {
            let bytes: Vec<u8> =
                compile(project, job, broken.edits.clone())?.iter().flat_map(|word| word.to_le_bytes()).collect();
            Some(Break { edits: Edits::from([(beside(job), bytes.into())]), ..broken })
        };
        breaks.par_extend(older.into_par_iter().filter_map(prebuilt));
    }
    breaks
}

/// The words of the value in `key = value`, among some words of a `layout`.
fn qualifier(words: &[Token], among: Range<usize>, key: &str) -> Option<Range<usize>> {
    let value = among.into_iter().find(|&at| words[at].is(key) && text_at(words, at + 1) == "=")? + 2;
    Some(value..find_end(words, value, &[","])).filter(|value| !value.is_empty())
}

fn beside(job: &Job) -> String {
    format!("{}.mutant.spv", job.file)
}

fn compile(project: &Project, job: &Job, edits: Edits) -> Option<Vec<u32>> {
    let reader = Reader::new(&project.tree(edits));
    let Some(language) = job.kind.language() else { return glsl_build(&project.config, job, &reader).compile().ok() };
    let (build, compiler) = outside_build(&project.config, job, language, &reader);
    build.compile(&compiler.ok()?, None).ok()
}

/// The simplest shader whose module has the block, and beside which a module would be found.
fn user_of<'a>(project: &Project, survey: &'a Survey, block: &Block) -> Option<&'a Job> {
    let includers = survey.done.iter().filter(|(job, outcome)| {
        let is_swept = project.config.shaders.iter().any(|folder| is_within(&beside(job), &folder.path));
        is_swept && outcome.shader.is_some() && outcome.inputs.contains_key(name_of(&block.location.source))
    });
    let mut includers: Vec<_> = includers.collect();
    includers.sort_by_key(|(_, outcome)| outcome.inputs.len());
    let has_block = |words| {
        Module::from_words(words).is_ok_and(|module| module.blocks().iter().any(|own| title(own) == block.name))
    };
    includers.into_iter().map(|(job, _)| job).find(|job| compile(project, job, Edits::new()).is_some_and(has_block))
}

/// Each input that a fragment shader reads, moved to a location that the stage before does not write.
fn unfed_inputs(project: &Project, survey: &Survey, job: &Job) -> Vec<Break> {
    let build = glsl_build(&project.config, job, &Reader::new(&survey.tree));
    let scan = ShaderScan::new(&build.preprocessed);
    let tokens = &build.preprocessed.tokens;
    let globals = scan.declarators.iter().filter(|declarator| declarator.level == Level::Global);
    let unfed = globals.filter_map(|declarator| {
        let name = scan.name(declarator);
        let head = declarator.statement..declarator.name;
        // An `in` that a macro gives may be the other stage's `out`, which would move along.
        head.clone().find(|&at| scan.words[at].is("in") && tokens[at].span == tokens[at].site)?;
        scan.words[declarator.name + 1..].iter().find(|word| word.is(name))?;
        let value = qualifier(&scan.words, head, "location")?;
        let Place { source, span } =
            build.preprocessed.location(tokens[value.start].site.to(tokens[value.end - 1].site));
        Some(Break::replace(
            &UNFED,
            &source,
            span,
            FAR_LOCATION,
            format!("`{name}` of {} moves to location {FAR_LOCATION}", job.file),
        ))
    });
    unfed.collect()
}
