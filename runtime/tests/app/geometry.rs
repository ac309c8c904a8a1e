//! Containers, accessors and primitives.

use std::fs;

use serde_json::json;
use shaderpact_runtime::glam::{Vec2, Vec3, Vec4};
use shaderpact_runtime::{GeometryData, Material, Mesh, Model, Topology};

use crate::all;
use crate::gltf::{BYTE, FLOAT, Gltf, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT, data_uri, png};

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

fn data(model: &Model) -> GeometryData {
    all::<Mesh>(model)[0].geometry.data().clone()
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = Gltf::triangle();
    file.paint(json!({"uri": "t%C3%A9x/pr%C3%A9%20vu.PNG"}));
    fs::create_dir(folder.path().join("téx")).unwrap();
    fs::write(folder.path().join("téx/pré vu.PNG"), png([1, 2, 3, 4])).unwrap();
    fs::write(folder.path().join("téx/100% a.bin"), &file.buffer).unwrap();
    let embedded = file.text(Some(&data_uri(&file.buffer)));
    for (name, bytes) in [
        ("a b.GLB", file.glb()),
        ("misnamed.gltf", file.glb()),
        ("bom-crlf.GLTF", format!("\u{feff}{}", embedded.replace('\n', "\r\n")).into()),
        (
            "decimal.gltf",
            embedded.replace("\"count\": 3", "\"count\": 3.0").replace("\"mesh\": 0", "\"mesh\": 0e0").into(),
        ),
        ("encoded.gltf", file.text(Some("t%C3%A9x/100%25%20a.bin")).into()),
        ("plain.gltf", file.text(Some("./téx\\100% a.bin")).into()),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
        let model = Model::load(folder.path().join(name)).unwrap();
        assert_eq!(data(&model).positions, TRIANGLE, "{name}");
        assert_eq!(all::<Material>(&model)[0].base_colour_texture.as_ref().unwrap().texture.rgba()[..4], [1, 2, 3, 4]);
    }
}

#[test]
fn quantised_and_interleaved_attributes_read_as_their_values() {
    let mut file = Gltf::triangle();
    let view = file.view(&[9i16, -300, 0, 0, 9, 1, 2, 3, 9, 0, 32767, 0]);
    file.json["bufferViews"][view]["byteStride"] = 8.into();
    let positions = json!({"bufferView": view, "byteOffset": 2, "componentType": SHORT, "type": "VEC3", "count": 3});
    file.primitive()["attributes"] = json!({
        "POSITION": file.add("accessors", positions),
        "NORMAL": file.normalised("VEC3", BYTE, &[127i8, 0, 0, 0, -127, 0, 0, 0, -128]),
        "TEXCOORD_1": file.normalised("VEC2", UNSIGNED_SHORT, &[0u16, 65535, 13107, 0, 0, 0]),
        "COLOR_0": file.normalised("VEC3", UNSIGNED_BYTE, &[255u8, 51, 0, 0, 0, 0, 0, 0, 0]),
    });
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let data = data(&file.load());
    assert_eq!(data.positions, [Vec3::X * -300.0, Vec3::new(1.0, 2.0, 3.0), Vec3::Y * 32767.0]);
    assert_eq!(data.normals, [Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z]);
    assert_eq!(data.uvs[1], [Vec2::Y, Vec2::X * 0.2, Vec2::ZERO]);
    assert_eq!(data.colours[0], Vec4::new(1.0, 0.2, 0.0, 1.0));
}

#[test]
fn a_sparse_accessor_patches_its_view_or_zeros() {
    let mut file = Gltf::triangle();
    let indices = json!({"bufferView": file.view(&[2u8]), "componentType": UNSIGNED_BYTE});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": file.view(&[Vec3::Z])}});
    file.json["accessors"][0]["sparse"] = sparse.clone();
    let offsets = file.add("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": 3, "sparse": sparse}));
    file.primitive()["targets"] = json!([{"POSITION": offsets}]);
    let data = data(&file.load());
    assert_eq!(data.positions, [Vec3::ZERO, Vec3::X, Vec3::Z]);
    assert_eq!((&data.morph_targets[0].vertices[..], &data.morph_targets[0].positions[..]), (&[2][..], &[Vec3::Z][..]));
}

#[test]
fn loops_strips_and_fans_unroll_with_their_winding() {
    for (mode, topology, indices) in [
        (0, Topology::Points, &[0, 1, 2, 3][..]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ] {
        let mut file = Gltf::triangle();
        let positions = file.floats("VEC3", bytemuck::cast_slice(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE]));
        *file.primitive() = json!({"attributes": {"POSITION": positions}, "mode": mode});
        let data = data(&file.load());
        assert_eq!((data.topology, &data.indices[..]), (topology, indices), "mode {mode}");
    }
}

#[test]
fn a_primitive_keeps_only_its_own_part_of_a_shared_list_of_vertices() {
    let mut file = Gltf::triangle();
    let positions = file.floats("VEC3", &(0..300).map(|number| number as f32).collect::<Vec<_>>());
    let indices = file.accessor("SCALAR", UNSIGNED_BYTE, &[90u8, 7, 40]);
    *file.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices});
    let data = data(&file.load());
    assert_eq!(data.positions.len(), 3);
    assert_eq!(
        data.indices.iter().map(|&index| data.positions[index as usize].x).collect::<Vec<_>>(),
        [270.0, 21.0, 120.0]
    );
}

