//! The device profile: what the shaders may ask of a GPU.

use serde::{Deserialize, Serialize};

/// The `[device]` table. Each limit is named as in `VkPhysicalDeviceLimits`, and defaults to what Vulkan 1.3
/// guarantees.
///
/// ```
/// assert_eq!(shaderpact_guard::DeviceProfile::default().max_push_constants_size, 128);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct DeviceProfile {
    /// Bytes of push constants.
    pub max_push_constants_size: u32,
    /// Bytes of one uniform block.
    pub max_uniform_buffer_range: u32,
    /// Bytes of one storage block.
    pub max_storage_buffer_range: u32,
    /// Descriptor sets of one pipeline.
    pub max_bound_descriptor_sets: u32,
    /// Uniform blocks of one stage.
    pub max_per_stage_descriptor_uniform_buffers: u32,
    /// Storage blocks of one stage.
    pub max_per_stage_descriptor_storage_buffers: u32,
    /// Samplers of one stage, combined ones included.
    pub max_per_stage_descriptor_samplers: u32,
    /// Sampled images of one stage, combined ones included.
    pub max_per_stage_descriptor_sampled_images: u32,
    /// Storage images of one stage.
    pub max_per_stage_descriptor_storage_images: u32,
    /// The Vulkan features that the program requires of a device, such as `shaderOutputLayer`. The guard only
    /// carries them, so that a build script can hand the whole profile to the program.
    pub features: Vec<String>,
}

impl Default for DeviceProfile {
    fn default() -> Self {
        Self {
            max_push_constants_size: 128,
            max_uniform_buffer_range: 16384,
            max_storage_buffer_range: 1 << 27,
            max_bound_descriptor_sets: 4,
            max_per_stage_descriptor_uniform_buffers: 12,
            max_per_stage_descriptor_storage_buffers: 4,
            max_per_stage_descriptor_samplers: 16,
            max_per_stage_descriptor_sampled_images: 16,
            max_per_stage_descriptor_storage_images: 4,
            features: Vec::new(),
        }
    }
}
