//! Transmission and volumes, against the laws of Fresnel, Snell and Beer.

use glam::{Mat4, Vec3, vec3};

use crate::tests::support::{Device, Stage, assert_same, each_light, glass, linear, masked, shapes, texture};
use crate::{AlphaMode, DebugView, Handle, Material, Mesh, Transmission, Viewport};

/// The share of light that one surface of glass transmits at normal incidence.
const TRANSMITTED: f32 = 0.96;

fn add_pane(stage: &mut Stage, height: f32, material: Material) -> Handle<Mesh> {
    let pane = stage.place(shapes::sheet(), Vec3::Y * height, Vec3::splat(32.0));
    stage.paint(pane, material);
    pane
}

/// An unlit floor that is white on the +X side and black on the other.
fn half_white_floor() -> Stage {
    let mut stage = Stage::flat();
    stage.edit(stage.white, |white| white.unlit = true);
    stage.place(shapes::sheet(), vec3(20.0, -9.0, 0.0), Vec3::splat(40.0));
    stage
}

#[test]
fn each_of_several_panes_tints_what_is_behind_it_whether_smooth_or_rough() {
    let mut device = Device::unsmoothed([32, 32]);
    for roughnesses in [[0.0; 3], [0.2; 3], [0.0, 0.2, 0.0]] {
        let mut stage = half_white_floor();
        let tints = [vec3(0.5, 1.0, 1.0), vec3(1.0, 0.25, 1.0), vec3(1.0, 1.0, 0.75)];
        for (layer, (tint, roughness)) in tints.into_iter().zip(roughnesses).enumerate() {
            add_pane(&mut stage, 3.0 - layer as f32, glass(tint, roughness, 0.0));
        }
        let found = linear(&device.draw(&stage.scene)[(26, 16)]);
        assert!(found.abs_diff_eq(vec3(0.5, 0.25, 0.75) * TRANSMITTED.powi(3), 0.01), "{found} for {roughnesses:?}");
    }
}

#[test]
fn metal_a_transmission_texture_a_cut_out_and_coverage_each_decide_what_passes() {
    let mut device = Device::unsmoothed([32, 32]);
    let grey = || glass(Vec3::splat(0.5), 0.0, 0.0);
    let strength_texture = Some(texture([[51, 255, 255, 255]; 4]));
    for (material, wanted) in [
        (Material { metallic: 0.75, ..grey() }, 0.125 * TRANSMITTED),
        (
            Material { transmission: Transmission { strength_texture, ..grey().transmission }, ..grey() },
            0.1 * TRANSMITTED,
        ),
        (
            Material { alpha: AlphaMode::Mask(0.5), base_colour_texture: masked([0; 4]).base_colour_texture, ..grey() },
            1.0,
        ),
        (Material { alpha: AlphaMode::Blend, base_colour: glam::Vec4::splat(0.5), ..grey() }, 0.5 + 0.25 * TRANSMITTED),
    ] {
        let mut stage = half_white_floor();
        add_pane(&mut stage, 0.0, material);
        let found = linear(&device.draw(&stage.scene)[(26, 16)]).x;
        assert!((found - wanted).abs() < 0.01, "{found}, not {wanted}");
    }
}

#[test]
fn a_volume_absorbs_by_its_thickness_in_the_world() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = half_white_floor();
    // The pane is scaled by 32, and the texture halves the thickness: 4 units, or two attenuation distances.
    let transmission = Transmission {
        strength: 1.0,
        thickness: 0.25,
        thickness_texture: Some(texture([[0, 128, 0, 0]; 4])),
        attenuation_colour: vec3(0.5, 0.8, 0.0),
        attenuation_distance: Some(2.0),
        strength_texture: None,
        ..Transmission::default()
    };
    add_pane(&mut stage, 0.0, Material { transmission, roughness: 0.0, ..Material::default() });
    let found = linear(&device.draw(&stage.scene)[(26, 16)]);
    assert!(found.abs_diff_eq(vec3(0.25, 0.64, 0.0) * TRANSMITTED, 0.01), "{found}");
}

