//! The one public way into a project. Every front end goes through it, and gets data back.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Listed;
use crate::interface::Interface;
use crate::paths::is_within;
use crate::project::tree::Edits;
use crate::project::{self, Depth, Project, gives_module};
use crate::read::Kind;
use crate::{Additions, CompiledModule, Config, Error, HostLanguage, Location, Report, Trial, emit, mutate, reflect};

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
    pub(crate) project: Project,
}

impl Guard {
    /// A guard for the whole of a configuration, with no cache.
    pub fn new(config: Config) -> Self {
        Self { project: Project::new(config) }
    }

    /// The configuration.
    pub fn config(&self) -> &Config {
        &self.project.config
    }

    /// Checks only these files and folders, given from the working directory, and the pipelines that they are part of.
    /// Any shader may include a header or read a struct of the host, so naming either checks the whole tree.
    pub fn only(mut self, paths: &[impl AsRef<Path>]) -> Self {
        let config = &self.project.config;
        let paths = config.arguments(paths);
        let is_listed = |path: &Listed| {
            let mut listed = config.shaders.iter().chain(&config.host).chain(&config.contract);
            config.root.path(&path.path).exists() && listed.any(|listed| is_within(&path.path, &listed.path))
        };
        // A path that the configuration does not cover is checked on its own, so that it is not passed over.
        let needs_whole_tree =
            paths.iter().any(|path| self.may_affect_any_shader(&path.path)) && paths.iter().all(is_listed);
        self.project.only = (!needs_whole_tree).then_some(paths);
        self
    }

    /// Whether a path is a header, an imported module, or host code that shaders are compared with.
    fn may_affect_any_shader(&self, path: &str) -> bool {
        let config = &self.project.config;
        let is_imported = |kind: Kind| {
            let has_modules = kind.language().is_some() || kind.has_imports();
            has_modules && !gives_module(config, &self.project.tree(Edits::new()), path, kind)
        };
        let may_be_header = Kind::of_shader(path).is_some_and(|kind| kind.may_be_header() || is_imported(kind));
        may_be_header && config.root.path(path).is_file() || project::host::may_pair(config, path)
    }

    /// Looks for host code in these folders, relative to `guard.toml`, in place of those that it lists.
    ///
    /// This is for a crate that reaches a workspace's `guard.toml` through a link. A folder takes over the locked
    /// counts of the listed one that ends with it, as `src` does for `runtime/src`.
    pub fn host(mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let listed = |path| Listed {
            path: self.project.config.root.name(path),
            location: Location::file(&self.project.config.name),
        };
        let folders = folders.into_iter().map(listed).collect();
        self.project.replaced_host.get_or_insert(std::mem::replace(&mut self.project.config.host, folders));
        self
    }

