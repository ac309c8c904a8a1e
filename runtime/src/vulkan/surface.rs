//! A window's surface, and the choice of its format, present mode and extent.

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
    loader: khr::surface::Instance,
    _owners: (Arc<Instance>, Arc<dyn Window>),
}

/// What a surface supports on one physical device.
pub(super) struct SurfaceSupport {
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
        let loader = khr::surface::Instance::new(instance.entry(), &instance.raw);
        Ok(Self { raw, loader, _owners: (instance.clone(), window.clone()) })
    }

    pub fn can_present(&self, physical: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: both come from this surface's instance.
        unsafe { self.loader.get_physical_device_surface_support(physical, queue_family, self.raw) }.unwrap_or(false)
    }

    pub fn support(&self, physical: vk::PhysicalDevice) -> VkResult<SurfaceSupport> {
        // SAFETY: the device comes from this surface's instance.
        unsafe {
            Ok(SurfaceSupport {
                capabilities: self.loader.get_physical_device_surface_capabilities(physical, self.raw)?,
                modes: self.loader.get_physical_device_surface_present_modes(physical, self.raw)?,
                formats: self.loader.get_physical_device_surface_formats(physical, self.raw)?,
            })
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain holds its surface, so any swapchain has been destroyed.
        unsafe { self.loader.destroy_surface(self.raw, None) }
    }
}

impl SurfaceSupport {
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

    /// Returns the window's size. If the swapchain decides that, as on Wayland, returns the nearest supported size.
    pub fn extent(&self, [width, height]: [u32; 2]) -> vk::Extent2D {
        let vk::SurfaceCapabilitiesKHR { current_extent, min_image_extent: min, max_image_extent: max, .. } =
            self.capabilities;
        if current_extent.width != u32::MAX {
            return current_extent;
        }
        vk::Extent2D { width: width.min(max.width).max(min.width), height: height.min(max.height).max(min.height) }
    }
}
