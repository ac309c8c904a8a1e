//! Small geometries.

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};

use crate::{Geometry, GeometryData, Influences, MorphTarget, Skin, shapes};

/// A square from −1 to 1 that faces +Y, without normals.
pub fn terrain(cells: u32, height: impl Fn(Vec2) -> f32) -> GeometryData {
    let vertex = |uv: Vec2| (vec3(2.0 * uv.x - 1.0, height(uv), 2.0 * uv.y - 1.0), Vec3::Y);
    GeometryData { normals: Vec::new(), ..shapes::grid([cells; 2], vertex) }
}

/// A unit square that faces +Y.
pub fn sheet_data() -> GeometryData {
    shapes::plane(Vec2::ONE)
}

pub fn sheet() -> Geometry {
    Geometry::new(sheet_data()).unwrap()
}

pub fn cube() -> Geometry {
    Geometry::new(shapes::cuboid(Vec3::ONE)).unwrap()
}

/// A sphere of radius 1.
pub fn ball(rings: u32) -> Geometry {
    Geometry::new(shapes::sphere(1.0, 2 * rings)).unwrap()
}

/// A closed post from height 0 to 2.5, with an elbow at 1.5. Its morph targets widen it, and carry it 3 along +X.
pub fn limb() -> Geometry {
    let side = [2.5, 1.9, 1.5, 1.1, 0.0].map(|height| vec2(0.4, height));
    let data = shapes::lathe(&[&[vec2(0.0, 2.5)], &side[..], &[Vec2::ZERO]].concat(), 8);
    let each = |value: fn(Vec3) -> Vec3| data.positions.iter().map(|&position| value(position)).collect::<Vec<_>>();
    let upper = data.positions.iter().map(|position| ((position.y - 1.1) / 0.8).clamp(0.0, 1.0));
    let weights = upper.map(|upper| Vec4::new(1.0 - upper, upper, 0.0, 0.0)).collect();
    let wider = MorphTarget {
        positions: each(|position| position.with_y(0.0)),
        normals: each(|position| vec3(0.0, 0.2 * position.y, 0.0)),
        ..MorphTarget::default()
    };
    Geometry::new(GeometryData {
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
