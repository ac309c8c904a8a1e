//! Linear light, depths, the transparent background, and reading back without waiting.

use std::f32::consts::PI;

use glam::{Vec3, Vec4, vec3, vec4};
use image::Rgba32FImage;

use crate::tests::support::{Device, Stage, assert_same, glass, linear, shapes, unlit};
use crate::{AlphaMode, Camera, Emitter, Environment, Error, Light, Material, Scene, Viewport};

fn at(picture: &Rgba32FImage, x: u32, y: u32) -> Vec4 {
    picture[(x, y)].0.into()
}

fn hdr(device: &mut Device, scene: &Scene) -> Rgba32FImage {
    device.render(scene).unwrap();
    device.read_hdr().unwrap()
}

/// Covers the right half of a flat stage.
fn add_pane(stage: &mut Stage, height: f32, material: Material) {
    let pane = stage.place(shapes::sheet(), vec3(20.0, height, 0.0), Vec3::splat(40.0));
    stage.paint(pane, material);
}

#[test]
fn linear_light_is_lamberts_however_bright_and_however_many_samples_it_has() {
    let mut device = Device::new([32, 32]);
    let mut stage = Stage::flat();
    let mut matt = Material::coloured(vec3(0.8, 0.4, 0.1));
    matt.specular.strength = 0.0;
    add_pane(&mut stage, 0.0, matt);
    stage.add(Light::sun(Vec3::NEG_Y, 50.0 * PI));
    stage.edit_camera(|camera| camera.exposure = 0.5);
    for supersampling in [1, 3] {
        device.set(|settings| settings.supersampling = supersampling);
        let picture = hdr(&mut device, &stage.scene);
        assert!(at(&picture, 24, 16).abs_diff_eq(vec4(20.0, 10.0, 2.5, 1.0), 0.1), "{}", at(&picture, 24, 16));
        assert_eq!((picture.dimensions(), at(&picture, 4, 16)), ((32, 32), Vec4::W));
    }
}

#[test]
fn depth_is_the_distance_along_each_cameras_own_axis_and_infinite_where_nothing_is() {
    let mut device = Device::new([64, 32]);
    let mut stage = Stage::seen_from(Vec3::Y * 7.0, Vec3::ZERO);
    device.render(&stage.scene).unwrap();
    assert!(matches!(device.read_depth(), Err(Error::Invalid(text)) if text.contains("keep_depth")));

    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(4.0));
    stage.edit_camera(|camera| camera.viewport = Viewport { min: [0.0; 2], max: [0.5, 1.0] });
    stage.second_camera(|camera| {
        *camera = Camera::looking_at(Vec3::Y * 12.0, Vec3::ZERO);
        camera.viewport = Viewport { min: [0.5, 0.0], max: [1.0, 0.5] };
    });
    let held = stage.place(shapes::sheet(), Vec3::Y * 6.0, Vec3::splat(0.1));
    stage.edit(held, |mesh| mesh.layers = [1].into());
    stage.second_camera(|camera| {
        camera.overlay = true;
        camera.layers = [1].into();
    });
    for supersampling in [1, 2] {
        device.set(|settings| {
            settings.keep_depth = true;
            settings.supersampling = supersampling;
        });
        device.render(&stage.scene).unwrap();
        let depths = device.read_depth().unwrap();
        for (pixel, wanted) in [((9, 9), 7.0), ((16, 16), 1.0), ((48, 8), 12.0)] {
            assert!((depths[pixel][0] - wanted).abs() < 1e-4, "{:?} at {pixel:?}", depths[pixel]);
        }
        assert_eq!([depths[(0, 0)][0], depths[(48, 24)][0]], [f32::INFINITY; 2]);
    }
}

#[test]
fn a_transparent_frame_laid_over_a_colour_is_the_frame_with_that_background() {
    let mut device = Device::unsmoothed([48, 48]);
    let mut stage = Stage::seen_from(Vec3::Z * 9.0, Vec3::ZERO);
    stage.add(Light::sun(vec3(-1.0, -1.0, -1.0), 9.0));
    let lit = Material { alpha: AlphaMode::Blend, base_colour: vec4(0.9, 0.5, 0.1, 0.4), ..Material::default() };
    let materials = [Material::default(), lit, glass(Vec3::splat(0.7), 0.0, 0.0), glass(Vec3::splat(0.8), 0.4, 0.0)];
    for (material, step) in materials.into_iter().zip([-1.5, -0.5, 0.5, 1.5]) {
        let ball = stage.place(shapes::ball(8), vec3(step, 0.0, step), Vec3::splat(1.2));
        stage.paint(ball, material);
    }
    let colours = [vec4(2.0, 1.0, 0.2, 0.0), vec4(0.2, 0.2, 0.2, 0.8)];
    stage.add(Emitter { position: Vec3::Y * 1.5, size: 0.6, colours, ..Emitter::default() });
    let background = vec3(0.2, 0.9, 0.5);
    stage.scene.set_environment(Environment { background: Some(background), ..Environment::default() }).unwrap();

    for supersampling in [1, 2] {
        device.set(|settings| {
            settings.transparent = false;
            settings.supersampling = supersampling;
        });
        let wanted = hdr(&mut device, &stage.scene);
        device.set(|settings| settings.transparent = true);
        let found = hdr(&mut device, &stage.scene);
        for (x, y, _) in found.enumerate_pixels() {
            let pixel = at(&found, x, y);
            let wanted = at(&wanted, x, y).truncate();
            let over = pixel.truncate() + (1.0 - pixel.w) * background;
            assert!(over.abs_diff_eq(wanted, 0.02 * wanted.max_element().max(0.5)), "{over} for {wanted} at {x}, {y}");
        }
        assert_eq!(at(&found, 0, 47), Vec4::ZERO);
        assert!(found.pixels().filter(|pixel| (0.05..0.95).contains(&pixel[3])).count() > 200);
    }
}

