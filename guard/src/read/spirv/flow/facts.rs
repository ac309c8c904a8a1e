//! What else must be so, given that some conditions have turned out a certain way.

use std::collections::HashSet;

use super::graph::{Binary, Graph, Id, Node, TRUE};

/// A condition and how it turned out.
pub(super) type Fact = (Id, bool);

#[derive(Debug, Default)]
pub(super) struct Facts {
    pub certain: Vec<Fact>,
    /// Lists of alternatives. Of each list, at least one alternative holds in full.
    pub open: Vec<Vec<Vec<Fact>>>,
}

impl Facts {
    /// Follows `given` down to the conditions that it is made of. `possible` rules out alternatives, and
    /// `is_settled` tells the conditions that the caller knows all about.
    pub fn deduce(
        graph: &Graph,
        given: &[Fact],
        possible: impl Fn(Fact) -> bool,
        is_settled: impl Fn(Id) -> bool,
    ) -> Self {
        let mut facts = Self::default();
        let mut pending = given.to_vec();
        let mut seen = HashSet::new();
        while let Some(fact @ (id, truth)) = pending.pop() {
            if !seen.insert(fact) || (truth && is_settled(id)) {
                continue;
            }
            facts.certain.push(fact);
            let mut alternatives: Vec<Vec<Fact>> = match (&graph[id], truth) {
                (&Node::Guard { parent, condition }, true) => vec![vec![(parent, true), (condition, true)]],
                (Node::Merge { dominator, edges }, true) => {
                    let mut taken = edges.iter().map(|&edge| (edge, true)).filter(|&edge| possible(edge));
                    // Most merges close a branch that has no bearing on the rest, so they open no alternatives.
                    match (taken.next(), taken.next()) {
                        (Some(only), None) => vec![vec![only]],
                        _ => vec![vec![(*dominator, true)]],
                    }
                }
                (&Node::Binary(Binary::Xor, negated, TRUE), _) => vec![vec![(negated, !truth)]],
                (&Node::Binary(Binary::And, a, b), true) | (&Node::Binary(Binary::Or, a, b), false) => {
                    vec![vec![(a, truth), (b, truth)]]
                }
                (&Node::Binary(Binary::And | Binary::Or, a, b), _) => vec![vec![(a, truth)], vec![(b, truth)]],
                (Node::Phi(choices), _) => choices.iter().map(|&(edge, v)| vec![(edge, true), (v, truth)]).collect(),
                _ => continue,
            };
            if alternatives.len() > 1 {
                alternatives.retain(|alternative| alternative.iter().all(|&fact| possible(fact)));
            }
            match alternatives.as_slice() {
                [only] => pending.extend(only),
                _ => facts.open.push(alternatives),
            }
        }
        facts.open.retain(|list| !list.iter().any(|alternative| alternative.iter().all(|fact| seen.contains(fact))));
        facts
    }
}
