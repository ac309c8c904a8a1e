//! The configuration: what `guard.toml`, or a command line in its place, says.

mod build_log;
mod compilers;
mod device;
mod exclusions;
mod file;
pub(crate) mod interface;
mod pairs;
mod variants;

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use shaderpact_contract::{DefineValue, Source};

pub(crate) use compilers::{Command, CompilerSettings, Compilers};
pub use device::DeviceProfile;
pub(crate) use pairs::{ConstantCopies, DeclarationRef, Pair, own_name};
pub(crate) use variants::{Settings, Variant, Variants, matches};

use crate::paths::Root;
use crate::waiver::Waiver;
use crate::{Error, Location};

/// Macros, as name and replacement.
pub(crate) type Defines = Vec<(String, String)>;

/// What to check, and against what.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("guard.toml");
/// std::fs::write(&path, "shaders = ['shaders']\n[device]\nmax-push-constants-size = 256")?;
/// let config = shaderpact_guard::Config::load(&path)?;
/// assert_eq!(config.device().max_push_constants_size, 256);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) root: Root,
    /// The file's name in `root`, or [`COMMAND_LINE`].
    pub(crate) name: String,
    pub(crate) contract: Vec<Listed>,
    pub(crate) portable: Vec<Listed>,
    pub(crate) shaders: Vec<Listed>,
    pub(crate) host: Vec<Listed>,
    /// Where the host's build output is. If this is empty, the whole tree is searched.
    pub(crate) debug_info: Vec<Listed>,
    pub(crate) include: Vec<Listed>,
    pub(crate) exclude: exclusions::Exclusions,
    pub(crate) defines: Defines,
    pub(crate) target: Target,
    pub(crate) variants: Variants,
    pub(crate) build_logs: Vec<Listed>,
    /// The response files that the logs name.
    pub(crate) response_files: BTreeSet<String>,
    pub(crate) modules: Vec<ModuleSource>,
    pub(crate) pipelines: Vec<Pipeline>,
    pub(crate) interface: interface::Settings,
    /// Whether the host takes the struct of each block from generated pipelines, so that none is left to compare.
    pub(crate) has_generated_structs: bool,
    pub(crate) gates: Vec<Gate>,
    pub(crate) pairs: Vec<Pair>,
    pub(crate) constants: Vec<ConstantCopies>,
    pub(crate) waivers: Vec<Waiver>,
    pub(crate) device: DeviceProfile,
    pub(crate) compilers: Compilers,
    /// Whether macros, include folders or build logs were added after its file was read.
    pub(crate) is_amended: bool,
}

/// Stands in for the file's name in a configuration that has no file.
const COMMAND_LINE: &str = "<command line>";

