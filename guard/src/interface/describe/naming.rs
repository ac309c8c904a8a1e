//! Names the pipelines, their layouts and the modules.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::Stage;

use super::selection::{LayoutName, SelectedPipeline, Selection};
use super::{Entry, ShaderBuild};
use crate::interface::names::{Names, snake};
use crate::paths::split;
use crate::{Error, Location, Report, config};

/// The pipelines that one list of modules gives. They share a layout.
pub(super) struct Family<'a> {
    /// Its `[[pipeline]]`, if it has one.
    pub table: Option<&'a config::Pipeline>,
    /// What the names of its pipelines start with, and the name of their layout unless the table gives one.
    pub name: String,
    /// The entry points of each pipeline. There is at least one.
    pub pipelines: Vec<Vec<Entry<'a>>>,
}

impl<'a> Family<'a> {
    /// The family's name, followed by those of the entry points that some other pipeline of the family lacks.
    fn pipeline_name(&self, entries: &[Entry<'a>]) -> String {
        let is_distinctive = |entry: &&Entry<'a>| {
            // A compute pipeline is named after its entry point, so it need not lengthen the names of the others.
            let counts = |other: &&Vec<Entry>| entry.stage == Stage::Compute || other[0].stage != Stage::Compute;
            self.pipelines.iter().filter(counts).any(|other| !other.iter().any(|stage| stage.is(entry)))
        };
        let distinctive = entries.iter().filter(is_distinctive).map(|entry| &*entry.interface().name);
        joined([&*self.name].into_iter().chain(distinctive))
    }

    fn has_given_name(&self) -> bool {
        self.table.is_some_and(|table| table.name.is_some())
    }

    fn given_layout(&self) -> Option<String> {
        Some(snake(self.table?.layout.as_ref()?, "layout"))
    }

    fn location(&self, entries: &[Entry]) -> Location {
        self.table.map_or_else(|| Location::file(entries[0].build.file), |table| table.location.clone())
    }
}

/// The stems of the entry points' files, and then their variants.
pub(super) fn default_name(entries: &[Entry]) -> String {
    let stems = entries.iter().filter_map(|entry| split(entry.build.file).1.split('.').next());
    joined(stems.chain(variants(entries)))
}

pub(super) fn with_variants(name: &str, entries: &[Entry]) -> String {
    joined([name].into_iter().chain(variants(entries)))
}

fn variants<'a>(entries: &[Entry<'a>]) -> impl Iterator<Item = &'a str> {
    entries.iter().filter_map(|entry| entry.build.variant)
}

/// Joins words with `_`, leaving out repeats.
fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    words.filter(|word| seen.insert(*word)).collect::<Vec<_>>().join("_")
}

/// A name that is derived from a file, and the folder of that file.
struct DerivedName<'a> {
    name: String,
    folder: &'a str,
}

impl<'a> DerivedName<'a> {
    fn new(name: &str, file: &'a str) -> Self {
        Self { name: snake(name, "shader"), folder: split(file).0 }
    }
}

/// Takes each name. If several folders want one, all get their folders before it, so that a new file never takes over
/// the name of an old one.
fn take_derived(wanted_names: &[DerivedName], names: &mut Names) -> Vec<String> {
    let mut folders: HashMap<&str, HashSet<&str>> = HashMap::new();
    for DerivedName { name, folder } in wanted_names {
        folders.entry(name).or_default().insert(folder);
    }
    let take = |DerivedName { name, folder }: &DerivedName| match folders[&**name].len() {
        1 => names.take(name),
        _ => names.take(&snake(&format!("{folder}_{name}"), "shader")),
    };
    wanted_names.iter().map(take).collect()
}

pub(super) fn module_names(modules: &[ShaderBuild]) -> Vec<String> {
    let wanted = modules.iter().map(|build| DerivedName::new(split(&build.name).1, build.file));
    take_derived(&wanted.collect::<Vec<_>>(), &mut Names::default())
}

/// Gives each pipeline its name and its layout. The names in `guard.toml` are taken before any derived one.
pub(super) fn assign_names<'a>(families: &[Family<'a>], report: &mut Report) -> Selection<'a> {
    let mut layouts = Vec::new();
    let layout_of_family = assign_layouts(families, &mut layouts);
    let mut names = Names::default();
    let mut pipelines = Vec::new();
    let mut derived_names = Vec::new();
    for (family, layout) in families.iter().zip(layout_of_family) {
        for entries in &family.pipelines {
            let location = family.location(entries);
            let wanted = family.pipeline_name(entries);
            let mut name = String::new();
            if family.has_given_name() {
                name = snake(&wanted, "pipeline");
                if names.take(&name) != name {
                    report.errors.push(Error::new(location.clone(), format!("another pipeline has the name `{name}`")));
                }
            } else {
                derived_names.push(DerivedName::new(&wanted, entries[0].build.file));
            }
            pipelines.push(SelectedPipeline { name, location, entries: entries.clone(), layout });
        }
    }
    let unnamed = pipelines.iter_mut().filter(|pipeline| pipeline.name.is_empty());
    for (pipeline, name) in unnamed.zip(take_derived(&derived_names, &mut names)) {
        pipeline.name = name;
    }
    Selection { pipelines, layouts }
}

/// Adds the layouts that `guard.toml` names, and then one for each other family. Gives the index of each family's.
fn assign_layouts(families: &[Family], layouts: &mut Vec<LayoutName>) -> Vec<usize> {
    let mut names = Names::default();
    let mut shared: HashMap<String, usize> = HashMap::new();
    for name in families.iter().filter_map(Family::given_layout) {
        shared.entry(name).or_insert_with_key(|name| {
            layouts.push(LayoutName { name: names.take(name) });
            layouts.len() - 1
        });
    }
    let mut derived_names = Vec::new();
    let mut indices = Vec::new();
    for family in families {
        if let Some(name) = family.given_layout() {
            indices.push(shared[&name]);
        } else {
            indices.push(layouts.len() + derived_names.len());
            derived_names.push(DerivedName::new(&family.name, family.pipelines[0][0].build.file));
        }
    }
    layouts.extend(take_derived(&derived_names, &mut names).into_iter().map(|name| LayoutName { name }));
    indices
}
