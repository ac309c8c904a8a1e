//! A camera's matrices and pixels, and the projections that cameras and lights share.
//!
//! Every projection has reversed depth (1 is nearest) and Vulkan's downward y.

use glam::{IVec2, Mat3, Mat4, Vec2, Vec3, Vec3A, Vec4};

use crate::bounds::Frustum;
use crate::{Aabb, Camera, Projection};

/// `spread` is the tangent of half the angle, across and up.
pub(super) fn perspective(spread: Vec2, near: f32, far: Option<f32>) -> Mat4 {
    let slope = far.map_or(0.0, |far| near / (far - near));
    Mat4::from_cols(Vec4::X / spread.x, -Vec4::Y / spread.y, Vec4::Z * slope - Vec4::W, Vec4::Z * near * (1.0 + slope))
}

pub(super) fn orthographic(half_size: Vec2, near: f32, far: f32) -> Mat4 {
    let depth = Vec4::Z / (far - near);
    Mat4::from_cols(Vec4::X / half_size.x, -Vec4::Y / half_size.y, depth, depth * far + Vec4::W)
}

/// Returns the view matrix, without translation, of a camera or light with this rotation.
pub(super) fn view(rotation: Mat3) -> Mat4 {
    Mat4::from_mat3(rotation.transpose())
}

/// One camera in one picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct CameraView {
    pub position: Vec3,
    pub rotation: Mat3,
    /// Projects offsets from `position`, and not world positions.
    pub view_proj: Mat4,
    pub origin: IVec2,
    pub size: IVec2,
    pub near: f32,
    pub far: Option<f32>,
    pub orthographic: bool,
    /// Half the picture's size in the world: at any depth if orthographic, else at depth 1.
    half_size: Vec2,
}

impl CameraView {
    /// Returns `None` if the camera's viewport has no pixel.
    pub fn new(camera: &Camera, picture: [u32; 2]) -> Option<Self> {
        let [origin, end] = camera.viewport.pixels(picture);
        let size = Some(end - origin).filter(|size| size.min_element() > 0)?;
        let shape = Vec2::new(size.x as f32 / size.y as f32, 1.0);
        let (half_size, projection, near, far) = match camera.projection {
            Projection::Perspective { fov_y, near, far } => {
                let spread = shape * (fov_y / 2.0).tan();
                (spread, perspective(spread, near, far), near, far)
            }
            Projection::Orthographic { half_height, near, far } => {
                (shape * half_height, orthographic(shape * half_height, near, far), near, Some(far))
            }
        };
        let rotation = camera.rotation()?;
        Some(Self {
            position: camera.transform.w_axis.truncate(),
            rotation,
            view_proj: projection * view(rotation),
            origin,
            size,
            near,
            far,
            orthographic: matches!(camera.projection, Projection::Orthographic { .. }),
            half_size,
        })
    }

    pub fn forward(&self) -> Vec3 {
        -self.rotation.z_axis
    }

    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.position).dot(self.forward())
    }

    /// Returns the width of a pixel in the world, at a view depth.
    pub fn pixel_at(&self, depth: f32) -> f32 {
        2.0 * self.half_size.y / self.size.y as f32 * if self.orthographic { 1.0 } else { depth }
    }

    /// Returns the least and the greatest view depth within some boxes.
    pub fn depths_of(&self, boxes: impl Iterator<Item = Aabb>) -> Option<[f32; 2]> {
        let ends = boxes.map(|bounds| self.depths_in(&bounds));
        ends.reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])])
    }

    /// Returns the least and the greatest view depth within a box.
    #[inline]
    pub fn depths_in(&self, bounds: &Aabb) -> [f32; 2] {
        let forward = Vec3A::from(self.forward());
        let [one, other] = self.offsets(bounds).map(|corner| corner * forward);
        [one.min(other).element_sum(), one.max(other).element_sum()]
    }

    /// Returns the offsets of a box's lowest and highest corner from the eye.
    #[inline]
    fn offsets(&self, bounds: &Aabb) -> [Vec3A; 2] {
        [bounds.min, bounds.max].map(|corner| Vec3A::from(corner) - Vec3A::from(self.position))
    }

    /// Perspective stretches what lies towards the picture's edges. Returns the largest such factor within a box.
    #[inline]
    pub fn edge_stretch(&self, bounds: &Aabb, least_depth: f32) -> f32 {
        if self.orthographic {
            return 1.0;
        }
        let [low, high] = self.offsets(bounds);
        let farthest = low.abs().max(high.abs());
        let in_a_corner = 1.0 + self.half_size.length_squared();
        (farthest.length_squared() / (least_depth * least_depth)).clamp(1.0, in_a_corner).sqrt()
    }

    /// Returns the projection to draw with, and how far the rounding of its depths can move a point.
    ///
    /// The error of an orthographic depth grows with the range between the planes, so they are moved up to the `depths`
    /// that are drawn.
    pub fn fitted_to(&self, depths: Option<[f32; 2]>) -> (Mat4, f32) {
        let (Some([least, greatest]), Some(far)) = (depths, self.far) else { return (self.view_proj, 0.0) };
        let margin = self.half_size.y + 1e-3 * least.abs().max(greatest.abs());
        let near = self.near.max(least - margin);
        let far = far.min(greatest + margin);
        if near >= far {
            return (self.view_proj, 0.0);
        }
        (orthographic(self.half_size, near, far) * view(self.rotation), (far - near) * 2.0 * f32::EPSILON)
    }

    /// Returns the normals of the planes through the eye where a pixel's x, its y and the view depth are 0. They are
    /// scaled as `CameraUBO::pixel_planes` needs them.
    pub fn pixel_planes(&self) -> Mat3 {
        let half = self.size.as_vec2() / 2.0;
        let middle = self.origin.as_vec2() + half;
        let [x, y, w] = [0, 1, 3].map(|row| self.view_proj.row(row).truncate());
        Mat3::from_cols(x * half.x + w * middle.x, y * half.y + w * middle.y, w)
    }

    pub fn frustum(&self) -> Frustum {
        Frustum::new(&(self.view_proj * Mat4::from_translation(-self.position)), -Vec2::ONE, Vec2::ONE, true)
    }

    /// Returns the smallest sphere around the frustum between two depths. Its radius does not depend on where the
    /// camera looks.
    pub fn sphere_between(&self, near: f32, far: f32) -> (Vec3, f32) {
        let reach = |depth: f32| self.half_size.length() * if self.orthographic { 1.0 } else { depth };
        let widening = (reach(far).powi(2) - reach(near).powi(2)) / (far - near);
        let middle = ((near + far + widening) / 2.0).min(far);
        (self.position + self.forward() * middle, (far - middle).hypot(reach(far)))
    }
}
