//! Cameras, and where their pictures go.

use std::f32::consts::PI;

use glam::{IVec2, Mat3, Mat4, UVec2, Vec2, Vec3};

use super::sealed::Checked;
use super::{Handle, Scene, check_transform};
use crate::error::require;
use crate::non_exhaustive::NonExhaustive;
use crate::{RenderLayers, Result};

/// A camera's projection. Its width follows from the viewport's aspect ratio, so that nothing is stretched.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A perspective projection.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane. It must be above 0.
        near: f32,
        /// The distance to the far plane, or `None` for an infinite one.
        far: Option<f32>,
    },
    /// An orthographic projection.
    Orthographic {
        /// Half the height shown.
        half_height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

/// A part of the picture, in fractions of it from the top left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// The left and top edges.
    pub min: [f32; 2],
    /// The right and bottom edges.
    pub max: [f32; 2],
}

impl Viewport {
    /// The whole picture.
    pub const FULL: Self = Self { min: [0.0; 2], max: [1.0; 2] };

    /// Returns its top left and bottom right corners in a picture of this size, rounded to whole pixels.
    pub(crate) fn pixels(&self, picture: [u32; 2]) -> [IVec2; 2] {
        [self.min, self.max].map(|corner| (Vec2::from(corner) * UVec2::from(picture).as_vec2()).round().as_ivec2())
    }
}

/// How exposed light becomes a displayable colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Clips at white.
    None,
    /// Leaves mid-tones and hues as they are, and rolls highlights off towards white.
    Neutral,
}

/// A view of the scene. Every active camera is drawn in each frame.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// let main = scene.add(Camera::looking_at(vec3(0.0, 2.0, 6.0), Vec3::ZERO))?;
/// let map = scene.add(Camera {
///     projection: Projection::Orthographic { half_height: 20.0, near: 0.0, far: 60.0 },
///     viewport: Viewport { min: [0.75, 0.0], max: [1.0, 0.25] },
///     order: 1,
///     ..Camera::looking_at(Vec3::Y * 50.0, Vec3::ZERO)
/// })?;
/// assert!(scene.get(main)?.order < scene.get(map)?.order);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    /// The transform from camera space to world space. The camera looks down −Z with +Y up. Scale is ignored.
    pub transform: Mat4,
    /// The projection.
    pub projection: Projection,
    /// The part of the picture that it draws.
    pub viewport: Viewport,
    /// Cameras are drawn in ascending order. Those with equal values are drawn in the order in which they were added.
    pub order: i32,
    /// Draws no background, so that earlier cameras show through.
    pub overlay: bool,
    /// An inactive camera is not drawn.
    pub active: bool,
    /// It sees the meshes and lights that share one of these layers.
    pub layers: RenderLayers,
    /// Further layers whose meshes it does not draw, but whose shadows it shows.
    pub shadow_layers: RenderLayers,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// How bright colours are brought into range.
    pub tone_map: ToneMap,
    /// The distance at which the sun's shadows start, if not at the near plane. A camera that is far from all it sees
    /// gets sharper shadows by setting it.
    pub shadow_start: Option<f32>,
    /// The distance at which the sun's first cascade ends. The later ones grow by a constant ratio from there.
    pub first_cascade: f32,
    /// The distance at which the sun's shadows have faded out.
    pub shadow_distance: f32,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            transform: Mat4::IDENTITY,
            projection: Projection::Perspective { fov_y: 0.8, near: 0.05, far: None },
            viewport: Viewport::FULL,
            order: 0,
            overlay: false,
            active: true,
            layers: RenderLayers::default(),
            shadow_layers: RenderLayers::none(),
            exposure: 1.0,
            tone_map: ToneMap::Neutral,
            shadow_start: None,
            first_cascade: 10.0,
            shadow_distance: 100.0,
            _non_exhaustive: NonExhaustive,
        }
    }
}

impl Camera {
    /// The default camera at `eye`, facing `target`, with +Y as nearly up as it can be.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let rotation = Mat4::from_mat3(facing((target - eye).normalize()));
        Self { transform: Mat4::from_translation(eye) * rotation, ..Self::default() }
    }

    /// Returns the transform's rotation, or `None` if the transform is degenerate.
    pub(crate) fn rotation(&self) -> Option<Mat3> {
        let back = self.transform.z_axis.truncate().try_normalize()?;
        let right = self.transform.y_axis.truncate().cross(back).try_normalize()?;
        Some(Mat3::from_cols(right, back.cross(right), back))
    }
}

/// The rotation that turns −Z to a unit `direction`, keeping +Y as nearly up as it can.
pub(crate) fn facing(direction: Vec3) -> Mat3 {
    let across = direction.cross(Vec3::Y);
    let right = if across.length_squared() > 1e-10 { across.normalize() } else { Vec3::X };
    Mat3::from_cols(right, right.cross(direction), -direction)
}

impl Checked for Camera {
    fn check(&self, _: &Scene, _: Option<Handle<Self>>) -> Result<()> {
        check_transform("a camera's transform", &self.transform)?;
        require!(self.rotation().is_some(), "a camera's transform has no orientation: {}", self.transform);
        let positive = |value: f32| value.is_finite() && value > 0.0;
        let is_valid = match self.projection {
            Projection::Perspective { fov_y, near, far } => {
                positive(fov_y) && fov_y < PI && positive(near) && far.is_none_or(|far| positive(far - near))
            }
            Projection::Orthographic { half_height, near, far } => positive(half_height) && positive(far - near),
        };
        require!(is_valid, "a camera's projection shows nothing: {:?}", self.projection);
        let Viewport { min, max } = self.viewport;
        let inside = (0..2).all(|axis| 0.0 <= min[axis] && min[axis] < max[axis] && max[axis] <= 1.0);
        require!(inside, "a camera's viewport must lie within 0 to 1, and is {min:?} to {max:?}");
        require!(self.shadow_start.is_none_or(f32::is_finite), "a camera's shadow start must be finite");
        for (what, value) in [
            ("exposure", self.exposure),
            ("first cascade", self.first_cascade),
            ("shadow distance", self.shadow_distance),
        ] {
            require!(positive(value), "a camera's {what} must be finite and above 0, and is {value}");
        }
        Ok(())
    }
}
