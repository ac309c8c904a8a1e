//! Clips, skins and morph targets.

use serde_json::json;
use shaderpact_runtime::glam::{Mat4, Vec3};
use shaderpact_runtime::{Camera, Light, Mesh, Model, Scene, Skin};

use crate::gltf::{Gltf, SHORT, UNSIGNED_BYTE};
use crate::{all, difference, picture, renderer};

fn transform_at(model: &mut Model, seconds: f64) -> Mat4 {
    model.set_time(seconds).unwrap();
    all::<Mesh>(model)[0].transform
}

#[test]
fn clips_that_do_not_conflict_play_together_and_a_chosen_one_plays_alone() {
    let mut file = Gltf::triangle();
    file.animation("Walk", 0, "translation", "VEC3", &[&[0.0; 3], &[2.0, 0.0, 0.0]]);
    file.animation("Jump", 0, "translation", "VEC3", &[&[0.0; 3], &[0.0, 2.0, 0.0]]);
    file.animation("Grow", 0, "scale", "VEC3", &[&[1.0; 3], &[3.0; 3], &[5.0; 3]]);
    let mut model = file.load();
    assert_eq!(model.animation_names(), ["Walk", "Jump", "Grow"]);
    assert_eq!(transform_at(&mut model, 1.5), Mat4::from_translation(Vec3::X) * Mat4::from_scale(Vec3::splat(4.0)));
    model.select_animation("Jump").unwrap();
    assert_eq!(all::<Mesh>(&model)[0].transform, Mat4::from_translation(Vec3::Y));
    assert!(model.select_animation("Fly").unwrap_err().to_string().contains(r#"["Walk", "Jump", "Grow"]"#));
}

#[test]
fn step_cubic_and_quantised_keys_are_read() {
    let mut file = Gltf::triangle();
    let turn = file.animation("Turn", 0, "rotation", "VEC4", &[&[0.0; 4], &[0.0; 4], &[0.0; 4]]);
    let keys = file.normalised("VEC4", SHORT, &[0i16, 0, 0, 32767, 0, 0, 32767, 0, 0, 0, 0, 32767]);
    file.json["animations"][turn]["samplers"][0]["output"] = keys.into();
    file.json["animations"][turn]["samplers"][0]["interpolation"] = "STEP".into();
    let ease = file.animation("Ease", 0, "translation", "VEC3", &[&[0.0; 9], &[0., 0., 0., 32., 0., 0., 0., 0., 0.]]);
    file.json["animations"][ease]["samplers"][0]["interpolation"] = "CUBICSPLINE".into();
    let pointer = json!({"sampler": 0, "target": {"path": "pointer"}});
    file.json["animations"][ease]["channels"].as_array_mut().unwrap().push(pointer);
    assert_eq!(transform_at(&mut file.load(), 1.25).transform_point3(Vec3::Y), Vec3::new(5.0, -1.0, 0.0));
}

#[test]
fn lights_and_cameras_follow_an_animated_parent() {
    let mut file = Gltf::triangle();
    let camera = file.add("cameras", json!({"perspective": {"yfov": 1, "znear": 0.1}}));
    let children = [file.light(json!({"type": "point"}), json!({})), file.add("nodes", json!({"camera": camera}))];
    let rig = file.add("nodes", json!({"children": children}));
    file.animation("Dolly", rig, "translation", "VEC3", &[&[0.0, 0.0, 2.0], &[0.0, 0.0, 4.0]]);
    let mut model = file.load();
    assert_eq!(transform_at(&mut model, 0.5), Mat4::IDENTITY);
    assert_eq!(all::<Light>(&model)[0].position, Vec3::Z * 3.0);
    assert_eq!(all::<Camera>(&model)[0].transform, Mat4::from_translation(Vec3::Z * 3.0));
}

#[test]
fn morph_weights_come_from_the_clip_then_the_node_then_the_mesh() {
    let mut file = Gltf::triangle();
    file.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": 0}]);
    file.json["meshes"][0]["weights"] = json!([0.1, 0.2]);
    file.add("nodes", json!({"mesh": 0, "weights": [0.3, 0.4]}));
    let animated = file.add("nodes", json!({"mesh": 0, "weights": [0.3, 0.4]}));
    file.animation("Smile", animated, "weights", "SCALAR", &[&[0.0, 1.0], &[1.0, 0.0]]);
    let mut model = file.load();
    model.set_time(0.25).unwrap();
    let weights: Vec<_> = all::<Mesh>(&model).into_iter().map(|mesh| mesh.morph_weights).collect();
    assert_eq!(weights, [[0.1, 0.2], [0.3, 0.4], [0.25, 0.75]]);
}

/// The triangle, bound to the one joint in node 1, which rests at a height of 1.
pub fn skinned() -> Gltf {
    let mut file = Gltf::triangle();
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", UNSIGNED_BYTE, &[0u8; 12]).into();
    file.primitive()["attributes"]["WEIGHTS_0"] =
        file.normalised("VEC4", UNSIGNED_BYTE, [[255u8, 0, 0, 0]; 3].as_flattened()).into();
    let joint = file.add("nodes", json!({"translation": [0, 1, 0]}));
    let binds = file.floats("MAT4", &Mat4::from_translation(Vec3::NEG_Y).to_cols_array());
    file.json["nodes"][0]["skin"] = file.add("skins", json!({"joints": [joint], "inverseBindMatrices": binds})).into();
    file
}

#[test]
fn joints_alone_place_a_skinned_mesh_and_nodes_with_one_skin_are_one_character() {
    let mut file = skinned();
    file.add("nodes", json!({"mesh": 0, "skin": 0, "translation": [50, 0, 0]}));
    file.animation("Lift", 1, "translation", "VEC3", &[&[0.0, 1.0, 0.0], &[0.0, 5.0, 0.0]]);
    let mut model = file.load();
    model.set_time(0.5).unwrap();
    assert_eq!(all::<Skin>(&model).len(), 1);
    for mesh in all::<Mesh>(&model) {
        let bounds = mesh.bounds(model.scene());
        assert_eq!((bounds.min, bounds.max), (Vec3::Y * 2.0, Vec3::new(1.0, 3.0, 0.0)));
    }
}

#[test]
fn a_mirrored_character_shows_the_same_side_as_a_mirrored_mesh() {
    let mut character = skinned();
    let mut rigid = Gltf::triangle();
    let mut renderer = renderer([48, 48]);
    character.json["nodes"][1]["scale"] = json!([-1, 1, 1]);
    rigid.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    let [character, rigid, empty] =
        [character, rigid, Gltf::new()].map(|file| picture(&mut renderer, &mut file.load()));
    assert!(difference(&character, &rigid) < 0.01 && difference(&rigid, &empty) > 0.15);
}

#[test]
fn morph_weights_that_no_clip_animates_are_left_as_the_program_set_them() {
    let mut file = skinned();
    file.primitive()["targets"] = json!([{"POSITION": 0}]);
    file.add("nodes", json!({"mesh": 0}));
    file.animation("Bend", 1, "translation", "VEC3", &[&[0.0; 3], &[2.0, 0.0, 0.0]]);
    file.animation("Slide", 2, "translation", "VEC3", &[&[0.0; 3], &[2.0, 0.0, 0.0]]);
    let mut scene = Scene::new();
    let mut copy = file.load().add_to(&mut scene, Mat4::IDENTITY).unwrap();
    for (_, mesh) in copy.meshes() {
        scene.edit(mesh, |mesh| mesh.morph_weights = vec![0.5]).unwrap();
    }
    copy.set_time(&mut scene, 0.5).unwrap();
    copy.set_transform(&mut scene, Mat4::from_translation(Vec3::Y)).unwrap();
    copy.select_animation(&mut scene, "Bend").unwrap();
    let weights: Vec<_> = scene.iter::<Mesh>().map(|(_, mesh)| mesh.morph_weights.clone()).collect();
    assert_eq!(weights, [[0.5], [0.5]]);
}

#[test]
fn a_channel_that_is_ignored_still_counts_towards_the_length_of_its_animation() {
    let mut file = Gltf::triangle();
    let walk = file.animation("Walk", 0, "translation", "VEC3", &[&[0.0; 3], &[2.0, 0.0, 0.0]]);
    let times = file.floats("SCALAR", &[0.0, 4.0]);
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/extensions/ACME_wind/speed"}});
    let animation = &mut file.json["animations"][walk];
    animation["samplers"].as_array_mut().unwrap().push(json!({"input": times, "output": times}));
    let channel = json!({"sampler": 1, "target": {"path": "pointer", "extensions": pointer}});
    animation["channels"].as_array_mut().unwrap().push(channel);
    let mut model = file.load();
    assert_eq!(model.animations()[0].duration, 4.0);
    assert_eq!(transform_at(&mut model, 2.5), Mat4::from_translation(Vec3::X * 2.0));
}
