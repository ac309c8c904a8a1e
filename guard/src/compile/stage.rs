//! Shader stages, and the ways in which a GLSL file says which it is.

use serde::{Deserialize, Serialize};
use shaderpact_contract::Source;

use crate::root::split;
use crate::scan::words;
use crate::tree::name_of;

/// In the order in which stages feed each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Stage {
    Task,
    Mesh,
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

impl Stage {
    /// The stage of an extension, or of a word of `#pragma shader_stage`.
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "task" => Self::Task,
            "mesh" => Self::Mesh,
            "vert" | "vertex" | "vs" | "vsh" => Self::Vertex,
            "tesc" | "tesscontrol" | "tcs" => Self::TessellationControl,
            "tese" | "tesseval" | "tes" => Self::TessellationEvaluation,
            "geom" | "geometry" | "gs" | "gsh" => Self::Geometry,
            "frag" | "fragment" | "fs" | "fsh" => Self::Fragment,
            "comp" | "compute" | "csh" => Self::Compute,
            "rgen" | "raygen" => Self::RayGeneration,
            "rint" | "intersect" => Self::Intersection,
            "rahit" | "anyhit" => Self::AnyHit,
            "rchit" | "closest" => Self::ClosestHit,
            "rmiss" | "miss" => Self::Miss,
            "rcall" | "callable" => Self::Callable,
            _ => return None,
        })
    }

    /// The macro that glslang defines for the stage.
    pub fn macro_name(self) -> &'static str {
        match self {
            Self::Task => "GL_TASK_SHADER_EXT",
            Self::Mesh => "GL_MESH_SHADER_EXT",
            Self::Vertex => "GL_VERTEX_SHADER",
            Self::TessellationControl => "GL_TESSELLATION_CONTROL_SHADER",
            Self::TessellationEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
            Self::Geometry => "GL_GEOMETRY_SHADER",
            Self::Fragment => "GL_FRAGMENT_SHADER",
            Self::Compute => "GL_COMPUTE_SHADER",
            Self::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
            Self::Intersection => "GL_INTERSECTION_SHADER_EXT",
            Self::AnyHit => "GL_ANY_HIT_SHADER_EXT",
            Self::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
            Self::Miss => "GL_MISS_SHADER_EXT",
            Self::Callable => "GL_CALLABLE_SHADER_EXT",
        }
    }

    /// The stages to try, best first, for a shader whose extension names none.
    pub fn candidates(source: &Source) -> Vec<Self> {
        let pragma = words::glsl(source).windows(4).find_map(|words| match words {
            [pragma, name, _, stage] if pragma.is("pragma") && name.is("shader_stage") => Self::named(stage.text),
            _ => None,
        });
        if let Some(stage) = pragma {
            return vec![stage];
        }
        let file = split(name_of(source)).1.to_ascii_lowercase();
        let hinted = file.rsplit(['.', '_', '-']).find_map(Self::named);
        let common = [Self::Fragment, Self::Vertex, Self::Compute, Self::Geometry];
        hinted.into_iter().chain(common.into_iter().filter(|&stage| Some(stage) != hinted)).collect()
    }
}
