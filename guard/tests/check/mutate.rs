use std::collections::BTreeSet;

use shaderpact_guard::Rule;

use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

fn survivors(tree: &Sandbox) -> Vec<String> {
    tree.guard()
        .mutate()
        .unwrap()
        .survivors()
        .map(|mutant| format!("{}: {}", mutant.location, mutant.description))
        .collect()
}

#[test]
fn a_whole_configuration_lets_nothing_through_and_the_tree_is_untouched() {
    let tree = Sandbox::drift();
    tree.write("shaders/ssao.vert", "#version 450\nlayout(location = 0) out vec2 uv;\nvoid main() { uv = vec2(0); }");
    tree.write(
        "shaders/fog.comp",
        "#version 450\nlayout(binding = 9) uniform Fog { float near; float far; };\nvoid main() {}",
    )
    .write("host/fog.rs", "#[repr(C)] struct Fog { near: f32, far: f32 }");
    tree.append("guard.toml", &format!("[[pipeline]]\nstages = ['shaders/ssao.vert', '{SSAO}']"))
        .glslc(SKYBOX, &[])
        .bless();
    let before = tree.contents();
    let trial = tree.guard().mutate().unwrap();
    assert!(trial.passed() && trial.mutants.len() >= 100, "{trial}");
    let unused_rules: BTreeSet<Rule> = Rule::ALL
        .into_iter()
        .filter(|&rule| trial.mutants.iter().all(|mutant| mutant.caught_by != Some(rule)))
        .collect();
    assert_eq!(unused_rules, [Rule::Vacuous].into());
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_missing_gate_and_a_missing_pipeline_are_listed() {
    let tree = Sandbox::drift();
    let config = tree.read("guard.toml");
    tree.write("guard.toml", config.rsplit_once("[[gate]]").unwrap().0).bless();
    let expected = [
        "shaders/forward.frag:17: `SHADOW_MAP_VALID_SPOT` of `shadowMapValidMask` always reads as set",
        "shaders/forward.frag:17: `SHADOW_MAP_VALID_SPOT` of `shadowMapValidMask` always reads as its opposite",
        "shaders/ssao.frag:6: `uv` of shaders/ssao.frag moves to location 30",
    ];
    assert_eq!(survivors(&tree), expected);
}

#[test]
fn without_a_lock_only_a_bound_is_safe_from_becoming_a_number() {
    let in_ssao: Vec<String> =
        survivors(&Sandbox::drift()).into_iter().filter(|text| text.contains("ssao.frag:1")).collect();
    assert_eq!(in_ssao, ["shaders/ssao.frag:15: `SSAO_KERNEL_SIZE` becomes 16"]);
}

#[test]
fn a_tree_that_already_fails_is_not_mutated() {
    let (status, text) = Sandbox::drift().edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16").run(&["mutate"]);
    assert!(status == 1 && text.contains("[literal]") && !text.contains("tried"), "{text}");
}

#[test]
fn copies_workgroups_and_stages_are_broken_and_only_a_pipeline_catches_a_payload() {
    let head = "#version 460\n#extension GL_EXT_mesh_shader : require\n#include \"frame.glsl\"";
    let work = "struct Work { uint count; };\ntaskPayloadSharedEXT Work work;";
    let contract = "const int VALID = 1;\nstruct Light { vec4 colour; };
        layout(binding = 0) uniform Frame { vec4 tint; Light sun; int mask; } frame;
        layout(binding = 1) uniform sampler2D shadow;";
    let mesh = "layout(points, max_vertices = 1, max_primitives = 1) out;
        layout(location = 0) perprimitiveEXT out float id[]; void main() { id[0] = float(work.count); }";
    let fragment = "layout(location = 0) perprimitiveEXT in float id;
        void main() { gl_FragDepth = (frame.mask & VALID) != 0 ? texture(shadow, vec2(id)).x : 1.0; }";
    let config = "contract = ['frame.glsl']\nshaders = ['.']
        [[gate]]\nimage = 'shadow'\nmask = 'Frame.mask'\nbit = 'VALID'
        [[pipeline]]\nstages = ['b.vert', 'b.frag']\n";
    let tree = Sandbox::empty();
    tree.write("frame.glsl", contract)
        .write("a.task", format!("{head}\n{work}\nvoid main() {{ work.count = 1; EmitMeshTasksEXT(1, 1, 1); }}"))
        .write("a.mesh", format!("{head}\n{work}\n{mesh}"))
        .write("a.frag", format!("{head}\n{fragment}"))
        .write("b.vert", "#version 460\nlayout(location = 0) out V { float z; } v; void main() { v.z = 1.0; }")
        .write(
            "b.frag",
            format!("{head}\nlayout(location = 0) in V {{ float z; }} v; void main() {{ gl_FragDepth = v.z; }}"),
        )
        .write("guard.toml", config)
        .bless();
    assert!(survivors(&tree).contains(&"a.mesh:5: `work` gains a first member".to_owned()));

    let trial =
        tree.append("guard.toml", "[[pipeline]]\nstages = ['a.task', 'a.mesh', 'a.frag']").guard().mutate().unwrap();
    assert!(trial.passed(), "{trial}");
    for kind in [
        "an old copy under another name",
        "an old copy in a second stage",
        "an old struct behind an address",
        "a copy of an image rebound",
        "a copy of an image of another type",
        "a workgroup too large",
        "a gated image under another name",
        "a payload of another type",
        "a primitive's input read per vertex",
        "an output that is never written",
        "an image sampled as two types",
    ] {
        assert!(trial.mutants.iter().any(|mutant| mutant.kind == kind), "{kind}\n{trial}");
    }
}
