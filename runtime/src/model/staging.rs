//! What a file leaves open: the framing, a sun, the exposure, and the distances that suit its scale.

use glam::{Mat4, Vec3};

use super::blueprint::{Blueprint, Node, NodeCamera};
use super::clip::non_conflicting;
use super::exposure::{KEY, exposures, highlights};
use super::extent::Extent;
use super::framing::{framing, is_painted, skies};
use super::instance::placed_camera;
use super::meter::{SurfacePoint, look, quantile};
use super::pose::Pose;
use super::shade::sun_reaches;
use crate::{Aabb, Camera, Environment, EnvironmentMap, Light, LightKind, Projection, RenderLayers};

/// The sky's strength under a file's own lights, which should dominate.
pub(super) const FILL: f32 = 0.4;
const BACKDROP: Vec3 = Vec3::new(0.085, 0.1, 0.13);
/// The radius of ambient occlusion, as a share of the picture's height at its subject.
const OCCLUSION_SHARE: f32 = 0.045;
/// Triangles and rays that metering may try, over all cameras.
const METERING_EFFORT: usize = 16_000_000;
/// Later cameras take their distances from the bounds.
const METERED_CAMERAS: usize = 64;

pub(super) struct Stage {
    pub bounds: Aabb,
    pub environment: Environment,
    /// For a file that has none.
    pub lights: Vec<Light>,
}

/// Completes the blueprint's cameras, of which there is at least one afterwards.
pub(super) fn stage(blueprint: &mut Blueprint) -> Stage {
    let mut extent = Extent::of(blueprint);
    let bounds = extent.whole;
    if usable(&bounds) != bounds {
        extent.whole = usable(&bounds);
        extent.parts = vec![extent.whole; blueprint.parts.len().max(1)];
    }
    let skies = skies(blueprint, &extent);
    let framed = blueprint.viewpoints.is_empty();
    let any_time = any_time(blueprint);
    let needs_sun = needs_sun(blueprint, &any_time);
    if framed {
        let (transform, mut camera, aspect) = framing(&extent, &skies);
        camera.layers = layers_in_use(blueprint);
        let node = blueprint.add_node(Node::new(None, transform));
        blueprint.viewpoints.push(NodeCamera { node, name: Some("framed".into()), camera, aspect: Some(aspect) });
        extent.eyes.push(Aabb::around([transform.w_axis.truncate()]));
    }

    let pose = Pose::looping(blueprint, &non_conflicting(&blueprint.clips), 0.0);
    let mut effort = METERING_EFFORT;
    let seen: Vec<_> = blueprint
        .viewpoints
        .iter()
        .take(METERED_CAMERAS)
        .map(|view| look(blueprint, &pose, view, &mut effort))
        .collect();
    let exposures = exposures(blueprint, &pose, &seen, &extent.whole, &mut effort);

    let mut heights = Vec::new();
    for (index, (view, eye)) in blueprint.viewpoints.iter_mut().zip(&extent.eyes).enumerate() {
        let surface_points = seen.get(index).map_or(&[][..], Vec::as_slice);
        view.camera.exposure = exposures[index];
        heights.push(set_distances(&mut view.camera, surface_points, eye, &extent.whole));
        if framed || !any_time.moves[view.node] {
            let placed = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
            close_in(&mut view.camera, &placed, &extent.whole);
        }
    }
    let first = &blueprint.viewpoints[0];
    let first = placed_camera(&first.camera, &pose.worlds[first.node]);
    let mut lights = Vec::new();
    if needs_sun {
        let sun = Light { layers: layers_in_use(blueprint), ..sun_for(&first) };
        let indoors = !framed && !sun_reaches(blueprint, &pose, &sun, &seen[0], &mut effort);
        let lamp = lamp_for(&first, &sun, &seen[0]).filter(|_| indoors);
        lights.extend([sun].into_iter().chain(lamp));
    }
    let right = first.transform.x_axis;
    let studio = Environment { rotation: (-right.z).atan2(right.x), ..Environment::studio() };
    let sky = studio.scaled(if lights.is_empty() { FILL } else { 1.0 } / exposures[0]);
    let environment = Environment { background: Some(BACKDROP), occlusion_radius: OCCLUSION_SHARE * heights[0], ..sky };
    Stage { bounds, environment, lights }
}

fn any_time(blueprint: &Blueprint) -> Pose {
    Pose::looping(blueprint, &(0..blueprint.clips.len()).collect::<Vec<_>>(), 0.0)
}

fn needs_sun(blueprint: &Blueprint, any_time: &Pose) -> bool {
    !blueprint.lights.iter().any(|&(node, _)| any_time.ever_visible(node))
}

