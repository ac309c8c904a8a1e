//! Maps that are sized by the picture: what they look like beside fixed ones, and the memory that they hold.

use glam::{Vec3, vec3};

use crate::tests::support::{Device, Dice, SMALL_MAPS, Stage, assert_same, differing, each_light, keep, shapes};
use crate::{DebugView, Error, Geometry, Light, Options};

const MIB: u64 = 1 << 20;

/// A floor with balls and posts on it.
fn field() -> Stage {
    let mut stage = Stage::seen_from(vec3(1.0, 14.0, 22.0), Vec3::ZERO);
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(30.0));
    let mut dice = Dice(2);
    let ball = shapes::ball(12);
    for _ in 0..20 {
        stage.place(ball.clone(), dice.within(vec3(7.0, 0.0, 7.0)) + Vec3::Y * 0.6, Vec3::splat(0.5));
        stage.block(dice.within(vec3(7.0, 0.0, 7.0)) + Vec3::Y * 0.75, vec3(0.3, 1.5, 0.3));
    }
    stage.character(Vec3::ZERO, 0.8);
    stage
}

#[test]
fn fitted_maps_give_nearly_the_picture_of_fixed_ones_in_less_memory() {
    let mut device = Device::with(Options { size: [640, 512], ..Options::default() });
    for light in each_light(vec3(-2.0, 4.0, 1.0)) {
        let mut stage = field();
        stage.add(light);
        let [(fixed, fixed_bytes), (fitted, fitted_bytes), (unshadowed, _)] = [0, 1, 2].map(|case| {
            device.set(|settings| {
                settings.fixed_shadow_sizes = case == 0;
                settings.shadows = case < 2;
            });
            (device.draw_afresh(&stage.scene), device.stats().shadow_bytes)
        });
        let [changed, shadowed] = [&fitted, &unshadowed].map(|picture| differing(picture, &fixed, 16));
        let files = || [keep("fixed", &fixed), keep("fitted", &fitted)];
        assert!(changed * 20 < shadowed, "{changed} of {shadowed} pixels: {:?}", files());
        assert!(fitted_bytes < fixed_bytes, "{fitted_bytes} bytes against {fixed_bytes}");
    }
}

#[test]
fn no_seam_between_tiles_or_faces_shows_in_full_light_or_in_full_shadow() {
    let mut device = Device::unsmoothed([200, 150]);
    device.set(|settings| settings.debug_view = Some(DebugView::ShadowVisibility));
    for light in each_light(vec3(-1.0, 2.5, 0.5)) {
        let mut stage = Stage::floor();
        stage.add(light);
        assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel[0] == 255));

        // The camera does not see this roof.
        let roof = stage.block(Vec3::Y * 2.0, vec3(60.0, 0.1, 60.0));
        stage.edit(roof, |mesh| mesh.layers = [1].into());
        stage.edit_camera(|camera| camera.shadow_layers = [1].into());
        stage.edit_each(|light: &mut Light| light.layers = [0, 1].into());
        let picture = device.draw(&stage.scene);
        let dark = picture.pixels().filter(|pixel| pixel[0] == 0).count();
        assert!(dark > 1000 && picture.pixels().all(|pixel| pixel[0] == 0 || pixel[0] == 255));
        device.plan_limits.culls = false;
        assert_same(&device.draw(&stage.scene), &picture, "with every tile");
        device.plan_limits.culls = true;
    }
}

#[test]
fn a_card_of_512_mib_draws_32_point_lights_and_gets_its_memory_back() {
    let mut device = Device::with(Options { size: [96, 54], memory_budget: Some(512 * MIB), ..Options::default() });
    let mut stage = Stage::floor();
    let mut reserved = |stage: &Stage| {
        // An image is freed when the frame that replaced it has finished.
        (0..2).for_each(|_| drop(device.draw(&stage.scene)));
        device.stats()
    };
    let bare = reserved(&stage).gpu_reserved_bytes;
    let lights: Vec<_> =
        (0..32).map(|at| stage.add(Light::point(vec3(at as f32 / 8.0 - 2.0, 0.5, 0.0), 1.0))).collect();
    let lit = reserved(&stage);
    assert!(lit.unshadowed_lights.is_empty() && (32 * MIB..=128 * MIB).contains(&lit.shadow_bytes), "{lit:?}");
    assert!((lit.gpu_reserved_bytes - bare).abs_diff(lit.shadow_bytes) < lit.shadow_bytes / 8, "{lit:?}");

    let scene = stage.scene.clone();
    lights.into_iter().for_each(|light| _ = stage.remove(light));
    assert_eq!(reserved(&stage).gpu_reserved_bytes, bare);
    device.set(|settings| settings.fixed_shadow_sizes = true);
    assert_eq!(device.render(&scene), Err(Error::OutOfMemory));
}

#[test]
fn tiles_draw_only_their_share_of_a_large_mesh_and_lose_none_of_its_shadow() {
    let mut device = Device::with(Options { size: [96, 72], ..Options::default() });
    device.set(|settings| {
        settings.shadow_lod = false;
        settings.debug_view = Some(DebugView::ShadowVisibility);
    });
    let mut stage = Stage::floor();
    let roof = shapes::terrain(100, |at| 0.02 * (at.x * 40.0).sin());
    let triangles = roof.indices.len() as u64 / 3;
    let roof = stage.place(Geometry::new(roof).unwrap(), Vec3::Y * 2.0, vec3(60.0, 1.0, 60.0));
    stage.edit(roof, |mesh| mesh.layers = [1].into());
    stage.edit_camera(|camera| camera.shadow_layers = [1].into());
    stage.add(Light { layers: [0, 1].into(), ..Light::point(Vec3::Y * 6.0, 10.0) });
    let picture = device.draw(&stage.scene);
    let point = device.stats().families.point;
    assert!(point.drawn_draws > 10 && point.triangles < triangles * point.drawn_draws / 4, "{point:?} of {triangles}");

    // One block casts the same shadow.
    stage.edit(roof, |mesh| mesh.geometry = shapes::cube());
    assert_same(&device.draw(&stage.scene), &picture, "under a plain roof");
    assert!(picture.pixels().filter(|pixel| pixel[0] == 0).count() > 1000);
}

#[test]
fn a_map_that_grows_keeps_each_of_its_tiles() {
    let options = Options { size: [64, 48], shadow_sizes: SMALL_MAPS, ..Options::default() };
    let [mut device, mut reference] = [options.clone(), options].map(Device::with);
    reference.set(|settings| settings.reuse = false);
    let mut stage = Stage::floor();
    let mut dice = Dice(4);
    (0..12).for_each(|_| _ = stage.block(dice.within(vec3(3.0, 0.0, 3.0)) + Vec3::Y * 0.4, Vec3::splat(0.5)));
    let mut sizes = Vec::new();
    for light in 0..12 {
        stage.add(Light::point(dice.within(vec3(3.0, 0.3, 3.0)) + Vec3::Y * 1.5, 1.0));
        assert_same(&device.draw(&stage.scene), &reference.draw(&stage.scene), &format!("light {light}"));
        sizes.push(device.stats().shadow_bytes);
    }
    sizes.dedup();
    assert!(sizes.len() > 5, "the map had only these sizes: {sizes:?}");
}
