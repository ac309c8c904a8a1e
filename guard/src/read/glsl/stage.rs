//! The ways in which a GLSL file says which stage it is.

use shaderpact_contract::Stage;

use crate::paths::split;

/// The stage of an extension, or of a word of `#pragma shader_stage`.
pub(crate) fn named(word: &str) -> Option<Stage> {
    Some(match word {
        "task" => Stage::Task,
        "mesh" => Stage::Mesh,
        "vert" | "vertex" | "vs" | "vsh" => Stage::Vertex,
        "tesc" | "tesscontrol" | "tcs" => Stage::TessellationControl,
        "tese" | "tesseval" | "tes" => Stage::TessellationEvaluation,
        "geom" | "geometry" | "gs" | "gsh" => Stage::Geometry,
        "frag" | "fragment" | "fs" | "fsh" => Stage::Fragment,
        "comp" | "compute" | "csh" => Stage::Compute,
        "rgen" | "raygen" => Stage::RayGeneration,
        "rint" | "intersect" => Stage::Intersection,
        "rahit" | "anyhit" => Stage::AnyHit,
        "rchit" | "closest" => Stage::ClosestHit,
        "rmiss" | "miss" => Stage::Miss,
        "rcall" | "callable" => Stage::Callable,
        _ => return None,
    })
}

/// Each stage with its usual extension, and the macro that glslang defines for it.
const SPELLINGS: [(Stage, &str, &str); 14] = [
    (Stage::Task, "task", "GL_TASK_SHADER_EXT"),
    (Stage::Mesh, "mesh", "GL_MESH_SHADER_EXT"),
    (Stage::Vertex, "vert", "GL_VERTEX_SHADER"),
    (Stage::TessellationControl, "tesc", "GL_TESSELLATION_CONTROL_SHADER"),
    (Stage::TessellationEvaluation, "tese", "GL_TESSELLATION_EVALUATION_SHADER"),
    (Stage::Geometry, "geom", "GL_GEOMETRY_SHADER"),
    (Stage::Fragment, "frag", "GL_FRAGMENT_SHADER"),
    (Stage::Compute, "comp", "GL_COMPUTE_SHADER"),
    (Stage::RayGeneration, "rgen", "GL_RAY_GENERATION_SHADER_EXT"),
    (Stage::Intersection, "rint", "GL_INTERSECTION_SHADER_EXT"),
    (Stage::AnyHit, "rahit", "GL_ANY_HIT_SHADER_EXT"),
    (Stage::ClosestHit, "rchit", "GL_CLOSEST_HIT_SHADER_EXT"),
    (Stage::Miss, "rmiss", "GL_MISS_SHADER_EXT"),
    (Stage::Callable, "rcall", "GL_CALLABLE_SHADER_EXT"),
];

struct Spelling {
    extension: &'static str,
    macro_name: &'static str,
}

fn spelling(stage: Stage) -> Spelling {
    let row = SPELLINGS.into_iter().find(|&(own, ..)| own == stage);
    let (_, extension, macro_name) = row.expect("every stage has a row");
    Spelling { extension, macro_name }
}

pub(crate) fn extension(stage: Stage) -> &'static str {
    spelling(stage).extension
}

pub(crate) fn macro_name(stage: Stage) -> &'static str {
    spelling(stage).macro_name
}

pub(super) fn of_macro(name: &str) -> Option<Stage> {
    SPELLINGS.into_iter().find_map(|(stage, _, macro_name)| (macro_name == name).then_some(stage))
}

/// The stages to try, best first, for a shader that names none by its extension or by a pragma.
pub(crate) fn candidates(file: &str) -> Vec<Stage> {
    let file = split(file).1.to_ascii_lowercase();
    let hinted = file.rsplit(['.', '_', '-']).find_map(named);
    let common = [Stage::Fragment, Stage::Vertex, Stage::Compute, Stage::Geometry];
    hinted.into_iter().chain(common.into_iter().filter(|&stage| Some(stage) != hinted)).collect()
}
