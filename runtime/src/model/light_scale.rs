//! Scales a file's lights to suit the exposure of another scene. It estimates the light without casting rays.

use glam::{Vec2, Vec3};

use super::exposure::{HIGHLIGHT_FRACTION, SceneLights, TARGET_LUX, daylight, placed_lights};
use super::meter::{SurfacePoint, quantile};
use super::pose::Pose;
use super::prefab::Prefab;
use crate::{Light, Topology};

/// Lights are left alone unless they overexpose the model by this many stops.
const OVEREXPOSURE_STOPS: f32 = 4.0;
/// How many points of the model are metered.
const SAMPLE_COUNT: usize = 512;
/// A point nearer to a lamp than this many metres is taken for the lamp's housing, and is metered at this distance.
const MIN_DISTANCE: f32 = 1.0;

/// Returns the factor for the lights under a camera of this exposure: 1, or less by a whole number of half stops.
pub(super) fn light_scale(prefab: &Prefab, pose: &Pose, exposure: f32) -> f32 {
    let SceneLights { suns, lamps } = placed_lights(prefab, pose);
    let points = if lamps.is_empty() { Vec::new() } else { sample_points(prefab, pose) };
    let lux = points.into_iter().map(|point| lamps.iter().map(|lamp| illuminance(lamp, point)).sum());
    let lamplight = quantile(lux.filter(|&lux: &f32| lux > 0.0).collect(), 1.0 - HIGHLIGHT_FRACTION);
    let stops = ((daylight(&suns) + lamplight.unwrap_or(0.0)) * exposure / TARGET_LUX).log2();
    if (OVEREXPOSURE_STOPS..100.0).contains(&stops) { (-(2.0 * stops).round() / 2.0).exp2() } else { 1.0 }
}

/// Returns the lux on a surface that faces the lamp.
fn illuminance(lamp: &Light, position: Vec3) -> f32 {
    let (normal, distance) = (lamp.position - position).normalize_and_length();
    SurfacePoint { depth: 0.0, position, normal }.illuminance(lamp) * (distance / MIN_DISTANCE).min(1.0).powi(2)
}

/// Samples points evenly over the triangles, so they are densest where the model has its detail. A file without
/// triangles gives its origin.
fn sample_points(prefab: &Prefab, pose: &Pose) -> Vec<Vec3> {
    let parts = pose.visible_parts(prefab).filter(|part| part.geometry.data().topology == Topology::Triangles);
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
        let triangle = (2 * index + 1) * total / (2 * SAMPLE_COUNT);
        let (end, part) = ends[ends.partition_point(|&(end, _)| end <= triangle)];
        if part.skeleton.is_some() {
            return pose.bounds(prefab, part).centre();
        }
        let data = part.geometry.data();
        let corners = &data.indices[data.indices.len() - 3 * (end - triangle)..];
        let [a, b, c] = [0, 1, 2].map(|corner| data.positions[corners[corner] as usize]);
        // The R2 low-discrepancy sequence covers the unit square, which is then folded into the triangle.
        let square = (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32 + 0.5).fract();
        let Vec2 { x, y } = if square.element_sum() > 1.0 { 1.0 - square } else { square };
        pose.transform(part).transform_point3(a + (b - a) * x + (c - a) * y)
    };
    (0..SAMPLE_COUNT).map(point).collect()
}
