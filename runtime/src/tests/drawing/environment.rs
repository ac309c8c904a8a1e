//! Light from a panorama and from the procedural sky.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec3, vec3};

use crate::tests::support::{Device, Stage, all_around, assert_same, differing, keep, linear, shapes};
use crate::{Camera, Environment, EnvironmentMap, Material, ToneMap};

/// Samples `light` in the layout that [`EnvironmentMap`] documents.
fn panorama([width, height]: [u32; 2], light: impl Fn(Vec3) -> Vec3) -> EnvironmentMap {
    let direction = |at: u32| {
        let around = ((at % width) as f32 + 0.5) / width as f32 * TAU - PI;
        let up = FRAC_PI_2 - ((at / width) as f32 + 0.5) / height as f32 * PI;
        Quat::from_rotation_y(-around) * Quat::from_rotation_z(up) * Vec3::X
    };
    EnvironmentMap::new([width, height], (0..width * height).map(direction).map(light).collect()).unwrap()
}

/// A colour that differs for each direction.
fn direction_colour(direction: Vec3) -> Vec3 {
    0.35 + 0.3 * direction
}

fn ball_stage(eye: Vec3) -> Stage {
    let mut stage = Stage::seen_from(eye, Vec3::ZERO);
    stage.edit_camera(|camera| camera.tone_map = ToneMap::None);
    stage.place(shapes::ball(16), Vec3::ZERO, Vec3::ONE);
    stage
}

#[test]
fn a_mirror_shows_what_is_behind_the_eye_and_the_background_what_is_before_it_at_any_rotation() {
    let mut device = Device::unsmoothed([33, 33]);
    let mut stage = ball_stage(Vec3::Z);
    stage.edit(stage.white, |white| {
        white.metallic = 1.0;
        white.roughness = 0.0;
    });
    // The size is odd, since such mipmaps are the hardest to get right.
    stage.scene.set_environment_map(Some(panorama([126, 63], direction_colour)));
    let oblique = [vec3(0.6, 0.48, -0.64), vec3(-0.48, 0.8, 0.36), vec3(0.36, -0.8, 0.48), vec3(-0.8, -0.36, 0.48)];
    for back in Vec3::AXES.into_iter().chain(Vec3::AXES.map(|axis| -axis)).chain(oblique).chain(oblique.map(|it| -it)) {
        for rotation in [0.0, 1.0] {
            stage.scene.set_environment(Environment { rotation, ..Environment::default() }).unwrap();
            let unturned = Quat::from_rotation_y(-rotation) * back;
            for (eye, wanted) in [(back * 3.0, direction_colour(unturned)), (back * -3.0, direction_colour(-unturned))]
            {
                stage.edit_camera(|camera| camera.transform = Camera::looking_at(eye, eye - back).transform);
                let found = linear(&device.draw(&stage.scene)[(16, 16)]);
                assert!(found.abs_diff_eq(wanted, 0.015), "{found}, not {wanted}, from {eye} at {rotation}");
            }
        }
    }
}

#[test]
fn a_panorama_lights_a_ball_as_the_same_light_does_from_a_thousand_directions() {
    let window = |direction: Vec3| {
        direction_colour(direction) * (0.3 + 2.0 * direction.dot(vec3(0.6, 0.6, 0.53)).max(0.0).powi(4))
    };
    let mut device = Device::unsmoothed([16, 16]);
    let [mut mapped, mut lit] = [(); 2].map(|()| ball_stage(Vec3::Z * 2.7));
    mapped.scene.set_environment_map(Some(panorama([64, 32], window)));
    lit.scene.set_environment(Environment::uniform(Vec3::ZERO)).unwrap();
    lit.add_each(all_around(1000, window));
    // A matt surface is exact. The prefiltering for a glossy one assumes that it is seen head-on.
    for (metallic, roughness, tolerance) in [(0.0, 1.0, 0.02), (0.0, 0.5, 0.02), (1.0, 0.5, 0.06), (1.0, 0.9, 0.06)] {
        let [found, wanted] = [&mut mapped, &mut lit].map(|stage| {
            stage
                .scene
                .set(stage.white, Material { metallic, roughness, ..Material::coloured(vec3(0.9, 0.7, 0.5)) })
                .unwrap();
            device.draw(&stage.scene)
        });
        for at in (4..12).flat_map(|y| (4..12).map(move |x| (x, y))) {
            let close = linear(&found[at]).abs_diff_eq(linear(&wanted[at]), tolerance);
            assert!(
                close,
                "{metallic}, {roughness}, at {at:?}: {:?}",
                [keep("found", &found), keep("wanted", &wanted)]
            );
        }
    }
}

#[test]
fn a_sun_of_one_texel_beyond_a_half_float_s_range_lights_by_lambert_s_law_without_mottle() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = ball_stage(Vec3::Z * 2.7);
    stage.edit(stage.white, |white| white.specular.strength = 0.0);
    let width = 512;
    let height = 256;
    let column = 340;
    let row = 90;
    let mut pixels = vec![Vec3::ZERO; width * height];
    pixels[row * width + column] = Vec3::splat(1e7);
    stage.scene.set_environment_map(Some(EnvironmentMap::new([width as u32, height as u32], pixels).unwrap()));
    let around = (column as f32 + 0.5) / 256.0 * PI - PI;
    let down = (row as f32 + 0.5) / 256.0 * PI;
    let towards_sun = vec3(down.sin() * around.cos(), down.cos(), down.sin() * around.sin());
    let lux = 1e7 * (PI / 256.0).powi(2) * down.sin();
    stage.edit_camera(|camera| camera.exposure = 0.8 * PI / lux);

    let picture = device.draw(&stage.scene);
    let tracer = crate::tests::support::Tracer::new(&stage.scene, [32, 32]);
    let hits = picture.enumerate_pixels().filter_map(|(x, y, pixel)| Some((tracer.surface(x, y)?, linear(pixel).x)));
    let errors: Vec<_> =
        hits.map(|(hit, found)| (found - 0.8 * hit.normal.as_vec3().dot(towards_sun).max(0.0)).abs()).collect();
    assert!(errors.len() > 300 && errors.iter().all(|&error| error < 0.05), "{:?}", keep("found", &picture));
}

#[test]
fn the_default_environment_gives_a_mirror_highlights_that_are_not_in_the_background() {
    let mut device = Device::unsmoothed([48, 48]);
    let mut stage = ball_stage(Vec3::Z * 2.7);
    stage.edit(stage.white, |white| {
        white.metallic = 1.0;
        white.roughness = 0.1;
    });
    let picture = device.draw(&stage.scene);
    assert!(picture.pixels().filter(|pixel| pixel[0] == 255).count() > 20);
    stage.edit_camera(|camera| camera.transform = Camera::looking_at(Vec3::Y * 5.0, vec3(-0.6, 5.6, 0.5)).transform);
    assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel[0] < 200));
}

#[test]
fn a_frame_shows_the_present_map_whichever_came_before() {
    let mut device = Device::unsmoothed([16, 16]);
    let mut stage = ball_stage(Vec3::Z * 4.0);
    let sky = device.draw(&stage.scene);
    for map in [panorama([8, 4], direction_colour), panorama([8, 4], |direction| direction_colour(-direction))] {
        let before = device.draw(&stage.scene);
        stage.scene.set_environment_map(Some(map));
        let after = device.draw(&stage.scene);
        assert!(differing(&before, &after, 8) > 200);
        assert_same(&after, &device.draw_afresh(&stage.scene), "under a new map");
    }
    stage.scene.set_environment_map(None);
    assert_same(&device.draw(&stage.scene), &sky, "under the sky again");
}
