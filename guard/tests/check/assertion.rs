use crate::support::Sandbox;
use crate::{LIMITS, SSAO};

#[test]
fn a_false_assertion_is_reported_once_with_its_values_and_its_reason() {
    let tree = Sandbox::drift();
    tree.edit(LIMITS, "MAX_MORPH_TARGETS = 8", "MAX_MORPH_TARGETS = 9");
    let report = tree.expect(&["assertion shaders/gpu_limits.glsl:8"]);
    let message = "`MAX_MORPH_TARGETS % 4 == 0` is false (MAX_MORPH_TARGETS is 9): weights are packed four to a vec4";
    assert_eq!(report.findings[0].message, message);
}

#[test]
fn a_shader_may_assert_what_it_needs_of_the_contract() {
    let tree = Sandbox::drift();
    tree.append(SSAO, "// @assert SSAO_KERNEL_SIZE <= 16, \"unrolled\"\n").expect(&[]);
    tree.edit(LIMITS, "SSAO_KERNEL_SIZE = 16", "SSAO_KERNEL_SIZE = 32").expect(&["assertion shaders/ssao.frag:17"]);
}

#[test]
fn an_assertion_that_cannot_be_evaluated_does_not_pass() {
    Sandbox::drift()
        .edit(LIMITS, "@assert MAX_MORPH_TARGETS", "@assert MAX_MORPHS")
        .expect(&["assertion shaders/gpu_limits.glsl:8"]);
    Sandbox::drift().append(SSAO, "// @assert TAPS > 1, \"blur\"\n").expect(&["assertion shaders/ssao.frag:17"]);
}

#[test]
fn an_assertion_in_a_dead_branch_counts_for_nothing() {
    Sandbox::drift().append(LIMITS, "#if 0\n// @assert MAX_LIGHTS == 1, \"never\"\n#endif\n").expect(&[]);
}
