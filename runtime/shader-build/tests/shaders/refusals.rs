//! What the renderer cannot supply, or cannot run safely, fails the build with its cause.

use crate::{SURFACE, compile};

const EMPTY: &str = "void surface(inout Surface s) {}";

#[track_caller]
fn assert_refused(cases: &[(&str, &[&str])]) {
    for (code, causes) in cases {
        let text = format!("{SURFACE}{}", code.replace("EMPTY", EMPTY));
        let said = compile(&text).err().unwrap_or_else(|| panic!("it passed: {code}")).to_string();
        assert!(causes.iter().all(|cause| said.contains(cause)), "{code}\n{said}");
    }
}

#[test]
fn a_resource_that_the_renderer_does_not_supply_is_named() {
    let nine: String = (1..=9).map(|at| format!("layout(binding = {at}) uniform sampler2D t{at};\n")).collect();
    assert_refused(&[
        ("layout(binding = 0) buffer B { float x; };\nEMPTY", &["`B` is a storage block", "a.glsl:2"]),
        ("layout(push_constant) uniform P { float x; };\nEMPTY", &["`P` is a push block"]),
        (
            "layout(binding = 0) uniform A { float x; };\nlayout(binding = 1) uniform B { float y; };\nEMPTY",
            &["second block", "a.glsl:3"],
        ),
        ("layout(binding = 0) uniform A { vec4 x[1025]; };\nEMPTY", &["16400", "16384"]),
        ("layout(binding = 0) uniform A { float x; } a[2];\nEMPTY", &["array of blocks"]),
        ("layout(binding = 1) uniform samplerCube sky;\nEMPTY", &["`sky` must be a single `sampler2D`"]),
        ("layout(binding = 1) uniform sampler2D many[2];\nEMPTY", &["`many` must be a single"]),
        ("layout(binding = 1) uniform sampler2DShadow map;\nEMPTY", &["`map`"]),
        ("layout(binding = 1, rgba8) uniform image2D canvas;\nEMPTY", &["`canvas` must be"]),
        (
            "layout(binding = 1) uniform sampler2D a;\nlayout(binding = 1) uniform sampler2D b;\nEMPTY",
            &["set 0, binding 1"],
        ),
        (&format!("{nine}EMPTY"), &["`t9` is one more than 8"]),
        (
            "layout(constant_id = 2) const bool FAST = true;\nvoid surface(inout Surface s) { if (FAST) s.alpha = 0; }",
            &["`FAST`"],
        ),
        ("void surface(inout Surface s) { s.alpha = gl_FragCoord.x; }", &["`gl_FragCoord`", "argument"]),
        ("void surface(inout Surface s) { gl_FragDepth = 1.0; }", &["DepthReplacing"]),
    ]);
}

#[test]
fn a_block_that_the_host_and_the_compiler_read_differently_does_not_build() {
    let only_compiled = |text: &str| format!("\n#ifdef GL_FRAGMENT_SHADER\n{text}\n#endif\n");
    let with_member = |before: &str, after: &str| {
        format!("layout(binding = 0) uniform A {{ {before} {} {after} }};\nEMPTY", only_compiled("vec4 hidden;"))
    };
    assert_refused(&[
        (&with_member("", "float x;"), &["[layout]", "`A`"]),
        (&with_member("float x;", ""), &["`A`"]),
        (&(only_compiled("layout(binding = 0) uniform A { float x; };") + "EMPTY"), &["the host does not see"]),
        (&(only_compiled("layout(binding = 1) uniform sampler2D t;") + "EMPTY"), &["the host does not see `t`"]),
    ]);
}

#[test]
fn the_rules_of_the_guard_hold() {
    let waves = "const int WAVES = 4;\nlayout(binding = 0) uniform A { vec4 waves[WAVES]; };\n";
    assert_refused(&[
        ("// @assert N % 4 == 0, \"four to a vec4\"\nconst int N = 9;\nEMPTY", &["[assertion]", "four to a vec4"]),
        (
            &format!(
                "{waves}void surface(inout Surface s) {{\nfor (int i = 0; i < 4; ++i) s.colour += waves[i].rgb;\n}}"
            ),
            &["[literal]", "a.glsl:5"],
        ),
    ]);
}

#[test]
fn the_renderer_s_own_names_are_out_of_reach() {
    assert_refused(&[
        ("void surface(inout Surface s) {\ns.colour = camera.eye; }", &["'camera' : undeclared", "a.glsl:3"]),
        ("void displace(inout Vertex v) { gl_Position = vec4(0); }", &["gl_Position"]),
    ]);
}

#[test]
fn only_a_surface_may_discard_or_take_derivatives() {
    assert_refused(&[
        ("void displace(inout Vertex v) {\nif (v.time > 0.0) discard; }", &["`displace` cannot discard", "a.glsl:3"]),
        ("void displace(inout Vertex v) {\n\nv.uv = dFdx(v.uv); }", &["cannot take derivatives", "a.glsl:4"]),
    ]);
    let pass = compile("#include <shaderpact/pass.glsl>\nvoid pass(inout Pixel p) { p.colour = fwidth(p.colour); }");
    assert!(pass.unwrap_err().to_string().contains("`pass` cannot take derivatives"));
}

#[test]
fn what_hardening_cannot_make_safe_is_refused() {
    let doubling: String =
        (1..30).map(|n| format!("float f{n}(float x) {{ return f{0}(x) + f{0}(-x); }}\n", n - 1)).collect();
    assert_refused(&[
        ("void surface(inout Surface s) { float big[1000000]; s.alpha = big[int(s.time)]; }", &["4000000 bytes"]),
        (
            &format!(
                "float f0(float x) {{ return x; }}\n{doubling}void surface(inout Surface s) {{ s.alpha = f29(1.0); }}"
            ),
            &["instructions"],
        ),
        (
            &format!("void surface(inout Surface s) {{ {} }}", "if (s.time > 0.0) return;".repeat(2048)),
            &["basic blocks"],
        ),
        ("void surface(inout Surface s) { if (s.time > 0.0) for (;;) {} }", &["no way out"]),
        ("void surface(inout Surface s) { s.alpha = float(double(s.time) * 2.0lf); }", &["Float64"]),
        ("void surface(inout Surface s) { memoryBarrier(); }", &["OpMemoryBarrier"]),
        (
            "#extension all : warn\nspirv_instruction(id = 1) float raw();\nEMPTY",
            &["GL_EXT_spirv_intrinsics", "a.glsl:3"],
        ),
        (
            "layout(binding = 1) uniform sampler2D t;\nvoid surface(inout Surface s) { s.alpha = texelFetchOffset(t, ivec2(0), 0, ivec2(7)).a; }",
            &["cannot have an offset"],
        ),
    ]);
}

#[test]
fn a_file_with_a_version_or_without_one_kind_of_function_is_told_so() {
    assert_refused(&[
        ("void Surface_(inout Surface s) {}", &["defines no"]),
        ("#include <shaderpact/pass.glsl>\nvoid pass(inout Pixel p) {}\nEMPTY", &["both a surface and a pass"]),
        ("#include \"gone.glsl\"\nEMPTY", &["gone.glsl", "a.glsl:2"]),
        ("void surface(Surface s) {}", &["a.glsl:2"]),
    ]);
    let said = compile(&format!("#version 460\n{SURFACE}{EMPTY}")).unwrap_err().to_string();
    assert!(said.contains("#version") && said.contains("a.glsl:1"), "{said}");
}
