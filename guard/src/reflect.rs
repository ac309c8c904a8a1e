//! Prints the layouts of modules, for people and for programs.

use std::fmt::Write;

use rayon::prelude::*;
use serde::Serialize;
use shaderpact_contract::{Block, Length, MatrixOrder, Member, Type};

use crate::project::tree::Edits;
use crate::project::{Project, module, shader_files};
use crate::read::spirv::{Module, title};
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
    /// From the start of the struct that holds it.
    offset: u32,
    size: u32,
    /// The type under the arrays. A device address is a `uint64_t`.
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
        let (matrix, members) = match member.ty.innermost() {
            Type::Matrix(matrix) => (Some(matrix), None),
            Type::Struct(inner) => (None, Some(inner.members.iter().map(Self::new).collect())),
            _ => (None, None),
        };
        Self {
            name: &member.name,
            offset: member.offset,
            size: member.ty.size(),
            ty: match member.ty.innermost() {
                Type::Reference(_) => "uint64_t".to_owned(),
                other => other.to_string(),
            },
            array: member.ty.dimensions().map(dimension).collect(),
            matrix_stride: matrix.map(|matrix| matrix.stride),
            row_major: matrix.map(|matrix| matrix.order == MatrixOrder::RowMajor),
            members,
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
        Self { file, blocks: module.blocks().iter().map(entry).collect() }
    }

    /// A table for each block, with the offset and size of each member and of the padding between them.
    pub fn table(&self) -> String {
        let mut text = format!("{}{}\n", self.file, if self.blocks.is_empty() { ": no blocks" } else { "" });
        for BlockEntry { block, kind, size, .. } in &self.blocks {
            let name = if title(block).is_empty() { "(unnamed)" } else { title(block) };
            let slot = block.slot().map(|slot| format!("{slot}, ")).unwrap_or_default();
            let _ =
                writeln!(text, "\n  {kind} {}: {slot}{size} bytes\n    offset    size  member", name.escape_debug());
            write_members(&mut text, &block.members, 0, 0, 0);
        }
        text
    }
}

/// Writes the rows of a struct that starts at `base` and takes `room` bytes. Arrays show their first element.
fn write_members(text: &mut String, members: &[Member], base: u64, room: u64, depth: usize) {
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
        if let Type::Struct(inner) = member.ty.innermost() {
            let stride = member.ty.dimensions().last().map_or(0, |(_, stride)| stride);
            write_members(text, &inner.members, base + offset, stride.into(), depth + 1);
        }
        end = end.max(member.end());
    }
    pad(text, end, room);
}

/// A member as GLSL declares it, followed by its strides.
fn declaration(member: &Member) -> String {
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
pub(crate) fn reflect(project: &Project, as_json: bool) -> (String, Report) {
    let tree = project.tree(Edits::new());
    let mut report = Report::default();
    let files = shader_files(&project.config, &tree, &mut report);
    let describe = |(file, kind): &(String, _)| {
        let module = module(&project.config, &tree, file, *kind)?;
        let reflection = Reflection::new(file, &module);
        if as_json {
            serde_json::to_string(&reflection).map_err(|error| vec![Error::in_file(file, error)])
        } else {
            Ok(reflection.table())
        }
    };
    let results =
        project.in_pool(|| files.par_iter().map(describe).collect()).unwrap_or_else(|error| vec![Err(vec![error])]);
    let texts: Vec<String> =
        results.into_iter().filter_map(|result| result.map_err(|errors| report.errors.extend(errors)).ok()).collect();
    (if as_json { format!("[\n{}\n]\n", texts.join(",\n")) } else { texts.join("\n") }, report)
}
