//! The pipelines that users' functions are linked into, and their layouts.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stages};
use rustc_hash::FxHashMap;
use shaderpact_build::{Hook, Program};

use super::sets::UserSet;
use crate::contract as c;
use crate::scene::ShaderId;
use crate::vulkan::commands::Commands;
use crate::vulkan::context::{Context, Owned};
use crate::vulkan::descriptors::{Layouts, PlainLayout};
use crate::vulkan::generated::{PipelineLayout, layouts, pass};
use crate::vulkan::pipelines::{GraphicsKey, Pipelines, Shaders, State, cached, dispatch};
use crate::{Error, Result};

const USER_SET: usize = c::USER_SET as usize;

/// The scene's layout with the users' set after it, so that the sets before it stay bound.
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
        let sets = [&shared.get::<layouts::Scene>()?.set_layouts()[..USER_SET], &[*set]].concat();
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        // SAFETY: as above.
        let pipeline = context.own(unsafe { context.device.create_pipeline_layout(&info, None) })?;
        Ok(Self { pipeline, set, bindings })
    }

    /// For modules of the renderer's that were generated with the layout `L`, which this one must serve.
    fn linkage<'a, L: PipelineLayout>(&self, program: &'a Program) -> Linkage<'a> {
        const { assert!(L::SETS.len() <= USER_SET + 1 && L::PUSH_RANGES.is_empty()) };
        for needed in L::SETS.iter().skip(USER_SET).flat_map(|set| set.bindings) {
            let is_there = needed.count == 1 && self.bindings.contains(&(needed.number, needed.ty));
            assert!(is_there, "the users' set has no place for `{}`", needed.name);
        }
        Linkage { layout: *self.pipeline, program }
    }
}

/// Whether a layout needs none of the renderer's sets from the number `first` on.
const fn skips_sets_from<L: PipelineLayout>(first: usize) -> bool {
    first >= USER_SET || first >= L::SETS.len() || L::SETS[first].bindings.is_empty() && skips_sets_from::<L>(first + 1)
}

/// What makes a pipeline a user's.
pub(in crate::vulkan) struct Linkage<'a> {
    pub layout: vk::PipelineLayout,
    program: &'a Program,
}

impl Linkage<'_> {
    /// One of the renderer's modules, with the user's function for its stage if there is one.
    pub fn link<'w>(&self, stage: Stages, words: &'w [u32]) -> Result<Cow<'w, [u32]>> {
        let hook = match stage {
            Stages::VERTEX => Hook::Displace,
            Stages::FRAGMENT => Hook::Surface,
            _ => Hook::Pass,
        };
        let Some(function) = self.program.hooks.get(&hook) else { return Ok(words.into()) };
        shaderpact_build::link(words, function).map(Cow::from).map_err(|cause| Error::Unsupported(cause.to_string()))
    }
}

pub(in crate::vulkan) struct UserPipelines {
    graphics: RefCell<FxHashMap<(GraphicsKey, ShaderId), Owned<vk::Pipeline>>>,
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
    /// Binds a pipeline whose modules have a place for a user's functions. The pass binds the sets of `Bound`.
    pub fn bind_linked<Bound: PlainLayout, L: PlainLayout>(
        &self,
        commands: &Commands,
        shaders: &Shaders<L>,
        state: State,
        shader: ShaderId,
        program: &Program,
    ) -> Result<()> {
        // Push constants would make the pass's layout incompatible with the users'.
        const { assert!(skips_sets_from::<L>(Bound::SETS.len()) && Bound::PUSH_RANGES.is_empty()) };
        let key = shaders.key(state, &commands.attachments())?;
        let build = || self.build_graphics(shaders, &key, Some(&self.user.surfaces.linkage::<L>(program)));
        commands.bind_graphics(cached(&self.user.graphics, (key, shader), build)?);
        Ok(())
    }

    /// Runs a user's pass with a thread for each pixel.
    pub fn dispatch_linked(
        &self,
        commands: &Commands,
        shader: ShaderId,
        program: &Program,
        set: UserSet,
        pixels: [u32; 2],
    ) -> Result<()> {
        const { assert!(skips_sets_from::<layouts::Pass>(0)) };
        assert!(set.layout == *self.user.passes.pipeline, "it is the set of a pass");
        let build = || self.build_compute(pass::Pipeline, Some(&self.user.passes.linkage::<layouts::Pass>(program)));
        let raw = cached(&self.user.compute, shader, build)?;
        set.bind(commands, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: it was built from this description, and its one set was just bound.
        unsafe { dispatch(commands, raw, pass::Pipeline, pixels) };
        Ok(())
    }
}
