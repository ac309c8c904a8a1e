//! The one module tree that knows Vulkan, and the only one with `unsafe`.
#![allow(unsafe_code)]

mod commands;
mod constants;
mod context;
mod descriptors;
mod frame;
mod instance;
mod memory;
mod meshes;
mod passes;
mod pipelines;
mod select;
mod shadow_maps;
mod streams;
mod swapchain;
mod targets;
mod textures;
mod timer;
mod upload;

use std::collections::VecDeque;
use std::sync::Arc;

use self::commands::Commands;
use self::context::Context;
use self::frame::Resources;
use self::instance::Instance;
use self::pipelines::Pipelines;
pub(crate) use self::swapchain::Window;
use self::swapchain::{Surface, Swapchain};
use self::targets::Targets;
use self::timer::Timer;
use crate::gather::Mirror;
use crate::plan::FramePlan;
use crate::{Error, FrameStats, Options, Result};

const FRAMES_IN_FLIGHT: usize = 2;

struct Slot {
    commands: Commands,
    timer: Timer,
    stats: Option<FrameStats>,
}

pub(crate) struct Gpu {
    /// The oldest first.
    slots: VecDeque<Slot>,
    resources: Option<Resources>,
    swapchain: Option<Swapchain>,
    surface: Option<Arc<Surface>>,
    pipelines: Pipelines,
    context: Arc<Context>,
}

impl Gpu {
    pub fn new(options: &Options, window: Option<Arc<dyn Window>>) -> Result<Self> {
        let extensions = window.as_deref().map(Surface::extensions).transpose()?.unwrap_or_default();
        let instance = Arc::new(Instance::new(options.validate, extensions)?);
        let surface = window.map(|window| Surface::new(&instance, window).map(Arc::new)).transpose()?;
        let adapter = select::choose(&instance, options.device.as_deref(), surface.as_deref())?;
        let context = Context::new(instance, adapter, surface.is_some(), options.memory_budget)?;
        if options.validate {
            prove_validation(&context)?;
        }
        let pipelines = Pipelines::new(&context, Vec::new())?;
        Ok(Self { slots: VecDeque::new(), resources: None, swapchain: None, surface, pipelines, context })
    }

    pub fn name(&self) -> &str {
        &self.context.adapter.name
    }

    /// Keeps a frame's decisions and counters with it, until its times can join them.
    pub fn describe_last_frame(&mut self, stats: FrameStats) {
        let gpu_bytes = self.context.allocated.load(std::sync::atomic::Ordering::Relaxed);
        if let Some(slot) = self.slots.back_mut() {
            slot.stats = Some(FrameStats { gpu_bytes, ..stats });
        }
    }

