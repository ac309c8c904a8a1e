//! A ray caster in double precision. It reads the scene's public values alone, and shares no code with the renderer.

use glam::{DMat4, DVec2, DVec3, Vec2, Vec3, dvec2};

use crate::{AlphaMode, Camera, Handle, Material, Mesh, Projection, Scene};

/// The position and normal of each vertex in the world, by glTF's rules for morphing and skinning.
pub fn posed(scene: &Scene, mesh: &Mesh) -> Vec<(DVec3, DVec3)> {
    let data = mesh.geometry.data();
    let vertex = |at: usize| {
        let entry = |list: &[Vec3]| list.get(at).copied().unwrap_or_default().as_dvec3();
        let mut position = entry(&data.positions);
        let mut normal = entry(&data.normals).normalize_or_zero();
        for (target, &weight) in data.morph_targets.iter().zip(&mesh.morph_weights) {
            let listed = target.vertices.iter().position(|&vertex| vertex as usize == at);
            let Some(place) = listed.or(target.vertices.is_empty().then_some(at)) else { continue };
            let offset = |list: &[Vec3]| list.get(place).copied().unwrap_or_default().as_dvec3() * f64::from(weight);
            position += offset(&target.positions);
            normal += offset(&target.normals);
        }
        let skin = mesh.skin.map_or(DMat4::IDENTITY, |skin| {
            let joints = &scene.get(skin).unwrap().joints;
            let influences =
                data.influences.iter().flat_map(|set| set.joints[at].into_iter().zip(set.weights[at].to_array()));
            influences.map(|(joint, weight)| joints[usize::from(joint)].as_dmat4() * f64::from(weight)).sum()
        });
        let to_world = mesh.transform.as_dmat4() * skin;
        let normal = glam::DMat3::from_mat4(to_world).inverse().transpose() * normal;
        ((to_world * position.extend(1.0)).truncate(), normal.normalize_or_zero())
    };
    (0..data.positions.len()).map(vertex).collect()
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub mesh: Handle<Mesh>,
    pub position: DVec3,
    /// The triangle's normal, on the side that the ray came from.
    pub face: DVec3,
    /// The interpolated normal, on the same side.
    pub normal: DVec3,
    /// The direction back along the ray.
    pub towards_origin: DVec3,
}

struct Triangle {
    corner: DVec3,
    edges: [DVec3; 2],
    normals: [DVec3; 3],
    uvs: [Vec2; 3],
}

/// A few triangles of one mesh, with their bounding sphere.
struct Patch<'a> {
    handle: Handle<Mesh>,
    mesh: &'a Mesh,
    material: &'a Material,
    centre: DVec3,
    radius: f64,
    triangles: Vec<Triangle>,
}

pub struct Tracer<'a> {
    camera: &'a Camera,
    size: DVec2,
    patches: Vec<Patch<'a>>,
}

impl<'a> Tracer<'a> {
    /// Looks through the scene's first camera, which must fill the picture. Every triangle has two sides.
    pub fn new(scene: &'a Scene, size: [u32; 2]) -> Self {
        let mut patches = Vec::new();
        for (handle, mesh) in scene.iter::<Mesh>().filter(|(_, mesh)| mesh.visible) {
            let data = mesh.geometry.data();
            let vertices = posed(scene, mesh);
            let material = scene.get(mesh.material);
            let triangle = |indices: &[u32]| {
                let indices = [0, 1, 2].map(|corner| indices[corner] as usize);
                let [a, b, c] = indices.map(|at| vertices[at].0);
                let normals = indices.map(|at| vertices[at].1);
                let uvs = indices.map(|at| data.uvs[0].get(at).copied().unwrap_or_default());
                Triangle { corner: a, edges: [b - a, c - a], normals, uvs }
            };
            patches.extend(data.indices.chunks(3 * 16).map(|indices| {
                let corners = indices.iter().map(|&at| vertices[at as usize].0);
                let centre = corners.clone().sum::<DVec3>() / indices.len() as f64;
                let radius = corners.map(|corner| corner.distance(centre)).fold(0.0, f64::max);
                let triangles = indices.chunks(3).map(triangle).collect();
                Patch { handle, mesh, material: material.clone().unwrap(), centre, radius, triangles }
            }));
        }
        Self { camera: scene.iter().next().unwrap().1, size: glam::UVec2::from(size).as_dvec2(), patches }
    }

