//! `stale`: a constant that a prebuilt module's source uses has changed, and the module has not.

use std::collections::HashMap;

use shaderpact_contract::Contract;

use crate::check::Job;
use crate::lock::Built;
use crate::root::split;
use crate::sweep::Kind;
use crate::{Config, Finding, Location, Report, Rule};

/// Finds the source of a prebuilt module from its name.
pub(crate) struct Origins<'a> {
    config: &'a Config,
    /// Each build of a source, under each file name that its module is commonly given.
    by_name: HashMap<String, Vec<&'a Job>>,
    builds: HashMap<String, &'a Job>,
}

impl<'a> Origins<'a> {
    pub fn new(config: &'a Config, sources: impl IntoIterator<Item = &'a Job>) -> Self {
        let (mut by_name, mut builds): (HashMap<String, Vec<&Job>>, _) = Default::default();
        for job in sources {
            let file = split(&job.file).1.to_lowercase().replace('_', ".");
            let variant = job
                .variant
                .as_ref()
                .map(|name| format!(".{}", name.to_lowercase().replace('_', ".")))
                .unwrap_or_default();
            // `sky.frag.glsl` may become `sky.frag.glsl.spv`, `sky.frag.spv`, `sky_frag.spv` or `sky.spv`.
            let plain = file.strip_suffix(".glsl").unwrap_or(&file);
            let stem = plain.rsplit_once('.').filter(|_| job.kind != Kind::Glsl).map_or(plain, |(stem, _)| stem);
            let mut names = vec![&*file, plain, stem];
            names.dedup();
            names.into_iter().for_each(|name| by_name.entry(format!("{name}{variant}")).or_default().push(job));
            HashMap::insert(&mut builds, job.name(), job);
        }
        Self { config, by_name, builds }
    }

    /// The one source that fits best: by the longest part of the name, and in the module's own folder if need be.
    pub fn of(&self, module: &str) -> Option<&'a Job> {
        if let Some(listed) = self.config.modules.iter().find(|listed| listed.file.path == module) {
            return self.builds.get(&listed.source.path).copied();
        }
        let (folder, file) = split(module);
        let file = file.to_lowercase().replace('_', ".");
        let shorter = |name: &&str| -> Option<usize> { name.rfind('.') };
        let mut name = &file[..shorter(&&*file)?];
        for dropped in 0.. {
            // Past the extension, `sky.frag.spv` is no build of `sky.vert`, but it may be one of `sky.slang`.
            let fits = |job: &&&Job| {
                dropped == 0
                    || !matches!(job.kind, Kind::Stage(_))
                    || name == split(&job.file).1.to_lowercase().replace('_', ".")
            };
            let all: Vec<&Job> = self.by_name.get(name).into_iter().flatten().filter(fits).copied().collect();
            let beside: Vec<&Job> = all.iter().copied().filter(|job| split(&job.file).0 == folder).collect();
            match (&beside[..], &all[..]) {
                ([job], _) | (_, [job]) => return Some(job),
                (_, []) => name = &name[..shorter(&name)?],
                _ => break,
            }
        }
        None
    }
}

/// The findings for a module that is, byte for byte, the one in the lock.
pub(crate) fn check(module: &str, built: &Built, contract: &Contract, report: &mut Report) {
    for (name, then) in &built.constants {
        let Some(constant) = contract.constant(name).filter(|constant| constant.value.to_glsl() != *then) else {
            continue;
        };
        let message = format!(
            "this module was built when `{name}` was {then}, and the contract now says {}",
            constant.value.to_glsl()
        );
        report.add(
            Finding::new(Rule::Stale, Location::file(module), message)
                .related(Location::from(&constant.location), "changed since")
                .help(format!("rebuild the module; if the rebuild is byte-identical, run `guard bless {module}`")),
        );
    }
}
