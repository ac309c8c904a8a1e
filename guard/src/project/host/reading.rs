//! Reads the structs and constants of the host that a check asks for, from sources and from debug information.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use shaderpact_contract::HostStruct;

use super::debug_info;
use super::files::{self, Outlines};
use super::sources::{self, Names, SourceReading};
use crate::config::own_name;
use crate::layout::normalized_name;
use crate::paths::split;
use crate::project::tree::{Digest, Tree};
use crate::project::{Analysis, Project};
use crate::read::values::ConstantValue;
use crate::read::{Kind, rust};
use crate::rules::host::side::{HostSide, HostType, Outdated, UndescribedStruct};
use crate::{Error, Location};

/// What to read of the host.
#[derive(Clone, Debug, Default)]
pub(crate) struct HostQuery {
    /// The plain names of the structs. Without them, all are read.
    pub structs: Option<BTreeSet<String>>,
    /// The shaders' files whose structs the host's compiler may have seen too, since the host may include them.
    pub headers: BTreeSet<String>,
    pub constants: Names,
}

impl HostQuery {
    pub(super) fn wants_struct(&self, name: &str) -> bool {
        self.structs.as_ref().is_none_or(|names| names.contains(&normalized_name(own_name(name))))
    }

    /// Also asks for the tag behind each wanted typedef, since a compiler leaves out a typedef that no code uses.
    fn with_tags(&self, defined: &[UndescribedStruct]) -> Self {
        let mut query = self.clone();
        if let Some(names) = &mut query.structs {
            names.extend(defined.iter().filter_map(|own| own.tag.as_deref()).map(normalized_name));
        }
        query
    }
}

#[derive(Default)]
pub(crate) struct HostReading {
    pub side: HostSide,
    pub constants: Vec<ConstantValue>,
    pub errors: Vec<Error>,
    /// The binaries that described something that was asked for.
    pub binaries: Vec<String>,
    /// The text files that were read.
    pub inputs: Vec<String>,
}

/// The wanted structs that the outlines of the sources show.
#[derive(Default)]
struct Defined {
    /// Those of Rust, whose layouts are read from source.
    in_source: Names,
    /// Those whose layouts only debug information gives.
    compiled: Vec<UndescribedStruct>,
}

impl Defined {
    fn new(tree: &Tree, outlines: &Outlines, query: &HostQuery) -> Self {
        let mut defined = Self::default();
        for (file, (kind, outcome)) in outlines {
            defined.add(file, *kind, &outcome.outline, query);
        }
        let includes = outlines.values().flat_map(|(_, outcome)| &outcome.outline.includes);
        let included: HashSet<&str> = includes.map(String::as_str).collect();
        let is_shared = |file: &&String| included.contains(split(file).1) && !outlines.contains_key(*file);
        for file in query.headers.iter().filter(is_shared) {
            if let Ok(source) = tree.source(file) {
                defined.add(file, Kind::Cpp, &Kind::Cpp.outline(&source), query);
            }
        }
        defined
    }

    fn add(&mut self, file: &str, kind: Kind, outline: &crate::read::outline::Outline, query: &HostQuery) {
        for (name, location) in outline.structs.iter().filter(|(name, _)| query.wants_struct(name)).cloned() {
            if kind.has_layouts_in_source() {
                self.in_source.entry(file.to_owned()).or_default().insert(name);
            } else {
                self.compiled.push(UndescribedStruct { tag: outline.tags.get(&name).cloned(), name, location });
            }
        }
    }

    /// The Rust structs that were not `found`, since they may be under a `cfg` that is false.
    fn disabled(&self, tree: &Tree, found: &[HostType]) -> BTreeSet<(String, String)> {
        let found: HashSet<(&str, &str)> =
            found.iter().map(|host| (&*host.location.file, &*host.found.body.name)).collect();
        let is_conditional = |file: &str| tree.source(file).is_ok_and(|source| rust::may_test_features(&source));
        let all = self.in_source.iter().flat_map(|(file, names)| names.iter().map(move |name| (&**file, &**name)));
        let missing = all.filter(|&(file, name)| !found.contains(&(file, name)) && is_conditional(file));
        missing.map(|(file, name)| (file.to_owned(), name.to_owned())).collect()
    }
}

pub(crate) fn read(project: &Project, analysis: &Analysis, query: &HostQuery) -> HostReading {
    let outlines = files::outlines(project, analysis);
    let defined = Defined::new(&analysis.tree, &outlines, query);
    let from_sources = read_sources(project, &analysis.tree, &defined.in_source, &query.constants);
    let mut reading = HostReading {
        constants: from_sources.constants.clone(),
        errors: from_sources.errors.clone(),
        inputs: from_sources.inputs.keys().cloned().collect(),
        ..HostReading::default()
    };
    reading.side.structs = from_sources.structs.iter().map(|found| host_type(found, None)).collect();
    reading.side.disabled = defined.disabled(&analysis.tree, &reading.side.structs);

    let config = &project.config;
    let is_compiled = |file: &str| Kind::of_host(file).is_none_or(|kind| !kind.has_layouts_in_source());
    let needs_binaries = !defined.compiled.is_empty()
        || !config.debug_info.is_empty()
        || config.pairs.iter().filter_map(|pair| pair.host.as_ref()).any(|host| is_compiled(&host.file))
        || reading.constants.iter().any(|constant| constant.value.is_none() && is_compiled(&constant.location.file));
    if needs_binaries {
        debug_info::add(
            project,
            analysis,
            &query.with_tags(&defined.compiled),
            &outlines,
            &defined.compiled,
            &mut reading,
        );
    }
    reading
}

pub(super) fn host_type(found: &HostStruct, outdated: Option<Outdated>) -> HostType {
    let location = Location::from(&found.body.location);
    let syntax = Kind::of_host(&location.file).unwrap_or(Kind::Cpp).syntax();
    HostType { found: found.clone(), location, syntax, outdated }
}

/// Reads structs and constants from sources, unless the cache has a current answer to the same query.
fn read_sources(project: &Project, tree: &Arc<Tree>, structs: &Names, constants: &Names) -> Arc<SourceReading> {
    let query = Digest::of(format!("{structs:?} {constants:?}").as_bytes());
    let cached = project.host_cache.readings().sources.clone();
    if let Some((cached_query, reading)) = cached
        && cached_query == query
        && tree.resolves_as(&reading.resolutions)
        && tree.is_unchanged(&reading.inputs)
    {
        return reading;
    }
    let reading = Arc::new(sources::read(tree, structs, constants));
    if tree.edits.is_empty() && !reading.inputs.is_empty() {
        let mut readings = project.host_cache.readings();
        readings.sources = Some((query, Arc::clone(&reading)));
        readings.has_changed = true;
    }
    reading
}
