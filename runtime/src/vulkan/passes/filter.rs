//! One dispatch that makes an image, or a level of one, from another.

use crate::Result;
use crate::contract::FilterPush;
use crate::vulkan::commands::Commands;
use crate::vulkan::generated::{ComputePipeline, layouts, sets};
use crate::vulkan::pipelines::Pipelines;

/// The target must already be prepared for storage, and the source must be in the layout that its descriptor names.
pub(in crate::vulkan) fn record(
    commands: &Commands,
    pipelines: &Pipelines,
    pipeline: impl ComputePipeline<Layout = layouts::Filter>,
    images: sets::Filter,
    push: FilterPush,
    size: [u32; 2],
) -> Result<()> {
    pipelines.dispatch(commands, pipeline, (commands.sets.create(&images)?,), &push, size)
}
