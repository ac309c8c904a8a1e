//! Images, and how a material reads one.

mod basis;
pub(crate) mod mipmaps;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use basis::BasisImage;
pub(crate) use basis::BlockFormat;
use glam::Affine2;

use super::table::next_serial;
use crate::Result;
use crate::error::require;
use crate::non_exhaustive::NonExhaustive;

/// An immutable RGBA image. A clone is cheap and is the same texture; to change the pixels, make a new one.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let holes = Texture::new([2, 1], vec![255, 255, 255, 255, 0, 0, 0, 0])?;
/// let tiled = TextureRef { transform: Affine2::from_scale(Vec2::splat(8.0)), ..holes.into() };
/// Scene::new().add(Material { alpha: AlphaMode::Mask(0.5), base_colour_texture: Some(tiled), ..Default::default() })?;
/// assert!(Texture::new([2, 2], vec![0; 4]).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Texture {
    serial: u64,
    size: [u32; 2],
    pixels: Arc<Pixels>,
}

enum Pixels {
    Rgba(Vec<u8>),
    Basis(BasisImage),
}

impl Texture {
    /// Takes four bytes a pixel, top row first. The material slot decides whether they are sRGB.
    pub fn new(size @ [width, height]: [u32; 2], rgba: Vec<u8>) -> Result<Self> {
        let wanted = u128::from(width) * u128::from(height) * 4;
        require!(wanted > 0, "a texture of {width}×{height} has no pixels");
        require!(wanted == rgba.len() as u128, "a {width}×{height} texture takes {wanted} bytes, not {}", rgba.len());
        Ok(Self { serial: next_serial(), size, pixels: Arc::new(Pixels::Rgba(rgba)) })
    }

    /// Takes a KTX2 file of ETC1S or UASTC data. With all its mipmap levels, it stays compressed on the GPU.
    pub(crate) fn from_basis(file: Vec<u8>) -> Result<Self> {
        let image = BasisImage::new(file)?;
        Ok(Self { serial: next_serial(), size: image.size, pixels: Arc::new(Pixels::Basis(image)) })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels.
    pub fn rgba(&self) -> &[u8] {
        match &*self.pixels {
            Pixels::Rgba(rgba) => rgba,
            Pixels::Basis(image) => image.rgba(),
        }
    }

    /// Returns every mipmap level in a block format, if the texture was loaded in compressed form.
    pub(crate) fn blocks(&self, format: BlockFormat) -> Option<Cow<'_, [Vec<u8>]>> {
        match &*self.pixels {
            Pixels::Rgba(_) => None,
            Pixels::Basis(image) => image.blocks(format),
        }
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Texture {}

impl std::hash::Hash for Texture {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}, {}×{})", self.serial, self.size[0], self.size[1])
    }
}

/// How texels are mixed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Takes the nearest texel.
    Nearest,
    /// Interpolates between the neighbouring texels.
    Linear,
}

/// How coordinates outside 0 to 1 are addressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// Repeats the image.
    Repeat,
    /// Repeats the image, mirrored each time.
    Mirror,
    /// Extends the edge.
    Clamp,
}

/// How a texture is filtered. The default is trilinear, anisotropic and repeating.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The filter when a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter when a texel is smaller than a pixel.
    pub minify: Filter,
    /// The filter between mipmap levels. `None` uses only the full image.
    pub mipmaps: Option<Filter>,
    /// The wrapping across and down.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mipmaps: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// A material's use of a texture.
#[derive(Debug, Clone, PartialEq)]
pub struct TextureRef {
    /// The image.
    pub texture: Texture,
    /// How it is filtered.
    pub sampler: Sampler,
    /// Which of the geometry's two sets of coordinates it uses: 0 or 1.
    pub uv_set: u32,
    /// A transform that is applied to the coordinates.
    pub transform: Affine2,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl From<Texture> for TextureRef {
    fn from(texture: Texture) -> Self {
        Self {
            texture,
            sampler: Sampler::default(),
            uv_set: 0,
            transform: Affine2::IDENTITY,
            _non_exhaustive: NonExhaustive,
        }
    }
}

impl TextureRef {
    pub(super) fn check(&self) -> Result<()> {
        require!(self.uv_set < 2, "a texture uses UV set {}, and only sets 0 and 1 exist", self.uv_set);
        require!(self.transform.is_finite(), "a texture's transform must be finite, and is {}", self.transform);
        Ok(())
    }
}
