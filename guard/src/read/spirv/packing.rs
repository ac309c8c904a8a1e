//! Sizes and offsets for the variables that SPIR-V leaves to the device to lay out.

use std::sync::Arc;

use shaderpact_contract::{Matrix, Member, Struct, Type};

pub(crate) struct AlignedType {
    pub ty: Type,
    pub align: u32,
}

/// Lays a type out under the std430 rules, by which Vulkan bounds the size of shared memory.
pub(crate) fn std430(ty: &Type) -> AlignedType {
    let vector_align = |scalar_size: u32, count: u32| scalar_size * count.next_power_of_two();
    match ty {
        Type::Vector(scalar, count) => AlignedType { ty: ty.clone(), align: vector_align(scalar.size(), *count) },
        Type::Matrix(matrix) => {
            let stride = vector_align(matrix.scalar.size(), matrix.shape_in_memory().1);
            AlignedType { ty: Type::Matrix(Matrix { stride, ..*matrix }), align: stride }
        }
        Type::Array(array) => {
            let AlignedType { ty: element, align } = std430(&array.element);
            let stride = round_up(element.size(), align);
            AlignedType { ty: Type::array(element, array.length, stride), align }
        }
        Type::Struct(inner) => {
            let placed = std430_struct(&inner.name, &inner.members);
            AlignedType { align: placed.align, ty: Type::Struct(Arc::new(placed)) }
        }
        Type::Scalar(_) | Type::Reference(_) | Type::Opaque { .. } => {
            AlignedType { ty: ty.clone(), align: ty.size().max(1) }
        }
    }
}

pub(super) fn std430_struct(name: &str, members: &[Member]) -> Struct {
    let mut placed = Struct::new(name, Vec::new(), 0, 1);
    for member in members {
        let AlignedType { ty, align } = std430(&member.ty);
        let offset = round_up(placed.size, align);
        placed.size = offset.saturating_add(ty.size());
        placed.align = placed.align.max(align);
        placed.members.push(Member::new(&member.name, offset, ty));
    }
    Struct { size: round_up(placed.size, placed.align), ..placed }
}

fn round_up(bytes: u32, align: u32) -> u32 {
    bytes.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}
