//! Shows the finished picture in a window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::{khr, vk};

use super::commands::Commands;
use super::context::{Context, Destroy, Owned};
use super::image_state::ImageState;
use super::memory::ImageSpec;
use super::passes::present::{self, Destination, TargetFormat};
use super::pipelines::Pipelines;
use super::surface::{COLOUR_SPACE, Surface, Window};
use super::targets::Targets;
use crate::{Error, Options, Result};

/// How many surfaces may be lost in a row without showing a frame, before the window itself is taken to be gone.
const MAX_SURFACE_LOSSES: u32 = 3;

/// A window with its current surface and swapchain. Each is recreated when it goes stale.
pub(super) struct Presenter {
    swapchain: Option<Swapchain>,
    surface: Option<Arc<Surface>>,
    window: Arc<dyn Window>,
    /// Why the swapchain must be made again: it is out of date, or its surface is lost.
    stale: Option<vk::Result>,
    losses: u32,
    warned_of_mode: bool,
}

impl Presenter {
    pub fn new(surface: Surface, window: Arc<dyn Window>) -> Self {
        Self {
            swapchain: None,
            surface: Some(Arc::new(surface)),
            window,
            stale: None,
            losses: 0,
            warned_of_mode: false,
        }
    }

    /// Waits for the frames that use the swapchain, and drops it.
    pub fn release(&mut self, context: &Context) {
        // A lost device is idle too, and the next call reports the loss.
        let _ = context.wait_idle();
        self.swapchain = None;
    }

    /// Creates the surface and the swapchain if they are missing or stale. A window without pixels gets no swapchain.
    pub fn fit(&mut self, context: &Arc<Context>, options: &Options) -> Result<()> {
        if let Some(cause) = self.stale.take() {
            self.release(context);
            if cause == vk::Result::ERROR_SURFACE_LOST_KHR {
                self.surface = None;
                self.losses += 1;
            }
        }
        if self.losses > MAX_SURFACE_LOSSES {
            self.losses = 0;
            return Err(Error::Unsupported("the window's surface was lost, and so was each new one".into()));
        }
        if self.swapchain.is_some() {
            return Ok(());
        }
        let surface = match &self.surface {
            Some(surface) => surface.clone(),
            None => self.surface.insert(Arc::new(Surface::new(&context.instance, &self.window)?)).clone(),
        };
        let Some(support) = self.unless_stale(surface.support(context.adapter.physical))? else { return Ok(()) };
        let extent = support.extent(options.size);
        if extent.width == 0 || extent.height == 0 {
            return Ok(());
        }
        let mode = support.present_mode(options.present_mode);
        if mode.is_none() && !std::mem::replace(&mut self.warned_of_mode, true) {
            tracing::warn!("the window has no present mode {:?}, so Fifo is used", options.present_mode);
        }

        let capabilities = support.capabilities;
        let format = support.format()?;
        let spec =
            ImageSpec::new_2d(format.format(), vk::ImageUsageFlags::COLOR_ATTACHMENT, [extent.width, extent.height]);
        let max_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        let alpha_modes = capabilities.supported_composite_alpha.as_raw();
        // The lowest bit is OPAQUE, if the surface supports that.
        let composite_alpha = vk::CompositeAlphaFlagsKHR::from_raw(1 << alpha_modes.trailing_zeros());
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((capabilities.min_image_count + 1).min(max_images))
            .image_format(spec.format)
            .image_color_space(COLOUR_SPACE)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(spec.usage)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(composite_alpha)
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);
        let loader = khr::swapchain::Device::new(&context.instance.raw, &context.device);
        // SAFETY: the surface has no other swapchain, and every value is one that it offered.
        let Some(raw) = self.unless_stale(unsafe { loader.create_swapchain(&info, None) })? else { return Ok(()) };
        let raw = context.own(Ok(raw))?;
        // SAFETY: the swapchain is live.
        let images = unsafe { loader.get_swapchain_images(*raw) }?;
        // SAFETY: each image matches `spec`, and the views are dropped before the swapchain.
        let view = |raw| unsafe { spec.view(context, raw, spec.full_range()) };
        let image = |raw| Ok(WindowImage { raw, view: view(raw)?, drawn: semaphore(context)? });
        let images = images.into_iter().map(image).collect::<Result<_>>()?;
        self.swapchain = Some(Swapchain { images, raw, loader, spec, format, _surface: surface });
        Ok(())
    }

    /// Submits the frame, and presents the finished picture if the window has a swapchain.
    /// Returns the time spent waiting to acquire and to present.
    pub fn submit(&mut self, commands: &mut Commands, pipelines: &Pipelines, targets: &Targets) -> Result<Duration> {
        let Some(swapchain) = &self.swapchain else { return commands.submit(&[], &[]).map(|()| Duration::ZERO) };
        let acquired = semaphore(&commands.context)?;
        let wait = *acquired;
        commands.retire(acquired);
        let start = Instant::now();
        // SAFETY: the semaphore is new.
        let next = unsafe { swapchain.loader.acquire_next_image(*swapchain.raw, u64::MAX, wait, vk::Fence::null()) };
        let mut waited = start.elapsed();

        let suboptimal = match next {
            Ok((index, suboptimal)) => {
                let drawn = [swapchain.record_copy(commands, pipelines, targets, index)?];
                commands.submit(&[(wait, 0)], &[(drawn[0], 0)])?;
                let start = Instant::now();
                let shown = swapchain.present(&commands.context, &drawn, index);
                waited += start.elapsed();
                shown.map(|also| suboptimal || also)
            }
            Err(cause) => commands.submit(&[], &[]).map(|()| Err(cause))?,
        };
        if let Some(suboptimal) = self.unless_stale(suboptimal)? {
            self.losses = 0;
            self.stale = suboptimal.then_some(vk::Result::SUBOPTIMAL_KHR);
        }
        Ok(waited)
    }

    /// Turns an out-of-date swapchain or a lost surface into `None`, and marks it to be recreated in the next frame.
    fn unless_stale<T>(&mut self, result: VkResult<T>) -> Result<Option<T>> {
        match result {
            Err(cause @ (vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_SURFACE_LOST_KHR)) => {
                self.stale = Some(cause);
                Ok(None)
            }
            other => Ok(Some(other?)),
        }
    }
}

