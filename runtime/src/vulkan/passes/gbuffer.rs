//! Draws a camera's opaque meshes into the G-buffer. No light is computed here, so overdraw costs little.

use ash::vk::AttachmentLoadOp as Load;

use super::{Recorder, Style, own_culling, textured_mesh, viewport};
use crate::Result;
use crate::gather::{Class, Shading};
use crate::plan::CameraPlan;
use crate::vulkan::commands::Use;
use crate::vulkan::pipelines::{Graphics, Output};
use crate::vulkan::streams::Attribute;
use crate::vulkan::targets::GBUFFER_FORMAT;

pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan) -> Result<()> {
    let (Recorder { commands, targets, .. }, area) = (recorder, viewport(&camera.camera));
    commands.prepare([(&targets.shape, Use::COLOUR), (&targets.texels, Use::COLOUR), (&targets.depth, Use::DEPTH)]);
    let colours = [(*targets.shape.view, Load::DONT_CARE), (*targets.texels.view, Load::DONT_CARE)];
    commands.render((area, 1), &colours, (*targets.depth.view, Load::CLEAR), || {
        commands.set_view(area, &[area]);
        recorder.draw(&camera.draws.opaque, style)
    })
}

fn style(class: &Class) -> Style {
    let state = class.key.state;
    let textured = Graphics { outputs: &[Output::Replace(GBUFFER_FORMAT); 2], ..textured_mesh(state.topology) };
    let pipeline = match state.shading {
        Shading::Plain => Graphics {
            vertex: "mesh.vert",
            fragment: Some("gbuffer.frag"),
            attributes: &[Attribute::Mesh, Attribute::Position, Attribute::Normal],
            outputs: &[Output::Replace(GBUFFER_FORMAT), Output::Keep(GBUFFER_FORMAT)],
            ..textured
        },
        Shading::Textured => Graphics { fragment: Some("gbuffer.frag#textured"), ..textured },
        Shading::Cutout | Shading::Blend => Graphics { fragment: Some("gbuffer.frag#cutout"), ..textured },
    };
    Style { pipeline, cull: own_culling(state), textured: state.shading != Shading::Plain }
}
