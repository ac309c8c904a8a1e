//! Finds the flags under which WGSL and WESL files compile, and under which their other bindings and entry points do.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::Arc;

use rayon::prelude::*;

use crate::Config;
use crate::project::tree::Tree;
use crate::project::{Attempt, Job, Role, Survey, attempt};

/// How many sets of flags are tried for one goal.
const MAX_ATTEMPTS: usize = 48;

type Flags = BTreeSet<String>;

/// The `[[variant]]` entries that the files need, each after an empty line.
pub(super) fn variants(config: &Config, survey: &Survey) -> String {
    let plain = survey.done.par_iter().filter(|(job, _)| job.role == Role::Whole && job.variant.is_none());
    let wanting = plain.filter(|(job, outcome)| {
        let is_whole = outcome.shader.is_some() && outcome.dead_mains.is_empty();
        job.kind.has_imports() && !is_whole
    });
    wanting.map(|(job, _)| Search { config, tree: &survey.tree, job, known: HashMap::new() }.entries()).collect()
}

struct Search<'a> {
    config: &'a Config,
    tree: &'a Arc<Tree>,
    job: &'a Job,
    known: HashMap<Flags, Attempt>,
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
        let mut text =
            format!("\n[[variant]]\nsource = {}\n", toml::Value::from(glob::Pattern::escape(&self.job.file)));
        name.iter().for_each(|name| _ = writeln!(text, "name = \"{name}\""));
        let defines = Vec::from_iter(flags.iter().map(|flag| format!("{flag} = true")));
        text + &format!("defines = {{ {} }}\n", defines.join(", "))
    }

    /// Builds that together compile what the plain one leaves out. Each takes in as much as it can.
    fn further_builds(&mut self, plain: &Flags) -> Vec<Flags> {
        let mut builds: Vec<(Flags, Vec<usize>)> = Vec::new();
        for offset in Vec::from_iter(self.attempt(plain).dead.keys().copied()) {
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

    fn attempt(&mut self, flags: &Flags) -> &Attempt {
        self.known.entry(flags.clone()).or_insert_with(|| attempt(self.config, self.job, self.tree, flags))
    }

    /// The flags that may bring a build closer to compiling the text at `goals`, or nothing if it does compile that.
    fn suspects(&mut self, flags: &Flags, goals: &[usize]) -> Option<Vec<String>> {
        let Attempt { suspects, dead } = self.attempt(flags);
        suspects.clone().or_else(|| goals.iter().find_map(|goal| dead.get(goal)).cloned())
    }

    /// `start`, with as few more flags as let the file compile with the text at `goals`.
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
