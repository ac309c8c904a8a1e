//! Finds the source that each prebuilt module was compiled from.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use shaderpact_contract::Shader;

use super::tree::Tree;
use super::{Job, Role};
use crate::Config;
use crate::paths::split;
use crate::read::Kind;
use crate::read::glsl::stage;
use crate::read::spirv::Module;

/// The build of a source that a module's name, or the configuration, points to.
#[derive(Debug)]
pub(crate) struct Origin {
    pub job: Job,
    /// Whether it is among the shaders that are checked.
    pub is_checked: bool,
    /// Whether the guard compiles it: it is checked, and is a whole shader in a language that the guard has.
    pub is_compiled: bool,
    /// Whether a `[[module]]` or a build log names it.
    is_configured: bool,
}

impl Origin {
    pub fn key(&self) -> String {
        format!("{self:?}")
    }

    /// Whether the module's stage and language allow this source.
    pub fn may_have_built(&self, module: &Module, shader: &Shader) -> bool {
        let kind = self.job.kind;
        let has_stage = kind.stage().is_none_or(|stage| shader.stages.iter().any(|entry| entry.stage == Some(stage)));
        let has_language = match module.is_from_hlsl() {
            Some(true) => !self.is_compiled,
            Some(false) => kind.language().is_none(),
            None => true,
        };
        self.is_configured || has_stage && has_language
    }
}

/// The origin of each prebuilt module that has one.
#[derive(Default)]
pub(crate) struct Origins(HashMap<String, Origin>);

impl Origins {
    /// Pairs the modules among `jobs` with sources among `all`, which are the jobs of the whole tree.
    pub fn new(config: &Config, tree: &Tree, jobs: &[Job], all: &[Job]) -> Self {
        let sources = Sources::new(config, tree, all);
        let modules = jobs.par_iter().filter(|job| job.kind.is_prebuilt());
        Self(modules.filter_map(|job| Some((job.file.clone(), sources.origin(&job.file)?))).collect())
    }

    pub fn of(&self, module: &str) -> Option<&Origin> {
        self.0.get(module)
    }
}

struct Sources<'a> {
    tree: &'a Tree,
    /// The source that a `[[module]]` gives each module.
    configured: HashMap<&'a str, &'a str>,
    /// The build that a log shows to write each module.
    logged: HashMap<&'a str, &'a Job>,
    /// Each build of a source, under each file name that its module is commonly given.
    by_name: HashMap<String, Vec<&'a Job>>,
    builds: HashMap<String, &'a Job>,
    /// The folder and the plain name of each module.
    modules: HashSet<(&'a str, String)>,
}

/// A file's name without its folder, in lower case, and with `_` read as `.`.
fn normalized(name: &str) -> String {
    split(name).1.to_lowercase().replace('_', ".")
}

fn without_extension(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(stem, _)| stem)
}

/// How many of the innermost folders of two files have the same names.
fn shared_folders(a: &str, b: &str) -> usize {
    split(a).0.rsplit('/').zip(split(b).0.rsplit('/')).take_while(|(a, b)| a == b).count()
}

