//! Bad files: each gets an error that names the place and the cause.

use serde_json::{Value, json};
use shaderpact_runtime::Model;

use crate::animation::skinned;
use crate::geometry::compressed;
use crate::gltf::{FLOAT, Gltf, data_uri, png};

#[track_caller]
fn assert_refused(bytes: &[u8], expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.glb");
    std::fs::write(&path, bytes).unwrap();
    let message = Model::load(&path).err().unwrap_or_else(|| panic!("loaded, instead of: {expected}")).to_string();
    assert!(message.starts_with(path.to_str().unwrap()) && message.contains(expected), "{message}\nlacks: {expected}");
}

/// A skinned, morphed, textured and animated triangle with a light and a camera.
fn everything() -> Gltf {
    let mut file = skinned();
    file.paint(json!({"uri": data_uri(&png([9; 4]))}));
    file.primitive()["targets"] = json!([{"POSITION": 0}]);
    file.animation("Lift", 1, "translation", "VEC3", &[&[0.0; 3], &[1.0; 3]]);
    file.pointer("/materials/0/pbrMetallicRoughness/roughnessFactor", "SCALAR", &[&[0.0], &[1.0]]);
    file.json["materials"][0]["extensions"] = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 1},
    });
    file.json["extensions"]["KHR_materials_variants"] = json!({"variants": [{}]});
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}});
    file.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 0.1, "zfar": 9, "aspectRatio": 1}}]);
    let spot = json!({"type": "spot", "intensity": 3, "range": 9, "spot": {"outerConeAngle": 1}});
    file.light(spot, json!({"camera": 0, "translation": [0, 0, 3], "scale": [1, 1, 1], "rotation": [0, 0, 0, 1]}));
    file
}

/// The file as GLB, with the value at one path replaced.
fn edited(mut file: Gltf, path: &str, value: Value) -> Vec<u8> {
    let place = path.split('/').fold(&mut file.json, |json, step| match step.parse::<usize>() {
        Ok(index) => &mut json[index],
        Err(_) => &mut json[step],
    });
    *place = value;
    file.glb()
}

