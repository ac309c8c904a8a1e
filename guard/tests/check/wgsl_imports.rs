//! Imports and conditions as WESL, naga_oil and vello have them.

use crate::support::Sandbox;
use crate::wgsl::{BOUND, FRAME, MAIN, error, tree};

/// Proves that a shader which starts with `head` reaches the `Frame` on the second line of `library`.
#[track_caller]
fn reaches(shader: &str, head: &str, library: &str, first_line: &str) {
    for line_end in ["\n", "\r\n"] {
        let tree = tree("");
        tree.write(library, format!("\u{feff}{first_line}\n{FRAME}").replace('\n', line_end))
            .write(shader, format!("{head}\n{MAIN}").replace('\n', line_end))
            .expect(&[]);
        tree.edit(library, "vec4f,", "vec4f, haze: f32,").expect(&[&format!("layout {library}:2")]);
    }
}

fn bound(ty: &str) -> String {
    BOUND.replace("Frame", ty)
}

#[test]
fn every_form_of_wesl_reaches_its_module() {
    for (import, ty) in [
        ("import package::common::types::Frame;", "Frame"),
        ("import package::{common::{types::Frame as Shared,}};", "Shared"),
        ("import package::common::types;", "types::Frame"),
        ("import super::super::common::types as t;", "t::Frame"),
        ("", "package::common::types::Frame"),
    ] {
        reaches("gpu/passes/a.wesl", &format!("{import}\n{}", bound(ty)), "gpu/common/types.wesl", "");
    }
    reaches("crates/pbr/src/a.wesl", &bound("my_render::view::Frame"), "crates/my-render/src/view.wesl", "");
}

#[test]
fn every_form_of_naga_oil_reaches_its_module() {
    for (import, ty) in [
        ("#import demo::types::Frame", "Frame"),
        ("#import demo::{\n  types::{Frame}, // a comment\n};", "Frame"),
        ("#import demo::types as t", "t::Frame"),
        ("#import demo::types Frame", "Frame"),
        ("#import demo::types", "Frame"),
        ("#import \"lib/kinds.wgsl\"::Frame", "Frame"),
        ("#import \"lib/kinds.wgsl\" as kinds", "kinds::Frame"),
    ] {
        let head = format!("{import}\n{}", bound(ty));
        reaches("assets/passes/a.wgsl", &head, "assets/lib/kinds.wgsl", "#define_import_path demo::types");
    }
}

#[test]
fn an_import_by_file_name_is_text_that_sees_its_importer() {
    for head in ["#import types\n#import types", "#include \"shared/types.wgsl\""] {
        reaches(
            "gpu/a.wgsl",
            &format!("{head}\n{BOUND}"),
            "gpu/shared/types.wgsl",
            "fn f() -> u32 { return frame.mask; }",
        );
    }
}

#[test]
fn namesakes_in_other_modules_and_locals_capture_nothing() {
    let tree = tree("");
    let body = "for (var step = 0; step < 2; step++) {} let frame = lib::frame;
        return frame.tint * step(0.0, 1.0) * lib::step() * scale().x;";
    let main = MAIN.replace("return frame.tint;", body);
    tree.write(
        "lib.wesl",
        format!("{FRAME}\n{BOUND} fn step() -> f32 {{ return scale(); }} fn scale() -> f32 {{ return 1; }}"),
    )
    .write("a.wesl", format!("import package::lib; fn scale() -> vec2f {{ return vec2f(); }} {main}"))
    .expect(&[]);
    let (status, text) = tree.run(&["reflect", "a.wesl", "--format", "json"]);
    assert!(status == 0 && text.contains("\"frame\"") && !text.contains("frame_"), "{text}");
}

#[test]
fn modules_may_import_each_other() {
    let tree = tree("");
    tree.write("b.wesl", format!("import package::a::Frame; {BOUND}"))
        .write("a.wesl", format!("import package::b::frame; {FRAME} {MAIN}"))
        .expect(&[]);
}

/// The members that `reflect` shows under some defines.
fn members(file: &str, text: &str, defines: &[&str]) -> String {
    let tree = Sandbox::empty();
    tree.write(file, format!("{text}\n{BOUND} @compute @workgroup_size(1) fn main() {{}}"));
    let arguments: Vec<&str> = ["reflect", file].into_iter().chain(defines.iter().flat_map(|d| ["-D", d])).collect();
    let (status, text) = tree.run(&arguments);
    assert_eq!(status, 0, "{text}");
    let words = text.split(|c: char| c.is_whitespace()).filter_map(|word| word.strip_prefix("m_"));
    Vec::from_iter(words).join(" ")
}

#[test]
fn conditions_of_wesl_choose_members_and_declarations() {
    let text = "@if(A && !(B || C)) { struct Frame { m_a: f32 } }
        @elif(B) struct Frame { @size(16) @if(C) m_c: array<f32, 4>, @else m_d: f32, m_b: f32 }
        @else struct Frame { m_none: f32 }";
    for (defines, expected) in
        [(&["A"][..], "a"), (&["A", "B"], "d b"), (&["B", "C"], "c[4] b"), (&["A=0"], "none"), (&[], "none")]
    {
        let text = text.replace("array<f32, 4>", "array<vec4f, 4>").replace("(16)", "(64)");
        assert_eq!(members("a.wesl", &text, defines), expected);
    }
}

