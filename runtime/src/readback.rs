//! Pictures on their way from the GPU.

use half::f16;
use image::{ImageBuffer, Luma, Pixel, Rgba32FImage, RgbaImage};

use crate::vulkan::{Content, Download};
use crate::{Renderer, Result};

/// For each pixel, how far its surface is ahead of its camera, along the camera's axis and in the scene's units. It is
/// infinite where there is none.
pub type DepthImage = ImageBuffer<Luma<f32>, Vec<f32>>;

/// A copy of one frame that the GPU makes while the program goes on. Later frames do not change it.
///
/// ```
/// # use shaderpact_runtime::*;
/// let mut model = Builtin::CasterMotion.model()?;
/// let mut renderer = Renderer::new(Options { size: [64, 36], validate: true, ..Default::default() })?;
/// renderer.render(model.scene())?;
/// let first = renderer.request_pixels()?;
/// model.set_time(1.0)?;
/// renderer.render(model.scene())?;
/// assert_ne!(first.wait()?, renderer.read_pixels()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "dropping it waits for the copy, and throws that away"]
pub struct Readback<I> {
    download: Download,
    decode: fn([u32; 2], &[u8]) -> I,
}

impl<I> Readback<I> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self) -> bool {
        self.download.is_ready()
    }

    /// Waits for its own frame, and for no later one.
    pub fn wait(mut self) -> Result<I> {
        let size = self.download.size;
        Ok((self.decode)(size, self.download.wait()?))
    }
}

impl Renderer {
    /// Waits for the last frame, and returns it in sRGB. Its alpha is straight, as in a PNG file.
    pub fn read_pixels(&mut self) -> Result<RgbaImage> {
        self.finish()?;
        self.request_pixels()?.wait()
    }

    /// Waits for the last frame, and returns its linear, exposed light before tone mapping, to the precision of 16-bit
    /// floats. Its alpha is premultiplied, as in an OpenEXR file.
    pub fn read_hdr(&mut self) -> Result<Rgba32FImage> {
        self.finish()?;
        self.request_hdr()?.wait()
    }

    /// Waits for the last frame, and returns its depths. It must have been drawn with
    /// [`Settings::keep_depth`](crate::Settings::keep_depth).
    pub fn read_depth(&mut self) -> Result<DepthImage> {
        self.finish()?;
        self.request_depth()?.wait()
    }

    /// [`read_pixels`](Self::read_pixels) without waiting.
    pub fn request_pixels(&mut self) -> Result<Readback<RgbaImage>> {
        let download = self.download(Content::Display)?;
        Ok(Readback { download, decode: |size, bytes| image_of(size, bytes.to_vec()) })
    }

    /// [`read_hdr`](Self::read_hdr) without waiting.
    pub fn request_hdr(&mut self) -> Result<Readback<Rgba32FImage>> {
        let decode = |size, bytes: &[u8]| {
            let halves: Vec<f16> = bytemuck::pod_collect_to_vec(bytes);
            image_of(size, halves.into_iter().map(f32::from).collect())
        };
        Ok(Readback { download: self.download(Content::Hdr)?, decode })
    }

    /// [`read_depth`](Self::read_depth) without waiting.
    pub fn request_depth(&mut self) -> Result<Readback<DepthImage>> {
        let download = self.download(Content::Depth)?;
        Ok(Readback { download, decode: |size, bytes| image_of(size, bytemuck::pod_collect_to_vec(bytes)) })
    }

    fn download(&mut self, content: Content) -> Result<Download> {
        self.gpu.check_holds(content)?;
        self.recovering(|renderer| renderer.gpu.download(content))
    }
}

fn image_of<P: Pixel>([width, height]: [u32; 2], channels: Vec<P::Subpixel>) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_raw(width, height, channels).expect("a download holds every pixel")
}
