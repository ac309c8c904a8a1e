//! The images of the picture's size, which all cameras share.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::commands::{Commands, DepthAttachment, Use};
use super::context::{Context, Owned};
use super::generated::view::D2;
use super::generated::{Format, ImageView, Sampler, format};
use super::images::{Typed, sampler, smooth_sampler};
use super::memory::{Image, ImageShape};
use super::outputs::Content;
use crate::Result;
use crate::plan::FramePlan;

pub(super) type Depths = format::D32_SFLOAT;
/// Linear light.
pub(super) type Light = format::R16G16B16A16_SFLOAT;

/// The images have a texel for each sample, so with supersampling they are larger than the finished picture.
///
/// Their formats are in their types, so that one which a shader cannot use does not compile.
pub(super) struct Targets {
    pub depth: Typed<Depths>,
    pub shape: Typed<format::R32G32_UINT>,
    pub texels: Typed<format::R32G32_UINT>,
    /// This and the next three are a single texel until a frame needs them, since a descriptor needs an image.
    pub layers: Typed<format::R32G32B32A32_UINT>,
    /// For each channel, the share of a transparent background that shows.
    pub matte: Typed<Light>,
    /// What a user's pass writes.
    pub passed: Typed<Light>,
    pub pyramid: Pyramid,
    pub picture: Typed<Light>,
    /// Until the last pass fills its top left with the finished picture, it holds ambient occlusion.
    pub output: Typed<format::R8G8B8A8_UNORM>,
    /// These three have the finished picture's size. The first is filled when it is asked for.
    pub hdr: Option<Typed<Light>>,
    pub view_depths: Option<Typed<format::R32_SFLOAT>>,
    pub mesh_numbers: Option<Typed<format::R32_UINT>>,
    /// Of the finished picture.
    pub size: [u32; 2],
    pub supersampling: u32,
    /// Reads one texel.
    pub exact: Owned<Sampler>,
    pub smooth: Owned<Sampler>,
}

pub(super) struct Pyramid {
    /// A view of each level alone.
    pub levels: Vec<Owned<ImageView<D2, Light>>>,
    pub image: Typed<Light>,
}

impl Pyramid {
    fn new(context: &Arc<Context>, size: [u32; 2]) -> Result<Self> {
        let shape = ImageShape::flat(Light::RAW, Usage::STORAGE | Usage::SAMPLED, size).with_mipmaps();
        let image = Typed::new(context, shape)?;
        let levels = (0..shape.levels).map(|level| image.part(context, level, 0)).collect::<Result<_>>()?;
        Ok(Self { levels, image })
    }
}

impl Targets {
    pub fn new(context: &Arc<Context>, size: [u32; 2], supersampling: u32) -> Result<Self> {
        let samples = size.map(|side| side.saturating_mul(supersampling));
        let drawn = Usage::COLOR_ATTACHMENT | Usage::SAMPLED;
        Ok(Self {
            depth: Typed::flat(context, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, samples)?,
            shape: Typed::flat(context, drawn, samples)?,
            texels: Typed::flat(context, drawn, samples)?,
            layers: Typed::flat(context, drawn, [1, 1])?,
            matte: Typed::flat(context, Usage::SAMPLED | Usage::TRANSFER_DST, [1, 1])?,
            passed: Typed::flat(context, Usage::STORAGE | Usage::TRANSFER_SRC, [1, 1])?,
            pyramid: Pyramid::new(context, [1, 1])?,
            picture: Typed::flat(context, drawn | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST, samples)?,
            output: Typed::flat(context, Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC, samples)?,
            hdr: None,
            view_depths: None,
            mesh_numbers: None,
            size,
            supersampling,
            exact: sampler(context, Default::default())?,
            smooth: smooth_sampler(context, vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
        })
    }

    /// Brings the images that a frame is the first to need to their full size.
    pub fn grow(&mut self, commands: &mut Commands, plan: &FramePlan) -> Result<()> {
        let size = self.picture.shape.size;
        let layered = plan.cameras.iter().any(|camera| camera.draws.has_layers);
        let passes = plan.cameras.iter().any(|camera| !camera.passes.is_empty());
        if layered {
            self.layers.resize(commands, size)?;
        }
        if plan.settings.transparent {
            self.matte.resize(commands, size)?;
        }
        if passes {
            self.passed.resize(commands, size)?;
        }
        keep_output(commands, &mut self.view_depths, plan.settings.keep_depth, self.size)?;
        keep_output(commands, &mut self.mesh_numbers, plan.settings.keep_meshes, self.size)?;
        let blurs = plan.settings.bloom || plan.cameras.iter().any(|camera| camera.draws.refracts);
        if self.pyramid.image.shape.size != size && blurs {
            let larger = Pyramid::new(&commands.context, size)?;
            commands.retire(std::mem::replace(&mut self.pyramid, larger));
        }
        Ok(())
    }

    pub fn depth_attachment(&self, load: vk::AttachmentLoadOp) -> Option<DepthAttachment> {
        Some(DepthAttachment { view: *self.depth.view, format: self.depth.shape.format, load })
    }

    /// The image whose top left holds this, if the last frame kept it or it was made since.
    pub fn holding(&self, content: Content) -> Option<&Image> {
        match content {
            Content::Display => Some(&self.output),
            Content::Hdr => self.hdr.as_deref(),
            Content::Depth => self.view_depths.as_deref(),
            Content::Meshes => self.mesh_numbers.as_deref(),
        }
    }

    /// Copies the picture to the matte.
    pub fn keep_matte(&self, commands: &Commands) {
        let [width, height] = self.picture.shape.size;
        copy(commands, &self.picture, &self.matte, vk::Extent2D { width, height }.into());
    }
}

/// Makes or frees an image of the finished picture's size, for a pass to write and the host to take.
pub(super) fn keep_output<F: Format + Send + 'static>(
    commands: &mut Commands,
    image: &mut Option<Typed<F>>,
    wanted: bool,
    size: [u32; 2],
) -> Result<()> {
    if !wanted {
        commands.retire(image.take());
    } else if image.is_none() {
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        *image = Some(Typed::flat(&commands.context, usage, size)?);
    }
    Ok(())
}

/// Copies an area between two grown targets of the picture's format.
pub(super) fn copy(commands: &Commands, from: &Image, to: &Image, area: vk::Rect2D) {
    commands.prepare([(from, Use::COPY_FROM), (to, Use::COPY_TO)]);
    let level = from.shape.level(0);
    let corner = vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 };
    let region = vk::ImageCopy::default().src_subresource(level).src_offset(corner);
    let region = [region.dst_subresource(level).dst_offset(corner).extent(area.extent.into())];
    let source = Use::COPY_FROM.layout;
    let target = Use::COPY_TO.layout;
    // SAFETY: recording; the two have one format and one size, and the area lies within them.
    unsafe { commands.device().cmd_copy_image(commands.raw, *from.raw, source, *to.raw, target, &region) }
}

/// Gives every channel of an image the bits of one float.
pub(super) fn fill(commands: &Commands, image: &Image, value: f32) {
    commands.prepare([(image, Use::COPY_TO)]);
    let colour = vk::ClearColorValue { float32: [value; 4] };
    let all = [image.shape.all()];
    // SAFETY: recording.
    unsafe { commands.device().cmd_clear_color_image(commands.raw, *image.raw, Use::COPY_TO.layout, &colour, &all) }
}
