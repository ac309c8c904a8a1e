//! Checks that arrays and matrices have the same strides and lengths on both sides.
//!
//! Comparing scalars is not enough: where every member is a float, any stride finds a float on the host.

use shaderpact_contract::{Length, Type};

use super::{Comparer, Counterpart};
use crate::layout::leaf::Leaf;

impl Comparer<'_> {
    /// Describes how the stride or the length of a member differs from the host's, if it does.
    pub(super) fn stride_difference(&mut self, leaf: &Leaf) -> Option<String> {
        if let [(_, stride)] = leaf.arrays[..]
            && self.host_is_one_element_of(leaf)
        {
            let size = self.host.size;
            return (stride != size)
                .then(|| format!("its elements are {stride} bytes apart here and {size} on the host"));
        }
        let name = leaf.label();
        let Counterpart { member: host, has_same_name } = self.counterpart(leaf)?;
        let depth = leaf.inherited_arrays;
        let own_array = leaf.arrays.get(depth).copied();
        let mut unverified_reason = None;
        if let Some(((length, stride), (host_length, host_stride))) = own_array.zip(array_of(&host.leaf, depth)) {
            // The host may group the scalars differently, as `float[8]` does for `vec4[2]`.
            let is_multiple = stride.is_multiple_of(host_stride) || host_stride.is_multiple_of(stride);
            let are_structs = matches!(leaf.ty, Type::Struct(_)) && host.is_expanded;
            let only_shader_pads = leaf.has_dynamic_length() && (leaf.ty.size()..stride).contains(&host_stride);
            if stride != host_stride && (are_structs || !is_multiple || only_shader_pads) {
                return Some(format!("{name} has a stride of {stride} bytes here and of {host_stride} on the host"));
            }
            if let (Length::Fixed(length), Length::Fixed(host_length)) = (length, host_length)
                && stride == host_stride
                && !leaf.has_dynamic_length()
            {
                let lengths = format!("{name} has {length} elements here and {host_length} on the host");
                if host_length < length && has_same_name {
                    return Some(lengths);
                }
                unverified_reason = (host_length > length).then_some(lengths);
            }
        }
        if (own_array.is_some() || matches!(leaf.ty, Type::Matrix(_)))
            && let Some(Extent { stride, bytes }) = extent_with_gaps(leaf)
            && host.size < bytes
            && (has_same_name || host.size > stride.into())
        {
            let size = host.size;
            return Some(format!(
                "{name} has a stride of {stride} bytes here and so takes {bytes}, but {size} on the host"
            ));
        }
        self.result.unverified.extend(unverified_reason);
        None
    }

    /// Whether the block is just an array of structs of dynamic length, and the host struct describes one element.
    fn host_is_one_element_of(&self, leaf: &Leaf) -> bool {
        leaf.has_dynamic_length()
            && leaf.offset == u64::from(self.start)
            && matches!(leaf.ty, Type::Struct(_))
            && !self.host_members_at(leaf.offset).any(|host| host.is_expanded && array_of(&host.leaf, 0).is_some())
    }
}

/// The length and stride of the array at `depth` around a host member, even if a struct such as `std::array` wraps it.
fn array_of(host: &Leaf, depth: usize) -> Option<(Length, u32)> {
    let mut wrappers = std::iter::successors(Some(&host.ty), |ty| match ty {
        Type::Struct(inner) if inner.members.len() == 1 => Some(&inner.members[0].ty),
        _ => None,
    });
    host.arrays.get(depth).copied().or_else(|| wrappers.find_map(|ty| ty.dimensions().next()))
}

struct Extent {
    /// The stride of the member's outermost dimension.
    stride: u32,
    /// The distance from its first scalar to the end of its last.
    bytes: u64,
}

/// The extent of a member of fixed size that has gaps between its scalars, as a `mat3` does.
fn extent_with_gaps(leaf: &Leaf) -> Option<Extent> {
    let scalars = leaf.scalars().filter(|_| !leaf.has_dynamic_length())?;
    let dimensions @ &[(Length::Fixed(2..), stride), ..] = &scalars.dimensions[leaf.inherited_arrays..] else {
        return None;
    };
    let mut bytes = u64::from(scalars.scalar.size());
    let mut bytes_without_gaps = bytes;
    for &(length, stride) in dimensions {
        let count = if let Length::Fixed(count) = length { u64::from(count).max(1) } else { 1 };
        bytes = bytes.saturating_add((count - 1) * u64::from(stride));
        bytes_without_gaps = bytes_without_gaps.saturating_mul(count);
    }
    (bytes > bytes_without_gaps).then_some(Extent { stride, bytes })
}
