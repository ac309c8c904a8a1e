//! The JSON of a material and its extensions.

use serde::Deserialize;
use serde_json::Value;

use super::WholeNumber;

objects! {
    Material {
        name: Option<String>,
        #[serde(default)] pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        #[serde(default)] emissive_factor: [f32; 3],
        #[serde(default)] alpha_mode: AlphaMode,
        alpha_cutoff: Option<f32>,
        #[serde(default)] double_sided: bool,
        #[serde(default)] extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<Value>,
        #[serde(default, rename = "KHR_materials_emissive_strength")] emissive: EmissiveStrength,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Box<SpecularGlossiness>>,
        #[serde(default, rename = "KHR_materials_ior")] ior: Ior,
        #[serde(rename = "KHR_materials_specular")] specular: Option<Box<Specular>>,
        #[serde(rename = "KHR_materials_clearcoat")] clearcoat: Option<Box<Clearcoat>>,
        #[serde(rename = "KHR_materials_sheen")] sheen: Option<Box<Sheen>>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Option<Box<Transmission>>,
        #[serde(rename = "KHR_materials_volume")] volume: Option<Box<Volume>>,
    }
    EmissiveStrength {
        emissive_strength: Option<f32>,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    Ior {
        ior: Option<f32>,
    }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Option<TextureInfo>,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Option<TextureInfo>,
    }
    Clearcoat {
        #[serde(default)] clearcoat_factor: f32,
        clearcoat_texture: Option<TextureInfo>,
        #[serde(default)] clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<TextureInfo>,
        clearcoat_normal_texture: Option<TextureInfo>,
    }
    Sheen {
        #[serde(default)] sheen_color_factor: [f32; 3],
        sheen_color_texture: Option<TextureInfo>,
        #[serde(default)] sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<TextureInfo>,
    }
    Transmission {
        #[serde(default)] transmission_factor: f32,
        transmission_texture: Option<TextureInfo>,
    }
    Volume {
        #[serde(default)] thickness_factor: f32,
        thickness_texture: Option<TextureInfo>,
        attenuation_distance: Option<f32>,
        attenuation_color: Option<[f32; 3]>,
    }
    TextureInfo {
        index: WholeNumber,
        #[serde(default)] tex_coord: WholeNumber,
        scale: Option<f32>,
        strength: Option<f32>,
        #[serde(default)] extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions {
        #[serde(default, rename = "KHR_texture_transform")] transform: TextureTransform,
    }
    TextureTransform {
        #[serde(default)] offset: [f32; 2],
        #[serde(default)] rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<WholeNumber>,
    }
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}
