//! The images of the picture's size, which all cameras share.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::commands::{Commands, Use};
use super::context::{Context, Owned};
use super::descriptors::Write;
use super::memory::{Buffer, Image, ImageShape};
use super::passes::filter::smooth_sampler;
use crate::Result;
use crate::contract as c;
use crate::plan::FramePlan;

pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub(super) const GBUFFER_FORMAT: vk::Format = vk::Format::R32G32_UINT;
pub(super) const LAYERS_FORMAT: vk::Format = vk::Format::R32G32B32A32_UINT;
pub(super) const PICTURE_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// The images have a texel for each sample, so with supersampling they are larger than the finished picture.
pub(super) struct Targets {
    pub depth: Image,
    pub shape: Image,
    pub texels: Image,
    /// This and the pyramid are a single texel until a frame needs them, since a descriptor needs an image.
    pub layers: Image,
    pub pyramid: Pyramid,
    pub picture: Image,
    /// Until the last pass fills its top left with the finished picture, it holds ambient occlusion.
    pub output: Image,
    /// Of the finished picture.
    pub size: [u32; 2],
    pub supersampling: u32,
    /// Reads one texel.
    pub exact: Owned<vk::Sampler>,
    pub smooth: Owned<vk::Sampler>,
}

pub(super) struct Pyramid {
    /// A view of each level alone.
    pub levels: Vec<Owned<vk::ImageView>>,
    pub image: Image,
}

impl Pyramid {
    fn new(context: &Arc<Context>, size: [u32; 2]) -> Result<Self> {
        let shape = ImageShape::flat(PICTURE_FORMAT, Usage::STORAGE | Usage::SAMPLED, size).with_mipmaps();
        let image = Image::new(context, shape)?;
        let levels = (0..shape.levels).map(|level| image.view_of(context, level, 0)).collect::<Result<_>>()?;
        Ok(Self { levels, image })
    }
}

impl Targets {
    pub fn new(context: &Arc<Context>, size: [u32; 2], supersampling: u32) -> Result<Self> {
        let samples = size.map(|side| side.saturating_mul(supersampling));
        let image = |format, usage| Image::new(context, ImageShape::flat(format, usage, samples));
        let drawn = Usage::COLOR_ATTACHMENT | Usage::SAMPLED;
        Ok(Self {
            depth: image(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?,
            shape: image(GBUFFER_FORMAT, drawn)?,
            texels: image(GBUFFER_FORMAT, drawn)?,
            layers: Image::new(context, ImageShape::flat(LAYERS_FORMAT, drawn, [1, 1]))?,
            pyramid: Pyramid::new(context, [1, 1])?,
            picture: image(PICTURE_FORMAT, drawn | Usage::STORAGE | Usage::TRANSFER_DST)?,
            output: image(vk::Format::R8G8B8A8_UNORM, Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC)?,
            size,
            supersampling,
            // SAFETY: plain creation.
            exact: context.own(unsafe { context.device.create_sampler(&Default::default(), None) })?,
            smooth: smooth_sampler(context, vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
        })
    }

    /// Brings the images that a frame is the first to need to their full size.
    pub fn grow(&mut self, commands: &mut Commands, plan: &FramePlan) -> Result<()> {
        let size = self.picture.shape.size;
        if self.layers.shape.size != size && plan.cameras.iter().any(|camera| !camera.draws.layered.is_empty()) {
            let larger = Image::new(&commands.context, ImageShape { size, ..self.layers.shape })?;
            commands.retire(std::mem::replace(&mut self.layers, larger));
        }
        let blurs = plan.settings.bloom || plan.cameras.iter().any(|camera| camera.draws.refracts);
        if self.pyramid.image.shape.size != size && blurs {
            let larger = Pyramid::new(&commands.context, size)?;
            commands.retire(std::mem::replace(&mut self.pyramid, larger));
        }
        Ok(())
    }

    pub fn writes(&self) -> [Write; 7] {
        let sampled = |binding, image: &Image| Write::sampled(binding, [(*image.view, *self.exact)]);
        [
            sampled(c::DEPTH_BINDING, &self.depth),
            sampled(c::GBUFFER_SHAPE_BINDING, &self.shape),
            sampled(c::GBUFFER_TEXELS_BINDING, &self.texels),
            sampled(c::GBUFFER_LAYERS_BINDING, &self.layers),
            Write::sampled(c::BACKDROP_BINDING, [(*self.pyramid.image.view, *self.smooth)]),
            Write::storage(c::PICTURE_BINDING, *self.picture.view),
            Write::storage(c::OUTPUT_BINDING, *self.output.view),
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
        let (output, [width, height]) = (&self.output, self.size);
        let bytes = width as usize * height as usize * 4;
        let mut buffer = Buffer::new(&commands.context, bytes as u64, MemoryLocation::GpuToCpu)?;
        commands.begin()?;
        commands.prepare([(output, Use::COPY_FROM)]);
        let region = vk::BufferImageCopy::default().image_subresource(output.shape.level(0));
        let (region, layout) = ([region.image_extent(vk::Extent3D { width, height, depth: 1 })], Use::COPY_FROM.layout);
        // SAFETY: recording; the buffer holds the whole image, and lives until the wait below.
        unsafe { commands.device().cmd_copy_image_to_buffer(commands.raw, *output.raw, layout, *buffer.raw, &region) };
        commands.full_barrier();
        commands.submit(&[], &[])?;
        commands.wait()?;
        Ok(buffer.bytes()[..bytes].to_vec())
    }
}
