//! Tone-maps, smooths and encodes the picture, once every camera has drawn.

use super::Recorder;
use crate::vulkan::commands::Use;
use crate::vulkan::constants::Constants;
use crate::vulkan::pipelines::Compute;
use crate::{Result, Settings};

pub(in crate::vulkan) fn record(Recorder { commands, pipelines, targets, settings, .. }: &Recorder) -> Result<()> {
    commands.prepare([(&targets.picture, Use::STORAGE), (&targets.output, Use::STORAGE)]);
    let Settings { anti_aliasing, debug_view, supersampling, .. } = *settings;
    let constants = Constants { anti_aliasing, debug_view, supersampling, ..Constants::for_pixels() };
    pipelines.dispatch(commands, Compute { shader: "finish.comp", constants }, targets.size)
}
