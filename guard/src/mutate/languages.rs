//! Breaks of WGSL, Slang and HLSL: own copies of constants, structs that drift or grow, and inputs that nothing feeds.

use std::collections::BTreeSet;
use std::ops::Range;

use shaderpact_contract::{Block, BlockKind, Location as Place, Stage, StageInterface, Varying};

use super::modules::{FAR_LOCATION, GROWN, UNFED};
use super::names::COPY;
use super::{Break, Family};
use crate::paths::name_of;
use crate::project::Survey;
use crate::read::Kind;
use crate::read::token::{self, Language, Token, find_end};
use crate::{Config, Rule};

const DRIFTED: Family =
    Family { name: "a copy with a member moved", rule: Some(Rule::Layout), advice: "remove the waiver that covers it" };

pub(super) fn breaks(config: &Config, survey: &Survey) -> Vec<Break> {
    let built = || survey.done.iter().filter(|(job, _)| job.kind.has_imports() || job.kind.language().is_some());
    let shaders = || built().filter_map(|(_, outcome)| outcome.shader.as_ref());
    let contract = &survey.contract;
    let is_shared = |place: &Place| contract.files.iter().any(|file| file == place.file());

    let mut breaks = Vec::new();
    let roots = built().filter(|(job, outcome)| job.kind.has_imports() && !outcome.is_header).map(|(job, _)| &job.file);
    let roots: Vec<_> =
        BTreeSet::from_iter(roots).into_iter().filter_map(|file| survey.tree.source(file).ok()).collect();
    for (constant, source) in contract.constants.iter().zip(roots.iter().cycle()) {
        let line = format!("fn guard_mutant() {{ const {} = {}; }}", constant.name, constant.value);
        breaks.push(Break::append(&COPY, source, &line, format!("`{line}` is added")));
    }
    for block in contract.blocks.iter().filter(|block| is_wgsl(&block.location)) {
        let room = match block.kind {
            BlockKind::Push => config.device.max_push_constants_size,
            BlockKind::Uniform => config.device.max_uniform_buffer_range,
            _ => continue,
        };
        breaks.extend(with_member(&GROWN, block, &format!("guard_mutant: array<vec4f, {}>,", room / 16 + 1)));
    }
    let blocks = shaders().flat_map(|shader| &shader.blocks).map(|variable| &variable.block);
    let copies = blocks.filter(|own| !is_shared(&own.location) && contract.block(&own.name).is_some());
    let vector = |copy: &Block| if is_wgsl(&copy.location) { "guard_mutant: vec4f," } else { "float4 guardMutant;" };
    breaks.extend(copies.filter_map(|copy| with_member(&DRIFTED, copy, vector(copy))));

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

fn is_wgsl(place: &Place) -> bool {
    Kind::of_contract(name_of(&place.source)).has_imports()
}

/// The struct of a block, with one more member before all others.
fn with_member(family: &'static Family, block: &Block, member: &str) -> Option<Break> {
    let Place { source, span } = &block.location;
    // A `cbuffer` may have a `register` before its members.
    let brace = source.text()[span.end..].find(['{', ';']).map(|at| span.end + at)?;
    let description = format!("`{}` gains the first member `{}`", block.name, member.trim_end_matches([',', ';']));
    let at = brace + 1;
    source.text()[brace..].starts_with('{').then(|| Break::replace(family, source, at..at, member, description))
}

fn unfed(input: &Varying) -> Option<Break> {
    let Place { source, span } = &input.location;
    let before = &source.text()[..span.start];
    let (bytes, text) = match is_wgsl(&input.location) {
        true => (location_value(&token::lex(before, Language::Wgsl))?, FAR_LOCATION.to_owned()),
        false => {
            let words = token::lex(before, Language::Cpp);
            let words: Vec<Token> = words.into_iter().filter(Token::is_code).collect();
            let declaration = declaration_at_end(&words);
            let start = declaration.first()?.start;
            let attribute = (start..start, format!("[[vk::location({FAR_LOCATION})]] "));
            location_value(declaration).map_or(attribute, |bytes| (bytes, FAR_LOCATION.to_owned()))
        }
    };
    let description = format!("`{}` moves to location {FAR_LOCATION}", input.name);
    Some(Break::replace(&UNFED, source, bytes, &text, description))
}

/// The bytes between the parentheses of the last `location(…)`.
fn location_value(words: &[Token]) -> Option<Range<usize>> {
    let value = words.windows(2).rposition(|pair| pair[0].is("location") && pair[1].is("("))? + 2;
    Some(words.get(value)?.start..words.get(find_end(words, value, &[]))?.start)
}

/// The words of the member or parameter that some words of HLSL end in.
fn declaration_at_end<'a>(words: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let mut depth = 0;
    let before = words.iter().rposition(|word| {
        match word.text {
            ")" | "]" => depth += 1,
            "(" | "[" => depth -= 1,
            _ => {}
        }
        depth < 0 || depth == 0 && matches!(word.text, ";" | "," | "{")
    });
    &words[before.map_or(0, |at| at + 1)..]
}
