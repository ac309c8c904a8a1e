//! `KHR_animation_pointer` and `KHR_node_visibility`.

use serde_json::json;
use shaderpact_runtime::glam::{Vec2, Vec3, Vec4};
use shaderpact_runtime::{AlphaMode, Camera, Light, LightKind, Material, Mesh, Model, Projection};

use crate::all;
use crate::gltf::{Gltf, UNSIGNED_BYTE, data_uri, png};

fn at(file: &Gltf, seconds: f64) -> Model {
    let mut model = file.load();
    model.set_time(seconds).unwrap();
    model
}

#[test]
fn a_pointer_to_any_number_of_a_material_gives_what_the_file_would_give_with_that_number_in_it() {
    let mut file = Gltf::triangle();
    file.paint(json!({"uri": data_uri(&png([9; 4]))}));
    let transform = json!({"KHR_texture_transform": {"offset": [0.5, 0.5], "rotation": 0.5, "scale": [2, 2]}});
    let texture = json!({"index": 0, "extensions": transform});
    let normals = json!({"index": 0, "scale": 1, "extensions": transform});
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [1, 1, 1, 1], "metallicFactor": 1, "roughnessFactor": 1,
            "baseColorTexture": texture, "metallicRoughnessTexture": texture,
        },
        "emissiveFactor": [1, 1, 1], "alphaMode": "MASK", "alphaCutoff": 0.5, "emissiveTexture": texture,
        "normalTexture": normals, "occlusionTexture": {"index": 0, "strength": 1, "extensions": transform},
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 2},
            "KHR_materials_ior": {"ior": 1.4},
            "KHR_materials_specular": {
                "specularFactor": 1, "specularColorFactor": [1, 1, 1], "specularTexture": texture, "specularColorTexture": texture,
            },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 1, "clearcoatRoughnessFactor": 1,
                "clearcoatTexture": texture, "clearcoatRoughnessTexture": texture, "clearcoatNormalTexture": normals,
            },
            "KHR_materials_sheen": {
                "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1, "sheenColorTexture": texture, "sheenRoughnessTexture": texture,
            },
            "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": texture},
            "KHR_materials_volume": {
                "thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 1, 1], "thicknessTexture": texture,
            },
        },
    });
    // Each load makes textures of its own, which are never equal to another's.
    let one_texture = all::<Material>(&file.load())[0].base_colour_texture.clone().unwrap().texture;
    let shown = |model: &Model| {
        let material = &all::<Material>(model)[0];
        let own = &material.base_colour_texture.as_ref().unwrap().texture;
        format!("{material:?}").replace(&format!("{own:?}"), &format!("{one_texture:?}"))
    };

    let mut pending = vec!["/materials/0".to_owned()];
    let mut tried = 0;
    while let Some(pointer) = pending.pop() {
        let value = file.json.pointer(&pointer).unwrap();
        if let Some(object) = value.as_object() {
            let keys = object.keys().filter(|key| !["index", "alphaMode"].contains(&key.as_str()));
            pending.extend(keys.map(|key| format!("{pointer}/{key}")));
            continue;
        }
        let width = value.as_array().map_or(1, Vec::len);
        let target = &[0.25, 0.125, 0.75, 0.375][..width];
        let mut still = file.clone();
        *still.json.pointer_mut(&pointer).unwrap() = if width == 1 { json!(target[0]) } else { json!(target) };
        let mut animated = file.clone();
        animated.pointer(&pointer, ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1], &[&vec![1.0; width], target]);
        assert_eq!(shown(&at(&animated, 1.0)), shown(&still.load()), "{pointer}");
        assert_ne!(shown(&still.load()), shown(&file.load()), "{pointer}");
        tried += 1;
    }
    assert_eq!(tried, 20 + 14 * 3);
}

#[test]
fn pointers_to_parts_of_one_value_combine_and_another_animation_puts_them_back() {
    let mut file = Gltf::triangle();
    file.paint(json!({"uri": data_uri(&png([9; 4]))}));
    file.json["materials"][0]["alphaMode"] = "BLEND".into();
    let transform = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
    file.pointer(&format!("{transform}/offset"), "VEC2", &[&[0.0; 2], &[2.0, 4.0]]);
    file.pointer(&format!("{transform}/scale"), "VEC2", &[&[1.0; 2], &[5.0; 2]]);
    file.pointer("/materials/0/pbrMetallicRoughness/baseColorFactor", "VEC4", &[&[1.0; 4], &[-3.0, 0.0, 1.0, 0.0]]);
    file.pointer("/nodes/0/translation", "VEC3", &[&[0.0; 3], &[2.0; 3]]);
    let mut model = at(&file, 0.5);
    let material = all::<Material>(&model).remove(0);
    assert_eq!((material.base_colour, material.alpha), (Vec4::new(0.0, 0.5, 1.0, 0.5), AlphaMode::Blend));
    assert_eq!(material.base_colour_texture.unwrap().transform.transform_point2(Vec2::ONE), Vec2::new(4.0, 5.0));

    model.select_animation("/nodes/0/translation").unwrap();
    assert_eq!(all::<Material>(&model)[0].base_colour, Vec4::ONE);
    assert_eq!(all::<Mesh>(&model)[0].transform.w_axis, Vec4::ONE);
}

