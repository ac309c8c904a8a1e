//! The vertex inputs and the colour outputs of a graphics pipeline.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use shaderpact_contract::{Scalar, Stage, Type, Varying};

use super::selection::{LayoutName, SelectedPipeline, Selection};
use super::{Entry, take_name};
use crate::config::Listed;
use crate::config::interface::VertexBufferSettings;
use crate::interface::names::{Names, identifier, snake};
use crate::interface::{Attribute, ColourOutput, VertexBuffer, VertexFormat};
use crate::rules::vacuous;
use crate::{Config, Error, Finding, Report, Rule};

/// A varying, with the locations that it takes and the type at each of them.
struct LocatedVarying<'a> {
    varying: &'a Varying,
    locations: Vec<u32>,
    scalar: Scalar,
    components: u32,
}

/// Sorts varyings by location. Those that share a location through `component` become one, named after the first.
fn by_location<'a>(varyings: impl Iterator<Item = &'a Varying>) -> Vec<LocatedVarying<'a>> {
    let mut sorted: Vec<&Varying> = varyings.filter(|varying| !varying.components.is_empty()).collect();
    sorted.sort_by_key(|varying| (varying.components[0].0, varying.components[0].1));
    let mut all: Vec<LocatedVarying> = Vec::new();
    for varying in sorted {
        let (location, first, scalar) = varying.components[0];
        let count = match varying.ty.innermost() {
            Type::Vector(_, count) => *count,
            Type::Matrix(matrix) => matrix.rows,
            _ => 1,
        };
        let words = scalar.size().div_ceil(4);
        let components = first / words + count;
        let locations = varying.components.chunks((count * words) as usize).map(|vector| vector[0].0).collect();
        match all.last_mut().filter(|previous| previous.locations[0] == location) {
            Some(previous) => previous.components = previous.components.max(components),
            None => all.push(LocatedVarying { varying, locations, scalar, components }),
        }
    }
    all
}

fn stage<'a>(pipeline: &SelectedPipeline<'a>, stage: Stage) -> Option<Entry<'a>> {
    pipeline.entries.iter().copied().find(|entry| entry.stage == stage)
}

pub(super) fn colour_outputs(pipeline: &SelectedPipeline) -> Vec<ColourOutput> {
    let Some(entry) = stage(pipeline, Stage::Fragment) else { return Vec::new() };
    let of_source = |index| by_location(entry.interface().outputs.iter().filter(|output| output.blend_index == index));
    let with_second_source: HashSet<u32> = of_source(1).into_iter().flat_map(|output| output.locations).collect();
    let mut names = Names::default();
    let mut outputs = Vec::new();
    for LocatedVarying { varying, locations, scalar, components } in of_source(0) {
        for (index, &attachment) in locations.iter().enumerate() {
            let is_element = locations.len() > 1 && !varying.name.is_empty();
            let wanted = if is_element { format!("{}{index}", varying.name) } else { varying.name.clone() };
            outputs.push(ColourOutput {
                name: take_name(&mut names, unqualified(&wanted), "output", attachment),
                declared: varying.name.clone(),
                location: entry.place(&varying.location),
                attachment,
                scalar,
                components,
                has_second_source: with_second_source.contains(&attachment),
            });
        }
    }
    outputs
}

/// The name without the path that Slang and DXC put before it, as in `input.position` and `in.var.POSITION`.
fn unqualified(declared: &str) -> &str {
    declared.rsplit('.').next().filter(|name| !name.starts_with("entryPointParam_")).unwrap_or_default()
}

/// The vertex buffers of each pipeline.
pub(super) fn vertex_buffers(config: &Config, selection: &Selection, report: &mut Report) -> Vec<Vec<VertexBuffer>> {
    let tables = &config.interface.vertex_buffers;
    // For each pipeline, its attributes by the index of their table. `None` is the buffer of those that no table feeds.
    let mut all: Vec<BTreeMap<Option<usize>, Vec<Attribute>>> = Vec::new();
    let mut fed: HashSet<(usize, &str)> = HashSet::new();
    for pipeline in &selection.pipelines {
        let mut buffers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if let Some(entry) = stage(pipeline, Stage::Vertex) {
            let mut names = Names::default();
            for input in by_location(entry.interface().inputs.iter()) {
                let name = unqualified(&input.varying.name);
                let table = table_for(name, &selection.layouts[pipeline.layout], tables);
                fed.extend(table.map(|table| (table, name)));
                let attribute = attribute(&entry, input, table.map(|index| &tables[index]), &mut names, report);
                buffers.entry(table).or_default().push(attribute);
            }
        }
        all.push(buffers);
    }
    report_unused(tables, &fed, report);
    let bindings = bindings(&all);

    let buffers = |buffers: BTreeMap<Option<usize>, _>| {
        let mut names = Names::default();
        let buffer = |(index, attributes): (Option<usize>, _)| {
            let table = index.map(|at| &tables[at]);
            VertexBuffer {
                name: names.take(&snake(table.map_or("", |table| &table.name.path), "vertices")),
                binding: bindings[&index],
                per_instance: table.is_some_and(|table| table.per_instance),
                attributes,
            }
        };
        buffers.into_iter().map(buffer).collect()
    };
    all.into_iter().map(buffers).collect()
}

