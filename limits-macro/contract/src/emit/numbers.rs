//! The named numbers of blocks, descriptors and specialization constants, for any language.

use super::plan::Record;
use crate::{Block, BlockKind, Contract, DescriptorKind, Length, Member, PipelineConstant, Scalar, Type, Value};

#[derive(Clone)]
pub(super) enum Quantity {
    /// A `usize` or a `size_t`.
    Bytes(u32),
    /// A scalar as a buffer stores it, so that a `bool` has four bytes.
    Stored(Value),
    Text(String),
}

pub(super) struct Number {
    pub name: &'static str,
    pub meaning: String,
    pub quantity: Quantity,
}

/// The numbers that exist, out of some that may.
fn present<const N: usize>(all: [(&'static str, &str, Option<Quantity>); N]) -> Vec<Number> {
    let number = |(name, meaning, quantity): (_, &str, Option<_>)| {
        Some(Number { name, meaning: meaning.to_owned(), quantity: quantity? })
    };
    all.into_iter().filter_map(number).collect()
}

fn uint(number: u32) -> Quantity {
    Quantity::Stored(Value::Int(Scalar::U32, number.into()))
}

fn slot_numbers(set: Option<u32>, binding: Option<u32>) -> Vec<Number> {
    present([("SET", "The descriptor set.", set.map(uint)), ("BINDING", "The binding in its set.", binding.map(uint))])
}

/// Where the last member ends. As in SPIR-V, nothing pads the last member of a struct.
pub(super) fn end_of(members: &[Member]) -> u32 {
    let end = |member: &Member| match &member.ty {
        Type::Struct(inner) => member.offset + end_of(&inner.members),
        other => member.offset + other.size(),
    };
    members.iter().map(end).max().unwrap_or(0)
}

impl Record<'_> {
    /// The numbers of a block that say where it is bound, and how large its struct is.
    pub fn numbers(&self) -> Vec<Number> {
        let Some(block) = self.block else { return Vec::new() };
        let size = match block.kind {
            _ if self.tail.is_some() => "The bytes before the runtime array.",
            BlockKind::Push => "The size of the struct. Push `PUSH_SIZE` bytes, which may be fewer.",
            _ => "The size of the struct, with any padding at its end.",
        };
        let tail_offset = self.tail.as_ref().map(|(member, ..)| Quantity::Bytes(member.offset));
        let tail_stride = self.tail.as_ref().map(|(_, array, _)| Quantity::Bytes(array.stride));
        let mut numbers = slot_numbers(block.set, block.binding);
        numbers.extend(present([
            ("SIZE", size, Some(Quantity::Bytes(self.size))),
            (
                "ADDRESS_ALIGN",
                "What its device address must be a multiple of.",
                block.address_align.map(Quantity::Bytes),
            ),
            ("TAIL_OFFSET", "Where the runtime array starts.", tail_offset),
            ("TAIL_STRIDE", "From one element of the runtime array to the next.", tail_stride),
        ]));
        numbers
    }

    /// The size of a block without the padding at its end.
    pub fn exact_size(&self) -> Vec<Number> {
        let size = self.block.map(|block| Quantity::Bytes(end_of(&block.members)));
        present([("EXACT_SIZE", "Where the last member ends, or the runtime array starts.", size)])
    }

    /// The range of a push block. Vulkan counts both its ends in fours.
    pub fn push_range(&self) -> Vec<Number> {
        let Some(block) = self.block.filter(|block| block.kind == BlockKind::Push) else { return Vec::new() };
        let start = block.members.iter().map(|member| member.offset).min().unwrap_or(0) / 4 * 4;
        let size = end_of(&block.members).next_multiple_of(4) - start;
        present([
            ("PUSH_OFFSET", "The offset of its push-constant range.", Some(uint(start))),
            ("PUSH_SIZE", "The size of its push-constant range.", Some(uint(size))),
        ])
    }
}

/// The numbers of one resource or one specialization constant.
pub(super) struct Group<'a> {
    pub name: &'a str,
    pub doc: &'a str,
    /// What it is in the shader, as a sentence.
    pub summary: String,
    pub numbers: Vec<Number>,
}

impl Group<'_> {
    /// The number of that name, if it has one.
    pub fn integer(&self, name: &str) -> Option<i128> {
        let number = self.numbers.iter().find(|number| number.name == name)?;
        if let Quantity::Stored(value) = number.quantity { value.as_integer() } else { None }
    }
}

/// A module or a namespace of groups.
pub(super) struct Section<'a> {
    pub name: &'static str,
    pub summary: &'static str,
    pub groups: Vec<Group<'a>>,
}

/// The sections that are not empty.
pub(super) fn sections(contract: &Contract) -> impl Iterator<Item = Section<'_>> {
    let descriptors = Section {
        name: "descriptor_of",
        summary: "The set, binding, type and count of each resource.",
        groups: descriptors(contract),
    };
    let specializations = Section {
        name: "specialization_of",
        summary: "The id, size and default of each constant that a pipeline may set.",
        groups: contract.pipeline_constants.iter().map(specialization).collect(),
    };
    [descriptors, specializations].into_iter().filter(|section| !section.groups.is_empty())
}

pub(super) fn descriptors(contract: &Contract) -> Vec<Group<'_>> {
    let handles = contract
        .descriptors
        .iter()
        .map(|own| resource(&own.name, own.kind, slot_numbers(Some(own.slot.set), Some(own.slot.binding)), own.count));
    contract.blocks.iter().filter_map(buffer).chain(handles).collect()
}

fn buffer(block: &Block) -> Option<Group<'_>> {
    let kind = match block.kind {
        BlockKind::Uniform => DescriptorKind::UniformBuffer,
        BlockKind::Storage => DescriptorKind::StorageBuffer,
        _ => return None,
    };
    Some(resource(&block.name, kind, slot_numbers(block.set, block.binding), block.count))
}

fn resource(name: &str, kind: DescriptorKind, mut numbers: Vec<Number>, count: Length) -> Group<'_> {
    let (vulkan_name, vulkan_number) = kind.vulkan();
    let count = if let Length::Fixed(count) = count { Some(uint(count)) } else { None };
    numbers.extend(present([
        ("TYPE", &format!("`VK_DESCRIPTOR_TYPE_{vulkan_name}`."), Some(Quantity::Stored(vulkan_number.into()))),
        ("COUNT", "How many descriptors it takes.", count),
    ]));
    Group { name, doc: "", summary: format!("The {kind} `{name}`."), numbers }
}

fn specialization(constant: &PipelineConstant) -> Group<'_> {
    let PipelineConstant { name, doc, id, scalar, default, is_override, .. } = constant;
    let key = is_override.then(|| Quantity::Text(id.map_or_else(|| name.clone(), |id| id.to_string())));
    let numbers = present([
        ("ID", "Its constant id.", id.map(uint)),
        ("KEY", "What WebGPU knows it by.", key),
        ("SIZE", "The bytes that its value takes.", Some(Quantity::Bytes(scalar.size()))),
        ("DEFAULT", "Its value if the pipeline gives none, in that many bytes.", default.map(Quantity::Stored)),
    ]);
    Group { name, doc, summary: format!("The `{}` `{name}`.", scalar.glsl_name()), numbers }
}
