//! Finds the file that an import names.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::directives::import_path;
use super::imports::Import;
use super::token::Token;
use crate::{Diagnostic, DiagnosticKind, Location, Options, Source};

/// The name of the file that describes a package of WESL.
const MANIFEST: &str = "wesl.toml";

/// The files that an import may name without saying where they are.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// The files by their names, without folders and in lower case.
    files: BTreeMap<String, BTreeSet<PathBuf>>,
    /// The files by their `#define_import_path`.
    import_paths: BTreeMap<String, BTreeSet<PathBuf>>,
}

impl Catalog {
    /// Adds a WGSL or WESL file.
    pub fn add(&mut self, source: &Source) {
        self.files.entry(key(source.path())).or_default().insert(source.path().to_owned());
        if let Some(name) = import_path(source) {
            self.import_paths.entry(name).or_default().insert(source.path().to_owned());
        }
    }

    /// The files that are named like `path`, in any folder.
    fn files_named_like(&self, path: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        self.files.get(&key(path)).into_iter().flatten()
    }
}

fn key(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file that a search found, if any, or the reason why it cannot be read.
type Found = Result<Option<Arc<Source>>, Diagnostic>;

pub(super) struct Search<'a> {
    pub options: &'a Options,
    pub catalog: &'a Catalog,
}

impl Search<'_> {
    /// The file whose text takes the place of `#import name`, as in vello.
    pub fn textual(&self, import: &Import) -> Found {
        let [name] = &import.path[..] else { return Ok(None) };
        let is_module = *name != import.name
            || name.starts_with('"')
            || import.token.place.source.text().contains(&format!("{name}::"))
            || self.catalog.import_paths.contains_key(name);
        if is_module { Ok(None) } else { self.by_name(&import.token, name) }
    }

    /// The module that `path` names in the file of `token`.
    pub fn module(&self, token: &Token, path: &[String]) -> Found {
        let Some((first, rest)) = path.split_first() else { return Ok(None) };
        let name = path.join("::");
        let named = self.catalog.import_paths.get(&name).into_iter().flatten();
        if let Some(file) = nearest(token, &name, named)? {
            return self.first(token, [file]);
        }
        match &**first {
            "package" => self.first(token, self.package_roots(token)?.iter().flat_map(|root| module_files(root, rest))),
            "super" => {
                let levels = path.iter().take_while(|segment| *segment == "super").count();
                let folder = token.place.file().ancestors().nth(levels);
                self.first(token, folder.into_iter().flat_map(|folder| module_files(folder, &path[levels..])))
            }
            _ if first.starts_with('"') && rest.is_empty() => self.quoted(token, first),
            _ => match self.in_package(token, first, rest)? {
                None if rest.is_empty() => self.by_name(token, first),
                found => Ok(found),
            },
        }
    }

    /// A path in quotes starts from the importer's folder, from one above it, or from an include folder.
    pub fn quoted(&self, token: &Token, name: &str) -> Found {
        let folders = token.place.file().ancestors().skip(1).chain(self.include_folders());
        self.first(token, folders.map(|folder| folder.join(name.trim_matches('"'))))
    }

    fn include_folders(&self) -> impl Iterator<Item = &Path> {
        self.options.include_dirs.iter().map(PathBuf::as_path)
    }

    /// The folders that may be the root of a file's package.
    ///
    /// The nearest `wesl.toml` decides. Without one they are the folders above the file: first those that are include
    /// folders, and then all from the outermost.
    fn package_roots(&self, token: &Token) -> Result<Vec<PathBuf>, Diagnostic> {
        let file = token.place.file();
        let mut around = Vec::new();
        for folder in file.ancestors().skip(1) {
            if let Some(manifest) = self.first(token, [folder.join(MANIFEST)])? {
                return Ok(vec![self.options.files.identity(&folder.join(package_root(manifest)?))]);
            }
            around.push(folder);
            // The macro's paths are absolute, so the search would otherwise leave the project.
            if folder.is_absolute() && folder.join("Cargo.toml").exists() {
                break;
            }
        }
        let listed = self.include_folders().filter(|folder| file.starts_with(folder));
        Ok(listed.chain(around.into_iter().rev()).map(Path::to_owned).collect())
    }

    /// Finds a module of another package. That is a folder of its name, with the modules in it or in one such as `src`.
    fn in_package(&self, token: &Token, package: &str, module: &[String]) -> Found {
        let listed = self.include_folders().flat_map(|folder| module_files(&folder.join(package), module));
        if let Some(found) = self.first(token, listed)? {
            return Ok(Some(found));
        }
        let endings = module_files(Path::new(""), module);
        let depth_in_package = |file: &Path| {
            let mut folders = file.ancestors().skip(module.len().max(1)).filter_map(Path::file_name);
            folders.position(|folder| folder.to_string_lossy().replace('-', "_") == package)
        };
        let files =
            endings.iter().flat_map(|end| self.catalog.files_named_like(end).filter(move |file| file.ends_with(end)));
        let files: Vec<_> = files.filter_map(|file| Some((depth_in_package(file)?, file))).collect();
        let least = files.iter().map(|&(depth, _)| depth).min();
        let shallowest = files.into_iter().filter(|&(depth, _)| Some(depth) == least).map(|(_, file)| file);
        self.first(token, nearest(token, package, shallowest)?)
    }

    fn by_name(&self, token: &Token, name: &str) -> Found {
        let importer = token.place.file();
        let file = format!("{name}.wgsl");
        let folders = self.include_folders().chain(importer.parent());
        if let Some(found) =
            self.first(token, folders.map(|folder| folder.join(&file)).filter(|path| path != importer))?
        {
            return Ok(Some(found));
        }
        let others = self.catalog.files_named_like(Path::new(&file)).filter(|path| *path != importer);
        self.first(token, nearest(token, name, others)?)
    }

    /// The first of `paths` that exists.
    fn first(&self, token: &Token, paths: impl IntoIterator<Item = PathBuf>) -> Found {
        for path in paths {
            match self.options.files.read(&path) {
                Ok(source) => return Ok(Some(source)),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(error) => {
                    let message = format!("cannot read {}: {error}", path.display());
                    return Err(Diagnostic::new(DiagnosticKind::Io, message, token.place.clone()));
                }
            }
        }
        Ok(None)
    }
}

