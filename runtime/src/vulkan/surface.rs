//! A window as Vulkan knows it, and the choice among what it offers.

use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::instance::Instance;
use super::outputs::Content;
use super::passes::present::{FORMATS, TargetFormat};
use crate::{Error, PresentMode, Result};

pub(super) const COLOUR_SPACE: vk::ColorSpaceKHR = vk::ColorSpaceKHR::SRGB_NONLINEAR;

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

fn no_handle(cause: raw_window_handle::HandleError) -> Error {
    Error::Unsupported(format!("the window cannot be drawn to: {cause}"))
}

pub(super) struct Surface {
    pub raw: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    _owners: (Arc<Instance>, Arc<dyn Window>),
}

/// What a surface offers one device.
pub(super) struct Offer {
    pub capabilities: vk::SurfaceCapabilitiesKHR,
    formats: Vec<vk::SurfaceFormatKHR>,
    modes: Vec<vk::PresentModeKHR>,
}

impl Surface {
    pub fn extensions(window: &dyn Window) -> Result<&'static [*const std::ffi::c_char]> {
        Ok(ash_window::enumerate_required_extensions(window.display_handle().map_err(no_handle)?.as_raw())?)
    }

    pub fn new(instance: &Arc<Instance>, window: &Arc<dyn Window>) -> Result<Self> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        // SAFETY: the instance has the window's extensions, and the surface keeps the window alive.
        let raw = unsafe { ash_window::create_surface(instance.entry(), &instance.raw, display, handle, None) }?;
        let calls = khr::surface::Instance::new(instance.entry(), &instance.raw);
        Ok(Self { raw, calls, _owners: (instance.clone(), window.clone()) })
    }

    pub fn accepts(&self, physical: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: both come from this surface's instance.
        unsafe { self.calls.get_physical_device_surface_support(physical, queue_family, self.raw) }.unwrap_or(false)
    }

    pub fn offer(&self, physical: vk::PhysicalDevice) -> VkResult<Offer> {
        // SAFETY: the device comes from this surface's instance.
        unsafe {
            Ok(Offer {
                capabilities: self.calls.get_physical_device_surface_capabilities(physical, self.raw)?,
                modes: self.calls.get_physical_device_surface_present_modes(physical, self.raw)?,
                formats: self.calls.get_physical_device_surface_formats(physical, self.raw)?,
            })
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain holds it, and so is gone.
        unsafe { self.calls.destroy_surface(self.raw, None) }
    }
}

impl Offer {
    pub fn format(&self) -> Result<&'static TargetFormat> {
        let offered = |target: &&TargetFormat| {
            self.formats.contains(&vk::SurfaceFormatKHR { format: target.format(), color_space: COLOUR_SPACE })
        };
        FORMATS
            .iter()
            .filter(|target| target.content == Content::Display)
            .find(offered)
            .ok_or_else(|| Error::Unsupported("the window takes no 8-bit or 10-bit sRGB picture".into()))
    }

    /// `None` if the window lacks that mode. Every window has `Fifo`.
    pub fn present_mode(&self, wanted: PresentMode) -> Option<vk::PresentModeKHR> {
        let mode = match wanted {
            PresentMode::Fifo => vk::PresentModeKHR::FIFO,
            PresentMode::Mailbox => vk::PresentModeKHR::MAILBOX,
            PresentMode::Immediate => vk::PresentModeKHR::IMMEDIATE,
        };
        self.modes.contains(&mode).then_some(mode)
    }

    /// The window's own size, or the nearest that it takes if it leaves that to the swapchain, as Wayland does.
    pub fn extent(&self, [width, height]: [u32; 2]) -> vk::Extent2D {
        let vk::SurfaceCapabilitiesKHR { current_extent, min_image_extent: least, max_image_extent: most, .. } =
            self.capabilities;
        if current_extent.width != u32::MAX {
            return current_extent;
        }
        vk::Extent2D {
            width: width.min(most.width).max(least.width),
            height: height.min(most.height).max(least.height),
        }
    }
}
