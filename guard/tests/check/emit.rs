use crate::LIMITS;
use crate::support::Sandbox;

#[test]
fn the_cpp_header_compiles_and_has_the_contracts_numbers() {
    let tree = Sandbox::drift();
    assert_eq!(tree.run(&["emit", "--lang", "cpp", "--namespace", "a::b", "-o", "gen/contract.hpp"]).0, 0);
    tree.write(
        "main.cpp",
        "#include \"gen/contract.hpp\"\nstatic_assert(a::b::MAX_JOINTS == 64 && sizeof(a::b::SkinUBO) == 4096);",
    );
    tree.assert_compiles("main.cpp");
}

#[test]
fn a_committed_copy_passes_only_while_it_is_current() {
    for (file, options) in [
        ("host/gen.rs", ["--lang", "rust", "--plain-arrays"]),
        ("host/gen.rs", ["--lang=rust", "--derive=serde::Serialize", "--math=mint"]),
        ("host/gen.hpp", ["--lang", "cpp", "--namespace=a::b"]),
        ("host/gen.hpp", ["--lang=cpp", "--math=glm", "--constructors"]),
        ("host/gen.h", ["--lang=c", "--namespace=", "--type=vec3=Point"]),
    ] {
        let tree = Sandbox::drift();
        let check = || tree.run(&[&["emit", "--check", file], &options[..]].concat());
        assert_eq!(check().0, 2);
        tree.write(file, tree.run(&[&["emit"], &options[..]].concat()).1.replace('\n', "\r\n")).expect(&[]);
        assert_eq!(check().0, 0);
        tree.edit("shaders/light_ubo.glsl", "float range", "float reach").expect(&[&format!("redeclared {file}")]);
        let (status, text) = check();
        assert!(status == 1 && text.contains("reach"), "{text}");
    }
}

#[test]
fn an_option_that_would_have_no_effect_is_refused() {
    let tree = Sandbox::drift();
    for (options, words) in [
        (["--lang=c", "--derive=Hash"], "only to Rust"),
        (["--lang=rust", "--omit=Missing=Default"], "`Missing`"),
        (["--lang=rust", "--pad=SkinUBO=100"], "power of two"),
        (["--lang=vulkan-h", "--derive=Hash"], "only to Rust"),
    ] {
        let (status, text) = tree.run(&[&["emit"], &options[..]].concat());
        assert!(status == 2 && text.contains(words), "{text}");
    }
}

#[test]
fn a_faulty_contract_gives_no_code_and_leaves_the_old_file() {
    let tree = Sandbox::drift();
    tree.write("gen.rs", "old").edit(LIMITS, "MAX_MORPH_TARGETS = 8", "MAX_MORPH_TARGETS = 9");
    assert_eq!((tree.run(&["emit", "--lang", "rust", "-o", "gen.rs"]).0, &*tree.read("gen.rs")), (1, "old"));
    assert_eq!(tree.command(&["emit", "--lang", "rust"]).output().unwrap().stdout, b"");
}

#[test]
fn only_a_generated_or_an_empty_file_is_overwritten() {
    let tree = Sandbox::drift();
    let emit = |language, file| tree.run(&["emit", "--lang", language, "--out", file]);
    for file in [LIMITS, "host/lights.rs", "guard.toml", "picture.png"] {
        let old = std::fs::read(tree.write("picture.png", b"\x89PNG\0").path(file)).unwrap();
        let (status, text) = emit("cpp", file);
        assert!(status == 2 && text.contains(file) && text.contains("did not generate"), "{text}");
        assert_eq!(std::fs::read(tree.path(file)).unwrap(), old);
    }
    for language in ["cpp", "rust"] {
        tree.write("generated", "");
        assert_eq!(emit(language, "generated").0, 0);
        let code = tree.read("generated");
        tree.write("generated", format!("\u{feff}// A licence.\n{code}").replace('\n', "\r\n"));
        assert_eq!((emit(language, "generated").0, tree.read("generated")), (0, code));
    }
}
