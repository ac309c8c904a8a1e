//! Occlusion culling changes no pixel, and mesh LOD changes few.

use glam::{Mat4, Quat, Vec3, vec3};

use crate::tests::support::{Device, Dice, Editor, Stage, assert_same, differing, each_light, frames_or, shapes};
use crate::{Camera, DebugView, Material, Mesh, Options, Settings};

/// A wall somewhere between a camera and the middle of the scene, which often reaches through the near plane.
fn wall_before(camera: &Camera, dice: &mut Dice) -> Mat4 {
    let scale = (dice.within(Vec3::splat(1.0)) + vec3(3.0, 0.0, 3.0)) * vec3(dice.pick(&[1.0, -1.0]), 0.3, 1.0);
    let facing = Quat::from_scaled_axis(dice.within(Vec3::splat(0.6))) * Quat::from_rotation_x(1.5);
    let centre = dice.within(vec3(1.5, 1.0, 2.0)) - Vec3::Z * 3.0;
    camera.transform * Mat4::from_scale_rotation_translation(scale, facing, centre)
}

#[test]
fn after_random_edits_behind_walls_every_frame_equals_a_new_renderer_s_that_culls_nothing() {
    let [mut device, mut reference] = [(); 2].map(|()| Device::new([1, 1]));
    let frames = frames_or(120);
    let mut hidden = 0;
    let mut drawn = 0;
    let mut editor = Editor::new(7);
    let mut dice = Dice(7);
    let mut walls = [None; 3];
    for frame in 0..frames {
        editor.step();
        let stage = &mut editor.stage;
        let camera = stage.scene.get(dice.pick(&stage.all::<Camera>())).unwrap().clone();
        if let Some(wall) = walls.get_mut(dice.below(6)) {
            wall.take().map(|old| stage.scene.remove(old));
            let geometry = dice.pick(&[stage.cube.clone(), shapes::sheet()]);
            *wall = stage.scene.add(Mesh::new(geometry, stage.white, wall_before(&camera, &mut dice))).ok();
        }
        device.set_settings(editor.settings);
        reference.set_settings(Settings { occlusion_culling: false, ..editor.settings });
        for device in [&mut device, &mut reference] {
            device.resize(editor.size.map(|side| 3 * side)).unwrap();
        }
        let what = format!("frame {frame}, after {:?}", editor.log);
        assert_same(&device.draw(&stage.scene), &reference.draw_afresh(&stage.scene), &what);
        let meshes = device.stats().meshes;
        hidden += meshes.hidden;
        drawn += meshes.drawn;
    }
    assert!(hidden * 10 > drawn, "only {hidden} meshes were hidden, and {drawn} drawn");
}

#[test]
fn what_shows_through_a_crack_of_less_than_a_pixel_is_drawn() {
    let [mut device, mut reference] = [(); 2].map(|()| Device::unsmoothed([96, 96]));
    reference.set(|settings| settings.occlusion_culling = false);
    let mut dice = Dice(2);
    let mut hidden = 0;
    for case in 0..60 {
        let mut stage = Stage::seen_from(Vec3::Y * 6.0 + dice.within(Vec3::splat(0.3)), Vec3::ZERO);
        let glow = stage.block(Vec3::NEG_Y * 3.0, Vec3::splat(0.5));
        stage.paint(glow, Material { unlit: true, ..Material::coloured(Vec3::X) });
        // A pixel is about 0.05 wide there.
        let gap = dice.pick(&[-0.02, 0.0, 0.001, 0.005, 0.02]);
        let turn = Mat4::from_rotation_y(dice.between(0.0, 3.0));
        for side in [-1.0, 1.0] {
            let half = Mat4::from_translation(Vec3::X * side * (2.0 + gap / 2.0)) * Mat4::from_scale(Vec3::splat(4.0));
            stage.add(Mesh::new(shapes::sheet(), stage.white, turn * half));
        }
        assert_same(&device.draw(&stage.scene), &reference.draw(&stage.scene), &format!("case {case}"));
        hidden += device.stats().meshes.hidden;
    }
    assert!(hidden >= 5, "the block was hidden only {hidden} times");
}

#[test]
fn a_simplified_ball_does_not_shadow_itself_under_maps_far_finer_than_the_picture() {
    let mut device = Device::with(Options { size: [48, 48], ..Options::default() });
    for light in each_light(vec3(1.0, 2.0, 5.0)) {
        let mut stage = Stage::seen_from(Vec3::Z * 6.0, Vec3::ZERO);
        stage.place(shapes::ball(32), Vec3::ZERO, Vec3::ONE);
        stage.add(light);
        let [(real, real_triangles), (simplified, simplified_triangles)] = [false, true].map(|mesh_lod| {
            let debug_view = Some(DebugView::ShadowVisibility);
            device.set_settings(Settings { mesh_lod, debug_view, fixed_shadow_sizes: true, ..Settings::default() });
            (device.draw(&stage.scene), device.stats().meshes.triangles)
        });
        assert!(
            simplified_triangles * 4 < real_triangles,
            "{simplified_triangles} of {real_triangles} triangles were drawn"
        );
        let wrong = differing(&real, &simplified, 64);
        assert!(wrong <= 8, "{wrong} pixels differ in their shadow");
    }
}
