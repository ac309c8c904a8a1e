//! A struct for each descriptor set, with a field of the right type for each binding.

use super::{IMPORTS, Writer, list, stage_flags};
use crate::interface::rust::ident;
use crate::interface::rust::sets::{set_struct, slice_of};
use crate::interface::{Binding, Count, DescriptorKind as Kind, SetLayout, vulkan};

impl Writer<'_> {
    pub(super) fn sets(&self) -> String {
        let mut out = IMPORTS.to_owned();
        for (set, name) in self.interface.sets.iter().zip(&self.sets) {
            self.definition(set, name, &mut out);
            description(set, name, &mut out);
        }
        for ty in self.interface.blocks.iter().filter(|ty| ty.block.kind != shaderpact_contract::BlockKind::Push) {
            let size = ty.block.size;
            let range = if ty.block.runtime_array().is_some() { "vk::WHOLE_SIZE".to_owned() } else { size.to_string() };
            put!(out, "impl support::Block for super::blocks::{} {{", ty.block.name);
            put!(out, "    const LEAST_RANGE: u64 = {};\n    const RANGE: u64 = {range};\n}}\n", size.max(1));
        }
        out
    }

    fn definition(&self, set: &SetLayout, name: &str, out: &mut String) {
        let has_vec = set.bindings.iter().any(|binding| matches!(binding.count, Count::Runtime(_)));
        set_struct(set, name, if has_vec { "Clone" } else { "Clone, Copy" }, |binding| self.resource(binding), out);
    }

    /// The type of one descriptor.
    fn resource(&self, binding: &Binding) -> String {
        let block = binding.block.map(|block| format!("super::blocks::{}", self.interface.blocks[block].block.name));
        let view = format!(
            "support::{}",
            binding.image.as_ref().map_or("Any".to_owned(), |image| format!("view::{}", image.view_name()))
        );
        let numbers = match &binding.image {
            None => "support::Any".to_owned(),
            Some(_) if binding.compares => "support::Depth".to_owned(),
            Some(image) => format!("support::{:?}", image.numbers),
        };
        let format = binding.image.as_ref().and_then(|image| image.format.as_deref());
        let format = format.map_or(numbers.clone(), |format| format!("support::format::{}", vulkan::format(format)));
        let ty = match binding.kind {
            Kind::UniformBuffer => format!("UniformBuffer<{}>", block.unwrap_or_default()),
            Kind::StorageBuffer => format!("StorageBuffer<{}>", block.unwrap_or_default()),
            Kind::Sampler => return sampler(binding).to_owned(),
            Kind::CombinedImageSampler if !binding.has_immutable_samplers => {
                format!("CombinedImageSampler<{view}, {numbers}>")
            }
            Kind::CombinedImageSampler | Kind::SampledImage => format!("SampledImage<{view}, {numbers}>"),
            Kind::StorageImage => format!("StorageImage<{view}, {format}>"),
            Kind::UniformTexelBuffer => format!("UniformTexelBuffer<{numbers}>"),
            Kind::StorageTexelBuffer => format!("StorageTexelBuffer<{format}>"),
            Kind::InputAttachment => format!("InputAttachment<{view}, {numbers}>"),
            Kind::AccelerationStructure => return "vk::AccelerationStructureKHR".to_owned(),
        };
        format!("support::{ty}")
    }
}

pub(super) fn sampler(binding: &Binding) -> &'static str {
    if binding.compares { "support::ComparisonSampler" } else { "support::Sampler" }
}

fn description(set: &SetLayout, name: &str, out: &mut String) {
    let binding = |binding: &Binding| {
        format!(
            "support::Binding {{ name: {:?}, number: {}, ty: {}, count: {}, stages: {}, is_partially_bound: {} }}",
            binding.name,
            binding.number,
            descriptor_type(binding),
            binding.count.capacity(),
            stage_flags(&binding.stages),
            matches!(binding.count, Count::Runtime(_)),
        )
    };
    let size = |(binding, count)| {
        format!("vk::DescriptorPoolSize {{ ty: {}, descriptor_count: {count} }}", descriptor_type(binding))
    };
    let offsets = set.dynamic_offsets();
    put!(out, "impl support::DescriptorSet for {name} {{\n    type Offsets = [u32; {offsets}];\n");
    put!(out, "    const LAYOUT: support::SetLayout = support::SetLayout {{\n        number: {},", set.number);
    put!(out, "        bindings: &{},", list(set.bindings.iter().map(binding), 2));
    put!(out, "        pool_sizes: &{},\n    }};\n", list(set.pool_sizes().into_iter().map(size), 2));

    put!(
        out,
        "    fn with_writes(&self, set: vk::DescriptorSet, take: impl ::core::ops::FnOnce(&[vk::WriteDescriptorSet<'_>])) {{"
    );
    let mut writes = Vec::new();
    for binding in set.written() {
        let index = set.bindings.partition_point(|other| other.number < binding.number);
        let slice = slice_of(&format!("self.{}", ident(&binding.name)), binding.count);
        let layout_binding = format!("Self::LAYOUT.bindings[{index}]");
        writes.push(match binding.kind {
            Kind::AccelerationStructure => {
                let start = "vk::WriteDescriptorSetAccelerationStructureKHR::default()";
                put!(out, "        let mut structures{index} = {start}.acceleration_structures({slice});");
                format!("{layout_binding}.write_structures(set, &mut structures{index})")
            }
            _ => format!("{layout_binding}.write(set, {slice})"),
        });
    }
    put!(out, "        take(&{});\n    }}\n}}\n", list(writes, 2));
}

fn descriptor_type(binding: &Binding) -> String {
    format!("vk::DescriptorType::{}", vulkan::descriptor_type(binding))
}
