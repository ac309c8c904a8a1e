//! Whether each scalar of a shader is one of the host.

use shaderpact_contract::{Length, Scalar, Type};

use super::Comparer;
use crate::layout::leaf::Leaf;
use crate::layout::scalars::{Fit, Found, scalars_at};

/// Why a scalar of the shader is not one of the host, and at which offset.
type Mismatch = (u64, Option<Found>);

impl Comparer<'_> {
    /// Looks for each scalar of a leaf among the host's.
    pub(super) fn bytes(&mut self, own: &Leaf) -> Option<String> {
        let (scalar, levels) = own.bytes()?;
        let mut steps: Vec<(u64, u64)> = Vec::new();
        for (level, (length, stride)) in levels.into_iter().enumerate() {
            // An open array has as many elements as the host gives it, and `strides` has compared the distance.
            let count = if let Length::Fixed(count) = length { count } else { 1 };
            steps.push((if level == 0 && own.is_open() { 1 } else { count.into() }, stride.into()));
        }
        let mut doubt = None;
        let mismatch = self.walk(own, scalar, own.offset, &steps, 0, &mut doubt).err();
        let name = own.title(None);
        let Some((offset, found)) = mismatch else {
            self.result.doubts.extend(doubt.map(|doubt| format!("{name} {doubt}")));
            return None;
        };
        let holds = |leaf: &&Leaf| leaf.offset <= offset;
        let holder = self.result.host.leaves.iter().rfind(holds).map(|leaf| format!(" in {}", leaf.title(None)));
        let there = match found {
            Some(found) if found.is_padding => format!("padding{}", holder.unwrap_or_default()),
            Some(found) => format!("a `{}`{}", found.scalar.glsl_name(), holder.unwrap_or_default()),
            None if offset >= u64::from(self.start) + u64::from(self.host.size) => {
                format!("only {} bytes", self.host.size)
            }
            None => "no number there".to_owned(),
        };
        Some(format!("{name} reads a `{}` at offset {offset}, and the host has {there}", scalar.glsl_name()))
    }

    /// Visits the scalars from `level` down. For each level above, it tells how many of the next steps need no visit.
    fn walk(
        &self,
        own: &Leaf,
        scalar: Scalar,
        offset: u64,
        steps: &[(u64, u64)],
        level: usize,
        doubt: &mut Option<&'static str>,
    ) -> Result<Vec<u64>, Mismatch> {
        let Some(&(count, stride)) = steps.get(level) else {
            let found = self.scalar(own, scalar, offset, doubt)?;
            return Ok(steps.iter().map(|&(_, stride)| found.as_ref().map_or(0, |one| one.repeats(stride))).collect());
        };
        let mut sure = vec![u64::MAX; level];
        let mut index = 0;
        while index < count {
            let repeats = self.walk(own, scalar, offset + index * stride, steps, level + 1, doubt)?;
            sure.iter_mut().zip(&repeats).for_each(|(sure, &own)| *sure = own.min(*sure));
            // The last of a run is visited too, since it has the fewest elements after it.
            index = index.saturating_add(repeats[level]).min(count - 1).max(index + 1);
        }
        Ok(sure)
    }

    /// The host's scalar for one of the shader's, if a single one stands for it.
    fn scalar(
        &self,
        own: &Leaf,
        scalar: Scalar,
        offset: u64,
        doubt: &mut Option<&'static str>,
    ) -> Result<Option<Found>, Mismatch> {
        let at = |offset: u64| {
            offset.checked_sub(self.start.into()).map(|at| scalars_at(&self.host.members, at)).unwrap_or_default()
        };
        let found = at(offset);
        // The rest of a vector may well lie on padding, but not its start.
        let usable = found.iter().filter(|one| !(one.is_padding && offset == own.offset));
        let fitting = usable.clone().filter(|one| one.before == 0);
        if let Some((fit, one)) =
            fitting.filter_map(|one| Some((Fit::of(scalar, one.scalar)?, one))).min_by_key(|(fit, _)| *fit)
        {
            if fit == Fit::OtherSign && !matches!(own.ty, Type::Reference(_)) {
                *doubt = Some(if scalar.is_signed() {
                    "is signed here and not on the host"
                } else {
                    "is signed on the host and not here"
                });
            }
            return Ok(Some(one.clone()));
        }
        let is_integer = |one: &Found| !one.scalar.is_float() && !one.is_padding;
        let is_packed = |byte: u64| at(byte).iter().any(|one| is_integer(one) && one.scalar.size() < scalar.size());
        let is_halved = matches!(own.ty, Type::Vector(_, 2 | 4))
            && found.iter().any(|one| is_integer(one) && one.scalar.size() == 2 * scalar.size());
        *doubt = Some(match usable.clone().next() {
            Some(one) if one.is_padding => "ends in what is padding on the host",
            _ if scalar.is_float() => return Err((offset, found.into_iter().next())),
            _ if (offset..offset + u64::from(scalar.size())).all(is_packed) => {
                "is several narrower integers on the host"
            }
            _ if is_halved => "is a wider integer on the host",
            _ => return Err((offset, found.into_iter().next())),
        });
        Ok(None)
    }
}
