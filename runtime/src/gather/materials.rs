//! What the renderer keeps of a material.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use shaderpact_build::Program;

use super::classes::{Shading, TextureSet};
use super::content::Cutout;
use super::user::ShaderContent;
use crate::contract::as_usize::{CORE_TEXTURE_COUNT, TEXTURE_BASE_COLOUR};
use crate::contract::{MaterialRecord, SHADOW_OPACITY, TextureMapping};
use crate::scene::ShaderId;
use crate::{AlphaMode, Material, TextureRef, Transmission};

/// Up to this roughness, thin glass blurs what is behind it by less than a pixel in a thousand.
const CLEAR_ROUGHNESS: f32 = 0.075;

/// The part of a material that its meshes copy. An edit of the rest touches no mesh.
#[derive(PartialEq)]
pub(super) struct MaterialState {
    pub shading: Shading,
    pub layered: bool,
    pub has_solid_parts: bool,
    pub double_sided: bool,
    pub unlit: bool,
    pub textures: TextureSet,
    pub shared_mapping: bool,
    pub cutout: Option<Arc<Cutout>>,
    pub shader: Option<ShaderId>,
    pub reach: f32,
    pub shader_content: Option<Arc<ShaderContent>>,
}

/// `program` is that of the material's shader.
pub(super) fn split(material: &Material, program: Option<&Program>, time: f32) -> (MaterialState, MaterialRecord) {
    let record = match material.shader {
        // The shader is given these factors, and its results are final.
        Some(_) => MaterialRecord {
            base_colour: Vec4::ONE,
            emissive: Vec3::ONE,
            metallic: 1.0,
            roughness: 1.0,
            ..record(material)
        },
        None => record(material),
    };
    (material_state(material, program, time), record)
}

fn material_state(material: &Material, program: Option<&Program>, time: f32) -> MaterialState {
    let shader = material.shader.as_ref().zip(program);
    // A shader may make any surface rough, and may set any alpha to 1.
    let may_be_rough = material.roughness > CLEAR_ROUGHNESS || shader.is_some();
    let may_be_solid = material.base_colour.w >= 1.0 || shader.is_some();
    let discards = program.is_some_and(|program| program.dependence.discard.is_some());
    let Material { specular, clearcoat, sheen, .. } = material;
    let textures = material.textures();
    let specular_textured = specular.strength_texture.is_some() || specular.colour_texture.is_some();
    let layered = !material.unlit && (specular_textured || clearcoat.strength > 0.0 || sheen.colour != Vec3::ZERO);
    let shading = match material.alpha {
        _ if material.is_volume() || material.transmits() && may_be_rough => Shading::Refracting,
        _ if material.transmits() => Shading::Glass,
        AlphaMode::Opaque if discards => Shading::Cutout,
        AlphaMode::Opaque if !layered && shader.is_none() && textures.iter().all(Option::is_none) => Shading::Plain,
        AlphaMode::Opaque => Shading::Textured,
        AlphaMode::Mask(_) => Shading::Cutout,
        AlphaMode::Blend => Shading::Blend,
    };
    MaterialState {
        shading,
        layered,
        has_solid_parts: shading == Shading::Blend && may_be_solid,
        double_sided: material.shows_both_sides(),
        unlit: material.unlit,
        textures: Arc::new(textures.map(|texture| texture.map(|texture| (texture.texture.clone(), texture.sampler)))),
        shared_mapping: shares_mapping(&textures[..CORE_TEXTURE_COUNT]),
        cutout: Cutout::of(material).map(Arc::new),
        shader: shader.map(|(shader, _)| shader.arguments.shader),
        reach: material.reach(),
        shader_content: shader.and_then(|(shader, it)| ShaderContent::of(material, shader, it, time)).map(Arc::new),
    }
}

/// Whether there is a base colour texture, and all the others have its coordinates.
fn shares_mapping(textures: &[Option<&TextureRef>]) -> bool {
    let mapping = |texture: &TextureRef| (texture.uv_set, texture.transform);
    textures[TEXTURE_BASE_COLOUR].is_some_and(|base| textures.iter().flatten().all(|it| mapping(it) == mapping(base)))
}

fn record(material: &Material) -> MaterialRecord {
    let Material { specular, clearcoat, sheen, transmission, ior, .. } = material;
    let mapping = |texture: &TextureRef| TextureMapping {
        x_axis: texture.transform.x_axis,
        y_axis: texture.transform.y_axis,
        offset: texture.transform.translation,
        uv_set: texture.uv_set,
        present: 1,
    };
    MaterialRecord {
        base_colour: material.base_colour,
        emissive: material.emissive,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength.min(1.0),
        cutoff: match material.alpha {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => SHADOW_OPACITY,
        },
        specular_colour: specular.colour * ((ior - 1.0) / (ior + 1.0)).powi(2),
        specular: specular.strength,
        sheen_colour: sheen.colour,
        sheen_roughness: sheen.roughness,
        clearcoat: clearcoat.strength,
        clearcoat_roughness: clearcoat.roughness,
        clearcoat_normal_scale: clearcoat.normal_scale,
        transmission: transmission.strength,
        absorption: absorption(transmission),
        thickness: transmission.thickness,
        inverse_ior: if *ior == 0.0 { 0.0 } else { ior.max(1.0).recip() },
        blends: (material.alpha == AlphaMode::Blend).into(),
        mappings: material.textures().map(|texture| texture.map(mapping).unwrap_or_default()),
        ..MaterialRecord::default()
    }
}

/// Returns the absorption coefficients. They are finite, so that a path of no length absorbs nothing.
fn absorption(transmission: &Transmission) -> Vec3 {
    let exponent = |distance: f32| -transmission.attenuation_colour.clamp(Vec3::splat(1e-9), Vec3::ONE).ln() / distance;
    transmission.attenuation_distance.map_or(Vec3::ZERO, exponent).min(Vec3::splat(1e30))
}
