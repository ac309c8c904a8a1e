//! Sources as users write them, and files that are not what their names say.

use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

#[test]
fn every_stage_of_glsl_is_compiled() {
    let tree = Sandbox::drift();
    let mesh = "#extension GL_EXT_mesh_shader : require\n";
    let rays = "#extension GL_EXT_ray_tracing : require\n";
    let outputs = format!("{mesh}layout(triangles, max_vertices = 3, max_primitives = 1) out;");
    let stages = [
        ("tesc", "layout(vertices = 3) out;"),
        ("tese", "layout(quads) in;"),
        ("geom", "layout(points) in; layout(points, max_vertices = 1) out;"),
        ("comp", ""),
        ("task", mesh),
        ("mesh", &outputs),
    ];
    for (stage, head) in
        stages.into_iter().chain(["rgen", "rint", "rahit", "rchit", "rmiss", "rcall"].map(|stage| (stage, rays)))
    {
        tree.write(
            &format!("shaders/a.{stage}"),
            format!("#version 460\n{head}\n#include \"light_ubo.glsl\"\nvoid main() {{}}"),
        );
    }
    assert_eq!(tree.expect(&[]).checked.modules, 16);
}

#[test]
fn a_shader_is_found_however_it_is_named() {
    let stale = "#version 450\nlayout(binding = 0) uniform LightUBO { vec4 skyTint; };\n\
                 void main() { gl_Position = skyTint; }";
    for name in ["shaders/ciel d'été/Sky #2.VERT", "shaders/sky.vert.glsl", "shaders/sky_vs.glsl", "shaders/sky.glsl"]
    {
        Sandbox::drift().write(name, stale).expect(&[&format!("layout {name}:2")]);
    }
}

#[test]
fn a_finding_keeps_its_line_through_nested_and_repeated_includes() {
    let tree = Sandbox::drift();
    let header = "#include \"../ssao_ubo.glsl\" /* two\r\nlines */\r\nfloat sum() {\r\nfloat s = 0.0;\r\n\
                  for (int i = 0; i < 16; ++i) s += ssao.kernel[i].x;\r\nreturn s; } // no line end";
    tree.write("shaders/lib é/sum.glsl", header).edit(
        SSAO,
        "ssao_ubo.glsl\"",
        "ssao_ubo.glsl\"\n#include \"lib é/sum.glsl\"",
    );
    tree.edit(SSAO, "hits = 0.0", "hits = sum()").edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16");
    tree.expect(&["literal shaders/lib é/sum.glsl:5", "literal shaders/ssao.frag:13"]);
}

#[test]
fn a_block_in_wgsl_is_held_to_the_contract() {
    let shader = "struct SsaoUBO { kernel: array<vec4f, 16>, radius: f32 }\n@group(2) @binding(0) var<uniform> ssao: SsaoUBO;\n\
                  override gain: f32 = 1.0;\n@fragment fn main() -> @location(0) f32 { return ssao.radius * gain; }";
    let tree = Sandbox::drift();
    tree.write("shaders/ao.wgsl", shader).expect(&[]);
    tree.edit("shaders/ao.wgsl", "radius: f32", "pad: vec2f, radius: f32").expect(&["layout shaders/ao.wgsl:1"]);
}

#[test]
fn bad_input_is_an_error_that_names_the_file_and_the_rest_is_still_checked() {
    let module = std::fs::read(Sandbox::drift().glslc(SKYBOX, &[]).path("shaders/skybox.frag.spv")).unwrap();
    let doubling: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    let shader = |text: &str| format!("#version 450\n{text}\n").into_bytes();
    for (name, content, cause) in [
        ("a.spv", module[..module.len() / 8 * 4].to_vec(), "truncated"),
        ("a.spv", b"\x89PNG\r\n\x1a\n".to_vec(), "not a SPIR-V module"),
        ("a.frag", module.clone(), "NUL"),
        ("a.frag", b"void main() { gl_FragDepth = 0.0; }".to_vec(), "#version"),
        ("a.frag", shader("void main() { nothing; }"), "undeclared identifier"),
        ("a.frag", shader(""), "entry point"),
        ("a.frag", shader("#include \"a.frag\""), "cycle"),
        ("a.frag", shader("#include \"gone.glsl\""), "gone.glsl"),
        ("a.frag", shader(&format!("{doubling}M40")), "macro"),
        ("a.frag", shader(&format!("void main() {{ float x; x = x{}; }}", " + x".repeat(100_000))), "operators"),
        ("a.frag", shader(&format!("void main() {}", "{".repeat(100_000))), "operators"),
        ("a.frag", shader(&format!("void main() {{ float x; x = x{}; }}", " + min(x, x)".repeat(50_000))), "operators"),
        ("a.wgsl", format!("fn f(x: f32) -> f32 {{ return x{}; }}", " + x".repeat(100_000)).into_bytes(), "operators"),
        ("a.wgsl", b"fn main( {}".to_vec(), "expected"),
    ] {
        let tree = Sandbox::drift();
        let report = tree.write(&format!("shaders/{name}"), content).guard().check();
        let error = report.errors.first().unwrap_or_else(|| panic!("{cause}: no error"));
        assert!(error.location.file == format!("shaders/{name}") && error.message.contains(cause), "{cause}: {error}");
        assert_eq!((report.exit_status(), report.checked.modules), (2, 4), "{cause}");
    }
}

