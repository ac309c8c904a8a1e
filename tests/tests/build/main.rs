//! What a real `cargo build` of the renderer makes of an edit to its shaders.
#![cfg(unix)]

#[allow(dead_code, reason = "the tests of the watcher use the rest")]
#[path = "../../../runtime/tests/app/edits.rs"]
mod edits;
mod scratch;

use edits::{EDITS, Edit};
use scratch::Scratch;

const LIMITS: &str = "shaders/gpu_limits.glsl";
const CAPACITIES: [&str; 11] = [
    "MAX_LIGHTS",
    "MAX_JOINTS",
    "MAX_MORPH_TARGETS",
    "MAX_PARTICLE_EMITTERS",
    "SSAO_KERNEL_SIZE",
    "MAX_SELF_SHADOW_CASTERS",
    "MAX_SPOT_SHADOW_CASTERS",
    "MAX_POINT_SHADOW_CASTERS",
    "CLUSTER_COLUMNS",
    "CLUSTER_ROWS",
    "CLUSTER_SLICES",
];

fn set_limit(scratch: &Scratch, name: &str, change: impl FnOnce(u32) -> u32) {
    let text = scratch.read(LIMITS);
    let declaration = format!("const int {name} = ");
    let (_, rest) = text.split_once(&declaration).unwrap_or_else(|| panic!("{LIMITS} declares no {name}"));
    let old: u32 = rest.split_once(';').unwrap().0.parse().unwrap();
    scratch.replace(LIMITS, &format!("{declaration}{old};"), &format!("{declaration}{};", change(old)));
}

/// A compute shader that stores a word, so that a test can find it in the module.
fn shader_that_stores(word: &str, declarations: &str) -> String {
    format!(
        "#version 460\n#extension GL_GOOGLE_include_directive : require\n{declarations}\n\
         layout(set = 0, binding = 30, r32ui) uniform uimage1D result;\n\
         void main() {{ imageStore(result, 0, uvec4({word})); }}\n"
    )
}

fn has_word(module: Option<Vec<u8>>, word: u32) -> bool {
    module.expect("the module was not built").as_chunks().0.contains(&word.to_le_bytes())
}

fn apply(scratch: &Scratch, edit: &Edit) {
    let file = format!("shaders/{}", edit.file);
    scratch.write(&file, edit.apply(&scratch.read(&file)));
}

/// The edits are made together, since each causes an error that no other could.
#[test]
fn an_edit_that_the_host_must_follow_fails_the_build_by_name() {
    let scratch = Scratch::new();
    EDITS.iter().for_each(|edit| apply(&scratch, edit));
    let build = scratch.build();
    EDITS.iter().for_each(|edit| build.fails_naming(edit.build_error));
}

#[test]
fn two_shadow_maps_that_swap_their_bindings_draw_the_same_picture() {
    let scratch = Scratch::new();
    let before = scratch.render(&["showcase", "--size=160x90", "--validate"]);
    EDITS.iter().filter(|edit| edit.build_error.is_empty()).for_each(|edit| apply(&scratch, edit));
    assert!(scratch.render(&["showcase", "--size=160x90", "--validate"]) == before);
}

#[test]
fn nine_morph_targets_fail_the_build() {
    let scratch = Scratch::new();
    set_limit(&scratch, "MAX_MORPH_TARGETS", |_| 9);
    scratch.build().fails_naming(&[LIMITS, "MAX_MORPH_TARGETS % 4 == 0", "is 9", "packed four to a vec4"]);
}

#[test]
fn three_cascades_fail_the_build() {
    let scratch = Scratch::new();
    set_limit(&scratch, "SHADOW_CASCADE_COUNT", |_| 3);
    scratch.build().fails_naming(&[LIMITS, "SHADOW_CASCADE_COUNT == 4", "is 3", "one split per vec4 component"]);
}

/// Each step starts from the passing build that the one before it leaves, which saves a build for each.
#[test]
fn the_build_runs_again_when_an_input_changes_and_only_then() {
    let scratch = Scratch::new();
    an_edit_three_includes_deep_and_outside_the_shader_folder_reaches_the_module(&scratch);
    nothing_runs_when_no_input_has_changed(&scratch);
    a_shader_is_built_when_it_is_added_and_dropped_when_it_is_removed(&scratch);
    a_stale_copy_of_the_light_block_fails_every_build_until_it_is_gone(&scratch);
}

fn an_edit_three_includes_deep_and_outside_the_shader_folder_reaches_the_module(scratch: &Scratch) {
    scratch.write("shaders/deep.comp", shader_that_stores("DEEP", "#include \"lib/first.glsl\""));
    scratch.write("shaders/lib/first.glsl", "#include \"../../vendor/second.glsl\"\n");
    scratch.write("vendor/second.glsl", "#include \"third.glsl\"\n");
    for word in [0x00c0_ffee, 0x00de_caf0] {
        scratch.write("vendor/third.glsl", format!("const uint DEEP = {word}u;\n"));
        assert!(has_word(scratch.build().passes().output("shaders/deep.comp.spv"), word));
    }
}

fn nothing_runs_when_no_input_has_changed(scratch: &Scratch) {
    scratch.write("notes.txt", "not an input");
    let build = scratch.build().passes();
    assert!(!build.ran_anything(), "{}", build.log);
}

fn a_shader_is_built_when_it_is_added_and_dropped_when_it_is_removed(scratch: &Scratch) {
    scratch.write("shaders/new/added.comp", shader_that_stores("0xadded0u", ""));
    let build = scratch.build().passes();
    assert!(build.ran_anything() && has_word(build.output("shaders/new/added.comp.spv"), 0xad_ded0));

    scratch.remove("shaders/new/added.comp");
    assert_eq!(scratch.build().passes().output("shaders/new/added.comp.spv"), None);
}

fn a_stale_copy_of_the_light_block_fails_every_build_until_it_is_gone(scratch: &Scratch) {
    let copy = "#include \"bindings.glsl\"\n\
                layout(set = CAMERA_SET, binding = 1) uniform LightUBO { vec4 cascadeSplits; int lightCount; } frame;";
    scratch.write("shaders/stale.comp", shader_that_stores("uint(frame.lightCount)", copy));
    let causes = ["[layout]: `LightUBO`", "shaders/stale.comp:4", "`lightCount` is at offset 16 here and at 36"];
    for _ in 0..2 {
        scratch.build().fails_naming(&causes);
    }
    scratch.remove("shaders/stale.comp");
    scratch.build().passes();
}

/// Each build doubles the capacities in whose index one bit is clear. So each is raised without any given later one in
/// some build, and the last build, whose bit is in no index, raises them all.
#[test]
fn each_capacity_is_raised_by_one_edit() {
    let scratch = Scratch::new();
    let original = scratch.read(LIMITS);
    for bit in 0..=CAPACITIES.len().next_power_of_two().ilog2() {
        let raised = CAPACITIES.iter().enumerate().filter(|(index, _)| index >> bit & 1 == 0).map(|(_, name)| name);
        scratch.write(LIMITS, &original);
        raised.for_each(|name| set_limit(&scratch, name, |old| old * 2));
        assert!(scratch.build().passes().ran_anything(), "nothing was rebuilt for:\n{}", scratch.read(LIMITS));
    }
}
