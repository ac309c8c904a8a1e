//! `pact-render` without a window.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use shaderpact_runtime::image;
use tempfile::TempDir;

use crate::gltf::Gltf;

pub fn pact_render(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pact-render"));
    command.current_dir(folder).args(arguments.split_whitespace()).env_remove("RUST_LOG").env_remove("WAYLAND_DISPLAY");
    command
}

/// Runs a command, and gives its exit status and its standard error.
pub fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// A folder with `cube.glb`, a cube whose animation slides it along X.
pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut file = Gltf::new();
    let mesh = file.cube();
    let node = file.add("nodes", json!({"mesh": mesh}));
    file.animation("Slide", node, "translation", "VEC3", &[&[0.0; 3], &[1.0, 0.0, 0.0]]);
    fs::write(folder.path().join("cube.glb"), file.glb()).unwrap();
    folder
}

fn frames(folder: &TempDir) -> Vec<Value> {
    let stats: Value = serde_json::from_slice(&fs::read(folder.path().join("s.json")).unwrap()).unwrap();
    assert!(stats["device"].as_str().is_some_and(|name| !name.is_empty()));
    stats["frames"].as_array().unwrap().clone()
}

#[test]
fn the_last_frame_is_saved_and_every_frame_has_statistics_and_a_log_line() {
    let folder = folder();
    let mut several =
        pact_render(folder.path(), "cube.glb --validate --size 80x60 --time 0.45 --frames 4 -o a.png --stats s.json");
    let (status, log) = run(several.env("RUST_LOG", "debug"));
    assert_eq!((status, log.matches("world_only").count()), (0, 4), "{log}");
    assert!(!log.contains('\x1b'));
    for (index, frame) in frames(&folder).iter().enumerate() {
        assert_eq!((&frame["frame"], &frame["valid_mask"]), (&json!(index), &json!(1)));
        assert!(["wall_ms", "cpu_ms", "gpu_ms"].iter().all(|time| frame[time].as_f64().unwrap() > 0.0));
        assert!(frame["families"]["cascade"]["recorded"].as_u64().unwrap() > 0);
    }
    assert_eq!(frames(&folder).len(), 4);

    assert_eq!(
        run(&mut pact_render(folder.path(), "cube.glb --size 80x60 --time 0.5 --out b.PNG")),
        (0, String::new())
    );
    let [a, b] = ["a.png", "b.PNG"].map(|name| image::open(folder.path().join(name)).unwrap().into_rgba8());
    assert!(a.dimensions() == (80, 60) && a == b);
    let permissions = |name| fs::metadata(folder.path().join(name)).unwrap().permissions();
    assert_eq!(permissions("a.png"), permissions("cube.glb"));
}

#[test]
fn without_shadows_no_family_takes_passes_or_time_and_raw_depth_is_magenta() {
    let folder = folder();
    let arguments = "--validate --size 32x18 --no-shadows --debug-view raw-depth --out a.png --stats s.json";
    assert_eq!(run(&mut pact_render(folder.path(), arguments)), (0, String::new()));
    let frame = &frames(&folder)[0];
    for family in ["cascade", "world_only", "self", "spot", "point"].map(|name| &frame["families"][name]) {
        assert!(
            ["recorded", "reused", "gpu_ms", "candidate_draws", "drawn_draws"].iter().all(|key| family[key] == 0.0)
        );
    }
    assert_eq!(image::open(folder.path().join("a.png")).unwrap().into_rgb8().get_pixel(16, 12).0, [255, 0, 255]);
}

