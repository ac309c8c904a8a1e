//! Guesses which constants of the host and of the shaders are copies of each other.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shaderpact_contract::{Contract, Value};

use super::mentions::{Mentions, Nearness};
use crate::config::{Copies, Named, own_name};
use crate::project::host::constants_in;
use crate::project::tree::Reader;
use crate::project::{Job, Survey, glsl_build, outside_build};
use crate::read::names::{SharedNames, constant_key};
use crate::read::values::{ConstantValue, same_value};
use crate::{Config, Location};

/// Names that any program may have a constant of its own for.
const COMMON: [&str; 21] = [
    "PI",
    "TAU",
    "TWOPI",
    "EPS",
    "EPSILON",
    "INF",
    "INFINITY",
    "NONE",
    "INVALID",
    "DEFAULT",
    "SIZE",
    "COUNT",
    "MAX",
    "MIN",
    "SCALE",
    "WIDTH",
    "HEIGHT",
    "VERSION",
    "TRUE",
    "FALSE",
    "WORKGROUPSIZE",
];

/// Declarations of one constant, of which the first is a shader's.
pub(super) struct Group {
    pub copies: Vec<ConstantValue>,
    pub is_rejected: bool,
}

impl Group {
    pub fn entry(&self) -> Copies {
        let named = |copy: &ConstantValue| Named {
            file: copy.location.file.clone(),
            name: copy.name.clone(),
            location: Location::default(),
        };
        let mut copies: Vec<Named> = self.copies.iter().map(named).collect();
        copies.dedup_by_key(|named| named.to_string());
        Copies { copies, is_rejected: self.is_rejected }
    }
}

fn key(constant: &ConstantValue) -> String {
    let name = own_name(&constant.name);
    constant_key(name).unwrap_or_else(|| name.to_owned())
}

fn is_common(constant: &ConstantValue) -> bool {
    key(constant).len() < 3 || COMMON.contains(&&*key(constant))
}

fn are_equal(a: &ConstantValue, b: &ConstantValue) -> bool {
    a.value.zip(b.value).is_some_and(|(a, b)| same_value(a, b))
}

/// Whether two constants that differ are better taken for two things than for a fault.
fn are_unrelated(a: &ConstantValue, b: &ConstantValue) -> bool {
    let is_rounded = match (a.value, b.value) {
        (Some(Value::Float(_, a)), Some(Value::Float(_, b))) => (a - b).abs() <= 1e-3 * a.abs(),
        _ => false,
    };
    !are_equal(a, b) && (is_common(a) || is_rounded)
}

/// Whether one value could have drifted from the other. A tile of 512 and a pool of 16 MiB only share a name.
fn are_of_one_scale(a: &ConstantValue, b: &ConstantValue) -> bool {
    const FACTOR: u128 = 1024;
    let size = |constant: &ConstantValue| Some(constant.value?.as_integer()?.unsigned_abs()).filter(|&size| size > 0);
    size(a).zip(size(b)).is_none_or(|(a, b)| a.max(b) / a.min(b) <= FACTOR)
}

/// Each constant that a shader declares, with the shaders that see it.
pub(in crate::init) fn of_shaders(config: &Config, survey: &Survey) -> Vec<(ConstantValue, BTreeSet<String>)> {
    // A WGSL file is read on its own, and not through those that import it.
    let sources = survey.done.iter().filter(|(job, outcome)| {
        job.kind.is_shader_source() && outcome.shader.is_some() || job.kind.has_imports() && outcome.is_header
    });
    let declared = |job: &Job| -> Vec<(ConstantValue, String)> {
        let constants = match job.kind.language() {
            Some(language) => {
                let (build, _) = outside_build(config, job, language, &Reader::new(&survey.tree));
                build.declared().0.constants.iter().map(Into::into).collect()
            }
            None if job.kind.is_preprocessed() => {
                let build = glsl_build(config, job, &Reader::new(&survey.tree));
                Contract::parse(&build.preprocessed, &build.options).0.constants.iter().map(Into::into).collect()
            }
            None => constants_in(&survey.tree, &[&job.file], &|_| true),
        };
        constants.into_iter().map(|constant| (constant, job.file.clone())).collect()
    };
    let jobs: Vec<&Job> = sources.map(|(job, _)| job).collect();
    let mut found: BTreeMap<Location, (ConstantValue, BTreeSet<String>)> = BTreeMap::new();
    for (constant, user) in jobs.into_par_iter().flat_map(declared).collect::<Vec<_>>() {
        let (first, users) =
            found.entry(constant.location.clone()).or_insert_with(|| (constant.clone(), BTreeSet::new()));
        // One that each build gives a value of its own is no copy of anything.
        first.value = first.value.filter(|_| are_equal(first, &constant));
        users.insert(user);
    }
    found.into_values().filter(|(constant, _)| constant.value.is_some()).collect()
}

