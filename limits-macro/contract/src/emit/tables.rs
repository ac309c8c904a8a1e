//! Tables for a program that looks blocks, members and resources up by name, in any language.

use super::metadata::{descriptors, end_of};
use crate::Contract;

pub(super) struct Column {
    pub name: &'static str,
    pub meaning: &'static str,
    /// Whether it holds strings. Any other holds unsigned integers of 32 bits.
    pub is_text: bool,
}

pub(super) struct Table {
    pub name: &'static str,
    /// The name of the type of a row.
    pub row_type: &'static str,
    pub summary: &'static str,
    pub columns: Vec<Column>,
    /// The literals of each row. Rust, C++ and C spell them alike, since a name in a shader needs no escape.
    pub rows: Vec<Vec<String>>,
}

fn text(name: &'static str, meaning: &'static str) -> Column {
    Column { name, meaning, is_text: true }
}

fn number(name: &'static str, meaning: &'static str) -> Column {
    Column { name, meaning, is_text: false }
}

fn quoted(name: &dyn std::fmt::Display) -> String {
    format!("\"{name}\"")
}

/// The tables that are not empty.
pub(super) fn tables(contract: &Contract) -> impl Iterator<Item = Table> {
    let blocks = contract.blocks.iter();
    let members = blocks.clone().flat_map(|block| block.members.iter().map(move |member| (block, member)));
    let resources = descriptors(contract).into_iter().filter_map(|group| {
        let numbers = [group.integer("SET")?, group.integer("BINDING")?, group.integer("TYPE")?];
        let numbers = numbers.into_iter().chain([group.integer("COUNT").unwrap_or(0)]);
        Some([quoted(&group.name)].into_iter().chain(numbers.map(|number| number.to_string())).collect())
    });
    let all = [
        Table {
            name: "BLOCKS",
            row_type: "BlockInfo",
            summary: "Every block.",
            columns: vec![text("name", "The name in the shader."), number("size", "Its `EXACT_SIZE`.")],
            rows: blocks.map(|block| vec![quoted(&block.name), end_of(&block.members).to_string()]).collect(),
        },
        Table {
            name: "MEMBERS",
            row_type: "MemberInfo",
            summary: "Every member of a block.",
            columns: vec![
                text("block", "The name of its block."),
                text("name", "The name in the shader."),
                text("glsl_type", "Its type as GLSL spells it, such as `vec4[2]`."),
                number("offset", "Its offset in the block."),
                number("size", "Its bytes, or 0 for a runtime array."),
            ],
            rows: members
                .map(|(block, member)| {
                    let names = [quoted(&block.name), quoted(&member.name), quoted(&member.ty)];
                    names.into_iter().chain([member.offset, member.ty.size()].map(|bytes| bytes.to_string())).collect()
                })
                .collect(),
        },
        Table {
            name: "RESOURCES",
            row_type: "ResourceInfo",
            summary: "Every resource that has a set and a binding.",
            columns: vec![
                text("name", "The name in the shader."),
                number("set", "The descriptor set."),
                number("binding", "The binding in its set."),
                number("descriptor_type", "Its `VkDescriptorType`."),
                number("count", "How many descriptors it takes, or 0 if its array has no fixed length."),
            ],
            rows: resources.collect(),
        },
    ];
    all.into_iter().filter(|table| !table.rows.is_empty())
}
