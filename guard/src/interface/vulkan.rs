//! Vulkan's names for the parts of a description, without the prefix of their type.

use super::{Binding, PipelineKind, Stage};

/// The name of a `VkShaderStageFlagBits`, without `VK_SHADER_STAGE_`. `infix` goes before the vendor's suffix: it is
/// `_BIT` in C, and empty in `ash`.
pub(super) fn stage(stage: Stage, infix: &str) -> String {
    let name = match stage {
        Stage::Task => "TASK",
        Stage::Mesh => "MESH",
        Stage::Vertex => "VERTEX",
        Stage::TessellationControl => "TESSELLATION_CONTROL",
        Stage::TessellationEvaluation => "TESSELLATION_EVALUATION",
        Stage::Geometry => "GEOMETRY",
        Stage::Fragment => "FRAGMENT",
        Stage::Compute => "COMPUTE",
        Stage::RayGeneration => "RAYGEN",
        Stage::Intersection => "INTERSECTION",
        Stage::AnyHit => "ANY_HIT",
        Stage::ClosestHit => "CLOSEST_HIT",
        Stage::Miss => "MISS",
        Stage::Callable => "CALLABLE",
    };
    let vendor = match stage {
        Stage::Task | Stage::Mesh => "_EXT",
        _ if PipelineKind::from(stage) == PipelineKind::RayTracing => "_KHR",
        _ => "",
    };
    format!("{name}{infix}{vendor}")
}

pub(super) fn bind_point(kind: PipelineKind) -> &'static str {
    match kind {
        PipelineKind::Graphics => "GRAPHICS",
        PipelineKind::Compute => "COMPUTE",
        PipelineKind::RayTracing => "RAY_TRACING_KHR",
    }
}

pub(super) fn descriptor_type(binding: &Binding) -> String {
    format!("{}{}", binding.kind.vulkan().0, if binding.is_dynamic { "_DYNAMIC" } else { "" })
}

/// The name of the `VkFormat` that a layout qualifier means.
pub(super) fn format(qualifier: &str) -> String {
    match qualifier {
        "r11f_g11f_b10f" => return "B10G11R11_UFLOAT_PACK32".to_owned(),
        "rgb10_a2" => return "A2B10G10R10_UNORM_PACK32".to_owned(),
        "rgb10_a2ui" => return "A2B10G10R10_UINT_PACK32".to_owned(),
        _ => {}
    }
    let (channels, rest) = qualifier.split_at(qualifier.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    let (bits, suffix) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let encoding = match suffix {
        "f" => "SFLOAT",
        "i" => "SINT",
        "ui" => "UINT",
        "_snorm" => "SNORM",
        _ => "UNORM",
    };
    let channels: String = channels.to_uppercase().chars().map(|channel| format!("{channel}{bits}")).collect();
    format!("{channels}_{encoding}")
}
