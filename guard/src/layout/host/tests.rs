use std::sync::Arc;

use proptest::prelude::*;
use shaderpact_contract::Scalar::{F32, U8, U16, U32, U64};
use shaderpact_contract::{Contract, Options, Scalar};

use super::*;

fn block(members: &str) -> Layout {
    let (contract, faults) = Contract::load(&["a"], &Options::in_memory(&[("a", format!("{members};"))]));
    assert_eq!(faults, []);
    Layout::new(&contract.blocks[0].members)
}

/// A host struct whose members follow each other without gaps.
fn packed(members: &[(&str, Type)]) -> Struct {
    let mut placed: Vec<Member> = Vec::new();
    for (name, ty) in members {
        placed.push(Member::new(*name, Member::end_of(&placed), ty.clone()));
    }
    let size = Member::end_of(&placed);
    Struct::new("Host", placed, size, 1)
}

fn array(element: Type, length: u32) -> Type {
    let stride = element.size();
    Type::array(element, Some(length), stride)
}

fn many(scalar: Scalar, length: u32) -> Type {
    array(Type::Scalar(scalar), length)
}

/// The first difference, or else a question mark and the first unverified item.
fn verdict(shader: &str, host: &[(&str, Type)]) -> String {
    let found = block(shader).compare_with_host(&packed(host), &RenamedMembers::new());
    let unverified_reason = found.unverified.first().map(|unverified_reason| format!("? {unverified_reason}"));
    found.differences.first().map(|first| first.message.clone()).or(unverified_reason).unwrap_or_default()
}

#[test]
fn floats_that_merely_fill_the_room_do_not_stand_for_a_matrix_or_an_array() {
    let floats = |length| many(F32, length);
    assert!(verdict("uniform B { mat3 turn; }", &[("turn", floats(9)), ("more", floats(3))]).contains("stride of 16"));
    assert!(verdict("uniform B { mat3 a; }", &[("b", floats(9)), ("c", floats(3))]).contains("stride of 16"));
    assert!(verdict("uniform B { vec3 at[2]; }", &[("at", array(floats(3), 8))]).contains("16 bytes here and of 12"));
    assert_eq!(verdict("uniform B { mat3 turn; }", &[("x", floats(4)), ("y", floats(4)), ("z", floats(3))]), "");
    assert_eq!(verdict("uniform B { vec4 at[2]; }", &[("at", floats(8))]), "");
}

#[test]
fn a_runtime_array_needs_the_stride_of_the_hosts() {
    let open = |element: Type| Type::array(element.clone(), None, element.size());
    assert!(verdict("buffer B { vec3 at[]; }", &[("at", open(many(F32, 3)))]).contains("stride"));
    assert!(verdict("layout(std140) buffer B { float at[]; }", &[("at", open(Type::Scalar(F32)))]).contains("stride"));
    assert_eq!(verdict("buffer B { vec4 at[]; }", &[("at", open(Type::Scalar(F32)))]), "");
    let element = [("x", Type::Scalar(F32)), ("y", Type::Scalar(F32))];
    assert!(verdict("struct E { float x; }; buffer B { E all[]; }", &element).contains("4 bytes apart here and 8"));
}

#[test]
fn what_is_often_intended_is_unverified_and_not_a_difference() {
    assert!(verdict("uniform B { uint colour; }", &[("colour", many(U8, 4))]).starts_with('?'));
    assert!(verdict("uniform B { uvec2 address; }", &[("address", Type::Scalar(U64))]).starts_with('?'));
    assert!(verdict("uniform B { vec4 at[2]; }", &[("at", array(many(F32, 4), 3))]).starts_with('?'));
    assert!(verdict("uniform B { vec4 at; }", &[("at", many(F32, 3)), ("_pad", Type::Scalar(U32))]).starts_with('?'));
    assert!(
        verdict("uniform B { uint a; }", &[("a", Type::Scalar(U16)), ("_pad", Type::Scalar(U16))])
            .starts_with("`a` reads")
    );
}

#[test]
fn a_member_that_starts_on_the_hosts_padding_is_never_written() {
    let host = [("at", many(F32, 3)), ("_pad", Type::Scalar(F32))];
    assert!(verdict("uniform B { vec3 at; float range; }", &host).contains("the host has padding"));
    assert_eq!(verdict("uniform B { vec4 at; }", &host), "");
}

#[test]
fn the_components_of_a_vector_do_not_match_members_by_name() {
    let lanes = ["r", "g", "b", "a"].map(|name| (name, Type::Scalar(F32)));
    let vector = Type::Struct(Arc::new(packed(&lanes)));
    assert_eq!(verdict("uniform B { float a, b, c, d; }", &[("plane", vector)]), "");
}