/// Any sun over a file without lights, supplied or the host scene's, shines from outside its painted skies.
pub(super) fn open_skies(blueprint: &mut Blueprint) {
    if blueprint.materials.iter().any(is_painted) && needs_sun(blueprint, &any_time(blueprint)) {
        let skies = skies(blueprint, &Extent::of(blueprint));
        skies.into_iter().for_each(|sky| blueprint.parts[sky].cast_shadows = false);
    }
}

/// Fits the cascades of a still camera to what it sees. Returns the radius of ambient occlusion that suits it.
pub(super) fn fit_distances(blueprint: &Blueprint, view: &mut NodeCamera, bounds: &Aabb) -> f32 {
    let pose = Pose::looping(blueprint, &non_conflicting(&blueprint.clips), 0.0);
    let surface_points = look(blueprint, &pose, view, &mut { METERING_EFFORT });
    let placed = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
    let height =
        set_distances(&mut view.camera, &surface_points, &Aabb::around([placed.w_axis.truncate()]), &usable(bounds));
    close_in(&mut view.camera, &placed, &usable(bounds));
    OCCLUSION_SHARE * height
}

/// The bounds, or a box about their centre if there is nothing to see or they are too large to compute with.
fn usable(bounds: &Aabb) -> Aabb {
    if (1e-15..1e15).contains(&bounds.radius()) && !bounds.is_empty() {
        return *bounds;
    }
    let centre = Some(bounds.centre()).filter(|centre| centre.is_finite()).unwrap_or_default();
    Aabb { min: centre - 1.0, max: centre + 1.0 }
}

/// Shows a white ball under a panorama alone as light grey on average, which leaves room for its bright side.
pub(super) fn exposure_for(map: &EnvironmentMap) -> f32 {
    Some(0.7 / map.mean_luminance()).filter(|exposure| (1e-30..1e30).contains(exposure)).unwrap_or(1.0)
}

/// What is supplied sees and lights everything, whatever its layers.
fn layers_in_use(blueprint: &Blueprint) -> RenderLayers {
    let parts = blueprint.parts.iter().map(|part| &part.layers);
    let lights = blueprint.lights.iter().map(|(_, light)| &light.layers);
    let cameras = blueprint.viewpoints.iter().map(|view| &view.camera.layers);
    parts.chain(lights).chain(cameras).flat_map(RenderLayers::iter).chain([0]).collect()
}

/// High over the camera's left shoulder, so that three sides of a box differ and its shadow falls in sight.
fn sun_for(camera: &Camera) -> Light {
    let right = camera.transform.x_axis.truncate().with_y(0.0).normalize_or(Vec3::X);
    let towards_sun = Vec3::Y - 0.72 * right + 0.66 * right.cross(Vec3::Y);
    Light { colour: Vec3::new(1.0, 0.96, 0.9), ..Light::sun(-towards_sun.normalize(), KEY) }
}

/// Stands in for the sun indoors: halfway to what the camera sees nearest the sun's side, so never inside a wall.
fn lamp_for(camera: &Camera, sun: &Light, surface_points: &[SurfacePoint]) -> Option<Light> {
    let eye = camera.transform.w_axis.truncate();
    let away = |surface_point: &&SurfacePoint| (surface_point.position - eye).normalize_or_zero().dot(sun.direction);
    let corner = surface_points.iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
    let lamp = Light { kind: LightKind::Point, position: eye.midpoint(corner.position), intensity: 1.0, ..sun.clone() };
    let intensity = KEY / highlights(std::slice::from_ref(&lamp), surface_points)?;
    intensity.is_finite().then_some(Light { intensity, ..lamp })
}

/// Spreads the cascades over what the camera sees. Returns the height of the picture at its subject.
fn set_distances(camera: &mut Camera, surface_points: &[SurfacePoint], eye: &Aabb, bounds: &Aabb) -> f32 {
    let usable = |distance: &f32| (1e-18..1e18).contains(distance);
    let farthest = Some((bounds.max - eye.min).max(eye.max - bounds.min).length()).filter(usable).unwrap_or(1.0);
    let depth = |share| {
        quantile(surface_points.iter().map(|surface_point| surface_point.depth).filter(usable).collect(), share)
    };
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

/// A still camera that is far from everything, as an isometric or telephoto one is, spends no cascade on the gap.
fn close_in(camera: &mut Camera, placed: &Mat4, bounds: &Aabb) {
    let depth = (placed.w_axis.truncate() - bounds.centre()).dot(placed.z_axis.truncate());
    // The margin is for the fade, and for poses between those that the bounds were taken from.
    let reach = 1.5 * bounds.radius();
    if (3.0 * reach..1e4 * reach).contains(&depth) {
        camera.shadow_start = Some(depth - reach);
        (camera.first_cascade, camera.shadow_distance) = (depth - 0.25 * reach, depth + reach);
    }
}
