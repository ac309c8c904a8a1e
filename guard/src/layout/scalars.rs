//! Finds the scalar that a host struct has at a given byte.

use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use shaderpact_contract::{Member, Scalar, Struct, Type};

use super::names::is_padding;

/// A scalar of the host that covers the byte that was asked about.
#[derive(Clone, Debug)]
pub(super) struct HostScalar {
    pub scalar: Scalar,
    /// The position of that byte within the scalar.
    pub byte: u64,
    pub is_padding: bool,
    /// The arrays around it, innermost first.
    arrays: Vec<EnclosingArray>,
}

#[derive(Clone, Copy, Debug)]
struct EnclosingArray {
    stride: u64,
    /// How many elements follow the one that holds the scalar.
    following: u64,
}

impl HostScalar {
    /// How many steps of `stride` bytes surely lead to a scalar like this one.
    pub fn repeats(&self, stride: u64) -> u64 {
        let aligned = self.arrays.iter().filter(|array| stride.is_multiple_of(array.stride));
        aligned.filter_map(|array| array.following.checked_div(stride / array.stride)).max().unwrap_or(0)
    }
}

/// The scalars that cover a byte. Only a union or bit-fields give more than one.
pub(super) fn scalars_at(members: &[Member], offset: u64) -> Vec<HostScalar> {
    Search::default().in_members(members, offset, false)
}

#[derive(Default)]
struct Search {
    /// The structs that have been searched, each with the offset in it and whether it lay in padding. Nested unions
    /// reach one struct by many paths, and each path would give the same scalars.
    visited: HashSet<(*const Struct, u64, bool)>,
}

impl Search {
    fn in_members(&mut self, members: &[Member], offset: u64, in_padding: bool) -> Vec<HostScalar> {
        let mut found = Vec::new();
        for member in members {
            if let Some(within) = offset.checked_sub(member.offset.into())
                && (within < member.ty.size().into() || ends_in_flexible_array(slice::from_ref(member)))
            {
                found.extend(self.in_type(&member.ty, within, in_padding || is_padding(&member.name)));
            }
        }
        found
    }

    fn in_type(&mut self, ty: &Type, offset: u64, is_padding: bool) -> Vec<HostScalar> {
        let mut in_array = |element: &Type, length: Option<u32>, stride: u32| {
            let stride = u64::from(stride);
            let last = length.map_or(Some(u64::MAX), |length| u64::from(length).checked_sub(1));
            let following = offset.checked_div(stride).zip(last).and_then(|(index, last)| last.checked_sub(index));
            let Some(following) = following else { return Vec::new() };
            let mut found = self.in_type(element, offset % stride, is_padding);
            found.iter_mut().for_each(|host| host.arrays.push(EnclosingArray { stride, following }));
            found
        };
        match *ty {
            Type::Scalar(scalar) if offset < scalar.size().into() => {
                vec![HostScalar { scalar, byte: offset, is_padding, arrays: Vec::new() }]
            }
            Type::Vector(scalar, count) => in_array(&Type::Scalar(scalar), Some(count), scalar.size()),
            Type::Matrix(matrix) => {
                let (vectors, count) = matrix.shape_in_memory();
                in_array(&Type::Vector(matrix.scalar, count), Some(vectors), matrix.stride)
            }
            // An array of no elements is the older spelling of a flexible one.
            Type::Array(ref array) => in_array(&array.element, array.length.filter(|&length| length > 0), array.stride),
            Type::Struct(ref inner) if offset < inner.size.into() || ends_in_flexible_array(&inner.members) => {
                let is_new = self.visited.insert((Arc::as_ptr(inner), offset, is_padding));
                if is_new { self.in_members(&inner.members, offset, is_padding) } else { Vec::new() }
            }
            Type::Reference(_) => self.in_type(&Type::Scalar(Scalar::U64), offset, is_padding),
            _ => Vec::new(),
        }
    }
}

/// Whether the last member is a flexible array.
pub(super) fn ends_in_flexible_array(members: &[Member]) -> bool {
    members.last().is_some_and(|last| match &last.ty {
        Type::Array(array) => array.length.is_none_or(|length| length == 0),
        Type::Struct(inner) => ends_in_flexible_array(&inner.members),
        _ => false,
    })
}

/// How well a scalar of the host matches one of a shader. The better match sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    /// One is signed and the other is not.
    OtherSign,
}

impl Fit {
    pub fn of(shader: Scalar, host: Scalar) -> Option<Self> {
        let host = if host == Scalar::Bool { Scalar::U32 } else { host };
        match (shader.is_float(), host.is_float()) {
            _ if shader == host => Some(Self::Exact),
            _ if shader.size() != host.size() => None,
            // Few hosts have a type for halves, so they keep the bits in an integer.
            (true, false) if shader == Scalar::F16 => Some(Self::Exact),
            (false, false) => Some(Self::OtherSign),
            _ => None,
        }
    }
}