#[test]
fn an_array_of_a_quarter_of_a_billion_is_not_walked() {
    let length = 1 << 28;
    assert_eq!(verdict(&format!("buffer B {{ float a[{length}]; }}"), &[("b", many(F32, length))]), "");
    assert!(verdict(&format!("buffer B {{ float a[{length}]; }}"), &[("b", many(F32, length - 1))]).contains("only"));
}

#[test]
fn a_huge_array_of_packed_integers_or_without_a_stride_is_not_walked() {
    let length = 1 << 28;
    let packed_bytes = verdict(&format!("buffer B {{ uint a[{length}]; }}"), &[("a", many(U8, 4 * length))]);
    assert_eq!(packed_bytes, "? `a` is several narrower integers on the host");

    let no_stride = Layout::new(&[Member::new("a", 0, Type::array(Type::Scalar(F32), Some(u32::MAX), 0))]);
    assert_eq!(
        no_stride.compare_with_host(&packed(&[("a", Type::Scalar(F32))]), &RenamedMembers::new()).differences,
        []
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    /// The host is runs of floats and integers, which are written out word by word for the expected answer.
    #[test]
    fn skipping_through_arrays_finds_what_a_look_at_every_word_does(
        runs in prop::collection::vec((prop::bool::weighted(0.8), 1..40u32), 1..5),
        (lanes, stride, length) in (1..=4u32, 4..7u32, 1..20u32),
    ) {
        let words: Vec<bool> = runs.iter().flat_map(|&(is_float, count)| vec![is_float; count as usize]).collect();
        let mut read = (0..length).flat_map(|element| (0..lanes).map(move |lane| element * stride + lane));
        let is_all_floats = read.all(|word| words.get(word as usize) == Some(&true));

        let host: Vec<_> = runs.iter().map(|&(is_float, count)| ("", many(if is_float { F32 } else { U32 }, count))).collect();
        let shader = Layout::new(&[Member::new("a", 0, Type::array(many(F32, lanes), Some(length), 4 * stride))]);
        prop_assert_eq!(shader.compare_with_host(&packed(&host), &RenamedMembers::new()).differences.is_empty(), is_all_floats);
    }
}

#[test]
fn a_pointer_to_a_table_of_virtual_functions_is_no_number() {
    let pointer = Type::Opaque { name: "pointer".to_owned(), size: 8 };
    assert!(verdict("uniform B { vec2 at; }", &[("_vptr.Shape", pointer), ("x", many(F32, 2))]).contains("no number"));
}

#[test]
fn a_bool_of_the_host_is_called_one() {
    let mut host = packed(&[("on", Type::Scalar(U8))]);
    host.members[0].spelling = "bool".to_owned();
    let found = block("uniform B { bool on; }").compare_with_host(&host, &RenamedMembers::new());
    assert!(found.differences[0].message.ends_with("the host has a one-byte `bool` in `on`"), "{found:?}");
}

/// A type that holds two of the level below at each of `levels` levels, side by side or as a union.
fn doubled(levels: u32, is_union: bool) -> Type {
    (0..levels).fold(Type::Scalar(F32), |inner, _| {
        let offset = if is_union { 0 } else { inner.size() };
        let members = vec![Member::new("left", 0, inner.clone()), Member::new("right", offset, inner.clone())];
        Type::Struct(Arc::new(Struct::new("Level", members, offset + inner.size(), 4)))
    })
}

#[test]
fn a_struct_that_nested_unions_reach_by_many_paths_is_searched_once() {
    assert_eq!(verdict("uniform B { float x; }", &[("x", doubled(60, true))]), "");
    assert!(verdict("uniform B { int x; }", &[("x", doubled(60, true))]).contains("the host has a `float`"));
}

#[test]
fn members_that_have_too_many_misplaced_namesakes_to_search_are_unverified() {
    let shader = Layout::new(&[Member::new("tree", 0, doubled(10, false))]);
    let compare = |host: &[(&str, Type)]| shader.compare_with_host(&packed(host), &RenamedMembers::new());
    let same = compare(&[("tree", doubled(10, false))]);
    assert!(same.differences.is_empty() && same.unverified.is_empty());
    let shifted = compare(&[("first", Type::Scalar(F32)), ("tree", doubled(10, false))]);
    assert!(shifted.differences[0].message.contains("at offset 0 here and at 4 on the host"));
    assert!(shifted.unverified[0].contains("more than 256 members"));
}
