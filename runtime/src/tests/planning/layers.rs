//! What render layers cost in shadow views and in bytes.

use std::mem::offset_of;

use glam::{Vec3, vec3};

use crate::contract::{self as c, LightRecord, MeshRecord};
use crate::tests::support::{Dry, Stage, counts};
use crate::{Handle, Light, Mesh, RenderLayers};

/// A spot light on layer 1 and a point light on layer 2, both over one block; the camera sees layers 0 to 3.
fn two_lights(block_layers: RenderLayers) -> (Stage, Handle<Mesh>, Handle<Light>) {
    let mut stage = Stage::seen_from(vec3(0.0, 3.0, 12.0), Vec3::ZERO);
    stage.edit_camera(|camera| camera.layers = [0, 1, 2, 3].into());
    stage.add(Light { layers: [1].into(), ..Light::spot(Vec3::Y * 5.0, Vec3::NEG_Y, 0.5, 10.0) });
    let point = stage.add(Light { layers: [2].into(), ..Light::point(Vec3::Y * 5.0, 10.0) });
    let block = stage.block(Vec3::ZERO, Vec3::ONE);
    stage.edit(block, |mesh| mesh.layers = block_layers);
    (stage, block, point)
}

#[test]
fn a_light_that_does_not_reach_a_mesh_draws_no_shadow_of_it() {
    let families = Dry::new().families(&two_lights([2].into()).0.scene);
    assert_eq!((families.spot.candidate_draws, families.spot.drawn_draws, families.point.drawn_draws), (1, 0, 1));
}

#[test]
fn an_edit_of_a_mesh_s_layers_records_just_the_views_that_it_enters_or_leaves() {
    let (mut stage, block, _) = two_lights([1].into());
    let mut dry = Dry::after(&stage.scene);
    let steps: [(&[u32], _); 6] =
        [(&[1, 3], [0, 0]), (&[1, 2], [0, 1]), (&[2, 99], [1, 0]), (&[1], [1, 1]), (&[0], [1, 0]), (&[], [0, 0])];
    for (layers, wanted) in steps {
        stage.edit(block, |mesh| mesh.layers = layers.iter().copied().collect());
        assert_eq!(dry.recorded(&stage.scene)[3..], wanted, "on {layers:?}");
    }
}

#[test]
fn an_edit_of_a_light_s_or_a_camera_s_layers_records_just_the_views_that_gain_or_lose_a_caster() {
    let (mut stage, _, point) = two_lights([3, 20].into());
    let mut dry = Dry::after(&stage.scene);
    let mut frame = |stage: &Stage| counts(dry.families(&stage.scene).total());
    stage.edit(point, |light| light.layers = [0, 2].into());
    assert_eq!(frame(&stage), (0, 7));
    stage.edit(point, |light| light.layers = [2, 30].into());
    assert_eq!(frame(&stage), (1, 6));
    stage.edit_camera(|camera| camera.layers = [1, 2, 20].into());
    assert_eq!(frame(&stage), (0, 7));
    stage.edit_camera(|camera| camera.layers = [1, 2].into());
    assert_eq!(frame(&stage), (1, 6));
    stage.edit_camera(|camera| camera.shadow_layers = [3].into());
    assert_eq!(frame(&stage), (1, 6));
}

#[test]
fn two_cameras_over_a_still_scene_record_nothing_whatever_their_layers() {
    let mut dice = crate::tests::support::Dice(7);
    for _ in 0..40 {
        let mut stage = Stage::courtyard();
        stage.second_camera(|camera| (camera.layers, camera.shadow_layers) = (dice.layers(), dice.layers()));
        stage.edit_camera(|camera| camera.layers = dice.layers().with(0));
        stage.edit_each(|mesh: &mut Mesh| mesh.layers = dice.layers());
        stage.edit_each(|light: &mut Light| light.layers = dice.layers().with(0));
        let mut dry = Dry::new();
        let views = dry.families(&stage.scene).total().recorded;
        assert!(views >= 11);
        assert_eq!(counts(dry.families(&stage.scene).total()), (0, views));

        // A change elsewhere makes the planner compare every view again.
        stage.block(Vec3::NEG_Y * 1e4, Vec3::ONE);
        assert_eq!(counts(dry.families(&stage.scene).total()), (0, views));
    }
}

#[test]
fn the_layer_bits_travel_in_padding_and_in_the_flags_so_that_no_block_grew() {
    let without_layers = (offset_of!(MeshRecord, flags) + size_of::<u32>()).next_multiple_of(16);
    assert_eq!((size_of::<MeshRecord>(), size_of::<LightRecord>()), (without_layers, 64));

    let (mut stage, _, point) = two_lights([1, 14, 15].into());
    stage.edit(point, |light| light.layers = [2, 700].into());
    let mut dry = Dry::new();
    assert_eq!(dry.plan(&stage.scene).cameras[0].lights[1].flags, 0x8004 << 16 | c::LIGHT_HAS_CUBE);
    assert_eq!(dry.gathered.mesh_records.all[0].layers, 0xc002);
}
