//! What the loader supplies where a file has none: a camera, a sun, the exposure and the distance of the shadows.

use serde_json::{Value, json};
use shaderpact_runtime::glam::{Mat4, Vec3, vec3};
use shaderpact_runtime::image::RgbaImage;
use shaderpact_runtime::{Camera, Light, Projection, Renderer, Scene, Settings};

use crate::gltf::Gltf;
use crate::{all, difference, picture, renderer};

/// A cube of the size `scale`, on a floor that is `floor` times as wide.
fn cube_on_floor(scale: f32, floor: f32) -> Gltf {
    let mut file = Gltf::new();
    let mesh = file.cube();
    file.add("nodes", json!({"mesh": mesh, "scale": vec![scale; 3], "translation": [0, 0.5 * scale, 0]}));
    file.add("nodes", json!({"mesh": mesh, "scale": [floor * scale, 0.02 * scale, floor * scale]}));
    file
}

fn shadowed_share(renderer: &mut Renderer, file: &Gltf) -> f32 {
    let [without, with] = [false, true].map(|shadows| {
        renderer.set_settings(Settings { shadows, ..Settings::default() });
        picture(renderer, &mut file.load())
    });
    difference(&without, &with)
}

/// The first and last column, and the first and last row, that have a pixel unlike the picture's corner.
fn covered(picture: &RgbaImage) -> [[u32; 2]; 2] {
    let drawn =
        || picture.enumerate_pixels().filter(|(.., pixel)| *pixel != picture.get_pixel(0, 0)).map(|(x, y, _)| [x, y]);
    [0, 1].map(|axis| [drawn().map(|at| at[axis]).min().unwrap(), drawn().map(|at| at[axis]).max().unwrap()])
}

#[test]
fn a_file_looks_the_same_in_millimetres_and_in_kilometres() {
    let mut renderer = renderer([96, 64]);
    let [small, usual, large] =
        [1e-3, 1.0, 1e3].map(|scale| picture(&mut renderer, &mut cube_on_floor(scale, 4.0).load()));
    assert!(difference(&small, &usual) < 0.01 && difference(&large, &usual) < 0.01);
    assert!(shadowed_share(&mut renderer, &cube_on_floor(1e-3, 4.0)) > 0.005);
}

#[test]
fn a_ground_that_runs_to_the_horizon_does_not_cost_the_subject_its_shadow() {
    let mut renderer = renderer([96, 64]);
    let mut file = cube_on_floor(1.0, 10_000.0);
    assert!(shadowed_share(&mut renderer, &file) > 0.005);
    look_from(&mut file, 0.0);
    assert!(shadowed_share(&mut renderer, &file) > 0.005);
}

#[test]
fn a_moving_model_fills_its_frame_and_stays_in_it_at_any_shape() {
    let mut file = Gltf::new();
    let mesh = file.cube();
    let node = file.add("nodes", json!({"mesh": mesh}));
    file.animation("Rest", node, "translation", "VEC3", &[&[0.0; 3], &[0.0; 3]]);
    file.animation("Leap", node, "translation", "VEC3", &[&[0.0; 3], &[3.0, 2.0, 0.0], &[0.0; 3]]);
    let mut model = file.load();
    let mut renderer = renderer([1, 1]);
    let framed = all::<Camera>(&model);
    model.select_animation("Leap").and_then(|()| model.set_time(1.0)).unwrap();
    assert_eq!(all::<Camera>(&model), framed);
    for size in [[160, 60], [60, 160]] {
        renderer.resize(size).unwrap();
        let [start, end] = [0.0, 1.0].map(|seconds| {
            model.set_time(seconds).unwrap();
            covered(&picture(&mut renderer, &mut model))
        });
        let spans = [0, 1].map(|axis| (start[axis][0].min(end[axis][0]), start[axis][1].max(end[axis][1]), size[axis]));
        assert!(spans.iter().all(|&(first, last, side)| first > 0 && last < side - 1), "{spans:?}");
        assert!(spans.iter().any(|&(first, last, side)| last - first > side * 6 / 10), "{spans:?}");
    }
}

#[test]
fn dim_and_blinding_lights_both_give_a_well_exposed_picture() {
    let mut renderer = renderer([96, 64]);
    let lit = |kind: &str, intensity: f32, scale: f32| {
        let mut file = cube_on_floor(scale, 4.0);
        let place: Value = json!({"translation": [0, 3.0 * scale, 2.0 * scale], "rotation": [-0.5, 0, 0, 0.87]});
        file.light(json!({"type": kind, "intensity": intensity}), place);
        file.load()
    };
    for (kind, intensity, scale) in [
        ("directional", 0.05, 1.0),
        ("directional", 900.0, 1.0),
        ("directional", 1e5, 1.0),
        ("point", 2.0, 1.0),
        ("point", 54_351.0, 1e-3),
        ("spot", 5.0, 1e3),
    ] {
        let bright = highlight(&picture(&mut renderer, &mut lit(kind, intensity, scale)));
        assert!((170..=240).contains(&bright), "{kind} of {intensity} at scale {scale}: {bright}");
    }
}

