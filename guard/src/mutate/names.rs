//! Mutations of the shared constants: numbers in their place, copies of them, and values that the contract forbids.

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::{Constant, ConstantKind, Value};

use super::{Family, Mutation};
use crate::project::tree::Reader;
use crate::project::{Analysis, Role, load_contract_with};
use crate::read::{Kind, generated};
use crate::{Config, Rule};

const BLESS: &str = "run `guard bless`, so that the lock holds every use";
const WAIVER: &str = "remove the waiver that covers it";

const NUMBER: Family = Family { name: "a number for a shader's use", rule: None, advice: BLESS };
const HOST_NUMBER: Family = Family { name: "a number for the host's use", rule: None, advice: BLESS };
pub(super) const COPY: Family =
    Family { name: "a shader's own copy of a constant", rule: Some(Rule::Redeclared), advice: WAIVER };
const HOST_COPY: Family =
    Family { name: "the host's own copy of a constant", rule: Some(Rule::Redeclared), advice: WAIVER };
const TESTED: Family = Family { name: "#if on a const", rule: Some(Rule::Undefined), advice: WAIVER };
const UNDEFINED: Family = Family { name: "an undefined value", rule: Some(Rule::Undefined), advice: WAIVER };
const FALSE: Family = Family { name: "a false assertion", rule: Some(Rule::Assertion), advice: WAIVER };
const NOT_CPP: Family = Family { name: "GLSL in a portable file", rule: Some(Rule::Subset), advice: WAIVER };

pub(super) fn mutations(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let mut mutations = numbers(analysis);
    mutations.extend(copies(analysis));
    mutations.extend(false_assertions(config, analysis));
    let mut constants = analysis.contract.constants.iter();
    let integer =
        constants.find(|constant| constant.kind == ConstantKind::Const && constant.value.as_integer().is_some());
    mutations.extend(integer.map(|constant| with_value(&UNDEFINED, constant, "1 / 0")));
    for source in config.portable.iter().filter_map(|file| analysis.tree.source(&file.path).ok()) {
        let line = "const vec2 GUARD_MUTANT = vec2(0.5);";
        mutations.push(Mutation::append(&NOT_CPP, &source, line, "a `vec2` is added".to_owned()));
    }
    mutations
}

pub(super) fn with_value(family: &'static Family, constant: &Constant, value: &str) -> Mutation {
    let old = &constant.initializer;
    Mutation::replace(family, &old.source, old.span.clone(), value, format!("`{}` becomes {value}", constant.name))
}

/// Replaces each use of each constant with its value.
fn numbers(analysis: &Analysis) -> Vec<Mutation> {
    let hosts: BTreeSet<&str> =
        analysis.outcomes.iter().filter(|(job, _)| job.kind.is_host()).map(|(job, _)| &*job.file).collect();
    let uses = analysis.uses();
    let mut seen = BTreeSet::new();
    let number = |(file, name, used): (&str, &str, crate::read::uses::Use)| {
        let source = analysis.tree.source(file).ok()?;
        let value = analysis.contract.constant(name)?.value;
        let written = source.text().get(used.bytes())?;
        // A use with any other text is the call of a macro whose body holds the name.
        if !(written == name || hosts.contains(file)) || !seen.insert((file.to_owned(), used.bytes().start)) {
            return None;
        }
        let is_host = hosts.contains(file);
        let family = if is_host { &HOST_NUMBER } else { &NUMBER };
        let number = if is_host { value.to_string() } else { value.to_glsl() };
        // The name's path goes with it.
        let mut before = &source.text()[..used.bytes().start];
        while let Some(path) = before.strip_suffix("::") {
            before = path.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        }
        let description = format!("`{written}` becomes {number}");
        Some(Mutation::replace(family, &source, before.len()..used.bytes().end, &number, description))
    };
    uses.iter().filter_map(number).collect()
}

/// Declares each constant again, in a shader and in each language of the host, and tests it in an `#if`.
fn copies(analysis: &Analysis) -> Vec<Mutation> {
    let mut by_kind: BTreeMap<Option<Kind>, Vec<_>> = BTreeMap::new();
    for (job, _) in analysis.outcomes.iter().filter(|(job, outcome)| job.role == Role::Full && !outcome.is_header) {
        let source = analysis.tree.source(&job.file).ok().filter(|source| !generated::is_generated(source));
        if job.kind.is_host() || job.kind.is_preprocessed() || job.kind.language().is_some() {
            by_kind.entry(job.kind.is_host().then_some(job.kind)).or_default().extend(source);
        }
    }
    let shaders = by_kind.remove(&None).unwrap_or_default();
    let mut mutations = Vec::new();
    for (index, constant @ Constant { name, value, .. }) in analysis.contract.constants.iter().enumerate() {
        // The files take turns, so that as many as possible are tried.
        let mut add = |family, files: &[std::sync::Arc<_>], line: String| {
            let source = index.checked_rem(files.len()).map(|turn| &*files[turn]);
            mutations.extend(source.map(|source| {
                Mutation::append(family, source, &line, format!("`{}` is added", line.replace('\n', " … ")))
            }));
        };
        if !crate::rules::redeclared::is_left_to_includer(constant, &analysis.contract) {
            add(&COPY, &shaders, format!("#undef {name}\n#define {name} {}", value.to_glsl()));
        }
        for (kind, files) in &by_kind {
            if let Some(line) = kind.and_then(|kind| kind.host_constant(name, &value.to_string())) {
                add(&HOST_COPY, files, line);
            }
        }
        if constant.kind == ConstantKind::Const {
            add(&TESTED, &shaders, format!("#if {name} > 0\n#endif"));
        }
    }
    mutations
}

/// For each assertion, a value of a constant that makes it false.
fn false_assertions(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let reader = Reader::new(&analysis.tree);
    let falsify = |(index, assertion): (usize, &shaderpact_contract::Assertion)| {
        let named = assertion.depends_on.iter().filter_map(|name| analysis.contract.constant(name));
        let mut candidates =
            named.flat_map(|constant| other_values(constant.value).into_iter().map(move |value| (constant, value)));
        let (constant, value) = candidates.find(|&(constant, value)| {
            let (changed, _) = load_contract_with(config, &reader, vec![(constant.name.clone(), value)]);
            changed.assertions.get(index).is_some_and(|same| !same.holds)
        })?;
        Some(with_value(&FALSE, constant, &value.to_glsl()))
    };
    analysis
        .contract
        .assertions
        .iter()
        .enumerate()
        .filter(|(_, assertion)| assertion.holds)
        .filter_map(falsify)
        .collect()
}

/// Values of the same type, the nearest first.
pub(super) fn other_values(value: Value) -> Vec<Value> {
    match value {
        Value::Bool(truth) => vec![Value::Bool(!truth)],
        Value::Int(scalar, n) => {
            let fits = |other: &i128| *other != n && (0..1 << (8 * scalar.size() - 1)).contains(other);
            [n + 1, n - 1, n * 2, 0, n * 1024].into_iter().filter(fits).map(|other| Value::Int(scalar, other)).collect()
        }
        Value::Float(scalar, x) => [x + 1.0, x - 1.0].map(|other| Value::Float(scalar, other)).to_vec(),
    }
}
