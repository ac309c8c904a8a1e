//! Keeps two frames in flight, as a swapchain would, and times each on the render thread and on the GPU.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::pbr::{LATE_SHADOW_PASS, ShadowView, per_view_shadow_pass};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache};
use bevy::render::renderer::{
    PendingCommandBuffers, RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue, ViewQuery,
};
use bevy::render::{Render, RenderApp, RenderSystems};

use crate::method::{Result, Samples, ms};

const FRAMES_IN_FLIGHT: usize = 2;
/// The timestamps of one frame.
const START: usize = 0;
const MAIN_PASS: usize = 1;
const END: usize = 2;
const STAMPS: usize = 3;
/// The timestamps of this many of the latest frames are kept.
const STAMPED_FRAMES: usize = 1024;

/// What the render thread saw at the end of one frame.
struct Frame {
    /// When this frame was submitted and the one before it had finished on the GPU.
    end: Instant,
    gpu_wait: Duration,
    pipelines: usize,
    pipelines_ready: bool,
    shadow_views: usize,
}

#[derive(Resource, Clone)]
pub struct Log {
    frames: Arc<Mutex<Vec<Frame>>>,
    stamps: wgpu::QuerySet,
}

impl Log {
    pub fn install(app: &mut App) -> Self {
        let ty = wgpu::QueryType::Timestamp;
        let count = (STAMPS * STAMPED_FRAMES) as u32;
        let device = app.world().resource::<RenderDevice>().wgpu_device();
        let stamps = device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        let log = Self { frames: default(), stamps };
        let start = stamp_frame::<START>.in_set(RenderGraphSystems::Begin);
        let end = stamp_frame::<END>.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit);
        let main = stamp_main_pass.after(per_view_shadow_pass::<LATE_SHADOW_PASS>).before(Core3dSystems::MainPass);
        app.sub_app_mut(RenderApp)
            .insert_resource(log.clone())
            .add_systems(Render, end_frame.after(RenderSystems::Render).before(RenderSystems::Cleanup))
            .add_systems(RenderGraph, (start, end))
            .add_systems(Core3d, main);
        log
    }

    pub fn len(&self) -> usize {
        self.frames().len()
    }

    /// If the last `count` frames, none before `first`, were complete: when the first of them finished on the GPU.
    pub fn settled(&self, first: usize, count: usize) -> Option<Instant> {
        let frames = self.frames();
        let tail = &frames[frames.len().checked_sub(count).filter(|&start| start >= first)?..];
        tail.iter().all(|frame| frame.pipelines_ready && frame.pipelines == tail[0].pipelines).then(|| tail[1].end)
    }

    pub fn report(&self, world: &World, timed: Range<usize>, samples: &mut Samples) -> Result<()> {
        for pair in self.frames()[timed.clone()].windows(2) {
            let wall = pair[1].end - pair[0].end;
            samples.add("frame_ms", ms(wall));
            samples.add("busy_ms", ms(wall - pair[1].gpu_wait));
            samples.add("views_recorded", pair[1].shadow_views as f64);
        }
        let queue = world.resource::<RenderQueue>();
        let ticks = self.read_stamps(world.resource::<RenderDevice>().wgpu_device(), queue, timed.end)?;
        let tick_ms = f64::from(queue.get_timestamp_period()) / 1e6;
        // The frames drawn since have overwritten the oldest.
        for frame in timed.rev().take(STAMPED_FRAMES - 8) {
            let stamps = &ticks[frame % STAMPED_FRAMES * STAMPS..];
            let between = |from: usize, to: usize| stamps[to].wrapping_sub(stamps[from]) as f64 * tick_ms;
            samples.add("gpu_ms", between(START, END));
            samples.add("gpu_shadows_ms", between(START, MAIN_PASS));
            samples.add("gpu_main_ms", between(MAIN_PASS, END));
        }
        Ok(())
    }

    fn frames(&self) -> MutexGuard<'_, Vec<Frame>> {
        self.frames.lock().expect("the render thread panicked")
    }

    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, slot: usize) {
        encoder.write_timestamp(&self.stamps, (self.len() % STAMPED_FRAMES * STAMPS + slot) as u32);
    }

    fn read_stamps(&self, device: &wgpu::Device, queue: &wgpu::Queue, frames: usize) -> Result<Vec<u64>> {
        let count = (frames.min(STAMPED_FRAMES) * STAMPS) as u32;
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let resolved = buffer(wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let mapped = buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let mut encoder = device.create_command_encoder(&default());
        encoder.resolve_query_set(&self.stamps, 0..count, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &mapped, 0, size);
        queue.submit([encoder.finish()]);
        let (sender, receiver) = std::sync::mpsc::channel();
        mapped.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).expect("the receiver waits"));
        device.poll(wgpu::PollType::wait_indefinitely())?;
        receiver.recv()??;
        Ok(mapped.get_mapped_range(..).as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }
}

fn stamp_frame<const SLOT: usize>(
    log: Res<Log>,
    device: Res<RenderDevice>,
    mut pending: ResMut<PendingCommandBuffers>,
) {
    let mut encoder = device.create_command_encoder(&default());
    log.stamp(&mut encoder, SLOT);
    if SLOT == START {
        // Frames with no camera yet must write this query too, or resolving it would block.
        log.stamp(&mut encoder, MAIN_PASS);
    }
    pending.push([encoder.finish()]);
}

/// Point and spot shadow views run before the camera's view, and the cascades before this system.
fn stamp_main_pass(_camera: ViewQuery<&ExtractedCamera>, log: Res<Log>, mut context: RenderContext) {
    log.stamp(context.command_encoder(), MAIN_PASS);
}

fn end_frame(
    mut in_flight: Local<VecDeque<wgpu::SubmissionIndex>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    cache: Res<PipelineCache>,
    shadow_views: Query<(), With<ShadowView>>,
    log: Res<Log>,
) {
    in_flight.push_back(queue.submit([]));
    let before = Instant::now();
    if in_flight.len() >= FRAMES_IN_FLIGHT {
        let wait = wgpu::PollType::Wait { submission_index: in_flight.pop_front(), timeout: None };
        device.poll(wait).expect("the device was lost");
    }
    let end = Instant::now();
    log.frames().push(Frame {
        end,
        gpu_wait: end - before,
        pipelines: cache.pipelines().count(),
        pipelines_ready: cache.pipelines().all(|pipeline| matches!(pipeline.state, CachedPipelineState::Ok(_))),
        shadow_views: shadow_views.iter().count(),
    });
}