/// The brightness that 3% of the pixels exceed.
fn highlight(picture: &RgbaImage) -> u8 {
    let mut greens: Vec<u8> = picture.pixels().map(|pixel| pixel[1]).collect();
    greens.sort_unstable();
    greens[greens.len() * 97 / 100]
}

/// Adds a camera that looks down at a cube and floor which are this far along X.
fn look_from(file: &mut Gltf, x: f32) {
    let camera = file.add("cameras", json!({"perspective": {"yfov": 0.8, "znear": 0.1}}));
    file.add("nodes", json!({"camera": camera, "translation": [x + 2.0, 2, 4], "rotation": [-0.15, 0.2, 0.03, 0.97]}));
}

/// Puts a closed box around everything.
fn enclose(file: &mut Gltf, size: f32, mut material: Value) {
    material["doubleSided"] = true.into();
    let mesh = file.cube();
    let material = file.add("materials", material);
    file.json["meshes"][mesh]["primitives"][0]["material"] = material.into();
    file.add("nodes", json!({"mesh": mesh, "scale": vec![size; 3]}));
}

#[test]
fn a_painted_sky_neither_hides_the_subject_nor_shuts_out_the_supplied_sun() {
    let mut renderer = renderer([96, 64]);
    let glowing = json!({"emissiveFactor": [0.2, 0.3, 0.5], "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}});
    for sky in [json!({"extensions": {"KHR_materials_unlit": {}}}), glowing] {
        let mut file = cube_on_floor(1.0, 4.0);
        enclose(&mut file, 500.0, sky);
        let shadowed = shadowed_share(&mut renderer, &file);
        assert!((0.005..0.05).contains(&shadowed), "{shadowed}");
    }
}

#[test]
fn a_lamp_is_supplied_only_where_the_sun_cannot_reach() {
    let mut file = cube_on_floor(1.0, 8.0);
    look_from(&mut file, 0.0);
    assert_eq!(all::<Light>(&file.load()).len(), 1);
    enclose(&mut file, 12.0, json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    let lights = all::<Light>(&file.load());
    assert!(lights.len() == 2 && lights[1].position.abs().max_element() < 6.0, "{lights:?}");
    assert!(highlight(&picture(&mut renderer([96, 64]), &mut file.load())) > 200);
}

#[test]
fn a_sun_that_is_shut_out_does_not_darken_a_lamplit_room() {
    let mut file = cube_on_floor(1.0, 8.0);
    look_from(&mut file, 0.0);
    file.light(json!({"type": "directional", "intensity": 3000}), json!({"rotation": [-0.5, 0, 0, 0.87]}));
    file.light(json!({"type": "point", "intensity": 20}), json!({"translation": [0, 3, 1]}));
    assert_eq!(all::<Camera>(&file.load())[0].exposure, 0.001);
    enclose(&mut file, 12.0, json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    let bright = highlight(&picture(&mut renderer([96, 64]), &mut file.load()));
    assert!((170..=240).contains(&bright), "{bright}");
}

#[test]
fn a_lamp_that_flies_in_does_not_burn_out_the_picture() {
    let mut file = cube_on_floor(1.0, 8.0);
    look_from(&mut file, 0.0);
    let lamp = file.light(json!({"type": "point", "intensity": 20}), json!({}));
    let far: &[f32] = &[0.0, 40.0, 40.0];
    let near: &[f32] = &[0.0, 3.0, 1.0];
    file.animation("Arrive", lamp, "translation", "VEC3", &[far, near, near, near]);
    let mut model = file.load();
    model.set_time(2.0).unwrap();
    let bright = highlight(&picture(&mut renderer([96, 64]), &mut model));
    assert!((170..=240).contains(&bright), "{bright}");
}

#[test]
fn cameras_share_an_exposure_unless_one_stands_in_far_other_light() {
    let mut file = Gltf::new();
    let mesh = file.cube();
    for (x, intensity) in [(0.0, 4096), (100.0, 2048), (200.0, 4)] {
        file.add("nodes", json!({"mesh": mesh, "scale": [8, 0.1, 8], "translation": [x, 0, 0]}));
        file.light(json!({"type": "point", "intensity": intensity, "range": 30}), json!({"translation": [x, 3, 1]}));
        look_from(&mut file, x);
    }
    let mut model = file.load();
    let mut renderer = renderer([96, 64]);
    let exposures: Vec<_> = all::<Camera>(&model).iter().map(|camera| camera.exposure).collect();
    assert_eq!(exposures, [1.0, 1.0, 1024.0].map(|factor| factor * exposures[0]));
    let [first, third, again] = ["0", "2", "0"].map(|name| {
        model.select_camera(name).unwrap();
        picture(&mut renderer, &mut model)
    });
    assert!(difference(&first, &third) < 0.01 && first == again);
}

#[test]
fn an_orthographic_camera_gets_the_same_shadows_from_far_away() {
    let mut renderer = renderer([96, 64]);
    let [near, far] = [20.0, 2000.0].map(|height| {
        let mut file = cube_on_floor(1.0, 4.0);
        let camera = file.add("cameras", json!({"orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 5000}}));
        file.add("nodes", json!({"camera": camera, "translation": [0, height, 0], "rotation": [-1, 0, 0, 1]}));
        assert!(shadowed_share(&mut renderer, &file) > 0.005);
        picture(&mut renderer, &mut file.load())
    });
    assert!(difference(&near, &far) < 0.01, "{}", difference(&near, &far));
}

/// Blender's exporter writes a lamp of 1000 W as 54,351 cd, and a sun of strength 3 as 2049 lux.
#[test]
fn a_blender_export_in_a_default_scene_is_well_exposed() {
    let mut renderer = renderer([96, 64]);
    let turned = [-0.5, 0.0, 0.0, 0.87];
    for (light, floor) in [
        (json!({"type": "point", "intensity": 54_351}), 8.0),
        (json!({"type": "point", "intensity": 54_351}), 400.0),
        (json!({"type": "spot", "intensity": 54_351, "spot": {}}), 8.0),
        (json!({"type": "directional", "intensity": 2049}), 8.0),
    ] {
        let mut file = cube_on_floor(1.0, floor);
        file.light(light.clone(), json!({"translation": [1, 5, 3], "rotation": turned}));
        let mut scene = Scene::new();
        let copy = file.load().add_to(&mut scene, Mat4::IDENTITY).unwrap();
        scene.add(Camera::looking_at(vec3(2.0, 3.0, 3.0), Vec3::ZERO)).unwrap();
        renderer.render(&scene).unwrap();
        let with = highlight(&renderer.read_pixels().unwrap());
        copy.lights().for_each(|(_, light)| _ = scene.remove(light).unwrap());
        renderer.render(&scene).unwrap();
        let without = highlight(&renderer.read_pixels().unwrap());
        assert!((190..=245).contains(&with) && with > without + 20, "{light} over {floor}: {with} and {without}");
    }
}

#[test]
fn lights_that_suit_the_scenes_exposure_are_added_as_they_are_and_others_keep_their_ratios() {
    let intensities = |scene: &Scene| scene.iter::<Light>().map(|(_, light)| light.intensity).collect::<Vec<_>>();
    let lit = |candela: f32| {
        let mut file = cube_on_floor(1.0, 4.0);
        // The second is a bulb a centimetre above the cube.
        for (intensity, height) in [(candela, 3.0), (candela / 4.0, 1.01)] {
            file.light(json!({"type": "point", "intensity": intensity}), json!({"translation": [0, height, 0]}));
        }
        file.pointer("/extensions/KHR_lights_punctual/lights/0/intensity", "SCALAR", &[&[candela], &[2.0 * candela]]);
        file.load()
    };
    for (candela, exposure) in [(40.0, 1.0), (0.04, 1.0), (40_000.0, 0.001)] {
        let mut scene = Scene::new();
        scene.add(Camera { exposure, ..Camera::default() }).unwrap();
        lit(candela).add_to(&mut scene, Mat4::IDENTITY).unwrap();
        assert_eq!(intensities(&scene), [candela, candela / 4.0]);
    }

    let mut scene = Scene::new();
    let mut copy = lit(32_768.0).add_to(&mut scene, Mat4::IDENTITY).unwrap();
    copy.set_time(&mut scene, 1.0).unwrap();
    let scale = copy.light_scale();
    assert!(scale < 0.01 && intensities(&scene) == [65_536.0 * scale, 8192.0 * scale], "{scale}");
    copy.set_light_scale(&mut scene, 1.0).unwrap();
    assert_eq!(intensities(&scene), [65_536.0, 8192.0]);
}

#[test]
fn a_placed_camera_gets_shadows_for_what_it_sees_and_replaces_the_one_placed_before() {
    let mut renderer = renderer([96, 64]);
    let mut model = cube_on_floor(1.0, 4.0).load();
    let lights = all::<Light>(&model);
    let [near, far] = [4.0, 4000.0].map(|distance: f32| {
        let view = Camera::looking_at(vec3(0.6, 0.8, 0.0) * distance, Vec3::ZERO).transform;
        model.place_camera(view, Projection::Orthographic { half_height: 2.0, near: 0.0, far: 5000.0 }).unwrap();
        model.set_time(1.0).unwrap();
        picture(&mut renderer, &mut model)
    });
    assert!(difference(&near, &far) < 0.02, "{}", difference(&near, &far));
    renderer.set_settings(Settings { shadows: false, ..Settings::default() });
    assert!(difference(&far, &picture(&mut renderer, &mut model)) > 0.005);

    let nowhere = Projection::Perspective { fov_y: 0.0, near: 1.0, far: None };
    assert!(model.place_camera(Mat4::IDENTITY, nowhere).is_err());
    assert_eq!((model.camera_names(), all::<Light>(&model)), (vec!["framed".into(), "placed".into()], lights));
    assert_eq!(all::<Camera>(&model).iter().filter(|camera| camera.active).count(), 1);
}
