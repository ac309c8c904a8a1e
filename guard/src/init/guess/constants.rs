//! Guesses which constants of the host and of the shaders are copies of each other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use shaderpact_contract::{Contract, Value};

use super::mentions::{Mentions, Nearness};
use crate::config::{ConstantCopies, DeclarationRef, own_name};
use crate::project::host::constants_in;
use crate::project::tree::Reader;
use crate::project::{Analysis, Job, external_build, glsl_build};
use crate::read::names::{SharedNames, constant_key};
use crate::read::values::{ConstantValue, same_value};
use crate::{Config, Location};

/// Names so common that two constants may share one by chance.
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
    pub fn entry(&self) -> ConstantCopies {
        let named = |copy: &ConstantValue| DeclarationRef {
            file: copy.location.file.clone(),
            name: copy.name.clone(),
            location: Location::default(),
        };
        let mut copies: Vec<DeclarationRef> = self.copies.iter().map(named).collect();
        copies.dedup_by_key(|named| named.to_string());
        ConstantCopies { copies, is_rejected: self.is_rejected }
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

/// Whether two constants that differ are more likely to be different things than a copy that has drifted.
fn are_unrelated(a: &ConstantValue, b: &ConstantValue) -> bool {
    let is_rounded = match (a.value, b.value) {
        (Some(Value::Float(_, a)), Some(Value::Float(_, b))) => (a - b).abs() <= 1e-3 * a.abs(),
        _ => false,
    };
    !are_equal(a, b) && (is_common(a) || is_rounded)
}

/// Whether one value could have drifted from the other. A tile of 512 and a pool of 16 MiB only share their name.
fn are_of_one_scale(a: &ConstantValue, b: &ConstantValue) -> bool {
    const FACTOR: u128 = 1024;
    let size = |constant: &ConstantValue| Some(constant.value?.as_integer()?.unsigned_abs()).filter(|&size| size > 0);
    size(a).zip(size(b)).is_none_or(|(a, b)| a.max(b) / a.min(b) <= FACTOR)
}

/// A constant that a shader or its header declares.
pub(in crate::init) struct ShaderConstant {
    pub constant: ConstantValue,
    /// The shaders that see it.
    users: BTreeSet<String>,
}

/// The constants of the shaders whose values are known.
pub(in crate::init) fn of_shaders(config: &Config, analysis: &Analysis) -> Vec<ShaderConstant> {
    // A WGSL file is read on its own, and not through those that import it.
    let sources = analysis.outcomes.iter().filter(|(job, outcome)| {
        job.kind.is_shader_source() && outcome.shader.is_some() || job.kind.has_imports() && outcome.is_header
    });
    let declared = |job: &Job| -> Vec<(ConstantValue, String)> {
        let constants = match job.kind.language() {
            Some(language) => {
                let (build, _) = external_build(config, job, language, &Reader::new(&analysis.tree));
                build.declared().0.constants.iter().map(Into::into).collect()
            }
            None if job.kind.is_preprocessed() => {
                let build = glsl_build(config, job, &Reader::new(&analysis.tree));
                Contract::parse(&build.preprocessed, &build.options).0.constants.iter().map(Into::into).collect()
            }
            None => constants_in(&analysis.tree, &[&job.file], &|_| true),
        };
        constants.into_iter().map(|constant| (constant, job.file.clone())).collect()
    };
    let jobs: Vec<&Job> = sources.map(|(job, _)| job).collect();
    let mut found: BTreeMap<Location, ShaderConstant> = BTreeMap::new();
    for (constant, user) in jobs.into_par_iter().flat_map(declared).collect::<Vec<_>>() {
        let new = || ShaderConstant { constant: constant.clone(), users: BTreeSet::new() };
        let known = found.entry(constant.location.clone()).or_insert_with(new);
        // A constant whose value varies between builds is no copy of anything.
        if !are_equal(&known.constant, &constant) {
            known.constant.value = None;
        }
        known.users.insert(user);
    }
    found.into_values().filter(|known| known.constant.value.is_some()).collect()
}

/// The host's constants that are named like one of `shaders`.
pub(in crate::init) fn of_host(analysis: &Analysis, shaders: &[ShaderConstant]) -> Vec<ConstantValue> {
    let keys: BTreeSet<String> = shaders.iter().map(|own| key(&own.constant)).collect();
    let headers: BTreeSet<&str> = shaders.iter().map(|own| &*own.constant.location.file).collect();
    let hosts = analysis.outcomes.iter().filter(|(job, _)| job.kind.is_host() && !headers.contains(&*job.file));
    let files: Vec<&str> = hosts.map(|(job, _)| &*job.file).collect();
    let mut found =
        constants_in(&analysis.tree, &files, &|name| constant_key(name).is_some_and(|key| keys.contains(&key)));
    found.retain(|constant| constant.value.is_some());
    found
}

/// The groups that the configuration lacks.
pub(super) fn guess(config: &Config, analysis: &Analysis, mentions: &Mentions) -> Vec<Group> {
    let in_shaders = of_shaders(config, analysis);
    let on_host = of_host(analysis, &in_shaders);
    let shared = SharedNames::new(&analysis.contract);
    let mut groups = copies_of_contract(config, analysis, &shared, &on_host);

    let mut by_key: BTreeMap<String, Vec<&ShaderConstant>> = BTreeMap::new();
    for own in in_shaders.iter().filter(|own| shared.find(&own.constant.name).is_none()) {
        by_key.entry(key(&own.constant)).or_default().push(own);
    }
    let mut hosts_by_key: HashMap<String, Vec<&ConstantValue>> = HashMap::new();
    on_host.iter().for_each(|host| hosts_by_key.entry(key(host)).or_default().push(host));
    for host in on_host.iter().filter(|host| !is_listed(config, host)) {
        let Some(namesakes) = by_key.get(&key(host)) else { continue };
        let has_one_value_a_side = hosts_by_key[&key(host)].iter().all(|other| are_equal(other, host))
            && namesakes.iter().all(|other| are_equal(&other.constant, &namesakes[0].constant));
        let is_copy = |ShaderConstant { constant, users }: &ShaderConstant| {
            let may_have_drifted = has_one_value_a_side && are_of_one_scale(constant, host);
            let is_close = match mentions.nearness(&host.location.file, users.iter().map(String::as_str)) {
                Nearness::Near => true,
                Nearness::Unknown => !is_common(host) && (may_have_drifted || are_equal(constant, host)),
                Nearness::Apart => false,
            };
            is_close && !are_unrelated(constant, host)
        };
        let mut copies: Vec<_> = namesakes.iter().filter(|own| is_copy(own)).map(|own| own.constant.clone()).collect();
        if !copies.is_empty() {
            copies.push(host.clone());
            groups.push(Group { copies, is_rejected: false });
        }
    }
    groups
}

fn is_listed(config: &Config, copy: &ConstantValue) -> bool {
    config.constants.iter().any(|listed| listed.lists(&copy.location.file, own_name(&copy.name)))
}

/// Groups the unlisted copies of the contract's constants. Each is a finding until it is listed, as a copy or as
/// rejected.
fn copies_of_contract(
    config: &Config,
    analysis: &Analysis,
    shared: &SharedNames,
    on_host: &[ConstantValue],
) -> Vec<Group> {
    let mut groups: BTreeMap<(&str, bool), Group> = BTreeMap::new();
    let copies: BTreeMap<&Location, &ConstantValue> =
        analysis.outcomes.iter().flat_map(|(_, outcome)| &outcome.copies).map(|copy| (&copy.location, copy)).collect();
    for copy in copies.into_values().filter(|copy| !is_listed(config, copy)) {
        let Some((constant, _)) = shared.find(&copy.name) else { continue };
        // The host's reader knows the scopes and the value better than the job's scan of the tokens.
        let is_same = |known: &&ConstantValue| {
            (&known.location.file, known.location.line) == (&copy.location.file, copy.location.line)
                && own_name(&known.name) == copy.name
        };
        let copy = on_host.iter().find(is_same).unwrap_or(copy);
        let is_rejected = are_unrelated(&constant.into(), copy);
        let group = groups.entry((&constant.name, is_rejected));
        group.or_insert_with(|| Group { copies: vec![constant.into()], is_rejected }).copies.push(copy.clone());
    }
    groups.into_values().collect()
}
