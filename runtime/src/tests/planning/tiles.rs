//! How large views are, which of their tiles exist, and what those cost in memory and in draws.

use glam::{Mat4, Vec3, vec3};

use crate::contract::as_usize::{SHADOW_POINT_MATRIX_BASE, SHADOW_SPOT_MATRIX_BASE};
use crate::plan::FramePlan;
use crate::tests::support::{Dice, Dry, Stage, counts, each_light, shapes};
use crate::{Camera, Handle, Light, Mesh, Projection};

const MIB: u64 = 1 << 20;

fn full_hd() -> Dry {
    let mut dry = Dry::fitting();
    dry.size = [1920, 1080];
    dry
}

fn lamp(stage: &mut Stage, position: Vec3) -> Handle<Light> {
    stage.add(Light { range: Some(10.0), ..Light::point(position, 10.0) })
}

fn look(stage: &mut Stage, eye: Vec3, target: Vec3) {
    stage.edit_camera(|camera| camera.transform = Camera::looking_at(eye, target).transform);
}

fn cube_size(plan: &FramePlan) -> f32 {
    plan.cameras[0].shadow_views[SHADOW_POINT_MATRIX_BASE].size
}

fn texels_drawn(plan: &FramePlan) -> u32 {
    plan.shadows.jobs.rects.iter().map(|rect| (rect.max - rect.min).element_product()).sum()
}

/// A floor under as many point lights as can cast, none of which has a range.
fn under_many_lights() -> (Stage, Vec<Handle<Light>>) {
    let mut stage = Stage::floor();
    let lights = (0..32).map(|at| stage.add(Light::point(vec3((at % 8 - 4) as f32, 2.0, (at / 8 - 2) as f32), 1.0)));
    let lights = lights.collect();
    (stage, lights)
}

#[test]
fn a_light_s_map_shrinks_with_its_distance_and_with_the_picture() {
    let mut stage = Stage::floor();
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(100.0));
    lamp(&mut stage, Vec3::Y * 3.0);
    let mut size_from = |distance: f32, mut dry: Dry| {
        look(&mut stage, vec3(0.0, 3.0, distance), Vec3::ZERO);
        cube_size(&dry.plan(&stage.scene))
    };
    let [near, middle, far] = [4.0, 30.0, 80.0].map(|distance| size_from(distance, full_hd()));
    assert!(near > 1000.0 && near > middle * 1.4 && middle > far * 1.4, "{near}, {middle}, {far}");
    assert!(size_from(30.0, Dry::fitting()) < middle);
    assert_eq!(size_from(80.0, Dry::new()), 1024.0);
}

#[test]
fn a_light_without_a_range_is_sized_by_how_far_the_meshes_reach() {
    let mut stage = Stage::seen_from(vec3(0.0, 10.0, 30.0), Vec3::ZERO);
    stage.add(Light::point(Vec3::Y, 10.0));
    stage.block(Vec3::ZERO, Vec3::ONE);
    let small = cube_size(&full_hd().plan(&stage.scene));
    let floor = stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(100.0));
    assert!(cube_size(&full_hd().plan(&stage.scene)) > small * 3.0);
    stage.edit(floor, |mesh| mesh.layers = [1].into());
    assert_eq!(cube_size(&full_hd().plan(&stage.scene)), small);
}

#[test]
fn a_torch_gets_about_a_texel_for_each_pixel_and_a_far_beam_on_the_eye_s_feet_gets_more() {
    let size = |position: Vec3| {
        let mut stage = Stage::seen_from(vec3(0.0, 1.7, 2.0), Vec3::ZERO);
        stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(100.0));
        stage.add(Light::spot(position, -position, 0.3, 10.0));
        stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 0.6, near: 0.1, far: None });
        Dry::fitting().plan(&stage.scene).cameras[0].shadow_views[SHADOW_SPOT_MATRIX_BASE].size
    };
    assert!((480.0..1024.0).contains(&size(vec3(0.2, 1.5, 1.9))));
    assert!(size(vec3(30.0, 30.0, 0.0)) > 2000.0);
}

#[test]
fn a_flicker_redraws_nothing_and_a_turn_resizes_nothing() {
    let mut stage = Stage::floor();
    let light = lamp(&mut stage, Vec3::Y * 3.0);
    look(&mut stage, vec3(0.0, 3.0, 25.0), Vec3::ZERO);
    let mut dry = full_hd();
    let first = dry.plan(&stage.scene);
    let size = cube_size(&first);
    dry.commit(first);
    stage.edit(light, |light| light.intensity *= 100.0);
    assert_eq!(dry.recorded(&stage.scene), [0; 5]);
    look(&mut stage, vec3(0.0, 3.0, 25.0), Vec3::X * 15.0);
    assert_eq!(cube_size(&dry.plan(&stage.scene)), size);
}

