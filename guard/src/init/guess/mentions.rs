//! Finds which host files belong to which shaders, by the paths in their string literals and by their own names.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::packages::Packages;
use crate::paths::split;
use crate::project::Analysis;

/// Names that say nothing of what a file or a folder is about.
const COMMON: [&str; 14] = [
    "main", "lib", "mod", "src", "source", "include", "shader", "shaders", "common", "base", "glsl", "hlsl", "slang",
    ".",
];

/// A host file that is near more shaders than this serves the whole project, and not one effect.
const MAX_SHADERS_OF_ONE_EFFECT: usize = 16;

/// How closely a host file is tied to a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nearness {
    /// The host file names the shader, or the two share a name.
    Near,
    Unknown,
    /// Each of the two is near other files, or they are in packages that do not depend on each other.
    Apart,
}

pub(super) struct Mentions<'a> {
    /// For each shader, the [`unit`]s of the host files that are near it.
    near: HashMap<&'a str, HashSet<String>>,
    /// How many shaders, counted by stem, each of those units is near.
    shader_counts: HashMap<String, usize>,
    pub packages: Packages,
}

/// A file's name up to its first dot, in lower case.
fn stem(file: &str) -> String {
    split(file).1.split('.').next().unwrap_or_default().to_lowercase()
}

fn folder_name(file: &str) -> String {
    split(split(file).0).1.to_lowercase()
}

/// A key that a source and its header share. Many folders have a `main.cpp`, so such a name keeps its folder.
fn unit(file: &str, packages: &Packages) -> String {
    if COMMON.contains(&&*stem(file)) { file.to_owned() } else { format!("{}/{}", packages.of(file), stem(file)) }
}

/// Whether a string literal could name a shader: it has some folders of its path, and the start of its name.
fn names_shader(literal: &str, shader: &str) -> bool {
    let shader = shader.to_lowercase();
    let parts = |name: &'_ str| -> Vec<String> {
        name.split('.').filter(|part| !matches!(*part, "spv" | "glsl")).map(str::to_owned).collect()
    };
    let own = parts(split(literal).1);
    let other = parts(split(&shader).1);
    let folders = |path: &'_ str| -> Vec<String> {
        let folders = path.rsplit('/').skip(1);
        folders.filter(|folder| !COMMON.contains(folder) && !matches!(*folder, "" | "..")).map(str::to_owned).collect()
    };
    own.iter().zip(&other).all(|(a, b)| a == b)
        && folders(literal).first().is_none_or(|folder| folders(&shader).contains(folder))
}

/// The shaders of a project, by the names that a host file may know them by.
#[derive(Default)]
struct ShaderIndex<'a> {
    by_stem: HashMap<String, Vec<&'a str>>,
    by_folder: HashMap<String, Vec<&'a str>>,
}

impl<'a> ShaderIndex<'a> {
    fn new(shaders: BTreeSet<&'a str>) -> Self {
        let mut index = Self::default();
        for shader in shaders {
            index.by_stem.entry(stem(shader)).or_default().push(shader);
            index.by_folder.entry(folder_name(shader)).or_default().push(shader);
        }
        index
    }

    /// The shaders that a host file with this text names, and those in a folder that is named like the file or its
    /// folder.
    fn near(&self, host: &str, text: &str, packages: &Packages) -> Vec<&'a str> {
        let own_names = [stem(host), folder_name(host)].into_iter().filter(|name| !COMMON.contains(&&**name));
        let mut near: Vec<&str> = own_names.filter_map(|name| self.by_folder.get(&name)).flatten().copied().collect();
        let text = text.to_lowercase().replace("\\\\", "/");
        let literals: BTreeSet<&str> = text.lines().flat_map(|line| line.split('"').skip(1).step_by(2)).collect();
        for literal in literals.into_iter().chain([&*stem(host)]) {
            let is_path = literal.contains(['.', '/']);
            if is_path || !COMMON.contains(&literal) {
                near.extend(self.named_by(literal, host, packages));
            }
        }
        near
    }

    /// The shaders that a literal in a host file means. `mesh.vert` may be in forty folders, and then means the one in
    /// the host file's own package or folder. If several folders remain, it means none.
    fn named_by(&self, literal: &str, host: &str, packages: &Packages) -> Vec<&'a str> {
        let mut shaders = self.by_stem.get(&stem(literal)).cloned().unwrap_or_default();
        shaders.retain(|shader| names_shader(literal, shader));
        let mut prefer = |is_preferred: &dyn Fn(&&str) -> bool| {
            if shaders.iter().any(is_preferred) {
                shaders.retain(is_preferred);
            }
        };
        prefer(&|shader| packages.of(shader) == packages.of(host));
        prefer(&|shader| split(shader).0 == split(host).0);
        let folders: BTreeSet<String> = shaders.iter().map(|shader| folder_name(shader)).collect();
        if folders.len() == 1 { shaders } else { Vec::new() }
    }
}

impl<'a> Mentions<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let files = |is_host: bool| -> BTreeSet<&'a str> {
            analysis
                .outcomes
                .iter()
                .filter(|(job, _)| job.kind.is_host() == is_host)
                .map(|(job, _)| &*job.file)
                .collect()
        };
        let packages = Packages::new(&analysis.tree, analysis.outcomes.iter().map(|(job, _)| &*job.file));
        let index = ShaderIndex::new(files(false));
        let of_file = |host: &str| -> Vec<(&'a str, String)> {
            let source = analysis.tree.source(host);
            let near = index.near(host, source.as_ref().map_or("", |source| source.text()), &packages);
            near.into_iter().map(|shader| (shader, unit(host, &packages))).collect()
        };
        let mut near: HashMap<&str, HashSet<String>> = HashMap::new();
        for (shader, host) in files(true).into_par_iter().flat_map(of_file).collect::<Vec<_>>() {
            near.entry(shader).or_default().insert(host);
        }
        let links = near.iter().flat_map(|(shader, hosts)| hosts.iter().map(|host| (host.clone(), stem(shader))));
        let mut shader_counts = HashMap::new();
        for (host, _) in links.collect::<HashSet<_>>() {
            *shader_counts.entry(host).or_default() += 1;
        }
        Self { near, shader_counts, packages }
    }

    /// Whether a host file names so many shaders that it may well load others too, under names that macros build.
    pub fn serves_many(&self, host: &str) -> bool {
        self.shader_counts.get(&unit(host, &self.packages)).is_some_and(|&shaders| shaders > MAX_SHADERS_OF_ONE_EFFECT)
    }

    /// How closely a host file is tied to the nearest of some shaders.
    pub fn nearness<'s>(&self, host: &str, shaders: impl IntoIterator<Item = &'s str>) -> Nearness {
        let is_specific = !self.serves_many(host);
        let linked: Vec<&str> = shaders.into_iter().filter(|shader| self.packages.are_linked(host, shader)).collect();
        let host = unit(host, &self.packages);
        let known: Vec<_> = linked.iter().filter_map(|shader| self.near.get(shader)).collect();
        let are_near_others = !known.is_empty() && is_specific && self.shader_counts.contains_key(&host);
        if known.iter().any(|hosts| hosts.contains(&host)) {
            Nearness::Near
        } else if linked.is_empty() || are_near_others {
            Nearness::Apart
        } else {
            Nearness::Unknown
        }
    }
}
