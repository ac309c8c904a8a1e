//! Prints the layouts of modules and of host structs, for people and for programs.

use std::fmt::Write;

use rayon::prelude::*;
use serde::Serialize;
use shaderpact_contract::UnknownLayout::{Unresolved, Unspecified};
use shaderpact_contract::{Block, Length, MatrixOrder, Member, Struct, Type};

use crate::config::Listed;
use crate::project::tree::Edits;
use crate::project::{Project, further_modules, host, module, shader_files};
use crate::read::spirv::{Module, title};
use crate::rules::host::side::HostType;
use crate::{Error, Report};

/// The blocks of one file: what `guard reflect` prints.
///
/// It serialises as `{"file", "blocks": [{"name", "kind", "set", "binding", "size", "members": […]}]}`.
///
/// ```no_run
/// use shaderpact_guard::{Reflection, module::Module};
///
/// let module = Module::parse(&std::fs::read("forward.frag.spv")?)?;
/// print!("{}", Reflection::new("forward.frag.spv", &module).table());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Reflection<'a> {
    file: &'a str,
    blocks: Vec<BlockEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    structs: Vec<StructEntry<'a>>,
}

#[derive(Clone, Debug, Serialize)]
struct StructEntry<'a> {
    /// The name with its scopes.
    name: String,
    line: Option<u32>,
    /// Missing if the layout is unknown.
    size: Option<u32>,
    /// Why the layout is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
    members: Vec<MemberEntry<'a>>,
    #[serde(skip)]
    body: &'a Struct,
}

#[derive(Clone, Debug, Serialize)]
struct BlockEntry<'a> {
    name: &'a str,
    instance: &'a str,
    kind: String,
    set: Option<u32>,
    binding: Option<u32>,
    size: u64,
    members: Vec<MemberEntry<'a>>,
    #[serde(skip)]
    block: &'a Block,
}

#[derive(Clone, Debug, Serialize)]
struct MemberEntry<'a> {
    name: &'a str,
    /// The offset from the start of the struct that holds it.
    offset: u32,
    size: u32,
    /// The element type, if it is an array. A device address is a `uint64_t`.
    #[serde(rename = "type")]
    ty: String,
    /// Outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    array: Vec<Dimension>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix_stride: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row_major: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<Vec<MemberEntry<'a>>>,
}

#[derive(Clone, Debug, Serialize)]
struct Dimension {
    /// Missing for a runtime array.
    length: Option<u32>,
    stride: u32,
}

impl<'a> MemberEntry<'a> {
    fn new(member: &'a Member) -> Self {
        let dimension = |(length, stride)| match length {
            Length::Fixed(length) => Dimension { length: Some(length), stride },
            Length::Specialised | Length::Runtime => Dimension { length: None, stride },
        };
        let element = member.ty.innermost();
        let matrix = if let Type::Matrix(matrix) = element { Some(matrix) } else { None };
        let inner = if let Type::Struct(inner) = element { Some(inner) } else { None };
        Self {
            name: &member.name,
            offset: member.offset,
            size: member.ty.size(),
            ty: match element {
                Type::Reference(_) => "uint64_t".to_owned(),
                other => other.to_string(),
            },
            array: member.ty.dimensions().map(dimension).collect(),
            matrix_stride: matrix.map(|matrix| matrix.stride),
            row_major: matrix.map(|matrix| matrix.order == MatrixOrder::RowMajor),
            members: inner.map(|inner| inner.members.iter().map(Self::new).collect()),
        }
    }
}

impl<'a> Reflection<'a> {
    /// Describes a module that was read from `file`.
    pub fn new(file: &'a str, module: &'a Module) -> Self {
        let entry = |block: &'a Block| BlockEntry {
            name: &block.name,
            instance: block.instance.as_deref().unwrap_or_default(),
            kind: block.kind.to_string(),
            set: block.set,
            binding: block.binding,
            size: block.size(),
            members: block.members.iter().map(MemberEntry::new).collect(),
            block,
        };
        Self { file, blocks: module.blocks().iter().map(entry).collect(), structs: Vec::new() }
    }

    /// Describes the structs of a host file.
    fn from_host(file: &'a str, structs: &[&'a HostType]) -> Self {
        let entry = |&HostType { found, location, .. }: &&'a HostType| {
            let unknown = found.unknown.as_ref().map(|(Unspecified(why) | Unresolved(why))| &**why);
            let members = found.body.members.iter().filter(|_| unknown.is_none()).map(MemberEntry::new).collect();
            let size = unknown.is_none().then_some(found.body.size);
            StructEntry { name: found.path(), line: location.line, size, unknown, members, body: &found.body }
        };
        Self { file, blocks: Vec::new(), structs: structs.iter().map(entry).collect() }
    }

    /// A table for each block, with the offset and size of each member and of the padding between them.
    pub fn table(&self) -> String {
        let is_empty = self.blocks.is_empty() && self.structs.is_empty();
        let mut text = format!("{}{}\n", self.file, if is_empty { ": no blocks" } else { "" });
        for BlockEntry { block, kind, size, .. } in &self.blocks {
            let name = if title(block).is_empty() { "(unnamed)" } else { title(block) };
            let slot = block.slot().map(|slot| format!("{slot}, ")).unwrap_or_default();
            let _ =
                writeln!(text, "\n  {kind} {}: {slot}{size} bytes\n    offset    size  member", name.escape_debug());
            write_members(&mut text, &block.members, 0, 0, 0);
        }
        for StructEntry { name, unknown, body, .. } in &self.structs {
            _ = write!(text, "\n  struct {}: ", name.escape_debug());
            match unknown {
                Some(why) => _ = writeln!(text, "no layout, since {}", why.replace(char::is_control, " ")),
                None => {
                    _ = writeln!(text, "{} bytes\n    offset    size  member", body.size);
                    write_members(&mut text, &body.members, 0, body.size.into(), 0);
                }
            }
        }
        text
    }
}

