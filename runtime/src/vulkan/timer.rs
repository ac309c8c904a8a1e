//! GPU timestamps around the parts of one frame.

use std::sync::Arc;

use ash::vk;

use super::commands::Commands;
use super::context::{Context, Owned};
use crate::plan::Family;
use crate::{FrameStats, Result};

const QUERIES: usize = 256;

/// The work that was done since the previous timestamp.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Upload,
    Pose,
    Shadow(Family),
    GBuffer,
    Lighting,
    Blend,
    Finish,
}

pub(super) struct Timer {
    pool: Owned<vk::QueryPool>,
    parts: Vec<Part>,
}

impl Timer {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(QUERIES as u32);
        // SAFETY: plain creation.
        Ok(Self { pool: context.own(unsafe { context.device.create_query_pool(&info, None) })?, parts: Vec::new() })
    }

    pub fn start(&mut self, commands: &Commands) {
        self.parts.clear();
        // SAFETY: recording, outside a render pass.
        unsafe { commands.device().cmd_reset_query_pool(commands.raw, *self.pool, 0, QUERIES as u32) };
        self.write(commands);
    }

    /// Writes a timestamp. If there are too many cameras for the query pool, the last ones count as [`Part::Finish`].
    pub fn stamp(&mut self, commands: &Commands, part: Part) {
        if self.parts.len() + 2 < QUERIES || matches!(part, Part::Finish) {
            self.parts.push(part);
            self.write(commands);
        }
    }

    fn write(&self, commands: &Commands) {
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        let query = self.parts.len() as u32;
        // SAFETY: recording; the query is in the pool and was reset.
        unsafe { commands.device().cmd_write_timestamp2(commands.raw, stage, *self.pool, query) };
    }

    /// Adds the GPU times to `stats`. Call it once the frame has finished.
    pub fn read(&self, context: &Context, stats: &mut FrameStats) -> Result<()> {
        let mut ticks = vec![0u64; self.parts.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: all these queries were written.
        unsafe { context.device.get_query_pool_results(*self.pool, 0, &mut ticks, flags) }?;
        let mut families = stats.families.named().map(|(_, family)| family);
        let valid_bits = u64::MAX >> (u64::BITS - context.adapter.timestamp_bits);
        for (pair, part) in ticks.windows(2).zip(&self.parts) {
            let elapsed = pair[1].wrapping_sub(pair[0]) & valid_bits;
            let ms = elapsed as f64 * f64::from(context.adapter.limits.timestamp_period) / 1e6;
            stats.gpu_ms += ms;
            let total = match *part {
                Part::Upload => &mut stats.passes.upload_ms,
                Part::Pose => &mut stats.passes.pose_ms,
                Part::Shadow(family) => &mut families[family as usize].gpu_ms,
                Part::GBuffer => &mut stats.passes.gbuffer_ms,
                Part::Lighting => &mut stats.passes.lighting_ms,
                Part::Blend => &mut stats.passes.blend_ms,
                Part::Finish => &mut stats.passes.finish_ms,
            };
            *total += ms;
        }
        stats.families = families.into();
        Ok(())
    }
}
