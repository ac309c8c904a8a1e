//! What a project's shaders and host code declare, before there is a contract.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shaderpact_contract::{Block, Constant, Contract, DiagnosticKind, Slot};

use crate::config::Listed;
use crate::layout::{Layout, plain_name};
use crate::paths::{Root, is_within, split};
use crate::project::sweep::{Listing, sweep};
use crate::project::tree::{Edits, Reader, Tree};
use crate::project::{Job, Project, glsl_build, module, options};
use crate::read::Kind;
use crate::read::glsl::GlslBuild;
use crate::read::names::SharedNames;
use crate::read::token_scan::TokenScan;
use crate::{Config, Error, Location, Report};

/// Where projects commonly keep their host code.
const HOST_FOLDERS: [&str; 3] = ["src", "include", "source"];

/// A GLSL shader that compiles, with all that it and its headers declare.
pub(super) struct Shader {
    pub file: String,
    pub blocks: Vec<Block>,
    pub constants: Vec<Constant>,
}

/// A named block of a prebuilt module or of a WGSL shader.
pub(super) struct Reflected {
    pub file: String,
    pub layout: Layout,
    pub slot: Option<Slot>,
}

pub(super) struct Inventory {
    /// The draft so far: its shaders, host and include folders.
    pub config: Config,
    pub tree: Arc<Tree>,
    pub shaders: Vec<Shader>,
    /// By name; one that has only its variable's name is under the plain form of that.
    pub reflected: BTreeMap<String, Vec<Reflected>>,
    /// The first error of each source that does not compile.
    pub broken: Vec<Error>,
    /// The integer constants of shaders that the host declares too.
    pub on_host: BTreeSet<String>,
    broken_files: BTreeSet<String>,
    listing: Listing,
}

impl Inventory {
    pub fn take(root: Root, folder: &str) -> Result<Self, Error> {
        let listed = |path: &str| Listed { path: path.to_owned(), location: Location::default() };
        let mut config = Config { root, shaders: vec![listed(folder)], ..Config::default() };
        let (tree, mut report) = (Tree::new(config.root.clone(), Edits::new()), Report::default());
        std::fs::read_dir(config.root.path(folder)).map_err(|error| Error::unreadable(folder, &error))?;
        let listing = sweep(&config, &tree, folder, Kind::of_shader, &mut report);
        if listing.is_empty() {
            return Err(Error::in_file(folder, "it holds no shader and no module"));
        }
        let mut host_files = Listing::new();
        for folder in HOST_FOLDERS {
            let found = sweep(&config, &tree, folder, Kind::of_host, &mut report);
            config.host.extend((!found.is_empty()).then(|| listed(folder)));
            host_files.extend(found);
        }
        let headers: Listing =
            sweep(&config, &tree, ".", Kind::of_shader, &mut report).into_iter().chain(listing.clone()).collect();
        let (shaders, reflected, broken, broken_files, on_host) = Default::default();
        let mut inventory = Self { config, tree, shaders, reflected, broken, on_host, broken_files, listing };
        Project::default().in_pool(|| {
            // A header that one new folder makes visible may need the next.
            while let Some(folder) = inventory.missing_include_folder(&headers) {
                inventory.config.include.push(listed(&folder));
            }
            inventory.read_modules();
            inventory.read_shaders();
            inventory.read_host(&host_files);
        })?;
        Ok(inventory)
    }

    /// The GLSL files that can be compiled on their own.
    fn jobs(&self) -> Vec<Job> {
        let sources = self.listing.iter().filter(|(_, kind)| matches!(kind, Kind::Stage(_) | Kind::Glsl));
        let shaders =
            sources.filter(|(file, kind)| self.tree.source(file).is_ok_and(|source| kind.compiles_alone(&source)));
        shaders.map(|(file, &kind)| Job::whole(file, kind)).collect()
    }

    /// The folder that would resolve the most `#include`s that fail.
    fn missing_include_folder(&self, headers: &Listing) -> Option<String> {
        let missing = |job: &Job| -> Vec<String> {
            let diagnostics = GlslBuild::new(
                &job.file,
                None,
                self.config.target,
                options(&self.config, &Reader::new(&self.tree), Vec::new()),
            )
            .preprocessed
            .diagnostics;
            let directives =
                diagnostics.iter().filter(|d| d.kind == DiagnosticKind::Io).filter_map(|d| d.location.as_ref());
            directives
                .filter_map(|place| {
                    Some(place.text().trim_end_matches(['"', '>']).rsplit(['"', '<']).next()?.to_owned())
                })
                .collect()
        };
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for name in self.jobs().par_iter().flat_map(missing).collect::<Vec<_>>() {
            let holders = headers
                .keys()
                .filter(|header| Path::new(header).ends_with(&name))
                .filter_map(|header| header.strip_suffix(&name));
            holders.for_each(|folder| *votes.entry(folder.strip_suffix('/').unwrap_or(".")).or_default() += 1);
        }
        votes.retain(|folder, _| self.config.include.iter().all(|known| known.path != *folder));
        let is_inside = |folder: &str| is_within(folder, &self.config.shaders[0].path);
        votes.into_iter().max_by_key(|&(folder, votes)| (is_inside(folder), votes)).map(|(folder, _)| folder.to_owned())
    }

