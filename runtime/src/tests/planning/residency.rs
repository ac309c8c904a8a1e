//! Which edits record which views.

use std::sync::Arc;

use glam::{Vec3, vec3};

use crate::plan::FramePlan;
use crate::tests::support::{Dry, Stage, counts, each_light};
use crate::{Handle, Light, Material, Mesh};

/// A point light at the origin with one caster in each face, and in no other.
fn six_faces() -> (Stage, Handle<Light>, [Handle<Mesh>; 6]) {
    let mut stage = Stage::seen_from(vec3(0.0, 3.0, 12.0), Vec3::ZERO);
    let light = stage.add(Light { range: Some(20.0), ..Light::point(Vec3::ZERO, 10.0) });
    let axes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    let casters = std::array::from_fn(|face| stage.block(axes[face] * 4.0, Vec3::splat(0.4 + 0.1 * face as f32)));
    (stage, light, casters)
}

fn recorded_layers(plan: &FramePlan) -> Vec<i32> {
    let mut layers: Vec<_> = plan.shadows.jobs.layers.iter().map(|&layer| layer as i32).collect();
    layers.dedup();
    layers
}

#[test]
fn each_of_six_faces_is_offered_every_caster_and_accepts_its_own() {
    let (stage, _, casters) = six_faces();
    let plan = Dry::new().plan(&stage.scene);
    let point = plan.stats.families.point;
    assert_eq!((counts(point), point.candidate_draws, point.drawn_draws), ((6, 0), 36, 6));
    let mut drawn: Vec<_> = plan.shadows.jobs.items.iter().map(|item| (item.job, item.mesh)).collect();
    drawn.sort_unstable();
    assert_eq!(drawn, (0..).zip(casters.map(Handle::slot)).collect::<Vec<_>>());
}

#[test]
fn a_change_of_range_or_position_alone_records_all_six_faces() {
    let (mut stage, light, _) = six_faces();
    let mut dry = Dry::after(&stage.scene);
    let edits: [fn(&mut Light); 3] =
        [|light| light.range = Some(21.0), |light| light.range = None, |light| light.position.y += 1e-3];
    for edit in edits {
        assert_eq!(counts(dry.families(&stage.scene).point), (0, 6));
        stage.edit(light, edit);
        let point = dry.families(&stage.scene).point;
        assert_eq!((counts(point), point.repaired, point.drawn_draws), ((6, 0), 0, 6));
    }
}

#[test]
fn a_slot_that_another_light_inherits_is_recorded_even_if_it_looks_the_same_way() {
    let [_, spot, point] = each_light(vec3(1.0, 5.0, 0.0));
    for (light, views) in [(spot, 1), (point, 6)] {
        let mut stage = Stage::floor();
        let first = stage.add(light.clone());
        let mut dry = Dry::after(&stage.scene);
        stage.remove(first);
        assert_eq!(stage.add(light).slot(), first.slot());
        let plan = dry.plan(&stage.scene);
        assert_eq!(counts(plan.stats.families.total()), (views, 0));
        assert_eq!(recorded_layers(&plan), Vec::from_iter(0..views as i32));
    }
}

#[test]
fn a_change_of_bias_or_colour_reuses_every_view_and_still_reaches_the_shaders() {
    let mut stage = Stage::courtyard();
    let mut dry = Dry::after(&stage.scene);
    for light in stage.all::<Light>() {
        stage.edit(light, |light| (light.shadow_bias, light.colour) = (2.5, Vec3::X));
    }
    let plan = dry.plan(&stage.scene);
    assert_eq!(plan.stats.families.named().map(|(_, family)| counts(family)), [(0, 4), (0, 4), (0, 1), (0, 1), (0, 6)]);
    assert_eq!(plan.cameras[0].lights.iter().map(|light| light.shadow_bias).collect::<Vec<_>>(), [2.5; 3]);
    let fresh = Dry::new().plan(&stage.scene);
    assert_eq!(plan.cameras[0].shadow_views, fresh.cameras[0].shadow_views);
}

#[test]
fn a_caster_that_moves_inside_one_face_records_it_and_reuses_five() {
    let (mut stage, _, casters) = six_faces();
    let mut dry = Dry::after(&stage.scene);
    for (caster, face) in casters.into_iter().zip(0..) {
        stage.shift(caster, Vec3::splat(0.1));
        let plan = dry.plan(&stage.scene);
        assert_eq!(recorded_layers(&plan), [face]);
        assert_eq!(counts(dry.commit(plan).families.point), (1, 5));
    }
}

