use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

const GRADE: &str = "shaders/grade.frag";
const OWN_BLOCK: &str = "#version 460
layout(set = 1, binding = 3) uniform Grading { float contrast; } grading;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(grading.contrast); }
";

#[test]
fn what_is_unverified_fails_only_if_it_is_newer_than_the_lock() {
    let tree = Sandbox::drift();
    tree.write(GRADE, OWN_BLOCK).expect(&[]);
    tree.write("guard.lock", "version = 1").expect(&[]);
    tree.remove(GRADE).bless().write(GRADE, OWN_BLOCK).expect(&["unverified shaders/grade.frag"]);
    let (status, text) = tree.run(&["bless"]);
    assert!(status == 0 && text.contains("`Grading`") && text.contains(GRADE), "{text}");
    assert!(tree.expect(&[]).unverified.iter().any(|entry| entry.file == GRADE && entry.accepted));
    assert!(!tree.run(&["bless"]).1.contains(GRADE));
    tree.edit(GRADE, "Grading", "Toning").expect(&["unverified shaders/grade.frag"]);
}

#[test]
fn an_ordinary_edit_needs_no_new_bless() {
    let tree = Sandbox::drift();
    tree.write(GRADE, OWN_BLOCK).bless();
    tree.edit(GRADE, "460\n", "460\n\n#include \"gpu_limits.glsl\"\n").edit(
        GRADE,
        "contrast)",
        "contrast * MAX_JOINTS)",
    );
    let moved = tree.expect(&[]).unverified.len();
    tree.write("shaders/post/grade.frag", tree.read(GRADE).replace("gpu_limits", "../gpu_limits")).remove(GRADE);
    assert_eq!(tree.expect(&[]).unverified.len(), moved);
}

#[test]
fn bless_accepts_while_other_findings_stand_and_approves_none_of_them() {
    let tree = Sandbox::drift();
    tree.bless().write(GRADE, OWN_BLOCK).write("host/copy.hpp", "constexpr int kMaxLights = 8;");
    tree.append("guard.toml", "[[waiver]]\nrule = 'unverified'\nfile = 'shaders/grade.frag'\nreason = 'ours'");
    assert!(tree.guard().check().findings.iter().any(|finding| finding.location.file == GRADE));
    let rules: Vec<_> = tree.bless().guard().check().findings.iter().map(|finding| finding.rule.name()).collect();
    assert_eq!(rules, ["vacuous", "redeclared"]);
}

#[test]
fn a_check_that_sees_less_or_more_than_bless_fails_only_on_what_bless_would_accept() {
    let tree = Sandbox::drift();
    tree.write("shaders/lib/tint.glsl", "").edit(SKYBOX, "void main", "#include \"lib/tint.glsl\"\nvoid main");
    tree.append(SSAO, "#ifdef TRACE\nlayout(set = 1, binding = 0) buffer Trace { uint steps; };\n#endif\n").bless();
    tree.write("elsewhere/grade.frag", OWN_BLOCK);
    for arguments in [&["shaders/lib"][..], &["elsewhere/grade.frag"], &["-D", "TRACE"]] {
        let (status, text) = tree.run(&[&["check"], arguments].concat());
        assert!(status == 0 && text.contains("unverified"), "{text}");
    }
    tree.write("shaders/old/grade.frag", OWN_BLOCK).prepend("guard.toml", "exclude = ['shaders/old']\n").bless();
    assert_eq!(tree.run(&["check", "shaders/old/grade.frag"]).0, 0);
    assert_eq!(tree.write(GRADE, OWN_BLOCK).run(&["check", GRADE]).0, 1);
    assert_eq!(tree.run(&["check", SSAO]).0, 0);
    assert!(!tree.guard().host(["host"]).check().passed());
}

#[test]
fn a_shader_that_cannot_be_read_does_not_make_findings_of_its_headers() {
    let tree = Sandbox::drift();
    tree.write("shaders/tint.glsl", "").edit(SKYBOX, "void main", "#include \"tint.glsl\"\nvoid main").bless();
    assert_eq!(tree.edit(SKYBOX, "tint.glsl", "tnit.glsl").run(&["check"]).0, 2);
}

#[test]
fn a_shader_of_an_unknown_extension_is_unverified_and_other_files_are_not() {
    let tree = Sandbox::drift();
    tree.bless()
        .write("shaders/README.md", "Start with #version 450;")
        .write("shaders/ssao.frag.d", "a.spv: ssao.frag");
    tree.write("shaders/ssao.frag.orig", OWN_BLOCK).write("shaders/noise.bin", [0, 159, 146, 150]).expect(&[]);
    tree.write("shaders/fog.frag.in", "@VERSION@\nvoid main() { discard; }");
    tree.write("shaders/grade.txt", format!("\u{feff}/* A licence. */\r\n{OWN_BLOCK}"));
    tree.expect(&["unverified shaders/fog.frag.in", "unverified shaders/grade.txt"]);
    tree.bless().expect(&[]);
}

#[test]
fn a_tree_with_most_shaders_excluded_says_so_and_fails_until_that_is_accepted() {
    let tree = Sandbox::empty();
    let shader = "#version 450\nvoid main() {}";
    tree.write("guard.toml", "shaders = ['shaders']").write("shaders/one.comp", shader);
    for index in 0..100 {
        tree.write(&format!("shaders/old/{index}.comp"), shader);
    }
    let (status, text) = tree.bless().append("guard.toml", "\nexclude = ['shaders/old']").run(&["check"]);
    assert!(status == 1 && text.contains("1 of 101 sources") && text.contains("100 findings"), "{text}");
    let (status, text) = tree.bless().run(&["check"]);
    assert!(status == 0 && text.contains("1 of 101 sources") && text.contains("100 unverified"), "{text}");
}
