//! Range analysis, which finds the largest value that the bounds in the code allow an index to take.
//!
//! This describes what the programmer wrote, not all that a device could compute: sums do not wrap, and a number that
//! nothing bounds is infinite.

use std::collections::HashMap;

use super::graph::{Binary, Choice, Graph, Id, Node, NumberKind, SourceLine, TRUE};
use super::relations::{Holding, Order, Relation, Relations};
use super::{ArrayAccess, Program};

/// How many nodes may be visited for one index.
const MAX_STEPS: usize = 50_000;
/// How deep the search for one index may recurse.
const MAX_DEPTH: usize = 200;
/// After this many rounds, a loop's range that still grows is widened to infinity.
const EXACT_ROUNDS: usize = 2;

/// The largest value of an index, and the bound that sets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UpperBound {
    pub value: i64,
    /// The place of the comparison, clamp, modulo or mask, or of the start of a loop that counts down.
    pub bound: SourceLine,
    /// Whether a division or a stride lies between the bound and the index.
    pub rounded: bool,
    /// Whether a loop's counter really takes this value. Under a mask or a modulo, the data may never reach it.
    pub is_counted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Range {
    low: f64,
    high: f64,
    /// The node that sets `high`. A constant, or a choice between constants, has no bound.
    bound: Option<Id>,
    rounded: bool,
}

impl Range {
    const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    const fn new(low: f64, high: f64) -> Self {
        Self { low, high, bound: None, rounded: false }
    }

    fn union(self, other: Self) -> Self {
        let (upper, lower) = if other.high > self.high { (other, self) } else { (self, other) };
        Self { low: self.low.min(other.low), bound: upper.bound.or(lower.bound), ..upper }
    }

    /// Lowers `high` to that of `limit`, which the node `by` applies.
    fn at_most(self, limit: Self, by: Id) -> Self {
        match limit.high < self.high || (limit.high == self.high && self.bound.is_none()) {
            true => Self { low: self.low, bound: limit.bound.or(Some(by)), ..limit },
            false => self,
        }
    }

    fn plus(self, amount: f64) -> Self {
        Self { low: self.low + amount, high: self.high + amount, ..self }
    }

    /// The range of a function that is monotonic in each operand.
    fn combine(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| function(a, b)));
        // Zero times infinity is NaN, which `min` and `max` pass over.
        let extreme = |pick: fn(f64, f64) -> f64| corners.into_iter().flatten().fold(f64::NAN, pick);
        let low = extreme(f64::min);
        let high = extreme(f64::max);
        let cache = Self { low, high, bound: self.bound.or(other.bound), rounded: self.rounded || other.rounded };
        if low.is_nan() { Self::ANY } else { cache }
    }
}

pub(crate) struct Ranges<'a> {
    program: &'a Program,
    graph: &'a Graph,
    relations: Relations,
    /// The ranges found so far, by node and block condition. Each loop that is being solved adds a layer, since those
    /// ranges depend on its guess.
    cache: Vec<HashMap<(Id, Id), Option<Range>>>,
    /// The current guess for each loop-carried value that is being solved.
    guesses: HashMap<usize, Range>,
    /// The ranges of loop-carried values that depend on no guess, and so hold for every index.
    final_ranges: HashMap<usize, Range>,
    /// The nodes whose ranges are being computed, outermost first.
    in_progress: Vec<Id>,
    steps: usize,
    /// Whether some comparisons were left out on the way to this index.
    is_partial: bool,
    /// Whether some index was too complex to analyse, and was taken to have no bound.
    pub gave_up: bool,
}

