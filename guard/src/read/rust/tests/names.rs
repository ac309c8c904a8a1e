use super::*;

#[test]
fn a_path_is_followed_through_modules_renames_globs_and_re_exports() {
    let project = Project::new(&[
        ("src/lib.rs", "mod gpu; mod util; pub use util::{deep::*, Real as Float};"),
        ("src/util.rs", "pub mod deep; pub type Real = f64; const HIDDEN: usize = 9;"),
        (
            "src/util/deep.rs",
            "pub const N: usize = super::HIDDEN - self::inner::SIX; mod inner { pub const SIX: usize = 6; }",
        ),
        (
            "src/gpu/mod.rs",
            "#[path = \"../other/blocks.rs\"] mod blocks; use crate::{self as top, Float}; type Half = u16;",
        ),
        ("src/other/blocks.rs", "use super::*; #[repr(C)] struct S { a: [Float; top::N], b: Half }"),
    ]);
    assert_eq!(project.layout_in("src/other/blocks.rs"), "a: double[3] at 0, b: uint16_t at 24; 32 bytes");
}

#[test]
fn a_nearer_name_hides_a_farther_one() {
    let text = "use glam::*; use std::f32; type Vec3 = [u8; 3]; const N: usize = 1;
        fn draw() { const N: usize = 2; { #[repr(C)] struct S { a: Vec3, b: [f32; N], c: Vec2 } } }";
    assert_eq!(layout(text), "a: uint8_t[3] at 0, b: float[2] at 4, c: vec2 at 12; 20 bytes");
}

#[test]
fn a_glob_does_not_give_what_is_private() {
    let text = "mod a { type T = u8; use glam::*; } mod b { pub type T = u32; pub type Vec2 = u16; }
        use {a::*, b::*}; #[repr(C)] struct S { t: T, v: Vec2 }";
    assert_eq!(layout(text), "t: uint at 0, v: uint16_t at 4; 8 bytes");
}

#[test]
fn a_glob_may_name_a_module_that_a_later_glob_gives() {
    let text = "use inner::*; use outer::*; mod outer { pub mod inner { pub type T = u8; } } #[repr(C)] struct S(T);";
    assert_eq!(layout(text), "0: uint8_t at 0; 1 bytes");
}

#[test]
fn many_modules_may_import_a_name_from_the_root_that_re_exports_them_all() {
    for import in ["use crate::T;", "pub use crate::T;", "pub use super::*;"] {
        let modules: String = (0..40).map(|n| format!("pub use m{n}::*; mod m{n} {{ {import} }}")).collect();
        let text = format!("{modules} pub use last::*; mod last {{ pub type T = u8; }} #[repr(C)] struct S(T);");
        assert_eq!(layout(&text), "0: uint8_t at 0; 1 bytes", "{import}");
    }
}

#[test]
fn a_type_of_an_unknown_crate_is_named_and_never_taken_for_a_known_one() {
    let manifest = format!("{PACKAGE}[dependencies]\nvek = \"1\"\nglam = \"0.34\"");
    for import in ["use glam::*; use vek::Vec3;", "use vek::*;"] {
        let text = format!("{import} #[repr(C)] struct S {{ at: Vec3 }}");
        let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", &text)]);
        assert_says(&project.layout(), &["unresolved", "`Vec3`", "`vek`"]);
    }
}

#[test]
fn workspace_crates_are_reached_by_path_by_inheritance_and_under_new_names() {
    let app = "[package]\nname = \"app\"\nedition = \"2024\"\n[dependencies]\ngpu-types.workspace = true\n\
        sizes = { package = \"limits\", path = \"../../../limits\" }\nmath = { package = \"glam\", version = \"0.34\" }";
    let project = Project::new(&[
        ("Cargo.toml", "[workspace.dependencies]\ngpu-types = { path = \"crates/types\" }"),
        ("crates/app/Cargo.toml", app),
        ("crates/app/src/main.rs", "#[repr(C)] struct S { a: [gpu_types::Index; sizes::N], b: ::math::Vec4 }"),
        ("crates/types/Cargo.toml", "[package]\nname = \"gpu-types\"\n[lib]\npath = \"types.rs\""),
        ("crates/types/types.rs", "mod a { pub type Index = u16; } mod b { pub use a::Index; } pub use b::*;"),
        ("../limits/Cargo.toml", "[package]\nname = \"limits\""),
        ("../limits/src/lib.rs", "pub const N: usize = 5;"),
    ]);
    assert_eq!(project.layout_in("crates/app/src/main.rs"), "a: uint16_t[5] at 0, b: vec4 at 16; 32 bytes");
}

#[test]
fn a_program_and_an_example_reach_their_own_modules_and_their_library() {
    let text = "#[repr(C)] struct S([app::T; crate::N]);";
    let project = Project::new(&[
        ("src/lib.rs", "pub type T = u32; const N: usize = 1;"),
        ("src/main.rs", "mod gpu; const N: usize = 2;"),
        ("src/gpu.rs", text),
        ("examples/demo/main.rs", "mod gpu; const N: usize = 3;"),
        ("examples/demo/gpu.rs", text),
    ]);
    assert_eq!(project.layout_in("src/gpu.rs"), "0: uint[2] at 0; 8 bytes");
    assert_eq!(project.layout_in("examples/demo/gpu.rs"), "0: uint[3] at 0; 12 bytes");
}

#[test]
fn an_included_file_shares_the_names_of_its_includer() {
    let project = Project::new(&[
        ("src/lib.rs", "mod a; #[repr(C)] struct S([u8; a::N]);"),
        ("src/a.rs", "type T = u16; include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/shared/data.rs\"));"),
        ("shared/data.rs", "include!(\"count.rs\"); #[repr(C)] struct S([T; N]);"),
        ("shared/count.rs", "pub const N: usize = 3;"),
    ]);
    assert_eq!(project.layout(), "0: uint8_t[3] at 0; 3 bytes");
    assert_eq!(project.layout_in("shared/data.rs"), "0: uint16_t[3] at 0; 6 bytes");
}

#[test]
fn what_limits_generates_is_resolved_under_its_defines() {
    let library =
        "mod contract { shaderpact_macro::limits!(\"gpu/a.glsl\", defines = { N = 3 }, include = [\"inc\"]); }
        use contract::*; #[repr(C)] struct S { lights: [Light; as_usize::N], last: u32 }";
    let project = Project::new(&[
        ("src/lib.rs", library),
        ("gpu/a.glsl", "#include \"n.glsl\"\nstruct Light { float power; vec3 at; }; buffer B { Light lights[N]; };"),
        ("inc/n.glsl", "#ifndef N\n#define N 8\n#endif\n"),
    ]);
    assert_eq!(project.layout(), "lights: Light[3] at 0, last: uint at 96; 100 bytes");
}

#[test]
fn only_the_files_that_a_path_leads_to_are_read_and_only_those_with_a_wanted_name_are_parsed() {
    let project = Project::new(&[
        ("src/lib.rs", "mod far; mod gpu; mod sizes;"),
        ("src/far.rs", "struct Other { // struct of S\n"),
        ("src/gpu.rs", "#[repr(C)] struct S([u8; crate::sizes::N]);"),
        ("src/sizes.rs", "pub const N: usize = 2;"),
    ]);
    assert_eq!(project.layout_in("src/gpu.rs"), "0: uint8_t[2] at 0; 2 bytes");
    assert!(!project.read.lock().unwrap().contains(Path::new("src/far.rs")));
    assert!(project.structs("src/far.rs", "S").is_empty());
    assert!(project.reader().constants("src/far.rs", &|name| name == "S").unwrap().is_empty());
}
