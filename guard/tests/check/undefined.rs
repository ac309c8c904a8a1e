use crate::support::Sandbox;
use crate::{LIMITS, SSAO};

/// The findings after adding `lines` to the body of a shader, from line 15 on.
#[track_caller]
fn in_main(lines: &str, findings: &[&str]) {
    Sandbox::drift().edit(SSAO, "    occlusion = hits", &format!("{lines}\n    occlusion = hits")).expect(findings);
}

#[test]
fn every_way_to_test_a_const_in_the_preprocessor_is_found() {
    in_main("#if 0\n#elif SSAO_KERNEL_SIZE == 16\n#endif", &["undefined shaders/ssao.frag:16"]);
    in_main("#ifdef SSAO_KERNEL_SIZE\n#endif", &["undefined shaders/ssao.frag:15"]);
    in_main("#if defined(MAX_LIGHTS)\n#endif", &["undefined shaders/ssao.frag:15"]);
    in_main("#define TAPS SSAO_KERNEL_SIZE\n#if TAPS > 8\n#endif", &["undefined shaders/ssao.frag:16"]);
    in_main("const int TAPS = 4;\n#if TAPS > 2\n#endif", &["undefined shaders/ssao.frag:16"]);
}

#[test]
fn a_shared_constant_is_known_even_where_its_header_is_not_included() {
    let shader = "#version 450\n#if MAX_LIGHTS > 4\n#endif\nvoid main() {}\n";
    Sandbox::drift().write("shaders/new.comp", shader).expect(&["undefined shaders/new.comp:2"]);
}

#[test]
fn ordinary_conditionals_and_dead_ones_pass() {
    in_main("#if QUALITY > 1 || defined(DEBUG)\n#endif", &[]);
    in_main("#if 0\n#if SSAO_KERNEL_SIZE > 8\n#endif\n#endif", &[]);
    in_main("// #if SSAO_KERNEL_SIZE > 8", &[]);
}

#[test]
fn an_undefined_value_is_found_in_a_function_too() {
    in_main("const int all = (1 << MAX_JOINTS) - 1;", &["undefined shaders/ssao.frag:15"]);
    in_main("const int some = (1 << MAX_LIGHTS) - 1;", &[]);
}

#[test]
fn a_shift_of_constants_is_found_in_any_expression_unless_its_count_is_tested() {
    in_main("int some = int(hits) & ((1 << MAX_JOINTS) - 1);", &["undefined shaders/ssao.frag:15"]);
    in_main("if (int(hits) > 2 - 1 << 4 * MAX_LIGHTS) discard;", &["undefined shaders/ssao.frag:15"]);
    in_main("int some = int(hits) & (1 << MAX_LIGHTS) | 1 << MAX_JOINTS - int(hits);", &[]);
    in_main("int all = MAX_JOINTS > 31 ? ~0 : (1 << MAX_JOINTS) - 1;", &[]);
    in_main("if (MAX_JOINTS < 32) hits += float(1 << MAX_JOINTS);", &[]);
}

#[test]
fn an_undefined_value_in_the_contract_is_one_finding_and_no_echo() {
    for value in ["1 / 0", "1 % (MAX_LIGHTS - 8)", "1 << -1", "1 >> 32"] {
        Sandbox::drift().bless().edit(LIMITS, "1 << 1", value).expect(&["undefined shaders/gpu_limits.glsl:19"]);
    }
}
