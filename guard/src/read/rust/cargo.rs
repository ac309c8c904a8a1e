//! Reads packages, their dependencies and their features from `Cargo.toml`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::{Diagnostic, DiagnosticKind, Files, Location};
use toml::{Table, Value};

use super::cfg::{Cfg, Target};
use super::memo::Memo;
use super::{parse, paths};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum PackageId {
    /// Its source is in this folder.
    Local(PathBuf),
    /// It comes from a registry or from Git. The name has `_` in place of `-`.
    Remote(String),
}

pub(super) struct Package {
    pub folder: PathBuf,
    /// The name by which the package's other targets reach its library.
    pub library_name: String,
    pub library: PathBuf,
    /// Whether its edition is 2015, in which imports start at the crate's root.
    pub is_2015: bool,
    /// The root files of the other targets, where the manifest gives a `path`.
    pub other_roots: Vec<PathBuf>,
    /// Each dependency with its key in the manifest.
    dependencies: Vec<(String, Dependency)>,
    features: BTreeMap<String, Vec<String>>,
}

struct Dependency {
    package: PackageId,
    /// Whether the key differs from the package's name. It then replaces the name of the library too.
    is_renamed: bool,
    /// The features that are requested, including `default` unless that is turned off.
    features: Vec<String>,
    is_optional: bool,
    /// Whether it takes part in an ordinary build for the target.
    is_built: bool,
}

/// The features that are on in each package of a build.
#[derive(Default)]
pub(super) struct Features(HashMap<PackageId, HashSet<String>>);

impl Features {
    pub fn has(&self, package: &PackageId, feature: &str) -> bool {
        self.0.get(package).is_some_and(|features| features.contains(feature))
    }
}

/// The result of reading a manifest, which is `Ok(None)` if the file does not exist.
type MaybeRead<T> = Result<Option<Arc<T>>, Diagnostic>;

pub(super) struct Cargo<'a> {
    files: &'a dyn Files,
    pub target: Target,
    manifests: Memo<PathBuf, MaybeRead<Table>>,
    packages: Memo<PathBuf, MaybeRead<Package>>,
    features: Memo<PathBuf, Arc<Features>>,
}

impl<'a> Cargo<'a> {
    pub fn new(files: &'a dyn Files, target: Target) -> Self {
        Self { files, target, manifests: Memo::default(), packages: Memo::default(), features: Memo::default() }
    }

    /// The nearest package above a file.
    pub fn package_of(&self, file: &Path) -> MaybeRead<Package> {
        paths::upwards(paths::folder_of(file)).find_map(|folder| self.package(&folder).transpose()).transpose()
    }

    pub fn package(&self, folder: &Path) -> MaybeRead<Package> {
        self.packages.get(folder.to_owned(), || {
            let Some(manifest) = self.manifest(folder)? else { return Ok(None) };
            let Some(name) = text(manifest.get("package"), "name") else { return Ok(None) };
            let path = |path: &str| paths::join(self.files, folder, path);
            let targets = ["bin", "example", "test", "bench"].iter().filter_map(|kind| manifest.get(*kind)?.as_array());
            let features = entries(manifest.get("features"));
            Ok(Some(Arc::new(Package {
                folder: folder.to_owned(),
                library_name: text(manifest.get("lib"), "name").unwrap_or(name).replace('-', "_"),
                library: path(text(manifest.get("lib"), "path").unwrap_or("src/lib.rs")),
                is_2015: manifest["package"].get("edition").is_none_or(|edition| edition.as_str() == Some("2015")),
                other_roots: targets.flatten().filter_map(|target| text(Some(target), "path")).map(path).collect(),
                dependencies: self.dependencies(folder, &manifest)?,
                features: features.map(|(name, list)| (name.clone(), strings(Some(list)))).collect(),
            })))
        })
    }

    /// The package that the source of `package` reaches by this name.
    pub fn dependency(&self, package: &Package, name: &str) -> Option<PackageId> {
        let by_key = package.dependencies.iter().find(|(key, _)| key.replace('-', "_") == name);
        let by_library = || {
            package.dependencies.iter().find(|(_, dependency)| match &dependency.package {
                PackageId::Local(folder) if !dependency.is_renamed => {
                    matches!(self.package(folder), Ok(Some(other)) if other.library_name == name)
                }
                _ => false,
            })
        };
        by_key.or_else(by_library).map(|(_, dependency)| dependency.package.clone())
    }

    /// The features of the running build if the package is part of it, and otherwise those of a plain `cargo build` of
    /// the package.
    pub fn features(&self, package: &Package) -> Arc<Features> {
        self.features.get(package.folder.clone(), || {
            let building = self.target.package_folder().map(|folder| paths::join(self.files, Path::new(""), folder));
            let id = PackageId::Local(package.folder.clone());
            if let Some(building) = building.and_then(|folder| self.package(&folder).ok()?) {
                let declared = building.features.keys().chain(building.dependencies.iter().map(|(key, _)| key));
                let enabled = declared.filter(|feature| self.target.enables(feature)).cloned();
                let features = self.unify(&building.folder, enabled.collect());
                if features.0.contains_key(&id) {
                    return Arc::new(features);
                }
            }
            Arc::new(self.unify(&package.folder, vec!["default".to_owned()]))
        })
    }

