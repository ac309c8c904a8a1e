//! A build script is a process of its own, so this test program stands in for one.

use std::process::Command;

use crate::support::Sandbox;
use crate::{SKYBOX, SSAO};

const AS_SCRIPT: &str = "GUARD_TEST_BUILD_SCRIPT";

/// What a build script did.
pub struct Outcome {
    pub succeeded: bool,
    /// The paths that it told cargo to watch.
    pub watched: Vec<String>,
    pub warnings: Vec<String>,
    /// Its standard error.
    pub errors: String,
}

/// Runs the test below as a build script.
pub fn build(tree: &Sandbox) -> Outcome {
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["a_build_script_embeds", "--nocapture"]).env(AS_SCRIPT, "1").env("OUT_DIR", tree.path("target/out"));
    let output = script.current_dir(tree.path("")).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let values = |key: &str| text.lines().filter_map(|line| Some(line.split_once(key)?.1.to_owned())).collect();
    Outcome {
        succeeded: output.status.success(),
        watched: values("cargo::rerun-if-changed="),
        warnings: values("cargo::warning="),
        errors: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn a_build_script_embeds_what_was_checked_and_watches_what_was_read() {
    if std::env::var_os(AS_SCRIPT).is_some() {
        shaderpact_guard::build("guard.toml");
        return;
    }
    let tree = Sandbox::drift();
    tree.write("target/out/other.txt", "").write("target/CACHEDIR.TAG", "");
    tree.write("lib/a.txt", "#include \"b.txt\"").write("lib/b.txt", "").edit(
        SKYBOX,
        "void main",
        "#include \"../lib/a.txt\"\nvoid main",
    );
    tree.append("guard.toml", &format!("[[variant]]\nsource = '{SSAO}'\nname = 'low'\ndefines = {{ LOW = 1 }}"));
    let Outcome { succeeded, watched, .. } = build(&tree);
    assert!(succeeded);
    assert!(
        ["guard.toml", "shaders", "host", "lib/b.txt"].iter().all(|path| watched.iter().any(|own| own == path)),
        "{watched:?}"
    );
    // Cargo would run the script on every build if it were told of a file that is absent.
    assert!(watched.iter().all(|path| tree.path(path).exists()));
    for module in tree.guard().compile().1 {
        let written = std::fs::read(tree.path(&format!("target/out/{}.spv", module.name.replace('#', ".")))).unwrap();
        assert!(written.into_iter().eq(module.words.iter().flat_map(|word| word.to_le_bytes())));
    }

    tree.remove(SKYBOX).edit("guard.toml", "[\"shaders\"]", "[\".\"]");
    let Outcome { succeeded, watched, .. } = build(&tree);
    assert!(
        succeeded
            && !tree.path("target/out/shaders/skybox.frag.spv").exists()
            && tree.path("target/out/other.txt").exists()
    );
    assert!(watched.iter().all(|path| path != "." && !path.contains("target")), "{watched:?}");

    let Outcome { succeeded, errors, .. } = build(tree.edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16"));
    assert!(!succeeded && errors.contains("error[literal]") && errors.contains("shaders/ssao.frag:12"), "{errors}");
}

#[test]
fn a_build_script_warns_briefly_of_what_no_lock_has_accepted() {
    let tree = Sandbox::drift();
    for index in 0..20 {
        tree.write(&format!("shaders/spare{index}.glsl"), "");
    }
    let Outcome { succeeded, warnings, .. } = build(&tree);
    assert!(succeeded && warnings.len() == 6 && warnings[1].contains("shaders/spare0.glsl"), "{warnings:?}");
    let Outcome { succeeded, warnings, errors, .. } = build(tree.bless());
    assert!(succeeded && warnings.is_empty() && errors.is_empty(), "{warnings:?}\n{errors}");
    let Outcome { succeeded, errors, .. } = build(tree.write("shaders/newer.glsl", ""));
    assert!(!succeeded && errors.contains("error[unverified]"), "{errors}");
}

#[test]
fn a_hand_written_struct_fails_the_build_and_what_sizes_it_is_watched() {
    let tree = Sandbox::empty();
    tree.write("guard.toml", "shaders = ['shaders']\nhost = ['src']")
        .write(
            "shaders/blur.comp",
            "#version 450\nlayout(binding = 0) uniform Blur { vec4 taps[4]; float gain; };\nvoid main() {}",
        )
        .write("Cargo.toml", "[package]\nname = 'viewer'\nedition = '2021'\n[dependencies]\nsizes = { path = 'sizes' }")
        .write("src/lib.rs", "#[repr(C)] pub struct Blur { taps: [[f32; 4]; sizes::TAPS], gain: f32 }")
        .write("sizes/Cargo.toml", "[package]\nname = 'sizes'")
        .write("sizes/src/lib.rs", "pub const TAPS: usize = 4;");
    let Outcome { succeeded, watched, errors, .. } = build(&tree);
    assert!(succeeded && watched.iter().any(|path| path == "sizes/src/lib.rs"), "{watched:?}\n{errors}");

    let Outcome { succeeded, errors, .. } = build(tree.edit("sizes/src/lib.rs", "4", "5"));
    assert!(!succeeded && errors.contains("`gain` is at offset 64 here and at 80 on the host"), "{errors}");
}
