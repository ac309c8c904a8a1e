//! Panoramas that light a scene.

use std::fmt;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use half::f16;
use image::{ImageDecoder, ImageFormat, ImageReader};

use crate::error::require;
use crate::import::refuse_unless;
use crate::scene::mipmaps::{halve, halved};
use crate::{Error, LoadError, Result};

/// A wider panorama is halved until it fits.
const MAX_SIDE: u32 = 8192;
/// The most pixels that a file may have. It is the size of a 16384×8192 panorama.
const MAX_PIXELS: u64 = 1 << 27;
/// Texels are scaled so that the brightest is stored as this, which leaves most of a 16-bit float's range for dim ones.
const STORED_PEAK: f32 = 32_768.0;

/// An immutable equirectangular panorama in linear light. A clone is cheap and is the same map.
///
/// Its middle lies towards +X, its right half towards +Z, and its top towards +Y, as in Blender and three.js.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let sky_over_ground = [vec![Vec3::splat(2.0); 8], vec![Vec3::ZERO; 8]].concat();
/// let map = EnvironmentMap::new([8, 2], sky_over_ground)?; // or EnvironmentMap::load("studio.hdr")
/// assert!((map.mean_luminance() - 1.0).abs() < 1e-3);
/// Scene::new().set_environment_map(Some(map));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct EnvironmentMap(pub(crate) Arc<Panorama>);

pub(crate) struct Panorama {
    pub size: [u32; 2],
    /// Every mipmap level.
    pub levels: Vec<Vec<[f16; 4]>>,
    /// The factor that turns stored texels back into light.
    pub scale: f32,
    mean_luminance: f32,
}

impl EnvironmentMap {
    /// Creates a panorama from its pixels, top row first. A channel that is negative or not finite counts as zero.
    pub fn new(size @ [width, height]: [u32; 2], pixels: Vec<Vec3>) -> Result<Self> {
        let wanted = u64::from(width) * u64::from(height);
        require!(wanted > 0, "a panorama of {width}×{height} has no pixels");
        require!(
            wanted == pixels.len() as u64,
            "a {width}×{height} panorama takes {wanted} pixels, not {}",
            pixels.len()
        );
        let usable = |pixel: Vec3| Vec3::select(pixel.is_finite_mask(), pixel, Vec3::ZERO).max(Vec3::ZERO);
        let peak = pixels.iter().map(|&pixel| usable(pixel).max_element()).fold(1e-20, f32::max);
        let scale = peak / STORED_PEAK;
        Ok(Self::stored(size, pixels.into_iter().map(|pixel| (usable(pixel) / scale).extend(0.0)), scale))
    }

    /// Reads a Radiance `.hdr` or an OpenEXR file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let map = crate::import::read_whole_file(path).and_then(|bytes| Self::decode(&bytes));
        map.map_err(|error| LoadError::new(Some(path), error))
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        fn invalid(cause: impl ToString) -> Error {
            Error::Invalid(cause.to_string())
        }
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(invalid)?;
        let known = matches!(reader.format(), Some(ImageFormat::Hdr | ImageFormat::OpenExr));
        require!(known, "it is neither a Radiance .hdr nor an OpenEXR image");
        reader.no_limits();
        let decoder = reader.into_decoder().map_err(invalid)?;
        let (width, height) = decoder.dimensions();
        let fits = u64::from(width) * u64::from(height) <= MAX_PIXELS;
        refuse_unless!(fits, TooLarge, "{width}×{height} pixels are more than the limit of {MAX_PIXELS}");
        let image = image::DynamicImage::from_decoder(decoder).map_err(invalid)?.into_rgb32f();
        Self::new([width, height], image.pixels().map(|pixel| pixel.0.into()).collect())
    }

    pub(super) fn stored(mut size: [u32; 2], texels: impl Iterator<Item = Vec4>, scale: f32) -> Self {
        let encode = |texel: Vec4| texel.to_array().map(f16::from_f32);
        let decode = |texel: [f16; 4]| Vec4::from(texel.map(f16::to_f32));
        let mut level: Vec<_> = texels.map(encode).collect();
        while size[0].max(size[1]) > MAX_SIDE {
            level = halve(size, &level, decode, encode);
            size = halved(size);
        }
        let mean_luminance = mean_luminance(size, level.iter().copied().map(decode)) * scale;

        let mut levels = vec![level];
        let mut last_size = size;
        while last_size != [1, 1] {
            levels.push(halve(last_size, &levels[levels.len() - 1], decode, encode));
            last_size = halved(last_size);
        }
        Self(Arc::new(Panorama { size, levels, scale, mean_luminance }))
    }

    /// The mean luminance over all directions.
    pub fn mean_luminance(&self) -> f32 {
        self.0.mean_luminance
    }
}

fn mean_luminance([width, height]: [u32; 2], mut texels: impl Iterator<Item = Vec4>) -> f32 {
    const LUMINANCE: Vec4 = Vec4::new(0.2126, 0.7152, 0.0722, 0.0);
    let altitude = |row: u32| (std::f32::consts::PI * row as f32 / height as f32).cos();
    let band = |row: u32| {
        let sum: f32 = texels.by_ref().take(width as usize).map(|texel| texel.dot(LUMINANCE)).sum();
        sum / width as f32 * (altitude(row) - altitude(row + 1)) / 2.0
    };
    (0..height).map(band).sum()
}

impl PartialEq for EnvironmentMap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for EnvironmentMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EnvironmentMap({}×{})", self.0.size[0], self.0.size[1])
    }
}
