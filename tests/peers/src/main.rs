//! Bevy's runner for `pact-bench`: draws a glTF file offscreen and prints its measurements.

#[path = "../../bench/src/method.rs"]
mod method;
mod scene;
mod timing;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bevy::animation::ActiveAnimation;
use bevy::app::{PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use method::{FRAME_RATE, Job, PICTURE_TIME, Result, Samples, mib, ms};
use timing::Log;

fn main() -> Result<()> {
    let start = Instant::now();
    let job = Job::parse(&std::env::args().skip(1).collect::<Vec<_>>())?;
    let file = std::fs::canonicalize(&job.scene)?;
    let mut app = headless(file.parent().ok_or("the scene must be a file")?);
    let log = Log::install(&mut app);
    app.cleanup();
    let target = scene::spawn(&mut app, &file, &job)?;

    let mut samples = Samples::default();
    samples.add("first_frame_ms", ms(warm_up(&mut app, &log, job.warm_up)? - start));
    players(&mut app, |animation| animation.seek_to((job.warm_up as f64 / FRAME_RATE) as f32))?;
    let first = log.len();
    let drawn = job.time(&mut samples, |_| step(&mut app))?;
    while log.len() <= first + drawn {
        step(&mut app)?;
    }
    log.report(app.world(), first..first + drawn + 1, &mut samples)?;
    let memory = app.world().resource::<RenderDevice>().wgpu_device().generate_allocator_report();
    samples.add("gpu_mib", mib(memory.ok_or("wgpu reports no memory")?.total_allocated_bytes));

    players(&mut app, |animation| animation.seek_to(PICTURE_TIME as f32).pause())?;
    save_picture(&mut app, target, job.picture)?;
    samples.print(&app.world().resource::<RenderAdapterInfo>().name);
    Ok(())
}

fn headless(assets: &Path) -> App {
    let mut settings = WgpuSettings { backends: Some(wgpu::Backends::VULKAN), ..default() };
    // Bevy drops this itself in release builds when it knows that the backend is not DX12.
    settings.instance_flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(AssetPlugin { file_path: assets.to_string_lossy().into(), ..default() })
        .set(RenderPlugin { render_creation: settings.into(), ..default() })
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / FRAME_RATE)));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app
}

fn step(app: &mut App) -> Result<()> {
    app.update();
    app.should_exit().map_or(Ok(()), |_| Err("Bevy asked to exit".into()))
}

/// Runs until `frames` frames in a row had every pipeline ready and asked for no new one. Returns when the first of
/// them had finished on the GPU.
fn warm_up(app: &mut App, log: &Log, frames: usize) -> Result<Instant> {
    // The render thread may still be on a frame without the scene.
    let first = log.len() + 1;
    loop {
        step(app)?;
        if let Some(finished) = log.settled(first, frames.max(2)) {
            return Ok(finished);
        }
    }
}

/// Changes every animation, and steps until that has reached the render thread.
fn players(app: &mut App, change: impl Fn(&mut ActiveAnimation) -> &mut ActiveAnimation) -> Result<()> {
    let world = app.world_mut();
    for mut player in world.query::<&mut AnimationPlayer>().iter_mut(world) {
        for (_, animation) in player.playing_animations_mut() {
            change(animation);
        }
    }
    step(app)?;
    step(app)
}

fn save_picture(app: &mut App, target: Handle<Image>, path: String) -> Result<()> {
    static SAVED: AtomicBool = AtomicBool::new(false);
    app.world_mut()
        .spawn(Screenshot::image(target))
        .observe(save_to_disk(path))
        .observe(|_: On<ScreenshotCaptured>| SAVED.store(true, Ordering::Relaxed));
    while !SAVED.load(Ordering::Relaxed) {
        step(app)?;
    }
    Ok(())
}
