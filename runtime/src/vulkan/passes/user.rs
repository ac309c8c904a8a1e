//! Runs users' full-screen passes over a camera's part of the picture.

use super::{Recorder, viewport};
use crate::Result;
use crate::plan::CameraPlan;
use crate::vulkan::image_state::ImageState;
use crate::vulkan::targets::copy;
use crate::vulkan::user::PassSets;

/// A pass may read any pixel, so it writes to another image, which is then copied back.
pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan, passes: &PassSets) -> Result<()> {
    let Recorder { commands, pipelines, targets, programs, .. } = recorder;
    for &(shader, set) in passes {
        commands.prepare([
            (&*targets.picture, ImageState::SAMPLE),
            (&*targets.depth, ImageState::SAMPLE),
            (&*targets.user_pass_output, ImageState::STORAGE),
        ]);
        pipelines.dispatch_linked(commands, shader, programs.get(shader), set, camera.camera.size.as_uvec2().into())?;
        copy(commands, &targets.user_pass_output, &targets.picture, viewport(&camera.camera));
    }
    Ok(())
}
