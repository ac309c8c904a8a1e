//! Draws a camera's blended and transmissive meshes, and then its particles, over the lit picture.

use ash::vk::{self, AttachmentLoadOp as Load};

use super::MeshShaders::{BuiltIn, Linked};
use super::{DrawState, Recorder, cull_mode, mesh_state, pyramid, viewport};
use crate::contract::{CAMERA_OVERLAY, ParticlePush};
use crate::gather::{Class, Shading};
use crate::plan::{CameraPlan, Draw, is_drawn_by_sides};
use crate::vulkan::generated::{ColourOutputs, Set, blend, layouts, sets};
use crate::vulkan::image_state::ImageState;
use crate::vulkan::pipelines::{State, shaders};
use crate::{Result, ShadowFilter};

/// How often one camera's picture is copied for glass that blurs or bends it. Each copy shows the glass drawn before.
const MAX_BACKDROPS: usize = 4;

/// Returns whether there was anything to draw.
pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan, set: Set<sets::Camera>) -> Result<bool> {
    let Recorder { commands, targets, settings, .. } = recorder;
    let area = viewport(&camera.camera);
    // A debug view shows opaque surfaces alone, under whatever a later camera lays over them.
    let debugging = settings.debug_view.is_some() && camera.camera.flags & CAMERA_OVERLAY == 0;
    if debugging || camera.draws.blended.is_empty() && camera.particle_counts.is_empty() {
        return Ok(false);
    }
    let draws = &camera.draws.blended[..];
    let in_pass = |draw: &dyn Fn() -> Result<()>| {
        commands.prepare([
            (&*targets.picture, ImageState::COLOUR),
            (&*targets.depth, ImageState::DEPTH),
            (&*targets.pyramid.image, ImageState::SAMPLE),
        ]);
        let colours = blend::Outputs { added: targets.picture.whole().output() }.attachments();
        commands.render(area, 1, &colours.map(|it| (it, Load::LOAD)), targets.depth_attachment(Load::LOAD), draw)
    };
    commands.set_viewports(area, &[area]);
    // The picture cannot be copied inside a render pass, so each copy ends one pass and starts the next.
    let copies = backdrop_places(recorder, draws);
    let mut start = 0;
    for (pass, &end) in copies.iter().chain([&draws.len()]).enumerate() {
        let is_last = pass == copies.len();
        in_pass(&|| {
            if pass == 0 {
                draw_solid_parts(recorder, set, draws)?;
            }
            draw_surfaces(recorder, set, &draws[start..end])?;
            if is_last { draw_particles(recorder, set, &camera.particle_counts) } else { Ok(()) }
        })?;
        if !is_last {
            pyramid::record_backdrop(recorder, &camera.camera)?;
        }
        start = end;
    }
    Ok(true)
}

/// Returns the draws before which the picture is copied: the farthest refracting draw, and the few nearest.
fn backdrop_places(recorder: &Recorder, draws: &[Draw]) -> Vec<usize> {
    let refracts = |&at: &usize| recorder.classes.get(draws[at].class).key.state.shading == Shading::Refracting;
    let mut places: Vec<usize> = (0..draws.len()).filter(refracts).collect();
    if places.len() > MAX_BACKDROPS {
        places.drain(1..=places.len() - MAX_BACKDROPS);
    }
    places
}

/// Draws only the depths of the fully opaque parts of blended meshes.
fn draw_solid_parts(recorder: &Recorder, camera: Set<sets::Camera>, draws: &[Draw]) -> Result<()> {
    let draw_state = |class: &Class| {
        let shaders = match class.key.shader {
            None => BuiltIn(shaders!(solid { layers: false })),
            Some((user, _)) => Linked(shaders!(user_solid { layers: false }), user),
        };
        DrawState {
            shaders,
            state: mesh_state(class.key.state.topology),
            cull: cull_mode(class.key.state),
            textured: true,
        }
    };
    let classes = draws.iter().map(|draw| (draw, recorder.classes.get(draw.class)));
    let solid = classes.filter(|(_, class)| class.key.state.has_solid_parts);
    recorder.draw_for(camera, solid.map(|(draw, class)| (draw, draw_state(class))))
}

fn draw_surfaces(recorder: &Recorder, camera: Set<sets::Camera>, draws: &[Draw]) -> Result<()> {
    let sides = draws.iter().flat_map(|draw| {
        let class = recorder.classes.get(draw.class);
        let draw_state = draw_state(class, recorder);
        let culls = match is_drawn_by_sides(class) {
            true => [Some(vk::CullModeFlags::FRONT), Some(vk::CullModeFlags::BACK)],
            false => [Some(draw_state.cull), None],
        };
        culls.into_iter().flatten().map(move |cull| (draw, DrawState { cull, ..draw_state }))
    });
    recorder.draw_for(camera, sides)
}

fn draw_state(class: &Class, &Recorder { targets, settings, matte, .. }: &Recorder) -> DrawState<layouts::Scene> {
    let state = class.key.state;
    let soft_shadows = settings.shadow_filter == ShadowFilter::Soft;
    let layers = state.layered || state.shading.transmits();
    let refraction = state.shading == Shading::Refracting;
    let added = targets.picture.whole().output();
    let shaders = match class.key.shader {
        None => BuiltIn(shaders!(blend { soft_shadows, layers, refraction, matte } -> { added })),
        Some((user, _)) => Linked(shaders!(user_blend { soft_shadows, layers, refraction, matte } -> { added }), user),
    };
    // A refracting surface replaces what is behind it, so its own farther triangles must not replace it in turn.
    let blended = State { depth_write: refraction, ..mesh_state(state.topology) };
    DrawState { shaders, state: blended, cull: cull_mode(state), textured: true }
}

fn draw_particles(recorder: &Recorder, camera: Set<sets::Camera>, counts: &[u32]) -> Result<()> {
    const CORNERS: u32 = 4;
    let &Recorder { commands, pipelines, targets, matte, .. } = recorder;
    if counts.is_empty() {
        return Ok(());
    }
    let state = State { topology: vk::PrimitiveTopology::TRIANGLE_STRIP, depth_write: false, ..State::OPAQUE };
    pipelines.bind(commands, &shaders!(particles { matte } -> { added: targets.picture.whole().output() }), state)?;
    commands.set_culling(vk::CullModeFlags::NONE, false);
    let layout = pipelines.layouts.get::<layouts::Particles>()?;
    for (&count, emitter) in counts.iter().zip(0..) {
        layout.bind_all(commands, vk::PipelineBindPoint::GRAPHICS, (camera,), &ParticlePush { emitter });
        // SAFETY: recording, in a render pass.
        unsafe { commands.device().cmd_draw(commands.raw, CORNERS, count, 0, 0) };
    }
    Ok(())
}
