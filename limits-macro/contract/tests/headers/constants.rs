use shaderpact_contract::DiagnosticKind::{Assertion, Syntax, Undefined};
use shaderpact_contract::{Contract, Options};

use crate::{clean, load, only, refused, try_load, values};

#[test]
fn values_are_those_of_glsl_and_not_of_rust() {
    let contract = load(
        "const int A = 010, B = int(0.29 * 100.0), C = 2147483647 + 1, D = 0xFFFFFFFF, E = -7 / 2;
         const uint F = -1; const float G = 1 / 2, H = 1 / 2.; const bool I = 1 < 2 ^^ true; const int J = 1 + 2 << 3;",
    );
    assert_eq!(values(&contract), "A=8 B=28 C=(-2147483648) D=(-1) E=(-3) F=4294967295u G=0.0 H=0.5 I=false J=24");
}

#[test]
fn a_define_has_the_type_of_its_expression_and_is_substituted_as_text() {
    let contract =
        load("#define SUM 1 + 2\nconst int A = SUM * 3;\n#define LATE (A * EARLY)\n#define EARLY 2u\n#define F .5f");
    assert_eq!(values(&contract), "SUM=3 A=7 LATE=14u EARLY=2u F=0.5");
}

#[test]
fn macros_that_are_not_constant_expressions_are_no_constants() {
    let contract = load(
        "#define FLAG\n#define T vec4\n#define M ubo.model\n#define F(x) 1\n#define GONE 1\n#undef GONE\n#define R R",
    );
    assert_eq!(values(&contract), "");
}

#[test]
fn include_guards_are_no_constants_but_defaults_are() {
    assert_eq!(values(&load("#ifndef ONCE\n#define ONCE 1\nconst int A = 2;\n#endif")), "A=2");
    assert_eq!(
        values(&load("const int A = 2;\n#if !defined(X_H_)\n#define X_H_ 1\nconst int B = 3;\n#endif")),
        "A=2 B=3"
    );
    assert_eq!(values(&load("#ifndef SAMPLES\n#define SAMPLES 1\n#endif")), "SAMPLES=1");
    assert_eq!(values(&load("#ifndef X\n#define X 1\n#define Y 1\n#endif\nconst int A = 2;")), "X=1 Y=1 A=2");
}

#[test]
fn a_define_of_the_options_replaces_a_default_and_picks_branches() {
    let header =
        "#ifndef N\n#define N 4\n#endif\n#if MODE == 2\nconst int A = TWICE(N);\n#else\nconst int A = 0;\n#endif";
    let defines = [("N", "8"), ("MODE", "2"), ("TWICE(x)", "(2 * x)")].map(|(name, body)| (name.into(), body.into()));
    let contract =
        clean(Contract::load(&["a"], &Options { defines: defines.into(), ..Options::in_memory(&[("a", header)]) }));
    assert_eq!(values(&contract), "N=8 A=16");
    assert!(contract.constants[0].is_default);
}

#[test]
fn scalars_may_derive_from_vectors_matrices_and_arrays() {
    let contract = load(
        "const uvec3 GRID = uvec3(16, 9, 24); const uint CELLS = GRID.x * GRID.y * GRID[2];
         const int SIZES[] = { 1, 2, 4, }; const int LAST = SIZES[SIZES.length() - 1];
         const float HALF = uintBitsToFloat(0x3f000000u);
         const mat2 M = mat2(1); const float CORNER = M[0][0];",
    );
    assert_eq!(values(&contract), "CELLS=3456u LAST=4 HALF=0.5 CORNER=1.0");
}

#[test]
fn what_glsl_leaves_undefined_is_refused_at_its_place() {
    let undefined = [
        "1 / 0",
        "1 % 0",
        "-1 % 2",
        "1 << 32",
        "1 >> -1",
        "0x80000000 / -1",
        "int(3e9)",
        "uint(-1.0)",
        "0.0 / 0.0",
        "sqrt(-1.0)",
        "log(0.0)",
        "pow(-2.0, 2.0)",
        "clamp(1, 3, 2)",
        "asin(2.0)",
    ];
    for expression in undefined {
        assert_eq!(
            refused(&format!("const float A = 1 + ({expression});"), Undefined, "undefined in GLSL"),
            expression
        );
        assert_eq!(refused(&format!("#define A {expression}\n#define B A + 1"), Undefined, "in `A`"), expression);
    }
}

#[test]
fn what_glslang_gets_wrong_is_refused() {
    refused("const float A = 100e-1;", Undefined, "compilers disagree");
    refused("const uint64_t A = (1ul << 33) % (1ul << 32);", Undefined, "compilers disagree");
    assert_eq!(values(&load("const float A = 10e-1, B = 100.5e-1, C = 0.0e-0;")), "A=1.0 B=10.05 C=0.0");
}

