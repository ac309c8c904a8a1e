//! The constants that describe blocks, descriptors and specialization constants, such as `SIZE` and `BINDING`.

use super::plan::Record;
use crate::{Block, BlockKind, Contract, DescriptorKind, Length, Member, PipelineConstant, Scalar, Type, Value};

#[derive(Clone)]
pub(super) enum NamedValue {
    /// A `usize` or a `size_t`.
    Bytes(u32),
    /// A scalar as a buffer stores it, so that a `bool` has four bytes.
    Stored(Value),
    Text(String),
}

pub(super) struct NamedConstant {
    pub name: &'static str,
    pub meaning: String,
    pub value: NamedValue,
}

/// The constants that have a value, each given as its name, its meaning and that value.
fn present<const N: usize>(all: [(&'static str, &str, Option<NamedValue>); N]) -> Vec<NamedConstant> {
    let constant = |(name, meaning, value): (_, &str, Option<_>)| {
        Some(NamedConstant { name, meaning: meaning.to_owned(), value: value? })
    };
    all.into_iter().filter_map(constant).collect()
}

fn uint(number: u32) -> NamedValue {
    NamedValue::Stored(Value::Int(Scalar::U32, number.into()))
}

fn set_and_binding(set: Option<u32>, binding: Option<u32>) -> Vec<NamedConstant> {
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
    /// The constants of a block that say where it is bound, and how large its struct is.
    pub fn constants(&self) -> Vec<NamedConstant> {
        let Some(block) = self.block else { return Vec::new() };
        let size = match block.kind {
            _ if self.tail.is_some() => "The bytes before the runtime array.",
            BlockKind::Push => "The size of the struct. Push `PUSH_SIZE` bytes, which may be fewer.",
            _ => "The size of the struct, with any padding at its end.",
        };
        let tail_offset = self.tail.as_ref().map(|tail| NamedValue::Bytes(tail.member.offset));
        let tail_stride = self.tail.as_ref().map(|tail| NamedValue::Bytes(tail.stride));
        let mut constants = set_and_binding(block.set, block.binding);
        constants.extend(present([
            ("SIZE", size, Some(NamedValue::Bytes(self.size))),
            (
                "ADDRESS_ALIGN",
                "What its device address must be a multiple of.",
                block.address_align.map(NamedValue::Bytes),
            ),
            ("TAIL_OFFSET", "Where the runtime array starts.", tail_offset),
            ("TAIL_STRIDE", "The bytes from one element of the runtime array to the next.", tail_stride),
        ]));
        constants
    }

    /// The size of a block without the padding at its end.
    pub fn exact_size(&self) -> Vec<NamedConstant> {
        let size = self.block.map(|block| NamedValue::Bytes(end_of(&block.members)));
        present([("EXACT_SIZE", "Where the last member ends, or the runtime array starts.", size)])
    }

    /// The range of a push block. Vulkan requires its offset and its size to be multiples of four.
    pub fn push_range(&self) -> Vec<NamedConstant> {
        let Some(block) = self.block.filter(|block| block.kind == BlockKind::Push) else { return Vec::new() };
        let start = block.members.iter().map(|member| member.offset).min().unwrap_or(0) / 4 * 4;
        let size = end_of(&block.members).next_multiple_of(4) - start;
        present([
            ("PUSH_OFFSET", "The offset of its push-constant range.", Some(uint(start))),
            ("PUSH_SIZE", "The size of its push-constant range.", Some(uint(size))),
        ])
    }
}

/// The constants that describe one resource or one specialization constant.
pub(super) struct Group<'a> {
    pub name: &'a str,
    pub doc: &'a str,
    /// A sentence that says what it is in the shader.
    pub summary: String,
    pub constants: Vec<NamedConstant>,
}

impl Group<'_> {
    /// The value of the integer constant of that name, if it has one.
    pub fn integer(&self, name: &str) -> Option<i128> {
        let constant = self.constants.iter().find(|constant| constant.name == name)?;
        if let NamedValue::Stored(value) = constant.value { value.as_integer() } else { None }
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
    let others = contract.descriptors.iter().map(|descriptor| {
        resource(
            &descriptor.name,
            descriptor.kind,
            set_and_binding(Some(descriptor.slot.set), Some(descriptor.slot.binding)),
            descriptor.count,
        )
    });
    contract.blocks.iter().filter_map(buffer).chain(others).collect()
}

fn buffer(block: &Block) -> Option<Group<'_>> {
    let kind = match block.kind {
        BlockKind::Uniform => DescriptorKind::UniformBuffer,
        BlockKind::Storage => DescriptorKind::StorageBuffer,
        _ => return None,
    };
    Some(resource(&block.name, kind, set_and_binding(block.set, block.binding), block.count))
}

fn resource(name: &str, kind: DescriptorKind, mut constants: Vec<NamedConstant>, count: Length) -> Group<'_> {
    let (vulkan_name, vulkan_number) = kind.vulkan();
    let count = if let Length::Fixed(count) = count { Some(uint(count)) } else { None };
    constants.extend(present([
        ("TYPE", &format!("`VK_DESCRIPTOR_TYPE_{vulkan_name}`."), Some(NamedValue::Stored(vulkan_number.into()))),
        ("COUNT", "How many descriptors it takes.", count),
    ]));
    Group { name, doc: "", summary: format!("The {kind} `{name}`."), constants }
}

fn specialization(constant: &PipelineConstant) -> Group<'_> {
    let PipelineConstant { name, doc, id, scalar, default, is_override, .. } = constant;
    let key = is_override.then(|| NamedValue::Text(id.map_or_else(|| name.clone(), |id| id.to_string())));
    let constants = present([
        ("ID", "Its constant id.", id.map(uint)),
        ("KEY", "Its key among the constants of a WebGPU pipeline.", key),
        ("SIZE", "The bytes that its value takes.", Some(NamedValue::Bytes(scalar.size()))),
        ("DEFAULT", "Its value if the pipeline gives none, in that many bytes.", default.map(NamedValue::Stored)),
    ]);
    Group { name, doc, summary: format!("The `{}` `{name}`.", scalar.glsl_name()), constants }
}
