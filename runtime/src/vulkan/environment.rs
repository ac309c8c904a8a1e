//! The images for image-based lighting: the panorama, its prefiltered cube map, and the table of directional albedo.
//!
//! They are built in a submission of their own, so they are complete even if the frame that asked for them fails.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use self::Sampling::{Grid, Lobe};
use super::commands::Commands;
use super::context::{Context, Owned};
use super::generated::view::{Cube, D2};
use super::generated::{CombinedImageSampler, Float, Format, Sampler, albedo, environment, sets};
use super::image_state::ImageState;
use super::images::{Typed, smooth_sampler};
use super::memory::ImageSpec;
use super::passes::filter;
use super::pipelines::Pipelines;
use super::targets::HdrFormat;
use super::{textures, upload};
use crate::contract::{self as c, FilterPush};
use crate::scene::SKY;
use crate::{EnvironmentMap, Result};

/// How one level of the cube samples the panorama.
#[derive(Clone, Copy)]
enum Sampling {
    /// Importance sampling of the lobe, with this many samples.
    Lobe(i32),
    /// A grid over the whole sphere, with this many rows.
    Grid(i32),
}

struct Quality {
    /// Texels across a face of the cube.
    face: u32,
    levels: [Sampling; c::as_usize::ENVIRONMENT_LEVEL_COUNT],
}

/// The procedural sky needs fewer samples, since it is smooth. Every renderer filters it before its first frame.
const SKY_QUALITY: Quality = Quality { face: 128, levels: [Lobe(1), Lobe(12), Lobe(64), Grid(16), Grid(16)] };
const MAP_QUALITY: Quality = Quality { face: 256, levels: [Lobe(1), Lobe(32), Lobe(256), Grid(16), Grid(32)] };

pub(super) struct EnvironmentImages {
    /// `None` for the procedural sky.
    pub map: Option<EnvironmentMap>,
    panorama: Typed<HdrFormat>,
    cube: Typed<HdrFormat, Cube>,
    albedos: Typed<HdrFormat>,
    clamping: Owned<Sampler>,
    wrapping: Owned<Sampler>,
}

impl EnvironmentImages {
    pub fn new(context: &Arc<Context>, pipelines: &Pipelines, map: Option<&EnvironmentMap>) -> Result<Self> {
        let quality = if map.is_some() { MAP_QUALITY } else { SKY_QUALITY };
        let source = &map.unwrap_or(&SKY).0;
        let computed = |side: u32| ImageSpec::new_2d(HdrFormat::RAW, Usage::STORAGE | Usage::SAMPLED, [side; 2]);
        let cube = ImageSpec {
            levels: c::ENVIRONMENT_LEVEL_COUNT as u32,
            layers: Some(c::CUBE_FACE_COUNT as u32),
            cube: true,
            ..computed(quality.face)
        };
        let images = Self {
            map: map.cloned(),
            panorama: Typed::new(
                context,
                ImageSpec::new_2d(HdrFormat::RAW, textures::USAGE, source.size).with_mipmaps(),
            )?,
            cube: Typed::new(context, cube)?,
            albedos: Typed::new(context, computed(c::ALBEDO_TABLE_SIZE as u32))?,
            clamping: smooth_sampler(context, vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
            wrapping: smooth_sampler(context, vk::SamplerAddressMode::REPEAT)?,
        };

        let mut commands = Commands::new(context)?;
        commands.begin()?;
        upload::write_image(&mut commands, &images.panorama, source.levels.iter().map(|it| bytemuck::cast_slice(it)))?;
        images.filter(&mut commands, pipelines, &quality)?;
        commands.submit(&[], &[])?;
        commands.wait()?;
        Ok(images)
    }

    fn filter(&self, commands: &mut Commands, pipelines: &Pipelines, quality: &Quality) -> Result<()> {
        commands.prepare([(&*self.cube, ImageState::STORAGE), (&*self.albedos, ImageState::STORAGE)]);
        let source = self.panorama();
        let images = sets::Filter { source, target: self.albedos.whole().storage() };
        filter::record(commands, pipelines, albedo::Pipeline, images, FilterPush::default(), self.albedos.spec.size)?;

        for (sampling, level) in quality.levels.into_iter().zip(0..) {
            let (sample_count, grid_rows) = match sampling {
                Lobe(count) => (count, 0),
                Grid(rows) => (2 * rows * rows, rows),
            };
            let size = [self.cube.spec.extent(level as u32).width; 2];
            for face in 0..c::CUBE_FACE_COUNT {
                let view = self.cube.part(&commands.context, level as u32, face as u32)?;
                let push = FilterPush { face, level, sample_count, grid_rows, ..FilterPush::default() };
                let images = sets::Filter { source, target: view.storage() };
                filter::record(commands, pipelines, environment::Pipeline, images, push, size)?;
                commands.retire(view);
            }
        }
        commands.prepare([(&*self.cube, ImageState::SAMPLE), (&*self.albedos, ImageState::SAMPLE)]);
        Ok(())
    }

    pub fn panorama(&self) -> CombinedImageSampler<D2, Float> {
        self.panorama.sampled(*self.wrapping)
    }

    pub fn cube(&self) -> CombinedImageSampler<Cube, Float> {
        self.cube.sampled(*self.clamping)
    }

    pub fn albedos(&self) -> CombinedImageSampler<D2, Float> {
        self.albedos.sampled(*self.clamping)
    }
}
