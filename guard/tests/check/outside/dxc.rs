//! How the guard calls `dxc`. A script stands in for it, which records its arguments and returns a prepared module.

use super::{MEMBERS, SWAP, errors, script, slangc, tree};
use crate::support::Sandbox;

const PIXEL: &str = "float4 PSMain() : SV_Target { return tint; }";

fn with_dxc() -> Sandbox {
    let tree = tree();
    tree.write("shaders/a.hlsl", format!("cbuffer Frame : register(b0) {{ {MEMBERS} }};\n{PIXEL}"));
    build(&tree, MEMBERS);
    let folder = tree.path("").display().to_string();
    let body = format!("echo \"$@\" >>{folder}/calls; cat shaders/a.hlsl >{folder}/seen; for last; do :; done");
    script(&tree, "tools/dxc", &format!("{body}; cp {folder}/answer.spv \"$last\""));
    tree.append("guard.toml", "target = 'vulkan1.2'\ndefines = { TAPS = 3 }\ninclude = ['shaders']\n");
    tree.append("guard.toml", "[hlsl]\ncompiler = 'tools/dxc'\nflags = ['-fvk-use-dx-layout']\n");
    tree
}

fn build(tree: &Sandbox, members: &str) {
    tree.write("answer.slang", format!("cbuffer Frame {{ {members} }};\n[shader(\"pixel\")] {PIXEL}"));
    slangc(tree, "answer.slang", "answer.spv");
}

#[test]
fn one_entry_point_gets_its_profile_and_several_make_a_library() {
    let tree = with_dxc();
    tree.expect(&[]);
    let start = "-spirv -O0 -fspv-debug=line -fspv-target-env=vulkan1.2 -T";
    let end = "-DTAPS=3 -Ishaders -fvk-use-dx-layout shaders/a.hlsl -Fo ";
    assert!(tree.read("calls").starts_with(&format!("{start} ps_6_6 -E PSMain {end}")), "{}", tree.read("calls"));
    tree.remove("calls").append("shaders/a.hlsl", "\nfloat4 VSMain() : SV_Position { return 0; }").expect(&[]);
    assert!(tree.read("calls").starts_with(&format!("{start} lib_6_6 {end}")));
    assert!(tree.read("seen").ends_with(&format!(
        "[shader(\"pixel\")] {PIXEL}\n[shader(\"vertex\")] float4 VSMain() : SV_Position {{ return 0; }}"
    )));
}

#[test]
fn the_cache_spares_the_compiler_until_it_is_replaced() {
    let tree = with_dxc();
    assert_eq!([tree.run(&["check"]).0, tree.run(&["check"]).0], [0, 0]);
    assert_eq!(tree.read("calls").lines().count(), 1);
    build(&tree, &MEMBERS.replace(SWAP[0], SWAP[1]));
    script(&tree, "tools/dxc", &(tree.read("tools/dxc.txt") + "# A later release."));
    assert_eq!(tree.run(&["check"]).0, 1);
}

#[test]
fn its_errors_have_their_places() {
    let tree = with_dxc();
    script(&tree, "tools/dxc", "echo \"./shaders/a.hlsl:2:9: error: use of undeclared identifier 'x'\" >&2; exit 5");
    assert_eq!(errors(&tree), ["shaders/a.hlsl:2: use of undeclared identifier 'x'"]);
}

/// DXC's documentation has this struct, with `b` at offset 4 by default and at 16 under `-fvk-use-gl-layout`.
#[test]
fn where_slangc_stands_in_a_vector_that_dxc_packs_closer_is_unverified() {
    let tree = tree();
    let slangc = which::which("slangc").expect("slangc is installed");
    tree.append("guard.toml", &format!("[slang]\ncompiler = '{}'\n", slangc.display()));
    tree.write("shaders/a.hlsl", "cbuffer T { float a; float3 b; }; float4 main() : SV_Target { return a + b.x; }");
    let warns = || tree.run_without_compilers(&["check"]).1.contains("would place `b` of `T` earlier");
    assert!(warns());
    tree.append("guard.toml", "[hlsl]\nflags = ['-fvk-use-gl-layout']");
    assert!(!warns());
}
