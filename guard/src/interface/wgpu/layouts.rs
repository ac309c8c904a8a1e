//! A type for each pipeline layout, and a struct for each bind group.

use shaderpact_contract::BlockKind;

use super::reflection::{BindingInfo, Reflection};
use super::{IMPORTS, Writer, stage_flags};
use crate::interface::rust::sets::{set_struct, slice_of};
use crate::interface::rust::{ident, list};
use crate::interface::{Access, Binding, Count, DescriptorKind as Kind, Generator, ImageType, Numbers};

/// SPIR-V does not say where a struct ends, so wgpu may round the size of a block up to as much as this.
const LARGEST_ALIGNMENT: u32 = 16;

impl Writer<'_> {
    pub(super) fn layouts(&self, reflection: &Reflection) -> String {
        let mut immediate_sizes = vec![0; self.layouts.len()];
        for pipeline in &self.interface.pipelines {
            let ranges = self.interface.layouts[pipeline.layout].push_ranges.iter();
            let end = ranges.map(|range| range.offset + range.size).max().unwrap_or(0);
            for entry in pipeline.entry_points.iter().filter(|_| end > 0) {
                let size = match self.interface.modules[entry.module].wgsl {
                    Some(_) => reflection.modules[entry.module].immediate_size.max(end).next_multiple_of(4),
                    None => end.next_multiple_of(LARGEST_ALIGNMENT),
                };
                immediate_sizes[pipeline.layout] = size.max(immediate_sizes[pipeline.layout]);
            }
        }
        let mut out = IMPORTS.to_owned();
        for ((layout, name), size) in self.interface.layouts.iter().zip(&self.layouts).zip(immediate_sizes) {
            let set = |set: &Option<usize>| match set {
                Some(set) => format!("Some(<super::sets::{} as support::DescriptorSet>::LAYOUT)", self.sets[*set]),
                None => "None".to_owned(),
            };
            put!(out, "/// The layout `{}`.\n#[derive(Clone, Copy, Debug)]\npub enum {name} {{}}\n", layout.name);
            put!(out, "impl support::PipelineLayout for {name} {{\n    const NAME: &'static str = {:?};", layout.name);
            let ty = "&'static [::core::option::Option<wgpu::BindGroupLayoutDescriptor<'static>>]";
            put!(out, "    const SETS: {ty} = &{};", list(layout.sets.iter().map(set), 1));
            put!(out, "    const IMMEDIATE_SIZE: u32 = {size};\n}}\n");
            for &set in layout.sets.iter().flatten() {
                put!(out, "impl support::HasSet<super::sets::{}> for {name} {{}}\n", self.sets[set]);
            }
            for push in &layout.pushes {
                let start = push.writes.first().map_or(0, |first| first.offset);
                let end = push.writes.last().map_or(0, |last| last.offset + last.size);
                put!(out, "impl support::HasPush<{}> for {name} {{", self.block(push.block));
                put!(out, "    const BYTES: ::core::ops::Range<u32> = {start}..{end};\n}}\n");
            }
        }
        out
    }

    pub(super) fn sets(&self, generator: &Generator, reflection: &Reflection) -> String {
        let mut out = IMPORTS.to_owned();
        let mut min_sizes = vec![0; self.interface.blocks.len()];
        for (index, (set, name)) in self.interface.sets.iter().zip(&self.sets).enumerate() {
            set_struct(set, name, "Clone", |binding| self.resource(binding, reflection.of(index, binding)), &mut out);
            let entries = set.bindings.iter().map(|binding| entry(binding, reflection.of(index, binding)));
            let resources = set.bindings.iter().map(|binding| {
                let all = slice_of(&format!("self.{}", ident(&binding.name)), binding.count);
                format!("support::Resource::bound({all})")
            });
            put!(
                out,
                "impl support::DescriptorSet for {name} {{\n    type Offsets = [u32; {}];\n",
                set.dynamic_offsets()
            );
            put!(out, "    const NUMBER: u32 = {};", set.number);
            put!(
                out,
                "    const LAYOUT: wgpu::BindGroupLayoutDescriptor<'static> = wgpu::BindGroupLayoutDescriptor {{"
            );
            put!(out, "        label: Some({:?}),\n        entries: &{},\n    }};\n", set.name, list(entries, 2));
            put!(out, "    fn resources(&self) -> ::std::vec::Vec<support::Bound<'_>> {{");
            put!(out, "        ::std::vec!{}\n    }}\n}}\n", list(resources, 2));
            for (binding, block) in set.bindings.iter().filter_map(|binding| Some((binding, binding.block?))) {
                let padded = self.interface.blocks[block].least_size().next_multiple_of(LARGEST_ALIGNMENT.into());
                let size = reflection.of(index, binding).map_or(padded, |info| info.size.into());
                min_sizes[block] = size.max(min_sizes[block]);
            }
        }
        for (index, min_size) in min_sizes.into_iter().enumerate().filter(|&(_, min_size)| min_size > 0) {
            self.buffer(index, min_size, generator, &mut out);
        }
        out
    }

    fn block(&self, index: usize) -> String {
        format!("super::blocks::{}", self.interface.blocks[index].block.name)
    }

    /// Implements the traits by which `Buffer` knows the usage and the size of a block.
    fn buffer(&self, index: usize, min_size: u64, generator: &Generator, out: &mut String) {
        let ty = &self.interface.blocks[index];
        let block = self.block(index);
        let usage = if ty.block.kind == BlockKind::Uniform { "UNIFORM" } else { "STORAGE" };
        let has_elements = ty.block.runtime_array().is_some();
        // The size of a storage binding must be a multiple of four.
        let min_size = min_size.max(ty.least_size()).next_multiple_of(4);
        let range = if has_elements { "None".to_owned() } else { format!("wgpu::BufferSize::new({min_size})") };
        put!(out, "impl support::Block for {block} {{");
        put!(out, "    const USAGE: wgpu::BufferUsages = wgpu::BufferUsages::{usage};");
        put!(out, "    const LEAST_SIZE: u64 = {min_size};");
        put!(out, "    const RANGE: ::core::option::Option<wgpu::BufferSize> = {range};\n}}\n");
        if has_elements {
            // The alias `<Block>Element` has another name if a struct has that one, so the trait is asked.
            let module = generator.contract.as_deref().filter(|_| ty.in_contract.is_some()).unwrap_or("super::blocks");
            put!(out, "impl support::WithElements for {block} {{");
            put!(out, "    type Element = <Self as {module}::RuntimeArray>::Element;\n}}\n");
        }
    }

    /// The type of what fills one element of a binding.
    fn resource(&self, binding: &Binding, info: Option<&BindingInfo>) -> String {
        match (binding.kind, binding.block, &binding.image) {
            _ if info.is_some_and(|info| info.is_external) => "wgpu::ExternalTexture".to_owned(),
            (_, Some(block), _) => format!("support::Buffer<{}>", self.block(block)),
            (Kind::StorageImage, _, Some(image)) => {
                let format = storage_format(image, info);
                format!("support::StorageImage<support::view::{}, support::format::{format}>", image.view_name())
            }
            (_, _, Some(image)) => {
                let numbers = match image.numbers {
                    _ if binding.compares => "Depth".to_owned(),
                    Numbers::Float if !binding.filters => "Unfiltered".to_owned(),
                    numbers => format!("{numbers:?}"),
                };
                format!("support::SampledImage<support::view::{}, support::{numbers}>", image.view_name())
            }
            (Kind::Sampler, ..) => format!("support::{}Sampler", sampler(binding).trim_start_matches("Filtering")),
            _ => "wgpu::Tlas".to_owned(),
        }
    }
}

