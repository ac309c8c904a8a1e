//! Command lines of `slangc` and `dxc` in a build log.

use super::tree;
use crate::support::Sandbox;

const MAIN: &str = "[shader(\"fragment\")] float4 main() : SV_Target { return a + b.x; }";

/// The contract has `b` at offset 4 and the block at binding 7, which the source gives only with flags.
fn logged(source: &str, command: &str) -> Sandbox {
    let tree = tree();
    let contract = "#extension GL_EXT_scalar_block_layout : require
        layout(set = 0, binding = 7, scalar) uniform Packed { float a; vec3 b; };";
    tree.write("shaders/contract.glsl", contract).append("guard.toml", "build-log = ['commands.txt']\n");
    tree.write(source, format!("cbuffer Packed : register(b2) {{ float a; VECTOR b; }};\n{MAIN}"));
    tree.write("commands.txt", command);
    tree
}

#[test]
fn a_source_is_compiled_with_the_layout_and_the_shifts_of_its_command() {
    for (source, start) in [
        ("shaders/a.slang", "slangc -target spirv -entry main -stage fragment -o a.spv"),
        ("shaders/a.hlsl", "dxc -spirv -T ps_6_4 -E main -enable-16bit-types -Fo a.spv"),
    ] {
        let tree =
            logged(source, &format!("{start} -D VECTOR=float3 -fvk-use-scalar-layout -fvk-b-shift 5 0 {source}"));
        let report = tree.expect(&[]);
        assert!(report.unverified.iter().all(|entry| !entry.message.contains("build passes")), "{source}");
        tree.edit("commands.txt", "shift 5", "shift 6").expect(&[&format!("binding {source}:1")]);
        tree.edit("commands.txt", "-fvk-use-scalar-layout -fvk-b-shift 6", "-fvk-b-shift 5");
        tree.expect(&[&format!("layout {source}:1")]);
    }
}

#[test]
fn a_flag_that_is_not_known_is_not_passed_on_and_is_unverified() {
    let flags = "-DVECTOR=float3 -fvk-use-scalar-layout -fvk-b-shift 5 0 -fvk-use-future-layout";
    let report = logged("shaders/a.slang", &format!("slangc shaders/a.slang {flags}")).expect(&[]);
    assert!(report.unverified.iter().any(|entry| entry.message.contains("`-fvk-use-future-layout`")));
}
