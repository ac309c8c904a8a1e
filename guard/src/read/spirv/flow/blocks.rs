//! The basic blocks of a function, in an order in which only a loop jumps backwards.

use std::collections::{HashMap, HashSet};

use spirv::Op;

use crate::read::spirv::{Declarations, Instruction};

/// How a block ends. Blocks are named by their labels.
#[derive(Debug)]
pub(super) enum Exit {
    Jump(u32),
    Branch {
        condition: u32,
        then: u32,
        otherwise: u32,
    },
    /// A case has no value if the selector is wider than 32 bits.
    Switch {
        selector: u32,
        default: u32,
        cases: Vec<(Option<u32>, u32)>,
    },
    Return(u32),
    /// The invocation ends, or becomes a helper invocation whose results are discarded.
    Stop,
}

impl Exit {
    fn targets(&self) -> Vec<u32> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Self::Switch { default, cases, .. } => cases.iter().map(|case| case.1).chain([*default]).collect(),
            Self::Return(_) | Self::Stop => vec![],
        }
    }
}

#[derive(Debug)]
pub(super) struct BasicBlock<'a> {
    pub label: u32,
    pub body: Vec<Instruction<'a>>,
    pub exit: Exit,
    /// For a loop header, the index of the last block that jumps back to it. The whole loop lies between the two.
    pub loop_end: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Function<'a> {
    pub parameters: Vec<Instruction<'a>>,
    /// The reachable blocks in reverse post-order.
    pub blocks: Vec<BasicBlock<'a>>,
    /// Maps a label to its index in `blocks`.
    pub index_of: HashMap<u32, usize>,
    /// The pointer that each derived pointer starts from.
    pub roots: HashMap<u32, u32>,
}

impl<'a> Function<'a> {
    pub fn read(declarations: &'a Declarations, id: u32) -> Self {
        let mut function = Self::default();
        let is_wide = |ty| declarations.definition(ty).is_some_and(|ty| ty.is(Op::TypeInt) && ty.word(1) > 32);
        // The ids of integers wider than 32 bits. A switch on one has two words for each case.
        let mut wide = HashSet::new();
        let mut blocks: Vec<BasicBlock<'a>> = Vec::new();
        let mut in_block = false;
        for instruction in declarations.function(id) {
            let word = |index| instruction.word(index);
            wide.extend(is_wide(word(0)).then(|| word(1)));
            let exit = match instruction.op() {
                Op::FunctionParameter => {
                    function.parameters.push(instruction);
                    continue;
                }
                Op::Label => {
                    blocks.push(BasicBlock { label: word(0), body: vec![], exit: Exit::Stop, loop_end: None });
                    in_block = true;
                    continue;
                }
                Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                    let root = function.roots.get(&word(2)).copied().unwrap_or(word(2));
                    function.roots.insert(word(1), root);
                    None
                }
                Op::Branch => Some(Exit::Jump(word(0))),
                Op::BranchConditional => Some(Exit::Branch { condition: word(0), then: word(1), otherwise: word(2) }),
                Op::Switch => {
                    let constant = declarations.definition(word(0));
                    let wide = wide.contains(&word(0)) || constant.is_some_and(|constant| is_wide(constant.word(0)));
                    let cases = instruction.words_from(2).chunks_exact(if wide { 3 } else { 2 });
                    let cases = cases.map(|case| ((!wide).then_some(case[0]), case[case.len() - 1])).collect();
                    Some(Exit::Switch { selector: word(0), default: word(1), cases })
                }
                Op::Return | Op::ReturnValue => Some(Exit::Return(word(0))),
                Op::DemoteToHelperInvocation => Some(Exit::Stop),
                _ => None,
            };
            match (blocks.last_mut().filter(|_| in_block), exit) {
                (Some(block), Some(exit)) => {
                    block.exit = exit;
                    in_block = false;
                }
                (Some(block), None) => block.body.push(instruction),
                (None, _) => {}
            }
        }
        function.sort_blocks(blocks);
        function
    }

    /// Sorts the reachable blocks into reverse post-order, and finds the end of each loop.
    fn sort_blocks(&mut self, blocks: Vec<BasicBlock<'a>>) {
        let mut pending: Vec<u32> = blocks.first().map(|entry| entry.label).into_iter().collect();
        let mut unvisited: HashMap<u32, BasicBlock<'a>> = blocks.into_iter().map(|b| (b.label, b)).collect();
        // The blocks on the path of the depth-first search, each with the length that `pending` has once all of its
        // successors have been visited.
        let mut path: Vec<(BasicBlock<'a>, usize)> = Vec::new();
        while let Some(label) = pending.pop() {
            if let Some(block) = unvisited.remove(&label) {
                let done_at = pending.len();
                pending.extend(block.exit.targets());
                // A loop's merge block is visited first, so that it comes last. Otherwise a `break` could place it
                // inside the loop.
                pending.extend(block.body.iter().rfind(|last| last.is(Op::LoopMerge)).map(|merge| merge.word(0)));
                path.push((block, done_at));
            }
            while let Some((block, _)) = path.pop_if(|(_, done_at)| *done_at == pending.len()) {
                self.blocks.push(block);
            }
        }
        self.blocks.reverse();
        self.index_of = self.blocks.iter().enumerate().map(|(index, block)| (block.label, index)).collect();
        for index in 0..self.blocks.len() {
            for target in self.blocks[index].exit.targets() {
                if let Some(&header) = self.index_of.get(&target).filter(|&&header| header <= index) {
                    self.blocks[header].loop_end = Some(index);
                }
            }
        }
    }
}
