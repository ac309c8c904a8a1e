//! Refuses what Vulkan has and wgpu lacks.

use super::reflection::{BindingInfo, Reflection};
use super::stage_name;
use crate::Error;
use crate::interface::{Attribute, Binding, DescriptorKind as Kind, Dimension, Encoding, Interface};

pub(super) fn errors(interface: &Interface, reflection: &Reflection) -> Vec<Error> {
    let mut errors = Vec::new();
    for (index, set) in interface.sets.iter().enumerate() {
        for binding in &set.bindings {
            let refusal = |why| Error::new(binding.location.clone(), format!("`{}` {why}", binding.name));
            errors.extend(of_binding(binding, reflection.of(index, binding)).map(refusal));
        }
    }
    for pipeline in &interface.pipelines {
        for entry in pipeline.entry_points.iter().filter(|entry| stage_name(entry.stage).is_none()) {
            let message = format!("`{}` has a {:?} stage, which wgpu has not", pipeline.name, entry.stage);
            errors.push(Error::new(pipeline.location.clone(), message));
        }
        errors.extend(pipeline.vertex_buffers.iter().flat_map(|buffer| &buffer.attributes).filter_map(of_attribute));
    }
    errors
}

fn of_binding(binding: &Binding, info: Option<&BindingInfo>) -> Option<String> {
    let image = binding.image.as_ref();
    let has_format =
        image.is_some_and(|image| image.format.is_some()) || info.is_some_and(|info| info.format.is_some());
    let reason = match binding.kind {
        Kind::CombinedImageSampler => "is a combined image sampler; for wgpu, declare a texture and a sampler",
        Kind::UniformTexelBuffer | Kind::StorageTexelBuffer | Kind::InputAttachment => {
            return Some(format!("is of the type `{}`, which wgpu has not", binding.kind));
        }
        _ if binding.has_immutable_samplers => "has `immutable-samplers`, which wgpu has not",
        Kind::SampledImage | Kind::StorageImage if image.is_none() => "has several types of image, and wgpu needs one",
        Kind::StorageImage if !has_format => "has no format, and wgpu needs one",
        _ if image
            .is_some_and(|image| image.is_array && (image.is_multisampled || image.dimension == Dimension::D1)) =>
        {
            "is an array of one-dimensional or multisampled layers, which wgpu has not"
        }
        _ => return None,
    };
    Some(reason.to_owned())
}

fn of_attribute(attribute: &Attribute) -> Option<Error> {
    let format = attribute.format;
    let is_unsupported =
        format.bits < 32 && format.components == 3 || format.bits == 64 && format.encoding != Encoding::Float;
    let message = format!("`{}` has the format `{format}`, which wgpu has not; give it another", attribute.name);
    is_unsupported.then(|| Error::new(attribute.location.clone(), message))
}
