//! Sizes and offsets for the variables that SPIR-V leaves to the device to lay out.

use std::sync::Arc;

use shaderpact_contract::{Matrix, Member, Struct, Type};

/// A type under the std430 rules, with its alignment. Vulkan bounds shared memory by those rules.
pub(super) fn std430(ty: &Type) -> (Type, u32) {
    let vector_align = |scalar_size: u32, count: u32| scalar_size * count.next_power_of_two();
    match ty {
        Type::Vector(scalar, count) => (ty.clone(), vector_align(scalar.size(), *count)),
        Type::Matrix(matrix) => {
            let stride = vector_align(matrix.scalar.size(), matrix.shape_in_memory().1);
            (Type::Matrix(Matrix { stride, ..*matrix }), stride)
        }
        Type::Array(array) => {
            let (element, align) = std430(&array.element);
            let stride = round_up(element.size(), align);
            (Type::array(element, array.length, stride), align)
        }
        Type::Struct(inner) => {
            let placed = std430_struct(&inner.name, &inner.members);
            let align = placed.align;
            (Type::Struct(Arc::new(placed)), align)
        }
        Type::Scalar(_) | Type::Reference(_) | Type::Opaque { .. } => (ty.clone(), ty.size().max(1)),
    }
}

pub(super) fn std430_struct(name: &str, members: &[Member]) -> Struct {
    let mut placed = Struct::new(name, Vec::new(), 0, 1);
    for member in members {
        let (ty, align) = std430(&member.ty);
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
