//! The code that is generated for `ash`, in front of the compiler: what it holds, and what it keeps from being written.

#[allow(dead_code, reason = "the tests of the contract use the rest")]
#[path = "../contract/user.rs"]
mod user;
mod vulkan_h;

use std::path::Path;

use shaderpact_guard::{Api, Config, Generator, Guard};

use crate::user::{BYTEMUCK, Crate, GLAM, run, shaderpact_macro};

const PRELUDE: &str = include_str!("prelude.rs");

fn project() -> Guard {
    Guard::new(Config::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pipelines/project/guard.toml")).unwrap())
}

/// A crate with the pipelines of `project/`, and a program that starts with the prelude.
fn user(name: &str, head: &str, program: &str) -> Crate {
    let interface = project().interface().unwrap();
    let ash = "ash = { version = '0.38', default-features = false, features = ['debug', 'std'] }\n";
    let user = Crate::new(name, &[&shaderpact_macro(), ash, BYTEMUCK, GLAM].concat());
    user.write("shaders/shared.glsl", include_str!("project/shaders/shared.glsl"));
    user.write("src/pipelines.rs", &Generator::new(Api::Ash).contract("crate::contract").code(&interface).unwrap());
    user.write("src/main.rs", &[head, PRELUDE, program].concat());
    user
}

#[test]
fn the_generated_code_passes_pedantic_clippy_and_holds_what_vulkan_needs() {
    let head = "//! A strict crate.\n#![deny(warnings, missing_docs, clippy::pedantic)]\n";
    let user = user("right", head, include_str!("right.rs"));
    run(&mut user.cargo("clippy"));
    run(&mut user.cargo("run"));
}

#[test]
fn each_wrong_resource_attribute_target_or_push_is_a_compile_error_that_names_it() {
    let program = include_str!("wrong.rs");
    let output = user("wrong", "", program).cargo("check").arg("--message-format=short").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let cases: Vec<_> = program.lines().filter_map(|line| line.split_once(" // ")).collect();
    assert!(cases.len() >= 19 && !output.status.success());
    for (code, words) in cases {
        assert!(errors.lines().any(|line| line.contains("error") && line.contains(words)), "{code}\n{errors}");
    }
}
