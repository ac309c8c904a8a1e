//! Checks that the host has a matching scalar wherever the shader reads one.

use shaderpact_contract::{Length, Scalar, Type};

use super::Comparer;
use crate::layout::leaf::{Leaf, Scalars};
use crate::layout::scalars::{Fit, HostScalar, scalars_at};

/// A scalar of the shader that the host does not match.
struct Mismatch {
    offset: u64,
    /// What the host has there instead.
    found: Option<HostScalar>,
}

/// An array, matrix or vector that repeats a scalar.
#[derive(Clone, Copy)]
struct Dimension {
    count: u64,
    stride: u64,
}

impl Comparer<'_> {
    /// Describes the first scalar of a leaf that the host does not match, if there is one.
    pub(super) fn scalar_difference(&mut self, leaf: &Leaf) -> Option<String> {
        let Scalars { scalar, dimensions } = leaf.scalars()?;
        let dimension = |(level, (length, stride)): (usize, (Length, u32))| {
            // Only the first element of an array of dynamic length is checked, since its stride has been compared.
            let is_dynamic = level == 0 && leaf.has_dynamic_length();
            let count = match length {
                Length::Fixed(count) if !is_dynamic && stride > 0 => count.into(),
                _ => 1,
            };
            Dimension { count, stride: stride.into() }
        };
        let dimensions: Vec<Dimension> = dimensions.into_iter().enumerate().map(dimension).collect();
        let mut walk = ScalarWalk { comparer: self, leaf, scalar, dimensions: &dimensions, unverified_reason: None };
        let outcome = walk.visit(leaf.offset, 0);
        let unverified_reason = walk.unverified_reason;
        let name = leaf.label();
        let Err(mismatch) = outcome else {
            self.result
                .unverified
                .extend(unverified_reason.map(|unverified_reason| format!("{name} {unverified_reason}")));
            return None;
        };
        let there = self.describe_host(&mismatch);
        Some(format!("{name} reads a `{}` at offset {}, and the host has {there}", scalar.glsl_name(), mismatch.offset))
    }

    fn describe_host(&self, Mismatch { offset, found }: &Mismatch) -> String {
        let leaves = &self.result.host.leaves;
        let member = leaves[..leaves.partition_point(|leaf| leaf.offset <= *offset)].last();
        let in_member = member.map(|leaf| format!(" in {}", leaf.label())).unwrap_or_default();
        let is_bool = member.is_some_and(|leaf| matches!(&leaf.ty, Type::Opaque { name, size: 1 } if name == "bool"));
        match found {
            Some(found) if found.is_padding => format!("padding{in_member}"),
            Some(_) if is_bool => format!("a one-byte `bool`{in_member}"),
            Some(found) => format!("a `{}`{in_member}", found.scalar.glsl_name()),
            None if *offset >= self.host_end() => format!("only {} bytes", self.host.size),
            None => "no number there".to_owned(),
        }
    }
}

/// Visits the scalars of one leaf. It skips those that the host's own arrays are sure to match, so that the time does
/// not depend on the length of an array.
struct ScalarWalk<'a> {
    comparer: &'a Comparer<'a>,
    leaf: &'a Leaf,
    scalar: Scalar,
    dimensions: &'a [Dimension],
    /// The last difference found that is often harmless.
    unverified_reason: Option<&'static str>,
}

impl ScalarWalk<'_> {
    /// Checks the scalars at `offset`, in the dimensions from `level` inwards.
    ///
    /// For each outer dimension, it returns how many of the following elements are sure to match as well.
    fn visit(&mut self, offset: u64, level: usize) -> Result<Vec<u64>, Mismatch> {
        let Some(&Dimension { count, stride }) = self.dimensions.get(level) else {
            let matching = self.matching_scalars(offset)?;
            let repeats = |outer: &Dimension| matching.iter().map(|host| host.repeats(outer.stride)).min().unwrap_or(0);
            return Ok(self.dimensions.iter().map(repeats).collect());
        };
        let mut outer_repeats = vec![u64::MAX; level];
        let mut index = 0;
        while index < count {
            let repeats = self.visit(offset + index * stride, level + 1)?;
            for (least, &repeats) in outer_repeats.iter_mut().zip(&repeats) {
                *least = repeats.min(*least);
            }
            // The last element of a run is visited too, since it has the fewest elements after it.
            index = index.saturating_add(repeats[level]).min(count - 1).max(index + 1);
        }
        Ok(outer_repeats)
    }

    fn host_scalars(&self, offset: u64) -> Vec<HostScalar> {
        let Comparer { host, start, .. } = self.comparer;
        offset.checked_sub((*start).into()).map(|offset| scalars_at(&host.members, offset)).unwrap_or_default()
    }

    /// The scalars of the host that together stand for the shader's scalar at `offset`.
    fn matching_scalars(&mut self, offset: u64) -> Result<Vec<HostScalar>, Mismatch> {
        let scalar = self.scalar;
        let found = self.host_scalars(offset);
        // The last components of a vector may lie on padding, but its first may not.
        let usable = || found.iter().filter(|host| !(host.is_padding && offset == self.leaf.offset));
        let fits =
            usable().filter(|host| host.byte == 0).filter_map(|host| Some((Fit::of(scalar, host.scalar)?, host)));
        if let Some((fit, host)) = fits.min_by_key(|(fit, _)| *fit) {
            if fit == Fit::OtherSign && !matches!(self.leaf.ty, Type::Reference(_)) {
                self.unverified_reason = Some(if scalar.is_signed() {
                    "is signed here and not on the host"
                } else {
                    "is signed on the host and not here"
                });
            }
            return Ok(vec![host.clone()]);
        }
        let (unverified_reason, matching) = if let Some(padding) = usable().next().filter(|host| host.is_padding) {
            ("ends in what is padding on the host", vec![padding.clone()])
        } else if let Some(narrower) = self.narrower_integers(offset) {
            ("is several narrower integers on the host", narrower)
        } else if let Some(wider) = self.wider_integer(&found) {
            ("is a wider integer on the host", vec![wider.clone()])
        } else {
            return Err(Mismatch { offset, found: found.into_iter().next() });
        };
        self.unverified_reason = Some(unverified_reason);
        Ok(matching)
    }

    /// The host's narrower integer at each byte of the shader's integer, as when `u8[4]` stands for a `uint`.
    fn narrower_integers(&self, offset: u64) -> Option<Vec<HostScalar>> {
        if self.scalar.is_float() {
            return None;
        }
        let is_narrower = |host: &HostScalar| is_integer(host) && host.scalar.size() < self.scalar.size();
        let bytes = offset..offset + u64::from(self.scalar.size());
        bytes.map(|byte| self.host_scalars(byte).into_iter().find(is_narrower)).collect()
    }

    /// The host's integer that holds two components of the shader's vector, as when a `u64` stands for a `uvec2`.
    fn wider_integer<'f>(&self, found: &'f [HostScalar]) -> Option<&'f HostScalar> {
        if self.scalar.is_float() || !matches!(self.leaf.ty, Type::Vector(_, 2 | 4)) {
            return None;
        }
        found.iter().find(|host| is_integer(host) && host.scalar.size() == 2 * self.scalar.size())
    }
}

fn is_integer(host: &HostScalar) -> bool {
    !host.scalar.is_float() && !host.is_padding
}