    fn read_modules(&mut self) {
        for (file, &kind) in self.listing.iter().filter(|(_, kind)| matches!(kind, Kind::Spirv | Kind::Wgsl)) {
            let shader =
                |module: crate::module::Module| module.shader().map_err(|error| vec![Error::in_file(file, error)]);
            match module(&self.config, &self.tree, file, kind).and_then(shader) {
                Ok(shader) => shader.blocks.iter().for_each(|variable| {
                    let block = &variable.block;
                    let reflected = Reflected { file: file.clone(), layout: Layout::of(variable), slot: block.slot() };
                    let name = if variable.is_named_by_instance { plain_name(&block.name) } else { block.name.clone() };
                    self.reflected.entry(name).or_default().push(reflected);
                }),
                Err(errors) => {
                    self.broken.extend(errors.into_iter().next());
                    self.broken_files.insert(file.clone());
                }
            }
        }
    }

    fn read_shaders(&mut self) {
        let read = |job: Job| {
            let reader = Reader::new(&self.tree);
            let build = glsl_build(&self.config, &job, &reader);
            let declared = build.compile().map(|_| Contract::parse(&build.preprocessed, &build.options).0);
            (job.file, reader.inputs(), declared.map(|declared| (declared.blocks, declared.constants)))
        };
        let mut read_files = BTreeSet::new();
        for (file, inputs, declared) in self.jobs().into_par_iter().map(read).collect::<Vec<_>>() {
            read_files.extend(inputs.into_keys());
            match declared {
                Ok((blocks, constants)) => self.shaders.push(Shader { file, blocks, constants }),
                Err(errors) => {
                    self.broken.extend(errors.into_iter().next());
                    self.broken_files.insert(file);
                }
            }
        }
        let unread =
            self.listing.iter().filter(|(file, kind)| matches!(kind, Kind::Stage(_)) && !read_files.contains(*file));
        for (file, _) in unread {
            self.broken.push(Error::in_file(file, "it does not start with `#version`"));
            self.broken_files.insert(file.clone());
        }
        self.broken.sort();
        self.broken.dedup();
    }

    fn read_host(&mut self, files: &Listing) {
        let integers = self
            .shaders
            .iter()
            .flat_map(|shader| &shader.constants)
            .filter(|constant| constant.value.as_integer().is_some());
        let by_name: BTreeMap<&str, &Constant> = integers.map(|constant| (&*constant.name, constant)).collect();
        let all = Contract { constants: by_name.into_values().cloned().collect(), ..Contract::default() };
        let shared = SharedNames::new(&all);
        let declared = |(file, kind): (&String, &Kind)| -> Vec<String> {
            let is_header_of_shaders = all.constants.iter().any(|constant| constant.location.file() == Path::new(file));
            let Some(source) = self.tree.source(file).ok().filter(|_| !is_header_of_shaders) else { return Vec::new() };
            // The check that follows reports a file that does not parse.
            let tokens = shared.are_mentioned_in(source.text()).then(|| kind.tokens(&source).ok()).flatten();
            let scan = TokenScan::new(&tokens.unwrap_or_default(), *kind, &|name| shared.find(name).is_some());
            let copies = scan
                .namesakes(&source, &shared)
                .into_iter()
                .filter(|namesake| crate::rules::redeclared::is_copy(namesake, *kind, &shared));
            copies.map(|namesake| namesake.shared.name.clone()).collect()
        };
        self.on_host = files.par_iter().flat_map(declared).collect();
    }

    /// Patterns for the sources that do not compile: the highest folder that holds nothing else, or else the file.
    pub fn exclusions(&self) -> Vec<String> {
        let top = &self.config.shaders[0].path;
        let is_kept = |file: &&String| !self.broken_files.contains(*file);
        let ancestors = |file| {
            std::iter::successors(Some(file), |name: &&str| {
                Some(split(name).0).filter(|folder| folder != top && *folder != ".")
            })
        };
        let needed: BTreeSet<&str> = self.listing.keys().filter(is_kept).flat_map(|file| ancestors(&**file)).collect();
        let highest = self
            .broken_files
            .iter()
            .filter_map(|file| ancestors(&**file).take_while(|name| !needed.contains(name)).last());
        highest.collect::<BTreeSet<_>>().into_iter().map(glob::Pattern::escape).collect()
    }
}
