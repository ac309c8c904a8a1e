//! encase's `ShaderType`. Its derive would lay the padding out as members, so the traits are implemented here.

use super::derives::Derives;
use super::support::Helper;
use super::{Writer, doc, fill};
use crate::emit::names::{Names, rust_field};
use crate::emit::plan::{Record, Tail};
use crate::{Member, Packing, Type};

impl Writer<'_> {
    /// Implements the traits for a struct, or for a block that has no runtime array.
    pub(super) fn encase_traits(&mut self, record: &Record<'_>, name: &str) {
        let align = alignment(record);
        let size = record.size.next_multiple_of(align);
        let values: [(&str, &dyn std::fmt::Display); _] = [
            ("NAME", &name),
            ("STREAM", &self.parameters.other),
            ("ALIGNMENT", &align),
            ("BYTES", &size),
            ("PADDING", &(size - record.size)),
        ];
        put!(self.out, "{}", fill(include_str!("helpers/encase.rs"), &values));
    }

    /// Writes `<Block>Owned`: the members of a block, with its runtime array as a `Vec`.
    pub(super) fn owned_block(&mut self, head: &Head<'_>, tail: &Tail<'_>, derives: &Derives<'_>) {
        let Head { record, name: head_name, fields } = *head;
        let mut field_names = Names::default();
        fields.iter().for_each(|field| _ = field_names.take(field));
        let tail_name = field_names.take(&rust_field(&tail.member.name));
        let name = self.names.take(&format!("{}Owned", record.name));
        let elements_type = format!("{}<{}>", self.types.helper(Helper::ElementVec), self.types.element(&tail.element));
        let head_parameter = self.parameters.other.clone();
        let tail_parameter = self.parameters.elements.clone();

        let mut declarations = String::new();
        let mut from_head = String::new();
        let mut to_head = String::new();
        for (field, field_name) in record.fields().zip(fields).filter(|(field, _)| !field.is_padding()) {
            declarations += &self.field(field, field_name, derives);
            put!(from_head, "            {field_name}: {head_parameter}.{field_name},");
            put!(to_head, "            {field_name}: self.{field_name},");
        }
        let summary = format!("The runtime array `{} {}`.", tail.member.ty, tail.member.name);
        doc(&mut declarations, "    ", &tail.member.prose(), &summary);
        let traits =
            ["Debug", "PartialEq"].into_iter().filter(|name| !self.plan.style.omits(|it| record.has_name(it), name));
        let derived: String = traits.chain(derives.serde_paths()).map(|path| format!(", {path}")).collect();
        put!(
            self.out,
            "/// The whole of the block `{head_name}`, for encase to write and read.
#[allow(clippy::pub_underscore_fields)]
#[derive(Clone{derived})]
pub struct {name} {{
{declarations}    pub {tail_name}: {elements_type},
}}

impl {name} {{
    /// Joins the members before the runtime array and its elements.
    #[must_use]
    #[allow(unused_variables, clippy::redundant_field_names)]
    pub fn from_parts({head_parameter}: {head_name}, {tail_parameter}: {elements_type}) -> Self {{
        Self {{
{from_head}            {tail_name}: {tail_parameter},
        }}
    }}

    /// The members before the runtime array.
    #[must_use]
    #[allow(clippy::needless_update, clippy::unused_self)]
    pub fn head(&self) -> {head_name} {{
        {head_name} {{
{to_head}            ..::bytemuck::Zeroable::zeroed()
        }}
    }}
}}

impl ::core::default::Default for {name} {{
    fn default() -> Self {{
        Self::from_parts(::bytemuck::Zeroable::zeroed(), ::core::default::Default::default())
    }}
}}
"
        );

        let align = alignment(record);
        let values: [(&str, &dyn std::fmt::Display); _] = [
            ("NAME", &name),
            ("TAIL", &tail_name),
            ("STREAM", &self.parameters.other),
            ("COUNT", &self.parameters.count),
            ("ALIGNMENT", &align),
            ("OFFSET", &tail.member.offset),
            ("STRIDE", &tail.stride),
            ("BYTES", &(u64::from(tail.member.offset) + u64::from(tail.stride)).next_multiple_of(align.into())),
        ];
        put!(self.out, "{}", fill(include_str!("helpers/encase_owned.rs"), &values));
    }
}

/// The struct of the members before a runtime array.
pub(super) struct Head<'a> {
    pub record: &'a Record<'a>,
    pub name: &'a str,
    pub fields: &'a [String],
}

/// The alignment that encase is told. It rounds the size of a buffer up to this, as WebGPU requires.
///
/// A compiled module does not record the alignment of a block, so that is taken from WGSL's rules. A struct keeps its
/// size, since an array in the module may have that as its stride.
fn alignment(record: &Record<'_>) -> u32 {
    let by_wgsl = wgsl_alignment(record.members);
    let is_unknown = match record.block {
        Some(block) => block.packing == Packing::Explicit,
        None => record.shader_align == 1 && record.size.is_multiple_of(by_wgsl),
    };
    if is_unknown { record.shader_align.max(by_wgsl) } else { record.shader_align }
}

fn wgsl_alignment(members: &[Member]) -> u32 {
    let of_member = |member: &Member| match member.ty.innermost() {
        Type::Vector(scalar, count) => scalar.size() * count.next_power_of_two(),
        Type::Matrix(matrix) => matrix.scalar.size() * matrix.shape_in_memory().1.next_power_of_two(),
        Type::Struct(inner) => wgsl_alignment(&inner.members),
        Type::Opaque { .. } => 1,
        other => other.size(),
    };
    members.iter().map(of_member).max().unwrap_or(1)
}
