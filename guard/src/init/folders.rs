//! Finds the folders of a project that hold its shaders and its host code.

use std::collections::BTreeSet;
use std::path::Path;

use crate::paths::{is_within, split};
use crate::project::tree::Tree;
use crate::project::walk::{Listing, find_files};
use crate::read::Kind;
use crate::{Config, Report};

/// The usual names of folders of third-party code, without `_` and `-`.
const THIRD_PARTY: [&str; 12] = [
    "external",
    "externals",
    "extern",
    "ext",
    "thirdparty",
    "3rdparty",
    "vendor",
    "vendors",
    "deps",
    "dependencies",
    "nodemodules",
    "submodules",
];

/// The files that a build system leaves at the top of its output folder.
const BUILD_MARKS: [&str; 3] = ["CMakeCache.txt", "build.ninja", "meson-info"];

pub(super) struct Folders {
    pub shaders: Vec<String>,
    pub host: Vec<String>,
    /// The folders of third-party code and build output that are inside those of `shaders` and `host`.
    pub foreign: Vec<String>,
    /// Every file of the project that a shader could include.
    pub headers: Listing,
}

impl Folders {
    /// Searches the whole project for the host, and `start` for shaders.
    pub fn find(config: &Config, tree: &Tree, start: &str) -> Self {
        let all = |start, classify| find_files(config, tree, start, classify, &mut Report::default());
        let shader_files = all(start, Kind::of_shader);
        let host_files = all(".", Kind::of_host);
        let folders: BTreeSet<&str> =
            shader_files.keys().chain(host_files.keys()).flat_map(|file| parent_folders(file)).collect();
        let is_foreign = |folder: &&str| {
            let name = split(folder).1.to_lowercase().replace(['_', '-'], "");
            let is_output =
                *folder == "build" || BUILD_MARKS.iter().any(|mark| tree.exists(&format!("{folder}/{mark}")));
            !is_within(start, folder) && (THIRD_PARTY.contains(&&*name) || is_output)
        };
        let foreign: BTreeSet<&str> = folders.into_iter().filter(is_foreign).collect();
        let is_own = |file: &str| !parent_folders(file).any(|folder| foreign.contains(folder));

        let mut shaders = vec![start.to_owned()];
        if start == "." {
            // A `.h` file says nothing of where the shaders are.
            let whole = shader_files.keys().filter(|file| is_own(file) && Kind::of_host(file).is_none());
            shaders = outermost(whole.map(|file| shader_folder(file)).collect());
        }
        let is_shared_header = |file: &str| {
            shader_files.contains_key(file) && shaders.iter().any(|folder| folder != "." && is_within(file, folder))
        };
        let own_host = host_files.keys().filter(|file| is_own(file) && !is_shared_header(file));
        let host = outermost(own_host.map(|file| parent_folders(file).last().unwrap_or(file)).collect());
        let is_inside = |folder: &&str| shaders.iter().chain(&host).any(|listed| is_within(folder, listed));
        let foreign = outermost(foreign.iter().copied().filter(is_inside).collect());
        let headers = all(".", Kind::of_shader).into_iter().chain(shader_files.clone()).collect();
        Self { shaders, host, foreign, headers }
    }
}

/// The folders that hold a file, the nearest first, without the project's root.
fn parent_folders(file: &str) -> impl Iterator<Item = &str> {
    let folders = Path::new(file).ancestors().skip(1).filter_map(Path::to_str);
    folders.filter(|folder| !folder.is_empty() && !folder.ends_with(".."))
}

/// The outermost folder around a shader whose name says that it holds shaders, or else the shader's own folder.
fn shader_folder(shader: &str) -> &str {
    let is_named_for_shaders = |folder: &&str| {
        let name = split(folder).1.to_lowercase();
        ["shader", "glsl", "wgsl", "wesl", "hlsl", "kernel"].iter().any(|word| name.contains(word))
    };
    parent_folders(shader).filter(is_named_for_shaders).last().unwrap_or(split(shader).0)
}

/// The paths that are not inside another of them.
fn outermost(paths: BTreeSet<&str>) -> Vec<String> {
    let is_inner =
        |path: &str| path != "." && paths.contains(".") || parent_folders(path).any(|folder| paths.contains(folder));
    paths.iter().filter(|path| !is_inner(path)).map(|&path| path.to_owned()).collect()
}
