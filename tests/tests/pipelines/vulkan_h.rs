//! The header that is generated for `vulkan.h`, in front of GCC and Clang.

use std::fs;
use std::process::Command;

use shaderpact_guard::{Api, Generator, HostLanguage};
use tempfile::TempDir;

use crate::project;
use crate::user::run;

const PRELUDE: &str = include_str!("prelude.cpp");

/// A folder with the headers of `project/`, and a program in `main.cpp`.
fn user(program: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let generator = Generator::new(Api::VulkanH).namespace("engine::gpu").contract("contract");
    let contract = HostLanguage::Cpp { namespace: "contract".to_owned() };
    for (name, language) in [("pipelines.hpp", HostLanguage::Pipelines(generator)), ("contract.hpp", contract)] {
        fs::write(folder.path().join(name), project().emit(&language).unwrap()).unwrap();
    }
    fs::write(folder.path().join("main.cpp"), program).unwrap();
    folder
}

fn compiler(name: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(name);
    command.args(["-Wall", "-Wextra", "-Wpedantic", "-Werror", "main.cpp"]).current_dir(folder).env("LC_ALL", "C");
    command
}

#[test]
fn the_header_compiles_without_a_warning_and_holds_what_vulkan_needs() {
    let folder = user(&[PRELUDE, include_str!("right.cpp")].concat());
    run(compiler("clang++", &folder).args(["-std=c++20", "-fsyntax-only"]));
    run(compiler("g++", &folder).args(["-std=c++17", "-o", "main", "-lvulkan"]));
    run(&mut Command::new(folder.path().join("main")));
}

#[test]
fn each_wrong_resource_attribute_target_or_push_is_a_compile_error_that_names_it() {
    let program = include_str!("wrong.cpp");
    let folder = user(&[PRELUDE, program].concat());
    let output = compiler("g++", &folder).args(["-std=c++17", "-fsyntax-only"]).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let cases: Vec<_> = program.lines().filter_map(|line| line.split_once(" // ")).collect();
    assert!(cases.len() >= 16 && !output.status.success());
    for (code, words) in cases {
        assert!(errors.lines().any(|line| line.contains("error") && line.contains(words)), "{code}\n{errors}");
    }
}

/// The header knows a format by its place in `VkFormat`. Here it is known by its name in `ash`.
#[test]
fn every_core_format_has_the_numbers_and_the_components_that_its_name_says() {
    let mut program = "#include \"contract.hpp\"\n#include \"pipelines.hpp\"\nusing namespace shaderpact;\n".to_owned();
    for raw in 1..=184 {
        let name = format!("{:?}", ash::vk::Format::from_raw(raw));
        let numbers = match &name {
            name if name.starts_with('D') || name.contains("_D24") => "Depth",
            name if name.contains("UINT") => "Uint",
            name if name.contains("SINT") => "Sint",
            _ => "Float",
        };
        program += &format!("static_assert(numbersOf(VkFormat({raw})) == Numbers::{numbers}, {name:?});\n");
        let channels = name.split('_').next().unwrap().matches(['R', 'G', 'B', 'A']).count();
        if channels > 0 && !name.ends_with("BLOCK") {
            program += &format!("static_assert(componentsOf(VK_FORMAT_{name}) == {channels});\n");
        }
    }
    run(compiler("g++", &user(&program)).args(["-std=c++17", "-fsyntax-only"]));
}
