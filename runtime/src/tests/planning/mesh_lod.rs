//! A camera's simpler mesh is within half a pixel of the real one, in its shape and in its textures.

use std::collections::HashSet;

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::shadow_lod::{Triangle, farthest};
use crate::plan::CameraPlan;
use crate::shapes::{sphere, torus};
use crate::tests::support::{Dry, Stage, shapes};
use crate::{Geometry, GeometryData, Projection};

/// A pixel of [`Dry`]'s picture is this wide at the origin.
const PIXEL: f32 = 0.01;

/// The indices that a camera draws of a shape at the origin, at each of many scales.
fn drawn(data: &GeometryData, lod: bool) -> impl Iterator<Item = (f32, Vec<u32>)> {
    let geometry = Geometry::new(data.clone()).unwrap();
    (0..24).map(|step| 0.8_f32.powi(step)).map(move |scale| {
        let mut stage = Stage::seen_from(vec3(0.0, 6.0, 8.0), Vec3::ZERO);
        let mut dry = Dry::new();
        let fov_y = 2.0 * (dry.size[1] as f32 / 2.0 * PIXEL / 10.0).atan();
        stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y, near: 0.1, far: None });
        stage.place(geometry.clone(), Vec3::ZERO, Vec3::splat(scale));
        dry.settings.mesh_lod = lod;
        let plan = dry.plan(&stage.scene);
        let indices = geometry.draw_indices();
        let ranges = plan.cameras[0].draws.all().flat_map(|draw| indices.range(draw.piece, draw.level));
        (scale, ranges.map(|at| indices.all[at as usize]).collect())
    })
}

/// The same, with each level once, at the largest scale that draws it.
fn levels(data: &GeometryData) -> Vec<(f32, Vec<u32>)> {
    let mut levels: Vec<_> = drawn(data, true).collect();
    levels.dedup_by_key(|(_, indices)| indices.len());
    levels
}

fn triangles(positions: &[Vec3], indices: &[u32]) -> Vec<Triangle> {
    indices.chunks(3).map(|corners| [0, 1, 2].map(|at| positions[corners[at] as usize])).collect()
}

#[test]
fn a_simplified_ball_ring_or_landscape_with_a_spire_is_within_half_a_pixel() {
    let spire = |uv| if uv == Vec2::splat(0.5) { 0.6 } else { 0.0 };
    let land = shapes::terrain(20, |uv| (uv.x * 9.0).sin() * (uv.y * 7.0).cos() * 0.1 + spire(uv));
    for data in [sphere(1.0, 28), torus(1.0, 0.1, 28), land] {
        let real = triangles(&data.positions, &data.indices);
        let levels = levels(&data);
        for (scale, indices) in &levels {
            let level = triangles(&data.positions, indices);
            let pixels = farthest(&real, &level).max(farthest(&level, &real)) * scale / PIXEL;
            assert!(pixels <= 0.5, "{} of {} triangles are {pixels} pixels off", level.len(), real.len());
        }
        assert!(levels.len() >= 3, "only {} levels were drawn", levels.len());
    }
}

#[test]
fn a_texture_that_is_warped_over_a_flat_sheet_slips_by_less_than_half_a_pixel() {
    let mut data = shapes::terrain(24, |_| 0.0);
    let warped = |at: Vec2| at + 0.03 * Vec2::new((at.y * 5.0).sin(), (at.x * 4.0).sin());
    data.uvs[0] = data.positions.iter().map(|position| warped(position.xz())).collect();
    let levels = levels(&data);
    for (scale, indices) in &levels {
        for (position, real) in data.positions.iter().zip(&data.uvs[0]) {
            let shown = indices.chunks(3).find_map(|corners| {
                let [a, b, c] = [0, 1, 2].map(|at| data.positions[corners[at] as usize].xz() - position.xz());
                let weights = vec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / (b - a).perp_dot(c - a);
                let uv = (0..3).map(|at| data.uvs[0][corners[at] as usize] * weights[at]).sum::<Vec2>();
                (weights.is_finite() && weights.min_element() > -1e-4).then_some(uv)
            });
            let pixels = shown.expect("the sheet has no hole").distance(*real) * scale / PIXEL;
            assert!(pixels <= 0.5, "{pixels} pixels of slip with {} triangles", indices.len() / 3);
        }
    }
    assert!(levels.len() >= 3, "only {} levels were drawn", levels.len());
}

