//! The automatic setup of what a file leaves open: a camera, a sun, the exposure, and distances that suit its scale.

use glam::{Mat4, Vec3};

use super::clip::non_conflicting;
use super::exposure::{TARGET_LUX, exposures, highlights};
use super::framing::{Framing, framing, is_self_lit, sky_domes};
use super::instance::placed_camera;
use super::meter::{SurfacePoint, cast_view_rays, quantile};
use super::motion_bounds::MotionBounds;
use super::pose::Pose;
use super::prefab::{Node, NodeCamera, Prefab};
use super::sunlight::sun_reaches;
use crate::{Aabb, Camera, Environment, EnvironmentMap, Light, LightKind, Projection, RenderLayers};

/// The strength of the sky under a file's own lights, which should dominate.
pub(super) const FILL_STRENGTH: f32 = 0.4;
const BACKGROUND: Vec3 = Vec3::new(0.085, 0.1, 0.13);
/// The radius of ambient occlusion, as a fraction of the view's height at the depth of its subject.
const OCCLUSION_FRACTION: f32 = 0.045;
/// How many triangles and rays metering may test, over all cameras.
const METERING_BUDGET: usize = 16_000_000;
/// How many cameras are metered. Later ones take their distances from the bounds.
const METERED_CAMERAS: usize = 64;

pub(super) struct Setup {
    pub bounds: Aabb,
    pub environment: Environment,
    /// The lights to add, for a file that has none.
    pub lights: Vec<Light>,
}

/// Completes the prefab's cameras, adding one if there is none, and returns what the scene needs besides.
pub(super) fn set_up(prefab: &mut Prefab) -> Setup {
    let mut extent = MotionBounds::of(prefab);
    let bounds = extent.whole;
    if usable(&bounds) != bounds {
        extent.whole = usable(&bounds);
        extent.parts = vec![extent.whole; prefab.parts.len().max(1)];
    }
    let sky_domes = sky_domes(prefab, &extent);
    let framed = prefab.cameras.is_empty();
    let all_clips_pose = all_clips_pose(prefab);
    let needs_sun = needs_sun(prefab, &all_clips_pose);
    if framed {
        let Framing { transform, mut camera, aspect } = framing(&extent, &sky_domes);
        camera.layers = layers_in_use(prefab);
        let node = prefab.add_node(Node::new(None, transform));
        prefab.cameras.push(NodeCamera { node, name: Some("framed".into()), camera, aspect: Some(aspect) });
        extent.eyes.push(Aabb::around([transform.w_axis.truncate()]));
    }

    let pose = Pose::looping(prefab, &non_conflicting(&prefab.clips), 0.0);
    let mut budget = METERING_BUDGET;
    let seen: Vec<_> = prefab
        .cameras
        .iter()
        .take(METERED_CAMERAS)
        .map(|view| cast_view_rays(prefab, &pose, view, &mut budget))
        .collect();
    let exposures = exposures(prefab, &pose, &seen, &extent.whole, &mut budget);

    let mut heights = Vec::new();
    for (index, (view, eye)) in prefab.cameras.iter_mut().zip(&extent.eyes).enumerate() {
        let points = seen.get(index).map_or(&[][..], Vec::as_slice);
        view.camera.exposure = exposures[index];
        heights.push(set_distances(&mut view.camera, points, eye, &extent.whole));
        if framed || !all_clips_pose.moves[view.node] {
            let placed = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
            skip_empty_distance(&mut view.camera, &placed, &extent.whole);
        }
    }
    let first = &prefab.cameras[0];
    let first = placed_camera(&first.camera, &pose.worlds[first.node]);
    let mut lights = Vec::new();
    if needs_sun {
        let sun = Light { layers: layers_in_use(prefab), ..sun_for(&first) };
        let indoors = !framed && !sun_reaches(prefab, &pose, &sun, &seen[0], &mut budget);
        let lamp = lamp_for(&first, &sun, &seen[0]).filter(|_| indoors);
        lights.extend([sun].into_iter().chain(lamp));
    }
    let right = first.transform.x_axis;
    let studio = Environment { rotation: (-right.z).atan2(right.x), ..Environment::studio() };
    let sky = studio.scaled(if lights.is_empty() { FILL_STRENGTH } else { 1.0 } / exposures[0]);
    let environment =
        Environment { background: Some(BACKGROUND), occlusion_radius: OCCLUSION_FRACTION * heights[0], ..sky };
    Setup { bounds, environment, lights }
}

/// Returns a pose with every clip playing, which tells whether a node can ever move or be visible.
fn all_clips_pose(prefab: &Prefab) -> Pose {
    Pose::looping(prefab, &(0..prefab.clips.len()).collect::<Vec<_>>(), 0.0)
}

fn needs_sun(prefab: &Prefab, all_clips_pose: &Pose) -> bool {
    !prefab.lights.iter().any(|&(node, _)| all_clips_pose.ever_visible(node))
}

/// Stops the sky domes of a file without lights from casting shadows. Any sun would shine from outside them, whether it
/// is the supplied one or that of another scene.
pub(super) fn disable_sky_shadows(prefab: &mut Prefab) {
    if prefab.materials.iter().any(is_self_lit) && needs_sun(prefab, &all_clips_pose(prefab)) {
        let sky_domes = sky_domes(prefab, &MotionBounds::of(prefab));
        sky_domes.into_iter().for_each(|sky| prefab.parts[sky].cast_shadows = false);
    }
}