#[test]
fn an_operand_that_is_not_used_may_be_undefined() {
    assert_eq!(
        values(&load("const int N = 0, A = N == 0 ? 1 : 8 / N; const bool B = N != 0 && 8 / N > 1;")),
        "N=0 A=1 B=false"
    );
}

#[test]
fn testing_a_const_with_the_preprocessor_is_refused() {
    assert_eq!(refused("const int N = 8;\n#define M N\n#if M > 4\n#endif", Undefined, "reads `N` as 0"), "M");
    load("const int N = 8;\n#if 0\n#if N\n#endif\n#endif");
}

#[test]
fn invalid_constants_are_refused() {
    for (header, words, place) in [
        ("const int A = 1.5;", "does not convert", "1.5"),
        ("const int A = 1u;", "does not convert", "1u"),
        ("const bool A = 1 && true;", "no common type", "1 && true"),
        ("const int A = 09;", "not a number", "09"),
        ("const float A = 1f;", "not a number", "1f"),
        ("const int A = 4294967296;", "too large", "4294967296"),
        ("const int A = B;", "`B` is not declared", "B"),
        ("const int A;", "no value", "A"),
        ("const int A = 1; const int A = 1;", "already declared at a.glsl:1:11", "A"),
        ("const int A = 1;\n#define A 2", "already declared", "A"),
        ("#define A 1\n#define A 2", "already defined otherwise", "A"),
        ("constexpr int A = 1; const int B = A;", "not a qualifier", "constexpr"),
        ("const\u{a0}int A = 1;", "not ASCII", "\u{a0}"),
    ] {
        assert_eq!(refused(header, Syntax, words), place);
    }
}

#[test]
fn a_macro_may_repeat_the_value_of_a_const() {
    assert_eq!(
        load("const float PI = 3.14159265358979;\n#ifndef PI\n#define PI 3.1415926535f\n#endif").constants.len(),
        1
    );
}

#[test]
fn one_fault_gives_one_diagnostic_and_spares_the_rest() {
    let (contract, diagnostics) = try_load(
        "const int A = 1 << 32, B = A + 1, C = 3; // @assert B > 0
         struct S { vec4 v[B]; }; uniform U { S s; }; uniform V { vec4 v[C]; };",
    );
    only(&diagnostics, Undefined, "in `A`");
    assert_eq!((values(&contract), contract.blocks.len(), contract.blocks[0].size), ("C=3".to_owned(), 1, 48));
}

#[test]
fn a_false_assertion_shows_the_values_and_the_reason() {
    let header =
        "// @assert N % 4 == 0 && min(M, 3) == 2, \"packed \\\"four\\\" to a vec4\"\nconst int N = 9;\n#define M 2";
    let message = "assertion `N % 4 == 0 && min(M, 3) == 2` is false (M is 2, N is 9): packed \"four\" to a vec4";
    refused(header, Assertion, message);
    refused("/**\n * @assert(1 > 2)\n */", Assertion, "`(1 > 2)` is false");
    refused("//\u{a0}@assert\u{a0}1 > 2,\u{a0}\"café\" // Why.", Assertion, "is false: café");
    refused("#define N 1 /* @assert N == 2 */", Assertion, "N is 1");
}

#[test]
fn an_assertion_that_cannot_be_checked_does_not_pass() {
    refused("// @assert TYPO > 0", Syntax, "`TYPO` is not declared");
    refused("// @assert 4", Syntax, "must be a `bool`");
    refused("// @assert", Syntax, "expected an expression");
    refused("// @assert true, because", Syntax, "in double quotes");
    assert!(load("#if 0\n// @assert false\n#endif\n// see @assert\n// @assertion").assertions.is_empty());
}

#[test]
fn an_override_moves_all_that_derives_from_it() {
    let header = "const uint A = 2;\n#define B 3\nconst uint C = A * B; uniform U { vec4 v[C]; };\n// @assert C == 6";
    let overrides = vec![("A".to_owned(), 4.into()), ("B".to_owned(), 5.into())];
    let (contract, diagnostics) =
        Contract::load(&["a"], &Options { overrides, ..Options::in_memory(&[("a", header)]) });
    assert_eq!((values(&contract), contract.blocks[0].size), ("A=4u B=5 C=20u".to_owned(), 320));
    only(&diagnostics, Assertion, "C is 20");
}

#[test]
fn dependencies_are_followed_through_macros_and_vectors() {
    let contract = load(
        "const int A = 1, UNRELATED = 1;\n#define B (A + 1)\n#define ADD(x, y) (x + y)\nconst ivec2 V = ivec2(B);
         const int C = ADD(V.x, 1);\n#define MEMBER(n) vec4 v[n];\n#define D 2\nuniform U { MEMBER(C * D) };",
    );
    let shaderpact_contract::Type::Array(array) = &contract.blocks[0].members[0].ty else { panic!() };
    assert_eq!(Vec::from_iter(contract.dependencies(&array.depends_on)), ["A", "B", "C", "D"]);
}
