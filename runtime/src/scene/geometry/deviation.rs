//! Measures how far a simplified surface is from the one that it was made from.
//!
//! The simplifier's own error is a mean weighted by area, so it hardly notices the loss of a thin feature such as a
//! wire, a spike or the rim of a plate. Such features make up the outline of a shadow.

use std::cell::Cell;

use glam::{Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::Aabb;
use crate::spatial_index::SpatialIndex;

/// A triangle that is this many times as long as it is wide can vanish while its corners all stay.
const SLIVER_RATIO: f32 = 8.0;
/// How many consecutive triangles are tried for each point before the spatial index is searched.
const LIKELY_TRIANGLES: u32 = 5;

type Triangle = [Vec3A; 3];

/// A point on a surface.
#[derive(Clone, Copy)]
struct Point {
    position: Vec3A,
    /// Both sets of texture coordinates, scaled to lengths on the surface.
    uvs: Vec4,
}

pub(super) struct Surface<'a> {
    positions: &'a [Vec3],
    scaled_uvs: &'a [Vec4],
    pub indices: Vec<u32>,
    boxes: SpatialIndex,
}

impl<'a> Surface<'a> {
    pub fn new(positions: &'a [Vec3], indices: Vec<u32>) -> Self {
        let around = |corners: &[u32]| Aabb::around(corners.iter().map(|&at| positions[at as usize]));
        Self { positions, scaled_uvs: &[], boxes: SpatialIndex::of(indices.chunks_exact(3).map(around)), indices }
    }

    /// Makes a shift of the textures count as error too. The list has texture coordinates in units of length, or is
    /// empty.
    pub fn with_uvs(self, scaled_uvs: &'a [Vec4]) -> Self {
        Self { scaled_uvs, ..self }
    }

    /// Estimates the Hausdorff distance between the two surfaces, by sampling each removed vertex and the middle of
    /// long edges. The result is never below `at_least`, and the closer that is to it, the quicker it is found.
    pub fn deviation(&self, simpler: &Self, at_least: f32) -> f32 {
        let mut seen = vec![false; self.positions.len()];
        simpler.indices.iter().for_each(|&kept| seen[kept as usize] = true);
        let removed = self.indices.iter().filter(|&&at| !std::mem::replace(&mut seen[at as usize], true));
        let slivers = self.triangles().filter(|&corners| {
            let [from, to] = self.longest_edge(corners);
            let [a, b, c] = corners.map(|at| self.position(at));
            self.position(from).distance_squared(self.position(to)) > SLIVER_RATIO * (b - a).cross(c - a).length()
        });
        let points = removed.map(|&at| self.point(at)).chain(slivers.map(|corners| self.middle(corners)));
        let squared = simpler.farthest_squared(points, at_least * at_least);
        self.farthest_squared(simpler.triangles().map(|corners| simpler.middle(corners)), squared).sqrt()
    }

    fn position(&self, vertex: u32) -> Vec3A {
        self.positions[vertex as usize].into()
    }

    fn point(&self, vertex: u32) -> Point {
        Point {
            position: self.position(vertex),
            uvs: self.scaled_uvs.get(vertex as usize).copied().unwrap_or_default(),
        }
    }

    fn corners(&self, triangle: u32) -> [u32; 3] {
        [0, 1, 2].map(|corner| self.indices[triangle as usize * 3 + corner])
    }

    fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.indices.len() as u32 / 3).map(|number| self.corners(number))
    }

    fn longest_edge(&self, [a, b, c]: [u32; 3]) -> [u32; 2] {
        let length = |from: u32, to: u32| self.position(from).distance_squared(self.position(to));
        let ab = length(a, b);
        let bc = length(b, c);
        let ca = length(c, a);
        if ab >= bc.max(ca) { [a, b] } else { [c, if bc >= ca { b } else { a }] }
    }

    /// Returns the middle of a triangle's longest edge.
    fn middle(&self, corners: [u32; 3]) -> Point {
        let [from, to] = self.longest_edge(corners).map(|vertex| self.point(vertex));
        Point { position: from.position.midpoint(to.position), uvs: from.uvs.midpoint(to.uvs) }
    }

    /// Returns the squared distance from a point to a triangle, plus the squared shift of the texture there. A result
    /// above `limit` may leave out the shift.
    fn offset_squared(&self, Point { position, uvs }: Point, triangle: u32, limit: f32) -> f32 {
        let corners = self.corners(triangle);
        let triangle = corners.map(|vertex| self.position(vertex));
        let distance = distance_squared(position, triangle);
        if self.scaled_uvs.is_empty() || distance > limit {
            return distance;
        }
        let [a, b, c] = corners.map(|vertex| self.scaled_uvs[vertex as usize]);
        let [second, third] = barycentric(position, triangle);
        let shift = uvs - (a + (b - a) * second + (c - a) * third);
        let shifts = [Vec4::xy, Vec4::zw].map(|set| shift_squared(set(shift), [set(b - a), set(c - a)], triangle));
        distance + shifts[0].max(shifts[1])
    }

    /// Returns the largest squared error of any of the points. Only the maximum is wanted, so a point's search ends at
    /// the first triangle that is within the maximum so far.
    fn farthest_squared(&self, points: impl Iterator<Item = Point>, at_least: f32) -> f32 {
        let count = self.indices.len() as u32 / 3;
        let mut last = 0;
        points.fold(at_least, |farthest, point| {
            // The simplifier keeps triangles in order, so the one that a point needs is often at or just after the one
            // that the previous point needed.
            let mut likely = last..count.min(last + LIKELY_TRIANGLES);
            let nearest = Cell::new(f32::INFINITY);
            let mut near_enough = |number: u32| {
                let distance = self.offset_squared(point, number, nearest.get());
                if distance < nearest.get() {
                    last = number;
                    nearest.set(distance);
                }
                distance <= farthest
            };
            if likely.any(&mut near_enough) {
                return farthest;
            }
            let mut search = |reach: &dyn Fn() -> f32| {
                let in_reach = |aabb: &Aabb| aabb.distance_squared(point.position.into()) <= reach();
                self.boxes.find_where(&in_reach, &mut |number, _| near_enough(number)).is_some()
            };
            // The first search is the narrower. The second finds the true distance, which is then the new maximum.
            let within = search(&|| farthest) || search(&|| nearest.get());
            if within { farthest } else { nearest.get() }
        })
    }
}

/// Returns the squared distance on a triangle over which its texture coordinates change by `shift`. `edges` are their
/// changes from the first corner to the second and to the third.
fn shift_squared(shift: Vec2, edges: [Vec2; 2], [a, b, c]: Triangle) -> f32 {
    /// A triangle may have no area in the texture, so no length counts as more than this many times the mean.
    const MAX_STRETCH: f32 = 16.0;
    let step = ((b - a) * shift.perp_dot(edges[1]) + (c - a) * edges[0].perp_dot(shift)) / edges[0].perp_dot(edges[1]);
    step.length_squared().min((shift * MAX_STRETCH).length_squared())
}

/// Returns the weights of the second and third corners at the projection of a point onto the triangle's plane.
fn barycentric(point: Vec3A, [a, b, c]: Triangle) -> [f32; 2] {
    let normal = (b - a).cross(c - a);
    let scaled = normal / normal.length_squared().max(f32::MIN_POSITIVE);
    [(point - a).cross(c - a).dot(scaled), (b - a).cross(point - a).dot(scaled)]
}

fn distance_squared(point: Vec3A, [a, b, c]: Triangle) -> f32 {
    let normal = (b - a).cross(c - a);
    // Outside the triangle, the nearest point is on an edge that the point lies beyond.
    let beyond = |from: Vec3A, to: Vec3A| {
        let edge = to - from;
        let offset = point - from;
        let along = || (offset.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        if edge.cross(offset).dot(normal) > 0.0 { f32::INFINITY } else { offset.distance_squared(edge * along()) }
    };
    match beyond(a, b).min(beyond(b, c)).min(beyond(c, a)) {
        f32::INFINITY => (point - a).dot(normal.normalize_or_zero()).powi(2),
        to_edge => to_edge,
    }
}
