//! The host's images, and the semaphores that order a frame among the host's own work.

use ash::vk::{self, FormatFeatureFlags as FormatFeatures, ImageLayout};

use crate::error::require;
use crate::vulkan::commands::Commands;
use crate::vulkan::context::Context;
use crate::vulkan::image_state::ImageState;
use crate::vulkan::memory::ImageSpec;
use crate::vulkan::outputs::Content;
use crate::vulkan::passes::present::{self, Destination, TargetFormat};
use crate::vulkan::pipelines::Pipelines;
use crate::vulkan::targets::Targets;
use crate::{Error, Renderer, Result, Scene};

/// An image of the host's, into whose first level and layer a frame is drawn. Its format decides which output it gets.
///
/// | Format | Gets |
/// |---|---|
/// | `R8G8B8A8`, `B8G8R8A8` or `A8B8G8R8`, `UNORM` or `SRGB`; `A2B10G10R10` or `A2R10G10B10`, `UNORM` | the finished
/// picture, stored as sRGB | | `R16G16B16A16_SFLOAT`, `R32G32B32A32_SFLOAT`, `B10G11R11_UFLOAT_PACK32` | [linear
/// light](Renderer::read_hdr) | | `R32_SFLOAT` | [depths](crate::DepthImage) |
///
/// Colours are premultiplied by their alpha in the space in which the format blends: after encoding for `UNORM`, and
/// before it for `SRGB`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct HostImage {
    /// A 2D image of one sample, with optimal tiling and the usage `COLOR_ATTACHMENT`.
    pub image: vk::Image,
    /// Its format.
    pub format: vk::Format,
    /// Its width and height, which must be the [renderer's](Renderer::size).
    pub size: [u32; 2],
    /// Its layout when the frame starts. The default, `UNDEFINED`, is valid unless the frame is blended into it.
    pub initial_layout: ImageLayout,
    /// The layout that the frame leaves it in.
    pub final_layout: ImageLayout,
    /// Whether a [transparent](crate::Settings::transparent) frame is blended over the image, rather than replacing it.
    pub blend: bool,
}

impl HostImage {
    /// Describes an image whose contents the frame replaces.
    pub fn new(image: vk::Image, format: vk::Format, size: [u32; 2], final_layout: ImageLayout) -> Self {
        Self { image, format, size, initial_layout: ImageLayout::UNDEFINED, final_layout, blend: false }
    }

    /// Blends the frame over the image's contents. The image must be in `initial_layout` when the frame starts.
    #[must_use]
    pub fn blended_from(self, initial_layout: ImageLayout) -> Self {
        Self { initial_layout, blend: true, ..self }
    }

