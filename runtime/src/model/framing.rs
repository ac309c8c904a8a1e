//! The camera of a file that has none.

use glam::{Mat4, Quat, Vec2, Vec3};

use super::blueprint::Blueprint;
use super::extent::{Extent, union};
use crate::{Aabb, Camera, Material, Projection};

/// Whether it takes no light.
pub(super) fn is_painted(material: &Material) -> bool {
    material.unlit || (material.emissive != Vec3::ZERO && material.base_colour.truncate() == Vec3::ZERO)
}

/// The parts that are a painted sky, ascending: they take no light, and stand around all that does.
pub(super) fn skies(blueprint: &Blueprint, extent: &Extent) -> Vec<usize> {
    let (painted, lit): (Vec<usize>, Vec<usize>) =
        (0..blueprint.parts.len()).partition(|&part| is_painted(&blueprint.materials[blueprint.parts[part].material]));
    let lit = union(lit.iter().map(|&part| &extent.parts[part]));
    let surrounds = |sky: &Aabb| {
        let roomy = sky.half_size().min_element() > 0.25 * sky.radius() && sky.radius() > lit.radius();
        roomy && sky.distance_squared(lit.centre()) == 0.0
    };
    painted.into_iter().filter(|&part| !lit.is_empty() && surrounds(&extent.parts[part])).collect()
}

/// The boxes to frame: all, unless a flat ground or a sky is so large that the rest would be a speck.
fn subject(extent: &Extent, skies: &[usize]) -> Vec<Aabb> {
    let radius = extent.whole.radius();
    let is_ground = |part: &Aabb| part.radius() > 0.5 * radius && part.half_size().y < 0.01 * radius;
    let grounded = extent.parts.iter().enumerate().filter(|(index, _)| skies.binary_search(index).is_err());
    let grounded: Vec<Aabb> = grounded.map(|(_, part)| *part).collect();
    let ground = union(&grounded);
    if (1e-6 * radius..radius / 20.0).contains(&ground.radius()) && !ground.is_empty() {
        return subject(&Extent { parts: grounded, eyes: Vec::new(), whole: ground }, &[]);
    }
    let standing = union(grounded.iter().filter(|part| !is_ground(part)));
    let dwarfed = !standing.is_empty() && (1e-6 * radius..radius / 20.0).contains(&standing.radius());
    // With room for its shadow.
    let room = 0.3 * standing.radius();
    if dwarfed {
        vec![Aabb { min: standing.min - room, max: standing.max + room }]
    } else {
        extent.parts.iter().copied().filter(|part| !part.is_empty()).collect()
    }
}

/// A three-quarter view of the front, which in glTF is +Z: its place, its lens, and the shape of what it must show.
pub(super) fn framing(extent: &Extent, skies: &[usize]) -> (Mat4, Camera, f32) {
    let subject = subject(extent, skies);
    let whole = union(&subject);
    let centre = whole.centre();
    let radius = whole.radius();
    let size = whole.half_size();
    // Something long is seen more from the side, and something flat more from above.
    let yaw = if size.z > 1.5 * size.x { 0.95 } else { 0.45 };
    let pitch = if size.y < 0.25 * size.x.min(size.z) { 0.7 } else { 0.3 };
    let mut rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch);
    let eye = centre + rotation * Vec3::Z * (3.0 * radius);
    let outline = |rotation: Quat| {
        let corners = subject.iter().flat_map(Aabb::corners).map(|corner| rotation.inverse() * (corner - eye));
        Aabb::around(corners.map(|corner| corner / -corner.z))
    };
    let forward = (rotation * outline(rotation).centre()).normalize_or(Vec3::NEG_Z);
    rotation = Quat::from_mat3(&crate::scene::facing(forward));
    let Aabb { min, max } = outline(rotation);
    let half = (max.max(-min).truncate() * 1.08).max(Vec2::splat(0.02));
    let projection = Projection::Perspective { fov_y: 2.0 * half.y.atan(), near: 0.05 * radius, far: None };
    (Mat4::from_rotation_translation(rotation, eye), Camera { projection, ..Camera::default() }, half.x / half.y)
}
