//! Fits shadow projections to lights. Each depends on its light and on what must be covered, and never on the casters.

use glam::{DVec3, I64Vec2, I64Vec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::Family;
use super::grid::Grid;
use super::tile::ShadowProjection;
use crate::contract::as_usize::{CUBE_FACE_COUNT, SHADOW_CASCADE_COUNT};
use crate::plan::camera_view::{self, CameraView};
use crate::scene::facing;
use crate::{Aabb, Camera, Light, LightKind};

/// This many texels at each edge are left for the filter and the lookup's offset.
const BORDER: f32 = 6.0;
/// A simplified caster may be off by this many texels. It is under one, because the error is measured only at some
/// points.
const LOD_TEXELS: f32 = 0.9;
/// The near plane of a light without a range, which gives no hint of the scene's scale.
const UNBOUNDED_NEAR: f32 = 1e-5;
/// A cascade of one tile moves in this many steps across its width. Coarser steps keep it valid for longer, and cost
/// resolution. A cascade of several tiles moves by whole tiles.
const CASCADE_STEPS: u32 = 8;
const SELF_STEPS: u32 = 64;
/// A cascade's tile keeps its range of depths for this many steps along the sun.
const DEPTH_STEPS: i64 = 8;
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
    pub(super) fn new(camera: &Camera, eye: &CameraView) -> Self {
        let near = camera.shadow_start.map_or(eye.near, |start| start.max(eye.near));
        let last = eye.far.map_or(camera.shadow_distance, |far| far.min(camera.shadow_distance));
        let span = (last - near).max(near.abs() * 1e-3).max(1e-20);
        let first = (camera.first_cascade - near).clamp(span * 1e-3, span * 0.9);
        let end =
            |cascade: usize| near + first * (span / first).powf(cascade as f32 / (SHADOW_CASCADE_COUNT - 1) as f32);
        let ends: [f32; SHADOW_CASCADE_COUNT] = std::array::from_fn(end);
        let start = |cascade: usize| cascade.checked_sub(1).map_or(near, end);
        let mut blend_starts = std::array::from_fn(|cascade| end(cascade) - BLEND * (end(cascade) - start(cascade)));
        // Shadows that end at the far plane need not fade out.
        if eye.far.is_some_and(|far| far <= camera.shadow_distance) {
            blend_starts[SHADOW_CASCADE_COUNT - 1] = near + span * 0.9999;
        }
        Self { start: near, ends: ends.into(), blend_starts: blend_starts.into() }
    }

    pub(super) fn last(&self) -> f32 {
        self.ends[SHADOW_CASCADE_COUNT - 1]
    }
}

/// The volume that a request's views must cover, whatever their size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FitVolume {
    /// A slice of the camera's frustum, or a character, lit by the sun. It is sampled between two view depths.
    Sphere {
        sun: Vec3,
        centre: Vec3,
        radius: f32,
        depths: [f32; 2],
    },
    /// `spread` is the tangent of the angle between the axis and the rim.
    Cone {
        position: Vec3,
        range: Option<f32>,
        axis: Vec3,
        spread: f32,
    },
    Cube {
        position: Vec3,
        range: Option<f32>,
    },
}

impl FitVolume {
    pub fn cascade(sun: &Light, eye: &CameraView, splits: &Splits, cascade: usize) -> Self {
        let start = cascade.checked_sub(1).map_or(splits.start, |before| splits.blend_starts[before]);
        let (centre, radius) = eye.sphere_between(start, splits.ends[cascade]);
        Self::Sphere { sun: sun.direction.normalize(), centre, radius, depths: [start, splits.ends[cascade]] }
    }

    /// The radius grows in steps, so that texels hold still while a character moves a little.
    pub fn character(sun: &Light, splits: &Splits, bounds: &Aabb) -> Self {
        let radius = ((bounds.radius().max(1e-20).log2() * 8.0).ceil() / 8.0).exp2();
        let depths = [splits.start, splits.last()];
        Self::Sphere { sun: sun.direction.normalize(), centre: bounds.centre(), radius, depths }
    }

    pub fn local(light: &Light, family: Family) -> Self {
        let Light { position, range, .. } = *light;
        match light.kind {
            LightKind::Spot { outer, .. } if family == Family::Spot => {
                Self::Cone { position, range, axis: light.direction.normalize(), spread: outer.tan() }
            }
            _ => Self::Cube { position, range },
        }
    }

    pub fn view_count(&self) -> usize {
        if matches!(self, Self::Cube { .. }) { CUBE_FACE_COUNT } else { 1 }
    }

    /// Returns its only view, or one face of its cube.
    pub fn view(&self, family: Family, grid: Grid, face: usize) -> ShadowView {
        const AXES: [Vec3; CUBE_FACE_COUNT] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        let local = |projection| ShadowView { projection, grid, texel_grid: None };
        match *self {
            Self::Sphere { sun, centre, radius, .. } => along_sun(sun, centre, radius, family, grid),
            Self::Cone { position, range, axis, spread } => local(from_point(position, range, axis, spread, grid.size)),
            Self::Cube { position, range } => local(from_point(position, range, AXES[face], 1.0, grid.size)),
        }
    }
}

