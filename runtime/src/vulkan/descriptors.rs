//! The four descriptor sets that every pipeline shares, numbered by the contract.

use std::cell::RefCell;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind};

use super::commands::Use;
use super::context::{Context, Owned};
use crate::contract as c;
use crate::{Error, Result};

const SETS: usize = 4;
const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

const PUSH_STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::COMPUTE.as_raw());

/// The set, binding and kind of everything that a shader can read.
fn bindings() -> impl Iterator<Item = (u32, u32, Kind)> {
    macro_rules! blocks {
        ($kind:ident: $($block:ident),*) => { [$((c::$block::SET, c::$block::BINDING, Kind::$kind)),*] };
    }
    let uniform = blocks!(UNIFORM_BUFFER: CameraUBO, LightUBO, SsaoUBO, ParticleUBO, MorphUBO);
    let storage = blocks!(
        STORAGE_BUFFER: Meshes, Materials, ShadowJobs, Lights, ShadowViews, Clusters,
        SkinJoints, RestVertices, MorphOffsets, JointInfluences, PosedPositions, PosedFrames
    );
    let sampled = [
        c::CASCADE_MAP_BINDING,
        c::WORLD_ONLY_MAP_BINDING,
        c::SELF_MAP_BINDING,
        c::SPOT_MAP_BINDING,
        c::POINT_MAP_BINDING,
        c::CASCADE_DEPTH_BINDING,
        c::DEPTH_BINDING,
        c::GBUFFER_SHAPE_BINDING,
        c::GBUFFER_TEXELS_BINDING,
        c::GBUFFER_LAYERS_BINDING,
        c::PANORAMA_BINDING,
        c::ENVIRONMENT_BINDING,
        c::ALBEDO_TABLE_BINDING,
        c::BACKDROP_BINDING,
    ];
    let sampled = sampled.map(|binding| (c::CAMERA_SET, binding, Kind::COMBINED_IMAGE_SAMPLER));
    let written = [c::PICTURE_BINDING, c::OUTPUT_BINDING];
    let written = written.map(|binding| (c::CAMERA_SET, binding, Kind::STORAGE_IMAGE));
    let textures = (c::MATERIAL_SET, c::MATERIAL_TEXTURES_BINDING, Kind::COMBINED_IMAGE_SAMPLER);
    let source = (c::FILTER_SET, c::FILTER_SOURCE_BINDING, Kind::COMBINED_IMAGE_SAMPLER);
    let target = (c::FILTER_SET, c::FILTER_TARGET_BINDING, Kind::STORAGE_IMAGE);
    let images = sampled.into_iter().chain(written).chain([textures, source, target]);
    uniform.into_iter().chain(storage).chain(images.map(|(set, binding, kind)| (set as u32, binding as u32, kind)))
}

fn array_length(set: u32) -> u32 {
    if set == c::MATERIAL_SET as u32 { c::MATERIAL_TEXTURE_COUNT as u32 } else { 1 }
}

/// What goes at a binding.
pub(super) enum Write {
    Block(u32, vk::DescriptorBufferInfo),
    Images(i32, Vec<vk::DescriptorImageInfo>),
}

impl Write {
    pub fn sampled(binding: i32, images: impl IntoIterator<Item = (vk::ImageView, vk::Sampler)>) -> Self {
        let info =
            |(image_view, sampler)| vk::DescriptorImageInfo { sampler, image_view, image_layout: Use::SAMPLE.layout };
        Self::Images(binding, images.into_iter().map(info).collect())
    }

    pub fn storage(binding: i32, view: vk::ImageView) -> Self {
        let info = vk::DescriptorImageInfo::default().image_view(view).image_layout(Use::STORAGE.layout);
        Self::Images(binding, vec![info])
    }
}

pub(super) struct Layouts {
    pub pipeline: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
    kinds: rustc_hash::FxHashMap<(u32, u32), Kind>,
    context: Arc<Context>,
}

