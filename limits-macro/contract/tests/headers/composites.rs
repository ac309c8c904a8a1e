//! Composite and specialization constants. The tests that cross crates compare their values with glslang's.

use shaderpact_contract::{Contract, DiagnosticKind, Length};

use crate::{load, refused, values};

/// Each composite, as `NAME: type = components`.
pub fn composites(contract: &Contract) -> Vec<String> {
    let each = contract.composites.iter().map(|constant| {
        let values: Vec<String> = constant.values.iter().map(ToString::to_string).collect();
        format!("{}: {} = {}", constant.name, constant.ty, values.join(" "))
    });
    each.collect()
}

#[test]
fn constants_and_macros_give_composites_with_their_comments() {
    let contract = load(
        "const uvec2 A = uvec2(1), // First.\n B[2][1] = { { A }, { A * 2 } };\n// A turn.\n#define M mat2(0, 1, -1, 0)
        #define A A",
    );
    assert_eq!(composites(&contract), ["A: uvec2 = 1 1", "B: uvec2[2][1] = 1 1 2 2", "M: mat2 = 0.0 1.0 -1.0 0.0"]);
    assert_eq!([&contract.composites[0].doc, &contract.composites[2].doc], ["First.", "A turn."]);
}

#[test]
fn a_table_that_cannot_be_evaluated_is_left_out_and_a_wrong_one_is_refused() {
    let contract = load("const mat2 A = inverse(mat2(2)), B = A * A, C = mat2(FROM_THE_INCLUDER);");
    assert_eq!(Vec::from_iter(contract.skipped.iter().map(|constant| &*constant.name)), ["A", "B", "C"]);
    refused("const vec2 A = mat3(1) * vec2(1);", DiagnosticKind::Syntax, "as many columns");
    refused("const int A[2][2] = { { 1, 2 }, { 3 } };", DiagnosticKind::Syntax, "differ");
}

/// The expected values can be read off the initializers.
#[test]
fn constants_and_lengths_may_derive_from_struct_constants() {
    let contract = load(
        "struct Blur { int taps; vec2 steps[2]; }; struct Passes { Blur blurs[2]; float gain; };
        const Blur SMALL = Blur(3, vec2[](vec2(1, 0), vec2(0, 2))), LARGE = { 9, { vec2(4), SMALL.steps[1] } };
        const Passes ALL = Passes(Blur[](SMALL, true ? LARGE : SMALL), 2);
        const float GAIN = ALL.gain; const vec2 LAST_STEP = ALL.blurs[1].steps[1];
        uniform U { vec4 weights[ALL.blurs[1].taps]; };",
    );
    assert_eq!((values(&contract), contract.blocks[0].size), ("GAIN=2.0".to_owned(), 9 * 16));
    assert_eq!(composites(&contract), ["LAST_STEP: vec2 = 0.0 2.0"]);
    assert_eq!(Vec::from_iter(contract.skipped.iter().map(|skipped| &*skipped.name)), ["SMALL", "LARGE", "ALL"]);
    refused("struct S { int i; }; const S A = S(1); const int B = A.j;", DiagnosticKind::Syntax, "no member `j`");
}

#[test]
fn a_struct_constant_or_a_comparison_that_is_not_evaluated_is_only_left_out() {
    let contract = load(
        "struct Hit { float t; }; const Hit MISS = Hit(0.0 / 0.0), FAR = Hit(FROM_THE_INCLUDER);
        const int PAIR[] = { 1, 2 }; const bool SAME = PAIR == PAIR;",
    );
    assert_eq!(Vec::from_iter(contract.skipped.iter().map(|skipped| &*skipped.name)), ["MISS", "FAR", "SAME"]);
}

#[test]
fn arrays_that_share_their_elements_are_not_expanded_past_the_limit() {
    let mut text = "const int A0[] = { 1, 2, 3, 4, 5, 6, 7, 8 };\n".to_owned();
    for level in 1..16 {
        let elements = format!("A{}, ", level - 1).repeat(32);
        text += &format!("const int A{level}{} = {{ {elements} }};\n", "[]".repeat(level + 1));
    }
    let contract = load(&text);
    assert_eq!((contract.composites.len(), contract.skipped.len()), (4, 12));
}

#[test]
fn a_specialization_constant_keeps_what_the_header_decides() {
    let contract = load(
        "const int FIRST = 4; // Base.\nlayout(constant_id = FIRST + 1) const float A = 2; // Gain.
        layout(constant_id = OPEN) const uint B = OPEN_TOO;",
    );
    let [a, b] = &contract.pipeline_constants[..] else { panic!("{:?}", contract.pipeline_constants) };
    assert_eq!((a.id, a.default.map(|value| value.to_glsl()), &*a.doc), (Some(5), Some("2.0".into()), "Gain."));
    assert_eq!((b.id, b.default), (None, None));
}

#[test]
fn an_array_of_blocks_counts_its_descriptors() {
    let contract = load("uniform A { int i; } a[2][3]; buffer B { int j; } b[]; uniform C { int k; };");
    let counts = Vec::from_iter(contract.blocks.iter().map(|block| block.count));
    assert_eq!(counts, [Length::Fixed(6), Length::Runtime, Length::Fixed(1)]);
}
