//! The node tree, and the objects that its nodes carry.

use serde_json::json;
use shaderpact_runtime::glam::{Mat4, Vec3};
use shaderpact_runtime::{Camera, Light, LightKind, Material, Mesh, Projection, RenderLayers, Scene};

use crate::all;
use crate::gltf::Gltf;

fn origins(model: &shaderpact_runtime::Model) -> Vec<Vec3> {
    all::<Mesh>(model).iter().map(|mesh| mesh.transform.w_axis.truncate()).collect()
}

#[test]
fn only_the_default_scene_is_shown_and_transforms_nest() {
    let mut file = Gltf::triangle();
    file.json["nodes"][0]["translation"] = json!([1, 0, 0]);
    let matrix = Mat4::from_translation(Vec3::Y) * Mat4::from_scale(Vec3::new(-2.0, 1.0, 1.0));
    let parent = file.add("nodes", json!({"children": [0], "matrix": matrix.to_cols_array()}));
    let other = file.add("nodes", json!({"mesh": 0}));
    file.json["scenes"] = json!([{"nodes": [other]}, {"nodes": [parent]}, {"name": "Empty"}]);
    assert_eq!(origins(&file.load()), [Vec3::ZERO]);
    file.json["scene"] = 1.into();
    assert_eq!(origins(&file.load()), [Vec3::new(-2.0, 1.0, 0.0)]);
}

