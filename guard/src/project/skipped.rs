//! Finds the shaders under `shaders` that no job has read: excluded ones, and those of an unknown extension.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use shaderpact_contract::Source;

use super::Analysis;
use super::tree::Tree;
use super::walk::find_files;
use crate::read::Kind;
use crate::{Config, Report};

/// How much of a file is read to tell whether it is a shader. A licence may stand before `#version`.
const HEAD_BYTES: u64 = 16 << 10;

pub(super) const EXCLUDED: &str = "it is excluded, so it was not checked";

/// Lists the skipped shaders as unverified, and counts the sources among them.
pub(super) fn list(config: &Config, analysis: &Analysis, report: &mut Report) {
    let unfiltered = Config { exclude: Default::default(), ..config.clone() };
    let read = analysis.files();
    let mut files = BTreeSet::new();
    for folder in &config.shaders {
        // Errors are dropped: an excluded folder need not be readable, and any other has been reported.
        let found = find_files(&unfiltered, &analysis.tree, &folder.path, |_| Some(Kind::Glsl), &mut Report::default());
        files.extend(found.into_keys());
    }
    for file in files.iter().filter(|file| !read.contains(file.as_str())) {
        let kind = Kind::of_shader(file);
        let is_shader = || head(&analysis.tree, file).is_some_and(|head| Kind::looks_like_shader(file, &head));
        let message = match kind {
            Some(kind) if !kind.may_be_header() || is_shader() => EXCLUDED,
            None if is_shader() => {
                "it looks like a shader, but its extension is unknown; rename it, or list what is made from it under `shaders`"
            }
            _ => continue,
        };
        report.checked.skipped_sources += usize::from(!kind.is_some_and(Kind::is_prebuilt));
        report.add_unverified(file, message);
    }
}

/// The start of a text file.
fn head(tree: &Tree, file: &str) -> Option<Source> {
    let path = tree.root.path(file);
    let mut bytes = Vec::new();
    if let Some(edited) = tree.edits.get(file) {
        bytes.extend_from_slice(edited);
    } else if path.is_file() {
        // Only a regular file is opened, since opening a pipe would block.
        File::open(&path).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    } else {
        return None;
    }
    Some(Source::new(file, bytes)).filter(|source| !source.text().contains('\0'))
}
