//! Analyses the control flow and data flow of function bodies.
//!
//! The entry points of a module become one [`Program`], a graph in gated SSA form: calls are inlined, variables are
//! replaced by their values, and the condition under which a block runs is a value like any other. So helper functions,
//! early returns, stored booleans and whatever an optimiser makes of them all look alike to the two analyses,
//! [`Reachability`] and [`Ranges`].

mod bits;
mod blocks;
mod cells;
mod control;
mod facts;
mod graph;
mod lower;
mod memory;
mod range;
mod reachability;
mod relations;

use std::collections::{BTreeSet, HashMap, HashSet};

pub(crate) use graph::SourceLine;
pub(crate) use range::{Ranges, UpperBound};
pub(crate) use reachability::Reachability;

use graph::{Graph, Id, Node};
use shaderpact_contract::Type;

use crate::read::spirv::{BoundBlock, Module};

/// An entry point is past the size or the depth of calls that is analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its code is too large or too deeply nested to analyse")]
pub(crate) struct TooComplex;

/// An instruction that reads texels, once for each chain of calls that leads to it.
#[derive(Debug)]
pub(crate) struct ImageRead {
    image: Id,
    /// The condition under which it runs.
    reached: Id,
    /// The calls that lead to it, outermost first, and then its own place.
    pub call_stack: Vec<SourceLine>,
}

/// Where the name of an array is found.
#[derive(Clone, Copy, Debug)]
enum ArrayName {
    Variable(u32),
    Member { of: u32, index: u32 },
}

/// An index into an array of fixed length, once for each chain of calls that leads to it.
#[derive(Debug)]
pub(crate) struct ArrayAccess {
    index: Id,
    /// The condition under which it runs.
    reached: Id,
    /// The [`Graph::time`] at which it was recorded.
    time: usize,
    array: ArrayName,
    pub length: u32,
    /// Whether a pipeline may give the array another length.
    pub is_specialized: bool,
    pub place: SourceLine,
}

impl ArrayAccess {
    /// The name of the variable or member that is indexed, which may be empty.
    pub fn array_name(&self, module: &Module) -> String {
        match self.array {
            ArrayName::Variable(id) => module.declarations.name(id),
            ArrayName::Member { of, index } => {
                let mut annotations = module.declarations.annotations(of);
                let name =
                    annotations.find(|annotation| annotation.is(spirv::Op::MemberName) && annotation.word(1) == index);
                name.map(|annotation| annotation.string(2)).unwrap_or_default()
            }
        }
    }
}

/// All that a module's entry points compute.
#[derive(Debug, Default)]
pub(crate) struct Program {
    graph: Graph,
    /// Maps each built-in that numbers a workgroup's invocations to the count of values that it takes.
    invocation_counts: HashMap<Id, u32>,
    pub reads: Vec<ImageRead>,
    pub array_accesses: Vec<ArrayAccess>,
}

impl Program {
    pub fn new(module: &Module) -> Result<Self, TooComplex> {
        control::Builder::build(module)
    }

    /// The variables that a read's image may come from, or `None` if it may come from anywhere.
    pub fn images(&self, read: &ImageRead) -> Option<BTreeSet<u32>> {
        let mut variables = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut pending = vec![read.image];
        while let Some(id) = pending.pop() {
            match &self.graph[id] {
                _ if !seen.insert(id) => {}
                Node::Global(variable) => variables.extend([*variable]),
                Node::Load { pointer: inner, .. } | Node::Element(inner, _) => pending.push(*inner),
                Node::Phi(choices) => pending.extend(choices.iter().map(|choice| choice.value)),
                Node::Carried(index) => {
                    let carried = &self.graph.carried[*index];
                    pending.extend(carried.back.iter().map(|choice| choice.value).chain([carried.entry]));
                }
                _ => return None,
            }
        }
        Some(variables)
    }

    /// Whether a value is the 32-bit word at `offset` of `block`.
    fn is_word_of(&self, id: Id, bound: BoundBlock<'_>, offset: u64) -> bool {
        let Node::Load { pointer, .. } = self.graph[id] else { return false };
        let (root, path) = self.graph.path(pointer);
        if self.graph[root] != Node::Global(bound.variable) || bound.is_array {
            return false;
        }
        let mut indices = path.iter().map(|&index| self.graph.constant(index));
        let Some(member) = indices.next().flatten().and_then(|index| bound.block.members.get(index as usize)) else {
            return false;
        };
        let mut ty = &member.ty;
        let mut at = u64::from(member.offset);
        while let Some(index) = indices.next() {
            let Some(index) = index else { return false };
            let step = |stride: u32| at.saturating_add(u64::from(index) * u64::from(stride));
            match ty {
                Type::Struct(inner) => {
                    let Some(member) = inner.members.get(index as usize) else { return false };
                    ty = &member.ty;
                    at = at.saturating_add(member.offset.into());
                }
                Type::Array(array) => {
                    ty = &array.element;
                    at = step(array.stride);
                }
                Type::Vector(scalar, _) => return scalar.size() == 4 && step(4) == offset && indices.next().is_none(),
                _ => return false,
            }
        }
        matches!(ty, Type::Scalar(scalar) if scalar.size() == 4) && at == offset
    }
}
