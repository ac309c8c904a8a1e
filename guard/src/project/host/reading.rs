//! Reads as much of the host as a check is interested in, from sources and from debug information.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use shaderpact_contract::{HostStruct, UnknownLayout};

use super::binaries::{self, BinaryReading};
use super::files::{self, Outlines, RecordedPaths};
use super::freshness::Freshness;
use super::sources::{self, Names, SourceReading};
use crate::config::own_name;
use crate::layout::plain_name;
use crate::paths::{split, stamp};
use crate::project::tree::Digest;
use crate::project::{Project, Survey};
use crate::read::debug::Wanted;
use crate::read::values::ConstantValue;
use crate::read::{Kind, rust};
use crate::rules::host::side::{HostSide, HostType};
use crate::{Error, Location};

/// What to read.
#[derive(Debug, Default)]
pub(crate) struct Interest {
    /// The plain names of the structs. Without them, all are read.
    pub structs: Option<BTreeSet<String>>,
    /// The files whose structs a compiler may have seen, beside those of the host: shared headers.
    pub headers: BTreeSet<String>,
    pub constants: Names,
}

impl Interest {
    fn wants_struct(&self, name: &str) -> bool {
        self.structs.as_ref().is_none_or(|names| names.contains(&plain_name(own_name(name))))
    }
}

#[derive(Default)]
pub(crate) struct HostReading {
    pub side: HostSide,
    pub constants: Vec<ConstantValue>,
    pub errors: Vec<Error>,
    /// The binaries that described something wanted.
    pub binaries: Vec<String>,
    /// The text files that were read.
    pub inputs: Vec<String>,
}

pub(crate) fn read(project: &Project, survey: &Survey, interest: &Interest) -> HostReading {
    let outlines = files::outlines(project, survey);
    let mut in_source = Names::new();
    let mut compiled = Vec::new();
    for (file, (kind, outcome)) in &outlines {
        for (name, place) in outcome.outline.structs.iter().filter(|(name, _)| interest.wants_struct(name)) {
            match kind.has_layouts_in_source() {
                true => _ = in_source.entry(file.clone()).or_default().insert(name.clone()),
                false => compiled.push((name.clone(), place.clone())),
            }
        }
    }
    let included: HashSet<&str> =
        outlines.values().flat_map(|(_, file)| &file.outline.includes).map(|name| &**name).collect();
    let shared =
        interest.headers.iter().filter(|file| included.contains(split(file).1) && !outlines.contains_key(*file));
    for source in shared.filter_map(|file| survey.tree.source(file).ok()) {
        compiled.extend(Kind::Cpp.outline(&source).structs.into_iter().filter(|(name, _)| interest.wants_struct(name)));
    }

    let from_sources = read_sources(project, survey, &in_source, &interest.constants);
    let mut reading = HostReading {
        constants: from_sources.constants.clone(),
        errors: from_sources.errors.clone(),
        inputs: from_sources.inputs.keys().cloned().collect(),
        ..HostReading::default()
    };
    reading.side.structs = from_sources.structs.iter().map(|found| host_type(found, None)).collect();
    let found: HashSet<(&str, &str)> =
        reading.side.structs.iter().map(|found| (&*found.location.file, &*found.found.body.name)).collect();
    let named = in_source.iter().flat_map(|(file, names)| names.iter().map(move |name| (file.clone(), name.clone())));
    let is_conditional = |file: &str| survey.tree.source(file).is_ok_and(|source| rust::may_test_features(&source));
    let disabled = named.filter(|(file, name)| !found.contains(&(&**file, &**name)) && is_conditional(file)).collect();
    reading.side.disabled = disabled;
    let config = &project.config;
    let is_compiled = |file: &str| Kind::of_host(file).is_none_or(|kind| !kind.has_layouts_in_source());
    let needs_binaries = !compiled.is_empty()
        || !config.debug_info.is_empty()
        || config.pairs.iter().filter_map(|pair| pair.host.as_ref()).any(|host| is_compiled(&host.file))
        || reading.constants.iter().any(|constant| constant.value.is_none() && is_compiled(&constant.location.file));
    if needs_binaries {
        add_debug_information(project, survey, interest, &outlines, &compiled, &mut reading);
    }
    reading
}

fn host_type(found: &HostStruct, outdated: Option<(String, String)>) -> HostType {
    let location = Location::from(&found.body.location);
    let syntax = Kind::of_host(&location.file).unwrap_or(Kind::Cpp).syntax();
    HostType { found: found.clone(), location, syntax, outdated }
}

fn read_sources(project: &Project, survey: &Survey, structs: &Names, constants: &Names) -> Arc<SourceReading> {
    let tree = &survey.tree;
    let question = Digest::of(format!("{structs:?} {constants:?}").as_bytes());
    let known = project.host_memo.readings().sources.clone().filter(|(asked, _)| *asked == question);
    let holds =
        |reading: &Arc<SourceReading>| tree.resolves_as(&reading.resolutions) && tree.is_unchanged(&reading.inputs);
    known.map(|(_, reading)| reading).filter(holds).unwrap_or_else(|| {
        let reading = Arc::new(sources::read(tree, structs, constants));
        if tree.edits.is_empty() && !reading.inputs.is_empty() {
            let mut readings = project.host_memo.readings();
            readings.sources = Some((question, Arc::clone(&reading)));
            readings.has_changed = true;
        }
        reading
    })
}

