//! Writes the repeated blocks and limits as one GLSL header.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use shaderpact_contract::{Block, BlockKind, Constant, MatrixOrder, Member, Packing, Type};

use super::copies::{Choice, RepeatedBlock};
use crate::read::token::{self, Token};

pub(super) fn write(choice: &Choice) -> String {
    let mut writer = Writer { choice, structs: BTreeMap::new(), out: String::new() };
    for Constant { name, value, .. } in &choice.constants {
        _ = writeln!(writer.out, "const {} {name} = {};", value.scalar().glsl_name(), value.to_glsl());
    }
    choice.blocks.iter().for_each(|&repeated| writer.block(repeated));
    let scalar = choice.blocks.iter().any(|repeated| repeated.block.packing == Packing::Scalar);
    let extension = if scalar { "#extension GL_EXT_scalar_block_layout : require\n" } else { "" };
    let preface = "// What the shaders repeat. The guard holds their copies of a block to this one.\n\
                   // A block has no binding here if its copies have different ones.";
    format!("{preface}\n#ifndef CONTRACT_GLSL\n#define CONTRACT_GLSL\n{extension}\n{}\n\n#endif\n", writer.out.trim())
}

struct Writer<'a> {
    choice: &'a Choice<'a>,
    /// The body of each struct that is written, by name.
    structs: BTreeMap<String, String>,
    out: String,
}

impl Writer<'_> {
    fn block(&mut self, RepeatedBlock { block, has_one_slot }: RepeatedBlock) {
        let mut qualifiers = vec![block.packing.to_string()];
        if block.kind == BlockKind::Push {
            qualifiers.push("push_constant".to_owned());
        }
        if let Some((set, binding)) = block.set.zip(block.binding).filter(|_| has_one_slot) {
            qualifiers.push(format!("set = {set}, binding = {binding}"));
        }
        let storage = if block.kind == BlockKind::Storage { "buffer" } else { "uniform" };
        let has_offsets = has_explicit_offsets(block);
        let mut body = String::new();
        for member in &block.members {
            let offset = has_offsets.then(|| format!("offset = {}", member.offset));
            let own: Vec<String> =
                offset.into_iter().chain(is_row_major(&member.ty).then(|| "row_major".to_owned())).collect();
            let layout = if own.is_empty() { String::new() } else { format!("layout({}) ", own.join(", ")) };
            _ = writeln!(body, "    {layout}{};", self.member(member));
        }
        // Blocks of different shaders may share an instance name, and members without one may collide.
        let collides = |RepeatedBlock { block: other, .. }: &RepeatedBlock| {
            other.name != block.name && global_names(other).iter().any(|name| global_names(block).contains(name))
        };
        let instance = match self.choice.blocks.iter().any(collides) {
            true => format!(" the{}", block.name),
            false => block.instance.as_ref().map(|name| format!(" {name}")).unwrap_or_default(),
        };
        _ = writeln!(self.out, "\nlayout({}) {storage} {} {{\n{body}}}{instance};", qualifiers.join(", "), block.name);
    }

    /// A member's declaration. Any struct that it needs is written first.
    fn member(&mut self, member: &Member) -> String {
        let mut ty = &member.ty;
        let mut lengths = String::new();
        while let Type::Array(array) = ty {
            let is_length = |constant: &&&Constant| {
                array.depends_on.contains(&constant.name) && constant.value.as_integer() == array.length.map(i128::from)
            };
            let name = self.choice.constants.iter().find(is_length).map(|constant| constant.name.clone());
            _ = write!(lengths, "[{}]", name.or(array.length.map(|length| length.to_string())).unwrap_or_default());
            ty = &array.element;
        }
        let name = match ty {
            Type::Struct(inner) => {
                let body: String =
                    inner.members.iter().map(|member| format!("    {};\n", self.member(member))).collect();
                self.declare(&inner.name, body)
            }
            Type::Reference(_) => "uint64_t".to_owned(),
            _ => ty.to_string(),
        };
        format!("{name} {}{lengths}", member.name)
    }

    /// Writes a struct once, under a name that no other has. Returns that name.
    fn declare(&mut self, name: &str, body: String) -> String {
        let is_other = |name: &String| {
            self.structs.get(name).is_some_and(|other| *other != body) || self.choice.taken.contains(name)
        };
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}{number}")));
        let name = names.find(|name| !is_other(name)).unwrap_or_default();
        if self.structs.insert(name.clone(), body.clone()).is_none() {
            _ = writeln!(self.out, "\nstruct {name} {{\n{body}}};");
        }
        name
    }
}

fn global_names(block: &Block) -> Vec<&String> {
    block.instance.as_ref().map_or_else(|| block.members.iter().map(|member| &member.name).collect(), |name| vec![name])
}

fn is_row_major(ty: &Type) -> bool {
    match ty {
        Type::Matrix(matrix) => matrix.order == MatrixOrder::RowMajor,
        Type::Array(array) => is_row_major(&array.element),
        Type::Struct(inner) => inner.order == MatrixOrder::RowMajor,
        _ => false,
    }
}

/// Whether the source moves any member with `offset` or `align`.
fn has_explicit_offsets(block: &Block) -> bool {
    let text: Range<usize> = block.location.span.end..block.members.last().map_or(0, |last| last.location.span.start);
    let tokens = token::glsl(&block.location.source);
    let is_qualifier = |pair: &[Token]| matches!(pair[0].text, "offset" | "align") && pair[1].is("=");
    tokens.windows(2).any(|pair| text.contains(&pair[0].start) && is_qualifier(pair))
}
