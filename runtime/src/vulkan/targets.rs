//! The images of the picture's size, which all cameras share.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::commands::{Commands, Use};
use super::context::{Context, Owned};
use super::descriptors::Write;
use super::memory::{Image, ImageShape};
use super::outputs::Content;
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
    /// This and the next three are a single texel until a frame needs them, since a descriptor needs an image.
    pub layers: Image,
    /// For each channel, the share of a transparent background that shows.
    pub matte: Image,
    /// What a user's pass writes.
    pub passed: Image,
    pub pyramid: Pyramid,
    pub picture: Image,
    /// Until the last pass fills its top left with the finished picture, it holds ambient occlusion.
    pub output: Image,
    /// These two have the finished picture's size. The first is filled when it is asked for.
    pub hdr: Option<Image>,
    pub view_depths: Option<Image>,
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
            matte: Image::new(context, ImageShape::flat(PICTURE_FORMAT, Usage::SAMPLED | Usage::TRANSFER_DST, [1, 1]))?,
            passed: Image::new(
                context,
                ImageShape::flat(PICTURE_FORMAT, Usage::STORAGE | Usage::TRANSFER_SRC, [1, 1]),
            )?,
            pyramid: Pyramid::new(context, [1, 1])?,
            picture: image(PICTURE_FORMAT, drawn | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)?,
            output: image(vk::Format::R8G8B8A8_UNORM, Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC)?,
            hdr: None,
            view_depths: None,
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
        let layered = plan.cameras.iter().any(|camera| camera.draws.has_layers);
        let passes = plan.cameras.iter().any(|camera| !camera.passes.is_empty());
        for (image, needed) in
            [(&mut self.layers, layered), (&mut self.matte, plan.settings.transparent), (&mut self.passed, passes)]
        {
            if needed && image.shape.size != size {
                let larger = Image::new(&commands.context, ImageShape { size, ..image.shape })?;
                commands.retire(std::mem::replace(image, larger));
            }
        }
        if !plan.settings.keep_depth {
            commands.retire(self.view_depths.take());
        } else if self.view_depths.is_none() {
            self.view_depths = Some(self.new_output(&commands.context, vk::Format::R32_SFLOAT)?);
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

    /// The image whose top left holds this, if the last frame kept it or it was made since.
    pub fn holding(&self, content: Content) -> Option<&Image> {
        match content {
            Content::Display => Some(&self.output),
            Content::Hdr => self.hdr.as_ref(),
            Content::Depth => self.view_depths.as_ref(),
        }
    }

    /// An image of the finished picture's size, for a pass to write and the host to take.
    pub fn new_output(&self, context: &Arc<Context>, format: vk::Format) -> Result<Image> {
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Image::new(context, ImageShape::flat(format, usage, self.size))
    }

    /// Copies the picture to the matte.
    pub fn keep_matte(&self, commands: &Commands) {
        let [width, height] = self.picture.shape.size;
        copy(commands, &self.picture, &self.matte, vk::Extent2D { width, height }.into());
    }
}

/// Copies an area between two grown targets of the picture's format.
pub(super) fn copy(commands: &Commands, from: &Image, to: &Image, area: vk::Rect2D) {
    commands.prepare([(from, Use::COPY_FROM), (to, Use::COPY_TO)]);
    let (level, corner) = (from.shape.level(0), vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 });
    let region = vk::ImageCopy::default().src_subresource(level).src_offset(corner);
    let region = [region.dst_subresource(level).dst_offset(corner).extent(area.extent.into())];
    let (source, target) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
    // SAFETY: recording; the two have one format and one size, and the area lies within them.
    unsafe { commands.device().cmd_copy_image(commands.raw, *from.raw, source, *to.raw, target, &region) }
}

/// Gives every channel of a float image one value.
pub(super) fn fill(commands: &Commands, image: &Image, value: f32) {
    commands.prepare([(image, Use::COPY_TO)]);
    let (colour, all) = (vk::ClearColorValue { float32: [value; 4] }, [image.shape.all()]);
    // SAFETY: recording.
    unsafe { commands.device().cmd_clear_color_image(commands.raw, *image.raw, Use::COPY_TO.layout, &colour, &all) }
}
