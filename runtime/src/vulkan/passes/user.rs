//! Runs users' full-screen passes over a camera's part of the picture.

use ash::vk;

use super::{Recorder, viewport};
use crate::Result;
use crate::plan::CameraPlan;
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::Compute;
use crate::vulkan::targets::copy;
use crate::vulkan::user::PassSets;

/// A pass may read any pixel, so it writes to another image, which is then copied back.
pub(in crate::vulkan) fn record(recorder: &Recorder, camera: &CameraPlan, passes: &PassSets) -> Result<()> {
    let Recorder { commands, pipelines, targets, programs, .. } = recorder;
    let wanted = Compute { shader: "pass.comp", constants: Constants::for_pixels() };
    for &(shader, set) in passes {
        commands.prepare([
            (&targets.picture, Use::SAMPLE),
            (&targets.depth, Use::SAMPLE),
            (&targets.passed, Use::STORAGE),
        ]);
        set.bind(commands, vk::PipelineBindPoint::COMPUTE);
        let pipeline = pipelines.linked_pass(wanted, shader, programs.get(shader))?;
        wanted.dispatch(commands, pipeline, camera.camera.size.as_uvec2().into());
        copy(commands, &targets.passed, &targets.picture, viewport(&camera.camera));
    }
    Ok(())
}
