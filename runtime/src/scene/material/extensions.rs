//! The parts of a material that glTF's extensions add. Each default changes nothing.

use glam::Vec3;

use crate::TextureRef;
use crate::non_exhaustive::NonExhaustive;

/// How a surface that is not metal reflects, as in `KHR_materials_specular`.
#[derive(Debug, Clone, PartialEq)]
pub struct Specular {
    /// Scales the reflection at every angle, from 0 to 1.
    pub strength: f32,
    /// Multiplies the head-on reflectance that the index of refraction gives.
    pub colour: Vec3,
    /// Strength in alpha.
    pub strength_texture: Option<TextureRef>,
    /// sRGB.
    pub colour_texture: Option<TextureRef>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Specular {
    fn default() -> Self {
        Self {
            strength: 1.0,
            colour: Vec3::ONE,
            strength_texture: None,
            colour_texture: None,
            _non_exhaustive: NonExhaustive,
        }
    }
}

/// A clear varnish over the surface, as in `KHR_materials_clearcoat`.
#[derive(Debug, Clone, PartialEq)]
pub struct Clearcoat {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Scales the tilt of its normal texture.
    pub normal_scale: f32,
    /// Strength in red.
    pub strength_texture: Option<TextureRef>,
    /// Roughness in green.
    pub roughness_texture: Option<TextureRef>,
    /// A normal in tangent space. Without it the coat is smooth, whatever lies under it.
    pub normal_texture: Option<TextureRef>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            strength: 0.0,
            roughness: 0.0,
            normal_scale: 1.0,
            strength_texture: None,
            roughness_texture: None,
            normal_texture: None,
            _non_exhaustive: NonExhaustive,
        }
    }
}

/// The glow of fibres at grazing angles, as in `KHR_materials_sheen`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sheen {
    /// Black for none.
    pub colour: Vec3,
    /// From 0 to 1.
    pub roughness: f32,
    /// sRGB.
    pub colour_texture: Option<TextureRef>,
    /// Roughness in alpha.
    pub roughness_texture: Option<TextureRef>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

/// Light that passes through, as in `KHR_materials_transmission` and `KHR_materials_volume`.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let transmission = Transmission { strength: 1.0, thickness: 0.02, ..Default::default() };
/// Scene::new().add(Material { roughness: 0.0, transmission, ..Material::coloured(vec3(0.8, 1.0, 0.9)) })?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Transmission {
    /// The share of the light that enters the surface and comes out behind, tinted by the base colour. From 0 to 1.
    pub strength: f32,
    /// In the mesh's own units. At 0 the surface is a thin wall, which neither bends nor absorbs light.
    pub thickness: f32,
    /// What white light turns into over the attenuation distance.
    pub attenuation_colour: Vec3,
    /// In the world's units. `None` absorbs nothing.
    pub attenuation_distance: Option<f32>,
    /// Strength in red.
    pub strength_texture: Option<TextureRef>,
    /// Thickness in green.
    pub thickness_texture: Option<TextureRef>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Transmission {
    fn default() -> Self {
        Self {
            strength: 0.0,
            thickness: 0.0,
            attenuation_colour: Vec3::ONE,
            attenuation_distance: None,
            strength_texture: None,
            thickness_texture: None,
            _non_exhaustive: NonExhaustive,
        }
    }
}
