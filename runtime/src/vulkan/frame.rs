//! Uploads and records one planned frame.

use std::sync::Arc;

use ash::vk;
use glam::Vec3;
use gpu_allocator::MemoryLocation;

use super::commands::Commands;
use super::context::Context;
use super::descriptors::storage;
use super::environment::EnvironmentImages;
use super::generated::{Set, sets};
use super::image_state::ImageState;
use super::memory::Buffer;
use super::meshes::MeshBuffers;
use super::outputs::Content;
use super::passes::finish::Finisher;
use super::passes::pose::PoseSources;
use super::passes::{Recorder, blend, gbuffer, lighting, pyramid, shadow, user};
use super::pipelines::Pipelines;
use super::shadow_maps::{self, ShadowMaps};
use super::targets::{Targets, clear, keep_output};
use super::textures::Textures;
use super::timer::{Part, Timer};
use super::user::{UserSets, textures_in};
use crate::contract as c;
use crate::gather::GatheredScene;
use crate::plan::{CameraDraws, CameraPlan, Family, FramePlan};
use crate::{Result, Settings};

/// The device's buffers and images for a scene and its picture.
pub(super) struct Resources {
    pub targets: Targets,
    pub shadows: ShadowMaps,
    meshes: MeshBuffers,
    textures: Textures,
    poses: PoseSources,
    /// Each camera's instance buffer, which is kept while its list of draws stays the same.
    items: Vec<(Arc<CameraDraws>, Buffer)>,
    /// The settings of the last frame.
    settings: Settings,
}

impl Resources {
    pub fn new(context: &Arc<Context>, targets: Targets) -> Result<Self> {
        Ok(Self {
            targets,
            shadows: ShadowMaps::new(context)?,
            meshes: MeshBuffers::new(context)?,
            textures: Textures::new(context)?,
            poses: PoseSources::default(),
            items: Vec::new(),
            settings: Settings::default(),
        })
    }

    pub fn upload(&mut self, commands: &mut Commands, gathered: &GatheredScene, plan: &FramePlan) -> Result<()> {
        self.settings = plan.settings;
        // The frame before may still be reading what is about to be written.
        commands.full_barrier();
        self.meshes.upload(commands, gathered)?;
        self.textures.upload(commands, &gathered.classes, textures_in(gathered, plan))?;
        self.poses.upload(commands, &gathered.classes)?;
        self.targets.grow(commands, plan)?;
        self.shadows.fit(commands, &plan.shadows)?;
        commands.full_barrier();

        let wanted = |draws: &Arc<_>| plan.cameras.iter().any(|camera| Arc::ptr_eq(&camera.draws, draws));
        let unused: Vec<_> = self.items.extract_if(.., |(draws, _)| !wanted(draws)).map(|(_, buffer)| buffer).collect();
        commands.retire(unused);
        for camera in &plan.cameras {
            if self.items_of(camera).is_none() {
                let bytes: &[u8] = bytemuck::cast_slice(&camera.draws.items);
                let mut buffer = Buffer::new(&commands.context, bytes.len() as u64, MemoryLocation::CpuToGpu)?;
                buffer.bytes()[..bytes.len()].copy_from_slice(bytes);
                self.items.push((camera.draws.clone(), buffer));
            }
        }
        Ok(())
    }

    fn items_of(&self, camera: &CameraPlan) -> Option<vk::DescriptorBufferInfo> {
        self.items.iter().find(|(draws, _)| Arc::ptr_eq(draws, &camera.draws)).map(|(_, buffer)| buffer.whole())
    }

    pub fn record(
        &self,
        commands: &mut Commands,
        timer: &mut Timer,
        pipelines: &Pipelines,
        environment: &EnvironmentImages,
        gathered: &GatheredScene,
        plan: &FramePlan,
    ) -> Result<()> {
        let frame_set = self.frame_set(commands, plan)?;
        let shadow_items = commands.stage(&plan.shadows.jobs.items)?;
        let mut sets = |background| -> Result<Vec<_>> {
            plan.cameras.iter().map(|camera| self.camera_set(commands, environment, camera, background)).collect()
        };
        // The picture is the surfaces' light plus a fraction of the background. So a transparent frame is drawn twice:
        // over black for the light, and over white without light for the fraction, which is called the matte.
        let camera_sets = sets(plan.settings.transparent.then_some(Vec3::ZERO))?;
        let matte_sets = if plan.settings.transparent { sets(Some(Vec3::ONE))? } else { Vec::new() };
        let user_sets = UserSets::new(commands, &self.textures, &self.targets, gathered, plan)?;
        timer.stamp(commands, Part::Upload);

        if !plan.poses.now.is_empty() {
            self.poses.record(commands, pipelines, &self.meshes, gathered, &plan.poses.now)?;
            commands.full_barrier();
            timer.stamp(commands, Part::Pose);
        }

        let commands = &*commands;
        let targets = &self.targets;
        let settings = plan.settings;
        let recorder = Recorder {
            commands,
            pipelines,
            classes: &gathered.classes,
            programs: &gathered.programs,
            textures: &self.textures,
            frame_set,
            user_sets: &user_sets,
            targets,
            settings,
            matte: false,
        };
        self.meshes.bind(commands, shadow_items);
        shadow::record(&recorder, timer, &plan.shadows, &self.shadows)?;

        if settings.transparent {
            let matte = Recorder { settings: Settings { ssao: false, ..settings }, matte: true, ..recorder };
            self.record_cameras(&matte, timer, plan, &matte_sets)?;
            targets.keep_matte(commands);
        }
        self.record_cameras(&recorder, timer, plan, &camera_sets)?;
        if settings.bloom {
            pyramid::record_bloom(&recorder)?;
        }
        Finisher { commands, pipelines, targets, settings }.record_display()?;
        timer.stamp(commands, Part::Finish);
        Ok(())
    }

