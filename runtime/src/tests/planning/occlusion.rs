//! What hides a mesh, what must not, and what a hidden mesh is spared.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec2, Vec3, dvec2, vec3};

use crate::tests::support::user::{Cloth, sieve};
use crate::tests::support::{Dice, Dry, Edit, Stage, Tracer, masked, shapes};
use crate::{Aabb, AlphaMode, Geometry, GeometryData, Handle, Light, Material, Mesh, Projection, RenderLayers};

/// A block behind a square wall of one side, which faces the camera.
fn walled(wall: Geometry) -> (Stage, Handle<Mesh>) {
    let mut stage = Stage::seen_from(vec3(0.3, 0.2, 6.0), Vec3::ZERO);
    stage.block(Vec3::NEG_Z * 3.0, Vec3::ONE);
    let upright = Mat4::from_rotation_x(FRAC_PI_2) * Mat4::from_scale(Vec3::splat(3.0));
    let wall = stage.add(Mesh::new(wall, stage.white, upright));
    (stage, wall)
}

fn hidden(stage: &Stage) -> u64 {
    Dry::new().frame(&stage.scene).meshes.hidden
}

fn turn_away(wall: &mut Mesh) {
    wall.transform = Mat4::from_rotation_y(2.0 * FRAC_PI_2) * wall.transform;
}

#[test]
fn a_wall_hides_a_block_from_either_kind_of_camera_unless_the_setting_is_off() {
    let (mut stage, _) = walled(shapes::sheet());
    let mut dry = Dry::new();
    let meshes = dry.frame(&stage.scene).meshes;
    assert_eq!((meshes.drawn, meshes.hidden, meshes.triangles), (1, 1, 2));
    dry.settings.occlusion_culling = false;
    let meshes = dry.frame(&stage.scene).meshes;
    assert_eq!((meshes.drawn, meshes.hidden, meshes.triangles), (2, 0, 14));
    stage.edit_camera(|camera| camera.projection = Projection::Orthographic { half_height: 3.0, near: 0.0, far: 50.0 });
    assert_eq!(hidden(&stage), 1);
}

#[test]
fn a_wall_that_the_camera_does_not_draw_hides_nothing() {
    let edits: [Edit<Mesh>; 4] = [
        turn_away,
        |wall| wall.transform.y_axis *= -1.0,
        |wall| wall.visible = false,
        |wall| wall.layers = RenderLayers::none().with(3),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let (mut stage, wall) = walled(shapes::sheet());
        stage.edit(wall, edit);
        assert_eq!(hidden(&stage), 0, "edit {number}");
    }
}

#[test]
fn a_mirrored_wall_hides_from_its_front_and_a_two_sided_one_from_its_back_too() {
    let (mut stage, wall) = walled(shapes::sheet());
    stage.edit(wall, |wall| wall.transform.x_axis *= -1.0);
    assert_eq!(hidden(&stage), 1);
    stage.edit(wall, turn_away);
    stage.paint(wall, Material { double_sided: true, ..Material::default() });
    assert_eq!(hidden(&stage), 1);
}

#[test]
fn a_wall_that_may_have_holes_or_be_seen_through_hides_nothing() {
    let mut glass = Material::default();
    glass.transmission.strength = 1.0;
    for material in [masked([255; 4]), Material { alpha: AlphaMode::Blend, ..Material::default() }, glass] {
        let (mut stage, wall) = walled(shapes::sheet());
        stage.paint(wall, material);
        assert_eq!(hidden(&stage), 0);
    }
}

#[test]
fn a_wall_that_a_user_s_shader_may_move_or_cut_hides_nothing() {
    let cloth = Cloth { reach: 0.5, ..Cloth::default() };
    for material in [Material::shaded(cloth), Material::shaded(sieve(0.5, 0.0))] {
        let (mut stage, wall) = walled(shapes::sheet());
        stage.paint(wall, material);
        assert_eq!(hidden(&stage), 0);
    }
}

#[test]
fn a_wall_that_is_morphed_out_of_the_way_hides_nothing() {
    let aside = crate::MorphTarget { positions: vec![Vec3::X; 4], ..Default::default() };
    let (mut stage, wall) =
        walled(Geometry::new(GeometryData { morph_targets: vec![aside], ..shapes::sheet_data() }).unwrap());
    stage.edit(wall, |wall| wall.morph_weights = vec![1.0]);
    assert_eq!(hidden(&stage), 0);
}

#[test]
fn a_wall_whose_vertices_were_moved_away_hides_nothing_even_after_the_first_one_did() {
    let sheet = shapes::sheet();
    let (mut stage, wall) = walled(sheet.clone());
    let mut dry = Dry::after(&stage.scene);
    let moved = sheet.with_vertices(|vertices| vertices.positions.iter_mut().for_each(|position| position.x += 1.0));
    stage.edit(wall, |wall| wall.geometry = moved.unwrap());
    assert_eq!(dry.frame(&stage.scene).meshes.hidden, 0);
}

#[test]
fn the_part_of_a_wall_before_the_near_plane_hides_nothing() {
    for (near, wanted) in [(4.0, 1), (6.0, 0), (7.0, 0)] {
        let (mut stage, wall) = walled(shapes::sheet());
        stage.edit(wall, |wall| wall.transform = Mat4::from_rotation_y(0.5) * wall.transform);
        stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 0.8, near, far: None });
        assert_eq!(hidden(&stage), wanted, "near plane at {near}");
    }
}

