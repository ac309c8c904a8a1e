//! The abstract value of the analysis: for each leaf of a value, the inputs that can affect it.
//!
//! A leaf is a scalar, a component of a vector, a whole matrix or an image. All elements of an array share their
//! leaves.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use rspirv::spirv::Word;

use crate::compile::code::{Code, Shape};

/// A leaf of a global variable, as it was when the hook started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::compile) struct Source {
    pub variable: Word,
    pub leaf: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::compile) struct Sources(Rc<BTreeSet<Source>>);

impl Sources {
    pub(super) fn one(source: Source) -> Self {
        Self(Rc::new([source].into()))
    }

    pub fn all<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().fold(Self::default(), |all, part| all.union(part))
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) || other.0.is_subset(&self.0) {
            self.clone()
        } else if self.0.is_subset(&other.0) {
            other.clone()
        } else {
            Self(Rc::new(&*self.0 | &*other.0))
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Source> {
        self.0.iter().copied()
    }
}

pub(super) type Value = Rc<[Sources]>;

/// Returns a value whose leaves all have the same sources.
pub(super) fn filled(leaves: usize, sources: &Sources) -> Value {
    vec![sources.clone(); leaves].into()
}

/// Returns the leaf-by-leaf union of two values of one type.
pub(super) fn join(one: &Value, other: &Value) -> Value {
    if Rc::ptr_eq(one, other) { one.clone() } else { one.iter().zip(&**other).map(|(a, b)| a.union(b)).collect() }
}

/// Returns a value with more sources added to every leaf.
pub(super) fn tainted(value: &Value, more: &Sources) -> Value {
    value.iter().map(|leaf| leaf.union(more)).collect()
}

impl Code {
    pub(in crate::compile) fn leaves(&self, ty: Word) -> usize {
        match self.shape(ty) {
            Shape::Struct(members) => members.into_iter().map(|member| self.leaves(member)).sum(),
            Shape::Array(element, _) => self.leaves(element),
            Shape::Vector(_, count) => count as usize,
            Shape::Matrix(..) | Shape::Pointer(_) | Shape::Opaque => 1,
        }
    }
}

/// The part of a value that a chain of indices selects.
#[derive(Clone)]
pub(super) struct Part {
    leaves: Range<usize>,
    /// The part's type, if those leaves are exactly its own. Otherwise the part lies somewhere among them.
    ty: Option<Word>,
    /// Whether other parts share these leaves. A write is then a weak update, which keeps the old sources.
    is_shared: bool,
    /// The sources of the indices.
    chosen_by: Sources,
}

impl Part {
    pub fn whole(code: &Code, ty: Word) -> Self {
        Self { leaves: 0..code.leaves(ty), ty: Some(ty), is_shared: false, chosen_by: Sources::default() }
    }

    /// Selects one level deeper. `index` is given if it is constant.
    pub fn step(self, code: &Code, index: Option<u32>, chosen_by: &Sources) -> Self {
        let part = Self { chosen_by: self.chosen_by.union(chosen_by), ..self };
        let exactly = |skipped: usize, ty: Word| {
            let start = part.leaves.start + skipped;
            Self { leaves: start..start + code.leaves(ty), ty: Some(ty), ..part.clone() }
        };
        match (part.ty.map(|ty| code.shape(ty)), index.map(|index| index as usize)) {
            (Some(Shape::Struct(members)), Some(index)) => {
                exactly(members[..index].iter().map(|&member| code.leaves(member)).sum(), members[index])
            }
            (Some(Shape::Vector(scalar, count)), Some(index)) if index < count as usize => exactly(index, scalar),
            (Some(Shape::Array(element, _)), _) => Self { ty: Some(element), is_shared: true, ..part },
            _ => Self { ty: None, is_shared: true, ..part },
        }
    }

    /// Reads this part of a value. `leaves` is the number of leaves that the part's own type has.
    pub fn read(&self, whole: &Value, leaves: usize) -> Value {
        let found = &whole[self.leaves.clone()];
        match self.ty {
            Some(_) => found.iter().map(|leaf| leaf.union(&self.chosen_by)).collect(),
            None => filled(leaves, &Sources::all(found).union(&self.chosen_by)),
        }
    }

    /// Returns the whole value after a write to this part of it.
    pub fn write(&self, whole: &Value, value: &Value) -> Value {
        let value = if self.ty.is_some() { value } else { &filled(self.leaves.len(), &Sources::all(&**value)) };
        let mut whole = whole.to_vec();
        for (leaf, written) in whole[self.leaves.clone()].iter_mut().zip(&**value) {
            let written = written.union(&self.chosen_by);
            *leaf = if self.is_shared { leaf.union(&written) } else { written };
        }
        whole.into()
    }
}
