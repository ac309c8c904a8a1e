use shaderpact_contract::Packing;

use super::*;

#[test]
fn a_struct_and_its_members_have_their_places_and_spellings() {
    let project = Project::library("\u{feff}// é\r\n#[repr(C)]\r\nstruct S {\r\n    r#type: [f32;\r\n 4],\r\n}\r\n");
    let body = &project.structs("src/lib.rs", "S")[0].body;
    assert_eq!(body.location.to_string(), "src/lib.rs:3:8");
    assert_eq!(body.members[0].location.to_string(), "src/lib.rs:4:5");
    assert_eq!([&body.members[0].name, &body.members[0].spelling], ["type", "[f32; 4]"]);
}

#[test]
fn structs_in_modules_functions_and_methods_have_their_scopes() {
    let project = Project::library(
        "struct S;
        mod a { struct S; mod b { fn draw() { if true { struct S; } } } }
        impl Pass { fn record(&self) { let _ = || { struct S; }; } }",
    );
    let scopes: Vec<String> = project.structs("src/lib.rs", "S").into_iter().map(|found| found.scope).collect();
    assert_eq!(scopes, ["", "a", "a::b::draw", "record"]);
}

#[test]
fn a_struct_without_a_defined_layout_or_that_holds_one_is_unspecified() {
    assert_says(&layout("struct S { a: u32, b: u8 }"), &["unspecified", "`S` has no `#[repr(C)]`"]);
    let holders = [
        ("Inner", "`Inner` has no"),
        ("[Mode; 2]", "the enum `Mode`"),
        ("(f32, u8)", "tuple"),
        ("Vec<f32>", "`Vec`"),
        ("Option<u32>", "`Option`"),
        ("&'static [u8]", "slice"),
    ];
    for (ty, cause) in holders {
        let text = format!("struct Inner(u8, u32); enum Mode {{ A, B }} #[repr(C)] struct S {{ held: {ty} }}");
        assert_says(&layout(&text), &["unspecified", "`held`", cause]);
    }
}

#[test]
fn a_struct_that_cannot_be_laid_out_still_has_its_members() {
    let found = &Project::library("#[repr(C)] struct S { a: Missing, b: f32 }").structs("src/lib.rs", "S")[0];
    assert_says(&describe(found), &["unresolved", "`a`", "`Missing`"]);
    let members: Vec<_> = found.body.members.iter().map(|member| [&*member.name, &member.spelling]).collect();
    assert_eq!(members, [["a", "Missing"], ["b", "f32"]]);
}

#[test]
fn newtypes_flags_and_enums_stand_for_their_numbers() {
    let text = "bitflags::bitflags! { #[repr(transparent)] pub struct Flags: u16 { const A = 1; const _ = !0; } }
        #[repr(transparent)] struct Id<T>(std::marker::PhantomData<T>, u32);
        #[repr(i8)] enum Mode { A }
        #[repr(C)] struct S { flags: Flags, id: Id<other::Unknown>, mode: Mode, on: bool }";
    assert_eq!(layout(text), "flags: uint16_t at 0, id: uint at 4, mode: int8_t at 8, on: uint8_t at 9; 12 bytes");
}

#[test]
fn an_alias_gives_a_generic_struct_its_arguments() {
    let generic = "#[repr(C)] struct List<T, const N: usize = 2> { count: u32, items: [T; N] }";
    assert_eq!(layout(&format!("{generic} type S = List<f64>;")), "count: uint at 0, items: double[2] at 8; 24 bytes");
    assert_says(&layout(&generic.replace("List", "S")), &["unresolved", "generic", "`T`"]);
}

#[test]
fn a_struct_that_a_macro_may_rewrite_is_unresolved() {
    assert_says(&layout("#[std140::repr_std140] struct S { a: f32 }"), &["unresolved", "`#[repr_std140]`"]);
    assert_says(&layout("padded! { #[repr(C)] struct S { a: f32 } }"), &["unresolved", "`padded!`"]);
    for attributes in
        ["#[derive(Clone, Copy, Pod)] #[repr(C)] #[padded]", "#[derive(Serialize)] #[repr(C)] #[a::padded]"]
    {
        assert_says(&layout(&format!("{attributes} struct S {{ a: f32 }}")), &["unresolved", "`#[padded]`"]);
    }
    let helper = "#[derive(Serialize)] #[serde(default)] #[repr(C)] struct S { #[serde(skip)] a: f32 }";
    assert_eq!(layout(helper), "a: float at 0; 4 bytes");
}

