//! Turns a camera's G-buffer into its part of the picture: ambient occlusion, then light.

use super::Recorder;
use crate::Result;
use crate::plan::CameraPlan;
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::Compute;

pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan) -> Result<()> {
    let (Recorder { commands, pipelines, targets, settings, .. }, pixels) =
        (recorder, camera.camera.size.as_uvec2().into());
    let read = [&targets.depth, &targets.shape, &targets.texels, &targets.layers].map(|image| (image, Use::SAMPLE));
    commands.prepare(read.into_iter().chain([(&targets.output, Use::STORAGE), (&targets.picture, Use::STORAGE)]));
    if settings.ssao {
        pipelines.dispatch(commands, Compute { shader: "ssao.comp", constants: Constants::for_pixels() }, pixels)?;
        commands.prepare([(&targets.output, Use::STORAGE)]);
    }
    let constants = Constants {
        ssao: settings.ssao,
        debug_view: settings.debug_view,
        layers: camera.draws.has_layers,
        user_surfaces: !recorder.user_sets.surfaces.is_empty(),
        ..Constants::for_pixels()
    };
    pipelines.dispatch(
        commands,
        Compute { shader: "lighting.comp", constants: constants.with_filter(settings) },
        pixels,
    )
}
