//! Generates mipmap levels with a box filter that weighs every texel equally, at any size.

use glam::Vec4;
use rayon::prelude::*;

/// The size of the next level.
pub(crate) fn halved(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| (side / 2).max(1))
}

/// Returns the next level. Each texel is the mean over the area that it covers, in the space that `decode` gives.
pub(crate) fn halve<T: Copy + Send + Sync>(
    size: [u32; 2],
    texels: &[T],
    decode: impl Fn(T) -> Vec4 + Sync,
    encode: impl Fn(Vec4) -> T + Sync,
) -> Vec<T> {
    let [columns, rows] = size.map(footprints);
    let width = size[0] as usize;
    let row = |above: &Vec<(usize, f32)>| {
        let mut mixed = vec![Vec4::ZERO; width];
        for &(y, weight) in above {
            mixed.iter_mut().zip(&texels[y * width..]).for_each(|(sum, &texel)| *sum += decode(texel) * weight);
        }
        columns.iter().map(|above| encode(above.iter().map(|&(x, weight)| mixed[x] * weight).sum())).collect::<Vec<_>>()
    };
    rows.par_iter().flat_map_iter(row).collect()
}

/// For each texel along one side of the next level, returns the texels that it covers and their weights.
fn footprints(side: u32) -> Vec<Vec<(usize, f32)>> {
    let half = side as usize / 2;
    let share = |part: usize| part as f32 / side as f32;
    let footprint = |at: usize| match side {
        1 => vec![(0, 1.0)],
        _ if side.is_multiple_of(2) => vec![(2 * at, 0.5), (2 * at + 1, 0.5)],
        _ => vec![(2 * at, share(half - at)), (2 * at + 1, share(half)), (2 * at + 2, share(at + 1))],
    };
    (0..half.max(1)).map(footprint).collect()
}

/// Returns the levels below an 8-bit image, down to the first whose sides are powers of two. A GPU's blit halves such a
/// level exactly, but skips texels of an odd side.
pub(crate) fn uneven_levels(mut size: [u32; 2], rgba: &[u8], srgb: bool) -> Vec<Vec<u8>> {
    let to_linear = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let to_srgb = |value: f32| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    let plain: [f32; 256] = std::array::from_fn(|step| step as f32 / 255.0);
    let colour = if srgb { plain.map(to_linear) } else { plain };
    let decode = |texel: [u8; 4]| {
        let [r, g, b, a] = texel.map(usize::from);
        Vec4::new(colour[r], colour[g], colour[b], plain[a])
    };
    let encode = |mean: Vec4| {
        let stored = if srgb { mean.truncate().map(to_srgb).extend(mean.w) } else { mean };
        (stored * 255.0 + 0.5).as_u8vec4().to_array()
    };

    let mut levels: Vec<Vec<u8>> = Vec::new();
    while !size.iter().all(|side| side.is_power_of_two()) {
        let (above, _) = levels.last().map_or(rgba, Vec::as_slice).as_chunks();
        levels.push(halve(size, above, decode, encode).into_flattened());
        size = halved(size);
    }
    levels
}
