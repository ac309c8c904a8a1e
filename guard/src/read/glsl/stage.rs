//! The ways in which a GLSL file says which stage it is.

use shaderpact_contract::{Source, Stage};

use crate::paths::{name_of, split};
use crate::read::token;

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

/// The macro that glslang defines for the stage.
pub(crate) fn macro_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessellationControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessellationEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
    }
}

/// The stages to try, best first, for a shader whose extension names none.
pub(crate) fn candidates(source: &Source) -> Vec<Stage> {
    let pragma = token::glsl(source).windows(4).find_map(|words| match words {
        [pragma, name, _, stage] if pragma.is("pragma") && name.is("shader_stage") => named(stage.text),
        _ => None,
    });
    if let Some(stage) = pragma {
        return vec![stage];
    }
    let file = split(name_of(source)).1.to_ascii_lowercase();
    let hinted = file.rsplit(['.', '_', '-']).find_map(named);
    let common = [Stage::Fragment, Stage::Vertex, Stage::Compute, Stage::Geometry];
    hinted.into_iter().chain(common.into_iter().filter(|&stage| Some(stage) != hinted)).collect()
}
