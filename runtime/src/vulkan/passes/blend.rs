//! Draws a camera's blended meshes, and then its particles, over the lit picture.

use ash::vk::{self, AttachmentLoadOp as Load};

use super::{Recorder, Style, own_culling, textured_mesh, viewport};
use crate::contract::{CAMERA_OVERLAY, ParticlePush};
use crate::gather::Class;
use crate::plan::CameraPlan;
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::{Graphics, Output};
use crate::vulkan::targets::PICTURE_FORMAT;
use crate::{Result, Settings, Topology};

/// Returns whether there was anything to draw.
pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan) -> Result<bool> {
    let (Recorder { commands, targets, settings, .. }, area) = (recorder, viewport(&camera.camera));
    // A debug view shows opaque surfaces alone, under whatever a later camera lays over them.
    let debugging = settings.debug_view.is_some() && camera.camera.flags & CAMERA_OVERLAY == 0;
    if debugging || camera.draws.blended.is_empty() && camera.particle_counts.is_empty() {
        return Ok(false);
    }
    commands.prepare([(&targets.picture, Use::COLOUR), (&targets.depth, Use::DEPTH)]);
    commands.render((area, 1), &[(*targets.picture.view, Load::LOAD)], (*targets.depth.view, Load::LOAD), || {
        commands.set_view(area, &[area]);
        recorder.draw(&camera.draws.blended, |class| style(class, settings))?;
        draw_particles(recorder, &camera.particle_counts).map(|()| true)
    })
}

fn blended(topology: Topology) -> Graphics {
    let outputs = &[Output::Blend(PICTURE_FORMAT)];
    Graphics { fragment: Some("blend.frag"), outputs, depth_write: false, ..textured_mesh(topology) }
}

fn style(class: &Class, settings: &Settings) -> Style {
    let pipeline =
        Graphics { constants: Constants::default().with_filter(settings), ..blended(class.key.state.topology) };
    Style { pipeline, cull: own_culling(class.key.state), textured: true }
}

fn draw_particles(recorder: &Recorder, counts: &[u32]) -> Result<()> {
    const CORNERS: u32 = 4;
    let Recorder { commands, pipelines, .. } = recorder;
    if !counts.is_empty() {
        let (vertex, fragment) = ("particles.vert", Some("particles.frag"));
        let topology = vk::PrimitiveTopology::TRIANGLE_STRIP;
        pipelines
            .bind(commands, Graphics { vertex, fragment, attributes: &[], topology, ..blended(Topology::Triangles) })?;
        recorder.set_faces(vk::CullModeFlags::NONE, false);
    }
    for (&count, emitter) in counts.iter().zip(0..) {
        let (push, layout) = (ParticlePush { emitter }, *pipelines.layouts.pipeline);
        // SAFETY: recording, in a render pass; the layout has this range.
        unsafe {
            commands.device().cmd_push_constants(
                commands.raw,
                layout,
                vk::ShaderStageFlags::VERTEX,
                0,
                bytemuck::bytes_of(&push),
            );
            commands.device().cmd_draw(commands.raw, CORNERS, count, 0, 0);
        }
    }
    Ok(())
}
