use std::fs;

use shaderpact_contract::DiagnosticKind::{Io, Syntax};
use shaderpact_contract::{Contract, Diagnostic, Options, emit};

use crate::{clean, load, only, refused, try_load, values};

#[test]
fn a_file_saved_any_way_gives_the_same_code() {
    let header = "// Lights.\n#define N \\\n 4\n/* Two\n * lines. */\nuniform U {\n\tvec4 v[N]; // Each.\n};\n// @assert N == 4\n";
    let expected = emit::rust(&load(header), &Default::default());
    for saved in [
        header.replace('\n', "\r\n").into_bytes(),
        header.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{header}").into_bytes(),
        header.trim_end().into(),
        [b"// Caf\xe9\n\n", header.as_bytes()].concat(),
    ] {
        assert_eq!(emit::rust(&clean(try_load(saved)), &Default::default()), expected);
    }
}

#[test]
fn a_diagnostic_shows_the_file_the_line_and_the_text() {
    let diagnostics = try_load("\u{feff}\r\n/* é */\tconst int A = 1 / 0;\r\n").1;
    let expected = "in `A`: dividing 1 by zero is undefined in GLSL
 --> a.glsl:2:23
  |
2 | /* é */ const int A = 1 / 0;
  |                       ^^^^^";
    assert_eq!(diagnostics[0].to_string(), expected);
}

fn load_saved(bytes: &[u8]) -> (Contract, Vec<Diagnostic>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Contract::load(&[file.path()], &Options::default())
}

#[test]
fn utf16_is_read_by_its_mark_if_the_feature_is_on_and_else_refused() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = "\u{feff}const int A = 1; // é".encode_utf16().flat_map(order).collect();
        if cfg!(feature = "utf-16") {
            assert_eq!(values(&clean(load_saved(&bytes))), "A=1");
        } else {
            only(&load_saved(&bytes).1, Io, "UTF-16");
        }
        only(&load_saved(&bytes[2..]).1, Io, "UTF-16");
    }
}

#[test]
fn half_a_character_never_joins_code_to_a_comment() {
    // In Shift-JIS these are 表 and の表. The middle bytes of the second happen to be a character of UTF-8.
    for comment in [&b"\x95\\"[..], b"\x82\xcc\x95\\"] {
        for end in ["\n", "\r\n"] {
            let saved = |before: &str, after: &str| {
                load_saved(
                    &[before.as_bytes(), comment, end.as_bytes(), after.as_bytes(), b"const int A = 1;"].concat(),
                )
            };
            only(&saved("\n// ", "").1, Io, "line 2 ends in");
            for (before, after) in [("// ", "\n"), ("// ", "  // More.\n"), ("/* ", "more */")] {
                assert_eq!(values(&clean(saved(before, after))), "A=1");
            }
        }
    }
    assert_eq!(values(&clean(load_saved("// 表\\\nconst int A = 1;\nconst int B = 2;".as_bytes()))), "B=2");
}

#[test]
fn quotes_look_beside_the_file_first_and_brackets_only_in_the_include_path() {
    let files = [
        ("s/a", "#include \"x\"\n#include <x>\n#include \"y\""),
        ("s/x", "const int NEAR = 1;"),
        ("lib/x", "const int FAR = 2;"),
        ("lib/y", "const int Y = 3;"),
    ];
    let contract =
        clean(Contract::load(&["s/a"], &Options { include_dirs: vec!["lib".into()], ..Options::in_memory(&files) }));
    assert_eq!((values(&contract), contract.files.len()), ("NEAR=1 FAR=2 Y=3".to_owned(), 4));
}

#[test]
fn a_file_counts_once_by_whatever_path_it_is_reached() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("sub")).unwrap();
    fs::write(path("limits"), "const int N = 1; struct S { int i; };").unwrap();
    fs::write(path("sub/a"), "#include \"../limits\"\n#undef X\n#include \"./../limits\"").unwrap();
    let contract = clean(Contract::load(&[path("limits"), path("sub/a"), path("sub/../limits")], &Options::default()));
    assert_eq!((values(&contract), contract.structs.len(), contract.files.len()), ("N=1".to_owned(), 1, 2));
}

#[test]
fn a_list_of_members_or_a_template_is_read_each_time() {
    let top = "#define T A\n#include \"template\"\n#undef T\n#define T B\n#include \"template\"\nstruct C {\n#include \"members\"\n};";
    let files = [("top", top), ("template", "struct T {\n#include \"members\"\n};"), ("members", "vec2 v;")];
    let contract = clean(Contract::load(&["top"], &Options::in_memory(&files)));
    assert_eq!(contract.structs.iter().map(|s| (&*s.name, s.size)).collect::<Vec<_>>(), [("A", 8), ("B", 8), ("C", 8)]);
}

#[test]
fn a_missing_include_is_the_only_complaint() {
    refused(
        "#include \"gone.glsl\"\nuniform U { Light lights[MAX_LIGHTS]; };",
        Io,
        "cannot find `gone.glsl`: tried gone.glsl",
    );
    only(&Contract::load(&["gone"], &Options::in_memory(&[("a", "")])).1, Io, "cannot read gone");
}

#[test]
fn broken_directives_are_refused() {
    for (header, words) in [
        ("#if 1", "no `#endif`"),
        ("#endif", "without `#if`"),
        ("#if 0\n#else\n#else\n#endif", "after `#else`"),
        ("#if\n#endif", "expected an expression"),
        ("#if 1.5\n#endif", "only integers"),
        ("#error define SET first", "#error define SET first"),
        ("#import x", "not a directive"),
        ("#include x", "in quotes"),
        ("#define F(a, 1) a", "expected a parameter"),
        ("#define F(a) a\nF(1, 2)", "takes 1 arguments, not 2"),
        ("#define F(a) a\nF(1", "never closed"),
        ("#define F(a) a ## +\nF(x)", "not one token"),
        ("/* const int A = 1;", "never closed"),
    ] {
        refused(header, Syntax, words);
    }
}
