//! What the renderer keeps of a material.

use std::sync::Arc;

use glam::Vec3;

use super::classes::{Shading, TextureSet};
use super::content::Cutout;
use crate::contract::{MaterialRecord, SHADOW_OPACITY, TextureMapping};
use crate::{AlphaMode, Material, TextureRef, Transmission};

/// Up to this roughness, thin glass blurs what is behind it by less than a pixel in a thousand.
const CLEAR_ROUGHNESS: f32 = 0.075;

/// The part of a material that its meshes copy. An edit of the rest touches no mesh.
#[derive(PartialEq)]
pub(super) struct Look {
    pub shading: Shading,
    pub layered: bool,
    pub has_solid_parts: bool,
    pub double_sided: bool,
    pub unlit: bool,
    pub textures: TextureSet,
    pub cutout: Option<Arc<Cutout>>,
}

pub(super) fn split(material: &Material) -> (Look, MaterialRecord) {
    (look(material), record(material))
}

fn look(material: &Material) -> Look {
    let Material { specular, clearcoat, sheen, .. } = material;
    let textures = material.textures();
    let specular_textured = specular.strength_texture.is_some() || specular.colour_texture.is_some();
    let layered = !material.unlit && (specular_textured || clearcoat.strength > 0.0 || sheen.colour != Vec3::ZERO);
    let is_volume = material.transmits() && material.transmission.thickness > 0.0;
    let shading = match material.alpha {
        _ if is_volume || material.transmits() && material.roughness > CLEAR_ROUGHNESS => Shading::Refracting,
        _ if material.transmits() => Shading::Glass,
        AlphaMode::Opaque if !layered && textures.iter().all(Option::is_none) => Shading::Plain,
        AlphaMode::Opaque => Shading::Textured,
        AlphaMode::Mask(_) => Shading::Cutout,
        AlphaMode::Blend => Shading::Blend,
    };
    Look {
        shading,
        layered,
        has_solid_parts: shading == Shading::Blend && material.base_colour.w >= 1.0,
        // The boundary of a volume has one side, whatever the material says.
        double_sided: material.double_sided && !is_volume,
        unlit: material.unlit,
        textures: Arc::new(textures.map(|texture| texture.map(|texture| (texture.texture.clone(), texture.sampler)))),
        cutout: Cutout::of(material).map(Arc::new),
    }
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

/// Finite, so that a path of no length absorbs nothing.
fn absorption(transmission: &Transmission) -> Vec3 {
    let exponent = |distance: f32| -transmission.attenuation_colour.clamp(Vec3::splat(1e-9), Vec3::ONE).ln() / distance;
    transmission.attenuation_distance.map_or(Vec3::ZERO, exponent).min(Vec3::splat(1e30))
}