/// The debug information of every binary that was found, by name.
fn read_binaries(
    project: &Project,
    interest: &Interest,
    files: &BTreeSet<&str>,
    errors: &mut Vec<Error>,
) -> BTreeMap<String, Arc<BinaryReading>> {
    let config = &project.config;
    let constants: BTreeSet<&String> = interest.constants.values().flatten().collect();
    let question = Digest::of(format!("{:?} {constants:?} {files:?}", interest.structs).as_bytes());
    let paths = RecordedPaths::new(files.iter().copied());
    let root = std::path::absolute(config.folder()).unwrap_or_default();
    let wanted = Wanted {
        file: &|recorded| paths.find(recorded, &root),
        name: &|name| interest.wants_struct(name) || constants.iter().any(|wanted| *wanted == name),
    };
    let known = project.host_memo.readings().binaries.clone();
    let read = |name: String| {
        let path = config.root.path(&name);
        match known.get(&name).filter(|reading| reading.answers(&question, &path)) {
            Some(reading) => Ok((name, Arc::clone(reading))),
            None => BinaryReading::new(&name, &path, &wanted, &question).map(|reading| (name, Arc::new(reading))),
        }
    };
    let results: Vec<_> = binaries::candidates(config).into_par_iter().with_max_len(1).map(read).collect();
    let found: BTreeMap<_, _> =
        results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    if found.iter().any(|(name, new)| known.get(name).is_none_or(|old| !Arc::ptr_eq(old, new))) {
        let mut readings = project.host_memo.readings();
        readings.binaries = found.clone().into_iter().collect();
        readings.has_changed = true;
    }
    found
}

/// Adds what binaries say. `defined` has the structs that the sources of compiled languages seem to define.
fn add_debug_information(
    project: &Project,
    survey: &Survey,
    interest: &Interest,
    outlines: &Outlines,
    defined: &[(String, Location)],
    reading: &mut HostReading,
) {
    let config = &project.config;
    let paired = config.pairs.iter().filter_map(|pair| Some(&*pair.host.as_ref()?.file));
    let headers = survey.files().into_iter().filter(|file| Kind::of_shader(file).is_none_or(Kind::may_be_header));
    let files: BTreeSet<&str> = outlines.keys().map(String::as_str).chain(paired).chain(headers).collect();
    let freshness = Freshness::new(&survey.tree, outlines, &files);
    let mut by_key: BTreeMap<String, Vec<HostType>> = BTreeMap::new();
    for (name, binary) in read_binaries(project, interest, &files, &mut reading.errors) {
        let Some((_, built)) = binary.stamp.filter(|_| !binary.info.units.is_empty()) else { continue };
        for unit in &binary.info.units {
            let outdated = freshness.changed_source(unit, built).map(|source| (name.clone(), source));
            let constants = unit.constants.iter().filter(|_| outdated.is_none());
            reading.constants.extend(constants.map(ConstantValue::from));
            for found in unit.structs.iter().filter(|found| interest.wants_struct(&found.body.name)) {
                if !found.body.location.is_known() {
                    let is_current = |file: &str| stamp(&config.root.path(file)).is_some_and(|(_, time)| time <= built);
                    settle_unresolved(&mut reading.side.structs, found, &is_current);
                    continue;
                }
                let found = host_type(found, outdated.clone());
                by_key.entry(found.key()).or_default().push(found);
            }
        }
        reading.binaries.push(name);
    }

    let mut places: BTreeMap<(&str, &str), Vec<&Location>> = BTreeMap::new();
    defined.iter().for_each(|(name, place)| places.entry((&place.file, name)).or_default().push(place));
    let mut described = HashSet::new();
    for mut found in by_key.into_values().flat_map(best_descriptions) {
        let own = (found.location.file.clone(), own_name(&found.found.body.name).to_owned());
        let in_source = places.get(&(&*own.0, &*own.1));
        if let Some(&place) = in_source.into_iter().flatten().find(|place| place.line == found.location.line) {
            found.location = place.clone();
        }
        // An old object may describe what its source has since lost.
        if found.outdated.is_none() || in_source.is_some() || config.pairs.iter().any(|pair| found.is_host_of(pair)) {
            reading.side.structs.push(found);
            described.insert(own);
        }
    }
    let is_described = |(name, place): &&(String, Location)| described.contains(&(place.file.clone(), name.clone()));
    reading.side.undescribed = defined.iter().filter(|found| !is_described(found)).cloned().collect();
    let folders: Vec<&str> = config.debug_info.iter().map(|listed| &*listed.path).collect();
    reading.side.searched =
        format!("in {}", if folders.is_empty() { "this tree".to_owned() } else { folders.join(" or ") });
}

/// Of the descriptions of one struct, each layout of those that are current and whole, or else the best there is.
fn best_descriptions(all: Vec<HostType>) -> Vec<HostType> {
    let rank = |found: &HostType| (found.outdated.is_some(), found.found.unknown.is_some());
    let best = all.iter().map(rank).min().unwrap_or_default();
    let mut kept: Vec<HostType> = Vec::new();
    for found in all.into_iter().filter(|found| rank(found) == best) {
        let is_new = |old: &HostType| best == (false, false) && !old.has_layout_of(&found);
        if kept.iter().all(is_new) {
            kept.push(found);
        }
    }
    kept
}

/// Gives rustc's layout to a Rust struct whose source names a type that could not be resolved. rustc records no file.
fn settle_unresolved(structs: &mut [HostType], compiled: &HostStruct, is_current: &dyn Fn(&str) -> bool) {
    let names =
        |found: &HostStruct| found.body.members.iter().map(|member| member.name.clone()).collect::<BTreeSet<_>>();
    for own in structs.iter_mut().filter(|own| own.found.body.name == compiled.body.name) {
        let is_unresolved = matches!(own.found.unknown, Some(UnknownLayout::Unresolved(_)));
        if is_unresolved && names(&own.found) == names(compiled) && is_current(&own.location.file) {
            own.found = HostStruct { scope: own.found.scope.clone(), ..compiled.clone() };
        }
    }
}
