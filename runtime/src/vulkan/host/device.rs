//! What the renderer needs of the host's device, and how it borrows it.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use crate::error::require;
use crate::vulkan::Gpu;
use crate::vulkan::context::Context;
use crate::vulkan::instance::Instance;
use crate::vulkan::select::{self, Features};
use crate::{Error, Options, Renderer, Result};

/// What a logical device must be created with, so that the renderer can borrow it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Requirements {
    /// The features to enable, to which you may add your own. If the device supports texture compression, one kind is
    /// included. That one is optional, and may be turned off.
    pub features: Features,
    /// Device extensions.
    pub extensions: Vec<&'static CStr>,
    /// The queue families that the renderer can use. There is at least one.
    pub queue_families: Vec<u32>,
}

impl Requirements {
    /// The minimum `VkApplicationInfo::apiVersion`, which is also the minimum version of the device.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;

    /// Fails with [`Error::Unsupported`], naming each feature and limit that the device lacks.
    ///
    /// # Safety
    /// The instance must be live and made for [`API_VERSION`](Self::API_VERSION) or later, and the physical device
    /// must be one of its own.
    pub unsafe fn of(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Result<Self> {
        let adapter = select::check_device(instance, physical_device, None, &|_| true).map_err(Error::Unsupported)?;
        // SAFETY: the caller's promise.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical_device) };
        let usable = (0..).zip(&families).filter(|(_, family)| select::is_usable(family));
        Ok(Self {
            features: Features::required(&adapter),
            extensions: adapter.extensions(),
            queue_families: usable.map(|(index, _)| index).collect(),
        })
    }

    /// The limits that [`of`](Self::of) checks, as each one's name in [`vk::PhysicalDeviceLimits`] and its minimum.
    pub fn limits() -> Vec<(&'static str, u32)> {
        select::profile::limits(&Default::default()).map(|(name, least, _)| (name, least)).into()
    }

    /// The features that a device must have beyond Vulkan 1.3's guarantees, by their names in the specification.
    pub fn feature_names() -> &'static [&'static str] {
        select::profile::FEATURES
    }
}

/// The host's handles. The renderer destroys none of them.
#[derive(Clone)]
#[non_exhaustive]
pub struct HostDevice {
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device that the logical device was created from.
    pub physical_device: vk::PhysicalDevice,
    /// The logical device.
    pub device: ash::Device,
    /// The features that the logical device was created with.
    pub features: Features,
    /// The family of the queue that the renderer submits to.
    pub queue_family: u32,
    /// That queue's index in its family.
    pub queue_index: u32,
}

impl HostDevice {
    /// Collects the handles, and selects the first queue of `queue_family`.
    pub fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        features: &Features,
        queue_family: u32,
    ) -> Self {
        let instance = instance.clone();
        let device = device.clone();
        let features = features.clone();
        Self { instance, physical_device, device, features, queue_family, queue_index: 0 }
    }
}

impl Renderer {
    /// Creates a renderer on the host's device. It fails, and names the cause, if the device or the queue's family does
    /// not meet the [`Requirements`].
    ///
    /// [`Options::device`] and [`Options::validate`] must be left unset, since the host chose the device and the
    /// layers. The validation layer reports to the host's own messenger.
    ///
    /// # Safety
    /// The renderer can check none of these.
    ///
    /// - The handles are live and belong together. The instance was made for [`Requirements::API_VERSION`] or later,
    ///   and the device with that queue, with [`HostDevice::features`] and with [`Requirements::extensions`].
    /// - The instance, the device and the Vulkan loader outlive the renderer and every [`Readback`](crate::Readback)
    ///   that it gives out.
    /// - No other thread uses the queue, or waits for the whole device, during a call of the renderer or its drop.
    ///
    /// The renderer waits for the whole queue when it is resized, given another panorama or dropped, and after a
    /// failure. So work on that queue that waits for a signal which this thread has yet to give is a deadlock.
    pub unsafe fn with_device(options: Options, host: &HostDevice) -> Result<Self> {
        require!(!options.validate, "`Options::validate` cannot add a layer to the host's instance: enable it there");
        require!(options.device.is_none(), "`Options::device` cannot choose a device, since the host gave one");
        let adapter =
            select::check_device(&host.instance, host.physical_device, None, &|family| family == host.queue_family);
        let adapter =
            adapter.and_then(|adapter| adapter.with_enabled_features(&host.features)).map_err(Error::Unsupported)?;
        // SAFETY: the caller's promises about the instance, the device and its queue.
        let context = unsafe {
            let instance = Arc::new(Instance::borrowed(&host.instance));
            Context::borrowing(instance, adapter, &host.device, host.queue_index, options.memory_budget)
        }?;
        Self::on(options, |_| Gpu::with_context(Arc::new(context), None))
    }
}
