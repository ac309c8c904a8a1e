//! A function's control-flow graph, and the control dependence between its blocks.

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use rspirv::dr::{Block, Function, Instruction};
use rspirv::spirv::{Op, Word};

use crate::compile::Error;
use crate::compile::code::{Code, ids};

/// Blocks are identified by their indices in the function.
pub(super) struct ControlFlow {
    pub index_of: HashMap<Word, usize>,
    pub successors: Vec<Vec<usize>>,
    /// For each block, the blocks that are control-dependent on it: those between it and its immediate post-dominator.
    pub dependents: Vec<BTreeSet<usize>>,
    /// Whether any block jumps to an earlier one, or to itself.
    pub has_back_edge: bool,
}

pub(super) fn terminator(block: &Block) -> &Instruction {
    block.instructions.last().expect("a block has a terminator")
}

impl ControlFlow {
    pub fn new(code: &Code, function: &Function) -> Result<Self, Error> {
        let blocks = &function.blocks;
        let index_of: HashMap<Word, usize> = blocks.iter().flat_map(Block::label_id).zip(0..).collect();
        let targets = |block| ids(terminator(block)).filter_map(|label| index_of.get(&label).copied()).collect();
        let successors: Vec<Vec<usize>> = blocks.iter().map(targets).collect();

        // Post-dominators are the dominators of the reversed graph, rooted at a virtual exit block.
        let exit = blocks.len();
        let mut reversed = DiGraph::<(), (), usize>::default();
        (0..=exit).for_each(|_| _ = reversed.add_node(()));
        for (block, next) in successors.iter().enumerate() {
            let ends = next.is_empty() && terminator(&blocks[block]).class.opcode != Op::Unreachable;
            reversed.extend_with_edges(next.iter().copied().chain(ends.then_some(exit)).map(|next| (next, block)));
        }
        let dominators = simple_fast(&reversed, NodeIndex::new(exit));
        let post_dominator = |block| dominators.immediate_dominator(NodeIndex::new(block)).map(NodeIndex::index);

        if let Some(stuck) =
            reachable(&successors, vec![0], None).into_iter().find(|&block| post_dominator(block).is_none())
        {
            return Err(code.refuse_at(terminator(&blocks[stuck]), "this leads into a loop that has no way out"));
        }
        let dependents = successors.iter().enumerate().map(|(block, next)| match next.len() {
            0 | 1 => BTreeSet::new(),
            _ => reachable(&successors, next.clone(), post_dominator(block)),
        });
        let has_back_edge = successors.iter().enumerate().any(|(block, next)| next.iter().any(|&next| next <= block));
        Ok(Self { dependents: dependents.collect(), index_of, successors, has_back_edge })
    }
}

fn reachable(successors: &[Vec<usize>], mut pending: Vec<usize>, stop: Option<usize>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    while let Some(block) = pending.pop() {
        if Some(block) != stop && found.insert(block) {
            pending.extend(&successors[block]);
        }
    }
    found
}