    /// Waits until there is room for one more frame, and returns the statistics of one that this saw finish.
    pub fn make_room(&mut self) -> Result<Option<FrameStats>> {
        if self.slots.len() < FRAMES_IN_FLIGHT {
            let (commands, timer) = (Commands::new(&self.context)?, Timer::new(&self.context)?);
            self.slots.push_front(Slot { commands, timer, stats: None });
        }
        self.slots[0].finish()
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<Vec<FrameStats>> {
        self.slots.iter_mut().filter_map(|slot| slot.finish().transpose()).collect()
    }

    /// Uploads, records and submits.
    ///
    /// Call [`make_room`](Self::make_room) first, and [`reset`](Self::reset) if it fails.
    pub fn draw(&mut self, mirror: &Mirror, plan: &FramePlan, options: &Options) -> Result<()> {
        self.fit(options)?;
        let resources = self.resources.as_mut().expect("they were just fitted");
        self.slots.rotate_left(1);
        let Slot { commands, timer, .. } = self.slots.back_mut().expect("room was made");
        commands.begin()?;
        timer.start(commands);
        resources.upload(commands, &self.pipelines.layouts, mirror, plan)?;
        resources.record(commands, timer, &self.pipelines, mirror, plan)?;
        match &mut self.swapchain {
            Some(swapchain) => swapchain.submit(commands, &resources.targets.output),
            None => commands.submit(&[], &[]),
        }
    }

    /// Makes whatever is missing or of another size.
    fn fit(&mut self, options: &Options) -> Result<()> {
        let resized = self.resources.as_ref().is_some_and(|resources| resources.targets.size() != options.size);
        if resized || self.swapchain.as_ref().is_some_and(|swapchain| swapchain.outdated) {
            self.context.wait_idle()?;
            self.swapchain = None;
        }
        match &mut self.resources {
            Some(resources) if resized => resources.targets = Targets::new(&self.context, options.size)?,
            Some(_) => {}
            none => *none = Some(Resources::new(&self.context, options.size, options.shadow_sizes)?),
        }
        if let (Some(surface), None) = (&self.surface, &self.swapchain) {
            self.swapchain = Swapchain::new(&self.context, surface, options.size)?;
        }
        Ok(())
    }

    /// Forgets all that the device holds of the scene. Returns the statistics of the frames that did finish.
    pub fn reset(&mut self) -> Vec<FrameStats> {
        // A lost device is as idle as a waited one, and says so again at the next call.
        let _ = self.context.wait_idle();
        let finished = self.finish().unwrap_or_default();
        self.slots.clear();
        (self.resources, self.swapchain) = (None, None);
        finished
    }

    /// Call [`reset`](Self::reset) first.
    #[cfg(feature = "watch")]
    pub fn set_shaders(&mut self, modules: Vec<(String, Vec<u32>)>) -> Result<()> {
        self.pipelines = Pipelines::new(&self.context, modules)?;
        Ok(())
    }

    /// The last frame's size and pixels. Call [`finish`](Self::finish) first.
    pub fn read_pixels(&mut self) -> Result<Option<([u32; 2], Vec<u8>)>> {
        let Some((Resources { targets, .. }, slot)) = self.resources.as_ref().zip(self.slots.front_mut()) else {
            return Ok(None);
        };
        Ok(Some((targets.size(), targets.read_output(&mut slot.commands)?)))
    }

    /// Fails with what the validation layer has said since the last call. It may be called after the drop of `self`.
    pub fn validation(&self) -> impl Fn() -> Result<()> + use<> {
        let messages = self.context.instance.messages.clone();
        move || messages.check()
    }

    /// Fills every shadow map outside the mask with the nearest depth, which would shadow everything.
    #[cfg(test)]
    pub fn spoil_maps_outside(&mut self, valid_mask: u32) -> Result<()> {
        let (Some(resources), mut commands) = (&self.resources, Commands::new(&self.context)?) else { return Ok(()) };
        commands.begin()?;
        let maps = crate::plan::Family::ALL.into_iter().zip(resources.shadows.maps.iter().map(|map| &map.image));
        for (_, map) in maps.filter(|(family, _)| family.valid_bit() & valid_mask == 0) {
            let (into, nearest) = (commands::Use::COPY_TO, ash::vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 });
            commands.prepare([(map, into)]);
            let all = [map.shape.all()];
            // SAFETY: recording.
            unsafe {
                commands.device().cmd_clear_depth_stencil_image(commands.raw, *map.raw, into.layout, &nearest, &all)
            };
        }
        commands.submit(&[], &[])?;
        commands.wait()
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.reset();
    }
}

impl Slot {
    fn finish(&mut self) -> Result<Option<FrameStats>> {
        self.commands.wait()?;
        let Some(mut stats) = self.stats.take() else { return Ok(None) };
        self.timer.read(&self.commands.context, &mut stats)?;
        Ok(Some(stats))
    }
}

/// A silent layer proves something only if it would have spoken. So this records a hazard, never submits it, and
/// expects a complaint.
fn prove_validation(context: &Arc<Context>) -> Result<()> {
    context.instance.messages.check()?;
    let buffer = memory::Buffer::new(context, 0, gpu_allocator::MemoryLocation::GpuOnly)?;
    let mut commands = Commands::new(context)?;
    commands.begin()?;
    for value in 0..2 {
        // SAFETY: recording.
        unsafe { context.device.cmd_fill_buffer(commands.raw, *buffer.raw, 0, buffer.size, value) };
    }
    if context.instance.messages.take().iter().any(|message| message.contains("SYNC-HAZARD")) {
        return Ok(());
    }
    Err(Error::Unsupported("the validation layer is loaded, but its synchronization validation is off".into()))
}
