//! What cameras cost in shadow views.

use glam::{Mat4, Vec3, vec3};

use crate::contract as c;
use crate::tests::support::{Dry, SMALL_MAPS, Stage, counts};
use crate::{Camera, Light, Projection, Scene};

#[test]
fn a_slow_camera_keeps_its_cascades_in_most_frames() {
    let mut stage = Stage::courtyard();
    let mut dry = Dry::after(&stage.scene);
    let mut recorded = 0;
    for _ in 0..300 {
        let step = Mat4::from_translation(vec3(0.01, 0.0, -0.005)) * Mat4::from_rotation_y(1e-3);
        stage.edit_camera(|camera| camera.transform = step * camera.transform);
        let [cascades, _, others @ ..] = dry.recorded(&stage.scene);
        assert_eq!(others, [0; 3]);
        recorded += cascades;
    }
    assert!((1..30).contains(&recorded), "{recorded} of 1,200 cascades were recorded");
}

#[test]
fn cascades_move_by_whole_texels_so_that_edges_do_not_crawl() {
    let mut stage = Stage::courtyard();
    let mut origin_in_texels = |eye: Vec3| {
        stage.edit_camera(|camera| camera.transform = Camera::looking_at(eye, Vec3::ZERO).transform);
        let views = Dry::new().plan(&stage.scene).cameras.remove(0).shadow_views;
        [0, 1, 2, 3]
            .map(|at| views[at])
            .map(|view| (view.texel, view.view_proj.project_point3(-eye).truncate() * view.size / 2.0))
    };
    let first = origin_in_texels(vec3(0.5, 6.0, 7.0));
    let second = origin_in_texels(vec3(-31.7, 2.2, 13.1));
    for ((texel, here), (other_texel, there)) in first.into_iter().zip(second) {
        let moved = there - here;
        assert!(texel == other_texel && moved.length() > 1.0 && moved.abs_diff_eq(moved.round(), 1e-2), "{moved}");
    }
}

#[test]
fn two_cameras_that_need_the_same_views_share_them() {
    let mut stage = Stage::courtyard();
    stage.second_camera(|camera| camera.layers = [0, 5].into());
    assert_eq!(Dry::new().recorded(&stage.scene), [4, 4, 1, 1, 6]);
}

#[test]
fn a_camera_that_comes_moves_and_goes_evicts_nothing_of_another() {
    let mut stage = Stage::courtyard();
    let mut dry = Dry::after(&stage.scene);
    let from = |z: f32| Camera::looking_at(vec3(0.0, 3.0, z), Vec3::ZERO).transform;
    let second = stage.second_camera(|camera| (camera.transform, camera.order) = (from(-20.0), -1));
    assert_eq!(dry.recorded(&stage.scene), [4, 4, 0, 0, 0]);
    assert_eq!(counts(dry.families(&stage.scene).cascade), (0, 8));
    stage.edit(second, |camera| camera.transform = from(27.0));
    assert_eq!(counts(dry.families(&stage.scene).cascade), (4, 4));
    stage.remove(second);
    assert_eq!(counts(dry.families(&stage.scene).total()), (0, 16));
}

#[test]
fn a_light_that_leaves_the_picture_and_returns_is_not_recorded_again() {
    let mut stage = Stage::floor();
    for x in [0.0, 100.0] {
        stage.add(Light { range: Some(8.0), ..Light::point(vec3(x, 2.0, 0.0), 10.0) });
    }
    let mut dry = Dry::new();
    dry.limits.sizes = SMALL_MAPS;
    dry.frame(&stage.scene);
    let mut walk = |x: f32| {
        stage.edit_camera(|camera| camera.transform.w_axis.x = x);
        counts(dry.families(&stage.scene).point)
    };
    assert_eq!([walk(100.0), walk(0.0), walk(100.0)], [(6, 0), (0, 6), (0, 6)]);
}

#[test]
fn each_family_is_valid_just_when_the_picture_needs_it() {
    let mut stage = Stage::courtyard();
    let mut dry = Dry::new();
    let mut mask = |stage: &Stage| {
        let plan = dry.plan(&stage.scene);
        let mask = plan.cameras[0].frame.shadow_map_valid_mask;
        let in_use = plan.stats.families.named().map(|(_, family)| family.recorded + family.reused > 0);
        assert_eq!(in_use, [0, 1, 2, 3, 4].map(|bit| mask >> bit & 1 == 1));
        assert_eq!(dry.commit(plan).valid_mask as i32, mask);
        mask
    };
    assert_eq!(mask(&stage), 0b11111);
    let character = *stage.all::<crate::Mesh>().last().unwrap();
    stage.shift(character, Vec3::X * 50.0);
    assert_eq!(mask(&stage), c::SHADOW_MAP_VALID_CASCADES | c::SHADOW_MAP_VALID_SPOT | c::SHADOW_MAP_VALID_POINT);
    stage.shift(character, Vec3::X * -50.0);
    let lights = stage.all::<Light>();
    for (light, left) in lights.into_iter().zip([0b11000, c::SHADOW_MAP_VALID_POINT, 0]) {
        stage.edit(light, |light| light.cast_shadows = false);
        assert_eq!(mask(&stage), left);
    }
}

#[test]
fn a_far_camera_whose_shadows_start_at_its_subject_gets_texels_as_fine_as_a_near_one() {
    let texel = |distance: f32, shadow_start| {
        let mut scene = Scene::new();
        scene.add(Light::sun(Vec3::NEG_ONE, 1.0)).unwrap();
        let projection = Projection::Orthographic { half_height: 5.0, near: 0.1, far: 2000.0 };
        let first_cascade = distance + 2.0;
        let shadow_distance = distance + 10.0;
        scene.add(Camera { projection, shadow_start, first_cascade, shadow_distance, ..Default::default() }).unwrap();
        Dry::new().plan(&scene).cameras[0].shadow_views[0].texel
    };
    assert!(texel(1000.0, None) > 20.0 * texel(10.0, None));
    assert!(texel(1000.0, Some(990.0)) < 1.05 * texel(10.0, None));
}
