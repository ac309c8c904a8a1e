//! Decides which pipelines there are, what each is called, and which of them share a layout.

use std::collections::{BTreeMap, HashMap, HashSet};

use shaderpact_contract::Stage;

use super::{Built, Entry, Listing};
use crate::interface::PipelineKind;
use crate::interface::names::{Names, snake};
use crate::paths::split;
use crate::rules::{modules, vacuous};
use crate::{Error, Location, Report, config};

/// How many pipelines the entry points of one list of modules may give.
const MAX_COMBINATIONS: usize = 1024;

pub(super) struct Selection<'a> {
    pub pipelines: Vec<SelectedPipeline<'a>>,
    pub layouts: Vec<LayoutName>,
}

pub(super) struct SelectedPipeline<'a> {
    pub name: String,
    pub location: Location,
    /// Its entry points. There is at least one.
    pub entries: Vec<Entry<'a>>,
    /// An index into the layouts.
    pub layout: usize,
}

pub(super) struct LayoutName {
    pub name: String,
}

impl LayoutName {
    /// Whether a table of the configuration applies to this layout, given the table's `layout` key.
    pub fn is_selected_by(&self, layout_name: Option<&str>) -> bool {
        layout_name.is_none_or(|name| snake(name, "layout") == self.name)
    }
}

/// A pipeline whose name may still clash with another's.
struct Candidate<'a> {
    table: Option<&'a config::Pipeline>,
    /// The name that all pipelines of the same modules start with. They share a layout of that name.
    family: String,
    /// The index of the first pipeline of that family.
    first: usize,
    name: String,
    entries: Vec<Entry<'a>>,
}

pub(super) fn select<'a>(modules: &'a [Built<'a>], listings: &'a [Listing<'a>], report: &mut Report) -> Selection<'a> {
    let mut further_stages: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, built) in modules.iter().enumerate().filter(|(_, built)| built.is_further_stage) {
        further_stages.entry((built.file, built.variant)).or_default().push(index);
    }
    // A file may hold several stages. Each that the list has no shader for is added.
    let entries_of_builds = |builds: &[usize]| {
        let mut all: Vec<Entry> = Vec::new();
        for (at, &module) in builds.iter().enumerate() {
            all.extend(entries(modules, module).filter(|_| !builds[..at].contains(&module)));
        }
        let firsts = builds.iter().map(|&module| &modules[module]).filter(|built| !built.is_further_stage);
        for &module in firsts.flat_map(|built| further_stages.get(&(built.file, built.variant))).flatten() {
            let missing = entries(modules, module).filter(|entry| all.iter().all(|other| other.stage != entry.stage));
            all.extend(missing.collect::<Vec<_>>());
        }
        all
    };

    let mut candidates = Vec::new();
    for Listing { table, builds, is_one_of_several } in listings {
        let entries = selected_entries(table, entries_of_builds(builds), report);
        let family = match &table.name {
            Some(name) if *is_one_of_several => joined([&**name].into_iter().chain(variants(&entries))),
            Some(name) => name.clone(),
            None => default_name(&entries),
        };
        add(&mut candidates, Some(table), family, combinations(&entries, &table.location, report));
    }
    let listed: HashSet<_> =
        candidates.iter().flat_map(|candidate| &candidate.entries).map(|other| (other.module, other.index)).collect();
    for (module, built) in modules.iter().enumerate().filter(|(_, built)| !built.is_further_stage && !built.is_copy) {
        let entries = entries_of_builds(&[module]);
        let mut found = combinations(&entries, &Location::file(built.file), report);
        found.retain(|entries| {
            is_complete_pipeline(entries) && entries.iter().any(|other| !listed.contains(&(other.module, other.index)))
        });
        add(&mut candidates, None, default_name(&entries), found);
    }
    assign_names(candidates, report)
}

fn entries<'a>(modules: &'a [Built<'a>], module: usize) -> impl Iterator<Item = Entry<'a>> {
    let built = &modules[module];
    let stages = built.shader.stages.iter().enumerate();
    stages.filter_map(move |(index, interface)| Some(Entry { module, built, index, stage: interface.stage? }))
}

fn selected_entries<'a>(table: &config::Pipeline, mut entries: Vec<Entry<'a>>, report: &mut Report) -> Vec<Entry<'a>> {
    for name in &table.entry_points {
        if entries.iter().all(|entry| entry.interface().name != name.path) {
            vacuous::no_such_part(name, "an entry point of this pipeline's stages", report);
        }
    }
    entries.retain(|entry| modules::runs(entry.interface(), entry.built.shader, &table.entry_points));
    entries
}

