//! A struct for each descriptor set, with a field of the right type for each binding.

use super::{IMPORTS, Writer, list, stage_flags};
use crate::interface::rust::{ident, quoted};
use crate::interface::{Access, Binding, Count, DescriptorKind as Kind, Dimension, ImageType, SetLayout};

impl Writer<'_> {
    pub(super) fn sets(&self) -> String {
        let mut out = IMPORTS.to_owned();
        for (set, name) in self.interface.sets.iter().zip(&self.sets) {
            self.definition(set, name, &mut out);
            description(set, name, &mut out);
        }
        for own in self.interface.blocks.iter().filter(|own| own.block.kind != shaderpact_contract::BlockKind::Push) {
            let size = own.block.size;
            let range =
                if own.block.runtime_array().is_some() { "vk::WHOLE_SIZE".to_owned() } else { size.to_string() };
            put!(out, "impl support::Block for super::blocks::{} {{", own.block.name);
            put!(out, "    const LEAST_RANGE: u64 = {};\n    const RANGE: u64 = {range};\n}}\n", size.max(1));
        }
        out
    }

    fn definition(&self, set: &SetLayout, name: &str, out: &mut String) {
        let has_vec = set.bindings.iter().any(|binding| matches!(binding.count, Count::Runtime(_)));
        put!(
            out,
            "/// Set {}.\n#[derive(Clone{})]\npub struct {name} {{",
            set.number,
            if has_vec { "" } else { ", Copy" }
        );
        for binding in written(set) {
            let access = match binding.access {
                Access::Read => "",
                Access::Write => ", which shaders write",
                Access::ReadWrite => ", which shaders may read and write",
            };
            let most =
                if let Count::Runtime(most) = binding.count { format!(" At most {most}.") } else { String::new() };
            put!(out, "    /// The {} {} at binding {}{access}.{most}", binding.kind, title(binding), binding.number);
            put!(out, "    pub {}: {},", ident(&binding.name), array_of(&self.resource(binding), binding.count));
        }
        put!(out, "}}\n");
    }

    /// The type of one descriptor.
    fn resource(&self, binding: &Binding) -> String {
        let block = binding.block.map(|block| format!("super::blocks::{}", self.interface.blocks[block].block.name));
        let view = format!("support::{}", binding.image.as_ref().map_or("Any".to_owned(), view));
        let numbers = match &binding.image {
            None => "support::Any".to_owned(),
            Some(_) if binding.compares => "support::Depth".to_owned(),
            Some(image) => format!("support::{:?}", image.numbers),
        };
        let format = binding.image.as_ref().and_then(|image| image.format.as_deref());
        let format = format.map_or(numbers.clone(), |format| format!("support::format::{}", vulkan_format(format)));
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

pub(super) fn title(binding: &Binding) -> String {
    quoted(if binding.declared.is_empty() { &binding.name } else { &binding.declared })
}

pub(super) fn sampler(binding: &Binding) -> &'static str {
    if binding.compares { "support::ComparisonSampler" } else { "support::Sampler" }
}

pub(super) fn array_of(element: &str, count: Count) -> String {
    match count {
        Count::One => element.to_owned(),
        Count::Fixed(count) | Count::Specialized(count) => format!("[{element}; {count}]"),
        Count::Runtime(_) => format!("::std::vec::Vec<{element}>"),
    }
}

/// A field as a slice.
pub(super) fn slice_of(field: &str, count: Count) -> String {
    if count == Count::One { format!("::core::slice::from_ref(&{field})") } else { format!("&{field}[..]") }
}

/// The bindings that a host writes. An immutable sampler is part of the layout.
fn written(set: &SetLayout) -> impl Iterator<Item = &Binding> {
    set.bindings.iter().filter(|binding| !(binding.kind == Kind::Sampler && binding.has_immutable_samplers))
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
    let dynamic = set.bindings.iter().filter(|binding| binding.is_dynamic);
    let offsets: u64 = dynamic.map(|binding| u64::from(binding.count.capacity())).sum();
    put!(out, "impl support::DescriptorSet for {name} {{\n    type Offsets = [u32; {offsets}];\n");
    put!(out, "    const LAYOUT: support::SetLayout = support::SetLayout {{\n        number: {},", set.number);
    put!(out, "        bindings: &{},", list(set.bindings.iter().map(binding), 2));
    put!(out, "        pool_sizes: &{},\n    }};\n", list(set.pool_sizes().into_iter().map(size), 2));

    put!(
        out,
        "    fn with_writes(&self, set: vk::DescriptorSet, take: impl ::core::ops::FnOnce(&[vk::WriteDescriptorSet<'_>])) {{"
    );
    let mut writes = Vec::new();
    for binding in written(set) {
        let index = set.bindings.partition_point(|other| other.number < binding.number);
        let slice = slice_of(&format!("self.{}", ident(&binding.name)), binding.count);
        let at = format!("Self::LAYOUT.bindings[{index}]");
        writes.push(match binding.kind {
            Kind::AccelerationStructure => {
                let start = "vk::WriteDescriptorSetAccelerationStructureKHR::default()";
                put!(out, "        let mut structures{index} = {start}.acceleration_structures({slice});");
                format!("{at}.write_structures(set, &mut structures{index})")
            }
            _ => format!("{at}.write(set, {slice})"),
        });
    }
    put!(out, "        take(&{});\n    }}\n}}\n", list(writes, 2));
}

fn descriptor_type(binding: &Binding) -> String {
    let suffix = match binding.kind {
        Kind::AccelerationStructure => "_KHR",
        _ if binding.is_dynamic => "_DYNAMIC",
        _ => "",
    };
    format!("vk::DescriptorType::{}{suffix}", binding.kind.to_string().to_uppercase().replace(' ', "_"))
}

fn view(image: &ImageType) -> String {
    let multisampled = if image.is_multisampled { "Multisampled" } else { "" };
    let array = if image.is_array && image.dimension != Dimension::D3 { "Array" } else { "" };
    format!("view::{:?}{multisampled}{array}", image.dimension)
}

/// The name of the `VkFormat` that a layout qualifier means.
fn vulkan_format(qualifier: &str) -> String {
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