#[test]
fn a_very_deep_tree_needs_no_deep_stack() {
    let mut file = Gltf::triangle();
    for child in 0..30_000 {
        file.add("nodes", json!({"children": [child], "translation": [1, 0, 0]}));
    }
    assert_eq!(origins(&file.load()), [Vec3::X * 30_000.0]);
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut file = Gltf::triangle();
    let places = file.floats("VEC3", &[1.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
    file.json["nodes"][0]["scale"] = json!([3, 3, 3]);
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    let model = file.load();
    assert_eq!(origins(&model), [Vec3::X * 3.0, Vec3::Y * 6.0]);
    assert_eq!(Vec::from_iter(model.instance().meshes().map(|(name, _)| name)), [Some("Thing"); 2]);
}

#[test]
fn layers_are_inherited_until_a_child_has_its_own_and_casting_is_not() {
    let mut file = Gltf::triangle();
    let own = file.add("nodes", json!({"mesh": 0, "extras": {"renderLayers": 40, "castShadows": 0}}));
    let light = file.light(json!({"type": "point", "extras": {"castShadows": false}}), json!({"extras": "a note"}));
    file.add("nodes", json!({"children": [0, own, light], "extras": {"renderLayers": [2.0, 1], "castShadows": false}}));
    let model = file.load();
    let meshes: Vec<_> = all::<Mesh>(&model).into_iter().map(|mesh| (mesh.layers, mesh.cast_shadows)).collect();
    assert_eq!(meshes, [([1, 2].into(), true), ([40].into(), false)]);
    let light = all::<Light>(&model).remove(0);
    assert_eq!((light.layers, light.cast_shadows), ([1, 2].into(), false));
    assert_eq!(all::<Camera>(&model)[0].layers, RenderLayers::from([0, 1, 2, 40]));
}

#[test]
fn layers_on_a_mesh_light_or_camera_itself_come_between_its_nodes_own_and_inherited_ones() {
    let mut file = Gltf::triangle();
    let extras = json!({"renderLayers": [3], "shadowLayers": [4]});
    file.json["meshes"][0]["extras"] = extras.clone();
    let camera = file.add("cameras", json!({"perspective": {"yfov": 1, "znear": 1}, "extras": extras}));
    let light = file.light(json!({"type": "point", "extras": extras}), json!({"camera": camera}));
    let own = file.add("nodes", json!({"mesh": 0, "extras": {"renderLayers": [5]}}));
    file.add("nodes", json!({"children": [0, own, light], "extras": {"renderLayers": [1]}}));
    let model = file.load();
    let meshes: Vec<_> = all::<Mesh>(&model).into_iter().map(|mesh| mesh.layers).collect();
    assert_eq!(meshes, [[3].into(), [5].into()]);
    assert_eq!(all::<Light>(&model)[0].layers, [3].into());
    let camera = all::<Camera>(&model).remove(0);
    assert_eq!((camera.layers, camera.shadow_layers), ([3].into(), [4].into()));
}

#[test]
fn a_light_shines_down_its_node_and_ignores_its_scale() {
    let mut file = Gltf::triangle();
    let spot =
        json!({"type": "spot", "intensity": 40, "range": 9, "color": [1, 0.5, 0], "spot": {"innerConeAngle": 0.2}});
    file.light(spot, json!({"translation": [1, 2, 3], "rotation": [-1, 0, 0, 1], "scale": [5, 5, 5]}));
    let [light] = &all::<Light>(&file.load())[..] else { panic!("a file with a light needs no sun") };
    assert_eq!(light.kind, LightKind::Spot { inner: 0.2, outer: std::f32::consts::FRAC_PI_4 });
    assert_eq!((light.position, light.colour), (Vec3::new(1.0, 2.0, 3.0), Vec3::new(1.0, 0.5, 0.0)));
    assert_eq!((light.intensity, light.range), (40.0, Some(9.0)));
    assert!(light.direction.abs_diff_eq(Vec3::NEG_Y, 1e-5));
}

#[test]
fn cameras_answer_to_their_names_and_are_never_cropped() {
    let mut file = Gltf::triangle();
    let wide = json!({"name": "Lens", "perspective": {"yfov": 2.0 * 0.5f32.atan(), "aspectRatio": 2, "znear": 0.1}});
    let flat = json!({"orthographic": {"xmag": 6, "ymag": 2, "znear": 0, "zfar": 9}});
    file.json["cameras"] = json!([wide, flat]);
    file.add("nodes", json!({"name": "Front", "camera": 0}));
    file.add("nodes", json!({"camera": 1, "extras": {"renderLayers": [1], "shadowLayers": [0]}}));
    let mut model = file.load();
    assert_eq!(model.camera_names(), ["Front", "1"]);
    for (name, size, half_height) in
        [("1", [100, 100], 6.0), ("Lens", [400, 100], 0.5), ("1", [900, 100], 2.0), ("Front", [100, 100], 1.0)]
    {
        model.select_camera(name).and_then(|()| model.fit(size)).unwrap();
        let active: Vec<_> = all::<Camera>(&model).into_iter().filter(|camera| camera.active).collect();
        let shown = match active[..] {
            [Camera { projection: Projection::Perspective { fov_y, .. }, .. }] => (fov_y / 2.0).tan(),
            [Camera { projection: Projection::Orthographic { half_height, .. }, .. }] => half_height,
            _ => panic!("{active:?}"),
        };
        assert!((shown - half_height).abs() < 1e-5, "{name} at {size:?}: {shown}");
    }
    assert_eq!(all::<Camera>(&model)[1].shadow_layers, RenderLayers::layer(0));
    let error = model.select_camera("Side").unwrap_err().to_string();
    assert_eq!(error, r#"the scene has no camera named "Side"; it has ["Front", "1"]"#);
}

#[test]
fn copies_in_another_scene_share_geometry_move_apart_and_leave_nothing_behind() {
    let mut file = Gltf::triangle();
    file.animation("Rise", 0, "translation", "VEC3", &[&[0.0; 3], &[0.0, 4.0, 0.0]]);
    let model = file.load();
    let mut scene = Scene::new();
    let [mut a, mut b] = [1.0, 2.0].map(|x| model.add_to(&mut scene, Mat4::from_translation(Vec3::X * x)).unwrap());
    a.set_time(&mut scene, 0.5).unwrap();
    b.set_transform(&mut scene, Mat4::from_translation(Vec3::Z)).unwrap();
    let meshes: Vec<_> = scene.iter::<Mesh>().map(|(_, mesh)| mesh.clone()).collect();
    assert_eq!([0, 1].map(|i| meshes[i].transform.w_axis.truncate()), [Vec3::new(1.0, 2.0, 0.0), Vec3::Z]);
    assert_eq!(a.node_transform("Thing"), Some(meshes[0].transform));
    assert_eq!(meshes[0].geometry, meshes[1].geometry);
    assert_eq!((scene.iter::<Light>().count(), scene.iter::<Camera>().count()), (0, 0));

    scene.remove(a.meshes().next().unwrap().1).unwrap();
    a.set_time(&mut scene, 0.7).unwrap();
    [a, b].into_iter().for_each(|copy| copy.remove(&mut scene).unwrap());
    assert!(model.add_to(&mut scene, Mat4::NAN).is_err());
    assert_eq!((scene.iter::<Mesh>().count(), scene.iter::<Material>().count()), (0, 0));
}

#[test]
fn of_two_equal_keys_the_later_holds_and_a_far_plane_beyond_any_float_is_none() {
    let text = r#"{"asset": {"version": "2.0"}, "nodes": [], "nodes": [{"camera": 0, "name": "First", "name": "Last"}],
        "cameras": [{"perspective": {"yfov": 1, "znear": 0.5, "zfar": 1e300}}]}"#;
    let model = shaderpact_runtime::Model::from_bytes(text.as_bytes(), None).unwrap();
    assert_eq!(model.camera_names(), ["Last"]);
    let wanted = shaderpact_runtime::Projection::Perspective { fov_y: 1.0, near: 0.5, far: None };
    assert_eq!(all::<Camera>(&model)[0].projection, wanted);
}
