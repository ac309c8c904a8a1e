//! `build-log`: takes the builds of each source from the compiler command lines that a project's own build runs.

mod compilers;
mod entries;
mod places;
mod shell;

use std::collections::{BTreeMap, BTreeSet};

use shaderpact_contract::Source;

use self::compilers::Invocation;
use self::entries::Entry;
use self::places::{Places, join};
use super::variants::{Settings, Variant, fits_name, name_of_defines};
use super::{Config, Listed};
use crate::paths::{Root, split};
use crate::{Error, Location};

/// The distinct builds of one source.
type Builds = BTreeMap<Settings, LoggedBuild>;

struct LoggedBuild {
    /// The first command that runs it.
    location: Location,
    /// The modules that its commands write.
    outputs: BTreeSet<String>,
}

/// Adds the builds that some logs show.
pub(super) fn add(config: &mut Config, logs: Vec<Listed>) -> Result<(), Error> {
    let mut by_source: BTreeMap<String, Builds> = BTreeMap::new();
    for log in &logs {
        for (location, Invocation { source, output, settings }) in read(config, log)? {
            let builds = by_source.entry(source).or_default();
            builds.entry(settings).or_insert(LoggedBuild { location, outputs: BTreeSet::new() }).outputs.extend(output);
        }
    }
    for (source, builds) in by_source {
        let names = names(&source, &builds);
        for (name, (settings, LoggedBuild { location, outputs })) in names.into_iter().zip(builds) {
            let numbered = (2..).map(|number| format!("{name}-{number}").trim_start_matches('-').to_owned());
            let mut names = [name.clone()].into_iter().chain(numbered);
            let name = names.find(|name| config.variants.get(&source, Some(name)).is_none());
            config.variants.add(Variant {
                source: Listed { path: source.clone(), location },
                name: name.filter(|name| !name.is_empty()),
                settings,
                keeps_plain: false,
                is_logged: true,
                outputs: outputs.into_iter().collect(),
            });
        }
    }
    config.build_logs.extend(logs);
    Ok(())
}

/// The compilations in a log, with the project's names for their paths.
fn read(config: &mut Config, log: &Listed) -> Result<Vec<(Location, Invocation)>, Error> {
    let root = &config.root;
    let text = Source::read(root.path(&log.path)).map_err(|error| Error::unreadable(&log.path, &error))?;
    let mut entries = entries::read(&log.path, text.text())?;

    let response_files = |entry: &Entry| -> Vec<String> {
        entry.arguments.iter().filter_map(|word| Some(join(&entry.folder, word.strip_prefix('@')?))).collect()
    };
    let places = Places::new(root, &log.path, &entries.iter().flat_map(response_files).collect());
    let mut found = Vec::new();
    for entry in &mut entries {
        expand_response_files(entry, root, &places, &mut config.response_files)?;
        let invocations = entry.compiler.parse(&entry.arguments);
        let invocations = invocations.map_err(|message| Error::new(entry.location.clone(), message))?;
        found.extend(invocations.into_iter().map(|invocation| (&*entry, invocation)));
    }
    if found.is_empty() {
        let message = format!(
            "it holds no command line of a shader compiler ({}); log a whole build, with its commands shown",
            compilers::names()
        );
        return Err(Error::in_file(&log.path, message));
    }

    let sources = found.iter().map(|(entry, invocation)| join(&entry.folder, &invocation.source)).collect();
    let places = Places::new(root, &log.path, &sources);
    let locate = |(entry, mut invocation): (&Entry, Invocation)| {
        let Invocation { source, output, settings } = &mut invocation;
        for path in [source].into_iter().chain(output).chain(&mut settings.include) {
            *path = places.name(&join(&entry.folder, path));
        }
        (entry.location.clone(), invocation)
    };
    Ok(found.into_iter().map(locate).collect())
}

/// Replaces each `@file` with the words in that file, and adds the file to `read`.
fn expand_response_files(
    entry: &mut Entry,
    root: &Root,
    places: &Places,
    read: &mut BTreeSet<String>,
) -> Result<(), Error> {
    for word in std::mem::take(&mut entry.arguments) {
        let Some(path) = word.strip_prefix('@') else {
            entry.arguments.push(word);
            continue;
        };
        let name = places.name(&join(&entry.folder, path));
        let text = Source::read(root.path(&name)).map_err(|error| {
            let message = format!("cannot read the response file {name}: {error}; ninja keeps it with `-d keeprsp`");
            Error::new(entry.location.clone(), message)
        })?;
        entry.arguments.extend(shell::commands(text.text()).into_iter().flatten());
        read.insert(name);
    }
    Ok(())
}

/// Names each build. A source's only build has the empty name. Several are named after their modules or, if that does
/// not tell them apart, after the macros that differ.
fn names(source: &str, builds: &Builds) -> Vec<String> {
    if builds.len() == 1 {
        return vec![String::new()];
    }
    let by_output = builds.values().map(|build| Some(name_of_output(source, build.outputs.first()?)));
    let by_output: Option<Vec<String>> = by_output.collect();
    by_output.filter(|names| BTreeSet::from_iter(names).len() == names.len()).unwrap_or_else(|| {
        let mut common: Vec<_> = builds.keys().take(1).flat_map(|first| &first.defines).collect();
        common.retain(|define| builds.keys().all(|settings| settings.defines.contains(define)));
        let name = |settings: &Settings| {
            let own = name_of_defines(settings.defines.iter().filter(|define| !common.contains(define)));
            let is_other_stage = builds.keys().next().is_some_and(|first| first.stage != settings.stage);
            settings.stage.clone().filter(|_| own.is_empty() && is_other_stage).unwrap_or(own)
        };
        builds.keys().map(name).collect()
    })
}

/// What a module's name adds to that of its source: `night` for `sky.frag.night.spv` or `sky_night.frag.spv`.
fn name_of_output(source: &str, output: &str) -> String {
    let own: Vec<&str> = split(source).1.split('.').collect();
    let parts = split(output).1.split('.').filter(|part| !own.contains(part) && !matches!(*part, "spv" | "spirv"));
    let name = Vec::from_iter(parts).join("_").replace(|c| !fits_name(c), "_");
    name.strip_prefix(own[0]).and_then(|rest| rest.strip_prefix(['_', '-'])).unwrap_or(&name).to_owned()
}
