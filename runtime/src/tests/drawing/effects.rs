//! Particles, ambient occlusion, blending and anti-aliasing depend on the scene and the time alone.

use glam::{Vec3, Vec4, vec3};

use crate::contract::as_usize::MAX_PARTICLE_EMITTERS;
use crate::tests::support::{Device, Stage, assert_same, differing, linear, shapes, unlit};
use crate::{DebugView, Emitter};

#[test]
fn particles_and_occlusion_depend_on_the_time_shown_and_not_on_the_way_there() {
    let mut device = Device::new([64, 48]);
    let mut stage = Stage::courtyard();
    stage.add(Emitter { position: vec3(1.0, 1.0, 2.0), size: 0.1, count: 40, spread: 1.0, ..Emitter::default() });
    let mut at = |time: f64| {
        stage.scene.set_time(time).unwrap();
        device.draw(&stage.scene)
    };
    let first = at(3.25);
    for time in [3.5, -40.0, 1e9] {
        assert!(differing(&at(time), &first, 8) > 10, "nothing moved by {time}");
    }
    assert!(differing(&at(1e9), &at(1e9 + 0.1), 8) > 10, "time has lost its precision");
    assert_same(&at(3.25), &first, "on coming back");
    assert_same(&at(3.25), &first, "in the next frame");
}

#[test]
fn a_particle_flies_by_its_velocity_and_hides_behind_what_is_nearer() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = Stage::flat();
    let steady = Emitter { radius: 0.0, spread: 0.0, count: 1, size: 2.0, lifetime: 3.0, ..Emitter::default() };
    stage.add(Emitter { position: Vec3::X * -12.0, velocity: Vec3::X * 8.0, colours: [Vec4::X * 0.9; 2], ..steady });
    let columns = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5].map(|time| {
        stage.scene.set_time(time).unwrap();
        let picture = device.draw(&stage.scene);
        (0..32).max_by_key(|&column| picture[(column, 16)][0]).unwrap()
    });
    assert!(columns.windows(2).all(|pair| (pair[1] + 24 - pair[0]) % 24 == 4), "{columns:?}");

    stage.place(shapes::sheet(), Vec3::Y, Vec3::splat(40.0));
    assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel[0] == 0));
}

#[test]
fn every_emitter_up_to_the_limit_is_drawn_for_the_cameras_that_see_its_layers() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = Stage::flat();
    let pixel = |at: usize| (at as u32 % 8 * 4 + 2, at as u32 / 8 * 4 + 2);
    for at in 0..MAX_PARTICLE_EMITTERS {
        let position = vec3(pixel(at).0 as f32 - 15.5, 0.0, pixel(at).1 as f32 - 15.5);
        let layers = [u32::from(at == 9)].into();
        stage.add(Emitter { position, layers, spread: 0.0, size: 1.0, count: 8, ..Emitter::default() });
    }
    let picture = device.draw(&stage.scene);
    assert_eq!((0..MAX_PARTICLE_EMITTERS).filter(|&at| picture[pixel(at)][0] < 100).collect::<Vec<_>>(), [9]);
}

#[test]
fn occlusion_darkens_a_crease_and_leaves_open_surfaces_alone() {
    let mut device = Device::new([64, 64]);
    let mut stage = Stage::seen_from(vec3(0.0, 2.0, 2.0), Vec3::ZERO);
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(20.0));
    stage.block(vec3(0.0, 2.0, -0.5), vec3(20.0, 4.0, 1.0));
    device.set(|settings| settings.debug_view = Some(DebugView::Ssao));
    let occlusion = device.draw(&stage.scene);
    assert!((8..56).all(|x| occlusion[(x, 32)][0] < 220 && occlusion[(x, 3)][0] > 250 && occlusion[(x, 60)][0] > 250));

    let [on, off] = [true, false].map(|ssao| {
        device.set(|settings| {
            settings.ssao = ssao;
            settings.debug_view = None;
        });
        device.draw(&stage.scene)
    });
    assert!(on[(32, 33)][1] + 8 < off[(32, 33)][1] && on[(32, 60)] == off[(32, 60)]);
}

#[test]
fn blended_surfaces_mix_from_back_to_front_in_whatever_order_they_were_added() {
    let mut device = Device::unsmoothed([32, 32]);
    for order in [[0, 1, 2], [2, 0, 1], [2, 1, 0]] {
        let mut stage = Stage::flat();
        for layer in order {
            let sheet = stage.place(shapes::sheet(), Vec3::Y * layer as f32, Vec3::splat(20.0));
            stage.paint(sheet, unlit(Vec3::AXES[layer].extend(0.5)));
        }
        let found = linear(&device.draw(&stage.scene)[(16, 16)]);
        assert!(found.abs_diff_eq(vec3(0.125, 0.25, 0.5), 0.01), "{found} for {order:?}");
    }
}

#[test]
fn anti_aliasing_brings_a_slanted_edge_nearer_to_its_true_coverage() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = Stage::flat();
    let sheet = stage.place(shapes::sheet(), Vec3::Z * 50.0, Vec3::splat(100.0));
    stage.edit(sheet, |mesh| mesh.transform = glam::Mat4::from_rotation_y(0.2) * mesh.transform);
    stage.paint(sheet, unlit(Vec4::ONE));
    let [jagged, smooth] = [false, true].map(|anti_aliasing| {
        device.set(|settings| settings.anti_aliasing = anti_aliasing);
        let picture = device.draw(&stage.scene);
        let covered = |x: u32| (0..32).map(|y| linear(&picture[(x, y)]).x).sum::<f32>();
        (4..28).map(|x| (covered(x) - 16.0 - (x as f32 - 15.5) * 0.2_f32.tan()).abs()).sum::<f32>()
    });
    assert!(smooth < jagged / 2.0, "the error is {smooth}, and {jagged} without anti-aliasing");
}
