//! Rays through a camera, and the meshes that they hit. Picking reads only the scene, and needs no device.

mod coverage;
mod intersect;

use std::ops::Range;

use glam::{Vec2, Vec3};

use self::intersect::Probe;
pub(crate) use self::intersect::weights_at_origin;
use crate::{Camera, Handle, Mesh, Projection, Scene};

/// A ray in world space, limited to a range of distances.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where distances are measured from.
    pub origin: Vec3,
    /// The direction, of length 1.
    pub direction: Vec3,
    /// The distances at which it can hit something.
    pub range: Range<f32>,
}

impl Ray {
    /// Creates a ray of unlimited length. A zero direction hits nothing.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction: direction.normalize_or_zero(), range: 0.0..f32::INFINITY }
    }

    /// The point at a distance.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// Where a ray hits a mesh, in the mesh's current pose.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The mesh.
    pub mesh: Handle<Mesh>,
    /// The distance along the ray.
    pub distance: f32,
    /// The position in world space.
    pub position: Vec3,
    /// The triangle's geometric normal, on the side that the ray came from. A line or a point faces the ray.
    pub normal: Vec3,
    /// Which triangle, line or point of the geometry's indices it is.
    pub primitive: usize,
    /// The barycentric weights of the primitive's vertices.
    pub weights: Vec3,
}

impl Camera {
    /// The ray through a point of a picture of this size, between the near and the far plane. `None` outside the
    /// viewport.
    ///
    /// The point is in pixels from the top left, as a cursor's is: the middle of the first pixel is (0.5, 0.5).
    ///
    /// ```
    /// # use shaderpact_runtime::{glam::*, *};
    /// let ray = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO).ray([640, 480], vec2(320.0, 240.0)).unwrap();
    /// assert_eq!(ray.at(5.0), Vec3::ZERO);
    /// ```
    pub fn ray(&self, picture: [u32; 2], point: Vec2) -> Option<Ray> {
        Some(self.probe(picture, point)?.ray)
    }

    fn probe(&self, picture: [u32; 2], point: Vec2) -> Option<Probe> {
        let [min, max] = self.viewport.pixels(picture).map(|corner| corner.as_vec2());
        if !(point.cmpge(min) & point.cmplt(max)).all() {
            return None;
        }
        // `across` is measured from the viewport's centre with Y up, in units of half its height.
        let pixel = 2.0 / (max.y - min.y);
        let across = (point - min.midpoint(max)) * Vec2::new(pixel, -pixel);
        let eye = self.transform.w_axis.truncate();
        let rotation = self.rotation()?;
        Some(match self.projection {
            Projection::Perspective { fov_y, near, far } => {
                let spread = (fov_y / 2.0).tan();
                let (direction, slant) = (across * spread).extend(-1.0).normalize_and_length();
                let range = near * slant..far.unwrap_or(f32::INFINITY) * slant;
                let ray = Ray { origin: eye, direction: rotation * direction, range };
                Probe { ray, radius: 0.0, widening: 0.5 * pixel * spread / slant }
            }
            Projection::Orthographic { half_height, near, far } => {
                let origin = eye + rotation * (across * half_height).extend(0.0);
                let ray = Ray { origin, direction: -rotation.z_axis, range: near..far };
                Probe { ray, radius: 0.5 * pixel * half_height, widening: 0.0 }
            }
        })
    }
}

impl Scene {
    /// Returns the mesh that a picture of this size shows at a [point](Camera::ray), through the last camera to draw
    /// there.
    ///
    /// It follows layers, poses, sidedness and cut-outs. Glass counts, and so does a blended surface wherever it shows
    /// at all. Lines and points are a pixel wide.
    ///
    /// It runs no [shader](crate::Material::shader), so it hits a mesh that has one as if it were not displaced or cut.
    /// [`Renderer::read_meshes`](crate::Renderer::read_meshes) has those as they were drawn.
    ///
    /// ```
    /// # use shaderpact_runtime::{glam::*, *};
    /// let mut scene = Scene::new();
    /// let paint = scene.add(Material::default())?;
    /// let block = scene.add(Mesh::new(Geometry::new(shapes::cuboid(Vec3::ONE))?, paint, Mat4::IDENTITY))?;
    /// scene.add(Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO))?;
    ///
    /// let hit = scene.pick([640, 480], vec2(320.0, 240.0)).unwrap();
    /// assert_eq!((hit.mesh, hit.distance, hit.normal), (block, 4.5, Vec3::Z));
    /// assert_eq!(scene.pick([640, 480], vec2(10.0, 10.0)), None);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pick(&self, picture: [u32; 2], point: Vec2) -> Option<Hit> {
        let mut cameras: Vec<_> = self.cameras.iter().filter(|(_, camera)| camera.active).collect();
        cameras.sort_unstable_by_key(|&(handle, camera)| (camera.order, handle));
        for (_, camera) in cameras.into_iter().rev() {
            let Some(probe) = camera.probe(picture, point) else { continue };
            let hit = probe.nearest(self, |_, mesh| mesh.layers.intersects(&camera.layers));
            if hit.is_some() || !camera.overlay {
                return hit;
            }
        }
        None
    }

    /// The nearest surface on a ray, among the visible meshes that `wanted` accepts, by the rules of
    /// [`pick`](Self::pick). A ray has no width, and so misses lines and points.
    ///
    /// It tests each mesh's bounds, and then every triangle of the meshes whose bounds it enters before a hit.
    pub fn cast_ray(&self, ray: &Ray, wanted: impl FnMut(Handle<Mesh>, &Mesh) -> bool) -> Option<Hit> {
        Probe { ray: ray.clone(), radius: 0.0, widening: 0.0 }.nearest(self, wanted)
    }
}
