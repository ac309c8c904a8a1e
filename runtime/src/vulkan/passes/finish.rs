//! Turns the picture into the outputs: the finished picture, its light before tone mapping, its depths and its meshes.

use super::debug_view;
use crate::vulkan::commands::{Commands, Use};
use crate::vulkan::generated::{Set, depth, finish, finish_hdr, format, mesh_numbers, sets};
use crate::vulkan::images::Typed;
use crate::vulkan::pipelines::Pipelines;
use crate::vulkan::targets::{Light, Targets};
use crate::{Result, Settings};

pub(in crate::vulkan) struct Finisher<'a> {
    pub commands: &'a Commands,
    pub pipelines: &'a Pipelines,
    pub targets: &'a Targets,
    pub settings: Settings,
}

impl Finisher<'_> {
    /// Tone-maps, smooths and encodes the picture, once every camera has drawn.
    pub fn record_display(&self) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let Settings { anti_aliasing, transparent, .. } = *settings;
        let supersampling = settings.supersampling as i32;
        let pipeline = finish::Pipeline { anti_aliasing, debug_view: debug_view(settings), supersampling, transparent };
        let images =
            finish::Set2 { picture: targets.picture.whole().storage(), output_image: targets.output.whole().storage() };
        let matte = finish::Set3 { matte: targets.matte.sampled(*targets.exact) };
        commands.prepare([
            (&*targets.picture, Use::STORAGE),
            (&*targets.matte, Use::SAMPLE),
            (&*targets.output, Use::STORAGE),
        ]);
        let sets = (commands.sets.create(&images)?, commands.sets.create(&matte)?);
        pipelines.dispatch(commands, pipeline, sets, &(), targets.size)
    }

    /// The same without tone mapping or encoding.
    pub fn record_hdr(&self, hdr: &Typed<Light>) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let Settings { anti_aliasing, transparent, .. } = *settings;
        let supersampling = settings.supersampling as i32;
        let pipeline =
            finish_hdr::Pipeline { anti_aliasing, debug_view: debug_view(settings), supersampling, transparent };
        let picture = finish_hdr::Set2 { picture: targets.picture.whole().storage() };
        let images =
            finish_hdr::Set3 { matte: targets.matte.sampled(*targets.exact), hdr_image: hdr.whole().storage() };
        commands.prepare([(&*targets.picture, Use::STORAGE), (&*targets.matte, Use::SAMPLE), (&**hdr, Use::STORAGE)]);
        let sets = (commands.sets.create(&picture)?, commands.sets.create(&images)?);
        pipelines.dispatch(commands, pipeline, sets, &(), targets.size)
    }

    /// Keeps the depths of the camera that has just drawn.
    pub fn record_depth(&self, camera: Set<sets::Camera>, view_depths: &Typed<format::R32_SFLOAT>) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let pipeline = depth::Pipeline { supersampling: settings.supersampling as i32 };
        let target = commands.sets.create(&depth::Set3 { view_depths: view_depths.whole().storage() })?;
        commands.prepare([(&*targets.depth, Use::SAMPLE), (&**view_depths, Use::STORAGE)]);
        pipelines.dispatch(commands, pipeline, (camera, target), &(), targets.size)
    }

    /// Keeps the meshes in the G-buffer of the camera that has just filled it.
    pub fn record_meshes(&self, camera: Set<sets::Camera>, numbers: &Typed<format::R32_UINT>) -> Result<()> {
        let Self { commands, pipelines, targets, settings } = self;
        let pipeline = mesh_numbers::Pipeline { supersampling: settings.supersampling as i32 };
        let target = commands.sets.create(&mesh_numbers::Set3 { mesh_numbers: numbers.whole().storage() })?;
        commands.prepare([(&*targets.depth, Use::SAMPLE), (&*targets.shape, Use::SAMPLE), (&**numbers, Use::STORAGE)]);
        pipelines.dispatch(commands, pipeline, (camera, target), &(), targets.size)
    }
}
