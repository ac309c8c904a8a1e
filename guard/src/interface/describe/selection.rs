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
    pub pipelines: Vec<Chosen<'a>>,
    pub layouts: Vec<LayoutName>,
}

pub(super) struct Chosen<'a> {
    pub name: String,
    pub location: Location,
    /// At least one.
    pub entries: Vec<Entry<'a>>,
    /// An index into the layouts.
    pub layout: usize,
}

pub(super) struct LayoutName {
    pub name: String,
}

impl LayoutName {
    /// Whether a table of the configuration that may be confined to one layout applies to this one.
    pub fn is_within(&self, confined: Option<&str>) -> bool {
        confined.is_none_or(|name| snake(name, "layout") == self.name)
    }
}

/// A pipeline whose name may still clash with another's.
struct Draft<'a> {
    table: Option<&'a config::Pipeline>,
    /// What it has in common with the others that the same modules give. They share a layout of that name.
    family: String,
    /// The index of the first of those.
    first: usize,
    name: String,
    entries: Vec<Entry<'a>>,
}

pub(super) fn select<'a>(modules: &'a [Built<'a>], listings: &'a [Listing<'a>], report: &mut Report) -> Selection<'a> {
    let mut further: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, built) in modules.iter().enumerate().filter(|(_, built)| built.is_further_stage) {
        further.entry((built.file, built.variant)).or_default().push(index);
    }
    // The entry points of some builds, and those of their files' further stages for which none is listed.
    let complete = |builds: &[usize]| {
        let mut all: Vec<Entry> = Vec::new();
        for (at, &module) in builds.iter().enumerate() {
            all.extend(entries(modules, module).filter(|_| !builds[..at].contains(&module)));
        }
        let firsts = builds.iter().map(|&module| &modules[module]).filter(|built| !built.is_further_stage);
        for &module in firsts.flat_map(|built| further.get(&(built.file, built.variant))).flatten() {
            let missing = entries(modules, module).filter(|entry| all.iter().all(|other| other.stage != entry.stage));
            all.extend(missing.collect::<Vec<_>>());
        }
        all
    };

    let mut drafts = Vec::new();
    for Listing { table, builds, is_one_of_several } in listings {
        let entries = chosen_entries(table, complete(builds), report);
        let family = match &table.name {
            Some(name) if *is_one_of_several => joined([&**name].into_iter().chain(variants(&entries))),
            Some(name) => name.clone(),
            None => default_name(&entries),
        };
        add(&mut drafts, Some(table), family, combinations(&entries, &table.location, report));
    }
    let listed: HashSet<_> = drafts.iter().flat_map(|draft| &draft.entries).map(|it| (it.module, it.index)).collect();
    for (module, built) in modules.iter().enumerate().filter(|(_, built)| !built.is_further_stage && !built.is_copy) {
        let entries = complete(&[module]);
        let mut found = combinations(&entries, &Location::file(built.file), report);
        found.retain(|entries| is_whole(entries) && entries.iter().any(|it| !listed.contains(&(it.module, it.index))));
        add(&mut drafts, None, default_name(&entries), found);
    }
    name(drafts, report)
}

fn entries<'a>(modules: &'a [Built<'a>], module: usize) -> impl Iterator<Item = Entry<'a>> {
    let built = &modules[module];
    let stages = built.shader.stages.iter().enumerate();
    stages.filter_map(move |(index, own)| Some(Entry { module, built, index, stage: own.stage? }))
}

fn chosen_entries<'a>(table: &config::Pipeline, mut entries: Vec<Entry<'a>>, report: &mut Report) -> Vec<Entry<'a>> {
    for name in &table.entry_points {
        if entries.iter().all(|entry| entry.interface().name != name.path) {
            vacuous::no_such_part(name, "an entry point of this pipeline's stages", report);
        }
    }
    entries.retain(|entry| modules::runs(entry.interface(), entry.built.shader, &table.entry_points));
    entries
}

/// Whether entry points of one file make a pipeline without an entry in the configuration.
fn is_whole(entries: &[Entry]) -> bool {
    let has = |stage| entries.iter().any(|entry| entry.stage == stage);
    has(Stage::Compute)
        || has(Stage::RayGeneration) && has(Stage::Miss)
        || has(Stage::Fragment) && (has(Stage::Vertex) || has(Stage::Mesh))
}

/// Each compute entry point alone, all of ray tracing together, and each choice of one for each stage of drawing.
fn combinations<'a>(entries: &[Entry<'a>], location: &Location, report: &mut Report) -> Vec<Vec<Entry<'a>>> {
    let of_kind = |kind| entries.iter().copied().filter(move |entry| PipelineKind::from(entry.stage) == kind);
    let mut by_stage: BTreeMap<Stage, Vec<Entry>> = BTreeMap::new();
    of_kind(PipelineKind::Graphics).for_each(|entry| by_stage.entry(entry.stage).or_default().push(entry));
    let mut drawing = vec![Vec::new()];
    for choices in by_stage.values() {
        if drawing.len() * choices.len() > MAX_COMBINATIONS {
            let message =
                format!("its entry points make over {MAX_COMBINATIONS} pipelines; choose with `entry-points`");
            report.errors.push(Error::new(location.clone(), message));
            return Vec::new();
        }
        drawing =
            drawing.iter().flat_map(|before| choices.iter().map(|&next| [before, &[next][..]].concat())).collect();
    }
    if drawing.len() > 1 {
        drawing.retain(|stages| stages.windows(2).all(|pair| feeds(&pair[0], &pair[1])));
    }
    let computing = of_kind(PipelineKind::Compute).map(|entry| vec![entry]);
    let tracing = of_kind(PipelineKind::RayTracing).collect();
    drawing.into_iter().chain(computing).chain([tracing]).filter(|entries| !entries.is_empty()).collect()
}

