//! This crate is the one that docs/user-shaders.md shows, and it does what that page says.

use std::fs;
use std::path::Path;
use std::process::Command;

use shaderpact_runtime::image;

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_page_shows_every_file_as_it_is() {
    let page = read("../../docs/user-shaders.md");
    for file in ["Cargo.toml", "build.rs", "shaders/flag.glsl", "shaders/fog.glsl", "src/main.rs"] {
        let (_, rest) = page.split_once(&format!("`{file}`:\n\n```")).unwrap_or_else(|| panic!("no {file}"));
        let shown = rest.split_once('\n').unwrap().1.split_once("```").unwrap().0;
        // A reader takes the crates from a registry.
        let mut own = read(file);
        for path in ["../../runtime", "../../runtime/shader-build"] {
            own = own.replace(&format!("path = \"{path}\", "), "");
        }
        assert_eq!(shown, own, "{file}");
    }
}

#[test]
fn the_flag_is_drawn_in_fog_and_only_its_waving_redraws_shadows() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let output = Command::new(env!("CARGO_BIN_EXE_flag")).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let said = String::from_utf8(output.stdout).unwrap();
    let counts: Vec<u32> = said.split_whitespace().flat_map(str::parse).collect();
    assert!(matches!(counts[..], [first, later, 0] if first > 0 && later > 0), "{said}");

    let picture = image::open(Path::new(folder).join("flag.png")).unwrap().into_rgb8();
    let [red, green, _] = picture[(420, 130)].0;
    assert!(red > 2 * green, "the cloth is not red");
    // Without fog, the ground at the horizon would be as green as that nearby.
    let is_green = |[red, green, blue]: [u8; 3]| green > red && green > blue;
    assert!(is_green(picture[(900, 530)].0) && !is_green(picture[(900, 245)].0));
}
