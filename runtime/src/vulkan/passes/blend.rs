//! Draws a camera's blended and transmissive meshes, and then its particles, over the lit picture.

use ash::vk::{self, AttachmentLoadOp as Load};

use super::MeshShaders::{Linked, Own};
use super::{Recorder, Style, mesh_state, own_culling, pyramid, viewport};
use crate::contract::{CAMERA_OVERLAY, ParticlePush};
use crate::gather::{Class, Shading};
use crate::plan::{CameraPlan, Draw, is_drawn_by_sides};
use crate::vulkan::commands::Use;
use crate::vulkan::generated::{ColourOutputs, Set, blend, layouts, sets};
use crate::vulkan::pipelines::{State, shaders};
use crate::{Result, ShadowFilter};

/// How often one camera's picture is copied for glass that blurs or bends it. Each copy shows the glass drawn before.
const MOST_BACKDROPS: usize = 4;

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
            (&*targets.picture, Use::COLOUR),
            (&*targets.depth, Use::DEPTH),
            (&*targets.pyramid.image, Use::SAMPLE),
        ]);
        let colours = blend::Outputs { added: targets.picture.whole().output() }.attachments();
        commands.render((area, 1), &colours.map(|it| (it, Load::LOAD)), targets.depth_attachment(Load::LOAD), draw)
    };
    commands.set_view(area, &[area]);
    let mut start = 0;
    for (index, end) in backdrop_places(recorder, draws).into_iter().map(Some).chain([None]).enumerate() {
        let stretch = &draws[start..end.unwrap_or(draws.len())];
        in_pass(&|| {
            if index == 0 {
                draw_solid_parts(recorder, set, draws)?;
            }
            draw_surfaces(recorder, set, stretch)?;
            if end.is_none() { draw_particles(recorder, set, &camera.particle_counts) } else { Ok(()) }
        })?;
        if end.is_some() {
            pyramid::record_backdrop(recorder, &camera.camera)?;
        }
        start += stretch.len();
    }
    Ok(true)
}

/// The draws before which the picture is copied: the farthest that reads a copy, and the few nearest.
fn backdrop_places(recorder: &Recorder, draws: &[Draw]) -> Vec<usize> {
    let refracts = |&at: &usize| recorder.classes.get(draws[at].class).key.state.shading == Shading::Refracting;
    let mut places: Vec<usize> = (0..draws.len()).filter(refracts).collect();
    if places.len() > MOST_BACKDROPS {
        places.drain(1..=places.len() - MOST_BACKDROPS);
    }
    places
}

/// Their depths alone.
fn draw_solid_parts(recorder: &Recorder, camera: Set<sets::Camera>, draws: &[Draw]) -> Result<()> {
    let style = |class: &Class| {
        let shaders = match class.key.shader {
            None => Own(shaders!(solid { layers: false })),
            Some((user, _)) => Linked(shaders!(user_solid { layers: false }), user),
        };
        Style {
            shaders,
            state: mesh_state(class.key.state.topology),
            cull: own_culling(class.key.state),
            textured: true,
        }
    };
    let classes = draws.iter().map(|draw| (draw, recorder.classes.get(draw.class)));
    let solid = classes.filter(|(_, class)| class.key.state.has_solid_parts);
    recorder.draw_for(camera, solid.map(|(draw, class)| (draw, style(class))))
}

fn draw_surfaces(recorder: &Recorder, camera: Set<sets::Camera>, draws: &[Draw]) -> Result<()> {
    let sides = draws.iter().flat_map(|draw| {
        let class = recorder.classes.get(draw.class);
        let style = style(class, recorder);
        let culls = match is_drawn_by_sides(class) {
            true => [Some(vk::CullModeFlags::FRONT), Some(vk::CullModeFlags::BACK)],
            false => [Some(style.cull), None],
        };
        culls.into_iter().flatten().map(move |cull| (draw, Style { cull, ..style }))
    });
    recorder.draw_for(camera, sides)
}

fn style(class: &Class, &Recorder { targets, settings, matte, .. }: &Recorder) -> Style<layouts::Scene> {
    let state = class.key.state;
    let soft_shadows = settings.shadow_filter == ShadowFilter::Soft;
    let layers = state.layered || state.shading.transmits();
    let refraction = state.shading == Shading::Refracting;
    let added = targets.picture.whole().output();
    let shaders = match class.key.shader {
        None => Own(shaders!(blend { soft_shadows, layers, refraction, matte } -> { added })),
        Some((user, _)) => Linked(shaders!(user_blend { soft_shadows, layers, refraction, matte } -> { added }), user),
    };
    // A refracting surface replaces what is behind it, so its own farther triangles must not replace it in turn.
    let blended = State { depth_write: refraction, ..mesh_state(state.topology) };
    Style { shaders, state: blended, cull: own_culling(state), textured: true }
}

fn draw_particles(recorder: &Recorder, camera: Set<sets::Camera>, counts: &[u32]) -> Result<()> {
    const CORNERS: u32 = 4;
    let &Recorder { commands, pipelines, targets, matte, .. } = recorder;
    if counts.is_empty() {
        return Ok(());
    }
    let state = State { topology: vk::PrimitiveTopology::TRIANGLE_STRIP, depth_write: false, ..State::OPAQUE };
    pipelines.bind(commands, &shaders!(particles { matte } -> { added: targets.picture.whole().output() }), state)?;
    commands.set_faces(vk::CullModeFlags::NONE, false);
    let layout = pipelines.layouts.get::<layouts::Particles>()?;
    for (&count, emitter) in counts.iter().zip(0..) {
        layout.supply(commands, vk::PipelineBindPoint::GRAPHICS, (camera,), &ParticlePush { emitter });
        // SAFETY: recording, in a render pass.
        unsafe { commands.device().cmd_draw(commands.raw, CORNERS, count, 0, 0) };
    }
    Ok(())
}
