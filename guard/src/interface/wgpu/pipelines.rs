//! A module for each pipeline: its constants and stages, its workgroup, its vertex input and its colour outputs.

use shaderpact_contract::emit::names::capitalized;

use super::reflection::Reflection;
use super::{IMPORTS, Writer, stage_flags};
use crate::interface::names::{Names, snake};
use crate::interface::rust::pipeline::{constants, defaults, open_outputs, workgroup};
use crate::interface::rust::vertex::{self, BufferLayout, Placed};
use crate::interface::rust::{ident, list};
use crate::interface::{Constant, Pipeline, PipelineKind, Scalar, Side, Stage, VertexFormat};

/// A pipeline whose constants are those that wgpu lets a host set.
struct Overridable {
    pipeline: Pipeline,
    /// For each stage, the key of each constant, with its index among the pipeline's constants.
    keys: Vec<Vec<(String, usize)>>,
    /// Whether every constant has a default.
    has_defaults: bool,
}

impl Writer<'_> {
    pub(super) fn pipeline(&self, pipeline: &Pipeline, reflection: &Reflection) -> String {
        let Overridable { pipeline, keys, has_defaults } = &self.overridable(pipeline, reflection);
        let mut out = IMPORTS.to_owned();
        self.aliases(pipeline, &mut out);
        constants(pipeline, &mut out);
        if *has_defaults {
            defaults(pipeline, &mut out);
        }
        self.stages(pipeline, keys, &mut out);
        workgroup(pipeline, &mut out);
        match pipeline.kind {
            PipelineKind::Compute => put!(out, "impl support::ComputePipeline for Pipeline {{}}\n"),
            PipelineKind::Graphics => outputs(pipeline, &mut out),
            PipelineKind::RayTracing => {}
        }
        if pipeline.entry_points.first().is_some_and(|first| first.stage == Stage::Vertex) {
            vertex_input(pipeline, &mut out);
        }
        out
    }

    /// Adds the overrides that give a size or a length. They are fixed in the SPIR-V, but wgpu compiles the text.
    fn overridable(&self, described: &Pipeline, reflection: &Reflection) -> Overridable {
        let mut result = Overridable { pipeline: described.clone(), keys: Vec::new(), has_defaults: true };
        let mut names = Names::default();
        described.constants.iter().for_each(|constant| _ = names.take(&constant.name));
        for entry in &mut result.pipeline.entry_points {
            let Some(wgsl) = &self.interface.modules[entry.module].wgsl else {
                result.keys.push(entry.constants.iter().map(|(id, index)| (id.to_string(), *index)).collect());
                continue;
            };
            let info = &reflection.modules[entry.module];
            let constants = &mut result.pipeline.constants;
            let mut keys = Vec::new();
            for declared in &wgsl.overrides {
                let specialized = entry.constants.iter().find(|(id, _)| Some(*id) == declared.id);
                let index = specialized.map(|&(_, index)| index).or_else(|| {
                    let default = *info.defaults.get(&declared.key)?;
                    let is_same = |known: &Constant| known.declared == declared.name && known.default == default;
                    constants.iter().position(is_same).or_else(|| {
                        constants.push(Constant {
                            name: names.take(&snake(&declared.name, "constant")),
                            declared: declared.name.clone(),
                            location: described.location.clone(),
                            default,
                            offset: 0,
                            at_most: None,
                        });
                        Some(constants.len() - 1)
                    })
                });
                result.has_defaults &= declared.has_default || index.is_none();
                keys.extend(index.map(|index| (declared.key.clone(), index)));
            }
            let overridden = info.workgroups.get(&entry.declared).into_iter().flatten();
            for (side, key) in entry.workgroup.iter_mut().flatten().zip(overridden) {
                let index = keys.iter().find(|(known, _)| Some(known) == key.as_ref());
                *side = index.map_or(*side, |&(_, index)| Side::Constant(index));
            }
            result.keys.push(keys);
        }
        result
    }

    fn stages(&self, pipeline: &Pipeline, keys: &[Vec<(String, usize)>], out: &mut String) {
        let stages = pipeline.entry_points.iter().zip(keys).map(|(entry, keys)| {
            format!(
                "support::Stage {{ stage: {}, module: &super::modules::{}, entry_point: {:?}, constants: &{keys:?} }}",
                stage_flags([entry.stage]),
                self.interface.modules[entry.module].name.to_uppercase(),
                entry.declared,
            )
        });
        let values = pipeline.constants.iter().map(|constant| {
            let field = format!("self.{}", ident(&constant.name));
            match constant.default.scalar() {
                Scalar::Bool => format!("u8::from({field}) as f64"),
                Scalar::F16 => format!("support::half_value({field})"),
                _ => format!("{field} as f64"),
            }
        });
        put!(out, "impl support::Pipeline for Pipeline {{");
        put!(out, "    type Layout = super::layouts::{};\n", self.layouts[pipeline.layout]);
        put!(out, "    const NAME: &'static str = {:?};", pipeline.name);
        put!(out, "    const STAGES: &'static [support::Stage] = &{};\n", list(stages, 1));
        put!(
            out,
            "    fn values(&self) -> ::std::vec::Vec<f64> {{\n        ::std::vec!{}\n    }}\n}}\n",
            list(values, 2)
        );
    }
}

fn outputs(pipeline: &Pipeline, out: &mut String) {
    let mut attachments = Vec::new();
    for output in &pipeline.outputs {
        attachments.resize(output.attachment as usize, "None".to_owned());
        attachments.push(format!("Some(&self.{}.0)", ident(&output.name)));
    }
    open_outputs(pipeline, "Clone", out);
    put!(out, "\n    fn by_location(&self) -> ::std::vec::Vec<::core::option::Option<&support::ColourAttachment>> {{");
    put!(out, "        ::std::vec!{}\n    }}\n}}\n", list(attachments, 2));
}

fn vertex_input(pipeline: &Pipeline, out: &mut String) {
    let buffers = &pipeline.vertex_buffers;
    put!(out, "impl support::GraphicsPipeline for Pipeline {{");
    put!(out, "    type Buffers = [support::VertexBuffer; {}];", buffers.len());
    put!(out, "    type Attributes = [wgpu::VertexAttribute; {}];\n}}\n", pipeline.vertex_locations());
    *out += &vertex::items(pipeline, "support::VertexInput<Pipeline>", |layouts| {
        let buffers = layouts.iter().map(|BufferLayout { buffer, stride, locations }| {
            format!(
                "support::VertexBuffer {{ slot: {}, stride: {stride} as u64, step_mode: wgpu::VertexStepMode::{}, \
                 attribute_count: {} }}",
                buffer.binding,
                if buffer.per_instance { "Instance" } else { "Vertex" },
                locations.len(),
            )
        });
        let attributes =
            layouts.iter().flat_map(|layout| &layout.locations).map(|Placed { attribute, location, offset }| {
                format!(
                    "wgpu::VertexAttribute {{ format: wgpu::VertexFormat::{}, offset: ({offset}) as u64, \
                 shader_location: {location} }}",
                    vertex_format(attribute.format),
                )
            });
        format!(
            "support::VertexInput {{\n    buffers: {},\n    attributes: {},\n}}",
            list(buffers, 1),
            list(attributes, 1)
        )
    });
}

/// The name of a `wgpu::VertexFormat`.
fn vertex_format(format: VertexFormat) -> String {
    capitalized(&format.to_string().replace("-bgra", "Bgra").replace('-', "_"))
}
