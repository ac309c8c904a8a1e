//! Everything that one camera's passes read, as the blocks of the contract.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::camera_view::CameraView;
use super::draws::CameraDraws;
use super::lights::{self, LightClusters, VisibleLight};
use super::shadows::{CameraViews, ShadowPlan};
use crate::contract::{
    self as c, CameraUBO, Clusters, EmitterRecord, LightRecord, LightUBO, ShadowTileRecord, ShadowViewRecord, SsaoUBO,
};
use crate::{Aabb, Camera, Emitter, PassShader, Scene, ToneMap};

/// A camera with the meshes and lights that it sees. Shadows are planned from these.
pub(super) struct CulledCamera<'a> {
    pub camera: &'a Camera,
    pub eye: CameraView,
    pub draws: Arc<CameraDraws>,
    pub lights: Vec<VisibleLight<'a>>,
}

pub(crate) struct CameraPlan {
    pub camera: CameraUBO,
    pub frame: LightUBO,
    pub lights: Vec<LightRecord>,
    pub shadow_views: Vec<ShadowViewRecord>,
    pub shadow_tiles: Vec<ShadowTileRecord>,
    pub clusters: Box<Clusters>,
    pub ssao: SsaoUBO,
    pub emitters: Vec<EmitterRecord>,
    pub particle_counts: Vec<u32>,
    /// Users' full-screen passes, in order.
    pub passes: Vec<PassShader>,
    pub draws: Arc<CameraDraws>,
}

impl CameraPlan {
    /// Every sampling input comes from the completed view set, whatever the frame records.
    pub(super) fn new(scene: &Scene, culled: CulledCamera, views: &CameraViews, shadows: &ShadowPlan) -> Self {
        let CulledCamera { camera, eye, draws, lights } = culled;
        let LightClusters { masks: clusters, slice_start, slice_scale } =
            lights::cluster(&lights, views.sun, &eye, &draws);
        let mut lights: Vec<_> = lights.iter().map(|light| light.record(&eye, camera.exposure)).collect();
        for slot in &views.lights {
            lights[slot.light].flags |= slot.flag;
            lights[slot.light].shadow_slot = slot.slot as i32;
        }
        let frame = LightUBO {
            cascade_splits: views.splits.ends,
            cascade_blend_starts: views.splits.blend_starts,
            cascade_start: views.splits.start,
            light_count: lights.len() as i32,
            self_shadow_count: views.self_count as i32,
            shadow_map_valid_mask: shadows.validity.mask() as i32,
            sun: views.sun.map_or(-1, |sun| sun as i32),
            slice_start,
            slice_scale,
            ..LightUBO::default()
        };

        let (shadow_views, shadow_tiles) = shadows.records(views.number);

        let mut emitters: Vec<_> = scene.emitters.iter().filter(|(_, e)| e.layers.intersects(&camera.layers)).collect();
        emitters.sort_unstable_by_key(|&(handle, _)| handle);
        let particle_depths = eye.depths_of(emitters.iter().map(|(_, emitter)| particle_bounds(emitter)));
        let depths = draws.depths.map(|[least, greatest]| {
            particle_depths.map_or([least, greatest], |[near, far]| [least.min(near), greatest.max(far)])
        });
        Self {
            camera: CameraUBO { lod_error: draws.lod_error(), ..camera_block(scene, camera, &eye, depths) },
            frame,
            lights,
            shadow_views,
            shadow_tiles,
            clusters,
            ssao: ssao_block(scene.environment().occlusion_radius),
            emitters: emitters.iter().map(|(_, emitter)| emitter_record(emitter, scene.time())).collect(),
            particle_counts: emitters.iter().map(|(_, emitter)| emitter.count).collect(),
            passes: scene.passes_for(&camera.layers),
            draws,
        }
    }
}

/// Returns a box that no particle leaves.
fn particle_bounds(emitter: &Emitter) -> Aabb {
    let speed = emitter.velocity.length() + emitter.spread + 0.5 * emitter.acceleration.length() * emitter.lifetime;
    let reach = emitter.radius + speed * emitter.lifetime;
    Aabb { min: emitter.position - reach, max: emitter.position + reach }
}

fn camera_block(scene: &Scene, camera: &Camera, eye: &CameraView, depths: Option<[f32; 2]>) -> CameraUBO {
    let (view_proj, depth_error) = eye.fitted_to(depths);
    let environment = scene.environment().scaled(camera.exposure);
    let flags = c::flags([
        (eye.orthographic, c::CAMERA_ORTHOGRAPHIC),
        (camera.overlay, c::CAMERA_OVERLAY),
        (camera.tone_map == ToneMap::Neutral, c::CAMERA_TONE_MAP),
        (environment.background.is_some(), c::CAMERA_FLAT_BACKGROUND),
    ]);
    let colours = match scene.environment_map() {
        Some(map) => [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO].map(|axis| axis * map.0.scale * environment.map_intensity),
        None => {
            [environment.sky, environment.horizon, environment.ground, environment.horizon * environment.soft_boxes]
        }
    };
    CameraUBO {
        view_proj,
        inverse_view_proj: view_proj.as_dmat4().inverse().as_mat4(),
        pixel_planes: eye.pixel_planes().into(),
        eye: eye.position,
        flags,
        forward: eye.forward(),
        right: eye.rotation.x_axis,
        origin: eye.origin,
        size: eye.size,
        environment_colours: Mat4::from_cols_array_2d(&colours.map(|colour| colour.extend(0.0).to_array())),
        environment_turn: Vec2::from_angle(environment.rotation),
        depth_error,
        background: environment.background.unwrap_or_default(),
        ..CameraUBO::default()
    }
}

/// The kernel is a spiral that covers the hemisphere evenly in angle, with more points near its centre.
fn ssao_block(radius: f32) -> SsaoUBO {
    let point = |index: usize| -> Vec4 {
        let share = (index as f32 + 0.5) / c::SSAO_KERNEL_SIZE as f32;
        let (sine, cosine) = (index as f32 * TAU * 0.381_966).sin_cos();
        let height = 0.1 + 0.5 * (index as f32 * 0.754_878).fract();
        (Vec3::new(cosine, sine, height).normalize() * (0.1 + 0.9 * share * share.sqrt())).extend(0.0)
    };
    SsaoUBO { kernel: std::array::from_fn(point), radius, ..SsaoUBO::default() }
}

fn emitter_record(emitter: &Emitter, time: f64) -> EmitterRecord {
    let lives = time / f64::from(emitter.lifetime);
    EmitterRecord {
        position: emitter.position,
        radius: emitter.radius,
        velocity: emitter.velocity,
        spread: emitter.spread,
        acceleration: emitter.acceleration,
        lifetime: emitter.lifetime,
        birth_colour: emitter.colours[0],
        death_colour: emitter.colours[1],
        size: emitter.size,
        seed: emitter.seed,
        cycle: lives.floor() as i64 as u32,
        phase: (lives - lives.floor()) as f32,
    }
}
