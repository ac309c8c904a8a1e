//! Which specialization constants a module uses.

use std::collections::HashSet;

use spirv::Op;

use super::{Instruction, Module};

impl Module {
    /// The ids of the specialization constants that code or a type depends on, directly or through other such
    /// constants.
    pub(super) fn used_constants(&self) -> HashSet<u32> {
        let declarations = &self.declarations;
        let is_specialized = |id: &u32| {
            use Op::{SpecConstant, SpecConstantComposite, SpecConstantFalse, SpecConstantOp, SpecConstantTrue};
            let op = declarations.definition(*id).map(Instruction::op);
            matches!(
                op,
                Some(SpecConstant | SpecConstantTrue | SpecConstantFalse | SpecConstantComposite | SpecConstantOp)
            )
        };
        let in_head = declarations.globals().flat_map(|instruction| match instruction.op() {
            Op::TypeArray | Op::ExecutionModeId | Op::DecorateId => instruction.words_from(2),
            Op::TypeCooperativeMatrixKHR | Op::Variable => instruction.words_from(3),
            _ => &[],
        });
        let in_code = declarations.code().flat_map(|instruction| operand_ids(instruction).into_iter().flatten());
        let mut pending: Vec<u32> = in_head.chain(in_code).copied().filter(is_specialized).collect();
        let mut used = HashSet::new();
        while let Some(id) = pending.pop() {
            let Some(constant) = declarations.definition(id).filter(|_| used.insert(id)) else { continue };
            let parts = match (constant.op(), Op::from_u32(constant.word(2))) {
                (Op::SpecConstantComposite, _) => constant.words_from(2),
                (Op::SpecConstantOp, Some(Op::CompositeExtract)) => constant.operands.get(3..4).unwrap_or_default(),
                (Op::SpecConstantOp, Some(Op::CompositeInsert | Op::VectorShuffle)) => {
                    constant.operands.get(3..5).unwrap_or_default()
                }
                (Op::SpecConstantOp, _) => constant.words_from(3),
                _ => &[],
            };
            pending.extend(parts.iter().copied().filter(is_specialized));
        }
        used
    }
}

/// The operands of an instruction in a function, without its literals, which could be mistaken for ids.
fn operand_ids(instruction: Instruction<'_>) -> [&[u32]; 2] {
    let first = |count: usize| &instruction.operands[..count.min(instruction.operands.len())];
    let without = |literal: usize| [first(literal), instruction.words_from(literal + 1)];
    match instruction.op() {
        Op::Line | Op::Function | Op::SelectionMerge | Op::LoopMerge | Op::Load | Op::CopyMemory | Op::ArrayLength => {
            [&[]; 2]
        }
        Op::Switch | Op::BranchConditional => [first(1), &[]],
        Op::Store => [first(2), &[]],
        Op::CompositeExtract => [first(3), &[]],
        Op::CompositeInsert | Op::VectorShuffle => [first(4), &[]],
        Op::Variable => without(2),
        Op::ExtInst | Op::ImageWrite => without(3),
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch | Op::ImageRead => without(4),
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => without(4),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageGather | Op::ImageDrefGather => {
            without(5)
        }
        _ => [instruction.operands, &[]],
    }
}