fn feeds(writer: &Entry, reader: &Entry) -> bool {
    let written: HashSet<_> = writer.interface().outputs.iter().flat_map(|output| &output.components).collect();
    reader.interface().inputs.iter().flat_map(|input| &input.components).all(|component| written.contains(component))
}

/// Adds the pipelines of one list of modules. The names of the entry points that they do not share tell them apart.
fn add<'a>(drafts: &mut Vec<Draft<'a>>, table: Option<&'a config::Pipeline>, family: String, all: Vec<Vec<Entry<'a>>>) {
    let first = drafts.len();
    for entries in &all {
        let is_own = |entry: &&Entry| {
            let rivals = all.iter().filter(|other| entry.stage == Stage::Compute || other[0].stage != Stage::Compute);
            rivals.clone().any(|other| other.iter().all(|it| (it.module, it.index) != (entry.module, entry.index)))
        };
        let own = entries.iter().filter(is_own).map(|entry| &*entry.interface().name);
        let name = joined([&*family].into_iter().chain(own));
        drafts.push(Draft { table, family: family.clone(), first, name, entries: entries.clone() });
    }
}

fn default_name(entries: &[Entry]) -> String {
    let stems = entries.iter().filter_map(|entry| split(entry.built.file).1.split('.').next());
    joined(stems.chain(variants(entries)))
}

fn variants<'a>(entries: &[Entry<'a>]) -> impl Iterator<Item = &'a str> {
    entries.iter().filter_map(|entry| entry.built.variant)
}

/// Each word once.
fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    words.filter(|word| seen.insert(*word)).collect::<Vec<_>>().join("_")
}

/// Takes a name for each pair of a wanted name and a folder. All that want the same one get their folders before it,
/// so that a new file never takes over the name of an old one.
pub(super) fn distinct<'a>(wanted_names: impl Iterator<Item = (&'a str, &'a str)>, names: &mut Names) -> Vec<String> {
    let wanted_names: Vec<_> = wanted_names.map(|(name, folder)| (snake(name, "shader"), folder)).collect();
    let mut folders: HashMap<&str, HashSet<&str>> = HashMap::new();
    wanted_names.iter().for_each(|(name, folder)| _ = folders.entry(name).or_default().insert(folder));
    let take = |(name, folder): &(String, &str)| match folders[&**name].len() {
        1 => names.take(name),
        _ => names.take(&snake(&format!("{folder}_{name}"), "shader")),
    };
    wanted_names.iter().map(take).collect()
}

fn name<'a>(drafts: Vec<Draft<'a>>, report: &mut Report) -> Selection<'a> {
    let location = |draft: &Draft| {
        draft.table.map_or_else(|| Location::file(draft.entries[0].built.file), |table| table.location.clone())
    };
    let folder = |draft: &Draft<'a>| split(draft.entries[0].built.file).0;
    let is_named = |draft: &&Draft| draft.table.is_some_and(|table| table.name.is_some());
    let mut names = Names::default();
    let mut given = Vec::new();
    for draft in drafts.iter().filter(is_named) {
        let wanted = snake(&draft.name, "pipeline");
        given.push(names.take(&wanted));
        if given.last() != Some(&wanted) {
            report.errors.push(Error::new(location(draft), format!("another pipeline has the name `{wanted}`")));
        }
    }
    let others = drafts.iter().filter(|draft| !is_named(draft));
    let mut made_up = distinct(others.map(|draft| (&*draft.name, folder(draft))), &mut names).into_iter();
    let mut given = given.into_iter();

    let shared_name = |draft: &Draft| Some(snake(draft.table?.layout.as_ref()?, "layout"));
    let mut layouts = Vec::new();
    let mut layout_names = Names::default();
    let mut shared: HashMap<String, usize> = HashMap::new();
    for name in drafts.iter().filter_map(shared_name) {
        shared.entry(name).or_insert_with_key(|name| {
            layouts.push(LayoutName { name: layout_names.take(name) });
            layouts.len() - 1
        });
    }
    let firsts = drafts.iter().enumerate().filter(|&(at, draft)| draft.first == at && shared_name(draft).is_none());
    let own_names = distinct(firsts.clone().map(|(_, draft)| (&*draft.family, folder(draft))), &mut layout_names);
    let own: HashMap<usize, usize> = firsts.map(|(at, _)| at).zip(layouts.len()..).collect();
    layouts.extend(own_names.into_iter().map(|name| LayoutName { name }));

    let chosen = |draft: &Draft<'a>| Chosen {
        name: if is_named(&draft) { given.next() } else { made_up.next() }.unwrap_or_default(),
        location: location(draft),
        entries: draft.entries.clone(),
        layout: shared_name(draft).map_or_else(|| own[&draft.first], |name| shared[&name]),
    };
    Selection { pipelines: drafts.iter().map(chosen).collect(), layouts }
}
