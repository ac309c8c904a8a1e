//! Surfaces, by glTF's metallic-roughness model.

use glam::{Vec3, Vec4};

use super::sealed::Checked;
use super::{Handle, Scene, TextureRef, check_amounts};
use crate::Result;
use crate::error::require;

/// What the alpha of the base colour means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface, and its shadow, exist where alpha is at least the cutoff.
    Mask(f32),
    /// Coverage. The surface casts a shadow where it is at least one half.
    Blend,
}

/// A surface. Colours are linear, and each factor multiplies its texture. The default is white, rough and not metal.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// let gold = scene.add(Material { metallic: 1.0, roughness: 0.2, ..Material::coloured(vec3(1.0, 0.77, 0.34)) })?;
/// assert!(scene.edit(gold, |gold| gold.alpha = AlphaMode::Mask(f32::NAN)).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// Colour and alpha.
    pub base_colour: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Light given off, in the picture's own units: 1 is white at any exposure.
    pub emissive: Vec3,
    /// Scales the tilt of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn, and cast shadows.
    pub double_sided: bool,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// sRGB colour and linear alpha.
    pub base_colour_texture: Option<TextureRef>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// A normal in tangent space.
    pub normal_texture: Option<TextureRef>,
    /// Ambient occlusion in red.
    pub occlusion_texture: Option<TextureRef>,
    /// sRGB.
    pub emissive_texture: Option<TextureRef>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_colour: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.8,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_colour_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

impl Material {
    /// The default material in another colour.
    pub fn coloured(colour: Vec3) -> Self {
        Self { base_colour: colour.extend(1.0), ..Self::default() }
    }

    /// Each texture at the index that the shaders know it by.
    pub(crate) fn textures(&self) -> [Option<&TextureRef>; crate::contract::MATERIAL_TEXTURE_COUNT as usize] {
        use crate::contract as c;
        let mut textures = [None; _];
        textures[c::TEXTURE_BASE_COLOUR as usize] = self.base_colour_texture.as_ref();
        textures[c::TEXTURE_METALLIC_ROUGHNESS as usize] = self.metallic_roughness_texture.as_ref();
        textures[c::TEXTURE_NORMAL as usize] = self.normal_texture.as_ref();
        textures[c::TEXTURE_OCCLUSION as usize] = self.occlusion_texture.as_ref();
        textures[c::TEXTURE_EMISSIVE as usize] = self.emissive_texture.as_ref();
        textures
    }
}

impl Checked for Material {
    fn check(&self, _: &Scene, _: Option<Handle<Self>>) -> Result<()> {
        check_amounts("a material's base colour", &self.base_colour.to_array())?;
        check_amounts("a material's emissive colour", &self.emissive.to_array())?;
        check_amounts("a material's metalness", &[self.metallic])?;
        check_amounts("a material's roughness", &[self.roughness])?;
        check_amounts("a material's occlusion strength", &[self.occlusion_strength])?;
        require!(self.normal_scale.is_finite(), "a material's normal scale must be finite");
        if let AlphaMode::Mask(cutoff) = self.alpha {
            check_amounts("a material's alpha cutoff", &[cutoff])?;
        }
        self.textures().into_iter().flatten().try_for_each(TextureRef::check)
    }
}
