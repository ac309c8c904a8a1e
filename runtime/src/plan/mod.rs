//! The second phase of a frame: decides all that the device will do, and changes nothing.

mod camera;
mod candidates;
mod draws;
mod eye;
mod lights;
mod occlusion;
mod poses;
mod shadows;

use std::sync::Arc;

pub(crate) use camera::CameraPlan;
pub(crate) use draws::{CameraDraws, Draw, is_drawn_by_sides};
pub(crate) use shadows::{Family, Group, ImagePlan, LayerCopy, MapLimits, Rect, ShadowPlan, Start, VIEWPORT_COUNT};

use self::camera::CulledCamera;
use self::draws::DrawInputs;
use self::eye::CameraView;
use self::poses::Poses;
use self::shadows::{Residency, ViewSet};
use crate::gather::Mirror;
use crate::{EnvironmentMap, FrameStats, MeshStats, Scene, Settings};

pub(crate) struct FramePlan {
    /// In the order in which they are drawn.
    pub cameras: Vec<CameraPlan>,
    pub shadows: ShadowPlan,
    pub poses: Poses,
    /// `None` for the procedural sky.
    pub environment_map: Option<EnvironmentMap>,
    /// The settings, with features that this scene does not use turned off.
    pub settings: Settings,
    /// The counters; the times are still to come.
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
        mirror: &Mirror,
        settings: &Settings,
        size: [u32; 2],
        maps: &MapLimits,
    ) -> FramePlan {
        let supersampling = settings.supersampling.clamp(1, Settings::MOST_SUPERSAMPLING);
        let size = size.map(|side| side.saturating_mul(supersampling));
        let mut cameras: Vec<_> = scene.cameras.iter().filter(|(_, camera)| camera.active).collect();
        cameras.sort_unstable_by_key(|&(handle, camera)| (camera.order, handle));
        let cameras = cameras.into_iter().filter_map(|(_, camera)| {
            let eye = CameraView::new(camera, size)?;
            let inputs = DrawInputs::new(mirror, &eye, &camera.layers, settings);
            let known = self.draws.iter().find(|draws| draws.inputs == inputs);
            let draws = known.cloned().unwrap_or_else(|| Arc::new(CameraDraws::new(mirror, inputs)));
            Some(CulledCamera { camera, eye, draws, lights: lights::seen_lights(scene, camera, &eye) })
        });
        let cameras: Vec<_> = cameras.collect();

        let mut views = ViewSet::new(scene);
        let tables: Vec<_> = cameras.iter().map(|culled| views.add_camera(culled)).collect();
        let validity = views.validity(settings.shadows);
        let mut stats = FrameStats { valid_mask: validity.mask(), ..FrameStats::default() };
        if validity.mask() != 0 {
            (stats.unshadowed_lights, stats.unslotted_characters) = views.outranked();
        }
        let shadows = self.residency.plan(views, &cameras, scene, mirror, settings, maps);
        stats.shadow_bytes = shadows.bytes();
        stats.families = shadows.families.each_ref().map(|family| family.stats).into();

        let shadow_draws = shadows.draws();
        let poses = self.poses.next(mirror, cameras.iter().flat_map(|culled| culled.draws.all()).chain(shadow_draws));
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
            supersampling,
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
