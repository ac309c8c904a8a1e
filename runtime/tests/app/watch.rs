//! Edited shaders are swapped in only when they are safe.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use shaderpact_runtime::{ReloadError, Renderer, ShaderWatcher};

use crate::edits::EDITS;
use crate::gltf::Gltf;
use crate::{picture, renderer};

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        fs::read_dir(from).unwrap().flatten().for_each(|file| copy(&file.path(), &to.join(file.file_name())));
    } else {
        fs::copy(from, to).unwrap();
    }
}

/// Waits until the watcher has swapped shaders in or refused them.
fn outcome(watcher: &mut ShaderWatcher, renderer: &mut Renderer) -> Result<(), String> {
    let start = Instant::now();
    loop {
        match watcher.poll(renderer) {
            Some(outcome) => return outcome.map_err(|error| error.to_string()),
            None => assert!(start.elapsed() < Duration::from_secs(60), "the edit was not noticed"),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn the_tree_that_the_crate_was_built_from_passes_and_then_is_left_alone() {
    let mut watcher = ShaderWatcher::new(None).unwrap();
    let mut renderer = renderer([16, 16]);
    assert_eq!(outcome(&mut watcher, &mut renderer), Ok(()));
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(watcher.poll(&mut renderer), None);
    assert!(matches!(ShaderWatcher::new(Some(Path::new("absent.toml"))), Err(ReloadError::Config(_))));
}

/// A copy of the tree that the crate was built from, and its watcher.
fn watched_copy() -> (tempfile::TempDir, ShaderWatcher) {
    let tree = tempfile::tempdir().unwrap();
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for part in ["guard.toml", "guard.lock", "shaders", "runtime/src"] {
        copy(&repository.join(part), &tree.path().join(part));
    }
    let watcher = ShaderWatcher::new(Some(&tree.path().join("guard.toml"))).unwrap();
    (tree, watcher)
}

/// The edits are made together, since each causes a finding that no other could.
#[test]
fn an_edit_that_needs_more_of_the_host_is_refused_by_name_and_drawing_goes_on() {
    let (tree, mut watcher) = watched_copy();
    let mut renderer = renderer([16, 16]);
    let mut model = Gltf::triangle().load();
    let original = picture(&mut renderer, &mut model);
    let shaders = tree.path().join("shaders");
    for edit in EDITS {
        let path = shaders.join(edit.file);
        fs::write(&path, edit.apply(&fs::read_to_string(&path).unwrap())).unwrap();
    }
    let findings = outcome(&mut watcher, &mut renderer).unwrap_err();
    for edit in EDITS {
        assert!(findings.contains(edit.refusal), "{}: {findings}", edit.file);
    }
    assert!(picture(&mut renderer, &mut model) == original);
}

#[test]
fn a_good_edit_is_drawn_and_a_bad_one_leaves_the_picture_as_it_was() {
    let (tree, mut watcher) = watched_copy();
    let mut renderer = renderer([16, 16]);
    let mut model = Gltf::triangle().load();
    let original = picture(&mut renderer, &mut model);

    // The file is restored afterwards, which the watcher sees together with the next edit.
    let mut with_edit = |file: &str, old: &str, new: &str| {
        let path = tree.path().join("shaders").join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{file} no longer has {old}");
        fs::write(&path, text.replacen(old, new, 1)).unwrap();
        let outcome = outcome(&mut watcher, &mut renderer);
        fs::write(&path, text).unwrap();
        (outcome, picture(&mut renderer, &mut model))
    };
    let invert = "#define imageStore(image, pixel, colour) imageStore(image, pixel, 1.0 - (colour))\nvoid main()";
    let (swapped, inverted) = with_edit("finish.comp", "void main()", invert);
    assert_eq!(swapped, Ok(()));
    assert!(inverted.get_pixel(0, 0)[0].abs_diff(255 - original.get_pixel(0, 0)[0]) <= 1);

    let crashing = "layout(binding = 31) buffer typo { float d[]; } result;\nshared float typo[8];\nvoid main()";
    for (file, old, new, finding) in [
        ("finish.comp", "void main()", "void main(", "finish.comp"),
        ("finish.comp", "void main()", crashing, "glslang crashed"),
        ("finish.comp", "void main()", "const int kMaxLights = 1024;\nvoid main()", "error[redeclared]"),
        ("gpu_limits.glsl", "MAX_JOINTS = ", "MAX_JOINTS = 1 + ", "compiled: pub const MAX_JOINTS"),
    ] {
        let (refused, drawn) = with_edit(file, old, new);
        assert!(refused.as_ref().is_err_and(|text| text.contains(finding)) && drawn == inverted, "{refused:?}");
    }

    let (swapped, drawn) = with_edit("gpu_limits.glsl", "// Lights", "// All the lights");
    assert!(swapped.is_ok() && drawn == original, "{swapped:?}");
}
