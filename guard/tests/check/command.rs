use crate::support::Sandbox;
use crate::{FORWARD, LIMITS, SKYBOX, SSAO};

fn with_a_literal() -> Sandbox {
    let tree = Sandbox::drift();
    tree.bless().edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16");
    tree
}

#[test]
fn paths_narrow_the_configuration() {
    let tree = with_a_literal();
    let (status, text) = tree.run(&["check", FORWARD, "host"]);
    assert!(
        status == 0 && text.contains("2 modules") && text.contains("1 pipeline") && text.ends_with("passed\n"),
        "{text}"
    );
    let (status, text) = tree.run(&["check", SSAO]);
    assert!(status == 1 && text.contains("[literal]") && text.contains("[lost-use]"), "{text}");
    assert_eq!(tree.run(&["check", "shaders/ssao_ubo.glsl"]).0, 1);
    assert_eq!(tree.run(&["check", "shaders/gone.frag"]).0, 2);
}

#[test]
fn a_contract_on_the_command_line_needs_no_configuration() {
    let tree = with_a_literal();
    tree.remove("guard.toml").write("other/a.frag", tree.read(SKYBOX).replace("frame.skyTint", "TINT"));
    assert_eq!(tree.run(&["check", "shaders", "--contract", "shaders/ssao_ubo.glsl"]).0, 1);
    assert_eq!(tree.run(&["check", "other", "--contract", LIMITS, "-I", "shaders", "-DTINT=vec4(1)"]).0, 0);
    assert_eq!(tree.run(&["check", SKYBOX, "--contract", "gone.glsl"]).0, 2);
    let (status, text) = tree.run(&["check"]);
    assert!(status == 2 && text.contains("guard init"), "{text}");
    assert!(!tree.path(".guard-cache").exists());
}

#[test]
fn the_configuration_is_found_from_below_and_from_outside() {
    let tree = with_a_literal();
    let below = tree.command(&["check"]).current_dir(tree.path("shaders")).output().unwrap();
    assert!(String::from_utf8_lossy(&below.stdout).contains("--> ssao.frag:12"));
    let folder = tree.path("").display().to_string();
    let file = tree.path("guard.toml").display().to_string();
    for arguments in [&[&*folder][..], &[&file], &["--config", &file]] {
        let (status, text) = Sandbox::empty().run(&[&["check", "--format", "json"], arguments].concat());
        assert!(status == 1 && text.contains("\"file\": \"shaders/ssao.frag\""), "{text}");
    }
}

#[test]
fn help_and_completions_name_every_command() {
    for arguments in [&["--help"][..], &["completions", "bash"], &["completions", "zsh"], &["completions", "fish"]] {
        let (status, text) = Sandbox::empty().run(arguments);
        assert!(
            status == 0
                && ["check", "bless", "init", "reflect", "emit", "mutate"].iter().all(|command| text.contains(command))
        );
    }
}
