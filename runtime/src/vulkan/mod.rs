//! The one module tree that knows Vulkan, and the only one with `unsafe`.
#![allow(unsafe_code)]

mod commands;
mod context;
mod descriptors;
mod environment;
mod frame;
mod generated;
pub mod host;
mod image_state;
mod images;
mod instance;
mod linked;
mod memory;
mod meshes;
mod outputs;
mod passes;
mod pipelines;
#[cfg(feature = "watch")]
mod reload;
mod select;
mod shadow_maps;
mod streams;
mod surface;
mod swapchain;
mod targets;
mod textures;
mod timer;
mod upload;
mod user;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use self::commands::Commands;
use self::context::Context;
use self::environment::EnvironmentImages;
use self::frame::Resources;
use self::host::HostFrame;
use self::instance::Instance;
pub(crate) use self::outputs::{Content, Download};
use self::pipelines::Pipelines;
#[cfg(feature = "watch")]
pub(crate) use self::reload::CheckedShaders;
use self::surface::{Surface, Window};
use self::swapchain::Presenter;
use self::targets::Targets;
use self::timer::Timer;
use crate::error::require;
use crate::gather::GatheredScene;
use crate::plan::{FramePlan, PlanLimits};
use crate::{Error, FrameStats, Options, Result};

const FRAMES_IN_FLIGHT: usize = 2;

/// One frame in flight.
struct Slot {
    commands: Commands,
    timer: Timer,
    stats: Option<FrameStats>,
}

pub(crate) struct Gpu {
    /// The oldest frame comes first.
    slots: VecDeque<Slot>,
    resources: Option<Resources>,
    environment: Option<EnvironmentImages>,
    presenter: Option<Presenter>,
    pipelines: Pipelines,
    context: Arc<Context>,
}

impl Gpu {
    pub fn new(options: &Options, window: Option<Arc<dyn Window>>) -> Result<Self> {
        let extensions = window.as_deref().map(Surface::extensions).transpose()?.unwrap_or_default();
        let instance = Arc::new(Instance::new(options.validate, extensions)?);
        let surface = window.as_ref().map(|window| Surface::new(&instance, window)).transpose()?;
        let adapter = select::choose(&instance, options.device.as_deref(), surface.as_ref())?;
        let context = Context::new(instance, adapter, surface.is_some(), options.memory_budget)?;
        if options.validate {
            prove_validation(&context)?;
        }
        Self::with_context(context, surface.zip(window).map(|(surface, window)| Presenter::new(surface, window)))
    }

    fn with_context(context: Arc<Context>, presenter: Option<Presenter>) -> Result<Self> {
        let pipelines = Pipelines::new(&context);
        Ok(Self { slots: VecDeque::new(), resources: None, environment: None, presenter, pipelines, context })
    }

    pub fn detach_window(&mut self) -> Result<()> {
        self.context.wait_idle()?;
        self.presenter = None;
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.context.adapter.name
    }

    pub fn plan_limits(&self, options: &Options) -> PlanLimits {
        PlanLimits::new(options, memory::heap_bytes(&self.context), memory::max_layers(&self.context) as usize)
    }

    /// Stores the statistics of the last frame. Its GPU times are added once it has finished.
    pub fn describe_last_frame(&mut self, stats: FrameStats) {
        let gpu_bytes = self.context.allocated.load(std::sync::atomic::Ordering::Relaxed);
        let gpu_reserved_bytes = memory::reserved_bytes(&self.context);
        if let Some(slot) = self.slots.back_mut() {
            slot.stats = Some(FrameStats { gpu_bytes, gpu_reserved_bytes, ..stats });
        }
    }

