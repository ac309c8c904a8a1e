//! Input past a limit is refused, and large input within the limits is not.

use shaderpact_contract::DiagnosticKind::Limit;
use shaderpact_contract::{Contract, Options, emit, preprocess};

use crate::{clean, load, only, refused};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|index| line(index) + "\n").collect()
}

#[test]
fn an_include_cycle_is_named_unless_guards_end_it() {
    let files = Options::in_memory(&[("a", "#include \"b\"\n#include \"b\""), ("b", "#include \"a\"\n#include \"a\"")]);
    only(&Contract::load(&["a"], &files).1, Limit, "include cycle: a includes b includes a");
    clean(Contract::load(&["a"], &Options::in_memory(&[("a", "#ifndef A\n#define A\n#include \"a\"\n#endif")])));
}

#[test]
fn includes_that_double_at_each_level_are_refused() {
    let mut files: Vec<_> = (0..40).map(|n| (n.to_string(), format!("#include \"{}\"\n", n + 1).repeat(2))).collect();
    files.push(("40".to_owned(), String::new()));
    only(&preprocess("0", &Options::in_memory(&files)).diagnostics, Limit, "run away");
}

#[test]
fn macros_that_double_at_each_level_are_refused() {
    let objects = "#define M0 x\n".to_owned() + &lines(40, |n| format!("#define M{n} M{0} M{0}", n - 1));
    refused(&(objects.clone() + "M40"), Limit, "run away");
    refused(&objects, Limit, "run away");
    let nest = |body| format!("#define E(x) {body}\n#define F(x) E(x)\n{}a{}", "F(".repeat(60), ")".repeat(60));
    refused(&nest("x x"), Limit, "run away");
    refused(&nest("x ## x"), Limit, "run away");
}

#[test]
fn deep_nesting_is_refused_before_the_stack_ends() {
    let nest = |open: &str, close: &str, count| open.repeat(count) + "1" + &close.repeat(count);
    for (open, close) in [("(", ")"), ("- ", ""), ("int(", ")"), ("true ? 1 : ", ""), ("{", "}"), ("ivec2(0)[", "]")] {
        refused(&format!("const int A = {};", nest(open, close, 10_000)), Limit, "nests more than 128 deep");
    }
    refused(&format!("#define F(x) x\n{}", nest("F(", ")", 200)), Limit, "nest more than 128 deep");
    let structs = "struct S0 { int i; };".to_owned() + &lines(100, |n| format!("struct S{n} {{ S{} s; }};", n - 1));
    refused(&structs, Limit, "nest more than 32 deep");
    refused(&format!("struct S {{ int i{}; }};", "[1]".repeat(1000)), Limit, "more than 16 dimensions");
    load(&format!("const int A = {}; void f() {}", nest("(", ")", 100), nest("{", "}", 100_000)));
}

#[test]
fn a_block_past_two_gibibytes_is_refused() {
    refused("buffer B { dmat4 m[2147483647][2147483647]; };", Limit, "2 GiB");
    refused("layout(std430) buffer B { layout(offset = 2147483644, align = 1073741824) int i; };", Limit, "2 GiB");
}

#[test]
fn long_chains_of_constants_and_many_blocks_are_taken() {
    let header = "const int C0 = 0;\n#define D0 0\n".to_owned()
        + &lines(10_000, |n| format!("const int C{n} = C{0} + 1;\n#define D{n} (D{0} + 2)", n - 1))
        + &lines(1_000, |n| format!("uniform B{n} {{ vec4 v[C{n}]; }} b{n};"));
    let contract = load(&header);
    assert_eq!(contract.evaluate("C10000 + D10000").unwrap().as_integer(), Some(30_000));
    assert!(emit::rust(&contract, &Default::default()).contains("size_of::<B1000>() == 16000"));
}