#[test]
fn a_caster_that_leaves_a_face_dirties_the_face_that_it_left() {
    let (mut stage, _, [right, left, ..]) = six_faces();
    let mut dry = Dry::after(&stage.scene);
    stage.shift(right, vec3(-4.0, 0.0, 8.0));
    let plan = dry.plan(&stage.scene);
    assert_eq!(recorded_layers(&plan), [0, 4]);
    dry.commit(plan);

    stage.shift(left, Vec3::NEG_X * 100.0);
    let plan = dry.plan(&stage.scene);
    assert_eq!((recorded_layers(&plan), plan.stats.families.point.drawn_draws), (vec![1], 0));
}

#[test]
fn adding_removing_or_disabling_a_light_records_no_other() {
    for (kind, views) in [(1, 1), (2, 6)] {
        let mut stage = Stage::floor();
        let light = |x: f32| each_light(vec3(x, 5.0, 0.0))[kind].clone();
        let [first, second, _] = [-2.0, 0.0, 2.0].map(|x| stage.add(light(x)));
        let mut dry = Dry::after(&stage.scene);
        let mut frame = |stage: &Stage| counts(dry.families(&stage.scene).total());
        stage.remove(first);
        assert_eq!(frame(&stage), (0, 2 * views));
        // The brightest takes the first slot from another.
        stage.add(Light { intensity: 1e4, ..light(3.0) });
        assert_eq!(frame(&stage), (views, 2 * views));
        stage.edit(second, |light| light.enabled = false);
        assert_eq!(frame(&stage), (0, 2 * views));
        stage.edit(second, |light| light.enabled = true);
        assert_eq!(frame(&stage), (views, 2 * views));
    }
}

#[test]
fn a_paused_character_is_neither_posed_nor_recorded_again() {
    let mut stage = Stage::courtyard();
    let (mesh, skin) = stage.character(Vec3::X, 0.0);
    let mut dry = Dry::after(&stage.scene);
    let mut show = |bend: f32, weight: f32| {
        stage.edit(skin, |skin| *skin = crate::tests::support::shapes::bent(bend));
        stage.edit(mesh, |mesh| mesh.morph_weights = vec![weight]);
        let plan = dry.plan(&stage.scene);
        (dry.gathered.reposed.len(), dry.commit(plan).families.named().map(|(_, family)| family.recorded > 0))
    };
    let moved = (1, [true, false, true, true, true]);
    let paused = (0, [false; 5]);
    assert_eq!([show(0.5, 0.0), show(0.5, 0.0), show(0.5, 0.2), show(0.5, 0.2)], [moved, paused, moved, paused]);
}

#[test]
fn edits_that_no_shadow_can_show_record_nothing() {
    let mut stage = Stage::courtyard();
    let block = stage.block(Vec3::Y, Vec3::ONE);
    let ghost = stage.block(Vec3::X, Vec3::ONE);
    stage.edit(ghost, |mesh| mesh.cast_shadows = false);
    let mut dry = Dry::after(&stage.scene);
    stage.edit(stage.white, |white| (white.roughness, white.base_colour.w) = (0.1, 0.3));
    stage.paint(block, Material::coloured(Vec3::X));
    stage.shift(ghost, Vec3::ONE);
    stage.shift(block, Vec3::ONE);
    stage.shift(block, Vec3::NEG_ONE);
    stage.edit_camera(|camera| camera.exposure = 3.0);
    stage.scene.set_time(7.0).unwrap();
    assert_eq!(dry.recorded(&stage.scene), [0; 5]);
}

/// A square of small blocks on a floor, under each kind of light. The mesh is the middle one.
fn crowd(side: usize) -> (Stage, Handle<Mesh>) {
    let mut stage = Stage::floor();
    let place = |at: usize| (vec3((at % side) as f32, 0.0, (at / side) as f32) / side as f32 - 0.5).with_y(0.01) * 6.0;
    let blocks: Vec<_> = (0..side * side).map(|at| stage.block(place(at), Vec3::splat(0.1))).collect();
    stage.add_each(each_light(vec3(0.5, 6.0, 0.0)));
    (stage, blocks[side * (side + 1) / 2])
}