#[test]
fn a_huge_file_is_refused() {
    let tree = Sandbox::drift();
    for name in ["shaders/a.spv", "shaders/b.frag"] {
        std::fs::File::create(tree.path(name)).unwrap().set_len(1 << 36).unwrap();
    }
    let errors = tree.guard().check().errors;
    assert!(errors.len() == 2 && errors.iter().all(|error| error.message.contains("64 MiB")), "{errors:?}");
}

#[test]
fn a_finding_outranks_an_error_in_the_exit_status() {
    let tree = Sandbox::drift();
    let report = tree.write("shaders/a.spv", "").edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16").guard().check();
    assert_eq!((report.exit_status(), report.findings.len(), report.errors.len()), (1, 1, 1));
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles_and_a_broken_one_is_an_error() {
    use std::os::unix::fs::symlink;

    let tree = Sandbox::drift();
    tree.write("elsewhere/a.comp", "#version 450\nvoid main() {}");
    symlink("../elsewhere", tree.path("shaders/linked")).unwrap();
    symlink(".", tree.path("shaders/circle")).unwrap();
    assert_eq!(tree.expect(&[]).checked.modules, 5);
    symlink("gone", tree.path("shaders/b.comp")).unwrap();
    assert_eq!(tree.guard().check().errors[0].location.file, "shaders/b.comp");
}

#[cfg(unix)]
#[test]
fn folders_that_link_to_each_other_are_swept_once_under_their_own_names() {
    let tree = Sandbox::drift();
    for from in 0..12 {
        tree.write(&format!("host/p{from}/lib.rs"), "");
        for to in 0..12 {
            std::os::unix::fs::symlink(format!("../p{to}"), tree.path(&format!("host/p{from}/dep{to}"))).unwrap();
        }
    }
    tree.write("host/p7/lib.rs", "const MAX_LIGHTS: u32 = 1;");
    assert_eq!(
        tree.expect(&["redeclared host/p7/lib.rs:1"]).checked.host_files,
        12 + Sandbox::drift().expect(&[]).checked.host_files
    );
}

#[test]
fn files_in_utf16_give_the_findings_that_they_give_in_utf8() {
    let tree = Sandbox::drift();
    tree.write("host/resource.h", "// é\r\n#define MAX_LIGHTS 4\r\n").edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16");
    let expected = tree.expect(&["redeclared host/resource.h:2", "literal shaders/ssao.frag:12"]);
    for file in ["guard.toml", "host/resource.h", "host/lights.rs", "shaders/gpu_limits.glsl", SSAO] {
        let marked = format!("\u{feff}{}", tree.read(file));
        tree.write(file, marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    assert_eq!(tree.guard().check(), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_with_the_wrong_case_or_a_backslash_gets_the_right_one_as_a_hint() {
    for (file, old, new, right) in [
        (SSAO, "ssao_ubo.glsl", "SSAO_ubo.glsl", "ssao_ubo.glsl"),
        (SSAO, "ssao_ubo.glsl", "..\\Shaders\\ssao_ubo.glsl", "../shaders/ssao_ubo.glsl"),
        ("guard.toml", "[\"shaders\"]", "['Shaders']", "shaders"),
        ("guard.toml", "shaders/light_ubo.glsl", "shaders/Light_UBO.glsl", "shaders/light_ubo.glsl"),
        ("guard.toml", "shaders/forward.frag", "shaders\\forward.frag", "shaders/forward.frag"),
    ] {
        let (status, text) = Sandbox::drift().edit(file, old, new).run(&["check"]);
        assert!(status != 0 && text.contains(&format!("did you mean `{right}`?")), "{text}");
    }
    let (status, text) = Sandbox::drift().run(&["check", "shaders\\SSAO.frag"]);
    assert!(status == 2 && text.contains("did you mean `shaders/ssao.frag`?"), "{text}");
}

#[test]
fn a_finding_keeps_its_line_whatever_ends_the_lines() {
    for end in ["\r\n", "\r"] {
        let tree = Sandbox::drift();
        tree.edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16");
        for file in [SSAO, "shaders/ssao_ubo.glsl"] {
            tree.write(file, tree.read(file).replace('\n', end));
        }
        tree.expect(&["literal shaders/ssao.frag:12"]);
    }
}

#[test]
fn an_unusual_space_hides_no_copy() {
    for space in ['\u{a0}', '\u{3000}', '\x0c'] {
        let copy = "constexpr int kMaxLights = 4;".replace(' ', &space.to_string());
        Sandbox::drift().write("host/copy.hpp", copy).expect(&["redeclared host/copy.hpp:1"]);
    }
}

#[test]
fn wgsl_needs_no_function() {
    for text in ["", "struct Light { colour: vec4f }", "override gain = 1.0; fn unused() {}"] {
        Sandbox::drift().write("shaders/types.wgsl", text).expect(&[]);
    }
}