impl Destroy for vk::SwapchainKHR {
    unsafe fn destroy(self, context: &Context) {
        // SAFETY: the caller's promise.
        unsafe { khr::swapchain::Device::new(&context.instance.raw, &context.device).destroy_swapchain(self, None) }
    }
}

struct WindowImage {
    raw: vk::Image,
    view: Owned<vk::ImageView>,
    drawn: Owned<vk::Semaphore>,
}

struct Swapchain {
    images: Vec<WindowImage>,
    raw: Owned<vk::SwapchainKHR>,
    loader: khr::swapchain::Device,
    spec: ImageSpec,
    format: &'static TargetFormat,
    _surface: Arc<Surface>,
}

impl Swapchain {
    /// Copies the finished picture to an acquired image. Returns the semaphore to signal when that is done.
    fn record_copy(
        &self,
        commands: &Commands,
        pipelines: &Pipelines,
        targets: &Targets,
        index: u32,
    ) -> Result<vk::Semaphore> {
        let WindowImage { raw, view, drawn } = &self.images[index as usize];
        commands.image_barriers(&[ImageState::ACQUIRED.barrier_to(ImageState::COLOUR, *raw, self.spec.full_range())]);
        let destination = Destination { view: **view, format: self.format, size: self.spec.size, blend: false };
        present::record(commands, pipelines, targets, destination)?;
        commands.image_barriers(&[ImageState::COLOUR.barrier_to(ImageState::PRESENT, *raw, self.spec.full_range())]);
        Ok(**drawn)
    }

    /// Returns whether the swapchain no longer suits the window.
    fn present(&self, context: &Context, drawn: &[vk::Semaphore], index: u32) -> VkResult<bool> {
        let swapchains = [*self.raw];
        let indices = [index];
        let info = vk::PresentInfoKHR::default().wait_semaphores(drawn).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, and its semaphore's signal is submitted.
        unsafe { self.loader.queue_present(context.queue, &info) }
    }
}

fn semaphore(context: &Arc<Context>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: plain creation.
    context.own(unsafe { context.device.create_semaphore(&Default::default(), None) })
}