impl<'a> Ranges<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            graph: &program.graph,
            relations: Relations::new(&program.graph),
            cache: vec![],
            guesses: HashMap::new(),
            final_ranges: HashMap::new(),
            in_progress: vec![],
            steps: 0,
            is_partial: false,
            gave_up: false,
        }
    }

    /// The largest index, if a bound sets one.
    pub fn largest(&mut self, access: &ArrayAccess) -> Option<UpperBound> {
        if self.graph.constant(access.index).is_some() {
            return None;
        }
        self.cache = vec![HashMap::new()];
        self.steps = 0;
        self.is_partial = false;
        let range = self.range(access.index, access.reached)?;
        if !range.high.is_finite() {
            self.gave_up |= self.is_partial;
            return None;
        }
        Some(UpperBound {
            value: range.high as i64,
            bound: self.graph.place(range.bound?, access.time),
            rounded: range.rounded,
            is_counted: self.is_counter(access.index)
                && !matches!(self.graph[range.bound?], Node::Binary(Binary::And | Binary::Modulo(_), ..)),
        })
    }

    /// Whether a node is a counter plus a constant. A counter goes up or down by one in every iteration.
    fn is_counter(&self, id: Id) -> bool {
        let (counter, _) = self.graph.split_constant(id);
        let Node::Carried(index) = self.graph[counter] else { return false };
        let steps_by_one = |next| matches!(self.graph.split_constant(next), (base, 1.0 | -1.0) if base == counter);
        self.graph.carried[index].back.iter().all(|next| steps_by_one(next.value))
    }

    /// The range of a node where the condition `reached` holds, or `None` if it can have no value there.
    fn range(&mut self, id: Id, reached: Id) -> Option<Range> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.in_progress.len() > MAX_DEPTH {
            self.gave_up = true;
            return Some(Range::ANY);
        }
        if let Some(&range) = self.cache.iter().find_map(|layer| layer.get(&(id, reached))) {
            return range;
        }
        let Holding { relations, is_partial } = self.relations.of(id, reached)?;
        self.is_partial |= is_partial;
        // A node may be compared with something that was computed from it.
        let is_in_progress = self.in_progress.contains(&id);
        self.in_progress.push(id);
        let mut range = self.range_from_operands(id, reached);
        for relation in relations.iter().filter(|_| !is_in_progress) {
            // Skip the counters of later loops. Otherwise loops that share a bound would each be solved inside every
            // other, which says nothing about the bound.
            let is_later_counter = !self.guesses.is_empty()
                && relation.other > id
                && matches!(self.graph[relation.other], Node::Carried(_));
            let other = if is_later_counter || self.in_progress.contains(&relation.other) {
                None
            } else {
                self.range(relation.other, reached)
            };
            range = range.and_then(|range| self.restrict(id, range, relation, other.unwrap_or(Range::ANY)));
        }
        self.in_progress.pop();
        let range = range.map(|range| self.round_to_step(id, range));
        if let Some(layer) = self.cache.last_mut().filter(|_| !is_in_progress) {
            layer.insert((id, reached), range);
        }
        range
    }

    /// Lowers the range of a counter with a step above one to the last value that it really takes.
    fn round_to_step(&self, id: Id, range: Range) -> Range {
        let Node::Carried(index) = self.graph[id] else { return range };
        let carried = &self.graph.carried[index];
        let (Some(start), [next]) = (self.graph.constant(carried.entry), &carried.back[..]) else { return range };
        let start = f64::from(start as i32);
        let (counter, step) = self.graph.split_constant(next.value);
        if counter != id || step <= 1.0 || !range.high.is_finite() {
            return range;
        }
        Range { high: range.high - (range.high - start) % step, rounded: true, ..range }
    }

    /// Narrows the range of `id` by its relation to a node whose range is `other`.
    fn restrict(&self, id: Id, range: Range, relation: &Relation, other: Range) -> Option<Range> {
        let other = other.plus(relation.offset);
        let is_counter = matches!(self.graph[id], Node::Carried(_)) && range.high.is_infinite();
        let restricted = match relation.order {
            Order::AtMost if other.high.is_finite() => range.at_most(other, relation.by),
            Order::AtLeast => Range { low: range.low.max(other.low), ..range },
            Order::Equal if other.low == other.high => Range::new(range.low.max(other.low), range.high.min(other.high)),
            // A counter that stops at a number does not pass it.
            Order::Unequal if other.high.is_finite() && is_counter && range.low <= other.low => {
                range.at_most(other.plus(-1.0), relation.by)
            }
            Order::Unequal if other.low == other.high && range.high == other.high => {
                range.at_most(other.plus(-1.0), relation.by)
            }
            _ => range,
        };
        (restricted.low <= restricted.high).then_some(restricted)
    }

    /// The range of a node from its operands alone.
    fn range_from_operands(&mut self, id: Id, reached: Id) -> Option<Range> {
        Some(match self.graph[id] {
            Node::Int(word) => Range::new((word as i32).into(), (word as i32).into()),
            Node::Float(bits) if f32::from_bits(bits).is_finite() => {
                Range::new(f32::from_bits(bits).into(), f32::from_bits(bits).into())
            }
            Node::Binary(op, a, b) => {
                let can_bound = matches!(op, Binary::Min(_) | Binary::Max(_) | Binary::And | Binary::Modulo(_));
                match self.range(a, reached)? {
                    a if a.low.is_infinite() && a.high.is_infinite() && !can_bound => Range::ANY,
                    a => apply(op, a, self.range(b, reached)?, id),
                }
            }
            Node::Convert { value, .. } => {
                let range = self.range(value, reached)?;
                Range { low: range.low.trunc(), high: range.high.trunc(), ..range }
            }
            Node::Phi(ref choices) => self.union_of(choices)?,
            Node::Carried(index) => self.solve(id, index)?,
            _ => match self.program.invocation_counts.get(&id) {
                Some(&count) => Range { bound: Some(id), ..Range::new(0.0, f64::from(count) - 1.0) },
                None => Range::ANY,
            },
        })
    }

    fn union_of(&mut self, choices: &[Choice]) -> Option<Range> {
        choices.iter().filter_map(|choice| self.range(choice.value, choice.condition)).reduce(Range::union)
    }

    /// Runs `work` as if no node were in progress, so that a loop's range does not depend on which node asked for it.
    /// Only the depth of recursion is kept.
    fn in_isolation<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = vec![TRUE; self.in_progress.len()];
        let outer = std::mem::replace(&mut self.in_progress, depth);
        let result = work(self);
        self.in_progress = outer;
        result
    }

    /// The range of a loop-carried value over all iterations, found as a fixed point.
    fn solve(&mut self, id: Id, index: usize) -> Option<Range> {
        if let Some(&guess) = self.guesses.get(&index).or(self.final_ranges.get(&index)) {
            return Some(guess);
        }
        if let Some(&solved) = self.cache.iter().find_map(|layer| layer.get(&(id, TRUE))) {
            return solved;
        }
        let carried = &self.graph.carried[index];
        let entry = self.in_isolation(|ranges| ranges.range(carried.entry, carried.entered))?;
        let mut guess = entry;
        let mut round = 0;
        let mut solved = loop {
            self.guesses.insert(index, guess);
            self.cache.push(HashMap::new());
            let next =
                self.in_isolation(|ranges| ranges.union_of(&carried.back)).map_or(entry, |back| entry.union(back));
            self.cache.pop();
            if guess.low <= next.low && next.high <= guess.high {
                break next;
            }
            let grown = next.union(guess);
            let low = if grown.low < guess.low && round >= EXACT_ROUNDS { f64::NEG_INFINITY } else { grown.low };
            let high = if grown.high > guess.high && round >= EXACT_ROUNDS { f64::INFINITY } else { grown.high };
            guess = Range { low, high, ..grown };
            round += 1;
        };
        self.guesses.remove(&index);
        // A loop that counts down is bounded by its start.
        if solved.low < entry.low && solved.high == entry.high {
            solved.bound = entry.bound.or(Some(id));
        }
        if self.guesses.is_empty() && !self.gave_up {
            self.final_ranges.insert(index, solved);
        }
        self.cache.last_mut()?.insert((id, TRUE), Some(solved));
        Some(solved)
    }
}

