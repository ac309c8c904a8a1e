//! Lights, in the units of `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use super::sealed::Checked;
use super::{Handle, Scene, check_amounts};
use crate::error::{require, require_within};
use crate::non_exhaustive::NonExhaustive;
use crate::{RenderLayers, Result};

/// The shape of a light.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays. The brightest one that casts shadows is a camera's sun, and gets the cascades.
    Directional,
    /// Shines equally in all directions.
    Point,
    /// A cone. Its angles are in radians from the axis, and at most π/2.
    Spot {
        /// The angle at which it starts to fade.
        inner: f32,
        /// The angle at which it has faded out.
        outer: f32,
    },
}

impl LightKind {
    /// Returns the scale and the offset of the cone's falloff, which is `saturate(cosine * scale + offset)` squared.
    ///
    /// glTF's sample code keeps the inner and outer cosines 0.001 apart, which would dim a narrow beam.
    pub(crate) fn cone_falloff(self) -> (f32, f32) {
        let Self::Spot { inner, outer } = self else { return (0.0, 1.0) };
        let scale = (inner.cos() - outer.cos()).max(1e-5).recip();
        (scale, -outer.cos() * scale)
    }
}

/// A light.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// scene.add(Light::sun(vec3(1.0, -2.0, -1.0), 3.0))?;
/// scene.add(Light { range: Some(10.0), ..Light::spot(Vec3::Y * 4.0, Vec3::NEG_Y, 0.6, 80.0) })?;
/// scene.add(Light { cast_shadows: false, layers: RenderLayers::layer(1), ..Light::point(Vec3::Y, 5.0) })?;
/// assert_eq!(scene.iter::<Light>().count(), 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Where it is. A directional light ignores this.
    pub position: Vec3,
    /// Where it shines, at any length but zero. A point light ignores this.
    pub direction: Vec3,
    /// Its linear colour, which multiplies the intensity.
    pub colour: Vec3,
    /// Lux for a directional light, otherwise candela.
    pub intensity: f32,
    /// The distance at which it has faded out. Without one, it ends where its light becomes too dim for the camera to
    /// show.
    pub range: Option<f32>,
    /// A disabled light gives no light and takes no shadow slot.
    pub enabled: bool,
    /// Whether it asks for a shadow slot.
    pub cast_shadows: bool,
    /// How far a receiver is offset along its normal, in shadow-map texels, beyond what the filter needs.
    pub shadow_bias: f32,
    /// Which cameras see it and which meshes it reaches.
    pub layers: RenderLayers,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Light {
    /// A white point light that casts shadows, on layer 0.
    pub fn point(position: Vec3, candela: f32) -> Self {
        Self {
            kind: LightKind::Point,
            position,
            direction: Vec3::NEG_Y,
            colour: Vec3::ONE,
            intensity: candela,
            range: None,
            enabled: true,
            cast_shadows: true,
            shadow_bias: 1.0,
            layers: RenderLayers::default(),
            _non_exhaustive: NonExhaustive,
        }
    }

    /// A white spot light that fades over the last quarter of its `outer` angle.
    pub fn spot(position: Vec3, direction: Vec3, outer: f32, candela: f32) -> Self {
        Self { kind: LightKind::Spot { inner: outer * 0.75, outer }, direction, ..Self::point(position, candela) }
    }

    /// A white directional light. At exposure 1, about 3 lux show a white surface as white.
    pub fn sun(direction: Vec3, lux: f32) -> Self {
        Self { kind: LightKind::Directional, direction, ..Self::point(Vec3::ZERO, lux) }
    }

    pub(crate) fn brightness(&self) -> f32 {
        self.colour.max_element() * self.intensity
    }
}

impl Checked for Light {
    fn check(&self, scene: &Scene, replaces: Option<Handle<Self>>) -> Result<()> {
        require_within!(scene.lights.len() + usize::from(replaces.is_none()), MAX_LIGHTS, "lights");
        let Self { position, direction, .. } = self;
        require!(position.is_finite(), "a light's position must be finite, and is {position}");
        let aimed = self.kind == LightKind::Point || direction.try_normalize().is_some();
        require!(aimed && direction.is_finite(), "a light's direction must be finite and not zero, and is {direction}");
        check_amounts("a light's colour", &self.colour.to_array())?;
        check_amounts("a light's intensity", &[self.intensity, self.brightness()])?;
        check_amounts("a light's shadow bias", &[self.shadow_bias])?;
        if let Some(range) = self.range {
            require!(range.is_finite() && range > 0.0, "a light's range must be finite and above 0, and is {range}");
        }
        if let LightKind::Spot { inner, outer } = self.kind {
            // Exporters round a quarter turn upwards.
            let ordered = 0.0 <= inner && inner <= outer && outer > 0.0 && outer <= FRAC_PI_2 + 1e-3;
            require!(ordered, "a spot light needs 0 ≤ inner ≤ outer ≤ π/2, and has inner {inner}, outer {outer}");
        }
        Ok(())
    }
}
