//! A compiler's crash is an error for one file.

use crate::support::Sandbox;
use crate::{SSAO, build_script};

const TYPO: &str = "shaders/typo.comp";

/// A tree in which one source names a variable like a block, which crashes glslang.
fn crashing() -> Sandbox {
    let tree = Sandbox::drift();
    tree.write(
        TYPO,
        "#version 450\nlayout(binding = 1) buffer tile { float d[]; } result;\nshared float tile[8];\nvoid main() {}",
    );
    tree
}

#[test]
fn the_other_files_are_still_checked() {
    let tree = crashing();
    let report = tree.edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16").guard().check();
    let [error] = &report.errors[..] else { panic!("{}", tree.render(&report)) };
    assert!(error.location.file == TYPO && error.message.contains("glslang crashed"), "{error}");
    assert_eq!((report.findings.len(), report.checked.modules), (1, 4));
}

#[test]
fn every_command_and_a_build_script_name_the_file() {
    let tree = crashing();
    let names_it = |text: &str| text.contains(TYPO) && text.contains("glslang crashed");
    let build_script::Outcome { succeeded, errors, .. } = build_script::build(&tree);
    assert!(!succeeded && names_it(&errors), "{errors}");
    for arguments in [&["check"][..], &["reflect", "shaders"], &["bless"], &["mutate"]] {
        let (status, text) = tree.run(arguments);
        assert!(status == 2 && names_it(&text), "{arguments:?}: {text}");
    }
    let (status, text) = tree.remove("guard.toml").run(&["init"]);
    assert!(status == 0 && names_it(&text), "{text}");
}

#[test]
fn the_longest_expressions_and_far_longer_lists_compile() {
    let tree = Sandbox::drift();
    let sum = " + x".repeat(9_990);
    let table = "-1.0, ".repeat(20_000);
    tree.write("shaders/sum.comp", format!("#version 450\nvoid main() {{ float x; x = x{sum}; }}"));
    tree.write("shaders/table.comp", format!("#version 450\nconst float T[] = float[]({table}0.0);\nvoid main() {{}}"));
    tree.write("shaders/sum.wgsl", format!("@compute @workgroup_size(1) fn main() {{ var x = 1.0; x = x{sum}; }}"));
    assert_eq!(tree.expect(&[]).checked.modules, 7);
}
