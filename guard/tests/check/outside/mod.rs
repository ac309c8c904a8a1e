//! Sources that a program outside the guard compiles. These tests run the real `slangc`.

#[cfg(unix)]
mod command;
mod contract;
#[cfg(unix)]
mod dxc;
mod hlsl;
mod logs;
mod slang;

use crate::support::Sandbox;

const CONFIG: &str = "contract = ['shaders/contract.glsl']\nshaders = ['shaders']\n";
const CONTRACT: &str = "const int MAX_LIGHTS = 4;
const int VALID_SPOT = 2;
layout(set = 0, binding = 0, std140) uniform Frame {
    mat4 view; vec4 ambient; vec4 tint; int mask; bool isLit; float weights[MAX_LIGHTS];
} frame;";
/// The members of `Frame`, in HLSL and in Slang.
const MEMBERS: &str = "float4x4 view; float4 ambient; float4 tint; int mask; bool isLit; float weights[4];";
const SWAP: [&str; 2] = ["float4 ambient; float4 tint;", "float4 tint; float4 ambient;"];

/// A tree with a GLSL contract and no shader yet.
fn tree() -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("guard.toml", CONFIG).write("shaders/contract.glsl", CONTRACT);
    tree
}

fn slangc(tree: &Sandbox, source: &str, module: &str) {
    let mut command = std::process::Command::new("slangc");
    command.args([source, "-target", "spirv", "-O0", "-o", module]).current_dir(tree.path(""));
    assert!(command.status().expect("slangc is installed").success());
}

/// The errors of a check, each as `file:line: message`.
fn errors(tree: &Sandbox) -> Vec<String> {
    tree.guard().check().errors.iter().map(ToString::to_string).collect()
}

/// Writes an executable shell script. A child process makes the final copy, because a file cannot be run while a
/// process that another test has forked still holds it open for writing.
#[cfg(unix)]
fn script(tree: &Sandbox, name: &str, body: &str) {
    tree.write(&format!("{name}.txt"), format!("#!/bin/sh\n{body}\n"));
    let mut install = std::process::Command::new("install");
    assert!(install.args([&format!("{name}.txt"), name]).current_dir(tree.path("")).status().unwrap().success());
}
