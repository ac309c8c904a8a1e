//! How far a simplified surface is from the one that it was made from.
//!
//! The simplifier's own figure is a mean weighted by area, so it hardly notices the loss of what has little: a wire,
//! a spike, the rim of a plate. Those are what a shadow's outline is made of.

use std::cell::Cell;

use glam::{Vec3, Vec3A};

use crate::Aabb;
use crate::spatial_index::SpatialIndex;

/// A triangle that is this many times as long as it is wide can vanish while its corners all stay.
const SLIVER: f32 = 8.0;

type Triangle = [Vec3A; 3];

pub(super) struct Surface<'a> {
    positions: &'a [Vec3],
    pub indices: Vec<u32>,
    boxes: SpatialIndex,
}

impl<'a> Surface<'a> {
    pub fn new(positions: &'a [Vec3], indices: Vec<u32>) -> Self {
        let around = |corners: &[u32]| Aabb::around(corners.iter().map(|&at| positions[at as usize]));
        Self { positions, boxes: SpatialIndex::of(indices.chunks_exact(3).map(around)), indices }
    }

    /// The farthest that either is from the other, tried at each lost vertex and in the middle of long edges.
    /// It is quickest when `at_least` is close.
    pub fn deviation(&self, simpler: &Self, at_least: f32) -> f32 {
        let mut settled = vec![false; self.positions.len()];
        simpler.indices.iter().for_each(|&kept| settled[kept as usize] = true);
        let lost = self.indices.iter().filter(|&&at| !std::mem::replace(&mut settled[at as usize], true));
        let lost = lost.map(|&at| self.positions[at as usize].into());
        let slivers = self.triangles().filter(|&triangle| {
            let ([from, to], [a, b, c]) = (longest_edge(triangle), triangle);
            from.distance_squared(to) > SLIVER * (b - a).cross(c - a).length()
        });
        let middle = |triangle| longest_edge(triangle).into_iter().sum::<Vec3A>() / 2.0;
        let squared = simpler.farthest_squared(lost.chain(slivers.map(middle)), at_least * at_least);
        self.farthest_squared(simpler.triangles().map(middle), squared).sqrt()
    }

    fn triangle(&self, number: u32) -> Triangle {
        let corner = |at: usize| self.positions[self.indices[number as usize * 3 + at] as usize].into();
        [corner(0), corner(1), corner(2)]
    }

    fn triangles(&self) -> impl Iterator<Item = Triangle> {
        (0..self.indices.len() as u32 / 3).map(|number| self.triangle(number))
    }

    /// Only the maximum is wanted, so a point's search ends at the first triangle within the maximum so far.
    fn farthest_squared(&self, points: impl Iterator<Item = Vec3A>, at_least: f32) -> f32 {
        let mut last = 0;
        points.fold(at_least, |farthest, point| {
            let nearest = Cell::new(distance_squared(point, self.triangle(last)));
            let mut near_enough = |number: u32| {
                let distance = distance_squared(point, self.triangle(number));
                if distance < nearest.get() {
                    last = number;
                    nearest.set(distance);
                }
                distance <= farthest
            };
            let mut search = |reach: &dyn Fn() -> f32| {
                self.boxes.any_where(&|aabb| aabb.distance_squared(point.into()) <= reach(), &mut near_enough)
            };
            let within = nearest.get() <= farthest || search(&|| farthest) || search(&|| nearest.get());
            if within { farthest } else { nearest.get() }
        })
    }
}

fn longest_edge([a, b, c]: Triangle) -> [Vec3A; 2] {
    let (ab, bc, ca) = (a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
    if ab >= bc.max(ca) { [a, b] } else { [c, if bc >= ca { b } else { a }] }
}

fn distance_squared(point: Vec3A, [a, b, c]: Triangle) -> f32 {
    let normal = (b - a).cross(c - a);
    // Outside the triangle, the nearest point is on an edge that the point lies beyond.
    let beyond = |from: Vec3A, to: Vec3A| {
        let (edge, offset) = (to - from, point - from);
        let along = || (offset.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        if edge.cross(offset).dot(normal) > 0.0 { f32::INFINITY } else { offset.distance_squared(edge * along()) }
    };
    match beyond(a, b).min(beyond(b, c)).min(beyond(c, a)) {
        f32::INFINITY => (point - a).dot(normal.normalize_or_zero()).powi(2),
        to_edge => to_edge,
    }
}
