//! Materials, textures and their extensions.

use serde_json::json;
use shaderpact_runtime::glam::{Vec2, Vec3, Vec4};
use shaderpact_runtime::{AlphaMode, Filter, Material, Mesh, Sampler, Wrap};

use crate::all;
use crate::gltf::{Gltf, data_uri, png};

fn textured() -> Gltf {
    let mut file = Gltf::triangle();
    file.paint(json!({"uri": data_uri(&png([255, 0, 0, 255]))}));
    file
}

#[test]
fn a_primitive_without_a_material_is_rough_white_metal() {
    assert_eq!(
        all::<Material>(&Gltf::triangle().load()),
        [Material { metallic: 1.0, roughness: 1.0, ..Material::default() }]
    );
}

#[test]
fn factors_modes_and_slots_carry_over() {
    let mut file = textured();
    let view = file.view(&png([0, 0, 255, 255]));
    let source = file.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
    file.add("textures", json!({"source": source}));
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6},
        "normalTexture": {"index": 1, "scale": 2}, "occlusionTexture": {"index": 0, "strength": 0.7, "texCoord": 1},
        "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "doubleSided": true,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}, "VENDOR_unknown": {"a": 1}},
    });
    let m = &all::<Material>(&file.load())[0];
    assert_eq!((m.base_colour, m.metallic, m.roughness), (Vec4::new(0.1, 0.2, 0.3, 0.4), 0.5, 0.6));
    assert_eq!((m.emissive, m.normal_scale, m.occlusion_strength), (Vec3::new(4.0, 2.0, 0.0), 2.0, 0.7));
    assert_eq!((m.alpha, m.double_sided, m.unlit), (AlphaMode::Mask(0.5), true, false));
    let [normal, occlusion, emissive] =
        [&m.normal_texture, &m.occlusion_texture, &m.emissive_texture].map(|slot| slot.clone().unwrap());
    assert_eq!((normal.texture.rgba()[2], normal.uv_set, occlusion.uv_set), (255, 0, 1));
    assert_eq!(occlusion.texture, emissive.texture);
}

#[test]
fn an_unlit_material_needs_only_its_base_colour() {
    let mut file = textured();
    file.json["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    file.json["materials"][0]["emissiveTexture"] = json!({"index": 0});
    let material = &all::<Material>(&file.load())[0];
    assert!(material.unlit && material.base_colour_texture.is_some() && material.emissive_texture.is_none());
}

#[test]
fn a_texture_has_its_sampler_its_transform_and_any_set_of_coordinates() {
    let mut file = textured();
    file.json["textures"][0]["sampler"] =
        file.add("samplers", json!({"magFilter": 9728, "minFilter": 9985, "wrapT": 33648})).into();
    let transform = json!({"offset": [5, 7], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 4});
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": transform});
    file.primitive()["attributes"]["TEXCOORD_4"] = file.floats("VEC2", &[0.25; 6]).into();
    let model = file.load();
    let texture = all::<Material>(&model).remove(0).base_colour_texture.unwrap();
    let magnify = Filter::Nearest;
    let minify = Filter::Linear;
    let mipmaps = Some(Filter::Nearest);
    assert_eq!(texture.sampler, Sampler { magnify, minify, mipmaps, wrap: [Wrap::Repeat, Wrap::Mirror] });
    assert!(texture.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(8.0, 5.0), 1e-5));
    assert_eq!(all::<Mesh>(&model)[0].geometry.data().uvs[texture.uv_set as usize], [Vec2::splat(0.25); 3]);
}

#[test]
fn each_texture_of_an_extension_lands_in_its_own_field() {
    let mut file = textured();
    // The offset tells them apart.
    let texture = |mark: u32| json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [mark, 0]}}});
    file.json["materials"][0]["extensions"] = json!({
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularTexture": texture(1), "specularColorTexture": texture(2)},
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.25,
            "clearcoatTexture": texture(3), "clearcoatRoughnessTexture": texture(4), "clearcoatNormalTexture": texture(5),
        },
        "KHR_materials_sheen": {"sheenRoughnessFactor": 0.75, "sheenColorTexture": texture(6), "sheenRoughnessTexture": texture(7)},
        "KHR_materials_transmission": {"transmissionFactor": 0.125, "transmissionTexture": texture(8)},
        "KHR_materials_volume": {"thicknessFactor": 3, "thicknessTexture": texture(9)},
    });
    let Material { ior, specular, clearcoat, sheen, transmission, .. } = all::<Material>(&file.load()).remove(0);
    let factors =
        [ior, specular.strength, clearcoat.strength, sheen.roughness, transmission.strength, transmission.thickness];
    assert_eq!(factors, [1.25, 0.5, 0.25, 0.75, 0.125, 3.0]);
    let textures = [
        specular.strength_texture,
        specular.colour_texture,
        clearcoat.strength_texture,
        clearcoat.roughness_texture,
        clearcoat.normal_texture,
        sheen.colour_texture,
        sheen.roughness_texture,
        transmission.strength_texture,
        transmission.thickness_texture,
    ];
    assert_eq!(textures.map(|texture| texture.unwrap().transform.translation.x as u32), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
}

#[test]
fn specular_glossiness_replaces_the_fallback_and_its_alpha_becomes_roughness() {
    let mut file = textured();
    let source = file.add("images", json!({"uri": data_uri(&png([1, 2, 3, 200]))}));
    let index = file.add("textures", json!({"source": source}));
    file.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] = json!({
        "diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0, 0.25, 0], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": index},
    });
    let material = all::<Material>(&file.load()).remove(0);
    assert_eq!((material.base_colour.x, material.metallic, material.ior, material.roughness), (0.5, 0.0, 0.0, 1.0));
    assert_eq!((material.base_colour_texture, material.specular.colour), (None, Vec3::Y * 0.25));
    assert_eq!(material.specular.colour_texture.unwrap().texture.rgba()[..3], [1, 2, 3]);
    assert_eq!(material.metallic_roughness_texture.unwrap().texture.rgba()[1], 155);
}

#[test]
fn a_variant_changes_the_primitives_that_it_maps_and_brings_the_coordinates_that_it_needs() {
    let mut file = textured();
    file.primitive()["attributes"]["TEXCOORD_3"] = file.floats("VEC2", &[0.25; 6]).into();
    let surface = json!({"roughnessFactor": 0.5, "baseColorTexture": {"index": 0, "texCoord": 3}});
    let other = file.add("materials", json!({"pbrMetallicRoughness": surface}));
    file.json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "Plain"}, {"name": "Satin"}]});
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": other, "variants": [1]}]}});
    let mut model = file.load();
    assert_eq!(model.variant_names(), ["Plain", "Satin"]);
    for (variant, roughness, coordinates) in
        [(Some("Satin"), 0.5, 3), (Some("Plain"), 1.0, 0), (Some("1"), 0.5, 3), (None, 1.0, 0)]
    {
        model.select_variant(variant).unwrap();
        let mesh = all::<Mesh>(&model).remove(0);
        assert_eq!(
            (model.scene().get(mesh.material).unwrap().roughness, mesh.geometry.data().uvs[1].len()),
            (roughness, coordinates)
        );
    }
}
