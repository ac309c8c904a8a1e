//! The properties of materials, lights and cameras that `KHR_animation_pointer` can animate.
//!
//! A spline may overshoot its keys, so each value is brought into the range that the scene accepts.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::prefab::NodeCamera;
use crate::contract::as_usize::MATERIAL_TEXTURE_COUNT;
use crate::{AlphaMode, Light, LightKind, Material, Projection};

/// The minimum of a length or an angle that must be above zero.
const MIN_POSITIVE: f32 = 1e-6;

/// `KHR_texture_transform`, in the separate parts that can be animated.
#[derive(Debug, Clone, Copy)]
pub(crate) struct UvTransform {
    pub offset: Vec2,
    pub rotation: f32,
    pub scale: Vec2,
}

impl UvTransform {
    pub fn affine(&self) -> Affine2 {
        // The angle is counter-clockwise in an image whose second axis points down.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

/// The animatable values that a [`Material`] holds only in combined form.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MaterialFactors {
    pub emissive_colour: Vec3,
    pub emissive_strength: f32,
    pub uv_transforms: [Option<UvTransform>; MATERIAL_TEXTURE_COUNT],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum MaterialProperty {
    BaseColour,
    Metallic,
    Roughness,
    EmissiveColour,
    EmissiveStrength,
    AlphaCutoff,
    NormalScale,
    OcclusionStrength,
    Ior,
    SpecularStrength,
    SpecularColour,
    ClearcoatStrength,
    ClearcoatRoughness,
    ClearcoatNormalScale,
    SheenColour,
    SheenRoughness,
    Transmission,
    Thickness,
    AttenuationColour,
    AttenuationDistance,
    /// These three hold the slot of their texture.
    UvOffset(usize),
    UvRotation(usize),
    UvScale(usize),
}

impl MaterialProperty {
    /// How many components its value has.
    pub fn width(self) -> usize {
        match self {
            Self::BaseColour => 4,
            Self::EmissiveColour | Self::SpecularColour | Self::SheenColour | Self::AttenuationColour => 3,
            Self::UvOffset(_) | Self::UvScale(_) => 2,
            _ => 1,
        }
    }

    /// Returns the value, or `None` if the material has no such value.
    pub fn get(self, material: &Material, factors: &MaterialFactors) -> Option<Vec4> {
        let Material { specular, clearcoat, sheen, transmission, .. } = material;
        let amount = match self {
            Self::BaseColour => return Some(material.base_colour),
            Self::EmissiveColour => return Some(factors.emissive_colour.extend(0.0)),
            Self::SpecularColour => return Some(specular.colour.extend(0.0)),
            Self::SheenColour => return Some(sheen.colour.extend(0.0)),
            Self::AttenuationColour => return Some(transmission.attenuation_colour.extend(0.0)),
            Self::UvOffset(slot) => return Some((factors.uv_transforms[slot]?.offset, Vec2::ZERO).into()),
            Self::UvScale(slot) => return Some((factors.uv_transforms[slot]?.scale, Vec2::ZERO).into()),
            Self::UvRotation(slot) => factors.uv_transforms[slot]?.rotation,
            Self::Metallic => material.metallic,
            Self::Roughness => material.roughness,
            Self::EmissiveStrength => factors.emissive_strength,
            Self::AlphaCutoff => match material.alpha {
                AlphaMode::Mask(cutoff) => cutoff,
                _ => return None,
            },
            Self::NormalScale => material.normal_scale,
            Self::OcclusionStrength => material.occlusion_strength,
            Self::Ior => material.ior,
            Self::SpecularStrength => specular.strength,
            Self::ClearcoatStrength => clearcoat.strength,
            Self::ClearcoatRoughness => clearcoat.roughness,
            Self::ClearcoatNormalScale => clearcoat.normal_scale,
            Self::SheenRoughness => sheen.roughness,
            Self::Transmission => transmission.strength,
            Self::Thickness => transmission.thickness,
            Self::AttenuationDistance => transmission.attenuation_distance?,
        };
        Some(Vec4::splat(amount))
    }

    pub fn set(self, material: &mut Material, factors: &mut MaterialFactors, value: Vec4) {
        let amounts = value.max(Vec4::ZERO);
        let colour = amounts.truncate();
        let amount = amounts.x;
        match self {
            Self::BaseColour => material.base_colour = amounts,
            Self::Metallic => material.metallic = amount,
            Self::Roughness => material.roughness = amount,
            Self::EmissiveColour => {
                factors.emissive_colour = colour;
                material.emissive = colour * factors.emissive_strength;
            }
            Self::EmissiveStrength => {
                factors.emissive_strength = amount;
                material.emissive = factors.emissive_colour * amount;
            }
            Self::AlphaCutoff => {
                if let AlphaMode::Mask(cutoff) = &mut material.alpha {
                    *cutoff = amount;
                }
            }
            Self::NormalScale => material.normal_scale = value.x,
            Self::OcclusionStrength => material.occlusion_strength = amount,
            Self::Ior => material.ior = amount,
            Self::SpecularStrength => material.specular.strength = amount,
            Self::SpecularColour => material.specular.colour = colour,
            Self::ClearcoatStrength => material.clearcoat.strength = amount,
            Self::ClearcoatRoughness => material.clearcoat.roughness = amount,
            Self::ClearcoatNormalScale => material.clearcoat.normal_scale = value.x,
            Self::SheenColour => material.sheen.colour = colour,
            Self::SheenRoughness => material.sheen.roughness = amount,
            Self::Transmission => material.transmission.strength = amount,
            Self::Thickness => material.transmission.thickness = amount,
            Self::AttenuationColour => material.transmission.attenuation_colour = colour,
            Self::AttenuationDistance => material.transmission.attenuation_distance = Some(amount.max(MIN_POSITIVE)),
            Self::UvOffset(slot) | Self::UvRotation(slot) | Self::UvScale(slot) => {
                let Some(transform) = &mut factors.uv_transforms[slot] else { return };
                match self {
                    Self::UvOffset(_) => transform.offset = Vec2::new(value.x, value.y),
                    Self::UvScale(_) => transform.scale = Vec2::new(value.x, value.y),
                    _ => transform.rotation = value.x,
                }
                if let Some(texture) = &mut material.textures_mut()[slot] {
                    texture.transform = transform.affine();
                }
            }
        }
    }
}

/// Properties are set in this order, so the inner angle is clamped to the new outer angle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum LightProperty {
    Colour,
    Intensity,
    Range,
    OuterAngle,
    InnerAngle,
}

impl LightProperty {
    pub fn width(self) -> usize {
        if self == Self::Colour { 3 } else { 1 }
    }

