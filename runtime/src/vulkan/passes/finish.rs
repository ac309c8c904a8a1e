//! Smooths edges and encodes the picture, once every camera has drawn.

use super::{PIXEL_GROUP, Recorder};
use crate::Result;
use crate::vulkan::commands::Use;
use crate::vulkan::pipelines::Compute;

const FINISH: Compute = Compute { shader: "finish.comp", group: PIXEL_GROUP };

pub(in crate::vulkan) fn record(Recorder { commands, pipelines, targets, .. }: &Recorder) -> Result<()> {
    commands.prepare([(&targets.picture, Use::STORAGE), (&targets.output, Use::STORAGE)]);
    pipelines.dispatch(commands, FINISH, targets.size())
}
