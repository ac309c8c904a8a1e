//! Sources with several builds: their jobs, and one report of what many of them have in common.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::job::Outcomes;
use super::tree::{Digest, Tree};
use super::walk::Listing;
use super::{Job, Role};
use crate::config::{Variant, matches};
use crate::read::Kind;
use crate::rules::vacuous;
use crate::{Config, Error, Finding, Report};

/// The builds that name their source without a pattern. A logged source appears once, and not at all if it is excluded.
fn explicit(config: &Config) -> impl Iterator<Item = &Variant> {
    let mut seen = HashSet::new();
    config.variants.listed().filter(move |&variant| {
        !variant.is_logged || seen.insert(&variant.source.path) && !config.excludes(&variant.source.path)
    })
}

/// The sources that a variant names, wherever they lie.
pub(super) fn sources(config: &Config, tree: &Tree) -> Listing {
    let kind = |variant: &Variant| Kind::of_build(&variant.source.path, variant.settings.stage.as_deref());
    let present = explicit(config).filter(|variant| tree.exists(&variant.source.path));
    present.filter_map(|variant| Some((variant.source.path.clone(), kind(variant)?))).collect()
}

/// Reports each source or pattern of a variant that matches no shader.
pub(super) fn check_sources(config: &Config, listing: &Listing, report: &mut Report) {
    for variant in explicit(config) {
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

/// Digests of what each job takes from the variants, so that a change to one variant leaves the others in the cache.
pub(super) struct Fingerprints<'a> {
    config: &'a Config,
    /// The digest of all variants. A Rust file depends on them all, since a call of `limits!` is compared with each.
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

/// The reports of all jobs in one. What several builds have in common appears once, and names those builds.
pub(super) fn merged(outcomes: &Outcomes) -> Report {
    let mut report = Report::default();
    outcomes.iter().for_each(|(_, outcome)| report.merge(&outcome.report));
    Report { findings: findings(outcomes), errors: errors(outcomes), ..report }
}

/// Names some builds, as in `sky.frag#night and 3 more builds`.
fn list_builds(builds: &[&Job]) -> String {
    match builds {
        [one] => one.name(),
        [one, other] => format!("{} and {}", one.name(), other.name()),
        _ => format!("{} and {} more builds", builds[0].name(), builds.len() - 1),
    }
}

fn errors(outcomes: &Outcomes) -> Vec<Error> {
    merge_errors(
        outcomes,
        outcomes.iter().flat_map(|(job, outcome)| outcome.report.errors.iter().map(move |e| (job, e.clone()))),
    )
}

/// Each distinct error once. Unless a plain build has the error, its message names the variants or stages that do.
pub(crate) fn merge_errors<'a>(outcomes: &Outcomes, errors: impl IntoIterator<Item = (&'a Job, Error)>) -> Vec<Error> {
    let mut by_error: BTreeMap<Error, Vec<&Job>> = BTreeMap::new();
    errors.into_iter().for_each(|(job, error)| by_error.entry(error).or_default().push(job));
    let mut variants_compile: HashMap<&str, bool> = HashMap::new();
    for (job, outcome) in outcomes.iter().filter(|(job, _)| job.variant.is_some()) {
        *variants_compile.entry(&job.file).or_insert(true) &= outcome.shader.is_some();
    }
    let fails_only_plain =
        |job: &Job| job.role == Role::Full && job.suffix().is_none() && variants_compile.get(&*job.file) == Some(&true);
    let with_builds = |(error, mut builds): (Error, Vec<&Job>)| {
        builds.dedup_by_key(|job| job.name());
        let hint = match &builds[..] {
            [job] if fails_only_plain(job) => {
                let advice = "if it is built only with them, say `plain = false`";
                format!(" (in {}, whose variants compile; {advice})", job.name())
            }
            all if all.iter().all(|job| job.suffix().is_some()) => format!(" (in {})", list_builds(all)),
            _ => String::new(),
        };
        Error::new(error.location, error.message + &hint)
    };
    by_error.into_iter().map(with_builds).collect()
}

/// The findings of all jobs. Those of several builds that differ only in their numbers become one.
fn findings(outcomes: &Outcomes) -> Vec<Finding> {
    let with_variants: HashSet<_> =
        outcomes.iter().filter(|(job, _)| job.variant.is_some()).map(|(job, _)| &job.file).collect();
    let mut all = Vec::new();
    let mut alike: BTreeMap<_, Vec<(Vec<u64>, &Finding, &Job)>> = BTreeMap::new();
    for (job, outcome) in outcomes {
        if !with_variants.contains(&job.file) {
            all.extend_from_slice(&outcome.report.findings);
            continue;
        }
        // Two findings of one build are never merged, however alike they are.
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
        let mut note = format!("found in {}", list_builds(&builds));
        if group.iter().any(|(other, ..)| other != numbers) {
            note += &format!("; the numbers differ, and these are those of {}", job.name());
        }
        all.push(Finding::clone(finding).note(note));
    }
    all
}

/// Splits a message into its words and its numbers.
fn without_numbers(message: &str) -> (String, Vec<u64>) {
    let words = || message.split(|c: char| !c.is_alphanumeric() && c != '_');
    let others: Vec<&str> = words().filter(|word| word.parse::<u64>().is_err()).collect();
    (others.join(" "), words().filter_map(|word| word.parse().ok()).collect())
}
