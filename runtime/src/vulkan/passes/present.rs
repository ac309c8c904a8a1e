//! Draws an output into a window's image or the host's. Every window can be drawn to, where not all take a blit.

use ash::vk::{self, AttachmentLoadOp as Load, Format};
use glam::UVec2;

use super::area;
use crate::Result;
use crate::contract::{self as c, FilterPush};
use crate::vulkan::commands::{Commands, Use};
use crate::vulkan::constants::Constants;
use crate::vulkan::descriptors::Write;
use crate::vulkan::outputs::Content;
use crate::vulkan::pipelines::{Graphics, Output, Pipelines};
use crate::vulkan::targets::Targets;

/// A format that an output can be drawn into.
pub(in crate::vulkan) struct TargetFormat {
    pub content: Content,
    /// Whether it encodes what is written as sRGB.
    pub encodes: bool,
    replace: Output,
    over: Output,
}

impl TargetFormat {
    const fn new(format: Format, content: Content) -> Self {
        Self { content, encodes: false, replace: Output::Replace(format), over: Output::Over(format) }
    }

    const fn srgb(format: Format) -> Self {
        Self { encodes: true, ..Self::new(format, Content::Display) }
    }

    pub fn format(&self) -> Format {
        self.replace.format()
    }
}

/// The best for a window first.
pub(in crate::vulkan) static FORMATS: [TargetFormat; 12] = [
    TargetFormat::new(Format::B8G8R8A8_UNORM, Content::Display),
    TargetFormat::new(Format::R8G8B8A8_UNORM, Content::Display),
    TargetFormat::new(Format::A8B8G8R8_UNORM_PACK32, Content::Display),
    TargetFormat::new(Format::A2B10G10R10_UNORM_PACK32, Content::Display),
    TargetFormat::new(Format::A2R10G10B10_UNORM_PACK32, Content::Display),
    TargetFormat::srgb(Format::B8G8R8A8_SRGB),
    TargetFormat::srgb(Format::R8G8B8A8_SRGB),
    TargetFormat::srgb(Format::A8B8G8R8_SRGB_PACK32),
    TargetFormat::new(Format::R16G16B16A16_SFLOAT, Content::Hdr),
    TargetFormat::new(Format::R32G32B32A32_SFLOAT, Content::Hdr),
    TargetFormat::new(Format::B10G11R11_UFLOAT_PACK32, Content::Hdr),
    TargetFormat::new(Format::R32_SFLOAT, Content::Depth),
];

/// An image that is prepared as a colour attachment.
pub(in crate::vulkan) struct Destination {
    pub view: vk::ImageView,
    pub format: &'static TargetFormat,
    pub size: [u32; 2],
    pub blend: bool,
}

/// The targets must hold the content of the destination's format.
pub(in crate::vulkan) fn record(
    commands: &Commands,
    pipelines: &Pipelines,
    targets: &Targets,
    Destination { view, format, size, blend }: Destination,
) -> Result<()> {
    let layouts = &pipelines.layouts;
    let image = targets.holding(format.content).expect("the caller made it");
    commands.prepare([(image, Use::SAMPLE)]);
    let source = Write::sampled(c::FILTER_SOURCE_BINDING, [(*image.view, *targets.exact)]);
    let set = layouts.write(commands.sets.allocate(layouts, c::FILTER_SET)?, &[source])?;
    layouts.bind(commands.raw, vk::PipelineBindPoint::GRAPHICS, set);
    let extent = UVec2::from(targets.size).as_vec2() / UVec2::from(image.shape.size).as_vec2();
    layouts.push(commands.raw, &FilterPush { extent, ..FilterPush::default() });

    let (output, load) = if blend { (&format.over, Load::LOAD) } else { (&format.replace, Load::DONT_CARE) };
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
        constants: Constants {
            straight_alpha: format.content == Content::Display,
            target_encodes_srgb: format.encodes,
            ..Constants::default()
        },
    };
    let whole = area(UVec2::ZERO, size.into());
    commands.render((whole, 1), &[(view, load)], (vk::ImageView::null(), Load::DONT_CARE), || {
        pipelines.bind(commands, pipeline)?;
        commands.set_view(whole, &[whole]);
        commands.set_faces(vk::CullModeFlags::NONE, false);
        // SAFETY: recording, in a render pass.
        unsafe { commands.device().cmd_draw(commands.raw, 3, 1, 0, 0) };
        Ok(())
    })
}