    fn target_format(&self) -> Result<&'static TargetFormat> {
        let unknown = || Error::Unsupported(format!("a frame cannot be drawn into an image of {:?}", self.format));
        present::FORMATS.iter().find(|known| known.format() == self.format).ok_or_else(unknown)
    }

    pub(in crate::vulkan) fn content(&self) -> Result<Content> {
        Ok(self.target_format()?.content)
    }

    fn check(&self, context: &Context, size: [u32; 2], keeps_depth: bool) -> Result<()> {
        let Self { format, initial_layout, final_layout, blend, size: [width, height], .. } = *self;
        let is_depth = self.content()? == Content::Depth;
        require!(self.image != vk::Image::null(), "the host's image is a null handle");
        require!(self.size == size, "the host's image is {width}×{height}, and the renderer {}×{}", size[0], size[1]);
        let is_final = ![ImageLayout::UNDEFINED, ImageLayout::PREINITIALIZED].contains(&final_layout);
        require!(is_final, "an image cannot be left in the layout {final_layout:?}");
        require!(!blend || initial_layout != ImageLayout::UNDEFINED, "an UNDEFINED image holds nothing to blend with");
        require!(!blend || !is_depth, "depths cannot be blended");
        require!(keeps_depth || !is_depth, "an image of {format:?} takes depths, which need `Settings::keep_depth`");

        let needs = if blend { FormatFeatures::COLOR_ATTACHMENT_BLEND } else { FormatFeatures::COLOR_ATTACHMENT };
        // SAFETY: the adapter is the instance's.
        let has =
            unsafe { context.instance.raw.get_physical_device_format_properties(context.adapter.physical, format) };
        if has.optimal_tiling_features.contains(needs) {
            return Ok(());
        }
        Err(Error::Unsupported(format!("{} lacks {needs:?} for {format:?}", context.adapter.name)))
    }

    /// Records the copy into this image. The targets must already hold its [content](Self::content).
    pub(in crate::vulkan) fn record(
        &self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        targets: &Targets,
    ) -> Result<()> {
        let spec = ImageSpec::new_2d(self.format, vk::ImageUsageFlags::COLOR_ATTACHMENT, self.size);
        // SAFETY: the caller of `render_into` vouches for the image, and keeps it while the renderer holds the view.
        let view = unsafe { spec.view(&commands.context, self.image, spec.full_range()) }?;
        let destination =
            Destination { view: *view, format: self.target_format()?, size: self.size, blend: self.blend };
        commands.retire(view);
        commands.image_barriers(&[ImageState::any(self.initial_layout).barrier_to(
            ImageState::COLOUR,
            self.image,
            spec.full_range(),
        )]);
        present::record(commands, pipelines, targets, destination)?;
        commands.image_barriers(&[ImageState::COLOUR.barrier_to(
            ImageState::any(self.final_layout),
            self.image,
            spec.full_range(),
        )]);
        Ok(())
    }
}

/// The images that one frame is drawn into, and the semaphores that order it.
///
/// Work on the renderer's own queue needs no semaphore. The images are written after all that was submitted before the
/// frame, and are ready for all that is submitted after it.
#[derive(Debug, Clone, Default)]
pub struct HostFrame {
    pub(in crate::vulkan) images: Vec<HostImage>,
    pub(in crate::vulkan) wait: Vec<(vk::Semaphore, u64)>,
    pub(in crate::vulkan) signal: Vec<(vk::Semaphore, u64)>,
}

impl HostFrame {
    /// Draws the frame into one image.
    pub fn new(image: HostImage) -> Self {
        Self::default().and(image)
    }

    /// Draws the frame into this image as well.
    #[must_use]
    pub fn and(mut self, image: HostImage) -> Self {
        self.images.push(image);
        self
    }

    /// Waits for a semaphore to reach this value before writing any image. A binary semaphore ignores the value.
    #[must_use]
    pub fn wait_for(mut self, semaphore: vk::Semaphore, value: u64) -> Self {
        self.wait.push((semaphore, value));
        self
    }

    /// Signals a semaphore with this value once the images are ready. A binary semaphore ignores the value.
    #[must_use]
    pub fn signal(mut self, semaphore: vk::Semaphore, value: u64) -> Self {
        self.signal.push((semaphore, value));
        self
    }
}

impl Renderer {
    /// Like [`render`](Self::render), but also draws the frame into the host's images, in the same submission.
    ///
    /// If it fails, the images are untouched and no semaphore was waited for or will be signalled.
    ///
    /// # Safety
    /// - The renderer was made by [`with_device`](Self::with_device), and the images and semaphores are that device's.
    /// - Each image is as its [`HostImage`] says, and the queue's family owns it or shares it.
    /// - Each semaphore may be waited for, or signalled with its value, by a submission made now.
    /// - The images and semaphores live until [`finish`](Self::finish) has returned, two more frames have been
    ///   submitted, or the renderer is dropped. Until then the renderer holds a view of each image.
    pub unsafe fn render_into(&mut self, scene: &Scene, frame: &HostFrame) -> Result<()> {
        let keeps_depth = self.settings().keep_depth;
        frame.images.iter().try_for_each(|image| image.check(&self.gpu.context, self.size(), keeps_depth))?;
        self.recovering(|renderer| renderer.draw(scene, frame))
    }
}
