//! The description of a pipeline that draws, and its creation for a render pass.

use std::marker::PhantomData;

use ash::prelude::VkResult;
use ash::vk;

use super::Program;
use crate::vulkan::commands::{Attachments, MAX_COLOURS};
use crate::vulkan::generated::{ColourAttachment, ColourOutputs, GraphicsPipeline, VertexInput};
use crate::{Error, Result};

/// A generated pipeline with a value for each of its constants, and a target for each of its colour outputs:
/// `shaders!(blend { layers: true } -> { added: picture.output() })`. It reads the renderer's vertex streams.
macro_rules! shaders {
    ($name:ident $({ $($constants:tt)* })? $(-> { $($outputs:tt)* })?) => {{
        use $crate::vulkan::generated::$name as pipeline;
        $crate::vulkan::pipelines::Shaders::new(
            pipeline::Pipeline { $($($constants)*)? },
            &const { $crate::vulkan::streams::input_of!(pipeline) },
            pipeline::Outputs { $($($outputs)*)? },
        )
    }};
}
pub(in crate::vulkan) use shaders;

/// The parts of a graphics pipeline that its shaders determine. `L` is their pipeline layout.
pub(in crate::vulkan) struct Shaders<L> {
    program: Program,
    bindings: &'static [vk::VertexInputBindingDescription],
    attributes: &'static [vk::VertexInputAttributeDescription],
    outputs: [ColourAttachment; MAX_COLOURS],
    layout: PhantomData<L>,
}

impl<L> Shaders<L> {
    pub fn new<P, O>(pipeline: P, input: &'static VertexInput<P>, outputs: O) -> Self
    where
        P: GraphicsPipeline<Layout = L>,
        O: ColourOutputs<Pipeline = P>,
    {
        let own = outputs.attachments();
        let mut outputs = [ColourAttachment::UNUSED; MAX_COLOURS];
        outputs[..own.as_ref().len()].copy_from_slice(own.as_ref());
        let bindings = input.bindings();
        let attributes = input.attributes();
        Self { program: Program::of(pipeline), bindings, attributes, outputs, layout: PhantomData }
    }
}

impl<L> Clone for Shaders<L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for Shaders<L> {}

/// Within one render pass, the program determines the other fields.
impl<L> PartialEq for Shaders<L> {
    fn eq(&self, other: &Self) -> bool {
        self.program == other.program
    }
}

/// A pipeline's fixed-function state. The cull mode, front face, viewports and scissors are dynamic.
///
/// An output with two sources is always blended, as `first + second * destination`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::vulkan) struct State {
    pub topology: vk::PrimitiveTopology,
    /// Whether outputs with one source are blended by their premultiplied alpha. Otherwise they replace the
    /// destination.
    pub alpha_blend: bool,
    pub depth_write: bool,
    pub depth_clamp: bool,
    pub viewports: u32,
}

impl State {
    pub const OPAQUE: Self = Self {
        topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        alpha_blend: false,
        depth_write: true,
        depth_clamp: false,
        viewports: 1,
    };
}

/// The key under which a graphics pipeline is cached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::vulkan) struct GraphicsKey {
    pub program: Program,
    state: State,
    colour_formats: [vk::Format; MAX_COLOURS],
    colour_count: usize,
    depth_format: vk::Format,
}

impl<L> Shaders<L> {
    /// Fails if the render pass has another image at the location of one of the outputs.
    pub fn key(&self, state: State, pass: &Attachments) -> Result<GraphicsKey> {
        let differs = |(own, given): (&ColourAttachment, ColourAttachment)| {
            *own != ColourAttachment::UNUSED && (own.view, own.format) != (given.view, given.format)
        };
        if self.outputs.iter().zip(pass.colours).any(differs) {
            let name = self.program.name;
            return Err(Error::Unsupported(format!(
                "`{name}` has its outputs at other locations than its render pass"
            )));
        }
        Ok(GraphicsKey {
            program: self.program,
            state,
            colour_formats: pass.colours.map(|colour| colour.format),
            colour_count: pass.colour_count,
            depth_format: pass.depth_format,
        })
    }

    /// # Safety
    /// The stages must be those of the program, and the layout must suit them.
    pub(super) unsafe fn create(
        &self,
        device: &ash::Device,
        key: &GraphicsKey,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> VkResult<vk::Pipeline> {
        let state = key.state;
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(self.bindings)
            .vertex_attribute_descriptions(self.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(state.topology);
        let views = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(state.viewports)
            .scissor_count(state.viewports);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().depth_clamp_enable(state.depth_clamp).line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(state.depth_write)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blends = self.outputs.map(|output| blending(output, state));
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends[..key.colour_count]);
        use vk::DynamicState as Dynamic;
        let dynamic = [Dynamic::VIEWPORT, Dynamic::SCISSOR, Dynamic::CULL_MODE, Dynamic::FRONT_FACE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&key.colour_formats[..key.colour_count])
            .depth_attachment_format(key.depth_format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&views)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: the caller's promise; every pointer in `info` is to a local.
        super::single_pipeline(unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
    }
}

fn blending(output: ColourAttachment, state: State) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let [dst_colour, dst_alpha] = match output.has_second_source {
        true => [Factor::SRC1_COLOR, Factor::SRC1_ALPHA],
        false if state.alpha_blend => [Factor::ONE_MINUS_SRC_ALPHA; 2],
        false => return output.blend_state(),
    };
    let added =
        output.blend_state().blend_enable(true).src_color_blend_factor(Factor::ONE).src_alpha_blend_factor(Factor::ONE);
    added.dst_color_blend_factor(dst_colour).dst_alpha_blend_factor(dst_alpha)
}
