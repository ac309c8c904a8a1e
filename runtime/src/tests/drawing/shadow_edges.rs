//! Where the edges of shadows fall: across cascades, in corners, and under a very deep orthographic camera.

use glam::{Vec3, vec3};

use crate::tests::support::{Device, Stage, differing, each_light, keep, shapes};
use crate::{DebugView, Light, Options, Projection, ShadowFilter, ShadowSizes};

fn device(size: [u32; 2], map: u32) -> Device {
    let shadow_sizes = ShadowSizes { cascade: map, character: 64, spot: map, point: map };
    let mut device = Device::with(Options { size, shadow_sizes, ..Options::default() });
    device.set(|settings| {
        settings.debug_view = Some(DebugView::ShadowVisibility);
        settings.ssao = false;
    });
    device
}

#[test]
fn under_a_low_sun_a_shadow_s_edge_lies_in_its_true_place_in_every_cascade() {
    let mut device = device([192, 64], 512);
    // The camera looks down at a slant, so that the rows of the picture run through all the cascades.
    let mut stage = Stage::seen_from(vec3(0.0, 1.5, 0.0), vec3(0.0, 0.0, -5.0));
    stage.edit_camera(|camera| {
        camera.projection = Projection::Perspective { fov_y: 0.4, near: 0.05, far: None };
        camera.first_cascade = 4.0;
        camera.shadow_distance = 30.0;
    });
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(80.0));
    // The shadow of the beam's lower edge is the line x = 0, down the middle of the picture.
    stage.block(vec3(-20.0, 11.0, -10.0), vec3(0.001, 2.0, 60.0));
    stage.add(Light::sun(vec3(2.0, -1.0, 0.0), 2.0));
    let picture = device.draw(&stage.scene);
    let lit_width = |y: u32| (86..106).map(|x| f32::from(picture[(x, y)][0]) / 255.0).sum::<f32>();
    // The shadow map's resolution alone can move the edge by half a texel, which is up to a pixel and a half here.
    let widths: Vec<_> = (4..64).map(lit_width).collect();
    assert!(widths.iter().all(|width| (width - 10.0).abs() < 2.0), "{widths:?}: {:?}", keep("found", &picture));
}

#[test]
fn no_light_gets_into_the_corners_of_a_closed_room_whose_walls_have_no_thickness() {
    let mut device = device([96, 72], 512);
    let mut stage = Stage::seen_from(vec3(-1.0, 0.2, 1.5), vec3(2.0, 0.0, -2.0));
    stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 1.5, near: 0.05, far: None });
    stage.edit(stage.white, |white| white.double_sided = true);
    stage.block(Vec3::ZERO, vec3(4.0, 3.0, 4.0));
    for from in [vec3(-4.0, 6.0, 3.0), vec3(6.0, 4.0, 3.0), vec3(-3.0, 3.0, -7.0)] {
        for (light, filter) in each_light(from)
            .into_iter()
            .flat_map(|it| [ShadowFilter::Soft, ShadowFilter::Hardware].map(|filter| (it.clone(), filter)))
        {
            device.set(|settings| {
                settings.debug_view = None;
                settings.anti_aliasing = false;
                settings.shadow_filter = filter;
            });
            let dark = device.draw(&stage.scene);
            let handle = stage.add(light.clone());
            let found = device.draw(&stage.scene);
            stage.remove(handle);
            assert_eq!(differing(&found, &dark, 12), 0, "{light:?}, {filter:?}: {:?}", keep("found", &found));
        }
    }
}

#[test]
fn an_orthographic_camera_s_shadows_do_not_depend_on_how_distant_its_planes_are() {
    let mut device = device([64, 48], 1024);
    let mut stage = Stage::seen_from(Vec3::splat(0.4), Vec3::ZERO);
    stage.edit_camera(|camera| {
        camera.shadow_start = Some(0.5);
        camera.first_cascade = 0.7;
        camera.shadow_distance = 1.0;
    });
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(0.3));
    stage.block(Vec3::Y * 0.02, Vec3::splat(0.04));
    stage.add(Light::sun(vec3(1.0, -1.0, 0.2), 2.0));
    let pictures = [(0.1, 2.0), (0.1, 1e4), (-1e9, 1e18)].map(|(near, far)| {
        stage.edit_camera(|camera| camera.projection = Projection::Orthographic { half_height: 0.06, near, far });
        device.draw(&stage.scene)
    });
    assert!(pictures[0].pixels().filter(|pixel| pixel[0] == 0).count() > 50);
    assert!(pictures.iter().all(|picture| differing(picture, &pictures[0], 8) == 0));
}

#[test]
fn a_seam_whose_sides_differ_by_rounding_leaves_no_crack_in_a_simplified_shadow() {
    let rings = 32;
    let columns = 64;
    let vertex = |uv: glam::Vec2| {
        let down = uv.y * std::f32::consts::PI;
        let around = uv.x * std::f32::consts::TAU;
        let position = vec3(down.sin() * around.cos(), down.cos(), -down.sin() * around.sin());
        (position, position)
    };
    let ball = crate::Geometry::new(crate::shapes::grid([columns, rings], vertex)).unwrap();
    let data = ball.data();
    let indices = ball.draw_indices();
    assert_ne!(data.positions[16 * 65], data.positions[16 * 65 + 64]);
    for level in &indices.shadow_levels[1..] {
        let triangles = indices.all[level.range.start as usize..level.range.end as usize].chunks(3);
        let edges: Vec<_> = triangles.flat_map(|at| [(at[0], at[1]), (at[1], at[2]), (at[2], at[0])]).collect();
        let all: std::collections::HashSet<_> = edges.iter().collect();
        assert!(edges.iter().all(|&(from, to)| all.contains(&(to, from))), "an edge is open at {level:?}");
    }
}
