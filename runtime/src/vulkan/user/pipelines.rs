//! The pipelines that users' functions are linked into, and their layouts.

use std::cell::RefCell;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stages};
use rustc_hash::FxHashMap;
use shaderpact_build::{Hook, Program};

use crate::contract as c;
use crate::scene::ShaderId;
use crate::vulkan::commands::Commands;
use crate::vulkan::context::{Context, Owned};
use crate::vulkan::descriptors::Layouts;
use crate::vulkan::pipelines::{Compute, Graphics, Pipelines, cached};
use crate::{Error, Result};

/// The renderer's layout with the users' set in place of its last, so that the sets before it stay bound.
pub(super) struct UserLayout {
    pub pipeline: Owned<vk::PipelineLayout>,
    pub set: Owned<vk::DescriptorSetLayout>,
    pub bindings: Vec<(u32, Kind)>,
}

impl UserLayout {
    /// `more` are the bindings beyond those that every user's shader has.
    fn new(context: &Arc<Context>, shared: &Layouts, stages: Stages, more: &[(i32, Kind)]) -> Result<Self> {
        let blocks = [c::USER_BLOCK_BINDING, c::USER_INPUTS_BINDING].map(|binding| (binding, Kind::UNIFORM_BUFFER));
        let textures = (0..c::MAX_USER_TEXTURES).map(|at| (c::USER_TEXTURE_BINDING + at, Kind::COMBINED_IMAGE_SAMPLER));
        let all = blocks.into_iter().chain(textures).chain(more.iter().copied());
        let bindings: Vec<_> = all.map(|(binding, kind)| (binding as u32, kind)).collect();
        let entry = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let entries: Vec<_> =
            bindings.iter().map(|&(binding, kind)| entry.binding(binding).descriptor_type(kind)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        // SAFETY: plain creation.
        let set = context.own(unsafe { context.device.create_descriptor_set_layout(&info, None) })?;
        Ok(Self { pipeline: shared.with_set(c::USER_SET as usize, *set)?, set, bindings })
    }
}

/// What makes a pipeline a user's.
pub(in crate::vulkan) struct Linkage<'a> {
    pub layout: vk::PipelineLayout,
    program: &'a Program,
}

impl Linkage<'_> {
    /// One of the renderer's modules, with the user's function for its stage if there is one.
    pub fn link(&self, stage: Stages, words: Vec<u32>) -> Result<Vec<u32>> {
        let hook = match stage {
            Stages::VERTEX => Hook::Displace,
            Stages::FRAGMENT => Hook::Surface,
            _ => Hook::Pass,
        };
        let Some(function) = self.program.hooks.get(&hook) else { return Ok(words) };
        shaderpact_build::link(&words, function).map_err(|cause| Error::Unsupported(cause.to_string()))
    }
}

pub(in crate::vulkan) struct UserPipelines {
    graphics: RefCell<FxHashMap<(Graphics, ShaderId), Owned<vk::Pipeline>>>,
    compute: RefCell<FxHashMap<ShaderId, Owned<vk::Pipeline>>>,
    pub(super) surfaces: UserLayout,
    pub(super) passes: UserLayout,
}

impl UserPipelines {
    pub fn new(context: &Arc<Context>, shared: &Layouts) -> Result<Self> {
        let of_pass = [
            (c::PASS_PICTURE_BINDING, Kind::COMBINED_IMAGE_SAMPLER),
            (c::PASS_DEPTH_BINDING, Kind::COMBINED_IMAGE_SAMPLER),
            (c::PASS_TARGET_BINDING, Kind::STORAGE_IMAGE),
        ];
        Ok(Self {
            graphics: RefCell::default(),
            compute: RefCell::default(),
            surfaces: UserLayout::new(context, shared, Stages::VERTEX | Stages::FRAGMENT, &[])?,
            passes: UserLayout::new(context, shared, Stages::COMPUTE, &of_pass)?,
        })
    }

    /// Drops the pipelines of a shader whose program has changed. No frame may be pending.
    #[cfg(feature = "watch")]
    pub fn forget(&mut self, shader: ShaderId) {
        self.graphics.get_mut().retain(|(_, other), _| *other != shader);
        self.compute.get_mut().remove(&shader);
    }
}

impl Pipelines {
    /// Binds a pipeline whose modules have a place for a user's functions.
    pub fn bind_linked(
        &self,
        commands: &Commands,
        wanted: Graphics,
        shader: ShaderId,
        program: &Program,
    ) -> Result<()> {
        let linkage = Linkage { layout: *self.user.surfaces.pipeline, program };
        let pipeline = cached(&self.user.graphics, (wanted, shader), || self.build_graphics(wanted, Some(&linkage)))?;
        // SAFETY: recording.
        unsafe { commands.device().cmd_bind_pipeline(commands.raw, vk::PipelineBindPoint::GRAPHICS, pipeline) };
        Ok(())
    }

    /// The pipeline of a user's pass.
    pub fn linked_pass(&self, wanted: Compute, shader: ShaderId, program: &Program) -> Result<vk::Pipeline> {
        let linkage = Linkage { layout: *self.user.passes.pipeline, program };
        cached(&self.user.compute, shader, || self.build_compute(wanted, Some(&linkage)))
    }
}
