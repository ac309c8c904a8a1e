//! `@enum` and `@flags`.

use shaderpact_contract::{Contract, DiagnosticKind::Syntax};

use crate::{load, refused};

/// Each enumeration, as `Name: A=0 B=1`.
pub fn enums(contract: &Contract) -> Vec<String> {
    let each = contract.enums.iter().map(|enumeration| {
        enumeration.variants.iter().fold(format!("{}:", enumeration.name), |text, variant| {
            format!("{text} {}={}", variant.name, variant.value)
        })
    });
    each.collect()
}

#[test]
fn a_group_ends_at_a_blank_line_or_the_next_annotation_with_any_line_ends() {
    let text = "// @enum Kind\nconst int KIND_A = 0;\n// The second.\n#define KIND_B 1\n// @flags Bits
        const uint kBitLow = 1u, kBitHigh = 2u;\n \nconst uint OTHER = 4u;";
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(enums(&load(&text.replace('\n', end))), ["Kind: A=0 B=1", "Bits: Low=1 High=2"]);
    }
}

#[test]
fn a_pattern_takes_its_constants_wherever_they_are() {
    let text = "const int M_A = 0;\n\n// @enum Mode M_*\nconst int N = 7;\n\nconst int M_A_B = 1;";
    assert_eq!(enums(&load(text)), ["Mode: A=0 A_B=1"]);
}

#[test]
fn no_variant_is_left_empty_or_starts_with_a_digit() {
    assert_eq!(
        enums(&load("// @enum View\nconst int VIEW_DIM_2D = 0, VIEW_DIM_CUBE = 1;")),
        ["View: DIM_2D=0 DIM_CUBE=1"]
    );
    assert_eq!(enums(&load("// @enum Fog\nconst int FOG = 0, FOG_THICK = 1;")), ["Fog: FOG=0 FOG_THICK=1"]);
}

#[test]
fn the_comment_above_the_annotation_is_the_types_and_that_below_is_the_constants() {
    let contract = load("// Kinds.\n// @enum Kind\n// The first.\nconst int KIND_A = 0;");
    let enumeration = &contract.enums[0];
    assert_eq!(
        [&enumeration.doc, &enumeration.variants[0].doc, &contract.constants[0].doc],
        ["Kinds.", "The first.", "The first."]
    );
}

#[test]
fn each_misuse_is_refused_at_its_declaration() {
    let kind = "// @enum Kind\nconst int A = 0;\n";
    assert_eq!(refused(&format!("{kind}const float B = 1;"), Syntax, "one integer type"), "B");
    assert_eq!(refused(&format!("{kind}\nstruct Kind {{ int i; }};"), Syntax, "already declared"), "A");
    assert_eq!(refused(&format!("{kind}\nstruct S {{\nfloat f; // @enum Kind\n}};"), Syntax, "cannot hold"), "f");
    assert_eq!(refused("struct S {\nint i; // @flags Missing\n};", Syntax, "no constants are annotated"), "i");
    assert_eq!(refused("// @enum two words\nconst int A = 0;", Syntax, "take a name"), "A");
    assert_eq!(refused("// @enum Kind B_*\nconst int A = 0;", Syntax, "no constant matches"), "A");
}
