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
    tree.append("guard.toml", &format!("[[pipeline]]\nstages = ['shaders/ssao.vert', '{SSAO}']"))
        .glslc(SKYBOX, &[])
        .bless();
    let contents = || {
        let entries = walkdir::WalkDir::new(tree.path("")).sort_by_file_name().into_iter();
        entries.map(|entry| std::fs::read(entry.unwrap().path()).ok()).collect::<Vec<_>>()
    };
    let before = contents();
    let trial = tree.guard().mutate().unwrap();
    assert!(trial.passed() && trial.mutants.len() >= 100, "{trial}");
    let idle: BTreeSet<Rule> = Rule::ALL
        .into_iter()
        .filter(|&rule| trial.mutants.iter().all(|mutant| mutant.caught_by != Some(rule)))
        .collect();
    assert_eq!(idle, [Rule::Literal, Rule::Vacuous].into());
    assert_eq!(contents(), before);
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
