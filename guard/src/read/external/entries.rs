//! Finds the entry points of a source. In HLSL they are often named only on the build's command line, and must be
//! inferred.

use std::collections::HashMap;

use shaderpact_contract::{Span, Stage};

use super::build::ParsedSource;
use super::items::{Item, ItemKind};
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

/// The usual prefixes and suffixes of entry points whose names do not contain `main`.
const AFFIXES: [&str; 8] = ["vs", "ps", "fs", "vert", "frag", "vertex", "pixel", "fragment"];

#[derive(Clone, Debug)]
pub(super) struct EntryPoint {
    pub name: String,
    /// It is `None` if its attribute names a stage that only the compiler knows.
    pub stage: Option<Stage>,
    /// Where its `[shader("…")]` would stand, if it has none.
    pub attribute_position: Option<Span>,
}

pub(super) fn shader_attribute(stage: Stage) -> String {
    let name = STAGES.iter().find(|(own, ..)| *own == stage).map_or("", |(_, name, _)| name);
    format!("[shader(\"{name}\")] ")
}

pub(super) fn dxc_profile(stage: Stage) -> Option<&'static str> {
    STAGES.iter().find(|(own, ..)| *own == stage)?.2
}

/// The functions with a `[shader("…")]` attribute or, if there are none, those that can only be entry points.
pub(super) fn find(text: &ParsedSource, file: &str) -> Vec<EntryPoint> {
    let tokens = &text.scan.tokens;
    if text.items.iter().any(|item| tokens[item.ty].is("implementing") && text.file_of(item.ty) == file) {
        return Vec::new();
    }
    // The attributes are searched for in the tokens, not the items, so that a file with an earlier syntax error still
    // reaches the compiler.
    let is_attribute = |&at: &usize| {
        tokens[at].is("[") && text_at(tokens, at + 1).eq_ignore_ascii_case("shader") && text_at(tokens, at + 2) == "("
    };
    let declared_entry = |at: usize| {
        let stage = text_at(tokens, at + 3).trim_matches('"').replace("fragment", "pixel");
        let item = text.items.get(text.items.partition_point(|item| item.range.end <= at));
        EntryPoint {
            name: item.map_or("main", |item| tokens[item.name].text).to_owned(),
            stage: STAGES.iter().find(|(_, name, _)| *name == stage).map(|(stage, ..)| *stage),
            attribute_position: None,
        }
    };
    let entries: Vec<EntryPoint> =
        (0..tokens.len()).filter(is_attribute).filter(|&at| text.is_in_source(at)).map(declared_entry).collect();
    if !entries.is_empty() || file.to_ascii_lowercase().ends_with(".hlsli") {
        return entries;
    }

    let mut mentions: HashMap<&str, usize> = HashMap::new();
    tokens.iter().filter(|token| token.is_name()).for_each(|token| *mentions.entry(token.text).or_default() += 1);
    let inferred = |function: &Item| {
        let name = tokens[function.name].text;
        let is_uncalled = mentions[name] == 1 && text.file_of(function.name) == file;
        let stage = infer_stage(text, function, file).filter(|_| is_uncalled || name == "main")?;
        let attribute_position = Some(text.scan.preprocessed.tokens[function.range.start].site);
        Some(EntryPoint { name: name.to_owned(), stage: Some(stage), attribute_position })
    };
    let is_defined = |item: &&Item| item.kind == ItemKind::Function && tokens[item.range.end - 1].is("}");
    text.items.iter().filter(is_defined).filter(|item| text.is_in_source(item.name)).filter_map(inferred).collect()
}

fn infer_stage(text: &ParsedSource, function: &Item, file: &str) -> Option<Stage> {
    let tokens = &text.scan.tokens;
    let has_modifier = |attribute| function.has_modifier(tokens, attribute);
    if has_modifier("numthreads") {
        let dispatches = tokens[function.body.clone()].iter().any(|token| token.is("DispatchMesh"));
        let stage = if dispatches { Stage::Task } else { Stage::Compute };
        return Some(if has_modifier("outputtopology") { Stage::Mesh } else { stage });
    }
    let by_attribute = [
        ("maxvertexcount", Stage::Geometry),
        ("patchconstantfunc", Stage::TessellationControl),
        ("domain", Stage::TessellationEvaluation),
    ];
    if let Some((_, stage)) = by_attribute.into_iter().find(|(attribute, _)| has_modifier(attribute)) {
        return Some(stage);
    }

    let name = tokens[function.name].text.to_ascii_lowercase();
    let has_affix = AFFIXES.iter().any(|affix| name.starts_with(affix) || name.ends_with(affix));
    if !name.contains("main") && !has_affix && function.semantic(tokens).is_none() {
        return None;
    }
    let parameters = function.parameters(tokens);
    let outputs = parameters.iter().filter(|parameter| parameter.has_modifier(tokens, "out")).chain([function]);
    let semantics: Vec<String> = outputs
        .flat_map(|output| [vec![output.clone()], text.members_of_type(output)].concat())
        .filter_map(|output| Some(output.semantic(tokens)?.to_ascii_uppercase()))
        .collect();
    let has_output = |start: &str| semantics.iter().any(|semantic| semantic.starts_with(start));
    if has_output("SV_TARGET") || has_output("SV_DEPTH") {
        Some(Stage::Fragment)
    } else if has_output("SV_POSITION") {
        Some(Stage::Vertex)
    } else {
        split_stage(file).1.filter(|_| name == "main")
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
