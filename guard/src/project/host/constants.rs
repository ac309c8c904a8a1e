//! Compares the values of the permitted copies of constants, and of those that a shared header declares for C++ alone.

use std::collections::{BTreeSet, HashMap};

use super::sources::Names;
use crate::config::{DeclarationRef, own_name};
use crate::paths::name_of;
use crate::project::{Analysis, Project};
use crate::read::cpp;
use crate::read::names::SharedNames;
use crate::read::values::{ConstantValue, same_value};
use crate::rules::copies::{self, Lookup};
use crate::{Config, Report, Rule};

/// The waived copies of shared constants whose values could not be computed from their tokens alone.
fn unevaluated<'a>(config: &'a Config, analysis: &'a Analysis) -> impl Iterator<Item = &'a ConstantValue> {
    analysis.outcomes.iter().filter(|(job, _)| !job.kind.is_preprocessed()).flat_map(|(_, outcome)| {
        let is_waived = |copy: &&ConstantValue| {
            let mut waivers = outcome.waivers.iter().chain(&config.waivers);
            waivers
                .any(|waiver| waiver.file == copy.location.file && waiver.covers(Rule::Redeclared, copy.location.line))
        };
        outcome.copies.iter().filter(|copy| copy.value.is_none()).filter(is_waived)
    })
}

/// The constants that must be read from their files. The jobs have evaluated those of GLSL.
pub(super) fn wanted(config: &Config, analysis: &Analysis) -> Names {
    let listed = config.constants.iter().filter(|listed| !listed.is_rejected).flat_map(|listed| &listed.copies);
    let listed = listed.map(|named| (&*named.file, named.own_name()));
    let by_jobs: BTreeSet<&str> =
        analysis.outcomes.iter().filter(|(job, _)| job.kind.is_preprocessed()).map(|(job, _)| &*job.file).collect();
    let mut names = Names::new();
    for (file, name) in listed.chain(unevaluated(config, analysis).map(|copy| (&*copy.location.file, &*copy.name))) {
        if !by_jobs.contains(file) {
            names.entry(file.to_owned()).or_default().insert(name.to_owned());
        }
    }
    names
}

/// The known declarations of constants, by file and unqualified name. Each line has one, with a value if any is known.
struct Known(HashMap<(String, String), Vec<ConstantValue>>);

impl Known {
    fn add(&mut self, constant: &ConstantValue) {
        let all = self.0.entry((constant.location.file.clone(), own_name(&constant.name).to_owned())).or_default();
        let is_same = |known: &&mut ConstantValue| {
            known.location.line == constant.location.line
                && known.value.zip(constant.value).is_none_or(|(a, b)| same_value(a, b))
        };
        match all.iter_mut().find(is_same) {
            Some(known) => known.value = known.value.or(constant.value),
            None => all.push(constant.clone()),
        }
    }

    fn get(&self, file: &str, name: &str) -> &[ConstantValue] {
        self.0.get(&(file.to_owned(), name.to_owned())).map_or(&[], Vec::as_slice)
    }
}

/// `read` holds the constants that [`wanted`] asked for, and `was_read` tells whether all of a file was read.
pub(super) fn check(
    project: &Project,
    analysis: &Analysis,
    read: &[ConstantValue],
    was_read: &dyn Fn(&str) -> bool,
    report: &mut Report,
) {
    let config = &project.config;
    let mut known = Known(HashMap::new());
    analysis.contract.constants.iter().for_each(|constant| known.add(&constant.into()));
    // The first description of a line is kept, so those that know their scopes are added before the jobs' own.
    let by_jobs = analysis.outcomes.iter().flat_map(|(_, outcome)| outcome.values.iter().chain(&outcome.copies));
    read.iter().chain(by_jobs).for_each(|constant| known.add(constant));

    let shared = SharedNames::new(&analysis.contract);
    let find = |named: &DeclarationRef| {
        let mut found = known.get(&named.file, named.own_name()).to_vec();
        // Only a reader that knows scopes can tell namesakes apart.
        if found.iter().any(|constant| constant.name == named.name) {
            found.retain(|constant| constant.name == named.name);
        }
        found.retain(|constant| !constant.name.contains("::") || named.means(&named.file, &constant.name));
        let uses_shared = || {
            let Some((constant, _)) = shared.find(named.own_name()) else { return false };
            let mut uses = analysis.outcomes.iter().filter(|(job, _)| job.file == named.file);
            uses.any(|(_, outcome)| {
                outcome.uses.0.values().any(|used| used.contains_key(&constant.name))
                    || outcome.inputs.contains_key(name_of(&constant.location.source))
            })
        };
        let has_no_value = found.iter().all(|constant| constant.value.is_none());
        if found.is_empty() && !was_read(&named.file) || has_no_value && uses_shared() {
            Lookup::Skipped
        } else {
            Lookup::Declared(found)
        }
    };
    for listed in config.constants.iter().filter(|listed| !listed.is_rejected) {
        copies::check_listed(listed, &find, report);
    }

    for copy in unevaluated(config, analysis) {
        let same_line =
            known.get(&copy.location.file, &copy.name).iter().find(|own| own.location.line == copy.location.line);
        if let Some((original, _)) = shared.find(&copy.name) {
            let value = same_line.and_then(|own| own.value);
            copies::compare(&ConstantValue { value, ..copy.clone() }, &original.into(), report);
        }
    }
    check_shared_headers(analysis, &known, report);
}

/// A header may give a constant one value under `__cplusplus` and another without.
fn check_shared_headers(analysis: &Analysis, known: &Known, report: &mut Report) {
    let in_contract = analysis.contract.constants.iter().map(|constant| name_of(&constant.location.source));
    let in_shaders =
        analysis.outcomes.iter().flat_map(|(_, outcome)| &outcome.values).map(|value| &*value.location.file);
    let files: BTreeSet<&str> = in_contract.chain(in_shaders).collect();
    let sources = files.into_iter().filter_map(|file| analysis.tree.source(file).ok());
    for source in sources.filter(|source| cpp::tests_for_cpp(source)) {
        for own in cpp::cpp_only_constants(&source) {
            let in_glsl =
                known.get(name_of(&source), &own.name).iter().filter(|other| other.location.line != own.location.line);
            in_glsl.filter(|other| other.value.is_some()).for_each(|other| copies::compare(&own, other, report));
        }
    }
}