/// Whether entry points of one file make a pipeline without an entry in the configuration.
fn is_complete_pipeline(entries: &[Entry]) -> bool {
    let has = |stage| entries.iter().any(|entry| entry.stage == stage);
    has(Stage::Compute)
        || has(Stage::RayGeneration) && has(Stage::Miss)
        || has(Stage::Fragment) && (has(Stage::Vertex) || has(Stage::Mesh))
}

/// The pipelines that some entry points give: one for each compute entry point, one for all of ray tracing, and one
/// for each valid choice of graphics stages.
fn combinations<'a>(entries: &[Entry<'a>], location: &Location, report: &mut Report) -> Vec<Vec<Entry<'a>>> {
    let of_kind = |kind| entries.iter().copied().filter(move |entry| PipelineKind::from(entry.stage) == kind);
    let graphics: Vec<Entry> = of_kind(PipelineKind::Graphics).collect();
    let is_mesh = |entry: &Entry| matches!(entry.stage, Stage::Task | Stage::Mesh);
    let is_vertex = |entry: &Entry| !is_mesh(entry) && entry.stage != Stage::Fragment;
    // A pipeline has either vertex stages or mesh stages. A file may have both, one as a fallback for the other.
    let alternatives = if graphics.iter().any(is_mesh) && graphics.iter().any(is_vertex) {
        let without_mesh = graphics.iter().copied().filter(|entry| !is_mesh(entry)).collect();
        vec![without_mesh, graphics.iter().copied().filter(|entry| !is_vertex(entry)).collect()]
    } else {
        vec![graphics]
    };
    let Some(drawing) = alternatives.iter().map(|entries| one_for_each_stage(entries)).collect::<Option<Vec<_>>>()
    else {
        let message = format!("its entry points make over {MAX_COMBINATIONS} pipelines; choose with `entry-points`");
        report.errors.push(Error::new(location.clone(), message));
        return Vec::new();
    };
    let mut drawing = drawing.concat();
    if drawing.len() > 1 {
        drawing.retain(|stages| stages.windows(2).all(|pair| feeds(&pair[0], &pair[1])));
    }
    let computing = of_kind(PipelineKind::Compute).map(|entry| vec![entry]);
    let tracing = of_kind(PipelineKind::RayTracing).collect();
    drawing.into_iter().chain(computing).chain([tracing]).filter(|entries| !entries.is_empty()).collect()
}

/// Every way to choose one entry point for each stage, unless there are more than [`MAX_COMBINATIONS`].
fn one_for_each_stage<'a>(entries: &[Entry<'a>]) -> Option<Vec<Vec<Entry<'a>>>> {
    let mut by_stage: BTreeMap<Stage, Vec<Entry>> = BTreeMap::new();
    entries.iter().for_each(|&entry| by_stage.entry(entry.stage).or_default().push(entry));
    let mut all = vec![Vec::new()];
    for choices in by_stage.values() {
        if all.len() * choices.len() > MAX_COMBINATIONS {
            return None;
        }
        all = all.iter().flat_map(|earlier| choices.iter().map(|&next| [earlier, &[next][..]].concat())).collect();
    }
    Some(all)
}

/// Whether one stage writes every input of the next.
fn feeds(writer: &Entry, reader: &Entry) -> bool {
    let written: HashSet<_> = writer.interface().outputs.iter().flat_map(|output| &output.components).collect();
    reader.interface().inputs.iter().flat_map(|input| &input.components).all(|component| written.contains(component))
}

/// Adds the pipelines of one list of modules. Each is named after the entry points that the others lack.
fn add<'a>(
    candidates: &mut Vec<Candidate<'a>>,
    table: Option<&'a config::Pipeline>,
    family: String,
    all: Vec<Vec<Entry<'a>>>,
) {
    let first = candidates.len();
    for entries in &all {
        let is_distinctive = |entry: &&Entry| {
            let others_of_kind =
                all.iter().filter(|other| entry.stage == Stage::Compute || other[0].stage != Stage::Compute);
            others_of_kind
                .clone()
                .any(|other| other.iter().all(|other| (other.module, other.index) != (entry.module, entry.index)))
        };
        let distinctive = entries.iter().filter(is_distinctive).map(|entry| &*entry.interface().name);
        let name = joined([&*family].into_iter().chain(distinctive));
        candidates.push(Candidate { table, family: family.clone(), first, name, entries: entries.clone() });
    }
}

