//! shaderpact's runner: draws one scene through the public API and prints its measurements.

use std::time::Instant;

use clap::ValueEnum;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use shaderpact_runtime::{
    Builtin, Environment, FrameStats, Handle, Light, Model, Options, Renderer, Settings, ShadowFilter, ShadowSizes,
    ToneMap,
};

use crate::method::{self, FRAME_RATE, Job, PICTURE_TIME, Result, Samples, mib, ms};

/// How many frames are drawn before the saved one, so that it shows partly redrawn shadow maps if reuse is on.
const FRAMES_BEFORE_PICTURE: u32 = 3;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Every light casts shadows
    Shadows,
    /// As `shadows`, with soft shadows, ambient occlusion and anti-aliasing
    Defaults,
    /// No light casts shadows
    NoShadows,
    /// Cameras and shadow views draw the full meshes
    NoLod,
    /// Every shadow view has its full size
    FixedSizes,
    /// What is hidden is drawn too
    NoCulling,
    /// Every shadow view is redrawn in every frame
    NoReuse,
    /// A light is added and another removed in every frame
    Churn,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

struct Runner {
    model: Model,
    renderer: Renderer,
    mode: Mode,
    temporary_light: Option<Handle<Light>>,
}

pub fn run(job: &Job) -> Result<()> {
    let start = Instant::now();
    let mut samples = Samples::default();
    let model = load(job)?;
    samples.add("load_ms", ms(start.elapsed()));
    let mut runner = Runner::new(job, model)?;
    runner.draw(0.0)?;
    runner.renderer.finish()?;
    samples.add("first_frame_ms", ms(start.elapsed()));

    (1..job.warm_up).try_for_each(|frame| runner.draw(frame as f64 / FRAME_RATE))?;
    let mut stats = Vec::new();
    let mut animation_times = Vec::new();
    let drawn = job.time(&mut samples, |frame| {
        let before = Instant::now();
        runner.advance((job.warm_up + frame) as f64 / FRAME_RATE)?;
        animation_times.push(ms(before.elapsed()));
        runner.renderer.render(runner.model.scene())?;
        stats.extend(runner.renderer.take_stats());
        Ok(())
    })?;
    runner.renderer.finish()?;
    stats.extend(runner.renderer.take_stats());
    for (stats, animation_ms) in stats[stats.len() - drawn..].iter().zip(animation_times) {
        record(stats, animation_ms, &mut samples);
    }

    for frames_left in (0..=FRAMES_BEFORE_PICTURE).rev() {
        runner.draw(PICTURE_TIME - f64::from(frames_left) / FRAME_RATE)?;
    }
    image::DynamicImage::from(runner.renderer.read_pixels()?).into_rgb8().save(&job.picture)?;
    samples.print(runner.renderer.device_name());
    Ok(())
}

/// Loads the job's scene. A file gets the peers' exposure and lighting, and a built-in scene keeps its own.
fn load(job: &Job) -> Result<Model> {
    let builtin = Builtin::named(&job.scene);
    let mut model = match builtin {
        Some(builtin) => builtin.model()?,
        None => Model::load(&job.scene)?,
    };
    model.fit(job.size)?;
    if builtin.is_none() {
        let camera = model.camera();
        model.scene_mut().edit(camera, |camera| {
            camera.exposure = (-method::EV100).exp2() / 1.2;
            camera.tone_map = ToneMap::None;
            camera.shadow_start = None;
            camera.first_cascade = method::FIRST_CASCADE;
            camera.shadow_distance = method::SHADOW_DISTANCE;
        })?;
        let ambient = Vec3::splat(method::AMBIENT);
        let background = Some(Vec3::splat(method::BACKGROUND));
        model.scene_mut().set_environment(Environment { background, ..Environment::uniform(ambient) })?;
    }
    Ok(model)
}

impl Runner {
    fn new(job: &Job, model: Model) -> Result<Self> {
        let mode = Mode::from_str(&job.mode, false)?;
        let large = method::CASCADE_AND_SPOT_MAP_SIZE;
        let point = method::POINT_MAP_SIZE;
        let shadow_sizes = ShadowSizes { cascade: large, spot: large, point, ..ShadowSizes::default() };
        let mut renderer = Renderer::new(Options { size: job.size, shadow_sizes, ..Options::default() })?;
        let plain = Settings {
            shadows: mode != Mode::NoShadows,
            reuse: mode != Mode::NoReuse,
            shadow_lod: mode != Mode::NoLod,
            fixed_shadow_sizes: mode == Mode::FixedSizes,
            mesh_lod: mode != Mode::NoLod,
            occlusion_culling: mode != Mode::NoCulling,
            shadow_filter: ShadowFilter::Hardware,
            ssao: false,
            anti_aliasing: false,
            ..Settings::default()
        };
        renderer.set_settings(if mode == Mode::Defaults { Settings::default() } else { plain });
        Ok(Self { model, renderer, mode, temporary_light: None })
    }

    fn draw(&mut self, seconds: f64) -> Result<()> {
        self.advance(seconds)?;
        Ok(self.renderer.render(self.model.scene())?)
    }

    fn advance(&mut self, seconds: f64) -> Result<()> {
        self.model.set_time(seconds)?;
        if self.mode == Mode::Churn {
            let (sin, cos) = (seconds as f32 * 7.0).sin_cos();
            let lamp = Light { range: Some(12.0), ..Light::point(Vec3::new(8.0 * sin, 3.0, 8.0 * cos), 60_000.0) };
            let scene = self.model.scene_mut();
            if let Some(previous) = self.temporary_light.replace(scene.add(lamp)?) {
                scene.remove(previous)?;
            }
        }
        Ok(())
    }
}

fn record(stats: &FrameStats, animation_ms: f64, samples: &mut Samples) {
    let shadows = stats.families.total();
    let passes = stats.passes;
    for (series, value) in [
        ("frame_ms", stats.wall_ms),
        ("busy_ms", stats.cpu_ms + animation_ms),
        ("animation_ms", animation_ms),
        ("plan_ms", stats.plan_ms),
        ("gpu_ms", stats.gpu_ms),
        ("gpu_shadows_ms", shadows.gpu_ms),
        ("gpu_main_ms", stats.gpu_ms - shadows.gpu_ms),
        ("gpu_upload_ms", passes.upload_ms),
        ("gpu_pose_ms", passes.pose_ms),
        ("gpu_gbuffer_ms", passes.gbuffer_ms),
        ("gpu_lighting_ms", passes.lighting_ms),
        ("gpu_blend_ms", passes.blend_ms),
        ("gpu_finish_ms", passes.finish_ms),
        ("meshes_drawn", stats.meshes.drawn as f64),
        ("meshes_hidden", stats.meshes.hidden as f64),
        ("meshes_posed", stats.meshes.posed as f64),
        ("triangles", stats.meshes.triangles as f64),
        ("views_recorded", shadows.recorded.into()),
        ("views_reused", shadows.reused.into()),
        ("shadow_triangles", shadows.triangles as f64),
        ("gpu_mib", mib(stats.gpu_bytes)),
        ("gpu_reserved_mib", mib(stats.gpu_reserved_bytes)),
        ("shadow_mib", mib(stats.shadow_bytes)),
    ] {
        samples.add(series, value);
    }
    for (family, stats) in stats.families.named() {
        samples.add(&format!("gpu_{family}_ms"), stats.gpu_ms);
    }
}
