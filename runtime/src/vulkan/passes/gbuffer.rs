//! Draws a camera's opaque meshes into the G-buffer. No light is computed here, so overdraw costs little.

use ash::vk::AttachmentLoadOp as Load;

use super::MeshShaders::{BuiltIn, Linked};
use super::{DrawState, Recorder, cull_mode, mesh_state, viewport};
use crate::contract::CAMERA_ORTHOGRAPHIC;
use crate::contract::as_usize::{TEXTURE_EMISSIVE, TEXTURE_METALLIC_ROUGHNESS, TEXTURE_NORMAL, TEXTURE_OCCLUSION};
use crate::gather::{Class, Shading};
use crate::plan::CameraPlan;
use crate::vulkan::generated::{ColourOutputs, Set, gbuffer_layered, gbuffer_textured, layouts, sets};
use crate::vulkan::image_state::ImageState;
use crate::vulkan::pipelines::shaders;
use crate::vulkan::targets::Targets;
use crate::{Result, Topology};

pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan, set: Set<sets::Camera>) -> Result<()> {
    let Recorder { commands, targets, .. } = recorder;
    let area = viewport(&camera.camera);
    let perspective = camera.camera.flags & CAMERA_ORTHOGRAPHIC == 0;
    let state_of = |class: &Class| draw_state(class, targets, perspective);
    let draw = |draws| recorder.draw_for(set, recorder.with_states(draws, state_of));
    let common = [
        (&*targets.shape, ImageState::COLOUR),
        (&*targets.texels, ImageState::COLOUR),
        (&*targets.depth, ImageState::DEPTH),
    ];
    let shape = targets.shape.whole().output();
    let texels = targets.texels.whole().output();
    commands.set_viewports(area, &[area]);
    commands.prepare(common);
    let colours = gbuffer_textured::Outputs { shape, texels }.attachments().map(|colour| (colour, Load::DONT_CARE));
    commands.render(area, 1, &colours, targets.depth_attachment(Load::CLEAR), || draw(&camera.draws.opaque))?;
    if camera.draws.layered.is_empty() {
        return Ok(());
    }
    commands.prepare(common.into_iter().chain([(&*targets.layers, ImageState::COLOUR)]));
    let colours = gbuffer_layered::Outputs { shape, texels, layers: targets.layers.whole().output() }.attachments();
    let colours = colours.map(|it| (it, if it.view == *targets.layers.view { Load::DONT_CARE } else { Load::LOAD }));
    commands.render(area, 1, &colours, targets.depth_attachment(Load::LOAD), || draw(&camera.draws.layered))
}

fn draw_state(class: &Class, targets: &Targets, perspective: bool) -> DrawState<layouts::Scene> {
    let state = class.key.state;
    let shape = targets.shape.whole().output();
    let texels = targets.texels.whole().output();
    let layers = targets.layers.whole().output();
    let has = |slot: usize| class.key.textures[slot].is_some();
    let normal_texture = has(TEXTURE_NORMAL);
    let other_textures = [TEXTURE_METALLIC_ROUGHNESS, TEXTURE_OCCLUSION, TEXTURE_EMISSIVE].into_iter().any(has);
    let vertex_colours = !class.key.geometry().data().colours.is_empty();
    let lines_or_points = state.topology != Topology::Triangles;
    let shared_mapping = class.key.shared_mapping;
    let all_tangents = normal_texture && class.key.geometry().has_all_tangents();
    let shaders = match (class.key.shader, state.shading) {
        (None, _) if state.layered => {
            BuiltIn(shaders!(gbuffer_layered { layers: true, perspective } -> { shape, texels, layers }))
        }
        (None, Shading::Plain) => BuiltIn(shaders!(gbuffer_plain { perspective } -> { shape })),
        (None, Shading::Textured) => BuiltIn(shaders!(
            gbuffer_textured {
                layers: false, perspective, normal_texture, all_tangents, other_textures,
                shared_mapping, vertex_colours, lines_or_points
            } -> { shape, texels }
        )),
        (None, _) => BuiltIn(shaders!(
            gbuffer_cutout {
                layers: false, perspective, normal_texture, all_tangents, other_textures,
                shared_mapping, vertex_colours, lines_or_points
            } -> { shape, texels }
        )),
        (Some((user, _)), _) if state.layered => {
            Linked(shaders!(user_gbuffer_layered { layers: true } -> { shape, texels, layers }), user)
        }
        (Some((user, _)), Shading::Plain | Shading::Textured) => {
            Linked(shaders!(user_gbuffer_textured { layers: false } -> { shape, texels }), user)
        }
        (Some((user, _)), _) => Linked(shaders!(user_gbuffer_cutout { layers: false } -> { shape, texels }), user),
    };
    let textured = state.shading != Shading::Plain;
    DrawState { shaders, state: mesh_state(state.topology), cull: cull_mode(state), textured }
}
