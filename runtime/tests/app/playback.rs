//! Animations that play once, and that fade into each other.

use std::f32::consts::FRAC_PI_2;

use serde_json::json;
use shaderpact_runtime::glam::{Mat4, Quat, Vec3, vec3};
use shaderpact_runtime::{Camera, Error, Light, Material, Mesh, Model, Playback, Projection, Scene};

use crate::gltf::{Gltf, UNSIGNED_BYTE};
use crate::{all, picture, renderer};

/// Each of its animations moves node 0 along one axis: by 2 in a second, by 8 in two, or not at all.
fn walker() -> Gltf {
    let mut file = Gltf::triangle();
    file.animation("Walk", 0, "translation", "VEC3", &[&[0.0; 3], &[2.0, 0.0, 0.0]]);
    file.animation("Jump", 0, "translation", "VEC3", &[&[0.0; 3], &[0.0, 4.0, 0.0], &[0.0, 8.0, 0.0]]);
    file.animation("Stand", 0, "translation", "VEC3", &[&[0.0, 0.0, 4.0]]);
    file
}

fn place_at(model: &mut Model, seconds: f64) -> Vec3 {
    model.set_time(seconds).unwrap();
    all::<Mesh>(model)[0].transform.w_axis.truncate()
}

#[test]
fn an_animation_has_a_length_starts_when_it_is_played_and_loops_or_holds_its_end() {
    let mut model = walker().load();
    let listed: Vec<_> = model.animations().into_iter().map(|it| (it.name, it.duration)).collect();
    assert_eq!(listed, [("Walk".into(), 1.0), ("Jump".into(), 2.0), ("Stand".into(), 0.0)]);
    for (playback, heights, ends) in [
        (Playback::LOOP, [0.0, 2.0, 4.0], false),
        (Playback::ONCE, [0.0, 2.0, 8.0], true),
        (Playback::ONCE.at_speed(0.5), [0.0, 1.0, 6.0], false),
        (Playback::ONCE.at_speed(-1.0), [8.0, 6.0, 0.0], true),
        (Playback::LOOP.at_speed(-1.0), [8.0, 6.0, 4.0], false),
    ] {
        model.set_time(10.5).and_then(|()| model.play("Jump", playback)).unwrap();
        assert!(!model.instance().is_finished());
        assert_eq!([10.5, 11.0, 13.5].map(|time| place_at(&mut model, time)), heights.map(|y| Vec3::Y * y));
        assert_eq!(model.instance().is_finished(), ends, "{playback:?}");
    }
}

#[test]
fn a_fade_mixes_two_running_animations_and_one_that_interrupts_it_makes_no_jump() {
    let mut model = walker().load();
    model.set_time(0.25).and_then(|()| model.play("Jump", Playback::ONCE.fading_in(0.5))).unwrap();
    // At 0.5, the walk is at x = 1, the jump at y = 1, and each has half.
    let wanted = [vec3(0.0, 3.0, 0.0), vec3(0.5, 0.0, 0.0), vec3(0.5, 0.5, 0.0)];
    assert_eq!([1.0, 0.25, 0.5].map(|time| place_at(&mut model, time)), wanted);

    model.play("Stand", Playback::LOOP.fading_in(1.0)).unwrap();
    let wanted = [vec3(0.5, 0.5, 0.0), vec3(0.0, 1.5, 2.0), vec3(0.0, 0.0, 4.0)];
    assert_eq!([0.5, 1.0, 1.5].map(|time| place_at(&mut model, time)), wanted);
}

