use shaderpact_guard::Rule;

use crate::LIMITS;
use crate::support::Sandbox;

/// The lines of the portable file that `subset` reports, once `text` is added to it from line 21 on.
fn faults(text: &str) -> Vec<Option<u32>> {
    let tree = Sandbox::drift();
    tree.write("shaders/extra.glsl", "const vec2 JITTER = vec2(0.5);\n").edit(
        LIMITS,
        "#endif",
        &format!("{text}\n#endif"),
    );
    let report = tree.guard().check();
    assert!(!report.findings.is_empty() || report.passed(), "{}", tree.render(&report));
    let subset =
        report.findings.iter().filter(|finding| finding.rule == Rule::Subset && finding.location.file == LIMITS);
    subset.map(|finding| finding.location.line).collect()
}

#[test]
fn what_only_glsl_has_is_found() {
    for text in [
        "const uint A = 4u;",
        "const int A = max(1, 2);",
        "const highp int A = 1;",
        "const double A = 1.0lf;",
        "const bool A = true ^^ false;",
        "const int A[2] = int[](1, 2);",
        "const int new = 1;",
        "struct A { vec3 position; };",
        "layout(constant_id = 0) const int A = 1;",
        "#extension GL_EXT_scalar_block_layout : enable",
        "#define A vec2(0.5)",
    ] {
        assert_eq!(faults(text), [Some(21)], "{text}");
    }
    assert_eq!(faults("#include \"extra.glsl\""), [None]);
}

#[test]
fn what_only_cpp_has_is_found() {
    for text in [
        "static const int A = 1;",
        "const unsigned A = 1;",
        "const uint32_t A = 1;",
        "const int A = 1'000;",
        "const int A{1};",
        "const int A = static_cast<int>(1.5);",
        "namespace gpu {}",
        "#include <cstdint>",
    ] {
        assert_eq!(faults(text), [Some(21)], "{text}");
    }
}

#[test]
fn integers_of_a_stated_width_pass_wherever_their_extension_is_enabled() {
    let extension = "#extension GL_EXT_shader_explicit_arithmetic_types : require";
    Sandbox::empty()
        .write("guard.toml", "contract = ['sizes.h']\nportable = ['sizes.h']\nshaders = ['.']")
        .write("sizes.h", "struct A { uint64_t address; int16_t a; uint8_t b; };\nconst uint64_t B = 1ul << 40;")
        .write("a.comp", format!("#version 450\n{extension}\n#include \"sizes.h\"\nvoid main() {{ uint64_t b = B; }}"))
        .expect(&[]);
    assert_eq!(faults(&format!("#ifndef __cplusplus\n{extension}\n#endif\nconst uint32_t A = 1u;")), []);
}

#[test]
fn what_both_have_passes() {
    for text in [
        "const float A = 0.5f, B = 1e-3;\nconst bool C = MAX_LIGHTS > 4 && !false;\nconst int D = int(A * 4.0) | 0xFF;",
        "// a vec2, a uint and constexpr\n#if 0\nconst vec2 A = vec2(0);\n#endif",
        "#pragma once\n#define A (MAX_LIGHTS * 2)",
        "struct A { float weights[4]; int count; };\nconst int B[2] = {1, 2};",
        "#ifdef __cplusplus\n#include <cstdint>\nusing uint = std::uint32_t;\n#endif\nconst uint A = 4u;",
        "#ifndef __cplusplus\n#extension GL_EXT_scalar_block_layout : enable\nconst vec2 A = vec2(0);\n#endif",
    ] {
        assert_eq!(faults(text), [], "{text}");
    }
}
