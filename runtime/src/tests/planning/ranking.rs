//! Who gets a slot when there are too few, and who went without.

use glam::{Vec3, vec3};

use crate::Light;
use crate::contract::as_usize::{MAX_POINT_SHADOW_CASTERS, MAX_SELF_SHADOW_CASTERS, MAX_SPOT_SHADOW_CASTERS};
use crate::tests::support::{Dry, Stage, counts, each_light};

#[test]
fn the_light_that_matters_least_now_goes_without_whoever_came_first() {
    for (kind, slots, views) in [(1, MAX_SPOT_SHADOW_CASTERS, 1), (2, MAX_POINT_SHADOW_CASTERS, 6)] {
        assert!(slots >= 32);
        let mut stage = Stage::floor();
        let light = each_light(Vec3::Y * 4.0)[kind].clone();
        let dimmest = stage.add(Light { intensity: 1.0, ..light.clone() });
        let others: Vec<_> = (1..slots).map(|_| stage.add(light.clone())).collect();
        let mut dry = Dry::new();
        let mut frame = |stage: &Stage| {
            let stats = dry.frame(&stage.scene);
            (counts(stats.families.total()), stats.unshadowed_lights)
        };
        let all = slots as u32 * views;
        assert_eq!(frame(&stage), ((all, 0), vec![]));
        stage.add(light);
        assert_eq!(frame(&stage), ((views, all - views), vec![dimmest]));
        stage.edit(others[3], |light| light.position.z = -60.0);
        stage.edit(others[3], |light| light.range = None);
        assert_eq!(frame(&stage).1, [others[3]]);
        stage.remove(others[0]);
        assert_eq!(frame(&stage), ((views, all - views), vec![]));
    }
}

#[test]
fn a_light_out_of_view_takes_no_slot_and_is_not_reported() {
    let mut stage = Stage::floor();
    for _ in 0..=MAX_POINT_SHADOW_CASTERS {
        stage.add(Light { range: Some(2.0), ..Light::point(vec3(0.0, 9.0, 12.0), 1e3) });
    }
    stage.add(Light::point(Vec3::Y, 0.1));
    let stats = Dry::new().frame(&stage.scene);
    assert_eq!((stats.families.point.recorded, stats.unshadowed_lights), (6, vec![]));
}

#[test]
fn the_brightest_directional_light_that_casts_is_the_sun() {
    let mut stage = Stage::floor();
    stage.add(Light { cast_shadows: false, ..Light::sun(Vec3::NEG_Y, 9.0) });
    let [dim, bright] = [1.0, 2.0].map(|lux| stage.add(Light::sun(vec3(lux, -1.0, 0.0), lux)));
    let mut dry = Dry::new();
    assert_eq!(dry.frame(&stage.scene).unshadowed_lights, [dim]);
    stage.edit(dim, |light| light.intensity = 3.0);
    let stats = dry.frame(&stage.scene);
    assert_eq!((counts(stats.families.cascade), stats.unshadowed_lights), ((4, 0), vec![bright]));
}

#[test]
fn the_character_that_looks_smallest_goes_without_a_self_map() {
    let mut stage = Stage::floor();
    stage.add(Light::sun(Vec3::NEG_ONE, 2.0));
    let (far_mesh, far) = stage.character(vec3(0.0, 0.0, -6.0), 0.0);
    let row = (0..MAX_SELF_SHADOW_CASTERS).map(|at| stage.character(Vec3::Z * 0.1 * at as f32, 0.0).1);
    let row = row.collect::<Vec<_>>();
    let mut dry = Dry::new();
    let stats = dry.frame(&stage.scene);
    assert_eq!((stats.families.self_shadow.recorded as usize, stats.unslotted_characters), (row.len(), vec![far]));
    stage.shift(far_mesh, Vec3::Z * 8.0);
    assert_eq!(dry.frame(&stage.scene).unslotted_characters, [row[0]]);
}