#[test]
fn what_only_one_side_of_a_fade_changes_is_mixed_with_its_value_at_rest() {
    let mut file = Gltf::triangle();
    file.primitive()["targets"] = json!([{"POSITION": 0}]);
    file.json["nodes"][0]["weights"] = json!([0.2]);
    file.primitive()["material"] =
        file.add("materials", json!({"pbrMetallicRoughness": {"roughnessFactor": 0.2}})).into();
    file.light(json!({"type": "point", "intensity": 2}), json!({"translation": [0, 0, 3]}));
    let camera = file.add("cameras", json!({"perspective": {"yfov": 0.5, "znear": 0.1}}));
    file.add("nodes", json!({"camera": camera, "translation": [0, 0, 5]}));
    file.animation("Turn", 0, "rotation", "VEC4", &[&Quat::from_rotation_z(FRAC_PI_2).to_array()]);
    file.animation("Smile", 0, "weights", "SCALAR", &[&[1.0]]);
    file.pointer("/materials/0/pbrMetallicRoughness/roughnessFactor", "SCALAR", &[&[1.0]]);
    file.pointer("/extensions/KHR_lights_punctual/lights/0/intensity", "SCALAR", &[&[10.0]]);
    file.pointer("/cameras/0/perspective/yfov", "SCALAR", &[&[0.9]]);
    let hide = file.pointer("/nodes/0/extensions/KHR_node_visibility/visible", "SCALAR", &[&[0.0]]);
    file.json["animations"][hide]["samplers"][0]["output"] = file.accessor("SCALAR", UNSIGNED_BYTE, &[0u8]).into();
    file.json["animations"][hide]["samplers"][0]["interpolation"] = "STEP".into();
    file.animation("Rise", 0, "translation", "VEC3", &[&[0.0, 4.0, 0.0]]);
    file.animation("Sink", 0, "translation", "VEC3", &[&[0.0, -4.0, 0.0]]);

    let mut model = file.load();
    model.play("Sink", Playback::LOOP.fading_in(1.0)).unwrap();
    for (seconds, wanted, visible) in
        [(0.25, [67.5, 2.0, 0.8, 0.8, 8.0, 0.8], false), (1.0, [0.0, -4.0, 0.2, 0.2, 2.0, 0.5], true)]
    {
        model.set_time(seconds).unwrap();
        let Projection::Perspective { fov_y, .. } = all::<Camera>(&model)[0].projection else { unreachable!() };
        let mesh = &all::<Mesh>(&model)[0];
        let turn = mesh.transform.x_axis.y.atan2(mesh.transform.x_axis.x).to_degrees();
        let roughness = model.scene().get::<Material>(mesh.material).unwrap().roughness;
        let found =
            [turn, mesh.transform.w_axis.y, mesh.morph_weights[0], roughness, all::<Light>(&model)[0].intensity, fov_y];
        assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-3), "{found:?}");
        assert_eq!(mesh.visible, visible);
    }
}

#[test]
fn a_character_halfway_through_a_fade_is_drawn_as_one_that_was_posed_there() {
    let lifted = |heights: &[f32]| {
        let mut file = crate::animation::skinned();
        let camera = file.add("cameras", json!({"perspective": {"yfov": 1, "znear": 0.1}}));
        file.add("nodes", json!({"camera": camera, "translation": [0.5, 1, 4]}));
        for &height in heights {
            file.animation(&height.to_string(), 1, "translation", "VEC3", &[&[0.0, height, 0.0]]);
        }
        file.load()
    };
    let mut fading = lifted(&[1.0, 2.0]);
    let mut renderer = renderer([48, 48]);
    fading.play("2", Playback::LOOP.fading_in(2.0)).unwrap();
    let first = picture(&mut renderer, &mut fading);
    fading.set_time(1.0).unwrap();
    let halfway = picture(&mut renderer, &mut fading);
    assert!(crate::difference(&halfway, &first) > 0.02);
    assert!(crate::difference(&halfway, &picture(&mut renderer, &mut lifted(&[1.5]))) < 0.002);
}

#[test]
fn copies_play_apart_and_a_refused_request_changes_nothing() {
    let model = walker().load();
    let mut scene = Scene::new();
    let mut copies = [(); 2].map(|()| model.add_to(&mut scene, Mat4::IDENTITY).unwrap());
    copies[1].play(&mut scene, "Jump", Playback::ONCE).unwrap();
    let missing = copies[0].play(&mut scene, "Fly", Playback::ONCE).unwrap_err();
    assert!(matches!(missing, Error::NotFound { kind: "animation", available, .. } if available.len() == 3));
    for bad in [Playback::ONCE.fading_in(-1.0), Playback::ONCE.fading_in(f64::NAN), Playback::LOOP.at_speed(f64::NAN)] {
        assert!(matches!(copies[0].play(&mut scene, "Jump", bad), Err(Error::Invalid(_))));
    }
    copies.iter_mut().for_each(|copy| copy.set_time(&mut scene, 0.5).unwrap());
    let places: Vec<_> = scene.iter::<Mesh>().map(|(_, mesh)| mesh.transform.w_axis.truncate()).collect();
    assert_eq!(places, [Vec3::X, Vec3::Y * 2.0]);
}
