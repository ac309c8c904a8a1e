use crate::support::Sandbox;

const FRAME: &str = "#ifndef LAMPS\n#define LAMPS 8\n#endif\n#ifndef SLOT\n#define SLOT 0\n#endif
layout(set = 0, binding = SLOT) uniform Frame {
    vec4 lamps[LAMPS];
#ifdef FOG
    vec4 fog;
#endif
    vec4 tint;
} frame;";
const AT_THE_CALL: [&str; 1] = ["redeclared app/src/lib.rs:2"];

/// A package below the project's folder, whose `limits!` has these options.
fn project(configuration: &str, options: &str) -> Sandbox {
    let tree = Sandbox::empty();
    let shader =
        "#version 460\n#include \"frame.glsl\"\nlayout(location = 0) out vec4 c;\nvoid main() { c = frame.tint; }";
    tree.write(
        "guard.toml",
        format!("contract = ['shaders/frame.glsl']\nshaders = ['shaders']\nhost = ['app']\n{configuration}"),
    )
    .write("shaders/frame.glsl", FRAME)
    .write("shaders/lit.frag", shader)
    .write("app/Cargo.toml", "[package]\nname = 'app'\nedition = '2024'")
    .write("app/src/lib.rs", format!("mod contract {{\n    limits!(\"../shaders/frame.glsl\", {options});\n}}"));
    tree
}

#[track_caller]
fn assert_found(tree: &Sandbox, words: &[&str]) {
    let text = tree.render(&tree.expect(&AT_THE_CALL));
    assert!(words.iter().all(|word| text.contains(word)), "{text}");
}

#[test]
fn a_define_that_only_one_side_has_is_found_with_both_values() {
    assert_found(&project("", "defines = { LAMPS = 16 }"), &["`LAMPS` is 16 here and 8 in the shaders"]);
    assert_found(&project("defines = { LAMPS = 4 }", "plain_arrays"), &["`LAMPS` is 8 here and 4 in the shaders"]);
}

#[test]
fn a_define_that_only_adds_a_member_is_found() {
    assert_found(&project("", "defines = { FOG }"), &["`Frame`", "fog", "`FOG`"]);
    assert_found(&project("defines = { FOG = 1 }", ""), &["`Frame`", "tint", "`FOG`"]);
}

#[test]
fn defines_that_change_nothing_that_is_read_pass() {
    project("defines = { LAMPS = 4, UNRELATED = 1 }", "defines = { LAMPS = \"(2 + 2)\", OTHER }").expect(&[]);
}

#[test]
fn a_default_binding_is_the_callers_to_choose_unless_the_configuration_chooses_it() {
    project("", "defines = { SLOT = 3 }").expect(&[]);
    assert_found(&project("defines = { SLOT = 2 }", ""), &["`SLOT` is 0 here and 2 in the shaders"]);
}

#[test]
fn include_folders_that_lead_to_other_values_are_found_also_after_an_edit_of_the_other_header() {
    let tree = project("include = ['desktop']", "include = [\"../mobile\"]");
    tree.prepend("shaders/frame.glsl", "#include \"quality.glsl\"\n")
        .write("desktop/quality.glsl", "#define LAMPS 4\n")
        .write("mobile/quality.glsl", "#define LAMPS 4\n");
    assert_eq!(tree.run(&["check"]).0, 0);
    tree.write("mobile/quality.glsl", "#define LAMPS 2\n");
    assert_eq!(tree.run(&["check"]).0, 1);
    assert_found(&tree, &["`LAMPS` is 2 here and 4 in the shaders", "`include` folders", "desktop/quality.glsl"]);
}

#[test]
fn a_header_outside_the_contract_must_be_read_as_some_build_of_the_shaders_reads_it() {
    let tree = project("", "\"../shaders/blur.glsl\", defines = { TAPS = 9 }");
    tree.write("shaders/blur.glsl", "#ifndef TAPS\n#define TAPS 5\n#endif\n");
    assert_found(&tree, &["`TAPS` is 9 here and 5 in the shaders"]);
    tree.append("guard.toml", "[[variant]]\nsource = 'shaders/lit.frag'\nname = 'wide'\ndefines = { TAPS = 9 }")
        .expect(&[]);
}

#[test]
fn a_call_in_a_test_or_under_a_waiver_passes() {
    project("", "defines = { LAMPS = 1 }").prepend("app/src/lib.rs", "#[cfg(test)] ").expect(&[]);
    let waived = "// @allow redeclared, \"a tool reads old captures\"\nlimits!";
    project("", "defines = { LAMPS = 1 }").edit("app/src/lib.rs", "limits!", waived).expect(&[]);
}

#[test]
fn a_call_that_names_guard_toml_reads_what_the_shaders_do() {
    let tree = project("defines = { LAMPS = 4, FOG = true }", "constructors, derive(Frame) = [Hash], math = mint");
    assert_found(&tree, &["`LAMPS` is 8 here and 4 in the shaders"]);
    tree.edit("app/src/lib.rs", "shaders/frame.glsl", "guard.toml").expect(&[]);
    tree.edit("app/src/lib.rs", "constructors", "defines = { LAMPS = 5 }");
    assert_found(&tree, &["`LAMPS` is 5 here and 4 in the shaders"]);
}

#[test]
fn a_define_that_only_changes_a_vector_or_a_sampler_is_found() {
    for declaration in ["const vec2 STEP = vec2(SIDE);", "layout(binding = SIDE) uniform sampler2D STEP;"] {
        let tree = project("defines = { SIDE = 2 }", "defines = { SIDE = 3 }");
        tree.append("shaders/frame.glsl", &format!("\n{declaration}"));
        assert_found(&tree, &["`STEP` differs"]);
    }
}

#[test]
fn a_struct_of_the_hosts_may_hold_what_the_macro_generates() {
    let tree = project("", "");
    let header = "// @enum Kind\nconst uint KIND_A = 0u;\n\n// @layout scalar\nstruct Dot {\nuint kind; // @enum Kind\nvec2 at; };";
    let shader = "#version 460\n#extension GL_EXT_scalar_block_layout : require\n#include \"frame.glsl\"
        layout(binding = 1, scalar) uniform Pair { Dot first; float gap; }; void main() {}";
    tree.append("shaders/frame.glsl", &format!("\n{header}\n")).write("shaders/pair.frag", shader);
    tree.write("app/Cargo.toml", "[package]\nname = 'app'\nedition = '2024'\n[dependencies]\nglam = '0.34'");
    tree.write("app/src/lib.rs", "limits!(\"../guard.toml\");\n#[repr(C)] struct Pair { first: Dot, gap: f32 }")
        .expect(&[]);
    tree.edit("app/src/lib.rs", "first: Dot,", "first: Dot, kind: Kind,").expect(&["host shaders/pair.frag:4"]);
}
