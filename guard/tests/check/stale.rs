use shaderpact_guard::Rule;

use crate::support::Sandbox;
use crate::{FORWARD, LIMITS};

const MODULE: &str = "shaders/forward.frag.spv";

/// The tree with a module of `FORWARD` under the given name, blessed.
fn with_module(name: &str, config: &str) -> Sandbox {
    let tree = Sandbox::drift();
    let module = std::fs::read(tree.glslc(FORWARD, &[]).path(MODULE)).unwrap();
    tree.remove(MODULE).write(name, module).append("guard.toml", config).bless();
    tree
}

/// Changes a constant that `FORWARD` uses, and that no other rule would see in its module.
fn change(tree: &Sandbox) -> &Sandbox {
    tree.edit(LIMITS, "BASE = SHADOW_CASCADE_COUNT", "BASE = SHADOW_CASCADE_COUNT + 1").edit(
        LIMITS,
        "CASTERS = 4",
        "CASTERS = 3",
    )
}

#[test]
fn a_module_is_paired_with_its_source_under_the_usual_names() {
    for name in [MODULE, "shaders/forward_frag.SPV", "shaders/built/forward.frag.spv", "shaders/forward.frag.debug.spv"]
    {
        let report = change(&with_module(name, "")).expect(&[&format!("stale {name}")]);
        assert_eq!(
            report.findings[0].message,
            "this module was built when `SHADOW_SPOT_MATRIX_BASE` was 4, and the contract now says 5"
        );
    }
}

#[test]
fn a_module_of_unknown_source_is_named_until_the_configuration_pairs_it() {
    // Two sources have this stem.
    let report = change(&with_module("shaders/forward.spv", "")).expect(&[]);
    assert!(
        report
            .unverified
            .iter()
            .any(|entry| entry.file == "shaders/forward.spv" && entry.message.contains("[[module]]"))
    );
    let pairing = format!("[[module]]\nfile = 'out/lit.spv'\nsource = '{FORWARD}'");
    change(&with_module("out/lit.spv", &pairing)).expect(&["stale out/lit.spv"]);
}

#[test]
fn a_change_that_the_source_does_not_use_leaves_the_module_fresh() {
    let tree = with_module(MODULE, "");
    tree.edit(LIMITS, "MAX_MORPH_TARGETS = 8", "MAX_MORPH_TARGETS = 12").edit(LIMITS, "1 << 1", "2").expect(&[]);
}

#[test]
fn only_naming_a_stale_module_approves_it() {
    let tree = with_module(MODULE, "");
    assert_eq!(change(&tree).run(&["bless", "--lower"]).0, 1);
    tree.expect(&["stale shaders/forward.frag.spv"]);
    assert_eq!(tree.run(&["bless", MODULE]).0, 0);
    tree.expect(&[]);
}

#[test]
fn a_module_stays_locked_when_its_source_is_gone() {
    let tree = with_module(MODULE, "");
    tree.remove(FORWARD).edit("guard.toml", "forward.frag", "forward.frag.spv").bless();
    change(&tree).expect(&["stale shaders/forward.frag.spv"]);
}

const TONE: &str = "shaders/tone.frag";
const TONE_MODULE: &str = "shaders/tone.frag.spv";
const STALE_TONE: &[&str] = &["stale shaders/tone.frag.spv"];

/// The tree with a shader whose own block and image lie where the contract's block and a gated image do.
fn with_tone(flags: &[&str]) -> Sandbox {
    let tree = Sandbox::drift();
    let source = "#version 450
        #include \"gpu_limits.glsl\"
        layout(set = 0, binding = 0) uniform Tone { float white; float knee; float spare; } tone;
        layout(set = 0, binding = 2) uniform sampler2D bloom;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 colour;
        float unused() { return 1.0; }
        void main() { colour = texture(bloom, uv) * tone.white + tone.knee * float(MAX_JOINTS); }";
    tree.write(TONE, source).edit("guard.toml", "\"spotMap\"", "\"spotMap\"\nset = 0\nbinding = 2").glslc(TONE, flags);
    tree
}

