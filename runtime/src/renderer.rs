//! The renderer: gather → plan → upload → record → submit → commit.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::error::require;
use crate::gather::GatheredScene;
use crate::plan::{Family, PlanLimits, Planner};
use crate::vulkan::Gpu;
use crate::vulkan::host::HostFrame;
use crate::{FrameStats, Options, Result, Scene, Settings, ShadowSizes};

/// How many frames' statistics wait to be taken before the oldest are dropped.
const KEPT_STATS: usize = 256;
const SMALLEST_MAP: u32 = ShadowSizes::SMALLEST;

/// Draws scenes on one Vulkan device, with two frames in flight.
///
/// A frame equals, bit for bit, what a new renderer would draw of the same scene. What the renderer keeps between
/// frames only saves work.
///
/// ```
/// use shaderpact_runtime::glam::{Mat4, Vec3};
/// use shaderpact_runtime::{Camera, Geometry, GeometryData, Light, Material, Mesh, Options, Renderer, Scene};
///
/// let mut scene = Scene::new();
/// let positions = vec![Vec3::NEG_X, Vec3::X, Vec3::Y];
/// let triangle = Geometry::new(GeometryData { positions, ..Default::default() })?;
/// let red = scene.add(Material::coloured(Vec3::X))?;
/// scene.add(Mesh::new(triangle, red, Mat4::IDENTITY))?;
/// scene.add(Light::sun(Vec3::new(1.0, -1.0, -2.0), 3.0))?;
/// scene.add(Camera::looking_at(Vec3::new(0.0, 0.5, 3.0), Vec3::Y * 0.5))?;
///
/// let mut renderer = Renderer::new(Options { size: [64, 64], validate: true, ..Default::default() })?;
/// renderer.render(&scene)?;
/// let [red, green, ..] = renderer.read_pixels()?.get_pixel(32, 32).0;
/// assert!(red > 200 && green < 100);
///
/// renderer.render(&scene)?;
/// renderer.finish()?;
/// let cascades = renderer.take_stats()[1].families.cascade;
/// assert!(cascades.recorded == 0 && cascades.reused > 0);
/// # Ok::<(), shaderpact_runtime::Error>(())
/// ```
pub struct Renderer {
    pub(crate) gpu: Gpu,
    pub(crate) gathered: GatheredScene,
    planner: Planner,
    pub(crate) plan_limits: PlanLimits,
    options: Options,
    settings: Settings,
    frames: u64,
    last_frame_end: Option<Instant>,
    finished: VecDeque<FrameStats>,
}

impl Renderer {
    /// A renderer without a window. Its pictures come from [`read_pixels`](Self::read_pixels).
    pub fn new(options: Options) -> Result<Self> {
        Self::on(options, |options| Gpu::new(options, None))
    }