    /// Waits until one more frame may be in flight. Returns the statistics of the frame that it waited for, if any.
    pub fn make_room(&mut self) -> Result<Option<FrameStats>> {
        if self.slots.len() < FRAMES_IN_FLIGHT {
            let commands = Commands::new(&self.context)?;
            let timer = Timer::new(&self.context)?;
            self.slots.push_front(Slot { commands, timer, stats: None });
        }
        self.slots[0].finish()
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<Vec<FrameStats>> {
        self.slots.iter_mut().filter_map(|slot| slot.finish().transpose()).collect()
    }

    /// Uploads, records and submits. Returns how long the window kept the frame waiting.
    ///
    /// Call [`make_room`](Self::make_room) first, and [`reset`](Self::reset) if it fails.
    pub fn draw(
        &mut self,
        gathered: &GatheredScene,
        plan: &FramePlan,
        options: &Options,
        host: &HostFrame,
    ) -> Result<Duration> {
        self.update_resources(options, plan)?;
        let resources = self.resources.as_mut().expect("they were just made");
        let environment = self.environment.as_ref().expect("it was just made");
        self.slots.rotate_left(1);
        let Slot { commands, timer, .. } = self.slots.back_mut().expect("room was made");
        commands.begin()?;
        timer.start(commands);
        resources.upload(commands, gathered, plan)?;
        resources.record(commands, timer, &self.pipelines, environment, gathered, plan)?;
        for image in &host.images {
            resources.prepare_output(commands, &self.pipelines, image.content()?)?;
            image.record(commands, &self.pipelines, &resources.targets)?;
        }
        match &mut self.presenter {
            Some(presenter) => presenter.submit(commands, &self.pipelines, &resources.targets),
            None => commands.submit(&host.wait, &host.signal).map(|()| Duration::ZERO),
        }
    }

    /// Creates the targets, environment images and swapchain if they are missing or out of date.
    fn update_resources(&mut self, options: &Options, plan: &FramePlan) -> Result<()> {
        let supersampling = plan.settings.supersampling;
        let differs = |targets: &Targets| targets.size != options.size || targets.supersampling != supersampling;
        let resized = self.resources.as_ref().is_some_and(|resources| differs(&resources.targets));
        if resized {
            self.context.wait_idle()?;
            self.presenter.iter_mut().for_each(|presenter| presenter.release(&self.context));
        }
        let targets = || Targets::new(&self.context, options.size, supersampling);
        match &mut self.resources {
            Some(resources) if resized => resources.targets = targets()?,
            Some(_) => {}
            none => *none = Some(Resources::new(&self.context, targets()?)?),
        }
        if self.environment.as_ref().is_none_or(|images| images.map != plan.environment_map) {
            self.context.wait_idle()?;
            self.environment = None;
            self.environment =
                Some(EnvironmentImages::new(&self.context, &self.pipelines, plan.environment_map.as_ref())?);
        }
        self.presenter.iter_mut().try_for_each(|presenter| presenter.fit(&self.context, options))
    }

    /// Frees the scene's buffers and images. Returns the statistics of the frames that did finish.
    pub fn reset(&mut self) -> Vec<FrameStats> {
        // A lost device counts as idle, and the next call reports the loss again.
        let _ = self.context.wait_idle();
        let finished = self.finish().unwrap_or_default();
        self.slots.clear();
        self.resources = None;
        self.presenter.iter_mut().for_each(|presenter| presenter.release(&self.context));
        // The procedural sky is the same in every scene.
        self.environment.take_if(|images| images.map.is_some());
        finished
    }

    /// Replaces the built-in shaders, after waiting for the frames that use the old ones.
    #[cfg(feature = "watch")]
    pub fn set_shaders(&mut self, shaders: CheckedShaders) -> Result<()> {
        self.context.wait_idle()?;
        self.pipelines = Pipelines::with_shaders(&self.context, shaders);
        self.environment = None;
        Ok(())
    }

    /// Destroys the pipelines of a user's shader, after waiting for the frames that may use them.
    #[cfg(feature = "watch")]
    pub fn forget_user_shader(&mut self, shader: crate::scene::ShaderId) {
        // A lost device counts as idle.
        let _ = self.context.wait_idle();
        self.pipelines.user.forget(shader);
    }

    /// Fails unless the last frame can provide this output.
    pub fn check_holds(&self, content: Content) -> Result<()> {
        let targets = &self.resources.as_ref().ok_or(Error::NoFrame)?.targets;
        let setting = match content {
            Content::Display | Content::Hdr => return Ok(()),
            Content::Depth => "keep_depth",
            Content::Meshes => "keep_meshes",
        };
        require!(targets.output_image(content).is_some(), "the last frame was drawn without `Settings::{setting}`");
        Ok(())
    }

    /// Submits a copy of what the last frame [holds](Self::check_holds). Call [`reset`](Self::reset) if it fails.
    pub fn download(&mut self, content: Content) -> Result<Download> {
        let resources = self.resources.as_mut().expect("a frame was drawn");
        let mut commands = Commands::new(&self.context)?;
        commands.begin()?;
        resources.prepare_output(&mut commands, &self.pipelines, content)?;
        let image = resources.targets.output_image(content).expect("it was checked or just made");
        Download::submit(commands, image, content, resources.targets.size)
    }

    /// Returns a function that fails with the validation layer's new messages. It still works after `self` is dropped.
    pub fn validation(&self) -> impl Fn() -> Result<()> + use<> {
        let messages = self.context.instance.messages.clone();
        move || messages.check()
    }

    /// Fills every shadow map outside the mask with the nearest depth, which would shadow everything.
    #[cfg(test)]
    pub fn spoil_maps_outside(&mut self, valid_mask: u32) -> Result<()> {
        let Some(resources) = &self.resources else { return Ok(()) };
        let mut commands = Commands::new(&self.context)?;
        commands.begin()?;
        let maps = crate::plan::Family::ALL.into_iter().zip(resources.shadows.maps.iter().map(|map| &map.image));
        for (_, map) in maps.filter(|(family, _)| family.valid_bit() & valid_mask == 0) {
            let into = image_state::ImageState::COPY_TO;
            let nearest = ash::vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
            commands.prepare([(map, into)]);
            let all = [map.spec.full_range()];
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

/// Checks that synchronization validation is really on, since otherwise the lack of messages would prove nothing. It
/// records a hazard, never submits it, and expects the layer to report it.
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
