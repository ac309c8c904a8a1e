//! Lists what a project's shaders and host code declare, before there is a contract.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shaderpact_contract::{Block, Constant, Contract, Descriptor, DiagnosticKind, Preprocessed, Slot, Struct};

use super::folders::Folders;
use super::guess::constants;
use super::{flags, missing};
use crate::config::{Listed, own_name};
use crate::layout::{Layout, normalized_name};
use crate::paths::{is_within, split};
use crate::project::external::correct_kinds;
use crate::project::tree::{Edits, Reader, Tree};
use crate::project::walk::{Listing, find_files};
use crate::project::{Analysis, Cache, Depth, Job, Project, analyze, build_options, external_build, glsl_build};
use crate::read::Kind;
use crate::read::glsl::GlslBuild;
use crate::read::names::constant_key;
use crate::read::values::ConstantValue;
use crate::{Config, Error, Location, Report};

/// A GLSL shader that compiles, with all that it and its headers declare.
pub(super) struct Shader {
    pub file: String,
    pub blocks: Vec<Block>,
    pub structs: Vec<Arc<Struct>>,
    pub constants: Vec<Constant>,
    pub descriptors: Vec<Descriptor>,
}

/// A named block of a prebuilt module or of a WGSL shader.
pub(super) struct Reflected {
    pub file: String,
    pub layout: Layout,
    pub slot: Option<Slot>,
}

pub(super) struct Inventory {
    /// The draft so far: its shaders, host and include folders.
    pub project: Project,
    /// The analysis of that draft.
    pub analysis: Analysis,
    /// The folders of third-party code and build output among the project's own.
    pub foreign: Vec<String>,
    pub shaders: Vec<Shader>,
    /// The blocks by name. A block that has only its variable's name is under the plain form of that name.
    pub reflected: BTreeMap<String, Vec<Reflected>>,
    /// The first error of each source that does not compile.
    pub broken: Vec<Error>,
    /// The integer constants of shaders that the host declares too.
    pub on_host: BTreeSet<String>,
    /// The `[[variant]]` entries that WGSL and WESL files need.
    pub variants: String,
}

pub(super) fn listed(path: &str) -> Listed {
    Listed { path: path.to_owned(), location: Location::default() }
}

impl Inventory {
    /// Reads the shaders under `start`, and compiles them as `given` says. It must run in [`Project::in_pool`].
    pub fn take(given: Config, start: &str) -> Result<Self, Error> {
        let Config { root, include, defines, variants, build_logs, .. } = given;
        let mut config = Config { root, include, defines, variants, build_logs, ..Config::default() };
        let tree = Tree::new(config.root.clone(), Edits::new());
        std::fs::read_dir(config.root.path(start)).map_err(|error| Error::unreadable(start, &error))?;
        let Folders { shaders, host, foreign, headers } = Folders::find(&config, &tree, start);
        config.shaders = shaders.iter().map(|folder| listed(folder)).collect();
        config.host = host.iter().map(|folder| listed(folder)).collect();
        config.exclude =
            foreign.iter().filter_map(|folder| glob::Pattern::new(&glob::Pattern::escape(folder)).ok()).collect();
        let found = |folder: &String| find_files(&config, &tree, folder, Kind::of_shader, &mut Report::default());
        let mut listing: Listing = shaders.iter().flat_map(found).collect();
        correct_kinds(&config, &tree, &mut listing);
        if listing.is_empty() {
            return Err(Error::in_file(start, "it holds no shader and no module"));
        }
        // A header that one new folder makes visible may need another folder.
        while let Some(folder) = missing_include_folder(&config, &tree, &listing, &headers) {
            config.include.push(listed(&folder));
        }

        let mut project = Project::new(config);
        let mut analysis = analyze(&project, Edits::new(), Depth::Modules, &Cache::default());
        let variants = flags::variants(&project.config, &analysis);
        if !variants.is_empty() {
            let drafted =
                Config::parse(&project.config.folder().join(super::CONFIG), &format!("shaders = ['.']{variants}"))?;
            project.config.variants.extend(&drafted.variants);
            analysis = analyze(&project, Edits::new(), Depth::Modules, &Cache::of(&analysis));
        }
        let broken = missing::first_errors(&project.config, &analysis);
        let shaders = glsl_shaders(&project.config, &analysis);
        let on_host = constants_on_host(&project.config, &analysis, &shaders);
        Ok(Self { reflected: reflected(&analysis), project, analysis, foreign, shaders, broken, on_host, variants })
    }