fn default_name(entries: &[Entry]) -> String {
    let stems = entries.iter().filter_map(|entry| split(entry.built.file).1.split('.').next());
    joined(stems.chain(variants(entries)))
}

fn variants<'a>(entries: &[Entry<'a>]) -> impl Iterator<Item = &'a str> {
    entries.iter().filter_map(|entry| entry.built.variant)
}

/// Joins words with `_`, leaving out repeats.
fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    words.filter(|word| seen.insert(*word)).collect::<Vec<_>>().join("_")
}

/// Takes a name for each pair of a wanted name and a folder.
///
/// If several want the same name, all get their folders before it. So a new file never takes over an old one's name.
pub(super) fn distinct_names<'a>(
    wanted_names: impl Iterator<Item = (&'a str, &'a str)>,
    names: &mut Names,
) -> Vec<String> {
    let wanted_names: Vec<_> = wanted_names.map(|(name, folder)| (snake(name, "shader"), folder)).collect();
    let mut folders: HashMap<&str, HashSet<&str>> = HashMap::new();
    wanted_names.iter().for_each(|(name, folder)| _ = folders.entry(name).or_default().insert(folder));
    let take = |(name, folder): &(String, &str)| match folders[&**name].len() {
        1 => names.take(name),
        _ => names.take(&snake(&format!("{folder}_{name}"), "shader")),
    };
    wanted_names.iter().map(take).collect()
}

/// Gives each pipeline its final name and its layout.
fn assign_names<'a>(candidates: Vec<Candidate<'a>>, report: &mut Report) -> Selection<'a> {
    let location = |candidate: &Candidate| {
        candidate.table.map_or_else(|| Location::file(candidate.entries[0].built.file), |table| table.location.clone())
    };
    let folder = |candidate: &Candidate<'a>| split(candidate.entries[0].built.file).0;
    let is_named = |candidate: &&Candidate| candidate.table.is_some_and(|table| table.name.is_some());
    let mut names = Names::default();
    let mut given = Vec::new();
    for candidate in candidates.iter().filter(is_named) {
        let wanted = snake(&candidate.name, "pipeline");
        given.push(names.take(&wanted));
        if given.last() != Some(&wanted) {
            report.errors.push(Error::new(location(candidate), format!("another pipeline has the name `{wanted}`")));
        }
    }
    let others = candidates.iter().filter(|candidate| !is_named(candidate));
    let mut derived =
        distinct_names(others.map(|candidate| (&*candidate.name, folder(candidate))), &mut names).into_iter();
    let mut given = given.into_iter();

    let shared_name = |candidate: &Candidate| Some(snake(candidate.table?.layout.as_ref()?, "layout"));
    let mut layouts = Vec::new();
    let mut layout_names = Names::default();
    let mut shared: HashMap<String, usize> = HashMap::new();
    for name in candidates.iter().filter_map(shared_name) {
        shared.entry(name).or_insert_with_key(|name| {
            layouts.push(LayoutName { name: layout_names.take(name) });
            layouts.len() - 1
        });
    }
    let firsts = candidates
        .iter()
        .enumerate()
        .filter(|&(at, candidate)| candidate.first == at && shared_name(candidate).is_none());
    let unshared_names =
        distinct_names(firsts.clone().map(|(_, candidate)| (&*candidate.family, folder(candidate))), &mut layout_names);
    let unshared: HashMap<usize, usize> = firsts.map(|(at, _)| at).zip(layouts.len()..).collect();
    layouts.extend(unshared_names.into_iter().map(|name| LayoutName { name }));

    let select = |candidate: &Candidate<'a>| SelectedPipeline {
        name: if is_named(&candidate) { given.next() } else { derived.next() }.unwrap_or_default(),
        location: location(candidate),
        entries: candidate.entries.clone(),
        layout: shared_name(candidate).map_or_else(|| unshared[&candidate.first], |name| shared[&name]),
    };
    Selection { pipelines: candidates.iter().map(select).collect(), layouts }
}
