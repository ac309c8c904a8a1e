use shaderpact_guard::Config;

use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

#[test]
fn a_fault_in_the_configuration_is_an_error_with_its_line() {
    let tree = Sandbox::empty();
    for (text, line, cause) in [
        ("shaders = []\nshader = []", 2, "unknown field `shader`"),
        ("[device]\nmax_push_constants_size = 1", 2, "unknown field"),
        ("[[pipeline]]\nstages = []\ntitle = 'a'", 3, "unknown field `title`"),
        ("[[gate]]\nimage = 'a'\nmask = 'A.b'\nbit = 'C'\nbits = 'D'", 5, "unknown field `bits`"),
        ("[[gate]]\nset = 0\nmask = 'A.b'\nbit = 'C'", 1, "both `set` and `binding`"),
        ("shaders = 'shaders'", 1, "expected a sequence"),
        ("target = 'opengl'", 1, "vulkan1.3"),
        ("defines = { A = \"1\\n#error\" }", 1, "one line"),
        ("[[variant]]\nsource = 'a.vert'\nname = '../a'\ndefines = {}", 3, "letters"),
        ("[[waiver]]\nfile = 'a'\nrule = 'layout'\nreason = ' '", 4, "needs a reason"),
    ] {
        let error = Config::load(tree.write("guard.toml", text).path("guard.toml")).unwrap_err();
        assert!(error.location.line == Some(line) && error.message.contains(cause), "{text}: {error}");
    }
}

#[test]
fn each_variant_is_compiled_and_checked_with_its_own_macros() {
    let tree = Sandbox::drift();
    tree.edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < TAPS")
        .prepend("guard.toml", "defines = { TAPS = 'SSAO_KERNEL_SIZE' }\n");
    tree.append("guard.toml", &format!("[[variant]]\nsource = '{SSAO}'\nname = 'low'\ndefines = {{ TAPS = 4 }}\n"));
    let (report, modules) = tree.guard().compile();
    let words = |name: &str| &modules.iter().find(|module| module.name == name).unwrap().words;
    assert!(report.passed() && modules.len() == 5 && words(SSAO) != words("shaders/ssao.frag#low"));
    tree.edit("guard.toml", "TAPS = 4", "TAPS = 16").expect(&["literal shaders/ssao.frag:12"]);
}

#[test]
fn a_variant_without_a_name_gives_the_plain_build_its_macros() {
    let tree = Sandbox::drift();
    assert_eq!(tree.edit(SKYBOX, "frame.skyTint", "TINT").guard().check().exit_status(), 2);
    tree.append("guard.toml", &format!("[[variant]]\nsource = '{SKYBOX}'\ndefines = {{ TINT = 'vec4(1)' }}"))
        .expect(&[]);
}

#[test]
fn include_folders_are_searched_and_excluded_files_are_not() {
    let tree = Sandbox::drift();
    tree.write("shaders/post/fog.frag", tree.read(SKYBOX).replace("\"light_ubo.glsl\"", "<light_ubo.glsl>"));
    tree.write("shaders/old/a.frag", "broken")
        .write("shaders/post/b.wip.frag", "broken")
        .write("shaders/.#a.frag", "broken");
    tree.prepend("guard.toml", "include = ['shaders']\nexclude = ['shaders\\old', '**/*.wip.frag']\n");
    assert_eq!(tree.expect(&[]).checked.modules, 5);
}

#[test]
fn the_target_sets_the_version_of_spirv() {
    let tree = Sandbox::drift();
    assert_eq!(tree.guard().compile().1[0].words[1], 0x0001_0600);
    assert_eq!(tree.prepend("guard.toml", "target = 'vulkan1.0'\n").guard().compile().1[0].words[1], 0x0001_0000);
}
