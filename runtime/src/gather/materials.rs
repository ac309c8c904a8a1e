//! What the renderer keeps of a material.

use std::sync::Arc;

use super::classes::{Shading, TextureSet};
use super::content::Cutout;
use crate::contract::{MaterialRecord, TextureMapping};
use crate::{AlphaMode, Material, TextureRef};

/// The part of a material that its meshes copy. An edit of the rest touches no mesh.
#[derive(PartialEq)]
pub(super) struct Look {
    pub shading: Shading,
    pub double_sided: bool,
    pub unlit: bool,
    pub textures: TextureSet,
    pub cutout: Option<Arc<Cutout>>,
}

pub(super) fn split(material: &Material) -> (Look, MaterialRecord) {
    let (textures, cutout) = (material.textures(), Cutout::of(material));
    let mapping = |texture: &TextureRef| TextureMapping {
        x_axis: texture.transform.x_axis,
        y_axis: texture.transform.y_axis,
        offset: texture.transform.translation,
        uv_set: texture.uv_set,
        present: 1,
    };
    let record = MaterialRecord {
        base_colour: material.base_colour,
        emissive: material.emissive,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength.min(1.0),
        cutoff: cutout.as_ref().map_or(0.0, |cutout| cutout.cutoff),
        mappings: textures.map(|texture| texture.map(mapping).unwrap_or_default()),
    };
    let look = Look {
        shading: match material.alpha {
            AlphaMode::Opaque if textures.iter().all(Option::is_none) => Shading::Plain,
            AlphaMode::Opaque => Shading::Textured,
            AlphaMode::Mask(_) => Shading::Cutout,
            AlphaMode::Blend => Shading::Blend,
        },
        double_sided: material.double_sided,
        unlit: material.unlit,
        textures: Arc::new(textures.map(|texture| texture.map(|texture| (texture.texture.clone(), texture.sampler)))),
        cutout: cutout.map(Arc::new),
    };
    (look, record)
}
