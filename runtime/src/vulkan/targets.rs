//! The images of the picture's size, which all cameras share.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::commands::{Commands, DepthAttachment};
use super::context::{Context, Owned};
use super::generated::view::D2;
use super::generated::{Format, ImageView, Sampler, format};
use super::image_state::ImageState;
use super::images::{Typed, sampler, smooth_sampler};
use super::memory::{Image, ImageSpec};
use super::outputs::Content;
use crate::Result;
use crate::plan::FramePlan;

pub(super) type DepthFormat = format::D32_SFLOAT;
/// The format of linear light.
pub(super) type HdrFormat = format::R16G16B16A16_SFLOAT;

/// The render targets. They have a texel for each sample, so with supersampling they are larger than the finished
/// picture.
///
/// Their formats are in their types, so binding one that a shader cannot use does not compile.
pub(super) struct Targets {
    pub depth: Typed<DepthFormat>,
    pub shape: Typed<format::R32G32_UINT>,
    pub texels: Typed<format::R32G32_UINT>,
    /// This image and the next three are 1×1 until a frame needs them. They always exist, since a descriptor needs an
    /// image.
    pub layers: Typed<format::R32G32B32A32_UINT>,
    /// For each channel, the fraction of a transparent background that shows through.
    pub matte: Typed<HdrFormat>,
    pub user_pass_output: Typed<HdrFormat>,
    pub pyramid: Pyramid,
    pub picture: Typed<HdrFormat>,
    /// Until the last pass fills its top left with the finished picture, it holds ambient occlusion.
    pub output: Typed<format::R8G8B8A8_UNORM>,
    /// This image and the next two have the finished picture's size. This one is filled only when it is asked for.
    pub hdr: Option<Typed<HdrFormat>>,
    pub view_depths: Option<Typed<format::R32_SFLOAT>>,
    pub mesh_numbers: Option<Typed<format::R32_UINT>>,
    /// The size of the finished picture.
    pub size: [u32; 2],
    pub supersampling: u32,
    pub nearest_sampler: Owned<Sampler>,
    pub linear_sampler: Owned<Sampler>,
}

/// A mipmapped copy of the picture, for bloom and for rough glass.
pub(super) struct Pyramid {
    /// One view for each level.
    pub levels: Vec<Owned<ImageView<D2, HdrFormat>>>,
    pub image: Typed<HdrFormat>,
}

impl Pyramid {
    fn new(context: &Arc<Context>, size: [u32; 2]) -> Result<Self> {
        let spec = ImageSpec::new_2d(HdrFormat::RAW, Usage::STORAGE | Usage::SAMPLED, size).with_mipmaps();
        let image = Typed::new(context, spec)?;
        let levels = (0..spec.levels).map(|level| image.part(context, level, 0)).collect::<Result<_>>()?;
        Ok(Self { levels, image })
    }
}

impl Targets {
    pub fn new(context: &Arc<Context>, size: [u32; 2], supersampling: u32) -> Result<Self> {
        let samples = size.map(|side| side.saturating_mul(supersampling));
        let drawn = Usage::COLOR_ATTACHMENT | Usage::SAMPLED;
        Ok(Self {
            depth: Typed::new_2d(context, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, samples)?,
            shape: Typed::new_2d(context, drawn, samples)?,
            texels: Typed::new_2d(context, drawn, samples)?,
            layers: Typed::new_2d(context, drawn, [1, 1])?,
            matte: Typed::new_2d(context, Usage::SAMPLED | Usage::TRANSFER_DST, [1, 1])?,
            user_pass_output: Typed::new_2d(context, Usage::STORAGE | Usage::TRANSFER_SRC, [1, 1])?,
            pyramid: Pyramid::new(context, [1, 1])?,
            picture: Typed::new_2d(
                context,
                drawn | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
                samples,
            )?,
            output: Typed::new_2d(context, Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC, samples)?,
            hdr: None,
            view_depths: None,
            mesh_numbers: None,
            size,
            supersampling,
            nearest_sampler: sampler(context, Default::default())?,
            linear_sampler: smooth_sampler(context, vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
        })
    }

    /// Enlarges the 1×1 images that this frame needs, and creates or frees the optional outputs.
    pub fn grow(&mut self, commands: &mut Commands, plan: &FramePlan) -> Result<()> {
        let size = self.picture.spec.size;
        let layered = plan.cameras.iter().any(|camera| camera.draws.has_layers);
        let passes = plan.cameras.iter().any(|camera| !camera.passes.is_empty());
        if layered {
            self.layers.resize(commands, size)?;
        }
        if plan.settings.transparent {
            self.matte.resize(commands, size)?;
        }
        if passes {
            self.user_pass_output.resize(commands, size)?;
        }
        keep_output(commands, &mut self.view_depths, plan.settings.keep_depth, self.size)?;
        keep_output(commands, &mut self.mesh_numbers, plan.settings.keep_meshes, self.size)?;
        let blurs = plan.settings.bloom || plan.cameras.iter().any(|camera| camera.draws.refracts);
        if self.pyramid.image.spec.size != size && blurs {
            let larger = Pyramid::new(&commands.context, size)?;
            commands.retire(std::mem::replace(&mut self.pyramid, larger));
        }
        Ok(())
    }

    pub fn depth_attachment(&self, load: vk::AttachmentLoadOp) -> Option<DepthAttachment> {
        Some(DepthAttachment { view: *self.depth.view, format: self.depth.spec.format, load })
    }

    /// Returns the image that has this content at its top left, if the last frame kept it or it was made since.
    pub fn output_image(&self, content: Content) -> Option<&Image> {
        match content {
            Content::Display => Some(&self.output),
            Content::Hdr => self.hdr.as_deref(),
            Content::Depth => self.view_depths.as_deref(),
            Content::Meshes => self.mesh_numbers.as_deref(),
        }
    }

    /// Copies the picture to the matte.
    pub fn keep_matte(&self, commands: &Commands) {
        let [width, height] = self.picture.spec.size;
        copy(commands, &self.picture, &self.matte, vk::Extent2D { width, height }.into());
    }
}

/// Creates an optional output image if it is `wanted`, and frees it if not.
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
        *image = Some(Typed::new_2d(&commands.context, usage, size)?);
    }
    Ok(())
}

/// Copies an area between two targets that have the picture's size and format.
pub(super) fn copy(commands: &Commands, from: &Image, to: &Image, area: vk::Rect2D) {
    commands.prepare([(from, ImageState::COPY_FROM), (to, ImageState::COPY_TO)]);
    let level = from.spec.level(0);
    let corner = vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 };
    let region = vk::ImageCopy::default().src_subresource(level).src_offset(corner);
    let region = [region.dst_subresource(level).dst_offset(corner).extent(area.extent.into())];
    let source = ImageState::COPY_FROM.layout;
    let target = ImageState::COPY_TO.layout;
    // SAFETY: recording; the two have one format and one size, and the area lies within them.
    unsafe { commands.device().cmd_copy_image(commands.raw, *from.raw, source, *to.raw, target, &region) }
}

/// Clears every channel of an image to the bits of one float.
pub(super) fn clear(commands: &Commands, image: &Image, value: f32) {
    commands.prepare([(image, ImageState::COPY_TO)]);
    let colour = vk::ClearColorValue { float32: [value; 4] };
    let all = [image.spec.full_range()];
    // SAFETY: recording.
    unsafe {
        commands.device().cmd_clear_color_image(commands.raw, *image.raw, ImageState::COPY_TO.layout, &colour, &all)
    }
}