#[test]
fn no_simplified_triangle_joins_the_two_sides_of_a_seam() {
    let data = sphere(1.0, 40);
    for corners in levels(&data).iter().flat_map(|(_, indices)| indices.chunks(3)) {
        let [a, b, c] = [0, 1, 2].map(|at| data.uvs[0][corners[at] as usize].x);
        assert!(a.max(b).max(c) - a.min(b).min(c) < 0.75, "a triangle spans {a}, {b} and {c}");
    }
}

#[test]
fn the_border_of_a_sheet_keeps_every_vertex_so_that_it_meets_its_neighbours() {
    let data = shapes::terrain(16, |uv| (uv.x * 3.0).sin() * 0.05);
    let (_, coarsest) = levels(&data).pop().unwrap();
    let mut border = (0..).zip(&data.positions).filter(|(_, position)| position.xz().abs().max_element() == 1.0);
    assert!(coarsest.len() * 4 < data.indices.len() && border.all(|(vertex, _)| coarsest.contains(&vertex)));
}

#[test]
fn a_ball_of_positions_alone_is_simplified_unless_its_size_is_too_extreme_to_measure() {
    let ball = sphere(1.0, 16);
    for (size, simplified) in [(0.0, false), (1e-30, false), (1e-5, true), (1.0, true), (1e6, true), (1e18, false)] {
        let positions = ball.positions.iter().map(|position| position * size).collect();
        let geometry = Geometry::new(GeometryData { positions, indices: ball.indices.clone(), ..Default::default() });
        assert_eq!(geometry.unwrap().draw_indices().camera_pieces[0].levels.len() > 1, simplified, "size {size}");
    }
}

#[test]
fn with_the_setting_off_a_camera_draws_every_triangle() {
    let data = sphere(1.0, 28);
    assert!(drawn(&data, false).all(|(_, indices)| indices.len() == data.indices.len()));
}

#[test]
fn a_camera_draws_little_of_a_large_mesh_besides_every_triangle_in_view() {
    for (cells, copies) in [(256, 1), (64, 3)] {
        let data = shapes::terrain(cells, |_| 0.0);
        let geometry = Geometry::new(data.clone()).unwrap();
        let mut stage = Stage::seen_from(vec3(20.0, 8.0, 21.0), vec3(20.0, 0.0, 20.0));
        // The second copy is wholly in view, between two that are not.
        let places = [(Vec3::ZERO, 40.0), (vec3(20.0, 0.0, 20.0), 1.0), (Vec3::X * 30.0, 40.0)];
        let place = |&(centre, scale): &(Vec3, f32)| stage.place(geometry.clone(), centre, Vec3::splat(scale));
        let meshes: Vec<_> = places[..copies].iter().map(place).collect();
        let mut dry = Dry::new();
        dry.settings.mesh_lod = false;
        let plan = dry.plan(&stage.scene);
        let CameraPlan { camera, draws, .. } = &plan.cameras[0];

        let mut drawn = HashSet::new();
        for draw in draws.all() {
            let range = dry.gathered.classes.get(draw.class).indices_in_runs(draw.piece, draw.level, draw.runs.clone());
            for item in draw.items.clone().map(|item| draws.items[item as usize]) {
                let indices = &geometry.draw_indices().all[range.start as usize..range.end as usize];
                assert!(indices.chunks(3).all(|corners| drawn.insert((item.mesh, corners))), "drawn twice");
            }
        }
        assert_eq!(plan.stats.meshes.triangles, drawn.len() as u64);
        for (mesh, (centre, scale)) in meshes.iter().zip(places) {
            let is_in_view = |&vertex: &u32| {
                let offset = centre + data.positions[vertex as usize] * scale - camera.eye;
                let clip = camera.view_proj * offset.extend(1.0);
                clip.x.abs().max(clip.y.abs()) < clip.w
            };
            let in_view: Vec<_> = data.indices.chunks(3).filter(|corners| corners.iter().any(is_in_view)).collect();
            assert!(!in_view.is_empty() && in_view.iter().all(|&corners| drawn.contains(&(mesh.slot(), corners))));
            let count = drawn.iter().filter(|(slot, _)| *slot == mesh.slot()).count();
            assert!(count <= in_view.len().max(data.indices.len() / 3 * 2 / 3), "{count} triangles were drawn");
        }
    }
}
