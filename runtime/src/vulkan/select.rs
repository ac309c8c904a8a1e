//! Chooses a device, by checking each against the profile in `guard.toml`.

use std::ffi::CStr;
use std::ptr::null_mut;

use ash::vk;

use super::generated::Format;
use super::instance::{INSTALL_DRIVER, Instance, has_extension};
use super::surface::Surface;
use crate::scene::BlockFormat;
use crate::{Error, Result};

/// The device profile of `guard.toml`. `FEATURES` lists its features, and `limits` pairs its limits with a device's.
pub(super) mod profile {
    include!(concat!(env!("OUT_DIR"), "/profile.rs"));
}

/// Features that every Vulkan 1.3 device supports, but that must still be enabled.
const GUARANTEED: [&str; 2] = ["dynamicRendering", "synchronization2"];

/// The features of a logical device.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Features {
    /// The features of Vulkan 1.0.
    pub core: vk::PhysicalDeviceFeatures,
    /// The features of Vulkan 1.2.
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// The features of Vulkan 1.3.
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// The features of `VK_KHR_portability_subset`, for a device that has that extension.
    pub subset: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
}

impl Features {
    /// The features that the renderer enables: the profile's, the guaranteed ones, and the adapter's texture
    /// compression.
    pub(super) fn required(adapter: &Adapter) -> Self {
        let subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default().mutable_comparison_samplers(true);
        let mut features = Self { subset: adapter.is_subset.then_some(subset), ..Self::default() };
        profile::FEATURES.iter().chain(&GUARANTEED).for_each(|name| *features.named(name) = vk::TRUE);
        adapter.block_format.into_iter().for_each(|format| *features.compression_feature(format) = vk::TRUE);
        features
    }

    /// Returns the names of the features that the renderer needs and that are off.
    fn missing(&mut self, is_subset: bool) -> Vec<String> {
        let needed = profile::FEATURES.iter().chain(&GUARANTEED).copied();
        let mut missing: Vec<_> = needed.filter(|name| *self.named(name) == vk::FALSE).map(String::from).collect();
        if is_subset && self.subset.is_none_or(|subset| subset.mutable_comparison_samplers == vk::FALSE) {
            missing.push("mutableComparisonSamplers".into());
        }
        missing
    }

    fn block_format(&mut self) -> Option<BlockFormat> {
        [BlockFormat::Bc7, BlockFormat::Astc].into_iter().find(|&format| *self.compression_feature(format) == vk::TRUE)
    }

    fn compression_feature(&mut self, format: BlockFormat) -> &mut vk::Bool32 {
        match format {
            BlockFormat::Bc7 => &mut self.core.texture_compression_bc,
            BlockFormat::Astc => &mut self.core.texture_compression_astc_ldr,
        }
    }

    /// Passes these features to `call` as one chain, for [`vk::DeviceCreateInfo::push_next`]. Their own `p_next`
    /// pointers are ignored.
    pub fn with_chain<T>(&mut self, call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2) -> T) -> T {
        // An earlier call may have left pointers to structures that have since moved.
        self.v12.p_next = null_mut();
        self.v13.p_next = null_mut();
        let chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
        let mut chain = chain.push_next(&mut self.v12).push_next(&mut self.v13);
        if let Some(subset) = &mut self.subset {
            subset.p_next = null_mut();
            chain = chain.push_next(subset);
        }
        let result = call(&mut chain);
        self.core = chain.features;
        result
    }

    fn named(&mut self, name: &str) -> &mut vk::Bool32 {
        match name {
            "depthClamp" => &mut self.core.depth_clamp,
            "dualSrcBlend" => &mut self.core.dual_src_blend,
            "dynamicRendering" => &mut self.v13.dynamic_rendering,
            "independentBlend" => &mut self.core.independent_blend,
            "multiViewport" => &mut self.core.multi_viewport,
            "samplerAnisotropy" => &mut self.core.sampler_anisotropy,
            "shaderOutputLayer" => &mut self.v12.shader_output_layer,
            "shaderOutputViewportIndex" => &mut self.v12.shader_output_viewport_index,
            "synchronization2" => &mut self.v13.synchronization2,
            _ => unreachable!("guard.toml names the feature {name}, which has no line here"),
        }
    }
}

/// A physical device that meets the profile.
pub(super) struct Adapter {
    pub physical: vk::PhysicalDevice,
    pub name: String,
    pub limits: vk::PhysicalDeviceLimits,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    /// Whether it runs on the CPU, where anisotropic filtering costs many times a whole frame.
    pub software: bool,
    /// The compressed format that textures are kept in, if it has one.
    pub block_format: Option<BlockFormat>,
    /// Whether it has `VK_KHR_portability_subset`, which must then be enabled.
    pub is_subset: bool,
    /// The rank of its device type. The lowest is preferred, and a discrete GPU has 0.
    type_rank: usize,
}

