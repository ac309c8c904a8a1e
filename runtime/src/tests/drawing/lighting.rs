//! Clustered light against a sum over all lights, by the formulas of glTF.

use std::f64::consts::PI;

use glam::{DVec3, Vec3, vec3};

use crate::contract::as_usize::MAX_LIGHTS;
use crate::tests::support::{Device, Dice, Hit, Stage, Tracer, keep, linear, shapes};
use crate::{AlphaMode, Environment, Light, LightKind, Material, Projection, ToneMap};

const SIZE: [u32; 2] = [61, 37];

/// The direction from a point to a light, and the attenuation of the light there.
fn incident(light: &Light, point: DVec3) -> (DVec3, f64) {
    let back = -light.direction.as_dvec3().normalize();
    let (direction, distance) = (light.position.as_dvec3() - point).normalize_and_length();
    let window = light.range.map_or(1.0, |range| (1.0 - (distance / f64::from(range)).powi(4)).max(0.0));
    let cone = match light.kind {
        LightKind::Directional => return (back, 1.0),
        LightKind::Point => 1.0,
        LightKind::Spot { inner, outer } => {
            let [inner, outer] = [inner, outer].map(|angle| f64::from(angle).cos());
            ((direction.dot(back) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
        }
    };
    (direction, window * cone / distance.powi(2))
}

/// The BRDF times the cosine of the angle of incidence.
fn reflected(material: &Material, hit: &Hit, to_light: DVec3) -> DVec3 {
    let base = material.base_colour.truncate().as_dvec3();
    let metallic = f64::from(material.metallic);
    let halfway = (to_light + hit.towards_origin).normalize();
    let alpha2 = f64::from(material.roughness).powi(4);
    let [light, eye, half] = [to_light, hit.towards_origin, halfway].map(|way| hit.normal.dot(way).max(0.0));
    let distribution = alpha2 / (PI * (half * half * (alpha2 - 1.0) + 1.0).powi(2));
    let masking = |one: f64, other: f64| one * (alpha2 + (1.0 - alpha2) * other * other).sqrt();
    let specular = distribution * 0.5 / (masking(light, eye) + masking(eye, light));
    // The specification evaluates a dielectric and a metal, and mixes them. The renderer folds them into one.
    let fresnel = |head_on: DVec3| head_on.lerp(DVec3::ONE, (1.0 - halfway.dot(to_light)).powi(5));
    let dielectric = (base / PI).lerp(DVec3::splat(specular), fresnel(DVec3::splat(0.04)).x);
    dielectric.lerp(fresnel(base) * specular, metallic) * light
}

/// Compares a frame with the sum over all lights. Returns how many of the compared pixels were neither dark nor clipped.
fn assert_sums(device: &mut Device, stage: &Stage) -> usize {
    let picture = device.draw(&stage.scene);
    let tracer = Tracer::new(&stage.scene, device.size());
    let lights: Vec<_> = stage.scene.iter::<Light>().map(|(_, light)| light).collect();
    let mut mid_tones = 0;
    for (x, y, pixel) in picture.enumerate_pixels().filter(|(x, y, _)| (x + y) % 2 == 0) {
        let Some(hit) = tracer.surface(x, y) else { continue };
        let material = stage.scene.get(stage.scene.get(hit.mesh).unwrap().material).unwrap();
        let point = hit.position.as_vec3();
        let near = lights.iter().filter(|light| light.range.is_none_or(|range| light.position.distance(point) < range));
        let one = |light: &&Light| {
            let (to_light, share) = incident(light, hit.position);
            (light.colour * light.intensity).as_dvec3() * share * reflected(material, &hit, to_light)
        };
        let wanted = near.map(one).sum::<DVec3>().as_vec3().min(Vec3::ONE);
        // The formulas omit multiple scattering, which is up to a tenth of the light of a glossy metal.
        let most = wanted * (1.04 + 0.1 * material.metallic.ceil()) + 2e-3;
        let close = linear(pixel).cmpge(wanted * 0.96 - 2e-3).all() && linear(pixel).cmple(most).all();
        assert!(close, "({x}, {y}) is {} and not {wanted}: {:?}", linear(pixel), keep("found", &picture));
        mid_tones += usize::from((0.03..0.9).contains(&wanted.max_element()));
    }
    mid_tones
}

fn dark_stage() -> Stage {
    let mut stage = Stage::seen_from(vec3(1.0, 3.0, 9.0), Vec3::ZERO);
    stage.scene.set_environment(Environment::uniform(Vec3::ZERO)).unwrap();
    stage.edit_camera(|camera| camera.tone_map = ToneMap::None);
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(30.0));
    stage
}

#[test]
fn a_thousand_clustered_lights_equal_their_sum() {
    let mut device = Device::unsmoothed(SIZE);
    let mut stage = dark_stage();
    let mut dice = Dice(2);
    let wall = stage.block(vec3(-2.0, 1.5, -2.0), vec3(5.0, 3.0, 1.0));
    stage.paint(wall, Material { alpha: AlphaMode::Blend, ..Material::default() });
    for _ in 0..MAX_LIGHTS {
        let position = dice.within(vec3(10.0, 0.8, 10.0)) + Vec3::Y * 1.1;
        let range = dice.between(0.8, 2.5);
        let spot = Light::spot(position, dice.within(Vec3::ONE) - Vec3::Y, dice.between(0.4, 1.5), 0.6);
        let light = dice.pick(&[spot, Light::point(position, 0.3)]);
        stage.add(Light { range: Some(range), colour: dice.within(Vec3::ONE).abs(), cast_shadows: false, ..light });
    }
    for projection in [
        Projection::Perspective { fov_y: 0.8, near: 0.05, far: None },
        Projection::Perspective { fov_y: 2.0, near: 0.5, far: Some(40.0) },
        Projection::Orthographic { half_height: 2.5, near: 0.0, far: 30.0 },
    ] {
        stage.edit_camera(|camera| camera.projection = projection);
        assert!(assert_sums(&mut device, &stage) > 150, "{projection:?}");
    }
}

#[test]
fn metals_and_dielectrics_reflect_each_kind_of_light_by_the_formulas() {
    let mut device = Device::unsmoothed(SIZE);
    let mut stage = dark_stage();
    for light in crate::tests::support::each_light(vec3(-2.0, 3.0, -4.0)) {
        stage.add(Light { range: None, cast_shadows: false, intensity: light.intensity / 4.0, ..light });
    }
    // The white furnace tests in `reflectance` cover rough metals.
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.4), (1.0, 0.3), (0.5, 0.3)] {
        stage.edit(stage.white, |it| *it = Material { metallic, roughness, ..Material::coloured(vec3(0.9, 0.6, 0.2)) });
        assert!(assert_sums(&mut device, &stage) > 150);
    }
}

#[test]
fn a_thousand_lights_without_a_range_that_all_reach_one_pixel_equal_their_sum() {
    let mut device = Device::unsmoothed([8, 6]);
    let mut stage = dark_stage();
    let mut dice = Dice(3);
    stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 0.2, near: 0.05, far: None });
    let faint =
        |_| Light { cast_shadows: false, ..Light::point(dice.within(vec3(9.0, 1.0, 9.0)) + Vec3::Y * 4.0, 0.05) };
    stage.add_each((0..MAX_LIGHTS).map(faint));
    assert_eq!(assert_sums(&mut device, &stage), 24);
}
