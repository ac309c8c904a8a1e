//! Turns a camera's G-buffer into its part of the picture: ambient occlusion, then light.

use super::{PIXEL_GROUP, Recorder};
use crate::Result;
use crate::contract::CAMERA_SSAO;
use crate::plan::CameraPlan;
use crate::vulkan::commands::Use;
use crate::vulkan::pipelines::Compute;

const OCCLUSION: Compute = Compute { shader: "ssao.comp", group: PIXEL_GROUP };
const LIGHTING: Compute = Compute { shader: "lighting.comp", group: PIXEL_GROUP };

pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan) -> Result<()> {
    let (Recorder { commands, pipelines, targets, .. }, pixels) = (recorder, camera.camera.size.as_uvec2().into());
    let read = [&targets.depth, &targets.shape, &targets.texels].map(|image| (image, Use::SAMPLE));
    commands.prepare(read.into_iter().chain([(&targets.occlusion, Use::STORAGE), (&targets.picture, Use::STORAGE)]));
    if camera.camera.flags & CAMERA_SSAO != 0 {
        pipelines.dispatch(commands, OCCLUSION, pixels)?;
        commands.prepare([(&targets.occlusion, Use::STORAGE)]);
    }
    pipelines.dispatch(commands, LIGHTING, pixels)
}
