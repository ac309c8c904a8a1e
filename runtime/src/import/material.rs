//! Converts materials, with their textures and samplers.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::schema::{self, Document, TextureInfo, WholeNumber};
use super::{Context, invalid, item};
use crate::contract::as_usize as c;
use crate::error::require;
use crate::model::properties::{MaterialFactors, UvTransform};
use crate::non_exhaustive::NonExhaustive;
use crate::{
    AlphaMode, Clearcoat, Filter, Material, Result, Sampler, Sheen, Specular, Texture, TextureRef, Transmission, Wrap,
};

type Slots<T> = [Option<T>; c::MATERIAL_TEXTURE_COUNT];

/// Returns the textures that a material uses, indexed by the shaders' `TEXTURE_` constants.
fn slots(material: &schema::Material) -> Slots<&TextureInfo> {
    let schema::Material { pbr_metallic_roughness: pbr, extensions, .. } = material;
    let mut slots = Slots::default();
    slots[c::TEXTURE_BASE_COLOUR] = pbr.base_color_texture.as_ref();
    if extensions.unlit.is_some() {
        return slots;
    }
    slots[c::TEXTURE_NORMAL] = material.normal_texture.as_ref();
    slots[c::TEXTURE_OCCLUSION] = material.occlusion_texture.as_ref();
    slots[c::TEXTURE_EMISSIVE] = material.emissive_texture.as_ref();
    if let Some(glossy) = &extensions.glossy {
        slots[c::TEXTURE_BASE_COLOUR] = glossy.diffuse_texture.as_ref();
        slots[c::TEXTURE_SPECULAR_COLOUR] = glossy.specular_glossiness_texture.as_ref();
        return slots;
    }
    slots[c::TEXTURE_METALLIC_ROUGHNESS] = pbr.metallic_roughness_texture.as_ref();
    if let Some(specular) = &extensions.specular {
        slots[c::TEXTURE_SPECULAR] = specular.specular_texture.as_ref();
        slots[c::TEXTURE_SPECULAR_COLOUR] = specular.specular_color_texture.as_ref();
    }
    if let Some(clearcoat) = &extensions.clearcoat {
        slots[c::TEXTURE_CLEARCOAT] = clearcoat.clearcoat_texture.as_ref();
        slots[c::TEXTURE_CLEARCOAT_ROUGHNESS] = clearcoat.clearcoat_roughness_texture.as_ref();
        slots[c::TEXTURE_CLEARCOAT_NORMAL] = clearcoat.clearcoat_normal_texture.as_ref();
    }
    if let Some(sheen) = &extensions.sheen {
        slots[c::TEXTURE_SHEEN_COLOUR] = sheen.sheen_color_texture.as_ref();
        slots[c::TEXTURE_SHEEN_ROUGHNESS] = sheen.sheen_roughness_texture.as_ref();
    }
    slots[c::TEXTURE_TRANSMISSION] = extensions.transmission.as_ref().and_then(|it| it.transmission_texture.as_ref());
    slots[c::TEXTURE_THICKNESS] = extensions.volume.as_ref().and_then(|it| it.thickness_texture.as_ref());
    slots
}

fn uv_set(info: &TextureInfo) -> usize {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord).0
}

fn uv_transform(info: &TextureInfo) -> UvTransform {
    let schema::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
    UvTransform { offset: offset.into(), rotation, scale: scale.map_or(Vec2::ONE, Vec2::from) }
}

/// The texture coordinates that a material needs from a geometry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UvSets {
    /// The `TEXCOORD_n` that become sets 0 and 1. `TEXCOORD_0` and `TEXCOORD_1` keep their numbers where possible.
    pub sets: [usize; 2],
    /// Which of the two its normal textures use, if it has any.
    pub tangent_set: Option<usize>,
}

impl UvSets {
    pub fn of(material: &schema::Material) -> Result<Self> {
        let slots = slots(material);
        let mut sets: Vec<usize> = slots.into_iter().flatten().map(uv_set).collect();
        sets.sort_unstable();
        sets.dedup();
        require!(sets.len() <= 2, "it uses the texture coordinate sets {sets:?}, and the limit is two for a material");
        let sets = match sets[..] {
            [first, second] => [first, second],
            [only] if only > 1 => [0, only],
            _ => [0, 1],
        };
        let normals = slots[c::TEXTURE_NORMAL].or(slots[c::TEXTURE_CLEARCOAT_NORMAL]);
        Ok(Self { sets, tangent_set: normals.map(|info| usize::from(uv_set(info) != sets[0])) })
    }
}

/// Prefers an extension's image to `source`, which is the fallback for readers without that extension.
fn image_of(texture: &schema::Texture) -> Option<WholeNumber> {
    texture.extensions.basis.source.or(texture.extensions.webp.source).or(texture.source)
}