#[test]
fn primitives_with_the_same_accessors_share_a_geometry_whatever_their_materials() {
    let mut file = Gltf::triangle();
    let mut other = file.json["meshes"][0].clone();
    other["primitives"][0]["material"] = file.add("materials", json!({})).into();
    let other = file.add("meshes", other);
    file.add("nodes", json!({"mesh": other}));
    let meshes = all::<Mesh>(&file.load());
    assert!(meshes[0].geometry == meshes[1].geometry && meshes[0].material != meshes[1].material);
}

/// The triangle, with its positions and indices compressed.
pub fn compressed() -> Gltf {
    let mut file = Gltf::triangle();
    let positions =
        meshopt::encode_filter_exp(&TRIANGLE.map(Into::<[f32; 3]>::into), 16, meshopt::EncodeExpMode::Separate);
    for (view, packed, mode, filter, stride) in [
        (0, meshopt::encode_vertex_buffer(&positions), "ATTRIBUTES", "EXPONENTIAL", 12),
        (1, meshopt::encode_index_buffer(&[0, 1, 2], 3), "TRIANGLES", "NONE", 2),
    ] {
        let place = file.view(&packed.unwrap());
        let mut packing = file.json["bufferViews"][place].clone();
        let more = json!({"mode": mode, "filter": filter, "byteStride": stride, "count": 3});
        packing.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        file.json["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": packing});
    }
    file.buffer[..44].fill(0xff);
    file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    file
}

#[test]
fn compressed_views_are_unpacked_and_filtered() {
    let data = data(&compressed().load());
    assert_eq!((&data.positions[..], &data.indices[..]), (&TRIANGLE[..], &[0, 1, 2][..]));
}

#[test]
fn any_number_of_sparse_targets_stay_sparse_and_follow_their_vertices_when_unused_ones_go() {
    let mut file = Gltf::triangle();
    let positions: Vec<f32> = (0..18).map(|at| (at * at) as f32).collect();
    file.primitive()["attributes"]["POSITION"] = file.floats("VEC3", &positions).into();
    file.primitive()["indices"] = file.accessor("SCALAR", UNSIGNED_BYTE, &[1u8, 3, 5]).into();
    let indices = json!({"bufferView": file.view(&[2u8, 5]), "componentType": UNSIGNED_BYTE});
    let sparse = json!({"count": 2, "indices": indices, "values": {"bufferView": file.view(&[Vec3::X, Vec3::Z])}});
    let offsets = file.add("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": 6, "sparse": sparse}));
    file.primitive()["targets"] = json!(vec![json!({"POSITION": offsets}); 1000]);
    let targets = data(&file.load()).morph_targets;
    assert_eq!(targets.len(), 1000);
    assert!(targets.iter().all(|target| target.vertices == [2] && target.positions == [Vec3::Z]));
}

#[test]
fn a_normal_texture_gets_tangents_and_a_mirrored_seam_splits_its_vertices() {
    // Two triangles share an edge along Y, and the image is mirrored about it.
    let mut file = Gltf::triangle();
    let attributes = json!({
        "POSITION": file.floats("VEC3", &[0., 0., 0., 0., 1., 0., 1., 0., 0., -1., 0., 0.]),
        "NORMAL": file.floats("VEC3", [[0., 0., 1.]; 4].as_flattened()),
        "TEXCOORD_0": file.floats("VEC2", &[0., 1., 0., 0., 1., 1., 1., 1.]),
    });
    let indices = file.accessor("SCALAR", UNSIGNED_BYTE, &[0u8, 2, 1, 0, 1, 3]);
    let moved = json!({"bufferView": file.view(&[1u8]), "componentType": UNSIGNED_BYTE});
    let sparse = json!({"count": 1, "indices": moved, "values": {"bufferView": file.view(&[Vec3::Z])}});
    let offsets = file.add("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": 4, "sparse": sparse}));
    *file.primitive() = json!({"attributes": attributes, "indices": indices, "targets": [{"POSITION": offsets}]});
    file.paint(json!({"uri": crate::gltf::data_uri(&png([128, 128, 255, 255]))}));
    assert!(data(&file.load()).tangents.is_empty());

    file.json["materials"][0]["normalTexture"] = json!({"index": 0});
    let data = data(&file.load());
    let tangents: Vec<_> = data.indices.iter().map(|&index| data.tangents[index as usize]).collect();
    assert_eq!(tangents, [[Vec4::new(1.0, 0.0, 0.0, 1.0); 3], [Vec4::new(-1.0, 0.0, 0.0, -1.0); 3]].concat());
    let morphed: Vec<_> =
        data.morph_targets[0].vertices.iter().map(|&vertex| data.positions[vertex as usize]).collect();
    assert_eq!((data.positions.len(), morphed), (6, vec![Vec3::Y; 2]));
}