    pub fn config(&self) -> &Config {
        &self.project.config
    }

    /// Whether a file that must be excluded as a whole has a build that compiles.
    pub fn excludes_working_builds(&self) -> bool {
        let working = self.working_files();
        self.failed_jobs().any(|job| !can_be_excluded_alone(job) && working.contains(&*job.file))
    }

    /// The folders for `shaders`. Those that the exclusions would leave empty are dropped, unless that is all of them.
    pub fn useful_folders(&self) -> Vec<String> {
        let kept = self
            .analysis
            .outcomes
            .iter()
            .filter(|(job, outcome)| !job.kind.is_host() && outcome.report.errors.is_empty());
        let all = self.config().shaders.iter().map(|folder| folder.path.clone());
        let useful: Vec<String> =
            all.clone().filter(|folder| kept.clone().any(|(job, _)| is_within(&job.file, folder))).collect();
        if useful.is_empty() { all.collect() } else { useful }
    }

    pub fn failed_jobs(&self) -> impl Iterator<Item = &Job> {
        let failed = self
            .analysis
            .outcomes
            .iter()
            .filter(|(job, outcome)| !job.kind.is_host() && !outcome.report.errors.is_empty());
        failed.map(|(job, _)| job)
    }

    fn working_files(&self) -> BTreeSet<&str> {
        self.analysis
            .outcomes
            .iter()
            .filter(|(_, outcome)| outcome.shader.is_some())
            .map(|(job, _)| &*job.file)
            .collect()
    }

    /// The `exclude` patterns for what does not compile: the outermost folder that holds nothing else, or else the
    /// file, or else those of its variants that fail.
    pub fn exclusions(&self) -> Vec<String> {
        let working = self.working_files();
        let loses_whole_file = |job: &&Job| !can_be_excluded_alone(job) || !working.contains(&*job.file);
        let broken: BTreeSet<&str> = self.failed_jobs().filter(loses_whole_file).map(|job| &*job.file).collect();
        let builds: Vec<String> =
            self.failed_jobs().filter(|job| !broken.contains(&*job.file)).map(Job::name).collect();
        let is_top = |folder: &str| folder == "." || self.config().shaders.iter().any(|top| top.path == folder);
        let ancestors = |file| {
            std::iter::successors(Some(file), |name: &&str| Some(split(name).0).filter(|folder| !is_top(folder)))
        };
        let kept = self.analysis.outcomes.iter().map(|(job, _)| &*job.file).filter(|file| !broken.contains(file));
        let needed: BTreeSet<&str> = kept.flat_map(ancestors).collect();
        let highest = broken.iter().filter_map(|file| ancestors(file).take_while(|name| !needed.contains(name)).last());
        let names: BTreeSet<&str> = highest.chain(builds.iter().map(String::as_str)).collect();
        names.into_iter().map(glob::Pattern::escape).collect()
    }
}

/// The names of the shaders' integer constants that the host declares too.
fn constants_on_host(config: &Config, analysis: &Analysis, shaders: &[Shader]) -> BTreeSet<String> {
    let in_shaders = constants::of_shaders(config, analysis);
    let on_host = constants::of_host(analysis, &in_shaders);
    let host_keys: BTreeSet<String> = on_host.iter().filter_map(|host| constant_key(own_name(&host.name))).collect();
    let in_glsl = shaders.iter().flat_map(|shader| &shader.constants).map(ConstantValue::from);
    let all = in_glsl.chain(in_shaders.into_iter().map(|own| own.constant));
    let integers = all.filter(|own| own.value.is_some_and(|value| value.as_integer().is_some()));
    integers.map(|own| own.name).filter(|name| constant_key(name).is_some_and(|key| host_keys.contains(&key))).collect()
}