#[test]
fn a_face_takes_time_and_memory_only_while_something_visible_lies_in_it() {
    for fixed in [false, true] {
        let mut stage = Stage::seen_from(vec3(0.0, 0.0, 8.0), Vec3::ZERO);
        lamp(&mut stage, Vec3::ZERO);
        let mut dry = Dry::fitting();
        dry.settings.fixed_shadow_sizes = fixed;
        let stats = dry.frame(&stage.scene);
        assert_eq!((counts(stats.families.point), stats.shadow_bytes), ((0, 0), 0));

        // One block is behind the camera, and one beyond the light's range.
        stage.block(Vec3::Z * 9.5, Vec3::splat(0.5));
        stage.block(Vec3::NEG_Z * 12.0, Vec3::ONE);
        assert_eq!(counts(dry.families(&stage.scene).point), (0, 0));
        let receiver = stage.block(Vec3::X * 3.0, Vec3::splat(0.5));
        stage.edit(receiver, |mesh| mesh.cast_shadows = false);
        assert_eq!(counts(dry.families(&stage.scene).point), (1, 0));
    }
}

#[test]
fn any_budget_holds_every_light_and_the_nearest_keeps_the_finest_map() {
    let (stage, _) = under_many_lights();
    for budget in [128 * MIB, 32 * MIB, 4 * MIB] {
        let mut dry = full_hd();
        dry.settings.shadow_budget = Some(budget);
        let plan = dry.plan(&stage.scene);
        assert!((budget / 4..=budget).contains(&plan.stats.shadow_bytes), "{} of {budget}", plan.stats.shadow_bytes);
        assert_eq!(plan.stats.unshadowed_lights, []);
        let sizes = plan.cameras[0].shadow_views[SHADOW_POINT_MATRIX_BASE..].iter().map(|view| view.size);
        assert!(sizes.clone().is_sorted_by(|nearer, farther| nearer >= farther), "{:?}", Vec::from_iter(sizes));
    }
}

#[test]
fn no_image_has_more_layers_than_the_device_allows() {
    let mut dry = full_hd();
    dry.limits.layers = 256;
    let plan = dry.plan(&under_many_lights().0.scene);
    assert!(plan.shadows.families.iter().all(|family| family.map.layers <= 256) && plan.stats.shadow_bytes > 0);
}

#[test]
fn memory_goes_back_with_the_lights_but_a_flash_makes_no_new_image() {
    let (mut stage, lights) = under_many_lights();
    let mut dry = full_hd();
    dry.settings.shadow_budget = Some(512 * MIB);
    let all = dry.frame(&stage.scene).shadow_bytes;
    lights[2..].iter().for_each(|&light| _ = stage.remove(light));
    let stats = dry.frame(&stage.scene);
    assert!(stats.shadow_bytes * 8 < all && stats.families.point.recorded == 0, "{stats}");

    for on in [false, true, false, false, true] {
        stage.edit(lights[1], |light| light.enabled = on);
        assert_eq!(dry.frame(&stage.scene).shadow_bytes, stats.shadow_bytes);
    }
    lights[..2].iter().for_each(|&light| _ = stage.remove(light));
    assert_eq!((0..40).map(|_| dry.frame(&stage.scene).shadow_bytes).last(), Some(0));
}

#[test]
fn a_camera_that_walks_and_turns_never_redraws_much_at_once() {
    let mut stage = Stage::seen_from(Vec3::Y * 1.7, vec3(0.0, 1.0, -10.0));
    stage.edit_camera(|camera| (camera.first_cascade, camera.shadow_distance) = (10.0, 100.0));
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(500.0));
    stage.add(Light::sun(vec3(1.0, -1.0, -0.7), 2.0));
    let mut dry = full_hd();
    dry.frame(&stage.scene);
    let frames = (0..600).map(|_| {
        let step = Mat4::from_translation(Vec3::NEG_Z * 0.05) * Mat4::from_rotation_y(0.005);
        stage.edit_camera(|camera| camera.transform *= step);
        let plan = dry.plan(&stage.scene);
        let texels = texels_drawn(&plan);
        dry.commit(plan);
        texels
    });
    let most = frames.max().unwrap();
    assert!((1..2048 * 2048 / 4).contains(&most), "{most} texels in one frame");
}

/// The triangles that a frame draws for ten movers among balls at rest, once they have moved for a while.
fn cost_of_movers(resting: usize, budget: Option<u64>) -> u64 {
    let mut stage = Stage::floor();
    let mut dice = Dice(1);
    let ball = shapes::ball(24);
    let scatter = |_| stage.place(ball.clone(), dice.within(vec3(2.0, 0.2, 2.0)) + Vec3::Y, Vec3::splat(0.3));
    let balls: Vec<Handle<Mesh>> = (0..10 + resting).map(scatter).collect();
    stage.add_each(each_light(vec3(0.5, 6.0, 0.0)));
    let mut dry = Dry::fitting();
    dry.settings.shadow_budget = budget;
    dry.settings.fixed_shadow_sizes = budget.is_some();
    let frames = (0..40).map(|frame| {
        balls[..10].iter().for_each(|&ball| stage.shift(ball, Vec3::X * if frame % 2 == 0 { 0.01 } else { -0.01 }));
        dry.families(&stage.scene).total().triangles
    });
    frames.last().unwrap()
}

#[test]
fn movers_cost_the_same_however_many_casters_rest_around_them() {
    let [alone, crowded] = [0, 1000].map(|resting| cost_of_movers(resting, None));
    assert!(crowded < alone * 3 / 2, "{crowded} triangles against {alone}");
    assert!(cost_of_movers(1000, Some(0)) > alone * 10, "without room for static layers, the neighbours are redrawn");
}
