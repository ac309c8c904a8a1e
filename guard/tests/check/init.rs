use crate::support::Sandbox;
use crate::{LIMITS, SKYBOX};

fn shader(declarations: &str) -> String {
    format!("#version 450\n{declarations}\nvoid main() {{}}\n")
}

#[test]
fn the_headers_of_a_tidy_tree_become_its_contract() {
    let tree = Sandbox::drift();
    assert_eq!(tree.remove("guard.toml").run(&["init"]).0, 0);
    let checked = tree.expect(&[]).checked;
    assert_eq!((checked.constants, checked.blocks, checked.pipelines), (11, 7, 1));
    assert!(!tree.path("shaders/contract.glsl").exists());
    tree.edit(LIMITS, "MAX_MORPH_TARGETS = 8", "MAX_MORPH_TARGETS = 9")
        .expect(&["assertion shaders/gpu_limits.glsl:8"]);
}

#[test]
fn a_hand_copy_that_has_drifted_from_its_header_is_listed() {
    let tree = Sandbox::drift();
    tree.remove("guard.toml").edit(
        SKYBOX,
        "#include \"light_ubo.glsl\"",
        "layout(binding = 0) uniform LightUBO { mat4 shadowViewProj[8]; vec4 skyTint; } frame;",
    );
    let (_, text) = tree.run(&["init"]);
    assert!(text.contains("two copies of `LightUBO` disagree") && text.contains("--> shaders/skybox.frag:3"), "{text}");
    tree.expect(&["layout shaders/skybox.frag:3"]);
}

#[test]
fn repeated_declarations_are_drafted_with_the_layout_that_they_have() {
    let blocks = "const int BONES = 3;\nstruct Bone { mat3x2 pose; float weights[2][BONES]; };\n\
                  layout(set = 1, binding = 2, row_major) buffer Skin { Bone bones[BONES]; vec3 rest[]; };\n\
                  layout(push_constant) uniform Tint { layout(offset = 32) vec4 colour; } tint;";
    let tree = Sandbox::empty();
    tree.write("a.vert", shader(blocks))
        .write("b.vert", shader(blocks))
        .write("src/skin.rs", "const BONES: usize = 3;");
    assert_eq!(tree.run(&["init"]).0, 0);
    assert_eq!(tree.expect(&[]).checked.blocks, 4);
    tree.edit("src/skin.rs", "= 3", "= 4").expect(&["redeclared src/skin.rs:1"]);
    for name in ["a.vert", "b.vert"] {
        tree.write(name, shader("#include \"contract.glsl\""));
    }
    tree.write("src/skin.rs", "const BONES: usize = contract::BONES as usize;").expect(&[]);
}

#[test]
fn unrelated_blocks_of_one_name_raise_no_alarm() {
    let tree = Sandbox::empty();
    tree.write("bloom/a.vert", shader("layout(binding = 0) uniform UBO { mat4 projection; mat4 view; };"));
    tree.write("fog/a.vert", shader("layout(binding = 0) uniform UBO { mat4 projection; mat4 model; mat4 view; };"));
    assert!(tree.run(&["init"]).1.contains("copies that already disagree: 0"));
    tree.expect(&[]);
}

#[test]
fn include_folders_are_found_and_what_does_not_compile_is_excluded_aloud() {
    let tree = Sandbox::empty();
    tree.write("shaders/a.comp", shader("#include <lib/noise.glsl>")).write("common/lib/noise.glsl", "");
    tree.write("shaders/old/a.frag", "void main() { gl_FragColor = vec4(0); }")
        .write("shaders/[b].comp", shader("nonsense"));
    assert!(tree.run(&["init"]).1.contains("--> shaders/[b].comp"));
    assert_eq!(tree.expect(&[]).checked.modules, 1);
}

#[test]
fn nothing_is_overwritten() {
    let tree = Sandbox::drift();
    let config = tree.read("guard.toml");
    assert_eq!((tree.run(&["init"]).0, tree.run(&["init", "--dry-run"]).0, tree.read("guard.toml")), (2, 0, config));
}

#[test]
fn the_ray_tracing_stages_of_a_folder_become_a_pipeline() {
    let tree = Sandbox::empty();
    let head = "#version 460\n#extension GL_EXT_ray_tracing : require\n";
    let generation = "layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(location = 0) rayPayloadEXT vec3 colour;
        void main() { traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0); }";
    let miss = "layout(location = 0) rayPayloadInEXT vec3 colour; void main() { colour.x = 1; }";
    tree.write("rays/camera.rgen", format!("{head}{generation}")).write("rays/sky.rmiss", format!("{head}{miss}"));
    assert_eq!(tree.run(&["init"]).0, 0);
    tree.expect(&[]);
    tree.edit("rays/sky.rmiss", "vec3", "vec4").expect(&["interface rays/sky.rmiss:3"]);
}
