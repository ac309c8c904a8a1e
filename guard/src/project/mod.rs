//! A project: its files, unsaved edits, compilers, cache and lock.
//!
//! A check plans the jobs, runs each file's on its own, and then judges what spans files. Nothing here prints.

mod accepted;
mod bless;
mod cache;
mod freshness;
pub(crate) mod hints;
pub(crate) mod host;
mod interface;
mod job;
mod judge;
mod lock;
mod locked;
mod origins;
pub(crate) mod outside;
mod pipelines;
mod plan;
mod replaced;
mod shaders;
mod skipped;
mod stages;
mod survey;
pub(crate) mod sweep;
pub(crate) mod tree;
mod variants;
#[cfg_attr(not(feature = "wgsl"), path = "without_wgsl.rs")]
mod wgsl;

use std::path::PathBuf;
use std::sync::Arc;

use shaderpact_contract::{Contract, Diagnostic, Options, Value};

pub(crate) use self::bless::bless;
pub(crate) use self::cache::Cache;
use self::host::HostMemo;
pub(crate) use self::interface::interface;
pub(crate) use self::job::{Depth, Job, Role};
pub(crate) use self::judge::judge;
pub(crate) use self::shaders::{
    Attempt, build_options, further_modules, gives_module, glsl_build, module, outside_build, shader_files,
};
pub use self::survey::CompiledModule;
pub(crate) use self::survey::{Survey, check_contract, survey};
use self::tree::{Edits, Reader, Tree};
pub(crate) use self::variants::blame;
pub(crate) use self::wgsl::attempt;
use crate::config::{Defines, Listed};
use crate::read::Kind;
use crate::read::outside::{Memo, contract};
use crate::{Config, Error, Report};

/// The readers and the analyses recurse; only the pages that are touched cost memory.
const STACK_BYTES: usize = 64 << 20;

/// A configuration, with the part of it that is to be checked.
#[derive(Clone, Default)]
pub(crate) struct Project {
    pub config: Config,
    /// The files and folders to check, if not the whole tree.
    pub only: Option<Vec<Listed>>,
    /// The configuration's own host folders, if others have taken their place.
    pub replaced_host: Option<Vec<Listed>>,
    pub cache: Option<PathBuf>,
    pub host_memo: HostMemo,
    pub memo: Memo,
    pub progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Project {
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// The project of a host that takes the struct of each block from generated code.
    pub fn with_generated_structs(&self) -> Self {
        Self { config: Config { has_generated_structs: true, ..self.config.clone() }, ..self.clone() }
    }

    /// Runs every rule.
    pub fn check(&self) -> Report {
        let check = || {
            let Some(folder) = &self.cache else {
                return judge(self, &survey(self, Edits::new(), Depth::Modules, &Cache::default()));
            };
            let (cache, ()) = rayon::join(|| Cache::open(folder), || self.host_memo.load(folder));
            outside::load_memo(&self.memo, folder);
            let survey = survey(self, Edits::new(), Depth::Modules, &cache);
            let save = || {
                cache.save(folder, &survey, self.only.is_some());
                self.host_memo.save(folder);
                outside::save_memo(&self.memo, folder);
            };
            rayon::join(|| judge(self, &survey), save).0
        };
        self.in_pool(check).unwrap_or_else(Report::from)
    }

    pub fn fresh_survey(&self, depth: Depth) -> Result<Survey, Error> {
        self.in_pool(|| survey(self, Edits::new(), depth, &Cache::default()))
    }

    /// Runs `work` on threads whose stacks are deep enough for the readers. No thread or worker outlasts it.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        let run = |thread: rayon::ThreadBuilder| {
            thread.run();
            #[cfg(all(unix, any(feature = "glsl", feature = "wgsl")))]
            crate::isolation::end_workers();
        };
        let result =
            rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_scoped(run, |pool| pool.install(work));
        result.map_err(|error| Error::in_file(&self.config.name, format!("cannot start threads: {error}")))
    }

    pub fn tree(&self, edits: Edits) -> Arc<Tree> {
        Tree::with_memo(self.config.root.clone(), edits, self.memo.clone())
    }
}

/// What the preprocessor needs to read files as the configuration says.
pub(crate) fn options(config: &Config, reader: &Arc<Reader>, defines: Defines) -> Options {
    let include_dirs = config.include.iter().map(|folder| PathBuf::from(&folder.path)).collect();
    Options { include_dirs, defines, files: reader.clone(), ..Options::default() }
}

pub(crate) fn load_contract(config: &Config, reader: &Arc<Reader>) -> (Contract, Vec<Diagnostic>) {
    load_contract_with(config, reader, Vec::new())
}

/// The contract as it would be if the named constants had the values beside them.
pub(crate) fn load_contract_with(
    config: &Config,
    reader: &Arc<Reader>,
    overrides: Vec<(String, Value)>,
) -> (Contract, Vec<Diagnostic>) {
    let options = Options { overrides, ..options(config, reader, config.defines.clone()) };
    let language = |file: &str| Kind::of_shader(file)?.language();
    let files = || config.contract.iter().map(|file| &*file.path);
    let own: Vec<&str> = files().filter(|file| language(file).is_none()).collect();
    let (mut loaded, mut diagnostics) =
        Contract::load_with(&own, &options, |paths, options| wgsl::contract(config, reader.tree(), paths, options));
    for file in files().filter_map(|file| Some((file, language(file)?))) {
        let mut faults = contract::add(&mut loaded, file, config, &options, &reader.tree().memo);
        // The members of every file so far are checked again, against the enumerations that this one adds.
        faults.retain(|fault| !diagnostics.contains(fault));
        diagnostics.extend(faults);
    }
    (loaded, diagnostics)
}
