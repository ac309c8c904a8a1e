use std::fs;

use crate::support::Sandbox;
use crate::{LIMITS, SKYBOX, SSAO};

const RESULTS: &str = ".guard-cache/results";

/// Asserts that a check with the cache reports just what one without does, and gives its exit status.
#[track_caller]
fn status(tree: &Sandbox) -> u8 {
    let cached = tree.guard().cache(tree.path(".guard-cache")).check();
    assert_eq!(cached, tree.guard().check());
    cached.exit_status()
}

#[test]
fn no_change_of_any_input_is_hidden_by_the_cache() {
    let tree = Sandbox::drift();
    tree.write("common/tint.glsl", "").prepend("guard.toml", "include = ['common']\n").glslc(SSAO, &[]);
    tree.edit(SKYBOX, "void main", "#include \"tint.glsl\"\nvoid main").bless();
    for (file, old, new) in [
        (SSAO, "i < SSAO_KERNEL_SIZE", "i < 16/*__________*/"),
        (LIMITS, "KERNEL_SIZE = 16", "KERNEL_SIZE = 32"),
        ("shaders/forward.vert", "location = 1) out", "location = 2) out"),
        ("guard.toml", "SHADOW_MAP_VALID_SPOT", "SHADOW_MAP_VALID_CASCADES"),
        ("guard.lock", "SSAO_KERNEL_SIZE = 2", "SSAO_KERNEL_SIZE = 3"),
        ("host/lights.rs", "FRAMES_IN_FLIGHT", "MAX_JOINTS"),
    ] {
        assert_eq!(status(&tree), 0);
        let text = tree.read(file);
        let time = fs::metadata(tree.path(file)).unwrap().modified().unwrap();
        fs::File::options().write(true).open(tree.edit(file, old, new).path(file)).unwrap().set_modified(time).unwrap();
        assert_eq!(status(&tree), 1, "{new}");
        tree.write(file, text);
    }
    // A header changes, or a new one hides it, or a module changes.
    for (file, content, expected) in [
        ("shaders/tint.glsl", "#error", 2),
        ("shaders/tint.glsl", "\0", 2),
        ("common/tint.glsl", "#define MAX_LIGHTS 1", 1),
        ("shaders/ssao.frag.spv", "", 2),
    ] {
        assert_eq!(status(&tree), 0);
        let old = fs::read(tree.path(file));
        assert_eq!(status(tree.write(file, content)), expected, "{file}");
        old.map_or_else(|_| tree.remove(file), |old| tree.write(file, old));
    }
}

#[test]
fn an_unchanged_tree_is_answered_from_the_cache_and_a_damaged_cache_is_ignored() {
    let tree = Sandbox::drift();
    tree.edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16");
    assert_eq!(status(&tree), 1);
    // The file is written again only if some job had to run.
    fs::File::options().write(true).open(tree.path(RESULTS)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(status(&tree), 1);
    assert_eq!(fs::metadata(tree.path(RESULTS)).unwrap().modified().unwrap(), std::time::UNIX_EPOCH);

    let mut stored = fs::read(tree.path(RESULTS)).unwrap();
    let name = stored.windows(11).rposition(|bytes| bytes == b"KERNEL_SIZE").unwrap();
    stored[name] ^= 1;
    tree.write(RESULTS, stored);
    assert_eq!(status(&tree), 1);
    assert_eq!(status(tree.write(RESULTS, "")), 1);
}

#[cfg(unix)]
#[test]
fn the_cache_follows_a_folder_that_becomes_a_link_and_back() {
    let tree = Sandbox::drift();
    tree.write("shaders/fx/glow.comp", "#version 450\n#include \"../tint.glsl\"\nvoid main() {}");
    tree.write("shaders/tint.glsl", "").write("other/tint.glsl", "#define MAX_LIGHTS 1");
    assert_eq!(status(&tree), 0);
    fs::rename(tree.path("shaders/fx"), tree.path("other/fx")).unwrap();
    std::os::unix::fs::symlink("../other/fx", tree.path("shaders/fx")).unwrap();
    assert_eq!(status(&tree), 1);
    fs::rename(tree.remove("shaders/fx").path("other/fx"), tree.path("shaders/fx")).unwrap();
    assert_eq!(status(&tree), 0);
}

#[cfg(unix)]
#[test]
fn no_link_leads_the_caches_writes_elsewhere() {
    use std::os::unix::fs::symlink;

    let tree = Sandbox::drift();
    symlink("notes", tree.write("notes/results", "precious").path(".guard-cache")).unwrap();
    assert_eq!((status(&tree), fs::read_dir(tree.path("notes")).unwrap().count()), (0, 1));
    fs::create_dir(tree.remove(".guard-cache").path(".guard-cache")).unwrap();
    for target in ["../notes/results", "../notes/new", "/dev/zero"] {
        symlink(target, tree.path(RESULTS)).unwrap();
        assert!(status(&tree) == 0 && !tree.path(RESULTS).is_symlink());
        tree.remove(RESULTS);
    }
    assert!(tree.read("notes/results") == "precious" && !tree.path("notes/new").exists());
}
