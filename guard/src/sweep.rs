//! Finds the files under the configured folders, and tells what each is from its name.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::compile::Stage;
use crate::root::{is_within, split};
use crate::tree::Tree;
use crate::{Config, Error, Report};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// GLSL whose name gives its stage.
    Stage(Stage),
    /// GLSL that may be a header or, if it starts with `#version`, a shader.
    Glsl,
    Wgsl,
    /// HLSL or Slang, which is read for shared names but not compiled.
    Foreign,
    Spirv,
    Rust,
    Cpp,
}

fn extension(name: &str) -> Option<(&str, String)> {
    split(name).1.rsplit_once('.').map(|(stem, extension)| (stem, extension.to_ascii_lowercase()))
}

impl Kind {
    /// The kind of a file under `shaders`.
    pub fn of_shader(name: &str) -> Option<Self> {
        let (stem, extension) = extension(name)?;
        match extension.as_str() {
            "spv" | "spirv" => Some(Self::Spirv),
            "wgsl" => Some(Self::Wgsl),
            "hlsl" | "hlsli" | "slang" => Some(Self::Foreign),
            "glsl" => {
                let inner = stem.rsplit_once('.').and_then(|(_, inner)| Stage::named(&inner.to_ascii_lowercase()));
                Some(inner.map_or(Self::Glsl, Self::Stage))
            }
            "glsli" | "glslh" | "glslinc" | "h" | "inc" | "inl" => Some(Self::Glsl),
            other => Stage::named(other).map(Self::Stage),
        }
    }

    /// The kind of a file under `host`.
    pub fn of_host(name: &str) -> Option<Self> {
        match extension(name)?.1.as_str() {
            "rs" => Some(Self::Rust),
            "c" | "cc" | "cpp" | "cxx" | "c++" | "cppm" | "ixx" | "mm" => Some(Self::Cpp),
            "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp" | "tpp" => Some(Self::Cpp),
            _ => None,
        }
    }

    pub fn is_host(self) -> bool {
        matches!(self, Self::Rust | Self::Cpp)
    }
}

/// Files by name.
pub(crate) type Listing = BTreeMap<String, Kind>;

/// The files at or under `start` that `classify` knows, without excluded and hidden ones and build folders.
pub(crate) fn sweep(
    config: &Config,
    tree: &Tree,
    start: &str,
    classify: fn(&str) -> Option<Kind>,
    report: &mut Report,
) -> Listing {
    let top = tree.root.path(start);
    let name_of = |path: &Path| tree.root.name(Path::new(start).join(path.strip_prefix(&top).unwrap_or(path)));
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_build_folder = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        let is_excluded = || config.exclude.iter().any(|pattern| pattern.matches_with(&name_of(entry.path()), options));
        entry.depth() == 0 || !(is_hidden || is_build_folder() || is_excluded())
    };
    let mut names: Vec<String> = tree.edits.keys().filter(|name| is_within(name, start)).cloned().collect();
    for entry in WalkDir::new(&top).follow_links(true).into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => names.push(name_of(entry.path())),
            // A link back to a folder above hides nothing, and neither does a broken link that is no shader.
            Err(error) => match (error.io_error(), name_of(error.path().unwrap_or(&top))) {
                (Some(cause), name) if cause.kind() != std::io::ErrorKind::NotFound => {
                    report.errors.push(Error::unreadable(name, cause));
                }
                (Some(_), name) if error.depth() > 0 && !split(&name).1.starts_with('.') => names.push(name),
                _ => {}
            },
        }
    }
    names.into_iter().filter_map(|name| classify(&name).map(|kind| (name, kind))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_gives_the_kind_in_either_case() {
        assert_eq!(Kind::of_shader("a/Sky.FRAG"), Some(Kind::Stage(Stage::Fragment)));
        assert_eq!(Kind::of_shader("sky.vert.glsl"), Some(Kind::Stage(Stage::Vertex)));
        assert_eq!(Kind::of_shader("mesh.glsl"), Some(Kind::Glsl));
        assert_eq!(Kind::of_shader("sky.frag.SPV"), Some(Kind::Spirv));
        assert_eq!(Kind::of_shader("a.frag/notes"), None);
        assert_eq!(Kind::of_host("limits.HPP"), Some(Kind::Cpp));
    }
}
