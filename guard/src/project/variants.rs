//! Sources with several builds: their jobs, and one report of what many of them have in common.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::job::Outcome;
use super::sweep::Listing;
use super::tree::{Digest, Tree};
use super::{Job, Role};
use crate::config::{Variant, matches};
use crate::read::Kind;
use crate::rules::vacuous;
use crate::{Config, Error, Finding, Report};

type Done = [(Job, Arc<Outcome>)];

/// The builds that name their source in full. A logged source stands once, unless it is excluded.
fn named(config: &Config) -> impl Iterator<Item = &Variant> {
    let mut seen = HashSet::new();
    config.variants.listed().filter(move |&variant| {
        !variant.is_logged || seen.insert(&variant.source.path) && !config.excludes(&variant.source.path)
    })
}

/// The sources that a variant names, wherever they lie.
pub(super) fn sources(config: &Config, tree: &Tree) -> Listing {
    let kind = |variant: &Variant| Kind::of_build(&variant.source.path, variant.settings.stage.as_deref());
    let present = named(config).filter(|variant| tree.exists(&variant.source.path));
    present.filter_map(|variant| Some((variant.source.path.clone(), kind(variant)?))).collect()
}

/// Reports the sources and patterns of variants that mean no shader.
pub(super) fn check_sources(config: &Config, listing: &Listing, report: &mut Report) {
    for variant in named(config) {
        if listing.get(&variant.source.path).is_none_or(|kind| !kind.has_variants() && !variant.is_logged) {
            vacuous::no_such_shader(&variant.source, report);
        }
    }
    for (listed, pattern) in config.variants.matrices.iter().flat_map(|matrix| &matrix.patterns) {
        if !listing.iter().any(|(file, kind)| kind.has_variants() && matches(pattern, file)) {
            vacuous::no_such_shader(listed, report);
        }
    }
}

/// One job for each build of a file.
pub(super) fn jobs(config: &Config, file: &str, kind: Kind, report: &mut Report) -> Vec<Job> {
    let mut builds: BTreeMap<Option<&str>, &Variant> = BTreeMap::new();
    for variant in config.variants.of(file).filter(|_| kind.has_variants()) {
        let first = *builds.entry(variant.name.as_deref()).or_insert(variant);
        if first.settings.defines != variant.settings.defines {
            let message = format!("{file} already has a variant of that name, from {}", first.source.location);
            report.errors.push(Error::new(variant.source.location.clone(), message));
        }
        // The job of Slang or HLSL knows which flags its compiler took.
        if kind.language().is_none() {
            variant.settings.layout_flags.iter().for_each(|flag| not_applied(file, flag, report));
        }
    }
    let is_plain = !builds.contains_key(&None) && builds.values().all(|variant| variant.keeps_plain);
    let job = |variant: &Variant| {
        let stage = variant.settings.stage.as_deref().filter(|_| !kind.needs_other_compiler());
        let kind = stage.and_then(|_| Kind::of_build(file, stage)).unwrap_or(kind);
        Job { variant: variant.name.clone(), ..Job::whole(file, kind) }
    };
    let (excluded, variants): (Vec<Job>, Vec<Job>) =
        builds.into_values().map(job).partition(|job| job.variant.is_some() && config.excludes_build(&job.name()));
    for name in excluded.into_iter().filter_map(|job| job.variant) {
        report.add_unverified(file, format!("its variant `{name}` is excluded, so it was not checked"));
    }
    is_plain.then(|| Job::whole(file, kind)).into_iter().chain(variants).collect()
}

/// Reports a flag of a logged command that the check could not follow.
pub(super) fn not_applied(file: &str, flag: &str, report: &mut Report) {
    report.add_unverified(file, format!("its build passes `{flag}`, and it was checked without that"));
}

/// Stands for all that a job takes from the variants, so that a change to one leaves the others in the cache.
pub(super) struct Fingerprints<'a> {
    config: &'a Config,
    /// A call of `limits!` is held to every build's macros.
    of_all: Digest,
}

impl<'a> Fingerprints<'a> {
    pub fn new(config: &'a Config) -> Self {
        let all: BTreeSet<_> = config.variants.all().map(|variant| &variant.settings).collect();
        Self { config, of_all: Digest::of(format!("{all:?}").as_bytes()) }
    }

