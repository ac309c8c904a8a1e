//! A struct for each descriptor set. No member has a default, so one that is left out does not compile.

use super::{Writer, identifier, member_array, quoted, stage_flags};
use crate::interface::{Binding, Count, DescriptorKind as Kind, SetLayout, vulkan};

impl Writer<'_> {
    pub(super) fn sets(&self) -> String {
        let mut out = String::new();
        for (set, name) in self.interface.sets.iter().zip(&self.sets) {
            put!(out, "/// Set {}.\nstruct {name} {{", set.number);
            for binding in set.written() {
                let title = quoted(binding.display_name());
                put!(out, "    /// The {} {title} at binding {}.", binding.kind, binding.number);
                put!(out, "    {} {};", array_of(&self.resource(binding), binding.count), identifier(&binding.name));
            }
            description(set, &mut out);
            put!(out, "}};\n");
        }
        out
    }

    /// The type of one descriptor.
    fn resource(&self, binding: &Binding) -> String {
        let image = binding.image.as_ref();
        let block = binding.block.map(|block| self.block(block)).unwrap_or_default();
        let view = format!("::shaderpact::View::{}", image.map_or("Any".to_owned(), |image| image.view_name()));
        let numbers = match image {
            None => "Any".to_owned(),
            Some(_) if binding.compares => "Depth".to_owned(),
            Some(image) => format!("{:?}", image.numbers),
        };
        let numbers = format!("::shaderpact::Numbers::{numbers}");
        let format = image.and_then(|image| image.format.as_deref()).map_or("UNDEFINED".to_owned(), vulkan::format);
        let ty = match binding.kind {
            Kind::UniformBuffer => format!("UniformBuffer<{block}>"),
            Kind::StorageBuffer => format!("StorageBuffer<{block}>"),
            Kind::Sampler => return sampler(binding).to_owned(),
            Kind::CombinedImageSampler if !binding.has_immutable_samplers => {
                format!("CombinedImageSampler<{view}, {numbers}>")
            }
            Kind::CombinedImageSampler | Kind::SampledImage | Kind::InputAttachment => {
                format!("SampledImage<{view}, {numbers}>")
            }
            Kind::StorageImage => format!("StorageImage<{view}, {numbers}, VK_FORMAT_{format}>"),
            Kind::UniformTexelBuffer | Kind::StorageTexelBuffer => {
                format!("TexelBuffer<{numbers}, VK_FORMAT_{format}>")
            }
            Kind::AccelerationStructure => "AccelerationStructure".to_owned(),
        };
        format!("::shaderpact::{ty}")
    }
}

pub(super) fn sampler(binding: &Binding) -> &'static str {
    if binding.compares { "::shaderpact::ComparisonSampler" } else { "::shaderpact::Sampler" }
}

pub(super) fn array_of(element: &str, count: Count) -> String {
    match count {
        Count::One => element.to_owned(),
        Count::Fixed(count) | Count::Specialized(count) => format!("std::array<{element}, {count}>"),
        Count::Runtime(_) => format!("::shaderpact::Span<{element}>"),
    }
}

/// A member as a `Span`.
pub(super) fn span_of(member: &str, count: Count) -> String {
    match count {
        Count::One => format!("::shaderpact::Span(&this->{member}, 1)"),
        Count::Runtime(_) => format!("this->{member}"),
        _ => format!("::shaderpact::Span(this->{member}.data(), this->{member}.size())"),
    }
}

fn description(set: &SetLayout, out: &mut String) {
    let ty = |binding| format!("VK_DESCRIPTOR_TYPE_{}", vulkan::descriptor_type(binding));
    let bindings = set.bindings.iter().map(|binding| {
        let count = binding.count.capacity();
        let stages = stage_flags(&binding.stages);
        let is_partial = matches!(binding.count, Count::Runtime(_));
        format!("{{{{{}, {}, {count}, {stages}, nullptr}}, {is_partial}}}", binding.number, ty(binding))
    });
    let sizes: Vec<_> =
        set.pool_sizes().into_iter().map(|(binding, count)| format!("{{{}, {count}}}", ty(binding))).collect();
    let layout =
        format!("{}, kBindings.data(), {}, kPoolSizes.data(), {}", set.number, set.bindings.len(), sizes.len());
    out.push('\n');
    member_array("kBindings", "::shaderpact::Binding", bindings.collect(), out);
    member_array("kPoolSizes", "VkDescriptorPoolSize", sizes, out);
    put!(out, "    static constexpr ::shaderpact::SetLayout kLayout{{{layout}}};");
    put!(out, "    static constexpr std::size_t kDynamicOffsets = {};\n", set.dynamic_offsets());
    put!(out, "    void addWrites([[maybe_unused]] ::shaderpact::Writes& allWrites) const {{");
    for binding in set.written() {
        let index = set.bindings.partition_point(|other| other.number < binding.number);
        put!(out, "        allWrites.add(kBindings[{index}], {});", span_of(&identifier(&binding.name), binding.count));
    }
    put!(out, "    }}");
}