/// The range of the node `by`, which applies `op` to operands with these ranges.
fn apply(op: Binary, a: Range, b: Range, by: Id) -> Range {
    let is_bounded_and_non_negative = |range: Range| range.low >= 0.0 && range.high.is_finite();
    let rounded = |range: Range| Range { rounded: true, ..range };
    match op {
        Binary::Add(_) => a.combine(b, |a, b| a + b),
        Binary::Or if is_bounded_and_non_negative(a) && is_bounded_and_non_negative(b) => a.combine(b, |a, b| a + b),
        Binary::Subtract(_) => {
            // In `15 - i` it is the 15 that sets the largest value.
            let bound = a.bound.or((b.low < b.high).then_some(by));
            Range { bound, ..a.combine(b, |a, b| a - b) }
        }
        Binary::Multiply(_) => a.combine(b, |a, b| a * b),
        Binary::ShiftLeft if is_bounded_and_non_negative(b) => a.combine(b, |a, b| a * b.exp2()),
        Binary::ShiftRight(_) if is_bounded_and_non_negative(b) => rounded(a.combine(b, |a, b| (a / b.exp2()).floor())),
        Binary::Divide(NumberKind::Float) if b.low > 0.0 => rounded(a.combine(b, |a, b| a / b)),
        Binary::Divide(_) if b.low > 0.0 => rounded(a.combine(b, |a, b| (a / b).trunc())),
        Binary::Modulo(_) if b.high.is_finite() && b.high > 0.0 => {
            let high = if a.low >= 0.0 { a.high } else { f64::INFINITY };
            Range { low: 0.0, high, ..a }.at_most(b.plus(-1.0), by)
        }
        Binary::And => {
            let masks = [a, b].into_iter().filter(|&mask| is_bounded_and_non_negative(mask));
            masks.fold(Range::ANY, |all, mask| Range { low: 0.0, ..all.at_most(mask, by) })
        }
        Binary::Min(_) => Range { low: a.low.min(b.low), ..Range::ANY.at_most(a, by).at_most(b, by) },
        Binary::Max(_) => Range { low: a.low.max(b.low), ..a.union(b) },
        _ => Range::ANY,
    }
}
