//! Values that the scene accepts, however odd, harm nothing else.

use glam::{Mat4, Vec3, vec3};

use crate::tests::support::{Device, Stage, assert_same, shapes};
use crate::{Camera, Emitter, Geometry, GeometryData, Light, Projection, Viewport};

/// The name of an edit that puts an extreme value into a scene, and the edit.
type Extreme = (&'static str, fn(&mut Stage));

#[test]
fn an_object_that_can_show_nothing_changes_no_pixel() {
    let extremes: [Extreme; 9] = [
        ("no size", |stage| _ = stage.block(Vec3::Y, Vec3::ZERO)),
        ("beyond floats", |stage| _ = stage.block(Vec3::splat(3e38), Vec3::splat(3e38))),
        ("a speck far away", |stage| _ = stage.block(vec3(0.0, -1e30, 1e30), Vec3::splat(1e-30))),
        ("no area", |stage| {
            let data = GeometryData { positions: vec![Vec3::Y; 300], ..GeometryData::default() };
            stage.place(Geometry::new(data).unwrap(), Vec3::ZERO, Vec3::ONE);
        }),
        ("a collapsed character", |stage| {
            let (_, skin) = stage.character(Vec3::Y, 0.0);
            stage.edit(skin, |skin| skin.joints.fill(Mat4::from_scale(Vec3::ZERO)));
        }),
        ("no range", |stage| _ = stage.add(Light { range: Some(1e-30), ..Light::point(Vec3::Y, 1.0) })),
        ("a light far away", |stage| _ = stage.add(Light::point(Vec3::NEG_Z * 3e38, 1.0))),
        ("no particles", |stage| _ = stage.add(Emitter { count: 0, ..Emitter::default() })),
        ("no pixels", |stage| _ = stage.second_camera(|it| it.viewport = Viewport { min: [0.0; 2], max: [1e-6; 2] })),
    ];
    let mut device = Device::new([48, 36]);
    let mut stage = Stage::courtyard();
    let usual = stage.scene.clone();
    let picture = device.draw(&stage.scene);
    for (name, add) in extremes {
        add(&mut stage);
        assert_same(&device.draw(&stage.scene), &picture, name);
        stage.scene = usual.clone();
    }
}

#[test]
fn an_extreme_light_or_projection_draws_without_error_and_leaves_nothing_behind() {
    fn project(stage: &mut Stage, projection: Projection) {
        stage.edit_camera(|camera| camera.projection = projection);
    }
    let extremes: [Extreme; 10] = [
        ("endless range", |stage| _ = stage.add(Light { range: Some(f32::MAX), ..Light::point(Vec3::Y, 1.0) })),
        ("a needle", |stage| _ = stage.add(Light::spot(Vec3::Y * 4.0, Vec3::NEG_Y, 1e-20, 1.0))),
        ("on a surface", |stage| _ = stage.add(Light::point(Vec3::X, 1.0))),
        ("huge bias", |stage| stage.edit_each(|light: &mut Light| light.shadow_bias = 1e30)),
        ("a vast caster", |stage| _ = stage.place(shapes::sheet(), Vec3::Y * 9.0, Vec3::splat(1e30))),
        ("a slit", |stage| project(stage, Projection::Perspective { fov_y: 1e-20, near: 1e-30, far: None })),
        ("half the world", |stage| project(stage, Projection::Perspective { fov_y: 3.1, near: 1e30, far: Some(3e38) })),
        ("all depths", |stage| project(stage, Projection::Orthographic { half_height: 1e30, near: -1e38, far: 1e38 })),
        ("no cascades", |stage| {
            stage.edit_camera(|it| {
                it.first_cascade = 1e30;
                it.shadow_distance = 1e-30;
            })
        }),
        ("far away", |stage| _ = stage.add(Camera::looking_at(Vec3::splat(1e18), Vec3::ZERO))),
    ];
    let mut device = Device::new([48, 36]);
    let mut stage = Stage::courtyard();
    let usual = stage.scene.clone();
    let picture = device.draw(&stage.scene);
    let ball = stage.all()[2];
    for (name, add) in extremes {
        add(&mut stage);
        device.render(&stage.scene).unwrap();
        stage.shift(ball, Vec3::splat(0.5));
        assert_same(&device.draw(&stage.scene), &device.draw_afresh(&stage.scene), name);
        stage.scene = usual.clone();
        assert_same(&device.draw(&stage.scene), &picture, name);
    }
}

#[test]
fn a_light_that_is_too_bright_for_a_float_shows_as_white() {
    let mut device = Device::unsmoothed([16, 16]);
    let mut stage = Stage::flat();
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(40.0));
    stage.edit_camera(|camera| camera.exposure = 1e3);
    stage.add_each([Light::sun(Vec3::NEG_Y, f32::MAX), Light::point(Vec3::Y, f32::MAX)]);
    assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel.0 == [255; 4]));
}