impl<'a> Sources<'a> {
    fn new(config: &'a Config, tree: &'a Tree, all: &'a [Job]) -> Self {
        let mut by_name: HashMap<String, Vec<&Job>> = HashMap::new();
        let mut builds = HashMap::new();
        for job in all.iter().filter(|job| job.role == Role::Full && job.kind.is_shader_source()) {
            // `sky.frag.glsl` may become `sky.frag.glsl.spv`, `sky.frag.spv`, `sky_frag.spv` or `sky.spv`.
            let file = normalized(&job.file);
            let staged = file.strip_suffix(".glsl").unwrap_or(&file);
            let stem = without_extension(staged).filter(|_| !job.kind.may_be_header()).unwrap_or(staged);
            let variant = job.suffix().map(|name| format!(".{}", normalized(&name))).unwrap_or_default();
            for name in BTreeSet::from([&*file, staged, stem]) {
                by_name.entry(format!("{name}{variant}")).or_default().push(job);
            }
            builds.insert(job.name(), job);
        }
        let configured = config.modules.iter().map(|listed| (&*listed.file.path, &*listed.source.path)).collect();
        let outputs = |job: &'a Job| {
            let variant = config.variants.get(&job.file, job.variant.as_deref());
            variant.into_iter().flat_map(|variant| &variant.outputs).map(move |module| (&**module, job))
        };
        let logged = all.iter().filter(|job| job.role == Role::Full).flat_map(outputs).collect();
        let modules =
            all.iter().filter(|job| job.kind.is_prebuilt()).map(|job| (split(&job.file).0, normalized(&job.file)));
        Self { tree, configured, logged, by_name, builds, modules: modules.collect() }
    }

    fn compiles_alone(&self, job: &Job) -> bool {
        self.tree.source(&job.file).is_ok_and(|source| job.kind.compiles_alone(&source))
    }

    fn origin(&self, module: &str) -> Option<Origin> {
        let checked = |job: &Job, is_configured| Origin {
            job: job.clone(),
            is_checked: true,
            is_compiled: self.compiles_alone(job),
            is_configured,
        };
        if let Some(source) = self.configured.get(module) {
            // A module declares its own stage, so `sky.glsl#vert` means the same as `sky.glsl`.
            let is_stage = |&(_, last): &(&str, &str)| stage::named(last).is_some();
            let whole = source.rsplit_once(['#', '.']).filter(is_stage).filter(|_| source.contains('#'));
            return self.builds.get(*source).or_else(|| self.builds.get(whole?.0)).map(|job| checked(job, true));
        }
        if let Some(job) = self.logged.get(module) {
            return Some(checked(job, true));
        }
        // A file of exactly that name beside it is its source even if it is excluded, as HLSL named `sky.vert` must be.
        if let Some(file) = without_extension(module)
            && !self.builds.contains_key(file)
            && self.tree.exists(file)
            && let Some(kind) = Kind::of_shader(file).filter(|kind| kind.is_shader_source())
        {
            let job = Job::whole(file, kind);
            return Some(Origin { job, is_checked: false, is_compiled: false, is_configured: false });
        }
        self.best_match(module).map(|job| checked(job, false))
    }

    /// The one source that fits best: by the longest common start of the names, and then by the folders.
    fn best_match(&self, module: &str) -> Option<&'a Job> {
        let file = normalized(module);
        let whole = without_extension(&file)?;
        let is_beside = |job: &Job| split(&job.file).0 == split(module).0;
        let fitting = std::iter::successors(Some(whole), |name| without_extension(name)).map(|name| {
            // `sky.frag.spv` is no build of `sky.vert`, but it may be one of `sky.slang`.
            let fits = |job: &&Job| name == whole || job.kind.stage().is_none() || name == normalized(&job.file);
            let is_shader = |job: &&Job| !job.kind.may_be_header() || self.compiles_alone(job);
            self.by_name.get(name).into_iter().flatten().copied().filter(fits).filter(is_shader).collect::<Vec<_>>()
        });
        let fitting: Vec<Vec<&Job>> = fitting.filter(|jobs| !jobs.is_empty()).collect();
        let beside = fitting.iter().find(|jobs| jobs.iter().any(|job| is_beside(job)));
        let jobs = beside.or(fitting.first())?;
        let nearness = |job: &Job| (is_beside(job), shared_folders(&job.file, module));
        let best = jobs.iter().map(|job| nearness(job)).max()?;
        let [job] = jobs.iter().filter(|job| nearness(job) == best).collect::<Vec<_>>()[..] else { return None };
        // If the source has a module of this name in its own folder, then a module elsewhere is not built from it.
        (is_beside(job) || !self.modules.contains(&(split(&job.file).0, file.clone()))).then_some(job)
    }
}