    /// Unifies features as Cargo does, starting from one package and following the dependencies that are local.
    fn unify(&self, root: &Path, requested: Vec<String>) -> Features {
        /// A pseudo-feature that every package in the build has.
        const BUILT: &str = "";
        let enable = |package: &PackageId, features: &[String]| -> Vec<(PackageId, String)> {
            features.iter().map(String::as_str).chain([BUILT]).map(|name| (package.clone(), name.to_owned())).collect()
        };
        let mut features = Features::default();
        let mut pending = enable(&PackageId::Local(root.to_owned()), &requested);
        while let Some((id, feature)) = pending.pop() {
            let is_new = features.0.entry(id.clone()).or_default().insert(feature.clone());
            let PackageId::Local(folder) = &id else { continue };
            let Some(package) = self.package(folder).ok().flatten().filter(|_| is_new) else { continue };
            if let Some(implied) = package.features.get(&feature) {
                pending.extend(enable(&id, implied));
                continue;
            }
            // What is left is `dep:name`, `name`, `name/feature` or `name?/feature`.
            let (name, inner) = feature.split_once('/').map_or((&*feature, None), |(name, inner)| (name, Some(inner)));
            for (key, dependency) in package.dependencies.iter().filter(|(_, dependency)| dependency.is_built) {
                let is_named = key == name.trim_start_matches("dep:");
                if is_named || (feature == BUILT && !dependency.is_optional) {
                    pending.extend(enable(&dependency.package, &dependency.features));
                }
                if let Some(inner) = inner.filter(|_| key == name.trim_end_matches('?')) {
                    pending.push((dependency.package.clone(), inner.to_owned()));
                    pending.extend((is_named && dependency.is_optional).then(|| (id.clone(), key.clone())));
                }
            }
        }
        features
    }

    fn manifest(&self, folder: &Path) -> MaybeRead<Table> {
        self.manifests.get(folder.to_owned(), || {
            let path = folder.join("Cargo.toml");
            match self.files.read(&path) {
                Ok(source) => match source.text().parse::<Table>() {
                    Ok(table) => Ok(Some(Arc::new(table))),
                    Err(error) => {
                        let location = Location { source, span: error.span().unwrap_or_default() };
                        let message = format!("this is not valid TOML: {}", error.message());
                        Err(Diagnostic::new(DiagnosticKind::Syntax, message, location))
                    }
                },
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                Err(error) => Err(paths::unreadable(&path, &error)),
            }
        })
    }

    fn dependencies(&self, folder: &Path, manifest: &Table) -> Result<Vec<(String, Dependency)>, Diagnostic> {
        let mut tables = vec![(manifest.get("dependencies"), true), (manifest.get("dev-dependencies"), false)];
        for (condition, table) in entries(manifest.get("target")) {
            tables.push((table.get("dependencies"), self.may_be_target(condition)));
        }
        tables.push((manifest.get("build-dependencies"), false));
        let mut dependencies = Vec::new();
        for (table, is_built) in tables {
            for (key, entry) in entries(table) {
                let flag = |entry: &Value, name: &str| entry.get(name).and_then(Value::as_bool);
                let inherited = match flag(entry, "workspace") {
                    Some(true) => self.workspace_dependency(folder, manifest, key)?,
                    _ => None,
                };
                let (base, origin) = inherited.as_ref().map_or((folder, entry), |(base, origin)| (base, origin));
                let mut features = [strings(origin.get("features")), strings(entry.get("features"))].concat();
                let defaults = |entry| flag(entry, "default-features").or(flag(entry, "default_features"));
                if defaults(origin) != Some(false) || defaults(entry) == Some(true) {
                    features.push("default".to_owned());
                }
                let real_name = text(Some(origin), "package");
                let package = match text(Some(origin), "path") {
                    Some(path) => PackageId::Local(paths::join(self.files, base, path)),
                    None => PackageId::Remote(real_name.unwrap_or(key).replace('-', "_")),
                };
                let is_optional = flag(entry, "optional") == Some(true);
                let is_renamed = real_name.is_some();
                dependencies.push((key.clone(), Dependency { package, is_renamed, features, is_optional, is_built }));
            }
        }
        Ok(dependencies)
    }

    /// Whether the key of a `[target.…]` table may apply.
    fn may_be_target(&self, key: &str) -> bool {
        parse::on_deep_stack(|| {
            let condition = key.strip_prefix("cfg").and_then(|rest| syn::parse_str::<Cfg>(&format!("all{rest}")).ok());
            condition.is_none_or(|condition| condition.holds(&self.target, &|_| None) != Ok(false))
        })
    }

    /// The entry in `[workspace.dependencies]`, with the folder that its path starts from.
    fn workspace_dependency(
        &self,
        folder: &Path,
        manifest: &Table,
        key: &str,
    ) -> Result<Option<(PathBuf, Value)>, Diagnostic> {
        let start = paths::join(self.files, folder, text(manifest.get("package"), "workspace").unwrap_or(""));
        for folder in paths::upwards(&start) {
            if let Some(workspace) = self.manifest(&folder)?.as_ref().and_then(|manifest| manifest.get("workspace")) {
                let entry = workspace.get("dependencies").and_then(|table| table.get(key));
                return Ok(entry.map(|entry| (folder, entry.clone())));
            }
        }
        Ok(None)
    }
}

fn text<'v>(table: Option<&'v Value>, key: &str) -> Option<&'v str> {
    table?.get(key)?.as_str()
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn strings(list: Option<&Value>) -> Vec<String> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}
