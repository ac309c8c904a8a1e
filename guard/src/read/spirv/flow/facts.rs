//! Deduces what else must hold, given the outcomes of some conditions.

use std::collections::HashSet;

use super::graph::{Binary, Graph, Id, Node, TRUE};

/// A condition and its outcome.
pub(super) type Fact = (Id, bool);

#[derive(Debug, Default)]
pub(super) struct Facts {
    /// The facts that must all hold.
    pub certain: Vec<Fact>,
    /// Lists of alternatives. Of each list, at least one alternative holds in full.
    pub disjunctions: Vec<Vec<Vec<Fact>>>,
}

impl Facts {
    /// Breaks `given` down into the conditions that it is made of. Alternatives that are not `possible` are dropped. A
    /// true condition that `is_known` is not broken down, since the caller already has its consequences.
    pub fn deduce(
        graph: &Graph,
        given: &[Fact],
        possible: impl Fn(Fact) -> bool,
        is_known: impl Fn(Id) -> bool,
    ) -> Self {
        let mut facts = Self::default();
        let mut pending = given.to_vec();
        let mut seen = HashSet::new();
        while let Some(fact @ (id, truth)) = pending.pop() {
            if !seen.insert(fact) || (truth && is_known(id)) {
                continue;
            }
            facts.certain.push(fact);
            let mut alternatives: Vec<Vec<Fact>> = match (&graph[id], truth) {
                (&Node::Guard { parent, condition }, true) => vec![vec![(parent, true), (condition, true)]],
                (Node::Merge { dominator, edges }, true) => {
                    let mut taken = edges.iter().map(|&edge| (edge, true)).filter(|&edge| possible(edge));
                    // Most merges end a branch that is irrelevant to what follows, so their edges are not listed as
                    // alternatives.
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
                (Node::Phi(choices), _) => {
                    choices.iter().map(|choice| vec![(choice.condition, true), (choice.value, truth)]).collect()
                }
                _ => continue,
            };
            if alternatives.len() > 1 {
                alternatives.retain(|alternative| alternative.iter().all(|&fact| possible(fact)));
            }
            match alternatives.as_slice() {
                [only] => pending.extend(only),
                _ => facts.disjunctions.push(alternatives),
            }
        }
        facts
            .disjunctions
            .retain(|list| !list.iter().any(|alternative| alternative.iter().all(|fact| seen.contains(fact))));
        facts
    }
}