/// The indices of the images that a material shows.
pub fn images(document: &Document, material: &schema::Material) -> Result<Vec<WholeNumber>> {
    let source = |info: &TextureInfo| item(&document.textures, info.index, "texture").map(image_of);
    slots(material).into_iter().flatten().filter_map(|info| source(info).transpose()).collect()
}

pub fn factors(material: &schema::Material) -> MaterialFactors {
    MaterialFactors {
        emissive_colour: material.emissive_factor.into(),
        emissive_strength: material.extensions.emissive.emissive_strength.unwrap_or(1.0),
        uv_transforms: slots(material).map(|slot| slot.map(uv_transform)),
    }
}

pub struct Converter<'a> {
    document: &'a Document,
    /// The textures of all the [`images`] of the materials to convert.
    decoded: &'a FxHashMap<WholeNumber, Texture>,
    budget: &'a Budget,
    /// Roughness textures derived so far, keyed by the source texture and the bits of the glossiness factor.
    roughness_textures: FxHashMap<(Texture, u32), Texture>,
}

impl<'a> Converter<'a> {
    pub fn new(document: &'a Document, decoded: &'a FxHashMap<WholeNumber, Texture>, budget: &'a Budget) -> Self {
        Self { document, decoded, budget, roughness_textures: FxHashMap::default() }
    }

    pub fn convert(&mut self, material: &schema::Material) -> Result<Material> {
        let mut textures = self.textures(material)?;
        let mut converted = convert_core(material, &mut textures);
        match material.extensions.glossy.as_deref().filter(|_| !converted.unlit) {
            Some(glossy) => {
                self.apply_specular_glossiness(&mut converted, glossy, textures[c::TEXTURE_SPECULAR_COLOUR].take())?
            }
            None => apply_extensions(&mut converted, &material.extensions, &mut textures),
        }
        // Adding it to a scene validates it, while the error can still name the material.
        crate::Scene::new().add(converted.clone())?;
        Ok(converted)
    }

    fn textures(&self, material: &schema::Material) -> Result<Slots<TextureRef>> {
        let UvSets { sets, .. } = UvSets::of(material)?;
        let mut textures = Slots::default();
        for (info, slot) in slots(material).into_iter().zip(&mut textures) {
            let Some(info) = info else { continue };
            let texture = item(&self.document.textures, info.index, "texture")?;
            let sampler =
                texture.sampler.map(|index| item(&self.document.samplers, index, "sampler").and_then(sampler));
            let sampler = sampler.transpose().within(|| format!("texture {}", info.index.0))?.unwrap_or_default();
            *slot = image_of(texture).map(|image| TextureRef {
                texture: self.decoded[&image].clone(),
                sampler,
                uv_set: u32::from(uv_set(info) != sets[0]),
                transform: uv_transform(info).affine(),
                _non_exhaustive: NonExhaustive,
            });
        }
        Ok(textures)
    }

    /// Applies `KHR_materials_pbrSpecularGlossiness`. With an infinite index of refraction, written as 0, the specular
    /// colour is the reflectance itself. So the conversion is exact.
    fn apply_specular_glossiness(
        &mut self,
        material: &mut Material,
        glossy: &schema::SpecularGlossiness,
        texture: Option<TextureRef>,
    ) -> Result<()> {
        let glossiness = glossy.glossiness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
        material.base_colour = glossy.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
        material.metallic = 0.0;
        material.ior = 0.0;
        material.roughness = 1.0 - glossiness;
        material.specular.colour = glossy.specular_factor.map_or(Vec3::ONE, Vec3::from);
        if let Some(used) = &texture {
            material.roughness = 1.0;
            let texture = self.roughness_texture(&used.texture, glossiness)?;
            material.metallic_roughness_texture = Some(TextureRef { texture, ..used.clone() });
        }
        material.specular.colour_texture = texture;
        Ok(())
    }

    /// Turns glossiness in alpha into roughness in green.
    fn roughness_texture(&mut self, glossy: &Texture, factor: f32) -> Result<Texture> {
        let key = (glossy.clone(), factor.to_bits());
        if let Some(known) = self.roughness_textures.get(&key) {
            return Ok(known.clone());
        }
        let (texels, _) = glossy.rgba().as_chunks::<4>();
        self.budget.spend(texels.len(), 4)?;
        let rough = texels.iter().map(|&[.., alpha]| [0, u8::MAX - (f32::from(alpha) * factor).round() as u8, 0, 0]);
        let texture = Texture::new(glossy.size(), rough.collect::<Vec<_>>().into_flattened())?;
        Ok(self.roughness_textures.entry(key).or_insert(texture).clone())
    }
}