/// Writes the rows of a struct that starts at `base` and takes `extent` bytes. Arrays show their first element.
fn write_members(text: &mut String, members: &[Member], base: u64, extent: u64, depth: usize) {
    let row = |text: &mut String, offset: u64, size: &str, what: &str| {
        let _ = writeln!(text, "    {:>6}  {size:>6}  {:indent$}{what}", base + offset, "", indent = 2 * depth);
    };
    let pad = |text: &mut String, from: u64, to: u64| {
        if to > from {
            row(text, from, &(to - from).to_string(), "(padding)");
        }
    };
    let mut by_offset: Vec<&Member> = members.iter().collect();
    by_offset.sort_by_key(|member| member.offset);
    let mut end = 0;
    for member in by_offset {
        let offset = member.offset.into();
        pad(text, end, offset);
        let is_sized = member.ty.dimensions().all(|(length, _)| matches!(length, Length::Fixed(_)));
        let size = if is_sized { member.ty.size().to_string() } else { "-".into() };
        row(text, offset, &size, &declaration(member));
        if let Type::Struct(inner) = member.ty.innermost()
            && (member.spelling.is_empty() || member.name.is_empty() || !is_vector(inner))
        {
            let stride = member.ty.dimensions().last().map_or(0, |(_, stride)| stride);
            write_members(text, &inner.members, base + offset, stride.into(), depth + 1);
        }
        end = end.max(member.end());
    }
    pad(text, end, extent);
}

/// Whether a host struct is only a vector or a matrix, whose components need no rows of their own.
fn is_vector(body: &Struct) -> bool {
    let is_component = |member: &Member| {
        let is_plain = member.name.len() <= 1 || body.members.len() == 1 || member.name.ends_with("_axis");
        is_plain && if let Type::Struct(inner) = member.ty.innermost() { is_vector(inner) } else { true }
    };
    body.members.iter().all(is_component)
}

/// A member as its source declares it, followed by its strides.
fn declaration(member: &Member) -> String {
    if !member.spelling.is_empty() {
        return format!("{} {}", member.spelling.escape_debug(), member.name.escape_debug()).trim_end().to_owned();
    }
    let element = member.ty.innermost();
    let mut text = format!("{} {}", element.to_string().escape_debug(), member.name.escape_debug());
    text.truncate(text.trim_end().len());
    let mut details = Vec::new();
    for (length, stride) in member.ty.dimensions() {
        text += &length.to_string();
        details.push(format!("stride {stride}"));
    }
    if let Type::Matrix(matrix) = element {
        let vectors = if matrix.order == MatrixOrder::RowMajor { "rows" } else { "columns" };
        details.push(format!("{vectors} {} bytes apart", matrix.stride));
    }
    if details.is_empty() { text } else { format!("{text}  ({})", details.join(", ")) }
}

/// The layouts of the files under `shaders`, as tables or as a JSON array, and the files that could not be read.
///
/// A host file or a binary that is named there gives its structs.
pub(crate) fn reflect(project: &Project, as_json: bool) -> (String, Report) {
    let tree = project.tree(Edits::new());
    let mut report = Report::default();
    let mut config = project.config.clone();
    let from_host: Vec<Listed> =
        config.shaders.extract_if(.., |listed| host::is_host_file(&tree, &listed.path)).collect();
    let files = shader_files(&config, &tree, &mut report);
    let separator = if as_json { ",\n" } else { "\n" };
    let render = |reflection: Reflection| match as_json {
        true => serde_json::to_string(&reflection).map_err(|error| vec![Error::in_file(reflection.file, error)]),
        false => Ok(reflection.table()),
    };
    let describe = |(file, kind): &(String, _)| {
        let mut modules = vec![(file.clone(), module(&config, &tree, file, *kind)?)];
        modules.extend(further_modules(&config, &tree, file, *kind)?);
        let texts = modules.iter().map(|(name, module)| render(Reflection::new(name, module)));
        Ok(texts.collect::<Result<Vec<_>, _>>()?.join(separator))
    };
    let results = project.in_pool(|| {
        let mut results: Vec<_> = files.par_iter().map(describe).collect();
        for listed in from_host {
            match host::structs_of(&config, listed) {
                Ok(structs) => {
                    let structs: Vec<&HostType> = structs.iter().collect();
                    let by_file = structs.chunk_by(|a, b| a.location.file == b.location.file);
                    results.extend(by_file.map(|own| render(Reflection::from_host(&own[0].location.file, own))));
                }
                Err(errors) => results.push(Err(errors)),
            }
        }
        results
    });
    let results = results.unwrap_or_else(|error| vec![Err(vec![error])]);
    let texts: Vec<String> =
        results.into_iter().filter_map(|result| result.map_err(|errors| report.errors.extend(errors)).ok()).collect();
    let text = texts.join(separator);
    (if as_json { format!("[\n{text}\n]\n") } else { text }, report)
}
