//! Simple solids that stand on the ground.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3, vec2};

/// Indexed triangles, counter-clockwise from outside.
#[derive(Default)]
pub struct Shape {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

impl Shape {
    /// Returns texture coordinates by box projection: each vertex is transformed by `place`, and projected along the
    /// axis that is nearest to its normal.
    pub fn projected_uvs(&self, place: impl Fn(Vec3) -> Vec3) -> Vec<[f32; 2]> {
        let project = |(&position, &normal): (&[f32; 3], &[f32; 3])| {
            let Vec3 { x, y, z } = place(position.into());
            [[z, -y], [x, z], [x, -y]][Vec3::from(normal).abs().max_position()]
        };
        self.positions.iter().zip(&self.normals).map(project).collect()
    }
}

/// Points of a smooth outline from bottom to top, as radius and height, each with its normal.
pub type Strip = Vec<[Vec2; 2]>;

/// Returns eight shapes, of 12, 24, 48, 128, 224, 576, 960 and 2,016 triangles.
pub fn casters() -> [Shape; 8] {
    [
        block(0.3, 0.0, 0.9),
        tapered(6, 0.15, 0.15, 1.8),
        tapered(24, 0.35, 0.0, 1.2),
        tapered(32, 0.25, 0.25, 1.0),
        lathe(16, &[arc(vec2(0.0, 0.3), 0.3, PI, 8)]),
        lathe(24, &[arc(vec2(0.3, 0.5), 0.1, TAU, 12)]),
        lathe(32, &[arc(vec2(0.0, 0.9), 0.35, PI, 16)]),
        lathe(42, &[arc(vec2(0.35, 1.0), 0.12, TAU, 24)]),
    ]
}

/// Revolves outlines about +Y.
pub fn lathe(segments: u32, strips: &[Strip]) -> Shape {
    let mut shape = Shape::default();
    for strip in strips {
        let base = shape.positions.len() as u32;
        for [point, normal] in strip {
            for segment in 0..segments {
                let (sin, cos) = (TAU * segment as f32 / segments as f32).sin_cos();
                shape.positions.push([point.x * sin, point.y, point.x * cos]);
                shape.normals.push([normal.x * sin, normal.y, normal.x * cos]);
            }
        }
        for (ring, pair) in (base..).step_by(segments as usize).zip(strip.windows(2)) {
            let off_axis = |end: usize| pair[end][0].x > 1e-6;
            for segment in 0..segments {
                let a = ring + segment;
                let b = ring + (segment + 1) % segments;
                shape.indices.extend(off_axis(0).then_some([a, b, b + segments]).into_iter().flatten());
                shape.indices.extend(off_axis(1).then_some([a, b + segments, a + segments]).into_iter().flatten());
            }
        }
    }
    shape
}

/// Returns an arc that starts at the lowest point of its circle.
pub fn arc(centre: Vec2, radius: f32, sweep: f32, steps: u32) -> Strip {
    let normals = (0..=steps).map(|step| Vec2::from_angle(sweep * step as f32 / steps as f32 - FRAC_PI_2));
    normals.map(|normal| [centre + radius * normal, normal]).collect()
}

/// A capped cylinder or cone.
pub fn tapered(segments: u32, bottom: f32, top: f32, height: f32) -> Shape {
    let outline = [Vec2::ZERO, vec2(bottom, 0.0), vec2(top, height), vec2(0.0, height)];
    let side = |ends: &[Vec2]| {
        let normal = -(ends[1] - ends[0]).try_normalize()?.perp();
        Some(vec![[ends[0], normal], [ends[1], normal]])
    };
    lathe(segments, &outline.windows(2).filter_map(side).collect::<Vec<_>>())
}

/// A flat-shaded box with a square footprint.
pub fn block(half_width: f32, bottom: f32, top: f32) -> Shape {
    let mut shape = Shape::default();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        shape.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| shape.positions.len() as u32 + corner));
        let mut normal = [0.0; 3];
        normal[axis] = sign;
        for (u, v) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
            let mut corner = normal;
            corner[(axis + 1) % 3] = u * sign;
            corner[(axis + 2) % 3] = v;
            let [x, y, z] = corner;
            shape.positions.push([x * half_width, if y > 0.0 { top } else { bottom }, z * half_width]);
            shape.normals.push(normal);
        }
    }
    shape
}
