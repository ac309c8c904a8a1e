//! The parts of a material that glTF's extensions add. Each default changes nothing.

use glam::Vec3;

use crate::TextureRef;
use crate::non_exhaustive::NonExhaustive;

/// How a surface that is not metal reflects, as in `KHR_materials_specular`.
#[derive(Debug, Clone, PartialEq)]
pub struct Specular {
    /// Scales the reflection at every angle, from 0 to 1.
    pub strength: f32,
    /// Multiplies the reflectance at normal incidence that the index of refraction gives.
    pub colour: Vec3,
    /// A texture with the strength in its alpha channel.
    pub strength_texture: Option<TextureRef>,
    /// An sRGB texture that multiplies the colour.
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
    /// Scales the X and Y of its normal texture.
    pub normal_scale: f32,
    /// A texture with the strength in its red channel.
    pub strength_texture: Option<TextureRef>,
    /// A texture with the roughness in its green channel.
    pub roughness_texture: Option<TextureRef>,
    /// A tangent-space normal map. Without one the coat follows the vertex normals, not the base's normal map.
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
    /// The sheen's colour. Black turns it off.
    pub colour: Vec3,
    /// From 0 to 1.
    pub roughness: f32,
    /// An sRGB texture that multiplies the colour.
    pub colour_texture: Option<TextureRef>,
    /// A texture with the roughness in its alpha channel.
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
    /// The volume's thickness, in the mesh's own units. At 0 the surface is a thin wall, which neither refracts nor
    /// absorbs.
    pub thickness: f32,
    /// What white light turns into over the attenuation distance.
    pub attenuation_colour: Vec3,
    /// That distance, in world units. With `None` the volume absorbs nothing.
    pub attenuation_distance: Option<f32>,
    /// A texture with the strength in its red channel.
    pub strength_texture: Option<TextureRef>,
    /// A texture with the thickness in its green channel.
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
