//! Turns a camera's G-buffer into its part of the picture: ambient occlusion, then light.

use super::{Recorder, debug_view};
use crate::plan::CameraPlan;
use crate::vulkan::generated::{Set, lighting, sets, ssao};
use crate::vulkan::image_state::ImageState;
use crate::{Result, ShadowFilter};

pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan, set: Set<sets::Camera>) -> Result<()> {
    let Recorder { commands, pipelines, targets, settings, .. } = recorder;
    let pixels = camera.camera.size.as_uvec2().into();
    let sets = (recorder.frame_set, set);
    let read =
        [&*targets.depth, &*targets.shape, &*targets.texels, &*targets.layers].map(|image| (image, ImageState::SAMPLE));
    commands.prepare(
        read.into_iter().chain([(&*targets.output, ImageState::STORAGE), (&*targets.picture, ImageState::STORAGE)]),
    );
    if settings.ssao {
        pipelines.dispatch(commands, ssao::Pipeline, sets, &(), pixels)?;
        commands.prepare([(&*targets.output, ImageState::STORAGE)]);
    }
    let pipeline = lighting::Pipeline {
        soft_shadows: settings.shadow_filter == ShadowFilter::Soft,
        ssao: settings.ssao,
        debug_view: debug_view(settings),
        layers: camera.draws.has_layers,
        matte: recorder.matte,
        user_surfaces: !recorder.user_sets.surfaces.is_empty(),
    };
    pipelines.dispatch(commands, pipeline, sets, &(), pixels)
}
