//! A user's shader is swapped in when its file changes, if the running program can supply it.

use std::fs;
use std::time::{Duration, Instant};

use glam::{Vec3, Vec4};

use crate::generated::Shader;
use crate::tests::support::{Device, Stage, assert_same, differing, shapes};
use crate::{Material, Pass, ShaderWatcher};

const PAINT: &str = "#include <shaderpact/surface.glsl>
#include \"cut.glsl\"
layout(binding = 0) uniform Paint { vec4 colour; };
void surface(inout Surface s) { s.colour = colour.rgb; cut(s); }";
const PASS: &str = "#include <shaderpact/pass.glsl>\nvoid pass(inout Pixel p) { p.colour *= 1.0; }";

fn outcome(watcher: &mut ShaderWatcher, device: &mut Device) -> Result<(), String> {
    let start = Instant::now();
    loop {
        match watcher.poll(device) {
            Some(outcome) => return outcome.map_err(|error| error.to_string()),
            None => assert!(start.elapsed() < Duration::from_secs(60), "the edit was not noticed"),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn an_edit_is_drawn_with_its_new_shadow_and_one_that_needs_more_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| fs::write(folder.path().join(file), text).unwrap();
    write("cut.glsl", "void cut(Surface s) {}");
    write("paint.glsl", PAINT);
    write("dim.glsl", PASS);
    let package = folder.path().to_str().unwrap().to_owned().leak();
    let mut stage = Stage::floor();
    stage.light_three_ways();
    let mut device = Device::new([64, 48]);
    let bare = device.draw(&stage.scene);
    let sheet = stage.place(shapes::sheet(), Vec3::Y, Vec3::splat(3.0));
    stage.paint(sheet, Material::shaded(Shader::compile(package, ".", "paint.glsl").surface(Vec4::X, [], 0.0)));
    stage.add(Pass::new(Shader::compile(package, ".", "dim.glsl").pass((), [])));
    let painted = device.draw(&stage.scene);
    assert!(differing(&painted, &bare, 8) > 100);
    let mut watcher = ShaderWatcher::for_user_shaders();
    assert_eq!(watcher.poll(&mut device), None);

    // The time now decides the shadow, which it did not when the program was built.
    write("cut.glsl", "void cut(Surface s) { if (s.time > 1.0) discard; }");
    assert_eq!(outcome(&mut watcher, &mut device), Ok(()));
    assert_same(&device.draw(&stage.scene), &painted, "before the cut");
    stage.scene.set_time(2.0).unwrap();
    assert_same(&device.draw(&stage.scene), &bare, "all cut");

    let sampler = "layout(binding = 1) uniform sampler2D more;\nlayout(binding = 0)";
    for (old, new, cause) in
        [("layout(binding = 0)", sampler, "the texture `more`"), ("colour.rgb;", "colour.rgb", "paint.glsl:4")]
    {
        write("paint.glsl", &PAINT.replace(old, new));
        let refusal = outcome(&mut watcher, &mut device).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
        assert_same(&device.draw_afresh(&stage.scene), &bare, cause);
    }

    write("dim.glsl", &PASS.replace("1.0", "0.00"));
    assert_eq!(outcome(&mut watcher, &mut device), Ok(()));
    assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]));
}
