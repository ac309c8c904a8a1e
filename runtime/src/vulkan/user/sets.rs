//! One frame's descriptor sets for users' shaders: one for each material, and one for each pass of each camera.

use ash::vk;
use rustc_hash::FxHashMap;

use super::pipelines::{UserLayout, UserPipelines};
use crate::contract::{self as c, PassInputs, SurfaceInputs};
use crate::gather::{Mirror, UserMaterial};
use crate::plan::{CameraPlan, FramePlan};
use crate::scene::{Arguments, ShaderId};
use crate::vulkan::commands::Commands;
use crate::vulkan::targets::Targets;
use crate::vulkan::textures::Textures;
use crate::{Result, ShaderTexture};

/// A set, with what it takes to bind it.
#[derive(Clone, Copy)]
pub(in crate::vulkan) struct UserSet {
    raw: vk::DescriptorSet,
    pub(super) layout: vk::PipelineLayout,
}

impl UserSet {
    pub fn bind(self, commands: &Commands, point: vk::PipelineBindPoint) {
        let number = c::USER_SET as u32;
        // SAFETY: recording; the set was made for this layout.
        unsafe {
            commands.device().cmd_bind_descriptor_sets(commands.raw, point, self.layout, number, &[self.raw], &[])
        }
    }
}

/// One camera's, in order.
pub(in crate::vulkan) type PassSets = Vec<(ShaderId, UserSet)>;

#[derive(Default)]
pub(in crate::vulkan) struct UserSets {
    /// By the material's slot.
    pub surfaces: FxHashMap<u32, UserSet>,
    /// In the order of the plan's cameras.
    pub passes: Vec<PassSets>,
}

/// The materials with a shader that some mesh has, by slot.
fn materials_in(mirror: &Mirror) -> FxHashMap<u32, &UserMaterial> {
    if mirror.user_materials.is_empty() {
        return FxHashMap::default();
    }
    let slots = mirror.classes.in_order().filter_map(|(_, class)| class.key.shader);
    slots.map(|(_, slot)| (slot, &mirror.user_materials[&slot])).collect()
}

/// Every texture that a frame gives to a user's shader.
pub(in crate::vulkan) fn textures_in<'a>(
    mirror: &'a Mirror,
    plan: &'a FramePlan,
) -> impl Iterator<Item = &'a ShaderTexture> {
    let of_passes = plan.cameras.iter().flat_map(|camera| &camera.passes).map(|pass| &pass.arguments);
    let of_materials = materials_in(mirror).into_values().map(|material| &material.arguments);
    of_materials.chain(of_passes).flat_map(|arguments| &*arguments.textures)
}

impl UserSets {
    /// The textures must be uploaded, and the targets grown.
    pub fn new(
        commands: &mut Commands,
        pipelines: &UserPipelines,
        textures: &Textures,
        targets: &Targets,
        mirror: &Mirror,
        plan: &FramePlan,
    ) -> Result<Self> {
        let mut sets = Self::default();
        let materials = materials_in(mirror);
        let mut writer = Writer::new(commands, &pipelines.surfaces, textures, materials.len())?;
        for (slot, UserMaterial { arguments, inputs }) in materials {
            sets.surfaces.insert(slot, writer.write(arguments, SurfaceInputs { time: mirror.time, ..*inputs }, &[])?);
        }

        let images = [
            (c::PASS_PICTURE_BINDING, targets.picture.sampled(*targets.smooth).descriptor()),
            (c::PASS_DEPTH_BINDING, targets.depth.sampled(*targets.exact).descriptor()),
            (c::PASS_TARGET_BINDING, targets.passed.whole().storage().descriptor()),
        ];
        let count = plan.cameras.iter().map(|camera| camera.passes.len()).sum();
        let mut writer = Writer::new(commands, &pipelines.passes, textures, count)?;
        for camera in &plan.cameras {
            let inputs = pass_inputs(camera, mirror.time, targets.supersampling);
            let passes = camera.passes.iter().map(|pass| &pass.arguments);
            let set = |arguments: &Arguments| Ok((arguments.shader, writer.write(arguments, inputs, &images)?));
            sets.passes.push(passes.map(set).collect::<Result<_>>()?);
        }
        Ok(sets)
    }
}

fn pass_inputs(CameraPlan { camera, .. }: &CameraPlan, time: f32, supersampling: u32) -> PassInputs {
    PassInputs {
        inverse_view_proj: camera.inverse_view_proj,
        eye: camera.eye,
        time,
        forward: camera.forward,
        orthographic: (camera.flags & c::CAMERA_ORTHOGRAPHIC != 0).into(),
        origin: camera.origin,
        size: camera.size,
        supersampling: supersampling as i32,
        ..PassInputs::default()
    }
}

/// Fills sets of one layout, from a pool that goes when the frame has finished.
struct Writer<'a> {
    commands: &'a mut Commands,
    layout: &'a UserLayout,
    textures: &'a Textures,
    empty: Vec<vk::DescriptorSet>,
}

impl<'a> Writer<'a> {
    fn new(commands: &'a mut Commands, layout: &'a UserLayout, textures: &'a Textures, count: usize) -> Result<Self> {
        let mut empty = Vec::new();
        if count > 0 {
            let context = commands.context.clone();
            let descriptor_count = count as u32;
            let sizes: Vec<_> =
                layout.bindings.iter().map(|&(_, ty)| vk::DescriptorPoolSize { ty, descriptor_count }).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(descriptor_count).pool_sizes(&sizes);
            // SAFETY: plain creation.
            let pool = context.own(unsafe { context.device.create_descriptor_pool(&info, None) })?;
            let layouts = vec![*layout.set; count];
            let request = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            // SAFETY: the pool has room for just these.
            empty = unsafe { context.device.allocate_descriptor_sets(&request) }?;
            commands.retire(pool);
        }
        Ok(Self { commands, layout, textures, empty })
    }

    /// `more` are the images that the layout has beyond the user's own.
    fn write(
        &mut self,
        arguments: &Arguments,
        inputs: impl bytemuck::Pod,
        more: &[(i32, vk::DescriptorImageInfo)],
    ) -> Result<UserSet> {
        let blocks = [
            (c::USER_BLOCK_BINDING, self.commands.stage(&arguments.block)?),
            (c::USER_INPUTS_BINDING, self.commands.stage(&[inputs])?),
        ];
        let texture = |at: i32| {
            let texture = self.textures.of_user(arguments.textures.get(at as usize));
            (c::USER_TEXTURE_BINDING + at, texture.descriptor())
        };
        let images: Vec<_> = (0..c::MAX_USER_TEXTURES).map(texture).chain(more.iter().copied()).collect();

        let raw = self.empty.pop().expect("the sets were counted");
        let write = |&(binding, kind): &(u32, vk::DescriptorType)| {
            let write = vk::WriteDescriptorSet::default().dst_set(raw).dst_binding(binding).descriptor_type(kind);
            match kind {
                vk::DescriptorType::UNIFORM_BUFFER => write.buffer_info(given(&blocks, binding)),
                _ => write.image_info(given(&images, binding)),
            }
        };
        let writes: Vec<_> = self.layout.bindings.iter().map(write).collect();
        // SAFETY: every binding of the layout gets its own kind, and the set is new.
        unsafe { self.commands.device().update_descriptor_sets(&writes, &[]) };
        Ok(UserSet { raw, layout: *self.layout.pipeline })
    }
}

fn given<T>(all: &[(i32, T)], binding: u32) -> &[T] {
    let (_, found) = all.iter().find(|(at, _)| *at as u32 == binding).expect("the caller fills the whole layout");
    std::slice::from_ref(found)
}
