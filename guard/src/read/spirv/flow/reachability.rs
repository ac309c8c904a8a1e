//! Which reads can run while a bit of a block is clear.
//!
//! The bit is assumed clear and all else unknown, and known bits are propagated to a fixed point. A read that then
//! cannot be reached is one to which every path has found the bit set, however the code asked. A read that still
//! seems reachable is tried again with the conditions on the way to it assumed too, which tells correlated
//! branches apart.

use std::collections::HashMap;

use super::bits::Bits;
use super::facts::{Fact, Facts};
use super::graph::{Binary, Choice, Graph, Id, Node, Number};
use super::{Program, Read, TooComplex};
use crate::read::spirv::BoundBlock;

/// How often a carried value may change before it is given up as unknown.
const MAX_CHANGES: u8 = 4;
/// Nodes evaluated on the way to the fixed point.
const MAX_WORK: usize = 1 << 26;
/// Passes over the graph that the second try may take for one read.
const MAX_TRIES: usize = 48;

/// What is known of each node. `None` is for one that is never computed.
type Values = Vec<Option<Bits>>;

pub(crate) struct Reachability<'a> {
    graph: &'a Graph,
    values: Values,
    verdicts: HashMap<Id, bool>,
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
        let start = |id| is_mask(Id(id)).then_some(Bits { zeros: bit, ones: 0 });
        let mut values: Values = (0..graph.len()).map(start).collect();
        let mut changes = vec![0; graph.carried.len()];
        let mut work = 0;
        loop {
            let mut settled = true;
            for id in 0..graph.len() {
                let value = match graph[Id(id)] {
                    Node::Carried(index) => {
                        let carried = &graph.carried[index];
                        let all = [values[id], values[carried.entry.0], choose(&values, &carried.back)];
                        let value = all.into_iter().flatten().reduce(Bits::either);
                        changes[index] += u8::from(value != values[id]);
                        if changes[index] > MAX_CHANGES { Some(Bits::UNKNOWN) } else { value }
                    }
                    _ => evaluate(graph, &values, Id(id)),
                };
                settled &= std::mem::replace(&mut values[id], value) == value;
            }
            work += graph.len();
            match settled {
                true => return Ok(Self { graph, values, verdicts: HashMap::new(), work }),
                false if work > MAX_WORK => return Err(TooComplex),
                false => {}
            }
        }
    }

    /// Whether a read may run. `false` is a proof, and `true` is the lack of one.
    pub fn reaches(&mut self, read: &Read) -> bool {
        let reached = read.reached;
        if !possible(&self.values, (reached, true)) {
            return false;
        }
        if let Some(&verdict) = self.verdicts.get(&reached) {
            return verdict;
        }
        let mut tries = if self.work > MAX_WORK { 0 } else { MAX_TRIES };
        let verdict = !self.refute(&[(reached, true)], &self.values[..=reached.0], &mut tries);
        self.work += (MAX_TRIES - tries) * reached.0;
        self.verdicts.insert(reached, verdict);
        verdict
    }

    /// Whether `given` leads to a contradiction.
    ///
    /// It speaks of the last iteration of each loop. Earlier ones enter only through carried values, which therefore
    /// keep what the fixed point says of them.
    fn refute(&self, given: &[Fact], values: &[Option<Bits>], tries: &mut usize) -> bool {
        let Some(left) = tries.checked_sub(1) else { return false };
        *tries = left;
        let facts = Facts::deduce(self.graph, given, |fact| possible(values, fact), |_| false);
        let Some(narrowed) = self.narrow(values, &facts.certain) else { return true };
        if narrowed != values {
            return self.refute(given, &narrowed, tries);
        }
        facts.open.first().is_some_and(|alternatives| {
            alternatives.iter().all(|alternative| self.refute(&[given, alternative].concat(), values, tries))
        })
    }

    /// Evaluates every node again with `facts` assumed, unless they cannot all be so.
    fn narrow(&self, values: &[Option<Bits>], facts: &[Fact]) -> Option<Values> {
        let mut assumed: HashMap<Id, Bits> = HashMap::new();
        let mut assume = |id: Id, bits: Bits| {
            let entry = assumed.entry(id).or_insert(Bits::UNKNOWN);
            entry.both(bits).map(|both| *entry = both)
        };
        for &(id, truth) in facts {
            assume(id, Bits { zeros: (!truth).into(), ones: truth.into() })?;
            if let (&Node::Binary(Binary::Equal(Number::Signed), a, b), true) = (&self.graph[id], truth) {
                assume(a, values[b.0]?)?;
                assume(b, values[a.0]?)?;
            }
        }
        let mut values = values.to_vec();
        for id in (0..values.len()).map(Id) {
            let value = evaluate(self.graph, &values, id);
            values[id.0] = match assumed.get(&id) {
                Some(&bits) => Some(value?.both(bits)?),
                None => value,
            };
        }
        Some(values)
    }
}

fn possible(values: &[Option<Bits>], (id, truth): Fact) -> bool {
    values[id.0].is_some_and(|bits| bits.can_be(truth))
}

fn choose(values: &[Option<Bits>], choices: &[Choice]) -> Option<Bits> {
    let taken = choices.iter().filter(|&&(edge, _)| possible(values, (edge, true)));
    taken.filter_map(|&(_, value)| values[value.0]).reduce(Bits::either)
}

/// What is known of a node, from what is known of its operands. A load or a carried value keeps what it has.
fn evaluate(graph: &Graph, values: &[Option<Bits>], id: Id) -> Option<Bits> {
    let condition = |id: Id| values[id.0].unwrap_or(Bits::exactly(0));
    Some(match graph[id] {
        Node::Int(word) | Node::Float(word) => Bits::exactly(word),
        Node::Binary(op, a, b) => Bits::binary(op, values[a.0]?, values[b.0]?),
        Node::Convert { from, to, value } => values[value.0]?.convert(from, to),
        Node::Phi(ref choices) => choose(values, choices)?,
        Node::Carried(_) => values[id.0]?,
        Node::Guard { parent, condition: own } => Bits::binary(Binary::And, condition(parent), condition(own)),
        Node::Merge { ref edges, .. } => {
            edges.iter().fold(Bits::exactly(0), |any, &edge| Bits::binary(Binary::Or, any, condition(edge)))
        }
        _ => values[id.0].unwrap_or(Bits::UNKNOWN),
    })
}
