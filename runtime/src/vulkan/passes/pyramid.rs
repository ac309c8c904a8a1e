//! Ever blurrier copies of the picture: what rough glass shows, and what bloom spreads.

use ash::vk;
use glam::{UVec2, Vec2};

use super::{Recorder, filter};
use crate::Result;
use crate::contract::{CameraUBO, FilterPush};
use crate::vulkan::commands::Use;
use crate::vulkan::generated::{resample, sets};

/// Four bilinear taps this far from the middle of four texels weigh those around by 1, 3, 3, 1 each way.
const TENT: f32 = 0.75;
/// Light above white blooms.
const BLOOM_THRESHOLD: f32 = 1.0;
/// The share of that light which is spread.
const BLOOM_GAIN: f32 = 0.3;
/// The share of each level's glow that comes from the wider ones.
const BLOOM_REACH: f32 = 0.65;

/// A level of the pyramid, or `None` for the picture.
type Level = Option<usize>;

/// Fills the pyramid from one camera's part of the picture, and leaves it ready to be sampled.
pub(in crate::vulkan) fn record_backdrop(recorder: &Recorder, camera: &CameraUBO) -> Result<()> {
    let picture = UVec2::from(recorder.targets.picture.shape.size).as_vec2();
    let origin = camera.origin.as_vec2() / picture;
    let extent = camera.size.as_vec2() / picture;
    resample(recorder, None, Some(0), FilterPush { origin, extent, ..copying() })?;
    descend(recorder)?;
    recorder.commands.prepare([(&*recorder.targets.pyramid.image, Use::SAMPLE)]);
    Ok(())
}

/// Adds a glow around whatever is brighter than white.
pub(in crate::vulkan) fn record_bloom(recorder: &Recorder) -> Result<()> {
    resample(recorder, None, Some(0), FilterPush { threshold: BLOOM_THRESHOLD, ..copying() })?;
    descend(recorder)?;
    // The last levels are too coarse to say where their light came from, and would only fog the picture.
    let used = recorder.targets.pyramid.levels.len().saturating_sub(3);
    for level in (0..used).rev() {
        let push = FilterPush { spread: TENT, gain: BLOOM_REACH, kept: 1.0 - BLOOM_REACH, ..copying() };
        resample(recorder, Some(level + 1), Some(level), push)?;
    }
    resample(recorder, Some(0), None, FilterPush { gain: BLOOM_GAIN, kept: 1.0, ..copying() })
}

fn copying() -> FilterPush {
    FilterPush { extent: Vec2::ONE, gain: 1.0, ..FilterPush::default() }
}

fn descend(recorder: &Recorder) -> Result<()> {
    (1..recorder.targets.pyramid.levels.len()).try_for_each(|level| {
        resample(recorder, Some(level - 1), Some(level), FilterPush { spread: TENT, ..copying() })
    })
}

fn resample(recorder: &Recorder, from: Level, to: Level, push: FilterPush) -> Result<()> {
    let Recorder { commands, pipelines, targets, .. } = recorder;
    let view = |level: Level| level.map_or(targets.picture.whole(), |level| *targets.pyramid.levels[level]);
    let vk::Extent3D { width, height, .. } = targets.picture.shape.extent(to.unwrap_or(0) as u32);
    // One layout serves for reading one level and writing another.
    commands.prepare([(&*targets.picture, Use::STORAGE), (&*targets.pyramid.image, Use::STORAGE)]);
    let images =
        sets::Filter { source: view(from).sampled(*targets.smooth, Use::STORAGE.layout), target: view(to).storage() };
    filter::record(commands, pipelines, resample::Pipeline, images, push, [width, height])
}
