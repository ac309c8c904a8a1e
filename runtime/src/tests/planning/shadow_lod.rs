//! A simplified caster is within a texel of the real one, by measurement and not by the simplifier's estimate.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::contract::ShadowJob;
use crate::shapes::{lathe, sphere, torus};
use crate::tests::support::{Dice, Dry, Stage, each_light, shapes};
use crate::{Geometry, GeometryData, Light};

pub type Triangle = [Vec3; 3];

fn distance(point: Vec3, [a, b, c]: Triangle) -> f32 {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize()).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-30);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.into_iter().map(to_edge).fold(f32::MAX, f32::min)
}

/// The farthest that a corner or a random point of one surface is from the other.
pub fn farthest(from: &[Triangle], to: &[Triangle]) -> f32 {
    let mut dice = Dice(1);
    let points = from.iter().flat_map(|&[a, b, c]| [a, a.lerp(b.lerp(c, dice.unit()), dice.unit().sqrt())]);
    let spheres: Vec<_> = to.iter().map(|&[a, b, c]| (a, a.distance(b).max(a.distance(c)))).collect();
    points.fold(0.0, |worst, point| {
        let mut nearest = f32::MAX;
        for (&triangle, &(centre, radius)) in to.iter().zip(&spheres) {
            if point.distance(centre) - radius < nearest.min(worst + 0.3) {
                nearest = nearest.min(distance(point, triangle));
            }
            if nearest <= worst {
                return worst;
            }
        }
        nearest
    })
}

fn true_errors(geometry: &Geometry) -> Vec<f32> {
    let positions = &geometry.data().positions;
    let drawn = geometry.draw_indices();
    let triangles = |indices: &[u32]| -> Vec<Triangle> {
        indices.chunks(3).map(|corners| [0, 1, 2].map(|at| positions[corners[at] as usize])).collect()
    };
    let real = triangles(&geometry.data().indices);
    let levels = drawn
        .shadow_levels
        .iter()
        .map(|level| triangles(&drawn.all[level.range.start as usize..level.range.end as usize]));
    levels
        .map(|level| if level.len() == real.len() { 0.0 } else { farthest(&real, &level).max(farthest(&level, &real)) })
        .collect()
}

/// Draws the shape ever smaller under each light, and checks every level that a view picks.
fn check(data: GeometryData) {
    let geometry = Geometry::new(data).unwrap();
    let errors = true_errors(&geometry);
    let mut coarsest = 0;
    for scale in (0..60).map(|step| 2.0 * 0.9_f32.powi(step)) {
        let mut stage = Stage::seen_from(vec3(0.0, 2.0, 6.0), Vec3::ZERO);
        stage.place(geometry.clone(), Vec3::ZERO, Vec3::splat(scale));
        stage.add_each(each_light(vec3(2.0, 5.0, 1.0)));
        let plan = Dry::new().plan(&stage.scene);
        let jobs = &plan.shadows.jobs;
        for draw in plan.shadows.families.iter().flat_map(|family| &family.groups).flat_map(|group| &group.draws) {
            for item in &jobs.items[draw.items.start as usize..draw.items.end as usize] {
                let ShadowJob { view_proj, origin, .. } = jobs.records[item.job as usize];
                let view = plan.cameras[0]
                    .shadow_views
                    .iter()
                    .find(|view| view.view_proj.x_axis == view_proj.x_axis && view.view_proj.z_axis == view_proj.z_axis)
                    .unwrap();
                let texels = errors[draw.level] * scale / (view.texel * (view_proj * (-origin).extend(1.0)).w.abs());
                assert!(texels <= 1.0, "level {} at scale {scale} is {texels} texels off", draw.level);
                coarsest = coarsest.max(draw.level);
            }
        }
    }
    assert!(coarsest >= 3, "only level {coarsest} was ever drawn");
}

#[test]
fn a_simplified_ball_or_ring_is_within_a_texel() {
    check(sphere(1.0, 28));
    check(torus(1.0, 0.1, 28));
}

#[test]
fn a_simplified_landscape_with_one_spire_is_within_a_texel() {
    let spire = |uv| if uv == Vec2::splat(0.5) { 0.6 } else { 0.0 };
    check(shapes::terrain(20, |uv| (uv.x * 9.0).sin() * (uv.y * 7.0).cos() * 0.1 + spire(uv)));
}

#[test]
fn a_simplified_thin_plate_keeps_its_outline_within_a_texel() {
    let top = [0.0, 0.3, 0.6, 0.8, 1.0].map(|radius| vec2(radius, 0.002));
    let profile: Vec<_> = top.into_iter().chain(top.into_iter().rev().map(|point| point * vec2(1.0, -1.0))).collect();
    check(lathe(&profile, 40));
}

#[test]
fn a_simplified_ball_keeps_its_aerial_within_a_texel() {
    let aerial = [vec2(0.0, 1.6), vec2(0.004, 1.6), vec2(0.004, 1.3), vec2(0.004, 1.0)];
    let round = (1..14).map(|ring| Vec2::from((ring as f32 / 14.0 * PI).sin_cos()));
    check(lathe(&Vec::from_iter(aerial.into_iter().chain(round).chain([Vec2::NEG_Y])), 20));
}

#[test]
fn with_the_setting_off_every_view_draws_every_triangle() {
    let mut stage = Stage::seen_from(vec3(0.0, 2.0, 6.0), Vec3::ZERO);
    stage.place(shapes::ball(14), Vec3::ZERO, Vec3::splat(0.02));
    stage.add(Light::sun(Vec3::NEG_ONE, 1.0));
    let mut dry = Dry::new();
    let simplified = dry.families(&stage.scene).cascade;
    dry.settings.shadow_lod = false;
    let full = dry.families(&stage.scene).cascade;
    assert_eq!(full.triangles, full.drawn_draws * 28 * 13 * 2);
    assert!(simplified.drawn_draws == full.drawn_draws && simplified.triangles * 4 < full.triangles);
}

#[test]
fn a_repair_over_a_large_mesh_draws_only_the_pieces_under_it() {
    let mut stage = Stage::seen_from(vec3(0.0, 2.0, 6.0), Vec3::ZERO);
    let land = Geometry::new(shapes::terrain(256, |uv| (uv.x * 9.0).sin() * 0.01)).unwrap();
    let pieces = &land.draw_indices().shadow_pieces;
    assert_eq!(pieces.iter().map(|piece| piece.levels[0].range.len()).sum::<usize>(), 256 * 256 * 6);
    stage.place(land.clone(), Vec3::ZERO, Vec3::splat(4.0));
    let ball = stage.place(shapes::ball(4), vec3(1.0, 0.3, 1.0), Vec3::splat(0.05));
    stage.add(Light::spot(Vec3::Y * 8.0, Vec3::NEG_Y, 0.8, 100.0));
    let mut dry = Dry::new();
    dry.settings.shadow_lod = false;
    let whole = dry.families(&stage.scene).spot;
    stage.scene.edit(ball, |ball| ball.transform.w_axis.x += 0.02).unwrap();
    let repair = dry.families(&stage.scene).spot;
    assert_eq!((pieces.len(), repair.repaired), (4, 1));
    assert!(whole.triangles > 256 * 256 * 2 && repair.triangles * 3 < whole.triangles, "{repair:?} of {whole:?}");
}
