//! Finds the flags with which each WGSL or WESL file compiles, and those that enable its other bindings and entry
//! points.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::Arc;

use rayon::prelude::*;

use crate::Config;
use crate::project::tree::Tree;
use crate::project::{Analysis, Job, Role, TrialBuild, trial_build};

/// The most sets of flags that one search tries.
const MAX_ATTEMPTS: usize = 48;

type Flags = BTreeSet<String>;

/// The `[[variant]]` entries that the files need, each after an empty line.
pub(super) fn variants(config: &Config, analysis: &Analysis) -> String {
    let plain = analysis.outcomes.par_iter().filter(|(job, _)| job.role == Role::Full && job.variant.is_none());
    let incomplete = plain.filter(|(job, outcome)| {
        let is_complete = outcome.shader.is_some() && outcome.dead_mains.is_empty();
        job.kind.has_imports() && !is_complete
    });
    incomplete.map(|(job, _)| Search { config, tree: &analysis.tree, job, known: HashMap::new() }.entries()).collect()
}

struct Search<'a> {
    config: &'a Config,
    tree: &'a Arc<Tree>,
    job: &'a Job,
    known: HashMap<Flags, TrialBuild>,
}

impl Search<'_> {
    fn entries(mut self) -> String {
        let Some(plain) = self.find(&Flags::new(), &[]) else { return String::new() };
        let mut text = if plain.is_empty() { String::new() } else { self.entry(None, &plain) };
        for (index, flags) in self.further_builds(&plain).iter().enumerate() {
            let own = Vec::from_iter(flags.difference(&plain).map(|flag| flag.to_lowercase()));
            let name = if own.len() <= 2 { own.join("-") } else { format!("flags{}", index + 1) };
            text += &self.entry(Some(&name), flags);
        }
        text
    }

    fn entry(&self, name: Option<&str>, flags: &Flags) -> String {
        let mut text = format!("\n[[variant]]\nsource = {}\n", toml::Value::from(&*self.job.file));
        name.iter().for_each(|name| _ = writeln!(text, "name = \"{name}\""));
        let defines = Vec::from_iter(flags.iter().map(|flag| format!("{flag} = true")));
        text + &format!("defines = {{ {} }}\n", defines.join(", "))
    }

    /// Builds that together compile what the plain one leaves out. Each enables as much of it as it can.
    fn further_builds(&mut self, plain: &Flags) -> Vec<Flags> {
        // The flags of each build, and the offsets of the declarations that it is there to compile.
        let mut builds: Vec<(Flags, Vec<usize>)> = Vec::new();
        for offset in Vec::from_iter(self.trial_build(plain).dead.keys().copied()) {
            if let Some((_, goals)) = builds.iter_mut().find(|(flags, _)| !self.known[flags].dead.contains_key(&offset))
            {
                goals.push(offset);
                continue;
            }
            let extended = builds.last().and_then(|(flags, goals)| {
                let goals = [&goals[..], &[offset]].concat();
                Some((self.find(flags, &goals)?, goals))
            });
            match (extended, builds.last_mut()) {
                (Some(extended), Some(last)) => *last = extended,
                _ => builds.extend(self.find(plain, &[offset]).map(|flags| (flags, vec![offset]))),
            }
        }
        builds.into_iter().map(|(flags, _)| flags).collect()
    }

    fn trial_build(&mut self, flags: &Flags) -> &TrialBuild {
        self.known.entry(flags.clone()).or_insert_with(|| trial_build(self.config, self.job, self.tree, flags))
    }

    /// The flags that may bring a build closer to compiling the declarations at `goals`. It is `None` if it compiles
    /// them.
    fn suspects(&mut self, flags: &Flags, goals: &[usize]) -> Option<Vec<String>> {
        let TrialBuild { suspects, dead } = self.trial_build(flags);
        suspects.clone().or_else(|| goals.iter().find_map(|goal| dead.get(goal)).cloned())
    }

    /// Adds as few flags to `start` as make the file compile with the declarations at `goals`.
    fn find(&mut self, start: &Flags, goals: &[usize]) -> Option<Flags> {
        let mut pending = vec![start.clone()];
        let mut seen = BTreeSet::new();
        while let Some(mut flags) = pending.pop().filter(|_| seen.len() < MAX_ATTEMPTS) {
            if !seen.insert(flags.clone()) {
                continue;
            }
            let Some(mut suspects) = self.suspects(&flags, goals) else {
                for flag in &flags - start {
                    let fewer = &flags - &Flags::from([flag]);
                    flags = if self.suspects(&fewer, goals).is_none() { fewer } else { flags };
                }
                return Some(flags);
            };
            suspects.retain(|flag| flag.is_ascii() && self.config.defines.iter().all(|(name, _)| name != flag));
            // The shortest name is tried first: `UVS` is the usual case, and `UVS_COMPRESSED` the special one.
            suspects.sort_by_key(|flag| std::cmp::Reverse(flag.len()));
            pending.extend(suspects.into_iter().map(|flag| &flags | &Flags::from([flag])));
        }
        None
    }
}