fn can_be_excluded_alone(job: &Job) -> bool {
    job.variant.is_some() && !job.is_further_stage
}

/// The folder that would resolve the most `#include`s that fail.
fn missing_include_folder(config: &Config, tree: &Arc<Tree>, listing: &Listing, headers: &Listing) -> Option<String> {
    let missing = |(file, kind): (&String, &Kind)| -> Vec<String> {
        if let Some(language) = kind.language() {
            let (build, _) = external_build(config, &Job::whole(file, *kind), language, &Reader::new(tree));
            return [missing_includes(&build.preprocessed), build.missing_modules].concat();
        }
        if !kind.is_preprocessed() || !tree.source(file).is_ok_and(|source| kind.compiles_alone(&source)) {
            return Vec::new();
        }
        let options = build_options(config, &Job::whole(file, *kind), &Reader::new(tree));
        missing_includes(&GlslBuild::new(file, None, config.target, options).preprocessed)
    };
    let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
    for name in listing.par_iter().flat_map(missing).collect::<Vec<_>>() {
        let matching = headers.keys().filter(|header| Path::new(header).ends_with(&name));
        let holders = matching.filter_map(|header| header.strip_suffix(&name));
        holders.for_each(|folder| *votes.entry(folder.strip_suffix('/').unwrap_or(".")).or_default() += 1);
    }
    votes.retain(|folder, _| config.include.iter().all(|known| known.path != *folder));
    let is_inside = |folder: &str| config.shaders.iter().any(|top| is_within(folder, &top.path));
    votes.into_iter().max_by_key(|&(folder, votes)| (is_inside(folder), votes)).map(|(folder, _)| folder.to_owned())
}

fn missing_includes(text: &Preprocessed) -> Vec<String> {
    let failed = text.diagnostics.iter().filter(|diagnostic| diagnostic.kind == DiagnosticKind::Io);
    let directives = failed.filter_map(|diagnostic| diagnostic.location.as_ref());
    directives
        .filter_map(|place| Some(place.text().trim_end_matches(['"', '>']).rsplit(['"', '<']).next()?.to_owned()))
        .collect()
}

fn glsl_shaders(config: &Config, analysis: &Analysis) -> Vec<Shader> {
    let compiled =
        analysis.outcomes.iter().filter(|(job, outcome)| job.kind.is_preprocessed() && outcome.shader.is_some());
    let read = |job: &Job| {
        let build = glsl_build(config, job, &Reader::new(&analysis.tree));
        let Contract { blocks, structs, constants, descriptors, .. } =
            Contract::parse(&build.preprocessed, &build.options).0;
        Shader { file: job.file.clone(), blocks, structs, constants, descriptors }
    };
    compiled.map(|(job, _)| job).collect::<Vec<_>>().into_par_iter().map(read).collect()
}

fn reflected(analysis: &Analysis) -> BTreeMap<String, Vec<Reflected>> {
    let mut reflected: BTreeMap<String, Vec<Reflected>> = BTreeMap::new();
    for (job, outcome) in analysis.outcomes.iter().filter(|(job, _)| !job.kind.is_preprocessed()) {
        for variable in outcome.shader.iter().flat_map(|shader| &shader.blocks) {
            let block = &variable.block;
            let name = if variable.is_named_by_instance { normalized_name(&block.name) } else { block.name.clone() };
            let found = Reflected { file: job.file.clone(), layout: Layout::of(variable), slot: block.slot() };
            reflected.entry(name).or_default().push(found);
        }
    }
    reflected
}
