//! What a project's shaders and host code declare, before there is a contract.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shaderpact_contract::{Block, Constant, Contract, DiagnosticKind, Preprocessed, Slot, Struct};

use super::folders::Folders;
use super::guess::constants;
use super::{flags, missing};
use crate::config::{Listed, own_name};
use crate::layout::{Layout, plain_name};
use crate::paths::{is_within, split};
use crate::project::outside::settle_kinds;
use crate::project::sweep::{Listing, sweep};
use crate::project::tree::{Edits, Reader, Tree};
use crate::project::{Cache, Depth, Job, Project, Survey, build_options, glsl_build, outside_build, survey};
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
    /// A check of that.
    pub survey: Survey,
    /// The folders of other people's code that lie among the project's own.
    pub foreign: Vec<String>,
    pub shaders: Vec<Shader>,
    /// By name; one that has only its variable's name is under the plain form of that.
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
    /// Reads the shaders under `start` as `given` says to compile them. It needs the threads of [`Project::in_pool`].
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
        let found = |folder: &String| sweep(&config, &tree, folder, Kind::of_shader, &mut Report::default());
        let mut listing: Listing = shaders.iter().flat_map(found).collect();
        settle_kinds(&config, &tree, &mut listing);
        if listing.is_empty() {
            return Err(Error::in_file(start, "it holds no shader and no module"));
        }
        // A header that one new folder makes visible may need the next.
        while let Some(folder) = missing_include_folder(&config, &tree, &listing, &headers) {
            config.include.push(listed(&folder));
        }

        let mut project = Project::new(config);
        let mut survey = survey(&project, Edits::new(), Depth::Modules, &Cache::default());
        let variants = flags::variants(&project.config, &survey);
        if !variants.is_empty() {
            let drafted =
                Config::parse(&project.config.folder().join(super::CONFIG), &format!("shaders = ['.']{variants}"))?;
            project.config.variants.extend(&drafted.variants);
            survey = self::survey(&project, Edits::new(), Depth::Modules, &Cache::of(&survey));
        }
        let broken = missing::first_errors(&project.config, &survey);
        let shaders = glsl_shaders(&project.config, &survey);
        let declared = constants::of_shaders(&project.config, &survey);
        let on_host = constants::of_host(&survey, &declared);
        let keys: BTreeSet<String> = on_host.iter().filter_map(|host| constant_key(own_name(&host.name))).collect();
        let in_glsl = shaders.iter().flat_map(|shader| &shader.constants).map(ConstantValue::from);
        let all = in_glsl.chain(declared.into_iter().map(|(constant, _)| constant));
        let integers = all.filter(|own| own.value.is_some_and(|value| value.as_integer().is_some()));
        let on_host = integers
            .map(|own| own.name)
            .filter(|name| constant_key(name).is_some_and(|key| keys.contains(&key)))
            .collect();
        Ok(Self { reflected: reflected(&survey), project, survey, foreign, shaders, broken, on_host, variants })
    }

    pub fn config(&self) -> &Config {
        &self.project.config
    }

    /// Whether a file that must be excluded as a whole has a build that compiles.
    pub fn excludes_working_builds(&self) -> bool {
        let working = self.working_files();
        self.failed_jobs().any(|job| !can_be_excluded_alone(job) && working.contains(&*job.file))
    }

    /// The folders of `shaders`, without those that the exclusions would leave empty, unless that is all of them.
    pub fn useful_folders(&self) -> Vec<String> {
        let kept = self.survey.done.iter().filter(|(job, done)| !job.kind.is_host() && done.report.errors.is_empty());
        let all = self.config().shaders.iter().map(|folder| folder.path.clone());
        let useful: Vec<String> =
            all.clone().filter(|folder| kept.clone().any(|(job, _)| is_within(&job.file, folder))).collect();
        if useful.is_empty() { all.collect() } else { useful }
    }

    fn failed_jobs(&self) -> impl Iterator<Item = &Job> {
        let failed =
            self.survey.done.iter().filter(|(job, done)| !job.kind.is_host() && !done.report.errors.is_empty());
        failed.map(|(job, _)| job)
    }

    fn working_files(&self) -> BTreeSet<&str> {
        self.survey.done.iter().filter(|(_, done)| done.shader.is_some()).map(|(job, _)| &*job.file).collect()
    }

    /// Patterns for the sources that do not compile: the highest folder that holds nothing else, or else the file, or
    /// else those of its variants that fail.
    pub fn exclusions(&self) -> Vec<String> {
        let working = self.working_files();
        let is_lost = |job: &&Job| !can_be_excluded_alone(job) || !working.contains(&*job.file);
        let broken: BTreeSet<&str> = self.failed_jobs().filter(is_lost).map(|job| &*job.file).collect();
        let builds: Vec<String> =
            self.failed_jobs().filter(|job| !broken.contains(&*job.file)).map(Job::name).collect();
        let is_top = |folder: &str| folder == "." || self.config().shaders.iter().any(|top| top.path == folder);
        let ancestors = |file| {
            std::iter::successors(Some(file), |name: &&str| Some(split(name).0).filter(|folder| !is_top(folder)))
        };
        let kept = self.survey.done.iter().map(|(job, _)| &*job.file).filter(|file| !broken.contains(file));
        let needed: BTreeSet<&str> = kept.flat_map(ancestors).collect();
        let highest = broken.iter().filter_map(|file| ancestors(file).take_while(|name| !needed.contains(name)).last());
        highest
            .chain(builds.iter().map(String::as_str))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(glob::Pattern::escape)
            .collect()
    }
}