/// The host's constants that are named like one of `shaders`.
pub(in crate::init) fn of_host(survey: &Survey, shaders: &[(ConstantValue, BTreeSet<String>)]) -> Vec<ConstantValue> {
    let keys: BTreeSet<String> = shaders.iter().map(|(constant, _)| key(constant)).collect();
    let headers: BTreeSet<&str> = shaders.iter().map(|(constant, _)| &*constant.location.file).collect();
    let hosts = survey.done.iter().filter(|(job, _)| job.kind.is_host() && !headers.contains(&*job.file));
    let files: Vec<&str> = hosts.map(|(job, _)| &*job.file).collect();
    let mut found =
        constants_in(&survey.tree, &files, &|name| constant_key(name).is_some_and(|key| keys.contains(&key)));
    found.retain(|constant| constant.value.is_some());
    found
}

/// The groups that the configuration lacks.
pub(super) fn guess(config: &Config, survey: &Survey, mentions: &Mentions) -> Vec<Group> {
    let is_new = |copy: &ConstantValue| {
        !config.constants.iter().any(|listed| listed.lists(&copy.location.file, own_name(&copy.name)))
    };
    let in_shaders = of_shaders(config, survey);
    let on_host = of_host(survey, &in_shaders);
    let shared = SharedNames::new(&survey.contract);
    let mut groups = Vec::new();

    // Every copy of the contract's is a finding until it is listed, one way or the other.
    let mut of_contract: BTreeMap<(&str, bool), Group> = BTreeMap::new();
    let copies: BTreeMap<&Location, &ConstantValue> =
        survey.done.iter().flat_map(|(_, outcome)| &outcome.copies).map(|copy| (&copy.location, copy)).collect();
    for copy in copies.into_values().filter(|copy| is_new(copy)) {
        let Some((constant, _)) = shared.find(&copy.name) else { continue };
        let is_same = |known: &&ConstantValue| {
            (&known.location.file, known.location.line) == (&copy.location.file, copy.location.line)
                && own_name(&known.name) == copy.name
        };
        let copy = on_host.iter().find(is_same).unwrap_or(copy);
        let is_rejected = are_unrelated(&constant.into(), copy);
        let group = of_contract.entry((&constant.name, is_rejected));
        group.or_insert_with(|| Group { copies: vec![constant.into()], is_rejected }).copies.push(copy.clone());
    }
    groups.extend(of_contract.into_values());

    let mut by_key: BTreeMap<String, Vec<&(ConstantValue, BTreeSet<String>)>> = BTreeMap::new();
    let own = in_shaders.iter().filter(|(constant, _)| shared.find(&constant.name).is_none());
    own.for_each(|found| by_key.entry(key(&found.0)).or_default().push(found));
    for host in on_host.iter().filter(|host| is_new(host)) {
        let namesakes = by_key.get(&key(host)).map_or(&[][..], Vec::as_slice);
        let is_sole = on_host.iter().filter(|other| key(other) == key(host)).all(|other| are_equal(other, host))
            && namesakes.iter().all(|(other, _)| are_equal(other, &namesakes[0].0));
        let is_copy = |(constant, users): &&&(ConstantValue, BTreeSet<String>)| {
            let is_close = match mentions.nearness(&host.location.file, users.iter().map(String::as_str)) {
                Nearness::Near => true,
                Nearness::Unknown => {
                    !is_common(host) && (is_sole && are_of_one_scale(constant, host) || are_equal(constant, host))
                }
                Nearness::Apart => false,
            };
            is_close && !are_unrelated(constant, host)
        };
        let mut copies: Vec<ConstantValue> =
            namesakes.iter().filter(is_copy).map(|(constant, _)| constant.clone()).collect();
        if !copies.is_empty() {
            copies.push(host.clone());
            groups.push(Group { copies, is_rejected: false });
        }
    }
    groups
}
