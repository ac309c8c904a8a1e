//! Which host files belong to which shaders: by the paths in their strings, and by their own names.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::packages::Packages;
use crate::paths::split;
use crate::project::Survey;

/// Names that say nothing of what a file or a folder is about.
const COMMON: [&str; 14] = [
    "main", "lib", "mod", "src", "source", "include", "shader", "shaders", "common", "base", "glsl", "hlsl", "slang",
    ".",
];

/// A host file that is near more shaders than this serves the whole project, and not one effect.
const MOST_OF_ONE_EFFECT: usize = 16;

/// How a host file stands to a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nearness {
    /// It names the shader, or they share a name.
    Near,
    Unknown,
    /// Each of the two is near others, or they are in packages that know nothing of each other.
    Apart,
}

pub(super) struct Mentions<'a> {
    /// For each shader, the stems of the host files that are near it. A header goes with the source of its name.
    near: HashMap<&'a str, HashSet<String>>,
    /// How many shaders, by stem, each of those host files is near.
    reach: HashMap<String, usize>,
    pub packages: Packages,
}

/// A file's name up to its first dot, in lower case.
fn stem(file: &str) -> String {
    split(file).1.split('.').next().unwrap_or_default().to_lowercase()
}

fn folder_name(file: &str) -> String {
    split(split(file).0).1.to_lowercase()
}

/// What a source and its header share. Many folders have a `main.cpp`, so such a name keeps its folder.
fn unit(file: &str, packages: &Packages) -> String {
    if COMMON.contains(&&*stem(file)) { file.to_owned() } else { format!("{}/{}", packages.of(file), stem(file)) }
}

/// Whether a string is a way to name a shader: some folders at the end of its path, and the start of its name.
fn names(literal: &str, shader: &str) -> bool {
    let shader = shader.to_lowercase();
    let parts = |name: &'_ str| -> Vec<String> {
        name.split('.').filter(|part| !matches!(*part, "spv" | "glsl")).map(str::to_owned).collect()
    };
    let own = parts(split(literal).1);
    let other = parts(split(&shader).1);
    let folders = |path: &'_ str| -> Vec<String> {
        path.rsplit('/')
            .skip(1)
            .filter(|folder| !COMMON.contains(folder) && !matches!(*folder, "" | ".."))
            .map(str::to_owned)
            .collect()
    };
    own.iter().zip(&other).all(|(a, b)| a == b)
        && folders(literal).first().is_none_or(|folder| folders(&shader).contains(folder))
}

impl<'a> Mentions<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let files = |is_host: bool| -> BTreeSet<&'a str> {
            survey.done.iter().filter(|(job, _)| job.kind.is_host() == is_host).map(|(job, _)| &*job.file).collect()
        };
        let packages = Packages::new(&survey.tree, survey.done.iter().map(|(job, _)| &*job.file));
        let mut by_stem: HashMap<String, Vec<&str>> = HashMap::new();
        let mut by_folder: HashMap<String, Vec<&str>> = HashMap::new();
        for shader in files(false) {
            by_stem.entry(stem(shader)).or_default().push(shader);
            by_folder.entry(folder_name(shader)).or_default().push(shader);
        }
        let of_file = |host: &str| -> Vec<(&'a str, String)> {
            let text = survey
                .tree
                .source(host)
                .map(|source| source.text().to_lowercase().replace("\\\\", "/"))
                .unwrap_or_default();
            let literals: BTreeSet<&str> = text.lines().flat_map(|line| line.split('"').skip(1).step_by(2)).collect();
            let own_names: Vec<String> =
                [stem(host), folder_name(host)].into_iter().filter(|name| !COMMON.contains(&&**name)).collect();
            let mut near: Vec<&str> =
                own_names.iter().filter_map(|name| by_folder.get(name)).flatten().copied().collect();
            for literal in literals.into_iter().chain([&*stem(host)]) {
                let mut all: Vec<&str> = by_stem
                    .get(&stem(literal))
                    .into_iter()
                    .flatten()
                    .copied()
                    .filter(|shader| names(literal, shader))
                    .collect();
                let is_beside = |shader: &&str| split(shader).0 == split(host).0;
                let is_in_package = |shader: &&str| packages.of(shader) == packages.of(host);
                for is_closer in [&is_in_package as &dyn Fn(&&str) -> bool, &is_beside] {
                    if all.iter().any(is_closer) {
                        all.retain(is_closer);
                    }
                }
                // `mesh.vert` may be in forty folders. Then it means the one in the host file's own.
                let folders: BTreeSet<String> = all.iter().map(|shader| folder_name(shader)).collect();
                let is_path = literal.contains(['.', '/']);
                let is_telling = is_path || !COMMON.contains(&literal);
                near.extend(all.into_iter().filter(|_| is_telling && folders.len() == 1));
            }
            near.into_iter().map(|shader| (shader, unit(host, &packages))).collect()
        };
        let mut near: HashMap<&str, HashSet<String>> = HashMap::new();
        for (shader, host) in files(true).into_par_iter().flat_map(of_file).collect::<Vec<_>>() {
            near.entry(shader).or_default().insert(host);
        }
        let links = near.iter().flat_map(|(shader, hosts)| hosts.iter().map(|host| (host.clone(), stem(shader))));
        let mut reach = HashMap::new();
        for (host, _) in links.collect::<HashSet<_>>() {
            *reach.entry(host).or_default() += 1;
        }
        Self { near, reach, packages }
    }

    /// Whether a host file names so many shaders that it may well load the others too, under names that macros make.
    pub fn serves_many(&self, host: &str) -> bool {
        self.reach.get(&unit(host, &self.packages)).is_some_and(|&shaders| shaders > MOST_OF_ONE_EFFECT)
    }

    /// How a host file stands to the nearest of some shaders.
    pub fn nearness<'s>(&self, host: &str, shaders: impl IntoIterator<Item = &'s str>) -> Nearness {
        let is_specific = !self.serves_many(host);
        let linked: Vec<&str> = shaders.into_iter().filter(|shader| self.packages.are_linked(host, shader)).collect();
        let host = unit(host, &self.packages);
        let known: Vec<_> = linked.iter().filter_map(|shader| self.near.get(shader)).collect();
        match known.iter().any(|hosts| hosts.contains(&host)) {
            true => Nearness::Near,
            false if linked.is_empty() => Nearness::Apart,
            false if !known.is_empty() && is_specific && self.reach.contains_key(&host) => Nearness::Apart,
            false => Nearness::Unknown,
        }
    }
}
