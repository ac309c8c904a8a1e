//! Finds the host's build output, and reads its debug information.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::config::Listed;
use crate::paths::{Stamp, stamp};
use crate::project::tree::Digest;
use crate::read::debug::{self, DebugInfo, Wanted};
use crate::{Config, Error};

/// The extensions of objects, libraries and programs. A file without an extension may be one too.
const EXTENSIONS: [&str; 14] =
    ["o", "obj", "lo", "a", "lib", "rlib", "so", "dylib", "dll", "exe", "pdb", "out", "elf", "bin"];

/// The debug information of one binary. Binaries are too large to hash, so their stamps say whether it is current.
#[derive(Serialize, Deserialize)]
pub(super) struct BinaryReading {
    /// A digest of the names and files that were looked for.
    pub query: Digest,
    pub stamp: Stamp,
    pub companions: Vec<(PathBuf, Stamp)>,
    pub info: DebugInfo,
}

impl BinaryReading {
    pub fn new(name: &str, path: &Path, wanted: &Wanted, query: &Digest) -> Result<Self, Error> {
        let own = stamp(path);
        let info = match debug::is_binary(path) {
            true => debug::read(path, wanted).map_err(|error| {
                Error::in_file(name, format!("{error}; build it again, or list it under `exclude`"))
            })?,
            false => DebugInfo::default(),
        };
        let companions = info.companions.iter().map(|path| (path.clone(), stamp(path))).collect();
        Ok(Self { query: query.clone(), stamp: own, companions, info })
    }

    pub fn is_current_for(&self, query: &Digest, path: &Path) -> bool {
        self.query == *query
            && self.stamp == stamp(path)
            && self.companions.iter().all(|(path, then)| stamp(path) == *then)
    }
}

/// The files that may be binaries: those under `debug-info` or, without that key, those of the whole tree.
pub(super) fn candidates(config: &Config) -> Vec<String> {
    let is_listed = !config.debug_info.is_empty();
    let starts: Vec<&str> =
        if is_listed { config.debug_info.iter().map(|Listed { path, .. }| &**path).collect() } else { vec!["."] };
    let mut found = Vec::new();
    for start in starts {
        let top = config.root.path(start);
        let name_of = |entry: &DirEntry| {
            config.root.name(Path::new(start).join(entry.path().strip_prefix(&top).unwrap_or(entry.path())))
        };
        let is_searched = |entry: &DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            // Libtool keeps its objects in `.libs`, and Cargo's output is large and seldom needed.
            let is_hidden = name.starts_with(b".") && name != b".libs";
            let is_cargo_output =
                || !is_listed && entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !(is_hidden || is_cargo_output())
        };
        let mut entries: Vec<DirEntry> = WalkDir::new(&top).into_iter().filter_entry(is_searched).flatten().collect();
        // A build folder is often a link to another disk. Links further down lead back into the sources.
        let links =
            entries.iter().filter(|entry| entry.depth() == 1 && entry.path_is_symlink() && entry.path().is_dir());
        let linked =
            links.flat_map(|link| WalkDir::new(link.path()).min_depth(1).into_iter().filter_entry(is_searched));
        entries.extend(linked.flatten().collect::<Vec<_>>());
        let files =
            entries.iter().filter(|entry| entry.file_type().is_file() || entry.depth() == 0 && entry.path().is_file());
        found.extend(files.filter(|entry| entry.depth() == 0 || may_be_binary(entry)).map(name_of));
    }
    found.retain(|name| !config.excludes(name));
    found.sort();
    found.dedup();
    found
}

fn may_be_binary(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
    let is_known = |(_, extension): (&str, &str)| EXTENSIONS.contains(&extension) || extension.contains("86");
    // `libsky.so.1`, and Godot's `godot.linuxbsd.editor.x86_64`.
    name.contains(".so.") || name.rsplit_once('.').is_none_or(is_known)
}
