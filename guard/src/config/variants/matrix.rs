//! The syntax of `[[variant]]`, and the builds that a matrix stands for.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Builds, Matrix, Settings, Variant, Variants, fits_name, name_of_defines};
use crate::Error;
use crate::config::file::{DefineTable, Paths, Reader, define_of};

/// The most builds that one matrix may give a source.
const MAX_BUILDS: usize = 1 << 16;

type Axes = BTreeMap<String, Spanned<Vec<Value>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::config) struct VariantTable {
    source: Option<Spanned<String>>,
    #[serde(default)]
    sources: Paths,
    name: Option<Spanned<String>>,
    defines: Option<Spanned<DefineTable>>,
    matrix: Option<Spanned<Axes>>,
    plain: Option<bool>,
}

pub(in crate::config) fn read(reader: &Reader, tables: &[Spanned<VariantTable>]) -> Result<Variants, Error> {
    let mut variants = Variants::default();
    for table in tables {
        let refuse = |message| Err(Error::new(reader.place(table.span()), message));
        let table = table.get_ref();
        let source = match (&table.source, &table.sources[..]) {
            (Some(source), []) | (None, [source, ..]) => source,
            _ => return refuse("a variant needs either `source`, a file, or `sources`, a list of patterns"),
        };
        if table.defines.is_none() && table.matrix.is_none() {
            return refuse("a variant needs `defines` or a `matrix`");
        }
        let builds = builds(reader, table, source)?;
        if table.source.is_none() {
            let patterns = table.sources.iter().map(|text| Ok((reader.path(text), reader.pattern(text)?)));
            variants.matrices.push(Matrix { patterns: patterns.collect::<Result<_, Error>>()?, builds });
            continue;
        }
        for variant in builds.into_values() {
            // Two matrices over one source may both have the build with every switch off.
            let known = variants.by_source.get(&variant.source.path).and_then(|builds| builds.get(""));
            let is_repeated = table.matrix.is_some()
                && variant.name.is_none()
                && known.is_some_and(|known| known.settings.defines == variant.settings.defines);
            if !is_repeated && !variants.add(variant) {
                return Err(Error::new(reader.place(source.span()), "this source already has a variant of that name"));
            }
        }
    }
    Ok(variants)
}

fn builds(reader: &Reader, table: &VariantTable, source: &Spanned<String>) -> Result<Builds, Error> {
    let is_valid_name = |name: &str| !name.is_empty() && name.chars().all(fits_name);
    if let Some(name) = table.name.as_ref().filter(|name| !is_valid_name(name.get_ref())) {
        return Err(Error::new(reader.place(name.span()), "a variant's name holds letters, digits, `_` and `-`"));
    }
    let common = table.defines.as_ref().map(|defines| reader.defines(defines)).transpose()?.unwrap_or_default();
    let combinations = table.matrix.as_ref().map_or(Ok(vec![Settings::default()]), |axes| combine(reader, axes))?;
    let source = reader.path(source);
    let mut builds = Builds::new();
    for mut settings in combinations {
        let own = name_of_defines(&settings.defines);
        let parts = table.name.iter().map(|name| &**name.get_ref()).chain([&*own]).filter(|part| !part.is_empty());
        let name = Vec::from_iter(parts).join("-");
        let inherited = Vec::from_iter(common.iter().filter(|(name, _)| !settings.decides(name)).cloned());
        settings.defines.extend(inherited);
        let variant = Variant {
            source: source.clone(),
            name: Some(name.clone()).filter(|name| !name.is_empty()),
            settings,
            keeps_plain: table.plain.unwrap_or(table.matrix.is_none()),
            is_logged: false,
            outputs: Vec::new(),
        };
        if builds.insert(name.clone(), variant).is_some() {
            return Err(Error::new(source.location, format!("two builds of this matrix would be called `{name}`")));
        }
    }
    Ok(builds)
}

/// Every combination of one value from each axis.
fn combine(reader: &Reader, axes: &Spanned<Axes>) -> Result<Vec<Settings>, Error> {
    let count = axes.get_ref().values().fold(1, |count: usize, values| count.saturating_mul(values.get_ref().len()));
    if count == 0 || count > MAX_BUILDS {
        let message = format!("a matrix needs a value on each axis, and gives at most {MAX_BUILDS} builds");
        return Err(Error::new(reader.place(axes.span()), message));
    }
    let mut all = vec![Settings::default()];
    for (axis, values) in axes.get_ref() {
        let extended = all.iter().flat_map(|so_far| values.get_ref().iter().map(|value| choose(so_far, axis, value)));
        let extended: Result<_, String> = extended.collect();
        all = extended.map_err(|message| Error::new(reader.place(values.span()), message))?;
    }
    Ok(all)
}

/// Adds one value of an axis. That is the value of the macro named like the axis, or a table of macros that go
/// together.
fn choose(so_far: &Settings, axis: &str, value: &Value) -> Result<Settings, String> {
    let macros = match value {
        Value::Table(table) => table.iter().map(|(name, value)| (&**name, value)).collect(),
        value => vec![(axis, value)],
    };
    let mut settings = so_far.clone();
    for (name, value) in macros {
        if settings.decides(name) {
            return Err(format!("two axes of this matrix set `{name}`"));
        }
        let define = define_of(name, value)?;
        // `false` leaves the macro undefined, since `#ifdef` would take a 0 for on.
        match value {
            Value::Boolean(false) => settings.undefined.push(define.0),
            _ => settings.defines.push(define),
        }
    }
    Ok(settings)
}