#[test]
fn a_fresh_build_of_a_source_that_passes_passes_under_any_flags() {
    for flags in [&[][..], &["-O"], &["-Os"], &["-g"], &["-Os", "-g"], &["--target-env=vulkan1.0"]] {
        let tree = with_tone(flags);
        let report = tree.glslc(FORWARD, flags).expect(&[]);
        assert!(report.unverified.iter().all(|entry| !entry.file.ends_with(".spv")), "{}", tree.render(&report));
    }
}

#[test]
fn a_module_whose_interface_is_not_its_sources_is_stale_with_no_lock_until_it_is_approved_by_name() {
    let edits = [
        ("float white;", "vec4 lift; float white;"),
        ("float spare;", "float spare; float last;"),
        ("binding = 0", "binding = 5"),
        ("binding = 2", "binding = 6"),
        ("location = 0) in", "location = 3) in"),
    ];
    for (flags, (old, new)) in [&[][..], &["-O"]].into_iter().flat_map(|flags| edits.map(|edit| (flags, edit))) {
        let tree = with_tone(flags);
        let is_stale = || tree.guard().check().findings.iter().any(|finding| finding.rule == Rule::Stale);
        tree.edit(TONE, old, new);
        assert!(is_stale(), "{new} {flags:?}");
        assert_eq!(tree.run(&["bless", "--lower"]).0, 1);
        assert!(is_stale(), "{new} {flags:?}");
        assert_eq!(tree.run(&["check", TONE_MODULE]).0, 1);
        assert_eq!(tree.run(&["bless", TONE_MODULE]).0, 0);
        tree.bless();
        assert!(!is_stale(), "{new} {flags:?}");
    }
}

#[test]
fn an_edit_of_the_code_makes_the_module_stale_until_it_is_rebuilt() {
    let edits = [("* tone.white +", "/ tone.white +"), ("float white; float knee;", "float knee; float white;")];
    for (flags, (old, new)) in [&[][..], &["-O"]].into_iter().flat_map(|flags| edits.map(|edit| (flags, edit))) {
        let tree = with_tone(flags);
        assert_eq!(tree.bless().run(&["check"]).0, 0);
        assert_eq!(tree.edit(TONE, old, new).run(&["check"]).0, 1);
        assert_eq!(tree.run(&["bless", "--lower"]).0, 1);
        tree.expect(STALE_TONE);
        tree.glslc(TONE, flags).bless().expect(&[]);
    }
}

#[test]
fn comments_white_space_and_code_that_main_does_not_reach_leave_the_module_fresh() {
    let tree = with_tone(&["-O"]);
    tree.bless().edit(TONE, "void main() {", "// Maps tones.\r\nvoid main()\n{\n").edit(
        TONE,
        "return 1.0",
        "return 2.0",
    );
    tree.edit(LIMITS, "MAX_JOINTS = 64", "MAX_JOINTS = 8 * 8").append(LIMITS, "const int NEW = 3;\n").expect(&[]);
}

#[test]
fn a_rebuild_needs_no_bless_if_its_source_is_the_same_or_the_guard_compiles_the_same_code() {
    let tree = with_tone(&[]);
    tree.bless().glslc(TONE, &["-O"]).expect(&[]);
    tree.edit(TONE, "* tone.white +", "/ tone.white +").glslc(TONE, &[]).expect(&[]);
}

#[test]
fn a_module_that_was_rebuilt_without_a_bless_and_then_left_behind_fails() {
    for (flags, rule) in [(&[][..], "stale"), (&["-O"], "unverified")] {
        let tree = with_tone(flags);
        tree.bless().edit(TONE, "* tone.white +", "/ tone.white +").glslc(TONE, flags);
        tree.edit(LIMITS, "MAX_JOINTS = 64", "MAX_JOINTS = 96").expect(&[&format!("{rule} {TONE_MODULE}")]);
        let (status, text) = tree.run(&["bless"]);
        assert!(status == i32::from(rule == "stale") && text.contains(TONE_MODULE), "{text}");
    }
}

