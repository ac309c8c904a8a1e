//! Builds each pass's pipeline from its description, when a frame first needs it.

use std::cell::RefCell;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::commands::Commands;
use super::constants::Constants;
use super::context::{Context, Owned};
use super::descriptors::Layouts;
use super::streams::{self, Attribute};
use super::user::{Linkage, UserPipelines};
use crate::{Error, Result};

/// The name and SPIR-V of every module that the build script compiled and the guard passed.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// What a pipeline does with a colour attachment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Output {
    Keep(vk::Format),
    Replace(vk::Format),
    /// Adds the shader's first output to its second times what was there.
    Blend(vk::Format),
    /// Lays a colour with premultiplied alpha over what was there.
    Over(vk::Format),
}

/// Culling, winding, viewports and scissors are set while recording.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Graphics {
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    pub attributes: &'static [Attribute],
    pub topology: vk::PrimitiveTopology,
    pub outputs: &'static [Output],
    pub depth_format: vk::Format,
    pub depth_write: bool,
    pub depth_clamp: bool,
    pub viewports: u32,
    pub constants: Constants,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Compute {
    pub shader: &'static str,
    pub constants: Constants,
}

pub(super) struct Pipelines {
    graphics: RefCell<FxHashMap<Graphics, Owned<vk::Pipeline>>>,
    compute: RefCell<FxHashMap<Compute, Owned<vk::Pipeline>>>,
    /// Modules that stand in for the built-in ones of the same names.
    replaced: Vec<(String, Vec<u32>)>,
    pub user: UserPipelines,
    pub layouts: Layouts,
    context: Arc<Context>,
}

impl Pipelines {
    pub fn new(context: &Arc<Context>, replaced: Vec<(String, Vec<u32>)>) -> Result<Self> {
        let (graphics, compute) = Default::default();
        let layouts = Layouts::new(context)?;
        Ok(Self {
            graphics,
            compute,
            replaced,
            user: UserPipelines::new(context, &layouts)?,
            layouts,
            context: context.clone(),
        })
    }

    pub fn bind(&self, commands: &Commands, description: Graphics) -> Result<()> {
        let pipeline = cached(&self.graphics, description, || self.build_graphics(description, None))?;
        // SAFETY: recording.
        unsafe { commands.device().cmd_bind_pipeline(commands.raw, vk::PipelineBindPoint::GRAPHICS, pipeline) };
        Ok(())
    }

    /// Runs at least this many threads each way, or as many as every device allows.
    pub fn dispatch(&self, commands: &Commands, description: Compute, threads: [u32; 2]) -> Result<()> {
        let pipeline = cached(&self.compute, description, || self.build_compute(description, None))?;
        description.dispatch(commands, pipeline, threads);
        Ok(())
    }

    fn module(
        &self,
        file: &str,
        stage: vk::ShaderStageFlags,
        user: Option<&Linkage>,
    ) -> Result<Owned<vk::ShaderModule>> {
        let named = |name: &str| name.strip_prefix("shaders/") == Some(file);
        let replaced = self.replaced.iter().find(|(name, _)| named(name)).map(|(_, words)| words.clone());
        let built_in =
            || BUILT_IN.iter().find(|(name, _)| named(name)).map(|(_, spv)| bytemuck::pod_collect_to_vec(spv));
        let words =
            replaced.or_else(built_in).ok_or_else(|| Error::Unsupported(format!("shaders/{file} was not built")))?;
        let words = match user {
            Some(user) => user.link(stage, words)?,
            None => words,
        };
        // SAFETY: the module is the compiler's output, and the guard has checked it against the contract.
        self.context.own(unsafe {
            self.context.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
        })
    }