#[test]
fn two_blocks_that_touch_hide_together_and_not_across_a_gap_of_a_pixel() {
    for (gap, wanted) in [(0.0, 1), (0.05, 0)] {
        let mut stage = Stage::seen_from(vec3(0.3, 0.2, 6.0), Vec3::ZERO);
        stage.block(Vec3::NEG_Z * 3.0, Vec3::ONE);
        for side in [-1.0, 1.0] {
            stage.block(Vec3::X * side * (1.0 + gap / 2.0), vec3(2.0, 4.0, 0.6));
        }
        assert_eq!(hidden(&stage), wanted, "gap of {gap}");
    }
}

#[test]
fn a_rough_wall_of_many_triangles_has_no_cracks() {
    let rough = shapes::terrain(5, |uv| 0.05 * (uv.x * 9.0).sin() * (uv.y * 7.0).cos());
    assert_eq!(hidden(&walled(Geometry::new(rough).unwrap()).0), 1);
}

#[test]
fn a_hidden_character_is_posed_only_when_a_camera_or_a_shadow_view_draws_it() {
    let (mut stage, wall) = walled(shapes::sheet());
    let (_, skin) = stage.character(vec3(0.0, -1.0, -6.0), 0.0);
    let mut dry = Dry::new();
    assert_eq!(dry.frame(&stage.scene).meshes.posed, 0);
    stage.edit(wall, |wall| wall.visible = false);
    assert_eq!([(); 2].map(|()| dry.frame(&stage.scene).meshes.posed), [1, 0]);

    stage.edit(wall, |wall| wall.visible = true);
    stage.edit(skin, |skin| *skin = shapes::bent(0.2));
    assert_eq!(dry.frame(&stage.scene).meshes.posed, 0);
    stage.add(Light::sun(Vec3::Z, 1.0));
    assert_eq!(dry.frame(&stage.scene).meshes.posed, 1);
}

#[test]
fn a_lamp_whose_range_is_hidden_is_in_no_cluster() {
    for (range, wanted) in [(1.0, 0), (4.0, 1)] {
        let (mut stage, _) = walled(shapes::sheet());
        stage.add(Light { range: Some(range), ..Light::point(vec3(0.0, 0.0, -3.0), 5.0) });
        let plan = Dry::new().plan(&stage.scene);
        assert_eq!(plan.cameras[0].clusters.slices[0].iter().max(), Some(&wanted), "range {range}");
    }
}

#[test]
fn opaque_meshes_are_drawn_from_front_to_back() {
    let mut stage = Stage::seen_from(Vec3::ZERO, Vec3::NEG_Z);
    let [far, near, middle] =
        [40.0, 3.0, 10.0].map(|depth| stage.block(vec3(0.1 * depth, 0.0, -depth), Vec3::splat(0.1)));
    let plan = Dry::new().plan(&stage.scene);
    let draws = &plan.cameras[0].draws;
    let order = draws.opaque.iter().flat_map(|draw| draw.items.clone()).map(|item| draws.items[item as usize].mesh);
    assert_eq!(Vec::from_iter(order), [near, middle, far].map(Handle::slot));
}

#[test]
fn whatever_a_ray_through_a_pixel_meets_may_show_and_much_that_is_behind_it_may_not() {
    let size = [160, 96];
    let mut behind = 0;
    let mut hidden = 0;
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let middle = Vec3::splat(dice.pick(&[0.0, 3000.0]));
        let mut stage = Stage::seen_from(middle + dice.within(Vec3::splat(5.0)), middle);
        stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 1.0, near: 1e-3, far: None });
        let two_sided = stage.add(Material { double_sided: true, ..Material::default() });
        let crumpled = Geometry::new(shapes::terrain(3, |uv| (uv * 9.0).dot(Vec2::ONE).sin() * 0.2)).unwrap();
        for _ in 0..6 {
            let scale = dice.within(Vec3::splat(dice.0 as u8 as f32 / 40.0));
            let turn = Quat::from_scaled_axis(dice.within(Vec3::splat(2.0)));
            let transform = Mat4::from_scale_rotation_translation(scale, turn, middle + dice.within(Vec3::splat(3.0)));
            stage.add(Mesh::new(dice.pick(&[shapes::cube(), shapes::sheet(), crumpled.clone()]), two_sided, transform));
        }
        let mut dry = Dry::new();
        dry.size = size;
        dry.settings.mesh_lod = false;
        let plan = dry.plan(&stage.scene);
        let tracer = Tracer::new(&stage.scene, size);
        let may_show = |point: glam::DVec3| plan.cameras[0].draws.may_show(&Aabb::around([point.as_vec3()]).padded());
        for (x, y) in (0..size[0]).flat_map(|x| (0..size[1]).map(move |y| (x, y))) {
            let Some(hit) = tracer.look(dvec2(x.into(), y.into()) + 0.5) else { continue };
            assert!(may_show(hit.position), "seed {seed}, pixel {x}, {y}");
            behind += 1;
            hidden += usize::from(!may_show(hit.position - hit.towards_origin * 20.0));
        }
    }
    assert!(hidden * 4 > behind, "only {hidden} of {behind} points are hidden");
}
