//! Finds which image reads can run while one bit of a block is clear.
//!
//! The bit is assumed clear and everything else unknown, and known bits are propagated to a fixed point. If a read is
//! then unreachable, every path to it has found the bit set, however the code tested it. A read that still seems
//! reachable is analysed again with the conditions on its path assumed too, which handles correlated branches.

use std::collections::HashMap;

use super::bits::KnownBits;
use super::facts::{Fact, Facts};
use super::graph::{Binary, Choice, Graph, Id, Node, NumberKind};
use super::{ImageRead, Program, TooComplex};
use crate::read::spirv::BoundBlock;

/// How often a loop-carried value may change before it is widened to unknown.
const MAX_CHANGES: u8 = 4;
/// How many nodes may be evaluated on the way to the fixed point.
const MAX_WORK: usize = 1 << 26;
/// How many passes over the graph the second analysis of one read may take.
const MAX_TRIES: usize = 48;

/// The known bits of each node. A node that is never computed has `None`.
type Values = Vec<Option<KnownBits>>;

pub(crate) struct Reachability<'a> {
    graph: &'a Graph,
    values: Values,
    /// The answers of [`Self::reaches`] so far, by block condition.
    answers: HashMap<Id, bool>,
    work: usize,
}

impl<'a> Reachability<'a> {
    /// Analyses `program` with `bit` clear in the word at `offset` of each of the `blocks`.
    pub fn with_bit_clear(
        program: &'a Program,
        blocks: &[BoundBlock<'_>],
        offset: u64,
        bit: u32,
    ) -> Result<Self, TooComplex> {
        let graph = &program.graph;
        let is_mask = |id| blocks.iter().any(|&block| program.is_word_of(id, block, offset));
        let start = |id| is_mask(Id(id)).then_some(KnownBits { zeros: bit, ones: 0 });
        let mut values: Values = (0..graph.len()).map(start).collect();
        let mut changes = vec![0; graph.carried.len()];
        let mut work = 0;
        loop {
            let mut is_stable = true;
            for id in 0..graph.len() {
                let value = match graph[Id(id)] {
                    Node::Carried(index) => {
                        let carried = &graph.carried[index];
                        let all = [values[id], values[carried.entry.0], join_choices(&values, &carried.back)];
                        let value = all.into_iter().flatten().reduce(KnownBits::join);
                        changes[index] += u8::from(value != values[id]);
                        if changes[index] > MAX_CHANGES { Some(KnownBits::UNKNOWN) } else { value }
                    }
                    _ => evaluate(graph, &values, Id(id)),
                };
                is_stable &= std::mem::replace(&mut values[id], value) == value;
            }
            work += graph.len();
            if is_stable {
                return Ok(Self { graph, values, answers: HashMap::new(), work });
            }
            if work > MAX_WORK {
                return Err(TooComplex);
            }
        }
    }

    /// Whether a read may run. `false` is proven, while `true` only means that no proof was found.
    pub fn reaches(&mut self, read: &ImageRead) -> bool {
        let reached = read.reached;
        if !possible(&self.values, (reached, true)) {
            return false;
        }
        if let Some(&answer) = self.answers.get(&reached) {
            return answer;
        }
        let mut tries = if self.work > MAX_WORK { 0 } else { MAX_TRIES };
        let answer = !self.refute(&[(reached, true)], &self.values[..=reached.0], &mut tries);
        self.work += (MAX_TRIES - tries) * reached.0;
        self.answers.insert(reached, answer);
        answer
    }

    /// Whether `given` leads to a contradiction.
    ///
    /// The facts are about the last iteration of each loop. Earlier iterations matter only through loop-carried values,
    /// which therefore keep their values from the fixed point.
    fn refute(&self, given: &[Fact], values: &[Option<KnownBits>], tries: &mut usize) -> bool {
        let Some(left) = tries.checked_sub(1) else { return false };
        *tries = left;
        let facts = Facts::deduce(self.graph, given, |fact| possible(values, fact), |_| false);
        let Some(narrowed) = self.narrow(values, &facts.certain) else { return true };
        if narrowed != values {
            return self.refute(given, &narrowed, tries);
        }
        facts.disjunctions.first().is_some_and(|alternatives| {
            alternatives.iter().all(|alternative| self.refute(&[given, alternative].concat(), values, tries))
        })
    }

    /// Evaluates every node again with `facts` assumed. Returns `None` if they contradict each other.
    fn narrow(&self, values: &[Option<KnownBits>], facts: &[Fact]) -> Option<Values> {
        let mut assumed: HashMap<Id, KnownBits> = HashMap::new();
        let mut assume = |id: Id, bits: KnownBits| {
            let entry = assumed.entry(id).or_insert(KnownBits::UNKNOWN);
            entry.meet(bits).map(|known| *entry = known)
        };
        for &(id, truth) in facts {
            assume(id, KnownBits { zeros: (!truth).into(), ones: truth.into() })?;
            if let (&Node::Binary(Binary::Equal(NumberKind::Signed), a, b), true) = (&self.graph[id], truth) {
                assume(a, values[b.0]?)?;
                assume(b, values[a.0]?)?;
            }
        }
        let mut values = values.to_vec();
        for id in (0..values.len()).map(Id) {
            let value = evaluate(self.graph, &values, id);
            values[id.0] = match assumed.get(&id) {
                Some(&bits) => Some(value?.meet(bits)?),
                None => value,
            };
        }
        Some(values)
    }
}

fn possible(values: &[Option<KnownBits>], (id, truth): Fact) -> bool {
    values[id.0].is_some_and(|bits| bits.can_be(truth))
}

fn join_choices(values: &[Option<KnownBits>], choices: &[Choice]) -> Option<KnownBits> {
    let taken = choices.iter().filter(|choice| possible(values, (choice.condition, true)));
    taken.filter_map(|choice| values[choice.value.0]).reduce(KnownBits::join)
}

/// The known bits of a node, from those of its operands. A load or a loop-carried value keeps the bits that it has.
fn evaluate(graph: &Graph, values: &[Option<KnownBits>], id: Id) -> Option<KnownBits> {
    let condition = |id: Id| values[id.0].unwrap_or(KnownBits::exactly(0));
    Some(match graph[id] {
        Node::Int(word) | Node::Float(word) => KnownBits::exactly(word),
        Node::Binary(op, a, b) => KnownBits::binary(op, values[a.0]?, values[b.0]?),
        Node::Convert { from, to, value } => values[value.0]?.convert(from, to),
        Node::Phi(ref choices) => join_choices(values, choices)?,
        Node::Carried(_) => values[id.0]?,
        Node::Guard { parent, condition: own } => KnownBits::binary(Binary::And, condition(parent), condition(own)),
        Node::Merge { ref edges, .. } => {
            edges.iter().fold(KnownBits::exactly(0), |any, &edge| KnownBits::binary(Binary::Or, any, condition(edge)))
        }
        _ => values[id.0].unwrap_or(KnownBits::UNKNOWN),
    })
}
