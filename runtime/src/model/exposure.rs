//! Meters the exposure of a file's cameras, from the light on what they see.

use super::clip::non_conflicting;
use super::instance::placed_light;
use super::meter::{SurfacePoint, cast_view_rays, quantile};
use super::pose::Pose;
use super::prefab::{NodeCamera, Prefab};
use super::sunlight::sun_reaches;
use crate::{Aabb, Light, LightKind};

/// The target for exposed illuminance. Under it, white paper that faces the light comes out just short of white.
pub(super) const TARGET_LUX: f32 = 3.0;
/// The fraction of the lit picture that may be brighter than the target.
pub(super) const HIGHLIGHT_FRACTION: f32 = 0.1;
/// Cameras share one exposure, so that their pictures are comparable, unless it is this many stops wrong for one.
const OWN_EXPOSURE_STOPS: f32 = 3.0;
/// The fractions of the animations' length at which a moving lamp or camera is metered again.
const SAMPLE_FRACTIONS: [f64; 4] = [0.2, 0.4, 0.6, 0.8];

/// Returns one exposure for each camera. They differ by whole stops. `seen` is what the first few see in `pose`.
pub(super) fn exposures(
    prefab: &Prefab,
    pose: &Pose,
    seen: &[Vec<SurfacePoint>],
    bounds: &Aabb,
    budget: &mut usize,
) -> Vec<f32> {
    let SceneLights { suns, lamps } = placed_lights(prefab, pose);
    let shared = shared_lux(daylight(&suns), &lamps, seen, bounds);
    let usable = |exposure: &f32| (1e-30..1e30).contains(exposure);
    let exposure = Some(TARGET_LUX / shared).filter(usable).unwrap_or(1.0);
    let mut own = |(index, view): (usize, &NodeCamera)| {
        let points = seen.get(index).filter(|_| !lamps.is_empty())?;
        let stops = (shared / typical_lux(prefab, pose, view, points, budget)?).log2().round();
        (stops.abs() >= OWN_EXPOSURE_STOPS).then(|| exposure * stops.clamp(-30.0, 30.0).exp2()).filter(usable)
    };
    prefab.cameras.iter().enumerate().map(|view| own(view).unwrap_or(exposure)).collect()
}

/// The lights that are ever visible, in world space.
pub(super) struct SceneLights {
    /// The directional lights.
    pub suns: Vec<Light>,
    /// The point and spot lights.
    pub lamps: Vec<Light>,
}

pub(super) fn placed_lights(prefab: &Prefab, pose: &Pose) -> SceneLights {
    let lights = prefab.lights.iter().filter(|(node, _)| pose.ever_visible(*node));
    let lights = lights.map(|(node, light)| placed_light(light, &pose.worlds[*node]));
    let (suns, lamps) = lights.partition(|light| light.kind == LightKind::Directional);
    SceneLights { suns, lamps }
}

/// Estimates the lux from several suns as halfway between the brightest and the sum, since they seldom all face one
/// surface.
pub(super) fn daylight(suns: &[Light]) -> f32 {
    let each = suns.iter().map(Light::brightness);
    (each.clone().fold(0.0, f32::max) + each.sum::<f32>()) / 2.0
}

/// Returns the lux on the brightest of the points that lamps light, ignoring shadows. `None` if they light none.
pub(super) fn highlights(lamps: &[Light], points: &[SurfacePoint]) -> Option<f32> {
    let lux = points.iter().map(|point| lamps.iter().map(|lamp| point.illuminance(lamp)).sum::<f32>());
    quantile(lux.filter(|&lux| lux > 0.0).collect(), 1.0 - HIGHLIGHT_FRACTION)
}

/// Returns the daylight plus the highlights of the lamps. The sum is rounded to half stops, so that a small edit to a
/// file does not change the brightness of the whole picture.
fn shared_lux(daylight: f32, lamps: &[Light], seen: &[Vec<SurfacePoint>], bounds: &Aabb) -> f32 {
    let at_centre =
        |lamp: &Light| lamp.brightness() / lamp.position.distance(bounds.centre()).max(bounds.radius()).powi(2);
    let unseen = || if daylight > 0.0 { 0.0 } else { lamps.iter().map(at_centre).sum() };
    let lamplight = seen.iter().find_map(|points| highlights(lamps, points)).unwrap_or_else(unseen);
    if lamplight > 0.25 * daylight { (((daylight + lamplight).log2() * 2.0).round() / 2.0).exp2() } else { daylight }
}

/// Meters what one camera sees. If the animations move it or a lamp, this is the median over several times.
fn typical_lux(
    prefab: &Prefab,
    pose: &Pose,
    view: &NodeCamera,
    points: &[SurfacePoint],
    budget: &mut usize,
) -> Option<f32> {
    let mut readings = Vec::from_iter(lux_on(prefab, pose, points, budget));
    let lamps = prefab.lights.iter().filter(|(_, light)| light.kind != LightKind::Directional);
    if lamps.map(|&(node, _)| node).chain([view.node]).any(|node| pose.moves[node]) {
        let playing = non_conflicting(&prefab.clips);
        let duration = playing.iter().map(|&clip| prefab.clips[clip].duration).fold(0.0, f32::max);
        for fraction in SAMPLE_FRACTIONS {
            *budget = budget.saturating_sub(16 * prefab.nodes.len());
            if *budget == 0 {
                break;
            }
            let pose = Pose::looping(prefab, &playing, fraction * f64::from(duration));
            let points = cast_view_rays(prefab, &pose, view, budget);
            // A cast that ran out of budget missed some triangles, so its reading is dropped.
            readings.extend(lux_on(prefab, &pose, &points, budget).filter(|_| *budget > 0));
        }
    }
    quantile(readings, 0.5)
}

/// Meters some surface points. Returns `None` unless lamps light some of them.
fn lux_on(prefab: &Prefab, pose: &Pose, points: &[SurfacePoint], budget: &mut usize) -> Option<f32> {
    let SceneLights { mut suns, lamps } = placed_lights(prefab, pose);
    let lamplight = highlights(&lamps, points)?;
    // Only the sun that gets the cascades casts shadows, and a weak one is not worth the rays.
    let casting = (0..suns.len()).filter(|&sun| suns[sun].cast_shadows && suns[sun].brightness() > lamplight);
    let brightest = casting.max_by(|&a, &b| suns[a].brightness().total_cmp(&suns[b].brightness()));
    if let Some(sun) = brightest.filter(|&sun| !sun_reaches(prefab, pose, &suns[sun], points, budget)) {
        suns.remove(sun);
    }
    Some(daylight(&suns) + lamplight)
}
