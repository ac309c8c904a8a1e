use super::*;

const FEATURES: &str = "[features]\ndefault = [\"shadows\"]\nshadows = [\"soft\"]\nsoft = []\nray-tracing = []\n";
const GATED: &str = "#[repr(C)] #[cfg_attr(feature = \"ray-tracing\", repr(align(64)))] struct S {
    #[cfg(feature = \"soft\")] a: u32,
    #[cfg(all(unix, feature = \"ray-tracing\"))] b: u32,
    c: usize,
}";

#[test]
fn features_are_the_defaults_of_the_manifest_and_the_target_has_64_bits() {
    let project = Project::new(&[("Cargo.toml", &format!("{PACKAGE}{FEATURES}")), ("src/lib.rs", GATED)]);
    assert_eq!(project.layout(), "a: uint at 0, c: uint64_t at 8; 16 bytes");
}

#[test]
fn in_a_build_script_the_features_and_the_target_are_cargos() {
    let project = Project::new(&[("Cargo.toml", &format!("{PACKAGE}{FEATURES}")), ("src/lib.rs", GATED)]);
    let variables = [
        ("CARGO_MANIFEST_DIR", "/project"),
        ("CARGO_CFG_TARGET_ARCH", "arm"),
        ("CARGO_CFG_TARGET_POINTER_WIDTH", "32"),
        ("CARGO_CFG_UNIX", ""),
        ("CARGO_FEATURE_RAY_TRACING", "1"),
    ];
    let target = Target::new(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let found = RustReader::for_target(&project, target).structs("src/lib.rs", &|_| true).unwrap();
    assert_eq!(describe(&found[0]), "b: uint at 0, c: uint at 4; 64 bytes");
}

#[test]
fn a_dependency_has_the_features_that_its_user_asks_for() {
    let manifest = "[dependencies]\ngpu = { path = \"gpu\", default-features = false }\n\
        [features]\ndefault = [\"gpu/ray-tracing\"]";
    let project = Project::new(&[
        ("Cargo.toml", &format!("{PACKAGE}{manifest}")),
        ("src/lib.rs", "#[repr(C)] struct S([u8; gpu::N]);"),
        ("gpu/Cargo.toml", &format!("[package]\nname = \"gpu\"\n{FEATURES}")),
        (
            "gpu/src/lib.rs",
            "pub const N: usize = cfg!(feature = \"soft\") as usize + 2 * cfg!(feature = \"ray-tracing\") as usize;",
        ),
    ]);
    assert_eq!(project.layout(), "0: uint8_t[2] at 0; 2 bytes");
}

#[test]
fn an_unknown_cfg_is_named_where_it_would_change_the_layout() {
    assert_says(&layout("#[repr(C)] struct S { #[cfg(windows)] a: u8 }"), &["unresolved", "`a`", "cfg(windows)"]);
    assert_says(&layout("#[repr(C)] #[cfg_attr(fast, repr(packed))] struct S(u8);"), &["unresolved", "cfg(fast)"]);
    let choices = "cfg_if! { if #[cfg(unix)] { type T = u32; } else { type T = u64; } } #[repr(C)] struct S(T);";
    assert_says(&layout(choices), &["unresolved", "`T`", "cfg"]);
    let lengths =
        "#[cfg(unix)] const N: usize = 1; #[cfg(not(unix))] const N: usize = 2; #[repr(C)] struct S([u8; N]);";
    assert_says(&layout(lengths), &["unresolved", "`N`", "cfg"]);
}

#[test]
fn an_unknown_cfg_that_changes_no_byte_does_no_harm() {
    let text =
        "#[cfg(unix)] mod os { pub type T = u32; } #[cfg(windows)] mod os { #[repr(transparent)] pub struct T(u32); }
        #[cfg(debug_assertions)] #[cfg_attr(unix, derive(Debug))] #[repr(C)] struct S(os::T);";
    assert_eq!(layout(text), "0: uint at 0; 4 bytes");
}

#[test]
fn tests_declare_nothing() {
    let library = "#[cfg(test)] struct S; #[cfg(all(test, unix))] mod a { struct S; } #[test] fn b() { struct S; }
        mod c { #![cfg(test)] struct S; } #[cfg(test)] mod checks; mod inner;";
    let project = Project::new(&[
        ("src/lib.rs", library),
        ("src/checks/mod.rs", "mod deep;"),
        ("src/checks/deep.rs", "struct S;"),
        ("src/inner.rs", "#![cfg(test)] struct S;"),
    ]);
    for file in ["src/lib.rs", "src/checks/deep.rs", "src/inner.rs"] {
        assert!(project.structs(file, "S").is_empty(), "{file}");
    }
}
