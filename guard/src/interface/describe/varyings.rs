//! The two ends of a pipeline that draws: its vertex inputs and its colour outputs.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use shaderpact_contract::{Scalar, Stage, Type, Varying};

use super::selection::{Chosen, Selection};
use super::{Entry, take_name};
use crate::config::Listed;
use crate::config::interface::VertexBufferSettings;
use crate::interface::names::{Names, identifier, snake};
use crate::interface::{Attribute, ColourOutput, VertexBuffer, VertexFormat};
use crate::rules::vacuous;
use crate::{Config, Error, Finding, Report, Rule};

/// A varying, as the attributes or attachments that it takes.
struct Slots<'a> {
    varying: &'a Varying,
    locations: Vec<u32>,
    scalar: Scalar,
    components: u32,
}

/// In the order of their locations. Varyings that share a location by `component` are one, named after the first.
fn slots<'a>(varyings: impl Iterator<Item = &'a Varying>) -> Vec<Slots<'a>> {
    let mut sorted: Vec<&Varying> = varyings.filter(|varying| !varying.components.is_empty()).collect();
    sorted.sort_by_key(|varying| (varying.components[0].0, varying.components[0].1));
    let mut all: Vec<Slots> = Vec::new();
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
        match all.last_mut().filter(|before| before.locations[0] == location) {
            Some(before) => before.components = before.components.max(components),
            None => all.push(Slots { varying, locations, scalar, components }),
        }
    }
    all
}

fn stage<'a>(chosen: &Chosen<'a>, stage: Stage) -> Option<Entry<'a>> {
    chosen.entries.iter().copied().find(|entry| entry.stage == stage)
}

pub(super) fn colour_outputs(chosen: &Chosen) -> Vec<ColourOutput> {
    let Some(entry) = stage(chosen, Stage::Fragment) else { return Vec::new() };
    let of_source = |index| slots(entry.interface().outputs.iter().filter(|output| output.blend_index == index));
    let second: HashSet<u32> = of_source(1).into_iter().flat_map(|slots| slots.locations).collect();
    let mut names = Names::default();
    let mut outputs = Vec::new();
    for Slots { varying, locations, scalar, components } in of_source(0) {
        for (index, &attachment) in locations.iter().enumerate() {
            let is_element = locations.len() > 1 && !varying.name.is_empty();
            let wanted = if is_element { format!("{}{index}", varying.name) } else { varying.name.clone() };
            outputs.push(ColourOutput {
                name: take_name(&mut names, own_name(&wanted), "output", attachment),
                declared: varying.name.clone(),
                location: entry.place(&varying.location),
                attachment,
                scalar,
                components,
                has_second_source: second.contains(&attachment),
            });
        }
    }
    outputs
}

/// The name without the path that Slang and DXC put before it, as in `input.position` and `in.var.POSITION`.
fn own_name(declared: &str) -> &str {
    declared.rsplit('.').next().filter(|name| !name.starts_with("entryPointParam_")).unwrap_or_default()
}

/// The vertex buffers of each pipeline.
pub(super) fn vertex_buffers(config: &Config, selection: &Selection, report: &mut Report) -> Vec<Vec<VertexBuffer>> {
    let tables = &config.interface.vertex_buffers;
    // By pipeline, the attributes of each table, and those of no table first.
    let mut all: Vec<BTreeMap<Option<usize>, Vec<Attribute>>> = Vec::new();
    let mut fed: HashSet<(usize, &str)> = HashSet::new();
    for chosen in &selection.pipelines {
        let mut buffers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut names = Names::default();
        let layout = &selection.layouts[chosen.layout];
        let entry = stage(chosen, Stage::Vertex);
        for (entry, input) in
            entry.iter().flat_map(|it| slots(it.interface().inputs.iter()).into_iter().map(move |own| (it, own)))
        {
            let name = own_name(&input.varying.name);
            let rank = |table: &VertexBufferSettings| match &table.inputs {
                _ if !layout.is_within(table.layout.as_deref()) => None,
                Some(inputs) => inputs.iter().any(|it| it.path == name).then_some((0, table.layout.is_none())),
                None => Some((1, table.layout.is_none())),
            };
            // A table that lists the input comes first, and then one that is confined to the layout.
            let table = (0..tables.len()).filter_map(|at| Some((rank(&tables[at])?, at))).min().map(|(_, at)| at);
            fed.extend(table.map(|table| (table, name)));
            let attribute = attribute(entry, input, table.map(|at| &tables[at]), &mut names, report);
            buffers.entry(table).or_default().push(attribute);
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

/// Gives each buffer, in their order, the lowest binding that is free in all the pipelines that read it.
fn bindings<Buffer: Copy + Ord>(pipelines: &[BTreeMap<Buffer, Vec<Attribute>>]) -> BTreeMap<Buffer, u32> {
    let mut bindings = BTreeMap::new();
    for &buffer in pipelines.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
        let beside = pipelines.iter().filter(|read| read.contains_key(&buffer)).flat_map(BTreeMap::keys);
        let taken: BTreeSet<u32> = beside.filter_map(|other| bindings.get(other)).copied().collect();
        bindings.extend((0..).find(|number| !taken.contains(number)).map(|free| (buffer, free)));
    }
    bindings
}

fn attribute(
    entry: &Entry,
    Slots { varying, locations, scalar, components }: Slots,
    table: Option<&VertexBufferSettings>,
    names: &mut Names,
    report: &mut Report,
) -> Attribute {
    let name = own_name(&varying.name);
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

impl VertexFormat {
    /// Whether it gives an input all of its components, in the kind of number that the input has.
    pub(crate) fn can_feed(self, input: Self) -> bool {
        self.numbers() == input.numbers()
            && self.components >= input.components
            && (self.bits == 64) == (input.bits == 64)
    }
}

/// `fed` has the index of a table with the name of each input that it feeds.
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
