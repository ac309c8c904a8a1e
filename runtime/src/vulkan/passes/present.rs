//! Draws the finished picture into a window's image. Every window can be drawn to, where not all take a blit.

use ash::vk::{self, AttachmentLoadOp as Load, Format};
use glam::UVec2;

use super::area;
use crate::Result;
use crate::contract::{self as c, FilterPush};
use crate::vulkan::commands::{Commands, Use};
use crate::vulkan::descriptors::Write;
use crate::vulkan::pipelines::{Graphics, Output, Pipelines};
use crate::vulkan::targets::Targets;

/// The formats of a window, the best first. The picture is already sRGB, and none of these encodes it again.
pub(in crate::vulkan) static OUTPUTS: [Output; 5] = [
    Output::Replace(Format::B8G8R8A8_UNORM),
    Output::Replace(Format::R8G8B8A8_UNORM),
    Output::Replace(Format::A8B8G8R8_UNORM_PACK32),
    Output::Replace(Format::A2B10G10R10_UNORM_PACK32),
    Output::Replace(Format::A2R10G10B10_UNORM_PACK32),
];

/// The image behind `view` must be prepared as a colour attachment.
pub(in crate::vulkan) fn record(
    commands: &Commands,
    pipelines: &Pipelines,
    targets: &Targets,
    (view, output): (vk::ImageView, &'static Output),
    size: [u32; 2],
) -> Result<()> {
    let layouts = &pipelines.layouts;
    commands.prepare([(&targets.output, Use::SAMPLE)]);
    let source = Write::sampled(c::FILTER_SOURCE_BINDING, [(*targets.output.view, *targets.exact)]);
    let set = layouts.write(commands.sets.allocate(layouts, c::FILTER_SET)?, &[source])?;
    layouts.bind(commands.raw, vk::PipelineBindPoint::GRAPHICS, set);
    let extent = glam::Vec2::splat((targets.supersampling as f32).recip());
    layouts.push(commands.raw, &FilterPush { extent, ..FilterPush::default() });

    let pipeline = Graphics {
        vertex: "present.vert",
        fragment: Some("present.frag"),
        attributes: &[],
        topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        outputs: std::slice::from_ref(output),
        depth_format: Format::UNDEFINED,
        depth_write: false,
        depth_clamp: false,
        viewports: 1,
        constants: Default::default(),
    };
    let whole = area(UVec2::ZERO, size.into());
    commands.render((whole, 1), &[(view, Load::DONT_CARE)], (vk::ImageView::null(), Load::DONT_CARE), || {
        pipelines.bind(commands, pipeline)?;
        commands.set_view(whole, &[whole]);
        commands.set_faces(vk::CullModeFlags::NONE, false);
        // SAFETY: recording, in a render pass.
        unsafe { commands.device().cmd_draw(commands.raw, 3, 1, 0, 0) };
        Ok(())
    })
}
