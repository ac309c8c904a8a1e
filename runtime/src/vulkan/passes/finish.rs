//! Turns the picture into the outputs: the finished picture, its light before tone mapping, and its depths.

use ash::vk;

use crate::vulkan::commands::{Commands, Use};
use crate::vulkan::constants::Constants;
use crate::vulkan::descriptors::Write;
use crate::vulkan::memory::Image;
use crate::vulkan::pipelines::{Compute, Pipelines};
use crate::vulkan::targets::Targets;
use crate::{Result, Settings, contract as c};

/// A camera's set must be bound.
pub(in crate::vulkan) struct Finisher<'a> {
    pub commands: &'a Commands,
    pub pipelines: &'a Pipelines,
    pub targets: &'a Targets,
    pub settings: Settings,
}

impl Finisher<'_> {
    /// Tone-maps, smooths and encodes the picture, once every camera has drawn.
    pub fn record_display(&self) -> Result<()> {
        self.resolve("finish.comp", &self.targets.output)
    }

    /// The same without tone mapping or encoding.
    pub fn record_hdr(&self, hdr: &Image) -> Result<()> {
        self.resolve("finish.comp#hdr", hdr)
    }

    /// Keeps the depths of the camera that has just drawn.
    pub fn record_depth(&self, view_depths: &Image) -> Result<()> {
        self.commands.prepare([(&self.targets.depth, Use::SAMPLE)]);
        let constants = Constants { supersampling: self.settings.supersampling, ..Constants::for_pixels() };
        self.dispatch(Compute { shader: "depth.comp", constants }, view_depths)
    }

    fn resolve(&self, shader: &'static str, target: &Image) -> Result<()> {
        self.commands.prepare([(&self.targets.picture, Use::STORAGE)]);
        let Settings { anti_aliasing, debug_view, supersampling, transparent, .. } = self.settings;
        let constants = Constants { anti_aliasing, debug_view, supersampling, transparent, ..Constants::for_pixels() };
        self.dispatch(Compute { shader, constants }, target)
    }

    fn dispatch(&self, pipeline: Compute, target: &Image) -> Result<()> {
        let (commands, targets, layouts) = (self.commands, self.targets, &self.pipelines.layouts);
        commands.prepare([(&targets.matte, Use::SAMPLE), (target, Use::STORAGE)]);
        let writes = [
            Write::sampled(c::FILTER_SOURCE_BINDING, [(*targets.matte.view, *targets.exact)]),
            Write::storage(c::FILTER_TARGET_BINDING, *target.view),
        ];
        let set = layouts.write(commands.sets.allocate(layouts, c::FILTER_SET)?, &writes)?;
        layouts.bind(commands.raw, vk::PipelineBindPoint::COMPUTE, set);
        self.pipelines.dispatch(commands, pipeline, targets.size)
    }
}
