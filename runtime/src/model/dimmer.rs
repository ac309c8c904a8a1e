//! Brings a file's lights into the range of a scene that was not exposed for them. It casts no rays.

use glam::{Vec2, Vec3};

use super::blueprint::Blueprint;
use super::exposure::{HIGHLIGHTS, KEY, daylight, placed_lights};
use super::meter::{SurfacePoint, quantile};
use super::pose::Pose;
use crate::{Light, Topology};

/// Lights are left as they are until they burn the model out by this many stops.
const STOPS_OVER: f32 = 4.0;
/// How many points of the model are metered.
const POINTS: usize = 512;
/// In metres. What is nearer to a lamp is its own housing, and is metered as if it were this far away.
const NEAREST: f32 = 1.0;

/// What to multiply the lights by for a camera of this exposure: 1, or less by some half stops.
pub(super) fn light_scale(blueprint: &Blueprint, pose: &Pose, exposure: f32) -> f32 {
    let (suns, lamps) = placed_lights(blueprint, pose);
    let points = if lamps.is_empty() { Vec::new() } else { surface_points(blueprint, pose) };
    let lux = points.into_iter().map(|point| lamps.iter().map(|lamp| illuminance(lamp, point)).sum());
    let lamplight = quantile(lux.filter(|&lux: &f32| lux > 0.0).collect(), 1.0 - HIGHLIGHTS);
    let stops = ((daylight(&suns) + lamplight.unwrap_or(0.0)) * exposure / KEY).log2();
    if (STOPS_OVER..100.0).contains(&stops) { (-(2.0 * stops).round() / 2.0).exp2() } else { 1.0 }
}

/// On a surface that faces the lamp.
fn illuminance(lamp: &Light, position: Vec3) -> f32 {
    let (normal, distance) = (lamp.position - position).normalize_and_length();
    SurfacePoint { depth: 0.0, position, normal }.illuminance(lamp) * (distance / NEAREST).min(1.0).powi(2)
}

/// Spread evenly over the triangles, and so thickest where the model has its detail. A file of lights alone has
/// its origin.
fn surface_points(blueprint: &Blueprint, pose: &Pose) -> Vec<Vec3> {
    let parts = pose.visible_parts(blueprint).filter(|part| part.geometry.data().topology == Topology::Triangles);
    let mut total = 0;
    let mut ends = Vec::new();
    for part in parts {
        total += part.geometry.data().indices.len() / 3;
        ends.push((total, part));
    }
    if total == 0 {
        return vec![pose.root.w_axis.truncate()];
    }
    let point = |index: usize| {
        let triangle = (2 * index + 1) * total / (2 * POINTS);
        let (end, part) = ends[ends.partition_point(|&(end, _)| end <= triangle)];
        if part.skeleton.is_some() {
            return pose.bounds(blueprint, part).centre();
        }
        let data = part.geometry.data();
        let corners = &data.indices[data.indices.len() - 3 * (end - triangle)..];
        let [a, b, c] = [0, 1, 2].map(|corner| data.positions[corners[corner] as usize]);
        // The steps of the R2 sequence cover a square evenly, which folds into the triangle.
        let square = (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32 + 0.5).fract();
        let Vec2 { x, y } = if square.element_sum() > 1.0 { 1.0 - square } else { square };
        pose.transform(part).transform_point3(a + (b - a) * x + (c - a) * y)
    };
    (0..POINTS).map(point).collect()
}