#[test]
fn pointers_reach_every_node_of_a_light_and_a_camera_s_lens_survives_fitting() {
    let mut file = Gltf::triangle();
    file.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 0.1}}]);
    let lamp = file.light(json!({"type": "spot", "spot": {"outerConeAngle": 0.25}}), json!({"camera": 0}));
    file.add("nodes", json!({"extensions": file.json["nodes"][lamp]["extensions"]}));
    let light = "/extensions/KHR_lights_punctual/lights/0";
    for (property, end) in
        [("spot/innerConeAngle", 0.75), ("spot/outerConeAngle", 1.25), ("intensity", 7.0), ("range", 9.0)]
    {
        file.pointer(&format!("{light}/{property}"), "SCALAR", &[&[0.25], &[end]]);
    }
    file.pointer(&format!("{light}/color"), "VEC3", &[&[1.0; 3], &[1.0, 0.0, 0.0]]);
    file.pointer("/cameras/0/perspective/yfov", "SCALAR", &[&[1.0], &[0.5]]);
    let mut model = at(&file, 1.0);
    model.fit([100, 100]).unwrap();
    let lights: Vec<_> = all::<Light>(&model).iter().map(|it| (it.kind, it.intensity, it.range, it.colour)).collect();
    assert_eq!(lights, [(LightKind::Spot { inner: 0.75, outer: 1.25 }, 7.0, Some(9.0), Vec3::X); 2]);
    assert_eq!(all::<Camera>(&model)[0].projection, Projection::Perspective { fov_y: 0.5, near: 0.1, far: None });
}

#[test]
fn morph_weights_reach_every_instance_whether_animated_together_or_one_alone() {
    let mut file = Gltf::triangle();
    file.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": 0}]);
    file.json["meshes"][0]["weights"] = json!([0.125, 0.0]);
    // An attribute that nothing reads may be of any type.
    let unused = file.add("accessors", json!({"componentType": 5126, "type": "MAT3", "count": 3}));
    let attributes = json!({"TRANSLATION": 0, "_FRAME": unused});
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let mut together = file.clone();
    together.animation("Smile", 0, "weights", "SCALAR", &[&[0.0; 2], &[0.25, 1.0]]);
    file.pointer("/nodes/0/weights/1", "SCALAR", &[&[0.0], &[1.0]]);
    for file in [together, file] {
        let weights: Vec<_> = all::<Mesh>(&at(&file, 0.5)).into_iter().map(|mesh| mesh.morph_weights).collect();
        assert_eq!(weights, [[0.125, 0.5]; 3]);
    }
}

#[test]
fn a_hidden_node_hides_the_meshes_and_lights_below_it_until_an_animation_shows_it() {
    let mut file = Gltf::triangle();
    file.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": true}});
    let lamp = file.light(json!({"type": "point"}), json!({}));
    file.add("nodes", json!({"children": [0, lamp], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    let shown = |model: &Model| (all::<Mesh>(model)[0].visible, all::<Light>(model)[0].enabled);
    assert_eq!(shown(&file.load()), (false, false));
    assert!(
        all::<Light>(&file.load())[1].kind == LightKind::Directional,
        "a file whose lights are all hidden gets a sun"
    );

    let blink = file.pointer("/nodes/2/extensions/KHR_node_visibility/visible", "SCALAR", &[&[0.0][..]; 3]);
    let keys = file.accessor("SCALAR", UNSIGNED_BYTE, &[0u8, 255, 0]);
    file.json["animations"][blink]["samplers"][0]["output"] = keys.into();
    file.json["animations"][blink]["samplers"][0]["interpolation"] = "STEP".into();
    file.animation("Other", lamp, "scale", "VEC3", &[&[1.0; 3], &[1.0; 3]]);
    assert_eq!(
        [0.5, 1.5, 2.0].map(|seconds| shown(&at(&file, seconds))),
        [(false, false), (true, true), (false, false)]
    );
    let mut model = at(&file, 1.5);
    model.select_animation("Other").unwrap();
    assert_eq!(shown(&model), (false, false));
}

#[test]
fn a_mesh_that_is_never_visible_is_left_out_of_the_framing() {
    let mut file = Gltf::triangle();
    let wanted = all::<Camera>(&file.load());
    file.add(
        "nodes",
        json!({"mesh": 0, "translation": [9, 9, 9], "extensions": {"KHR_node_visibility": {"visible": false}}}),
    );
    assert_eq!(all::<Camera>(&file.load()), wanted);
}

#[test]
fn what_is_not_shown_is_named_in_a_warning() {
    assert_eq!(Gltf::new().load().warnings(), ["its scene has no mesh to draw"]);
    let mut file = Gltf::triangle();
    assert!(file.load().warnings().is_empty());
    file.primitive()["targets"] = json!([{"POSITION": 0, "COLOR_0": 0}]);
    file.pointer("/materials/0/extensions/ACME_sparkle/size", "SCALAR", &[&[0.0], &[1.0]]);
    let model = file.load();
    let [morphs, pointer] = model.warnings() else { panic!("{:?}", model.warnings()) };
    assert!(morphs.contains("COLOR_0") && pointer.contains("ACME_sparkle/size"));
}
