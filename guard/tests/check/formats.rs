use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

/// A tree with two findings, an error and something unverified.
fn faulty() -> Sandbox {
    let tree = Sandbox::drift();
    tree.edit("host/gpu_limits.hpp", "shader_limits::MAX_LIGHTS", "4").write("shaders/é, 100%.spv", "");
    tree.edit(
        SKYBOX,
        "#include \"light_ubo.glsl\"",
        "layout(binding = 0) uniform LightUBO { mat4 shadowViewProj[8]; vec4 skyTint; } frame;",
    );
    tree
}

fn parsed(tree: &Sandbox, format: &str) -> Value {
    serde_json::from_slice(&tree.command(&["check", "--format", format]).output().unwrap().stdout).unwrap()
}

#[test]
fn a_finding_reads_like_a_compilers() {
    let tree = Sandbox::drift();
    let (status, text) = tree
        .bless()
        .edit(SSAO, "float(SSAO_KERNEL_SIZE)", "16.0")
        .write("host/a.h", "#define MAX_JOINTS 32")
        .run(&["check"]);
    assert_eq!(status, 1);
    insta::assert_snapshot!(text);
}

#[test]
fn json_has_the_documented_shape() {
    let report = parsed(&faulty(), "json");
    for (key, value) in [
        ("rule", json!("redeclared")),
        ("severity", json!("error")),
        ("file", json!("host/gpu_limits.hpp")),
        ("line", json!(7)),
    ] {
        assert_eq!(report["findings"][0][key], value);
    }
    assert_eq!(report["findings"][1]["rule"], "layout");
    assert_eq!(report["errors"][0]["file"], "shaders/é, 100%.spv");
    assert_eq!(report["unverified"][0]["file"], "guard.lock");
    assert_eq!(report["checked"]["modules"], 4);
}

#[test]
fn a_configuration_that_cannot_be_read_is_still_reported_as_json() {
    let report = parsed(Sandbox::empty().write("guard.toml", "shader = []"), "json");
    assert_eq!((&report["findings"], &report["errors"][0]["line"]), (&json!([]), &json!(1)));
}

#[test]
fn sarif_points_at_its_rules_and_escapes_paths_and_text() {
    let log = parsed(&faulty(), "sarif");
    let run = &log["runs"][0];
    let result = &log["runs"][0]["results"][1];
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], "layout");
    let region = json!({ "startLine": 3, "startColumn": 29, "endColumn": 37 });
    let place = json!({ "artifactLocation": { "uri": SKYBOX }, "region": region });
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert!(result["message"]["text"].as_str().unwrap().contains("shadowViewProj\\[8\\]"));
    let notice = &run["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(notice["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "shaders/%C3%A9%2C%20100%25.spv");
}

#[test]
fn each_annotation_is_one_line_with_a_path_from_the_repository() {
    let tree = faulty();
    let folder = tree.path("").canonicalize().unwrap();
    let repository = tree.path("..").canonicalize().unwrap();
    let output = tree.command(&["check", "--format", "github"]).env("GITHUB_WORKSPACE", repository).output().unwrap();
    let text =
        String::from_utf8(output.stdout).unwrap().replace(folder.file_name().unwrap().to_str().unwrap(), "engine");
    let heads: Vec<&str> = text.lines().map(|line| line.split("::").nth(1).unwrap()).collect();
    let expected = [
        "error file=engine/host/gpu_limits.hpp,line=7,col=22,endColumn=32,title=guard%3A redeclared",
        "error file=engine/shaders/skybox.frag,line=3,col=29,endColumn=37,title=guard%3A layout",
        "error file=engine/shaders/é%2C 100%25.spv,title=guard%3A cannot check",
        "notice file=engine/guard.lock,title=guard%3A unverified",
    ];
    assert_eq!(heads, expected);
}

#[test]
fn colour_comes_only_when_asked_for_and_never_from_a_users_text() {
    let tree = faulty();
    tree.append(SSAO, "// @assert false, \"\u{1b}[2J\"\n");
    assert!(!tree.run(&["check"]).1.contains('\u{1b}'));
    let coloured = tree.run(&["check", "--color", "always"]).1;
    assert!(coloured.contains("\u{1b}[0m") && !coloured.contains("\u{1b}[2J"));
}
