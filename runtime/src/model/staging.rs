//! What a file leaves open: the framing, a sun, the exposure, and the distances that suit its scale.

use glam::{Mat4, Quat, Vec2, Vec3};

use super::blueprint::{Blueprint, Node, Viewpoint};
use super::clip::peaceful;
use super::extent::Extent;
use super::instance::{placed_camera, placed_light};
use super::meter::{Spot, look};
use super::pose::Pose;
use crate::{Aabb, Camera, Environment, Light, LightKind, Projection, RenderLayers};

/// The exposed illuminance of a well-lit surface: white paper facing the light comes out just short of white.
const KEY: f32 = 3.0;
/// The share of the lit picture that may be brighter than the key.
const HIGHLIGHTS: f32 = 0.1;
/// The sky's strength under a file's own lights, which should dominate.
const FILL: f32 = 0.4;
const BACKDROP: Vec3 = Vec3::new(0.085, 0.1, 0.13);
/// Triangles and rays that metering may try, over all cameras.
const METERING_EFFORT: usize = 16_000_000;
/// Later cameras take their distances from the bounds.
const METERED_CAMERAS: usize = 64;

pub(super) struct Stage {
    pub bounds: Aabb,
    pub environment: Environment,
    pub sun: Option<Light>,
}

/// Completes the blueprint's cameras, of which there is at least one afterwards.
pub(super) fn stage(blueprint: &mut Blueprint) -> Stage {
    let mut extent = Extent::of(blueprint);
    let bounds = extent.whole;
    if !(1e-15..1e15).contains(&bounds.radius()) || bounds.is_empty() {
        // Nothing to see, or a bad transform that the scene will refuse by name.
        let centre = Some(bounds.centre()).filter(|centre| centre.is_finite()).unwrap_or_default();
        extent.whole = Aabb { min: centre - 1.0, max: centre + 1.0 };
        extent.parts = vec![extent.whole];
    }
    if blueprint.viewpoints.is_empty() {
        let (transform, mut camera, aspect) = framing(&extent);
        camera.layers = layers_in_use(blueprint);
        let node = blueprint.add_node(Node::new(None, transform));
        blueprint.viewpoints.push(Viewpoint { node, name: Some("framed".into()), camera, aspect: Some(aspect) });
        extent.eyes.push(Aabb::around([transform.w_axis.truncate()]));
    }

    let pose = Pose::new(blueprint, Mat4::IDENTITY, &peaceful(&blueprint.clips), 0.0);
    let mut effort = METERING_EFFORT;
    let seen: Vec<_> = blueprint
        .viewpoints
        .iter()
        .take(METERED_CAMERAS)
        .map(|view| look(blueprint, &pose, view, &mut effort))
        .collect();
    let lights: Vec<_> =
        blueprint.lights.iter().map(|(node, light)| placed_light(light, &pose.worlds[*node])).collect();
    let exposure = exposure(&lights, &seen, &extent.whole);

    let mut heights = Vec::new();
    for (index, (view, eye)) in blueprint.viewpoints.iter_mut().zip(&extent.eyes).enumerate() {
        let spots = seen.get(index).map_or(&[][..], Vec::as_slice);
        view.camera.exposure = exposure;
        heights.push(set_distances(&mut view.camera, spots, eye, &extent.whole));
    }
    let first = &blueprint.viewpoints[0];
    let first = placed_camera(&first.camera, &pose.worlds[first.node]);
    let sun = lights.is_empty().then(|| Light { layers: layers_in_use(blueprint), ..sun_for(&first) });
    let sky = Environment::default().scaled(if sun.is_some() { 1.0 } else { FILL } / exposure);
    let environment = Environment { background: Some(BACKDROP), occlusion_radius: 0.045 * heights[0], ..sky };
    Stage { bounds, environment, sun }
}

/// What is supplied sees and lights everything, whatever its layers.
fn layers_in_use(blueprint: &Blueprint) -> RenderLayers {
    let parts = blueprint.parts.iter().map(|part| &part.layers);
    let lights = blueprint.lights.iter().map(|(_, light)| &light.layers);
    let cameras = blueprint.viewpoints.iter().map(|view| &view.camera.layers);
    parts.chain(lights).chain(cameras).flat_map(RenderLayers::iter).chain([0]).collect()
}

/// The boxes to frame: all, unless a flat ground is so large that what stands on it would be a speck.
fn subject(extent: &Extent) -> Vec<Aabb> {
    let radius = extent.whole.radius();
    let is_ground = |part: &Aabb| part.radius() > 0.5 * radius && part.half_size().y < 0.01 * radius;
    let standing = extent.parts.iter().filter(|part| !is_ground(part)).fold(Aabb::EMPTY, |all, part| all.union(part));
    let dwarfed = !standing.is_empty() && (1e-6 * radius..radius / 20.0).contains(&standing.radius());
    // With room for its shadow.
    let room = 0.3 * standing.radius();
    if dwarfed { vec![Aabb { min: standing.min - room, max: standing.max + room }] } else { extent.parts.clone() }
}