impl Adapter {
    /// The extensions that every logical device of this adapter must enable.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        self.is_subset.then_some(ash::khr::portability_subset::NAME).into_iter().collect()
    }

    /// Restricts the adapter to the features that the host enabled. Fails if one that the renderer needs is off.
    pub fn with_enabled_features(self, features: &Features) -> Result<Self, String> {
        let mut features = features.clone();
        let missing = features.missing(self.is_subset);
        if !missing.is_empty() {
            return Err(format!("the host's device was made without {}", missing.join(", ")));
        }
        Ok(Self { block_format: features.block_format(), ..self })
    }
}

pub(super) fn is_usable(family: &vk::QueueFamilyProperties) -> bool {
    family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE) && family.timestamp_valid_bits > 0
}

pub(super) fn choose(instance: &Instance, wanted: Option<&str>, surface: Option<&Surface>) -> Result<Adapter> {
    // SAFETY: the instance is live. A loader whose drivers find no hardware reports that as a failure.
    let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
    let mut capable = Vec::new();
    let mut reasons = String::new();
    for physical in devices {
        let can_present = |family| surface.is_none_or(|surface| surface.can_present(physical, family));
        match check_device(&instance.raw, physical, wanted, &can_present) {
            Ok(adapter) => capable.push(adapter),
            Err(reason) => reasons += &format!("{reason}. "),
        }
    }
    let best = capable.into_iter().min_by_key(|adapter| adapter.type_rank);
    best.ok_or_else(|| Error::Unsupported(format!("no usable Vulkan device was found. {reasons}{INSTALL_DRIVER}")))
}

/// Checks one physical device of the instance against the profile, or says why it is unsuitable.
/// Only queue families that `may_use` accepts are considered.
pub(super) fn check_device(
    raw: &ash::Instance,
    physical: vk::PhysicalDevice,
    wanted: Option<&str>,
    may_use: &dyn Fn(u32) -> bool,
) -> Result<Adapter, String> {
    // SAFETY: the physical device belongs to this instance.
    let properties = unsafe { raw.get_physical_device_properties(physical) };
    // SAFETY: as above.
    let families = unsafe { raw.get_physical_device_queue_family_properties(physical) };
    // SAFETY: as above.
    let depth = unsafe { raw.get_physical_device_format_properties(physical, super::targets::DepthFormat::RAW) };
    let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
    if let Some(wanted) = wanted.filter(|wanted| !name.to_lowercase().contains(&wanted.to_lowercase())) {
        return Err(format!("{name} is not named like {wanted:?}"));
    }
    if properties.api_version < vk::API_VERSION_1_3 {
        return Err(format!("{name} has Vulkan 1.{}, not 1.3", vk::api_version_minor(properties.api_version)));
    }

    // SAFETY: as above.
    let extensions = unsafe { raw.enumerate_device_extension_properties(physical) }.unwrap_or_default();
    let is_subset = has_extension(&extensions, ash::khr::portability_subset::NAME);
    let mut features = Features { subset: is_subset.then(Default::default), ..Features::default() };
    // SAFETY: as above, and the chain holds only structures of Vulkan 1.3 and of an extension that the device has.
    features.with_chain(|chain| unsafe { raw.get_physical_device_features2(physical, chain) });
    let mut missing = features.missing(is_subset);
    let too_low = profile::limits(&properties.limits).into_iter().filter(|(_, needs, has)| has < needs);
    missing.extend(too_low.map(|(limit, needs, has)| format!("a {limit} of {needs} (it has {has})")));
    if !depth.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT) {
        missing.push("32-bit float depth".into());
    }
    let queue = families.iter().zip(0..).find(|&(family, index)| is_usable(family) && may_use(index));
    let Some((family, queue_family)) = queue else {
        return Err(format!(
            "{name} has no queue that draws, computes and keeps time, of those that reach the window or that the host gave"
        ));
    };
    if !missing.is_empty() {
        return Err(format!("{name} lacks {}", missing.join(", ")));
    }

    use vk::PhysicalDeviceType as Kind;
    let kinds = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU];
    let type_rank = kinds.iter().take_while(|&&kind| kind != properties.device_type).count();
    let timestamp_bits = family.timestamp_valid_bits;
    let software = properties.device_type == Kind::CPU;
    let block_format = features.block_format();
    Ok(Adapter {
        physical,
        name,
        limits: properties.limits,
        queue_family,
        timestamp_bits,
        software,
        block_format,
        is_subset,
        type_rank,
    })
}
