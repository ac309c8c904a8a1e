//! Whether arrays and matrices take the same steps on both sides.

use shaderpact_contract::{Length, Scalar, Type};

use super::Comparer;
use crate::layout::leaf::Leaf;

impl Comparer<'_> {
    /// Compares the steps of an array or a matrix. Where all is floats, the bytes alone would not tell.
    pub(super) fn strides(&mut self, own: &Leaf) -> Option<String> {
        let name = own.title(None);
        let is_whole_block = own.is_open() && own.offset == u64::from(self.start) && matches!(own.ty, Type::Struct(_));
        if let ([(_, stride)], true) = (&own.arrays[..], is_whole_block)
            && self
                .members
                .iter()
                .all(|host| host.leaf.offset != own.offset || !host.is_divided || array_of(&host.leaf, 0).is_none())
        {
            // The host's struct stands for one element.
            let size = self.host.size;
            return (*stride != size)
                .then(|| format!("its elements are {stride} bytes apart here and {size} on the host"));
        }
        let (host, is_namesake) = self.counterpart(own)?;
        let inherited = self.shader.structs.iter().filter(|outer| own.path.starts_with(&format!("{}.", outer.path)));
        let depth = inherited.map(|outer| outer.arrays.len()).max().unwrap_or(0);
        let own_array = own.arrays.get(depth).copied();
        let mut doubt = None;
        if let Some(((length, stride), (host_length, host_stride))) = own_array.zip(array_of(&host.leaf, depth)) {
            let is_struct = matches!(own.ty, Type::Struct(_)) && host.is_divided;
            let is_even = stride.is_multiple_of(host_stride) || host_stride.is_multiple_of(stride);
            let is_spread = own.is_open() && host_stride < stride && host_stride >= own.ty.size();
            if stride != host_stride && (is_struct || !is_even || is_spread) {
                return Some(format!("{name} has a stride of {stride} bytes here and of {host_stride} on the host"));
            }
            if let (Length::Fixed(length), Length::Fixed(other)) = (length, host_length)
                && stride == host_stride
                && !own.is_open()
            {
                let lengths = format!("{name} has {length} elements here and {other} on the host");
                match other.cmp(&length) {
                    std::cmp::Ordering::Less if is_namesake => return Some(lengths),
                    std::cmp::Ordering::Greater => doubt = Some(lengths),
                    _ => {}
                }
            }
        }
        let steps = own.bytes().map(|(_, steps)| steps).unwrap_or_default();
        if let [(Length::Fixed(2..), step), ..] = steps[depth.min(steps.len())..]
            && (own_array.is_some() || matches!(own.ty, Type::Matrix(_)))
            && !own.is_open()
        {
            let extent = extent(own, depth);
            let has_gaps = extent > dense_size(own, depth);
            if host.size < extent && has_gaps && (is_namesake || host.size > step.into()) {
                return Some(format!(
                    "{name} has a stride of {step} bytes here and so takes {extent}, but {} on the host",
                    host.size
                ));
            }
        }
        self.result.doubts.extend(doubt);
        None
    }
}

/// The array at some depth of a host's member, even if a struct such as `std::array` wraps it.
fn array_of(host: &Leaf, depth: usize) -> Option<(Length, u32)> {
    let mut wrappers = std::iter::successors(Some(&host.ty), |ty| match ty {
        Type::Struct(inner) if inner.members.len() == 1 => Some(&inner.members[0].ty),
        _ => None,
    });
    host.arrays.get(depth).copied().or_else(|| wrappers.find_map(|ty| ty.dimensions().next()))
}

/// The counts and strides of a leaf, without those of the `depth` arrays that it inherits.
fn own_steps(leaf: &Leaf, depth: usize) -> (u64, impl Iterator<Item = (u64, u64)>) {
    let (scalar, steps) = leaf.bytes().unwrap_or((Scalar::U8, Vec::new()));
    let count = |length| if let Length::Fixed(count) = length { u64::from(count).max(1) } else { 1 };
    (scalar.size().into(), steps.into_iter().skip(depth).map(move |(length, stride)| (count(length), stride.into())))
}

/// The bytes from the first scalar of a leaf to the end of its last.
fn extent(leaf: &Leaf, depth: usize) -> u64 {
    let (scalar, steps) = own_steps(leaf, depth);
    steps.fold(scalar, |end, (count, stride)| end.saturating_add((count - 1) * stride))
}

/// The bytes of the scalars of a leaf.
fn dense_size(leaf: &Leaf, depth: usize) -> u64 {
    let (scalar, steps) = own_steps(leaf, depth);
    steps.fold(scalar, |size, (count, _)| size.saturating_mul(count))
}
