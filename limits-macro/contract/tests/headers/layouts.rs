use shaderpact_contract::DiagnosticKind::{Syntax, Unsupported};
use shaderpact_contract::{BlockKind, Member, Packing, emit};

use crate::{load, refused};

fn offsets(members: &[Member]) -> Vec<u32> {
    members.iter().map(|member| member.offset).collect()
}

#[test]
fn each_packing_places_members_by_its_own_rules() {
    let members = "{ float a; vec3 b; float c[2]; S d; mat3 e; layout(row_major) mat2x4 f; bool g; };";
    for (packing, expected) in [
        ("std140", [0, 16, 32, 64, 80, 128, 192]),
        ("std430", [0, 16, 28, 40, 48, 96, 128]),
        ("scalar", [0, 4, 16, 24, 32, 68, 100]),
    ] {
        let contract = load(&format!("struct S {{ vec2 v; }}; layout({packing}) buffer B {members}"));
        assert_eq!(offsets(&contract.blocks[0].members), expected, "{packing}");
    }
}

#[test]
fn each_kind_of_block_has_its_default_packing() {
    let contract = load(
        "uniform A { int x; } a; buffer B { int x; } b[]; layout(scalar) uniform; uniform C { int x; } c[4];
         layout(push_constant) uniform D { int x; } d; layout(buffer_reference, buffer_reference_align = 4) buffer E { int x; };
         layout(shaderRecordEXT) buffer F { E e; };",
    );
    let found: Vec<_> = contract.blocks.iter().map(|block| (block.kind, block.packing)).collect();
    use {BlockKind::*, Packing::*};
    assert_eq!(
        found,
        [
            (Uniform, Std140),
            (Storage, Std430),
            (Uniform, Scalar),
            (Push, Std430),
            (Reference, Std430),
            (ShaderRecord, Std430)
        ]
    );
    assert_eq!(contract.blocks[4].address_align, Some(4));
}

#[test]
fn a_set_or_a_binding_may_be_left_to_the_includer() {
    let contract = load(
        "layout(set = THEIRS, binding = 1 + 1) uniform A { int a; }; layout(binding = BASE + 1) uniform B { int b; };
         uniform C { int c; };",
    );
    let slots: Vec<_> = contract.blocks.iter().map(|block| (block.set, block.binding)).collect();
    assert_eq!(slots, [(None, Some(2)), (Some(0), None), (None, None)]);
    // Only `B` has one, beside its struct and in `descriptor_of`.
    assert_eq!(emit::rust(&contract, &Default::default()).matches("const SET").count(), 2);
}

#[test]
fn align_counts_only_where_glslang_honours_it() {
    let members = "buffer B { float a; layout(align = 32) float b; };";
    assert_eq!(offsets(&load(&format!("layout(std430) {members}")).blocks[0].members), [0, 32]);
    assert_eq!(offsets(&load(members).blocks[0].members), [0, 4]);
}

#[test]
fn a_struct_in_no_block_follows_its_comment_or_what_it_holds() {
    let contract = load(
        "struct Held { float f; }; uniform U { Held h; }; struct Holder { Held h; };\nstruct Alone { vec3 v; };
         // @layout scalar, std140\nstruct Asked { vec3 v; };",
    );
    let mut found: Vec<_> = contract.structs.iter().map(|s| format!("{} {} {}", s.name, s.packing, s.size)).collect();
    found.sort();
    assert_eq!(found, ["Alone std430 16", "Asked scalar 12", "Asked std140 16", "Held std140 16", "Holder std140 16"]);
}

#[test]
fn a_length_from_a_specialization_constant_is_refused_with_the_reason() {
    let constants = "layout(constant_id = 0) const int N = 4; const int M = N * 2;";
    let reason = "the length of `U.v` is not fixed: `N` is a specialization constant";
    assert_eq!(refused(&format!("{constants} uniform U {{ vec4 v[M]; }};"), Unsupported, reason), "M");
    assert!(load(&format!("{constants} shared float v[M];")).constants.is_empty());
}

#[test]
fn a_struct_with_a_sampler_is_refused_only_in_a_block() {
    let material = "struct Material { sampler2D albedo; };";
    assert_eq!(load(material).skipped[0].name, "Material");
    refused(&format!("{material} uniform U {{ Material m; }};"), Unsupported, "`sampler2D` is opaque");
}

#[test]
fn blocks_without_one_certain_layout_are_refused() {
    for (header, kind, words) in [
        ("uniform U { layout(offset = 4) vec4 v; };", Syntax, "not a multiple of 16"),
        ("uniform U { vec4 a; layout(offset = 8) float b; };", Syntax, "`b` at offset 8 lies within `a`"),
        ("buffer B { layout(offset = 64) int a; layout(offset = 0) int b[]; };", Syntax, "lies within `b`"),
        ("layout(std140) uniform U { layout(align = 24) int a; };", Syntax, "power of two"),
        ("buffer B { int a[]; int b; };", Unsupported, "`a` needs a length"),
        ("buffer B { int a[2][]; };", Unsupported, "`a` needs a length"),
        ("uniform U { int a[]; };", Unsupported, "`a` needs a length"),
        ("uniform U { int a[0]; };", Syntax, "but it is 0"),
        ("uniform U { int a[2.0]; };", Syntax, "must be an integer"),
        ("layout(packed) uniform U { int a; };", Unsupported, "the driver's choice"),
        ("layout(PACKING) uniform U { int a; };", Syntax, "`PACKING` is not declared"),
        ("uniform U { Missing m; };", Syntax, "`Missing` is not declared"),
        ("uniform U { int a, a; };", Syntax, "two members named `a`"),
        ("uniform U { int a };", Syntax, "expected `;`, found `}`"),
        ("uniform U { int a;", Syntax, "never closed"),
        ("uniform U { int a; } u\nconst int N = 1;", Syntax, "expected `;`"),
        ("struct S { S inner; };", Syntax, "`S` is not declared"),
        ("struct S { layout(offset = 4) int a; };", Syntax, "only a member of a block"),
        ("// @layout std150\nstruct S { int a; };", Syntax, "`@layout` takes"),
        ("FRAME_SLOT uniform U { int a; };", Syntax, "`FRAME_SLOT` is not declared"),
        ("DECLARE_BLOCK(U) { int a; };", Syntax, "`DECLARE_BLOCK` is not declared"),
    ] {
        refused(header, kind, words);
    }
}
