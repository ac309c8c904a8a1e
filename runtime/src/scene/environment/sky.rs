//! The panorama of the procedural sky.
//!
//! Its four channels are the weights of an environment's sky, horizon, ground and soft boxes, and not colours.
//! Filtering is linear, so this one panorama serves every choice of colours.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use super::EnvironmentMap;

const SIZE: [u32; 2] = [256, 128];

/// A rectangular area light. Its X is the azimuth from +Z towards +X, and its Y the elevation, both in radians.
struct SoftBox {
    centre: Vec2,
    half_size: Vec2,
    /// The angle over which its edge fades.
    edge_width: f32,
    strength: f32,
}

const fn soft_box(centre: [f32; 2], half_size: [f32; 2], edge_width: f32, strength: f32) -> SoftBox {
    SoftBox { centre: Vec2::from_array(centre), half_size: Vec2::from_array(half_size), edge_width, strength }
}

/// They are arranged for a camera on the +Z side. None is straight behind it, which would wash out whatever faces it.
const SOFT_BOXES: [SoftBox; 8] = [
    // The key light, a tall strip opposite it, a rim light, a low strip behind and a bar overhead.
    soft_box([-0.85, 0.62], [0.32, 0.19], 0.06, 1.0),
    soft_box([1.15, 0.3], [0.1, 0.36], 0.06, 0.7),
    soft_box([2.5, 0.5], [0.28, 0.13], 0.06, 0.8),
    soft_box([-2.05, 0.25], [0.08, 0.3], 0.06, 0.6),
    soft_box([0.5, 1.15], [0.7, 0.05], 0.06, 0.6),
    // The pools of light that the first three make on the floor.
    soft_box([-0.75, -0.6], [0.5, 0.3], 0.6, 0.17),
    soft_box([1.15, -0.45], [0.22, 0.3], 0.4, 0.15),
    soft_box([2.6, -0.6], [0.45, 0.3], 0.6, 0.12),
];

pub(crate) static SKY: LazyLock<EnvironmentMap> = LazyLock::new(|| {
    let [width, height] = SIZE;
    let texels = (0..height).flat_map(|y| {
        let elevation = (0.5 - (y as f32 + 0.5) / height as f32) * PI;
        let gradient = gradient(elevation.sin());
        // The middle of a panorama is +X, and it runs on towards +Z.
        let azimuth = move |x: u32| (0.75 - (x as f32 + 0.5) / width as f32) * TAU;
        (0..width).map(move |x| gradient.extend(SOFT_BOXES.iter().map(|lamp| lamp.light(azimuth(x), elevation)).sum()))
    });
    EnvironmentMap::stored(SIZE, texels, 1.0)
});

/// Returns the weights of sky, horizon and ground, which sum to one.
fn gradient(height: f32) -> Vec3 {
    let above = smoothstep(0.5 + height / 0.12);
    let sky = height.max(0.0).sqrt();
    Vec3::new(sky * above, (1.0 - sky) * above, 1.0 - above)
}

impl SoftBox {
    fn light(&self, azimuth: f32, elevation: f32) -> f32 {
        let azimuth_offset = (azimuth - self.centre.x + PI).rem_euclid(TAU) - PI;
        let inside = |offset: f32, half_size: f32| smoothstep(0.5 + (half_size - offset.abs()) / self.edge_width);
        self.strength * inside(azimuth_offset, self.half_size.x) * inside(elevation - self.centre.y, self.half_size.y)
    }
}

fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
