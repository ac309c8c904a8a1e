//! The exposure of a file's cameras, from the light on what they see.

use super::blueprint::{Blueprint, NodeCamera};
use super::clip::non_conflicting;
use super::instance::placed_light;
use super::meter::{SurfacePoint, look, quantile};
use super::pose::Pose;
use super::shade::sun_reaches;
use crate::{Aabb, Light, LightKind};

/// The exposed illuminance of a well-lit surface: white paper facing the light comes out just short of white.
pub(super) const KEY: f32 = 3.0;
/// The share of the lit picture that may be brighter than the key.
pub(super) const HIGHLIGHTS: f32 = 0.1;
/// Cameras share one exposure, so that their pictures compare, unless it is this many stops off for one.
const STOPS_OFF: f32 = 3.0;
/// Where in the animations a moving lamp or camera is metered again.
const MOMENTS: [f64; 4] = [0.2, 0.4, 0.6, 0.8];

/// One for each viewpoint; they differ by whole stops. `seen` is what the first few see in `pose`, at time 0.
pub(super) fn exposures(
    blueprint: &Blueprint,
    pose: &Pose,
    seen: &[Vec<SurfacePoint>],
    bounds: &Aabb,
    effort: &mut usize,
) -> Vec<f32> {
    let (suns, lamps) = placed_lights(blueprint, pose);
    let shared = shared_lux(daylight(&suns), &lamps, seen, bounds);
    let usable = |exposure: &f32| (1e-30..1e30).contains(exposure);
    let exposure = Some(KEY / shared).filter(usable).unwrap_or(1.0);
    let mut own = |(index, view): (usize, &NodeCamera)| {
        let surface_points = seen.get(index).filter(|_| !lamps.is_empty())?;
        let stops = (shared / typical_lux(blueprint, pose, view, surface_points, effort)?).log2().round();
        (stops.abs() >= STOPS_OFF).then(|| exposure * stops.clamp(-30.0, 30.0).exp2()).filter(usable)
    };
    blueprint.viewpoints.iter().enumerate().map(|view| own(view).unwrap_or(exposure)).collect()
}

/// The suns, and the others.
pub(super) fn placed_lights(blueprint: &Blueprint, pose: &Pose) -> (Vec<Light>, Vec<Light>) {
    let lights = blueprint.lights.iter().filter(|(node, _)| pose.ever_visible(*node));
    let lights = lights.map(|(node, light)| placed_light(light, &pose.worlds[*node]));
    lights.partition(|light| light.kind == LightKind::Directional)
}

/// Several suns seldom all face one surface.
pub(super) fn daylight(suns: &[Light]) -> f32 {
    let each = suns.iter().map(Light::brightness);
    (each.clone().fold(0.0, f32::max) + each.sum::<f32>()) / 2.0
}

/// The lux of the brightest part of what lamps light, shadows aside. `None` if they light none of the spots.
pub(super) fn highlights(lamps: &[Light], surface_points: &[SurfacePoint]) -> Option<f32> {
    let lux = surface_points
        .iter()
        .map(|surface_point| lamps.iter().map(|lamp| surface_point.illuminance(lamp)).sum::<f32>());
    quantile(lux.filter(|&lux| lux > 0.0).collect(), 1.0 - HIGHLIGHTS)
}

/// The daylight plus the highlights of the lamps. The sum is rounded to half stops, so that a small edit of a file
/// does not change the brightness of all of it.
fn shared_lux(daylight: f32, lamps: &[Light], seen: &[Vec<SurfacePoint>], bounds: &Aabb) -> f32 {
    let at_centre =
        |lamp: &Light| lamp.brightness() / lamp.position.distance(bounds.centre()).max(bounds.radius()).powi(2);
    let unseen = || if daylight > 0.0 { 0.0 } else { lamps.iter().map(at_centre).sum() };
    let lamplight = seen.iter().find_map(|surface_points| highlights(lamps, surface_points)).unwrap_or_else(unseen);
    if lamplight > 0.25 * daylight { (((daylight + lamplight).log2() * 2.0).round() / 2.0).exp2() } else { daylight }
}

/// The light on what one camera sees: the median over the animations, if they move it or a lamp.
fn typical_lux(
    blueprint: &Blueprint,
    pose: &Pose,
    view: &NodeCamera,
    surface_points: &[SurfacePoint],
    effort: &mut usize,
) -> Option<f32> {
    let mut readings = Vec::from_iter(lux_on(blueprint, pose, surface_points, effort));
    let lamps = blueprint.lights.iter().filter(|(_, light)| light.kind != LightKind::Directional);
    if lamps.map(|&(node, _)| node).chain([view.node]).any(|node| pose.moves[node]) {
        let playing = non_conflicting(&blueprint.clips);
        let duration = playing.iter().map(|&clip| blueprint.clips[clip].duration).fold(0.0, f32::max);
        for moment in MOMENTS {
            *effort = effort.saturating_sub(16 * blueprint.nodes.len());
            if *effort == 0 {
                break;
            }
            let pose = Pose::looping(blueprint, &playing, moment * f64::from(duration));
            let surface_points = look(blueprint, &pose, view, effort);
            // A look that was cut short saw through walls.
            readings.extend(lux_on(blueprint, &pose, &surface_points, effort).filter(|_| *effort > 0));
        }
    }
    quantile(readings, 0.5)
}

/// `None` unless lamps light some of the spots.
fn lux_on(blueprint: &Blueprint, pose: &Pose, surface_points: &[SurfacePoint], effort: &mut usize) -> Option<f32> {
    let (mut suns, lamps) = placed_lights(blueprint, pose);
    let lamplight = highlights(&lamps, surface_points)?;
    // Only the sun that gets the cascades can be shut out, and a weak one is not worth the rays.
    let casting = (0..suns.len()).filter(|&sun| suns[sun].cast_shadows && suns[sun].brightness() > lamplight);
    let brightest = casting.max_by(|&a, &b| suns[a].brightness().total_cmp(&suns[b].brightness()));
    if let Some(sun) = brightest.filter(|&sun| !sun_reaches(blueprint, pose, &suns[sun], surface_points, effort)) {
        suns.remove(sun);
    }
    Some(daylight(&suns) + lamplight)
}
