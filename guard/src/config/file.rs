//! The syntax of `guard.toml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use shaderpact_contract::{ContractSettings, DefineValue, Source};
use toml::Spanned;

use super::compilers::{CommandTable, CompilerTable, Compilers};
use super::device::DeviceTable;
use super::interface::{self, BindingTable, LayoutTable, VertexBufferTable};
use super::variants::matrix::{self, VariantTable};
use super::{Config, ConstantCopies, DeclarationRef, Defines, Gate, Listed, ModuleSource, Pair, Pipeline, Target};
use crate::waiver::Waiver;
use crate::{Error, Location, Rule};

pub(super) type Paths = Vec<Spanned<String>>;
pub(super) type DefineTable = BTreeMap<String, toml::Value>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    // `limits!` needs these three too, so `ContractSettings` reads them.
    contract: IgnoredAny,
    include: IgnoredAny,
    defines: IgnoredAny,
    portable: Paths,
    shaders: Paths,
    host: Paths,
    #[serde(rename = "debug-info")]
    debug_info: Paths,
    exclude: Paths,
    target: Target,
    #[serde(rename = "build-log")]
    build_log: Paths,
    variant: Vec<Spanned<VariantTable>>,
    module: Vec<ModuleTable>,
    pipeline: Vec<PipelineTable>,
    #[serde(rename = "generated-structs")]
    generated_structs: bool,
    layout: Vec<LayoutTable>,
    binding: Vec<BindingTable>,
    #[serde(rename = "vertex-buffer")]
    vertex_buffer: Vec<VertexBufferTable>,
    gate: Vec<Spanned<GateTable>>,
    pair: Vec<PairTable>,
    constant: Vec<ConstantTable>,
    waiver: Vec<WaiverTable>,
    device: DeviceTable,
    slang: CompilerTable,
    hlsl: CompilerTable,
    command: Vec<CommandTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModuleTable {
    file: Spanned<String>,
    source: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PipelineTable {
    name: Option<String>,
    stages: Spanned<Paths>,
    #[serde(default, rename = "entry-points")]
    entry_points: Paths,
    layout: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GateTable {
    image: Option<Spanned<String>>,
    set: Option<u32>,
    binding: Option<u32>,
    mask: String,
    bit: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PairTable {
    host: Option<Spanned<String>>,
    shaders: Spanned<Paths>,
    #[serde(default)]
    members: BTreeMap<String, String>,
    #[serde(default)]
    rejected: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConstantTable {
    copies: Spanned<Paths>,
    #[serde(default)]
    rejected: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WaiverTable {
    file: Spanned<String>,
    rule: Rule,
    reason: Spanned<String>,
}

/// Fills `config`, which knows its folder and its name, from the text of the file.
pub(super) fn parse(config: Config, text: &str) -> Result<Config, Error> {
    let reader = Reader { config: &config, source: Arc::new(Source::new(&config.name, text)) };
    let file: File = toml::from_str(text).map_err(|error| {
        let location = error.span().map_or_else(|| Location::file(&config.name), |span| reader.place(span));
        Error::new(location, error.message())
    })?;
    let settings = ContractSettings::parse(&reader.source).map_err(|fault| Error::from(&fault))?;
    let listed = |(path, place): &(String, _)| Listed { path: config.root.name(path), location: Location::from(place) };
    let paths = |paths: &Paths| -> Vec<Listed> { paths.iter().map(|path| reader.path(path)).collect() };
    let compilers = reader.compilers(&file)?;
    let module =
        |table: &ModuleTable| ModuleSource { file: reader.path(&table.file), source: reader.path(&table.source) };
    let mut config = Config {
        contract: settings.headers.iter().map(listed).collect(),
        portable: paths(&file.portable),
        shaders: paths(&file.shaders),
        host: paths(&file.host),
        debug_info: paths(&file.debug_info),
        include: settings.include.iter().map(listed).collect(),
        exclude: file.exclude.iter().map(|pattern| reader.pattern(pattern)).collect::<Result<_, _>>()?,
        defines: settings.defines,
        target: file.target,
        variants: matrix::read(&reader, &file.variant)?,
        modules: file.module.iter().map(module).collect(),
        pipelines: file.pipeline.iter().map(|table| reader.pipeline(table)).collect(),
        interface: interface::read(&reader, &file.layout, &file.binding, &file.vertex_buffer)?,
        has_generated_structs: file.generated_structs,
        gates: file.gate.iter().map(|table| reader.gate(table)).collect::<Result<_, _>>()?,
        pairs: file.pair.iter().map(|table| reader.pair(table)).collect::<Result<_, _>>()?,
        constants: file.constant.iter().map(|table| reader.constant(table)).collect::<Result<_, _>>()?,
        waivers: file.waiver.iter().map(|table| reader.waiver(table)).collect::<Result<_, _>>()?,
        device: file.device.with_defaults_of(file.target),
        compilers,
        ..config.clone()
    };
    super::build_log::add(&mut config, paths(&file.build_log))?;
    Ok(config)
}

/// A macro whose value is written in TOML.
pub(super) fn define_of(name: &str, value: &toml::Value) -> Result<(String, String), String> {
    let value = match *value {
        toml::Value::String(ref text) => DefineValue::Text(text),
        toml::Value::Integer(number) => DefineValue::Integer(number),
        toml::Value::Float(number) => DefineValue::Float(number),
        toml::Value::Boolean(truth) => DefineValue::Bool(truth),
        _ => DefineValue::Other,
    };
    value.define(name)
}

pub(super) struct Reader<'a> {
    config: &'a Config,
    source: Arc<Source>,
}

impl Reader<'_> {
    pub fn place(&self, span: std::ops::Range<usize>) -> Location {
        Location::within(&self.source, span)
    }

    pub fn path(&self, path: &Spanned<String>) -> Listed {
        Listed { path: self.config.root.name(path.get_ref().replace('\\', "/")), location: self.place(path.span()) }
    }

    /// A name that is not a path, with its location.
    pub fn word(&self, name: &Spanned<String>) -> Listed {
        Listed { path: name.get_ref().clone(), location: self.place(name.span()) }
    }

    pub fn pattern(&self, pattern: &Spanned<String>) -> Result<glob::Pattern, Error> {
        let Listed { path, location } = self.path(pattern);
        glob::Pattern::new(&path).map_err(|error| Error::new(location, error.msg))
    }

    pub fn defines(&self, table: &Spanned<DefineTable>) -> Result<Defines, Error> {
        let defines: Result<_, _> = table.get_ref().iter().map(|(name, value)| define_of(name, value)).collect();
        defines.map_err(|message| Error::new(self.place(table.span()), message))
    }

    fn compilers(&self, file: &File) -> Result<Compilers, Error> {
        let place = |span| self.place(span);
        let commands = file.command.iter().map(|table| table.read(&place, &|path| self.path(path)));
        Ok(Compilers {
            slang: file.slang.read(&place)?,
            hlsl: file.hlsl.read(&place)?,
            commands: commands.collect::<Result<_, _>>()?,
        })
    }

    fn pipeline(&self, table: &PipelineTable) -> Pipeline {
        let stages = table.stages.get_ref().iter().map(|stage| self.path(stage)).collect();
        Pipeline {
            name: table.name.clone(),
            layout: table.layout.clone(),
            entry_points: table.entry_points.iter().map(|name| self.word(name)).collect(),
            stages,
            location: self.place(table.stages.span()),
        }
    }

    fn gate(&self, table: &Spanned<GateTable>) -> Result<Gate, Error> {
        let GateTable { image, set, binding, mask, bit } = table.get_ref();
        let location = self.place(image.as_ref().map_or(table.span(), Spanned::span));
        let slot = set.zip(*binding);
        if slot.is_none() && (image.is_none() || set.is_some() || binding.is_some()) {
            return Err(Error::new(location, "a gate needs `image`, or both `set` and `binding`"));
        }
        Ok(Gate { image: image.clone().map(Spanned::into_inner), slot, mask: mask.clone(), bit: bit.clone(), location })
    }

    fn named(&self, text: &Spanned<String>) -> Result<DeclarationRef, Error> {
        let location = self.place(text.span());
        match text.get_ref().rsplit_once('#').filter(|(file, name)| !file.is_empty() && !name.is_empty()) {
            Some((file, name)) => Ok(DeclarationRef {
                file: self.config.root.name(file.replace('\\', "/")),
                name: name.to_owned(),
                location,
            }),
            None => Err(Error::new(location, "a declaration is written `file#name`")),
        }
    }

    /// A list of declarations, of which a comparison needs at least `minimum`.
    fn all_named(&self, list: &Spanned<Paths>, minimum: usize) -> Result<Vec<DeclarationRef>, Error> {
        if list.get_ref().len() < minimum {
            return Err(Error::new(self.place(list.span()), "a comparison needs two declarations"));
        }
        list.get_ref().iter().map(|text| self.named(text)).collect()
    }

    fn pair(&self, table: &PairTable) -> Result<Pair, Error> {
        let host = table.host.as_ref().map(|host| self.named(host)).transpose()?;
        let shaders = self.all_named(&table.shaders, if host.is_some() { 1 } else { 2 })?;
        Ok(Pair { host, shaders, members: table.members.clone(), is_rejected: table.rejected })
    }

    fn constant(&self, table: &ConstantTable) -> Result<ConstantCopies, Error> {
        Ok(ConstantCopies { copies: self.all_named(&table.copies, 2)?, is_rejected: table.rejected })
    }

    fn waiver(&self, table: &WaiverTable) -> Result<Waiver, Error> {
        if table.reason.get_ref().trim().is_empty() {
            return Err(Error::new(self.place(table.reason.span()), "a waiver needs a reason"));
        }
        let Listed { path, location } = self.path(&table.file);
        Ok(Waiver { location, rule: table.rule, file: path, line: None })
    }
}