    pub fn of(&self, job: &Job) -> Option<Digest> {
        if job.kind.has_layouts_in_source() {
            return Some(self.of_all.clone());
        }
        let variant = self.config.variants.get(&job.file, job.variant.as_deref())?;
        Some(Digest::of(format!("{:?}", variant.settings).as_bytes()))
    }
}

/// The reports of all jobs. What several builds have in common stands once, with the builds that have it.
pub(super) fn merged(done: &Done) -> Report {
    let mut report = Report::default();
    done.iter().for_each(|(_, outcome)| report.merge(&outcome.report));
    Report { findings: findings(done), errors: errors(done), ..report }
}

/// Names some builds, as in `sky.frag#night and 3 more builds`.
fn some(builds: &[&Job]) -> String {
    match builds {
        [one] => one.name(),
        [one, other] => format!("{} and {}", one.name(), other.name()),
        _ => format!("{} and {} more builds", builds[0].name(), builds.len() - 1),
    }
}

fn errors(done: &Done) -> Vec<Error> {
    blame(done, done.iter().flat_map(|(job, outcome)| outcome.report.errors.iter().map(move |e| (job, e.clone()))))
}

/// Each of some errors once, with the variants or the stages that have it unless a plain build does.
pub(crate) fn blame<'a>(done: &Done, errors: impl IntoIterator<Item = (&'a Job, Error)>) -> Vec<Error> {
    let mut by_error: BTreeMap<Error, Vec<&Job>> = BTreeMap::new();
    errors.into_iter().for_each(|(job, error)| by_error.entry(error).or_default().push(job));
    let mut variants_compile: HashMap<&str, bool> = HashMap::new();
    for (job, outcome) in done.iter().filter(|(job, _)| job.variant.is_some()) {
        *variants_compile.entry(&job.file).or_insert(true) &= outcome.shader.is_some();
    }
    let blame = |(error, mut builds): (Error, Vec<&Job>)| {
        builds.dedup_by_key(|job| job.name());
        let hint = match &builds[..] {
            [job]
                if job.role == Role::Whole
                    && job.suffix().is_none()
                    && variants_compile.get(&*job.file) == Some(&true) =>
            {
                format!(
                    " (in {}, whose variants compile; if it is built only with them, say `plain = false`)",
                    job.name()
                )
            }
            all if all.iter().all(|job| job.suffix().is_some()) => format!(" (in {})", some(all)),
            _ => String::new(),
        };
        Error::new(error.location, error.message + &hint)
    };
    by_error.into_iter().map(blame).collect()
}

fn findings(done: &Done) -> Vec<Finding> {
    let with_variants: HashSet<_> =
        done.iter().filter(|(job, _)| job.variant.is_some()).map(|(job, _)| &job.file).collect();
    let mut all = Vec::new();
    let mut alike: BTreeMap<_, Vec<(Vec<u64>, &Finding, &Job)>> = BTreeMap::new();
    for (job, outcome) in done {
        if !with_variants.contains(&job.file) {
            all.extend_from_slice(&outcome.report.findings);
            continue;
        }
        // Two findings of one build are never the same one, however alike.
        let mut seen: BTreeMap<_, usize> = BTreeMap::new();
        for finding in &outcome.report.findings {
            let (words, numbers) = without_numbers(&finding.message.replace(&job.name(), ""));
            let key = (&finding.location, finding.rule, words);
            let repeat = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            alike.entry((key, repeat)).or_default().push((numbers, finding, job));
        }
    }
    for group in alike.into_values() {
        let builds: Vec<&Job> = group.iter().map(|&(.., job)| job).collect();
        // Of several sizes over a limit, the greatest tells how far to raise it.
        let Some((numbers, finding, job)) = group.iter().rev().max_by_key(|(numbers, ..)| numbers) else { continue };
        let mut note = format!("found in {}", some(&builds));
        if group.iter().any(|(other, ..)| other != numbers) {
            note += &format!("; the numbers differ, and these are those of {}", job.name());
        }
        all.push(Finding::clone(finding).note(note));
    }
    all
}

/// The words of a message, and apart from them its numbers.
fn without_numbers(message: &str) -> (String, Vec<u64>) {
    let words = || message.split(|c: char| !c.is_alphanumeric() && c != '_');
    let others: Vec<&str> = words().filter(|word| word.parse::<u64>().is_err()).collect();
    (others.join(" "), words().filter_map(|word| word.parse().ok()).collect())
}
