//! Parses the JSON pointers of `KHR_animation_pointer`, which follow glTF's asset object model.

use super::schema::WholeNumber;
use crate::contract::as_usize as c;
use crate::model::clip::Property;
use crate::model::properties::{CameraProperty, LightProperty, MaterialProperty};

/// Returns the file's index of the object, and its property. `None` means that the property cannot be animated here.
pub fn parse(pointer: &str) -> Option<(WholeNumber, Property)> {
    let in_list = |list: &str| {
        let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
        Some((WholeNumber(index.parse().ok()?), path))
    };
    if let Some((index, path)) = in_list("/nodes/") {
        Some((index, of_node(path)?))
    } else if let Some((index, path)) = in_list("/materials/") {
        Some((index, Property::Material(of_material(path)?)))
    } else if let Some((index, path)) = in_list("/cameras/") {
        Some((index, Property::Camera(of_camera(path)?)))
    } else {
        let (index, path) = in_list("/extensions/KHR_lights_punctual/lights/")?;
        Some((index, Property::Light(of_light(path)?)))
    }
}

/// Parses a node's property. The first four are also the paths of an ordinary channel.
pub fn of_node(path: &str) -> Option<Property> {
    Some(match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        "extensions/KHR_node_visibility/visible" => Property::Visible,
        _ => Property::Weight(path.strip_prefix("weights/")?.parse().ok()?),
    })
}

fn of_camera(path: &str) -> Option<CameraProperty> {
    Some(match path {
        "perspective/yfov" => CameraProperty::FieldOfView,
        "perspective/aspectRatio" => CameraProperty::AspectRatio,
        "orthographic/xmag" => CameraProperty::HalfWidth,
        "orthographic/ymag" => CameraProperty::HalfHeight,
        "perspective/znear" | "orthographic/znear" => CameraProperty::Near,
        "perspective/zfar" | "orthographic/zfar" => CameraProperty::Far,
        _ => return None,
    })
}

fn of_light(path: &str) -> Option<LightProperty> {
    Some(match path {
        "color" => LightProperty::Colour,
        "intensity" => LightProperty::Intensity,
        "range" => LightProperty::Range,
        "spot/innerConeAngle" => LightProperty::InnerAngle,
        "spot/outerConeAngle" => LightProperty::OuterAngle,
        _ => return None,
    })
}

fn of_material(path: &str) -> Option<MaterialProperty> {
    use MaterialProperty::*;
    let path = path.strip_prefix("extensions/KHR_materials_").unwrap_or(path);
    if let Some((texture, part)) = path.split_once("/extensions/KHR_texture_transform/") {
        let slot = texture_slot(texture)?;
        return match part {
            "offset" => Some(UvOffset(slot)),
            "rotation" => Some(UvRotation(slot)),
            "scale" => Some(UvScale(slot)),
            _ => None,
        };
    }
    Some(match path {
        "pbrMetallicRoughness/baseColorFactor" => BaseColour,
        "pbrMetallicRoughness/metallicFactor" => Metallic,
        "pbrMetallicRoughness/roughnessFactor" => Roughness,
        "emissiveFactor" => EmissiveColour,
        "alphaCutoff" => AlphaCutoff,
        "normalTexture/scale" => NormalScale,
        "occlusionTexture/strength" => OcclusionStrength,
        "emissive_strength/emissiveStrength" => EmissiveStrength,
        "ior/ior" => Ior,
        "specular/specularFactor" => SpecularStrength,
        "specular/specularColorFactor" => SpecularColour,
        "clearcoat/clearcoatFactor" => ClearcoatStrength,
        "clearcoat/clearcoatRoughnessFactor" => ClearcoatRoughness,
        "clearcoat/clearcoatNormalTexture/scale" => ClearcoatNormalScale,
        "sheen/sheenColorFactor" => SheenColour,
        "sheen/sheenRoughnessFactor" => SheenRoughness,
        "transmission/transmissionFactor" => Transmission,
        "volume/thicknessFactor" => Thickness,
        "volume/attenuationColor" => AttenuationColour,
        "volume/attenuationDistance" => AttenuationDistance,
        _ => return None,
    })
}

fn texture_slot(path: &str) -> Option<usize> {
    Some(match path {
        "pbrMetallicRoughness/baseColorTexture" => c::TEXTURE_BASE_COLOUR,
        "pbrMetallicRoughness/metallicRoughnessTexture" => c::TEXTURE_METALLIC_ROUGHNESS,
        "normalTexture" => c::TEXTURE_NORMAL,
        "occlusionTexture" => c::TEXTURE_OCCLUSION,
        "emissiveTexture" => c::TEXTURE_EMISSIVE,
        "specular/specularTexture" => c::TEXTURE_SPECULAR,
        "specular/specularColorTexture" => c::TEXTURE_SPECULAR_COLOUR,
        "clearcoat/clearcoatTexture" => c::TEXTURE_CLEARCOAT,
        "clearcoat/clearcoatRoughnessTexture" => c::TEXTURE_CLEARCOAT_ROUGHNESS,
        "clearcoat/clearcoatNormalTexture" => c::TEXTURE_CLEARCOAT_NORMAL,
        "sheen/sheenColorTexture" => c::TEXTURE_SHEEN_COLOUR,
        "sheen/sheenRoughnessTexture" => c::TEXTURE_SHEEN_ROUGHNESS,
        "transmission/transmissionTexture" => c::TEXTURE_TRANSMISSION,
        "volume/thicknessTexture" => c::TEXTURE_THICKNESS,
        _ => return None,
    })
}