/// The name of a `wgpu::SamplerBindingType`.
fn sampler(binding: &Binding) -> &'static str {
    match binding {
        Binding { compares: true, .. } => "Comparison",
        Binding { filters: true, .. } => "Filtering",
        _ => "NonFiltering",
    }
}

/// A `wgpu::BindGroupLayoutEntry`.
fn entry(binding: &Binding, info: Option<&BindingInfo>) -> String {
    let ty = match (binding.kind, &binding.image) {
        _ if info.is_some_and(|info| info.is_external) => "ExternalTexture".to_owned(),
        (Kind::UniformBuffer | Kind::StorageBuffer, _) => {
            let ty = match binding.kind {
                Kind::UniformBuffer => "Uniform".to_owned(),
                _ => format!("Storage {{ read_only: {} }}", binding.access == Access::Read),
            };
            format!(
                "Buffer {{ ty: wgpu::BufferBindingType::{ty}, has_dynamic_offset: {}, \
                 min_binding_size: wgpu::BufferSize::new({}) }}",
                binding.is_dynamic,
                info.map_or(0, |info| info.size),
            )
        }
        (Kind::StorageImage, Some(image)) => {
            let access = match binding.access {
                _ if info.is_some_and(|info| info.is_atomic) => "Atomic",
                Access::Read => "ReadOnly",
                Access::Write => "WriteOnly",
                Access::ReadWrite => "ReadWrite",
            };
            let format = storage_format(image, info);
            format!(
                "StorageTexture {{ access: wgpu::StorageTextureAccess::{access}, \
                 format: wgpu::TextureFormat::{format}, view_dimension: {} }}",
                view_dimension(image),
            )
        }
        (_, Some(image)) => {
            let sample_type = match image.numbers {
                _ if binding.compares => "Depth".to_owned(),
                Numbers::Float => format!("Float {{ filterable: {} }}", binding.filters),
                numbers => format!("{numbers:?}"),
            };
            format!(
                "Texture {{ sample_type: wgpu::TextureSampleType::{sample_type}, view_dimension: {}, multisampled: {} }}",
                view_dimension(image),
                image.is_multisampled,
            )
        }
        (Kind::Sampler, _) => format!("Sampler(wgpu::SamplerBindingType::{})", sampler(binding)),
        _ => "AccelerationStructure { vertex_return: false }".to_owned(),
    };
    let count = if binding.count == Count::One { 0 } else { binding.count.capacity() };
    format!(
        "wgpu::BindGroupLayoutEntry {{ binding: {}, visibility: {}, ty: wgpu::BindingType::{ty}, \
         count: ::core::num::NonZeroU32::new({count}) }}",
        binding.number,
        stage_flags(binding.stages.iter().copied()),
    )
}

fn view_dimension(image: &ImageType) -> String {
    format!("<support::view::{} as support::View>::RAW", image.view_name())
}

/// The name of a `wgpu::TextureFormat`.
fn storage_format(image: &ImageType, info: Option<&BindingInfo>) -> String {
    if let Some(format) = info.and_then(|info| info.format.clone()) {
        return format;
    }
    let qualifier = image.format.as_deref().unwrap_or_default();
    if qualifier == "r11f_g11f_b10f" {
        return "Rg11b10Ufloat".to_owned();
    }
    let encodings = [("_snorm", "Snorm"), ("ui", "Uint"), ("i", "Sint"), ("f", "Float")];
    let split = |&(suffix, encoding): &(&str, &'static str)| Some((qualifier.strip_suffix(suffix)?, encoding));
    let (channels, encoding) = encodings.iter().find_map(split).unwrap_or((qualifier, "Unorm"));
    format!("{}{encoding}", channels.replacen('r', "R", 1).replace('_', ""))
}
