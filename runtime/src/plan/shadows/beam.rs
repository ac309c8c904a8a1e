//! The volume that projects into a rectangle of a view, and the part of a box that lies in it.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::tile::ShadowProjection;
use crate::Aabb;
use crate::bounds::Frustum;

/// Four points, stored as their x, their y and their z.
type Points = [Vec4; 3];

pub(super) struct Beam {
    pub frustum: Frustum,
    origin: Vec3,
    axis: Vec3,
    /// The depths along the axis between which it lies.
    depths: [f32; 2],
    /// Its four edges, in order around it. Each has its offset from the origin at depth 0, and its step for each unit
    /// of depth.
    starts: Points,
    steps: Points,
}

impl Beam {
    /// The projection is a whole view's, and the rectangle's corners are in its clip space.
    /// A perspective beam starts at `min_depth`.
    pub fn new(projection: &ShadowProjection, orthographic: bool, [low, high]: [Vec2; 2], min_depth: f32) -> Self {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = projection.from_origin.transpose();
        let right = x.xyz() / x.xyz().length_squared();
        let down = y.xyz() / y.xyz().length_squared();
        let across = Vec4::new(low.x, high.x, high.x, low.x) - x.w;
        let along = Vec4::new(low.y, low.y, high.y, high.y) - y.w;
        let aside: Points = std::array::from_fn(|at| across * right[at] + along * down[at]);
        let frustum = Frustum::new(&projection.view_proj, low, high, false);
        let origin = projection.origin;
        if orthographic {
            let axis = z.xyz().normalize();
            let steps = axis.to_array().map(Vec4::splat);
            Self { frustum, origin, axis, depths: [f32::MIN, f32::MAX], starts: aside, steps }
        } else {
            let steps = std::array::from_fn(|at| aside[at] + w[at]);
            let depths = [min_depth, projection.range.unwrap_or(f32::MAX).max(min_depth)];
            Self { frustum, origin, axis: w.xyz(), depths, starts: [Vec4::ZERO; 3], steps }
        }
    }

    /// Returns a box around the part of `bounds` that is in the beam. It is tight for a floor or a wall, of which a
    /// tile sees only a patch.
    pub fn clip(&self, bounds: &Aabb) -> Aabb {
        let middle = (bounds.centre() - self.origin).dot(self.axis);
        let reach = bounds.half_size().dot(self.axis.abs());
        if middle + reach < self.depths[0] {
            return Aabb::EMPTY;
        }
        let [near, far] = [middle - reach, middle + reach].map(|depth| -> Points {
            let depth = depth.clamp(self.depths[0], self.depths[1]);
            std::array::from_fn(|at| self.starts[at] + self.steps[at] * depth)
        });
        if !(near.iter().chain(&far)).all(|lanes| lanes.is_finite()) {
            return *bounds;
        }

        // Take the slab of the box's thinnest axis. The beam's twelve edges between those depths, clipped to the slab,
        // span all of the beam that lies in it.
        let thin = bounds.half_size().min_position();
        let slab = [bounds.min[thin], bounds.max[thin]].map(|level| level - self.origin[thin]);
        let mut least = [Vec4::MAX; 3];
        let mut greatest = [Vec4::MIN; 3];
        for (from, to) in [(near, far), (near, near.map(Vec4::yzwx)), (far, far.map(Vec4::yzwx))] {
            // An edge parallel to the slab gets infinite parameters. They have both signs if it is inside, and one sign
            // otherwise.
            let [one, other] = slab.map(|level| (level - from[thin]) / (to[thin] - from[thin]));
            let enters = one.min(other).max(Vec4::ZERO);
            let leaves = one.max(other).min(Vec4::ONE);
            let inside = enters.cmple(leaves);
            for at in 0..3 {
                let [first, last] = [enters, leaves].map(|share| from[at] + (to[at] - from[at]) * share);
                least[at] = Vec4::select(inside, least[at].min(first.min(last)), least[at]);
                greatest[at] = Vec4::select(inside, greatest[at].max(first.max(last)), greatest[at]);
            }
        }
        let min = self.origin + Vec3::from(least.map(Vec4::min_element));
        let max = self.origin + Vec3::from(greatest.map(Vec4::max_element));
        Aabb { min, max }.padded().intersection(bounds)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Family;
    use super::super::fit::FitVolume;
    use super::super::grid::Grid;
    use super::*;
    use crate::tests::support::Dice;

    #[test]
    fn it_keeps_every_point_of_a_box_that_projects_into_the_rectangle_and_little_of_a_floor() {
        let mut dice = Dice(3);
        let mut kept = 0;
        for case in 0..600 {
            let position = dice.within(Vec3::splat(3.0));
            let axis = if case % 4 < 2 { Vec3::NEG_Y } else { dice.within(Vec3::ONE).normalize() };
            let (family, volume) = match case % 2 {
                0 => {
                    (Family::Cascade, FitVolume::Sphere { sun: axis, centre: position, radius: 6.0, depths: [0.0; 2] })
                }
                _ => (Family::Spot, FitVolume::Cone { position, range: None, axis, spread: 1.0 }),
            };
            let projection = volume.view(family, Grid::single(256), 0).projection;
            let low = dice.within(Vec3::splat(0.7)).truncate();
            let half = Vec3::from(std::array::from_fn(|_| dice.pick(&[0.01, 2.0, 9.0, 9.0])));
            let centre = dice.within(Vec3::splat(4.0));
            let beam = Beam::new(&projection, family.is_orthographic(), [low, low + 0.3], 0.0);
            let part = beam.clip(&Aabb { min: centre - half, max: centre + half });
            for point in (0..300).map(|_| centre + dice.within(half)) {
                let clip = projection.view_proj * point.extend(1.0);
                if clip.w > 0.0 && (clip.xy() / clip.w - low - 0.15).abs().max_element() < 0.149 {
                    assert_eq!(part.distance_squared(point), 0.0, "case {case}");
                    kept += 1;
                }
            }
            if axis == Vec3::NEG_Y && half.y < 1.0 && half.min_position() == 1 && !part.is_empty() {
                assert!(part.half_size().max_element() < 1.5, "case {case}: {part:?}");
            }
        }
        assert!(kept > 1000, "only {kept} points were in a beam");
    }
}