/// A three-quarter view of the front, which in glTF is +Z: its place, its lens, and the shape of what it must show.
fn framing(extent: &Extent) -> (Mat4, Camera, f32) {
    let subject = subject(extent);
    let whole = subject.iter().fold(Aabb::EMPTY, |all, part| all.union(part));
    let (centre, radius, size) = (whole.centre(), whole.radius(), whole.half_size());
    // Something long is seen more from the side, and something flat more from above.
    let yaw = if size.z > 1.5 * size.x { 0.95 } else { 0.45 };
    let pitch = if size.y < 0.25 * size.x.min(size.z) { 0.7 } else { 0.3 };
    let mut rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch);
    let eye = centre + rotation * Vec3::Z * (3.0 * radius);
    let outline = |rotation: Quat| {
        let corners = subject.iter().flat_map(Aabb::corners).map(|corner| rotation.inverse() * (corner - eye));
        Aabb::around(corners.map(|corner| corner / -corner.z))
    };
    let forward = (rotation * outline(rotation).centre()).normalize_or(Vec3::NEG_Z);
    rotation = Quat::from_mat3(&crate::scene::facing(forward));
    let Aabb { min, max } = outline(rotation);
    let half = (max.max(-min).truncate() * 1.08).max(Vec2::splat(0.02));
    let projection = Projection::Perspective { fov_y: 2.0 * half.y.atan(), near: 0.05 * radius, far: None };
    (Mat4::from_rotation_translation(rotation, eye), Camera { projection, ..Camera::default() }, half.x / half.y)
}

/// High over the camera's left shoulder, so that three sides of a box differ and its shadow falls in sight.
fn sun_for(camera: &Camera) -> Light {
    let right = camera.transform.x_axis.truncate().with_y(0.0).normalize_or(Vec3::X);
    let towards_sun = Vec3::Y - 0.72 * right + 0.66 * right.cross(Vec3::Y);
    Light { colour: Vec3::new(1.0, 0.96, 0.9), ..Light::sun(-towards_sun.normalize(), KEY) }
}

/// Brings the suns plus the highlights of the other lights to the key. The latter is rounded to half stops, so that
/// a small edit of a file does not change the brightness of all of it.
fn exposure(lights: &[Light], seen: &[Vec<Spot>], bounds: &Aabb) -> f32 {
    let (suns, lamps): (Vec<_>, Vec<_>) = lights.iter().partition(|light| light.kind == LightKind::Directional);
    let (brightest, all) =
        suns.iter().map(|sun| sun.brightness()).fold((0.0, 0.0), |(a, b), sun| (sun.max(a), b + sun));
    // Several suns seldom all face one surface.
    let daylight = (brightest + all) / 2.0;
    let highlights = |spots: &Vec<Spot>| {
        let lux = spots.iter().map(|spot| lamps.iter().map(|lamp| spot.illuminance(lamp)).sum::<f32>());
        quantile(lux.filter(|&lux| lux > 0.0).collect(), 1.0 - HIGHLIGHTS)
    };
    let unseen = || {
        let at_centre =
            |lamp: &&Light| lamp.brightness() / lamp.position.distance(bounds.centre()).max(bounds.radius()).powi(2);
        if daylight > 0.0 { 0.0 } else { lamps.iter().map(at_centre).sum() }
    };
    let lamplight = seen.iter().find_map(highlights).unwrap_or_else(unseen);
    let lux = if lamplight > 0.25 * daylight {
        (((daylight + lamplight).log2() * 2.0).round() / 2.0).exp2()
    } else {
        daylight
    };
    Some(KEY / lux).filter(|exposure| (1e-30..1e30).contains(exposure)).unwrap_or(1.0)
}

/// Spreads the cascades over what the camera sees. Returns the height of the picture at its subject.
fn set_distances(camera: &mut Camera, spots: &[Spot], eye: &Aabb, bounds: &Aabb) -> f32 {
    let usable = |distance: &f32| (1e-18..1e18).contains(distance);
    let farthest = Some((bounds.max - eye.min).max(eye.max - bounds.min).length()).filter(usable).unwrap_or(1.0);
    let depth = |share| quantile(spots.iter().map(|spot| spot.depth).filter(usable).collect(), share);
    let (foreground, subject) = (depth(0.15).unwrap_or(farthest / 8.0), depth(0.5).unwrap_or(farthest / 2.0));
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

/// The value that this share of the others lie below.
fn quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    values.sort_unstable_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied()
}
