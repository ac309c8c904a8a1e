//! Which files of a folder are shaders, and which functions each defines.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use shaderpact_contract::{DiagnosticKind, Preprocessed, preprocess};
use walkdir::WalkDir;

use super::{Compiler, Error};
use crate::Hook;

/// One file, preprocessed.
pub(super) struct Scan {
    path: PathBuf,
    text: Preprocessed,
}

impl Compiler {
    /// Returns the sorted paths, within the folder, of the `.glsl` files that define a hook.
    pub fn shaders(&self) -> Result<Vec<String>, Error> {
        let scans: Vec<_> = self.files()?.into_iter().map(|file| (self.scan(&file), file)).collect();
        let included: BTreeSet<_> =
            scans.iter().flat_map(|(scan, _)| scan.files().skip(1)).flat_map(Path::canonicalize).collect();
        let mut shaders = Vec::new();
        for (scan, file) in scans {
            // A file that looks like a shader is listed even without a hook, so that a misspelt function is reported.
            let looks_like_shader = || {
                let is_header = scan.path.canonicalize().is_ok_and(|path| included.contains(&path));
                !is_header && (scan.error().is_some() || scan.files().any(|file| file.starts_with(&self.headers)))
            };
            if !scan.defined().is_empty() || looks_like_shader() {
                shaders.push(file);
            }
        }
        if shaders.is_empty() {
            return Err(Error::in_file(&self.folder, "no `.glsl` file here defines `surface`, `displace` or `pass`"));
        }
        Ok(shaders)
    }

    /// The files that compiling a shader reads, as far as they can be found.
    pub fn inputs(&self, file: &str) -> Vec<PathBuf> {
        let scan = self.scan(file);
        scan.files().chain([&*scan.path]).map(Path::to_owned).collect()
    }

    fn files(&self) -> Result<Vec<String>, Error> {
        let mut files = Vec::new();
        let walk = WalkDir::new(&self.folder).follow_links(true).sort_by_file_name().into_iter();
        // Editors keep their lock files under hidden names.
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            let path = match entry {
                Ok(entry) if entry.file_type().is_file() => entry.into_path(),
                Err(cause) if cause.depth() == 0 || !cause.path().is_some_and(is_hidden) => {
                    return Err(Error::in_file(&self.folder, cause.to_string()));
                }
                _ => continue,
            };
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl")) {
                let name = path.strip_prefix(&self.folder).ok().and_then(Path::to_str);
                let name = name.filter(|name| !name.contains(|c: char| c == '"' || c.is_control()));
                let name = name.ok_or_else(|| Error::in_file(&path, "`#include` cannot spell this name; rename it"))?;
                files.push(name.replace(std::path::MAIN_SEPARATOR, "/"));
            }
        }
        Ok(files)
    }

    pub(super) fn scan(&self, file: &str) -> Scan {
        let mut options = self.options();
        options.defines.push(("GL_FRAGMENT_SHADER".into(), "1".into()));
        let path = self.folder.join(file);
        Scan { text: preprocess(&path, &options), path }
    }
}

impl Scan {
    /// Returns the hooks that a shader defines. There must be at least one, and a pass cannot also be a surface.
    pub fn hooks(&self) -> Result<Vec<Hook>, Error> {
        let hooks = self.defined();
        if let Some(error) = self.error() {
            return Err(error);
        }
        let refuse = |message| Err(Error::in_file(&self.path, message));
        match hooks[..] {
            [] => {
                refuse("it defines no `void surface(inout Surface)`, `displace(inout Vertex)` or `pass(inout Pixel)`")
            }
            [_, .., Hook::Pass] => refuse("it defines both a surface and a pass; give each a file of its own"),
            _ => Ok(hooks),
        }
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        self.text.sources.iter().map(|source| source.path())
    }

    fn error(&self) -> Option<Error> {
        let text = &self.text;
        if let Some(error) = text.diagnostics.iter().find(|diagnostic| diagnostic.kind != DiagnosticKind::Undefined) {
            let in_file = || Error::in_file(&error.file, &error.message);
            return Some(error.location.as_ref().map_or_else(in_file, |place| Error::at(place, &error.message)));
        }
        // These qualifiers let a shader write arbitrary SPIR-V. They are found as tokens, since a shader that enables
        // them with `#extension all` leaves no trace of the extension in its module.
        let raw = text.tokens.iter().find(|token| text.text(token).starts_with("spirv_"))?;
        Some(Error::at(&text.location(raw.site), "a user's shader cannot use GL_EXT_spirv_intrinsics"))
    }

    fn defined(&self) -> Vec<Hook> {
        let words: Vec<&str> = self.text.tokens.iter().map(|token| self.text.text(token)).collect();
        let is_defined = |hook: &Hook| words.windows(3).any(|three| three == ["void", hook.function(), "("]);
        Hook::ALL.into_iter().filter(is_defined).collect()
    }
}
