//! Intersects a ray with meshes, in a space where the ray runs from the origin down −Z.

use glam::{DMat4, DQuat, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::coverage::is_covered;
use super::{Hit, Ray};
use crate::{Aabb, Handle, Mesh, Scene, Topology};

/// A ray that is as wide as a pixel. The width matters only for lines and points.
pub(super) struct Probe {
    pub ray: Ray,
    /// The radius at the origin.
    pub radius: f32,
    /// How much the radius grows with each unit of distance.
    pub widening: f32,
}

impl Probe {
    fn radius_at(&self, distance: f32) -> f32 {
        self.radius + self.widening * distance
    }

    pub fn nearest(&self, scene: &Scene, mut wanted: impl FnMut(Handle<Mesh>, &Mesh) -> bool) -> Option<Hit> {
        let rotation = DQuat::from_rotation_arc(self.ray.direction.as_dvec3().try_normalize()?, DVec3::NEG_Z);
        let to_ray = DMat4::from_quat(rotation) * DMat4::from_translation(-self.ray.origin.as_dvec3());
        let meshes = scene.meshes.iter().filter(|&(handle, mesh)| mesh.visible && wanted(handle, mesh));
        let boxes = meshes.filter_map(|(handle, mesh)| {
            let transform = (to_ray * mesh.transform.as_dmat4()).as_mat4();
            let bounds = mesh.geometry.posed_bounds(mesh.joints(scene), &mesh.morph_weights).transformed(&transform);
            Some((self.entry(&bounds.padded())?, handle, mesh, transform))
        });
        let mut boxes: Vec<_> = boxes.collect();
        boxes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let mut nearest: Option<Hit> = None;
        for (entry, handle, mesh, transform) in boxes {
            let max_distance = nearest.map_or(self.ray.range.end, |hit| hit.distance);
            if entry > max_distance {
                break;
            }
            nearest = self.intersect_mesh(scene, handle, mesh, &transform, max_distance).or(nearest);
        }
        nearest.map(|hit| Hit { normal: (rotation.inverse() * hit.normal.as_dvec3()).as_vec3(), ..hit })
    }

    /// Returns the distance at which the ray enters a box, or `None` if it misses.
    fn entry(&self, &Aabb { min, max }: &Aabb) -> Option<f32> {
        let gap = min.xy().max(-max.xy()).max_element();
        (gap <= self.radius_at(-min.z) && -min.z >= self.ray.range.start).then_some(-max.z)
    }

    /// Returns the nearest hit on one mesh before `max_distance`. The hit's normal is still in the ray's space.
    fn intersect_mesh(
        &self,
        scene: &Scene,
        handle: Handle<Mesh>,
        mesh: &Mesh,
        to_ray: &Mat4,
        mut max_distance: f32,
    ) -> Option<Hit> {
        let data = mesh.geometry.data();
        let joints = mesh.joints(scene);
        let material = scene.get(mesh.material).ok()?;
        let vertices = mesh.geometry.posed_positions(joints, &mesh.morph_weights, to_ray);
        let front = mesh.geometry.winding(joints, to_ray).filter(|_| !material.shows_both_sides());
        let count = data.topology.corners();
        let mut nearest = None;
        for (primitive, indices) in data.indices.chunks_exact(count).enumerate() {
            let indices = [0, 1, 2].map(|corner| indices[corner.min(count - 1)] as usize);
            let corners @ [a, b, c] = indices.map(|index| vertices[index]);
            let is_triangle = data.topology == Topology::Triangles;
            let weights =
                if is_triangle { weights_at_origin(corners.map(Vec3::xy), front) } else { self.nearest_on_line(a, b) };
            let Some(weights) = weights else { continue };
            let distance = -weights.dot(Vec3::new(a.z, b.z, c.z));
            if (self.ray.range.start..max_distance).contains(&distance) && is_covered(material, data, indices, weights)
            {
                let normal = (b - a).cross(c - a).normalize_or(Vec3::Z);
                let position = self.ray.at(distance);
                let normal = normal * normal.z.signum();
                nearest = Some(Hit { mesh: handle, distance, position, normal, primitive, weights });
                max_distance = distance;
            }
        }
        nearest
    }

    /// Returns the weights of a line's ends at its nearest point to the ray, if that is within the ray's radius.
    fn nearest_on_line(&self, a: Vec3, b: Vec3) -> Option<Vec3> {
        let along = (b - a).xy();
        let t = Some(-a.xy().dot(along) / along.length_squared()).filter(|t| t.is_finite());
        let t = t.unwrap_or(0.0).clamp(0.0, 1.0);
        let point = a.lerp(b, t);
        (point.xy().length() < self.radius_at(-point.z)).then_some(Vec3::new(1.0 - t, t, 0.0))
    }
}

/// Returns the barycentric weights of the origin in a 2D triangle, if the triangle contains it. If `front` is given, a
/// triangle of the other [winding](crate::Geometry::winding) is culled.
///
/// The test is watertight, since two triangles compute their common edge in the same way.
pub(crate) fn weights_at_origin([a, b, c]: [Vec2; 3], front: Option<f32>) -> Option<Vec3> {
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let whole = areas.element_sum();
    let weights = areas / whole;
    (front.is_none_or(|front| front * whole > 0.0) && weights.cmpge(Vec3::ZERO).all()).then_some(weights)
}
