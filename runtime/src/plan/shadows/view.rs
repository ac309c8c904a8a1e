//! One shadow view: all that decides its texels, besides the casters themselves.

use glam::{Mat4, Vec2, Vec3};

use super::{Family, Rect};
use crate::blind::differs;
use crate::bounds::Frustum;
use crate::gather::{Mirror, Presence};
use crate::{Handle, Light, RenderLayers};

/// A light, and which cascade, cube face or character of it.
pub(super) type Identity = (Handle<Light>, u64);

/// Where a view looks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Lens {
    /// A point in or at the view. The device works with offsets from it, which stay precise anywhere.
    pub origin: Vec3,
    pub from_origin: Mat4,
    /// From the world itself: good enough for padded bounds.
    pub view_proj: Mat4,
    /// The width of a texel in the world, where clip w is 1.
    pub texel: f32,
    /// How far a caster's surface may be simplified there, if at all.
    pub tolerance: Option<f32>,
    /// Of a spot or point light.
    pub range: Option<f32>,
}

impl Lens {
    pub fn new(origin: Vec3, from_origin: Mat4, texel: f32, tolerance: f32) -> Self {
        let view_proj = from_origin * Mat4::from_translation(-origin);
        Self { origin, from_origin, view_proj, texel, tolerance: Some(tolerance), range: None }
    }

    /// The projection of offsets from a point.
    pub fn view_proj_from(&self, point: Vec3) -> Mat4 {
        self.from_origin * Mat4::from_translation(point - self.origin)
    }
}

/// Which casters a view takes.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Admission {
    /// The light must reach them.
    pub light_bits: u16,
    /// The camera must see them, or ask for their shadows.
    pub camera_layers: RenderLayers,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct View {
    pub family: Family,
    pub size: u32,
    pub identity: Identity,
    pub lens: Lens,
    pub admission: Admission,
}

impl View {
    #[inline]
    pub fn admits(&self, caster: &Presence) -> bool {
        let Admission { light_bits, camera_layers } = &self.admission;
        caster.casts
            && self.family.takes(caster.skinned)
            && caster.layers.bits_compact_lossy() & light_bits != 0
            && caster.layers.intersects(camera_layers)
            && self.lens.range.is_none_or(|range| caster.bounds.distance_squared(self.lens.origin) < range * range)
    }

    pub fn whole(&self) -> Rect {
        Rect { min: glam::UVec2::ZERO, max: glam::UVec2::splat(self.size) }
    }

    /// All that can draw into a rectangle of it, with a texel to spare for rounding.
    pub fn frustum(&self, rect: Rect) -> Frustum {
        let clip = |texels: Vec2| texels * (2.0 / self.size as f32) - 1.0;
        let (low, high) = (clip(rect.min.as_vec2() - 1.0), clip(rect.max.as_vec2() + 1.0));
        Frustum::new(&self.lens.view_proj, low, high, !self.family.is_orthographic())
    }

    /// Whether two views of one identity would get the same texels from the present scene.
    pub fn draws_like(&self, other: &Self, mirror: &Mirror) -> bool {
        let Self { lens, admission, family: _, size: _, identity: _ } = self;
        let disagree = |slot: u32| {
            let caster = &mirror.placed[slot as usize].presence;
            self.admits(caster) != other.admits(caster)
        };
        let other_casters = || {
            differs("admission", admission, &other.admission)
                && mirror.casters.any(&self.frustum(self.whole()), disagree)
        };
        !(differs("lens", lens, &other.lens) || other_casters())
    }
}