/// A shadow view as a receiver samples it, as if it were one image.
pub(super) struct ShadowView {
    pub projection: ShadowProjection,
    pub grid: Grid,
    /// For a cascade of several tiles, its grid and the position of its centre in that grid, in steps.
    texel_grid: Option<(TexelGrid, I64Vec3)>,
}

/// Where one tile of a view is.
pub(super) struct Placement {
    pub projection: ShadowProjection,
    pub cell: I64Vec2,
    /// Add this to a depth in the view to get the depth in the tile.
    pub depth_shift: f32,
}

impl ShadowView {
    /// A cascade's tile is fitted to its place in the world alone, so it stays as it is while the cascade scrolls.
    pub fn place(&self, cell: UVec2) -> Placement {
        let Some((texel_grid, centre)) = &self.texel_grid else {
            let corner = self.grid.corner(cell).as_vec2();
            let [low, high] = [corner, corner + self.grid.tile as f32].map(|texels| self.grid.to_clip(texels));
            return Placement {
                projection: self.projection.cropped(low, high),
                cell: cell.as_i64vec2(),
                depth_shift: 0.0,
            };
        };
        // The offset is in half steps, since a cascade may be an even number of tiles wide. Rows run against the sun's
        // y.
        let offset = (cell.as_i64vec2() * 2 + 1 - i64::from(self.grid.across())) * I64Vec2::new(1, -1);
        let cell = centre.truncate().saturating_add(centre.truncate()).saturating_add(offset);
        // Tiles take turns to follow the camera along the sun, so that no frame redraws them all.
        let turn = (cell.x >> 1).wrapping_add((cell.y >> 1).wrapping_mul(3));
        let ahead = DEPTH_STEPS / 2 - centre.z.wrapping_sub(turn).rem_euclid(DEPTH_STEPS);
        let middle = (cell.as_dvec2() / 2.0).extend(centre.z as f64 + ahead as f64);
        let depth_shift = -(ahead as f64 * texel_grid.pitch) as f32 / (2.0 * texel_grid.half_depth);
        Placement { projection: texel_grid.projection(middle, self.grid.tile), cell, depth_shift }
    }
}

/// A grid of whole texels in the sun's own axes.
struct TexelGrid {
    rotation: Mat3,
    /// The length of a step in the world.
    pitch: f64,
    texel: f32,
    half_depth: f32,
}

impl TexelGrid {
    /// `middle` is in steps, and `size` in texels.
    fn projection(&self, middle: DVec3, size: u32) -> ShadowProjection {
        let axes = self.rotation.transpose().as_dmat3();
        let snapped = middle * self.pitch;
        // The origin's rounding error goes into the matrix, so that the grid stays exact far from the world's origin.
        let origin = (axes.inverse() * snapped).as_vec3();
        let to_light =
            Mat4::from_translation((axes * origin.as_dvec3() - snapped).as_vec3()) * camera_view::view(self.rotation);
        let half_size = Vec2::splat(self.texel * size as f32 / 2.0);
        let from_origin = camera_view::orthographic(half_size, -self.half_depth, self.half_depth) * to_light;
        ShadowProjection::new(origin, from_origin, self.texel, self.texel * LOD_TEXELS)
    }
}

/// Returns an orthographic view around a sphere, snapped to whole texels.
fn along_sun(sun: Vec3, centre: Vec3, radius: f32, family: Family, grid: Grid) -> ShadowView {
    let scrolls = family.is_cascaded() && grid.across() > 1;
    let steps = if family.is_cascaded() { CASCADE_STEPS } else { SELF_STEPS };
    let step = if scrolls { grid.stride() } else { (grid.size / steps).max(1) } as f32;
    let texel = 2.0 * radius / (grid.size as f32 - step - 2.0 * BORDER);
    let lead = if scrolls { step * (DEPTH_STEPS / 2) as f32 } else { 0.0 };
    let texel_grid = TexelGrid {
        rotation: facing(sun),
        pitch: f64::from(step) * f64::from(texel),
        texel,
        half_depth: texel * (grid.size as f32 / 2.0 + lead),
    };
    let middle = (texel_grid.rotation.transpose().as_dmat3() * centre.as_dvec3() / texel_grid.pitch).round();
    ShadowView {
        projection: texel_grid.projection(middle, grid.size),
        grid,
        texel_grid: scrolls.then_some((texel_grid, middle.as_i64vec3())),
    }
}

fn from_point(position: Vec3, range: Option<f32>, axis: Vec3, spread: f32, size: u32) -> ShadowProjection {
    let texel = 2.0 * spread / (size as f32 - 2.0 * BORDER);
    let spread = texel * size as f32 / 2.0;
    let near = range.map_or(UNBOUNDED_NEAR, |range| (range * 1e-3).min(0.01));
    let projection = camera_view::perspective(Vec2::splat(spread), near, range);
    // Towards the edges, a step in the world crosses more texels.
    let tolerance = texel * LOD_TEXELS / spread.hypot(1.0);
    ShadowProjection {
        range,
        ..ShadowProjection::new(position, projection * camera_view::view(facing(axis)), texel, tolerance)
    }
}