#[test]
fn a_name_after_a_derive_is_a_macro_if_one_of_that_name_is_in_scope() {
    const ITEM: &str = "#[derive(Describe)] #[padded] #[repr(C)] struct S { a: f32 }";
    let manifest = format!("{PACKAGE}[dependencies]\ngpu = \"1\"\nown = {{ path = \"own\" }}\n");
    let read = |imports: &str, item: &str| {
        let project = Project::new(&[
            ("Cargo.toml", &manifest),
            ("src/lib.rs", &format!("{imports} {item}")),
            ("own/Cargo.toml", "[package]\nname = \"own\"\n"),
            ("own/src/lib.rs", "#[proc_macro_attribute] pub fn padded(a: T, b: T) -> T { b }"),
        ]);
        project.structs("src/lib.rs", "S").remove(0)
    };
    let macros = [
        "use gpu::padded;",
        "use gpu::pad_to_16 as padded;",
        "use own::*;",
        "#[macro_use] extern crate own;",
        "use prelude::*; mod prelude { pub use gpu::padded; }",
    ];
    for imports in macros {
        assert_says(&describe(&read(imports, ITEM)), &["unresolved", "`#[padded]`"]);
        assert_says(&describe(&read(imports, &format!("fn f() {{ {ITEM} }}"))), &["unresolved", "`#[padded]`"]);
    }
    let helpers = [
        "",
        "use gpu::Describe; use glam::*;",
        "use a::padded; mod a { pub fn padded() {} }",
        "use a::*; mod a { use gpu::*; }",
    ];
    for imports in helpers {
        let found = read(imports, ITEM);
        assert_eq!(describe(&found), "a: float at 0; 4 bytes", "{imports}");
        assert_eq!(found.assumption, None, "{imports}");
    }
    let holder = format!("{} #[repr(C)] struct S([Inner; 2]);", ITEM.replace("struct S", "struct Inner"));
    for imports in ["use gpu::*;", "#[macro_use] extern crate gpu;", "use a::*; mod a { pub use gpu::prelude::*; }"] {
        for item in [ITEM, &holder] {
            let found = read(imports, item);
            assert_eq!(found.unknown, None, "{imports}");
            assert_says(&found.assumption.unwrap_or_default(), &["`#[padded]`", "gpu"]);
        }
        let known = read(imports, "#[derive(Reflect)] #[reflect(Default)] #[repr(C)] struct S { a: f32 }");
        assert_eq!((known.unknown, known.assumption), (None, None), "{imports}");
    }
}

#[test]
fn what_depends_on_the_size_of_a_struct_that_a_macro_may_change_is_not_certain() {
    let manifest = format!("{PACKAGE}[dependencies]\ngpu = \"1\"\n");
    let text = "use gpu::*; #[derive(Describe)] #[padded] #[repr(C)] struct Inner { a: f32 }
        const BYTES: usize = size_of::<Inner>(); const TWICE: usize = 2 * BYTES; const FOUR: usize = size_of::<f32>();
        #[repr(C)] struct A([u8; BYTES]); #[repr(C)] struct B([u8; FOUR]); #[repr(C)] struct C(A);";
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", text)]);
    let structs = project.reader().structs("src/lib.rs", &|name| name != "Inner").unwrap();
    assert_eq!(structs.iter().map(|found| found.assumption.is_some()).collect::<Vec<_>>(), [true, false, true]);
    let constants = project.reader().constants("src/lib.rs", &|_| true).unwrap();
    assert_eq!(constants.iter().map(|found| &*found.name).collect::<Vec<_>>(), ["FOUR"]);
}

/// The structs and their offsets are the two examples of the WGSL specification, under "Structure Member Layout".
#[test]
fn encase_lays_out_by_the_rules_of_wgsl() {
    let text = "use glam::*;
        #[derive(ShaderType)] struct A { u: f32, v: f32, w: Vec2, x: f32 }
        #[derive(encase::ShaderType)] struct S { a: Vec2, b: Vec3, c: f32, d: f32, e: A, f: Vec3, g: [A; 3], h: i32 }";
    assert_eq!(
        layout(text),
        "a: vec2 at 0, b: vec3 at 16, c: float at 28, d: float at 32, e: A at 40, f: vec3 at 64, g: A[3] at 80, \
        h: int at 152; 160 bytes"
    );
    let padded = text.replace("x: f32", "#[size(16)] x: f32").replace("e: A", "#[shader(align(16))] e: A");
    assert_says(&layout(&padded), &["e: A at 48, f: vec3 at 80, g: A[3] at 96, h: int at 192; 208 bytes"]);
}

#[test]
fn a_vec_that_ends_an_encase_struct_is_a_runtime_array() {
    let text =
        "#[derive(ShaderType)] struct S { n: encase::ArrayLength, #[shader(size(runtime))] at: Vec<glam::Vec3> }";
    let found = &Project::library(text).structs("src/lib.rs", "S")[0];
    assert_eq!(describe(found), "n: uint at 0, at: vec3[] at 16; 16 bytes");
    assert_eq!(found.body.members[1].ty.arrays().next().unwrap().stride, 16);
}

#[test]
fn a_struct_comes_once_for_each_layout_that_it_derives() {
    let forms = |text: &str| -> Vec<(Packing, String)> {
        Project::library(text).structs("src/lib.rs", "S").iter().map(|it| (it.body.packing, describe(it))).collect()
    };
    assert_eq!(
        forms("#[derive(AsStd140, AsStd430)] struct S { on: bool, m: mint::ColumnMatrix2<f32> }"),
        [
            (Packing::Std140, "on: uint at 0, m: mat2 at 16; 48 bytes".to_owned()),
            (Packing::Std430, "on: uint at 0, m: mat2 at 8; 24 bytes".to_owned())
        ]
    );
    assert_eq!(forms("#[derive(ShaderType, Pod)] #[repr(C)] struct S { a: f32, b: glam::Vec3 }").len(), 2);
    for derive in ["NoUninit", "IntoBytes", "BufferContents"] {
        let text = format!("#[derive(ShaderType, {derive})] #[repr(C)] struct S {{ a: f32, b: glam::Vec3 }}");
        assert_eq!(forms(&text).len(), 2, "{derive}");
    }
    assert_eq!(forms("#[derive(ShaderType, Pod)] #[repr(C)] struct S { b: glam::Vec3, a: f32 }").len(), 1);
}
