//! One tile of a shadow view: all that decides its texels, besides the casters themselves.

use glam::{I64Vec2, Mat4, UVec2, Vec2, Vec3, Vec4Swizzles};

use super::rect::Region;
use super::{Family, Rect};
use crate::blind::differs;
use crate::bounds::{Frustum, quotient_range};
use crate::gather::{GatheredScene, MeshVisibility};
use crate::{Aabb, Handle, Light, RenderLayers};

/// Identifies a tile from one frame to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TileId {
    pub light: Handle<Light>,
    /// Which cascade, cube face or character.
    pub part: u64,
    pub view_size: u32,
    /// The tile's column and row in its view or, for a cascade that scrolls, in the world.
    pub cell: I64Vec2,
}

/// The projection of a shadow view, or of one of its tiles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ShadowProjection {
    /// A point in or near the view. The device projects offsets from it, which stay precise far from the world's
    /// origin.
    pub origin: Vec3,
    pub from_origin: Mat4,
    /// Projects world positions. It is less precise, but good enough for padded bounds.
    pub view_proj: Mat4,
    /// The width of a texel in the world, where clip w is 1.
    pub texel: f32,
    /// How far a caster's surface may be simplified where clip w is 1. `None` turns simplification off.
    pub tolerance: Option<f32>,
    /// The range of a spot or point light.
    pub range: Option<f32>,
}

impl ShadowProjection {
    pub fn new(origin: Vec3, from_origin: Mat4, texel: f32, tolerance: f32) -> Self {
        let view_proj = from_origin * Mat4::from_translation(-origin);
        Self { origin, from_origin, view_proj, texel, tolerance: Some(tolerance), range: None }
    }

    /// Returns the projection of the part between two corners in clip space.
    pub fn cropped(&self, low: Vec2, high: Vec2) -> Self {
        let scale = 2.0 / (high - low);
        let crop = Mat4::from_translation((-1.0 - low * scale).extend(0.0)) * Mat4::from_scale(scale.extend(1.0));
        Self { from_origin: crop * self.from_origin, view_proj: crop * self.view_proj, ..*self }
    }

    /// Returns the matrix that projects offsets from a point.
    pub fn view_proj_from(&self, point: Vec3) -> Mat4 {
        self.from_origin * Mat4::from_translation(point - self.origin)
    }
}

/// Which casters a view takes.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct CasterFilter {
    /// A caster must be in one of the light's layers.
    pub light_bits: u16,
    /// A caster must be in one of the camera's layers or shadow layers.
    pub camera_layers: RenderLayers,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Tile {
    pub family: Family,
    /// The width of its layer, which its projection covers.
    pub size: u32,
    /// How much of the layer is in use. A view's last column and row of tiles may be narrower than the rest.
    pub extent: UVec2,
    pub id: TileId,
    pub projection: ShadowProjection,
    pub caster_filter: CasterFilter,
}

impl Tile {
    #[inline]
    pub fn admits(&self, caster: &MeshVisibility) -> bool {
        let CasterFilter { light_bits, camera_layers } = &self.caster_filter;
        caster.casts
            && self.family.takes(caster.skinned)
            && caster.layers.bits_compact_lossy() & light_bits != 0
            && caster.layers.intersects(camera_layers)
            && self.is_in_range(&caster.bounds)
    }

    /// Whether a box reaches into the light's range.
    #[inline]
    pub fn is_in_range(&self, bounds: &Aabb) -> bool {
        self.projection.range.is_none_or(|range| bounds.distance_squared(self.projection.origin) < range * range)
    }

    pub fn whole(&self) -> Rect {
        Rect { min: UVec2::ZERO, max: self.extent }
    }

    /// Returns the frustum of a rectangle, with one more texel on each side for rounding.
    pub fn frustum(&self, rect: Rect) -> Frustum {
        let clip = |texels: Vec2| texels * (2.0 / self.size as f32) - 1.0;
        let low = clip(rect.min.as_vec2() - 1.0);
        let high = clip(rect.max.as_vec2() + 1.0);
        Frustum::new(&self.projection.view_proj, low, high, !self.family.is_orthographic())
    }

    /// Returns the texels that anything in a box can cover, with one more on each side for rounding.
    pub fn footprint(&self, bounds: &Aabb) -> Option<Region> {
        let rows = self.projection.view_proj.transpose();
        let w = bounds.corners_times(rows.w_axis);
        let nearest = w[0].min(w[1]).min_element();
        let [low, high] = if nearest > 0.0 {
            let [left, right] = quotient_range(bounds.corners_times(rows.x_axis), w);
            let [top, bottom] = quotient_range(bounds.corners_times(rows.y_axis), w);
            [Vec2::new(left, top), Vec2::new(right, bottom)]
        } else {
            self.extent_before_light(bounds)
        };
        let size = self.size as f32;
        let texel = |clip: Vec2, margin: f32| {
            ((clip * 0.5 + 0.5) * size + margin).clamp(Vec2::ZERO, self.extent.as_vec2()).as_uvec2()
        };
        let rect = Rect { min: texel(low, -1.0), max: texel(high, 2.0) };
        let min_depth = if self.family.is_orthographic() { 0.0 } else { nearest.max(0.0) };
        rect.min.cmplt(rect.max).all().then_some(Region { rect, min_depth })
    }

    /// Returns the corners, in clip space, of the part of a box that is in front of the light.
    fn extent_before_light(&self, bounds: &Aabb) -> [Vec2; 2] {
        let corners = bounds.corners().map(|corner| self.projection.view_proj * corner.extend(1.0));
        let mut low = Vec2::MAX;
        let mut high = Vec2::MIN;
        for (index, &corner) in corners.iter().enumerate().filter(|(_, corner)| corner.w > 0.0) {
            low = low.min(corner.xy() / corner.w);
            high = high.max(corner.xy() / corner.w);
            // An edge that passes the light runs off the tile, in the direction in which it crosses w = 0.
            for behind in [1, 2, 4].map(|axis| corners[index ^ axis]).into_iter().filter(|other| other.w <= 0.0) {
                let crossing = corner.xy().lerp(behind.xy(), corner.w / (corner.w - behind.w));
                low = Vec2::select(crossing.cmple(Vec2::ZERO), Vec2::NEG_ONE, low);
                high = Vec2::select(crossing.cmpge(Vec2::ZERO), Vec2::ONE, high);
            }
        }
        [low, high]
    }

    /// Whether two tiles with the same ID would get the same texels from the present scene.
    pub fn draws_like(&self, other: &Self, gathered: &GatheredScene) -> bool {
        let Self { projection, caster_filter, family: _, size: _, extent: _, id: _ } = self;
        let disagree = |slot: u32| {
            let caster = &gathered.cull_data[slot as usize].visibility;
            self.admits(caster) != other.admits(caster)
        };
        let other_casters = || {
            differs("admission", caster_filter, &other.caster_filter)
                && gathered.index.any(&self.frustum(self.whole()), disagree)
        };
        !(differs("lens", projection, &other.projection) || other_casters())
    }
}
