//! Builds the pyramid of blurred copies of the picture, which rough glass and bloom sample.

use ash::vk;
use glam::{UVec2, Vec2};

use self::Stage::{Level, Picture};
use super::{Recorder, filter};
use crate::Result;
use crate::contract::{CameraUBO, FilterPush};
use crate::vulkan::generated::{resample, sets};
use crate::vulkan::image_state::ImageState;

/// Four bilinear taps at this offset, in texels, make a tent filter with the weights 1, 3, 3, 1 on each axis.
const TENT_OFFSET: f32 = 0.75;
/// Light above white blooms.
const BLOOM_THRESHOLD: f32 = 1.0;
/// The fraction of that light which is spread.
const BLOOM_GAIN: f32 = 0.3;
/// The fraction of each level's glow that comes from the coarser levels.
const BLOOM_SCATTER: f32 = 0.65;

/// The source or the target of one filtering step.
#[derive(Clone, Copy)]
enum Stage {
    Picture,
    /// A level of the pyramid. Level 0 has the picture's size.
    Level(usize),
}

/// Fills the pyramid from one camera's part of the picture, and leaves it ready to be sampled.
pub(in crate::vulkan) fn record_backdrop(recorder: &Recorder, camera: &CameraUBO) -> Result<()> {
    let picture = UVec2::from(recorder.targets.picture.spec.size).as_vec2();
    let origin = camera.origin.as_vec2() / picture;
    let extent = camera.size.as_vec2() / picture;
    resample(recorder, Picture, Level(0), FilterPush { origin, extent, ..plain_copy() })?;
    downsample(recorder)?;
    recorder.commands.prepare([(&*recorder.targets.pyramid.image, ImageState::SAMPLE)]);
    Ok(())
}

/// Adds a glow around whatever is brighter than white.
pub(in crate::vulkan) fn record_bloom(recorder: &Recorder) -> Result<()> {
    resample(recorder, Picture, Level(0), FilterPush { threshold: BLOOM_THRESHOLD, ..plain_copy() })?;
    downsample(recorder)?;
    // The last levels are too coarse to say where their light came from, and would only fog the picture.
    let used = recorder.targets.pyramid.levels.len().saturating_sub(3);
    for level in (0..used).rev() {
        let push = FilterPush { spread: TENT_OFFSET, gain: BLOOM_SCATTER, kept: 1.0 - BLOOM_SCATTER, ..plain_copy() };
        resample(recorder, Level(level + 1), Level(level), push)?;
    }
    resample(recorder, Level(0), Picture, FilterPush { gain: BLOOM_GAIN, kept: 1.0, ..plain_copy() })
}

fn plain_copy() -> FilterPush {
    FilterPush { extent: Vec2::ONE, gain: 1.0, ..FilterPush::default() }
}

fn downsample(recorder: &Recorder) -> Result<()> {
    (1..recorder.targets.pyramid.levels.len()).try_for_each(|level| {
        resample(recorder, Level(level - 1), Level(level), FilterPush { spread: TENT_OFFSET, ..plain_copy() })
    })
}

fn resample(recorder: &Recorder, from: Stage, to: Stage, push: FilterPush) -> Result<()> {
    let Recorder { commands, pipelines, targets, .. } = recorder;
    let view = |stage: Stage| match stage {
        Picture => targets.picture.whole(),
        Level(level) => *targets.pyramid.levels[level],
    };
    let target_level = if let Level(level) = to { level as u32 } else { 0 };
    let vk::Extent3D { width, height, .. } = targets.picture.spec.extent(target_level);
    // The general layout allows both reading one level and writing another.
    commands.prepare([(&*targets.picture, ImageState::STORAGE), (&*targets.pyramid.image, ImageState::STORAGE)]);
    let images = sets::Filter {
        source: view(from).sampled(*targets.linear_sampler, ImageState::STORAGE.layout),
        target: view(to).storage(),
    };
    filter::record(commands, pipelines, resample::Pipeline, images, push, [width, height])
}
