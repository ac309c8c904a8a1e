//! A module for each pipeline: its constants and stages, its workgroup, its vertex input and its colour outputs.

use super::{IMPORTS, Writer, list, stage_flag};
use crate::interface::rust::vertex::{self, Placed};
use crate::interface::rust::{ident, literal, primitive, quoted};
use crate::interface::{EntryPoint, Numbers, Pipeline, PipelineKind, Scalar, Side};

impl Writer<'_> {
    pub(super) fn summary(&self, pipeline: &Pipeline) -> String {
        let build = |entry: &EntryPoint| quoted(&self.interface.modules[entry.module].build);
        let mut builds: Vec<_> = pipeline.entry_points.iter().map(build).collect();
        builds.dedup();
        format!("The pipeline of {}.", builds.join(", "))
    }

    pub(super) fn pipeline(&self, pipeline: &Pipeline) -> String {
        let mut out = IMPORTS.to_owned();
        self.aliases(pipeline, &mut out);
        constants(pipeline, &mut out);
        self.stages(pipeline, &mut out);
        workgroup(pipeline, &mut out);
        match pipeline.kind {
            PipelineKind::Compute => put!(out, "impl support::ComputePipeline for Pipeline {{}}\n"),
            PipelineKind::RayTracing => {}
            PipelineKind::Graphics => {
                let buffers = &pipeline.vertex_buffers;
                let locations: usize = buffers.iter().flat_map(|it| &it.attributes).map(|it| it.locations.len()).sum();
                put!(out, "impl support::GraphicsPipeline for Pipeline {{");
                put!(out, "    type Bindings = [vk::VertexInputBindingDescription; {}];", buffers.len());
                put!(out, "    type Attributes = [vk::VertexInputAttributeDescription; {locations}];\n}}\n");
                outputs(pipeline, &mut out);
                vertex_input(pipeline, &mut out);
            }
        }
        out
    }

    fn aliases(&self, pipeline: &Pipeline, out: &mut String) {
        let layout = &self.interface.layouts[pipeline.layout];
        put!(
            out,
            "/// Its layout.\npub type Layout = support::Layout<super::layouts::{}>;",
            self.layouts[pipeline.layout]
        );
        for &set in layout.sets.iter().flatten() {
            let number = self.interface.sets[set].number;
            put!(out, "/// What fills its set {number}.\npub type Set{number} = super::sets::{};", self.sets[set]);
        }
        if let [only] = &layout.pushes[..] {
            let name = &self.interface.blocks[only.block].block.name;
            put!(out, "/// Its push constants.\npub type Push = super::blocks::{name};");
        }
        out.push('\n');
    }

    fn stages(&self, pipeline: &Pipeline, out: &mut String) {
        let stage = |entry: &EntryPoint| {
            let map_entry = |&(id, index): &(u32, usize)| {
                let (offset, size) = (pipeline.constants[index].offset, pipeline.constants[index].size());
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
        let point = match pipeline.kind {
            PipelineKind::Graphics => "GRAPHICS",
            PipelineKind::Compute => "COMPUTE",
            PipelineKind::RayTracing => "RAY_TRACING_KHR",
        };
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
            if let Some(most) = constant.at_most {
                let message = format!("`{}` must be from 1 to {most}, the count in the layout", constant.name);
                put!(out, "        ::core::assert!((1..={most}).contains(&i128::from({field})), {message:?});");
            }
            let value =
                if constant.default.scalar() == Scalar::Bool { format!("vk::Bool32::from({field})") } else { field };
            let end = constant.offset + constant.size();
            put!(out, "        data[{}..{end}].copy_from_slice(&{value}.to_ne_bytes());", constant.offset);
        }
        put!(out, "        data\n    }}\n}}\n");
    }
}

