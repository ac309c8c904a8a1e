//! Draws a camera's opaque meshes into the G-buffer. No light is computed here, so overdraw costs little.

use ash::vk::AttachmentLoadOp as Load;

use super::{Recorder, Style, mesh_of, own_culling, viewport};
use crate::Result;
use crate::gather::{Class, Shading};
use crate::plan::CameraPlan;
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::{Graphics, Output};
use crate::vulkan::streams::Attribute;
use crate::vulkan::targets::{GBUFFER_FORMAT, LAYERS_FORMAT};

pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan) -> Result<()> {
    let (Recorder { commands, targets, .. }, area) = (recorder, viewport(&camera.camera));
    let core = [(&targets.shape, Use::COLOUR), (&targets.texels, Use::COLOUR), (&targets.depth, Use::DEPTH)];
    let colours =
        |load| [(*targets.shape.view, load), (*targets.texels.view, load), (*targets.layers.view, Load::DONT_CARE)];
    commands.set_view(area, &[area]);
    commands.prepare(core);
    commands.render((area, 1), &colours(Load::DONT_CARE)[..2], (*targets.depth.view, Load::CLEAR), || {
        recorder.draw(&camera.draws.opaque, style)
    })?;
    if camera.draws.layered.is_empty() {
        return Ok(());
    }
    commands.prepare(core.into_iter().chain([(&targets.layers, Use::COLOUR)]));
    commands.render((area, 1), &colours(Load::LOAD), (*targets.depth.view, Load::LOAD), || {
        recorder.draw(&camera.draws.layered, style)
    })
}

fn style(class: &Class) -> Style {
    let state = class.key.state;
    let textured = Graphics { outputs: &[Output::Replace(GBUFFER_FORMAT); 2], ..mesh_of(class) };
    let shader = class.key.shader;
    let fragment = |own, user| Some(if shader.is_some() { user } else { own });
    let pipeline = match state.shading {
        _ if state.layered => Graphics {
            fragment: fragment("gbuffer.frag#layered", "gbuffer.frag#user_layered"),
            outputs: &[
                Output::Replace(GBUFFER_FORMAT),
                Output::Replace(GBUFFER_FORMAT),
                Output::Replace(LAYERS_FORMAT),
            ],
            constants: Constants { layers: true, ..Constants::default() },
            ..textured
        },
        Shading::Plain => Graphics {
            vertex: "mesh.vert",
            fragment: Some("gbuffer.frag"),
            attributes: &[Attribute::Mesh, Attribute::Position, Attribute::Normal],
            outputs: &[Output::Replace(GBUFFER_FORMAT), Output::Keep(GBUFFER_FORMAT)],
            ..textured
        },
        Shading::Textured => Graphics { fragment: fragment("gbuffer.frag#textured", "gbuffer.frag#user"), ..textured },
        _ => Graphics { fragment: fragment("gbuffer.frag#cutout", "gbuffer.frag#user_cutout"), ..textured },
    };
    Style { pipeline, cull: own_culling(state), textured: state.shading != Shading::Plain, shader }
}