fn can_be_excluded_alone(job: &Job) -> bool {
    job.variant.is_some() && !job.is_further_stage
}

/// The folder that would resolve the most `#include`s that fail.
fn missing_include_folder(config: &Config, tree: &Arc<Tree>, listing: &Listing, headers: &Listing) -> Option<String> {
    let missing = |(file, kind): (&String, &Kind)| -> Vec<String> {
        if let Some(language) = kind.language() {
            let (build, _) = outside_build(config, &Job::whole(file, *kind), language, &Reader::new(tree));
            return [missing_includes(&build.preprocessed), build.missing_modules].concat();
        }
        if !kind.is_preprocessed() || !tree.source(file).is_ok_and(|source| kind.compiles_alone(&source)) {
            return Vec::new();
        }
        let build = GlslBuild::new(
            file,
            None,
            config.target,
            build_options(config, &Job::whole(file, *kind), &Reader::new(tree)),
        );
        missing_includes(&build.preprocessed)
    };
    let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
    for name in listing.par_iter().flat_map(missing).collect::<Vec<_>>() {
        let holders = headers
            .keys()
            .filter(|header| Path::new(header).ends_with(&name))
            .filter_map(|header| header.strip_suffix(&name));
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

fn glsl_shaders(config: &Config, survey: &Survey) -> Vec<Shader> {
    let compiled = survey.done.iter().filter(|(job, outcome)| job.kind.is_preprocessed() && outcome.shader.is_some());
    let read = |job: &Job| {
        let build = glsl_build(config, job, &Reader::new(&survey.tree));
        let Contract { blocks, structs, constants, .. } = Contract::parse(&build.preprocessed, &build.options).0;
        Shader { file: job.file.clone(), blocks, structs, constants }
    };
    compiled.map(|(job, _)| job).collect::<Vec<_>>().into_par_iter().map(read).collect()
}

fn reflected(survey: &Survey) -> BTreeMap<String, Vec<Reflected>> {
    let mut reflected: BTreeMap<String, Vec<Reflected>> = BTreeMap::new();
    for (job, outcome) in survey.done.iter().filter(|(job, _)| !job.kind.is_preprocessed()) {
        for variable in outcome.shader.iter().flat_map(|shader| &shader.blocks) {
            let block = &variable.block;
            let name = if variable.is_named_by_instance { plain_name(&block.name) } else { block.name.clone() };
            let found = Reflected { file: job.file.clone(), layout: Layout::of(variable), slot: block.slot() };
            reflected.entry(name).or_default().push(found);
        }
    }
    reflected
}
