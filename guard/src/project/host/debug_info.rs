//! Adds to a reading of the host what the debug information of its binaries says.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use shaderpact_contract::{HostStruct, Struct, UnknownLayout};

use super::binaries::{self, BinaryReading};
use super::files::{Outlines, RecordedPaths};
use super::freshness::{Freshness, rust_dependencies};
use super::reading::{HostQuery, HostReading, host_type};
use crate::config::own_name;
use crate::paths::stamp;
use crate::project::tree::Digest;
use crate::project::{Analysis, Project};
use crate::read::Kind;
use crate::read::debug::Wanted;
use crate::read::values::ConstantValue;
use crate::rules::host::side::{HostSide, HostType, Outdated, UndescribedStruct};
use crate::{Config, Error, Location};

/// `defined` has the structs that the sources of compiled languages appear to define.
pub(super) fn add(
    project: &Project,
    analysis: &Analysis,
    query: &HostQuery,
    outlines: &Outlines,
    defined: &[UndescribedStruct],
    reading: &mut HostReading,
) {
    let config = &project.config;
    let paired = config.pairs.iter().filter_map(|pair| Some(&*pair.host.as_ref()?.file));
    let headers = analysis.files().into_iter().filter(|file| Kind::of_shader(file).is_none_or(Kind::may_be_header));
    let files: BTreeSet<&str> = outlines.keys().map(String::as_str).chain(paired).chain(headers).collect();
    let freshness = Freshness::new(&analysis.tree, outlines, &files);
    let mut typedefs: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for (tag, own) in defined.iter().filter_map(|own| Some((own.tag.as_deref()?, own))) {
        typedefs.entry((&own.location.file, tag)).or_default().push(&own.name);
    }
    let mut descriptions: BTreeMap<String, Vec<HostType>> = BTreeMap::new();
    for (name, binary) in read_binaries(project, query, &files, &mut reading.errors) {
        let Some((_, built)) = binary.stamp.filter(|_| !binary.info.units.is_empty()) else { continue };
        let is_unchanged = |file: &str| stamp(&config.root.path(file)).is_some_and(|(_, time)| time <= built);
        let is_current =
            |file: &str| rust_dependencies(&analysis.tree, file, &reading.inputs).into_iter().all(is_unchanged);
        for unit in &binary.info.units {
            let outdated =
                freshness.changed_source(unit, built).map(|source| Outdated { binary: name.clone(), source });
            if outdated.is_none() {
                reading.constants.extend(unit.constants.iter().map(ConstantValue::from));
            }
            for found in unit.structs.iter().filter(|found| query.wants_struct(&found.body.name)) {
                // rustc records no file for a struct.
                if found.body.location.is_known() {
                    let found = host_type(found, outdated.clone());
                    let names = typedefs.get(&(&*found.location.file, &*found.found.body.name)).into_iter().flatten();
                    let aliases: Vec<HostType> = names.map(|name| under_typedef(&found, name)).collect();
                    for host in aliases.into_iter().chain([found]) {
                        descriptions.entry(host.key()).or_default().push(host);
                    }
                } else {
                    fill_in_unresolved(&mut reading.side.structs, found, &is_current);
                }
            }
        }
        reading.binaries.push(name);
    }
    add_structs(config, descriptions.into_values().flat_map(best_descriptions), defined, &mut reading.side);
}

/// A struct under the name of a typedef that its source declares, and that its debug information may lack.
fn under_typedef(host: &HostType, name: &str) -> HostType {
    let own = &host.found.body;
    let body = Arc::new(Struct { name: name.to_owned(), ..Struct::clone(own) });
    HostType { found: HostStruct { body, alias_of: Some(own.name.clone()), ..host.found.clone() }, ..host.clone() }
}

