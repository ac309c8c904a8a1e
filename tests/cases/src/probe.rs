//! Checks rendered pictures by relations that hold under any tone mapping.
//!
//! A patch is `FILE` (the whole picture), `FILE@X,Y` (the 5 × 5 pixels around that one) or `FILE@X,Y,WIDTH,HEIGHT`.
//! Levels are 8-bit sRGB, and a patch's brightness is the mean of its channels.

use std::path::Path;

use image::{Rgb, RgbImage, imageops};
use libtest_mimic::Failed;
use serde::Deserialize;

use crate::step::require;

/// By how many levels the channels of a hue must exceed the others.
const HUE_LEAD: i32 = 30;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    probe: Relation,
    of: Vec<String>,
    levels: Option<f64>,
    pixels: Option<f64>,
    hue: Option<Hue>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Relation {
    /// At most `pixels` pixels differ by more than `levels`.
    Alike,
    /// At least `pixels` pixels differ by more than `levels`.
    Unlike,
    /// At least `pixels` pixels have the `hue`.
    Shows,
    /// At most `pixels` pixels have the `hue`.
    Lacks,
    /// The first is brighter than the second by at least `levels`.
    Brighter,
    /// The brightness of the second lies between the others', give or take `levels`.
    Between,
    /// The brightness of the first is nearer to the second's than to the third's.
    Nearer,
    /// A dark stripe crosses every row, and its middle stays within `pixels` of one straight line.
    Straight,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Hue {
    Red,
    Green,
    Blue,
    Yellow,
    Magenta,
}

impl Hue {
    fn is_of(self, pixel: Rgb<u8>) -> bool {
        let [red, green, blue] = pixel.0.map(i32::from);
        let lead = match self {
            Self::Red => red - green.max(blue),
            Self::Green => green - red.max(blue),
            Self::Blue => blue - red.max(green),
            Self::Yellow => red.min(green) - blue,
            Self::Magenta => red.min(blue) - green,
        };
        lead >= HUE_LEAD
    }
}

impl Probe {
    pub fn check(&self, folder: &Path) -> Result<(), Failed> {
        let patches = self.of.iter().map(|name| patch(folder, name)).collect::<Result<Vec<_>, _>>()?;
        let levels = |default| self.levels.unwrap_or(default);
        let pixels = |default| self.pixels.unwrap_or(default);
        let with_hue = |patch: &RgbImage| {
            let hue = self.hue.ok_or("it needs a `hue`")?;
            Ok::<_, Failed>(patch.pixels().filter(|pixel| hue.is_of(**pixel)).count() as f64)
        };
        // How far the relation is from failing.
        let margin = match (self.probe, &patches[..]) {
            (Relation::Alike, [a, b]) => pixels(0.0) - differing(a, b, levels(12.0))?,
            (Relation::Unlike, [a, b]) => differing(a, b, levels(12.0))? - pixels(100.0),
            (Relation::Shows, [a]) => with_hue(a)? - pixels(20.0),
            (Relation::Lacks, [a]) => pixels(0.0) - with_hue(a)?,
            (Relation::Brighter, [a, b]) => brightness(a) - brightness(b) - levels(15.0),
            (Relation::Between, [a, b, c]) => {
                let [a, b, c] = [a, b, c].map(brightness);
                (b - a.min(c)).min(a.max(c) - b) + levels(0.0)
            }
            (Relation::Nearer, [a, b, c]) => {
                let [a, b, c] = [a, b, c].map(brightness);
                ((a - c).abs() - (a - b).abs()).next_down()
            }
            (Relation::Straight, [a]) => pixels(1.0) - distance_from_line(&stripe_middles(a)?),
            _ => return Err(format!("{self:?} has the wrong number of patches").into()),
        };
        require(margin >= 0.0, format!("{self:?} fails by {:.2}", -margin))
    }
}

fn patch(folder: &Path, name: &str) -> Result<RgbImage, Failed> {
    let (file, place) = name.split_once('@').unwrap_or((name, ""));
    let picture = image::open(folder.join(file))?.into_rgb8();
    let [x, y, width, height] = match place.split_terminator(',').map(str::parse).collect::<Result<Vec<u32>, _>>()?[..]
    {
        [] => return Ok(picture),
        [x, y] if x.min(y) >= 2 => [x - 2, y - 2, 5, 5],
        [x, y, width, height] => [x, y, width, height],
        _ => return Err(format!("{name} is no patch").into()),
    };
    require(x + width <= picture.width() && y + height <= picture.height(), format!("{name} is not in its picture"))?;
    Ok(imageops::crop_imm(&picture, x, y, width, height).to_image())
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    values.sum::<f64>() / count as f64
}

fn level(pixel: &Rgb<u8>) -> f64 {
    mean(pixel.0.into_iter().map(f64::from))
}

fn brightness(patch: &RgbImage) -> f64 {
    mean(patch.pixels().map(level))
}

fn differing(a: &RgbImage, b: &RgbImage, levels: f64) -> Result<f64, Failed> {
    require(a.dimensions() == b.dimensions(), "the patches differ in size".to_owned())?;
    let differ = |(a, b): &(&Rgb<u8>, &Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| f64::from(a.abs_diff(b)) > levels);
    Ok(a.pixels().zip(b.pixels()).filter(differ).count() as f64)
}

/// For each row, the centre of what is well below the row's median level.
fn stripe_middles(patch: &RgbImage) -> Result<Vec<f64>, Failed> {
    let middle = |(number, row): (usize, Vec<f64>)| {
        let mut sorted = row.clone();
        sorted.sort_by(f64::total_cmp);
        let median = sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2]);
        let depth = median - sorted[0];
        require(depth >= 10.0, format!("row {number} has no dark stripe"))?;
        let weights = row.iter().map(|level| (median - level - depth / 4.0).max(0.0));
        Ok(weights.clone().zip(0..).map(|(weight, x)| weight * f64::from(x)).sum::<f64>() / weights.sum::<f64>())
    };
    patch.rows().map(|row| row.map(level).collect()).enumerate().map(middle).collect()
}

/// The greatest distance of evenly spaced values from their line of least squares.
fn distance_from_line(values: &[f64]) -> f64 {
    let middle = (values.len() - 1) as f64 / 2.0;
    let average = mean(values.iter().copied());
    let points = || values.iter().enumerate().map(|(x, y)| (x as f64 - middle, y - average));
    let slope = points().map(|(x, y)| x * y).sum::<f64>() / points().map(|(x, _)| x * x).sum::<f64>();
    points().map(|(x, y)| (y - slope * x).abs()).fold(0.0, f64::max)
}
