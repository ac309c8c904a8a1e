//! How far a simplified surface is from the one that it was made from.
//!
//! The simplifier's own figure is a mean weighted by area, so it hardly notices the loss of what has little: a wire,
//! a spike, the rim of a plate. Those are what a shadow's outline is made of.

use std::cell::Cell;

use glam::{Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::Aabb;
use crate::spatial_index::SpatialIndex;

/// A triangle that is this many times as long as it is wide can vanish while its corners all stay.
const SLIVER: f32 = 8.0;

type Triangle = [Vec3A; 3];

/// A position, and its place in the textures.
type Point = (Vec3A, Vec4);

pub(super) struct Surface<'a> {
    positions: &'a [Vec3],
    texture_places: &'a [Vec4],
    pub indices: Vec<u32>,
    boxes: SpatialIndex,
}

impl<'a> Surface<'a> {
    pub fn new(positions: &'a [Vec3], indices: Vec<u32>) -> Self {
        let around = |corners: &[u32]| Aabb::around(corners.iter().map(|&at| positions[at as usize]));
        Self { positions, texture_places: &[], boxes: SpatialIndex::of(indices.chunks_exact(3).map(around)), indices }
    }

    /// Makes a slip of its textures count too. The places are texture coordinates in units of length, or none.
    pub fn with_texture(self, texture_places: &'a [Vec4]) -> Self {
        Self { texture_places, ..self }
    }

    /// The farthest that either is from the other, tried at each lost vertex and in the middle of long edges.
    /// It is quickest when `at_least` is close.
    pub fn deviation(&self, simpler: &Self, at_least: f32) -> f32 {
        let mut settled = vec![false; self.positions.len()];
        simpler.indices.iter().for_each(|&kept| settled[kept as usize] = true);
        let lost = self.indices.iter().filter(|&&at| !std::mem::replace(&mut settled[at as usize], true));
        let slivers = self.triangles().filter(|&corners| {
            let [from, to] = self.longest_edge(corners);
            let [a, b, c] = corners.map(|at| self.position(at));
            self.position(from).distance_squared(self.position(to)) > SLIVER * (b - a).cross(c - a).length()
        });
        let points = lost.map(|&at| self.point(at)).chain(slivers.map(|corners| self.middle(corners)));
        let squared = simpler.farthest_squared(points, at_least * at_least);
        self.farthest_squared(simpler.triangles().map(|corners| simpler.middle(corners)), squared).sqrt()
    }

    fn position(&self, vertex: u32) -> Vec3A {
        self.positions[vertex as usize].into()
    }

    fn point(&self, vertex: u32) -> Point {
        (self.position(vertex), self.texture_places.get(vertex as usize).copied().unwrap_or_default())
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

    /// Of a triangle's longest edge.
    fn middle(&self, corners: [u32; 3]) -> Point {
        let [from, to] = self.longest_edge(corners).map(|vertex| self.point(vertex));
        (from.0.midpoint(to.0), from.1.midpoint(to.1))
    }

    /// How far a point is from where a triangle would show it, squared.
    fn offset_squared(&self, (position, place): Point, triangle: u32) -> f32 {
        let corners = self.corners(triangle);
        let triangle = corners.map(|vertex| self.position(vertex));
        if self.texture_places.is_empty() {
            return distance_squared(position, triangle);
        }
        let [a, b, c] = corners.map(|vertex| self.texture_places[vertex as usize]);
        let [second, third] = barycentric(position, triangle);
        let slip = place - (a + (b - a) * second + (c - a) * third);
        let slips = [Vec4::xy, Vec4::zw].map(|set| slip_squared(set(slip), [set(b - a), set(c - a)], triangle));
        distance_squared(position, triangle) + slips[0].max(slips[1])
    }

    /// Only the maximum is wanted, so a point's search ends at the first triangle within the maximum so far.
    fn farthest_squared(&self, points: impl Iterator<Item = Point>, at_least: f32) -> f32 {
        let mut last = 0;
        points.fold(at_least, |farthest, point| {
            let nearest = Cell::new(self.offset_squared(point, last));
            let mut near_enough = |number: u32| {
                let distance = self.offset_squared(point, number);
                if distance < nearest.get() {
                    last = number;
                    nearest.set(distance);
                }
                distance <= farthest
            };
            let mut search = |reach: &dyn Fn() -> f32| {
                self.boxes.any_where(&|aabb| aabb.distance_squared(point.0.into()) <= reach(), &mut near_enough)
            };
            let within = nearest.get() <= farthest || search(&|| farthest) || search(&|| nearest.get());
            if within { farthest } else { nearest.get() }
        })
    }
}

/// How far over a triangle one must go for a texture place to change by `slip`, squared. `edges` are its changes
/// towards the second and the third corner.
fn slip_squared(slip: Vec2, edges: [Vec2; 2], [a, b, c]: Triangle) -> f32 {
    /// A triangle may have no area in the texture, so no length counts as more than this many times the mean.
    const MOST_STRETCH: f32 = 16.0;
    let step = ((b - a) * slip.perp_dot(edges[1]) + (c - a) * edges[0].perp_dot(slip)) / edges[0].perp_dot(edges[1]);
    step.length_squared().min((slip * MOST_STRETCH).length_squared())
}

/// The weights of the second and third corner at a point's foot on the triangle's plane.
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
