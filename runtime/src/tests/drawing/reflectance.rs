//! How much light each kind of surface reflects, checked by conservation of energy and by values from optics.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use crate::tests::support::{Device, Stage, all_around, keep, linear, shapes, texture};
use crate::{AlphaMode, Clearcoat, Environment, Light, Material, Sheen, Specular, ToneMap, Transmission};

fn surface(metallic: f32, roughness: f32) -> Material {
    Material { metallic, roughness, ..Material::default() }
}

fn black(material: Material) -> Material {
    Material { base_colour: glam::Vec4::W, ..material }
}

fn coat(strength: f32) -> Clearcoat {
    Clearcoat { strength, ..Clearcoat::default() }
}

/// The light from the middle of a sheet that is seen from straight above.
fn head_on(device: &mut Device, material: Material, light: impl FnOnce(&mut Stage)) -> Vec3 {
    let mut stage = Stage::flat();
    stage.edit_camera(|camera| camera.tone_map = ToneMap::None);
    let sheet = stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(32.0));
    stage.paint(sheet, material);
    light(&mut stage);
    linear(&device.draw(&stage.scene)[(2, 2)])
}

fn uniform_environment(luminance: f32) -> impl Fn(&mut Stage) {
    move |stage| stage.scene.set_environment(Environment::uniform(Vec3::splat(luminance))).unwrap()
}

#[test]
fn in_a_white_furnace_whatever_absorbs_nothing_vanishes() {
    let mut device = Device::unsmoothed([24, 24]);
    let mut stage = Stage::seen_from(Vec3::Z * 3.0, Vec3::ZERO);
    uniform_environment(0.25)(&mut stage);
    stage.edit_camera(|camera| camera.exposure = 2.0);
    stage.place(shapes::ball(8), Vec3::ZERO, Vec3::ONE);
    let glass = |thickness| Transmission { strength: 1.0, thickness, ..Transmission::default() };
    let surfaces = [0.0, 0.5, 1.0].into_iter().flat_map(|metallic| [0.0, 0.5, 1.0].map(|it| surface(metallic, it)));
    for material in surfaces.chain([
        Material { ior: 2.4, ..surface(0.0, 0.6) },
        Material { clearcoat: coat(1.0), ..surface(0.5, 0.7) },
        Material { sheen: Sheen { colour: Vec3::ONE, roughness: 0.5, ..Sheen::default() }, ..surface(0.0, 1.0) },
        Material { transmission: glass(0.0), double_sided: true, ..surface(0.0, 0.0) },
        Material { transmission: glass(1.0), ..surface(0.0, 0.5) },
    ]) {
        stage.scene.set(stage.white, material.clone()).unwrap();
        let picture = device.draw(&stage.scene);
        let vanished = picture.pixels().all(|pixel| linear(pixel).abs_diff_eq(Vec3::splat(0.5), 0.008));
        assert!(vanished, "{material:?}: {:?}", keep("found", &picture));
    }
}

#[test]
fn a_white_furnace_made_of_lights_loses_none_of_its_light_to_a_rough_metal() {
    let mut device = Device::unsmoothed([12, 12]);
    let mut stage = Stage::seen_from(Vec3::Z * 3.0, Vec3::ZERO);
    uniform_environment(0.0)(&mut stage);
    stage.place(shapes::ball(8), Vec3::ZERO, Vec3::ONE);
    stage.add_each(all_around(800, |_| Vec3::splat(0.5)));
    for material in [surface(1.0, 0.6), surface(1.0, 1.0), surface(0.5, 0.8), surface(0.0, 1.0)] {
        stage.scene.set(stage.white, material.clone()).unwrap();
        let picture = device.draw(&stage.scene);
        let found = [(6, 6), (3, 6), (6, 9)].map(|at| linear(&picture[at]).x);
        assert!(found.iter().all(|found| (found - 0.5).abs() < 0.025), "{found:?} for {material:?}");
    }
}

#[test]
fn away_from_its_highlight_a_half_metal_has_half_the_light_of_the_dielectric() {
    let mut device = Device::unsmoothed([4, 4]);
    let sun = |stage: &mut Stage| _ = stage.add(Light::sun(vec3(1.0, -1.0, 0.0), PI * 2.0_f32.sqrt() / 2.0));
    let [dielectric, half, metal] = [0.0, 0.5, 1.0].map(|metallic| head_on(&mut device, surface(metallic, 0.1), sun).x);
    // Lambert's law gives 0.5 here, of which glass-like Fresnel reflection takes 4%.
    assert!(
        (dielectric - 0.48).abs() < 0.005 && metal < 0.002 && (half - 0.24).abs() < 0.005,
        "{dielectric} {half} {metal}"
    );
}

