//! A project: its files, unsaved edits, compilers, cache and lock.
//!
//! A check plans the jobs, runs each file's job on its own, and then checks what spans files. Nothing here prints.

mod accepted;
mod analysis;
mod bless;
mod cache;
mod contexts;
pub(crate) mod external;
mod freshness;
pub(crate) mod hints;
pub(crate) mod host;
mod interface;
mod job;
mod lock;
mod locked;
mod origins;
mod pipelines;
mod plan;
mod reporting;
mod shaders;
mod skipped;
mod stages;
pub(crate) mod tree;
mod unlisted_stages;
mod variants;
pub(crate) mod walk;
#[cfg_attr(not(feature = "wgsl"), path = "without_wgsl.rs")]
mod wgsl;

use std::path::PathBuf;
use std::sync::Arc;

use shaderpact_contract::{Contract, Diagnostic, Options, Value};

pub use self::analysis::CompiledModule;
pub(crate) use self::analysis::{Analysis, analyze, check_contract};
pub(crate) use self::bless::bless;
pub(crate) use self::cache::Cache;
use self::host::HostCache;
pub(crate) use self::interface::interface;
pub(crate) use self::job::{Depth, Job, Role};
pub(crate) use self::reporting::make_report;
pub(crate) use self::shaders::{
    TrialBuild, build_options, external_build, further_modules, gives_module, glsl_build, module, shader_files,
};
use self::tree::{Edits, Reader, Tree};
pub(crate) use self::variants::merge_errors;
pub(crate) use self::wgsl::trial_build;
use crate::config::{Defines, Listed};
use crate::read::Kind;
use crate::read::external::{Memo, contract};
use crate::{Config, Error, Report};

/// The readers and the analyses recurse deeply. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 64 << 20;

/// A configuration, with the part of it that is to be checked.
#[derive(Clone, Default)]
pub(crate) struct Project {
    pub config: Config,
    /// The files and folders to check, if not the whole tree.
    pub only: Option<Vec<Listed>>,
    /// The configuration's own host folders, if others replace them.
    pub replaced_host: Option<Vec<Listed>>,
    pub cache: Option<PathBuf>,
    pub host_cache: HostCache,
    /// The modules that external compilers have produced.
    pub memo: Memo,
    pub progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Project {
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// This project, for a host that takes the struct of each block from generated code.
    pub fn with_generated_structs(&self) -> Self {
        Self { config: Config { has_generated_structs: true, ..self.config.clone() }, ..self.clone() }
    }

    /// Runs every rule.
    pub fn check(&self) -> Report {
        let check = || {
            let Some(folder) = &self.cache else {
                return make_report(self, &analyze(self, Edits::new(), Depth::Modules, &Cache::default()));
            };
            let (cache, ()) = rayon::join(|| Cache::open(folder), || self.host_cache.load(folder));
            external::load_memo(&self.memo, folder);
            let analysis = analyze(self, Edits::new(), Depth::Modules, &cache);
            let save = || {
                cache.save(folder, &analysis, self.only.is_some());
                self.host_cache.save(folder);
                external::save_memo(&self.memo, folder);
            };
            rayon::join(|| make_report(self, &analysis), save).0
        };
        self.in_pool(check).unwrap_or_else(Report::from)
    }

    pub fn analyze_uncached(&self, depth: Depth) -> Result<Analysis, Error> {
        self.in_pool(|| analyze(self, Edits::new(), depth, &Cache::default()))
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

/// Loads the contract with the values of some constants overridden.
pub(crate) fn load_contract_with(
    config: &Config,
    reader: &Arc<Reader>,
    overrides: Vec<(String, Value)>,
) -> (Contract, Vec<Diagnostic>) {
    let options = Options { overrides, ..options(config, reader, config.defines.clone()) };
    let language = |file: &str| Kind::of_shader(file)?.language();
    let files = || config.contract.iter().map(|file| &*file.path);
    // The contract crate reads GLSL and WGSL itself, and an external compiler reads Slang and HLSL.
    let built_in: Vec<&str> = files().filter(|file| language(file).is_none()).collect();
    let (mut loaded, mut diagnostics) = Contract::load_with(&built_in, &options, |paths, options| {
        wgsl::contract(config, reader.tree(), paths, options)
    });
    for file in files().filter_map(|file| Some((file, language(file)?))) {
        let mut faults = contract::add(&mut loaded, file, config, &options, &reader.tree().memo);
        // The members of every file so far are checked again, against the enumerations that this one adds.
        faults.retain(|fault| !diagnostics.contains(fault));
        diagnostics.extend(faults);
    }
    (loaded, diagnostics)
}
