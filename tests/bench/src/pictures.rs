//! How far two runs' pictures are apart.

use image::RgbImage;

use crate::method::Result;
use crate::session::Run;

/// A pixel is in shadow if shadows take more than this share of its sRGB brightness.
const DARKENED: f64 = 0.15;

pub fn identical(a: &Run, b: &Run) -> Result<bool> {
    Ok(open(a)? == open(b)?)
}

/// The mean absolute difference of the channels, out of 255.
pub fn mean_difference(a: &Run, b: &Run) -> Result<f64> {
    let (a, b) = (open(a)?, open(b)?);
    Ok(a.iter().zip(b.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b))).sum::<f64>() / a.len() as f64)
}

/// Of the pixels that either renderer shadows, the percentage that both do. Each is given with and without shadows,
/// so that their different shading models cancel.
pub fn shadow_overlap(a: [&Run; 2], b: [&Run; 2]) -> Result<f64> {
    let (a, b) = (shadowed(a)?, shadowed(b)?);
    let count = |both: fn(bool, bool) -> bool| a.iter().zip(&b).filter(|&(&a, &b)| both(a, b)).count() as f64;
    Ok(100.0 * count(|a, b| a && b) / count(|a, b| a || b))
}

fn shadowed([with, without]: [&Run; 2]) -> Result<Vec<bool>> {
    let brightness = |pixel: &image::Rgb<u8>| pixel.0.map(f64::from).iter().sum::<f64>();
    let (with, without) = (open(with)?, open(without)?);
    Ok(with.pixels().zip(without.pixels()).map(|(a, b)| brightness(a) < (1.0 - DARKENED) * brightness(b)).collect())
}

fn open(run: &Run) -> Result<RgbImage> {
    Ok(image::open(&run.picture)?.into_rgb8())
}
