//! One dispatch that makes an image, or a level of one, from another.

use std::sync::Arc;

use ash::vk;

use crate::Result;
use crate::contract::{self as c, FilterPush};
use crate::vulkan::commands::Commands;
use crate::vulkan::constants::Constants;
use crate::vulkan::context::{Context, Owned};
use crate::vulkan::descriptors::Write;
use crate::vulkan::pipelines::{Compute, Pipelines};

/// Its images must be prepared: the target for storage, and the source in the layout that it names.
pub(in crate::vulkan) struct Filter {
    pub shader: &'static str,
    pub source: vk::DescriptorImageInfo,
    pub target: vk::ImageView,
    pub size: [u32; 2],
    pub push: FilterPush,
}

impl Filter {
    pub fn record(self, commands: &Commands, pipelines: &Pipelines) -> Result<()> {
        let layouts = &pipelines.layouts;
        let writes = [
            Write::Images(c::FILTER_SOURCE_BINDING, vec![self.source]),
            Write::storage(c::FILTER_TARGET_BINDING, self.target),
        ];
        let set = layouts.write(commands.sets.allocate(layouts, c::FILTER_SET)?, &writes)?;
        layouts.bind(commands.raw, vk::PipelineBindPoint::COMPUTE, set);
        layouts.push(commands.raw, &self.push);
        pipelines.dispatch(commands, Compute { shader: self.shader, constants: Constants::for_pixels() }, self.size)
    }
}

/// Trilinear, and clamped at the top and the bottom.
pub(in crate::vulkan) fn smooth_sampler(
    context: &Arc<Context>,
    across: vk::SamplerAddressMode,
) -> Result<Owned<vk::Sampler>> {
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .address_mode_u(across)
        .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: plain creation.
    context.own(unsafe { context.device.create_sampler(&info, None) })
}
