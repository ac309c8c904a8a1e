//! `[[layout]]`, `[[binding]]` and `[[vertex-buffer]]`: what the host knows of its pipelines and a shader cannot say.

use std::collections::BTreeMap;

use serde::Deserialize;
use shaderpact_contract::Stage;
use toml::Spanned;

use super::Listed;
use super::file::{Paths, Reader};
use crate::Error;

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub layouts: Vec<LayoutSettings>,
    pub bindings: Vec<BindingSettings>,
    pub vertex_buffers: Vec<VertexBufferSettings>,
}

#[derive(Clone, Debug)]
pub(crate) struct LayoutSettings {
    pub name: Listed,
    /// The names of its sets. Layouts that use the same name share that set's layout.
    pub sets: Vec<(Listed, SetNumber)>,
    /// The stages that may use every binding, in addition to those that do use it.
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "the number of a set, or the name of a constant of the contract")]
pub(crate) enum SetNumber {
    Number(u32),
    Constant(String),
}

#[derive(Clone, Debug)]
pub(crate) struct BindingSettings {
    /// The name of the variable or of the block.
    pub name: Listed,
    /// The one layout that it applies to.
    pub layout: Option<String>,
    pub dynamic: bool,
    pub count: Option<u32>,
    pub immutable_samplers: bool,
    pub filtering: Option<bool>,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug)]
pub(crate) struct VertexBufferSettings {
    pub name: Listed,
    /// The one layout whose pipelines it applies to.
    pub layout: Option<String>,
    pub per_instance: bool,
    /// Without a list, it feeds every input that no other buffer lists.
    pub inputs: Option<Vec<Listed>>,
    /// By input.
    pub formats: BTreeMap<String, Listed>,
    /// The host's names for the inputs that it calls something else.
    pub fields: BTreeMap<String, Listed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LayoutTable {
    name: Spanned<String>,
    #[serde(default)]
    sets: BTreeMap<String, Spanned<SetNumber>>,
    #[serde(default)]
    stages: Paths,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct BindingTable {
    name: Spanned<String>,
    layout: Option<String>,
    #[serde(default)]
    dynamic: bool,
    count: Option<std::num::NonZeroU32>,
    #[serde(default)]
    immutable_samplers: bool,
    filtering: Option<bool>,
    #[serde(default)]
    stages: Paths,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct VertexBufferTable {
    name: Spanned<String>,
    layout: Option<String>,
    #[serde(default)]
    per_instance: bool,
    inputs: Option<Paths>,
    #[serde(default)]
    formats: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    fields: BTreeMap<String, Spanned<String>>,
}

/// Each stage, with its name in `guard.toml` and in messages.
pub(crate) const STAGES: [(Stage, &str); 14] = [
    (Stage::Task, "task"),
    (Stage::Mesh, "mesh"),
    (Stage::Vertex, "vertex"),
    (Stage::TessellationControl, "tessellation-control"),
    (Stage::TessellationEvaluation, "tessellation-evaluation"),
    (Stage::Geometry, "geometry"),
    (Stage::Fragment, "fragment"),
    (Stage::Compute, "compute"),
    (Stage::RayGeneration, "ray-generation"),
    (Stage::Intersection, "intersection"),
    (Stage::AnyHit, "any-hit"),
    (Stage::ClosestHit, "closest-hit"),
    (Stage::Miss, "miss"),
    (Stage::Callable, "callable"),
];

pub(super) fn read(
    reader: &Reader,
    layouts: &[LayoutTable],
    bindings: &[BindingTable],
    vertex_buffers: &[VertexBufferTable],
) -> Result<Settings, Error> {
    let settings = Settings {
        layouts: layouts.iter().map(|table| table.read(reader)).collect::<Result<_, _>>()?,
        bindings: bindings.iter().map(|table| table.read(reader)).collect::<Result<_, _>>()?,
        vertex_buffers: vertex_buffers.iter().map(|table| table.read(reader)).collect(),
    };
    refuse_repeats(settings.layouts.iter().map(|layout| (&layout.name, None)))?;
    refuse_repeats(settings.bindings.iter().map(|binding| (&binding.name, binding.layout.as_deref())))?;
    refuse_repeats(settings.vertex_buffers.iter().map(|buffer| (&buffer.name, buffer.layout.as_deref())))?;
    Ok(settings)
}

/// Refuses two tables of one kind with the same name. Each name comes with the layout that its table is confined to.
fn refuse_repeats<'a>(names: impl Iterator<Item = (&'a Listed, Option<&'a str>)>) -> Result<(), Error> {
    let mut seen = BTreeMap::new();
    for (name, layout) in names {
        if let Some(first) = seen.insert((&name.path, layout), &name.location) {
            return Err(Error::new(name.location.clone(), format!("`{}` already has a table, at {first}", name.path)));
        }
    }
    Ok(())
}

fn stages(reader: &Reader, names: &Paths) -> Result<Vec<Stage>, Error> {
    let stage = |name: &Spanned<String>| {
        STAGES.iter().find(|(_, known)| known == name.get_ref()).map(|&(stage, _)| stage).ok_or_else(|| {
            let known = STAGES.map(|(_, known)| known).join(", ");
            Error::new(reader.place(name.span()), format!("`{name}` is no stage; the stages are {known}"))
        })
    };
    names.iter().map(stage).collect()
}

impl LayoutTable {
    fn read(&self, reader: &Reader) -> Result<LayoutSettings, Error> {
        let set = |(name, number): (&String, &Spanned<SetNumber>)| {
            (Listed { path: name.clone(), location: reader.place(number.span()) }, number.get_ref().clone())
        };
        Ok(LayoutSettings {
            name: reader.word(&self.name),
            sets: self.sets.iter().map(set).collect(),
            stages: stages(reader, &self.stages)?,
        })
    }
}

impl BindingTable {
    fn read(&self, reader: &Reader) -> Result<BindingSettings, Error> {
        Ok(BindingSettings {
            name: reader.word(&self.name),
            layout: self.layout.clone(),
            dynamic: self.dynamic,
            count: self.count.map(u32::from),
            immutable_samplers: self.immutable_samplers,
            filtering: self.filtering,
            stages: stages(reader, &self.stages)?,
        })
    }
}

impl VertexBufferTable {
    fn read(&self, reader: &Reader) -> VertexBufferSettings {
        let by_input = |table: &BTreeMap<String, Spanned<String>>| {
            table.iter().map(|(input, value)| (input.clone(), reader.word(value))).collect()
        };
        VertexBufferSettings {
            name: reader.word(&self.name),
            layout: self.layout.clone(),
            per_instance: self.per_instance,
            inputs: self.inputs.as_ref().map(|inputs| inputs.iter().map(|input| reader.word(input)).collect()),
            formats: by_input(&self.formats),
            fields: by_input(&self.fields),
        }
    }
}
