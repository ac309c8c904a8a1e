//! A check from end to end: plan the jobs, run each file's on its own, then judge what spans files.

mod bless;
mod cache;
mod glsl;
mod job;
mod judge;
mod layouts;
mod locked;
mod plan;
mod survey;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::{Contract, Diagnostic, Options};

pub(crate) use self::cache::Cache;
pub(crate) use self::glsl::{GlslBuild, is_shader};
pub(crate) use self::job::{Depth, Job, Role};
pub(crate) use self::survey::Survey;
use crate::config::{Defines, Listed};
use crate::root::is_within;
use crate::sweep::Kind;
use crate::tree::{Edits, Reader, Tree};
use crate::{Config, Error, Location, Report};

/// glslang recurses through expressions; only the pages that are touched cost memory.
const STACK_BYTES: usize = 64 << 20;

/// Checks a tree of shaders and host code against its contract.
///
/// ```
/// use shaderpact_guard::{Config, Guard, Rule};
///
/// # let folder = tempfile::tempdir()?;
/// # let write = |name, text| std::fs::write(folder.path().join(name), text);
/// write("guard.toml", "contract = ['limits.glsl']\nhost = ['.']")?;
/// write("limits.glsl", "const int MAX_LIGHTS = 8;")?;
/// write("lights.hpp", "constexpr int kMaxLights = 8;")?;
///
/// let report = Guard::new(Config::load(folder.path().join("guard.toml"))?).check();
/// assert_eq!(report.findings[0].rule, Rule::Redeclared);
/// assert_eq!(report.findings[0].location.to_string(), "lights.hpp:1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Guard {
    pub(crate) config: Config,
    /// The files and folders to check, if not the whole tree.
    only: Option<Vec<Listed>>,
    /// The configuration's own host folders, if others have taken their place.
    replaced_host: Option<Vec<Listed>>,
    cache: Option<PathBuf>,
    pub(crate) progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

/// The SPIR-V of one build of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompiledModule {
    /// The source, relative to `guard.toml`, followed by `#name` for a variant.
    pub name: String,
    /// The very words that were checked.
    pub words: Vec<u32>,
    /// Where a build script puts it, relative to `OUT_DIR`.
    pub(crate) output: String,
}

impl Guard {
    /// A guard for the whole of a configuration, with no cache.
    pub fn new(config: Config) -> Self {
        Self { config, only: None, replaced_host: None, cache: None, progress: None }
    }

    /// The configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Checks only these files and folders, given from the working directory, and the pipelines that they are part of.
    /// Any shader may include a header, so naming one of the tree's headers checks the whole tree.
    pub fn only(mut self, paths: &[impl AsRef<Path>]) -> Self {
        let (config, paths) = (&self.config, self.config.arguments(paths));
        let is_header =
            |path: &Listed| Kind::of_shader(&path.path) == Some(Kind::Glsl) && config.root.path(&path.path).is_file();
        let is_listed = |path: &Listed| {
            let mut listed = config.shaders.iter().chain(&config.host).chain(&config.contract);
            config.root.path(&path.path).exists() && listed.any(|listed| is_within(&path.path, &listed.path))
        };
        self.only = Some(paths).filter(|paths| !(paths.iter().any(is_header) && paths.iter().all(is_listed)));
        self
    }

    /// Looks for host code in these folders, relative to `guard.toml`, in place of those that it lists.
    ///
    /// This is for a crate that reaches a workspace's `guard.toml` through a link. A folder takes over the locked
    /// counts of the listed one that ends with it, as `src` does for `runtime/src`.
    pub fn host(mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let listed = |path| Listed { path: self.config.root.name(path), location: Location::file(&self.config.name) };
        let folders = folders.into_iter().map(listed).collect();
        self.replaced_host.get_or_insert(std::mem::replace(&mut self.config.host, folders));
        self
    }

    /// Keeps each file's result in this folder, so that the next check repeats only what has changed.
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache = Some(folder.into());
        self
    }

    /// Has long work call `report` with the steps done and the steps in all.
    pub fn progress(mut self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Runs every rule.
    pub fn check(&self) -> Report {
        let cache = self.cache.as_deref().map(Cache::open).unwrap_or_default();
        let survey = self.in_pool(|| self.survey(Edits::new(), Depth::Modules, &cache));
        if let (Some(folder), Ok(survey)) = (&self.cache, &survey) {
            cache.save(folder, survey, self.only.is_some());
        }
        survey.map_or_else(Report::from, |survey| self.judge(&survey))
    }

    /// Runs every rule, and gives back the modules that were compiled for it. Use them only if the report passed.
    pub fn compile(&self) -> (Report, Vec<CompiledModule>) {
        match self.fresh_survey(Depth::KeepModules) {
            Ok(survey) => (self.judge(&survey), survey.modules()),
            Err(error) => (error.into(), Vec::new()),
        }
    }

    /// The files that a check reads and the folders that it searches: what to watch for changes.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.fresh_survey(Depth::Sources).map(|survey| survey.inputs(&self.config)).unwrap_or_default()
    }

    pub(crate) fn fresh_survey(&self, depth: Depth) -> Result<Survey, Error> {
        self.in_pool(|| self.survey(Edits::new(), depth, &Cache::default()))
    }

    /// Runs `work` on threads whose stacks are deep enough for a compiler.
    pub(crate) fn in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        Ok(pool
            .map_err(|error| Error::in_file(&self.config.name, format!("cannot start threads: {error}")))?
            .install(work))
    }

    pub(crate) fn tree(&self, edits: Edits) -> Arc<Tree> {
        Tree::new(self.config.root.clone(), edits)
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").field("config", &self.config).field("cache", &self.cache).finish_non_exhaustive()
    }
}

/// What the preprocessor needs to read files as the configuration says.
pub(crate) fn options(config: &Config, reader: &Arc<Reader>, defines: Defines) -> Options {
    let include_dirs = config.include.iter().map(|folder| PathBuf::from(&folder.path)).collect();
    Options { include_dirs, defines, files: reader.clone(), ..Options::default() }
}

pub(crate) fn load_contract(config: &Config, reader: &Arc<Reader>) -> (Contract, Vec<Diagnostic>) {
    let files: Vec<&str> = config.contract.iter().map(|file| &*file.path).collect();
    Contract::load(&files, &options(config, reader, config.defines.clone()))
}
