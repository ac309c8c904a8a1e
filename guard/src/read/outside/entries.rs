//! Finds the entry points of a source, which in HLSL only a build's command line may have named.

use std::collections::HashMap;

use shaderpact_contract::{Span, Stage};

use super::build::Text;
use super::items::{Form, Item};
use crate::paths::split;
use crate::read::glsl;
use crate::read::token::text_at;

/// Each stage with its name in `[shader("…")]`, and its profile in DXC if it has one of its own.
const STAGES: [(Stage, &str, Option<&str>); 14] = [
    (Stage::Task, "amplification", Some("as_6_6")),
    (Stage::Mesh, "mesh", Some("ms_6_6")),
    (Stage::Vertex, "vertex", Some("vs_6_6")),
    (Stage::TessellationControl, "hull", Some("hs_6_6")),
    (Stage::TessellationEvaluation, "domain", Some("ds_6_6")),
    (Stage::Geometry, "geometry", Some("gs_6_6")),
    (Stage::Fragment, "pixel", Some("ps_6_6")),
    (Stage::Compute, "compute", Some("cs_6_6")),
    (Stage::RayGeneration, "raygeneration", None),
    (Stage::Intersection, "intersection", None),
    (Stage::AnyHit, "anyhit", None),
    (Stage::ClosestHit, "closesthit", None),
    (Stage::Miss, "miss", None),
    (Stage::Callable, "callable", None),
];

/// What the names of entry points start or end with, if they do not hold `main`.
const AFFIXES: [&str; 8] = ["vs", "ps", "fs", "vert", "frag", "vertex", "pixel", "fragment"];

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: String,
    /// Nothing if it is marked with a stage that only the compiler knows.
    pub stage: Option<Stage>,
    /// Where its `[shader("…")]` would stand, if it has none.
    pub unmarked_at: Option<Span>,
}

pub(super) fn mark(stage: Stage) -> String {
    let name = STAGES.iter().find(|(own, ..)| *own == stage).map_or("", |(_, name, _)| name);
    format!("[shader(\"{name}\")] ")
}

pub(super) fn dxc_profile(stage: Stage) -> Option<&'static str> {
    STAGES.iter().find(|(own, ..)| *own == stage)?.2
}

/// The marked entry points or, if there are none, the functions that can be nothing else.
pub(super) fn find(text: &Text, file: &str) -> Vec<Entry> {
    let words = &text.scan.words;
    if text.items.iter().any(|item| words[item.ty].is("implementing") && text.file_of(item.ty) == file) {
        return Vec::new();
    }
    // The marks are sought among the words, so that a fault of syntax before one still leads to the compiler.
    let is_mark = |&at: &usize| {
        words[at].is("[") && text_at(words, at + 1).eq_ignore_ascii_case("shader") && text_at(words, at + 2) == "("
    };
    let marked = |at: usize| {
        let stage = text_at(words, at + 3).trim_matches('"').replace("fragment", "pixel");
        let item = text.items.get(text.items.partition_point(|item| item.words.end <= at));
        Entry {
            name: item.map_or("main", |item| words[item.name].text).to_owned(),
            stage: STAGES.iter().find(|(_, name, _)| *name == stage).map(|(stage, ..)| *stage),
            unmarked_at: None,
        }
    };
    let entries: Vec<Entry> = (0..words.len()).filter(is_mark).filter(|&at| text.is_own(at)).map(marked).collect();
    if !entries.is_empty() || file.to_ascii_lowercase().ends_with(".hlsli") {
        return entries;
    }

    let mut mentions: HashMap<&str, usize> = HashMap::new();
    words.iter().filter(|word| word.is_name()).for_each(|word| *mentions.entry(word.text).or_default() += 1);
    let inferred = |function: &Item| {
        let name = words[function.name].text;
        let is_uncalled = mentions[name] == 1 && text.file_of(function.name) == file;
        let stage = infer(text, function, file).filter(|_| is_uncalled || name == "main")?;
        let unmarked_at = Some(text.scan.preprocessed.tokens[function.words.start].site);
        Some(Entry { name: name.to_owned(), stage: Some(stage), unmarked_at })
    };
    let is_defined = |item: &&Item| item.form == Form::Function && words[item.words.end - 1].is("}");
    text.items.iter().filter(is_defined).filter(|item| text.is_own(item.name)).filter_map(inferred).collect()
}

fn infer(text: &Text, function: &Item, file: &str) -> Option<Stage> {
    let words = &text.scan.words;
    let has = |attribute| function.has(words, attribute);
    if has("numthreads") {
        let dispatches = words[function.body.clone()].iter().any(|word| word.is("DispatchMesh"));
        return Some(match has("outputtopology") {
            true => Stage::Mesh,
            false if dispatches => Stage::Task,
            false => Stage::Compute,
        });
    }
    let by_attribute = [
        ("maxvertexcount", Stage::Geometry),
        ("patchconstantfunc", Stage::TessellationControl),
        ("domain", Stage::TessellationEvaluation),
    ];
    if let Some((_, stage)) = by_attribute.into_iter().find(|(attribute, _)| has(attribute)) {
        return Some(stage);
    }

    let name = words[function.name].text.to_ascii_lowercase();
    let has_affix = AFFIXES.iter().any(|affix| name.starts_with(affix) || name.ends_with(affix));
    if !name.contains("main") && !has_affix && function.semantic(words).is_none() {
        return None;
    }
    let parameters = function.parameters(words);
    let outputs = parameters.iter().filter(|parameter| parameter.has(words, "out")).chain([function]);
    let semantics: Vec<String> = outputs
        .flat_map(|output| [vec![output.clone()], text.members_of_type(output)].concat())
        .filter_map(|output| Some(output.semantic(words)?.to_ascii_uppercase()))
        .collect();
    let gives = |start: &str| semantics.iter().any(|semantic| semantic.starts_with(start));
    match () {
        () if gives("SV_TARGET") || gives("SV_DEPTH") => Some(Stage::Fragment),
        () if gives("SV_POSITION") => Some(Stage::Vertex),
        () => split_stage(file).1.filter(|_| name == "main"),
    }
}

/// The lower-case stem and the stage of `sky.frag`, `sky.frag.hlsl` or `sky_ps.hlsl`.
pub(crate) fn split_stage(file: &str) -> (String, Option<Stage>) {
    let name = split(file).1.to_ascii_lowercase();
    let stem = name.trim_end_matches(".hlsl").trim_end_matches(".slang");
    let (rest, last) = stem.rsplit_once(['.', '_', '-']).unwrap_or_default();
    let by_profile = STAGES.iter().find(|(.., profile)| profile.is_some_and(|profile| profile[..2] == *last));
    let stage = by_profile.map(|(stage, ..)| *stage).or_else(|| glsl::stage::named(last));
    (if stage.is_some() { rest } else { stem }.to_owned(), stage)
}
