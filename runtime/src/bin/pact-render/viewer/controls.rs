//! The orbit and fly camera.

use shaderpact_runtime::glam::{EulerRot, Mat4, Quat, Vec2, Vec3};
use shaderpact_runtime::{Aabb, Camera, Projection};

/// The rotation, in radians, for a drag as long as the window's height.
const DRAG_ANGLE: f32 = 3.0;
const MAX_PITCH: f32 = 1.55;
/// The factor by which one notch of the wheel multiplies the distance.
const ZOOM: f32 = 0.88;

/// A camera that the user has taken over from the scene.
pub struct Controls {
    /// The camera as it was before the user took it over.
    pub original: Camera,
    original_distance: f32,
    eye: Vec3,
    yaw: f32,
    pitch: f32,
    /// The distance to the point that it orbits. It also sets the speed of flight.
    distance: f32,
}

impl Controls {
    pub fn new(camera: &Camera, bounds: &Aabb) -> Self {
        let (_, rotation, eye) = camera.transform.to_scale_rotation_translation();
        let (yaw, pitch, _) = rotation.to_euler(EulerRot::YXZ);
        let ahead = (bounds.centre() - eye).dot(rotation * Vec3::NEG_Z);
        let distance = ahead.max(0.5 * camera.first_cascade).min(camera.shadow_distance);
        Self { original: camera.clone(), original_distance: distance, eye, yaw, pitch, distance }
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn ahead(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z * self.distance
    }

    /// Rotates about the eye in flight, and otherwise about the orbit's centre. `drag` is in window heights.
    pub fn turn(&mut self, drag: Vec2, flying: bool) {
        let pivot = self.eye + self.ahead();
        self.yaw -= drag.x * DRAG_ANGLE;
        self.pitch = (self.pitch - drag.y * DRAG_ANGLE).clamp(-MAX_PITCH, MAX_PITCH);
        if !flying {
            self.eye = pivot - self.ahead();
        }
    }

    pub fn pan(&mut self, drag: Vec2) {
        self.travel(Vec3::new(-drag.x, drag.y, 0.0) * 0.7);
    }

    /// Moves along the camera's own axes. `step` is in units of the orbit's distance.
    pub fn travel(&mut self, step: Vec3) {
        self.eye += self.rotation() * step * self.distance;
    }

    pub fn zoom(&mut self, notches: f32) {
        let pivot = self.eye + self.ahead();
        let scale = self.distance * ZOOM.powf(notches) / self.original_distance;
        self.distance = self.original_distance * scale.clamp(1e-3, 1e3);
        self.eye = pivot - self.ahead();
    }

    /// Overrides a camera that still has the scene's projection. The near plane and the cascades follow the zoom.
    pub fn apply(&self, camera: &mut Camera) {
        let scale = self.distance / self.original_distance;
        let displacement = self.eye.distance(self.original.transform.w_axis.truncate());
        camera.transform = Mat4::from_rotation_translation(self.rotation(), self.eye);
        camera.shadow_start = None;
        camera.first_cascade = self.original.first_cascade * scale;
        // The distance changes in half stops, so that a camera that moves slowly can reuse its cascades.
        let reach = (1.0 + displacement / self.original.shadow_distance).max(scale);
        camera.shadow_distance = self.original.shadow_distance * ((reach.log2() * 2.0).round() / 2.0).exp2();
        match &mut camera.projection {
            Projection::Perspective { near, far, .. } => {
                *near *= scale.min(1.0);
                *far = None;
            }
            Projection::Orthographic { half_height, far, .. } => {
                *half_height *= scale;
                *far += displacement;
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The eye and the point five units ahead of it, after some input to a camera five units from the origin.
    fn after(input: impl FnOnce(&mut Controls)) -> [Vec3; 2] {
        let mut camera = Camera::looking_at(Vec3::new(0.0, 3.0, 4.0), Vec3::ZERO);
        let mut controls = Controls::new(&camera, &Aabb::around([Vec3::ZERO]));
        input(&mut controls);
        controls.apply(&mut camera);
        [0.0, -5.0].map(|z| camera.transform.transform_point3(Vec3::Z * z))
    }

    #[test]
    fn an_orbit_keeps_its_centre_and_flight_keeps_its_eye() {
        let [eye, centre] = after(|controls| controls.turn(Vec2::new(0.3, 0.1), false));
        assert!(centre.length() < 1e-4 && eye.x < -1.0 && eye.y > 3.0, "{eye} {centre}");
        let [eye, centre] = after(|controls| controls.turn(Vec2::new(0.3, 0.0), true));
        assert!(eye.distance(Vec3::new(0.0, 3.0, 4.0)) < 1e-4 && centre.x > 1.0, "{eye} {centre}");
    }

    #[test]
    fn zooming_in_never_reaches_the_centre() {
        let [eye, _] = after(|controls| controls.zoom(1e4));
        assert!(eye.abs_diff_eq(Vec3::new(0.0, 3e-3, 4e-3), 1e-5), "{eye}");
    }
}
