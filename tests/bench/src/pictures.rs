//! Compares the pictures of two runs.

use image::RgbImage;

use crate::method::Result;
use crate::session::Run;

pub fn require_identical(a: &Run, b: &Run) -> Result<()> {
    if open(a)? != open(b)? {
        return Err(format!("{} differs from {}", a.picture.display(), b.picture.display()).into());
    }
    Ok(())
}

/// Returns the mean absolute difference of the channels, out of 255.
pub fn mean_difference(a: &Run, b: &Run) -> Result<f64> {
    let a = open(a)?;
    let b = open(b)?;
    Ok(a.iter().zip(b.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b))).sum::<f64>() / a.len() as f64)
}

fn open(run: &Run) -> Result<RgbImage> {
    Ok(image::open(&run.picture)?.into_rgb8())
}
