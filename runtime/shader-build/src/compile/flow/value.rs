//! What is known of a value: for each of its leaves, the inputs that can affect it.
//!
//! A leaf is a scalar, a component of a vector, a whole matrix or an image. The elements of an array share theirs.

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
        parts.into_iter().fold(Self::default(), |all, part| all.and(part))
    }

    pub(super) fn and(&self, other: &Self) -> Self {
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

/// A value with every leaf alike.
pub(super) fn filled(leaves: usize, sources: &Sources) -> Value {
    vec![sources.clone(); leaves].into()
}

/// What is true of either of two values of one type.
pub(super) fn join(one: &Value, other: &Value) -> Value {
    if Rc::ptr_eq(one, other) { one.clone() } else { one.iter().zip(&**other).map(|(a, b)| a.and(b)).collect() }
}

pub(super) fn with(value: &Value, more: &Sources) -> Value {
    value.iter().map(|leaf| leaf.and(more)).collect()
}

impl Code {
    pub(in crate::compile) fn leaves(&self, ty: Word) -> usize {
        match self.shape(ty) {
            Shape::Struct(members) => members.into_iter().map(|member| self.leaves(member)).sum(),
            Shape::Array(element, _) => self.leaves(element),
            Shape::Vector(_, count) => count as usize,
            Shape::Matrix(..) | Shape::Pointer(_) | Shape::Whole => 1,
        }
    }
}

/// Where a chain of indices leads within a value.
#[derive(Clone)]
pub(super) struct Part {
    leaves: Range<usize>,
    /// The type whose leaves those are. Without one, the part lies somewhere among them.
    ty: Option<Word>,
    /// Whether other parts have these leaves too, so that a write leaves the old sources in them.
    is_shared: bool,
    /// The sources of the indices.
    chosen_by: Sources,
}

impl Part {
    pub fn whole(code: &Code, ty: Word) -> Self {
        Self { leaves: 0..code.leaves(ty), ty: Some(ty), is_shared: false, chosen_by: Sources::default() }
    }

    /// One level down. `index` is given if it is constant.
    pub fn step(self, code: &Code, index: Option<u32>, chosen_by: &Sources) -> Self {
        let part = Self { chosen_by: self.chosen_by.and(chosen_by), ..self };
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

    /// `leaves` is how many the part itself has.
    pub fn read(&self, whole: &Value, leaves: usize) -> Value {
        let found = &whole[self.leaves.clone()];
        match self.ty {
            Some(_) => found.iter().map(|leaf| leaf.and(&self.chosen_by)).collect(),
            None => filled(leaves, &Sources::all(found).and(&self.chosen_by)),
        }
    }

    /// The whole, after a write to this part of it.
    pub fn write(&self, whole: &Value, value: &Value) -> Value {
        let value = if self.ty.is_some() { value } else { &filled(self.leaves.len(), &Sources::all(&**value)) };
        let mut whole = whole.to_vec();
        for (leaf, written) in whole[self.leaves.clone()].iter_mut().zip(&**value) {
            let written = written.and(&self.chosen_by);
            *leaf = if self.is_shared { leaf.and(&written) } else { written };
        }
        whole.into()
    }
}