    /// Draws every camera into the picture. `sets` has one descriptor set for each.
    fn record_cameras(
        &self,
        recorder: &Recorder,
        timer: &mut Timer,
        plan: &FramePlan,
        sets: &[Set<sets::Camera>],
    ) -> Result<()> {
        let &Recorder { commands, pipelines, targets, settings, matte, .. } = recorder;
        let view_depths = targets.view_depths.as_ref().filter(|_| !matte);
        let mesh_numbers = targets.mesh_numbers.as_ref().filter(|_| !matte);
        let finisher = Finisher { commands, pipelines, targets, settings };
        let covers_picture = |CameraPlan { camera, .. }: &CameraPlan| {
            camera.flags & c::CAMERA_OVERLAY == 0 && camera.size.as_uvec2() == targets.picture.spec.size.into()
        };
        if !plan.cameras.first().is_some_and(covers_picture) {
            clear(commands, &targets.picture, matte.into());
            view_depths.inspect(|image| clear(commands, image, f32::INFINITY));
            mesh_numbers.inspect(|image| clear(commands, image, 0.0));
        }
        for ((camera, &set), passes) in plan.cameras.iter().zip(sets).zip(&recorder.user_sets.passes) {
            self.meshes.bind(commands, self.items_of(camera).expect("the upload made one for each camera"));
            gbuffer::record(recorder, camera, set)?;
            timer.stamp(commands, Part::GBuffer);
            lighting::record(recorder, camera, set)?;
            timer.stamp(commands, Part::Lighting);
            if let Some(image) = mesh_numbers {
                finisher.record_meshes(set, image)?;
            }
            if blend::record(recorder, camera, set)? {
                timer.stamp(commands, Part::Blend);
            }
            if !passes.is_empty() && !matte && settings.debug_view.is_none() {
                user::record(recorder, camera, passes)?;
                timer.stamp(commands, Part::Finish);
            }
            if let Some(image) = view_depths {
                finisher.record_depth(set, image)?;
            }
        }
        Ok(())
    }

    /// Makes an output of the last recorded frame ready to be read. Only the HDR output needs work, since it is made on
    /// demand.
    pub fn prepare_output(&mut self, commands: &mut Commands, pipelines: &Pipelines, content: Content) -> Result<()> {
        if content != Content::Hdr {
            return Ok(());
        }
        keep_output(commands, &mut self.targets.hdr, true, self.targets.size)?;
        let finisher = Finisher { commands, pipelines, targets: &self.targets, settings: self.settings };
        self.targets.hdr.iter().try_for_each(|hdr| finisher.record_hdr(hdr))
    }

    fn frame_set(&self, commands: &mut Commands, plan: &FramePlan) -> Result<Set<sets::Frame>> {
        let blocks = sets::Frame {
            meshes: storage::<c::Meshes>(&commands.context, self.meshes.meshes.whole())?,
            materials: storage::<c::Materials>(&commands.context, self.meshes.materials.whole())?,
            shadow_jobs: commands.stage_storage::<c::ShadowJobs, _>(&plan.shadows.jobs.records)?,
        };
        commands.sets.create(&blocks)
    }

    /// Creates a camera's descriptor set. A `background` colour replaces the scene's own background.
    fn camera_set(
        &self,
        commands: &mut Commands,
        environment: &EnvironmentImages,
        camera: &CameraPlan,
        background: Option<Vec3>,
    ) -> Result<Set<sets::Camera>> {
        let Self { targets, shadows, .. } = self;
        let mut block = camera.camera;
        if let Some(colour) = background {
            block.flags |= c::CAMERA_FLAT_BACKGROUND;
            block.background = colour;
        }
        let resources = sets::Camera {
            camera: commands.stage_uniform(&block)?,
            frame: commands.stage_uniform(&camera.frame)?,
            lights: commands.stage_storage::<c::Lights, _>(&camera.lights)?,
            shadow_views: shadow_maps::stage_views(commands, camera)?,
            clusters: commands.stage_storage::<c::Clusters, _>(std::slice::from_ref(&*camera.clusters))?,
            ssao: commands.stage_uniform(&camera.ssao)?,
            particle_ubo: commands.stage_start_of_uniform::<c::ParticleUBO, _>(&camera.emitters)?,
            cascade_map: shadows.compared(Family::Cascade),
            world_only_map: shadows.compared(Family::WorldOnly),
            self_map: shadows.compared(Family::SelfShadow),
            spot_map: shadows.compared(Family::Spot),
            point_map: shadows.compared(Family::Point),
            cascade_depth: shadows.whole(Family::Cascade).sampled(*targets.nearest_sampler, ImageState::SAMPLE.layout),
            depth_image: targets.depth.sampled(*targets.nearest_sampler),
            shape_image: targets.shape.sampled(*targets.nearest_sampler),
            texel_image: targets.texels.sampled(*targets.nearest_sampler),
            layer_image: targets.layers.sampled(*targets.nearest_sampler),
            picture: targets.picture.whole().storage(),
            output_image: targets.output.whole().storage(),
            backdrop: targets.pyramid.image.sampled(*targets.linear_sampler),
            panorama: environment.panorama(),
            environment_cube: environment.cube(),
            albedo_table: environment.albedos(),
        };
        commands.sets.create(&resources)
    }
}
