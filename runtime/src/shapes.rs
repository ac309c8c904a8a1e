//! Simple shapes, with normals and texture coordinates, centred on the origin.
//!
//! ```
//! use shaderpact_runtime::glam::{Mat4, Vec3};
//! use shaderpact_runtime::{Geometry, Material, Mesh, Scene, shapes};
//!
//! let mut scene = Scene::new();
//! let ball = Geometry::new(shapes::sphere(0.5, 32))?;
//! let red = scene.add(Material::coloured(Vec3::X))?;
//! scene.add(Mesh::new(ball, red, Mat4::IDENTITY))?;
//! # Ok::<(), shaderpact_runtime::Error>(())
//! ```

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat3, Mat4, Vec2, Vec3};

use crate::GeometryData;

/// A rectangle that faces +Z.
pub fn quad(size: Vec2) -> GeometryData {
    grid([1, 1], |uv| (((uv - 0.5) * size * Vec2::new(1.0, -1.0)).extend(0.0), Vec3::Z))
}

/// A rectangle that faces +Y, with its size along X and Z.
pub fn plane(size: Vec2) -> GeometryData {
    merged([(quad(size), Mat4::from_mat3(Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y)))])
}

/// A box with flat sides.
pub fn cuboid(size: Vec3) -> GeometryData {
    let side = |normal: Vec3| {
        let rotation = crate::scene::facing(-normal);
        let extent = (rotation.transpose() * size).abs();
        (quad(extent.truncate()), Mat4::from_mat3(rotation) * Mat4::from_translation(Vec3::Z * extent.z / 2.0))
    };
    merged(Vec3::AXES.into_iter().flat_map(|axis| [side(axis), side(-axis)]))
}

/// A ball, with `segments` around its equator.
pub fn sphere(radius: f32, segments: u32) -> GeometryData {
    revolved([segments, segments.div_ceil(2).max(2)], |v| {
        let normal =
            if v == 0.0 || v == 1.0 { Vec2::Y * (1.0 - 2.0 * v) } else { Vec2::from_angle(FRAC_PI_2 - PI * v) };
        (normal * radius, normal)
    })
}

/// A ring around the Y axis. `radius` is to the middle of the tube.
pub fn torus(radius: f32, tube_radius: f32, segments: u32) -> GeometryData {
    revolved([segments, (segments / 2).max(3)], |v| {
        let normal = Vec2::from_angle(-TAU * v.fract());
        (Vec2::X * radius + normal * tube_radius, normal)
    })
}

/// A closed cylinder around the Y axis.
pub fn cylinder(radius: f32, height: f32, segments: u32) -> GeometryData {
    let half = height / 2.0;
    lathe(&[[0.0, half], [radius, half], [radius, -half], [0.0, -half]].map(Vec2::from), segments)
}

/// A surface of revolution about the Y axis. The outline's points are radius and height, from the top down the outside.
/// The surface is smooth except where the outline turns by more than about 40°.
pub fn lathe(outline: &[Vec2], segments: u32) -> GeometryData {
    let sides: Vec<Vec2> = outline.windows(2).map(|ends| (ends[1] - ends[0]).perp().normalize_or_zero()).collect();
    let mut rings = Vec::new();
    for (index, &side) in sides.iter().enumerate() {
        let smooth = |other: usize| sides.get(other).copied().filter(|other| other.dot(side) > 0.75);
        if smooth(index.wrapping_sub(1)).is_none() {
            rings.push((outline[index], side));
        }
        rings.push((outline[index + 1], (side + smooth(index + 1).unwrap_or(side)).normalize_or_zero()));
    }
    let Some(rows) = rings.len().checked_sub(1) else { return GeometryData::default() };
    revolved([segments, rows as u32], |v| rings[(v * rows as f32).round() as usize])
}

/// Revolves a profile. `ring` returns the radius and height of a row, and its normal in that plane.
fn revolved([segments, rows]: [u32; 2], ring: impl Fn(f32) -> (Vec2, Vec2)) -> GeometryData {
    grid([segments.max(3), rows], |uv| {
        // The last column must land on the first exactly, or the shape has a crack.
        let (point, normal) = ring(uv.y);
        let (sin, cos) = (TAU * uv.x.fract()).sin_cos();
        let revolve = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos) + 0.0;
        (revolve(point), revolve(normal))
    })
}

/// A sheet of columns and rows, at least one of each. `vertex` gives the position and the normal at texture
/// coordinates, which run right and down as seen from the front. Triangles without area are left out.
pub fn grid(cells: [u32; 2], vertex: impl Fn(Vec2) -> (Vec3, Vec3)) -> GeometryData {
    let [columns, rows] = cells.map(|count| count.max(1));
    let cells = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let uv = |(column, row)| Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
    let uvs: Vec<Vec2> = cells(columns + 1, rows + 1).map(uv).collect();
    let (positions, normals): (Vec<_>, Vec<_>) = uvs.iter().map(|&uv| vertex(uv)).unzip();
    let triangles = cells(columns, rows).flat_map(|(column, row)| {
        let above = row * (columns + 1) + column;
        let below = (row + 1) * (columns + 1) + column;
        [[above, below, below + 1], [above, below + 1, above + 1]]
    });
    let has_area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| positions[corner as usize]);
        a != b && b != c && c != a
    };
    let indices = triangles.filter(has_area).flatten().collect();
    GeometryData { positions, normals, indices, uvs: [uvs, Vec::new()], ..GeometryData::default() }
}

/// Merges shapes of this module into one, applying a transform to each. The transforms must not mirror.
pub(crate) fn merged(pieces: impl IntoIterator<Item = (GeometryData, Mat4)>) -> GeometryData {
    let mut all = GeometryData::default();
    for (piece, transform) in pieces {
        let first = all.positions.len() as u32;
        let normal_matrix = Mat3::from_mat4(transform).inverse().transpose();
        all.indices.extend(piece.indices.iter().map(|index| first + index));
        all.positions.extend(piece.positions.iter().map(|&position| transform.transform_point3(position)));
        all.normals.extend(piece.normals.iter().map(|&normal| (normal_matrix * normal).normalize_or_zero()));
        all.uvs[0].extend(&piece.uvs[0]);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_enclose_their_volume_and_face_the_way_of_their_normals() {
        for (shape, volume) in [
            (cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
            (sphere(2.0, 64), 32.0 / 3.0 * PI),
            (cylinder(2.0, 3.0, 64), 12.0 * PI),
            (torus(2.0, 0.5, 64), PI * PI),
            (plane(Vec2::ONE), 0.0),
        ] {
            let mut enclosed = 0.0;
            for corners in shape.indices.chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|corner| shape.positions[corners[corner] as usize]);
                assert!((b - a).cross(c - a).normalize().dot(shape.normals[corners[0] as usize]) > 0.98);
                enclosed += a.dot(b.cross(c)) / 6.0;
            }
            assert!((enclosed - volume).abs() <= 0.01 * volume, "{enclosed} for {volume}");
        }
    }
}
