//! The comparisons that are known to hold in each block, because of the branches that lead to it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::facts::{Fact, Facts};
use super::graph::{Binary, Graph, Id, Node, NumberKind, TRUE};

/// If one float is less than another, it is taken to be less by at least this.
const EPSILON: f64 = 1e-6;
/// How many of a value's comparisons with the counters of later loops are used, nearest first. Each loop that ends at a
/// bound leaves one for the rest of the function, which says only that the counter got there.
const NEAREST_COUNTERS: usize = 4;
/// The same limit for comparisons with computed values, each of which must be analysed in turn.
const NEAREST_COMPUTED: usize = 16;

/// What a value is compared with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ComparedWith {
    Constant,
    Counter,
    Computed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    AtMost,
    AtLeast,
    Equal,
    Unequal,
}

/// A node has the relation `order` to `other + offset`, as the comparison `by` has established.
#[derive(Clone, Copy, Debug)]
pub(super) struct Relation {
    pub order: Order,
    pub other: Id,
    pub offset: f64,
    pub by: Id,
}

/// The relations of one node that hold in one block.
pub(super) struct Holding {
    pub relations: Vec<Relation>,
    /// Whether comparisons that may bound the node were left out.
    pub is_partial: bool,
}

struct Entry {
    relation: Relation,
    /// The positions of the blocks that its branch dominates.
    holds_in: Range<usize>,
    /// The nearest entry of the same subject that holds wherever this one does.
    outer: Option<usize>,
}

/// The entries that hold at a position, by index, given the last one that starts at or before it.
fn holding(entries: &[Entry], last: Option<usize>, position: usize) -> impl Iterator<Item = usize> {
    let outwards = std::iter::successors(last, |&index| entries[index].outer);
    outwards.filter(move |&index| entries[index].holds_in.contains(&position))
}

/// Each relation is kept once, with the branch that establishes it, and holds wherever that branch dominates.
pub(super) struct Relations {
    /// The entries by their subject and what it is compared with, sorted by position.
    by_subject: HashMap<(Id, ComparedWith), Vec<Entry>>,
    /// For each block condition, the positions of the blocks that it dominates, in a pre-order walk of the dominator
    /// tree.
    spans: Vec<Range<usize>>,
    never_runs: Vec<bool>,
}

impl Relations {
    pub fn new(graph: &Graph) -> Self {
        let tree: Vec<(Id, Id)> = (0..graph.len()).map(Id).filter_map(|id| Some((id, graph.dominator(id)?))).collect();
        let mut sizes = vec![1; graph.len()];
        for &(id, parent) in tree.iter().rev() {
            sizes[parent.0] += sizes[id.0];
        }
        // Each span grows as its children are placed in it.
        let mut spans = vec![0..0; graph.len()];
        spans[TRUE.0] = 0..1;
        for &(id, parent) in &tree {
            spans[id.0] = spans[parent.0].end..spans[parent.0].end + 1;
            spans[parent.0].end += sizes[id.0];
        }
        let mut relations = Self { by_subject: HashMap::new(), spans, never_runs: vec![false; graph.len()] };
        let possible = |(id, truth): Fact| graph.constant(id).is_none_or(|value| (value != 0) == truth);
        for (id, parent) in tree {
            let facts =
                Facts::deduce(graph, &[(id, true)], possible, |known| relations.dominates(known, parent)).certain;
            relations.never_runs[id.0] = relations.never_runs[parent.0] || !facts.iter().copied().all(possible);
            facts.into_iter().for_each(|fact| relations.add(graph, id, fact));
        }
        for entries in relations.by_subject.values_mut() {
            entries.sort_by_key(|entry| entry.holds_in.start);
            for index in 1..entries.len() {
                let outer = holding(entries, Some(index - 1), entries[index].holds_in.start).next();
                entries[index].outer = outer;
            }
        }
        relations
    }

    fn dominates(&self, above: Id, below: Id) -> bool {
        self.spans[above.0].contains(&self.spans[below.0].start)
    }

    fn add(&mut self, graph: &Graph, branch: Id, (by, truth): Fact) {
        use Order::{AtLeast, AtMost, Equal, Unequal};
        let Node::Binary(op, a, b) = graph[by] else { return };
        let (order, converse, offset) = match (op, truth) {
            (Binary::Less(NumberKind::Float), true) => (AtMost, AtLeast, -EPSILON),
            (Binary::Less(_), true) => (AtMost, AtLeast, -1.0),
            (Binary::Less(_), false) => (AtLeast, AtMost, 0.0),
            (Binary::Equal(NumberKind::Signed), true) => (Equal, Equal, 0.0),
            (Binary::Equal(NumberKind::Signed), false) => (Unequal, Unequal, 0.0),
            _ => return,
        };
        for (subject, order, other, offset) in [(a, order, b, offset), (b, converse, a, -offset)] {
            let (subject, added) = graph.split_constant(subject);
            if !matches!(graph[subject], Node::Int(_) | Node::Float(_)) {
                let relation = Relation { order, other, offset: offset - added, by };
                let entry = Entry { relation, holds_in: self.spans[branch.0].clone(), outer: None };
                let kind = match graph[graph.split_constant(other).0] {
                    Node::Int(_) | Node::Float(_) => ComparedWith::Constant,
                    Node::Carried(_) if other > subject => ComparedWith::Counter,
                    _ => ComparedWith::Computed,
                };
                self.by_subject.entry((subject, kind)).or_default().push(entry);
            }
        }
    }

    /// The relations of `subject` where the condition `reached` holds, or `None` if it never does.
    pub fn of(&self, subject: Id, reached: Id) -> Option<Holding> {
        if self.never_runs[reached.0] {
            return None;
        }
        let position = self.spans[reached.0].start;
        let nearest_first = |kind| {
            let entries = self.by_subject.get(&(subject, kind)).map_or(&[][..], Vec::as_slice);
            let last = entries.partition_point(|entry| entry.holds_in.start <= position).checked_sub(1);
            holding(entries, last, position).map(|index| &entries[index])
        };
        let mut computed = nearest_first(ComparedWith::Computed);
        let mut entries: Vec<_> = computed.by_ref().take(NEAREST_COMPUTED).collect();
        entries.extend(
            nearest_first(ComparedWith::Constant).chain(nearest_first(ComparedWith::Counter).take(NEAREST_COUNTERS)),
        );
        entries.sort_by_key(|entry| Reverse(entry.holds_in.start));
        let relations = entries.into_iter().map(|entry| entry.relation).collect();
        Some(Holding { relations, is_partial: computed.next().is_some() })
    }
}
