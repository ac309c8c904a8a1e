//! Materials, and how they sample their images.

use glam::{Affine2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::schema::{self, Document, TextureInfo, Whole};
use super::{Context, invalid, item};
use crate::error::require;
use crate::{AlphaMode, Filter, Material, Result, Sampler, Texture, TextureRef, Wrap};

/// The textures that a material shows: base colour, metal and roughness, normal, occlusion, emission.
fn slots(material: &schema::Material) -> [Option<&TextureInfo>; 5] {
    let schema::Material { pbr_metallic_roughness: pbr, normal_texture, occlusion_texture, emissive_texture, .. } =
        material;
    let lit = [&pbr.metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture];
    let [a, b, c, d] = lit.map(|slot| slot.as_ref().filter(|_| material.extensions.unlit.is_none()));
    [pbr.base_color_texture.as_ref(), a, b, c, d]
}

fn uv_set(info: &TextureInfo) -> usize {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord).0
}

/// The two `TEXCOORD_n` that a material needs of a geometry. Sets 0 and 1 keep their places where they can.
pub fn uv_sets(material: &schema::Material) -> Result<[usize; 2]> {
    let mut sets: Vec<usize> = slots(material).into_iter().flatten().map(uv_set).collect();
    sets.sort_unstable();
    sets.dedup();
    require!(sets.len() <= 2, "it uses the texture coordinate sets {sets:?}, and the limit is two for a material");
    Ok(match sets[..] {
        [first, second] => [first, second],
        [only] if only > 1 => [0, only],
        _ => [0, 1],
    })
}

/// The indices of the images that a material shows.
pub fn images(document: &Document, material: &schema::Material) -> Result<Vec<Whole>> {
    let source = |info: &TextureInfo| item(&document.textures, info.index, "texture").map(|texture| texture.source);
    slots(material).into_iter().flatten().filter_map(|info| source(info).transpose()).collect()
}

/// `decoded` holds all its [`images`].
pub fn convert(
    document: &Document,
    material: &schema::Material,
    decoded: &FxHashMap<Whole, Texture>,
) -> Result<Material> {
    let sets = uv_sets(material)?;
    let reference = |info: &TextureInfo| -> Result<_> {
        let texture = item(&document.textures, info.index, "texture")?;
        let sampler = texture.sampler.map(|index| item(&document.samplers, index, "sampler").and_then(sampler));
        let sampler = sampler.transpose().within(|| format!("texture {}", info.index.0))?.unwrap_or_default();
        let schema::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
        // The angle is counter-clockwise in an image whose second axis points down.
        let transform =
            Affine2::from_scale_angle_translation(scale.map_or(Vec2::ONE, Vec2::from), -rotation, offset.into());
        let uv_set = u32::from(uv_set(info) != sets[0]);
        Ok(texture.source.map(|image| TextureRef { texture: decoded[&image].clone(), sampler, uv_set, transform }))
    };
    let [base, metal, normal, occlusion, emissive] = slots(material).map(|slot| slot.map_or(Ok(None), reference));
    let pbr = &material.pbr_metallic_roughness;
    let converted = Material {
        base_colour: pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from),
        metallic: pbr.metallic_factor.unwrap_or(1.0),
        roughness: pbr.roughness_factor.unwrap_or(1.0),
        emissive: Vec3::from(material.emissive_factor) * material.extensions.emissive.emissive_strength.unwrap_or(1.0),
        normal_scale: material.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        occlusion_strength: material.occlusion_texture.as_ref().and_then(|info| info.strength).unwrap_or(1.0),
        alpha: match material.alpha_mode {
            schema::AlphaMode::Opaque => AlphaMode::Opaque,
            schema::AlphaMode::Mask => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5)),
            schema::AlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: material.double_sided,
        unlit: material.extensions.unlit.is_some(),
        base_colour_texture: base?,
        metallic_roughness_texture: metal?,
        normal_texture: normal?,
        occlusion_texture: occlusion?,
        emissive_texture: emissive?,
    };
    // Checked here, where the error can still name the material.
    crate::Scene::new().add(converted.clone())?;
    Ok(converted)
}

/// The codes are OpenGL's.
fn sampler(sampler: &schema::Sampler) -> Result<Sampler> {
    use Filter::{Linear, Nearest};
    let filter = |code: Option<Whole>| match code.map_or(9987, |code| code.0) {
        9728 => Ok((Nearest, None)),
        9729 => Ok((Linear, None)),
        9984 => Ok((Nearest, Some(Nearest))),
        9985 => Ok((Linear, Some(Nearest))),
        9986 => Ok((Nearest, Some(Linear))),
        9987 => Ok((Linear, Some(Linear))),
        code => Err(invalid(format!("{code} is not a sampler's filter"))),
    };
    let wrap = |code: Option<Whole>| match code.map_or(10497, |code| code.0) {
        10497 => Ok(Wrap::Repeat),
        33071 => Ok(Wrap::Clamp),
        33648 => Ok(Wrap::Mirror),
        code => Err(invalid(format!("{code} is not a sampler's wrapping mode"))),
    };
    let ((magnify, _), (minify, mipmaps)) = (filter(sampler.mag_filter)?, filter(sampler.min_filter)?);
    Ok(Sampler { magnify, minify, mipmaps, wrap: [wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?] })
}
