//! What a shader takes from descriptor sets.

use std::fmt;

use crate::{Length, Location, Scalar};

/// Where a descriptor is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Slot {
    /// The descriptor set.
    pub set: u32,
    /// The binding within the set.
    pub binding: u32,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {}, binding {}", self.set, self.binding)
    }
}

/// The type of a descriptor, as `VkDescriptorType` tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "each variant is the Vulkan descriptor type of that name")]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    Sampler,
    SampledImage,
    CombinedImageSampler,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    AccelerationStructure,
}

impl DescriptorKind {
    /// Whether a [`Block`](crate::Block) describes what it holds.
    pub fn is_block(self) -> bool {
        matches!(self, Self::UniformBuffer | Self::StorageBuffer)
    }

    /// Its name in Vulkan after `VK_DESCRIPTOR_TYPE_`, and its number there.
    pub fn vulkan(self) -> (&'static str, i32) {
        match self {
            Self::Sampler => ("SAMPLER", 0),
            Self::CombinedImageSampler => ("COMBINED_IMAGE_SAMPLER", 1),
            Self::SampledImage => ("SAMPLED_IMAGE", 2),
            Self::StorageImage => ("STORAGE_IMAGE", 3),
            Self::UniformTexelBuffer => ("UNIFORM_TEXEL_BUFFER", 4),
            Self::StorageTexelBuffer => ("STORAGE_TEXEL_BUFFER", 5),
            Self::UniformBuffer => ("UNIFORM_BUFFER", 6),
            Self::StorageBuffer => ("STORAGE_BUFFER", 7),
            Self::InputAttachment => ("INPUT_ATTACHMENT", 10),
            Self::AccelerationStructure => ("ACCELERATION_STRUCTURE_KHR", 1_000_150_000),
        }
    }
}

impl fmt::Display for DescriptorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
            Self::Sampler => "sampler",
            Self::SampledImage => "sampled image",
            Self::CombinedImageSampler => "combined image sampler",
            Self::StorageImage => "storage image",
            Self::UniformTexelBuffer => "uniform texel buffer",
            Self::StorageTexelBuffer => "storage texel buffer",
            Self::InputAttachment => "input attachment",
            Self::AccelerationStructure => "acceleration structure",
        })
    }
}

/// What a shader asks of the image behind a descriptor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Image {
    /// What its view must be, as GLSL spells it after `sampler`: `2DArray`, `Cube`.
    pub view: String,
    /// The type of the components that a read gives.
    pub sampled: Scalar,
    /// The format of a storage image, as GLSL spells it: `rgba16f`.
    pub format: Option<String>,
}

/// A variable that is bound through a descriptor set.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Descriptor {
    /// The name of the variable, which is empty in a stripped module.
    pub name: String,
    /// The name's place.
    pub location: Location,
    /// Its type.
    pub kind: DescriptorKind,
    /// Where it is bound.
    pub slot: Slot,
    /// How many descriptors it takes.
    pub count: Length,
    /// The image, if it is one.
    pub image: Option<Image>,
}
