//! Which files are shaders, and when an edit can be reloaded.

use std::fs;

use shaderpact_build::Compiler;

use crate::{HEADERS, SURFACE, compiled, folder};

const FLAG: &str = "#include <shaderpact/surface.glsl>
const float SPEED = 2.0;
const int RIPPLE = 1;
layout(binding = 0) uniform Flag { vec3 tint; float swing; } flag;
layout(binding = 1) uniform sampler2D emblem;
layout(binding = 2) uniform sampler2D cloth;
void surface(inout Surface s) { s.colour = flag.tint * SPEED; }
";

#[test]
fn a_shader_is_a_file_that_defines_a_hook_or_plainly_meant_to() {
    let (_folder, compiler) = folder(&[
        ("flag.glsl", &format!("#include \"lib/wind.glsl\"\n{FLAG}")),
        ("lib/wind.glsl", &format!("{SURFACE}float wind(Vertex v) {{ return v.time; }}")),
        ("lib/unused.glsl", "float noise() { return 0.0; }"),
        ("effects/Brûlé fog.GLSL", "#include <shaderpact/pass.glsl>\nvoid pass(inout Pixel p) {}"),
        ("misspelt.glsl", &format!("{SURFACE}void surfase(inout Surface s) {{}}")),
        (".#flag.glsl", FLAG),
    ]);
    assert_eq!(compiler.shaders().unwrap(), ["effects/Brûlé fog.GLSL", "flag.glsl", "misspelt.glsl"]);
    assert!(compiler.compile("effects/Brûlé fog.GLSL").unwrap().interface.is_pass);
    assert!(compiler.inputs("flag.glsl").iter().any(|input| input.ends_with("lib/wind.glsl")));
    assert!(folder(&[("notes.txt", "")]).1.shaders().unwrap_err().to_string().contains("no `.glsl` file"));
}

#[test]
fn a_byte_order_mark_other_line_ends_and_another_folder_give_the_same_program() {
    assert_eq!(compiled(&format!("\u{feff}{}", FLAG.replace('\n', "\r\n"))), compiled(FLAG));
}

#[test]
fn an_edit_is_reloaded_unless_the_program_s_own_code_would_have_to_change() {
    let (folder, compiler) = folder(&[("flag.glsl", FLAG), ("src/main.rs", "let mode = flag::RIPPLE;")]);
    let built = compiler.compile("flag.glsl").unwrap();
    let edited = |old: &str, new: &str| {
        assert!(FLAG.contains(old));
        fs::write(folder.path().join("flag.glsl"), FLAG.replace(old, new)).unwrap();
        compiler.recompile("flag.glsl", &built, folder.path()).map_err(|error| error.to_string())
    };
    assert_ne!(edited("2.0", "3.0").unwrap().hooks, built.hooks);
    assert!(edited("s.colour =", "if (s.time > 1.0) discard; s.colour =").unwrap().dependence.discard.is_some());
    assert_eq!(edited("binding = 1", "binding = 7").unwrap().hooks, built.hooks);
    for (old, new, cause) in [
        ("vec3 tint; float swing;", "float swing; vec3 tint;", "`float swing` at byte 0"),
        ("float swing;", "", "no longer has `float swing`"),
        ("cloth", "weave", "the texture `weave`"),
        ("void surface", "void displace(inout Vertex v) {} void surface", "a reach"),
        ("RIPPLE = 1", "RIPPLE = 2", "`RIPPLE` is no longer 1"),
    ] {
        let said = edited(old, new).unwrap_err();
        assert!(said.contains(cause) && said.contains("build the program again"), "{said}");
    }
}

#[test]
fn nothing_is_reloaded_against_a_header_that_promises_more_than_the_running_renderer_has() {
    let read = |file: &str| fs::read_to_string(format!("{HEADERS}/shaderpact/{file}")).unwrap();
    let more = read("user_set.glsl") + "layout(set = USER_SET, binding = 40) uniform sampler2D unbound;";
    let (headers, _) =
        folder(&[("shaderpact/surface.glsl", &read("surface.glsl")), ("shaderpact/user_set.glsl", &more)]);
    let (own, _) = folder(&[("flag.glsl", FLAG)]);
    let refusal = Compiler::new(own.path(), headers.path()).recompile("flag.glsl", &compiled(FLAG), own.path());
    assert!(refusal.unwrap_err().to_string().contains("the renderer's header has changed"));
}
