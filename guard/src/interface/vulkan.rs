//! Vulkan's names for the parts of a description, without the prefix of their type.

use super::{Binding, DescriptorKind, PipelineKind, Stage};

/// The name of a `VkShaderStageFlagBits`, in the parts before and after `_BIT`.
pub(super) fn stage(stage: Stage) -> (&'static str, &'static str) {
    match stage {
        Stage::Task => ("TASK", "_EXT"),
        Stage::Mesh => ("MESH", "_EXT"),
        Stage::Vertex => ("VERTEX", ""),
        Stage::TessellationControl => ("TESSELLATION_CONTROL", ""),
        Stage::TessellationEvaluation => ("TESSELLATION_EVALUATION", ""),
        Stage::Geometry => ("GEOMETRY", ""),
        Stage::Fragment => ("FRAGMENT", ""),
        Stage::Compute => ("COMPUTE", ""),
        Stage::RayGeneration => ("RAYGEN", "_KHR"),
        Stage::Intersection => ("INTERSECTION", "_KHR"),
        Stage::AnyHit => ("ANY_HIT", "_KHR"),
        Stage::ClosestHit => ("CLOSEST_HIT", "_KHR"),
        Stage::Miss => ("MISS", "_KHR"),
        Stage::Callable => ("CALLABLE", "_KHR"),
    }
}

pub(super) fn bind_point(kind: PipelineKind) -> &'static str {
    match kind {
        PipelineKind::Graphics => "GRAPHICS",
        PipelineKind::Compute => "COMPUTE",
        PipelineKind::RayTracing => "RAY_TRACING_KHR",
    }
}

pub(super) fn descriptor_type(binding: &Binding) -> String {
    let suffix = match binding.kind {
        DescriptorKind::AccelerationStructure => "_KHR",
        _ if binding.is_dynamic => "_DYNAMIC",
        _ => "",
    };
    binding.kind.to_string().to_uppercase().replace(' ', "_") + suffix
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