/// The folder of a package's modules, from that of its `wesl.toml`.
fn package_root(manifest: Arc<Source>) -> Result<String, Diagnostic> {
    let table: toml::Table = manifest.text().parse().map_err(|error: toml::de::Error| {
        let location = Location { source: Arc::clone(&manifest), span: error.span().unwrap_or_default() };
        Diagnostic::new(DiagnosticKind::Syntax, error.message(), location)
    })?;
    let root = table.get("root").or_else(|| table.get("package")?.get("root"));
    Ok(root.and_then(toml::Value::as_str).unwrap_or("shaders").to_owned())
}

/// The files that may hold a module under `root`.
fn module_files(root: &Path, module: &[String]) -> Vec<PathBuf> {
    let stems = if module.is_empty() { vec!["package".to_owned(), "lib".to_owned()] } else { vec![module.join("/")] };
    stems.iter().flat_map(|stem| ["wesl", "wgsl"].map(|extension| root.join(format!("{stem}.{extension}")))).collect()
}

/// The candidate that shares the most folders with the importer. A tie is an error, since a guess could pass wrongly.
fn nearest<'a>(
    token: &Token,
    name: &str,
    candidates: impl Iterator<Item = &'a PathBuf>,
) -> Result<Option<PathBuf>, Diagnostic> {
    let closeness = |path: &Path| path.iter().zip(token.place.file()).take_while(|(a, b)| a == b).count();
    let mut all: Vec<&PathBuf> = candidates.collect();
    all.sort_by_key(|path| std::cmp::Reverse(closeness(path)));
    match all[..] {
        [a, b, ..] if closeness(a) == closeness(b) => {
            Err(token.fault(format!("`{name}` could be {} or {}; exclude one of them", a.display(), b.display())))
        }
        _ => Ok(all.first().map(|&path| path.clone())),
    }
}
