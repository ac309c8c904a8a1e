//! The one comparison of two layouts. It sees the model alone, whichever reader gave it.

mod host;
mod leaf;
mod names;
mod scalars;
mod suggestion;

use std::collections::HashMap;
use std::fmt::Write;

use shaderpact_contract::{BlockVariable, Length, Matrix, MatrixOrder, Member, Scalar, Type};

pub(crate) use self::host::{HostComparison, Renamed};
use self::leaf::Leaf;
pub(crate) use self::names::{is_padding, member_key, plain_name};
pub(crate) use self::suggestion::{Syntax, suggestion};

/// How many rows of two layouts a message shows.
const TABLE_ROWS: usize = 32;

/// A member that two layouts disagree about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    leaf: usize,
    /// A clause that names the member and both values.
    pub message: String,
}

/// The leaves of a block, by offset.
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

    /// The members that are not as in `expected`, which a message calls `there`: "in the contract".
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
            let (found, taken) = joined.as_ref().map_or((found, 1), |(matrix, columns)| (matrix, *columns));
            let message = match wanted {
                _ if found.is_padding => None,
                Some(wanted) if found.is_named_as(wanted) && self.is_structured => {
                    shape_difference(&found.with_length_of(wanted), wanted, there)
                }
                Some(wanted) if found.is_named_as(wanted) => shape_difference(found, wanted, there),
                _ => {
                    let mut tails = (0..found.names.len()).map(|skipped| &found.names[skipped..]);
                    Some(place_difference(found, tails.find_map(|tail| by_name.get(tail).copied()), wanted, there))
                }
            };
            differences.extend(message.map(|message| Difference { leaf: index, message }));
            index += taken;
        }
        differences
    }

    /// The [`differences`](Self::differences) that remain when either layout may leave members out.
    pub fn conflicts(&self, other: &Self, there: &str) -> Vec<Difference> {
        let to_last = |&(length, stride): &(Length, u32)| match length {
            Length::Fixed(length) => u64::from(length.saturating_sub(1)) * u64::from(stride),
            _ => 0,
        };
        let end = |leaf: &Leaf| {
            leaf.arrays.iter().map(to_last).fold(leaf.offset + u64::from(leaf.ty.size()), u64::saturating_add)
        };
        let overlap = |a: &Leaf, b: &Leaf| a.offset < end(b) && b.offset < end(a);
        let meets =
            |a: &Leaf, b: &Leaf| !b.is_padding && (overlap(a, b) || (!a.names.is_empty() && a.names == b.names));
        let mut differences = self.differences(other, there);
        differences.retain(|difference| other.leaves.iter().any(|leaf| meets(&self.leaves[difference.leaf], leaf)));
        differences
    }

    /// Both layouts as a table under two headings, with a mark on each of the `differences`.
    pub fn beside(&self, expected: &Self, differences: &[Difference], headings: [&str; 2]) -> String {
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

/// The matrix that naga split into the first of `leaves`, and how many they are, if `wanted` is a matrix.
fn join_columns(leaves: &[Leaf], wanted: &Leaf) -> Option<(Leaf, usize)> {
    let Type::Matrix(Matrix { columns, rows: 2, .. }) = wanted.ty else { return None };
    let all @ [first, second, ..] = leaves.get(..columns as usize)? else { return None };
    let &Type::Vector(scalar, rows) = &first.ty else { return None };
    let stride = second.offset - first.offset;
    let is_column = |(leaf, column): (&Leaf, u64)| {
        (&leaf.ty, &leaf.arrays, leaf.offset) == (&first.ty, &first.arrays, first.offset + column * stride)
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
    Some((joined, all.len()))
}

/// Describes a member that is not at its offset. `namesake` has its name, and `occupant` has its offset.
fn place_difference(found: &Leaf, namesake: Option<&Leaf>, occupant: Option<&Leaf>, there: &str) -> String {
    let name = found.title(None);
    let offset = found.offset;
    match (namesake, occupant) {
        (Some(namesake), _) => format!("{name} is at offset {offset} here and at {} {there}", namesake.offset),
        (None, Some(other)) => format!("offset {offset} holds {name} here and {} {there}", other.title(None)),
        (None, None) => {
            let member = format!("{} {}", found.ty, found.path);
            format!("offset {offset} holds `{}` here, and no member starts at it {there}", member.trim_end())
        }
    }
}

/// Describes how two members at one offset differ, if they do.
fn shape_difference(found: &Leaf, wanted: &Leaf, there: &str) -> Option<String> {
    let name = found.title(Some(wanted));
    let order = |order| if order == MatrixOrder::RowMajor { "row-major" } else { "column-major" };
    if let (Some(here), Some(other)) = (found.order(), wanted.order())
        && here != other
    {
        return Some(format!("{name} is {} here and {} {there}", order(here), order(other)));
    }
    if found.bytes() == wanted.bytes() || found.stores_bool(wanted) || wanted.stores_bool(found) {
        return None;
    }
    let strides = |leaf: &Leaf| leaf.bytes().unwrap_or((Scalar::U8, vec![])).1.into_iter().map(|(_, stride)| stride);
    Some(match strides(found).zip(strides(wanted)).find(|(here, other)| here != other) {
        Some((here, other)) if found.spelled() == wanted.spelled() => {
            format!("{name} has a stride of {here} bytes here and of {other} {there}")
        }
        _ => format!("{name} is `{}` here and `{}` {there}", found.spelled(), wanted.spelled()),
    })
}