/// The debug information of every binary that was found, by name.
fn read_binaries(
    project: &Project,
    query: &HostQuery,
    files: &BTreeSet<&str>,
    errors: &mut Vec<Error>,
) -> BTreeMap<String, Arc<BinaryReading>> {
    let config = &project.config;
    let constants: BTreeSet<&str> = query.constants.values().flatten().map(String::as_str).collect();
    let digest = Digest::of(format!("{:?} {constants:?} {files:?}", query.structs).as_bytes());
    let paths = RecordedPaths::new(files);
    let root = std::path::absolute(config.folder()).unwrap_or_default();
    let wanted = Wanted {
        file: &|recorded| paths.find(recorded, &root),
        name: &|name| query.wants_struct(name) || constants.contains(name),
    };
    let cached = project.host_cache.readings().binaries.clone();
    let read = |name: String| {
        let path = config.root.path(&name);
        match cached.get(&name).filter(|reading| reading.is_current_for(&digest, &path)) {
            Some(reading) => Ok((name, Arc::clone(reading))),
            None => BinaryReading::new(&name, &path, &wanted, &digest).map(|reading| (name, Arc::new(reading))),
        }
    };
    let results: Vec<_> = binaries::candidates(config).into_par_iter().with_max_len(1).map(read).collect();
    let found: BTreeMap<_, _> =
        results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    if found.iter().any(|(name, new)| cached.get(name).is_none_or(|old| !Arc::ptr_eq(old, new))) {
        let mut readings = project.host_cache.readings();
        readings.binaries = found.clone().into_iter().collect();
        readings.has_changed = true;
    }
    found
}

/// Adds the described structs, and lists those of `defined` that are not among them.
fn add_structs(
    config: &Config,
    descriptions: impl Iterator<Item = HostType>,
    defined: &[UndescribedStruct],
    side: &mut HostSide,
) {
    let mut definitions: BTreeMap<(&str, &str), Vec<&Location>> = BTreeMap::new();
    for UndescribedStruct { name, location, .. } in defined {
        definitions.entry((&location.file, name)).or_default().push(location);
    }
    let mut described = HashSet::new();
    for mut host in descriptions {
        let file = host.location.file.clone();
        let name = own_name(&host.found.body.name).to_owned();
        let in_source = definitions.get(&(&*file, &*name));
        // The source's own location has columns too.
        if let Some(&location) = in_source.into_iter().flatten().find(|location| location.line == host.location.line) {
            host.location = location.clone();
        }
        // An old object may describe a struct that its source no longer has.
        if host.outdated.is_none() || in_source.is_some() || config.pairs.iter().any(|pair| host.is_host_of(pair)) {
            side.structs.push(host);
            described.insert((file, name));
        }
    }
    // Code knows a struct by a typedef that is declared with it, and else by its own name.
    side.structs.sort_by_key(|host| match host.found.alias_of {
        Some(_) if definitions.contains_key(&(&*host.location.file, &*host.found.body.name)) => 0,
        None => 1,
        Some(_) => 2,
    });
    let is_described = |own: &UndescribedStruct| described.contains(&(own.location.file.clone(), own.name.clone()));
    side.undescribed = defined.iter().filter(|own| !is_described(own)).cloned().collect();
    let folders: Vec<&str> = config.debug_info.iter().map(|listed| &*listed.path).collect();
    side.searched = if folders.is_empty() { "in this tree".to_owned() } else { format!("in {}", folders.join(" or ")) };
}

/// Chooses among the descriptions of one struct: each distinct layout that is current and complete or, if there is
/// none, the one best description.
fn best_descriptions(all: Vec<HostType>) -> Vec<HostType> {
    let defects = |host: &HostType| (host.outdated.is_some(), host.found.unknown.is_some());
    let fewest_defects = all.iter().map(defects).min().unwrap_or_default();
    let are_usable = fewest_defects == (false, false);
    let mut kept: Vec<HostType> = Vec::new();
    for host in all.into_iter().filter(|host| defects(host) == fewest_defects) {
        if kept.is_empty() || are_usable && !kept.iter().any(|other| other.has_layout_of(&host)) {
            kept.push(host);
        }
    }
    kept
}

/// Gives rustc's layout to each Rust struct of its name whose source names a type that could not be resolved.
fn fill_in_unresolved(structs: &mut [HostType], compiled: &HostStruct, is_current: &dyn Fn(&str) -> bool) {
    let names =
        |found: &HostStruct| found.body.members.iter().map(|member| member.name.clone()).collect::<BTreeSet<_>>();
    for own in structs.iter_mut().filter(|own| own.found.body.name == compiled.body.name) {
        let is_unresolved = matches!(own.found.unknown, Some(UnknownLayout::Unresolved(_)));
        if is_unresolved && names(&own.found) == names(compiled) && is_current(&own.location.file) {
            own.found = HostStruct { scope: own.found.scope.clone(), ..compiled.clone() };
        }
    }
}
