//! Small geometries.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};

use crate::{Geometry, GeometryData, Influences, MorphTarget, Skin};

/// A surface over texture coordinates, seen from the front with u to the right and v downwards. It has no normals.
pub fn grid([columns, rows]: [u32; 2], place: impl Fn(Vec2) -> Vec3) -> GeometryData {
    let corners = (0..=rows).flat_map(|row| (0..=columns).map(move |column| vec2(column as f32, row as f32)));
    let uvs: Vec<_> = corners.map(|corner| corner / vec2(columns as f32, rows as f32)).collect();
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
    let indices = cells.flat_map(|at| [0, columns + 1, 1, 1, columns + 1, columns + 2].map(|step| at + step)).collect();
    // Adding zero turns −0 into 0, so that vertices at one place have the same bytes.
    let positions = uvs.iter().map(|&uv| place(uv) + 0.0).collect();
    GeometryData { positions, indices, uvs: [uvs, Vec::new()], ..GeometryData::default() }
}

/// A profile of radii and heights, from the top down, turned about +Y.
pub fn lathe(sides: u32, profile: &[Vec2]) -> GeometryData {
    let rows = profile.len() as u32 - 1;
    grid([sides, rows], |uv| {
        let (point, (sine, cosine)) = (profile[(uv.y * rows as f32).round() as usize], (uv.x.fract() * TAU).sin_cos());
        vec3(point.x * sine, point.y, point.x * cosine)
    })
}

/// A unit square that faces +Y.
pub fn sheet_data() -> GeometryData {
    GeometryData { normals: vec![Vec3::Y; 4], ..grid([1, 1], |uv| vec3(uv.x - 0.5, 0.0, uv.y - 0.5)) }
}

pub fn sheet() -> Geometry {
    Geometry::new(sheet_data()).unwrap()
}

pub fn cube() -> Geometry {
    let mut data = GeometryData::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let across = vec3(normal.y, normal.z, normal.x);
        let face = grid([1, 1], |uv| normal * 0.5 + across * (uv.x - 0.5) + across.cross(normal) * (uv.y - 0.5));
        data.indices.extend(face.indices.iter().map(|index| index + data.positions.len() as u32));
        data.positions.extend(face.positions);
        data.uvs[0].extend(&face.uvs[0]);
    }
    Geometry::new(data).unwrap()
}

/// Half a circle of radius 1, from the top down.
pub fn arc(steps: u32) -> Vec<Vec2> {
    let point = |step| Vec2::from((step as f32 / steps as f32 * PI).sin_cos());
    (0..steps).map(point).chain([Vec2::NEG_Y]).collect()
}

/// Of radius 1, with smooth normals.
pub fn ball(steps: u32) -> Geometry {
    let data = lathe(2 * steps, &arc(steps));
    Geometry::new(GeometryData { normals: data.positions.clone(), ..data }).unwrap()
}

/// A closed post from height 0 to 2.5, with an elbow at 1.5. Its morph targets widen it, and carry it 3 along +X.
pub fn limb() -> Geometry {
    let side = [2.5, 1.9, 1.5, 1.1, 0.0].map(|height| vec2(0.4, height));
    let data = lathe(8, &[&[vec2(0.0, 2.5)], &side[..], &[Vec2::ZERO]].concat());
    let each = |value: fn(Vec3) -> Vec3| data.positions.iter().map(|&position| value(position)).collect::<Vec<_>>();
    let upper = data.positions.iter().map(|position| ((position.y - 1.1) / 0.8).clamp(0.0, 1.0));
    let weights = upper.map(|upper| Vec4::new(1.0 - upper, upper, 0.0, 0.0)).collect();
    let wider = MorphTarget {
        positions: each(|position| position.with_y(0.0)),
        normals: each(|position| vec3(0.0, 0.2 * position.y, 0.0)),
        tangents: Vec::new(),
    };
    Geometry::new(GeometryData {
        normals: each(|position| position.with_y(0.3 * (position.y - 1.25)).normalize()),
        influences: vec![Influences { joints: vec![[0, 1, 0, 0]; data.positions.len()], weights }],
        morph_targets: vec![wider, MorphTarget { positions: each(|_| Vec3::X * 3.0), ..MorphTarget::default() }],
        ..data.clone()
    })
    .unwrap()
}

/// The limb's skin, bent towards −X.
pub fn bent(angle: f32) -> Skin {
    let elbow = Mat4::from_translation(Vec3::Y * 1.5);
    Skin { joints: vec![Mat4::IDENTITY, elbow * Mat4::from_rotation_z(angle) * elbow.inverse()] }
}
