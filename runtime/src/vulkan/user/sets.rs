//! One frame's descriptor sets for users' shaders: one for each material, and one for each pass of each camera.

use rustc_hash::FxHashMap;

use crate::contract::{self as c, PassInputs, SurfaceInputs};
use crate::gather::{GatheredScene, UserMaterial};
use crate::plan::{CameraPlan, FramePlan};
use crate::scene::{Arguments, ShaderId};
use crate::vulkan::commands::Commands;
use crate::vulkan::generated::{Set, UniformBuffer, sets};
use crate::vulkan::targets::Targets;
use crate::vulkan::textures::Textures;
use crate::{Result, ShaderTexture};

/// The passes of one camera in the order in which they run, each with its set.
pub(in crate::vulkan) type PassSets = Vec<(ShaderId, Set<sets::UserPass>)>;

#[derive(Default)]
pub(in crate::vulkan) struct UserSets {
    /// The set of each material, by the material's slot.
    pub surfaces: FxHashMap<u32, Set<sets::UserSurface>>,
    /// The passes of each of the plan's cameras.
    pub passes: Vec<PassSets>,
}

/// The materials that have a user's shader and are used by some mesh, by slot.
fn materials_in(gathered: &GatheredScene) -> FxHashMap<u32, &UserMaterial> {
    if gathered.user_materials.is_empty() {
        return FxHashMap::default();
    }
    let slots = gathered.classes.in_order().filter_map(|(_, class)| class.key.shader);
    slots.map(|(_, slot)| (slot, &gathered.user_materials[&slot])).collect()
}

/// Every texture that a frame gives to a user's shader.
pub(in crate::vulkan) fn textures_in<'a>(
    gathered: &'a GatheredScene,
    plan: &'a FramePlan,
) -> impl Iterator<Item = &'a ShaderTexture> {
    let of_passes = plan.cameras.iter().flat_map(|camera| &camera.passes).map(|pass| &pass.arguments);
    let of_materials = materials_in(gathered).into_values().map(|material| &material.arguments);
    of_materials.chain(of_passes).flat_map(|arguments| &*arguments.textures)
}

/// Creates a set from a user's block and textures, and from the fields that the renderer fills.
macro_rules! create_user_set {
    ($commands:ident, $textures:ident, $arguments:expr, sets::$set:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let arguments: &Arguments = $arguments;
        let texture = |index| $textures.of_user(arguments.textures.get(index));
        let resources = sets::$set {
            // The bytes are those of the block that the user's shader declares, whatever its size.
            user_block: UniformBuffer::from_raw($commands.stage(&arguments.block)?),
            user_texture0: texture(0),
            user_texture1: texture(1),
            user_texture2: texture(2),
            user_texture3: texture(3),
            user_texture4: texture(4),
            user_texture5: texture(5),
            user_texture6: texture(6),
            user_texture7: texture(7),
            $($field: $value),*
        };
        $commands.sets.create(&resources)?
    }};
}

impl UserSets {
    /// The textures must have been uploaded, and the targets must have their size for this frame.
    pub fn new(
        commands: &mut Commands,
        textures: &Textures,
        targets: &Targets,
        gathered: &GatheredScene,
        plan: &FramePlan,
    ) -> Result<Self> {
        let mut user_sets = Self::default();
        for (slot, UserMaterial { arguments, inputs }) in materials_in(gathered) {
            let inputs = commands.stage_uniform(&SurfaceInputs { time: gathered.time, ..*inputs })?;
            let set = create_user_set!(commands, textures, arguments, sets::UserSurface { surface_inputs: inputs });
            user_sets.surfaces.insert(slot, set);
        }
        for camera in &plan.cameras {
            let inputs = pass_inputs(camera, gathered.time, targets.supersampling);
            let mut passes = PassSets::new();
            for pass in &camera.passes {
                let set = create_user_set!(
                    commands,
                    textures,
                    &pass.arguments,
                    sets::UserPass {
                        pass_inputs: commands.stage_uniform(&inputs)?,
                        pass_picture: targets.picture.sampled(*targets.linear_sampler),
                        pass_depth: targets.depth.sampled(*targets.nearest_sampler),
                        pass_target: targets.user_pass_output.whole().storage(),
                    }
                );
                passes.push((pass.arguments.shader, set));
            }
            user_sets.passes.push(passes);
        }
        Ok(user_sets)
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
