//! The images of the picture's size, which all cameras share.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::commands::{Commands, Use};
use super::context::{Context, Owned};
use super::descriptors::Write;
use super::memory::{Buffer, Image, ImageShape};
use crate::Result;
use crate::contract as c;

pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub(super) const GBUFFER_FORMAT: vk::Format = vk::Format::R32G32_UINT;
pub(super) const PICTURE_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

pub(super) struct Targets {
    pub depth: Image,
    pub shape: Image,
    pub texels: Image,
    pub picture: Image,
    /// Until the last pass fills it, it holds ambient occlusion.
    pub output: Image,
    /// Reads one texel.
    pub exact: Owned<vk::Sampler>,
}

impl Targets {
    pub fn new(context: &Arc<Context>, size: [u32; 2]) -> Result<Self> {
        let image = |format, usage| Image::new(context, ImageShape::flat(format, usage, size));
        Ok(Self {
            depth: image(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?,
            shape: image(GBUFFER_FORMAT, Usage::COLOR_ATTACHMENT | Usage::SAMPLED)?,
            texels: image(GBUFFER_FORMAT, Usage::COLOR_ATTACHMENT | Usage::SAMPLED)?,
            picture: image(PICTURE_FORMAT, Usage::STORAGE | Usage::COLOR_ATTACHMENT | Usage::TRANSFER_DST)?,
            output: image(vk::Format::R8G8B8A8_UNORM, Usage::STORAGE | Usage::TRANSFER_SRC)?,
            // SAFETY: plain creation.
            exact: context.own(unsafe { context.device.create_sampler(&Default::default(), None) })?,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.output.shape.size
    }

    pub fn writes(&self) -> [Write; 5] {
        let sampled = |binding, image: &Image| Write::sampled(binding, [(*image.view, *self.exact)]);
        [
            sampled(c::DEPTH_BINDING, &self.depth),
            sampled(c::GBUFFER_SHAPE_BINDING, &self.shape),
            sampled(c::GBUFFER_TEXELS_BINDING, &self.texels),
            Write::storage(c::PICTURE_BINDING, &self.picture),
            Write::storage(c::OUTPUT_BINDING, &self.output),
        ]
    }

    /// Black, for where no camera will draw a background.
    pub fn clear_picture(&self, commands: &Commands) {
        let (picture, black) = (&self.picture, vk::ClearColorValue::default());
        commands.prepare([(picture, Use::COPY_TO)]);
        let (layout, all) = (Use::COPY_TO.layout, [picture.shape.all()]);
        // SAFETY: recording.
        unsafe { commands.device().cmd_clear_color_image(commands.raw, *picture.raw, layout, &black, &all) }
    }

    /// The output's pixels, once everything submitted so far has run.
    pub fn read_output(&self, commands: &mut Commands) -> Result<Vec<u8>> {
        let (output, [width, height]) = (&self.output, self.size());
        let bytes = width as usize * height as usize * 4;
        let mut buffer = Buffer::new(&commands.context, bytes as u64, MemoryLocation::GpuToCpu)?;
        commands.begin()?;
        commands.prepare([(output, Use::COPY_FROM)]);
        let region = vk::BufferImageCopy::default().image_subresource(output.shape.level(0));
        let (region, layout) = ([region.image_extent(output.shape.extent(0))], Use::COPY_FROM.layout);
        // SAFETY: recording; the buffer holds the whole image, and lives until the wait below.
        unsafe { commands.device().cmd_copy_image_to_buffer(commands.raw, *output.raw, layout, *buffer.raw, &region) };
        commands.full_barrier();
        commands.submit(&[], &[])?;
        commands.wait()?;
        Ok(buffer.bytes()[..bytes].to_vec())
    }
}