#[test]
fn conditions_of_wesl_take_whole_statements_and_parameters() {
    let body = "@if(A) if x { missing(); } else if y { missing(); } else { missing(); }
        @if(!A) { let k = 1; }
        switch k { @if(A) case 1, 2: { missing(); } default: {} }
        @if(A) for (;;) { missing(); } @else _ = k;
        return frame.tint;";
    let main = MAIN.replace("return frame.tint;", body).replace("main(", "main(@if(A) a: array<Missing, 2>,");
    tree("").write("a.wesl", format!("{FRAME} {BOUND} {main}")).expect(&[]);
}

#[test]
fn directives_choose_text_and_put_in_values() {
    let text = "#define ROWS 2\nstruct Frame {
        #if LEVEL >= 3
            m_high: array<vec4f, #{LEVEL}u>,
        #else ifdef LOW
            #ifndef FLAT
                m_low: array<vec4f, #ROWS>,
            #endif
        #else
            m_none: f32,
        #endif // LEVEL
        m_last: f32 }";
    for (defines, expected) in [
        (&["LEVEL=3", "LOW"][..], "high[3] last"),
        (&["LEVEL=2", "LOW"], "low[2] last"),
        (&["LEVEL=2", "LOW", "FLAT"], "last"),
        (&["LEVEL=0"], "none last"),
    ] {
        assert_eq!(members("a.wgsl", text, defines), expected);
    }
    assert_eq!(members("a.wesl", "struct Frame { m_all: array<vec4f, constants::N> }", &["N=5"]), "all[5]");
}

#[test]
fn a_fault_is_told_at_its_place_in_the_users_file() {
    for (head, expected) in [
        ("#import nowhere", "a.wgsl:2: cannot find the module `nowhere`"),
        ("import package::gone::x; const y = x;", "a.wgsl:2: cannot find the module `package::gone`"),
        ("const y = package::lib::absent;", "a.wgsl:2: `package::lib` has no `absent`"),
        ("const y = package::lib::FAR;", "a condition on `LONG` has left out"),
        ("fn f() { package::lib::broken(); }", "lib.wesl:3: no definition in scope for identifier: `missing`"),
        ("const y = #{SIZE};", "a.wgsl:2: `SIZE` is not defined"),
        ("#if SIZE > 2\n#endif", "a.wgsl:2: `SIZE` is not defined"),
        ("#ifdef OPEN", "a.wgsl:2: this has no `#endif`"),
        ("#else", "a.wgsl:2: no `#if`"),
        ("@else const y = 1;", "a.wgsl:2: this `@else` follows no `@if`"),
        ("@if(A +) const y = 1;", "a.wgsl:2: expected a condition"),
        ("#import twin", "a.wgsl:2: `twin` could be one/twin.wgsl or two/twin.wgsl"),
    ] {
        let tree = tree("");
        tree.write("lib.wesl", "@if(LONG) const FAR = 1;\n\nfn broken() { missing(); }")
            .write("one/twin.wgsl", "")
            .write("two/twin.wgsl", "")
            .write("a.wgsl", format!("{FRAME} {BOUND} {MAIN}\n{head}\n"));
        assert!(error(&tree).contains(expected), "{}", error(&tree));
    }
}

#[test]
fn the_cache_notices_an_edited_import_and_a_module_that_takes_anothers_name() {
    let tree = tree("");
    tree.write("far/types.wgsl", format!("#define_import_path demo::types\n{FRAME}"))
        .write("near/types.wgsl", FRAME.replace("mask: u32", "mask: f32"))
        .write("near/a.wgsl", format!("#import demo::types::Frame\n{BOUND} {MAIN}"));
    let status = || tree.run(&["check"]).0;
    assert_eq!(status(), 0);
    tree.edit("far/types.wgsl", "u32", "f32");
    assert_eq!(status(), 1);
    tree.edit("far/types.wgsl", "f32", "u32");
    assert_eq!(status(), 0);
    tree.prepend("near/types.wgsl", "#define_import_path demo::types\n");
    assert_eq!(status(), 1);
}

#[test]
fn the_root_of_a_package_is_the_one_that_its_manifest_names() {
    let tree = tree("");
    tree.write("types.wesl", FRAME.replace("mask: u32", "mask: f32"))
        .write("ui/gpu/types.wesl", FRAME)
        .write("ui/gpu/a.wesl", format!("import package::types::Frame; {BOUND} {MAIN}"))
        .expect(&["layout types.wesl:1"]);
    assert_eq!(tree.write("ui/wesl.toml", "root = './gpu'").expect(&[]).checked.sources, 4);
    assert!(error(tree.write("ui/wesl.toml", "\nroot = ")).starts_with("ui/wesl.toml:2"));
}

#[test]
fn a_module_is_stale_once_what_its_source_imports_has_changed() {
    let tree = tree("");
    tree.write("maths.wgsl", "fn gain() -> f32 { return 2.0; }")
        .write("a.wgsl", format!("#import maths\n{FRAME} {BOUND} {}", MAIN.replace("tint", "tint * gain()")));
    let words = tree.guard().compile().1.remove(0).words;
    tree.write("a.spv", Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))).bless().expect(&[]);
    tree.edit("maths.wgsl", "2.0", "3.0").expect(&["stale a.spv"]);
}

#[test]
fn naming_a_shader_finds_its_imports_and_naming_an_import_checks_its_users() {
    let tree = tree("");
    tree.write("gpu/shared/types.wgsl", FRAME).write("gpu/a.wgsl", format!("#import types\n{BOUND} {MAIN}"));
    assert_eq!(tree.run(&["reflect", "gpu/a.wgsl"]).0, 0);
    let (status, text) = tree.edit("gpu/shared/types.wgsl", "u32", "f32").run(&["check", "gpu/shared/types.wgsl"]);
    assert!(status == 1 && text.contains("error[layout]"), "{text}");
}