impl Layouts {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let set_layout = |number: u32| {
            let entry = |(_, binding, kind)| {
                let entry = vk::DescriptorSetLayoutBinding::default().binding(binding).descriptor_type(kind);
                let only_compute = number == c::CAMERA_SET as u32
                    && [
                        c::CASCADE_DEPTH_BINDING,
                        c::DEPTH_BINDING,
                        c::GBUFFER_SHAPE_BINDING,
                        c::GBUFFER_TEXELS_BINDING,
                        c::GBUFFER_LAYERS_BINDING,
                    ]
                    .contains(&(binding as i32));
                let stages = if only_compute {
                    vk::ShaderStageFlags::COMPUTE
                } else if number == c::MATERIAL_SET as u32 {
                    vk::ShaderStageFlags::FRAGMENT
                } else {
                    STAGES
                };
                entry.descriptor_count(array_length(number)).stage_flags(stages)
            };
            let entries: Vec<_> = bindings().filter(|&(set, ..)| set == number).map(entry).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
            // SAFETY: plain creation, within the profile's limits.
            context.own(unsafe { context.device.create_descriptor_set_layout(&info, None) })
        };
        let sets = (0..SETS as u32).map(set_layout).collect::<Result<Vec<_>>>()?;
        let raw: Vec<_> = sets.iter().map(|set| **set).collect();
        let size = c::ParticlePush::SIZE.max(c::FilterPush::SIZE) as u32;
        let push = [vk::PushConstantRange::default().stage_flags(PUSH_STAGES).size(size)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&raw).push_constant_ranges(&push);
        // SAFETY: as above.
        let pipeline = context.own(unsafe { context.device.create_pipeline_layout(&info, None) })?;
        let kinds = bindings().map(|(set, binding, kind)| ((set, binding), kind)).collect();
        Ok(Self { pipeline, sets, kinds, context: context.clone() })
    }

    /// A pipeline layout that is compatible with the renderer's up to a set of another layout.
    pub fn with_set(&self, number: usize, set: vk::DescriptorSetLayout) -> Result<Owned<vk::PipelineLayout>> {
        let raw: Vec<_> = self.sets[..number].iter().map(|set| **set).chain([set]).collect();
        let size = c::ParticlePush::SIZE.max(c::FilterPush::SIZE) as u32;
        let push = [vk::PushConstantRange::default().stage_flags(PUSH_STAGES).size(size)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&raw).push_constant_ranges(&push);
        // SAFETY: plain creation, within the profile's limits.
        self.context.own(unsafe { self.context.device.create_pipeline_layout(&info, None) })
    }

    /// Fills a set that no pending frame uses. Every sampler must be given, used or not: lavapipe reads them all.
    pub fn write(&self, set: Set, writes: &[Write]) -> Result<Set> {
        let most = u64::from(self.context.adapter.limits.max_storage_buffer_range);
        let update = |write| {
            let at = |binding| {
                let update = vk::WriteDescriptorSet::default().dst_set(set.raw).dst_binding(binding);
                update.descriptor_type(self.kinds[&(set.number, binding)])
            };
            match write {
                &Write::Block(_, vk::DescriptorBufferInfo { range, .. }) if range > most => Err(Error::Unsupported(
                    format!("the scene needs a storage block of {range} bytes, and the device allows {most}"),
                )),
                Write::Block(binding, span) => Ok(at(*binding).buffer_info(std::slice::from_ref(span))),
                Write::Images(binding, images) => Ok(at(*binding as u32).image_info(images)),
            }
        };
        let updates = writes.iter().map(update).collect::<Result<Vec<_>>>()?;
        // SAFETY: each binding gets its own kind, and the set is not in use.
        unsafe { self.context.device.update_descriptor_sets(&updates, &[]) };
        Ok(set)
    }

    /// Takes one of the contract's push blocks.
    pub fn push(&self, commands: vk::CommandBuffer, block: &impl bytemuck::Pod) {
        // SAFETY: recording; the layout's one range holds either block.
        unsafe {
            self.context.device.cmd_push_constants(commands, *self.pipeline, PUSH_STAGES, 0, bytemuck::bytes_of(block))
        }
    }

    pub fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint, set: Set) {
        // SAFETY: recording; the set has the layout of its number.
        unsafe {
            self.context.device.cmd_bind_descriptor_sets(commands, point, *self.pipeline, set.number, &[set.raw], &[])
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Set {
    number: u32,
    raw: vk::DescriptorSet,
}

/// Hands out sets, and takes them all back at once.
pub(super) struct DescriptorArena {
    context: Arc<Context>,
    /// For each set number: its pools, and how many sets are out.
    pools: [RefCell<(Vec<Owned<vk::DescriptorPool>>, usize)>; SETS],
}

impl DescriptorArena {
    const SETS_PER_POOL: usize = 64;

    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), pools: Default::default() }
    }

    pub fn allocate(&self, layouts: &Layouts, number: i32) -> Result<Set> {
        let (pools, used) = &mut *self.pools[number as usize].borrow_mut();
        let device = &self.context.device;
        let (layout, number) = ([*layouts.sets[number as usize]], number as u32);
        if *used == pools.len() * Self::SETS_PER_POOL {
            let descriptor_count = array_length(number) * Self::SETS_PER_POOL as u32;
            let of_set = bindings().filter(|&(set, ..)| set == number);
            let sizes: Vec<_> = of_set.map(|(.., ty)| vk::DescriptorPoolSize { ty, descriptor_count }).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(Self::SETS_PER_POOL as u32).pool_sizes(&sizes);
            // SAFETY: plain creation.
            pools.push(self.context.own(unsafe { device.create_descriptor_pool(&info, None) })?);
        }
        let request = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pools[*used / Self::SETS_PER_POOL]);
        *used += 1;
        // SAFETY: the pool has room for one more set of this layout.
        Ok(Set { number, raw: unsafe { device.allocate_descriptor_sets(&request.set_layouts(&layout)) }?[0] })
    }

    /// No pending frame may use any of its sets.
    pub fn reset(&mut self) -> Result<()> {
        for (pools, used) in self.pools.iter_mut().map(RefCell::get_mut) {
            for pool in &pools[..std::mem::take(used).div_ceil(Self::SETS_PER_POOL)] {
                // SAFETY: the caller's promise.
                unsafe { self.context.device.reset_descriptor_pool(**pool, Default::default()) }?;
            }
        }
        Ok(())
    }
}
