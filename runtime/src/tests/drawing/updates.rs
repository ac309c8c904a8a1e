//! Meshes whose vertices change.

use glam::{Vec3, vec3};

use crate::tests::support::{Device, Stage, assert_same, differing, shapes};
use crate::{Error, Geometry, GeometryData};

#[test]
fn changed_vertices_show_and_cast_as_a_geometry_made_with_them_does() {
    let mut device = Device::new([64, 48]);
    let mut stage = Stage::courtyard();
    device.set(|settings| {
        settings.shadow_lod = false;
        settings.mesh_lod = false;
    });
    let flat = shapes::terrain(12, |_| 0.0);
    let cloth = stage.place(Geometry::new(flat.clone()).unwrap(), vec3(1.0, 2.0, 2.0), Vec3::ONE);
    let twin = stage.scene.get(cloth).unwrap().geometry.clone();
    let twin = stage.place(twin, vec3(-3.0, 2.0, -2.0), Vec3::ONE);
    let mut last = device.draw(&stage.scene);
    for step in [1.0_f32, 2.0, 3.0] {
        // The cloth outgrows its first bounds, and so must its shadows.
        let place = |rest: &Vec3| (rest * step).with_y(0.3 * (3.0 * rest.x + step).sin());
        let positions: Vec<_> = flat.positions.iter().map(place).collect();
        stage.scene.edit_vertices(cloth, |vertices| vertices.positions.copy_from_slice(&positions)).unwrap();
        let picture = device.draw(&stage.scene);
        assert!(differing(&picture, &last, 8) > 20 && device.stats().families.total().reused > 0);

        let mut anew = stage.scene.clone();
        for make in [Geometry::new, Geometry::transient] {
            let geometry = make(GeometryData { positions: positions.clone(), ..flat.clone() }).unwrap();
            anew.edit(cloth, |mesh| mesh.geometry = geometry).unwrap();
            let mut fresh = Device::new([64, 48]);
            fresh.set_settings(device.settings());
            assert_same(&picture, &fresh.draw(&anew), "against a new geometry");
        }
        last = picture;
    }
    assert_eq!(stage.scene.get(twin).unwrap().geometry.data().positions, flat.positions);
}

#[test]
fn no_shadow_view_draws_a_simpler_version_of_the_shape_before_the_change() {
    let mut device = Device::new([48, 36]);
    let mut stage = Stage::floor();
    stage.light_three_ways();
    // A flat sheet simplifies to its corners without error, and a ridge in its middle is nowhere in that.
    let cloth = stage.place(Geometry::new(shapes::terrain(16, |_| 0.0)).unwrap(), Vec3::Y * 0.1, Vec3::splat(3.0));
    stage.paint(cloth, crate::Material { double_sided: true, ..Default::default() });
    device.render(&stage.scene).unwrap();
    let raise = |position: &mut Vec3| position.y = (0.8 - 4.0 * position.x.abs()).max(0.0);
    stage.scene.edit_vertices(cloth, |vertices| vertices.positions.iter_mut().for_each(raise)).unwrap();
    let picture = device.draw(&stage.scene);
    device.set(|settings| settings.shadow_lod = false);
    assert_same(&picture, &device.draw_afresh(&stage.scene), "without simpler versions");
}

#[test]
fn a_bad_vertex_is_refused_by_number_and_recomputed_normals_are_a_spheres_own() {
    let mut stage = Stage::flat();
    let ball = stage.place(shapes::ball(16), Vec3::ZERO, Vec3::ONE);
    let before = stage.scene.get(ball).unwrap().geometry.clone();
    let refused = stage.scene.edit_vertices(ball, |vertices| vertices.normals[7].y = f32::NAN);
    assert!(matches!(refused, Err(Error::Invalid(text)) if text.contains("normals") && text.contains("vertex 7")));
    assert_eq!(stage.scene.get(ball).unwrap().geometry, before);

    let recomputed = before.with_vertices(|vertices| {
        vertices.normals.fill(Vec3::X);
        vertices.recompute_normals();
    });
    let data = recomputed.unwrap().data().clone();
    assert!(data.indices.iter().all(|&at| data.normals[at as usize].dot(data.positions[at as usize]) > 0.98));
}