    /// A renderer that shows each frame in a window. [`resize`](Self::resize) it when the window's size changes.
    pub fn with_window<W>(options: Options, window: Arc<W>) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        Self::on(options, |options| Gpu::new(options, Some(window)))
    }

    pub(crate) fn on(options: Options, open: impl FnOnce(&Options) -> Result<Gpu>) -> Result<Self> {
        check_size(options.size)?;
        let sizes = &options.shadow_sizes;
        let usable = Family::ALL.iter().all(|family| family.size(sizes) >= SMALLEST_MAP);
        require!(usable, "a shadow map needs at least {SMALLEST_MAP} texels a side: {sizes:?}");
        let gpu = open(&options)?;
        Ok(Self {
            plan_limits: gpu.plan_limits(&options),
            gpu,
            gathered: GatheredScene::default(),
            planner: Planner::default(),
            options,
            settings: Settings::default(),
            frames: 0,
            last_frame_end: None,
            finished: VecDeque::new(),
        })
    }

    /// Lets go of the window, if it has one. Later frames are drawn as those of [`new`](Self::new) are.
    pub fn detach_window(&mut self) -> Result<()> {
        self.recovering(|renderer| renderer.gpu.detach_window())
    }

    /// The name that the driver gives the device.
    pub fn device_name(&self) -> &str {
        self.gpu.name()
    }

    /// What the next frame is drawn with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Takes effect with the next frame.
    pub fn set_settings(&mut self, settings: Settings) {
        self.settings = settings;
    }

    /// The width and height of the next frame.
    pub fn size(&self) -> [u32; 2] {
        self.options.size
    }

    /// Takes effect with the next frame.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        check_size(size)?;
        self.options.size = size;
        Ok(())
    }

    /// Draws every active camera. It returns once the frame is submitted, and waits only for the frame before last.
    ///
    /// A frame that fails commits nothing: the renderer releases what it held of the scene, and the next frame starts
    /// afresh. After [`Error::DeviceLost`](crate::Error::DeviceLost), make a new renderer.
    pub fn render(&mut self, scene: &Scene) -> Result<()> {
        self.recovering(|renderer| renderer.draw(scene, &HostFrame::default()))
    }

    pub(crate) fn draw(&mut self, scene: &Scene, host: &HostFrame) -> Result<()> {
        let start = Instant::now();
        self.gathered.gather(scene);
        let plan = self.planner.plan(scene, &self.gathered, &self.settings, self.options.size, &self.plan_limits);
        let planned = Instant::now();

        let finished = self.gpu.make_room()?;
        self.report(finished);
        let waited = planned.elapsed() + self.gpu.draw(&self.gathered, &plan, &self.options, host)?;

        let mut stats = self.planner.commit(plan);
        self.gathered.commit();

        let end = Instant::now();
        let ms = |time: std::time::Duration| time.as_secs_f64() * 1e3;
        stats.wall_ms = ms(end - self.last_frame_end.replace(end).unwrap_or(start));
        stats.cpu_ms = ms(end - start - waited);
        stats.plan_ms = ms(planned - start);
        stats.frame = self.frames;
        self.frames += 1;
        self.gpu.describe_last_frame(stats);
        Ok(())
    }

    /// Waits until the GPU has finished every frame.
    pub fn finish(&mut self) -> Result<()> {
        self.recovering(|renderer| renderer.gpu.finish().map(|finished| renderer.report(finished)))
    }

    /// The statistics of the frames that have finished since the last call, oldest first; at most the last 256.
    pub fn take_stats(&mut self) -> Vec<FrameStats> {
        self.finished.drain(..).collect()
    }

    /// Drops the renderer, and reports what the validation layer says of that, such as a leak.
    pub fn close(self) -> Result<()> {
        let validation = self.gpu.validation();
        drop(self);
        validation()
    }

    /// Draws with these modules from now on.
    #[cfg(feature = "watch")]
    pub(crate) fn set_shaders(&mut self, shaders: crate::vulkan::CheckedShaders) -> Result<()> {
        self.start_afresh();
        self.gpu.set_shaders(shaders)
    }

    /// Returns each user's shader that a frame has used.
    #[cfg(feature = "watch")]
    pub(crate) fn user_shaders(&self) -> Vec<crate::scene::ShaderId> {
        self.gathered.programs.shaders().collect()
    }

    /// Draws a shader with this program from now on. It must have the interface of the one that was built.
    #[cfg(feature = "watch")]
    pub(crate) fn set_user_shader(&mut self, shader: crate::scene::ShaderId, program: shaderpact_build::Program) {
        self.start_afresh();
        self.gathered.programs.replace(shader, program);
        self.gpu.forget_user_shader(shader);
    }

    pub(crate) fn recovering<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = work(self).inspect_err(|_| self.start_afresh());
        self.gpu.validation()().and(result)
    }

    pub(crate) fn start_afresh(&mut self) {
        let finished = self.gpu.reset();
        self.report(finished);
        self.gathered.clear();
        self.planner = Planner::default();
    }

    fn report(&mut self, finished: impl IntoIterator<Item = FrameStats>) {
        for stats in finished {
            tracing::debug!("{stats}");
            self.finished.drain(..self.finished.len().saturating_sub(KEPT_STATS - 1));
            self.finished.push_back(stats);
        }
    }
}

fn check_size([width, height]: [u32; 2]) -> Result<()> {
    require!(width > 0 && height > 0, "a picture of {width}×{height} has no pixels");
    Ok(())
}
