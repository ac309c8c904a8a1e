//! The generated code, built by the compilers that users have. Its own asserts check every size and offset.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use shaderpact_contract::emit::{self, CppOptions, RustOptions, Style};
use tempfile::TempDir;

use crate::random::Header;
use crate::user::{BYTEMUCK, Crate, GLAM, run, shaderpact_macro};
use crate::{cases, load};

const ROUND_TRIP: &str = include_str!("round_trip.glsl");
const AWKWARD: &str = include_str!("../../../limits-macro/tests/glsl/awkward.glsl");
pub const INTERFACE: &str = include_str!("../../../limits-macro/tests/glsl/interface.glsl");

/// The style of options such as `math=glm constructors`.
pub fn style(options: &str) -> Style {
    let mut style = Style::default();
    for option in options.split_whitespace() {
        let (key, value) = option.split_once('=').unwrap_or((option, ""));
        style.set(key, value).unwrap();
    }
    style
}

pub fn headers() -> impl Iterator<Item = String> {
    [ROUND_TRIP, AWKWARD, INTERFACE]
        .map(str::to_owned)
        .into_iter()
        .chain((0..cases() / 10).map(|seed| Header::new(seed, false).text))
}

#[test]
fn generated_rust_passes_pedantic_clippy_without_std_or_unsafe() {
    let user = Crate::new("strict", &[&shaderpact_macro(), BYTEMUCK, GLAM].concat());
    let mut root = "//! A strict crate.\n#![no_std]\n#![deny(warnings, missing_docs, clippy::pedantic)]\n".to_owned();
    for (index, header) in headers().enumerate() {
        let plain_arrays = index % 3 == 2;
        let math = if plain_arrays { "plain_arrays," } else { "" };
        let more = if index < 3 || index % 4 == 3 { "constructors, exact_push_blocks, reflection" } else { "" };
        let call = format!("shaderpact_macro::limits!(\"{index}.glsl\", {math} {more});");
        user.write(&format!("{index}.glsl"), &header);
        writeln!(root, "#[forbid(unsafe_code, dead_code, nonstandard_style)] mod private{index} {{ {call} }}").unwrap();
        if index < 8 {
            user.write(&format!("src/emitted{index}.rs"), &emit::rust(&load(&header), &RustOptions { plain_arrays }));
            writeln!(root, "/// From the macro.\npub mod public{index} {{ {call} }}").unwrap();
            writeln!(root, "/// From a file.\n#[deny(unsafe_code)] pub mod emitted{index};").unwrap();
            writeln!(root, "mod included{index} {{ include!(\"emitted{index}.rs\"); }}").unwrap();
        }
    }
    user.write("src/lib.rs", &root);
    assert!(run(&mut user.cargo("clippy")).contains("Checking strict"));
}

#[test]
fn an_edit_two_includes_deep_rebuilds_and_nothing_else_does() {
    let user = Crate::new("edited", &(shaderpact_macro() + BYTEMUCK));
    user.write("shaders/top.glsl", "#include \"parts/middle.glsl\"\nuniform Block { vec4 rows[COUNT]; };");
    user.write("shaders/parts/middle.glsl", "#include <bottom.glsl>");
    user.write("common/bottom.glsl", "const int COUNT = 2;");
    let call = "shaderpact_macro::limits!(\"shaders/top.glsl\", include = [\"common\"], plain_arrays);";
    user.write("src/main.rs", &format!("{call} fn main() {{ println!(\"{{}} bytes\", Block::SIZE); }}"));
    assert!(run(&mut user.cargo("run")).starts_with("32 bytes"));
    assert!(!run(&mut user.cargo("run")).contains("Compiling edited"));
    user.write("common/bottom.glsl", "const int COUNT = 3;");
    assert!(run(&mut user.cargo("run")).starts_with("48 bytes"));
}

#[test]
fn an_edit_of_guard_toml_rebuilds() {
    let user = Crate::new("configured", &(shaderpact_macro() + BYTEMUCK));
    let configuration = "contract = ['top.glsl']\ninclude = ['../common']\ndefines = { FACTOR = 2 }";
    user.write("gpu/guard.toml", configuration);
    user.write("gpu/top.glsl", "#include <bottom.glsl>\nconst int COUNT = BASE * FACTOR;");
    user.write("common/bottom.glsl", "const int BASE = 7;");
    user.write("src/main.rs", "shaderpact_macro::limits!(\"gpu/guard.toml\"); fn main() { println!(\"{COUNT}\"); }");
    assert!(run(&mut user.cargo("run")).starts_with("14"));
    user.write("gpu/guard.toml", &configuration.replace('2', "3"));
    assert!(run(&mut user.cargo("run")).starts_with("21"));
}

#[test]
fn generated_cpp_compiles_without_a_warning_and_holds_the_same_bytes() {
    let folder = TempDir::new().unwrap();
    let mut program = "#include <cfloat>\n#include <climits>\n#include <cmath>\n#include <cstring>\n".to_owned();
    for (index, header) in headers().enumerate() {
        let options = CppOptions { namespace: format!("gpu::case{index}") };
        fs::write(folder.path().join(format!("{index}.hpp")), emit::cpp(&load(&header), &options)).unwrap();
        writeln!(program, "#include \"{index}.hpp\"").unwrap();
    }
    program += "
        using namespace gpu;
        static_assert(case0::TAPS == 3 && case0::Storage::BINDING == 1 && case0::Storage::size_for(2) == 256);
        static_assert(case1::OCTAL == 8 && case1::LOWEST == LLONG_MIN && case1::M_PI_ == 3.14159265f);
        static_assert(std::is_trivially_copyable_v<case0::Uniforms> && std::is_standard_layout_v<case0::Tight>);
        int main() {
            case0::Uniforms uniforms;
            uniforms.normal[1][2] = 1.5f;
            uniforms.flags[2] = 1u;
            uniforms.outer.inner[1].weights[1] = 2.5f;
            float expected[sizeof uniforms / 4] = {};
            expected[14] = 1.5f, expected[28] = FLT_TRUE_MIN, expected[96] = 2.5f;
            return std::memcmp(&uniforms, expected, sizeof uniforms);
        }";
    fs::write(folder.path().join("main.cpp"), program).unwrap();
    let flags = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "main.cpp", "-o", "main"];
    assert_eq!(run(Command::new("g++").args(flags).current_dir(&folder)), "");
    run(&mut Command::new(folder.path().join("main")));
}
