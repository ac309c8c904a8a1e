use shaderpact_contract::{Diagnostic, DiagnosticKind};

use super::*;

fn fault(text: &str) -> Diagnostic {
    Project::library(text).reader().structs("src/lib.rs", &|_| true).unwrap_err()
}

#[test]
fn a_file_that_does_not_parse_is_an_error_at_its_place() {
    let places =
        [("struct S {\n  a: u8\n  b: u8 }", "3:3"), ("struct S;\nfn f( {}", "2:5"), ("struct S;\nconst N:\n", "2:9")];
    for (text, place) in places {
        let fault = fault(text);
        assert_eq!(
            (fault.kind, fault.location.unwrap().to_string()),
            (DiagnosticKind::Syntax, format!("src/lib.rs:{place}"))
        );
    }
}

#[test]
fn a_shebang_line_is_skipped() {
    assert_eq!(layout("#!/usr/bin/env cargo\n#[repr(C)] struct S(u8);"), "0: uint8_t at 0; 1 bytes");
}

#[test]
fn a_fault_in_a_file_that_a_path_leads_to_is_named() {
    let library = ("src/lib.rs", "mod a; #[repr(C)] struct S(a::T);");
    assert_says(&Project::new(&[library]).layout(), &["unresolved", "`a::T`", "src/a.rs"]);
    assert_says(&Project::new(&[library, ("src/a.rs", "\ntype = 1;")]).layout(), &["unresolved", "src/a.rs:2:6"]);
    let project = Project::new(&[library, ("Cargo.toml", "[package\n")]);
    assert_eq!(project.reader().structs("src/lib.rs", &|_| true).unwrap_err().file, Path::new("Cargo.toml"));
}

#[test]
fn cycles_are_unresolved() {
    let cycles = [
        "type T = U; type U = [T; 1];",
        "type T = [u8; A]; const A: usize = B; const B: usize = A + 1;",
        "#[repr(C)] struct T([u8; size_of::<T>()]);",
        "#[repr(C)] struct T(S);",
        "use a::*; mod a { pub use crate::b::*; } mod b { pub use crate::a::*; pub use crate::*; }",
        "use a::T; mod a { pub use super::T; }",
        "#[path = \"lib.rs\"] mod a; use a::*;",
        "include!(\"lib.rs\");",
        "type T = [u8; E::A as usize]; #[repr(u8)] enum E { A = E::B as u8, B }",
        "type T = [u8; f(1)]; const fn f(n: usize) -> usize { f(n) + f(n) }",
        "type T = G<u8>; #[repr(C)] struct G<X>(G<[X; 2]>, G<[X; 3]>);",
    ];
    for cycle in cycles {
        assert_says(&layout(&format!("{cycle} #[repr(C)] struct S(T);")), &["unresolved"]);
    }
}

#[test]
fn structs_that_double_at_each_level_are_laid_out_up_to_the_limit_of_members() {
    let levels = |count: usize| {
        let structs: String = (1..=count).map(|n| format!("#[repr(C)] struct L{n}(L{0}, L{0});", n - 1)).collect();
        layout(&format!("type L0 = u8; {structs} #[repr(C)] struct S(L{count});"))
    };
    assert_eq!(levels(15), "0: L15 at 0; 32768 bytes");
    assert_says(&levels(16), &["unresolved", "65536 members"]);
    assert_says(&levels(40), &["unresolved", "65536 members"]);
    assert_says(&layout("#[repr(C)] struct S([u8; 1 << 31], [u8; 1 << 31]);"), &["unresolved", "4 GiB"]);
}

#[test]
fn nesting_past_the_limits_is_refused_and_nesting_below_them_is_read() {
    let shapes: [fn(usize) -> String; 7] = [
        |n| format!("const N: u32 = {}1{};", "(".repeat(n / 20), ")".repeat(n / 20)),
        |n| format!("const N: u32 = {}1;", "1 + ".repeat(n)),
        |n| format!("const N: i32 = {}1;", "- !".repeat(n)),
        |n| format!("type T = {}u8;", "& &".repeat(n)),
        |n| format!("type T = {}u8{};", "A<u8, ".repeat(n / 3), ">".repeat(n / 3)),
        |n| format!("fn f() {{ {}1; }}", "|a, b| ".repeat(n / 3)),
        |n| format!("fn f() {{ {}{{}} }}", "if a {} else ".repeat(n / 2)),
    ];
    for shape in shapes {
        assert_eq!(layout(&format!("#[repr(C)] struct S(u8); {}", shape(4000))), "0: uint8_t at 0; 1 bytes");
        assert_eq!(fault(&format!("struct S; {}", shape(20_000))).kind, DiagnosticKind::Limit);
    }
}

#[test]
fn long_flat_files_are_within_the_limits() {
    let flat = [
        "/// A line.\n".repeat(10_000) + "fn documented() {}",
        "#[inline] fn f() {} impl A {}".repeat(3000),
        format!("const TABLE: [u32; 5000] = [{}];", "A | 1 << 3, ".repeat(5000)),
        format!("fn f() {{ match a {{ {} }} }}", "1 if a < b => {} ".repeat(3000)),
    ];
    assert_eq!(layout(&(flat.concat() + "#[repr(C)] struct S(u8);")), "0: uint8_t at 0; 1 bytes");
}
