//! Boxes and frusta.

use glam::{Mat4, Vec3, Vec3A, Vec4};

/// A box along the world's axes.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let bounds = Aabb::around([Vec3::ZERO, Vec3::ONE]).transformed(&Mat4::from_scale(Vec3::splat(2.0)));
/// assert_eq!(bounds.centre(), Vec3::ONE);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing. Its union with another is that other.
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(&Self { min: point, max: point }))
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns what lies in both boxes.
    #[inline]
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.min.cmple(both.max).all() { both } else { Self::EMPTY }
    }

    /// The middle.
    pub fn centre(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// Half the diagonal.
    pub fn radius(&self) -> f32 {
        self.half_size().length()
    }

    pub(crate) fn half_size(&self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }

    /// The smallest box around this one after an affine transform.
    #[must_use]
    pub fn transformed(&self, transform: &Mat4) -> Self {
        if self.is_empty() {
            return *self;
        }
        let centre = transform.transform_point3(self.centre());
        let half = self.half_size();
        let half = transform.x_axis.abs() * half.x + transform.y_axis.abs() * half.y + transform.z_axis.abs() * half.z;
        Self { min: centre - half.truncate(), max: centre + half.truncate() }
    }

    /// Returns the box, widened by more than the GPU's rounding can move a vertex.
    pub(crate) fn padded(&self) -> Self {
        if self.is_empty() {
            return *self;
        }
        let slack = self.min.abs().max(self.max.abs()).max_element() * 4e-6;
        Self { min: self.min - slack, max: self.max + slack }
    }

    pub(crate) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// Returns the product of a matrix's row with each corner. The lanes hold the four lower corners, and then the four
    /// upper ones.
    #[inline(always)]
    pub(crate) fn corners_times(&self, row: Vec4) -> [Vec4; 2] {
        let Self { min, max } = self;
        let level =
            Vec4::new(min.x, max.x, min.x, max.x) * row.x + Vec4::new(min.z, min.z, max.z, max.z) * row.z + row.w;
        [level + min.y * row.y, level + max.y * row.y]
    }

    pub(crate) fn distance_squared(&self, point: Vec3) -> f32 {
        let point = Vec3A::from(point);
        point.max(self.min.into()).min(self.max.into()).distance_squared(point)
    }
}

/// Returns the least and the greatest quotient of two results of [`Aabb::corners_times`].
#[inline(always)]
pub(crate) fn quotient_range([lower, upper]: [Vec4; 2], divisors: [Vec4; 2]) -> [f32; 2] {
    let lower = lower / divisors[0];
    let upper = upper / divisors[1];
    [lower.min(upper).min_element(), lower.max(upper).max_element()]
}

/// A convex volume of up to eight inward planes. They are stored across SIMD lanes, so that four are tested at once.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frustum {
    /// For each group of four planes: all their x, all their y, z and w.
    groups: [[Vec4; 4]; 2],
}

impl Frustum {
    /// Makes the frustum of a reversed-depth projection between two corners in clip space. Without `near`, it has no
    /// near plane.
    pub fn new(view_proj: &Mat4, low: glam::Vec2, high: glam::Vec2, near: bool) -> Self {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = view_proj.transpose();
        let sides = [x - w * low.x, w * high.x - x, y - w * low.y, w * high.y - y];
        let ends = [z, if near { w - z } else { Vec4::W }, Vec4::W, Vec4::W];
        let across = |[a, b, c, d]: [Vec4; 4]| {
            let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = Mat4::from_cols(a, b, c, d).transpose();
            let scale = (x * x + y * y + z * z).sqrt().recip();
            // The far plane of an infinite projection has no normal, and admits everything.
            let scaled = |lanes: Vec4, otherwise| Vec4::select(scale.is_finite_mask(), lanes * scale, otherwise);
            [scaled(x, Vec4::ZERO), scaled(y, Vec4::ZERO), scaled(z, Vec4::ZERO), scaled(w, Vec4::ONE)]
        };
        Self { groups: [across(sides), across(ends)] }
    }

    /// This may be true for a box just outside a corner. A box that passes still passes when it grows.
    #[inline]
    pub fn touches(&self, aabb: &Aabb) -> bool {
        let min = aabb.min;
        let max = aabb.max;
        !aabb.is_empty()
            && self.groups.iter().all(|&[x, y, z, w]| {
                let farthest = (x * min.x).max(x * max.x) + (y * min.y).max(y * max.y) + (z * min.z).max(z * max.z);
                (farthest + w).cmpge(Vec4::ZERO).all()
            })
    }

    /// If this is true, the frustum [touches](Self::touches) every box within this one.
    #[inline]
    pub fn contains(&self, &Aabb { min, max }: &Aabb) -> bool {
        self.groups.iter().all(|&[x, y, z, w]| {
            let nearest = (x * min.x).min(x * max.x) + (y * min.y).min(y * max.y) + (z * min.z).min(z * max.z);
            (nearest + w).cmpge(Vec4::ZERO).all()
        })
    }

    pub fn touches_sphere(&self, centre: Vec3, radius: f32) -> bool {
        let inside = |&[x, y, z, w]: &[Vec4; 4]| x * centre.x + y * centre.y + z * centre.z + w + radius;
        self.groups.iter().all(|group| inside(group).cmpge(Vec4::ZERO).all())
    }
}