#[test]
fn a_failed_run_says_why_and_leaves_every_file_as_it_was() {
    let folder = folder();
    fs::write(folder.path().join("old.png"), "precious").unwrap();
    fs::write(folder.path().join("cut.glb"), &Gltf::triangle().glb()[..100]).unwrap();
    let contents = || {
        let files = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path());
        files.map(|path| (fs::read(&path).unwrap(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = contents();
    for (arguments, status, cause) in [
        ("cut.glb", 2, "cut.glb: truncated"),
        ("shocase", 2, "neither a file nor a built-in scene (showcase, "),
        ("cube.glb --animation Fly", 2, r#"cube.glb: the scene has no animation named "Fly"; it has ["Slide"]"#),
        ("cube.glb --camera Top", 2, "no camera named"),
        ("cube.glb --variant Red", 2, "no variant named"),
        ("cube.glb --environment cut.glb", 2, "cut.glb: it is neither a Radiance .hdr nor an OpenEXR image"),
        ("cube.glb --supersample 5", 2, "1..=4"),
        ("cube.glb --size 0x9", 2, "such as 1920x1080"),
        ("cube.glb --eye 1,2", 2, "expected three numbers"),
        ("cube.glb --eye 1,2,3 --target 1,2,3", 2, "give another --target"),
        ("cube.glb --target 1,2,3", 2, "--eye"),
        ("cube.glb --eye 1,2,3 --fov 180", 2, "below 180"),
        ("cube.glb --depth d.png", 2, "must end in .exr"),
        ("cube.glb --depth d.exr --stats d.exr", 2, "another output"),
        ("cube.glb --time NaN", 2, "expected a number"),
        ("cube.glb --stats nowhere/s.json", 2, "cannot write nowhere/s.json"),
        ("cube.glb --stats cube.glb", 2, "it is also the scene"),
        ("cube.glb --device no-such-device", 1, "no-such-device"),
        ("cube.glb --window", 1, "needs a display"),
    ] {
        let mut command = pact_render(folder.path(), &format!("{arguments} --out old.png"));
        let (found, message) = run(command.env_remove("DISPLAY"));
        assert!(found == status && message.contains(cause), "{arguments}: {found}, {message}");
    }
    assert!(contents() == before);
}

#[test]
fn help_lists_the_scenes_and_completions_list_the_options() {
    for (arguments, expected) in [("--help", "caster-motion"), ("--completions bash", "--debug-view")] {
        let output =
            pact_render(Path::new("."), arguments).env("NO_COLOR", "1").env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && text.contains(expected) && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn an_ignored_extension_is_named_once_and_the_file_is_drawn() {
    let folder = folder();
    let mut file = Gltf::triangle();
    file.json["extensionsUsed"] = json!(["ACME_sparkle", "KHR_materials_sheen", "ACME_sparkle"]);
    fs::write(folder.path().join("a.glb"), file.glb()).unwrap();
    let (status, log) = run(&mut pact_render(folder.path(), "a.glb --validate --size 8x8 --no-shadows -o a.png"));
    assert_eq!(
        (status, &*log),
        (0, "warning: a.glb: the extension \"ACME_sparkle\" is not supported, and is ignored\n")
    );
}

#[test]
fn a_panorama_in_either_format_lights_the_model_and_stands_behind_it() {
    let folder = folder();
    let orange = image::Rgb32FImage::from_pixel(16, 8, image::Rgb([50.0, 12.5, 0.0]));
    for name in ["pano rama.HDR", "panorama.exr"] {
        orange.save(folder.path().join(name)).unwrap();
        let arguments = "cube.glb --validate --size 32x18 --no-ssao --exposure 0.01 --supersample 2 --bloom -o a.png";
        assert_eq!(run(pact_render(folder.path(), arguments).args(["--environment", name])), (0, String::new()));
        let picture = image::open(folder.path().join("a.png")).unwrap().into_rgb8();
        // In sRGB, 0.5 is 188 and 0.125 is 99. The cube is grey, and no white sun is left to give it any blue.
        let [red, green, blue] = picture[(0, 0)].0;
        assert!(red.abs_diff(188) <= 1 && green.abs_diff(99) <= 1 && blue == 0, "{:?}", picture[(0, 0)]);
        assert!((140..160).contains(&picture[(16, 9)][0]) && picture[(16, 9)][2] == 0, "{:?}", picture[(16, 9)]);
    }
}

/// The Vulkan loader hides such a driver, as it does MoltenVK, unless the program asks for portability drivers.
#[cfg(target_os = "linux")]
#[test]
fn a_driver_that_calls_itself_a_portability_driver_is_found() {
    let folder = folder();
    let installed = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].into_iter().flat_map(fs::read_dir).flatten();
    let manifests = installed.map(|entry| {
        let entry = entry.unwrap();
        let mut manifest: Value = serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap();
        manifest["file_format_version"] = "1.0.1".into();
        manifest["ICD"]["is_portability_driver"] = true.into();
        let copy = folder.path().join(entry.file_name());
        fs::write(&copy, manifest.to_string()).unwrap();
        copy
    });
    let drivers = std::env::join_paths(manifests).unwrap();
    let mut command = pact_render(folder.path(), "cube.glb --validate --size 8x8 --no-shadows -o a.png");
    assert_eq!(run(command.env("VK_DRIVER_FILES", drivers)), (0, String::new()));
}

#[test]
fn a_placed_camera_gives_linear_light_depths_and_a_transparent_background() {
    let folder = folder();
    let view = "cube.glb --validate --size 64x64 --no-shadows --eye -0,0,-4.5 --target 0,0,0 --fov 90 --transparent";
    for outputs in ["--out a.EXR --depth d.exr --exposure 1000", "--out a.png"] {
        assert_eq!(run(&mut pact_render(folder.path(), &format!("{view} {outputs}"))), (0, String::new()));
    }
    let [light, depth, shown] = ["a.EXR", "d.exr", "a.png"].map(|name| image::open(folder.path().join(name)).unwrap());
    let light = light.into_rgba32f();
    let depth = depth.into_rgb32f();
    let shown = shown.into_rgba8();
    assert!(light[(32, 32)][1] > 10.0 && light[(32, 32)][3] == 1.0 && light[(0, 0)].0 == [0.0; 4]);
    // The cube's back is 4 away, where the picture is 8 wide: it covers 8 by 8 pixels.
    assert!((depth[(30, 33)][0] - 4.0).abs() < 1e-4 && depth[(0, 0)][0] == f32::INFINITY);
    assert_eq!(depth.pixels().filter(|pixel| pixel[0].is_finite()).count(), 64);
    assert!(shown[(32, 32)][3] == 255 && shown[(0, 0)].0 == [0; 4]);
}
