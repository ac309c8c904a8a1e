//! Surfaces, by glTF's metallic-roughness model.

mod extensions;

pub use extensions::{Clearcoat, Sheen, Specular, Transmission};
use glam::{Vec3, Vec4};

use super::sealed::Checked;
use super::{Handle, Scene, SurfaceShader, TextureRef, check_amounts};
use crate::Result;
use crate::contract::as_usize as c;
use crate::error::require;
use crate::non_exhaustive::NonExhaustive;

/// What the alpha of the base colour means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The surface, and its shadow, exist where alpha is at least the cutoff.
    Mask(f32),
    /// Alpha is coverage. The surface casts a shadow where it is at least one half.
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
    /// The emitted light, in the picture's own units: 1 is white at any exposure.
    pub emissive: Vec3,
    /// Scales the X and Y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn, and cast shadows.
    pub double_sided: bool,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// A texture of sRGB colour and linear alpha.
    pub base_colour_texture: Option<TextureRef>,
    /// A texture with roughness in its green channel and metalness in its blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// A tangent-space normal map.
    pub normal_texture: Option<TextureRef>,
    /// A texture with ambient occlusion in its red channel.
    pub occlusion_texture: Option<TextureRef>,
    /// An sRGB texture that multiplies the emission.
    pub emissive_texture: Option<TextureRef>,
    /// The index of refraction, which sets how much a surface that is not metal reflects. 0 stands for infinity.
    pub ior: f32,
    /// The strength and colour of that reflection.
    pub specular: Specular,
    /// A clear coat over the surface.
    pub clearcoat: Clearcoat,
    /// A sheen, for cloth.
    pub sheen: Sheen,
    /// Transmission, for glass and liquids.
    pub transmission: Transmission,
    /// A crate's own shader, which starts from the values above. See [`include_shaders!`](crate::include_shaders).
    pub shader: Option<SurfaceShader>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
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
            ior: 1.5,
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            transmission: Transmission::default(),
            shader: None,
            _non_exhaustive: NonExhaustive,
        }
    }
}

/// Borrows each texture field of a material, indexed by the shaders' `TEXTURE_` constants.
macro_rules! texture_slots {
    ($material:expr, $borrow:ident) => {{
        let mut slots: [_; c::MATERIAL_TEXTURE_COUNT] = Default::default();
        slots[c::TEXTURE_BASE_COLOUR] = $material.base_colour_texture.$borrow();
        slots[c::TEXTURE_METALLIC_ROUGHNESS] = $material.metallic_roughness_texture.$borrow();
        slots[c::TEXTURE_NORMAL] = $material.normal_texture.$borrow();
        slots[c::TEXTURE_OCCLUSION] = $material.occlusion_texture.$borrow();
        slots[c::TEXTURE_EMISSIVE] = $material.emissive_texture.$borrow();
        slots[c::TEXTURE_SPECULAR] = $material.specular.strength_texture.$borrow();
        slots[c::TEXTURE_SPECULAR_COLOUR] = $material.specular.colour_texture.$borrow();
        slots[c::TEXTURE_CLEARCOAT] = $material.clearcoat.strength_texture.$borrow();
        slots[c::TEXTURE_CLEARCOAT_ROUGHNESS] = $material.clearcoat.roughness_texture.$borrow();
        slots[c::TEXTURE_CLEARCOAT_NORMAL] = $material.clearcoat.normal_texture.$borrow();
        slots[c::TEXTURE_SHEEN_COLOUR] = $material.sheen.colour_texture.$borrow();
        slots[c::TEXTURE_SHEEN_ROUGHNESS] = $material.sheen.roughness_texture.$borrow();
        slots[c::TEXTURE_TRANSMISSION] = $material.transmission.strength_texture.$borrow();
        slots[c::TEXTURE_THICKNESS] = $material.transmission.thickness_texture.$borrow();
        slots
    }};
}

impl Material {
    /// The default material in another colour.
    pub fn coloured(colour: Vec3) -> Self {
        Self { base_colour: colour.extend(1.0), ..Self::default() }
    }

    /// The default material with a crate's own shader.
    pub fn shaded(shader: impl Into<SurfaceShader>) -> Self {
        Self { shader: Some(shader.into()), ..Self::default() }
    }

    /// How far its shader may move a vertex.
    pub(crate) fn reach(&self) -> f32 {
        self.shader.as_ref().map_or(0.0, SurfaceShader::reach)
    }

    pub(crate) fn textures(&self) -> [Option<&TextureRef>; c::MATERIAL_TEXTURE_COUNT] {
        texture_slots!(self, as_ref)
    }

    pub(crate) fn textures_mut(&mut self) -> [Option<&mut TextureRef>; c::MATERIAL_TEXTURE_COUNT] {
        texture_slots!(self, as_mut)
    }

    /// Whether light can pass through any of it.
    pub(crate) fn transmits(&self) -> bool {
        let all_metal = self.metallic >= 1.0 && self.metallic_roughness_texture.is_none() && self.shader.is_none();
        self.transmission.strength > 0.0 && !self.unlit && !all_metal
    }

    pub(crate) fn is_volume(&self) -> bool {
        self.transmits() && self.transmission.thickness > 0.0
    }

    /// The boundary of a volume is single-sided, whatever `double_sided` says.
    pub(crate) fn shows_both_sides(&self) -> bool {
        self.double_sided && !self.is_volume()
    }
}

impl Checked for Material {
    fn check(&self, _: &Scene, _: Option<Handle<Self>>) -> Result<()> {
        check_amounts("a material's base colour", &self.base_colour.to_array())?;
        check_amounts("a material's emissive colour", &self.emissive.to_array())?;
        check_amounts("a material's metalness", &[self.metallic])?;
        check_amounts("a material's roughness", &[self.roughness])?;
        check_amounts("a material's occlusion strength", &[self.occlusion_strength])?;
        let Self { specular, clearcoat, sheen, transmission, .. } = self;
        let scales_finite = self.normal_scale.is_finite() && clearcoat.normal_scale.is_finite();
        require!(scales_finite, "a material's normal scale must be finite");
        check_amounts("a material's index of refraction", &[self.ior])?;
        check_amounts(
            "a material's specular colour and strength",
            &specular.colour.extend(specular.strength).to_array(),
        )?;
        check_amounts("a material's clearcoat strength and roughness", &[clearcoat.strength, clearcoat.roughness])?;
        check_amounts("a material's sheen colour and roughness", &sheen.colour.extend(sheen.roughness).to_array())?;
        check_amounts("a material's transmission and thickness", &[transmission.strength, transmission.thickness])?;
        check_amounts("a material's attenuation colour", &transmission.attenuation_colour.to_array())?;
        if let Some(distance) = transmission.attenuation_distance {
            require!(distance > 0.0, "a material's attenuation distance must be above 0, and is {distance}");
        }
        if let AlphaMode::Mask(cutoff) = self.alpha {
            check_amounts("a material's alpha cutoff", &[cutoff])?;
        }
        self.shader.iter().try_for_each(SurfaceShader::check)?;
        self.textures().into_iter().flatten().try_for_each(TextureRef::check)
    }
}