#[test]
fn a_tilted_slab_shifts_what_is_behind_it_by_snell_s_law_and_a_thin_pane_does_not() {
    let mut device = Device::unsmoothed([64, 64]);
    let tilt = 0.6_f32;
    for (thickness, ior) in [(0.0, 1.5), (12.0, 1.5), (12.0, 2.4)] {
        let mut stage = half_white_floor();
        let slab = add_pane(&mut stage, 0.0, Material { ior, ..glass(Vec3::ONE, 0.0, thickness / 24.0) });
        stage.edit(slab, |slab| slab.transform = Mat4::from_rotation_z(tilt) * Mat4::from_scale(Vec3::splat(24.0)));
        let picture = device.draw(&stage.scene);
        let edge = (0..64).position(|x| picture[(x, 32)][0] > 150).unwrap() as f32 / 2.0 - 16.0;
        let wanted = -thickness * (tilt - (tilt.sin() / ior).asin()).sin();
        assert!((edge - wanted).abs() < 0.6, "the edge is at {edge}, not {wanted}");
    }
}

#[test]
fn rougher_glass_blurs_more_and_reads_nothing_of_another_viewport() {
    let mut device = Device::unsmoothed([64, 64]);
    let mut stage = half_white_floor();
    let pane = add_pane(&mut stage, 0.0, Material::default());
    let widths = [0.0, 0.5, 0.9].map(|roughness| {
        stage.paint(pane, glass(Vec3::ONE, roughness, 0.0));
        let picture = device.draw(&stage.scene);
        (0..64).filter(|&x| (0.1..0.85).contains(&linear(&picture[(x, 32)]).x)).count()
    });
    assert!(widths[0] == 0 && widths[1] >= 3 && widths[2] > 2 * widths[1], "{widths:?}");

    stage.edit_camera(|camera| camera.viewport = Viewport { min: [0.0; 2], max: [1.0, 0.5] });
    let upper = |picture: image::RgbaImage| image::imageops::crop_imm(&picture, 0, 0, 64, 32).to_image();
    let alone = upper(device.draw(&stage.scene));
    stage.second_camera(|camera| {
        camera.order = -1;
        camera.viewport = Viewport { min: [0.0, 0.5], max: [1.0; 2] };
    });
    assert_same(&upper(device.draw(&stage.scene)), &alone, "beside another viewport");
}

#[test]
fn glass_casts_a_shadow_only_where_it_stops_half_the_light_and_every_edit_of_that_shows_at_once() {
    let mut device = Device::unsmoothed([32, 32]);
    device.set(|settings| settings.debug_view = Some(DebugView::ShadowVisibility));
    let clear = || glass(Vec3::ONE, 0.0, 0.0);
    let with = |transmission| Material { transmission, ..clear() };
    let halves = |left: [u8; 4], right: [u8; 4]| Some(texture([left, right, left, right]));
    for light in each_light(Vec3::Y * 9.0) {
        let mut stage = Stage::flat();
        stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(32.0));
        stage.add(light);
        let pane = stage.place(shapes::sheet(), Vec3::Y * 2.0, Vec3::splat(14.0));
        let paint = stage.paint(pane, clear());
        for (material, lit) in [
            (clear(), [true, true]),
            (with(Transmission { strength: 0.4, ..clear().transmission }), [false, false]),
            (glass(vec3(0.1, 0.9, 0.1), 0.5, 1.0), [true, true]),
            (glass(Vec3::splat(0.2), 0.5, 1.0), [false, false]),
            (with(Transmission { strength_texture: halves([255; 4], [0; 4]), ..clear().transmission }), [true, false]),
            (
                Material { metallic: 1.0, metallic_roughness_texture: halves([255; 4], [0; 4]), ..clear() },
                [false, true],
            ),
            (Material { metallic: 0.2, metallic_roughness_texture: halves([255; 4], [0; 4]), ..clear() }, [true, true]),
        ] {
            stage.scene.set(paint, material.clone()).unwrap();
            let picture = device.draw(&stage.scene);
            assert_eq!([12, 20].map(|x| picture[(x, 16)][0]), lit.map(|lit| if lit { 255 } else { 0 }), "{material:?}");
        }
    }
}
