//! Fits lenses to lights. Each is a function of its light and of what must be covered, never of the casters.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::view::Lens;
use crate::contract::as_usize::{CUBE_FACE_COUNT, SHADOW_CASCADE_COUNT};
use crate::plan::eye::{self, Eye};
use crate::scene::facing;
use crate::{Aabb, Camera, Light};

/// Texels kept clear at each edge, for the filter and the receiver's lift.
const BORDER: f32 = 6.0;
/// Texels by which a simplified caster may be off. Under one, because its error is measured at chosen points.
const LOD_TEXELS: f32 = 0.9;
/// The near plane of a light without a range, which gives no hint of the scene's scale.
const NEAREST: f32 = 1e-5;
/// A cascade moves in steps of this share of its width. Coarser steps keep it for longer, and cost resolution.
const CASCADE_STEPS: u32 = 8;
const SELF_STEPS: u32 = 64;
/// The share of a cascade's depth over which it blends into the next.
const BLEND: f32 = 0.15;

/// The view depths of a camera's cascades.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Splits {
    pub start: f32,
    pub ends: Vec4,
    pub blend_starts: Vec4,
}

impl Splits {
    pub(super) fn new(camera: &Camera, eye: &Eye) -> Self {
        let near = camera.shadow_start.map_or(eye.near, |start| start.max(eye.near));
        let last = eye.far.map_or(camera.shadow_distance, |far| far.min(camera.shadow_distance));
        let span = (last - near).max(near.abs() * 1e-3).max(1e-20);
        let first = (camera.first_cascade - near).clamp(span * 1e-3, span * 0.9);
        let end =
            |cascade: usize| near + first * (span / first).powf(cascade as f32 / (SHADOW_CASCADE_COUNT - 1) as f32);
        let ends: [f32; SHADOW_CASCADE_COUNT] = std::array::from_fn(end);
        let start = |cascade: usize| cascade.checked_sub(1).map_or(near, end);
        let mut blend_starts = std::array::from_fn(|cascade| end(cascade) - BLEND * (end(cascade) - start(cascade)));
        // What the far plane cuts off needs no fade.
        if eye.far.is_some_and(|far| far <= camera.shadow_distance) {
            blend_starts[SHADOW_CASCADE_COUNT - 1] = near + span * 0.9999;
        }
        Self { start: near, ends: ends.into(), blend_starts: blend_starts.into() }
    }

    pub(super) fn last(&self) -> f32 {
        self.ends[SHADOW_CASCADE_COUNT - 1]
    }
}

pub(super) fn cascades(sun: &Light, eye: &Eye, splits: &Splits, size: u32) -> [Lens; SHADOW_CASCADE_COUNT] {
    std::array::from_fn(|cascade| {
        let start = cascade.checked_sub(1).map_or(splits.start, |before| splits.blend_starts[before]);
        let (centre, radius) = eye.sphere_between(start, splits.ends[cascade]);
        along_sun(sun, centre, radius, size, CASCADE_STEPS)
    })
}

/// The radius grows in steps, so that texels hold still while a character moves a little.
pub(super) fn around_character(sun: &Light, bounds: &Aabb, size: u32) -> Lens {
    let radius = ((bounds.radius().max(1e-20).log2() * 8.0).ceil() / 8.0).exp2();
    along_sun(sun, bounds.centre(), radius, size, SELF_STEPS)
}

/// A cube around a sphere, snapped to a grid of whole texels in the sun's own axes.
fn along_sun(sun: &Light, centre: Vec3, radius: f32, size: u32, steps: u32) -> Lens {
    let (step, size) = ((size / steps) as f32, size as f32);
    let texel = 2.0 * radius / (size - step - 2.0 * BORDER);
    let (half, rotation) = (texel * size / 2.0, facing(sun.direction.normalize()));
    let (axes, pitch) = (rotation.transpose().as_dmat3(), f64::from(step) * f64::from(texel));
    let snapped = (axes * centre.as_dvec3() / pitch).round() * pitch;
    // What rounding takes from the origin goes into the matrix, so that the grid holds far from the world's origin.
    let origin = (axes.inverse() * snapped).as_vec3();
    let to_light = Mat4::from_translation((axes * origin.as_dvec3() - snapped).as_vec3()) * eye::view(rotation);
    let from_origin = eye::orthographic(Vec2::splat(half), -half, half) * to_light;
    Lens::new(origin, from_origin, texel, texel * LOD_TEXELS)
}

pub(super) fn spot(light: &Light, outer: f32, size: u32) -> Lens {
    from_point(light, light.direction.normalize(), outer.tan(), size)
}

pub(super) fn cube(light: &Light, size: u32) -> [Lens; CUBE_FACE_COUNT] {
    [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(|axis| from_point(light, axis, 1.0, size))
}

fn from_point(light: &Light, axis: Vec3, spread: f32, size: u32) -> Lens {
    let texel = 2.0 * spread / (size as f32 - 2.0 * BORDER);
    let spread = texel * size as f32 / 2.0;
    let near = light.range.map_or(NEAREST, |range| (range * 1e-3).min(0.01));
    let projection = eye::perspective(Vec2::splat(spread), near, light.range);
    // Towards the edges, a step in the world crosses more texels.
    let tolerance = texel * LOD_TEXELS / spread.hypot(1.0);
    Lens { range: light.range, ..Lens::new(light.position, projection * eye::view(facing(axis)), texel, tolerance) }
}