/// The index of the `[[vertex-buffer]]` that feeds an input.
///
/// A table that lists the input is preferred to one without a list, and then one that names the layout.
fn table_for(input: &str, layout: &LayoutName, tables: &[VertexBufferSettings]) -> Option<usize> {
    let applies = |table: &VertexBufferSettings| {
        layout.is_selected_by(table.layout.as_deref())
            && table.inputs.as_ref().is_none_or(|inputs| inputs.iter().any(|listed| listed.path == input))
    };
    let candidates = tables.iter().enumerate().filter(|(_, table)| applies(table));
    candidates.min_by_key(|(_, table)| (table.inputs.is_none(), table.layout.is_none())).map(|(index, _)| index)
}

/// Gives each buffer, in their order, the lowest binding that is free in all the pipelines that read it.
fn bindings<Buffer: Copy + Ord>(pipelines: &[BTreeMap<Buffer, Vec<Attribute>>]) -> BTreeMap<Buffer, u32> {
    let mut bindings = BTreeMap::new();
    for &buffer in pipelines.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
        let read_with_it = pipelines.iter().filter(|read| read.contains_key(&buffer)).flat_map(BTreeMap::keys);
        let taken: BTreeSet<u32> = read_with_it.filter_map(|other| bindings.get(other)).copied().collect();
        bindings.extend((0..).find(|number| !taken.contains(number)).map(|free| (buffer, free)));
    }
    bindings
}

fn attribute(
    entry: &Entry,
    LocatedVarying { varying, locations, scalar, components }: LocatedVarying,
    table: Option<&VertexBufferSettings>,
    names: &mut Names,
    report: &mut Report,
) -> Attribute {
    let name = unqualified(&varying.name);
    let location = entry.place(&varying.location);
    let mut format = VertexFormat::of(scalar, components);
    if let Some(given) = table.and_then(|table| table.formats.get(name)) {
        match VertexFormat::parse(&given.path) {
            Some(stored) if stored.can_feed(format) => format = stored,
            Some(stored) => {
                let message = format!("the input `{} {name}` cannot be read from the format `{stored}`", varying.ty);
                let help = "choose a format with the same kind of number, and at least as many components";
                let finding = Finding::new(Rule::Interface, location.clone(), message).help(help);
                report.add(finding.related(given.location.clone(), "the format"));
            }
            None => {
                let message =
                    format!("`{}` is no vertex format; they are named as `float32x3` and `unorm8x4` are", given.path);
                report.errors.push(Error::new(given.location.clone(), message));
            }
        }
    }
    let field = table.and_then(|table| table.fields.get(name));
    if let Some(field) = field.filter(|field| identifier(&field.path, "field") != field.path) {
        report.errors.push(Error::new(field.location.clone(), format!("`{}` cannot name a member", field.path)));
    }
    Attribute {
        name: take_name(names, name, "input", locations[0]),
        declared: varying.name.clone(),
        field: field.map(|field| field.path.clone()),
        location,
        ty: varying.ty.to_string(),
        locations,
        format,
    }
}

/// Reports the tables and keys that match no input. `fed` has the index of each table with each input that it feeds.
fn report_unused(tables: &[VertexBufferSettings], fed: &HashSet<(usize, &str)>, report: &mut Report) {
    for (index, table) in tables.iter().enumerate() {
        let keyed = table.formats.iter().chain(&table.fields);
        let keyed = keyed.map(|(input, value)| Listed { path: input.clone(), location: value.location.clone() });
        for input in table.inputs.iter().flatten().cloned().chain(keyed) {
            if !fed.contains(&(index, &input.path)) {
                vacuous::no_such_part(&input, &format!("a vertex input that `{}` feeds", table.name.path), report);
            }
        }
        if table.inputs.as_ref().is_none_or(Vec::is_empty) && fed.iter().all(|&(other, _)| other != index) {
            vacuous::no_such_part(&table.name, "a buffer that any pipeline reads", report);
        }
    }
}
