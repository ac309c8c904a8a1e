//! Compares two layouts. All comparisons are made here, on the model, whichever reader produced it.

mod host;
mod leaf;
mod names;
mod scalars;
mod suggestion;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use shaderpact_contract::{BlockVariable, Length, Matrix, MatrixOrder, Member, Type};

pub(crate) use self::host::{HostComparison, RenamedMembers};
use self::leaf::Leaf;
pub(crate) use self::names::{is_padding, member_key, normalized_name};
pub(crate) use self::suggestion::{Syntax, suggestion};

/// How many rows of two layouts a message shows.
const TABLE_ROWS: usize = 32;

/// A member that two layouts disagree about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    /// The member's index among the leaves of the layout that was checked.
    leaf: usize,
    /// A clause that names the member and both values.
    pub message: String,
}

/// The members of a block, flattened and sorted by offset.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    leaves: Vec<Leaf>,
    /// The members that are structs, or arrays of them, and hold some of the leaves.
    structs: Vec<Leaf>,
    /// Whether the block is a structured buffer, which has no way to say how many elements it holds.
    is_structured: bool,
}

impl Layout {
    /// The layout of the members of a block or a struct.
    pub fn new(members: &[Member]) -> Self {
        let mut layout = Self::default();
        layout.add_members(members, None);
        layout.leaves.sort_by_key(|leaf| leaf.offset);
        layout
    }

    /// The layout of one of a shader's blocks.
    pub fn of(variable: &BlockVariable) -> Self {
        Self { is_structured: variable.is_structured, ..Self::new(&variable.block.members) }
    }

    fn add_members(&mut self, members: &[Member], outer: Option<&Leaf>) {
        for member in members {
            let leaf = Leaf::new(outer, member);
            match member.ty.innermost() {
                Type::Struct(inner) => {
                    self.add_members(&inner.members, Some(&leaf));
                    self.structs.push(leaf);
                }
                _ => self.leaves.push(leaf),
            }
        }
    }

    /// Whether the two have the same members, with none left out of either.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.leaves.len() == other.leaves.len() && self.differences(other, "").is_empty()
    }

    /// The members that differ from `expected`. Messages refer to that side with the phrase `there`, such as "in the
    /// contract".
    ///
    /// Members of `expected` may be missing, since a shader declares or an optimiser keeps only what is used.
    pub fn differences(&self, expected: &Self, there: &str) -> Vec<Difference> {
        let by_offset: HashMap<u64, &Leaf> = expected.leaves.iter().map(|leaf| (leaf.offset, leaf)).collect();
        let by_name: HashMap<&[String], &Leaf> = expected.leaves.iter().map(|l| (l.names.as_slice(), l)).collect();
        let mut differences = Vec::new();
        let mut index = 0;
        while let Some(found) = self.leaves.get(index) {
            let wanted = by_offset.get(&found.offset).copied();
            let joined = wanted.and_then(|wanted| join_columns(&self.leaves[index..], wanted));
            let found = joined.as_ref().unwrap_or(found);
            let message = match wanted {
                _ if found.is_padding => None,
                Some(wanted) if found.has_same_name(wanted) && self.is_structured => {
                    type_difference(&found.with_length_of(wanted), wanted, there)
                }
                Some(wanted) if found.has_same_name(wanted) => type_difference(found, wanted, there),
                _ => {
                    let mut suffixes = (0..found.names.len()).map(|skipped| &found.names[skipped..]);
                    let same_name = suffixes.find_map(|suffix| by_name.get(suffix).copied());
                    Some(offset_difference(found, same_name, wanted, there))
                }
            };
            differences.extend(message.map(|message| Difference { leaf: index, message }));
            index += joined.as_ref().map_or(1, column_count);
        }
        differences
    }

    /// The [`differences`](Self::differences) that remain when either layout may leave members out.
    pub fn conflicts(&self, other: &Self, there: &str) -> Vec<Difference> {
        let last_element_offset = |&(length, stride): &(Length, u32)| match length {
            Length::Fixed(length) => u64::from(length.saturating_sub(1)) * u64::from(stride),
            _ => 0,
        };
        let end = |leaf: &Leaf| {
            leaf.arrays
                .iter()
                .map(last_element_offset)
                .fold(leaf.offset + u64::from(leaf.ty.size()), u64::saturating_add)
        };
        let others: Vec<&Leaf> = other.leaves.iter().filter(|leaf| !leaf.is_padding).collect();
        let names: HashSet<&[String]> =
            others.iter().map(|leaf| &*leaf.names).filter(|names| !names.is_empty()).collect();
        // The furthest end among the first leaves, for each count of them.
        let mut furthest_ends = vec![0];
        for (count, leaf) in others.iter().enumerate() {
            furthest_ends.push(end(leaf).max(furthest_ends[count]));
        }
        let overlaps = |own: &Leaf| own.offset < furthest_ends[others.partition_point(|leaf| leaf.offset < end(own))];
        let mut differences = self.differences(other, there);
        differences.retain(|difference| {
            let own = &self.leaves[difference.leaf];
            overlaps(own) || names.contains(&*own.names)
        });
        differences
    }

    /// Both layouts as a table under two headings, with a mark on each of the `differences`.
    pub fn side_by_side(&self, expected: &Self, differences: &[Difference], headings: [&str; 2]) -> String {
        let rows = self.leaves.len().max(expected.leaves.len());
        let first = differences.first().map_or(0, |first| first.leaf.saturating_sub(TABLE_ROWS / 4));
        let shown = first.min(rows.saturating_sub(TABLE_ROWS))..rows.min(first + TABLE_ROWS);
        let cell = |layout: &Self, row: usize| layout.leaves.get(row).map(Leaf::to_string).unwrap_or_default();
        let [left, right] = headings.map(|heading| format!("offset  {heading}"));
        let width = shown.clone().map(|row| cell(self, row).len()).fold(left.len(), usize::max);
        let mut table = format!("  {left:width$}  | {right}");
        for row in shown.clone() {
            let mark = if differences.iter().any(|difference| difference.leaf == row) { '!' } else { ' ' };
            let line = format!("{mark} {:width$}  | {}", cell(self, row), cell(expected, row));
            let _ = write!(table, "\n{}", line.trim_end());
        }
        if shown.len() < rows {
            let _ = write!(table, "\n  ({} more rows)", rows - shown.len());
        }
        table
    }
}

