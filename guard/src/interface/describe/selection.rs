//! Decides which pipelines there are.

use std::collections::{BTreeMap, HashMap, HashSet};

use shaderpact_contract::Stage;

use super::naming::{self, Family};
use super::{Entry, Listing, ShaderBuild};
use crate::interface::PipelineKind;
use crate::interface::names::snake;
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

pub(super) fn select<'a>(
    modules: &'a [ShaderBuild<'a>],
    listings: &'a [Listing<'a>],
    report: &mut Report,
) -> Selection<'a> {
    let mut further_stages: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, build) in modules.iter().enumerate().filter(|(_, build)| build.is_further_stage) {
        further_stages.entry((build.file, build.variant)).or_default().push(index);
    }
    // A file may hold several stages. Each that the list has no shader for is added.
    let entries_of_builds = |builds: &[usize]| {
        let mut all: Vec<Entry> = Vec::new();
        for (at, &module) in builds.iter().enumerate() {
            all.extend(entries(modules, module).filter(|_| !builds[..at].contains(&module)));
        }
        let firsts = builds.iter().map(|&module| &modules[module]).filter(|build| !build.is_further_stage);
        for &module in firsts.flat_map(|build| further_stages.get(&(build.file, build.variant))).flatten() {
            let missing = entries(modules, module).filter(|entry| all.iter().all(|other| other.stage != entry.stage));
            all.extend(missing.collect::<Vec<_>>());
        }
        all
    };

    let mut families = Vec::new();
    for Listing { table, builds, is_one_of_several } in listings {
        let entries = selected_entries(table, entries_of_builds(builds), report);
        let name = match &table.name {
            Some(name) if *is_one_of_several => naming::with_variants(name, &entries),
            Some(name) => name.clone(),
            None => naming::default_name(&entries),
        };
        families.push(Family { table: Some(table), name, pipelines: combinations(&entries, &table.location, report) });
    }

    let listed = families.iter().flat_map(|family| &family.pipelines).flatten();
    let listed: HashSet<_> = listed.map(|entry| (entry.module, entry.index)).collect();
    let is_unlisted = |entry: &Entry| !listed.contains(&(entry.module, entry.index));
    for (module, build) in modules.iter().enumerate().filter(|(_, build)| !build.is_further_stage && !build.is_copy) {
        let entries = entries_of_builds(&[module]);
        let mut pipelines = combinations(&entries, &Location::file(build.file), report);
        pipelines.retain(|entries| is_complete_pipeline(entries) && entries.iter().any(is_unlisted));
        families.push(Family { table: None, name: naming::default_name(&entries), pipelines });
    }
    families.retain(|family| !family.pipelines.is_empty());
    naming::assign_names(&families, report)
}

fn entries<'a>(modules: &'a [ShaderBuild<'a>], module: usize) -> impl Iterator<Item = Entry<'a>> {
    let build = &modules[module];
    let stages = build.shader.stages.iter().enumerate();
    stages.filter_map(move |(index, interface)| Some(Entry { module, build, index, stage: interface.stage? }))
}

fn selected_entries<'a>(table: &config::Pipeline, mut entries: Vec<Entry<'a>>, report: &mut Report) -> Vec<Entry<'a>> {
    for name in &table.entry_points {
        if entries.iter().all(|entry| entry.interface().name != name.path) {
            vacuous::no_such_part(name, "an entry point of this pipeline's stages", report);
        }
    }
    entries.retain(|entry| modules::runs(entry.interface(), entry.build.shader, &table.entry_points));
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
