use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

const LOOP: &str = "    for (int i = 0; i < SSAO_KERNEL_SIZE; ++i) {";

#[test]
fn a_waiver_covers_its_own_line_or_the_next_line_of_code() {
    for text in [
        "for (int i = 0; i < 16; ++i) { // @allow literal, \"fixed\"",
        "/* @allow literal, \"fixed\" */\n// More.\nfor (int i = 0; i < 16; ++i) {",
    ] {
        assert_eq!(Sandbox::drift().edit(SSAO, LOOP, text).expect(&[]).checked.waived, 1);
    }
}

#[test]
fn a_waived_copy_of_a_constant_on_the_host_passes_only_while_it_is_equal() {
    let tree = Sandbox::drift();
    tree.write("host/a.rs", "// @allow redeclared, \"built without the shaders\"\nconst MAX_LIGHTS: u8 = 8;")
        .expect(&[]);
    tree.edit("host/a.rs", "= 8", "= 4").expect(&["redeclared host/a.rs:2"]);
}

#[test]
fn a_waiver_covers_no_other_line_and_no_other_rule() {
    let tree = Sandbox::drift();
    tree.edit(SSAO, LOOP, "for (int i = 0; i < 16; ++i) { // @allow layout, \"fixed\"");
    tree.expect(&["literal shaders/ssao.frag:12", "vacuous shaders/ssao.frag:12"]);
    tree.edit(SSAO, " // @allow layout, \"fixed\"", "").edit(
        SSAO,
        "hits = 0.0;",
        "hits = 0.0; // @allow literal, \"fixed\"",
    );
    tree.expect(&["vacuous shaders/ssao.frag:11", "literal shaders/ssao.frag:12"]);
}

#[test]
fn a_waiver_needs_a_rule_and_a_reason() {
    for waiver in ["literal", "literal, \"\"", "literals, \"fixed\""] {
        let tree = Sandbox::drift();
        tree.edit(SSAO, LOOP, &format!("for (int i = 0; i < 16; ++i) {{ // @allow {waiver}"));
        tree.expect(&["literal shaders/ssao.frag:12", "vacuous shaders/ssao.frag:12"]);
    }
}

#[test]
fn a_string_is_no_waiver() {
    let text = "const A: &str = \"// @allow redeclared, x\"; const MAX_LIGHTS: u8 = 4;";
    Sandbox::drift().write("host/a.rs", text).expect(&["redeclared host/a.rs:1"]);
}

#[test]
fn the_configuration_waives_for_a_module_until_that_is_mended() {
    let tree = Sandbox::drift();
    tree.glslc(SKYBOX, &[]).edit("shaders/light_ubo.glsl", "float range;", "int range;");
    tree.append(
        "guard.toml",
        "[[waiver]]\nfile = 'shaders/skybox.frag.spv'\nrule = 'layout'\nreason = 'it reads no light'",
    )
    .expect(&[]);
    tree.glslc(SKYBOX, &[]).expect(&["vacuous guard.toml:19"]);
}