#[test]
fn a_bad_value_is_named_with_its_place() {
    for (path, value, expected) in [
        ("asset/version", json!("1.0"), "only glTF 2.0"),
        ("extensionsRequired", json!(["ACME_sparkle"]), "ACME_sparkle"),
        ("nodes/0/mesh", json!(7), r#"node 0 "Thing": mesh index 7 is out of range"#),
        ("nodes/0/mesh", json!(-1), "nodes[0].mesh: -1 is not a whole number"),
        ("nodes/0/children", json!([0]), r#"node 0 "Thing" is its own ancestor"#),
        ("nodes/0/children", json!([1, 1]), "node 1 is a child of both"),
        ("nodes/0/scale", json!([1e39, 1, 1]), r#"node 0 "Thing": its transform must be finite"#),
        ("nodes/0/extras/renderLayers", json!([1.5]), r#"node 0 "Thing": extras.renderLayers must be"#),
        ("nodes/0/extras/renderLayers", json!([-1]), r#"node 0 "Thing": extras.renderLayers must be"#),
        ("nodes/1/extras/renderLayers", json!("1"), "node 1: extras.renderLayers must be"),
        ("nodes/0/extras/castShadows", json!("no"), r#"node 0 "Thing": extras.castShadows must be"#),
        ("accessors/0/count", json!(2), "primitive 0: index 2 is out of range for 2 vertices"),
        ("accessors/1/count", json!(4e9), "indices: accessor 1: a count of 4000000000 needs 8000000000 bytes"),
        (
            "accessors/1",
            json!({"componentType": 5125, "type": "SCALAR", "count": 3e9}),
            "the limit for a file of this size",
        ),
        ("accessors/0", json!({"componentType": FLOAT, "type": "VEC3", "count": 3e9}), "a count of 3000000000"),
        ("accessors/1/componentType", json!(FLOAT), "it holds floats"),
        ("accessors/0/type", json!("VEC2"), "POSITION: accessor 0: its type is"),
        ("bufferViews/0/byteOffset", json!(4e9), "bufferView 0: 36 bytes at 4000000000 run past the end"),
        ("skins/0/joints", json!(vec![1; 257]), "257 joints in one skin exceed the limit of 256"),
        ("skins/0/joints", json!([]), r#"node 0 "Thing": a geometry uses joint 0"#),
        ("images/0/uri", json!("gone.png"), r#"image 0 "gone.png": cannot read"#),
        ("images/0/uri", json!("."), "not a regular file"),
        ("images/0/uri", json!(data_uri(b"plain text")), "image 0: it is not a PNG, JPEG, WebP or KTX2 image"),
        ("images/0/uri", json!(data_uri(&png([9; 4])[..45])), "image 0: "),
        ("materials/0/emissiveFactor", json!([-1, 0, 0]), "material 0: a material's emissive colour"),
        ("materials/0/extensions/KHR_materials_ior/ior", json!(-1), "material 0: a material's index of refraction"),
        ("meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0/variants/0", json!(4), "variant index 4"),
        (
            "animations/1/channels/0/target/extensions/KHR_animation_pointer/pointer",
            json!("/materials/7/alphaCutoff"),
            "material index 7",
        ),
        ("animations/0/samplers/0/output", json!(0), r#"animation 0 "Lift", channel 0: 2 times need 2 values"#),
        ("cameras/0/perspective/znear", json!(0), "node 2: a camera's projection shows nothing"),
        ("extensions/KHR_lights_punctual/lights/0/intensity", json!(-1), "node 2: a light's intensity"),
    ] {
        assert_refused(&edited(everything(), path, value), expected);
    }
}

#[test]
fn a_truncated_file_says_so() {
    let file = everything();
    let glb = file.glb();
    let text = file.text(Some(&data_uri(&file.buffer)));
    for cut in [&glb[..6], &glb[..40], &glb[..glb.len() - 1], &text.as_bytes()[..text.len() / 2]] {
        assert_refused(cut, "truncated");
    }
    assert_refused(file.text(Some(&data_uri(&file.buffer[..20]))).as_bytes(), "buffer 0 is truncated");
    assert_refused(b"", "empty");
    assert_refused(b"\xff\xfe{\0}\0", "UTF-8");
}

#[test]
fn only_local_files_are_read_and_none_without_a_folder() {
    let file = Gltf::triangle();
    for uri in [
        "https://example.invalid/a.bin",
        "FTP://example.invalid/a.bin",
        "//example.invalid/a.bin",
        r"\\example.invalid\a.bin",
    ] {
        assert_refused(file.text(Some(uri)).as_bytes(), "no network address is fetched");
    }
    let error = Model::from_bytes(file.text(Some("Cargo.toml")).as_bytes(), None).unwrap_err();
    assert!(error.cause.contains("no folder was given"), "{error}");
}

#[test]
fn a_small_file_cannot_ask_for_huge_images_or_endless_meshes() {
    // A JPEG's size can be overwritten, since its frame header has no checksum.
    let mut jpeg = Vec::new();
    let picture = shaderpact_runtime::image::RgbImage::new(8, 8);
    picture.write_to(&mut std::io::Cursor::new(&mut jpeg), shaderpact_runtime::image::ImageFormat::Jpeg).unwrap();
    let size = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap() + 5;
    jpeg[size..size + 4].copy_from_slice(&[0x40, 0, 0x40, 0]);
    let mut file = Gltf::triangle();
    (0..2).for_each(|_| file.paint(json!({"uri": data_uri(&jpeg)})));
    file.json["materials"][1]["normalTexture"] = json!({"index": 0});
    assert_refused(&file.glb(), "the images exceed 1024 MiB");

    let mut file = Gltf::triangle();
    file.json["meshes"][0]["primitives"] = json!(vec![file.primitive().clone(); 2000]);
    file.json["nodes"] = json!(vec![json!({"mesh": 0}); 2000]);
    assert_refused(&file.glb(), "meshes exceed the limit of 1048576");
    assert_refused("{},".repeat(5_000_000).as_bytes(), "5000000 objects");
}

/// The paths of every number in a document.
fn numbers(json: &Value, path: &str) -> Vec<String> {
    match json {
        Value::Number(_) => vec![path[1..].to_owned()],
        Value::Array(list) => {
            list.iter().enumerate().flat_map(|(i, json)| numbers(json, &format!("{path}/{i}"))).collect()
        }
        Value::Object(map) => map.iter().flat_map(|(key, json)| numbers(json, &format!("{path}/{key}"))).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn no_number_anywhere_makes_the_loader_panic() {
    let mut loaded = 0;
    let mut refused = 0;
    for file in [everything(), compressed()] {
        for path in numbers(&file.json, "") {
            for value in [0.0, 1.0, 2.0, 5.0, 5121.0, -1.0, 1e-38, 4_294_967_295.0, 3e38, 1e39] {
                match Model::from_bytes(&edited(file.clone(), &path, json!(value)), None) {
                    Ok(mut model) => loaded += usize::from(model.set_time(0.5).is_ok()),
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(loaded > 100 && refused > 100, "{loaded} loaded, {refused} refused");
}