    /// Returns the value, or `None` if the light has no such value.
    pub fn get(self, light: &Light) -> Option<Vec4> {
        match (self, light.kind) {
            (Self::Colour, _) => Some(light.colour.extend(0.0)),
            (Self::Intensity, _) => Some(Vec4::splat(light.intensity)),
            (Self::Range, _) => light.range.map(Vec4::splat),
            (Self::OuterAngle, LightKind::Spot { outer: angle, .. })
            | (Self::InnerAngle, LightKind::Spot { inner: angle, .. }) => Some(Vec4::splat(angle)),
            _ => None,
        }
    }

    pub fn set(self, light: &mut Light, value: Vec4) {
        match (self, &mut light.kind) {
            (Self::Colour, _) => light.colour = value.truncate().max(Vec3::ZERO),
            (Self::Intensity, _) => light.intensity = value.x.max(0.0),
            (Self::Range, LightKind::Point | LightKind::Spot { .. }) => light.range = Some(value.x.max(MIN_POSITIVE)),
            (Self::OuterAngle, LightKind::Spot { inner, outer }) => {
                *outer = value.x.clamp(MIN_POSITIVE, FRAC_PI_2);
                *inner = inner.min(*outer);
            }
            (Self::InnerAngle, LightKind::Spot { inner, outer }) => *inner = value.x.min(*outer).max(0.0),
            _ => {}
        }
    }
}

/// Properties are set in this order, so the far plane is kept beyond the new near plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum CameraProperty {
    FieldOfView,
    AspectRatio,
    HalfHeight,
    HalfWidth,
    Near,
    Far,
}

impl CameraProperty {
    /// Returns the value, or `None` if the projection has no such value.
    pub fn get(self, view: &NodeCamera) -> Option<f32> {
        match (self, view.camera.projection) {
            (Self::FieldOfView, Projection::Perspective { fov_y, .. }) => Some(fov_y),
            (Self::AspectRatio, Projection::Perspective { .. }) => view.aspect,
            (Self::HalfHeight, Projection::Orthographic { half_height, .. }) => Some(half_height),
            (Self::HalfWidth, Projection::Orthographic { half_height, .. }) => Some(view.aspect? * half_height),
            (Self::Near, Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) => Some(near),
            (Self::Far, Projection::Perspective { far, .. }) => far,
            (Self::Far, Projection::Orthographic { far, .. }) => Some(far),
            _ => None,
        }
    }

    pub fn set(self, view: &mut NodeCamera, value: f32) {
        let beyond = |near: f32, far: f32| far.max(near + near.abs() * 1e-3 + MIN_POSITIVE);
        let size = value.abs().max(MIN_POSITIVE);
        match (self, &mut view.camera.projection) {
            (Self::FieldOfView, Projection::Perspective { fov_y, .. }) => *fov_y = value.clamp(MIN_POSITIVE, 3.1),
            (Self::AspectRatio, Projection::Perspective { .. }) => view.aspect = Some(size),
            (Self::Near, Projection::Perspective { near, far, .. }) => {
                *near = value.max(MIN_POSITIVE);
                *far = far.map(|far| beyond(*near, far));
            }
            (Self::Far, Projection::Perspective { near, far, .. }) => *far = Some(beyond(*near, value)),
            (Self::HalfHeight, Projection::Orthographic { half_height, .. }) => {
                view.aspect = view.aspect.map(|aspect| aspect * *half_height / size);
                *half_height = size;
            }
            (Self::HalfWidth, Projection::Orthographic { half_height, .. }) => view.aspect = Some(size / *half_height),
            (Self::Near, Projection::Orthographic { near, far, .. }) => {
                *near = value;
                *far = beyond(value, *far);
            }
            (Self::Far, Projection::Orthographic { near, far, .. }) => *far = beyond(*near, value),
            _ => {}
        }
    }
}
