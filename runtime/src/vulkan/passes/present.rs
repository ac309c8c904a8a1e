//! Draws an output into a swapchain image or the host's image. It is a draw because not every swapchain takes a blit.

use ash::vk::{self, AttachmentLoadOp as Load, Format};
use glam::UVec2;

use super::area;
use crate::Result;
use crate::contract::FilterPush;
use crate::vulkan::commands::Commands;
use crate::vulkan::generated::view::D2;
use crate::vulkan::generated::{ColourOutputs, Float, Output, layouts, present};
use crate::vulkan::image_state::ImageState;
use crate::vulkan::outputs::Content;
use crate::vulkan::pipelines::{Pipelines, State, shaders};
use crate::vulkan::targets::Targets;

/// A format that an output can be drawn into.
pub(in crate::vulkan) struct TargetFormat {
    pub content: Content,
    /// Whether it encodes what is written as sRGB.
    pub is_srgb: bool,
    format: Format,
}

impl TargetFormat {
    const fn new(format: Format, content: Content) -> Self {
        Self { content, is_srgb: false, format }
    }

    const fn srgb(format: Format) -> Self {
        Self { is_srgb: true, ..Self::new(format, Content::Display) }
    }

    pub fn format(&self) -> Format {
        self.format
    }
}

/// The supported formats, in order of preference for a window.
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
    let image = targets.output_image(format.content).expect("the caller made it");
    commands.prepare([(image, ImageState::SAMPLE)]);
    // Every content, and every one of the formats above, holds floats.
    let source = image.whole_as::<D2, Float>().sampled(*targets.nearest_sampler, ImageState::SAMPLE.layout);
    let colour = Output::<Float, 4>::from_raw(format.format, view);
    let sets = (commands.sets.create(&present::Set3 { source })?,);
    let extent = UVec2::from(targets.size).as_vec2() / UVec2::from(image.spec.size).as_vec2();
    let push = FilterPush { extent, ..FilterPush::default() };
    pipelines.layouts.get::<layouts::Present>()?.bind_all(commands, vk::PipelineBindPoint::GRAPHICS, sets, &push);

    let straight_alpha = format.content == Content::Display;
    let shaders = shaders!(present { straight_alpha, target_encodes_srgb: format.is_srgb } -> { colour });
    let load = if blend { Load::LOAD } else { Load::DONT_CARE };
    let whole = area(UVec2::ZERO, size.into());
    commands.render(whole, 1, &present::Outputs { colour }.attachments().map(|it| (it, load)), None, || {
        pipelines.bind(commands, &shaders, State { alpha_blend: blend, depth_write: false, ..State::OPAQUE })?;
        commands.set_viewports(whole, &[whole]);
        commands.set_culling(vk::CullModeFlags::NONE, false);
        // SAFETY: recording, in a render pass.
        unsafe { commands.device().cmd_draw(commands.raw, 3, 1, 0, 0) };
        Ok(())
    })
}
