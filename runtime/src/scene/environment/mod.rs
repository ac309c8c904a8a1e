//! The light that comes from all around.

mod map;
mod sky;

use glam::Vec3;
pub use map::EnvironmentMap;
pub(crate) use sky::SKY;

use super::check_amounts;
use crate::Result;
use crate::error::require;
use crate::non_exhaustive::NonExhaustive;

/// A procedural sky over a ground. It lights every mesh, is reflected in smooth ones, and is the background. An
/// [`EnvironmentMap`] replaces the sky, the ground and the soft boxes.
///
/// Its colours are luminances, which exposure multiplies. A uniform 1 shows a white surface as white at exposure 1.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// scene.set_environment(Environment { background: Some(Vec3::ZERO), ..Environment::default().scaled(0.1) })?;
/// assert!(scene.environment().sky.z < 0.05);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Environment {
    /// The colour straight up.
    pub sky: Vec3,
    /// The colour just above the horizon.
    pub horizon: Vec3,
    /// The colour below the horizon.
    pub ground: Vec3,
    /// How bright a few large lamps around the scene are, as a multiple of the horizon. They give metals something to
    /// mirror, cast no shadows, and are not shown in the background.
    pub soft_boxes: f32,
    /// Multiplies the scene's environment map, if it has one.
    pub map_intensity: f32,
    /// The rotation of the soft boxes or the map about +Y, in radians.
    pub rotation: f32,
    /// A flat colour to show behind the scene in place of the sky, where 1 is white at any exposure.
    pub background: Option<Vec3>,
    /// The radius of ambient occlusion, in world units.
    pub occlusion_radius: f32,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            sky: Vec3::new(0.22, 0.31, 0.48),
            horizon: Vec3::new(0.52, 0.55, 0.60),
            ground: Vec3::new(0.16, 0.15, 0.14),
            soft_boxes: 4.0,
            map_intensity: 1.0,
            rotation: 0.0,
            background: None,
            occlusion_radius: 0.5,
            _non_exhaustive: NonExhaustive,
        }
    }
}

impl Environment {
    /// Gives the same light from every direction. Zero leaves the scene to its lights alone.
    pub fn uniform(luminance: Vec3) -> Self {
        Self { sky: luminance, horizon: luminance, ground: luminance, soft_boxes: 0.0, ..Self::default() }
    }

    /// Dim walls and bright soft boxes, arranged for a camera on the +Z side. The contrast makes metals look metallic.
    pub fn studio() -> Self {
        Self {
            sky: Vec3::new(0.11, 0.145, 0.23),
            horizon: Vec3::new(0.3, 0.315, 0.35),
            ground: Vec3::new(0.085, 0.08, 0.075),
            soft_boxes: 11.0,
            ..Self::default()
        }
    }

    /// This environment with its light multiplied.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            sky: self.sky * factor,
            horizon: self.horizon * factor,
            ground: self.ground * factor,
            map_intensity: self.map_intensity * factor,
            ..self
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let colours = [self.sky, self.horizon, self.ground, self.background.unwrap_or_default()];
        check_amounts("an environment's colours", colours.map(|colour| colour.to_array()).as_flattened())?;
        check_amounts("an environment's soft boxes and map intensity", &[self.soft_boxes, self.map_intensity])?;
        require!(self.rotation.is_finite(), "an environment's rotation must be finite, and is {}", self.rotation);
        check_amounts("an environment's occlusion radius", &[self.occlusion_radius])
    }
}
