use std::process::Command;

use crate::support::Sandbox;
use crate::variants::{TYPED, names};

/// A project with this build log, and a shader that needs a macro, an include folder and a stage.
fn project(log: &str) -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("my shaders/a.glsl", TYPED.replace("layout(b", "#include <size.h>\nlayout(b"));
    tree.write("lib/size.h", "layout(local_size_x = 8) in;\n");
    tree.write("guard.toml", "shaders = ['my shaders']\nbuild-log = ['commands.txt']").write("commands.txt", log);
    tree
}

#[test]
fn init_takes_the_commands_that_ninja_prints() {
    let tree = project("");
    tree.remove("guard.toml").write(
        "out/build.ninja",
        "rule c\n  command = glslc -fshader-stage=comp -DT=$t -I ../lib -MD -MF $out.d $in -o $out\n\
         build a_int.spv: c ../my$ shaders/a.glsl\n  t = int\nbuild a_wide.spv: c ../my$ shaders/a.glsl\n  t = vec4\n",
    );
    let ninja = |arguments: &[&str]| Command::new("ninja").args(arguments).current_dir(tree.path("out")).output();
    assert!(ninja(&[]).expect("ninja is installed").status.success());
    tree.write("commands.txt", ninja(&["-t", "commands"]).unwrap().stdout);
    let (status, text) = tree.run(&["init", "my shaders", "--build-log", "commands.txt"]);
    assert_eq!(status, 0, "{text}");
    assert_eq!(names(&tree), ["my shaders/a.glsl#int", "my shaders/a.glsl#wide"]);
}

#[test]
fn every_way_to_write_one_command_gives_one_build() {
    for log in [
        "[3/9] /usr/bin/glslc -fshader-stage=compute -DT=nut -D T=int -Ilib my\\ shaders/a.glsl -o a.spv 2>e.txt",
        "make[1]: Entering directory 'lib'\nglslangValidator -V -I. -DT=int \\\n '../my shaders/a.glsl' -S comp\n",
        "12:00:01 cd lib && sh -c 'glslang -V -S comp -I. --define-macro T=int \"../my shaders/a.glsl\"'",
        "\u{feff}cmd.exe /C \"cd /D C:\\src\\build && C:\\Sdk\\glslc.exe -fshader-stage=comp -DT=int -IC:\\src\\lib \"..\\my shaders\\a.glsl\"\"\r\n",
        "glslc -fshader-stage=comp -DT=int -I/ci/work/lib '/ci/work/my shaders/a.glsl'",
        "glslc @flags.rsp 'my shaders/a.glsl'",
    ] {
        let noise =
            "Running glslc on b.frag\ngen --glslc /bin/glslc --source b.frag\necho glslc -c b.frag\nglslc -M b.frag\n";
        let tree = project(&format!("{log}\n{noise}"));
        tree.write("flags.rsp", "-fshader-stage=comp\n-DT=int\n-I lib\n");
        assert_eq!(names(&tree), ["my shaders/a.glsl"], "{log}");
    }
}

#[test]
fn a_compilation_database_is_a_log() {
    let tree = project("");
    let records = serde_json::json!([
        { "directory": tree.path("lib"), "command": "glslc -fshader-stage=comp -DT=int -I. \"../my shaders/a.glsl\"" },
        { "directory": tree.path(""), "arguments": ["glslc", "-fshader-stage=comp", "-DT=uint", "-Ilib", "my shaders/a.glsl"] },
        { "directory": tree.path(""), "command": "c++ -c main.cpp" },
    ]);
    tree.write("commands.json", records.to_string()).edit("guard.toml", ".txt", ".json");
    assert_eq!(names(&tree), ["my shaders/a.glsl#T_int", "my shaders/a.glsl#T_uint"]);
}

#[test]
fn the_module_has_the_target_and_the_stage_of_the_command() {
    let tree = project("glslc --target-env=vulkan1.1 -fshader-stage=comp -DT=int -Ilib kernel.shader");
    tree.write("kernel.shader", TYPED).edit("guard.toml", "'my shaders'", "'lib'");
    // Vulkan 1.1 takes SPIR-V 1.3, which is the header's second word.
    assert_eq!(tree.guard().compile().1[0].words[1], 0x0001_0300);
}

#[test]
fn a_log_that_says_nothing_or_names_a_lost_file_does_not_pass() {
    let (status, text) = project("ninja: no work to do.\n").run(&["check"]);
    assert!(status == 2 && text.contains("no command line of a shader compiler"), "{text}");
    let (status, text) = project("glslc @gone.rsp").run(&["check"]);
    assert!(status == 2 && text.contains("gone.rsp") && text.contains("commands.txt:1"), "{text}");

    let tree = project("glslc -fshader-stage=comp -DT=int -Ilib 'my shaders/a.glsl'\nglslc old/gone.frag\n");
    tree.expect(&["vacuous commands.txt:2"]);
    tree.prepend("guard.toml", "exclude = ['old']\n").expect(&[]);
}

#[test]
fn a_flag_that_moves_members_is_unverified() {
    let report = project("glslc -fhlsl-offsets -fshader-stage=comp -DT=int -Ilib 'my shaders/a.glsl'").expect(&[]);
    assert!(report.unverified.iter().any(|entry| entry.message.contains("`-fhlsl-offsets`")));
}

#[test]
fn init_excludes_only_the_build_that_fails() {
    let line = |ty: &str| format!("glslc -fshader-stage=comp -DT={ty} -Ilib 'my shaders/a.glsl' -o {ty}.spv\n");
    let tree = project(&["int", "nut"].map(line).concat());
    assert_eq!(tree.remove("guard.toml").run(&["init", "--build-log", "commands.txt"]).0, 0);
    assert_eq!(names(&tree), ["my shaders/a.glsl#int"]);
}

#[test]
fn a_macro_may_have_parameters() {
    let tree = project("glslc -fshader-stage=comp '-DPICK(a, b)=b' '-DT=PICK(nut, int)' -Ilib 'my shaders/a.glsl'");
    assert_eq!(names(&tree), ["my shaders/a.glsl"]);
    let (status, text) = tree.edit("commands.txt", "(a, b)", "(a b)").run(&["check"]);
    assert!(status == 2 && text.contains("cannot be the name of a macro"), "{text}");
}