#[test]
fn head_on_a_black_surface_mirrors_what_its_index_of_refraction_and_its_layers_say() {
    let mut device = Device::unsmoothed([4, 4]);
    let texels = |texel| Some(texture([texel; 4]));
    let specular = |specular| Material { specular, ..surface(0.0, 0.0) };
    let coated = |clearcoat| Material { ior: 1.0, clearcoat, ..surface(0.0, 1.0) };
    // Water mirrors 2%, glass 4% and diamond 17%. In sRGB, 188 is one half.
    for (material, wanted) in [
        (Material { ior: 1.333, ..surface(0.0, 0.0) }, Vec3::splat(0.0204)),
        (surface(0.0, 0.0), Vec3::splat(0.04)),
        (Material { ior: 2.42, ..surface(0.0, 0.0) }, Vec3::splat(0.172)),
        (
            specular(Specular { strength: 0.5, colour: vec3(2.0, 1.0, 0.0), ..Specular::default() }),
            vec3(0.04, 0.02, 0.0),
        ),
        (specular(Specular { strength_texture: texels([0, 0, 0, 64]), ..Specular::default() }), Vec3::splat(0.01)),
        (specular(Specular { colour_texture: texels([255, 188, 0, 0]), ..Specular::default() }), vec3(0.04, 0.02, 0.0)),
        (coated(coat(1.0)), Vec3::splat(0.04)),
        (coated(Clearcoat { strength_texture: texels([128, 0, 0, 0]), ..coat(1.0) }), Vec3::splat(0.02)),
    ] {
        for alpha in [AlphaMode::Opaque, AlphaMode::Blend] {
            let found =
                head_on(&mut device, Material { alpha, ..black(material.clone()) }, uniform_environment(4.0)) / 4.0;
            assert!(found.abs_diff_eq(wanted, 0.0015), "{found}, not {wanted}, for {material:?}, {alpha:?}");
        }
    }
}

#[test]
fn a_clearcoat_has_a_highlight_of_its_own_that_follows_its_own_normal_and_roughness() {
    let mut device = Device::unsmoothed([4, 4]);
    // This texel tilts a normal by 37° towards +X, so that it mirrors a sun 74° from the zenith.
    let tilted = Some(texture([[204, 128, 230, 255]; 4]));
    let suns = [Vec3::NEG_Y, vec3(-0.96, -0.28, 0.0)];
    let mut highlights = |material: Material| {
        suns.map(|sun| {
            head_on(&mut device, black(material.clone()), |stage| _ = stage.add(Light::sun(sun, 0.2))).x > 0.2
        })
    };
    let glossy = Clearcoat { roughness: 0.15, ..coat(1.0) };
    let coated = |clearcoat| Material { clearcoat, ..surface(0.0, 1.0) };
    assert_eq!(highlights(surface(0.0, 1.0)), [false, false]);
    assert_eq!(highlights(Material { normal_texture: tilted.clone(), ..coated(glossy.clone()) }), [true, false]);
    assert_eq!(highlights(coated(Clearcoat { normal_texture: tilted, ..glossy })), [false, true]);
    assert_eq!(highlights(coated(Clearcoat { roughness: 1.0, ..coat(1.0) })), [false, false]);
    let roughness_texture = Some(texture([[255, 38, 255, 255]; 4]));
    assert_eq!(highlights(coated(Clearcoat { roughness: 1.0, roughness_texture, ..coat(1.0) })), [true, false]);
}

#[test]
fn a_sheen_glows_in_its_own_colour_at_the_rim() {
    let mut device = Device::unsmoothed([25, 25]);
    let mut stage = Stage::seen_from(Vec3::Z * 2.7, Vec3::ZERO);
    uniform_environment(0.0)(&mut stage);
    stage.place(shapes::ball(12), Vec3::ZERO, Vec3::ONE);
    stage.add(Light::sun(Vec3::NEG_Z, 6.0));
    let colour_texture = Some(texture([[0, 255, 255, 255]; 4]));
    let sheen = Sheen { colour: vec3(1.0, 1.0, 0.0), roughness: 0.5, colour_texture, ..Sheen::default() };
    stage.scene.set(stage.white, Material { sheen, ior: 1.0, ..black(surface(0.0, 1.0)) }).unwrap();
    let picture = device.draw(&stage.scene);
    let [middle, rim] = [(12, 12), (22, 12)].map(|at| linear(&picture[at]));
    assert!(middle.length() < 0.01 && rim.y > 0.1 && rim.x.max(rim.z) < 0.01, "{middle} and {rim}");
}
