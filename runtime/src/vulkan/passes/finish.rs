//! Smooths edges and encodes the picture, once every camera has drawn.

use super::Recorder;
use crate::Result;
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::Compute;

pub(in crate::vulkan) fn record(Recorder { commands, pipelines, targets, settings, .. }: &Recorder) -> Result<()> {
    commands.prepare([(&targets.picture, Use::STORAGE), (&targets.output, Use::STORAGE)]);
    let (anti_aliasing, debug_view) = (settings.anti_aliasing, settings.debug_view);
    let constants = Constants { anti_aliasing, debug_view, ..Constants::for_pixels() };
    pipelines.dispatch(commands, Compute { shader: "finish.comp", constants }, targets.size())
}
