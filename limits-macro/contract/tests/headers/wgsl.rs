//! Contracts in WGSL. The macro's tests have their layouts.

use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind, Options};

fn load(files: &[(&str, &str)]) -> (Contract, Vec<Diagnostic>) {
    Contract::load(&Vec::from_iter(files.iter().map(|file| file.0)), &Options::in_memory(files))
}

#[test]
fn comments_become_docs() {
    let text = "// Apart.\n\n/// How many.\nconst N = 2;\n/* A /* nested */ lamp. */\nstruct Lamp {\n range: f32, // Metres.\n}";
    let (contract, _) = load(&[("a.wgsl", text)]);
    let lamp = &contract.structs[0];
    assert_eq!(
        [&contract.constants[0].doc, &lamp.doc, &lamp.members[0].doc],
        ["How many.", "A /* nested */ lamp.", "Metres."]
    );
}

#[test]
fn what_the_host_cannot_hold_is_skipped_and_takes_nothing_with_it() {
    let text =
        "const UP = vec2(0, 1); const TWICE = UP * 2; const Y = TWICE.y; override gain: f32; struct Hit { is: bool }";
    let (contract, diagnostics) = load(&[("a.wgsl", text)]);
    assert_eq!((diagnostics, contract.constant("Y").unwrap().value), (vec![], 2.into()));
    assert_eq!(Vec::from_iter(contract.skipped.iter().map(|item| &*item.name)), ["Hit"]);
}

#[test]
fn composites_take_the_types_that_let_would_give_them() {
    let text = "const UP = vec2(0, 1); const M = mat2x3f(vec3(1), vec3(2, 3, 4)); const ZERO = array<vec2u, 2>();
        const BOTH = array(UP * 2, UP); const ON = vec2(true);";
    let (contract, diagnostics) = load(&[("a.wgsl", text)]);
    let expected = [
        "UP: ivec2 = 0 1",
        "M: mat2x3 = 1.0 1.0 1.0 2.0 3.0 4.0",
        "ZERO: uvec2[2] = 0 0 0 0",
        "BOTH: ivec2[2] = 0 2 0 1",
        "ON: bvec2 = true true",
    ];
    assert_eq!((diagnostics, crate::composites::composites(&contract)), (vec![], expected.map(String::from).to_vec()));
}

#[test]
fn an_override_has_only_the_id_and_the_default_that_are_written() {
    let text = "@id(7) override taps = 4u; override gain: f32; override twice = gain * 2; override fog = true;";
    let (contract, _) = load(&[("a.wgsl", text)]);
    let found = contract.pipeline_constants.iter().map(|item| (item.id, item.default.map(|value| value.to_glsl())));
    assert_eq!(
        Vec::from_iter(found),
        [(Some(7), Some("4u".into())), (None, None), (None, None), (None, Some("true".into()))]
    );
}

#[test]
fn the_id_of_an_override_may_be_any_expression_of_integers() {
    let text =
        "const FIRST = 4u; const NEXT: u32 = u32(FIRST << 1); @id(FIRST) override a = 1; @id(0x10,) override b = 1;
        @id((NEXT + 1) * max(1, 2)) override c = 1;";
    let (contract, diagnostics) = load(&[("a.wgsl", text)]);
    let ids = Vec::from_iter(contract.pipeline_constants.iter().map(|constant| constant.id));
    assert_eq!((diagnostics, ids), (vec![], vec![Some(4), Some(16), Some(18)]));
    for id in ["CYCLE", "-1", "vec2(1).x"] {
        let (_, diagnostics) = load(&[("a.wgsl", &format!("const CYCLE = CYCLE + CYCLE; @id({id}) override a = 1;"))]);
        assert!(diagnostics[0].message.contains("an `@id` must be"), "{id}: {diagnostics:?}");
    }
}

#[test]
fn annotations_make_enumerations_as_in_glsl() {
    let text = "// @enum Kind\nconst KIND_A = 0u;\nconst KIND_B = 1u;\n\nstruct S {\n kind: u32, // @enum Kind\n}";
    let (contract, diagnostics) = load(&[("a.wgsl", text)]);
    assert_eq!((diagnostics, crate::enums::enums(&contract)), (vec![], vec!["Kind: A=0 B=1".to_owned()]));
    assert_eq!(contract.structs[0].members[0].enumeration(), Some("Kind"));
}

#[test]
fn listed_files_see_each_other_and_may_be_of_both_languages() {
    let files = [("a.wgsl", "const A = B + 1;"), ("b.WGSL", "const B = 2;"), ("c.glsl", "const int C = 4;")];
    let (contract, diagnostics) = load(&files);
    assert_eq!((diagnostics, contract.evaluate("A * C")), (vec![], Ok(12.into())));
    assert!(contract.dependencies(["A"]).contains("B"));
    for other in [("c.glsl", "const int B = 2;"), ("c.wgsl", "const B = 2;")] {
        assert!(load(&[files[1], other]).1[0].message.contains("declares `B`"));
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let deep = |open: &str, close: &str| format!("{}a{}", open.repeat(100_000), close.repeat(100_000));
    for text in [
        format!("import {};", deep("a::{", "}")),
        format!("@if{} const A = 1;", deep("(", ")")),
        format!("const A = {};", deep("(", ")")),
    ] {
        assert!(matches!(load(&[("a.wesl", &text)]).1[0].kind, DiagnosticKind::Syntax | DiagnosticKind::Limit));
    }
}

#[test]
fn any_soup_of_tokens_gives_a_contract_or_a_fault_at_a_real_place() {
    const PIECES: &str = "@ @if @else @builtin @binding(0) # #import #ifdef #if #else #endif #define import package:: b a a A :: \
        ( ) { } < > , ; ; : = . 1 é \" /* */ \n \n const var override fn struct alias let for as virtual f32 push_constant";
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let soup = Vec::from_iter((0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())])).join(" ");
        let options = Options::in_memory(&[("a.wesl", &*soup), ("b.wgsl", "const a = 1;")]);
        for fault in Contract::load(&["a.wesl"], &options).1 {
            let is_real = |place: &shaderpact_contract::Location| place.source.text().get(place.span.clone()).is_some();
            assert!(!fault.message.contains("crashed") && fault.location.iter().all(is_real), "{soup}: {fault}");
        }
    }
}
