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
