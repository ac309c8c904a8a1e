//! Which files a model may read, and how much of them.

use std::fs;
use std::path::Path;

use serde_json::json;
use shaderpact_runtime::{LoadError, LoadErrorKind, LoadOptions, Model};
use tempfile::TempDir;

use crate::command::{pact_render, run};
use crate::gltf::{Gltf, data_uri, png};

/// A tree with a buffer and an image in its root, and in each of `model/`, `model/inner/` and `model-private/`.
fn tree() -> TempDir {
    let tree = tempfile::tempdir().unwrap();
    for folder in ["model/inner", "model-private", "model", "."].map(|folder| tree.path().join(folder)) {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("data.bin"), Gltf::triangle().buffer).unwrap();
        fs::write(folder.join("data.png"), png([9; 4])).unwrap();
    }
    tree
}

/// Loads two models in `model/`: one whose buffer is `STEM.bin`, and one whose image is `STEM.png`.
fn load_both(tree: &Path, stem: &str, asset_root: Option<&Path>) -> [Result<(), LoadError>; 2] {
    let mut painted = Gltf::triangle();
    painted.paint(json!({"uri": format!("{stem}.png")}));
    let texts = [Gltf::triangle().text(Some(&format!("{stem}.bin"))), painted.text(Some(&data_uri(&painted.buffer)))];
    texts.map(|text| {
        let path = tree.join("model/a.gltf");
        fs::write(&path, text).unwrap();
        Model::load_with(path, &LoadOptions { asset_root: asset_root.map(Path::to_owned), ..LoadOptions::default() })
            .map(drop)
    })
}

#[track_caller]
fn assert_needs_asset_root(tree: &Path, stem: &str) {
    for asset_root in [None, Some(&*tree.join("model/inner"))] {
        for result in load_both(tree, stem, asset_root) {
            let cause = result.expect_err(stem).cause;
            assert!(cause.contains("outside the model's folder") && cause.contains("--asset-root"), "{cause}");
        }
    }
    assert_eq!(load_both(tree, stem, Some(tree)), [Ok(()), Ok(())], "{stem}");
}

#[test]
fn a_path_that_leaves_the_model_s_folder_is_read_only_below_the_asset_root() {
    let tree = tree();
    for stem in ["../data", r"..\data", "%2e%2e%2Fdata", "inner/../../data", "../model-private/data"] {
        assert_needs_asset_root(tree.path(), stem);
    }
    for stem in ["data", "inner/data", "inner/../data", "../model/data"] {
        assert_eq!(load_both(tree.path(), stem, None), [Ok(()), Ok(())], "{stem}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_absolute_paths_count_where_they_lead() {
    let tree = tree();
    for (link, target) in [("out.bin", "../data.bin"), ("out.png", "../data.png"), ("up", ".."), ("in", "inner")] {
        std::os::unix::fs::symlink(target, tree.path().join("model").join(link)).unwrap();
    }
    for stem in ["out", "up/data", tree.path().join("data").to_str().unwrap()] {
        assert_needs_asset_root(tree.path(), stem);
    }
    assert_eq!(load_both(tree.path(), "in/data", None), [Ok(()), Ok(())]);

    let through_link = tree.path().join("model/up");
    assert_eq!(load_both(&through_link, "data", None), [Ok(()), Ok(())]);
}

#[test]
fn the_command_widens_what_is_read_with_the_option_that_its_error_names() {
    let tree = tree();
    let folder = tree.path().join("model");
    fs::write(folder.join("a.gltf"), Gltf::triangle().text(Some("../data.bin"))).unwrap();
    let (status, message) = run(&mut pact_render(&folder, "a.gltf --size 8x8"));
    assert!(status == 2 && message.contains("../data.bin") && message.contains("--asset-root"), "{message}");
    assert_eq!(run(&mut pact_render(&folder, "a.gltf --size 8x8 --no-shadows --validate --asset-root ..")).0, 0);
}

#[test]
fn a_buffer_reads_only_the_bytes_that_it_declares() {
    let tree = tree();
    // The file is longer than any that is read whole. It is sparse, so it takes no room on the disk.
    let buffer = fs::File::options().write(true).open(tree.path().join("model/data.bin")).unwrap();
    buffer.set_len(5 << 30).unwrap();
    assert_eq!(load_both(tree.path(), "data", None)[0], Ok(()));
}

#[test]
fn a_git_lfs_pointer_is_called_that() {
    let tree = tree();
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 44\n", "0".repeat(64));
    for name in ["model/data.bin", "model/data.png", "b.glb"] {
        fs::write(tree.path().join(name), &pointer).unwrap();
    }
    let whole = [Model::load(tree.path().join("b.glb")), Model::from_bytes(pointer.as_bytes(), None)];
    for result in load_both(tree.path(), "data", None).into_iter().chain(whole.map(|model| model.map(drop))) {
        assert!(result.as_ref().is_err_and(|error| error.cause.contains("Git LFS pointer")), "{result:?}");
    }
}

#[test]
fn a_refusal_says_what_kind_it_is_through_any_depth_of_the_file() {
    let tree = tree();
    let absent = LoadErrorKind::Io(std::io::ErrorKind::NotFound);
    for (stem, kind) in [("absent", absent), ("../data", LoadErrorKind::Forbidden)] {
        assert_eq!(load_both(tree.path(), stem, None).map(|result| result.unwrap_err().kind), [kind; 2]);
    }
    assert_eq!(Model::load(tree.path().join("absent.glb")).unwrap_err().kind, absent);

    let kind_after = |change: fn(&mut Gltf)| {
        let mut file = Gltf::triangle();
        change(&mut file);
        Model::from_bytes(&file.glb(), None).unwrap_err().kind
    };
    assert_eq!(kind_after(|file| file.json["extensionsRequired"] = json!(["ACME"])), LoadErrorKind::Unsupported);
    assert_eq!(kind_after(|file| file.json["nodes"][0]["mesh"] = 9.into()), LoadErrorKind::Invalid);
    let lamps = |file: &mut Gltf| (0..1025).for_each(|_| _ = file.light(json!({"type": "point"}), json!({})));
    assert_eq!(kind_after(lamps), LoadErrorKind::TooLarge);
}
