//! Draws a camera's blended and transmissive meshes, and then its particles, over the lit picture.

use ash::vk::{self, AttachmentLoadOp as Load};

use super::{Recorder, Style, mesh_of, own_culling, pyramid, textured_mesh, viewport};
use crate::contract::{CAMERA_OVERLAY, ParticlePush};
use crate::gather::{Class, Shading};
use crate::plan::{CameraPlan, Draw, is_drawn_by_sides};
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::{Graphics, Output};
use crate::vulkan::targets::PICTURE_FORMAT;
use crate::{Result, Settings, Topology};

/// How often one camera's picture is copied for glass that blurs or bends it. Each copy shows the glass drawn before.
const MOST_BACKDROPS: usize = 4;

/// Returns whether there was anything to draw.
pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan) -> Result<bool> {
    let (Recorder { commands, targets, settings, .. }, area) = (recorder, viewport(&camera.camera));
    // A debug view shows opaque surfaces alone, under whatever a later camera lays over them.
    let debugging = settings.debug_view.is_some() && camera.camera.flags & CAMERA_OVERLAY == 0;
    if debugging || camera.draws.blended.is_empty() && camera.particle_counts.is_empty() {
        return Ok(false);
    }
    let draws = &camera.draws.blended[..];
    let in_pass = |draw: &dyn Fn() -> Result<()>| {
        commands.prepare([
            (&targets.picture, Use::COLOUR),
            (&targets.depth, Use::DEPTH),
            (&targets.pyramid.image, Use::SAMPLE),
        ]);
        commands.render((area, 1), &[(*targets.picture.view, Load::LOAD)], (*targets.depth.view, Load::LOAD), draw)
    };
    commands.set_view(area, &[area]);
    let mut start = 0;
    for (index, end) in backdrop_places(recorder, draws).into_iter().map(Some).chain([None]).enumerate() {
        let stretch = &draws[start..end.unwrap_or(draws.len())];
        in_pass(&|| {
            if index == 0 {
                draw_solid_parts(recorder, draws)?;
            }
            draw_surfaces(recorder, stretch)?;
            if end.is_none() { draw_particles(recorder, &camera.particle_counts) } else { Ok(()) }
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

fn blended(topology: Topology) -> Graphics {
    let outputs = &[Output::Blend(PICTURE_FORMAT)];
    Graphics { fragment: Some("blend.frag"), outputs, depth_write: false, ..textured_mesh(topology) }
}

/// Their depths alone.
fn draw_solid_parts(recorder: &Recorder, draws: &[Draw]) -> Result<()> {
    recorder.draw_styled(draws.iter().filter_map(|draw| {
        let class = recorder.classes.get(draw.class);
        let (state, shader) = (class.key.state, class.key.shader);
        let fragment = Some(if shader.is_some() { "solid.frag#user" } else { "solid.frag" });
        let outputs = &[Output::Keep(PICTURE_FORMAT)];
        let pipeline = Graphics { fragment, outputs, ..mesh_of(class) };
        state.has_solid_parts.then_some((draw, Style { pipeline, cull: own_culling(state), textured: true, shader }))
    }))
}

fn draw_surfaces(recorder: &Recorder, draws: &[Draw]) -> Result<()> {
    recorder.draw_styled(draws.iter().flat_map(|draw| {
        let class = recorder.classes.get(draw.class);
        let style = style(class, &recorder.settings);
        let culls = match is_drawn_by_sides(class) {
            true => [Some(vk::CullModeFlags::FRONT), Some(vk::CullModeFlags::BACK)],
            false => [Some(style.cull), None],
        };
        culls.into_iter().flatten().map(move |cull| (draw, Style { cull, ..style }))
    }))
}

fn style(class: &Class, settings: &Settings) -> Style {
    let state = class.key.state;
    let refraction = state.shading == Shading::Refracting;
    let constants =
        Constants { layers: state.layered || state.shading.transmits(), refraction, ..Constants::default() };
    // A refracting surface replaces what is behind it, so its own farther triangles must not replace it in turn.
    let mut pipeline =
        Graphics { constants: constants.with_filter(settings), depth_write: refraction, ..blended(state.topology) };
    let shader = class.key.shader;
    if shader.is_some() {
        pipeline = Graphics { vertex: mesh_of(class).vertex, fragment: Some("blend.frag#user"), ..pipeline };
    }
    Style { pipeline, cull: own_culling(state), textured: true, shader }
}

fn draw_particles(recorder: &Recorder, counts: &[u32]) -> Result<()> {
    const CORNERS: u32 = 4;
    let Recorder { commands, pipelines, .. } = recorder;
    if !counts.is_empty() {
        let (vertex, fragment) = ("particles.vert", Some("particles.frag"));
        let topology = vk::PrimitiveTopology::TRIANGLE_STRIP;
        pipelines
            .bind(commands, Graphics { vertex, fragment, attributes: &[], topology, ..blended(Topology::Triangles) })?;
        commands.set_faces(vk::CullModeFlags::NONE, false);
    }
    for (&count, emitter) in counts.iter().zip(0..) {
        pipelines.layouts.push(commands.raw, &ParticlePush { emitter });
        // SAFETY: recording, in a render pass.
        unsafe { commands.device().cmd_draw(commands.raw, CORNERS, count, 0, 0) };
    }
    Ok(())
}
