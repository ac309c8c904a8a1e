//! The second phase of a frame. It decides all that the device will do, and changes nothing.

mod camera;
mod camera_view;
mod candidates;
mod draws;
mod lights;
mod occlusion;
mod poses;
mod shadows;
mod workers;

use std::sync::Arc;

pub(crate) use camera::CameraPlan;
pub(crate) use draws::{CameraDraws, Draw, is_drawn_by_sides};
pub(crate) use shadows::{
    Family, FamilyPlan, ImagePlan, InitialContents, JobGroup, LayerCopy, PlanLimits, Rect, ShadowPlan, VIEWPORT_COUNT,
};

use self::camera::CulledCamera;
use self::draws::DrawInputs;
use self::poses::Poses;
use self::shadows::{Residency, ViewSet};
use crate::gather::GatheredScene;
use crate::{Camera, EnvironmentMap, FrameStats, MeshStats, Scene, Settings};

pub(crate) struct FramePlan {
    /// The active cameras, in the order in which they are drawn.
    pub cameras: Vec<CameraPlan>,
    pub shadows: ShadowPlan,
    pub poses: Poses,
    /// `None` for the procedural sky.
    pub environment_map: Option<EnvironmentMap>,
    /// The settings, with features that this scene does not use turned off.
    pub settings: Settings,
    /// Has the counters. The times are filled in once the frame has finished.
    pub stats: FrameStats,
}

/// What the last committed frame left behind. It saves work, and never shows in a picture.
#[derive(Default)]
pub(crate) struct Planner {
    draws: Vec<Arc<CameraDraws>>,
    residency: Residency,
    poses: Poses,
}

impl Planner {
    pub fn plan(
        &self,
        scene: &Scene,
        gathered: &GatheredScene,
        settings: &Settings,
        size: [u32; 2],
        limits: &PlanLimits,
    ) -> FramePlan {
        let supersampling = settings.supersampling.clamp(1, Settings::MOST_SUPERSAMPLING);
        let settings = &Settings { supersampling, ..*settings };
        let size = size.map(|side| side.saturating_mul(supersampling));
        let mut cameras: Vec<_> = scene.cameras.iter().filter(|(_, camera)| camera.active).collect();
        cameras.sort_unstable_by_key(|&(handle, camera)| (camera.order, handle));
        let with_inputs = |(_, camera)| Some((camera, DrawInputs::new(gathered, camera, size, settings)?));
        let cameras: Vec<_> = cameras.into_iter().filter_map(with_inputs).collect();

        let moves = cameras.iter().any(|(_, inputs)| self.known_draws(inputs).is_none());
        let plan = || self.plan_cameras(scene, gathered, settings, cameras, limits);
        if moves && gathered.mesh_count >= limits.parallel_meshes { workers::install(plan) } else { plan() }
    }

    fn known_draws(&self, inputs: &DrawInputs) -> Option<&Arc<CameraDraws>> {
        self.draws.iter().find(|draws| draws.inputs == *inputs)
    }

    fn plan_cameras(
        &self,
        scene: &Scene,
        gathered: &GatheredScene,
        settings: &Settings,
        cameras: Vec<(&Camera, DrawInputs)>,
        limits: &PlanLimits,
    ) -> FramePlan {
        let cameras = workers::map(cameras, 1, |(camera, inputs)| {
            let eye = inputs.eye;
            let draws = self.known_draws(&inputs).cloned().unwrap_or_else(|| CameraDraws::new(gathered, inputs).into());
            CulledCamera { camera, eye, draws, lights: lights::visible_lights(scene, camera, &eye) }
        });

        let mut views = ViewSet::new(scene);
        let tables: Vec<_> = cameras.iter().map(|camera| views.add_camera(camera)).collect();
        let validity = views.validity(settings.shadows);
        let mut stats = FrameStats { valid_mask: validity.mask(), ..FrameStats::default() };
        if validity.mask() != 0 {
            (stats.unshadowed_lights, stats.unslotted_characters) = views.outranked();
        }
        let shadows = self.residency.plan(views, &cameras, scene, gathered, settings, limits);
        stats.shadow_bytes = shadows.bytes();
        stats.families = shadows.families.each_ref().map(|family| family.stats).into();

        let shadow_draws = shadows.draws();
        let poses = self.poses.next(gathered, cameras.iter().flat_map(|culled| culled.draws.all()).chain(shadow_draws));
        stats.meshes.posed = poses.now.len() as u64;
        for MeshStats { drawn, hidden, triangles, .. } in cameras.iter().map(|culled| culled.draws.stats) {
            stats.meshes.drawn += drawn;
            stats.meshes.hidden += hidden;
            stats.meshes.triangles += triangles;
        }

        let cameras = cameras.into_iter().zip(&tables);
        let cameras = cameras.map(|(culled, table)| CameraPlan::new(scene, culled, table, &shadows)).collect();
        let settings = Settings {
            ssao: settings.ssao && scene.environment().occlusion_radius > 0.0,
            bloom: settings.bloom && settings.debug_view.is_none(),
            transparent: settings.transparent && settings.debug_view.is_none(),
            ..*settings
        };
        FramePlan { cameras, shadows, poses, environment_map: scene.environment_map().cloned(), settings, stats }
    }

    /// The queue has accepted the frame, so the shadow maps will hold what it planned.
    pub fn commit(&mut self, plan: FramePlan) -> FrameStats {
        self.draws = plan.cameras.into_iter().map(|camera| camera.draws).collect();
        self.residency = plan.shadows.into_residency();
        self.poses = plan.poses;
        plan.stats
    }
}
