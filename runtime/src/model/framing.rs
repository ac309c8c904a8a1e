//! Makes a camera for a file that has none.

use glam::{Mat4, Quat, Vec2, Vec3};

use super::motion_bounds::{MotionBounds, union};
use super::prefab::Prefab;
use crate::{Aabb, Camera, Material, Projection};

/// Whether the material's colour is independent of the lights.
pub(super) fn is_self_lit(material: &Material) -> bool {
    material.unlit || (material.emissive != Vec3::ZERO && material.base_colour.truncate() == Vec3::ZERO)
}

/// Returns the ascending indices of the parts that are sky domes: self-lit parts that surround all the lit ones.
pub(super) fn sky_domes(prefab: &Prefab, extent: &MotionBounds) -> Vec<usize> {
    let (self_lit, lit): (Vec<usize>, Vec<usize>) =
        (0..prefab.parts.len()).partition(|&part| is_self_lit(&prefab.materials[prefab.parts[part].material]));
    let lit = union(lit.iter().map(|&part| &extent.parts[part]));
    let surrounds = |sky: &Aabb| {
        let is_large = sky.half_size().min_element() > 0.25 * sky.radius() && sky.radius() > lit.radius();
        is_large && sky.distance_squared(lit.centre()) == 0.0
    };
    self_lit.into_iter().filter(|&part| !lit.is_empty() && surrounds(&extent.parts[part])).collect()
}

/// Returns the boxes to frame. That is all of them, unless a flat ground or a sky dome would make the rest tiny.
fn subject(extent: &MotionBounds, sky_domes: &[usize]) -> Vec<Aabb> {
    let radius = extent.whole.radius();
    let is_ground = |part: &Aabb| part.radius() > 0.5 * radius && part.half_size().y < 0.01 * radius;
    let without_sky = extent.parts.iter().enumerate().filter(|(index, _)| sky_domes.binary_search(index).is_err());
    let without_sky: Vec<Aabb> = without_sky.map(|(_, part)| *part).collect();
    let ground = union(&without_sky);
    if (1e-6 * radius..radius / 20.0).contains(&ground.radius()) && !ground.is_empty() {
        return subject(&MotionBounds { parts: without_sky, eyes: Vec::new(), whole: ground }, &[]);
    }
    let without_ground = union(without_sky.iter().filter(|part| !is_ground(part)));
    let dwarfed = !without_ground.is_empty() && (1e-6 * radius..radius / 20.0).contains(&without_ground.radius());
    // The margin leaves room for the subject's shadow.
    let margin = 0.3 * without_ground.radius();
    if dwarfed {
        vec![Aabb { min: without_ground.min - margin, max: without_ground.max + margin }]
    } else {
        extent.parts.iter().copied().filter(|part| !part.is_empty()).collect()
    }
}

/// A camera that frames a model.
pub(super) struct Framing {
    pub transform: Mat4,
    pub camera: Camera,
    /// The aspect ratio of the region that it must show.
    pub aspect: f32,
}

/// Returns a three-quarter view of the model's front, which in glTF is +Z.
pub(super) fn framing(extent: &MotionBounds, sky_domes: &[usize]) -> Framing {
    let subject = subject(extent, sky_domes);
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
    Framing {
        transform: Mat4::from_rotation_translation(rotation, eye),
        camera: Camera { projection, ..Camera::default() },
        aspect: half.x / half.y,
    }
}
