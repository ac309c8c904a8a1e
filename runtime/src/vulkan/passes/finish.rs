//! Turns the picture into the outputs: the finished picture, its light before tone mapping, its depths and its meshes.

use super::debug_view;
use crate::vulkan::commands::Commands;
use crate::vulkan::generated::{Set, depth, finish, finish_hdr, format, mesh_numbers, sets};
use crate::vulkan::image_state::ImageState;
use crate::vulkan::images::Typed;
use crate::vulkan::pipelines::Pipelines;
use crate::vulkan::targets::{HdrFormat, Targets};
use crate::{Result, Settings};

pub(in crate::vulkan) struct Finisher<'a> {
    pub commands: &'a Commands,
    pub pipelines: &'a Pipelines,
    pub targets: &'a Targets,
    pub settings: Settings,
}

impl Finisher<'_> {
    /// Tone-maps, anti-aliases and encodes the picture, once every camera has drawn.
    pub fn record_display(&self) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let Settings { anti_aliasing, transparent, .. } = *settings;
        let supersampling = settings.supersampling as i32;
        let pipeline = finish::Pipeline { anti_aliasing, debug_view: debug_view(settings), supersampling, transparent };
        let images =
            finish::Set2 { picture: targets.picture.whole().storage(), output_image: targets.output.whole().storage() };
        let matte = finish::Set3 { matte: targets.matte.sampled(*targets.nearest_sampler) };
        commands.prepare([
            (&*targets.picture, ImageState::STORAGE),
            (&*targets.matte, ImageState::SAMPLE),
            (&*targets.output, ImageState::STORAGE),
        ]);
        let sets = (commands.sets.create(&images)?, commands.sets.create(&matte)?);
        pipelines.dispatch(commands, pipeline, sets, &(), targets.size)
    }

    /// Anti-aliases the picture into the HDR output, without tone mapping or encoding.
    pub fn record_hdr(&self, hdr: &Typed<HdrFormat>) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let Settings { anti_aliasing, transparent, .. } = *settings;
        let supersampling = settings.supersampling as i32;
        let pipeline =
            finish_hdr::Pipeline { anti_aliasing, debug_view: debug_view(settings), supersampling, transparent };
        let picture = finish_hdr::Set2 { picture: targets.picture.whole().storage() };
        let images = finish_hdr::Set3 {
            matte: targets.matte.sampled(*targets.nearest_sampler),
            hdr_image: hdr.whole().storage(),
        };
        commands.prepare([
            (&*targets.picture, ImageState::STORAGE),
            (&*targets.matte, ImageState::SAMPLE),
            (&**hdr, ImageState::STORAGE),
        ]);
        let sets = (commands.sets.create(&picture)?, commands.sets.create(&images)?);
        pipelines.dispatch(commands, pipeline, sets, &(), targets.size)
    }

    /// Writes the depths of the camera that has just drawn to the depth output.
    pub fn record_depth(&self, camera: Set<sets::Camera>, view_depths: &Typed<format::R32_SFLOAT>) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let pipeline = depth::Pipeline { supersampling: settings.supersampling as i32 };
        let target = commands.sets.create(&depth::Set3 { view_depths: view_depths.whole().storage() })?;
        commands.prepare([(&*targets.depth, ImageState::SAMPLE), (&**view_depths, ImageState::STORAGE)]);
        pipelines.dispatch(commands, pipeline, (camera, target), &(), targets.size)
    }

    /// Writes the mesh number of each pixel to an output, from the G-buffer that a camera has just filled.
    pub fn record_meshes(&self, camera: Set<sets::Camera>, numbers: &Typed<format::R32_UINT>) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let pipeline = mesh_numbers::Pipeline { supersampling: settings.supersampling as i32 };
        let target = commands.sets.create(&mesh_numbers::Set3 { mesh_numbers: numbers.whole().storage() })?;
        commands.prepare([
            (&*targets.depth, ImageState::SAMPLE),
            (&*targets.shape, ImageState::SAMPLE),
            (&**numbers, ImageState::STORAGE),
        ]);
        pipelines.dispatch(commands, pipeline, (camera, target), &(), targets.size)
    }
}