fn constants(pipeline: &Pipeline, out: &mut String) {
    let has_floats = pipeline.constants.iter().any(|constant| constant.default.scalar().is_float());
    let derives = format!("#[derive(Clone, Copy, Debug, PartialEq{})]", if has_floats { "" } else { ", Eq, Hash" });
    let mut defaults = String::new();
    if pipeline.constants.is_empty() {
        put!(out, "/// The pipeline, which has no specialization constants.\n{derives}\npub struct Pipeline;\n");
    } else {
        put!(
            out,
            "/// The pipeline, with a value for each specialization constant.\n{derives}\npub struct Pipeline {{"
        );
        for constant in &pipeline.constants {
            let (field, scalar) = (ident(&constant.name), constant.default.scalar());
            let name = if constant.declared.is_empty() { &constant.name } else { &constant.declared };
            let bits = if scalar == Scalar::F16 { " It is given as its bits." } else { "" };
            put!(out, "    /// {}, which the shader sets to {}.{bits}", quoted(name), constant.default);
            put!(out, "    pub {field}: {},", primitive(scalar));
            put!(defaults, "            {field}: {},", literal(constant.default));
        }
        put!(out, "}}\n");
    }
    put!(out, "impl ::core::default::Default for Pipeline {{");
    put!(out, "    fn default() -> Self {{\n        Self {{\n{defaults}        }}\n    }}\n}}\n");
}

fn workgroup(pipeline: &Pipeline, out: &mut String) {
    let Some(sides) = pipeline.workgroup() else { return };
    let size = sides.map(|side| match side {
        Side::Fixed(size) => size.to_string(),
        Side::Constant(index) => format!("self.{} as u32", ident(&pipeline.constants[index].name)),
    });
    let size = size.join(", ");
    if sides.iter().all(|side| matches!(side, Side::Fixed(_))) {
        put!(out, "/// The invocations of one workgroup, each way.\npub const WORKGROUP_SIZE: [u32; 3] = [{size}];\n");
    }
    put!(out, "impl support::Workgroups for Pipeline {{");
    put!(out, "    fn workgroup_size(&self) -> [u32; 3] {{\n        [{size}]\n    }}\n}}\n");
}

fn outputs(pipeline: &Pipeline, out: &mut String) {
    let count = pipeline.outputs.last().map_or(0, |last| last.attachment as usize + 1);
    let mut slots = vec!["support::ColourAttachment::UNUSED".to_owned(); count];
    put!(out, "/// Where each colour output goes.\n#[derive(Clone, Copy)]\npub struct Outputs {{");
    for output in &pipeline.outputs {
        let (field, numbers) = (ident(&output.name), Numbers::from(output.scalar));
        let name = quoted(if output.declared.is_empty() { &output.name } else { &output.declared });
        let second = if output.has_second_source { ", with a second source for blending" } else { "" };
        put!(out, "    /// {name} at location {}{second}.", output.attachment);
        put!(out, "    pub {field}: support::Output<support::{numbers:?}, {}>,", output.components);
        slots[output.attachment as usize] = format!("self.{field}.attachment({})", output.has_second_source);
    }
    put!(out, "}}\n\nimpl support::ColourOutputs for Outputs {{\n    type Pipeline = Pipeline;");
    put!(out, "    type Attachments = [support::ColourAttachment; {count}];\n");
    put!(out, "    fn attachments(&self) -> Self::Attachments {{\n        {}\n    }}\n}}\n", list(slots, 2));
}

fn vertex_input(pipeline: &Pipeline, out: &mut String) {
    for buffer in &pipeline.vertex_buffers {
        put!(out, "/// Where the vertex buffer `{}` is bound.", buffer.name);
        put!(out, "pub const {}_BINDING: u32 = {};\n", buffer.name.to_uppercase(), buffer.binding);
    }
    *out += &vertex::items(pipeline, "support::VertexInput<Pipeline>", |laid_out| {
        let mut bindings = Vec::new();
        let mut attributes = Vec::new();
        for (buffer, (stride, placed)) in pipeline.vertex_buffers.iter().zip(laid_out) {
            let binding = buffer.binding;
            let rate = if buffer.per_instance { "INSTANCE" } else { "VERTEX" };
            bindings.push(format!(
                "vk::VertexInputBindingDescription {{ binding: {binding}, stride: {stride} as u32, \
                 input_rate: vk::VertexInputRate::{rate} }}"
            ));
            attributes.extend(placed.iter().map(|Placed { attribute, location, offset }| {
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
