//! Finds the shaders under `shaders` that no job has read: excluded ones, and those of an unknown extension.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use shaderpact_contract::Source;

use super::Survey;
use super::sweep::sweep;
use super::tree::Tree;
use crate::read::Kind;
use crate::{Config, Report};

/// How much of a file is read to tell whether it is a shader. A licence may stand before `#version`.
const HEAD_BYTES: u64 = 16 << 10;

pub(super) const EXCLUDED: &str = "it is excluded, so it was not checked";

/// Lists them as unverified, and counts the sources among them.
pub(super) fn list(config: &Config, survey: &Survey, report: &mut Report) {
    let unfiltered = Config { exclude: Default::default(), ..config.clone() };
    let read = survey.files();
    let mut files = BTreeSet::new();
    for folder in &config.shaders {
        // An excluded folder need not be readable, and the others have been reported.
        files.extend(
            sweep(&unfiltered, &survey.tree, &folder.path, |_| Some(Kind::Glsl), &mut Report::default()).into_keys(),
        );
    }
    for file in files.iter().filter(|file| !read.contains(file.as_str())) {
        let kind = Kind::of_shader(file);
        let is_shader = || head(&survey.tree, file).is_some_and(|head| Kind::looks_like_shader(file, &head));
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
    match tree.edits.get(file) {
        Some(edited) => bytes.extend_from_slice(edited),
        // Opening a pipe would wait for ever.
        None => _ = path.is_file().then(|| File::open(&path))?.ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?,
    }
    Some(Source::new(file, bytes)).filter(|source| !source.text().contains('\0'))
}
