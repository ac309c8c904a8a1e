use super::{errors, script, tree};
use crate::support::Sandbox;

const SOURCE: &str = "effects/a $(b).fx";
const GLSLC: &str = "'glslc', '-fshader-stage=frag', '{defines}', '{includes}', '{input}'";

/// A tree in which `run` compiles GLSL of an extension that the guard does not know.
fn running(run: &str) -> Sandbox {
    let tree = tree();
    tree.write("effects/members.txt", "mat4 view; vec4 ambient; vec4 tint;");
    tree.write(
        SOURCE,
        "#version 460\nlayout(binding = SLOT) uniform Frame {\n#include <members.txt>\n};\nvoid main() {}",
    );
    tree.append("guard.toml", "include = ['effects']\ndefines = { SLOT = 0 }\n");
    tree.append("guard.toml", &format!("[[command]]\nfiles = ['effects/**/*.fx']\nrun = [{run}]\n"));
    tree
}

#[test]
fn a_commands_module_is_judged_and_no_edit_of_an_include_goes_unseen() {
    for output in ["'-o', '-'", "'-o{output}'", "'-o', '{output}', '-MD', '-MF', '{depfile}'"] {
        let tree = running(&format!("{GLSLC}, {output}"));
        assert_eq!(tree.run(&["check"]).0, 0, "{output}");
        tree.edit("effects/members.txt", "vec4 ambient; ", "");
        let (status, text) = tree.run(&["check"]);
        assert!(status == 1 && text.contains(&format!("{SOURCE}:2:")), "{output}: {text}");
    }
}

#[test]
fn with_a_depfile_it_runs_again_only_when_an_input_has_changed() {
    let tree = running("'sh', 'tools/fx.sh', '{input}', '{output}', '{depfile}'");
    let compile = "glslc -fshader-stage=frag -DSLOT=0 -Ieffects \"$1\" -o \"$2\"";
    tree.write("tools/fx.sh", format!("echo >>calls; {compile}; printf 'a: \\\\\\n effects/members.txt' >\"$3\"\n"));
    let calls = || (tree.run(&["check"]).0, tree.read("calls").len());
    assert_eq!([calls(), calls()], [(0, 1), (0, 1)]);
    tree.append("effects/members.txt", " int mask;");
    assert_eq!(calls(), (0, 2));
    tree.append("tools/fx.sh", "# Changed.");
    assert_eq!([calls(), calls()], [(0, 3), (0, 3)]);
}

#[test]
fn each_way_to_fail_is_an_error_for_that_file_alone() {
    let tree = running("'tools/fx', '{output}'");
    tree.append("guard.toml", "timeout = 1");
    tree.write("shaders/lit.frag", "#version 460\n#include \"contract.glsl\"\nvoid main() {}");
    assert_eq!(errors(&tree), [format!("{SOURCE}: its command names `tools/fx`, which is no program")]);
    for (body, message) in [
        ("echo broken; exit 3", "failed (exit status: 3)\nbroken"),
        ("true", "wrote no module"),
        ("echo text >\"$1\"", "wrote what is not a SPIR-V module"),
        ("exec sleep 60", "did not finish it in 1 second"),
    ] {
        script(&tree, "tools/fx", body);
        let report = tree.guard().check();
        assert!(report.errors[0].to_string().starts_with(&format!("{SOURCE}: `fx` {message}")), "{:?}", report.errors);
        assert_eq!([report.errors.len(), report.checked.modules], [1, 1]);
    }
}

#[test]
fn a_pattern_that_matches_nothing_is_a_finding_and_a_line_for_a_shell_is_refused() {
    let tree = running(&format!("{GLSLC}, '-o', '-'"));
    tree.edit("guard.toml", "*.fx'", "*.fx', 'gone/*.fx'").expect(&["vacuous guard.toml:6"]);
    let (status, text) = running("'glslc {input}'").run(&["check"]);
    assert!(status == 2 && text.contains("no shell splits it"), "{text}");
}
