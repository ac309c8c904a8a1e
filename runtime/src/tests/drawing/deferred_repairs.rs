//! Shadows that nothing visible can read are left stale, and are current again as soon as something can.

use glam::{Mat4, Vec3, vec3};

use crate::tests::support::{Device, Dice, Stage, assert_same, each_light, frames_or, shapes};
use crate::{Camera, Light, Options, Settings, ShadowFilter, ShadowSizes};

fn device() -> Device {
    let shadow_sizes = ShadowSizes { cascade: 512, character: 128, spot: 512, point: 256 };
    Device::with(Options { size: [128, 96], shadow_sizes, ..Options::default() })
}

#[test]
fn casters_that_move_behind_a_wall_and_out_of_view_leave_no_stale_pixel() {
    let mut device = device();
    let mut reference = self::device();
    reference.plan_limits.culls = false;
    let mut stage = Stage::floor();
    let mut dice = Dice(11);
    stage.block(Vec3::Y * 0.75, vec3(3.0, 1.5, 0.1));
    stage.add_each(each_light(vec3(1.0, 6.0, -0.5)));
    let scatter = |_| stage.place(shapes::ball(6), dice.within(vec3(4.0, 0.2, 4.0)) + Vec3::Y * 0.5, Vec3::splat(0.2));
    let balls: Vec<_> = (0..24).map(scatter).collect();
    let mut draws = 0;
    let mut reference_draws = 0;
    let mut orbit = 0.0;
    for frame in 0..frames_or(48) {
        (0..3).for_each(|_| stage.shift(dice.pick(&balls), dice.within(vec3(0.3, 0.0, 0.3))));
        orbit += dice.pick(&[0.0, 0.0, 0.02, 0.3]);
        let eye = Mat4::from_rotation_y(orbit).transform_point3(vec3(0.0, 1.0, 2.5));
        stage.edit_camera(|camera| camera.transform = Camera::looking_at(eye, Vec3::Y * 0.3).transform);
        let shadow_filter = dice.pick(&[ShadowFilter::Soft, ShadowFilter::Hardware]);
        // Whole views leave all the saving to the deferred repairs.
        let settings = Settings { shadow_filter, fixed_shadow_sizes: frame % 48 < 24, ..Settings::default() };
        device.plan_limits.parallel_meshes = dice.pick(&[0, usize::MAX]);
        device.set_settings(settings);
        reference.set_settings(settings);
        assert_same(&device.draw(&stage.scene), &reference.draw(&stage.scene), &format!("frame {frame}"));
        if frame % 48 < 24 {
            draws += device.stats().families.spot.drawn_draws;
            reference_draws += reference.stats().families.spot.drawn_draws;
        }
    }
    assert!(draws * 4 < reference_draws * 3, "{draws} draws against {reference_draws}");
}

#[test]
fn a_moving_lamp_leaves_out_large_casters_until_their_shadows_can_be_seen() {
    let mut device = device();
    let mut reference = self::device();
    reference.plan_limits.culls = false;
    let settings = Settings { fixed_shadow_sizes: true, shadow_lod: false, ..Settings::default() };
    device.set_settings(settings);
    reference.set_settings(settings);
    let mut stage = Stage::seen_from(vec3(0.0, 1.0, 3.0), Vec3::Y);
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(20.0));
    stage.block(Vec3::Y * 2.0, vec3(9.0, 4.0, 0.1));
    let ball = shapes::ball(32);
    for depth in [1.0, -1.5, -3.0] {
        stage.place(ball.clone(), vec3(0.3 * depth, 0.5, depth), Vec3::splat(0.4));
    }
    let lamp = stage.add(Light::spot(vec3(0.5, 1.2, 2.8), Vec3::NEG_Z, 0.7, 20.0));
    let mut casters_drawn = |stage: &Stage, what: &str| {
        assert_same(&device.draw(&stage.scene), &reference.draw(&stage.scene), what);
        [&mut device, &mut reference].map(|device| device.stats().families.spot.drawn_draws)
    };
    assert_eq!(casters_drawn(&stage, "at first"), [5, 5]);
    stage.edit(lamp, |lamp| lamp.position.x += 0.1);
    assert_eq!(casters_drawn(&stage, "after the lamp moved"), [3, 5]);
    assert_eq!(casters_drawn(&stage, "at rest"), [0, 0]);
    stage
        .edit_camera(|camera| camera.transform = Camera::looking_at(vec3(3.0, 2.0, -2.0), Vec3::NEG_Z * 2.0).transform);
    assert!(casters_drawn(&stage, "from behind the wall")[0] >= 2);
}