fn convert_core(material: &schema::Material, textures: &mut Slots<TextureRef>) -> Material {
    let pbr = &material.pbr_metallic_roughness;
    let MaterialFactors { emissive_colour, emissive_strength, .. } = factors(material);
    Material {
        base_colour: pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from),
        metallic: pbr.metallic_factor.unwrap_or(1.0),
        roughness: pbr.roughness_factor.unwrap_or(1.0),
        emissive: emissive_colour * emissive_strength,
        normal_scale: normal_scale(&material.normal_texture),
        occlusion_strength: material.occlusion_texture.as_ref().and_then(|info| info.strength).unwrap_or(1.0),
        alpha: match material.alpha_mode {
            schema::AlphaMode::Opaque => AlphaMode::Opaque,
            schema::AlphaMode::Mask => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5)),
            schema::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: material.double_sided,
        unlit: material.extensions.unlit.is_some(),
        base_colour_texture: textures[c::TEXTURE_BASE_COLOUR].take(),
        metallic_roughness_texture: textures[c::TEXTURE_METALLIC_ROUGHNESS].take(),
        normal_texture: textures[c::TEXTURE_NORMAL].take(),
        occlusion_texture: textures[c::TEXTURE_OCCLUSION].take(),
        emissive_texture: textures[c::TEXTURE_EMISSIVE].take(),
        ..Material::default()
    }
}

fn normal_scale(texture: &Option<TextureInfo>) -> f32 {
    texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0)
}

fn apply_extensions(
    material: &mut Material,
    extensions: &schema::MaterialExtensions,
    textures: &mut Slots<TextureRef>,
) {
    material.ior = extensions.ior.ior.unwrap_or(material.ior);
    if let Some(specular) = &extensions.specular {
        material.specular = Specular {
            strength: specular.specular_factor.unwrap_or(1.0),
            colour: specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from),
            strength_texture: textures[c::TEXTURE_SPECULAR].take(),
            colour_texture: textures[c::TEXTURE_SPECULAR_COLOUR].take(),
            _non_exhaustive: NonExhaustive,
        };
    }
    if let Some(clearcoat) = &extensions.clearcoat {
        material.clearcoat = Clearcoat {
            strength: clearcoat.clearcoat_factor,
            roughness: clearcoat.clearcoat_roughness_factor,
            normal_scale: normal_scale(&clearcoat.clearcoat_normal_texture),
            strength_texture: textures[c::TEXTURE_CLEARCOAT].take(),
            roughness_texture: textures[c::TEXTURE_CLEARCOAT_ROUGHNESS].take(),
            normal_texture: textures[c::TEXTURE_CLEARCOAT_NORMAL].take(),
            _non_exhaustive: NonExhaustive,
        };
    }
    if let Some(sheen) = &extensions.sheen {
        material.sheen = Sheen {
            colour: sheen.sheen_color_factor.into(),
            roughness: sheen.sheen_roughness_factor,
            colour_texture: textures[c::TEXTURE_SHEEN_COLOUR].take(),
            roughness_texture: textures[c::TEXTURE_SHEEN_ROUGHNESS].take(),
            _non_exhaustive: NonExhaustive,
        };
    }
    let volume = extensions.volume.as_deref();
    material.transmission = Transmission {
        strength: extensions.transmission.as_ref().map_or(0.0, |it| it.transmission_factor),
        thickness: volume.map_or(0.0, |it| it.thickness_factor),
        attenuation_colour: volume.and_then(|it| it.attenuation_color).map_or(Vec3::ONE, Vec3::from),
        // Exporters write a distance of 0 to mean that there is none.
        attenuation_distance: volume.and_then(|it| it.attenuation_distance).filter(|&distance| distance != 0.0),
        strength_texture: textures[c::TEXTURE_TRANSMISSION].take(),
        thickness_texture: textures[c::TEXTURE_THICKNESS].take(),
        _non_exhaustive: NonExhaustive,
    };
}

/// Converts a sampler. Its filters and wrapping modes are OpenGL's enum values.
fn sampler(sampler: &schema::Sampler) -> Result<Sampler> {
    use Filter::{Linear, Nearest};
    let filter = |code: Option<WholeNumber>| match code.map_or(9987, |code| code.0) {
        9728 => Ok((Nearest, None)),
        9729 => Ok((Linear, None)),
        9984 => Ok((Nearest, Some(Nearest))),
        9985 => Ok((Linear, Some(Nearest))),
        9986 => Ok((Nearest, Some(Linear))),
        9987 => Ok((Linear, Some(Linear))),
        code => Err(invalid(format!("{code} is not a sampler's filter"))),
    };
    let wrap = |code: Option<WholeNumber>| match code.map_or(10497, |code| code.0) {
        10497 => Ok(Wrap::Repeat),
        33071 => Ok(Wrap::Clamp),
        33648 => Ok(Wrap::Mirror),
        code => Err(invalid(format!("{code} is not a sampler's wrapping mode"))),
    };
    let (magnify, _) = filter(sampler.mag_filter)?;
    let (minify, mipmaps) = filter(sampler.min_filter)?;
    Ok(Sampler { magnify, minify, mipmaps, wrap: [wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?] })
}