/// Fits the cascades of a still camera to what it sees. Returns the radius of ambient occlusion that suits it.
pub(super) fn fit_distances(prefab: &Prefab, view: &mut NodeCamera, bounds: &Aabb) -> f32 {
    let pose = Pose::looping(prefab, &non_conflicting(&prefab.clips), 0.0);
    let points = cast_view_rays(prefab, &pose, view, &mut { METERING_BUDGET });
    let placed = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
    let height = set_distances(&mut view.camera, &points, &Aabb::around([placed.w_axis.truncate()]), &usable(bounds));
    skip_empty_distance(&mut view.camera, &placed, &usable(bounds));
    OCCLUSION_FRACTION * height
}

/// Returns the bounds, or a small box at their centre if they are empty or too large to compute with.
fn usable(bounds: &Aabb) -> Aabb {
    if (1e-15..1e15).contains(&bounds.radius()) && !bounds.is_empty() {
        return *bounds;
    }
    let centre = Some(bounds.centre()).filter(|centre| centre.is_finite()).unwrap_or_default();
    Aabb { min: centre - 1.0, max: centre + 1.0 }
}

/// Returns the exposure at which a white ball under the panorama averages light grey, leaving room for its bright side.
pub(super) fn exposure_for(map: &EnvironmentMap) -> f32 {
    Some(0.7 / map.mean_luminance()).filter(|exposure| (1e-30..1e30).contains(exposure)).unwrap_or(1.0)
}

/// Returns every layer that the prefab uses, so that a supplied camera or light covers all of it.
fn layers_in_use(prefab: &Prefab) -> RenderLayers {
    let parts = prefab.parts.iter().map(|part| &part.layers);
    let lights = prefab.lights.iter().map(|(_, light)| &light.layers);
    let cameras = prefab.cameras.iter().map(|view| &view.camera.layers);
    parts.chain(lights).chain(cameras).flat_map(RenderLayers::iter).chain([0]).collect()
}

/// Returns a sun high over the camera's left shoulder, so that a box's three sides differ and its shadow is in view.
fn sun_for(camera: &Camera) -> Light {
    let right = camera.transform.x_axis.truncate().with_y(0.0).normalize_or(Vec3::X);
    let towards_sun = Vec3::Y - 0.72 * right + 0.66 * right.cross(Vec3::Y);
    Light { colour: Vec3::new(1.0, 0.96, 0.9), ..Light::sun(-towards_sun.normalize(), TARGET_LUX) }
}

/// Returns a lamp to stand in for the sun indoors. It is halfway to the visible point that lies most towards the sun,
/// so it is never inside a wall.
fn lamp_for(camera: &Camera, sun: &Light, points: &[SurfacePoint]) -> Option<Light> {
    let eye = camera.transform.w_axis.truncate();
    let away = |point: &&SurfacePoint| (point.position - eye).normalize_or_zero().dot(sun.direction);
    let corner = points.iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
    let lamp = Light { kind: LightKind::Point, position: eye.midpoint(corner.position), intensity: 1.0, ..sun.clone() };
    let intensity = TARGET_LUX / highlights(std::slice::from_ref(&lamp), points)?;
    intensity.is_finite().then_some(Light { intensity, ..lamp })
}

/// Spreads the cascades over what the camera sees. Returns the view's height at the depth of its subject.
fn set_distances(camera: &mut Camera, points: &[SurfacePoint], eye: &Aabb, bounds: &Aabb) -> f32 {
    let usable = |distance: &f32| (1e-18..1e18).contains(distance);
    let farthest = Some((bounds.max - eye.min).max(eye.max - bounds.min).length()).filter(usable).unwrap_or(1.0);
    let depth = |share| quantile(points.iter().map(|point| point.depth).filter(usable).collect(), share);
    let foreground = depth(0.15).unwrap_or(farthest / 8.0);
    let subject = depth(0.5).unwrap_or(farthest / 2.0);
    let (far, height) = match camera.projection {
        Projection::Perspective { fov_y, far, .. } => (far.unwrap_or(f32::MAX), 2.0 * subject * (fov_y / 2.0).tan()),
        Projection::Orthographic { half_height, far, .. } => (far, 2.0 * half_height),
    };
    // A ground that runs to the horizon must not thin out the shadows of the subject. The margin is for the fade.
    let travel = 2.0 * eye.radius();
    camera.shadow_distance = 1.15 * farthest.min(far.abs()).min(50.0 * subject + travel);
    camera.first_cascade = (1.5 * foreground).min(0.62 * camera.shadow_distance);
    if travel > foreground {
        camera.first_cascade = camera.first_cascade.min(0.25 * camera.shadow_distance);
    }
    height.min(4.0 * bounds.radius())
}

/// Starts the cascades just before the model, for a still camera that is far away, such as an isometric or telephoto
/// one.
fn skip_empty_distance(camera: &mut Camera, placed: &Mat4, bounds: &Aabb) {
    let depth = (placed.w_axis.truncate() - bounds.centre()).dot(placed.z_axis.truncate());
    // The margin is for the fade, and for poses between those that the bounds were taken from.
    let reach = 1.5 * bounds.radius();
    if (3.0 * reach..1e4 * reach).contains(&depth) {
        camera.shadow_start = Some(depth - reach);
        camera.first_cascade = depth - 0.25 * reach;
        camera.shadow_distance = depth + reach;
    }
}