#[test]
fn eight_bit_alpha_is_straight_and_tinted_glass_keeps_its_colour() {
    let mut device = Device::new([32, 32]);
    device.set(|settings| settings.transparent = true);
    let mut shown = |material| {
        let mut stage = Stage::flat();
        add_pane(&mut stage, 0.0, material);
        let picture = device.draw(&stage.scene);
        assert_eq!(picture[(4, 16)].0, [0; 4]);
        picture[(24, 16)]
    };
    assert_eq!(shown(unlit(vec4(1.0, 0.0, 1.0, 1.0))).0, [255, 0, 255, 255]);
    assert_eq!(shown(unlit(vec4(1.0, 0.0, 1.0, 0.2))).0, [255, 0, 255, 51]);

    // One surface of glass passes 96% head-on.
    let tinted = shown(glass(vec3(1.0, 0.25, 0.25), 0.0, 0.0));
    let alpha = f32::from(tinted[3]) / 255.0;
    let over_white = linear(&tinted) * alpha + (1.0 - alpha);
    assert!(over_white.abs_diff_eq(vec3(0.96, 0.24, 0.24), 0.01), "{over_white}");
    assert!(device.draw(&Scene::new()).pixels().all(|pixel| pixel.0 == [0; 4]));
}

#[test]
fn an_outline_is_smoothed_in_alpha_alone_and_covers_its_true_area() {
    let mut device = Device::new([32, 32]);
    let mut stage = Stage::flat();
    stage.place(shapes::ball(32), Vec3::ZERO, Vec3::splat(9.0));
    for (colour, supersampling) in [(Vec4::W, 1), (Vec4::ONE, 1), (Vec4::ONE, 3)] {
        stage.edit(stage.white, |paint| *paint = unlit(colour));
        device.set(|settings| {
            settings.transparent = true;
            settings.supersampling = supersampling;
        });
        let picture = device.draw(&stage.scene);
        let area: f32 = picture.pixels().map(|pixel| f32::from(pixel[3]) / 255.0).sum();
        assert!((area / (PI * 81.0) - 1.0).abs() < 0.02, "{area}");
        assert!(picture.pixels().filter(|pixel| (20..235).contains(&pixel[3])).count() > 30);
        assert!(picture.pixels().all(|pixel| pixel[3] == 0 || linear(pixel) == colour.truncate()));
    }
}

#[test]
fn a_glow_over_nothing_is_light_without_alpha_in_floats_and_takes_alpha_in_eight_bits() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = Stage::flat();
    add_pane(&mut stage, 0.0, Material { emissive: vec3(6.0, 3.0, 0.0), ..Material::coloured(Vec3::ZERO) });
    device.set(|settings| {
        settings.transparent = true;
        settings.bloom = true;
    });
    let bytes = device.draw(&stage.scene)[(14, 16)];
    let glow = at(&device.read_hdr().unwrap(), 14, 16);
    assert!(glow.x > 0.05 && glow.w == 0.0, "{glow}");
    assert!((linear(&bytes) * f32::from(bytes[3]) / 255.0).abs_diff_eq(glow.truncate(), 0.005));
}

#[test]
fn a_readback_holds_its_own_frame_through_later_frames_resizes_and_the_renderers_end() {
    let mut device = Device::new([24, 16]);
    let mut stage = Stage::floor();
    let mut fresh = Device::new([24, 16]);
    let mut frames = Vec::new();
    for step in 0..4 {
        stage.block(Vec3::X * step as f32, Vec3::ONE);
        device.render(&stage.scene).unwrap();
        frames.push((device.request_pixels().unwrap(), fresh.draw(&stage.scene)));
    }
    drop(device.request_hdr().unwrap());
    device.resize([8, 8]).unwrap();
    device.render(&stage.scene).unwrap();
    drop(device);
    for (readback, wanted) in frames {
        assert!(readback.is_ready());
        assert_same(&readback.wait().unwrap(), &wanted, "read later");
    }
}
