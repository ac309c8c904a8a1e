//! Where a material has holes.

use glam::{IVec2, UVec2, Vec2, Vec3};

use crate::{AlphaMode, Filter, GeometryData, Material, TextureRef, Wrap};

/// A blended surface with less alpha than this changes no 8-bit pixel.
const FAINTEST: f32 = 0.5 / 255.0;

/// Whether a surface shows at the point that has these weights of these vertices.
pub(super) fn shows(material: &Material, data: &GeometryData, vertices: [usize; 3], weights: Vec3) -> bool {
    let least = match material.alpha {
        AlphaMode::Opaque => return true,
        AlphaMode::Mask(cutoff) => cutoff,
        AlphaMode::Blend => FAINTEST,
    };
    // From the first vertex, so that a value which all three share stays exact.
    let mixed = |value: &dyn Fn(usize) -> Vec2| {
        let [a, b, c] = vertices.map(value);
        a + (b - a) * weights.y + (c - a) * weights.z
    };
    let painted = mixed(&|vertex| Vec2::splat(data.colours.get(vertex).map_or(1.0, |colour| colour.w.clamp(0.0, 1.0))));
    let textured = material.base_colour_texture.as_ref().map_or(1.0, |used| {
        alpha_at(used, mixed(&|vertex| data.uvs[used.uv_set as usize].get(vertex).copied().unwrap_or_default()))
    });
    material.base_colour.w * painted.x * textured >= least
}

/// As the sampler magnifies the full image.
fn alpha_at(TextureRef { texture, sampler, transform, .. }: &TextureRef, uv: Vec2) -> f32 {
    let size = UVec2::from(texture.size());
    let texel = |at: IVec2| {
        let [x, y] = [0, 1].map(|axis| wrapped(at[axis].into(), size[axis].into(), sampler.wrap[axis]));
        f32::from(texture.rgba()[(y * size.x as usize + x) * 4 + 3]) / 255.0
    };
    let place = transform.transform_point2(uv) * size.as_vec2();
    if sampler.magnify == Filter::Nearest {
        return texel(place.floor().as_ivec2());
    }
    let corner = (place - 0.5).floor().as_ivec2();
    let share = (place - 0.5).fract_gl();
    let [top, bottom] = [0, 1].map(|y| {
        let [left, right] = [0, 1].map(|x| texel(corner.saturating_add(IVec2::new(x, y))));
        left + (right - left) * share.x
    });
    top + (bottom - top) * share.y
}

fn wrapped(texel: i64, size: i64, wrap: Wrap) -> usize {
    (match wrap {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Mirror => texel.rem_euclid(2 * size).min((-1 - texel).rem_euclid(2 * size)),
        Wrap::Clamp => texel.clamp(0, size - 1),
    }) as usize
}