    /// What the middle of a pixel shows, unless that is an edge, where rounding decides.
    pub fn surface(&self, x: u32, y: u32) -> Option<Hit> {
        let middle = dvec2(f64::from(x), f64::from(y)) + 0.5;
        let hit = self.look(middle)?;
        let alike = |other: Hit| other.mesh == hit.mesh && other.face.dot(hit.face) > 0.999;
        let nearby = [dvec2(0.1, 0.0), dvec2(-0.05, 0.09), dvec2(-0.05, -0.09)];
        nearby.iter().all(|step| self.look(middle + step).is_some_and(alike)).then_some(hit)
    }

    pub fn look(&self, pixel: DVec2) -> Option<Hit> {
        let across = ((pixel - self.size / 2.0) / (self.size.y / 2.0) * dvec2(1.0, -1.0)).extend(0.0);
        let (origin, direction) = match self.camera.projection {
            Projection::Perspective { fov_y, .. } => (DVec3::ZERO, across * f64::from(fov_y / 2.0).tan() - DVec3::Z),
            Projection::Orthographic { half_height, .. } => (across * f64::from(half_height), DVec3::NEG_Z),
        };
        let to_world = |v: DVec3, w| (self.camera.transform.as_dmat4() * v.extend(w)).truncate();
        self.cast(to_world(origin, 1.0), to_world(direction, 0.0).normalize(), f64::INFINITY, |_| true)
    }

    /// The nearest hit on any of the chosen meshes, within `reach` along a unit direction.
    pub fn cast(&self, origin: DVec3, direction: DVec3, mut reach: f64, chosen: fn(&Mesh) -> bool) -> Option<Hit> {
        let mut nearest = None;
        for patch in &self.patches {
            if (patch.centre - origin).cross(direction).length() > patch.radius || !chosen(patch.mesh) {
                continue;
            }
            for Triangle { corner, edges: [first, second], normals, uvs } in &patch.triangles {
                let face = first.cross(*second);
                let offset = origin - *corner;
                let determinant = -direction.dot(face);
                let turn = offset.cross(direction);
                let distance = offset.dot(face) / determinant;
                let u = second.dot(turn) / determinant;
                let v = -first.dot(turn) / determinant;
                let inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 && distance < reach;
                if inside
                    && is_solid(patch.material, uvs[0] + (uvs[1] - uvs[0]) * u as f32 + (uvs[2] - uvs[0]) * v as f32)
                {
                    let face = face.normalize() * determinant.signum();
                    let normal = (normals[0] * (1.0 - u - v) + normals[1] * u + normals[2] * v).normalize_or(face);
                    let position = origin + direction * distance;
                    let normal = normal * normal.dot(face).signum();
                    nearest = Some(Hit { mesh: patch.handle, position, face, normal, towards_origin: -direction });
                    reach = distance;
                }
            }
        }
        nearest
    }
}

fn is_solid(material: &Material, uv: Vec2) -> bool {
    let AlphaMode::Mask(cutoff) = material.alpha else { return true };
    let texel = material.base_colour_texture.as_ref().map_or(u8::MAX, |used| {
        let size = glam::UVec2::from(used.texture.size());
        let at = (used.transform.transform_point2(uv).fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        used.texture.rgba()[(at.y * size.x + at.x) as usize * 4 + 3]
    });
    material.base_colour.w * f32::from(texel) / 255.0 >= cutoff
}