/// naga splits a matrix of two rows into a member for each column. If `wanted` is such a matrix and `leaves` starts
/// with its columns, this joins them again.
fn join_columns(leaves: &[Leaf], wanted: &Leaf) -> Option<Leaf> {
    let Type::Matrix(Matrix { columns, rows: 2, .. }) = wanted.ty else { return None };
    let all @ [first, second, ..] = leaves.get(..columns as usize)? else { return None };
    let &Type::Vector(scalar, rows) = &first.ty else { return None };
    let stride = second.offset - first.offset;
    let is_column = |(leaf, column): (&Leaf, u64)| {
        leaf.ty == first.ty
            && leaf.arrays == first.arrays
            && leaf.offset == first.offset + column * stride
            && leaf.names.last().is_none_or(|name| name.ends_with(&format!("col{column}")))
    };
    if !all.iter().zip(0..).all(is_column) {
        return None;
    }
    let mut joined = first.clone();
    let stride = stride.try_into().ok()?;
    joined.ty = Type::Matrix(Matrix { scalar, columns, rows, order: MatrixOrder::ColumnMajor, stride });
    joined.path = joined.path.trim_end_matches("col0").trim_end_matches(['_', '.']).into();
    let stem = joined.names.pop().map(|name| name.trim_end_matches("col0").to_owned());
    joined.names.extend(stem.filter(|stem| !stem.is_empty()));
    Some(joined)
}

fn column_count(leaf: &Leaf) -> usize {
    if let Type::Matrix(matrix) = leaf.ty { matrix.columns as usize } else { 1 }
}

/// Describes a member that the other side does not have at this offset. On that side, `same_name` is the member with
/// its name, and `occupant` the one at its offset.
fn offset_difference(found: &Leaf, same_name: Option<&Leaf>, occupant: Option<&Leaf>, there: &str) -> String {
    let name = found.label();
    let offset = found.offset;
    match (same_name, occupant) {
        (Some(same_name), _) => format!("{name} is at offset {offset} here and at {} {there}", same_name.offset),
        (None, Some(other)) => format!("offset {offset} holds {name} here and {} {there}", other.label()),
        (None, None) => {
            let member = format!("{} {}", found.ty, found.path);
            format!("offset {offset} holds `{}` here, and no member starts at it {there}", member.trim_end())
        }
    }
}

/// Describes how two members at one offset differ, if they do.
fn type_difference(found: &Leaf, wanted: &Leaf, there: &str) -> Option<String> {
    let name = if found.names.is_empty() { wanted.label() } else { found.label() };
    let order = |order| if order == MatrixOrder::RowMajor { "row-major" } else { "column-major" };
    if let (Some(here), Some(other)) = (found.order(), wanted.order())
        && here != other
    {
        return Some(format!("{name} is {} here and {} {there}", order(here), order(other)));
    }
    if found.scalars() == wanted.scalars() || found.stores_bool(wanted) || wanted.stores_bool(found) {
        return None;
    }
    let strides = |leaf: &Leaf| leaf.scalars().into_iter().flat_map(|it| it.dimensions).map(|(_, stride)| stride);
    Some(match strides(found).zip(strides(wanted)).find(|(here, other)| here != other) {
        Some((here, other)) if found.full_type() == wanted.full_type() => {
            format!("{name} has a stride of {here} bytes here and of {other} {there}")
        }
        _ => format!("{name} is `{}` here and `{}` {there}", found.full_type(), wanted.full_type()),
    })
}