#[test]
fn a_dirty_view_is_repaired_where_the_mover_was_and_is_and_nowhere_between() {
    let (mut stage, mover) = crowd(20);
    let mut dry = Dry::new();
    let whole = dry.families(&stage.scene).total();
    stage.shift(mover, vec3(2.0, 0.0, 2.0));
    let plan = dry.plan(&stage.scene);
    let repair = plan.stats.families.total();
    let rects = &plan.shadows.jobs.rects;
    assert!(repair.recorded >= 3 && repair.repaired == repair.recorded, "{repair:?}");
    assert!(repair.drawn_draws * 30 < whole.drawn_draws, "{repair:?} against {whole:?}");
    assert!(rects.iter().all(|rect| (rect.max - rect.min).max_element() < 64), "{rects:?}");
}

#[test]
fn without_reuse_every_frame_draws_just_what_the_first_did() {
    let stage = Stage::courtyard();
    let mut dry = Dry::new();
    let first = dry.families(&stage.scene);
    dry.settings.reuse = false;
    assert_eq!([dry.families(&stage.scene), dry.families(&stage.scene)], [first; 2]);
}

#[test]
fn an_idle_frame_looks_at_no_caster() {
    let (mut stage, _) = crowd(20);
    stage.character(Vec3::ZERO, 0.3);
    stage.second_camera(|camera| camera.layers = [0, 3].into());
    let mut dry = Dry::new();
    let first = dry.plan(&stage.scene);
    let lists: Vec<_> = first.cameras.iter().map(|camera| camera.draws.clone()).collect();
    dry.commit(first);

    // Gathering, culling or comparing any mesh would now index an empty list.
    let revision = dry.gathered.revision;
    let _ = std::mem::take(&mut dry.gathered.cull_data);
    let idle = dry.plan(&stage.scene);
    assert_eq!((dry.gathered.revision, dry.gathered.mesh_records.stale.len()), (revision, 0));
    assert!(idle.cameras.iter().zip(&lists).all(|(camera, list)| Arc::ptr_eq(&camera.draws, list)));
    let total = idle.stats.families.total();
    assert_eq!((counts(total), total.candidate_draws, idle.shadows.jobs.records.len()), ((0, 16), 0, 0));
}

#[test]
fn a_plan_that_is_not_committed_leaves_no_trace() {
    let (mut stage, light, [caster, ..]) = six_faces();
    let mut dry = Dry::new();
    dry.plan(&stage.scene);
    assert_eq!(counts(dry.families(&stage.scene).point), (6, 0));

    stage.shift(caster, Vec3::splat(0.1));
    let dropped = dry.plan(&stage.scene).stats;
    assert_eq!((counts(dropped.families.point), dry.frame(&stage.scene)), ((1, 5), dropped));

    stage.edit(light, |light| light.position.x = 1.0);
    dry.plan(&stage.scene);
    stage.edit(light, |light| light.position.x = 0.0);
    assert_eq!(counts(dry.families(&stage.scene).point), (0, 6));
}

#[test]
fn a_renderer_that_fell_behind_the_journal_still_finds_just_what_changed() {
    let (mut stage, _, [right, _, above, ..]) = six_faces();
    let mut dry = Dry::after(&stage.scene);
    stage.shift(above, Vec3::splat(0.25));
    for step in 0..1000 {
        stage.shift(right, Vec3::Y * if step % 2 == 0 { 0.5 } else { -0.5 });
    }
    assert_eq!(recorded_layers(&dry.plan(&stage.scene)), [2]);
}

#[test]
fn a_clone_of_the_scene_records_what_differs_and_another_scene_records_all() {
    let (mut stage, _, [_, left, ..]) = six_faces();
    let mut dry = Dry::after(&stage.scene);
    let clone = stage.scene.clone();
    assert_eq!(counts(dry.families(&clone).point), (0, 6));
    stage.remove(left);
    for scene in [&stage.scene, &clone, &stage.scene] {
        assert_eq!(counts(dry.families(scene).point), (1, 5));
    }
    assert_eq!(counts(dry.families(&six_faces().0.scene).point), (6, 0));
    assert_eq!((dry.frame(&crate::Scene::new()).valid_mask, dry.gathered.caster_count), (0, 0));
}