    /// Keeps each file's result in this folder, so that the next check repeats only what has changed.
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.project.cache = Some(folder.into());
        self
    }

    /// Sets a callback for long work. It is given the number of steps done and the total.
    pub fn progress(mut self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        self.project.progress = Some(Arc::new(report));
        self
    }

    /// Runs every rule.
    pub fn check(&self) -> Report {
        self.project.check()
    }

    /// Runs every rule, and gives back the modules that were compiled for it. Use them only if the report passed.
    pub fn compile(&self) -> (Report, Vec<CompiledModule>) {
        match self.project.analyze_uncached(Depth::KeepModules) {
            Ok(analysis) => (project::make_report(&self.project, &analysis), analysis.modules()),
            Err(error) => (error.into(), Vec::new()),
        }
    }

    /// Runs every rule, and describes the pipelines of the modules that passed.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let write = |name, text| std::fs::write(folder.path().join(name), text);
    /// write("guard.toml", "shaders = ['.']")?;
    /// write("fill.comp", "#version 450\nlayout(binding = 7) buffer Out { uint word; };\nvoid main() { word = 1; }")?;
    /// let interface = Guard::new(Config::load(folder.path().join("guard.toml"))?).interface().unwrap();
    /// assert_eq!((&*interface.pipelines[0].name, interface.sets[0].bindings[0].number), ("fill", 7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn interface(&self) -> Result<Interface, Box<Report>> {
        emit::checked_interface(&self.project)
    }

    /// The files that a check reads and the folders that it searches: what to watch for changes.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.project.analyze_uncached(Depth::Sources).map(|analysis| analysis.inputs(self.config())).unwrap_or_default()
    }

    /// Writes `guard.lock`, and reports what it would not approve. The report's `unverified` is what it newly accepts.
    ///
    /// A count is raised freely. It is lowered only with `lower`, or if its file is among `approved`. A stale module
    /// stays stale unless it is among `approved`, whose paths start from the working directory. If a source cannot be
    /// read or compiled, nothing is written.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let write = |name, text| std::fs::write(folder.path().join(name), text);
    /// write("guard.toml", "contract = ['limits.glsl']\nhost = ['.']")?;
    /// write("limits.glsl", "const int MAX_LIGHTS = 8;")?;
    /// write("lights.rs", "fn has_room(n: i32) -> bool { n < MAX_LIGHTS }")?;
    /// let guard = Guard::new(Config::load(folder.path().join("guard.toml"))?);
    /// assert!(guard.bless(&[], false).passed());
    ///
    /// write("lights.rs", "fn has_room(n: i32) -> bool { n < 8 }")?;
    /// assert!(!guard.check().passed() && !guard.bless(&[], false).passed());
    /// assert!(guard.bless(&[], true).passed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bless(&self, approved: &[&Path], lower: bool) -> Report {
        project::bless(&self.project, approved, lower)
    }

    /// Guesses the pairs of structs and the copies of constants that the configuration lacks. See [`Additions`].
    pub fn find_pairs(&self) -> Result<Additions, Error> {
        Additions::new(&self.project)
    }

    /// The layouts of the blocks under the configuration's `shaders`, in the order given, as tables or as a JSON array.
    /// A host source or a binary that is named there gives its structs. The report has the files that could not be
    /// read.
    pub fn reflect(&self, as_json: bool) -> (String, Report) {
        reflect::reflect(&self.project, as_json)
    }

    /// The contract as host code, or the report of its faults.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard, HostLanguage};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let header = folder.path().join("limits.glsl");
    /// std::fs::write(&header, "const int MAX_LIGHTS = 2 * 4;")?;
    /// let guard = Guard::new(Config::from_paths(&[header], &[""; 0]));
    /// let code = guard.emit(&HostLanguage::Cpp { namespace: "gpu".into() }).unwrap();
    /// assert!(code.contains("MAX_LIGHTS = 8;"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn emit(&self, language: &HostLanguage) -> Result<String, Box<Report>> {
        emit::emit(&self.project, language)
    }

    /// Writes the host code to `file`. A file that already holds it is not touched, so that nothing is rebuilt.
    /// A file that holds anything but generated code is an error, and is left as it is.
    pub fn emit_to(&self, language: &HostLanguage, file: &Path) -> Report {
        emit::emit_to(&self.project, language, file)
    }

    /// Checks that `file` holds the host code, whatever its line ends.
    pub fn check_emitted(&self, language: &HostLanguage, file: &Path) -> Report {
        emit::check_emitted(&self.project, language, file)
    }

    /// Tries every mutation that it knows on a copy of the tree. If the tree does not pass as it is, gives its report.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let write = |name, text| std::fs::write(folder.path().join(name), text);
    /// write("guard.toml", "contract = ['limits.glsl']\nhost = ['.']")?;
    /// write("limits.glsl", "const int MAX_LIGHTS = 8;")?;
    /// write("lights.rs", "fn has_room(n: i32) -> bool { n < MAX_LIGHTS || n == MAX_LIGHTS }")?;
    /// let guard = Guard::new(Config::load(folder.path().join("guard.toml"))?);
    /// assert_eq!(guard.mutate().unwrap().survivors().count(), 2); // Without a lock, either may become an 8.
    /// guard.bless(&[], false);
    /// assert!(guard.mutate().unwrap().passed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mutate(&self) -> Result<Trial, Box<Report>> {
        mutate::mutate(&self.project)
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Project { config, cache, .. } = &self.project;
        f.debug_struct("Guard").field("config", config).field("cache", cache).finish_non_exhaustive()
    }
}
