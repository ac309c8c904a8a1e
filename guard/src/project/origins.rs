//! Which source a prebuilt module was compiled from.

use std::collections::{BTreeSet, HashMap};

use super::Job;
use crate::Config;
use crate::paths::split;

/// Finds the source of a prebuilt module from its name.
pub(crate) struct Origins<'a> {
    config: &'a Config,
    /// Each build of a source, under each file name that its module is commonly given.
    by_name: HashMap<String, Vec<&'a Job>>,
    builds: HashMap<String, &'a Job>,
}

/// A file name with its case and its choice of separators taken out.
fn plain(name: &str) -> String {
    split(name).1.to_lowercase().replace('_', ".")
}

fn without_last_part(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(stem, _)| stem)
}

impl<'a> Origins<'a> {
    pub fn new(config: &'a Config, sources: impl IntoIterator<Item = &'a Job>) -> Self {
        let mut origins = Self { config, by_name: HashMap::new(), builds: HashMap::new() };
        for job in sources {
            // `sky.frag.glsl` may become `sky.frag.glsl.spv`, `sky.frag.spv`, `sky_frag.spv` or `sky.spv`.
            let file = plain(&job.file);
            let staged = file.strip_suffix(".glsl").unwrap_or(&file);
            let stem = without_last_part(staged).filter(|_| !job.kind.may_be_header()).unwrap_or(staged);
            let variant = job.suffix().map(|name| format!(".{}", plain(&name))).unwrap_or_default();
            for name in BTreeSet::from([&*file, staged, stem]) {
                origins.by_name.entry(format!("{name}{variant}")).or_default().push(job);
            }
            origins.builds.insert(job.name(), job);
        }
        origins
    }

    /// The one source that fits best: by the longest part of the name, and in the module's own folder if need be.
    pub fn of(&self, module: &str) -> Option<&'a Job> {
        if let Some(listed) = self.config.modules.iter().find(|listed| listed.file.path == module) {
            return self.builds.get(&listed.source.path).copied();
        }
        let file = plain(module);
        let whole = without_last_part(&file)?;
        let mut fitting = std::iter::successors(Some(whole), |name| without_last_part(name)).map(|name| {
            // `sky.frag.spv` is no build of `sky.vert`, but it may be one of `sky.slang`.
            let fits = |job: &&Job| name == whole || job.kind.stage().is_none() || name == plain(&job.file);
            self.by_name.get(name).into_iter().flatten().copied().filter(fits).collect::<Vec<_>>()
        });
        let all = fitting.find(|all| !all.is_empty())?;
        let beside: Vec<&Job> = all.iter().copied().filter(|job| split(&job.file).0 == split(module).0).collect();
        match (&beside[..], &all[..]) {
            ([job], _) | (_, [job]) => Some(job),
            _ => None,
        }
    }
}
