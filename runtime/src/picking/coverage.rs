//! The alpha test of picking: whether a material has a hole at a point.

use glam::{IVec2, UVec2, Vec2, Vec3};

use crate::{AlphaMode, Filter, GeometryData, Material, TextureRef, Wrap};

/// A blended surface with less alpha than this changes no 8-bit pixel.
const MIN_BLEND_ALPHA: f32 = 0.5 / 255.0;

/// Whether a surface is visible at the point with these barycentric weights of these vertices.
pub(super) fn is_covered(material: &Material, data: &GeometryData, vertices: [usize; 3], weights: Vec3) -> bool {
    let cutoff = match material.alpha {
        AlphaMode::Opaque => return true,
        AlphaMode::Mask(cutoff) => cutoff,
        AlphaMode::Blend => MIN_BLEND_ALPHA,
    };
    // Interpolating from the first vertex keeps a value exact if all three share it.
    let interpolate = |value: &dyn Fn(usize) -> Vec2| {
        let [a, b, c] = vertices.map(value);
        a + (b - a) * weights.y + (c - a) * weights.z
    };
    let vertex_alpha =
        interpolate(&|vertex| Vec2::splat(data.colours.get(vertex).map_or(1.0, |colour| colour.w.clamp(0.0, 1.0))));
    let texture_alpha = material.base_colour_texture.as_ref().map_or(1.0, |used| {
        alpha_at(used, interpolate(&|vertex| data.uvs[used.uv_set as usize].get(vertex).copied().unwrap_or_default()))
    });
    material.base_colour.w * vertex_alpha.x * texture_alpha >= cutoff
}

/// Samples the alpha of the full image, with the sampler's magnification filter.
fn alpha_at(TextureRef { texture, sampler, transform, .. }: &TextureRef, uv: Vec2) -> f32 {
    let size = UVec2::from(texture.size());
    let texel = |at: IVec2| {
        let [x, y] = [0, 1].map(|axis| wrapped(at[axis].into(), size[axis].into(), sampler.wrap[axis]));
        f32::from(texture.rgba()[(y * size.x as usize + x) * 4 + 3]) / 255.0
    };
    let position = transform.transform_point2(uv) * size.as_vec2();
    if sampler.magnify == Filter::Nearest {
        return texel(position.floor().as_ivec2());
    }
    let corner = (position - 0.5).floor().as_ivec2();
    let fraction = (position - 0.5).fract_gl();
    let [top, bottom] = [0, 1].map(|y| {
        let [left, right] = [0, 1].map(|x| texel(corner.saturating_add(IVec2::new(x, y))));
        left + (right - left) * fraction.x
    });
    top + (bottom - top) * fraction.y
}

fn wrapped(texel: i64, size: i64, wrap: Wrap) -> usize {
    (match wrap {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Mirror => texel.rem_euclid(2 * size).min((-1 - texel).rem_euclid(2 * size)),
        Wrap::Clamp => texel.clamp(0, size - 1),
    }) as usize
}
