//! The lights that can reach a camera's picture, and the clusters that each one touches.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec3, Vec4};

use super::camera_view::CameraView;
use super::draws::CameraDraws;
use crate::contract::{self, Clusters, LightRecord};
use crate::{Aabb, Camera, Handle, Light, LightKind, Scene};

/// A light without a range ends where its exposed illuminance falls to this, which is less than one step of the darkest
/// grey.
const CUT_OFF_ILLUMINANCE: f32 = 5e-4;
/// The light that is cut off adds up. So with more unbounded lights than this, each one's cut-off is lowered in
/// proportion.
const LIGHTS_AT_FULL_CUT_OFF: f32 = 16.0;

pub(super) struct VisibleLight<'a> {
    pub handle: Handle<Light>,
    pub light: &'a Light,
    /// The light's range, or the distance at which it fades out if it has none.
    pub reach: f32,
    /// The centre and radius of a sphere around all that it lights. `None` for a directional light.
    sphere: Option<(Vec3, f32)>,
}

impl<'a> VisibleLight<'a> {
    fn new(handle: Handle<Light>, light: &'a Light, cut_off: f32) -> Self {
        let reach = light.range.unwrap_or_else(|| (light.brightness() / cut_off).sqrt()).min(1e18);
        let along = |distance: f32| light.position + light.direction.normalize() * distance;
        let sphere = match light.kind {
            LightKind::Directional => None,
            LightKind::Point => Some((light.position, reach)),
            LightKind::Spot { outer, .. } if outer > FRAC_PI_4 => {
                Some((along(reach * outer.cos()), reach * outer.sin()))
            }
            LightKind::Spot { outer, .. } => Some(reach / 2.0 / outer.cos()).map(|radius| (along(radius), radius)),
        };
        Self { handle, light, reach, sphere }
    }

    /// Returns false only if everything that it lights is hidden.
    fn may_show(&self, draws: &CameraDraws) -> bool {
        self.sphere.is_none_or(|(centre, radius)| {
            draws.may_show(&Aabb { min: centre - radius, max: centre + radius }.padded())
        })
    }

    /// Returns the light's record. The caller adds its shadow slot.
    pub fn record(&self, eye: &CameraView, exposure: f32) -> LightRecord {
        let light = self.light;
        let (cone_scale, cone_offset) = light.kind.cone_falloff();
        let kind = if light.kind == LightKind::Directional { contract::LIGHT_DIRECTIONAL } else { 0 };
        LightRecord {
            position: light.position - eye.position,
            inverse_range_squared: self.reach.powi(-2),
            colour: light.colour * light.intensity * exposure,
            flags: kind | u32::from(light.layers.bits_compact_lossy()) << contract::LIGHT_LAYER_SHIFT,
            direction: light.direction.normalize_or_zero(),
            cone_scale,
            cone_offset,
            shadow_bias: light.shadow_bias,
            ..LightRecord::default()
        }
    }
}

pub(super) fn shines(light: &Light) -> bool {
    light.enabled && light.brightness() > 0.0
}

/// Returns the lights that reach the camera's frustum. They are in the order in which they were added to the scene, and
/// the shaders sum them in that order.
pub(super) fn visible_lights<'a>(scene: &'a Scene, camera: &Camera, eye: &CameraView) -> Vec<VisibleLight<'a>> {
    let frustum = eye.frustum();
    let shining = || scene.lights.iter().filter(|(_, light)| shines(light) && light.layers.intersects(&camera.layers));
    let unbounded =
        shining().filter(|(_, light)| light.range.is_none() && light.kind != LightKind::Directional).count();
    let cut_off = CUT_OFF_ILLUMINANCE / (unbounded as f32 / LIGHTS_AT_FULL_CUT_OFF).max(1.0) / camera.exposure;
    let mut seen: Vec<_> = shining()
        .map(|(handle, light)| VisibleLight::new(handle, light, cut_off))
        .filter(|light| light.sphere.is_none_or(|(centre, radius)| frustum.touches_sphere(centre, radius)))
        .collect();
    seen.sort_unstable_by_key(|light| light.handle);
    seen
}

pub(super) struct LightClusters {
    pub masks: Box<Clusters>,
    /// These are `LightUBO`'s `sliceStart` and `sliceScale`.
    pub slice_start: f32,
    pub slice_scale: f32,
}

/// Puts each light into the clusters that it touches, except for the sun and for hidden lights.
pub(super) fn cluster(
    lights: &[VisibleLight],
    sun: Option<usize>,
    eye: &CameraView,
    draws: &CameraDraws,
) -> LightClusters {
    use contract::as_usize::{CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES};
    let depths = |(centre, radius): (Vec3, f32)| (eye.depth_of(centre) - radius, eye.depth_of(centre) + radius);
    let spans = lights.iter().filter_map(|light| light.sphere.map(depths));
    let (start, end) = spans.fold((f32::MAX, eye.near), |(start, end), (near, far)| (start.min(near), end.max(far)));
    let start = start.clamp(eye.near, end);
    let scale = (end.min(eye.far.unwrap_or(end)) - start).max(1e-20).recip();
    let slice = |depth: f32| (((depth - start) * scale).clamp(0.0, 1.0).sqrt() * CLUSTER_SLICES as f32) as usize;

    // Returns the planes through the eye that separate the columns, or the rows.
    let planes = |axis: usize, lines: usize| -> Vec<Vec4> {
        let plane =
            |line: usize| eye.view_proj.row(axis) - eye.view_proj.row(3) * (2.0 * line as f32 / lines as f32 - 1.0);
        (0..=lines).map(plane).map(|plane| plane / plane.truncate().length()).collect()
    };
    let planes = [planes(0, CLUSTER_COLUMNS), planes(1, CLUSTER_ROWS)];

    let mut clusters = Box::<Clusters>::default();
    for (index, light) in
        lights.iter().enumerate().filter(|&(index, light)| Some(index) != sun && light.may_show(draws))
    {
        let word = index / u32::BITS as usize;
        let bit = 1 << (index % u32::BITS as usize);
        let (centre, radius) = light.sphere.unwrap_or((eye.position, f32::INFINITY));
        let offset = (centre - eye.position).extend(1.0);
        for (masks, planes) in [&mut clusters.columns[word][..], &mut clusters.rows[word][..]].into_iter().zip(&planes)
        {
            for (mask, sides) in masks.iter_mut().zip(planes.windows(2)) {
                *mask |= if sides[0].dot(offset) >= -radius && sides[1].dot(offset) <= radius { bit } else { 0 };
            }
        }
        let (near, far) = depths((centre, radius));
        let slices = slice(near).min(CLUSTER_SLICES - 1)..=slice(far).min(CLUSTER_SLICES - 1);
        clusters.slices[word][slices].iter_mut().for_each(|mask| *mask |= bit);
    }
    LightClusters { masks: clusters, slice_start: start, slice_scale: scale }
}