    pub fn build_compute(
        &self,
        Compute { shader, constants }: Compute,
        user: Option<&Linkage>,
    ) -> Result<Owned<vk::Pipeline>> {
        let module = self.module(shader, vk::ShaderStageFlags::COMPUTE, user)?;
        let (entries, values) = constants.specialization();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let stage = stage(vk::ShaderStageFlags::COMPUTE, &module).specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(user.map_or(*self.layouts.pipeline, |user| user.layout));
        // SAFETY: every pointer in `info` is to a local.
        self.own(unsafe { self.context.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) })
    }

    pub fn build_graphics(&self, wanted: Graphics, user: Option<&Linkage>) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) = (
            self.module(wanted.vertex, vk::ShaderStageFlags::VERTEX, user)?,
            wanted.fragment.map(|f| self.module(f, vk::ShaderStageFlags::FRAGMENT, user)).transpose()?,
        );
        let (entries, values) = wanted.constants.specialization();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let mut stages = vec![stage(vk::ShaderStageFlags::VERTEX, &vertex)];
        stages.extend(
            fragment
                .as_ref()
                .map(|module| stage(vk::ShaderStageFlags::FRAGMENT, module).specialization_info(&constants)),
        );

        let (bindings, attributes) = streams::describe(wanted.attributes);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(wanted.topology);
        let views = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(wanted.viewports)
            .scissor_count(wanted.viewports);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().depth_clamp_enable(wanted.depth_clamp).line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(wanted.depth_write)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let (formats, blends): (Vec<_>, Vec<_>) = wanted.outputs.iter().map(|output| output.describe()).unzip();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        use vk::DynamicState as Dynamic;
        let dynamic = [Dynamic::VIEWPORT, Dynamic::SCISSOR, Dynamic::CULL_MODE, Dynamic::FRONT_FACE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(wanted.depth_format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&views)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(user.map_or(*self.layouts.pipeline, |user| user.layout))
            .push_next(&mut rendering);
        // SAFETY: every pointer in `info` is to a local.
        self.own(unsafe { self.context.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
    }

    fn own(&self, made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<Owned<vk::Pipeline>> {
        self.context.own(made.map(|pipelines| pipelines[0]).map_err(|(_, cause)| cause))
    }
}

impl Compute {
    /// `pipeline` was built from this.
    pub fn dispatch(self, commands: &Commands, pipeline: vk::Pipeline, threads: [u32; 2]) {
        let [across, down] = [0, 1].map(|axis| threads[axis].div_ceil(self.constants.group[axis]).min(u16::MAX.into()));
        // SAFETY: recording, with the pass's sets bound.
        unsafe {
            commands.device().cmd_bind_pipeline(commands.raw, vk::PipelineBindPoint::COMPUTE, pipeline);
            commands.device().cmd_dispatch(commands.raw, across, down, 1);
        }
    }
}

impl Output {
    pub fn format(self) -> vk::Format {
        self.describe().0
    }

    fn describe(self) -> (vk::Format, vk::PipelineColorBlendAttachmentState) {
        let keep = vk::PipelineColorBlendAttachmentState::default();
        let replace = keep.color_write_mask(vk::ColorComponentFlags::RGBA);
        use vk::BlendFactor as Factor;
        let add = replace.blend_enable(true).src_color_blend_factor(Factor::ONE).src_alpha_blend_factor(Factor::ONE);
        let keeping = |colour, alpha| add.dst_color_blend_factor(colour).dst_alpha_blend_factor(alpha);
        match self {
            Self::Keep(format) => (format, keep),
            Self::Replace(format) => (format, replace),
            Self::Blend(format) => (format, keeping(Factor::SRC1_COLOR, Factor::SRC1_ALPHA)),
            Self::Over(format) => (format, keeping(Factor::ONE_MINUS_SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA)),
        }
    }
}

fn stage(stage: vk::ShaderStageFlags, module: &vk::ShaderModule) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*module).name(c"main")
}

pub(super) fn cached<K: Eq + std::hash::Hash>(
    cache: &RefCell<FxHashMap<K, Owned<vk::Pipeline>>>,
    key: K,
    build: impl FnOnce() -> Result<Owned<vk::Pipeline>>,
) -> Result<vk::Pipeline> {
    use std::collections::hash_map::Entry;
    Ok(match cache.borrow_mut().entry(key) {
        Entry::Occupied(entry) => **entry.get(),
        Entry::Vacant(entry) => **entry.insert(build()?),
    })
}
