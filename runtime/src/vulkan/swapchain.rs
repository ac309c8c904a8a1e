//! Shows the finished picture in a window.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::commands::{Commands, Use};
use super::context::{Context, Destroy, Owned};
use super::instance::Instance;
use super::memory::Image;
use crate::{Error, Result};

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

fn no_handle(cause: raw_window_handle::HandleError) -> Error {
    Error::Unsupported(format!("the window cannot be drawn to: {cause}"))
}

pub(super) struct Surface {
    raw: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    _owners: (Arc<Instance>, Arc<dyn Window>),
}

impl Surface {
    pub fn extensions(window: &dyn Window) -> Result<&'static [*const std::ffi::c_char]> {
        Ok(ash_window::enumerate_required_extensions(window.display_handle().map_err(no_handle)?.as_raw())?)
    }

    pub fn new(instance: &Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        // SAFETY: the instance has the window's extensions, and the surface keeps the window alive.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let calls = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, calls, _owners: (instance.clone(), window) })
    }

    pub fn accepts(&self, physical: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: both come from this surface's instance.
        unsafe { self.calls.get_physical_device_surface_support(physical, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain holds it, and so is gone.
        unsafe { self.calls.destroy_surface(self.raw, None) }
    }
}

impl Destroy for vk::SwapchainKHR {
    unsafe fn destroy(self, context: &Context) {
        // SAFETY: the caller's promise.
        unsafe { khr::swapchain::Device::new(&context.instance.raw, &context.device).destroy_swapchain(self, None) }
    }
}

pub(super) struct Swapchain {
    raw: Owned<vk::SwapchainKHR>,
    calls: khr::swapchain::Device,
    /// Each with the semaphore that says it is drawn.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    extent: vk::Extent2D,
    /// The window has changed, and the swapchain must be made again.
    pub outdated: bool,
    _surface: Arc<Surface>,
}

impl Swapchain {
    /// `None` while the window has no pixels.
    pub fn new(context: &Arc<Context>, surface: &Arc<Surface>, [width, height]: [u32; 2]) -> Result<Option<Self>> {
        let physical = context.adapter.physical;
        // SAFETY: the device and the surface share an instance.
        let (can, formats) = unsafe {
            let can = surface.calls.get_physical_device_surface_capabilities(physical, surface.raw)?;
            (can, surface.calls.get_physical_device_surface_formats(physical, surface.raw)?)
        };
        let (least, most) = (can.min_image_extent, can.max_image_extent);
        let fitted = vk::Extent2D {
            width: width.min(most.width).max(least.width),
            height: height.min(most.height).max(least.height),
        };
        let extent = if can.current_extent.width == u32::MAX { fitted } else { can.current_extent };
        if extent.width == 0 || extent.height == 0 {
            return Ok(None);
        }
        // The picture is already sRGB, so the blit must not encode it again.
        let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
        let format =
            formats.iter().find(|f| plain.contains(&f.format) && f.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        let Some(format) = format.filter(|_| can.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST))
        else {
            return Err(Error::Unsupported("the window takes no copy of an 8-bit picture".into()));
        };
        let alpha = can.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(
                (can.min_image_count + 1).min(can.max_image_count.checked_sub(1).map_or(u32::MAX, |n| n + 1)),
            )
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(can.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true);
        let calls = khr::swapchain::Device::new(&context.instance.raw, &context.device);
        // SAFETY: the surface has no other swapchain, and every value is one that it offered.
        let raw = context.own(unsafe { calls.create_swapchain(&info, None) })?;
        // SAFETY: the swapchain is live.
        let images = unsafe { calls.get_swapchain_images(*raw) }?;
        let images = images.into_iter().map(|image| Ok((image, semaphore(context)?))).collect::<Result<_>>()?;
        Ok(Some(Self { raw, calls, images, extent, outdated: false, _surface: surface.clone() }))
    }

    /// Submits the frame, with a copy of `output` to the window if that can take one now.
    pub fn submit(&mut self, commands: &mut Commands, output: &Image) -> Result<()> {
        let acquired = semaphore(&commands.context)?;
        // SAFETY: the semaphore is new.
        let next = unsafe { self.calls.acquire_next_image(*self.raw, u64::MAX, *acquired, vk::Fence::null()) };
        let wait = [*acquired];
        commands.retire(acquired);
        let Some(index) = self.unless_outdated(next)? else { return commands.submit(&[], &[]) };

        let ((image, drawn), shape) = (&self.images[index as usize], output.shape);
        commands.prepare([(output, Use::COPY_FROM)]);
        commands.image_barriers(&[Use::NONE.then(Use::COPY_TO, *image, shape.all())]);
        let corner = vk::Offset3D { x: self.extent.width as i32, y: self.extent.height as i32, z: 1 };
        let blit = vk::ImageBlit {
            src_subresource: shape.level(0),
            src_offsets: [Default::default(), shape.corner(0)],
            dst_subresource: shape.level(0),
            dst_offsets: [Default::default(), corner],
        };
        let (from, to) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
        // SAFETY: recording; the image was acquired, and the submission waits for it.
        unsafe {
            commands.device().cmd_blit_image(commands.raw, *output.raw, from, *image, to, &[blit], vk::Filter::LINEAR)
        };
        commands.image_barriers(&[Use::COPY_TO.then(Use::PRESENT, *image, shape.all())]);
        let (drawn, swapchains, indices) = ([**drawn], [*self.raw], [index]);
        commands.submit(&wait, &drawn)?;

        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, and its semaphore's signal is submitted.
        let shown = unsafe { self.calls.queue_present(commands.context.queue, &info) };
        self.unless_outdated(shown.map(|suboptimal| ((), suboptimal))).map(drop)
    }

    fn unless_outdated<T>(&mut self, result: ash::prelude::VkResult<(T, bool)>) -> Result<Option<T>> {
        let (value, outdated) = match result {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => (None, true),
            other => other.map(|(value, suboptimal)| (Some(value), suboptimal))?,
        };
        self.outdated |= outdated;
        Ok(value)
    }
}

fn semaphore(context: &Arc<Context>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: plain creation.
    context.own(unsafe { context.device.create_semaphore(&Default::default(), None) })
}
