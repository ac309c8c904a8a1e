//! Reads a frame's outputs back from the GPU.

use half::f16;
use image::{ImageBuffer, Luma, Pixel, Rgba32FImage, RgbaImage};

use crate::vulkan::{Content, Download};
use crate::{Handle, Mesh, Renderer, Result};

/// For each pixel, how far its surface is ahead of its camera, along the camera's axis and in the scene's units. It is
/// infinite where there is none.
pub type DepthImage = ImageBuffer<Luma<f32>, Vec<f32>>;

/// For each pixel, the opaque or cut-out mesh that was drawn there, after users' shaders displaced and cut it.
///
/// It ignores blended surfaces and glass. [`Scene::pick`](crate::Scene::pick) finds those.
#[derive(Debug, Clone)]
pub struct MeshImage {
    /// Indices into `meshes`, whose first entry is `None`.
    numbers: ImageBuffer<Luma<u32>, Vec<u32>>,
    meshes: Vec<Option<Handle<Mesh>>>,
}

impl MeshImage {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.numbers.dimensions().into()
    }

    /// Returns `None` where there is no such mesh, and outside the picture. The mesh may have been removed since.
    pub fn get(&self, x: u32, y: u32) -> Option<Handle<Mesh>> {
        *self.meshes.get(self.numbers.get_pixel_checked(x, y)?[0] as usize)?
    }
}

/// Turns a download's size and bytes into an image.
type Decoder<I> = Box<dyn FnOnce([u32; 2], &[u8]) -> I + Send>;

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
    decode: Decoder<I>,
}

impl<I> Readback<I> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self) -> bool {
        self.download.is_ready()
    }

    /// Waits for the copy of its own frame, but not for later frames.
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

    /// Waits for the last frame, and returns its meshes. It must have been drawn with
    /// [`Settings::keep_meshes`](crate::Settings::keep_meshes).
    pub fn read_meshes(&mut self) -> Result<MeshImage> {
        self.finish()?;
        self.request_meshes()?.wait()
    }

    /// [`read_pixels`](Self::read_pixels) without waiting.
    pub fn request_pixels(&mut self) -> Result<Readback<RgbaImage>> {
        self.request(Content::Display, |size, bytes| image_of(size, bytes.to_vec()))
    }

    /// [`read_hdr`](Self::read_hdr) without waiting.
    pub fn request_hdr(&mut self) -> Result<Readback<Rgba32FImage>> {
        self.request(Content::Hdr, |size, bytes| {
            let halves: Vec<f16> = bytemuck::pod_collect_to_vec(bytes);
            image_of(size, halves.into_iter().map(f32::from).collect())
        })
    }

    /// [`read_depth`](Self::read_depth) without waiting.
    pub fn request_depth(&mut self) -> Result<Readback<DepthImage>> {
        self.request(Content::Depth, |size, bytes| image_of(size, bytemuck::pod_collect_to_vec(bytes)))
    }

    /// [`read_meshes`](Self::read_meshes) without waiting.
    pub fn request_meshes(&mut self) -> Result<Readback<MeshImage>> {
        // A later frame may give a slot to another mesh.
        let slots = (0..self.gathered.cull_data.len() as u32).map(|slot| Some(self.gathered.mesh(slot)?.handle));
        let meshes = [None].into_iter().chain(slots).collect();
        self.request(Content::Meshes, |size, bytes| MeshImage {
            numbers: image_of(size, bytemuck::pod_collect_to_vec(bytes)),
            meshes,
        })
    }

    fn request<I>(
        &mut self,
        content: Content,
        decode: impl FnOnce([u32; 2], &[u8]) -> I + Send + 'static,
    ) -> Result<Readback<I>> {
        self.gpu.check_holds(content)?;
        let download = self.recovering(|renderer| renderer.gpu.download(content))?;
        Ok(Readback { download, decode: Box::new(decode) })
    }
}

fn image_of<P: Pixel>([width, height]: [u32; 2], channels: Vec<P::Subpixel>) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_raw(width, height, channels).expect("a download holds every pixel")
}
