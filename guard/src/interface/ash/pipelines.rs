//! A module for each pipeline: its constants and stages, its workgroup, its vertex input and its colour outputs.

use super::{IMPORTS, Writer, list, stage_flag};
use crate::interface::rust::ident;
use crate::interface::rust::pipeline::{constants, defaults, open_outputs, workgroup};
use crate::interface::rust::vertex::{self, BufferLayout, Placed};
use crate::interface::{EntryPoint, Pipeline, PipelineKind, Scalar, vulkan};

impl Writer<'_> {
    pub(super) fn pipeline(&self, pipeline: &Pipeline) -> String {
        let mut out = IMPORTS.to_owned();
        self.aliases(pipeline, &mut out);
        constants(pipeline, &mut out);
        defaults(pipeline, &mut out);
        self.stages(pipeline, &mut out);
        workgroup(pipeline, &mut out);
        match pipeline.kind {
            PipelineKind::Compute => put!(out, "impl support::ComputePipeline for Pipeline {{}}\n"),
            PipelineKind::RayTracing => {}
            PipelineKind::Graphics => {
                let buffers = &pipeline.vertex_buffers;
                let locations = pipeline.vertex_locations();
                put!(out, "impl support::GraphicsPipeline for Pipeline {{");
                put!(out, "    type Bindings = [vk::VertexInputBindingDescription; {}];", buffers.len());
                put!(out, "    type Attributes = [vk::VertexInputAttributeDescription; {locations}];\n}}\n");
                outputs(pipeline, &mut out);
                vertex_input(pipeline, &mut out);
            }
        }
        out
    }

    fn stages(&self, pipeline: &Pipeline, out: &mut String) {
        let stage = |entry: &EntryPoint| {
            let map_entry = |&(id, index): &(u32, usize)| {
                let offset = pipeline.constants[index].offset;
                let size = pipeline.constants[index].size();
                format!("vk::SpecializationMapEntry {{ constant_id: {id}, offset: {offset}, size: {size} }}")
            };
            format!(
                "support::Stage {{ stage: {}, module: &super::modules::{}, entry_point: c{:?}, map_entries: &{} }}",
                stage_flag(entry.stage),
                self.interface.modules[entry.module].name.to_uppercase(),
                entry.declared,
                list(entry.constants.iter().map(map_entry), 2),
            )
        };
        let point = vulkan::bind_point(pipeline.kind);
        let size = pipeline.constants_size();
        put!(out, "impl support::Pipeline for Pipeline {{");
        put!(
            out,
            "    type Layout = super::layouts::{};\n    type Data = [u8; {size}];\n",
            self.layouts[pipeline.layout]
        );
        put!(out, "    const NAME: &'static str = {:?};", pipeline.name);
        put!(out, "    const BIND_POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::{point};");
        put!(
            out,
            "    const STAGES: &'static [support::Stage] = &{};\n",
            list(pipeline.entry_points.iter().map(stage), 1)
        );
        put!(out, "    fn specialization_data(&self) -> Self::Data {{\n        let mut data = [0; {size}];");
        for constant in &pipeline.constants {
            let field = format!("self.{}", ident(&constant.name));
            if let Some(capacity) = constant.at_most {
                let message = format!("`{}` must be from 1 to {capacity}, the count in the layout", constant.name);
                put!(out, "        ::core::assert!((1..={capacity}).contains(&i128::from({field})), {message:?});");
            }
            let value =
                if constant.default.scalar() == Scalar::Bool { format!("vk::Bool32::from({field})") } else { field };
            let end = constant.offset + constant.size();
            put!(out, "        data[{}..{end}].copy_from_slice(&{value}.to_ne_bytes());", constant.offset);
        }
        put!(out, "        data\n    }}\n}}\n");
    }
}

fn outputs(pipeline: &Pipeline, out: &mut String) {
    let count = pipeline.outputs.last().map_or(0, |last| last.attachment as usize + 1);
    let mut attachments = vec!["support::ColourAttachment::UNUSED".to_owned(); count];
    for output in &pipeline.outputs {
        attachments[output.attachment as usize] =
            format!("self.{}.attachment({})", ident(&output.name), output.has_second_source);
    }
    open_outputs(pipeline, "Clone, Copy", out);
    put!(out, "    type Attachments = [support::ColourAttachment; {count}];\n");
    put!(out, "    fn attachments(&self) -> Self::Attachments {{\n        {}\n    }}\n}}\n", list(attachments, 2));
}

fn vertex_input(pipeline: &Pipeline, out: &mut String) {
    *out += &vertex::items(pipeline, "support::VertexInput<Pipeline>", |layouts| {
        let mut bindings = Vec::new();
        let mut attributes = Vec::new();
        for BufferLayout { buffer, stride, locations } in layouts {
            let binding = buffer.binding;
            let rate = if buffer.per_instance { "INSTANCE" } else { "VERTEX" };
            bindings.push(format!(
                "vk::VertexInputBindingDescription {{ binding: {binding}, stride: {stride} as u32, \
                 input_rate: vk::VertexInputRate::{rate} }}"
            ));
            attributes.extend(locations.iter().map(|Placed { attribute, location, offset }| {
                format!(
                    "vk::VertexInputAttributeDescription {{ location: {location}, binding: {binding}, \
                     format: vk::Format::{}, offset: ({offset}) as u32 }}",
                    attribute.format.vulkan_name()
                )
            }));
        }
        format!(
            "support::VertexInput {{\n    bindings: {},\n    attributes: {},\n}}",
            list(bindings, 1),
            list(attributes, 1)
        )
    });
}