impl Config {
    /// Reads a `guard.toml`. The paths in it are relative to the folder that `path` names, even if it is a link.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let source = Source::read(path).map_err(|error| Error::unreadable(path.display().to_string(), &error))?;
        Self::parse(path, source.text())
    }

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        file::parse(Self { root: Root::new(path.parent().unwrap_or(path)), name, ..Self::default() }, text)
    }

    /// A configuration without a file, and so without a lock: these headers are the contract, and these files and
    /// folders hold the shaders. Paths are relative to the working directory.
    pub fn from_paths(contract: &[impl AsRef<Path>], shaders: &[impl AsRef<Path>]) -> Self {
        let config = Self { name: COMMAND_LINE.to_owned(), ..Self::default() };
        Self { contract: config.arguments(contract), shaders: config.arguments(shaders), ..config }
    }

    /// Adds folders, relative to the working directory, for `#include` to search.
    pub fn include(mut self, folders: &[impl AsRef<Path>]) -> Self {
        self.include.extend(self.arguments(folders));
        self.is_amended |= !folders.is_empty();
        self
    }

    /// Looks for the host's debug information in these files and folders, relative to the working directory, in place
    /// of those under `debug-info`. With none, it changes nothing.
    pub fn debug_info(mut self, paths: &[impl AsRef<Path>]) -> Self {
        if !paths.is_empty() {
            self.debug_info = self.arguments(paths);
        }
        self
    }

    /// Defines a macro for the contract and for every shader.
    pub fn define(mut self, name: &str, replacement: &str) -> Result<Self, Error> {
        let define =
            DefineValue::Text(replacement).define(name).map_err(|message| Error::in_file(COMMAND_LINE, message))?;
        self.defines.retain(|(other, _)| other != name);
        self.defines.push(define);
        self.is_amended = true;
        Ok(self)
    }

    /// Adds the builds that these logs, relative to the working directory, have compiler command lines for.
    pub fn build_logs(mut self, logs: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let logs = self.arguments(logs);
        self.is_amended |= !logs.is_empty();
        build_log::add(&mut self, logs).map(|()| self)
    }

    /// The `[device]` table.
    pub fn device(&self) -> &DeviceProfile {
        &self.device
    }

    /// The folder that the paths of the configuration, and of a report, are relative to.
    pub fn folder(&self) -> &Path {
        self.root.folder()
    }

    /// Converts paths that start from the working directory.
    pub(crate) fn arguments(&self, paths: &[impl AsRef<Path>]) -> Vec<Listed> {
        let listed =
            |path: &Path| Listed { path: self.root.name_from_cwd(path), location: Location::file(COMMAND_LINE) };
        paths.iter().map(|path| listed(path.as_ref())).collect()
    }

    /// All of the configuration that a job may depend on. That leaves out the path to its folder, and the keys that
    /// concern only the host's structs. Each job keeps track of its own variant.
    pub(crate) fn fingerprint(&self) -> String {
        let relevant = Self {
            root: Root::default(),
            debug_info: Vec::new(),
            pairs: Vec::new(),
            variants: Variants::default(),
            ..self.clone()
        };
        format!("{relevant:?}")
    }

    /// The name of the lock: `guard.lock` for `guard.toml`. Two configurations in one folder have two locks.
    pub(crate) fn lock_name(&self) -> Option<String> {
        let stem = self.name.strip_suffix(".toml").unwrap_or(&self.name);
        (self.name != COMMAND_LINE).then(|| format!("{stem}.lock"))
    }

    /// The macros of one build of a source: the common ones, overridden by the variant's.
    pub(crate) fn defines_of(&self, source: &str, name: Option<&str>) -> Defines {
        self.variants.get(source, name).map_or_else(|| self.defines.clone(), |own| self.defines_with(&own.settings))
    }

    pub(crate) fn defines_with(&self, own: &Settings) -> Defines {
        self.defines.iter().filter(|(name, _)| !own.decides(name)).chain(&own.defines).cloned().collect()
    }

    /// The include folders of one build of a source: the variant's, and then the common ones.
    pub(crate) fn include_of(&self, source: &str, name: Option<&str>) -> Vec<&str> {
        let own = self.variants.get(source, name).into_iter().flat_map(|variant| &variant.settings.include);
        own.chain(self.include.iter().map(|folder| &folder.path)).map(String::as_str).collect()
    }

    pub(crate) fn target_of(&self, source: &str, name: Option<&str>) -> Target {
        self.variants.get(source, name).and_then(|variant| variant.settings.target).unwrap_or(self.target)
    }

    /// Whether `exclude` has a pattern of the form `file#name` that matches a build.
    pub(crate) fn excludes_build(&self, name: &str) -> bool {
        self.exclude.matches_build(name)
    }

    /// Whether `exclude` matches a file, or a folder around it.
    pub(crate) fn excludes(&self, name: &str) -> bool {
        let mut names = Path::new(name).ancestors().filter_map(Path::to_str);
        names.any(|name| self.exclude.matches(name))
    }
}

/// The name of a macro, without any parameters.
fn macro_name(head: &str) -> &str {
    head.split('(').next().unwrap_or(head)
}

/// A path that the configuration lists, with the location of that entry. Some hold a name that is not a path.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub path: String,
    pub location: Location,
}

/// The Vulkan version that sources are compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, Deserialize)]
pub(crate) enum Target {
    #[serde(rename = "vulkan1.0")]
    Vulkan10,
    #[serde(rename = "vulkan1.1")]
    Vulkan11,
    #[serde(rename = "vulkan1.2")]
    Vulkan12,
    #[default]
    #[serde(rename = "vulkan1.3")]
    Vulkan13,
    #[serde(rename = "vulkan1.4")]
    Vulkan14,
}

/// The source of a prebuilt module, where the file names do not tell.
#[derive(Clone, Debug)]
pub(crate) struct ModuleSource {
    pub file: Listed,
    pub source: Listed,
}

/// Stages that run together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pipeline {
    /// What generated code calls it.
    pub name: Option<String>,
    /// The name of the layout that it shares with others.
    pub layout: Option<String>,
    /// The entry points that it runs, if not all of its modules'.
    pub entry_points: Vec<Listed>,
    /// Each stage's file, followed by `#name` for a variant.
    pub stages: Vec<Listed>,
    pub location: Location,
}

/// An image that may be read only once a bit of a block's member has been found set.
#[derive(Clone, Debug)]
pub(crate) struct Gate {
    /// At least one of `image` and `slot` is given.
    pub image: Option<String>,
    /// The image's set and binding.
    pub slot: Option<(u32, u32)>,
    /// The block's name and the path to its member, joined by dots.
    pub mask: String,
    /// The name of a constant of the contract.
    pub bit: String,
    pub location: Location,
}
