//! The device profile: what the shaders may ask of a GPU.

use serde::{Deserialize, Serialize};

use super::Target;

/// Declares each limit once, with the value that Vulkan 1.0 to 1.3 guarantee and then the one that 1.4 does.
macro_rules! limits {
    ($($(#[$doc:meta])* $limit:ident: $ty:ty = $core:expr, $since_1_4:expr;)*) => {
        /// The `[device]` table. Each limit is named as in `VkPhysicalDeviceLimits` or
        /// `VkPhysicalDeviceMeshShaderPropertiesEXT`, and defaults to what the configuration's `target` guarantees.
        ///
        /// ```
        /// assert_eq!(shaderpact_guard::DeviceProfile::default().max_push_constants_size, 128);
        /// ```
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        #[non_exhaustive]
        pub struct DeviceProfile {
            $($(#[$doc])* pub $limit: $ty,)*
            /// The Vulkan features that the program requires of a device, such as `shaderOutputLayer`. The guard only
            /// carries them, so that a build script can hand the whole profile to the program.
            pub features: Vec<String>,
        }

        /// The keys that `guard.toml` gives.
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub(super) struct DeviceTable {
            $($limit: Option<$ty>,)*
            features: Vec<String>,
        }

        impl DeviceTable {
            pub fn with_defaults_of(self, target: Target) -> DeviceProfile {
                let is_1_4 = matches!(target, Target::Vulkan14);
                DeviceProfile {
                    $($limit: self.$limit.unwrap_or(if is_1_4 { $since_1_4 } else { $core }),)*
                    features: self.features,
                }
            }
        }
    };
}

// The values are those of the table "Required Limits" in the Vulkan specification.
limits! {
    /// Bytes of push constants.
    max_push_constants_size: u32 = 128, 256;
    /// Bytes of one uniform block.
    max_uniform_buffer_range: u32 = 16384, 65536;
    /// Bytes of one storage block.
    max_storage_buffer_range: u32 = 1 << 27, 1 << 27;
    /// Descriptor sets of one pipeline.
    max_bound_descriptor_sets: u32 = 4, 7;
    /// Uniform blocks of one stage.
    max_per_stage_descriptor_uniform_buffers: u32 = 12, 15;
    /// Storage blocks of one stage.
    max_per_stage_descriptor_storage_buffers: u32 = 4, 4;
    /// Samplers of one stage, combined ones included.
    max_per_stage_descriptor_samplers: u32 = 16, 16;
    /// Sampled images of one stage, combined ones included.
    max_per_stage_descriptor_sampled_images: u32 = 16, 16;
    /// Storage images of one stage.
    max_per_stage_descriptor_storage_images: u32 = 4, 4;
    /// Input attachments of one stage.
    max_per_stage_descriptor_input_attachments: u32 = 4, 4;
    /// Invocations of a compute workgroup.
    max_compute_work_group_invocations: u32 = 128, 256;
    /// Invocations of a compute workgroup along x, y and z.
    max_compute_work_group_size: [u32; 3] = [128, 128, 64], [256, 256, 64];
    /// Bytes of a compute shader's `shared` variables.
    max_compute_shared_memory_size: u32 = 16384, 16384;
    /// Invocations of a task workgroup.
    max_task_work_group_invocations: u32 = 128, 128;
    /// Invocations of a task workgroup along x, y and z.
    max_task_work_group_size: [u32; 3] = [128; 3], [128; 3];
    /// Bytes of a task shader's `shared` variables.
    max_task_shared_memory_size: u32 = 32768, 32768;
    /// Bytes of a task payload.
    max_task_payload_size: u32 = 16384, 16384;
    /// Invocations of a mesh workgroup.
    max_mesh_work_group_invocations: u32 = 128, 128;
    /// Invocations of a mesh workgroup along x, y and z.
    max_mesh_work_group_size: [u32; 3] = [128; 3], [128; 3];
    /// Bytes of a mesh shader's `shared` variables.
    max_mesh_shared_memory_size: u32 = 28672, 28672;
}

impl Default for DeviceProfile {
    fn default() -> Self {
        DeviceTable::default().with_defaults_of(Target::default())
    }
}