#[test]
fn a_module_of_an_edit_that_was_taken_back_fails() {
    let tree = with_tone(&[]);
    let source = tree.bless().read(TONE);
    tree.edit(TONE, "* tone.white +", "/ tone.white +").glslc(TONE, &[]).write(TONE, source);
    tree.expect(&["unverified shaders/tone.frag.spv"]);
}

#[test]
fn a_stale_module_that_moves_stays_stale() {
    let tree = with_tone(&["-O"]);
    tree.bless().edit(TONE, "* tone.white +", "/ tone.white +");
    tree.write("shaders/built/tone.frag.spv", std::fs::read(tree.path(TONE_MODULE)).unwrap()).remove(TONE_MODULE);
    assert_eq!(tree.run(&["bless"]).0, 1);
    tree.expect(&["stale shaders/built/tone.frag.spv"]);
}

#[test]
fn a_difference_that_other_macros_explain_is_only_unverified_and_any_other_is_stale() {
    let tree = with_tone(&[]);
    tree.edit(TONE, "float spare;", "\n#if defined(HDR) && TAPS > 2\nvec4 peak;\n#endif\nfloat spare;");
    let report = tree.glslc(TONE, &["-DHDR", "-DTAPS=5"]).expect(&[]);
    assert!(report.unverified.iter().any(|entry| entry.file == TONE_MODULE && entry.message.contains("[[variant]]")));
    tree.edit(TONE, "location = 0) in", "location = 3) in").expect(STALE_TONE);
}

#[test]
fn a_module_is_not_held_to_a_namesake_in_the_folder_of_another_language() {
    let tree = Sandbox::empty();
    let glsl = "#version 450\nlayout(binding = 0) uniform A { vec4 a; };\nvoid main() { gl_Position = a; }";
    let hlsl = "cbuffer B : register(b3) { float4 c; float4 b; };\nfloat4 main() : SV_Position { return b; }";
    tree.write("guard.toml", "shaders = ['shaders']\nexclude = ['shaders/hlsl/**/*.vert']");
    tree.write("shaders/glsl/x/a.vert", glsl).write("shaders/hlsl/x/a.vert", hlsl);
    tree.glslc("shaders/hlsl/x/a.vert", &["-xhlsl", "-O"]).bless().expect(&[]);
    tree.edit("shaders/glsl/x/a.vert", "= a", "= -a").expect(&[]);
    tree.edit("shaders/hlsl/x/a.vert", "return b", "return c").expect(&["stale shaders/hlsl/x/a.vert.spv"]);

    tree.glslc("shaders/hlsl/x/a.vert", &["-xhlsl"]).remove("shaders/hlsl/x/a.vert").bless().expect(&[]);
}

#[test]
fn each_module_of_a_file_with_two_stages_is_held_to_its_own_stage() {
    let tree = Sandbox::empty();
    let source = "#version 450\n#ifdef GL_VERTEX_SHADER\nvoid main() { gl_Position = vec4(1); }\n#else\n\
                  layout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(2); }\n#endif\n";
    tree.write("guard.toml", "shaders = ['.']\n[[module]]\nfile = 'first.spv'\nsource = 'sky.glsl#vert'");
    tree.write("sky.glsl", source).write("only.vert", "#version 450\nvoid main() { gl_Position = vec4(1); }");
    tree.glslc("only.vert", &["-O", "-o", "first.spv"]).remove("only.vert");
    tree.glslc("sky.glsl", &["-O", "-fshader-stage=frag", "-o", "sky.frag.spv"]).bless().expect(&[]);
    tree.edit("sky.glsl", "vec4(2)", "vec4(3)").expect(&["stale sky.frag.spv"]);
    tree.edit("sky.glsl", "vec4(1)", "vec4(4)").expect(&["stale first.spv", "stale sky.frag.spv"]);
}
